"""A Gram matrix Q as squares: zᵀQz = Σ d·(row·z)², or else a vector v with vᵀQv < 0."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz

from certify.kernel.claims import Polynomial
from certify.kernel.limits import total
from certify.proving.identities.signs.forms import ONE, ZERO, Form, times
from certify.proving.proof.terms import WeightedRow, combined, content, square_term
from certify.proving.syntax.tree import Expression, Span

Matrix = Sequence[Sequence[fmpq]]

_MOST_ELIMINATED = 40
"""The order past which exact elimination makes numbers of many hundreds of digits."""
_FLOAT_ERROR = 1e-11
"""An eigenvalue this small, beside the largest entry, may have either sign."""
_SPARE_BITS = 3
"""By which rounding is finer than the diagonal. No other error has to be made up for."""
_SCALES_TRIED = (1, 3, 10, 100, 10**4, 10**8, 10**16)
"""The largest entries of the rounded vectors that are tried in place of an exact, long one."""


@dataclass(slots=True)
class QuadraticForm(Span):
    """zᵀQz, which may stand in a proof's tree wherever a formula may."""

    matrix: Matrix
    left: tuple[Expression, ...]
    right: tuple[Expression, ...]


class Indefinite(NamedTuple):
    """vectorᵀ Q vector = value, which is negative."""

    vector: list[fmpq]
    value: fmpq


def symmetric_part(matrix: Matrix) -> Matrix:
    """(Q + Qᵀ)/2, which is all of Q that zᵀQz depends on."""
    whole = fmpq_mat(matrix)
    return list(((whole + whole.transpose()) / 2).tolist())


def gram_value(matrix: Matrix, basis: Sequence[Polynomial]) -> Polynomial:
    rows = (combined(dict(enumerate(row)), basis) for row in matrix)
    return total(list(map(times, basis, rows)), basis[0].context())


def squares_form(rows: Sequence[WeightedRow], basis: Sequence[Polynomial]) -> Form:
    bases = ((weight, combined(row, basis)) for weight, row in rows)
    return Form([square_term(weight, base) for weight, base in bases if len(base)])


def factorised(matrix: Matrix) -> list[WeightedRow] | Indefinite:
    """Of a symmetric matrix. Floats propose an answer for a large one, unless it is singular."""
    return (len(matrix) > _MOST_ELIMINATED and _proposed(matrix)) or _eliminated(matrix)


def _proposed(matrix: Matrix) -> list[WeightedRow] | Indefinite | None:
    """A rounded Cholesky factor and a diagonally dominant rest, whose numbers stay short."""
    import numpy as np

    from certify.proving.search.squares.rounding import RoundedGram

    size, whole = len(matrix), fmpq_mat(matrix)
    unit = max(abs(entry) for entry in whole.entries()) or ONE
    floats = np.array([float(entry) for entry in (whole / unit).entries()]).reshape(size, size)
    values, vectors = np.linalg.eigh(floats)
    if values[0] < -_FLOAT_ERROR:
        return shown_by([fmpq(int(x * 2**52)) for x in vectors[:, 0].tolist()], matrix)
    if values[0] < _FLOAT_ERROR:
        return None
    rounded = RoundedGram(floats, _SPARE_BITS)
    for i, row in enumerate((whole / unit - rounded.matrix).tolist()):
        for j, entry in enumerate(row[: i + 1]):
            rounded.add(i, j, entry if i == j else 2 * entry)
    return [(weight * unit, row) for weight, row in rounded.rows] if rounded.is_sound else None


def _eliminated(matrix: Matrix) -> list[WeightedRow] | Indefinite:
    """LDLᵀ by Bareiss's elimination in whole numbers.

    A positive semidefinite matrix needs no pivoting: where its pivot is zero, so is that row.
    """
    size = len(matrix)
    scale = fmpz(lcm(*{int(entry.q) for row in matrix for entry in row}))
    rest = [[(entry * scale).p for entry in row[i:]] for i, row in enumerate(matrix)]
    rows: list[WeightedRow] = []
    previous = fmpz(1)
    for i, row in enumerate(rest):
        pivot = row[0]
        if pivot < 0:
            return _lifted({i: ONE}, rows, matrix)
        if not pivot:
            if k := next((k for k, entry in enumerate(row) if entry), 0):
                slope = fmpq(-abs(rest[i + k][0]) - abs(row[k]), row[k])
                return _lifted({i: slope, i + k: ONE}, rows, matrix)
            continue
        unit_row = {i + k: fmpq(entry, pivot) for k, entry in enumerate(row) if entry}
        rows.append((fmpq(pivot, previous * scale), unit_row))
        for k in range(1, size - i):
            head, pairs = row[k], zip(rest[i + k], row[k:], strict=True)
            rest[i + k] = [(pivot * entry - head * above) // previous for entry, above in pairs]
        previous = pivot
    return rows


def _lifted(entries: dict[int, fmpq], rows: list[WeightedRow], matrix: Matrix) -> Indefinite:
    """Completes a bad direction of what is left, so that each earlier square vanishes on it."""
    for _, row in reversed(rows):
        entries[min(row)] = -sum((entry * entries.get(j, 0) for j, entry in row.items()), ZERO)
    found = shown_by([entries.get(i, ZERO) for i in range(len(matrix))], matrix)
    assert found is not None
    return found


def shown_by(vector: list[fmpq], matrix: Matrix) -> Indefinite | None:
    """The vector in the smallest whole numbers that still make vᵀQv negative, if any do."""
    whole = fmpq_mat(matrix)
    for candidate in _roundings(vector):
        unit = content(candidate)
        row = fmpq_mat([[entry / unit for entry in candidate]])
        if (value := (row * whole * row.transpose())[0, 0]) < 0:
            return Indefinite(row.entries(), value)
    return None


def _roundings(vector: list[fmpq]) -> Iterator[list[fmpq]]:
    largest = max(map(abs, vector))
    for scale in _SCALES_TRIED:
        yield [fmpq((entry * scale / largest + ONE / 2).floor()) for entry in vector]
    yield vector
