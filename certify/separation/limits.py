"""How tight a result should be, and what it may cost."""

from dataclasses import dataclass

from certify.search.budget import Budget

SECONDS_PER_TERM = 1e-5
"""To make a term exact and have the kernel check it, with some room for a slow machine."""


@dataclass(frozen=True)
class Limits:
    """The search stops at whichever comes first. The plainest proof is made whatever it costs."""

    tolerance: float
    seconds: float = 60.0
    terms: int = 2_000_000

    def affordable_terms(self, budget: Budget) -> float:
        return min(self.terms, budget.remaining() / SECONDS_PER_TERM)

    @staticmethod
    def proving_seconds(terms: int) -> float:
        return terms * SECONDS_PER_TERM
