"""Convex quadratics, exactly: objective = (its tangent plane at the optimum) + Σ λ·square.

One linear program bounds the plane. It wins whenever it applies, linear objectives included.
"""

from functools import cached_property

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.limits import MAX_BITS, bits_per_term, height
from certify.proving.proof.terms import Term, identity_from, square_term
from certify.proving.search.budget import GRACE_SECONDS, Budget
from certify.proving.search.cell import Cell
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.linear import Linear, derivative, solve_as_far_as_possible
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import ZERO
from certify.proving.search.solvers.polyhedron import Polyhedron
from certify.proving.search.tree import Leaf, Tree

_FEW = 100  # variables: with more, an exact minimum is too dear for a relaxation


class Convex(Method):
    is_fallback = True

    @cached_property
    def _squares(self) -> list[tuple[fmpq, Polynomial]] | None:
        """The part of degree 2 as Σ weight·form², or None if it is not convex."""
        rest, squares = self.problem.objective, []
        budget, room = self.budget.portion(at_least=GRACE_SECONDS), MAX_BITS
        for axis in range(rest.context().nvars()):
            slope = Linear.of(derivative(rest, axis))
            if not slope.slopes:
                continue
            if (curvature := slope.slopes.get(axis, ZERO)) <= 0:
                return None
            form = slope.polynomial - slope.constant
            room -= (
                len(form) ** 2
                // 2
                * bits_per_term(2 * height(form.coeffs()), form.context().nvars())
            )
            if room < 0 or not budget.remaining():  # the kernel could not multiply them out
                return None
            squares.append((1 / (2 * curvature), form))
            rest -= form * form / (2 * curvature)
        return squares

    def accepts(self) -> bool:
        problem, degree = self.problem, self.problem.objective.total_degree()
        is_plain_corner = degree <= 1 and problem.is_boxed and not problem.cuts
        return degree <= 2 and not is_plain_corner and self._squares is not None

    def trees(self) -> list[Tree]:
        return [Tree(self._leaf, 0)]

    def _leaf(self) -> Leaf | None:
        incumbent = self.incumbent
        if self._squares and (self.problem.is_polyhedral or len(incumbent.point) <= _FEW):
            _reach_minimum(incumbent, self.problem.cell, self.budget)
        centred = [(weight, form - form(*incumbent.point)) for weight, form in self._squares or ()]
        tangent = incumbent.objective - sum(form * form * weight for weight, form in centred)
        terms: list[Term] = [square_term(weight, form) for weight, form in centred]
        if tangent.is_constant():
            return Leaf(Linear.of(tangent).constant, identity_from(terms))
        facts = [fact.polynomial for fact in incumbent.facts]
        polyhedron = Polyhedron(facts, self.budget.portion(at_least=GRACE_SECONDS))
        if (found := polyhedron.minimum(tangent)) is None:
            return None
        incumbent.offer(found.point)
        return Leaf(found.bound, identity_from(polyhedron.terms(found.weights) + terms))


def _reach_minimum(incumbent: Incumbent, cell: Cell, budget: Budget) -> None:
    """Try the free minimum. Otherwise floats choose a face, and its minimum is solved for."""
    slopes = [Linear.of(derivative(incumbent.objective, axis)) for axis in range(len(cell.lows))]
    if _move_to_stationary_point(incumbent, slopes, []) and not any(
        s.at(incumbent.point) for s in slopes
    ):
        return
    if walls := [cut.slopes for cut in cell.cuts if not cut.at(incumbent.point)]:
        _move_to_stationary_point(incumbent, slopes, walls)  # the descent frees one side a step
    if len(slopes) > 1:
        incumbent.polish(cell, incumbent.start_in(cell))
    for _ in range(len(slopes) + 1):
        walls = [fact.slopes for fact in incumbent.facts if not fact.at(incumbent.point)]
        if _move_to_stationary_point(incumbent, slopes, walls) or not budget.remaining():
            return


def _move_to_stationary_point(
    incumbent: Incumbent, slopes: list[Linear], walls: list[dict[int, fmpq]]
) -> bool:
    """Move along these walls toward it, and say whether no other wall was in the way."""
    point, axes = incumbent.point, range(len(slopes))
    rows = [[wall.get(axis, ZERO) for axis in axes] + [ZERO] * len(walls) for wall in walls]
    rows += [
        [slopes[i].slopes.get(axis, ZERO) for axis in axes] + [w.get(i, ZERO) for w in walls]
        for i in axes
    ]
    moves = solve_as_far_as_possible(rows, [ZERO] * len(walls) + [-s.at(point) for s in slopes])
    target = [x + moves.get(axis, ZERO) for axis, x in enumerate(point)]
    if incumbent.offer(target):
        return True
    incumbent.offer(incumbent.pulled_inside(target, point))
    return False
