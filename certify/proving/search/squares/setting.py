"""An inequality to be proved, and the facts that it may use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from certify.kernel.claims import Definition, Fact, Polynomial, Ring
from certify.kernel.formulas import meaning_of
from certify.kernel.proofs import Permutation
from certify.kernel.scope import Scope
from certify.proving.search.budget import Budget
from certify.proving.search.linear import variables_of
from certify.proving.search.squares.frame import Coordinates
from certify.proving.search.squares.samples import Samples
from certify.proving.search.squares.symmetry import symmetries


@dataclass(frozen=True, eq=False)
class Setting:
    """Every fact is known to the kernel wherever a proof from this setting is put.

    `names` are the defined variables that are still in play, by position, and their facts are among
    `facts`. `definitions` are all of the claim's, which a permutation should carry along.
    """

    ring: Ring
    variables: tuple[int, ...]
    facts: tuple[Fact, ...]
    budget: Budget
    names: Mapping[int, Definition] = field(default_factory=dict)
    definitions: Mapping[int, Definition] = field(default_factory=dict)
    integers: frozenset[int] = frozenset()

    def signed(self, *signs: str) -> list[Polynomial]:
        return [polynomial for polynomial, sign in self.facts if sign in signs]

    @cached_property
    def nonnegative(self) -> list[Polynomial]:
        return self.signed(">=", ">")

    @cached_property
    def equalities(self) -> list[Polynomial]:
        return self.signed("=")

    @cached_property
    def nonzero(self) -> list[Polynomial]:
        return self.signed(">", "!=")

    def is_nonzero(self, polynomial: Polynomial) -> bool:
        return polynomial in self.nonzero or -polynomial in self.nonzero

    def facts_of(self, name: int) -> tuple[Fact, ...]:
        return meaning_of(self.names[name], self.ring.gen(name)).facts

    @cached_property
    def constraints(self) -> list[Fact]:
        """The facts that do not merely define a name."""
        defining = [fact for name in self.names for fact in self.facts_of(name)]
        return [fact for fact in self.facts if fact not in defining]

    @cached_property
    def frame(self) -> Coordinates:
        return Coordinates(self.ring, self.variables, self.nonnegative, self.names)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.frame, self.facts, self.constraints, self.integers, self.budget)

    def knowing(self, *facts: Fact) -> "Setting":
        new = [fact for fact in facts if fact not in self.facts]
        return replace(self, facts=(*self.facts, *new)) if new else self

    def keeping(self, facts: Iterable[Fact]) -> "Setting":
        kept = tuple(facts)
        return self if kept == self.facts else replace(self, facts=kept)

    def without(self, variables: Iterable[int]) -> "Setting":
        """Forgets these variables, the names defined in them, and every fact about those."""
        if not (gone := set(variables)):
            return self
        for name, definition in sorted(self.names.items()):
            if name not in gone and any(
                gone.intersection(variables_of(p)) for p in definition.arguments
            ):
                gone.add(name)
        return replace(
            self,
            variables=tuple(v for v in self.variables if v not in gone),
            facts=tuple(f for f in self.facts if gone.isdisjoint(variables_of(f.polynomial))),
            names={name: d for name, d in self.names.items() if name not in gone},
            integers=self.integers - gone,
        )

    def needed_for(self, *polynomials: Polynomial) -> set[int]:
        """Their variables, and those in which these are defined."""
        needed = {v for polynomial in polynomials for v in variables_of(polynomial)}
        for name in sorted(self.names, reverse=True):
            if name in needed:
                needed.update(v for p in self.names[name].arguments for v in variables_of(p))
        return needed


@dataclass(frozen=True, eq=False)
class Inequality:
    """goal >= 0, or goal > 0. `scope` is the kernel's own, unless a reduction has added to it."""

    goal: Polynomial
    setting: Setting
    strict: bool = False
    scope: Scope | None = None

    def is_whole_scope(self, facts: Sequence[Fact]) -> bool:
        """Whether the kernel knows just these facts, so that no lemma need be given them."""
        if self.scope is None or self.scope.integers:
            return False
        return len(facts) == len(self.scope.domain) and all(f in facts for f in self.scope.domain)

    @property
    def fact(self) -> Fact:
        return Fact(self.goal, ">" if self.strict else ">=")

    @cached_property
    def group(self) -> list[Permutation]:
        """The permutations that keep the goal and every fact but those with `!=`."""
        facts = [fact for fact in self.setting.facts if fact.sign != "!="]
        setting = self.setting
        return symmetries(self.goal, facts, setting.variables, setting.names, setting.definitions)

    def within(self, setting: Setting) -> "Inequality":
        return Inequality(self.goal, setting, self.strict)

    def seems_true(self) -> bool:
        return self.setting.samples.least(self.goal) >= int(self.strict)
