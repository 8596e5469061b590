"""Gram matrices in floats: the nearest ones that meet an identity and are positive definite."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lsqr

from certify.kernel.claims import Polynomial
from certify.proving.search.budget import Budget
from certify.proving.search.lifted.expansion import variable_keys
from certify.proving.search.solvers.descent import exponents_of
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.gram import live_monomials
from certify.proving.search.squares.samples import coefficients_of

_PLAIN_STEPS = 2
_SCALED_STEPS = 25
_STEP = 0.6
"""The share of the way to the cone's boundary that one step may go."""
_LSQR_STEPS = 400
_DEFINITE = 1e-13
"""The least eigenvalue, as a share of the goal, that floats can tell from zero."""
_SOLVED = 1e-14
"""The error left in the identity, as a share of the goal, that floats cannot lessen."""
_NEARLY = 1e-10
"""An error that the exact step may still absorb."""


@dataclass(frozen=True)
class RoundedBlock:
    """weight · zᵀ gram z, for z the `basis`; or weight · (gram · z), if it is free."""

    weight: Polynomial
    basis: Sequence[Polynomial]
    gram: Floats
    facts: Sequence[Polynomial] = ()
    """Whose product is `weight`, unless that is an equality."""

    @property
    def is_free(self) -> bool:
        return self.gram.ndim == 1


