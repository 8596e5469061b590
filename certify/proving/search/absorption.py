"""Quick exact lower bounds, from a polynomial's terms and the variables' ranges alone."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from math import prod

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Product
from certify.proving.proof.terms import Term, square_term
from certify.proving.search.cell import Side
from certify.proving.search.rationals import ZERO, longest_bits
from certify.proving.search.terms import Terms, shifted, terms_of, variables_in

Sides = Mapping[int, Side]
"""Those that are known: an axis's low side has the number 2·axis, and its high side the next."""

_MOST_NEW_TERMS, _MOST_BITS = 3000, 5000
"""Each square squares its coefficients, so that they would grow from variable to variable."""


def absorb(
    polynomial: Terms, sides: Sides, high_axes: Container[int] = (), is_shifted: bool = False
) -> tuple[fmpq, dict[Product, fmpq]] | None:
    """A bound, and weights on products of sides that add up to polynomial - bound.

    With s the distance from a corner and w the width, -s·m = (w - s)·m - w·m. So each negative
    monomial is handed down to one that divides it, and what reaches the constant is the bound.
    There is none if a side that this needs is missing. If `is_shifted`, the polynomial is already
    in the distances from that corner, signed.
    """
    axes = variables_in(polynomial)
    near = {i: 2 * i + (i in high_axes or 2 * i not in sides) for i in axes}
    if not all(side in sides for side in near.values()):
        return None
    widths = {i: sides[2 * i + 1].value - sides[2 * i].value for i in axes if near[i] ^ 1 in sides}
    is_turned = any(side % 2 for side in near.values())
    by_degree: dict[int, dict[Product, fmpq]] = defaultdict(dict)
    corner = {i: sides[near[i]].value for i in axes}
    for monomial, c in (polynomial if is_shifted else shifted(polynomial, corner)).items():
        product = tuple([near[axis] for axis in monomial])
        by_degree[len(product)][product] = -c if is_turned and sum(product) % 2 else c
    weights = {}
    for degree in range(max(by_degree, default=0), 0, -1):
        below = by_degree[degree - 1]
        for product, coefficient in by_degree[degree].items():
            if coefficient > 0:
                weights[product] = coefficient
            elif coefficient:
                places = [product.index(k) for k in dict.fromkeys(product) if k // 2 in widths]
                if not places:
                    return None
                parts = [(product[:k] + product[k + 1 :], product[k]) for k in places]
                divisor, side = max(parts, key=lambda pair: below.get(pair[0], ZERO))
                below[divisor] = below.get(divisor, ZERO) + coefficient * widths[side // 2]
                weights[tuple(sorted((*divisor, side ^ 1)))] = -coefficient
    known = (k for i in axes for k in (2 * i, 2 * i + 1) if k in sides)
    if slopes := {k: sides[k].slope for k in known if sides[k].slope != 1}:
        for product in weights:
            weights[product] /= prod([slopes[index] for index in product if index in slopes])
    return by_degree[0].get((), ZERO), weights


def crude_bound(polynomial: Polynomial, sides: Sides) -> tuple[fmpq, list[Term]] | None:
    """As `absorb`, with squares completed in all variables or only where a side is missing."""
    best = None
    for most_sides in (2, 0) if polynomial.total_degree() > 1 else (-1,):
        squares: list[Term] = []
        found = absorb(terms_of(without_unbounded(polynomial, sides, squares, most_sides)), sides)
        if found and (best is None or found[0] >= best[0]):
            products = [(w, [sides[k].fact for k in product]) for product, w in found[1].items()]
            best = found[0], [*squares, *products]
        if found and not found[1]:  # the squares left a constant, which is then the minimum
            break
    return best


def without_unbounded(
    polynomial: Polynomial, sides: Sides, squares: list[Term], most_sides: int, kept: int = -1
) -> Polynomial:
    """What is left after the `squares` that it appends remove the variables with so few sides."""
    degrees: dict[int, int] = {}
    for monomial in terms_of(polynomial):
        degrees |= {i: max(degrees.get(i, 0), monomial.count(i)) for i in monomial if i != kept}
    most_terms = len(polynomial) + _MOST_NEW_TERMS
    most_bits = 2 * (longest_bits(polynomial.coeffs()) + _MOST_BITS)
    for axis in sorted(degrees, key=lambda i: (degrees[i], i)):
        if (2 * axis in sides) + (2 * axis + 1 in sides) <= most_sides:
            if len(polynomial) > most_terms or longest_bits(polynomial.coeffs()) > most_bits:
                break
            polynomial = completed_in(polynomial, axis, squares)
    return polynomial


def completed_in(polynomial: Polynomial, axis: int, squares: list[Term]) -> Polynomial:
    """Removes x if its highest power is even, with a positive constant coefficient c.

    Each square c·(x^k + a·x^(k-1) + b·x^(k-2))² leaves c·x^(2k-2) highest, for the next to take.
    """
    x, powers = polynomial.context().gen(axis), coefficients_in(polynomial, axis)
    if len(powers) % 2 == 0 or not powers[-1].is_constant() or powers[-1].is_zero():
        return polynomial
    if (leading := powers[-1].leading_coefficient()) < 0 or leading.height_bits() > _MOST_BITS:
        return polynomial
    if len(powers) > 3 and sum(map(len, powers[1:])) ** 2 > _MOST_NEW_TERMS:
        return polynomial
    for k in range(len(powers) // 2, 0, -1):
        if 2 * k + 1 < len(powers):
            powers = coefficients_in(polynomial, axis)
        base = x**k + (a := powers[-2] / (2 * leading)) * x ** (k - 1)
        if k > 1:
            base += (powers[-3] / leading - a * a - 1) / 2 * x ** (k - 2)
        squares.append(square_term(leading, base))
        polynomial -= base * base * leading
    return polynomial


def coefficients_in(polynomial: Polynomial, axis: int) -> Sequence[Polynomial]:
    """Of the variable's powers, from the lowest."""
    x, powers = polynomial.context().gen(axis), list[Polynomial]()
    while polynomial or not powers:
        polynomial, rest = divmod(polynomial, x)
        powers.append(rest)
    return powers
