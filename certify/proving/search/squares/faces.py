"""Facial reduction: from all the squares of a block down to those that a proof can use."""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpq_mat, fmpz_mat

from certify.kernel.proofs import permuted
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.centring import Centre
from certify.proving.search.squares.gram import Equations, Subspace
from certify.proving.search.squares.lattices import kernel_of, shortest_under, to_whole
from certify.proving.search.squares.symmetry import closure
from certify.proving.search.squares.zeros import Zeros

_WORTH_SPLITTING = 18
"""Below this order, a block is quick to solve whole, and its squares are then more natural."""
_ZERO_RANGE = 1e-18, 1e-3
"""Where a centre's eigenvalue that should be zero may lie."""
_LEAST_STEP = 8
"""The ratio of neighbouring eigenvalues at which the smaller may be a zero."""
_CUTS_TRIED = 3


def spans_of(equations: Equations) -> list[Subspace]:
    return [
        Subspace(equations, index, to_whole(np.eye(len(live))[live]))
        for index, live in enumerate(equations.live)
        if live.any()
    ]


def vanishing(spans: Sequence[Subspace], zeros: Zeros, start: int = 0) -> list[Subspace]:
    """The squares that vanish as they must at the zeros from `start` on."""
    found = []
    for span in spans:
        zeros.algebra.inequality.setting.budget.check()
        rows = [] if span.block.is_multiplier else zeros.conditions(span.block, start)
        found.append(_subject_to(span, fmpq_mat(rows)) if rows else span)
    return [span for span in found if len(span)]


def _subject_to(span: Subspace, conditions: fmpq_mat | fmpz_mat) -> Subspace:
    span.equations.algebra.inequality.setting.budget.check()
    kernel = kernel_of((conditions * span.basis.transpose()).tolist())
    return span if kernel.nrows() == len(span) else span.within(kernel)


def split_by_symmetry(span: Subspace) -> list[Subspace]:
    """A block that a subgroup keeps is the sum of its part that the subgroup fixes and the rest."""
    if len(span) < _WORTH_SPLITTING:
        return [span]
    algebra, monomials = span.equations.algebra, span.block.monomials
    places = {powers: i for i, powers in enumerate(map(tuple, monomials.tolist()))}
    value, unit, matrices = span.block.product.value, np.eye(len(monomials)), {}
    for g in algebra.group:
        images = [places.get(powers, -1) for powers in map(tuple, monomials[:, g].tolist())]
        if min(images) >= 0 and permuted(value, g) == value:
            matrices[g] = unit[images]
    subgroups = sorted((closure([g], len(g)) for g in list(matrices)[1:]), key=len, reverse=True)
    parts, taken = [span], list[Floats]()
    for subgroup in subgroups:
        total = sum((matrices[g] for g in subgroup), 0 * unit)
        if all((total @ t == t @ total).all() and (total != t).any() for t in taken):
            taken.append(total)
            conditions = to_whole(total), to_whole(total - len(subgroup) * unit)
            halves = [[_subject_to(part, rows) for rows in conditions] for part in parts]
            parts = [
                half
                for part, both in zip(parts, halves, strict=True)
                for half in (both if sum(map(len, both)) == len(part) else [part])
                if len(half)
            ]
    return parts


def guessed_faces(spans: Sequence[Subspace], centre: Centre) -> Iterator[list[Subspace]]:
    """Smaller spans that the centre's null vectors suggest, the likeliest first."""
    for kernels in guessed_kernels(centre.grams, [span.triangle for span in spans], *_ZERO_RANGE):
        pairs = zip(spans, kernels, strict=True)
        found = [s if k is None else s.within(k) for s, k in pairs if k is None or k.nrows()]
        if sum(map(len, found)) < sum(map(len, spans)):
            yield found


def guessed_kernels(
    grams: Sequence[Floats], changes: Sequence[Floats], floor: float, ceiling: float
) -> Iterator[list[fmpz_mat | None]]:
    """For each matrix, whole rows that span what is left once small eigenvalues are zeros; or None.

    Eigenvalues that should be zero fall to the solver's gap, or only to a root of it where one
    reduction hides another. So the cut is tried at each wide step from `floor` to `ceiling`.
    `changes` take the rows to each matrix's own coordinates.
    """
    spectra = [np.linalg.eigh(gram) for gram in grams]
    logs = np.log(np.sort(np.concatenate([values for values, _ in spectra])).clip(floor))
    steps = np.diff(logs) * (logs[:-1] < np.log(ceiling))
    cuts = [cut for cut in np.argsort(-steps)[:_CUTS_TRIED] if steps[cut] > np.log(_LEAST_STEP)]
    for cut in cuts:
        level, error = np.exp((logs[cut] + logs[cut + 1]) / 2), np.exp(-steps[cut] / 2)
        found: list[fmpz_mat | None] = []
        for (values, vectors), change in zip(spectra, changes, strict=True):
            null = vectors[:, values < level].T @ change
            if 0 < len(null) < len(values):
                found.append(_short_kernel(null, error))
            else:
                found.append(fmpz_mat(0, len(values)) if len(null) else None)
        yield found


def _short_kernel(null: Floats, error: float) -> fmpz_mat | None:
    """The short whole vectors that these rows nearly annul. The face need not be rational."""
    rows = np.linalg.qr(null.T)[0]
    accuracy = max(error**1.5, 1e-11)
    basis = shortest_under(np.c_[np.eye(len(rows)), rows / accuracy])
    lengths = np.linalg.norm(np.c_[basis, basis @ rows / accuracy], axis=1)
    order = lengths.argsort()
    jumps = lengths[order][1:] / lengths[order][:-1]
    most = len(rows) - len(null)
    count = int(jumps[:most].argmax()) + 1
    return to_whole(basis[order[:count]]) if jumps[count - 1] > 3 else None
