"""Which monomials a relaxation has, and which products of facts stay among them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, combinations_with_replacement
from math import comb

from certify.proving.proof.building import Product
from certify.proving.search.fact_table import FactTable
from certify.proving.search.solvers.costs import Shape
from certify.proving.search.terms import (
    Monomial,
    divisor_count,
    divisors,
    powers_in,
    product_of_monomials,
)

_QUADRATIC_ALLOWANCE = 10  # on a quadratic, the products of two cuts are what closes the gap


def closure(monomials: Iterable[Monomial], size: int) -> set[Monomial]:
    """With every divisor and every variable, so that moving the origin makes no new ones."""
    found = {(), *((axis,) for axis in range(size))}
    for monomial in sorted(monomials, key=len, reverse=True):
        if monomial not in found:
            found.update([part[0] for part in divisors(monomial)])
    return found


def maximal(closed: Collection[Monomial]) -> list[Monomial]:
    covered = {m[:k] + m[k + 1 :] for m in closed for k in range(len(m))}
    return sorted(m for m in closed if m not in covered)


def all_products(factors: Iterable[int], degree: int) -> list[Product]:
    listed = list(factors)
    return [p for k in range(degree + 1) for p in combinations_with_replacement(listed, k)]


def side_products(monomial: Monomial) -> list[Product]:
    """The Bernstein basis of the monomial's divisors. For xy they are McCormick's inequalities."""
    products: list[Product] = [()]
    for axis, power in powers_in(monomial):
        choices = [(2 * axis,) * k + (2 * axis + 1,) * (power - k) for k in range(power + 1)]
        products = [product + choice for product in products for choice in choices]
    return products


class Multipliers:
    """For each constraint, the monomials by which it can be multiplied within `closed`."""

    def __init__(self, table: FactTable, closed: Collection[Monomial]) -> None:
        self._table = table
        self._raising: dict[Monomial, set[int]] = defaultdict(set)
        for monomial in closed:
            for k, axis in enumerate(monomial):
                self._raising[monomial[:k] + monomial[k + 1 :]].add(axis)

    def of(self, factor: int) -> set[Monomial]:
        tops = maximal(self._table.supports[factor - self._table.first])
        found: set[Monomial] = set()
        latest: set[Monomial] = {()}
        while latest:
            found |= latest
            latest = {
                product_of_monomials(m, (axis,))
                for m in latest
                for axis in set.intersection(
                    *[self._raising[product_of_monomials(m, top) if m else top] for top in tops]
                )
            }
        return found

    def products(self) -> Iterator[Product]:
        """Sherali and Adams's: facts times products of sides, and equalities times monomials."""
        table = self._table
        for factor in range(table.first, table.cutoff):
            monomials = self.of(factor) - {()}
            if factor in table.equalities:
                yield from ((*(2 * axis for axis in m), factor) for m in sorted(monomials))
            else:
                yield from ((*p, factor) for m in maximal(monomials) for p in side_products(m))


class Products:
    """Enough products of sides to match `tops`, and as many with the cuts as are affordable.

    Facts are numbered as in a cell. `cuts` are how many variables each cut has.
    """

    def __init__(self, tops: list[Monomial], size: int, cuts: list[int], most_entries: int) -> None:
        self._tops, self._facts, self._cut_degree = tops, 2 * size + len(cuts), 1
        degree, lengths = max(2, *map(len, tops)), list(map(divisor_count, tops))
        self.shape = Shape(
            min(sum(lengths), comb(size + degree, size)), sum(lengths), sum(k * k for k in lengths)
        )
        for k in range(2, degree + 1) if cuts else ():
            rows, length = comb(size + k, k), 1 + sum(cuts) / len(cuts)
            counts = [
                comb(len(cuts) + j - 1, j) * comb(2 * size + k - j, k - j) for j in range(k + 1)
            ]
            entries = sum(n * min(rows, 2 ** (k - j) * length**j) for j, n in enumerate(counts))
            if entries > most_entries * (_QUADRATIC_ALLOWANCE if degree == 2 else 1):
                break
            self._cut_degree, count = k, sum(lengths) * (k < degree) + sum(counts)
            self.shape = Shape(
                max(self.shape.monomials, rows), count, max(self.shape.entries, entries)
            )

    def listed(self) -> list[Product]:
        products = all_products(range(self._facts), self._cut_degree)[1:]
        return list(dict.fromkeys(chain(products, *map(side_products, self._tops))))
