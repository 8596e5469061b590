"""Local minimisation under any facts, in floats.

Sequential quadratic programming is the quickest on small problems, but its steps take cubic time.
Large ones, and those with bounds alone, go to L-BFGS-B on an augmented Lagrangian.
"""

import warnings

import numpy as np
from scipy.optimize import Bounds, minimize

from certify.proving.search.budget import Budget
from certify.proving.search.points.fixing import Freedom, left_by_choice
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.points.system import FloatSystem
from certify.proving.search.solvers.lp import Floats, Integers, Mask
from certify.proving.search.terms import Terms

_MOST_FOR_SQP, _MOST_FOR_SQP_IN_A_BOX = 80, 25  # variables
_SQP_STEPS = 100
_ACCURACY = 1e-11  # of the scaled objective: well under any tolerance that floats can reach
_ROUNDS = 12
_QUASI_NEWTON_STEPS = 500
_FIRST_PENALTY, _PENALTY_GROWTH = 10.0, 5.0


class LocalSolver:
    """Strict inequalities are taken as closed ones, and != is left out."""

    def __init__(self, objective: Terms, region: FeasibleSet, budget: Budget) -> None:
        self.region, self._budget = region, budget
        varying = {monomial: c for monomial, c in objective.items() if monomial}
        self.objective = FloatSystem([varying], region.size)
        self.steps = 0

    def descend(self, start: Floats, relaxes: bool = True) -> Floats:
        """A point that is most likely a local minimum. Whether it is feasible is not checked.

        If it `relaxes`, a descent in real numbers comes before the discrete variables are rounded.
        """
        region, point = self.region, start
        if not region.discrete or (relaxes and not region.is_rounded(start)):
            point = self._within(start, Freedom(region.low, region.high, ~region.is_unequal))
        if not region.discrete:
            return point
        freedom = left_by_choice(region, point := region.rounded(point))
        return self._within(point, freedom) if freedom else point

    def _within(self, start: Floats, freedom: Freedom) -> Floats:
        low, high, rows = freedom
        start = np.clip(start, low, high)
        widths = high - low
        scales = np.where(widths > 0, np.minimum(widths, 10 * np.maximum(abs(start), 1)), 1)
        if not (count := (widths > 0).sum()) or (widths < 0).any():
            return start
        bounds = Bounds((low - start) / scales, (high - start) / scales)
        most = _MOST_FOR_SQP if rows.any() else _MOST_FOR_SQP_IN_A_BOX
        is_small = count <= most and (rows & self.region.is_equality).sum() <= count
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            step = (self._by_sqp if is_small else self._by_penalties)(start, scales, bounds, rows)
        return np.asarray(np.clip(start + scales * step, low, high))

    def _goal_unit(self, start: Floats, scales: Floats) -> float:
        slopes = self.objective.jacobian(start)[0] * scales
        size = self.objective.magnitudes(np.abs(start) + scales / 10)[0]
        return float(max(np.abs(slopes).max(), size / len(start) / 100)) or 1.0

    def _by_sqp(self, start: Floats, scales: Floats, bounds: Bounds, rows: Mask) -> Floats:
        system, goal, unit = self.region.system, self.objective, self._goal_unit(start, scales)
        units = system.magnitudes(np.abs(start) + scales / 10) + np.finfo(float).tiny
        free, step = np.flatnonzero(bounds.lb < bounds.ub), np.zeros(len(start))

        def at(u: Floats) -> Floats:
            step[free] = u
            return start + scales * step

        def constraint(kind: str, own: Integers) -> dict[str, object]:
            sizes, entries = units[own], own[:, None] * len(start) + free
            stretch = scales[free] / sizes[:, None]
            return {
                "type": kind,
                "fun": lambda u: system.values(at(u))[own] / sizes,
                "jac": lambda u: system.jacobian(at(u)).take(entries) * stretch,
            }

        kinds = {"eq": rows & self.region.is_equality, "ineq": rows & ~self.region.is_equality}
        found = minimize(  # type: ignore[call-overload]
            lambda u: goal.values(at(u))[0] / unit,
            step[free],
            method="SLSQP",
            jac=lambda u: (goal.jacobian(at(u))[0] * scales / unit)[free],
            bounds=Bounds(bounds.lb[free], bounds.ub[free]),
            constraints=[
                constraint(k, np.flatnonzero(own)) for k, own in kinds.items() if own.any()
            ],
            options={"maxiter": _SQP_STEPS, "ftol": _ACCURACY},
        )
        self.steps += found.get("nit", 0)
        step[free] = found.x
        return step

    def _by_penalties(self, start: Floats, scales: Floats, bounds: Bounds, rows: Mask) -> Floats:
        region, goal, unit = self.region, self.objective, self._goal_unit(start, scales)
        system, step = region.system, np.zeros(len(start))
        units = system.magnitudes(np.abs(start) + scales / 100) + np.finfo(float).tiny
        multipliers, penalty = np.zeros(system.count), _FIRST_PENALTY

        def forces_at(point: Floats) -> Floats:
            forces = multipliers - penalty * system.values(point) / units
            return np.asarray(np.where(region.is_equality, forces, np.maximum(forces, 0)) * rows)

        def lagrangian(u: Floats) -> tuple[float, Floats]:
            forces = forces_at(point := start + scales * u)
            slopes = goal.gradient(point, np.full(1, 1 / unit))
            value = goal.values(point)[0] / unit + forces @ forces / (2 * penalty)
            return value, (slopes - system.gradient(point, forces / units)) * scales

        options = {"maxiter": _QUASI_NEWTON_STEPS, "ftol": 1e-15, "gtol": 1e-9}
        for _ in range(_ROUNDS):
            found = minimize(  # type: ignore[call-overload]
                lagrangian, step, jac=True, method="L-BFGS-B", bounds=bounds, options=options
            )
            step, self.steps = found.x, self.steps + found.get("nit", 0)
            earlier, multipliers = multipliers, forces_at(start + scales * step)
            is_settled = np.abs(multipliers - earlier).max(initial=0) < penalty * _ACCURACY * 100
            if is_settled or not self._budget.remaining():
                break
            penalty *= _PENALTY_GROWTH
        return np.asarray(step)
