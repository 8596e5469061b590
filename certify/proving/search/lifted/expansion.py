"""Multiplies out many products of linear forms and monomials at once, in floats."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from certify.proving.proof.building import Product
from certify.proving.search.solvers.lp import Columns, Floats, Integers

Keys = NDArray[np.uint64]
_COLUMN_CODE = np.uint64(0x9E3779B97F4A7C15)


@cache
def variable_keys(size: int) -> Keys:
    return np.frombuffer(Random(0).randbytes(8 * size), "<u8")


def keys_of(exponents: Integers) -> Keys:
    """Hashes that add when monomials multiply. A clash would only spoil a search, not a proof."""
    return np.asarray(exponents.astype(np.uint64) @ variable_keys(exponents.shape[1]))


class Expansion:
    """A plan for multiplying out `products` of forms, each form given by its monomials' keys.

    The plan is made once, and serves every cell: only the forms' coefficients change.
    """

    def __init__(self, forms: Sequence[Keys], products: Sequence[Product], needed: Keys) -> None:
        form_keys = np.concatenate([*forms, np.zeros(1, np.uint64)])
        lengths = np.array([*map(len, forms), 1])
        starts = np.cumsum(lengths) - lengths
        width = max(map(len, products))
        table = np.array([(len(forms),) * (width - len(p)) + p for p in products], np.int64)
        columns, keys = np.arange(len(products)), np.zeros(len(products), np.uint64)
        self._count = len(products)
        self._stages = []
        for factors in table.T:
            repeats = lengths[factors[columns]]
            left = np.repeat(np.arange(len(columns)), repeats)
            offsets = starts[factors[columns]] - (np.cumsum(repeats) - repeats)
            right = np.arange(len(left)) + offsets[left]
            columns, keys = columns[left], keys[left] + form_keys[right]
            entries = keys + columns.astype(np.uint64) * _COLUMN_CODE
            _, first, merged = np.unique(entries, return_index=True, return_inverse=True)
            columns, keys = columns[first], keys[first]
            self._stages.append((left.astype(np.int32), right.astype(np.int32), merged))
        self.keys = np.unique(np.concatenate([keys, needed, np.zeros(1, np.uint64)]))
        rows = np.searchsorted(self.keys, keys)
        self.entries = len(rows)
        self._order = np.lexsort((rows, columns))
        self._rows = rows[self._order]
        self._starts = np.searchsorted(columns[self._order], np.arange(len(products) + 1))

    def columns(self, coefficients: Floats) -> Columns:
        """Row 0 is the constant. `coefficients` are those of all the forms, end to end."""
        coefficients, values = np.append(coefficients, 1.0), np.ones(self._count)
        for left, right, merged in self._stages:
            values = np.asarray(np.bincount(merged, values[left] * coefficients[right]), float)
        return Columns(self._starts, self._rows, values[self._order])

    def rows_of(self, exponents: Integers) -> Integers:
        """Each monomial's row, or -1 where it has none."""
        keys = keys_of(exponents)
        rows = np.searchsorted(self.keys, keys) % len(self.keys)
        return np.where(self.keys[rows] == keys, rows, -1)
