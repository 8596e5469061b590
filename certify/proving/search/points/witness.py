"""From a point that floats find nearly feasible to one that the kernel accepts."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpq

from certify.kernel.claims import Fact, Point, Rejected
from certify.kernel.points import Enclosure, Witness, check_enclosure, has_sign
from certify.proving.search.points.equations import enclosed, pivots_of, solved
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.points.system import to_float
from certify.proving.search.rationals import decimal_below, simplest_near
from certify.proving.search.solvers.lp import Columns, Floats, LinearProgram, Mask
from certify.proving.search.terms import degree_of, evaluated, terms_of
from certify.support.exact import to_fmpq

ROUGH = (0.3, 0.03, 1e-3, 1e-6)
"""How far a coordinate may move to become simple, as a share of its scale."""
_ACTIVE = 1e-6
"""A constraint this near, in the same measure, is taken to hold with equality."""
_MARGINS = (1e-10, 1e-7)
"""How far inside the active inequalities a point is moved; decimals then go 100 times finer."""
_MOST_DIVISIONS = 2000
_NEWTON_STEPS = 12
_ROUNDING_ERROR = 1e-13
_LONGEST_MOVE = 1e3
"""Of a step that goes a unit's distance inside the active inequalities."""


def witness_near(
    facts: Sequence[Fact], point: Sequence[float] | Floats, integers: Collection[int] = ()
) -> Witness | None:
    """The simplest exact point found near this one; an enclosure only where that is irrational."""
    near = np.array(point, float)
    return next(witnesses_near(FeasibleSet(facts, len(near), integers), near), None)


def nearest_witness(
    facts: Sequence[Fact], point: Point, integers: Collection[int]
) -> Witness | None:
    """The point itself if it is feasible, or else one that differs in the late digits alone."""
    if all(has_sign(evaluated(terms_of(p), point), sign) for p, sign in facts):
        return point
    near = np.array(list(map(to_float, point)))
    return next(witnesses_near(FeasibleSet(facts, len(near), integers), near, _MARGINS[:1]), None)


def witnesses_near(
    region: FeasibleSet,
    point: Floats,
    radii: Sequence[float] = ROUGH,
    is_wanted: Callable[[Floats], bool] = lambda _: True,
) -> Iterator[Witness]:
    """Simple ones first. `is_wanted` screens those in floats, before any exact work."""
    if not np.isfinite(point).all() or (region.low > region.high).any():
        return
    with np.errstate(all="ignore"):
        search = _Rounding(region, point)
    for attempt in search.attempts(radii, is_wanted):
        try:
            with np.errstate(all="ignore"):
                found = attempt()
        except (np.linalg.LinAlgError, OverflowError):
            continue
        if found is not None:
            yield found


@dataclass(frozen=True)
class _Face:
    """The rows that are to be exactly zero, and the variables that are not to move."""

    pinned: Mask
    fixed: dict[int, fmpq]


