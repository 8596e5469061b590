"""Modelling tools minimise a variable, `objvar`, that one constraint ties to the real objective."""

from dataclasses import replace

from certify.kernel.claims import Point, Polynomial
from certify.kernel.proofs import Lemma, Multiple
from certify.proving.proof.terms import identity_from
from certify.proving.search.linear import variables_of
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE
from certify.proving.search.reductions.reduction import Reduction


class SubstituteObjective(Reduction):
    """If the objective has c·t, and t is only in a·t + p >= 0 or = 0, put -p/a in its place."""

    def accepts(self) -> bool:
        problem = self.problem
        rows = [*problem.nonlinear_facts, *problem.equalities]
        if problem.inside or all(row.total_degree() <= 1 for row in rows):
            return False
        held = problem.integers.union(*(fact.slopes for fact in problem.linear_facts))
        owners: dict[int, list[int]] = {}
        for index, row in enumerate(rows):
            for axis in variables_of(row):
                owners.setdefault(axis, []).append(index)
        for axis in sorted(variables_of(problem.objective) - held):
            if len(own := owners.get(axis, [])) != 1 or (row := rows[own[0]]).total_degree() <= 1:
                continue
            cost, slope = problem.objective.derivative(axis), row.derivative(axis)
            if cost.is_constant() and slope.is_constant():
                self._axis, self._row, self._slope = axis, row, slope.leading_coefficient()
                self._weight = cost.leading_coefficient() / self._slope
                if self._weight > 0 or own[0] >= len(problem.nonlinear_facts):
                    return True
        return False

    def apply(self) -> Minimization:
        problem = self.problem
        facts = [fact for fact in problem.facts if fact is not self._row]
        equalities = [equality for equality in problem.equalities if equality is not self._row]
        objective = self.reduce(problem.objective)
        return replace(problem, objective=objective, facts=facts, equalities=equalities)

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        return polynomial - self._row * self._weight if not polynomial.is_constant() else polynomial

    def invert_point(self, point: Point) -> Point:
        moved = list(point)
        moved[self._axis] -= self._row(*point) / self._slope
        return tuple(moved)

    def invert(self, goal: Polynomial, steps: list[Lemma]) -> list[Lemma]:
        if goal.is_constant():
            return steps
        terms = [(ONE, [steps[-1].nonnegative])]
        if self._weight > 0:
            return [*steps, Lemma(goal, identity_from([*terms, (self._weight, [self._row])]))]
        multiple = Multiple(self._row, goal.context().constant(self._weight))
        return [*steps, Lemma(goal, identity_from(terms, [multiple]))]
