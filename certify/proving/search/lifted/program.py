"""One cell's linear program, in the coordinates t in which its box is [0, 1]^n.

Its rows are products of facts and squares, added as they are violated. Any weights on them give a
bound, since every column lies in [0, 1]: so nothing rests on HiGHS's tolerances (Neumaier and
Shcherbina, 2004), and only the weights that end up in the proof are ever made exact.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from math import inf, prod
from typing import Any

import numpy as np
from highspy import HighsModelStatus, MatrixFormat, ObjSense

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Proof, Square
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Cell
from certify.proving.search.fact_table import ROUNDING_ERROR, FactTable
from certify.proving.search.lifted.columns import Lifting
from certify.proving.search.lifted.exact import Draft, RoundingFailed, decimals
from certify.proving.search.lifted.products import Multipliers, maximal, side_products
from certify.proving.search.lifted.tangents import LinearForms, Tangents
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.lp import (
    PRIMAL_SIMPLEX,
    Columns,
    Floats,
    Integers,
    LinearProgram,
)
from certify.proving.search.terms import Monomial

_ALWAYS_PRESENT = 150  # so few rows cost less than a second solve does
_IDLE = 1e-2  # a row with more slack is not handed on
_TOLERANCE = 1e-8
_DEVEX = 1  # steepest edge would have to set its weights up again in every cell
_VIOLATED = 1e-7
_SUMMING_ERROR = 1e-14
_DUAL_SIMPLEX = 1
_PIVOTS_PER_COLUMN = 10  # past this it is stalling, and the weights so far will do
_SLICE_SECONDS = 0.5  # between looks at Ctrl-C


@dataclass(frozen=True)
class Start:
    """What a cell hands to its parts. Rows past the products' numbers are squares of `forms`."""

    rows: Integers
    forms: LinearForms
    basis: Any = None


@dataclass(frozen=True)
class Dual:
    """cost - bound >= Σ weight · row, up to products of sides; with no cost, the cell is empty."""

    bound: float
    rows: Integers
    weights: Floats
    divisors: Floats  # by which each row's constraint or square was scaled
    sizes: Floats  # the most that each row can be on the box
    forms: LinearForms
    is_ray: bool


class CellPrograms:
    """What all the cells of one tree share, HiGHS included."""

    def __init__(self, table: FactTable, closed: Collection[Monomial], budget: Budget) -> None:
        self.table, self.budget = table, budget
        stated = [(factor,) for factor in range(table.first, table.cutoff)]
        tops = [monomial for monomial in maximal(closed) if len(monomial) > 1]
        # A product of low sides alone is a column's own bound.
        envelopes = [p for m in tops for p in side_products(m) if any(k % 2 for k in p)]
        raised = list(Multipliers(table, closed).products())
        products = [(table.cutoff,), *stated, *envelopes, *raised]
        sides = [form for i in range(table.size) for form in ([(i,)], [(), (i,)])]
        self.lifting = Lifting(table, closed, products, sides)
        self.side_values = np.tile([1.0, 1.0, -1.0], table.size)
        self.tangents = Tangents(self.lifting)
        self.is_equality = np.array([product[-1] in table.equalities for product in products])
        counts = np.cumsum([1 + len(stated), len(envelopes), len(raised)])
        self.permanent = int(max([counts[0], *counts[counts <= _ALWAYS_PRESENT]]))
        self.first = Start(np.arange(1, self.permanent), self.tangents.none)
        options = {f"{kind}_feasibility_tolerance": _TOLERANCE for kind in ("primal", "dual")}
        options |= {"simplex_scale_strategy": 0, "simplex_dual_edge_weight_strategy": _DEVEX}
        self.highs: Any = LinearProgram(np.zeros(0), np.zeros(0), **options).highs
        self.work, self._billed = 2e-6 * len(products) + 5e-4, 0.0
        """Nominal seconds so far."""
        self.cited: set[int] = set()
        """The identities of the facts that the proof cites. It is written from the leaves up."""
        self.cutoff_fact = lru_cache(maxsize=1)(lambda bound: bound - table.objective)

    def unbilled(self) -> float:
        work, self._billed = self.work - self._billed, self.work
        return work

    def proof(
        self,
        goal: Polynomial,
        dual: Dual,
        cell: Cell,
        scale: float,
        slack: float,
        cutoff_fact: Polynomial | None = None,
    ) -> Proof:
        """The rows times `scale`, with their weights rounded by at most `slack` of the bound."""
        products, draft = self.lifting.products, Draft(self.table, cell, cutoff_fact)
        reach = cell.reaches
        kept, divisors, first = [], [], self.table.first
        for place, row in enumerate(dual.rows.tolist()):
            if row < len(products):
                # Where a side has no width t is 0, so t drops its row and 1 - t drops out of it.
                if any(k < first and not reach[k] and not k % 2 for k in products[row]):
                    continue
                product = tuple([k for k in products[row] if k >= first or reach[k]])
                divisors.append(prod([reach[k] for k in product if k < first]))
            else:
                base = self.tangents.base(dual.forms, row - len(products), cell.ring)
                product = (draft.numbered(Square(base)),)
                divisors.append(1.0)
            kept.append((place, product))
        places = [place for place, _ in kept]
        factors = scale / (dual.divisors[places] * divisors)
        errors = slack / max(len(kept), 1) / dual.sizes[places]
        weights = decimals(dual.weights[places] * factors, errors * factors)
        for weight, (_, product) in zip(weights, kept, strict=True):
            draft.add(weight, product)
        spare = draft.completed(goal)
        if spare < 0:
            raise RoundingFailed
        self.cited.update([id(draft.factors[index]) for index in draft.used])
        return draft.proof(spare)


