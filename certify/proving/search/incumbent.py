"""The best exact feasible point found so far."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from random import Random
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from certify.kernel.limits import total
from certify.kernel.points import Enclosure, Witness
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Cell
from certify.proving.search.linear import Linear, solve_as_far_as_possible
from certify.proving.search.points.choice import first_choice
from certify.proving.search.points.crossover import crossed
from certify.proving.search.points.system import FloatSystem, to_float
from certify.proving.search.points.witness import witnesses_near
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import (
    ONE,
    ZERO,
    decimal_below,
    is_simple,
    magnitude,
    simplest_near,
)
from certify.proving.search.solvers.descent import FloatPolynomial, descend
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.solvers.polyhedron import Polyhedron
from certify.proving.search.terms import Terms, evaluated, terms_of
from certify.support.exact import to_fmpq

if TYPE_CHECKING:
    from certify.proving.search.points.local import LocalSolver

POLISH_SECONDS = 2e-3
"""About what one descent takes, with its rounding."""

NO_VALUE = fmpq(2) ** 256
"""Stands for the value until a feasible point is known."""

_ACTIVE = 1e-7  # a scaled cut this small at a float point is taken to be met exactly
_MOST_FOR_NEWTON = 60  # variables; it has dense Hessians, but meets the walls exactly
_MOST_FOR_NEWTON_WITH_CUTS = 150
_FEWEST_TO_CROSS = 20  # variables: with fewer, another descent soon finds the best point
_CLOSE, _ROUGH = (1e-3, 1e-6), (0.03,)  # how far a point may move to become simple
_NOISE, _LEAST_NOISE_SHARE = 1e-9, 1e-5
_NEARLY_FEASIBLE = 1e-5
_FEWEST_STARTS, _MOST_STARTS = 3, 20
_CHOICE_SHARE = 0.25  # of the time left
_VAST_BITS = 16  # halving would take this many splits to come down to the point's scale
_GRID = 256  # a split this near to the optimum leaves little of the gap, and is still short
_SAMPLES = 6  # vertices: `spread` needs only to be right to an order of magnitude


class Incumbent:
    """`point` meets the linear facts. If `is_feasible` it meets all, and `value` is taken there."""

    def __init__(self, problem: Minimization, budget: Budget) -> None:
        self.problem, self.objective, self.facts = problem, problem.objective, problem.linear_facts
        self._budget = budget
        self._anchor = self.point = list(problem.inside)
        self.is_feasible = self._meets_the_rest(self.point)
        self.value = self.objective(*self.point) if self.is_feasible else NO_VALUE
        self._highest = self.value
        self.is_exact = True
        """False if `point` is only the centre of an enclosure, a hair from a feasible point."""
        self.is_tried = self._is_sampled = False
        self._suggestions = self._next_polish = 0.0
        self._choices: set[bytes] = set()
        self.cutoff: Callable[[], fmpq] = lambda: self.value
        """The bound that would be good enough, given the point. The search sets it."""

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.objective)

    @cached_property
    def _local(self) -> FloatPolynomial:
        return FloatPolynomial(self.problem.cell.centred.local(self.objective))

    @cached_property
    def _goal(self) -> FloatSystem:
        return FloatSystem([self.terms], len(self._anchor))

    @cached_property
    def _solver(self) -> "LocalSolver":
        from certify.proving.search.points.local import LocalSolver

        return LocalSolver(self.terms, self.problem.region, self._budget)

    @property
    def floats(self) -> Floats:
        return np.array(list(map(to_float, self.point)))

    def estimate(self, point: Floats) -> float:
        return float(self._goal.values(point)[0]) * to_float(self._goal.units[0])

    def suggest(self, start: Floats, insists: bool = False) -> None:
        """Descend from some of the points that are suggested: the first few, then ever fewer."""
        self._suggestions += 1
        if self._suggestions >= self._next_polish:
            self._next_polish = self._suggestions * (2 if self.is_feasible else 1.2) + 1
            self.descend_from(start)
        elif insists or self._improves(start) or self._is_new_choice(start):
            self.descend_from(start)

    def _is_new_choice(self, point: Floats) -> bool:
        """Whether it has discrete values for which the other variables have not been solved."""
        region = self.problem.region
        if not (region.discrete and region.is_rounded(point)):
            return False
        choice, count = (region.rounded(point)[region.discrete] + 0.0).tobytes(), len(self._choices)
        self._choices.add(choice)
        return len(self._choices) > count

    def _improves(self, point: Floats) -> bool:
        with np.errstate(all="ignore"):
            point = self.problem.region.rounded(point)
            reached = self.estimate(point)
            is_better = reached < to_float(self.value) - _NOISE * max(abs(reached), 1e-3) * 100
            return is_better and self.problem.region.violation(point) < _NEARLY_FEASIBLE

    def descend_from(self, start: Floats, relaxes: bool = False) -> None:
        self.is_tried = True
        if self.problem.is_polyhedral and self.problem.is_boxed and len(start) <= _MOST_FOR_NEWTON:
            cell = self.problem.cell
            origin, steps = cell.centred.floats
            self.polish(cell, (start - origin) / steps, self._local)
            return
        region, point = self.problem.region, self._solver.descend(start, relaxes)
        with np.errstate(all="ignore"):
            if len(point) >= _FEWEST_TO_CROSS and self.is_feasible:
                point = crossed(self.terms, region, point, self.floats)
            reached, best = self.estimate(point), to_float(self.value)
            noise = _NOISE * max(abs(reached), 1e-3)
            if (spare := to_float(self.value - self.cutoff())) > 0:  # a constant may cancel much
                noise = min(noise, max(spare / 10, noise * _LEAST_NOISE_SHARE))
            if not (reached < best - noise and region.violation(point) < _NEARLY_FEASIBLE):
                return
            enough = reached + noise
        close = witnesses_near(region, point, _CLOSE, lambda x: self.estimate(x) <= enough)
        # At a singular point, such as the root of x² = 0, floats have only half their digits.
        self._take(next(chain(close, witnesses_near(region, point, _ROUGH)), None))

    def _take(self, witness: Witness | None) -> None:
        if witness is not None:
            exact = witness.centre if isinstance(witness, Enclosure) else witness
            self._keep(list(exact), evaluated(self.terms, exact), exact is witness)

    def _climb(self) -> None:
        """Finds a high point, to widen `spread`. If none differs, there is no scale but 1."""
        from certify.proving.search.points.local import LocalSolver

        region, start = self.problem.region, self.floats
        solver = LocalSolver(terms_of(-self.objective), region, self._budget)
        for _ in range(_FEWEST_STARTS):
            if self.spread < 1:
                near = start + self.rng.normal(size=len(start)) * region.scales(start) / 4
                self._take(next(witnesses_near(region, solver.descend(near), _ROUGH), None))
        if self.spread <= abs(self.value) * to_fmpq(_NOISE):
            self._highest = self.value + 1

    def explore(self) -> None:
        """A few descents from scattered starts, for where no relaxation suggests any."""
        if self.problem.is_polyhedral and len(self._anchor) <= _MOST_FOR_NEWTON:
            self.polish(self.problem.cell, self.start_in(self.problem.cell), self._local)
            return
        rng, inside = self.rng, np.array(list(map(to_float, self._anchor)))
        for count in range(_MOST_STARTS):
            if self._budget.remaining() and (count < _FEWEST_STARTS or not self.is_feasible):
                start = inside + rng.normal(size=len(inside)) * 2.0 ** (count // 3)
                self.descend_from(start, relaxes=True)
            if count == _FEWEST_STARTS:
                self.choose_integers()

    def choose_integers(self) -> None:
        """For a first feasible point."""
        if self.problem.integers and not self.is_feasible:
            slopes = self._goal.jacobian(self.floats)[0]
            start = first_choice(self.problem.region, slopes, self._budget.portion(_CHOICE_SHARE))
            if start is not None:
                self.descend_from(start)

    def _meets_the_rest(self, point: list[fmpq]) -> bool:
        return (
            all(point[axis].q == 1 for axis in self.problem.integers)
            and all(fact(*point) >= 0 for fact in self.problem.nonlinear_facts)
            and not any(equality(*point) for equality in self.problem.equalities)
        )

    def offer(self, point: list[fmpq]) -> bool:
        """Keep the point if it is feasible and better. Says whether it is feasible."""
        self.is_tried = True
        if any(fact.at(point) < 0 for fact in self.facts) or not self._meets_the_rest(point):
            return False
        self._keep(point, self.objective(*point))
        return True

    def _keep(self, point: list[fmpq], value: fmpq, is_exact: bool = True) -> None:
        self._highest = max(self._highest, value) if self.is_feasible else value
        if value < self.value or not self.is_feasible:
            self.point, self.value, self.is_feasible = point, value, True
            self.is_exact = is_exact

    @property
    def looks_rational(self) -> bool:
        return all(is_simple(x, self.problem.width(i) or ONE) for i, x in enumerate(self.point))

    @property
    def is_near_corner(self) -> bool:
        """Whether most coordinates are at an end other than 0. Products then beat squares."""
        ends = zip(self.point, self.problem.cell.lows, self.problem.cell.highs, strict=True)
        count = sum(bool(x) and x in (low.value, high.value) for x, low, high in ends)
        return 3 * count >= 2 * len(self.point)

    @property
    def spread(self) -> fmpq:
        """How far the objective is known to vary over feasible points."""
        return self._highest - self.value

    def sample(self) -> None:
        """Once, offers some vertices and points between them, which widens `spread`."""
        if self._is_sampled or not self.is_feasible:
            return
        if not self.problem.is_polyhedral:
            self._is_sampled = True
            self._climb()
            return
        cell, random, was_tried = self.problem.cell, Random(0), self.is_tried
        polyhedron = Polyhedron([*(s.fact for s in cell.sides), *(c.polynomial for c in cell.cuts)])
        mean = self._anchor
        for count in range(2, _SAMPLES + 2):
            slopes = [random.uniform(-1, 1) for _ in mean]
            vertex = cell.corner([slope < 0 for slope in slopes])
            if not self.offer(vertex) and cell.cuts:
                terms = zip(cell.ring.gens(), map(to_fmpq, slopes), cell.widths, strict=True)
                found = polyhedron.minimum(total([x * (a / w) for x, a, w in terms], cell.ring))
                self.offer(vertex := found.point if found else mean)
            self.offer(mean := [x + (y - x) / count for x, y in zip(mean, vertex, strict=True)])
            if self.spread >= 1:
                break
        self._is_sampled, self.is_tried = True, was_tried

    def split_point(self, cell: Cell, axis: int, may_meet: bool = True) -> fmpq | None:
        """A better place than the middle to split this axis, if the point suggests one.

        A cell that dwarfs the point's scale is cut at the geometric mean of the two. A split that
        meets a rational optimum often makes the bound exact, and one near an optimum on an edge
        nearly so.
        """
        x, width = self.point[axis], cell.widths[axis]
        low, high = cell.lows[axis].value, cell.highs[axis].value
        nearest = min(max(x, low), high)
        scale = magnitude(max(abs(x), abs(nearest), ONE))
        if magnitude(width) - scale > _VAST_BITS:
            reach = fmpq(2) ** ((magnitude(width) + scale) // 2)
            return nearest.floor() + (reach if high - nearest > nearest - low else -reach)
        if not (may_meet and width / 16 < x - low < width * 15 / 16 and cell.holds(self.point)):
            return None
        if is_simple(x, width):
            return x
        ends = zip(cell.lows, self.point, cell.highs, strict=True)
        if sum([a.value < y < b.value for a, y, b in ends]) > 1:
            return None
        return low + width * fmpq(round(float((x - low) / width) * _GRID), _GRID)

    def start_in(self, cell: Cell) -> Floats:
        """A feasible point in the cell's centred frame, as central as is easily had."""
        frame = cell.centred
        start = self.pulled_inside(list(frame.origin), self.point)
        axes = zip(start, frame.origin, frame.steps, strict=True)
        return np.array([float((x - centre) / (radius or 1)) for x, centre, radius in axes])

    def consider(self, cell: Cell, start: Floats, local: FloatPolynomial | None = None) -> None:
        """Polish some of the points that are suggested: the first few, then ever fewer."""
        # A cell that holds the polished point most likely leads back to it.
        self._suggestions += 1 / 8 if self._next_polish and cell.holds(self.point) else 1
        if self._suggestions >= self._next_polish:
            self._next_polish = self._suggestions * 3 / 2 + 1
            self.polish(cell, start, local)

    def polish(self, cell: Cell, start: Floats, local: FloatPolynomial | None = None) -> None:
        """Descend from a point given in the cell's centred frame."""
        frame = cell.centred
        most = _MOST_FOR_NEWTON_WITH_CUTS if cell.cuts else _MOST_FOR_NEWTON
        if not self.problem.is_polyhedral or len(start) > most:
            origin, steps = frame.floats
            self.descend_from(origin + steps * start)
            return
        local = local or FloatPolynomial(frame.local(self.objective))
        found, slacks = descend(local, frame.rows(cell.cuts)[0], start, self._budget)
        if local.constant + local.unit * to_fmpq(local.value(found) - 1e-13) >= self.value:
            return
        walls = [cell.cuts[index] for index in np.argsort(slacks) if slacks[index] < _ACTIVE]
        free = [axis for axis, u in enumerate(found) if abs(u) < 1 - _ACTIVE]
        candidates = [_onto(walls, rounded, free) for rounded in _roundings(cell, found, free)]
        if not [self.offer(candidate) for candidate in candidates][-1]:
            self.offer(self.pulled_inside(candidates[-1], self._anchor))

    def pulled_inside(self, point: list[fmpq], anchor: list[fmpq]) -> list[fmpq]:
        """The feasible point nearest to this one on the way to a feasible anchor."""
        slacks = ((fact.at(point), fact.at(anchor)) for fact in self.facts)
        share = min((there / (there - here) for here, there in slacks if here < 0), default=ONE)
        return [x + share * (y - x) for x, y in zip(anchor, point, strict=True)]