class _Rounding:
    def __init__(self, region: FeasibleSet, point: Floats) -> None:
        self.region, self.system = region, region.system
        self.point = np.clip(point, region.low, region.high)
        self.point[region.integers] = self.point[region.integers].round()
        self.scales = region.scales(self.point)
        self.whole = {axis: to_fmpq(float(self.point[axis])) for axis in region.integers}
        self.at_bounds = {
            axis: ends[axis]
            for ends, floats in ((region.lows, region.low), (region.highs, region.high))
            for axis in np.flatnonzero(abs(self.point - floats) <= _ACTIVE * self.scales).tolist()
        } | self.whole
        distances = self._linearised(self.point)[0]
        self.active = ~region.is_unequal & ~region.is_equality & ~(distances > _ACTIVE)
        self.equalities = region.is_equality.copy()
        self._choose_factors(distances)

    def _choose_factors(self, distances: Floats) -> None:
        """In (t - p)(t - q) = 0 where both factors are facts, as for abs, min and max, pin one."""
        rows, active = self.region.rows, np.flatnonzero(self.active).tolist()
        self.products: dict[int, int] = {}
        if len(active) * self.equalities.sum() > _MOST_DIVISIONS:
            return
        for row in np.flatnonzero(self.equalities).tolist():
            for factor in sorted(active, key=lambda index: abs(distances[index])):
                if rows[factor].sign != ">=" or not rows[factor].polynomial:
                    continue
                other, rest = divmod(rows[row].polynomial, rows[factor].polynomial)
                if not rest and Fact(other) in rows:
                    self.products[row] = factor
                    self.equalities[[row, factor]] = False, True
                    self.active[factor] = False
                    break

    def _linearised(self, point: Floats) -> tuple[Floats, Floats]:
        """The rows' values and gradients in scaled variables, with gradients of length 1."""
        jacobian = self.system.jacobian(point) * self.scales
        floor = _ACTIVE * self.system.magnitudes(np.maximum(np.abs(point), self.scales))
        lengths = np.maximum(np.linalg.norm(jacobian, axis=1), floor) + np.finfo(float).tiny
        return self.system.values(point) / lengths, jacobian / lengths[:, None]

    def attempts(
        self, radii: Sequence[float], is_wanted: Callable[[Floats], bool]
    ) -> Iterator[Callable[[], Witness | None]]:
        is_linear = np.array([degree_of(terms) == 1 for terms in self.region.terms], bool)
        is_closed = np.array([fact.sign == ">=" for fact in self.region.rows], bool)
        walls = _Face(self.equalities | (self.active & is_closed & is_linear), self.at_bounds)
        corner = _Face(self.equalities | (self.active & is_closed), self.at_bounds)
        for radius in radii:
            yield lambda radius=radius: self._simple(walls, radius, is_wanted)  # type: ignore[misc]
        for margin in _MARGINS:
            yield lambda margin=margin: self._inside(self.at_bounds, margin)  # type: ignore[misc]
            yield lambda margin=margin: self._inside(self.whole, margin)  # type: ignore[misc]
        yield self._between
        yield lambda: self._fine(corner, self._projected(self.point, corner), _MARGINS[0])
        if self.whole and len(self.at_bounds) > len(self.whole):
            # Beside a large integer, a variable may be near its bound and yet unable to reach it.
            loose = _Face(corner.pinned, self.whole)
            yield lambda: self._fine(loose, self._projected(self.point, loose), _MARGINS[0])

    def _projected(self, point: Floats, face: _Face) -> Floats:
        """Gauss-Newton steps of least length onto the face."""
        point, moves = point.copy(), np.ones(len(point))
        point[list(face.fixed)] = list(map(to_float, face.fixed.values()))
        moves[list(face.fixed)] = 0
        for _ in range(_NEWTON_STEPS * face.pinned.any()):
            values, jacobian = (part[face.pinned] for part in self._linearised(point))
            if not _ROUNDING_ERROR / 100 < np.abs(values).max() < np.inf:
                break
            step = _least_squares(jacobian * moves, values)
            point -= step * moves * self.scales
            if np.abs(step).max() < _ROUNDING_ERROR**0.5 / 10:  # the next would be its square
                break
        return point

    @cached_property
    def _preferences(self) -> Floats:
        """Solving for variables that occur linearly, or for later ones, keeps points rational."""
        preferences = 2 ** np.linspace(0, 4, self.region.size)
        rows = zip(self.region.terms, self.equalities, strict=True)
        monomials = [m for terms, is_zero in rows if is_zero for m in terms if len(m) > 1]
        preferences[list({axis for m in monomials for axis in m})] /= 30
        preferences[list({axis for m in monomials for axis in m if m.count(axis) > 1})] /= 30
        return preferences

    def _independent(self, face: _Face, point: Floats) -> list[int]:
        """The variables that may be rounded, the face's equations then settling the others."""
        jacobian = self._linearised(point)[1][face.pinned]
        jacobian[:, list(face.fixed)] = 0
        jacobian[np.abs(jacobian).max(axis=1, initial=0) < _ACTIVE] = 0
        settled = {column for _, column in pivots_of(jacobian, self._preferences)} | {*face.fixed}
        return [axis for axis in range(len(point)) if axis not in settled]

    @cached_property
    def _simple_axes(self) -> dict[bytes, list[int]]:
        return {}

    def _simple(
        self, face: _Face, radius: float, is_wanted: Callable[[Floats], bool]
    ) -> Witness | None:
        if (axes := self._simple_axes.get(key := face.pinned.tobytes())) is None:
            axes = self._simple_axes[key] = self._independent(face, self.point)
        reach = self.scales * radius
        known = face.fixed | {
            i: simplest_near(to_fmpq(float(self.point[i])), to_fmpq(float(reach[i]))) for i in axes
        }
        point = self._projected(self.point, _Face(face.pinned, known))
        is_near = self.region.violation(point) < 1e-11 and is_wanted(point)
        return self._completed(face, known, point) if is_near else None

    def _inside(self, fixed: dict[int, fmpq], margin: float) -> Witness | None:
        """Move along the equalities, into as many of the active inequalities as have an inside."""
        face = _Face(self.equalities, fixed)
        point = self._projected(self.point, face)
        values, jacobian = self._linearised(point)
        jacobian[:, list(fixed)] = 0
        is_near = ~self.region.is_unequal & ~self.region.is_equality & ~(values > _ACTIVE)
        rows = np.flatnonzero(is_near & ~self.equalities)
        sides = [(axis, sign) for axis, sign in self._near_bounds(point) if axis not in fixed]
        if not len(rows) and not sides:
            return self._fine(face, point, margin)
        walls = np.zeros((len(sides), len(point)))
        walls[np.arange(len(sides)), [axis for axis, _ in sides]] = [sign for _, sign in sides]
        move, opens = _inward(jacobian[self.equalities], np.vstack([jacobian[rows], walls]))
        pinned, ends = self.equalities.copy(), {1: self.region.lows, -1: self.region.highs}
        pinned[rows[~opens[: len(rows)]]] = True
        shut = (
            side for side, is_open in zip(sides, opens[len(rows) :], strict=True) if not is_open
        )
        face = _Face(pinned, fixed | {axis: ends[sign][axis] for axis, sign in shut})
        point = self._projected(point, face)
        outside = np.maximum(self.region.low - point, point - self.region.high) / self.scales
        depth = max(
            -self._linearised(point)[0][rows[opens[: len(rows)]]].min(initial=0),
            np.nan_to_num(outside).max(initial=0),
        )
        moved = point + (1.5 * depth + margin) * move * self.scales
        return self._fine(face, self._projected(moved, face), margin)

    def _between(self) -> Witness | None:
        """Between inequalities that face each other closely: the same distance from them all."""
        face = _Face(self.equalities, self.at_bounds)
        rows = self.active | self.equalities
        values, jacobian = (part[rows] for part in self._linearised(self.point))
        jacobian[:, list(face.fixed)] = 0
        step = _least_squares(np.column_stack([jacobian, self.active[rows]]), values)
        point = self._projected(self.point - step[:-1] * self.scales, face)
        return self._fine(face, point, max(step[-1], _ROUNDING_ERROR)) if step[-1] > 0 else None

    def _near_bounds(self, point: Floats) -> Iterator[tuple[int, int]]:
        for sign, gaps in ((1, point - self.region.low), (-1, self.region.high - point)):
            yield from ((i, sign) for i in np.flatnonzero(gaps <= _ACTIVE * self.scales).tolist())

    def _fine(self, face: _Face, point: Floats, margin: float) -> Witness | None:
        if not (np.isfinite(point).all() and self.region.violation(point) < _ACTIVE / 100):
            return None
        reach = self.scales * margin / 100
        known = face.fixed | {
            i: decimal_below(to_fmpq(float(point[i] + reach[i] / 2)), to_fmpq(float(reach[i])))
            for i in self._independent(face, point)
        }
        return self._completed(face, known, point)

    def _completed(self, face: _Face, known: dict[int, fmpq], near: Floats) -> Witness | None:
        region, known = self.region, dict(known)
        equations = [region.terms[row] for row in np.flatnonzero(face.pinned)]
        if (left := solved(equations, known, near)) is None:
            return None
        if len(known) < region.size:
            box = enclosed(left, known, near) if left else None
            return box if box and self._encloses(box) else None
        point = tuple(known[axis] for axis in range(region.size))
        rows = zip(region.rows, region.terms, strict=True)
        is_feasible = (
            all(point[axis] >= end for axis, end in region.lows.items())
            and all(point[axis] <= end for axis, end in region.highs.items())
            and all(has_sign(evaluated(terms, point), fact.sign) for fact, terms in rows)
        )
        return point if is_feasible else None

    def _encloses(self, box: Enclosure) -> bool:
        region, free = self.region, set(box.free)
        facts = [
            Fact(region.rows[self.products[row]].polynomial, "=") if row in self.products else fact
            for row, fact in enumerate(region.rows)
        ]
        reach = [box.radius * (axis in free) for axis in range(region.size)]
        if any(box.centre[i] - reach[i] < end for i, end in region.lows.items()) or any(
            box.centre[i] + reach[i] > end for i, end in region.highs.items()
        ):
            return False
        try:
            check_enclosure(facts, box)
        except Rejected:
            return False
        return True


