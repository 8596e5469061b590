"""Convex quadratics, exactly: the tangent plane at the optimum, plus squares."""

from collections.abc import Sequence

from flint import fmpq

from certify.building import Factor, identity_of
from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Square
from certify.search.incumbent import Incumbent, solve_as_far_as_possible
from certify.search.polyhedron import Polyhedron
from certify.search.rationals import ZERO, content
from certify.search.tree import Leaf


def completed_squares(
    quadratic: Polynomial, variables: Sequence[int]
) -> list[tuple[fmpq, Polynomial]] | None:
    """The part of degree 2 as Σ weight·form², or None if it is not convex."""
    rest, squares = quadratic, []
    for variable in variables:
        slope = rest.derivative(variable)
        form = slope - slope[(0,) * slope.context().nvars()]
        curvature = form.derivative(variable)
        if curvature.is_zero() and form.is_zero():
            continue
        if curvature.is_zero() or curvature.leading_coefficient() < 0:
            return None
        squares.append((1 / (2 * curvature.leading_coefficient()), form))
        rest -= form * form * squares[-1][0]
    return squares


def convex_bound(
    incumbent: Incumbent, squares: list[tuple[fmpq, Polynomial]], polyhedron: Polyhedron
) -> Leaf | None:
    if squares:
        _reach_stationary_point(incumbent)
    point = incumbent.whole(incumbent.point)
    centred = [(weight, form - form(*point)) for weight, form in squares]
    tangent = incumbent.objective - sum(form * form * weight for weight, form in centred)
    found = polyhedron.minimum(tangent)
    if found is None:
        return None
    incumbent.offer([found.point[variable] for variable in incumbent.variables])
    factors: list[Factor] = list(polyhedron.facts)
    weights = dict(found.weights)
    for weight, form in centred:
        scale = content(form.coeffs())
        weights[(len(factors),)] = weight * scale**2
        factors.append(Square(form / scale))
    return Leaf(found.bound, identity_of(factors, weights))


def _reach_stationary_point(incumbent: Incumbent) -> None:
    """Solve exactly for the minimum on the incumbent's face; stop at any wall, and go on from it."""
    variables = incumbent.variables
    slopes = [incumbent.objective.derivative(variable) for variable in variables]
    hessian = [[sum(slope.derivative(v).coeffs(), ZERO) for v in variables] for slope in slopes]
    for _ in range(len(variables) + 1):
        point = incumbent.whole(incumbent.point)
        active = [fact for fact in incumbent.facts if not fact.polynomial(*point)]
        walls = [[fact.slopes.get(variable, ZERO) for variable in variables] for fact in active]
        rows = [wall + [ZERO] * len(walls) for wall in walls]
        rows += [row + [wall[axis] for wall in walls] for axis, row in enumerate(hessian)]
        moves = solve_as_far_as_possible(rows, [ZERO] * len(walls) + [-s(*point) for s in slopes])
        target = [x + moves.get(axis, ZERO) for axis, x in enumerate(incumbent.point)]
        if incumbent.offer(target):
            return
        incumbent.offer(incumbent.pulled_inside(target, incumbent.point))
