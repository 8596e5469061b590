"""Which products of facts a relaxation may use, and which variables belong together.

Facts are numbered as in a cell: the low and high side of each axis, and then the cuts.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations_with_replacement
from itertools import product as grid
from math import comb
from operator import and_

import numpy as np

from certify.proving.proof.building import Product
from certify.proving.search.solvers.lp import Integers

_QUADRATIC_ALLOWANCE = 10  # on a quadratic, the products of two cuts are what closes the gap


def all_products(facts: Iterable[int], degree: int) -> list[Product]:
    listed = list(facts)
    return [p for k in range(degree + 1) for p in combinations_with_replacement(listed, k)]


def maximal_monomials(exponents: Integers) -> Integers:
    """Those that divide no other, among these and the variables themselves."""
    size = exponents.shape[1]
    exponents = np.vstack([exponents, np.eye(size, dtype=np.int64)[~exponents.any(axis=0)]])
    kept: list[int] = []
    having: dict[tuple[int, int], int] = defaultdict(int)  # a bit for each kept multiple of x^k
    for row in np.argsort(-exponents.sum(axis=1), kind="stable").tolist():
        powers = [
            (axis, exponents.item(row, axis)) for axis in exponents[row].nonzero()[0].tolist()
        ]
        if powers and not reduce(and_, (having[power] for power in powers)):
            for axis, power in powers:
                for k in range(1, power + 1):
                    having[axis, k] |= 1 << len(kept)
            kept.append(row)
    return exponents[kept]


class Products:
    """Enough products of sides to match every monomial, and as many with cuts as are affordable."""

    def __init__(
        self, maximal: Integers, supports: Sequence[Sequence[int]], max_entries: int
    ) -> None:
        self._maximal = maximal
        self._size = size = maximal.shape[1]
        self._facts = 2 * size + len(supports)
        degree = max(int(maximal.sum(axis=1).max()), 2)
        lengths = (maximal + 1).astype(float).prod(axis=1)
        self.count = float(lengths.sum())
        self.entries = float(np.where(maximal == 1, 4, (maximal + 1.0) ** 2).prod(axis=1).sum())
        self.rows = min(self.count, float(comb(size + degree, size)))
        self._cut_degree = 1
        if not supports:
            return
        mean_length = 1 + sum(map(len, supports)) / len(supports)
        for k in range(2, degree + 1):
            rows = comb(size + k, k)
            counts = [
                comb(len(supports) + j - 1, j) * comb(2 * size + k - j, k - j) for j in range(k + 1)
            ]
            entries = sum(
                n * min(rows, 2 ** (k - j) * mean_length**j) for j, n in enumerate(counts)
            )
            if entries > max_entries * (_QUADRATIC_ALLOWANCE if degree == 2 else 1):
                break
            self._cut_degree = k
            self.count = float(lengths.sum()) * (k < degree) + sum(counts)
            self.entries, self.rows = max(self.entries, entries), max(self.rows, rows)

    def listed(self) -> list[Product]:
        products = dict.fromkeys(all_products(range(self._facts), self._cut_degree)[1:])
        for monomial in self._maximal.tolist():
            choices = [
                [(2 * axis,) * low + (2 * axis + 1,) * (k - low) for low in range(k + 1)]
                for axis, k in enumerate(monomial)
                if k
            ]
            products.update(dict.fromkeys(sum(parts, ()) for parts in grid(*choices)))
        return list(products)


def cliques_of(groups: Iterable[Iterable[int]], size: int) -> list[list[int]]:
    """The maximal cliques of a chordal graph that joins each group, by least-degree elimination."""
    joined = np.eye(size, dtype=bool)
    for group in map(list, groups):
        joined[np.ix_(group, group)] = True
    counts = joined.sum(axis=1)
    cliques: list[list[int]] = []
    holding = [0] * size  # for each axis, a bit for each clique that holds it
    for _ in range(size):
        clique = joined[axis := counts.argmin()].nonzero()[0]
        if not reduce(and_, [holding[member] for member in clique.tolist()]):
            for member in clique.tolist():
                holding[member] |= 1 << len(cliques)
            cliques.append(clique.tolist())
            joined[np.ix_(clique, clique)] = True
            counts[clique] = joined[clique].sum(axis=1)
        joined[:, axis] = False
        counts[clique] -= 1
        counts[axis] = 2 * size
    return cliques
