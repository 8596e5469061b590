"""Spatial branch and bound on linear programs, with sides tightened by further programs.

It wins on sparse constraints of low degree, such as pooling and design problems, on concave
objectives and on whole numbers. It loses on dense quadratics and high powers, where squares win.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf, nextafter

import numpy as np
from flint import fmpq

from certify.kernel.proofs import Empty, Proof
from certify.proving.search.budget import OutOfTime
from certify.proving.search.cell import Cell
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.lifted.bases import cliques_of
from certify.proving.search.lifted.branching import Crossed, split_at
from certify.proving.search.lifted.diving import dive
from certify.proving.search.lifted.products import closure
from certify.proving.search.lifted.program import CellProgram, CellPrograms, Dual, Start
from certify.proving.search.lifted.pseudocosts import Pseudocosts
from certify.proving.search.lifted.tightening import Tightening, moves_of
from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Monomial
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Node, Tree, unchanged
from certify.support.exact import to_fmpq

_MOST_ENTRIES = 300_000
_HIGHEST_DEGREE = 20  # past it, binomial coefficients leave floats no digits
_ROOT_ROUNDS, _ROUNDS = 15, 4  # of squares as cuts, which never run out as products do
_STALLED = 0.05  # a round of cuts that closes less of the gap is the last
_FIRST_TURN = 0.01  # nominal seconds, after which a long program lets other methods have a turn
_POLYTOPE_HANDICAP = 2.5  # there several other methods are quicker on small problems
_CORNER_HANDICAP = 0.15  # at a high degree no other method comes near, if a corner is best
_INTEGER_HANDICAP = 0.5  # under cuts, squares need splits too, and theirs are dearer
_YOUTH = 0.04  # nominal seconds
_TIGHTENING_DEPTHS, _TIGHTENED_AXES = 2, 6  # below the root: how often, and for how many variables
_MOST_TIGHTENED = 200  # columns, on a bare box: with more, splits gain as much for less work
_GAP_CLOSED, _BLAME_REMOVED = 0.25, 0.4  # either makes tightening worth doing again
_NARROWEST = 1e-9  # as a share of a variable's size: floats tell no narrower cells apart
_TRUST = 0.3  # in the gain foreseen for a real variable, beside that for an integer
_DIVING_SHARE = 0.1  # of the work
_SUMMING_ERROR = 1e-14


class SpatialBranching(Method):
    delay = 9e-3
    finishing_rate = 1.2  # nothing is exact until the end
    needs_polyhedron = may_shorten = False

    def accepts(self) -> bool:
        problem = self.problem
        if not problem.fits_floats or problem.table.degree > _HIGHEST_DEGREE:
            return False
        return problem.table.entries <= _MOST_ENTRIES

    def trees(self) -> list[Tree]:
        """With every product in each clique too, a multilinear objective needs no split."""
        problem, table = self.problem, self.problem.table
        choices = [closure(table.monomials, table.size)]
        multilinear = [monomial for monomial in table.monomials if len(set(monomial)) > 1]
        if any(len(set(monomial)) == len(monomial) > 2 for monomial in multilinear):
            cliques = cliques_of(multilinear, table.size)
            if sum(3 ** len(clique) for clique in cliques) <= _MOST_ENTRIES / 10:
                whole = closure([*choices[0], *map(tuple, cliques)], table.size)
                choices += [whole] * (len(whole) > len(choices[0]))
        handicap = _POLYTOPE_HANDICAP if self.problem.is_polyhedral else 1
        if problem.is_polyhedral and table.degree > 4 and self.incumbent.is_near_corner:
            handicap = _CORNER_HANDICAP
        if problem.discrete and problem.cuts:
            handicap = _INTEGER_HANDICAP
        costs = (
            1e-3 + (1e-5 + 8e-8 * len(closed)) * len(closed) + 5e-6 * table.entries
            for closed in choices
        )
        return [
            Tree(partial(self._root, closed), cost, handicap / (1 + rank))
            for rank, (closed, cost) in enumerate(zip(choices, costs, strict=True))
        ]

    def _root(self, closed: Collection[Monomial]) -> Node | None:
        shared = _Branching(self, CellPrograms(self.problem.table, closed, self.budget))
        return shared.node(self.problem.cell, shared.programs.first, _Lineage())


@dataclass(frozen=True)
class _Lineage:
    depth: int = 0
    ceiling: fmpq = NO_VALUE
    """Sides were tightened on the assumption that the objective is at most this."""
    tightens: bool = True


class _Branching:
    """`level` is a float just above the cutoff, or None until there is one."""

    def __init__(self, method: Method, programs: CellPrograms) -> None:
        self.method, self.programs = method, programs
        self.root_width = np.array([to_float(w) or 1.0 for w in method.problem.cell.widths])
        self.discrete = np.array(method.problem.discrete, np.int64)
        self.pseudocosts = Pseudocosts(method.problem)
        self.is_curved = programs.lifting.by_axis(np.ones(programs.lifting.count)) > 1
        self.is_curved[self.discrete] = True
        self.gained, self.promised = np.full((2, programs.table.size), 1e-3)
        """Pseudocosts: the shares of the gap that splits on each axis closed, and were to."""
        is_box = not programs.table.polynomials
        self.may_tighten = not is_box or programs.lifting.count <= _MOST_TIGHTENED
        self.level: float | None = None
        self._dives, self._diving_work = 0, 0.0
        # Where every rounding is feasible, tabu search finds better points for less.
        region = method.problem.region if len(self.discrete) else None
        self._may_dive = region is not None and (
            len(region.discrete) < region.size or len(region.rows) > len(region.two_valued)
        )
        self.aim()

    def aim(self) -> None:
        incumbent = self.method.incumbent
        if abs(cutoff := incumbent.cutoff()) < NO_VALUE / 4:
            spare = min(incumbent.value - cutoff, abs(cutoff) / 10**6 + fmpq(1, 10**9))
            self.level = nextafter(to_float(cutoff + spare / 16), inf)

    def seek_points(self, program: CellProgram) -> None:
        """It leaves the program changed."""
        incumbent, work = self.method.incumbent, self.programs.work
        incumbent.suggest(program.point)
        share = _DIVING_SHARE * (1 if incumbent.is_feasible else 3)
        if self._may_dive and self._diving_work < share * work:
            with suppress(OutOfTime):  # the cell's bound is kept
                dive(program, incumbent, self._dives, self.level is not None)
            self._dives += 1
            self._diving_work += self.programs.work - work

    def turn_end(self) -> float:
        return self.programs.work + max(_FIRST_TURN, self.programs.work)

    def node(self, cell: Cell, start: Start, lineage: _Lineage) -> Node | None:
        if crossed := Crossed.of(cell):
            self.programs.cited.update(id(side.fact) for side in crossed.sides)
            crossed.lower = lineage.ceiling
            return crossed
        programs, level, until = self.programs, self.level, self.turn_end()
        program, is_cut_short = CellProgram(programs, cell, level or 0.0, start), False
        dual, rounds = program.solve(), 0
        while dual and not dual.is_ray and (level is None or dual.bound <= program.goal_noise):
            if is_cut_short := programs.work > until and not lineage.depth:
                break
            if not program.separate(rounds < (_ROUNDS if lineage.depth else _ROOT_ROUNDS)):
                break
            earlier, dual, rounds = dual, program.solve(), rounds + 1
            is_weak = dual and dual.bound - earlier.bound < -_STALLED * earlier.bound
            if rounds > 1 and level is not None and is_weak:
                break
        return _LinearCell(self, cell, lineage, program, dual, is_cut_short) if dual else None


class _LinearCell(Node):
    """Its `lower` is safe as it stands, so nothing is made exact until the proof is written."""

    def __init__(
        self,
        shared: _Branching,
        cell: Cell,
        lineage: _Lineage,
        program: CellProgram,
        dual: Dual,
        is_cut_short: bool,
    ) -> None:
        self._shared, self._cell, self.lineage, self._dual = shared, cell, lineage, dual
        self._unit, self._low, self._width = program.unit, program.low, program.width
        level, self.is_unfinished = shared.level or 0.0, is_cut_short
        self._bound = level + program.unit * (dual.bound - program.goal_noise)
        self._bound -= _SUMMING_ERROR * (abs(level) + abs(self._bound) + program.unit)
        self.lower = min(lineage.ceiling, NO_VALUE if dual.is_ray else to_fmpq(self._bound))
        self.terms = 2 * len(dual.rows) + len(program.goal)
        self._start = None if dual.is_ray else program.start()
        if not dual.is_ray:
            lifting, pressures = shared.programs.lifting, program.pressures()
            self._place = np.clip(program.values[lifting.axes], 0, 1)
            pressures += pressures[1:].max() / 1000 + 1e-9  # a slack constraint may yet matter
            self._blame = lifting.by_axis(lifting.errors(program.values) * pressures)
            if shared.level is None or self._bound < shared.level:
                shared.seek_points(program)
        # Its gap is slow to move at first and then closes all at once, so it starts with a lead.
        is_young = shared.programs.work < _YOUTH and not shared.method.problem.is_polyhedral
        self.split_handicap = 0.7 if is_young else 4.0 if is_cut_short else 2.0
        self.work = shared.programs.unbilled() + self.terms * SECONDS_PER_TERM / 2

    def proof(self, bound: fmpq) -> Proof:
        programs, dual, cell = self._shared.programs, self._dual, self._cell
        if dual.is_ray:
            absurd = cell.ring.constant(-1)
            return Empty(programs.proof(absurd, dual, cell, 2 / dual.bound, dual.bound / 3))
        slack = max(self._bound - to_float(bound), 0) / self._unit / 2
        return programs.proof(programs.table.objective - bound, dual, cell, self._unit, slack)

    def branch(self, cutoff: fmpq) -> Branches | None:
        shared, start = self._shared, self._start
        if start is None or self.lower == self.lineage.ceiling:
            return None
        shared.aim()
        if self.is_unfinished:
            further = shared.node(self._cell, start, self.lineage)
            return (unchanged, further) if further else None
        tightens = self.lineage.tightens and shared.may_tighten
        return (self._tightened(start) if tightens else None) or self._split(start)

    def _closed_by(self, node: Node) -> float:
        """The share of this cell's gap."""
        level = self._shared.level
        if level is None or level <= self._bound:
            return 0.0
        return min((to_float(node.lower) - self._bound) / (level - self._bound), 1.0)

    def _scores(self) -> Floats:
        shared = self._shared
        is_wide = self._width > _NARROWEST * (np.abs(self._low) + shared.root_width / 1000)
        scores = (self._blame + 1e-15) * (self._width / shared.root_width) ** 0.75
        return np.asarray(scores * shared.gained / shared.promised * is_wide * shared.is_curved)

    def _split(self, start: Start) -> Branches | None:
        shared, scores, point = self._shared, self._scores(), self._low + self._width * self._place
        axis, level = int(scores.argmax()), shared.level
        gap = level - self._bound if level is not None and level > self._bound else self._unit
        trial = partial(CellProgram, shared.programs, self._cell, self._bound, start)
        whole = shared.pseudocosts.choice(point, gap, trial) if len(shared.discrete) else None
        promised = min(self._blame[axis] * self._unit, gap)
        foreseen = promised * shared.gained[axis] / shared.promised[axis] * (scores[axis] > 0)
        if whole and (axis in shared.discrete or whole[1] > foreseen * _TRUST):
            axis = whole[0]
        elif not scores[axis] > 0:
            return None
        share = (self._place[axis] + 0.5) / 2
        join, *parts = split_at(shared.method.incumbent, self._cell, axis, share, point[axis])
        depth = self.lineage.depth + 1
        lineage = _Lineage(depth, self.lineage.ceiling, depth % _TIGHTENING_DEPTHS == 0)
        first, second = (shared.node(part, start, lineage) for part in parts)
        if first is None or second is None:
            return None
        if whole and whole[0] == axis:
            rises = [min(to_float(node.lower) - self._bound, gap) for node in (second, first)]
            shared.pseudocosts.learn(axis, point, np.array(rises))
        if shared.level is not None and self._bound < shared.level:
            gains = [max(self._closed_by(node), 0.01) for node in (first, second)]
            promise = self._blame[axis] * self._unit / (shared.level - self._bound)
            shared.gained[axis] += (gains[0] * gains[1]) ** 0.5
            shared.promised[axis] += min(promise, 1)
        return join, first, second

    def _tightened(self, start: Start) -> Branches | None:
        shared, level, scores, lineage = (
            self._shared,
            self._shared.level,
            self._scores(),
            self.lineage,
        )
        until = shared.turn_end() + _FIRST_TURN
        program = CellProgram(shared.programs, self._cell, level or 0.0, start)
        if level is not None:
            program.cut_off()
        axes = np.argsort(-scores)[: _TIGHTENED_AXES if lineage.depth else None]
        if not (moves := moves_of(program, axes[scores[axes] > 0].tolist(), self._place, until)):
            return None
        tight = Tightening(shared.programs, self._cell, moves, shared.method.problem)
        ceiling = lineage.ceiling if level is None else min(lineage.ceiling, to_fmpq(level))
        if (node := shared.node(tight.cell, start, _Lineage(lineage.depth, ceiling))) is None:
            return None
        node.work += tight.terms * SECONDS_PER_TERM
        node.lemma_terms = tight.terms
        removed = self._blame @ (1 - tight.left) > _BLAME_REMOVED * self._blame.sum()
        if isinstance(node, _LinearCell) and not removed and self._closed_by(node) < _GAP_CLOSED:
            node.lineage = replace(node.lineage, tightens=False)
        return partial(tight.join, ceiling < lineage.ceiling == NO_VALUE), node
