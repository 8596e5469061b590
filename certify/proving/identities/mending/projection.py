"""Exact sums of squares near rounded ones, by way of their Gram matrices (after Peyrl and Parrilo).

Inside the cone, the matrices are projected onto the identity and rounded. On its boundary they
are first confined to a face with a rational basis; failing that, the claim is loosened a little.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, log10, prod

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from certify.kernel.claims import Polynomial, Ring
from certify.kernel.proofs import Identity, Multiple, Square
from certify.proving.identities.mending.absorbing import absorbed
from certify.proving.identities.mending.engine import Shortfall, short_by
from certify.proving.identities.mending.spectra import GramEquations, RoundedBlock
from certify.proving.identities.signs.forms import ZERO, Form, form_of
from certify.proving.identities.signs.gram import (
    Indefinite,
    Matrix,
    factorised,
    gram_value,
    squares_form,
    symmetric_part,
)
from certify.proving.proof.building import text_key
from certify.proving.proof.terms import WeightedRow, combined
from certify.proving.search.budget import Budget
from certify.proving.search.rationals import largest, magnitude, simplest_near
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.faces import guessed_kernels
from certify.proving.search.squares.samples import coefficients_of
from certify.support.exact import to_fmpq

Root = tuple[fmpq, Polynomial]

_MOST_ENTRIES = 400_000
"""In all the Gram matrices together."""
_MOST_BITS = 900
"""Of a coefficient, so that floats can hold it and its square."""
_ZERO_RANGE = 1e-16, 1e-2
"""Where an eigenvalue that should be zero may lie, as shares of the largest."""
_FLOOR = 1e-4
"""For the eigenvalues, as a share of the largest entry."""
_SLACKS_TRIED = 6
_RADII = (1e-10, 1e-6, 1e-3)
"""Within which an entry may be taken for a simple fraction, as shares of the largest."""
_LARGEST_DENOMINATOR = 10**6


def nearly_factorised(matrix: Matrix) -> list[WeightedRow] | Indefinite:
    """The squares of the nearest positive semidefinite matrix, to the precision of floats."""
    if any(entry.height_bits() > _MOST_BITS for row in matrix for entry in row):
        return factorised(matrix)
    values, vectors = np.linalg.eigh(np.array([[float(entry) for entry in row] for row in matrix]))
    rows = np.rint(vectors.T * 2.0**52).astype(np.int64).tolist()
    return [
        (to_fmpq(value), {i: fmpq(x, 2**52) for i, x in enumerate(row)})
        for value, row in zip(values.tolist(), rows, strict=True)
        if value > 0
    ]


class Projection:
    def __init__(self, identity: Identity, goal: Polynomial, budget: Budget) -> None:
        self._goal, self._ring, self._budget = goal, goal.context(), budget
        self._blocks = self._given = list[RoundedBlock]()
        gathered = _squares_by_facts(form_of(identity), self._ring)
        numbers = [*goal.coeffs(), *(c for m in identity.multiples for c in m.times.coeffs())]
        numbers += [c for _, roots in gathered for w, base in roots for c in (w, *base.coeffs())]
        has_squares = any(
            len(base) > 1 or len(roots) > 1 for _, roots in gathered for _, base in roots
        )
        sizes = [len({m for _, base in roots for m in base.monoms()}) for _, roots in gathered]
        if not has_squares or sum(size**2 for size in sizes) > _MOST_ENTRIES:
            return
        if any(abs(c.p.bit_length() - c.q.bit_length()) > _MOST_BITS // 3 for c in numbers):
            return
        self._blocks += [_block(facts, roots) for facts, roots in gathered]
        for multiple in identity.multiples:
            own = _monomials(multiple.times), coefficients_of(multiple.times)
            self._blocks.append(RoundedBlock(multiple.equality, *own))

    def _sieve(self, goal: Polynomial) -> bool:
        """Drops the monomials that no square can hold, and says whether any square is left."""
        self._blocks = self._blocks and GramEquations(self._blocks, goal).without_forced_zeros()
        return any(not block.is_free for block in self._blocks)

    def exact(self) -> Shortfall | None:
        form = next(filter(None, self._attempts()), None) if self._sieve(self._goal) else None
        return short_by(ZERO, self._goal, form.identity()) if form else None

    def _attempts(self) -> Iterator[Form | None]:
        equations = GramEquations(self._blocks, self._goal)
        scale = max(float(np.abs(block.gram).max()) for block in self._blocks if not block.is_free)
        yield from (self._simplest(radius * scale) for radius in _RADII)
        faces: list[Sequence[fmpz_mat | None]] = []
        for face in self._faces():
            faces.append(face)
            yield self._on(equations, face, ZERO, 0)
        # Affine scaling comes last, since it is slow where it is hopeless.
        for tried in faces:
            yield self._on(equations, tried, ZERO, _FLOOR * scale)

    def loosened(self) -> Shortfall | None:
        """A constant added to the goal can lift a matrix off a face that has no rational basis."""
        self._blocks = self._given
        if not self._blocks:
            return None
        error = GramEquations(self._blocks, self._goal).error
        self._add_constant()
        self._sieve(self._goal + 1 + abs(self._goal[(0,) * self._ring.nvars()]))
        equations = GramEquations(self._blocks, self._goal)
        first = ceil(log10(max(error, 1e-9 * equations.size)))
        for exponent in range(first, first + _SLACKS_TRIED):
            slack = fmpq(10) ** exponent
            form = self._on(
                equations, [None] * len(self._blocks), slack, max(float(slack), equations.error)
            )
            if form:
                return short_by(slack, self._goal, form.identity())
        return None

    def _add_constant(self) -> None:
        one = self._ring.constant(1)
        for index, block in enumerate(self._blocks):
            if block.weight == one:
                if block.basis[-1] != one:
                    wider = [*block.basis, one], np.pad(block.gram, (0, 1))
                    self._blocks[index] = RoundedBlock(one, *wider)
                return
        self._blocks.insert(0, RoundedBlock(one, [one], np.zeros((1, 1))))

    def _simplest(self, radius: float) -> Form | None:
        """The entries as simple fractions, if those are the exact matrices that were rounded."""
        form, rest, matrices = Form(), self._goal, []
        for block in self._blocks:
            if (entries := _fractions(block.gram.ravel(), radius)) is None:
                return None
            basis, size = block.basis, len(block.basis)
            if block.is_free:
                form.multiples.append(
                    Multiple(block.weight, combined(dict(enumerate(entries)), basis))
                )
                rest -= block.weight * form.multiples[-1].times
            else:
                matrices.append([entries[i * size : (i + 1) * size] for i in range(size)])
                rest -= block.weight * gram_value(matrices[-1], basis)
        for matrix, block in zip(matrices, self._blocks, strict=False):
            if len(rest) or isinstance(rows := factorised(symmetric_part(matrix)), Indefinite):
                return None
            form.add(squares_form(rows, block.basis).times(block.facts))
        return form

    def _faces(self) -> Iterator[list[fmpz_mat | None]]:
        yield [None] * len(self._blocks)
        grams = [block.gram for block in self._blocks if not block.is_free]
        top = max(np.linalg.eigvalsh(gram)[-1] for gram in grams)
        units = [np.eye(len(gram)) for gram in grams]
        for face in guessed_kernels(grams, units, *(share * top for share in _ZERO_RANGE)):
            if not self._budget.remaining():
                return
            if any(rows is not None for rows in face):
                yield face + [None] * (len(self._blocks) - len(grams))

    def _on(
        self,
        equations: GramEquations,
        face: Sequence[fmpz_mat | None],
        slack: fmpq,
        floor: float,
    ) -> Form | None:
        pairs = list(zip(face, self._blocks, strict=True))
        spans = [_span(rows, block.basis) for rows, block in pairs]
        if not any(rows is None or rows.nrows() for rows, block in pairs if not block.is_free):
            return None
        grams = equations.interior(
            [frame for _, frame, _ in spans], float(slack), floor, self._budget
        )
        if grams is None:
            return None
        blocks = [
            replace(b, basis=basis, gram=gram if b.is_free else change @ gram @ change.T)
            for b, (basis, _, change), gram in zip(self._blocks, spans, grams, strict=True)
            if basis
        ]
        return absorbed(blocks, self._goal + slack, self._budget)


def _squares_by_facts(form: Form, ring: Ring) -> list[tuple[list[Polynomial], list[Root]]]:
    """Each product of facts, with the weights and bases of the squares that it multiplies."""
    gathered: dict[str, tuple[list[Polynomial], list[Root]]] = {}
    for weight, factors in form.terms:
        facts: list[Polynomial] = [factor for factor in factors if not isinstance(factor, Square)]
        base = prod((f.base for f in factors if isinstance(f, Square)), start=ring.constant(1))
        gathered.setdefault(", ".join(map(text_key, facts)), (facts, []))[1].append((weight, base))
    return list(gathered.values())


def _monomials(polynomial: Polynomial) -> list[Polynomial]:
    return [polynomial.context().term(1, powers) for powers in polynomial.monoms()]


def _block(facts: Sequence[Polynomial], roots: Sequence[Root]) -> RoundedBlock:
    """Its monomials are in the ring's order, from the highest down."""
    ring = roots[0][1].context()
    every = ring.from_dict({monomial: 1 for _, base in roots for monomial in base.monoms()})
    places = {monomial: i for i, monomial in enumerate(every.monoms())}
    rows = np.zeros((len(roots), len(every)))
    for row, (scale, base) in zip(rows, roots, strict=True):
        row[[places[m] for m in base.monoms()]] = coefficients_of(base) * float(scale) ** 0.5
    weight = prod(facts, start=ring.constant(1))
    return RoundedBlock(weight, _monomials(every), rows.T @ rows, facts)


