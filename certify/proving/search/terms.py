"""Polynomials as dictionaries, whose size does not grow with the number of the ring's variables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import comb, prod

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring, written_terms
from certify.kernel.limits import total
from certify.proving.search.linear import Linear
from certify.proving.search.rationals import ZERO

Monomial = tuple[int, ...]
"""Positions of variables, in rising order and repeated for powers."""
Terms = dict[Monomial, fmpq]


class _Monomials(dict[str, Monomial]):
    """By their text. Only the powers of single variables are kept."""

    def __missing__(self, text: str) -> Monomial:
        if "*" in text:
            return sum(map(self.__getitem__, text.split("*")), ())
        name, power = text.split("^")
        return self.setdefault(text, self[name] * int(power))


@lru_cache(maxsize=16)
def _monomials_of(ring: Ring) -> _Monomials:
    return _Monomials({"1": ()} | {name: (axis,) for axis, name in enumerate(ring.names())})


def terms_of(polynomial: Polynomial) -> Terms:
    if polynomial.total_degree() <= 1:  # many constraints would use up the text that may be made
        linear = Linear.of(polynomial)
        terms: Terms = {(axis,): slope for axis, slope in linear.slopes.items()}
        return terms | {(): linear.constant} if linear.constant else terms
    monomials = map(_monomials_of(polynomial.context()).__getitem__, written_terms(polynomial))
    return dict(zip(monomials, polynomial.coeffs(), strict=True))


def polynomial_of(terms: Terms, ring: Ring) -> Polynomial:
    products = (prod(map(ring.gen, m), start=ring.constant(c)) for m, c in terms.items())
    return total(products, ring)


def renumbered(terms: Terms, places: Mapping[int, int] | Sequence[int]) -> Terms:
    """The places must rise with the positions."""
    return {tuple([places[axis] for axis in monomial]): c for monomial, c in terms.items()}


def variables_in(terms: Terms) -> list[int]:
    return sorted({axis for monomial in terms for axis in monomial})


def connected(links: Sequence[Iterable[int]]) -> dict[int, tuple[int, ...]]:
    """For each variable that occurs, all those that links join it to."""
    groups: dict[int, set[int]] = {}
    for link in links:
        joined = max(
            (groups.setdefault(variable, {variable}) for variable in link), key=len, default=set()
        )
        for variable in link:
            if variable not in joined:
                moved = groups[variable]
                joined |= moved
                groups.update(dict.fromkeys(moved, joined))
    distinct = {id(group): group for group in groups.values()}
    listed = {key: tuple(sorted(group)) for key, group in distinct.items()}
    return {variable: listed[id(group)] for variable, group in groups.items()}


def degree_of(terms: Terms) -> int:
    return max(map(len, terms), default=0)


def evaluated(terms: Terms, point: Sequence[fmpq]) -> fmpq:
    total = ZERO
    for monomial, value in terms.items():
        for axis in monomial:
            value = value * point[axis]
        total += value
    return total


def with_values(terms: Terms, values: Mapping[int, fmpq]) -> Terms:
    """What is left once these variables have these values."""
    left: Terms = {}
    for monomial, coefficient in terms.items():
        value, rest = coefficient, []
        for axis in monomial:
            if axis in values:
                value = value * values[axis]
            else:
                rest.append(axis)
        left[tuple(rest)] = left.get(tuple(rest), ZERO) + value
    return {monomial: value for monomial, value in left.items() if value}


def powers_in(monomial: Monomial) -> list[tuple[int, int]]:
    return [(axis, monomial.count(axis)) for axis in dict.fromkeys(monomial)]


@lru_cache(maxsize=2**16)
def divisors(monomial: Monomial) -> tuple[tuple[Monomial, int, Monomial], ...]:
    """Π(x + o) = Σ count · x^divisor · o^rest, as (divisor, count, rest)."""
    found: list[tuple[Monomial, int, Monomial]] = [((), 1, ())]
    for axis, power in powers_in(monomial):
        found = [
            (divisor + (axis,) * k, count * comb(power, k), rest + (axis,) * (power - k))
            for divisor, count, rest in found
            for k in range(power + 1)
        ]
    return tuple(found)


def divisor_count(monomial: Monomial) -> int:
    return prod([monomial.count(axis) + 1 for axis in set(monomial)])


def shifted(terms: Terms, origin: Mapping[int, fmpq]) -> Terms:
    """The polynomial in the distances from `origin`."""
    moved: Terms = {}
    for monomial, coefficient in terms.items():
        for divisor, count, rest in divisors(monomial):
            value = coefficient * count if count > 1 else coefficient
            for axis in rest:
                value = value * origin[axis]
            moved[divisor] = moved[divisor] + value if divisor in moved else value
    return moved


def product_of_monomials(first: Monomial, second: Monomial) -> Monomial:
    return tuple(sorted(first + second))
