"""objective - γ = Σ λ·hint² + Σ μ·fact, where the hints are what the user wrote as squares.

It wins on a polynomial that was typed as a sum of squares, whatever its size and domain.
"""

from certify.kernel.claims import Polynomial
from certify.proving.search.cell import Frame
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.lifted.weighing import solve_exactly
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.tree import Leaf, Tree

_CENTRED_SECONDS = 5 * POLISH_SECONDS  # a descent, and an exact LP with twice the squares
_SECONDS_PER_PAIR = 3e-5  # of hints: the optimum brings long numbers into that LP


class WrittenSquares(Method):
    def accepts(self) -> bool:
        return bool(self.problem.hints)

    def trees(self) -> list[Tree]:
        centred = _CENTRED_SECONDS + _SECONDS_PER_PAIR * len(self.problem.hints) ** 2
        return [Tree(lambda: self._leaf([]), 0), Tree(self._centred, centred)]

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
