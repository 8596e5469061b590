"""What a method is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from certify.proving.search.budget import Budget
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.problem import Minimization
from certify.proving.search.tree import Tree


@dataclass(eq=False)
class Method(ABC):
    """A way to bound `problem`, which is reduced and connected. It offers points to `incumbent`.

    Any constraint may be left unused. No method can make a false proof: the kernel checks it.
    """

    problem: Minimization
    incumbent: Incumbent
    budget: Budget

    delay: ClassVar[float] = 0.0
    """The nominal seconds that cheaper methods get before this one is even costed."""
    finishing_rate: ClassVar[float] = 1.0
    """What a term takes to make exact, check and write, as a multiple of `SECONDS_PER_TERM`."""
    is_fallback: ClassVar[bool] = False
    """Whether it is quick enough to be run when time is up and there is no bound yet."""
    is_exact_only: ClassVar[bool] = False
    """Whether, on a box, it is kept for aims that leave next to no slack."""
    is_paced: ClassVar[bool] = False
    """Whether its splits gain digits steadily, so that the first ones foretell the work left."""
    may_shorten: ClassVar[bool] = True
    """Whether it is worth a try, once there is a proof, for a shorter one."""
    proves: ClassVar[bool] = True
    """False if its bounds hold on a made-up box only, so that it serves just to find points."""
    longest_unboxed_step: ClassVar[float] = 1.0
    """With no box there may be no bound, and the user should hear that soon."""
    needs_polyhedron: ClassVar[bool] = True
    """Whether it is of use only where linear inequalities are all the constraints."""

    def accepts(self) -> bool:
        return self.problem.is_boxed

    @abstractmethod
    def trees(self) -> list[Tree]:
        """One for each variant, with its root's foreseen cost. Work waits for the first step."""