def _roundings(cell: Cell, found: Floats, free: list[int]) -> Iterator[list[fmpq]]:
    """The float point as exact ones: simple fractions first, then decimals."""
    corner, radii = cell.corner((found > 0).tolist()), cell.centred.steps
    exact = {i: cell.centred.origin[i] + radii[i] * to_fmpq(float(found[i])) for i in free}
    for share in (fmpq(1, 10**3), fmpq(1, 10**7)) if free else ():
        rounded = {i: _roundest(x, radii[i] * share) for i, x in exact.items()}
        if all(is_simple(x, radii[i]) for i, x in rounded.items()):
            yield [rounded.get(i, x) for i, x in enumerate(corner)]
    yield [
        decimal_below(exact[i], radii[i] / 10**8) if i in exact else x for i, x in enumerate(corner)
    ]


def _roundest(number: fmpq, radius: fmpq) -> fmpq:
    """The simplest fraction so near, or of many whole numbers one that ends in zeros."""
    unit = fmpq(10) ** len(str(radius.floor())) if radius > 1 else ONE
    return simplest_near(number / unit, radius / unit) * unit


def _onto(walls: list[Linear], point: list[fmpq], free: list[int]) -> list[fmpq]:
    """Move the free coordinates so that as many walls as possible are met exactly."""
    rows = [[wall.slopes.get(axis, ZERO) for axis in free] for wall in walls]
    solved = solve_as_far_as_possible(rows, [-wall.at(point) for wall in walls])
    moves = {free[position]: move for position, move in solved.items()}
    return [x + moves.get(axis, ZERO) for axis, x in enumerate(point)]
