"""Exact weights for squares with small whole coefficients.

A linear program picks a few from a stock of squares, and its basis is solved exactly. Where that is
too large or too delicate, a Cholesky factor is rounded, and the rest is diagonally dominant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
from scipy.linalg import qr, solve_triangular

from certify.kernel.claims import Polynomial
from certify.kernel.limits import total
from certify.proving.proof.terms import combined
from certify.proving.search.budget import Budget
from certify.proving.search.linear import pivots_of
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.solvers.lp import Columns, Floats, LinearProgram
from certify.proving.search.squares.algebra import Algebra
from certify.proving.search.squares.centring import Centre
from certify.proving.search.squares.gram import Subspace, Summand
from certify.proving.search.squares.lattices import shortest_under, to_floats, to_whole
from certify.proving.search.squares.rounding import RoundedGram

_MOST_PAIRED = 24
"""A basis of up to this many vectors is stocked with all their sums and differences."""
_REWEIGHTINGS = 2
_PRECISIONS = (1, 2, 4, 12, 50, 400)
"""How large the greatest coefficient of a rounded square is made."""


class WeightedSquare(NamedTuple):
    weight: fmpq
    block: Summand
    base: Polynomial


def _with_pairs(basis: Floats) -> Floats:
    reach = len(basis) if len(basis) <= _MOST_PAIRED else _MOST_PAIRED**2 // (2 * len(basis))
    first, second = np.nonzero(np.tri(len(basis), k=-1) - np.tri(len(basis), k=-1 - reach))
    return np.concatenate([basis, basis[first] + basis[second], basis[first] - basis[second]])


def _in_basis(span: Subspace, gram: Floats) -> Floats:
    """A factor L of the Gram matrix LLᵀ over the span's own basis."""
    return np.asarray(solve_triangular(span.triangle, np.linalg.cholesky(gram), check_finite=False))


def _stock(span: Subspace, gram: Floats | None) -> Floats:
    """Rows that combine the span's basis. A Gram matrix adds those that it holds much of."""
    stock = [_with_pairs(np.eye(len(span)))]
    if gram is not None and len(span) > 1:
        factor = _in_basis(span, gram)
        short = shortest_under(np.linalg.inv(factor).T)
        axes = np.linalg.svd(np.linalg.solve(short.T, factor))[0].T
        axes /= np.abs(axes).max(axis=1, keepdims=True)
        stock += [_with_pairs(short), *(np.rint(axes * size) @ short for size in _PRECISIONS)]
    return np.concatenate(stock)


def few_squares(
    spans: Sequence[Subspace], tensors: Sequence[Floats], centre: Centre | None, budget: Budget
) -> list[WeightedSquare] | None:
    """Reweighting the costs draws the linear program toward solutions with fewer terms."""
    grams = [None] * len(spans) if centre is None else _completed(centre)
    stocks = [_stock(span, gram) for span, gram in zip(spans, grams, strict=True)]
    images, lengths = [], []
    for span, tensor, stock in zip(spans, tensors, stocks, strict=True):
        vectors = stock @ span.triangle.T
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        image = np.einsum("mki,ki->mk", vectors @ tensor, vectors)
        images.append(np.concatenate([image, np.full((1, len(stock)), span.block.is_needed)]))
        lengths.append(np.log2(1 + np.abs(stock @ to_floats(span.basis))).sum(axis=1))
    matrix, costs = np.concatenate(images, axis=1), 1 + np.concatenate(lengths)
    sides = np.eye(len(matrix))[-1]
    program = LinearProgram(sides, sides)
    program.add_columns(Columns.of_dense(np.where(np.abs(matrix) > 1e-13, matrix, 0)), costs)
    supports = []
    for _ in range(1 + _REWEIGHTINGS):
        if (solution := program.solve_within(budget)).status != "optimal":
            break
        supports.append(np.flatnonzero(solution.values > 1e-10))
        program.set_costs(costs / (solution.values + solution.values.max() / 30))
    owners = np.repeat(np.arange(len(spans)), list(map(len, stocks)))
    starts = np.cumsum([0, *map(len, stocks)])
    for support in sorted(supports, key=lambda s: (len(s), costs[s].sum()))[:2]:
        chosen = [
            (span, base)
            for index, span in enumerate(spans)
            if len(rows := support[owners[support] == index] - starts[index])
            for base in span.polynomials(to_whole(stocks[index][rows]))
        ]
        columns = [span.equations.values[span.index] * base**2 for span, base in chosen]
        weights = _cancelling(spans[0].equations.algebra, columns)
        if weights is not None and min(weights) >= 0:
            squares = [
                WeightedSquare(w, s.block, base)
                for w, (s, base) in zip(weights, chosen, strict=True)
                if w
            ]
            if any(square.block.is_needed for square in squares):
                return squares
    return None


