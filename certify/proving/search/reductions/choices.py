"""A variable that takes one of two values lies between them. Its other ranges often follow."""

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Lemma, Multiple, Square
from certify.proving.proof.terms import identity_from
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ZERO
from certify.proving.search.reductions.reduction import Reduction
from certify.proving.search.terms import terms_of, variables_in


class BoundChoices(Reduction):
    """If (x - a)(x - b) = 0 and a < b, then x - a = (x - a)² / (b - a), and so for b - x."""

    def accepts(self) -> bool:
        problem = self.problem
        choices = [h for h in problem.equalities if len(h) <= 3 and h.total_degree() == 2]
        if problem.inside or not choices:
            return False
        singles = (fact.slopes for fact in problem.linear_facts if len(fact.slopes) == 1)
        known = {(axis, slope > 0) for slopes in singles for axis, slope in slopes.items()}
        for equality in choices:
            if found := _roots(equality):
                axis, low, high = found
                x, ring = problem.ring.gen(axis), problem.ring
                times = ring.constant(1 / equality.leading_coefficient() / (low - high))
                for is_low, side in ((True, x - low), (False, high - x)):
                    if (axis, is_low) not in known:
                        square = (1 / (high - low), [Square(side)])
                        proof = identity_from([square], [Multiple(equality, times)])
                        self.lemmas.append(Lemma(side, proof))
        return bool(self.lemmas)

    def apply(self) -> Minimization:
        return self.problem.with_facts([lemma.nonnegative for lemma in self.lemmas])


def _roots(quadratic: Polynomial) -> tuple[int, fmpq, fmpq] | None:
    """Its one variable, and its two roots, if they are rational."""
    terms = terms_of(quadratic)
    axis, *others = variables_in(terms)
    if others:
        return None
    middle = -terms.get((axis,), ZERO) / terms[axis, axis] / 2
    square = middle**2 - terms.get((), ZERO) / terms[axis, axis]
    if square <= 0 or not (square.p.is_square() and square.q.is_square()):
        return None
    radius = fmpq(square.p.isqrt(), square.q.isqrt())
    return axis, middle - radius, middle + radius
