"""The best exact feasible point found so far."""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq, fmpq_mat

from certify.exact import to_fmpq
from certify.kernel.claims import Polynomial
from certify.search.cell import Cell
from certify.search.descent import FloatPolynomial, descend
from certify.search.linear import Linear
from certify.search.lp import Floats
from certify.search.rationals import ONE, ZERO, decimal_below, magnitude, simplest_near

_ACTIVE = 1e-7
_SIMPLE_BITS = 10


class Incumbent:
    """`point` has one coordinate for each of `variables`, and satisfies all of `facts`."""

    def __init__(
        self,
        objective: Polynomial,
        variables: tuple[int, ...],
        facts: Sequence[Linear],
        point: Sequence[fmpq],
    ) -> None:
        self.objective = objective
        self.variables = variables
        self.facts = facts
        self.is_tried = False
        self._suggestions = self._next_polish = 0
        self._anchor = self.point = list(point)
        self.value = objective(*self.whole(point))

    def whole(self, point: Sequence[fmpq]) -> list[fmpq]:
        whole = [ZERO] * self.objective.context().nvars()
        for variable, x in zip(self.variables, point, strict=True):
            whole[variable] = x
        return whole

    def offer(self, point: Sequence[fmpq]) -> bool:
        """Keep the point if it is feasible and better. Says whether it is feasible."""
        self.is_tried = True
        whole = self.whole(point)
        if any(fact.polynomial(*whole) < 0 for fact in self.facts):
            return False
        if (value := self.objective(*whole)) < self.value:
            self.point, self.value = list(point), value
        return True

    def simple_coordinate(self, cell: Cell, axis: int) -> fmpq | None:
        """The point's coordinate, if it looks exact and lies well within the cell on this axis."""
        x, width = self.point[axis], cell.widths[axis]
        is_central = width / 16 < x - cell.lows[axis].value < width * 15 / 16
        ranges = zip(cell.lows, self.point, cell.highs, strict=True)
        if (
            is_central
            and is_simple(x, width)
            and all(a.value <= y <= b.value for a, y, b in ranges)
        ):
            return x
        return None

    def start_in(self, cell: Cell) -> Floats:
        """A feasible point in the cell's centred frame, as central as is easily had."""
        frame = cell.centred
        axes = zip(
            self.pulled_inside(list(frame.origin), self.point),
            frame.origin,
            frame.steps,
            strict=True,
        )
        return np.array([float((x - centre) / radius) for x, centre, radius in axes])

    def consider(self, cell: Cell, start: Floats, local: FloatPolynomial | None = None) -> None:
        """Polish some of the points that are suggested: the first few, then ever fewer."""
        self._suggestions += 1
        if self._suggestions >= self._next_polish:
            self._next_polish = 2 * self._suggestions + 1
            self.polish(cell, start, local)

    def polish(self, cell: Cell, start: Floats, local: FloatPolynomial | None = None) -> None:
        """Descend from a point given in the cell's centred frame."""
        frame = cell.centred
        local = local or FloatPolynomial(frame.local(self.objective))
        rows = np.array([frame.row(cut)[0] for cut in cell.cuts]).reshape(-1, len(start) + 1)
        found, slacks = descend(local, rows, start)
        promised = local.constant + local.unit * to_fmpq(local.value(found) - 1e-13)
        if promised >= self.value:
            return
        order = np.argsort(slacks)
        active = [cell.cuts[index] for index in order if slacks[index] < _ACTIVE]
        for rounded in _roundings(cell, found):
            free = [axis for axis, u in enumerate(found) if abs(u) < 1 - _ACTIVE]
            candidate = self._onto(active, rounded, free)
            is_feasible = self.offer(candidate)
        if not is_feasible:
            self.offer(self.pulled_inside(candidate, self._anchor))

    def _onto(self, walls: list[Linear], point: list[fmpq], free: list[int]) -> list[fmpq]:
        """Move the free coordinates so that as many walls as possible are met exactly."""
        whole = self.whole(point)
        rows = [[wall.slopes.get(self.variables[axis], ZERO) for axis in free] for wall in walls]
        moves = solve_as_far_as_possible(rows, [-wall.polynomial(*whole) for wall in walls])
        moved = list(point)
        for position, move in moves.items():
            moved[free[position]] += move
        return moved

    def pulled_inside(self, point: list[fmpq], anchor: list[fmpq]) -> list[fmpq]:
        """The feasible point nearest to this one on the way to a known feasible point."""
        outer, inner = self.whole(point), self.whole(anchor)
        slacks = ((fact.polynomial(*outer), fact.polynomial(*inner)) for fact in self.facts)
        share = min((there / (there - here) for here, there in slacks if here < 0), default=ONE)
        return [x + share * (y - x) for x, y in zip(anchor, point, strict=True)]


def is_simple(x: fmpq, width: fmpq) -> bool:
    return bool(x.q.bit_length() + min(magnitude(width), 0) <= _SIMPLE_BITS)


def _roundings(cell: Cell, found: Floats) -> Iterator[list[fmpq]]:
    """The float point as exact ones: simple fractions first, then decimals."""
    frame = cell.centred
    axes = [
        (
            centre + radius * to_fmpq(round(u) if abs(u) >= 1 - _ACTIVE else u),
            radius,
            abs(u) < 1 - _ACTIVE,
        )
        for centre, radius, u in zip(frame.origin, frame.steps, found.tolist(), strict=True)
    ]
    for share in (fmpq(1, 10**3), fmpq(1, 10**7)):
        rounded = [
            simplest_near(x, radius * share) if is_free else x for x, radius, is_free in axes
        ]
        if all(is_simple(x, r) or not free for x, (_, r, free) in zip(rounded, axes, strict=True)):
            yield rounded
    yield [decimal_below(x, radius / 10**8) if is_free else x for x, radius, is_free in axes]


def solve_as_far_as_possible(rows: list[list[fmpq]], sides: list[fmpq]) -> dict[int, fmpq]:
    """The non-zero unknowns of one solution to the rows that do not depend on earlier ones."""
    if not rows or not rows[0]:
        return {}
    independent = pivot_columns(fmpq_mat(rows).transpose().rref()[0])
    if not independent:
        return {}
    reduced = fmpq_mat([[*rows[index], sides[index]] for index in independent]).rref()[0]
    return {column: reduced[row, len(rows[0])] for row, column in enumerate(pivot_columns(reduced))}


def pivot_columns(echelon: fmpq_mat) -> list[int]:
    firsts = (next((j for j, x in enumerate(row) if x), None) for row in echelon.tolist())
    return [j for j in firsts if j is not None]
