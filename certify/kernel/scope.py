"""What is known at one place in a proof."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from certify.kernel.claims import Fact, Polynomial

_FEW = 32  # a list this short is searched as soon as a hint is looked up


class Scope(NamedTuple):
    """It is immutable, so no branch of a proof leaks into another.

    Every step shows its goal at each point of the `domain` whose `integers` are whole, and all the
    facts hold at those points. An equality is also non-negative; a positive fact is also non-zero.
    """

    integers: frozenset[int] = frozenset()
    domain: tuple[Fact, ...] = ()  # hypotheses, definitions, and the cases taken on the way here
    nonnegative: tuple[Polynomial, ...] = ()
    zero: tuple[Polynomial, ...] = ()
    nonzero: tuple[Polynomial, ...] = ()
    # How far from the end of a long list an object was last found. Branches share and overwrite
    # these, and ids are reused, so they say only where to look first.
    hints: dict[tuple[str, int], int] | None = None

    def knowing(self, facts: Sequence[Fact]) -> "Scope":
        return Scope(
            self.integers,
            self.domain,
            tuple([p for p, sign in facts if sign in (">=", ">", "=")]) + self.nonnegative,
            tuple([p for p, sign in facts if sign == "="]) + self.zero,
            tuple([p for p, sign in facts if sign in (">", "!=")]) + self.nonzero,
            {} if self.hints is None else self.hints,
        )

    def assuming(self, facts: Sequence[Fact]) -> "Scope":
        return self._replace(domain=(*self.domain, *facts)).knowing(facts)

    def knows(self, fact: Fact) -> bool:
        p, sign = fact
        if sign == ">":
            return self.knows(Fact(p, ">=")) and self.knows(Fact(p, "!="))
        if sign == "!=":
            return self._finds(p, sign, self.nonzero) or -p in self.nonzero
        return self._finds(p, sign, self.zero if sign == "=" else self.nonnegative)

    def unsigned(self, polynomials: Iterable[Polynomial]) -> Iterator[Polynomial]:
        """Those that are not known to be non-negative."""
        if len(self.nonnegative) <= _FEW:
            return filterfalse(self.nonnegative.__contains__, polynomials)
        return (p for p in polynomials if not self._finds(p, ">=", self.nonnegative))

    def _finds(self, p: Polynomial, sign: str, known: tuple[Polynomial, ...]) -> bool:
        if len(known) <= _FEW or self.hints is None:
            return p in known
        distance = self.hints.get((sign, id(p)), 1)
        if distance > len(known) or known[-distance] != p:
            try:
                self.hints[sign, id(p)] = len(known) - known.index(p)
            except ValueError:
                return False
        return True

    def facts(self) -> Iterable[Fact]:
        yield from (Fact(p, ">=") for p in self.nonnegative)
        yield from (Fact(p, "=") for p in self.zero)
        yield from (Fact(p, "!=") for p in self.nonzero)
