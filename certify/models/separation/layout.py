"""A model as Bernstein tensors on products of simplices.

Parameters that only choose a first state are fixed at their ends, which gives one *block* for each
choice. A block's domain is cut into *pieces*, each a product of simplices.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import prod

import numpy as np
from flint import fmpq

from certify.errors import InputError
from certify.kernel.claims import Point, Polynomial
from certify.models.model import Model
from certify.models.separation.simplices import Part, parts_of, simplices_of
from certify.proving.search.bernstein.basis import basis, outer
from certify.proving.search.bernstein.simplices import Simplex, SimplexProduct
from certify.proving.search.budget import Budget
from certify.proving.search.linear import variables_of
from certify.proving.search.problem import Minimization
from certify.proving.search.reductions.chain import Chain
from certify.proving.search.reductions.equalities import EliminateEqualities, EliminateOpposites
from certify.proving.search.reductions.ranges import FindRanges
from certify.proving.search.solvers.lp import Floats, Integers
from certify.support.exact import to_fmpq

MAX_SELECTORS = 4  # each doubles the blocks; a dyad has two
MAX_TENSOR = 120_000  # terms in one cell, so that a proof of the default size has over a dozen
MAX_BASIS = 500  # coefficients on one simplex: a split takes their square


@dataclass(frozen=True)
class Sites:
    """Points of one block: a piece each, and barycentric coordinates in each of its simplices."""

    pieces: Integers
    shares: list[Floats]

    def __len__(self) -> int:
        return len(self.pieces)

    def take(self, chosen: Integers) -> "Sites":
        return Sites(self.pieces[chosen], [shares[chosen] for shares in self.shares])

    def join(self, other: "Sites") -> "Sites":
        shares = [np.concatenate(pair) for pair in zip(self.shares, other.shares, strict=True)]
        return Sites(np.concatenate([self.pieces, other.pieces]), shares)


class ModelBlock:
    """The model with its selectors `fixed`."""

    def __init__(
        self, model: Model, domain: Chain, fixed: dict[int, fmpq], parts: list[Part]
    ) -> None:
        self.model, self.domain, self.fixed = model, domain, fixed
        self._factors = [
            domain.reduce(factor).subs(dict(fixed.items())) for factor in model.factors
        ]
        vanishing = {index for index, factor in enumerate(self._factors) if factor.is_zero()}
        live = {k: p for k, p in enumerate(model.classes) if vanishing.isdisjoint(p)}
        self.classes, self._products = np.array(list(live), int), list(live.values())
        self.parts = parts
        self.bases = [
            basis(len(part.variables) + 1, _degree(part, self._factors, self._products))
            for part in parts
        ]
        self.size = prod(each.size for each in self.bases)
        self.is_multilinear = all(each.degree <= 1 for each in self.bases)

    @cached_property
    def pieces(self) -> list[SimplexProduct]:
        return self._pieces_along(slice(None))

    def _pieces_along(self, axes: slice) -> list[SimplexProduct]:
        choices = product(*(simplices_of(part.cover) for part in self.parts[axes]))
        return [SimplexProduct(simplices, self.bases[axes]) for simplices in choices]

    @cached_property
    def _tables(self) -> tuple[int, list[tuple[Floats, Floats]]]:
        """Where each class's tensor factors, and in each piece the two tables of its factors.

        A dyad's probability is the source's times the target's, and the tables are far smaller
        than their product. If nothing factors, the second table is all ones.
        """
        sizes, everything = [each.size for each in self.bases], set(range(len(self._factors)))
        options = self._cuts(slice(0, len(sizes)), everything)
        cut = min(options, key=lambda cut: prod(sizes[:cut]) + prod(sizes[cut:]))
        return cut, self._table_pairs(slice(0, len(sizes)), everything, cut, options[cut])

    def _cuts(self, axes: slice, own: set[int]) -> dict[int, set[int]]:
        """The places that none of these factors spans, each with the factors to its right."""
        used, cuts = {index: variables_of(self._factors[index]) for index in own}, {}
        for cut in range(axes.stop, axes.start, -1):
            on_left = {variable for part in self.parts[:cut] for variable in part.variables}
            if all(variables <= on_left or not variables & on_left for variables in used.values()):
                cuts[cut] = {index for index, variables in used.items() if variables - on_left}
        return cuts

    def _table_pairs(
        self, axes: slice, own: set[int], cut: int, on_right: set[int]
    ) -> list[tuple[Floats, Floats]]:
        left = self._side_tables(slice(axes.start, cut), own - on_right)
        return list(product(left, self._side_tables(slice(cut, axes.stop), on_right)))

    def _side_tables(self, axes: slice, own: set[int]) -> list[Floats]:
        """Exact arithmetic is kept to the smallest groups of axes, and floats multiply those."""
        cuts = self._cuts(axes, own)
        if (cut := min(cuts, default=axes.stop)) < axes.stop:
            pairs = self._table_pairs(axes, own, cut, cuts[cut])
            return [outer(list(pair), len(self._products)) for pair in pairs]
        keys = [tuple(index for index in each if index in own) for each in self._products]
        rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        pieces, one = self._pieces_along(axes), self.model.ring.constant(1)
        forms = [
            pieces[0].homogeneous(prod((self._factors[k] for k in key), start=one)) for key in rows
        ]
        tables = ([piece.coefficients(piece.in_facts(form)) for form in forms] for piece in pieces)
        return [np.array(table, float)[[rows[key] for key in keys]] for table in tables]

    def tensors(self, totals: Floats) -> Floats:
        """The mean's coefficients in each piece, given an observable's total on each class."""
        own = totals[self.classes]
        return np.array([((left.T * own) @ right).ravel() for left, right in self._tables[1]])

    def probabilities(self, sites: Sites) -> Floats:
        """At each site, the probability of one outcome from each of `classes`."""
        values = [each.at(x) for each, x in zip(self.bases, sites.shares, strict=True)]
        return self.combine(sites.pieces, values)

    def combine(self, pieces: Integers, weights: list[Floats]) -> Floats:
        """Weighted sums of each class's coefficients, given the weights along each axis."""
        cut, tables = self._tables
        on_left, on_right = outer(weights[:cut], len(pieces)), outer(weights[cut:], len(pieces))
        result = np.empty((len(pieces), len(self.classes)))
        for piece in np.unique(pieces):
            here, (left, right) = pieces == piece, tables[piece]
            result[here] = (on_left[here] @ left.T) * (on_right[here] @ right.T)
        return result

    def point(self, sites: Sites, index: int) -> Point:
        values = dict(self.fixed)
        simplices = self.pieces[sites.pieces[index]].simplices
        for simplex, shares in zip(simplices, sites.shares, strict=True):
            exact = simplex.point([to_fmpq(float(share)) for share in shares[index]])
            values.update(zip(simplex.variables, exact, strict=True))
        inside = enumerate(self.domain.problem.inside)
        return self.domain.invert_point(tuple(values.get(i, x) for i, x in inside))


