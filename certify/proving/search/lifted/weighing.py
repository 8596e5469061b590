"""The best bound that given products and squares can prove, by an exact linear program."""

from collections.abc import Sequence
from math import prod

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Product
from certify.proving.proof.terms import Term, identity_from, square_term
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Frame
from certify.proving.search.solvers.combination import Combinations
from certify.proving.search.tree import Leaf


def solve_exactly(
    objective: Polynomial,
    frame: Frame,
    facts: Sequence[Polynomial],
    products: Sequence[Product],
    budget: Budget,
    squares: Sequence[tuple[Product, Polynomial]] = (),
    shorten: bool = False,
) -> Leaf | None:
    """Each of `squares` is a product of facts, times the square of a form in the frame."""
    local, one = [frame.local(fact) for fact in facts], frame.ring.constant(1)
    candidates = [*((product, one) for product in products), *squares]
    columns = [prod((local[index] for index in p), start=base * base) for p, base in candidates]
    goal, combinations = frame.local(objective), Combinations(columns, budget)
    best = combinations.best(goal)
    if best is None or best.bound is None:
        return None
    terms: list[Term] = []
    weights = combinations.shortest(goal, best) if shorten else best.weights
    for j, weight in sorted(weights.items()):
        own, base = [facts[index] for index in candidates[j][0]], candidates[j][1]
        terms.append((weight, own) if base is one else square_term(weight, frame.lift(base), own))
    return Leaf(best.bound, identity_from(terms))
