"""A definite Gram matrix in floats as exact squares, with room left for an exact correction.

It is split into a rounded Cholesky factor and a small diagonal. An entry added later takes from the
diagonal, by 2xy = (x + y)² - x² - y².
"""

from collections.abc import Sequence

import numpy as np
from flint import fmpq, fmpq_mat

from certify.kernel.claims import Polynomial
from certify.kernel.limits import total
from certify.proving.proof.terms import WeightedRow, combined
from certify.proving.search.rationals import ONE
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.lattices import to_whole
from certify.support.exact import to_fmpq

SPARE_BITS = 12
"""By which rounding is finer than the diagonal, as a rule. Few give short numbers."""


class RoundedGram:
    """`matrix` is what the squares add up to at first. Raises `LinAlgError` unless definite."""

    def __init__(self, gram: Floats, spare_bits: int = SPARE_BITS) -> None:
        values, unit = np.linalg.eigvalsh(gram), np.eye(len(gram))
        if not values[0] > 0:
            raise np.linalg.LinAlgError
        self.margin = float(2 ** np.floor(np.log2(values[0] / 2)))
        grid = 2 ** (spare_bits + np.ceil(np.log2(len(gram) * values[-1] ** 0.5 / self.margin)))
        factor = fmpq_mat(to_whole(np.linalg.cholesky(gram - self.margin * unit).T * grid))
        weight, margin = 1 / to_fmpq(float(grid)) ** 2, to_fmpq(self.margin)
        self.matrix = factor.transpose() * factor * weight + fmpq_mat(to_whole(unit)) * margin
        self._rows = [(weight, dict(enumerate(row))) for row in factor.tolist()]
        self._diagonal = [margin] * len(gram)

    def value(self, basis: Sequence[Polynomial]) -> Polynomial:
        rows = zip(basis, self.matrix.tolist(), strict=True)
        products = [base * combined(dict(enumerate(row)), basis) for base, row in rows]
        return total(products, basis[0].context())

    def add(self, i: int, j: int, weight: fmpq) -> None:
        """Adds weight · basis[i] · basis[j]."""
        if i == j:
            self._diagonal[i] += weight
        elif weight:
            self._rows.append((abs(weight) / 2, {i: ONE, j: weight / abs(weight)}))
            self._diagonal[i] -= abs(weight) / 2
            self._diagonal[j] -= abs(weight) / 2

    @property
    def is_sound(self) -> bool:
        """Whether the diagonal has sufficed."""
        return min(self._diagonal) >= 0

    @property
    def rows(self) -> list[WeightedRow]:
        return [*self._rows, *((d, {i: ONE}) for i, d in enumerate(self._diagonal) if d)]
