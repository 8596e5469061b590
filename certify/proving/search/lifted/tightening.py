"""Optimisation-based bound tightening: each side moves in as far as the linear program allows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Lemma, Lemmas, Proof, Split
from certify.proving.proof.building import with_lemmas
from certify.proving.proof.terms import identity_from
from certify.proving.search.cell import Cell, Side
from certify.proving.search.lifted.branching import snapped
from certify.proving.search.lifted.program import CellProgram, CellPrograms, Dual
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, decimal_below
from certify.proving.search.solvers.lp import Floats
from certify.support.exact import to_fmpq

_LEAST_GAIN = 0.15  # of the width: a smaller move is not worth its lemma
_PATIENCE = 8  # programs in a row that gain nothing
_GIVEN_BACK = 1 / 30  # of the width that is left, for a short number and for rounding the weights
_TERMS_PER_LEMMA = 15  # what one costs beside its rows, each of which brings two more terms
_THINNEST = 1e-4  # as a share of the old width: HiGHS's answer is good for no more


@dataclass(frozen=True)
class SideMove:
    axis: int
    sign: int  # 1 for the low side, and -1 for the high one
    gain: float
    dual: Dual


@dataclass(frozen=True)
class _Step:
    side: Side
    prove: Callable[[Polynomial], Proof]
    source: Side | None = None


def moves_of(
    program: CellProgram, axes: Iterable[int], place: Floats, until: float
) -> list[SideMove]:
    """`place` is a solution of the program. It stops once the nominal work has reached `until`."""
    moves, failures, shared = [], 0, program.shared
    reached = {1: place.copy(), -1: 1 - place}  # no side can pass a solution
    for axis in axes:
        for sign in (1, -1):
            if reached[sign][axis] < _LEAST_GAIN or failures >= _PATIENCE or shared.work > until:
                continue
            program.aim_at(axis, sign)
            failures += 1
            if (dual := program.solve()) is None or dual.is_ray:
                continue
            place = program.values[shared.lifting.axes]
            np.minimum(reached[1], place, out=reached[1])
            np.minimum(reached[-1], 1 - place, out=reached[-1])
            if (gain := dual.bound + (sign < 0)) > _LEAST_GAIN:
                moves.append(SideMove(axis, sign, min(gain, 1.0), dual))
                failures = 0
    return moves


class Tightening:
    """`cell` has the new sides, and `left` is the share of each width that remains."""

    def __init__(
        self, shared: CellPrograms, cell: Cell, moves: list[SideMove], problem: Minimization
    ) -> None:
        self._shared, self._old, self.cell = shared, cell, cell
        self.left = np.ones(len(cell.lows))
        for move in moves:
            self.left[move.axis] -= move.gain
        self._steps: list[_Step] = []
        for move in moves:
            self._take(move, problem)
        self.terms = sum(_TERMS_PER_LEMMA + 3 * len(move.dual.rows) for move in moves)

    def _take(self, move: SideMove, problem: Minimization) -> None:
        axis, sign, old = move.axis, move.sign, self._old
        room, width = max(self.left[axis] * _GIVEN_BACK, _THINNEST) / 2, old.widths[axis]
        end = (old.lows if sign > 0 else old.highs)[axis].value * sign
        gain = to_fmpq(move.gain - room + min(self.left[axis], 0))
        if (value := decimal_below(end + width * gain, width * to_fmpq(room))) <= end:
            return
        side = Side(value * sign, old.ring.gen(axis) * sign - value, is_implied=True)
        self._steps.append(_Step(side, partial(self._proof, move, side, room / 2)))
        if found := snapped(problem, side, axis, sign):
            whole, lemma = found
            self._steps.append(_Step(whole, lambda _: lemma.proof, side))
            side = whole
        self.cell = self.cell.with_side(axis, sign, side)

    def _proof(self, move: SideMove, side: Side, slack: float, cutoff_fact: Polynomial) -> Proof:
        scale = float(self._old.widths[move.axis])
        return self._shared.proof(side.fact, move.dual, self._old, scale, slack, cutoff_fact)

    def join(self, assumes_cutoff: bool, bound: fmpq, proofs: Iterable[Proof]) -> Proof:
        """Only the sides that the proof cites are proved, each where objective <= bound.

        If `assumes_cutoff`, no cell above has split off the other case, in which the goal is plain.
        """
        [proof], shared, lemmas = proofs, self._shared, list[Lemma]()
        cutoff_fact = shared.cutoff_fact(bound)
        for step in reversed(self._steps):
            if id(step.side.fact) in shared.cited:
                lemmas.insert(0, Lemma(step.side.fact, step.prove(cutoff_fact)))
                if step.source:
                    shared.cited.add(id(step.source.fact))
        if isinstance(proof, Lemmas):
            lemmas, proof = [*lemmas, *proof.lemmas], proof.then
        proof = with_lemmas(lemmas, proof)
        if assumes_cutoff and id(cutoff_fact) in shared.cited:
            return Split(-cutoff_fact, identity_from([(ONE, [-cutoff_fact])]), proof)
        return proof
