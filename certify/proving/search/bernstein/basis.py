"""Bernstein polynomials on a simplex, in floating point."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations, combinations_with_replacement, pairwise
from math import comb, factorial, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from certify.proving.search.solvers.lp import Floats


class Move(NamedTuple):
    """One vertex moves toward another until part/whole of their edge is left."""

    kept: int
    moved: int
    part: int = 1  # integers, since FLINT's fractions are slow to hash
    whole: int = 2

    @property
    def share(self) -> fmpq:
        return fmpq(self.part, self.whole)

    @property
    def complement(self) -> "Move":
        return Move(self.moved, self.kept, self.whole - self.part, self.whole)


@cache
def exponents(corners: int, degree: int) -> tuple[tuple[int, ...], ...]:
    """Every way to share `degree` among the corners."""
    choices = combinations_with_replacement(range(corners), degree)
    return tuple(tuple(map(choice.count, range(corners))) for choice in choices)


def multinomial(powers: tuple[int, ...]) -> int:
    return factorial(sum(powers)) // prod(map(factorial, powers))


@dataclass(frozen=True, eq=False)
class Basis:
    """Get one from `basis`, which shares its tables."""

    corners: int
    degree: int

    @cached_property
    def size(self) -> int:
        return comb(self.corners - 1 + self.degree, self.degree)

    @cached_property
    def powers(self) -> NDArray[np.int64]:
        return np.array(exponents(self.corners, self.degree))

    @cached_property
    def multinomials(self) -> Floats:
        return np.array(list(map(multinomial, exponents(self.corners, self.degree))), float)

    @cached_property
    def at_corner(self) -> NDArray[np.bool_]:
        """Which coefficients are values of the polynomial."""
        return np.asarray(self.powers.max(axis=1) == self.degree)

    def at(self, points: Floats) -> Floats:
        """The basis at points in barycentric coordinates, along the last axis."""
        table = np.empty((self.degree + 1, *points.T.shape))
        table[0], corners_first = 1, points.T.copy()
        for power in range(self.degree):
            np.multiply(table[power], corners_first, out=table[power + 1])
        values = table[self.powers[:, 0], 0]
        for corner in range(1, self.corners):
            values *= table[self.powers[:, corner], corner]
        return np.asarray(values.T * self.multinomials)

    @cached_property
    def edges(self) -> list[Move]:
        return [Move(*ends) for ends in combinations(range(self.corners), 2)]

    @cached_property
    def halves(self) -> Floats:
        """The matrices for both halves of each edge, one below the other."""
        moves = [move for edge in self.edges for move in (edge, edge.complement)]
        return np.vstack(list(map(self.de_casteljau, moves)))

    @lru_cache(maxsize=256)  # noqa: B019
    def de_casteljau(self, move: Move) -> Floats:
        """The matrix that gives the coefficients on what is left after the move."""
        share, rest = move.part / move.whole, (move.whole - move.part) / move.whole
        binomial = [[1.0] + [0.0] * self.degree]  # row k is (rest + share·z)^k
        for _ in range(self.degree):
            binomial.append([a * share + b * rest for a, b in pairwise([0.0, *binomial[-1]])])
        if self.corners == 2:
            return np.array(binomial if move.moved else [row[::-1] for row in binomial[::-1]])
        held = self.powers[:, move.moved]
        others = np.delete(self.powers, (move.kept, move.moved), axis=1)
        is_in_line = (others[:, None] == others).all(axis=2)
        return np.asarray(np.array(binomial)[held[:, None], held] * is_in_line)


@cache
def basis(corners: int, degree: int) -> Basis:
    return Basis(corners, degree)


@cache
def grid(corners: int, most: int) -> Floats:
    """The finest even grid of at most so many points, halving its step; or just the corners."""
    steps = 1
    while comb(corners - 1 + 2 * steps, corners - 1) <= most:
        steps *= 2
    return np.array(exponents(corners, steps), np.float64) / np.float64(steps)


def transform(tensors: Floats, matrices: list[Floats]) -> Floats:
    """Applies a matrix along each axis of flattened tensors. Each stack has one for each tensor."""
    count = len(tensors)
    for matrix in matrices:
        tensors = tensors.reshape(count, matrix.shape[-1], -1).mT @ matrix.mT
    return tensors.reshape(count, -1)


def outer(rows: list[Floats], count: int) -> Floats:
    """The flattened outer product of matching rows."""
    products = rows[0] if rows else np.ones((count, 1))
    for factor in rows[1:]:
        products = (products[:, :, None] * factor[:, None, :]).reshape(count, -1)
    return products