class CellProgram:
    """Only the latest one of a tree can be solved, for they share HiGHS."""

    def __init__(self, shared: CellPrograms, cell: Cell, level: float, start: Start) -> None:
        self.shared, self._highs, lifting = shared, shared.highs, shared.lifting
        self.low = np.array([to_float(side.value) for side in cell.lows])
        self.width = np.array(list(map(to_float, cell.widths)))
        local = shared.table.local(self.low, self.width, level)
        self.goal, self.unit = lifting.goal(local), float(local.units[-1])
        self.goal_noise = float(local.noise[-1])
        self._pool = lifting.expansion.columns(np.concatenate([shared.side_values, local.values]))
        self._divisors = np.append(local.units, 1.0)[lifting.constraint_of]
        self._noise = np.append(local.noise, 0.0)[lifting.constraint_of]
        self._is_equality, self._forms = shared.is_equality, shared.tangents.none
        self._extend(start.forms)
        self._rows, count = start.rows, lifting.count
        self._high = np.multiply.reduce(np.append(self.width > 0, True)[lifting.factors]) * 1.0
        lower, upper, _, *matrix = self._gathered(start.rows)
        self._highs.passModel(
            count, len(lower), len(matrix[1]), int(MatrixFormat.kRowwise), int(ObjSense.kMinimize),
            0.0, self.goal, np.eye(1, count)[0], self._high, lower, upper, *matrix,
            np.zeros(count, np.int32),
        )  # fmt: skip
        self._highs.setOptionValue("simplex_strategy", _DUAL_SIMPLEX)
        self.limit_pivots(_PIVOTS_PER_COLUMN * (count + 50))
        if start.basis is not None:
            self._highs.setBasis(start.basis)
        self._costs, self.values = self.goal, np.eye(1, count)[0]
        shared.work += 1.5e-4 + 3e-8 * len(self._pool.values)

    def _extend(self, forms: LinearForms) -> None:
        if not (count := len(forms.groups)):
            return
        pool, (more, divisors) = self._pool, self.shared.tangents.rows(forms, self.low, self.width)
        self._pool = Columns(
            np.concatenate([pool.starts, more.starts[1:] + pool.starts[-1]]),
            np.concatenate([pool.rows, more.rows]),
            np.concatenate([pool.values, more.values]),
        )
        noise = 4 * ROUNDING_ERROR * np.abs(forms.coefficients[:, 0]) / np.sqrt(divisors)
        self._divisors = np.concatenate([self._divisors, divisors])
        self._noise = np.concatenate([self._noise, noise])
        self._is_equality = np.concatenate([self._is_equality, np.zeros(count, bool)])
        self._forms += forms

    def _entries(self, rows: Integers) -> tuple[Integers, Integers, Integers]:
        """Where these rows' entries are in the pool; and each row's length and start among them."""
        begins = self._pool.starts[rows]
        lengths = self._pool.starts[rows + 1] - begins
        starts = lengths.cumsum() - lengths
        return (begins - starts).repeat(lengths) + np.arange(lengths.sum()), lengths, starts

    def _gathered(self, rows: Integers) -> tuple[Any, ...]:
        entries, _, starts = self._entries(rows)
        upper, pool = np.where(self._is_equality[rows], 0.0, inf), self._pool
        matrix = starts.astype(np.int32), pool.rows[entries].astype(np.int32), pool.values[entries]
        return np.zeros(len(rows)), upper, len(entries), *matrix

    def _add(self, rows: Integers) -> None:
        self._highs.addRows(len(rows), *self._gathered(rows))
        self._rows = np.concatenate([self._rows, rows])

    def solve(self) -> Dual | None:
        """None if HiGHS failed."""
        highs, shared = self._highs, self.shared
        while True:
            highs.setOptionValue("time_limit", highs.getRunTime() + _SLICE_SECONDS)
            highs.run()
            pivots = highs.getInfoValue("simplex_iteration_count")[1]
            shared.work += 1.5e-4 + (pivots + 5) * (
                1e-6 + 3e-8 * (len(self._rows) + len(self.goal))
            )
            if (status := highs.getModelStatus()) != HighsModelStatus.kTimeLimit:
                break
            shared.budget.check()
        if status == HighsModelStatus.kInfeasible:
            _, has_ray, ray = highs.getDualRay()
            if has_ray and (dual := self._dual(np.array(ray), 0 * self.goal, True)).bound > 0:
                return dual
            return None
        solution = highs.getSolution()
        if not solution.dual_valid or highs.getNumRow() != len(
            self._rows
        ):  # it refuses vast entries
            return None
        self.values = np.array(solution.col_value)
        dual = self._dual(np.array(solution.row_dual), self._costs, False)
        return dual if np.isfinite(dual.bound + self.values.sum()) else None

    def _dual(self, weights: Floats, costs: Floats, is_ray: bool) -> Dual:
        places = np.nonzero((weights > 0) | ((weights < 0) & self._is_equality[self._rows]))[0]
        rows, weights = self._rows[places], weights[places]
        entries, lengths, starts = self._entries(rows)
        values = self._pool.values[entries]
        columns, spread = self._pool.rows[entries], values * weights.repeat(lengths)
        self._latest = rows, lengths, columns, spread
        rest = costs - np.bincount(columns, spread, len(costs))
        sizes = np.add.reduceat(np.abs(values), starts) + 1e-100 if len(rows) else weights
        error = np.abs(weights) @ (self._noise[rows] + _SUMMING_ERROR * sizes)
        bound = rest[0] + np.minimum(rest[1:], 0) @ self._high[1:] - error
        return Dual(float(bound), rows, weights, self._divisors[rows], sizes, self._forms, is_ray)

    def pressures(self) -> Floats:
        """How hard the objective and the stated constraints pull on each column."""
        rows, lengths, columns, spread = self._latest
        owners = self.shared.lifting.constraint_of
        is_stated = (rows < len(owners)) & (owners[rows % len(owners)] >= 0)
        pulls = np.abs(spread) * is_stated.repeat(lengths)
        return np.asarray(np.abs(self._costs) + np.bincount(columns, pulls, len(self.goal)))

    def _slacks(self) -> Floats:
        pool = self._pool
        return np.add.reduceat(pool.values * self.values[pool.rows], pool.starts[:-1])

    def separate(self, with_squares: bool) -> int:
        """Adds rows that the latest solution violates, and says how many."""
        shared, count = self.shared, len(self._pool)
        rows = np.zeros(0, np.int64)
        if shared.permanent < count:
            slacks = self._slacks()
            violations = np.where(self._is_equality, np.abs(slacks), -slacks)
            violations[self._rows] = violations[0] = 0
            rows = np.nonzero(violations > _VIOLATED)[0]
            if len(rows) > len(self.goal):
                rows = rows[np.argpartition(-violations[rows], len(self.goal))[: len(self.goal)]]
        if with_squares:
            self._extend(shared.tangents.violated(self.values, self.low, self.width))
            rows = np.concatenate([rows, np.arange(count, len(self._pool))])
        if len(rows):
            self._add(rows)
        shared.work += 6e-5 + 1e-8 * len(self._pool.values)
        return len(rows)

    def start(self) -> Start:
        """Without the rows that are slack, which it drops for good."""
        shared, rows = self.shared, self._rows
        is_idle = (rows >= shared.permanent) & (self._slacks()[rows] > _IDLE)
        if len(idle := np.nonzero(is_idle)[0]):
            self._highs.deleteRows(len(idle), idle.astype(np.int32))
            self._rows = rows = rows[~is_idle]
        is_square, rows = rows >= (products := len(shared.is_equality)), rows.copy()
        forms = self._forms[rows[is_square] - products]
        rows[is_square] = products + np.arange(len(forms.groups))
        return Start(rows, forms, self._highs.getBasis())

    def aim_at(self, axis: int, sign: int) -> None:
        """From now on minimise sign·t, where the objective is at most the level."""
        if self._costs is self.goal:
            self._highs.setOptionValue("simplex_strategy", PRIMAL_SIMPLEX)
        self._costs = np.zeros(len(self.goal))
        self._costs[self.shared.lifting.axes[axis]] = sign
        columns = np.arange(len(self.goal), dtype=np.int32)
        self._highs.changeColsCost(len(columns), columns, self._costs)

    def confine(self, axis: int, low: float, high: float) -> None:
        """From now on x is between these, so that the weights are of no use for a proof."""
        ends = np.clip((np.array([low, high]) - self.low[axis]) / self.width[axis], 0, 1)
        self._highs.changeColBounds(int(self.shared.lifting.axes[axis]), *ends.tolist())

    def limit_pivots(self, count: int) -> None:
        self._highs.setOptionValue("simplex_iteration_limit", count)

    def least(self) -> float:
        """Solves for the objective less the level, which is infinite if there is no solution."""
        dual = self.solve()
        return float(self.goal @ self.values) * self.unit if dual and not dual.is_ray else inf

    @property
    def point(self) -> Floats:
        place = np.clip(self.values[self.shared.lifting.axes], 0, 1)
        return np.asarray(self.low + self.width * place)

    def cut_off(self) -> None:
        self._add(np.zeros(1, np.int64))
