"""From a zero in floats to an exact one: refine it, then find its number field by LLL."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_poly, fmpz_mat, fmpz_poly

from certify.kernel.claims import Polynomial
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.samples import Sampled
from certify.support.exact import to_fmpq

_BITS = 720
_HIGHEST_DEGREE = 12
_SPARE_BITS = 64
"""A relation counts only if it is this much shorter than one that chance would give."""
_FLOAT_STEPS = 30
_SINGULAR = 1e-8


@dataclass(frozen=True)
class AlgebraicPoint:
    """Coordinates that are polynomials in one root of `modulus`."""

    coordinates: tuple[fmpq_poly, ...]
    modulus: fmpq_poly

    def monomials(self, exponents: Sequence[Sequence[int]]) -> list[fmpq_poly]:
        tables = [[fmpq_poly([1])] for _ in self.coordinates]
        values = []
        for powers in exponents:
            value = tables[0][0]
            for table, x, k in zip(tables, self.coordinates, powers, strict=True):
                while len(table) <= k:
                    table.append(table[-1] * x % self.modulus)
                value = value * table[k] if k else value
            values.append(value % self.modulus)
        return values

    def value(self, polynomial: Polynomial) -> fmpq_poly:
        if all(x.degree() < 1 for x in self.coordinates):
            return fmpq_poly([polynomial(*(x[0] for x in self.coordinates))])
        terms = zip(polynomial.coeffs(), self.monomials(polynomial.monoms()), strict=True)
        return sum((c * monomial for c, monomial in terms), fmpq_poly())


def rational_point(point: Sequence[fmpq]) -> AlgebraicPoint:
    return AlgebraicPoint(tuple(fmpq_poly([x]) for x in point), fmpq_poly([0, 1]))


def simple_rational(number: float, tolerance: float, denominator: int) -> fmpq | None:
    if not np.isfinite(number):
        return None
    near = Fraction(number).limit_denominator(denominator)
    return to_fmpq(near) if abs(near - number) <= tolerance * max(1, abs(number)) else None


def refined(
    goal: Polynomial, active: Sequence[Polynomial], point: Floats, fixed: dict[int, fmpq]
) -> list[fmpq] | None:
    """Very near a point where the goal and the active facts vanish, and the goal is stationary.

    Newton's steps use a Jacobian in floats and exact residuals, so each gains some forty bits.
    """
    size, ring = len(point), goal.context()
    wide = ring.append_gens(*(f"m{i}" for i in range(len(active))))
    lifted = [(p / max(map(abs, p.coeffs()))).project_to_context(wide) for p in (goal, *active)]
    pulls = (m * p for m, p in zip(wide.gens()[size:], lifted[1:], strict=True))
    lagrangian = sum(pulls, lifted[0])
    free = [i for i in range(wide.nvars()) if i not in fixed]
    system = [*lifted, *(lagrangian.derivative(i) for i in free if i < size)]
    if not free:
        return [fixed[i] for i in range(size)]
    floats = [Sampled(p) for p in system]
    x = np.array(
        [float(fixed.get(i, value)) for i, value in enumerate([*point, *[0] * len(active)])]
    )
    for _ in range(_FLOAT_STEPS):
        jacobian = np.array([p.gradients(x[:, None])[free, 0] for p in floats])
        inverse = np.linalg.pinv(jacobian, _SINGULAR)
        step = inverse @ np.array([p.values(x[:, None])[0] for p in floats])
        x[free] -= step
        if not np.abs(x[:size] - point).max() < 0.1:
            return None
        if np.abs(step).max() < 1e-11:
            break
    drift = np.abs(np.eye(len(free)) - inverse @ jacobian).max(axis=1)[: size - len(fixed)]
    if drift.max(initial=0) > 1e-3:  # one of a family of zeros: take a member that is simple
        axis = free[int(drift.argmax())]
        return refined(goal, active, x[:size], fixed | {axis: fmpq(round(16 * x[axis]), 16)})
    exact, error = [fixed.get(i, to_fmpq(value)) for i, value in enumerate(x)], fmpq(1, 2**20)
    while True:
        residuals = [p(*exact) for p in system]
        last, error = error, max(map(abs, residuals))
        if error < fmpq(1, 2**_BITS):
            return exact[:size]
        if error > last / 2**10:
            return None
        unit = fmpq(2) ** (error.p.bit_length() - error.q.bit_length())
        for i, move in zip(free, inverse @ [float(r / unit) for r in residuals], strict=True):
            exact[i] -= unit * fmpq(round(move * 2.0**60), 2**60)


def _relation(numbers: Sequence[fmpq]) -> list[int] | None:
    """Small whole numbers that combine these to zero."""
    bits, size = _BITS - _SPARE_BITS, len(numbers)
    rows = [
        [*(int(i == j) for j in range(size)), (x * 2**bits).floor()] for i, x in enumerate(numbers)
    ]
    shortest = [int(x) for x in fmpz_mat(rows).lll().tolist()[0]]
    is_short = size * max(x.bit_length() for x in shortest) < bits - _SPARE_BITS
    return shortest[:-1] if is_short else None


def _minimal_polynomial(number: fmpq) -> fmpq_poly | None:
    for degree in (1, 2, 4, 8, _HIGHEST_DEGREE):
        if relation := _relation([number**k for k in range(degree + 1)]):
            factors = [fmpq_poly(factor) for factor, _ in fmpz_poly(relation).factor()[1]]
            return min(factors, key=lambda factor: abs(factor(number)), default=None)
    return None


def recognised(point: Sequence[fmpq]) -> AlgebraicPoint | None:
    """The point in terms of one algebraic number: a combination of its coordinates."""
    generator, modulus, count = fmpq(0), fmpq_poly([0, 1]), 0
    for _ in range(len(point) + 1):
        powers, coordinates = [generator**k for k in range(modulus.degree())], []
        for x in point:
            if not (relation := _relation([x, *powers])) or not relation[0]:
                break
            coordinates.append(fmpq_poly(relation[1:]) / -relation[0])
        else:
            return AlgebraicPoint(tuple(coordinates), modulus)
        generator += (count := count + 1) * x
        if (found := _minimal_polynomial(generator)) is None:
            return None
        modulus = found
    return None
