"""Finds points only: Glover's tabu search, which moves one discrete variable a step at a time.

A broken constraint has a price, which rises while it stays broken. It wins where every variable is
discrete, and there are too many for rounding a relaxation to come near.
"""

from functools import cached_property, partial
from itertools import compress

import numpy as np

from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import FloatSystem
from certify.proving.search.solvers.lp import Floats, Mask
from certify.proving.search.terms import variables_in
from certify.proving.search.tree import Tree

_RUNS = (4, 1), (16, 4), (64, 10), (256, 20)  # moves for each variable, and the handicap
_MOVE_SECONDS, _SECONDS_PER_ENTRY = 6e-5, 1e-8
_TENURE = 3, 12  # moves for which a variable then stays, and more if there are many
_PRICE_RISE = 1.1
_PRICE_FALLS = 0.98, 0.9  # an equality is harder to meet again than an inequality
_PRICES = 1e-6, 1e6
_BROKEN = 1e-9


class TabuSearch(Method):
    delay = 0.02
    proves = needs_polyhedron = False

    def accepts(self) -> bool:
        problem = self.problem
        return 0 < len(problem.discrete) == problem.ring.nvars() and problem.fits_floats

    @cached_property
    def _rows(self) -> tuple[FloatSystem, Mask]:
        """The objective, then the rows that a move can break; and which rows are equalities."""
        region, settled = self.problem.region, self.problem.region.two_valued
        is_kept = [
            not (is_equality and len(axes := variables_in(terms)) == 1 and axes[0] in settled)
            for terms, is_equality in zip(region.terms, region.is_equality, strict=True)
        ]
        rows = [self.incumbent.terms, *compress(region.terms, is_kept)]
        return FloatSystem(rows, region.size), region.is_equality[np.array(is_kept, bool)]

    def trees(self) -> list[Tree]:
        table, system = self.problem.table, self._rows[0]
        entries = sum(len(monomial) ** 2 for terms in table.terms for monomial in terms)
        cost = _MOVE_SECONDS + _SECONDS_PER_ENTRY * (entries + system.count * system.size)
        runs = ((k * system.size, handicap) for k, handicap in _RUNS)
        return [Tree(partial(self._search, k), k * cost, handicap) for k, handicap in runs]

    def _search(self, count: int) -> None:
        region, rng, (system, is_equality) = self.problem.region, self.incumbent.rng, self._rows
        point = region.rounded(self.incumbent.floats)
        steps, widths = np.ones(region.size), region.high - region.low
        steps[list(region.two_valued)] = widths[list(region.two_valued)]
        prices, frozen = np.ones(len(is_equality)), np.zeros(region.size)
        best, least, falls = None, np.inf, np.where(is_equality, *_PRICE_FALLS)

        def breaches(values: Floats) -> Floats:
            return np.where(is_equality, np.abs(values), np.maximum(-values, 0))

        for turn in range(count):
            values = system.values(point)
            is_broken = breaches(values[1:]) > _BROKEN
            if values[0] < least and not is_broken.any():
                best, least = point.copy(), values[0]
            if not self.budget.remaining():
                break
            prices = np.clip(prices * np.where(is_broken, _PRICE_RISE, falls), *_PRICES)
            moves = np.array([np.where(point + steps / 2 < region.high, steps, -steps)])
            if (widths > steps).any():
                moves = np.vstack([moves, np.where(point - steps / 2 > region.low, -steps, steps)])
            reached = np.array([values + system.changes(point, own).T for own in moves])
            penalties = breaches(reached[..., 1:]) @ prices
            is_record = (reached[..., 0] < least - _BROKEN) & (penalties < _BROKEN)
            is_open = ((frozen <= turn) | is_record) & (widths > 0)
            scores = reached[..., 0] + penalties + _BROKEN * rng.random(moves.shape)
            way, axis = divmod(int(np.where(is_open, scores, np.inf).argmin()), region.size)
            point[axis] += moves[way, axis] * is_open[way, axis]
            tenure = int(rng.integers(*_TENURE) + rng.integers(1 + region.size // 10))
            frozen[axis] = turn + 1 + min(tenure, region.size // 2)
        if best is not None:
            self.incumbent.descend_from(best)
