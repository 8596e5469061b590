"""Moment relaxations by an interior-point method: Mehrotra's, with the HKM direction.

Minimise cost·y with y[0] = 1, rows·y >= 0, equalities·y = 0 and each block positive semidefinite.
A block's entries repeat, so a step factors a matrix with only one row for each monomial. Blocks of
one shape are handled together. Every iterate gives a bound, so the search can stop at any time.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from certify.proving.search.budget import Budget
from certify.proving.search.solvers.lp import Columns, Floats, Integers

_MAX_ITERATIONS = 60
_NARROW, _FEW_ENTRIES = 3, 200  # terms of a multiplier, and of a block that costs nothing to pad
_PATIENCE = 4  # steps without a better bound, near the end, before floats are taken to be spent
_LEEWAY = 0.1
"""Cones are widened by this share of the mean gap. With no interior, weights would run off."""
_CLEAR = 30  # a bound is sure to outlast rounding if it has this many times its error to spare
_RUN_OFF = 1e9  # of the error: the weights have grown until it is all rounding
_CACHED_ENTRIES = 2**17
_MOST_PAIRS = 2e6  # of entries in one row: to list more is slower than SciPy's sparse product
_DENSE_ENTRIES = 30_000  # up to here a dense product beats the overhead of a sparse one


@dataclass(frozen=True)
class MomentProgram:
    """Entry (i, j) of a block is form `labels[i, j]` of its own, at y. Each |y| <= 1.

    Linear forms are kept as columns: on a small program, SciPy's matrices cost more than a solve.
    """

    cost: Floats
    rows: Columns
    equalities: Columns
    blocks: Sequence[tuple[Columns, Integers]]


@dataclass(frozen=True)
class MomentSolution:
    """cost - bound = weights·rows + multipliers·equalities + Σ gram·block, give or take `error`."""

    bound: float
    error: float
    weights: Floats
    multipliers: Floats
    grams: list[Floats]
    moments: Floats
    iterations: int


def _as_rows(forms: Columns, size: int, is_dense: bool = False) -> Any:
    if is_dense:
        return forms.transposed(size)
    from scipy.sparse import csr_array

    return csr_array((forms.values, forms.rows, forms.starts), (len(forms), size))


class _Rows:
    def __init__(self, rows: Columns, size: int) -> None:
        lengths, owners = rows.lengths, rows.owners
        self._is_dense = (lengths > size / 10) | (len(rows) * size < _DENSE_ENTRIES)
        self._dense = rows.picked(self._is_dense).transposed(size)
        is_listed = ~self._is_dense & (lengths**2.0 @ ~self._is_dense < _MOST_PAIRS)
        self._is_sparse = is_sparse = ~self._is_dense & ~is_listed
        self._sparse = _as_rows(rows.picked(is_sparse), size) if is_sparse.any() else None
        counts = (np.arange(len(owners)) - rows.starts[owners] + 1) * is_listed[owners]
        left = np.repeat(np.arange(len(owners)), counts)
        self._owners = owners[left]
        right = np.arange(len(left)) - np.repeat(counts.cumsum() - counts, counts)
        right += rows.starts[self._owners]
        first, second = rows.rows[left].astype(np.int64), rows.rows[right]
        self._places = np.maximum(first, second) * (size + 1) + np.minimum(first, second)
        self._values, self._size = rows.values[left] * rows.values[right], size

    def schur(self, scales: Floats) -> Floats:
        """Its lower triangle, with a spare row and column for padding."""
        size = self._size + 1
        flat = np.bincount(self._places, self._values * scales[self._owners], size * size)
        schur = flat.astype(float, copy=False).reshape(size, size)
        if len(self._dense):
            scaled = self._dense * np.sqrt(scales[self._is_dense])[:, None]
            schur[:-1, :-1] += scaled.T @ scaled
        if self._sparse is not None:
            weighed = self._sparse.T.multiply(scales[self._is_sparse]).tocsr()
            schur[:-1, :-1] += (weighed @ self._sparse).toarray()
        return schur


class _Blocks:
    """Blocks with the same labels. `span` is their place in the vector of all cones' entries."""

    def __init__(self, forms: Sequence[Columns], labels: Integers, start: int, size: int) -> None:
        self.shape = len(forms), *labels.shape
        self.span = slice(start, start + len(forms) * labels.size)
        flat, self._batches = labels.ravel(), []
        counts = np.bincount(flat)
        starts = np.concatenate([[0], counts.cumsum()])
        gather = Columns(starts, flat.argsort(kind="stable"), np.ones(flat.size))
        self._gather = _as_rows(gather, flat.size, len(counts) * flat.size < _DENSE_ENTRIES)
        is_small = len(counts) * flat.size * len(forms) < _CACHED_ENTRIES
        for count in [counts.max()] if is_small else np.unique(counts):
            alike = np.flatnonzero(is_small | (counts == count))
            pieces = 1 + len(alike) * flat.size * len(forms) // _CACHED_ENTRIES
            for batch in np.array_split(alike, min(pieces, len(alike))):
                is_real = np.arange(count) < counts[batch, None]
                places = starts[batch, None] + np.arange(count) * is_real
                left, right = np.divmod(gather.rows[places], len(labels))
                self._batches.append((batch, left, right, is_real[..., None] * 1.0))
        self._maps: Floats | None = None
        if all(len(own.rows) == len(own) and (own.values == 1).all() for own in forms):
            touched = np.array([own.rows for own in forms], np.int64)
        else:
            used = [np.unique(own.rows) for own in forms]
            touched = np.full((len(used), max(map(len, used))), size)
            self._maps = np.zeros((len(used), len(counts), touched.shape[1]))
            for monomials, own, places, dense in zip(used, forms, touched, self._maps, strict=True):
                places[: len(monomials)] = monomials
                dense[own.owners, np.searchsorted(monomials, own.rows)] = own.values
        self._places = (touched[:, :, None] * (size + 1) + touched[:, None, :]).ravel()

    def of(self, vector: Floats) -> Floats:
        return vector[self.span].reshape(self.shape)

    def add_schur(self, schur: Floats, primal: Floats, inverse: Floats) -> None:
        count, labels = self.shape[0], self._gather.shape[0]
        pairs = np.empty((count, labels, labels))
        for batch, left, right, is_real in self._batches:
            products = (primal[:, left] * is_real).swapaxes(2, 3) @ inverse[:, right]
            gathered: Any = self._gather @ products.reshape(count * len(batch), -1).T
            pairs[:, batch] = gathered.T.reshape(count, len(batch), labels)
        if self._maps is not None:
            pairs = self._maps.swapaxes(1, 2) @ pairs @ self._maps
        np.add.at(schur.reshape(-1), self._places, pairs.reshape(-1))


