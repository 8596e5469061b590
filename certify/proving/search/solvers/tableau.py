"""Exact linear programs on a box with a few cuts, by the dual simplex method with bound flipping.

Each cut's linear part is one more variable with a range. Since all are boxed, any basis is a warm
start for any costs and any box. A tiny program ends before HiGHS would have loaded it.
"""

from collections.abc import Sequence
from itertools import repeat
from operator import add, itemgetter, mul
from typing import NamedTuple

from flint import fmpq, fmpz_mat

from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.linear import Linear
from certify.proving.search.rationals import ZERO, over_one_denominator

Row = list[fmpq]
_PIVOTS_PER_VARIABLE = 20  # past this it is cycling
_SHARES = 2**40  # of a range, in which the rows' excesses are compared


class Vertex(NamedTuple):
    """costs·x = Σ prices[v]·(variable v), and each term is least at `values`.

    With no `values` there is no point: 0 is that sum, and its least is positive.
    """

    prices: dict[int, fmpq]
    values: dict[int, fmpq] | None
    tableau: "Tableau"


class Tableau(NamedTuple):
    """divisor · basic = matrix · nonbasic. The cuts are numbered after the axes.

    The entries are minors of the first matrix, so pivots keep them whole (Edmonds; Bareiss).
    """

    basic: list[int]
    nonbasic: list[int]
    matrix: fmpz_mat
    divisor: int

    @classmethod
    def of(cls, cuts: Sequence[Linear], size: int) -> "Tableau":
        """The slopes must be whole numbers."""
        matrix = fmpz_mat([[cut.slopes.get(i, ZERO).p for i in range(size)] for cut in cuts])
        return cls(list(range(size, size + len(cuts))), list(range(size)), matrix, 1)

    def minimum(
        self, costs: Row, lows: Row, highs: Row, budget: Budget, enough: fmpq | None = None
    ) -> Vertex:
        """The costs and the ends are given for all the variables.

        It stops short, at `values` that may break their ends, once the least cost is over `enough`.
        """
        tableau, (whole, cost_scale) = self, over_one_denominator(costs)
        ends, scale = over_one_denominator(lows + highs)
        low, high = ends[: len(lows)], ends[len(lows) :]
        carried = fmpz_mat(1, len(self.basic), [whole[v] for v in self.basic]) * self.matrix
        own = [whole[v] * self.divisor for v in self.nonbasic]
        prices = list(map(add, own, map(int, carried.entries())))
        is_high = [price < 0 for price in prices]
        most = None if enough is None else int((enough * (cost_scale * scale)).ceil())
        for _ in range(_PIVOTS_PER_VARIABLE * len(costs)):
            budget.check()
            basic, nonbasic, matrix, divisor = tableau
            sides = list(zip(nonbasic, is_high, strict=True))
            at = [high[v] if up else low[v] for v, up in sides]
            values = list(map(int, (matrix * fmpz_mat(len(at), 1, at)).entries()))
            is_enough = most is not None and sum(map(mul, prices, at)) > most * divisor
            broken = [
                (abs(end - x) * _SHARES // (high[v] - low[v]), i, end - x)
                for i, (v, x) in enumerate(() if is_enough else zip(basic, values, strict=True))
                if x < (end := low[v] * divisor) or x > (end := high[v] * divisor)
            ]
            if not broken:
                point = {v: highs[v] if up else lows[v] for v, up in sides}
                point.update(zip(basic, map(fmpq, values, repeat(scale * divisor)), strict=False))
                priced = zip(nonbasic, map(fmpq, prices, repeat(cost_scale * divisor)), strict=True)
                return Vertex(dict(priced), point, tableau)
            _, i, excess = max(broken, key=itemgetter(0))
            row = [int(matrix[i, j]) for j in range(len(at))]
            must_rise, excess = excess > 0, abs(excess)
            finer = max(map(abs, row)) ** 2  # than any difference between two ratios
            helping = [
                (abs(prices[j]) * finer // abs(a), j)
                for j, a in enumerate(row)
                if a and ((a > 0) == must_rise) != is_high[j]
            ]
            for _, j in sorted(helping):
                if (excess := excess - abs(row[j]) * (high[nonbasic[j]] - low[nonbasic[j]])) <= 0:
                    break
                is_high[j] = not is_high[j]
            else:
                sign = 1 if must_rise else -1
                ray = {v: fmpq(-sign * a, divisor) for v, a in zip(nonbasic, row, strict=True)}
                return Vertex(ray | {basic[i]: fmpq(sign)}, None, self)
            (tableau, prices), is_high[j] = tableau._pivoted(i, j, row, prices), not must_rise
        raise OutOfTime

    def _pivoted(
        self, i: int, j: int, row: list[int], prices: list[int]
    ) -> tuple["Tableau", list[int]]:
        """Row i's variable and column j's change places, by adding to each row one multiple."""
        basic, nonbasic, matrix, divisor = list(self.basic), list(self.nonbasic), *self[2:]
        basic[i], nonbasic[j] = nonbasic[j], basic[i]
        pivot, sign, share = abs(row[j]), 1 if row[j] > 0 else -1, prices[j]
        change = [-sign * a for a in row]
        change[j] += sign * divisor
        column = fmpz_mat(len(basic), 1, [matrix[k, j] for k in range(len(basic))])
        column[i, 0] += divisor
        matrix = (matrix * pivot + column * fmpz_mat(1, len(row), change)) / divisor
        prices = [(p * pivot + share * a) // divisor for p, a in zip(prices, change, strict=True)]
        return Tableau(basic, nonbasic, matrix, pivot), prices
