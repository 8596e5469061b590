"""multiplier · goal = Σ product of facts · sum of squares, as linear equations in Gram matrices.

The multiplier is such a sum too (Artin; Pólya's and Reznick's are special cases). With it moved to
the right, the whole is Σ weight · zᵀQz = 0 over the blocks, summed over the symmetries and taken
modulo the equalities. A solution is a proof if the blocks that are `needed` are not all zero.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import add
from typing import Any

import numpy as np
from flint import fmpz_mat
from scipy.linalg import qr

from certify.kernel.claims import Polynomial
from certify.proving.search.lifted.expansion import variable_keys
from certify.proving.search.solvers.descent import exponents_of
from certify.proving.search.solvers.lp import Floats, Integers
from certify.proving.search.squares.algebra import Algebra, FactProduct
from certify.proving.search.squares.lattices import to_floats
from certify.proving.search.squares.samples import coefficients_of

Grade = tuple[int, ...]

_DUST = 1e-14
"""What the reduction by the equalities leaves of a coefficient that should be zero."""
_DEPENDENT = 1e-11
"""An equation this near to the span of the others is taken to lie in it."""


@dataclass(frozen=True, eq=False)
class Summand:
    """product · Σ squares of combinations of `monomials`; times -goal, in the multiplier."""

    product: FactProduct
    monomials: Integers
    is_multiplier: bool = False
    is_needed: bool = False


def shapes_at(algebra: Algebra, level: int, has_multiplier: bool) -> Iterator[list[Summand]]:
    """The blocks at this degree above the goal's: a list for each grade of the multiplier."""
    target, is_strict = algebra.target, algebra.inequality.strict
    if (monomials := algebra.monomials((target.degree + level) // 2)) is None:
        return
    degrees, grades = 2 * monomials @ algebra.weights, 2 * monomials @ algebra.gradings
    parities, one = algebra.parities_of(monomials), monomials[:1]

    def blocks(most: int, grade: Grade, parity: int, **role: bool) -> Iterator[Summand]:
        for product in (p for p in algebra.products(most) if p.parity == parity):
            fits = (grades + product.grade == grade).all(axis=1)
            fits &= degrees + product.degree <= most
            for kind in sorted(set(parities[fits])):
                yield Summand(product, monomials[fits & (parities == kind)], **role)

    def positives(most: int, grade: Grade, parity: int, is_multiplier: bool) -> list[Summand]:
        products = algebra.positive_products(most, grade)
        return [Summand(p, one, is_multiplier, True) for p in products if p.parity == parity]

    constant = Summand(next(algebra.products(0)), one, True, not is_strict)
    if not has_multiplier:
        yield [constant, *blocks(target.degree + level, target.grade, target.parity)]
        return
    kinds = {
        (tuple(grade + product.grade), parity)
        for product in algebra.products(level)
        if (parity := algebra.multiplier_parity(product)) is not None
        for grade in grades[degrees + product.degree == level]
    }
    if not algebra.gradings.shape[1] and not algebra.is_convex:
        kinds.add(((), 0))  # a higher degree may help by itself
    is_free = algebra.is_convex and not is_strict
    for grade, parity in sorted(kinds):
        whole = target.degree + level, tuple(map(add, grade, target.grade)), parity ^ target.parity
        if level == 0:
            shape = [constant]
        else:
            shape = list(blocks(level, grade, parity, is_multiplier=True, is_needed=is_free))
            shape += [] if is_strict or is_free else positives(level, grade, parity, True)
        shape += positives(*whole, False) if is_strict else []
        if any(block.is_needed for block in shape):
            yield [*shape, *blocks(*whole)]


class Equations:
    """One row for each orbit of monomials, or for each monomial that the equalities leave."""

    def __init__(self, algebra: Algebra, shape: Sequence[Summand]) -> None:
        self.algebra, self.blocks = algebra, list(shape)
        keys = variable_keys(algebra.ring.nvars()).view(np.int64)
        moved_keys = np.array([keys[list(g)] for g in algebra.group]).T
        self.values = [
            -block.product.value * algebra.goal if block.is_multiplier else block.product.value
            for block in shape
        ]
        self.labels, sums, spans = [], [], []
        for block, value in zip(shape, self.values, strict=True):
            own, size = block.monomials @ keys, len(block.monomials)
            _, first, labels = np.unique(own[:, None] + own, return_index=True, return_inverse=True)
            self.labels.append(labels.reshape(size, size))
            pairs = block.monomials[first // size] + block.monomials[first % size]
            sums.append((pairs[:, None] + exponents_of(value)).reshape(-1, len(keys)))
            spans.append(len(pairs))
        everything = np.concatenate(sums)
        _, first, distinct = np.unique(everything @ keys, return_index=True, return_inverse=True)
        least = (everything[first] @ moved_keys).min(axis=1)
        _, leaders, orbits = np.unique(least, return_index=True, return_inverse=True)
        rows = np.split(orbits[distinct], np.cumsum([len(part) for part in sums[:-1]]))
        orbit_monomials = everything[first[leaders]]
        reduction = None if algebra.quotient.is_trivial else self._reduction(orbit_monomials, keys)
        self.columns, self.norms = [], []
        for value, row, span in zip(self.values, rows, spans, strict=True):
            weights = coefficients_of(value)
            self.norms.append(float(np.linalg.norm(weights / self.scales(exponents_of(value)))))
            places = row * span + np.repeat(np.arange(span), len(weights))
            table = np.bincount(
                places, np.tile(weights / self.norms[-1], span), len(leaders) * span
            )
            columns = table.reshape(len(leaders), span)
            self.columns.append(columns if reduction is None else reduction @ columns)
        table = np.concatenate(self.columns, axis=1)
        self.live = live_monomials(1.0 * (table > _DUST), 1.0 * (table < -_DUST), self.labels)

    def scales(self, exponents: Integers) -> Floats:
        """The size that a monomial's coefficient is expected to have: as in Bombieri's norm."""
        degrees = exponents.sum(axis=1)
        top = degrees.max()
        logs = np.cumsum(np.log(np.arange(top + 1).clip(1)))  # of the factorials
        return np.asarray(
            np.exp((logs[top] - logs[top - degrees] - logs[exponents].sum(axis=1)) / 2)
        )

    def _reduction(self, monomials: Integers, keys: Integers) -> Floats:
        """From the sums over orbits to independent coefficients of the remainder."""
        algebra = self.algebra
        remainders = [algebra.summed(algebra.ring.term(1, m)) for m in monomials.tolist()]
        _, rows = np.unique(
            np.concatenate([exponents_of(r) for r in remainders]) @ keys, return_inverse=True
        )
        matrix = np.zeros((rows.max(initial=0) + 1, len(remainders)))
        columns = np.repeat(np.arange(len(remainders)), [len(r) for r in remainders])
        matrix[rows, columns] = np.concatenate([coefficients_of(r) for r in remainders])
        matrix /= np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-300)
        if len(algebra.group) == 1:
            return matrix
        matrix = matrix[
            np.sort(
                np.unique(
                    matrix @ (keys[0] % 7 + np.cos(np.arange(len(remainders)))), return_index=True
                )[1]
            )
        ]
        triangle, order = qr(matrix.T, mode="r", pivoting=True)
        return matrix[order[: np.count_nonzero(np.abs(triangle.diagonal()) > _DEPENDENT)]]


def live_monomials(above: Any, below: Any, labels: Sequence[Integers]) -> list[Any]:
    """Which monomials of each block can occur. This finds the Newton polytope, where there is one.

    An equation that only adds up diagonal entries with one sign to 0 makes them all zero. `above`
    and `below` mark each equation's positive and negative coefficients: the blocks' columns follow
    one another, and entry (i, j) of a block is in its column `labels[i, j]`.
    """
    present, ends = above + below, np.cumsum([0, *(own.max() + 1 for own in labels)])
    starts = np.cumsum([0, *map(len, labels)])
    triangles = [np.nonzero(np.tri(len(own), k=-1, dtype=bool)) for own in labels]
    parts = list(zip(labels, triangles, starts, ends, strict=False))
    left, right, crossed = np.concatenate(
        [[i + start, j + start, own[i, j] + end] for own, (i, j), start, end in parts], axis=1
    )
    diagonal = np.concatenate([own.diagonal() + end for own, _, _, end in parts])
    is_live = np.ones(starts[-1], bool)
    while True:
        mixed = np.bincount(crossed[is_live[left] & is_live[right]], minlength=ends[-1])
        squared = np.bincount(diagonal[is_live], minlength=ends[-1])
        is_pure = (present @ mixed == 0) & ((above @ squared == 0) | (below @ squared == 0))
        is_dead = is_live & (is_pure @ present > 0)[diagonal]
        if not is_dead.any():
            return np.split(is_live, starts[1:-1])
        is_live &= ~is_dead


@dataclass(frozen=True, eq=False)
class Subspace:
    """The squares of one block that are still possible: those of combinations of `basis`' rows."""

    equations: Equations
    index: int
    basis: fmpz_mat

    @property
    def block(self) -> Summand:
        return self.equations.blocks[self.index]

    def __len__(self) -> int:
        return int(self.basis.nrows())

    def within(self, combinations: fmpz_mat) -> "Subspace":
        basis = combinations * self.basis
        return replace(self, basis=basis.lll() if basis.nrows() > 1 else basis)

    @cached_property
    def _factored(self) -> tuple[Floats, Floats]:
        scales = self.equations.scales(self.block.monomials)[:, None]
        orthonormal, triangle = np.linalg.qr(to_floats(self.basis).T / scales)
        return orthonormal * scales, triangle

    @property
    def triangle(self) -> Floats:
        """Takes a combination of the basis to the orthonormal coordinates that `tensor` is in."""
        return self._factored[1]

    @cached_property
    def tensor(self) -> Floats:
        """For each equation, the matrix that is paired with this span's Gram matrix."""
        used = np.flatnonzero(self._factored[0].any(axis=1))
        vectors, labels = self._factored[0][used], self.equations.labels[self.index]
        return (
            vectors.T @ self.equations.columns[self.index][:, labels[np.ix_(used, used)]] @ vectors
        )

    def polynomials(self, combinations: fmpz_mat) -> list[Polynomial]:
        ring, monomials = (
            self.equations.algebra.ring,
            list(map(tuple, self.block.monomials.tolist())),
        )
        rows = (combinations * self.basis).tolist()
        return [
            ring.from_dict({m: c for m, c in zip(monomials, row, strict=True) if c}) for row in rows
        ]


def independent_rows(spans: Sequence[Subspace]) -> list[Floats]:
    """The spans' tensors, with equations that are orthonormal and no longer redundant."""
    matrix = np.concatenate([span.tensor.reshape(len(span.tensor), -1) for span in spans], axis=1)
    equations = spans[0].equations
    sizes = np.max([np.abs(equations.columns[span.index]).max(axis=1) for span in spans], axis=0)
    scaled = matrix[sizes > 0] / sizes[sizes > 0, None]
    basis, triangle, _ = qr(scaled.T, mode="economic", pivoting=True, check_finite=False)
    pivots = np.abs(triangle.diagonal())
    rows = basis[:, : np.count_nonzero(pivots > _DEPENDENT * pivots.max(initial=1))].T
    parts = np.split(rows, np.cumsum([len(span) ** 2 for span in spans[:-1]]), axis=1)
    return [
        part.reshape(len(rows), len(span), len(span))
        for part, span in zip(parts, spans, strict=True)
    ]