def _least_squares(matrix: Floats, sides: Floats) -> Floats:
    if not (np.isfinite(matrix).all() and np.isfinite(sides).all()):
        raise np.linalg.LinAlgError  # LAPACK would print a complaint, and might never return
    return np.asarray(np.linalg.lstsq(matrix, sides, rcond=1e-9)[0])


def _inward(along: Floats, into: Floats) -> tuple[Floats, Mask]:
    """A move with along·move = 0 and into·move >= 0, and the rows of `into` where that is >= 1."""
    is_moved = np.abs(into).max(axis=1) > _ACTIVE
    rows, sides = np.vstack([along, into]), np.concatenate([np.zeros(len(along)), is_moved])
    move = _least_squares(rows, sides)
    if np.abs(rows @ move - sides).max() < 1e-6 and np.abs(move).max() < _LONGEST_MOVE:
        return move, is_moved
    slack = np.full(len(along), _ACTIVE / 100)
    lower = np.concatenate([-slack, np.zeros(len(into))])
    program = LinearProgram(lower, np.concatenate([slack, np.full(len(into), np.inf)]))
    program.add_columns(Columns.of_dense(rows), 0.0, -_LONGEST_MOVE, _LONGEST_MOVE)
    program.add_columns(Columns.of_dense(-np.eye(len(rows))[:, len(along) :]), -1.0, 0.0, 1.0)
    move, depths = np.split(program.solve().values, [rows.shape[1]])
    return 2 * move, depths > 0.5
