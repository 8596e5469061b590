"""Passes a target by the one method that a small problem's shape calls for.

It may be a sum of squares, concave under cuts, separable, or least at a corner. Many typed claims
are of these kinds, and setting up a schedule of all the methods would take longer than the proof.
"""

from functools import reduce
from operator import truediv

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Factor, identity_of
from certify.proving.proof.terms import Term, identity_from
from certify.proving.search.absorption import completed_in
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Cell
from certify.proving.search.divisors import paid_by_divisors
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.methods.secants import Secants
from certify.proving.search.methods.written_squares import as_written
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ZERO
from certify.proving.search.terms import connected, terms_of
from certify.proving.search.tree import Leaf, Tree
from certify.proving.search.univariate import ERRORS, Separable, has_quick_roots

_MOST_TERMS, _MOST_VARIABLES, _HIGHEST_DEGREE = 80, 24, 4
"""Past these a miss would cost more than a millisecond."""
_SECONDS_JOINED, _SECONDS_APART = 0.25, 0.003
"""Nominal, for secants alone. Independent parts would multiply each other's cells."""


def presolved(problem: Minimization, target: fmpq, budget: Budget) -> Leaf | Tree | None:
    """A bound that is at least the target, for a problem that has its ranges."""
    objective = problem.objective
    if len(objective) > _MOST_TERMS or problem.ring.nvars() > _MOST_VARIABLES:
        return None
    if problem.cuts and (method := Secants(problem, Incumbent(problem, budget), budget)).accepts():
        return _grown(method, target)
    for split in (as_written, _completed) if problem.hints else (_completed,):
        rest, squares = split(problem)
        if rest.is_constant() and (lower := rest.leading_coefficient()) >= target:
            return Leaf(lower, identity_from(squares))
    if problem.loose_axes:  # the cell's other made-up sides are of variables that do not occur
        return None
    if objective.total_degree() > 2 and (leaf := _axis_by_axis(problem, target)):
        return leaf
    is_low = objective.total_degree() <= _HIGHEST_DEGREE and all(problem.cell.widths)
    return _at_a_corner(objective, problem.cell, target) if is_low else None


def _axis_by_axis(problem: Minimization, target: fmpq) -> Leaf | None:
    """For a sum of polynomials in one variable each."""
    objective = problem.objective
    if max(objective.monomial(0)) < objective.total_degree():  # seen before any term is listed
        return None
    terms = terms_of(objective)
    if any(m and m[0] != m[-1] for m in terms) or not has_quick_roots(objective, problem.cell):
        return None
    for error in ERRORS:
        if (found := Separable(terms, problem.cell, error)).lower >= target:
            return Leaf(found.lower, found.identity)
    return None


def _grown(method: Secants, target: fmpq) -> Tree | None:
    [tree], cuts = method.trees(), method.problem.cuts
    is_joined = max(map(len, connected([cut.slopes for cut in cuts]).values())) == len(
        method.parabolas
    )
    seconds = _SECONDS_JOINED if is_joined else _SECONDS_APART
    while not tree.is_exhausted and tree.spent < seconds and method.incumbent.value >= target:
        tree.step(target)
        if tree.lower is not None and tree.lower >= target:
            return tree
    return None


def _completed(problem: Minimization) -> tuple[Polynomial, list[Term]]:
    """What is left of a quadratic after its squares are completed, one variable at a time."""
    objective, squares = problem.objective, list[Term]()
    may_be_convex = objective.total_degree() == 2 and 1 not in objective.degrees()
    for axis in range(problem.ring.nvars() if may_be_convex else 0):
        if (objective := completed_in(objective, axis, squares)).derivative(axis):
            break
    return objective, squares


def _at_a_corner(objective: Polynomial, cell: Cell, target: fmpq) -> Leaf | None:
    """A variable that is best inside its range goes into a square first, where it can."""
    rest, squares = objective - target, list[Term]()
    while True:
        is_high, slack = _low_corner(rest, cell)
        if slack < ZERO:
            return None
        terms = terms_of(cell.from_corner(is_high).local(rest))
        slopes = [(c, m[0]) for m, c in terms.items() if len(m) == 1 and c < ZERO]
        if sum([c for c, _ in slopes], slack) >= ZERO:  # only the constant can pay for these
            break
        degree, count = rest.total_degree(), len(squares)
        rest = completed_in(rest, min(slopes)[1], squares)
        if len(squares) == count or rest.total_degree() > degree:
            return None
    near = [2 * axis + high for axis, high in enumerate(is_high)]
    if (weights := paid_by_divisors(terms, near)) is None:
        return None
    lower, factors = target + weights.pop((), ZERO), list[Factor](cell.facts)
    reaches = [side.slope * cell.widths[k // 2] for k, side in enumerate(cell.sides)]
    for product, share in weights.items():
        weights[product] = reduce(truediv, map(reaches.__getitem__, product), share)
    for weight, [square] in squares:
        weights[(len(factors),)] = weight
        factors.append(square)
    return Leaf(lower, identity_of(factors, weights))


def _low_corner(objective: Polynomial, cell: Cell) -> tuple[list[bool], fmpq]:
    """From the centre, moves one coordinate at a time to its better end, until none gains."""
    point, size = list(cell.centred.origin), len(cell.lows)
    is_high, value, step, unmoved = [False] * size, ZERO, 0, 0
    while unmoved < size:
        axis = step % size
        ends = cell.lows[axis].value, cell.highs[axis].value
        if step < size:
            point[axis] = ends[0]
            value, unmoved = objective(*point), 0
        point[axis] = ends[not is_high[axis]]
        if (other := objective(*point)) < value:
            value, is_high[axis], unmoved = other, not is_high[axis], 0
        point[axis] = ends[is_high[axis]]
        step, unmoved = step + 1, unmoved + 1
    return is_high, value
