"""Short whole vectors, by LLL: they keep the numbers in a proof small."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat
from numpy.typing import NDArray

from certify.proving.search.solvers.lp import Floats

_FLOAT_SCALE = 2.0**20


def to_floats(matrix: fmpz_mat) -> Floats:
    return np.array(list(map(int, matrix.entries())), float).reshape(matrix.nrows(), matrix.ncols())


def to_whole(matrix: Floats) -> fmpz_mat:
    if not np.isfinite(matrix).all():
        raise np.linalg.LinAlgError  # as for any other factoring that floats could not make
    rows, columns = matrix.shape
    return fmpz_mat(rows, columns, [int(x) for x in np.rint(matrix).ravel().tolist()])


def kernel_of(conditions: Sequence[Sequence[fmpq | fmpz]]) -> fmpz_mat:
    """Rows that are a short basis of the whole vectors on which every condition is zero."""
    reduced, rank = fmpq_mat(conditions).rref()
    size = reduced.ncols()
    if rank in (0, size):
        return to_whole(np.eye(size - rank, size))
    columns = fmpq_mat(reduced.tolist()[:rank]).numer_denom()[0].transpose().tolist()
    penalty = 2**24
    while True:
        rows: list[list[int | fmpz]] = [
            [*(int(i == j) for j in range(size)), *(penalty * x for x in column)]
            for i, column in enumerate(columns)
        ]
        kept = [row[:size] for row in fmpz_mat(rows).lll().tolist() if not any(row[size:])]
        if len(kept) == size - rank:
            return fmpz_mat(kept)
        penalty *= penalty


def shortest_under(factor: NDArray[Any]) -> Floats:
    """A basis of whole row vectors v for which |v · factor| is small, the shortest first."""
    least = np.linalg.svd(factor, compute_uv=False)[-1]
    _, transform = to_whole(factor * (_FLOAT_SCALE / least)).lll(True)
    return to_floats(transform)