@dataclass(frozen=True)
class Layout:
    """`blocks` has one block for each choice of a vertex from every selector, in that order."""

    domain: Chain
    selectors: list[Simplex]
    blocks: list[ModelBlock]

    @property
    def least_terms(self) -> int:
        """The size of a proof in which no piece is cut."""
        return sum(len(block.pieces) * block.size for block in self.blocks)


@lru_cache(maxsize=1)
def domain_of(model: Model) -> Chain:
    """The constraints, reduced. Those variables have ranges that no equality has eliminated."""
    problem = Minimization.of(model.ring.constant(0), model.constraints)
    return Chain(problem, Budget(), [EliminateEqualities, FindRanges, EliminateOpposites])


@lru_cache(maxsize=3)  # a range turns from its own model to those of two tests, and back
def layout_of(model: Model) -> Layout | None:
    """None if the domain is no product of simplices and polygons, or the tensors are too large."""
    domain = domain_of(model)
    parts = parts_of(domain.problem.lows, domain.problem.linear_facts)
    if not parts:
        return None
    factors = list(map(domain.reduce, model.factors))
    degrees = [_degree(part, factors, list(model.classes)) for part in parts]
    selectors = {
        part.variables[0]: part.cover
        for part, degree in zip(parts, degrees, strict=True)
        if degree == 1 < max(degrees) and len(part.variables) == 1
        if isinstance(part.cover, Simplex)
    }
    selectors = dict(list(selectors.items())[:MAX_SELECTORS])
    others = [part for part in parts if part.variables[0] not in selectors]
    choices = product(*([end for (end,) in cell.vertices] for cell in selectors.values()))
    blocks = [
        ModelBlock(model, domain, dict(zip(selectors, ends, strict=True)), others)
        for ends in choices
    ]
    for block in blocks:
        if block.size > MAX_TENSOR or max(each.size for each in block.bases) > MAX_BASIS:
            if model.family:
                raise InputError(f"waves: {model.description} is too large; use fewer waves")
            return None
    return Layout(domain, list(selectors.values()), blocks)


def _degree(part: Part, factors: Sequence[Polynomial], products: Sequence[Sequence[int]]) -> int:
    degrees = [part.degree_of(factor) for factor in factors]
    return max((sum(degrees[index] for index in each) for each in products), default=0)