class GramEquations:
    """One equation for each monomial, in all the entries of the blocks. The free ones come last.

    Their bases must be monomials.
    """

    def __init__(self, blocks: Sequence[RoundedBlock], goal: Polynomial) -> None:
        self.blocks = blocks
        keys = variable_keys(goal.context().nvars()).view(np.int64)
        rows, columns, values, done = [np.zeros(1, np.int64), exponents_of(goal) @ keys], [], [], 0
        for block in blocks:
            own = np.array([(exponents_of(m) @ keys)[0] for m in block.basis], np.int64)
            entries = own if block.is_free else (own[:, None] + own).ravel()
            rows.append((entries[:, None] + exponents_of(block.weight) @ keys).ravel())
            columns.append(np.repeat(np.arange(done, done + len(entries)), len(block.weight)))
            values.append(np.tile(coefficients_of(block.weight), len(entries)))
            done += len(entries)
        distinct, places = np.unique(np.concatenate(rows), return_inverse=True)
        self._constant, own_rows = places[0], places[1 + len(goal) :]
        indices = own_rows, np.concatenate(columns)
        matrix = csr_array((np.concatenate(values), indices), shape=(len(distinct), done))
        self._scales = 1 / np.maximum(np.sqrt((matrix * matrix).sum(axis=1)), 1e-300)
        self._scales[self._scales > 1e200] = 1
        self._matrix = csr_array(matrix * self._scales[:, None])
        self._transposed = csr_array(self._matrix.T)
        self._goal = np.bincount(places[1 : 1 + len(goal)], coefficients_of(goal), len(distinct))
        self.size = float(np.abs(self._goal).max()) or 1.0

    @property
    def error(self) -> float:
        """The most by which the blocks as given miss a coefficient."""
        given = np.concatenate([block.gram.ravel() for block in self.blocks])
        return float(np.abs(self._matrix @ given / self._scales - self._goal).max())

    def without_forced_zeros(self) -> list[RoundedBlock]:
        """Solvers leave errors there as large as the root of their tolerance, or larger still."""
        squares = [block for block in self.blocks if not block.is_free]
        count = sum(block.gram.size for block in squares)
        matrix: Any = self._matrix
        pure = matrix[(self._goal == 0) & (np.diff(matrix[:, count:].indptr) == 0)][:, :count]
        labels = [np.arange(block.gram.size).reshape(block.gram.shape) for block in squares]
        live = live_monomials((pure > 0) * 1.0, (pure < 0) * 1.0, labels) if squares else []
        pairs = zip(squares, live, strict=True)
        kept = [
            replace(b, basis=[*compress(b.basis, k)], gram=b.gram[np.ix_(k, k)]) for b, k in pairs
        ]
        return [block for block in (*kept, *self.blocks[len(kept) :]) if block.gram.size]

    def interior(
        self, frames: Sequence[Floats], slack: float, floor: float, budget: Budget
    ) -> list[Floats] | None:
        """Definite matrices H, with gram = frame · H · frameᵀ, that meet goal + slack.

        With no `floor`, this is the least change that meets it. Otherwise the eigenvalues are
        raised to the floor, and affine scaling leads back to the equations from inside the cone:
        each step is the least change in the measure of the matrices that it starts from.
        """
        target = self._goal.copy()
        target[self._constant] += slack
        target *= self._scales
        pairs = list(zip(self.blocks, frames, strict=True))
        grams = [b.gram if b.is_free else f.T @ b.gram @ f for b, f in pairs]
        grams = [(r := _root(h, floor)) @ r.T if floor and h.ndim == 2 else h for h in grams]
        for _ in range(_SCALED_STEPS if floor else _PLAIN_STEPS):
            missing = target - self._image(frames, grams)
            if np.abs(missing).max() <= _SOLVED * self.size or not budget.remaining():
                break
            roots = [_root(h) if floor and h.ndim == 2 else np.eye(len(h)) for h in grams]
            steps = self._least_change([f @ r for f, r in zip(frames, roots, strict=True)], missing)
            share = _STEP / max(_STEP, -_least_eigenvalue(steps)) if floor else 1.0
            moves = (d if d.ndim == 1 else r @ d @ r.T for r, d in zip(roots, steps, strict=True))
            grams = [h + share * move for h, move in zip(grams, moves, strict=True)]
            if _least_eigenvalue(grams) < _DEFINITE * self.size:
                return None
        is_met = np.abs(target - self._image(frames, grams)).max() <= _NEARLY * self.size
        return grams if is_met and _least_eigenvalue(grams) > _DEFINITE * self.size else None

    def _image(self, frames: Sequence[Floats], grams: Sequence[Floats]) -> Floats:
        lifted = (h if h.ndim == 1 else f @ h @ f.T for f, h in zip(frames, grams, strict=True))
        return np.asarray(self._matrix @ np.concatenate([gram.ravel() for gram in lifted]))

    def _least_change(self, frames: Sequence[Floats], missing: Floats) -> list[Floats]:
        pairs = list(zip(self.blocks, frames, strict=True))
        shapes = [(f.shape[1],) * block.gram.ndim for block, f in pairs]
        ends = np.cumsum([np.prod(shape) for shape in shapes]).tolist()
        whole_ends = np.cumsum([block.gram.size for block in self.blocks]).tolist()

        def parts(x: Floats) -> list[Floats]:
            return [x[a:b].reshape(s) for a, b, s in zip([0, *ends], ends, shapes, strict=False)]

        def pulled_back(y: Floats) -> Floats:
            entries = self._transposed @ y
            own = (entries[a:b] for a, b in pairwise([0, *whole_ends]))
            return np.concatenate([
                e if block.is_free else (f.T @ e.reshape(len(f), -1) @ f).ravel()
                for (block, f), e in zip(pairs, own, strict=True)
            ])  # fmt: skip

        maps = lambda x: self._image(frames, parts(x)), pulled_back
        operator = LinearOperator((len(missing), ends[-1]), *maps, dtype=float)  # type: ignore[call-overload]
        return parts(lsqr(operator, missing, atol=0, btol=1e-7, conlim=0, iter_lim=_LSQR_STEPS)[0])


def _least_eigenvalue(grams: Sequence[Floats]) -> float:
    return min(float(np.linalg.eigvalsh(h)[0]) for h in grams if h.ndim == 2 and len(h))


def _root(gram: Floats, floor: float = 0) -> Floats:
    """R with RRᵀ the matrix, once its eigenvalues are raised to the floor."""
    values, vectors = np.linalg.eigh(gram)
    return np.asarray(vectors * np.sqrt(values.clip(floor)))