def _span(
    rows: fmpz_mat | None, monomials: Sequence[Polynomial]
) -> tuple[Sequence[Polynomial], Floats, Floats]:
    """An echelon basis; an orthonormal frame; and what takes the frame's axes to the basis."""
    if rows is None:
        return monomials, np.eye(len(monomials)), np.eye(len(monomials))
    if not rows.nrows():
        return [], np.zeros((len(monomials), 0)), np.zeros((0, 0))
    echelon = fmpq_mat(rows).rref()[0].tolist()
    sizes = [fmpq(2) ** magnitude(largest(row)) for row in echelon]
    echelon = [[entry / size for entry in row] for row, size in zip(echelon, sizes, strict=True)]
    frame, triangle = np.linalg.qr(np.array([[float(entry) for entry in row] for row in echelon]).T)
    return (
        [combined(dict(enumerate(row)), monomials) for row in echelon],
        frame,
        np.linalg.inv(triangle),
    )


def _fractions(entries: Floats, radius: float) -> list[fmpq] | None:
    """Over one small denominator, which grows until every entry is near a whole multiple of it."""
    denominator = 1
    while denominator <= _LARGEST_DENOMINATOR and denominator * radius < 0.25:
        scaled = entries * denominator
        missed = np.flatnonzero(np.abs(scaled - np.rint(scaled)) > radius * denominator)
        if not len(missed):
            return [fmpq(int(x), denominator) for x in np.rint(scaled).tolist()]
        nearest = simplest_near(to_fmpq(float(scaled[missed[0]])), to_fmpq(radius * denominator))
        denominator *= max(int(nearest.q), 2)
    return None
