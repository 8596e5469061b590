"""multiplier · goal = Σ product of facts · square, exactly, at rising degrees of the multiplier.

It wins where the goal has zeros, the domain is unbounded, or a short proof matters. It loses to
subdivision from about ten variables on, since its matrices grow as a binomial in their number.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from certify.kernel.claims import Fact, Point, Polynomial
from certify.kernel.points import has_sign
from certify.kernel.proofs import Divide, Identity, Multiple, Multiplier, Proof
from certify.proving.proof.building import unfolded
from certify.proving.proof.terms import Term, content, multiplied_out, square_term
from certify.proving.search.budget import Budget
from certify.proving.search.points.witness import witness_near
from certify.proving.search.squares.algebra import Algebra
from certify.proving.search.squares.centring import centre_of, milliseconds
from certify.proving.search.squares.evident import is_positive
from certify.proving.search.squares.faces import (
    guessed_faces,
    spans_of,
    split_by_symmetry,
    vanishing,
)
from certify.proving.search.squares.gram import (
    Equations,
    Subspace,
    Summand,
    independent_rows,
    shapes_at,
)
from certify.proving.search.squares.joining import from_only, spread, symmetric_sum
from certify.proving.search.squares.race import Attempt, finished
from certify.proving.search.squares.setting import Inequality, Setting
from certify.proving.search.squares.symmetry import symmetrised, transversals
from certify.proving.search.squares.weights import WeightedSquare, few_squares, rounded_squares
from certify.proving.search.squares.zeros import Zeros

_MOST_ENTRIES = 4e7
"""Of the equations as a dense array, which takes eight bytes for each."""
_MOST_ROWS_FOR_FEW = 70
"""With more equations than this, a proof is too long to read however its squares are chosen."""
_TINY = 3000
"""With fewer entries than this, the plainest squares are tried before any semidefinite program."""
_GUESSES = 12
"""Of a face, at one degree."""
_ZERO_SEARCH_COST = 30.0
_LEAST_MARGIN, _LP_MARGIN = 1e-11, 1e-8
"""How far inside the cone a centre must be for rounding, and for a linear program, to work."""


def by_squares(
    algebra: Algebra, levels: range = range(40), has_multiplier: bool = True
) -> Attempt[Proof]:
    """`levels` are the degrees to try, above the goal's own."""
    yield 1.0
    search = _Solver(algebra)
    for level in levels:
        yield 0.1 * level**2 + 0.1
        if algebra.monomials((algebra.target.degree + level) // 2) is None:
            return None
        for shape in shapes_at(algebra, level, has_multiplier):
            sizes = [len(block.monomials) for block in shape]
            rows = _rows_estimate(algebra, sizes)
            pairs = sum(len(block.monomials) ** 2 for block in shape if block.is_multiplier)
            entries = rows * sum(size**2 for size in sizes), pairs * len(algebra.goal) * 10
            if max(entries) > _MOST_ENTRIES:
                return None
            yield 1 + milliseconds(rows, sizes) / 10
            try:
                squares = yield from search.squares(shape)
            except np.linalg.LinAlgError:
                continue
            if squares and (proof := _proof(search, squares)):
                return proof
            if search.zeros.is_refuted:
                return None
    return None


def plain_squares(
    goal: Polynomial, facts: Sequence[Polynomial], degree: int, budget: Budget, most: float
) -> Identity | None:
    """One identity of this degree with no multiplier, if `most` milliseconds find it."""
    ring, level = goal.context(), degree - int(goal.total_degree())
    setting = Setting(ring, tuple(range(ring.nvars())), tuple(map(Fact, facts)), budget)
    with np.errstate(all="ignore"):
        attempt = by_squares(Algebra(Inequality(goal, setting)), range(level, level + 1), False)
        found = finished(attempt, budget, most)
    return unfolded(found) if isinstance(found, Identity) else None


def _rows_estimate(algebra: Algebra, sizes: Sequence[int]) -> int:
    largest, dimension = max(sizes), max(len(algebra.frame.plain) - algebra.gradings.shape[1], 1)
    entries = sum(size**2 for size in sizes) / 2
    most = min(
        entries, largest * 1.5 * 1.75**dimension * 2 ** min(len(algebra.frame.names), 3) ** 0.5
    )
    return 1 + int(max(most, min(len(algebra.goal), entries)) / len(algebra.group))


class _Solver:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.budget = algebra, algebra.inequality.setting.budget
        self._guesses = 0

    @cached_property
    def zeros(self) -> Zeros:
        return Zeros(self.algebra)

    def squares(self, shape: Sequence[Summand]) -> Attempt[list[WeightedSquare]]:
        spans = spans_of(Equations(self.algebra, shape))
        # Equalities may leave no equation at all, as when they contradict each other.
        if not _is_promising(spans) or not len(spans[0].equations.columns[0]):
            return None
        self._guesses = _GUESSES
        spans = vanishing(spans, self.zeros)
        return (
            yield from self._solved([part for s in spans for part in split_by_symmetry(s)], True)
        )

    def _solved(
        self, spans: list[Subspace], is_first: bool = False
    ) -> Attempt[list[WeightedSquare]]:
        if not _is_promising(spans):
            return None
        tensors = independent_rows(spans)
        rows, sizes = len(tensors[0]), list(map(len, spans))
        is_small = rows <= _MOST_ROWS_FOR_FEW
        is_tiny = is_first and rows * sum(size**2 for size in sizes) < _TINY
        if is_tiny and (squares := few_squares(spans, tensors, None, self.budget)):
            return squares
        yield milliseconds(rows, sizes)
        centre = centre_of(tensors, self.budget)
        if centre is None:
            return None
        if centre.margin > _LEAST_MARGIN:
            squares = (
                few_squares(spans, tensors, centre, self.budget)
                if is_small and centre.margin > _LP_MARGIN
                else None
            )
            if not squares:
                yield milliseconds(rows, sizes)
            if squares := squares or rounded_squares(spans, tensors, centre):
                return squares
        if not self.zeros.is_deep:
            yield _ZERO_SEARCH_COST
            known = len(self.zeros.points)
            self.zeros.deepen()
            smaller = vanishing(spans, self.zeros, known)
            if sum(map(len, smaller)) < sum(sizes):
                return (yield from self._solved(smaller, True))
        for smaller in guessed_faces(spans, centre):
            if (guesses := self._guesses) <= 0:
                break
            self._guesses = guesses - 1
            if squares := (yield from self._solved(smaller)):
                return squares
        return None


def _is_promising(spans: Sequence[Subspace]) -> bool:
    return any(span.block.is_needed for span in spans)


def _proof(search: _Solver, squares: Sequence[WeightedSquare]) -> Proof | None:
    algebra, inequality = search.algebra, search.algebra.inequality
    ring, group, setting = inequality.setting.ring, algebra.outer_group, inequality.setting

    def term(square: WeightedSquare) -> Term:
        base, factors = algebra.frame.outward(square.base), square.block.product.factors
        weight, listed = square_term(square.weight, base)
        return weight, [*factors, *([] if base.is_constant() else listed)]

    def whole(terms: Sequence[Term]) -> Polynomial:
        return symmetrised(multiplied_out(terms, ring), transversals(group))

    above = [term(square) for square in squares if not square.block.is_multiplier]
    below = [term(square) for square in squares if square.block.is_multiplier]
    multiplier = whole(below)
    unit = content(multiplier.coeffs())
    above, below = ([(weight / unit, f) for weight, f in terms] for terms in (above, below))
    multiplier /= unit
    multiples: list[Multiple] = []
    if setting.equalities:
        difference = algebra.frame.inward(multiplier * inequality.goal - whole(above))
        rest, quotients = algebra.quotient.division(difference)
        if not rest.is_zero():
            return None
        pairs = zip(setting.equalities, map(algebra.frame.outward, quotients), strict=True)
        multiples = spread([Multiple(equality, times) for equality, times in pairs], group)
    product = symmetric_sum(above, multiples, group)
    if multiplier.is_one():
        return product
    sign = symmetric_sum(below, [], group)
    if inequality.strict or any(is_positive(term, setting, group) for term in below):
        return Divide(multiplier, sign, product)
    given = [
        *(Fact(fact) for fact, _ in algebra.facts),
        *(Fact(e, "=") for e in setting.equalities),
    ]
    for point in _inner_points(search, given):
        if multiplier(*point) > 0:
            proof = Multiplier(multiplier, point, sign, product)
            return (
                proof
                if inequality.is_whole_scope(given)
                else from_only(given, inequality.fact, proof)
            )
    return None


def _inner_points(search: _Solver, facts: Sequence[Fact]) -> Iterator[Point]:
    samples = search.zeros.samples
    for column in samples.closure.T[:: 1 + samples.closure.shape[1] // 40]:
        near = samples.outer(column)
        point = tuple(fmpq(round(x)) for x in near)
        if all(has_sign(p(*point), sign) for p, sign in facts):
            yield point
        elif isinstance(found := witness_near(facts, near), tuple):
            yield found
