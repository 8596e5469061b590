"""Products of facts as the rows of a matrix whose columns are monomials."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from certify.proving.proof.building import Product
from certify.proving.search.fact_table import FactTable, LocalCoefficients
from certify.proving.search.lifted.expansion import Expansion, Keys, variable_keys
from certify.proving.search.points.system import padded
from certify.proving.search.solvers.lp import Floats, Integers
from certify.proving.search.terms import Monomial


class Lifting:
    """`sides` are the monomials of each side, and `extras` are further factors: bare monomials."""

    def __init__(
        self,
        table: FactTable,
        closed: Collection[Monomial],
        products: Sequence[Product],
        sides: Sequence[Sequence[Monomial]],
        extras: Sequence[Monomial] = (),
    ) -> None:
        self.table, self.products = table, products
        self._codes = np.append(variable_keys(table.size), np.uint64(0))
        forms = [*sides, *table.supports, *([monomial] for monomial in extras)]
        flat, ends = self.keys([m for form in forms for m in form]), np.cumsum([*map(len, forms)])
        listed = list(closed)
        needed = self.keys(listed)
        pieces = [flat[a:b] for a, b in zip([0, *ends.tolist()], ends.tolist(), strict=False)]
        self.expansion = Expansion(pieces, products, needed)
        self.monomials = [listed[index] for index in np.argsort(needed).tolist()]
        self.column_of = {monomial: index for index, monomial in enumerate(self.monomials)}
        self.count = len(listed)
        self.axes = self.columns_of([(axis,) for axis in range(table.size)])
        self.factors = padded(self.monomials, table.size)
        self._goal_columns = self.columns_of(table.supports[-1])

    def keys(self, monomials: Sequence[Monomial]) -> Keys:
        return np.asarray(self._codes[padded(monomials, self.table.size)].sum(axis=0))

    def columns_of(self, monomials: Sequence[Monomial]) -> Integers:
        return np.array([self.column_of[monomial] for monomial in monomials], np.int64)

    def goal(self, local: LocalCoefficients) -> Floats:
        """The objective less the level, in its unit."""
        goal = np.zeros(self.count)
        goal[self._goal_columns] = -local.values[-len(self._goal_columns) :]
        return goal

    def errors(self, values: Floats) -> Floats:
        """How far each column's value is from the product of its variables' values."""
        products = np.multiply.reduce(np.append(values[self.axes], 1.0)[self.factors])
        return np.asarray(np.abs(values - products))

    def by_axis(self, amounts: Floats) -> Floats:
        """For each variable, the total over the columns in which it occurs."""
        shares = np.broadcast_to(amounts, self.factors.shape).ravel()
        return np.asarray(
            np.bincount(self.factors.ravel(), shares, self.table.size + 1)[:-1], float
        )

    @cached_property
    def constraint_of(self) -> Integers:
        """Each product's polynomial in the table, or -1 if it has only sides."""
        first, last = self.table.first, self.table.cutoff
        listed = [max([k for k in p if k <= last], default=0) - first for p in self.products]
        return np.maximum(np.array(listed, np.int64), -1)
