"""In one variable: objective = (its tangent at the optimum a) + (x - a)²·q, where q >= 0.

Completed squares or products of the sides show q >= 0, with no split. So it wins at low degrees,
and on convex polynomials such as x^1000 - x, where a Bernstein cell takes seconds to check.
"""

from typing import Any

from flint import fmpq, fmpq_poly

from certify.kernel.claims import Polynomial
from certify.kernel.limits import height
from certify.kernel.proofs import Identity, Square
from certify.proving.proof.terms import Term, terms_in
from certify.proving.search.absorption import crude_bound
from certify.proving.search.bernstein.basis import basis
from certify.proving.search.bernstein.simplices import SimplexProduct
from certify.proving.search.cell import Cell
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.methods.bernstein import interval_of
from certify.proving.search.methods.corner import absorb, absorbed
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import (
    FLOAT_BITS,
    ZERO,
    decimal_below,
    readable_below,
    simplest_near,
)
from certify.proving.search.terms import terms_of
from certify.proving.search.tree import Leaf, Tree
from certify.support.exact import to_fmpq

_HIGH_DEGREE = 32  # from here a descent is quicker than finding all the roots
_LOW_DEGREE = 6  # between the two, q is seldom shown to be positive
_RAISED_DEGREE = 6  # of q in the Bernstein basis: its coefficients near its values as this grows
_MOST_BITS = 200  # of the coefficients, so that the roots fit in floats
_SECONDS_PER_FACTOR = 1e-6  # a term has up to `degree` of them
_ROOT_ERROR = fmpq(1, 10**7)  # of the width; the bound is out by about as much of the range


def _nonnegative(polynomial: Polynomial, cell: Cell, axis: int) -> list[Term] | None:
    """By completed squares, or else by its Bernstein coefficients."""
    if (found := crude_bound(polynomial, dict(enumerate(cell.sides)))) and found[0] >= 0:
        return [(found[0], []), *found[1]]
    product = SimplexProduct([interval_of(cell, axis)], [basis(2, _RAISED_DEGREE)])
    terms = product.in_facts(product.homogeneous(polynomial))
    return terms_in(Identity(product.facts, terms)) if min(terms.coeffs()) > 0 else None


def has_quick_roots(objective: Polynomial) -> bool:
    is_low = 2 < objective.total_degree() <= _LOW_DEGREE
    return is_low and height(objective.coeffs()) <= _MOST_BITS


def above_tangent(
    coefficients: list[fmpq], cell: Cell, axis: int
) -> tuple[fmpq, list[Term] | None]:
    """For a polynomial in this axis alone: the optimum a, and terms that add up to (x - a)²·q."""
    polynomial, error = fmpq_poly(coefficients), cell.widths[axis] * _ROOT_ERROR
    low, high = cell.lows[axis].value, cell.highs[axis].value
    balls: Any = (slope := polynomial.derivative()).complex_roots()
    roots = [to_fmpq(float(ball.real)) for ball, _ in balls if ball.imag == 0]
    best = min([low, high, *(root for root in roots if low < root < high)], key=polynomial)
    if low < best < high:
        simple = simplest_near(best, error)
        best = min(max(decimal_below(best, error) if slope(simple) else simple, low), high)
    x, quotient = cell.ring.gen(axis), cell.ring.constant(0)
    for coefficient in reversed((polynomial // fmpq_poly([-best, 1]) ** 2).coeffs()):
        quotient = quotient * x + coefficient
    parts, square = _nonnegative(quotient, cell, axis), Square(x - best)
    return best, parts and [(weight, [*facts, square]) for weight, facts in parts]


class Tangent(Method):
    def accepts(self) -> bool:
        problem = self.problem
        if not problem.is_boxed or problem.ring.nvars() > 1:
            return False
        objective = problem.objective
        return objective.total_degree() >= _HIGH_DEGREE or has_quick_roots(objective)

    def trees(self) -> list[Tree]:
        degree = int(self.problem.objective.total_degree())
        if degree < _HIGH_DEGREE:
            return [Tree(self._at_the_best_root, 0)]
        return [Tree(self._after_a_descent, POLISH_SECONDS + degree**2 * _SECONDS_PER_FACTOR)]

    def _at_the_best_root(self) -> Leaf | None:
        objective, cell = self.problem.objective, self.problem.cell
        terms = terms_of(objective)
        powers = [terms.get((0,) * k, ZERO) for k in range(objective.total_degree() + 1)]
        best, above = above_tangent(powers, cell, 0)
        for x in (best, cell.lows[0].value, cell.highs[0].value):
            self.incumbent.offer([x])
        return absorbed(objective, above, cell, [best > cell.centred.origin[0]]) if above else None

    def _after_a_descent(self) -> Leaf | None:
        objective, cell = self.problem.objective, self.problem.cell
        self.incumbent.polish(cell, self.incumbent.start_in(cell))
        base, is_high = cell.ring.gen(0) - self.incumbent.point[0], [cell.centred.origin[0] < 0]
        least, products = absorb(objective // base**2, cell, is_high)
        if least < 0:
            return None
        # Exact weights would have `degree` times the digits of a.
        square = Square(base)
        terms: list[Term] = [
            (readable_below(weight, weight / 2**FLOAT_BITS), [*facts, square])
            for weight, facts in [(least, []), *products]
        ]
        return absorbed(objective, terms, cell, is_high)
