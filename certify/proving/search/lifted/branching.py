"""Splitting a cell in two along an axis, with discrete variables in mind."""

from collections.abc import Sequence
from math import floor

from flint import fmpq

from certify.kernel.proofs import Empty, Lemma, Multiple, Proof, Split
from certify.proving.proof.building import with_lemmas
from certify.proving.proof.terms import identity_from
from certify.proving.search.cell import Cell, Side
from certify.proving.search.incumbent import NO_VALUE, Incumbent
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, decimal_below
from certify.proving.search.tree import Join, Node, splitting
from certify.support.exact import to_fmpq

_PLACE_ERROR = fmpq(1, 20)  # of the width: a split need not be placed better, and stays short


def split_at(
    incumbent: Incumbent, cell: Cell, axis: int, share: float, value: float
) -> tuple[Join, Cell, Cell]:
    """About this share of the way along; for an integer, next to the relaxation's `value`."""
    low, width, x = cell.lows[axis].value, cell.widths[axis], cell.ring.gen(axis)
    problem = incumbent.problem
    if axis in problem.discrete and axis not in problem.integers:
        return _split_between_values(problem, cell, axis)
    if axis not in problem.integers:
        at = incumbent.split_point(cell, axis, may_meet=False)
        if at is None:
            at = low + width * (to_fmpq(share) + _PLACE_ERROR / 2)
            at = decimal_below(at, width * _PLACE_ERROR)
        form, above, rest = cell.split(axis, at)
        return splitting(form), above, rest
    is_whole = abs(value - round(value)) < 1e-6
    below = (low + width * to_fmpq(share)).floor() if is_whole else fmpq(floor(value))
    above = cell.with_side(axis, 1, Side(fmpq(below + 1), x - below - 1))
    rest = cell.with_side(axis, -1, Side(fmpq(below), below - x))
    return splitting(above.lows[axis].fact, "integer"), above, rest


def _split_between_values(problem: Minimization, cell: Cell, axis: int) -> tuple[Join, Cell, Cell]:
    form, above, below = cell.split(axis, cell.lows[axis].value + cell.widths[axis] / 2)
    high, raised = _other_value(problem, above.lows[axis], axis, 1)
    low, lowered = _other_value(problem, below.highs[axis], axis, -1)

    def join(_: fmpq, proofs: Sequence[Proof]) -> Proof:
        return Split(form, with_lemmas([raised], proofs[0]), with_lemmas([lowered], proofs[1]))

    return join, cell.with_side(axis, 1, high), cell.with_side(axis, -1, low)


def snapped(problem: Minimization, side: Side, axis: int, sign: int) -> tuple[Side, Lemma] | None:
    """A discrete variable's side, moved in to a value that it can take, unless it is at one."""
    if axis in problem.integers:
        return whole_side(side, axis, sign) if side.value.q != 1 else None
    is_between = axis in problem.discrete and (
        problem.lows[axis].value < side.value < problem.highs[axis].value
    )
    return _other_value(problem, side, axis, sign) if is_between else None


def _other_value(problem: Minimization, side: Side, axis: int, sign: int) -> tuple[Side, Lemma]:
    """From x >= m, between its values a and b: (m - a)(x - b) = (x - a)(x - b) + (b - x)(x - m)."""
    near, far = (problem.lows[axis], problem.highs[axis])[::sign]
    equality, gap = problem.region.two_valued[axis], abs(side.value - near.value)
    times = problem.ring.constant(1 / (gap * equality.leading_coefficient()))
    term = (1 / (gap * far.slope * side.slope), [far.fact, side.fact])
    moved = Side(far.value, -far.fact / far.slope, is_implied=True)
    return moved, Lemma(moved.fact, identity_from([term], [Multiple(equality, times)]))


def contradiction(low: Side, high: Side) -> Proof:
    """Shows -1 >= 0, given that low is above high."""
    overlap = low.value - high.value
    return identity_from([(1 / (overlap * side.slope), [side.fact]) for side in (low, high)])


class Crossed(Node):
    """A cell whose sides have passed each other."""

    lower, terms = NO_VALUE, 2

    def __init__(self, low: Side, high: Side) -> None:
        self.sides = low, high

    @classmethod
    def of(cls, cell: Cell) -> "Crossed | None":
        axes = (axis for axis, width in enumerate(cell.widths) if width < 0)
        return next((cls(cell.lows[axis], cell.highs[axis]) for axis in axes), None)

    def proof(self, bound: fmpq) -> Proof:
        return Empty(contradiction(*self.sides))


def whole_side(side: Side, axis: int, sign: int) -> tuple[Side, Lemma]:
    """An integer variable's side, moved in to a whole number."""
    x, end = side.fact.context().gen(axis) * sign, fmpq((side.value * sign).ceil())
    whole, beyond = Side(end * sign, x - end, is_implied=True), Side((end - 1) * sign, end - 1 - x)
    clash = contradiction(side, beyond) if sign > 0 else contradiction(beyond, side)
    proof = Split(whole.fact, identity_from([(ONE, [whole.fact])]), Empty(clash), "integer")
    return whole, Lemma(whole.fact, proof)
