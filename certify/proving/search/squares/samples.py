"""Many points of a domain, in floats. They show which signs are worth trying to prove."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from certify.kernel.claims import Definition, Fact, Polynomial
from certify.proving.search.budget import Budget
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.descent import exponents_of
from certify.proving.search.solvers.lp import Floats, Integers
from certify.proving.search.squares.frame import Coordinates

NOISE = 1e-11
"""A value this small, beside the sizes of its terms, is taken for zero."""
_SIMPLE_POINTS, _RANDOM_POINTS = 400, 300
_PROJECTIONS = 16
_DUST = 1e-15
"""What a projection leaves of a coordinate that should be zero."""


def coefficients_of(polynomial: Polynomial) -> Floats:
    try:
        return np.array([float(c) for c in polynomial.coeffs()])
    except OverflowError:
        return np.array([to_float(c) for c in polynomial.coeffs()])


def monomials_at(exponents: Integers, points: Floats) -> Floats:
    """One row for each monomial. Here and below, each column of `points` is a point."""
    values = np.ones((len(exponents), points.shape[1]))
    for axis, top in enumerate(exponents.max(axis=0, initial=0).tolist()):
        if top:
            table = np.ones((top + 1, points.shape[1]))
            for power in range(top):
                np.multiply(table[power], points[axis], table[power + 1])
            values *= table[exponents[:, axis]]
    return values


class Sampled:
    """A polynomial in floats."""

    def __init__(self, polynomial: Polynomial) -> None:
        self.exponents, self.coefficients = exponents_of(polynomial), coefficients_of(polynomial)

    def values(self, points: Floats) -> Floats:
        return self.coefficients @ monomials_at(self.exponents, points)

    def _with_sizes(self, points: Floats) -> tuple[Floats, Floats]:
        monomials = monomials_at(self.exponents, points)
        return self.coefficients @ monomials, np.abs(self.coefficients) @ np.abs(monomials)

    def cleaned(self, points: Floats) -> Floats:
        """The values, with zero where they are only rounding error."""
        values, sizes = self._with_sizes(points)
        return values * (np.abs(values) > sizes * NOISE / 100)

    def relative(self, points: Floats) -> Floats:
        """Each value over the sum of the sizes of its terms, so between -1 and 1."""
        values, sizes = self._with_sizes(points)
        return values / np.maximum(sizes, 1e-300)

    @cached_property
    def _slopes(self) -> tuple[Integers, Floats]:
        terms, axes = np.nonzero(self.exponents)
        lowered = self.exponents[terms] - np.eye(self.exponents.shape[1], dtype=np.int64)[axes]
        weights = np.zeros((self.exponents.shape[1], len(terms)))
        weights[axes, np.arange(len(terms))] = (
            self.coefficients[terms] * self.exponents[terms, axes]
        )
        return lowered, weights

    def gradients(self, points: Floats) -> Floats:
        lowered, weights = self._slopes
        return weights @ monomials_at(lowered, points)


def _defined(definition: Definition, arguments: Sequence[Floats]) -> Floats:
    p, q = arguments[0], arguments[-1]
    match definition.operator:
        case "/":
            return p / q
        case "root":
            size = np.abs(p) ** (1 / definition.index)
            return np.asarray(
                np.sign(p) * size if definition.index % 2 else np.where(p < 0, np.nan, size)
            )
        case "abs":
            return np.abs(p)
    return np.maximum(p, q) if definition.operator == "max" else np.minimum(p, q)


def _slopes(definition: Definition, value: Floats, arguments: Sequence[Floats]) -> list[Floats]:
    """Its derivative in each argument."""
    p, q = arguments[0], arguments[-1]
    match definition.operator:
        case "/":
            return [1 / q, -value / q]
        case "root":
            return [value / (definition.index * p)]
        case "abs":
            return [np.sign(p)]
    return [1.0 * (value == p), 1.0 * (value != p)]


@cache
def _starts(is_nonnegative: tuple[bool, ...], seed: int) -> Floats:
    """Points with small whole coordinates, where equality usually holds; then random ones."""
    rng, size = np.random.default_rng(seed), len(is_nonnegative)
    choices = [
        (1, 0, 2, 4, 3)[: 5 - (size > 3)] if sign else (1, 0, -1, 2, -2) for sign in is_nonnegative
    ]
    if np.prod([float(len(values)) for values in choices]) <= 2 * _SIMPLE_POINTS:
        simple = np.array(list(product(*choices)), float).T
    else:
        limits = rng.integers(1, 5, _SIMPLE_POINTS)
        simple = np.array([np.take(values, rng.integers(limits)) for values in choices], float)
        simple[:, 0] = 1
    shape = size, _RANDOM_POINTS
    spreads = rng.choice([0.05, 0.3, 1, 3], _RANDOM_POINTS)
    random = np.exp(spreads * rng.standard_normal(shape)) * np.exp(rng.standard_normal(shape[1]))
    random *= rng.random(shape) > 0.15 * rng.integers(2, size=_RANDOM_POINTS)
    is_negative = (rng.random(shape) < rng.random(shape[1])) & ~np.array(is_nonnegative)[:, None]
    return np.concatenate([simple, np.where(is_negative, -random, random)], axis=1)


class Samples:
    """`points` satisfy all the facts, nearly, and those of `closure` all but their strictness.

    Both are in the frame's coordinates.
    """

    def __init__(
        self,
        frame: Coordinates,
        facts: Sequence[Fact],
        constraints: Sequence[Fact],
        integers: Collection[int],
        budget: Budget,
    ) -> None:
        self.frame, self._first, self._budget = frame, len(frame.names), budget
        self._arguments = [
            [Sampled(frame.inward(p)) for p in frame.names[name].arguments]
            for name in frame.positions[: self._first]
        ]
        self._whole = [i for i, v in enumerate(frame.positions) if v in integers]
        self._tests = [
            (Sampled(frame.inward(p)), sign)
            for p, sign in constraints
            if sign != ">=" or p not in frame.coordinates
        ]
        self._limits = [
            (sampled, sign == "=")
            for sampled, sign in self._tests
            if sign == "=" or (sign != "!=" and not self._is_evident(sampled))
        ]
        self.closure = self.feasible(self.starts(0))
        self.points = self.closure[:, self.is_inside(self.closure)]

    def _is_evident(self, sampled: Sampled) -> bool:
        is_odd = (sampled.exponents % 2).any(axis=0)
        return bool(
            (sampled.coefficients > 0).all() and np.all(self.frame.is_nonnegative, where=is_odd)
        )

    @property
    def needs_projection(self) -> bool:
        return bool(self._limits)

    def starts(self, seed: int) -> Floats:
        """Values for the plain coordinates."""
        if len(self.frame.positions) == self._first:
            return np.zeros((0, 1))
        scales = np.ones((len(self.frame.positions), 1))
        for limit, is_zero in self._limits:
            if (
                not is_zero
                and limit.exponents.sum() == 1
                and len(limit.coefficients) == 2
                and limit.coefficients[0] < 0 < limit.coefficients[1]
            ):
                slope, constant = limit.coefficients  # of an upper bound: the simple points fill it
                scales[limit.exponents[0].argmax()] = abs(constant / slope) / 4
        return (
            _starts(tuple(self.frame.is_nonnegative[self._first :]), seed) * scales[self._first :]
        )

    def completed(self, plain: Floats, with_names: bool = True) -> Floats:
        """With the values of the defined names."""
        points = np.concatenate([np.zeros((self._first, plain.shape[1])), plain])
        for row in reversed(range(self._first * with_names)):
            arguments = [argument.cleaned(points) for argument in self._arguments[row]]
            points[row] = _defined(self.frame.names[self.frame.positions[row]], arguments)
        return points

    def gradients(self, sampled: Sampled, points: Floats) -> Floats:
        """With respect to the plain coordinates, on which the names depend."""
        slopes = sampled.gradients(points)
        for row, arguments in enumerate(self._arguments):
            if not slopes[row].any():
                continue
            definition, t = self.frame.names[self.frame.positions[row]], points[row]
            shares = _slopes(definition, t, [argument.values(points) for argument in arguments])
            for share, argument in zip(shares, arguments, strict=True):
                chained = np.nan_to_num(share, posinf=0, neginf=0) * slopes[row]
                slopes += chained * argument.gradients(points)
        return slopes[self._first :]

    def projected(self, plain: Floats, steps_allowed: int) -> Floats:
        """Newton's steps onto the constraints that each point breaks. Zeros stay zeros."""
        is_signed = np.array(self.frame.is_nonnegative[self._first :])[:, None]
        plain, moving = plain.copy(), np.arange(plain.shape[1])
        has_names = any(p.exponents[:, : self._first].any() for p, _ in self._limits)
        for _ in range(steps_allowed if self._limits else 0):
            points = self.completed(plain[:, moving], has_names)
            errors = np.array([p.values(points) for p, _ in self._limits])
            is_active = np.array([is_zero for _, is_zero in self._limits])[:, None] | (errors < 0)
            errors *= is_active
            here = points[self._first :]
            scales = np.where(is_signed, here, np.hypot(here, 0.1))
            slopes = np.array([self.gradients(p, points) for p, _ in self._limits])
            slopes *= scales * is_active[:, None]
            normal = np.einsum("ikn,jkn->nij", slopes, slopes)
            diagonal = np.arange(len(errors))
            normal[:, diagonal, diagonal] += 1e-14 * normal[:, diagonal, diagonal] + 1e-100
            try:
                weights = np.linalg.solve(np.nan_to_num(normal), errors.T[:, :, None])[:, :, 0]
            except np.linalg.LinAlgError:
                break
            steps = -np.einsum("ikn,ni->kn", slopes, weights)
            lengths = np.abs(steps).max(axis=0, initial=0)
            steps /= np.maximum(1, lengths / 2)
            plain[:, moving] = np.where(is_signed, here * np.exp(steps), here + scales * steps)
            if not len(moving := moving[lengths > 1e-9]) or not self._budget.remaining():
                break
        return plain

    def placed(self, plain: Floats, steps: int = _PROJECTIONS) -> tuple[Floats, NDArray[np.bool_]]:
        """A point near each, and whether it is feasible."""
        plain = self.projected(plain, steps)
        if self._limits:
            plain[np.abs(plain) < _DUST] = 0
        if self._whole:
            rows = [i - self._first for i in self._whole]
            plain[rows] = np.round(plain[rows])
        points = self.completed(plain)
        is_kept = np.asarray(np.isfinite(points).all(axis=0))
        for row in () if self.frame.is_plain else self._whole:
            values = Sampled(self.frame.images[self.frame.positions[row]]).values(points)
            is_kept &= np.abs(values - np.rint(values)) < NOISE
        for sampled, sign in self._tests:
            if sign != "!=":
                values = sampled.relative(points)
                is_kept &= (np.abs(values) if sign == "=" else -values) < NOISE / 100
        return points, is_kept

    def is_inside(self, points: Floats) -> NDArray[np.bool_]:
        """Whether each point of the closure satisfies the strict facts too."""
        is_kept = np.ones(points.shape[1], bool)
        for sampled, sign in self._tests:
            if sign in (">", "!="):
                is_kept &= np.abs(sampled.relative(points)) > NOISE
        return is_kept

    def feasible(self, plain: Floats) -> Floats:
        points, is_kept = self.placed(plain)
        return points[:, is_kept]

    def relative(self, polynomial: Polynomial) -> Floats:
        return Sampled(self.frame.inward(polynomial)).relative(self.points)

    def least(self, polynomial: Polynomial) -> int:
        """The sign of its least value, as far as these points show."""
        least = np.nanmin(self.relative(polynomial), initial=1.0)
        return int(least > NOISE) - int(least < -100 * NOISE)

    def sign(self, polynomial: Polynomial) -> int:
        """1 or -1 if it seems never to have the other sign, and 0 if it has both."""
        values = self.relative(polynomial)
        return (
            0
            if (is_low := (values < -100 * NOISE).any()) and (values > 100 * NOISE).any()
            else 1 - 2 * int(is_low)
        )

    def outer(self, point: Floats) -> Floats:
        """One point, as values of the outer ring's variables."""
        return np.array([Sampled(image).values(point[:, None])[0] for image in self.frame.images])