def _completed(centre: Centre) -> list[Floats]:
    return [gram + max(centre.margin, 0) * np.eye(len(gram)) for gram in centre.grams]


def _cancelling(algebra: Algebra, columns: Sequence[Polynomial]) -> list[fmpq] | None:
    """Weights, 1 for the last column, with which these add up to nothing over the group."""
    rows: dict[tuple[int, ...], list[fmpq]] = {}
    for index, column in enumerate(columns):
        algebra.inequality.setting.budget.check()
        for monomial, coefficient in algebra.summed(column).terms():
            if monomial not in rows:
                rows[monomial] = [ZERO] * len(columns)
            rows[monomial][index] = coefficient
    group = algebra.group if algebra.quotient.is_trivial else []  # then an orbit's rows are equal
    distinct = [row for m, row in rows.items() if all(m >= tuple(m[i] for i in g) for g in group)]
    reduced, _ = fmpq_mat(distinct or [[ZERO] * len(columns)]).rref()
    weights, last = [*[ZERO] * (len(columns) - 1), ONE], len(columns) - 1
    for row, pivot in enumerate(pivots_of(reduced)):
        if pivot == last:
            return None
        weights[pivot] = -reduced[row, last]
    return weights


def rounded_squares(
    spans: Sequence[Subspace], tensors: Sequence[Floats], centre: Centre
) -> list[WeightedSquare] | None:
    """Gram matrix = LLᵀ + a diagonal + an exact correction that the diagonal dominates."""
    equations, grams, bases, entries, effects = spans[0].equations, [], [], [], []
    for index, (span, tensor, gram) in enumerate(
        zip(spans, tensors, _completed(centre), strict=True)
    ):
        factor, norm = _in_basis(span, gram), equations.norms[span.index]
        short = shortest_under(np.linalg.inv(factor).T)
        root = np.linalg.solve(short.T, factor)
        grams.append(RoundedGram(np.asarray(root @ root.T / norm)))
        bases.append(span.polynomials(to_whole(short)))
        moves, (first, second) = short @ span.triangle.T, np.triu_indices(len(span))
        effects.append((moves @ tensor @ moves.T)[:, first, second] * grams[-1].margin * norm)
        entries += [(index, i, j) for i, j in zip(first.tolist(), second.tolist(), strict=True)]
    order = qr(np.concatenate(effects, axis=1), mode="r", pivoting=True, check_finite=False)[1]
    chosen = [entries[position] for position in order[: len(tensors[0])]]
    values, parts = [equations.values[s.index] for s in spans], [*zip(grams, bases, strict=True)]
    columns = [values[s] * bases[s][i] * bases[s][j] for s, i, j in chosen]
    rounded = [
        value * gram.value(basis) for value, (gram, basis) in zip(values, parts, strict=True)
    ]
    weights = _cancelling(equations.algebra, [*columns, total(rounded, equations.algebra.ring)])
    for (s, i, j), weight in zip(chosen, weights or (), strict=False):
        grams[s].add(i, j, weight)
    if weights is None or not all(gram.is_sound for gram in grams):
        return None
    return [
        WeightedSquare(weight, span.block, combined(row, basis))
        for span, (gram, basis) in zip(spans, parts, strict=True)
        for weight, row in gram.rows
    ]
