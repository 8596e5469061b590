"""Exact linear programs on a box with a few cuts, by the dual simplex method with bound flipping.

Each cut's linear part is one more variable with a range. Since all are boxed, any basis is a warm
start for any costs and any box. A tiny program ends before HiGHS would have loaded it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.linear import Linear
from certify.proving.search.rationals import ONE, ZERO

Row = list[fmpq]
_PIVOTS_PER_VARIABLE = 20  # past this it is cycling


class Vertex(NamedTuple):
    """costs·x = Σ prices[v]·(variable v), and each term is least at `values`.

    With no `values` there is no point: 0 is that sum, and its least is positive.
    """

    prices: dict[int, fmpq]
    values: dict[int, fmpq] | None
    tableau: "Tableau"


class Tableau(NamedTuple):
    """basic = matrix · nonbasic. The cuts are numbered after the axes."""

    basic: list[int]
    nonbasic: list[int]
    matrix: fmpq_mat

    @classmethod
    def of(cls, cuts: Sequence[Linear], size: int) -> "Tableau":
        rows = [[cut.slopes.get(axis, ZERO) for axis in range(size)] for cut in cuts]
        return cls(list(range(size, size + len(cuts))), list(range(size)), fmpq_mat(rows))

    def minimum(
        self, costs: Row, lows: Row, highs: Row, budget: Budget, enough: fmpq | None = None
    ) -> Vertex:
        """The costs and the ends are given for all the variables.

        It stops short, at `values` that may break their ends, once the least cost is over `enough`.
        """
        basic, nonbasic, matrix = list(self.basic), list(self.nonbasic), self.matrix
        own, carried = (fmpq_mat([[costs[v] for v in part]]) for part in (nonbasic, basic))
        prices = own + carried * matrix
        is_high = [price < ZERO for price in prices.entries()]
        for _ in range(_PIVOTS_PER_VARIABLE * len(costs)):
            budget.check()
            ends = [
                highs[v] if high else lows[v] for v, high in zip(nonbasic, is_high, strict=True)
            ]
            values = (matrix * (column := fmpq_mat(len(ends), 1, ends))).entries()
            is_enough = enough is not None and (prices * column)[0, 0] > enough
            broken = [
                (excess / (highs[v] - lows[v]), excess, i)
                for i, (v, x) in enumerate(() if is_enough else zip(basic, values, strict=True))
                if (x < (end := lows[v]) or x > (end := highs[v])) and (excess := end - x)
            ]
            if not broken:
                point = dict(zip(basic + nonbasic, values + ends, strict=True))
                priced = dict(zip(nonbasic, prices.entries(), strict=True))
                return Vertex(priced, point, Tableau(basic, nonbasic, matrix))
            _, excess, i = max(broken, key=lambda each: abs(each[0]))
            row, must_rise, excess = (
                [matrix[i, j] for j in range(len(ends))],
                excess > 0,
                abs(excess),
            )
            helping = [
                (abs(price / a), j)
                for j, (a, price) in enumerate(zip(row, prices.entries(), strict=True))
                if a and ((a > ZERO) == must_rise) != is_high[j]
            ]
            while helping:
                helping.remove(cheapest := min(helping))
                v = nonbasic[j := cheapest[1]]
                if (excess := excess - abs(row[j]) * (highs[v] - lows[v])) <= ZERO:
                    break
                is_high[j] = not is_high[j]
            else:
                sign = ONE if must_rise else -ONE
                ray = {v: -sign * a for v, a in zip(nonbasic, row, strict=True)}
                return Vertex(ray | {basic[i]: sign}, None, self)
            # Adding a multiple of `change` to a row puts the leaving variable in column j.
            change = fmpq_mat([[*row[:j], row[j] - 1, *row[j + 1 :]]]) / -row[j]
            column = fmpq_mat(len(basic), 1, [matrix[k, j] for k in range(len(basic))])
            column[i, 0] += 1
            matrix, prices = matrix + column * change, prices + change * prices[0, j]
            basic[i], nonbasic[j], is_high[j] = v, basic[i], not must_rise
        raise OutOfTime
