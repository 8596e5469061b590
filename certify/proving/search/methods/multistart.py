"""Finds points only: from many corners at once, each coordinate in turn takes its best of three.

It wins on boxes with many local minima, where a descent from a relaxation's mean finds a poor one.
"""

import numpy as np

from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import padded, to_float
from certify.proving.search.terms import terms_of
from certify.proving.search.tree import Tree

_STARTS, _SWEEPS, _POLISHED = 600, 3, 3
_SECONDS_PER_FACTOR = 3e-5  # of the objective, in all starts and sweeps
_HANDICAP = 4  # it proves nothing, and a tight relaxation finds the point too


class Multistart(Method):
    delay = 0.05
    proves = False

    def accepts(self) -> bool:
        problem = self.problem
        return problem.fits_floats and not problem.cuts and problem.table.degree > 2

    def trees(self) -> list[Tree]:
        table = self.problem.table
        cost = len(table.monomials) * table.degree**2 * _SECONDS_PER_FACTOR
        return [Tree(self._search, cost, _HANDICAP)]

    def _search(self) -> None:
        terms, rng = terms_of(self.problem.objective), self.incumbent.rng
        centre, radii = self.problem.cell.centred.floats
        factors, weights = (
            padded(list(terms), len(centre)),
            np.array([*map(to_float, terms.values())]),
        )
        points = np.ones((len(centre) + 1, _STARTS))
        points[:-1] = (centre + radii * rng.choice([-1, 1], (_STARTS, len(centre)))).T
        for axis in [*range(len(centre))] * _SWEEPS:
            self.budget.check()
            has_axis = (factors == axis).any(axis=0)
            own, kept = factors[:, has_axis], points[axis].copy()
            points[axis] = 1
            cofactors = weights[has_axis, None] * points[own].prod(axis=0)
            places = np.stack([*np.outer([-1, 1], kept**0), rng.uniform(-1, 1, _STARTS)])
            options = np.vstack([kept, centre[axis] + radii[axis] * places])
            values = (cofactors * options[:, None] ** (own == axis).sum(axis=0)[:, None]).sum(
                axis=1
            )
            points[axis] = options[values.argmin(axis=0), np.arange(_STARTS)]
        _, distinct = np.unique(weights @ points[factors].prod(axis=0), return_index=True)
        for start in distinct[:_POLISHED]:
            self.incumbent.descend_from(points[:-1, start])
