"""Passes a target by the one method that a small problem's shape calls for.

It may be a sum of squares, concave under cuts, separable, or least at a corner. Many typed claims
are of these kinds, and setting up a schedule of all the methods would take longer than the proof.
"""

from collections import defaultdict
from itertools import combinations, pairwise
from math import prod

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Product, identity_of
from certify.proving.proof.terms import Term, identity_from
from certify.proving.search.absorption import completed_in
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Cell
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.methods.secants import Secants
from certify.proving.search.methods.written_squares import as_written
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ZERO
from certify.proving.search.reductions.components import connected
from certify.proving.search.terms import Monomial, Terms, terms_of
from certify.proving.search.tree import Leaf, Tree
from certify.proving.search.univariate import Separable, has_quick_roots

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
    if not problem.cuts and has_quick_roots(objective) and (leaf := _axis_by_axis(problem, target)):
        return leaf
    is_small = not problem.cuts and objective.total_degree() <= _HIGHEST_DEGREE
    return _at_a_corner(objective, problem.cell, target) if is_small else None


def _axis_by_axis(problem: Minimization, target: fmpq) -> Leaf | None:
    """For a sum of polynomials in one variable each."""
    objective = problem.objective
    if max(objective.monomial(0)) < objective.total_degree():  # seen before any term is listed
        return None
    terms = terms_of(objective)
    if any(m and m[0] != m[-1] for m in terms):
        return None
    found = Separable(terms, problem.cell)
    return Leaf(found.lower, found.identity) if found.lower >= target else None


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
    is_high = _low_corner(objective, cell)
    terms = terms_of(cell.from_corner(is_high).local(objective - target))
    if not all(cell.widths) or (shares := _paid_by_divisors(terms)) is None:
        return None
    reaches = [side.slope * cell.widths[k // 2] for k, side in enumerate(cell.sides)]
    lower, weights = target + shares.pop((), ZERO), {}
    for product, share in shares.items():
        sides = tuple(sorted([k ^ is_high[k // 2] for k in product]))
        weights[sides] = share / prod([reaches[k] for k in sides])
    return Leaf(lower, identity_of(cell.facts, weights))


def _low_corner(objective: Polynomial, cell: Cell) -> list[bool]:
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
    return is_high


def _paid_by_divisors(terms: Terms) -> dict[Product, fmpq] | None:
    """Weights on products of t (2·axis) and 1 - t (the next number) that add up to the terms.

    On [0, 1]^n a monomial is at most any of its divisors: x - xyz = x(1 - y) + xy(1 - z). So the
    negative terms can be paid for if there is a flow to them from their positive divisors.
    """
    left = {monomial: c for monomial, c in terms.items() if c > 0}
    flows: dict[Monomial, dict[Monomial, fmpq]] = defaultdict(dict)
    payers = {
        m: [d for k in range(len(m))[::-1] for d in dict.fromkeys(combinations(m, k)) if d in left]
        for m in sorted(terms.keys() - left.keys(), key=lambda m: (len(m), m))
    }

    def shortest_path(start: Monomial) -> list[tuple[Monomial, Monomial]]:
        """Of terms, each with the payer that it takes from the next. The last payer has some left.

        Longer paths could take turns at one narrow edge almost for ever (Edmonds and Karp).
        """
        paths, seen = [(start, list[tuple[Monomial, Monomial]]())], {start}
        for monomial, path in paths:
            for payer in payers[monomial]:
                if left[payer]:
                    return [*path, (monomial, payer)]
            for payer in payers[monomial]:
                others = [m for m, flow in flows[payer].items() if flow and m not in seen]
                seen.update(others)
                paths += [(other, [*path, (monomial, payer)]) for other in others]
        return []

    for monomial in payers:
        owed = -terms[monomial]
        while owed:
            if not (path := shortest_path(monomial)):
                return None
            released = [(other, payer) for (_, payer), (other, _) in pairwise(path)]
            amount = min(owed, left[path[-1][1]], *[flows[d][m] for m, d in released])
            for term, payer in path:
                flows[payer][term] = flows[payer].get(term, ZERO) + amount
            for term, payer in released:
                flows[payer][term] -= amount
            left[path[-1][1]] -= amount
            owed -= amount
    weights = {tuple([2 * axis for axis in monomial]): c for monomial, c in left.items()}
    for payer, flow in flows.items():
        for monomial, amount in flow.items():
            product, rest = [2 * axis for axis in payer], list(monomial)
            for axis in payer:
                rest.remove(axis)
            for axis in rest:
                key = tuple(sorted([*product, 2 * axis + 1]))
                weights[key] = weights.get(key, ZERO) + amount
                product.append(2 * axis)
    return weights
