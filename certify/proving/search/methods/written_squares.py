"""objective - γ = Σ λ·hint² + Σ μ·fact, where the hints are what the user wrote as squares.

It wins on a polynomial that was typed as a sum of squares, whatever its size and domain.
"""

from certify.kernel.claims import Polynomial
from certify.proving.proof.terms import Term, identity_from, square_term
from certify.proving.search.cell import Frame
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.lifted.weighing import solve_exactly
from certify.proving.search.methods.method import Method
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.terms import polynomial_of, terms_of
from certify.proving.search.tree import Leaf, Tree

_CENTRED_SECONDS = 5 * POLISH_SECONDS  # a descent, and an exact LP with twice the squares
_SECONDS_PER_PAIR = 3e-6  # of hints, in an exact LP
_CENTRED_RATE = 10  # the optimum brings long numbers into it


def as_written(problem: Minimization) -> tuple[Polynomial, list[Term]]:
    """What is left after multiples of the hints' squares that cancel their leading monomials."""
    rest, squares = terms_of(problem.objective), list[Term]()
    listed = [(base, terms_of(base * base)) for base in problem.hints if base]
    # FLINT lists the leading monomial first, and among those of one degree it is the least.
    for base, square in sorted(listed, key=lambda each: (-len(top := next(iter(each[1]))), top)):
        leading = next(iter(square))
        if (weight := rest.get(leading, ZERO) / square[leading]) > 0:
            rest |= {m: rest.get(m, ZERO) - c * weight for m, c in square.items()}
            squares.append(square_term(weight, base))
    return polynomial_of({m: c for m, c in rest.items() if c}, problem.ring), squares


class WrittenSquares(Method):
    def accepts(self) -> bool:
        return bool(self.problem.hints)

    def trees(self) -> list[Tree]:
        program = _SECONDS_PER_PAIR * len(self.problem.hints) ** 2
        return [
            Tree(self._plain, 0),
            Tree(lambda: self._leaf([]), program),
            Tree(self._centred, _CENTRED_SECONDS + _CENTRED_RATE * program),
        ]

    def _plain(self) -> Leaf | None:
        rest, squares = as_written(self.problem)
        return (
            Leaf(rest.leading_coefficient(), identity_from(squares)) if rest.is_constant() else None
        )

    def _centred(self) -> Leaf | None:
        """Adds each hint less its value at the optimum."""
        self.incumbent.polish(self.problem.cell, self.incumbent.start_in(self.problem.cell))
        return self._leaf([hint - hint(*self.incumbent.point) for hint in self.problem.hints])

    def _leaf(self, more: list[Polynomial]) -> Leaf | None:
        problem, size = self.problem, self.problem.ring.nvars()
        facts = [(index,) for index in range(len(problem.facts))]
        squares = [((), hint) for hint in [*problem.hints, *more]]
        frame = Frame(problem.ring, [ZERO] * size, [ONE] * size)
        return solve_exactly(problem.objective, frame, problem.facts, facts, self.budget, squares)