class InteriorPoint:
    def __init__(self, program: MomentProgram) -> None:
        self._program, self._count, size = program, len(program.rows), len(program.cost)
        alike = defaultdict(list)
        for index, (forms, labels) in enumerate(program.blocks):
            # A group is padded to its widest block, so the wide ones go apart.
            is_wide = len(forms.rows) > max(_NARROW * len(forms), _FEW_ENTRIES)
            alike[labels.tobytes(), is_wide].append(index)
        self._members, self._groups, parts = list(alike.values()), list[_Blocks](), [program.rows]
        for members in self._members:
            own, labels = [program.blocks[i][0] for i in members], program.blocks[members[0]][1]
            self._groups.append(_Blocks(own, labels, sum(map(len, parts)), size))
            offsets = np.arange(len(members))[:, None] * len(own[0])
            parts.append(Columns.joined(own).picked((offsets + labels.ravel()).ravel()))
        stacked = Columns.joined(parts)
        self._matrix = _as_rows(stacked, size, len(stacked) * size < _DENSE_ENTRIES)
        self._transposed, self._rows = self._matrix.T, _Rows(program.rows, size)
        self._equalities = _independent(program.equalities.transposed(size))
        self._identity = np.ones(len(stacked))
        for group in self._groups:
            group.of(self._identity)[:] = np.eye(group.shape[1])

    def solve(self, accuracy: float, enough: float, budget: Budget) -> MomentSolution | None:
        """Stops within `accuracy` of the optimum, or at a bound above `enough`."""
        cost, (equalities, recover) = self._program.cost, self._equalities
        primal, dual = self._identity.copy(), self._identity
        primal[: self._count] = min(1, len(cost) / (2 * self._count + 1))  # most rows end up slack
        moments, multipliers = np.eye(1, len(cost))[0], np.zeros(len(equalities))
        best, idle = (-np.inf, np.inf, primal, multipliers, moments), 0
        iteration = 0
        while (iteration := iteration + 1) < _MAX_ITERATIONS:
            rest = cost - self._transposed @ primal - multipliers @ equalities
            error, gap = float(np.abs(rest[1:]).sum()), float(primal @ dual)
            if error > _RUN_OFF and rest[0] < _CLEAR * error:
                break
            idle = idle + 1 if gap < 1e-4 else 0
            if rest[0] - error > best[0] - best[1]:
                idle *= rest[0] - error < best[0] - best[1] + accuracy / 10
                best = rest[0], error, primal, multipliers, moments
            is_near = gap + error < accuracy and abs(cost @ moments - rest[0]) < accuracy
            if (
                is_near
                or idle > _PATIENCE
                or rest[0] - _CLEAR * error > enough
                or not budget.remaining()
            ):
                break
            try:
                primal, multipliers, moments, dual = self._step(
                    primal, multipliers, moments, dual, rest
                )
            except np.linalg.LinAlgError:  # floats can go no nearer to the boundary
                break
        bound, error, primal, multipliers, moments = best
        if not np.isfinite(bound):
            return None
        grams = {
            index: gram
            for members, group in zip(self._members, self._groups, strict=True)
            for index, gram in zip(members, group.of(primal), strict=True)
        }
        listed = [grams[index] for index in range(len(grams))]
        weights = primal[: self._count]
        return MomentSolution(
            bound, error, weights, recover @ multipliers, listed, moments, iteration
        )

    def _step(
        self, primal: Floats, multipliers: Floats, moments: Floats, dual: Floats, rest: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        count, groups, equalities = self._count, self._groups, self._equalities[0]
        inverse, roots = np.empty_like(dual), []
        inverse[:count] = 1 / dual[:count]
        schur = self._rows.schur(primal[:count] * inverse[:count])
        for group in groups:
            both = np.concatenate([group.of(primal), group.of(dual)])
            roots.append(np.linalg.inv(np.linalg.cholesky(both)))
            root = roots[-1][group.shape[0] :]
            group.of(inverse)[:] = root.swapaxes(1, 2) @ root
            group.add_schur(schur, group.of(primal), group.of(inverse))
        solve = _Newton(schur[1:-1, 1:-1], equalities[:, 1:])
        slack_error, equality_error = self._matrix @ moments - dual, -(equalities @ moments)

        def scaled(first: Floats, second: Floats) -> Floats:
            product = first * second * inverse
            for group in groups:
                whole = group.of(first) @ group.of(second) @ group.of(inverse)
                group.of(product)[:] = (whole + whole.swapaxes(1, 2)) / 2
            return product

        def direction(aim: Floats, refinements: int) -> tuple[Floats, Floats, Floats, Floats]:
            move, pull = np.zeros(len(moments)), np.zeros(len(multipliers))
            forward, back = aim - primal - pushed, slack_error
            for attempt in range(refinements + 1):
                missing = (self._transposed @ forward + pull @ equalities - rest)[1:]
                if attempt and np.abs(missing).sum() < 1e-14 + 1e-4 * gap:
                    break
                further, harder = solve(missing, equality_error - equalities @ move)
                move[1:] += further
                pull = pull + harder
                change = self._matrix @ np.append(0.0, further)
                forward, back = forward - scaled(primal, change), back + change
            return forward, pull, move, back

        def lengths(forward: Floats, back: Floats, caution: float) -> tuple[float, float]:
            first = -(forward[:count] / primal[:count]).min(initial=-1e-9)
            second = -(back[:count] / dual[:count]).min(initial=-1e-9)
            for group, root in zip(groups, roots, strict=True):
                both = np.concatenate([group.of(forward), group.of(back)])
                least = np.linalg.eigvalsh(root @ both @ root.swapaxes(1, 2))[:, 0]
                first = max(first, -least[: group.shape[0]].min())
                second = max(second, -least[group.shape[0] :].min())
            return min(1.0, caution / first), min(1.0, caution / second)

        gap = primal @ dual
        if len(equalities):
            slack_error += self._identity * (_LEEWAY * gap / self._identity.sum())
        pushed = scaled(primal, slack_error)
        forward, _, _, back = direction(np.zeros(len(dual)), 0)
        along, across = lengths(forward, back, 1.0)
        reach = min(along, across)
        shrinking = float((primal + along * forward) @ (dual + across * back) / gap)
        level = (
            min(max(shrinking, 1e-9) ** max(1.0, 3 * reach**2), 1.0) * gap / self._identity.sum()
        )
        forward, pull, move, back = direction(level * inverse - scaled(forward, back), 2)
        along, across = lengths(forward, back, 0.9 + 0.09 * reach)
        return (
            primal + along * forward,
            multipliers + along * pull,
            moments + across * move,
            dual + across * back,
        )


def _independent(dense: Floats) -> tuple[Floats, Floats]:
    """Orthonormal rows with the same span, and the matrix that takes their weights back."""
    strengths, axes = np.linalg.eigh(dense @ dense.T)
    kept = strengths > 1e-12 * strengths.max(initial=0)
    recover = axes[:, kept] / np.sqrt(strengths[kept])
    return recover.T @ dense, recover


class _Newton:
    """Solves H·move - Eᵀ·pull = first, with E·move = second."""

    def __init__(self, schur: Floats, equalities: Floats) -> None:
        self._equalities = equalities
        if len(equalities):
            self._stiffness = float(np.median(schur.diagonal()))
            schur = schur + self._stiffness * (equalities.T @ equalities)
        self._factor = _cholesky(schur)
        if len(equalities):
            self._solved = dpotrs(self._factor, equalities.T)[0]
            self._inner = _cholesky(equalities @ self._solved)

    def __call__(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        if not len(second):
            return dpotrs(self._factor, first)[0], second
        move = dpotrs(self._factor, first)[0]
        pull = dpotrs(self._inner, second - self._equalities @ move)[0]
        return move + self._solved @ pull, pull - self._stiffness * second


def _cholesky(lower: Floats) -> Floats:
    for damping in (1e-14, 1e-11, 1e-8):
        damped = np.array(lower, order="C")
        damped.flat[:: len(damped) + 1] *= 1 + damping
        factor, failure = dpotrf(damped.T, overwrite_a=True, clean=False)
        if not failure:
            return np.asarray(factor)
    raise np.linalg.LinAlgError
