"""Where an inequality is tight. Every term of its proof must vanish there.

So what is squared must, beside any product of facts that does not.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from flint import fmpq

from certify.kernel.claims import Fact
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.algebra import Algebra
from certify.proving.search.squares.algebraic import (
    AlgebraicPoint,
    rational_point,
    recognised,
    refined,
    simple_rational,
)
from certify.proving.search.squares.gram import Summand
from certify.proving.search.squares.samples import NOISE, Sampled, Samples
from certify.proving.search.terms import terms_of

_MOST_ZEROS = 24
"""Up to symmetry. A curve of zeros is pinned down by that many of its points."""
_DESCENTS = 10
_NEARLY_ZERO = 1e-8
_NEAR = 2e-3
"""Descent stops about this far from a zero at which the goal is flat."""
_APART = 0.15
"""Descents start at least this far from each other, and from known zeros."""


class Zeros:
    """`points` are exact. At first they are the simple rational zeros, and `deepen` finds more."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.points = algebra, list[AlgebraicPoint]()
        self._goal, self._facts = Sampled(algebra.goal), [Sampled(p) for _, p in algebra.facts]
        self._known: list[Floats] = []
        self._plain = slice(len(algebra.frame.names), None)
        self.is_deep = self.is_refuted = False
        weights = algebra.weights
        self._scaling = weights / max(weights[self._plain], default=1) * algebra.is_homogeneous
        points = self._normalised(self.samples.closure)
        values = np.abs(self._goal.relative(points))
        self._tight, self._loose = points[:, values < NOISE].T, points[:, values.argsort()].T
        count = 0
        for point in self._tight[: 20 * _MOST_ZEROS]:
            if count < _MOST_ZEROS and not self._is_known(point, 1e-9):
                count += self._add_rational(point, 1e-12)

    @cached_property
    def samples(self) -> Samples:
        setting, frame = self.algebra.inequality.setting, self.algebra.frame
        if frame is setting.frame:
            return setting.samples
        return Samples(frame, setting.facts, setting.constraints, setting.integers, setting.budget)

    def _normalised(self, points: Floats) -> Floats:
        """Where a point may be scaled, its largest plain coordinate is made 1 in size."""
        if not self._scaling.any():
            return points
        sizes = np.abs(points[self._plain]).max(axis=0)
        return np.asarray(points[:, sizes > 0] / sizes[sizes > 0] ** self._scaling[:, None])

    def _is_known(self, point: Floats, radius: float) -> bool:
        return (
            bool(self._known) and np.abs(np.array(self._known) - point).max(axis=1).min() < radius
        )

    def _add_point(self, zero: AlgebraicPoint, point: Floats) -> bool:
        if any(zero.value(p) for p in (self.algebra.goal, *self.algebra.equalities)):
            return False
        for (_, fact), sampled in zip(self.algebra.facts, self._facts, strict=True):
            if sampled.relative(point[:, None])[0] < NOISE and zero.value(fact):
                return False
        moved = (tuple(zero.coordinates[i] for i in g) for g in self.algebra.group)
        images = {tuple(tuple(x.coeffs()) for x in image): image for image in moved}
        self.points += [AlgebraicPoint(image, zero.modulus) for image in images.values()]
        self._known += [point[list(g)] for g in self.algebra.group]
        return True

    def _add_rational(self, point: Floats, tolerance: float) -> bool:
        near = (simple_rational(x, tolerance, 144 if tolerance < 1e-6 else 12) for x in point)
        if len(exact := [x for x in near if x is not None]) < len(point):
            return False
        return self._add_point(rational_point(exact), np.array(list(map(float, exact))))

    def deepen(self) -> None:
        self.is_deep, tried = True, 0
        for point in self._tight:
            if tried < _MOST_ZEROS and not self._is_known(point, 1e-6):
                tried += 1
                self._add_algebraic(point, is_sample=True)
        for point in self._descended():
            value = self._goal.relative(point[:, None])[0]
            if abs(value) < _NEARLY_ZERO and not self._is_known(point, _NEAR):
                _ = self._add_rational(point, _NEAR) or self._add_algebraic(point, is_sample=False)

    def _descended(self) -> Iterator[Floats]:
        from certify.proving.search.points.local import LocalSolver  # SciPy's solvers load slowly

        algebra, size = self.algebra, self.algebra.ring.nvars()
        facts = [*(Fact(p) for _, p in algebra.facts), *(Fact(p, "=") for p in algebra.equalities)]
        starts = self._loose[np.abs(self._loose).max(axis=1, initial=0) < 100]
        if is_scaled := self._scaling.any():
            squares = (x**2 for x in algebra.ring.gens()[self._plain])
            facts.append(Fact(sum(squares, algebra.ring.constant(-1)), "="))
        region = FeasibleSet(facts, size)
        solver = LocalSolver(terms_of(algebra.goal), region, algebra.inequality.setting.budget)
        is_open = np.ones(len(starts), bool)

        def close_near(point: Floats) -> None:
            for image in np.unique(point[np.array(algebra.group)], axis=0):
                is_open[np.abs(starts - image).max(axis=1) < _APART] = False

        for point in self._known[:: len(algebra.group)]:
            close_near(point)
        for _ in range(_DESCENTS):
            if not is_open.any():
                return
            close_near(start := starts[is_open.argmax()])
            if is_scaled:
                start = start / np.linalg.norm(start[self._plain]) ** self._scaling
            end = solver.descend(start)
            if np.isfinite(end).all() and region.violation(end) < _NEARLY_ZERO:
                end[np.abs(end) < 1e-9] = 0
                self.is_refuted |= bool(self._goal.relative(end[:, None])[0] < -1e-5)
                yield from self._normalised(end[:, None]).T

    def _add_algebraic(self, point: Floats, is_sample: bool) -> bool:
        fixed = {i: fmpq(0) for i, x in enumerate(point) if abs(x) < 1e-6}
        for i in range(len(point))[self._plain]:
            near = simple_rational(point[i], 1e-12, 144 if is_sample else 1)
            if near is not None and (is_sample or abs(near) == 1):
                fixed[i] = near
        facts = zip(self.algebra.facts, self._facts, strict=True)
        active = [p for (_, p), f in facts if len(p) > 1 and f.relative(point[:, None])[0] < 1e-6]
        precise = refined(self.algebra.goal, [*self.algebra.equalities, *active], point, fixed)
        if precise is None or self._is_known(point := np.array(list(map(float, precise))), 1e-9):
            return False
        return (zero := recognised(precise)) is not None and self._add_point(zero, point)

    def conditions(self, block: Summand, start: int) -> list[list[fmpq]]:
        """What the points from `start` on require of the coefficients of a block's squares."""
        rows, monomials = [], block.monomials.tolist()
        for zero in self.points[start:]:
            if zero.value(block.product.value):
                values = zero.monomials(monomials)
                count = max(value.length() for value in values)
                rows += [[value[k] for value in values] for k in range(count)]
        return rows
