"""Finds points only: the best point of a grid, by minimising over one variable after another.

This is Bertelè and Brioschi's nonserial dynamic programming. It wins on chains, bands and trees
with many local minima, where a descent leaves a flaw every few dozen variables.
A point that breaks a constraint counts as infinitely high.
"""

from collections import defaultdict
from functools import cached_property
from itertools import starmap
from math import prod

import numpy as np

from certify.proving.search.lifted.bases import cliques_of
from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Monomial, Terms, variables_in
from certify.proving.search.tree import Tree

_ENTRIES = 30_000  # of the table for one clique
_FEWEST_LEVELS, _MOST_LEVELS = 7, 65  # for each variable
_FEWEST_VARIABLES = 20  # with fewer, a few descents find the best point too
_WIDEST_FACT = 5  # variables: a grid in more has too few levels
_MOST_DIPS = 2  # each costs a descent, and a quartic has no more along a line
_AXIS_SECONDS, _ENTRY_SECONDS = 6e-5, 4e-9  # for NumPy's calls, and for each entry of a table


class DynamicProgramming(Method):
    delay = 0.02
    proves = needs_polyhedron = False

    def accepts(self) -> bool:
        problem = self.problem
        return (
            problem.ring.nvars() >= _FEWEST_VARIABLES
            and not (problem.integers or problem.table.equalities)
            and all(len(axes) <= _WIDEST_FACT for axes, _ in self._facts)
            and problem.fits(problem.cell)
            and self._levels >= _FEWEST_LEVELS
        )

    @cached_property
    def _facts(self) -> list[tuple[Monomial, Terms]]:
        """Each with its variables."""
        return [(tuple(variables_in(terms)), terms) for terms in self.problem.table.terms[:-1]]

    @cached_property
    def _cliques(self) -> list[list[int]]:
        table = self.problem.table
        groups = [tuple(sorted(set(m))) for m in table.monomials] + [f[0] for f in self._facts]
        return cliques_of(dict.fromkeys(groups), table.size)

    @cached_property
    def _levels(self) -> int:
        """An odd number, so that the centre is on the grid."""
        return min(int(_ENTRIES ** (1 / max(map(len, self._cliques)))) - 1 | 1, _MOST_LEVELS)

    def trees(self) -> list[Tree]:
        entries = sum(self._levels ** len(clique) for clique in self._cliques)
        tables = self.problem.ring.nvars() + len(self._facts)
        return [Tree(self._search, tables * _AXIS_SECONDS + entries * _ENTRY_SECONDS)]

    def _search(self) -> None:
        centre, radii = self.problem.cell.centred.floats
        grid = centre[:, None] + radii[:, None] * np.linspace(-1, 1, self._levels)
        dips = [] if self._facts else list(self._dips())
        for start in self.budget.paced([self._best_on(grid), *dips]):
            self.incumbent.descend_from(start)

    def _dips(self) -> Floats:
        """Of the diagonal. Along a uniform chain the grid's errors add up, and may hide these."""
        centre, radii = self.problem.cell.centred.floats
        diagonal = centre + radii * np.linspace(-1, 1, _MOST_LEVELS)[:, None]
        values = np.array([*map(self.incumbent.estimate, diagonal)])
        is_dip = (np.diff(values, prepend=np.inf) < 0) & (np.diff(values, append=np.inf) >= 0)
        return np.asarray(diagonal[is_dip][values[is_dip].argsort()[:_MOST_DIPS]])

    def _best_on(self, grid: Floats) -> Floats:
        """Each row has one variable's values."""
        last = {axis: place for place, clique in enumerate(self._cliques) for axis in clique}
        rank = {axis: place for place, axis in enumerate(sorted(last, key=last.__getitem__))}
        # For each axis, the tables in which it goes first, by their axes.
        buckets: dict[int, dict[Monomial, Floats]] = defaultdict(dict)

        def add(axes: Monomial, values: Floats) -> None:
            buckets[axes[0]][axes] = buckets[axes[0]].get(axes, 0) + values

        def table_of(own: Monomial, terms: Terms) -> tuple[Monomial, Floats]:
            axes = tuple(sorted(set(own), key=rank.__getitem__))
            mesh = dict(zip(axes, np.ix_(*[grid[axis] for axis in axes]), strict=True))
            products = (prod([mesh[i] for i in m], start=to_float(c)) for m, c in terms.items())
            return axes, np.asarray(sum(products))

        for monomial, coefficient in self.incumbent.terms.items():
            add(*table_of(monomial, {monomial: coefficient}))
        for axes, values in starmap(table_of, self._facts):
            add(axes, np.where(values < 0, np.inf, 0))
        choices = []
        for axis in self.budget.paced(rank):
            tables = buckets.pop(axis, {(axis,): grid[axis]})
            axes = tuple(sorted(set[int]().union(*tables), key=rank.__getitem__))
            summed = sum(
                np.expand_dims(values, [k for k, each in enumerate(axes) if each not in own])
                for own, values in tables.items()
            )
            choices.append((axes, np.argmin(summed, axis=0).astype(np.int8)))
            if len(axes) > 1:
                add(axes[1:], np.min(summed, axis=0))
        levels = np.zeros(len(grid), int)
        for (axis, *later), choice in reversed(choices):
            levels[axis] = choice[tuple(levels[later])]
        return grid[np.arange(len(grid)), levels]
