"""Linear equalities are solved for variables, and come back in the proof as multiples."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from certify.kernel.claims import Point, Polynomial
from certify.kernel.proofs import Identity, Lemma, Multiple, Square
from certify.proving.proof.terms import Term, identity_from
from certify.proving.search.linear import Linear, substitute, variables_of
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.reductions.reduction import EmptyDomain, Reduction
from certify.proving.search.reductions.wide import is_too_wide

_Equality = tuple[Polynomial, Polynomial | None]
"""One that is stated; or a fact, and another fact that is a negative multiple of it."""


class EliminateEqualities(Reduction):
    @cached_property
    def _equalities(self) -> list[_Equality]:
        return [(h, None) for h in self.problem.equalities if self._can_solve(h)]

    def _can_solve(self, equality: Polynomial) -> bool:
        """What is put in the place of an integer variable would not be known to be whole."""
        variables = variables_of(equality)
        is_wanted = len(variables) <= 1 or self._solves_all
        return is_wanted and equality.total_degree() <= 1 and not self.problem.integers & variables

    @cached_property
    def _solves_all(self) -> bool:
        """Beside nonlinear constraints they are kept: solving them would weaken the products."""
        rows = (*self.problem.facts, *self.problem.equalities)
        return all(row.total_degree() <= 1 for row in rows)

    def accepts(self) -> bool:
        return bool(self._equalities)

    def apply(self) -> Minimization:
        problem = self.problem
        self._elimination = Elimination(problem.objective)
        for equality, opposite in self._equalities:
            self.budget.check()
            # Opposite facts come from a domain with a point in it, so only stated ones clash.
            if constant := self._elimination.add(equality, opposite):
                earlier = self._elimination.identity([], equality / constant - 1).multiples
                clash = Multiple(equality, problem.ring.constant(-1 / constant))
                raise EmptyDomain(identity_from([], (*earlier, clash)))
        facts, equalities = list(problem.facts), []
        for equality in (h for h in problem.equalities if not self._can_solve(h)):
            if (reduced := self.reduce(equality)) != equality:
                same = self._elimination.identity([], reduced - equality)
                multiples = (*same.multiples, Multiple(equality, problem.ring.constant(1)))
                self.lemmas.append(Lemma(reduced, replace(same, multiples=multiples), "="))
            equalities += [reduced] if reduced else []
        objective, *hints = map(self.reduce, [problem.objective, *problem.hints])
        facts = list(map(self._reduced_fact, facts))
        return Minimization(objective, facts, equalities, problem.integers, hints)

    def _reduced_fact(self, fact: Polynomial) -> Polynomial:
        self.budget.check()
        if (reduced := self.reduce(fact)) != fact:
            self.lemmas.append(self._equal(reduced, fact))
        return reduced

    def _equal(self, goal: Polynomial, known: Polynomial) -> Lemma:
        return Lemma(goal, self._elimination.identity([(ONE, [known])], goal - known))

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        return self._elimination.reduce(polynomial)

    def invert_point(self, point: Point) -> Point:
        images, solved = self._elimination.images, self._elimination.solved
        return tuple(images[i](*point) if i in solved else x for i, x in enumerate(point))

    def invert(self, goal: Polynomial, steps: list[Lemma]) -> list[Lemma]:
        reduced = steps[-1].nonnegative
        return [*self.lemmas, *steps, *([self._equal(goal, reduced)] if goal != reduced else [])]


class EliminateForRanges(EliminateEqualities):
    """As a last resort: the ranges that several equalities imply together are then found."""

    @cached_property
    def _solves_all(self) -> bool:
        return not self.problem.is_boxed


class EliminateOpposites(EliminateEqualities):
    """Two facts that face each other across one plane, such as x <= 3 and 2x >= 6."""

    @cached_property
    def _equalities(self) -> list[_Equality]:
        problem = self.problem
        pairs: list[_Equality] = [
            (low.fact, problem.highs[axis].fact)
            for axis, low in problem.lows.items()
            if problem.width(axis) == 0
        ]
        seen: dict[tuple[int, ...], list[Linear]] = defaultdict(list)
        for cut in problem.cuts:
            seen[tuple(cut.slopes)].append(cut)
        for alike in seen.values():
            pairs += _facing(alike, problem.objective) if len(alike) > 1 else []
        # A lemma can say that an equality stays one only if it changes by multiples of others.
        held = frozenset[int]().union(*map(variables_of, problem.equalities))
        return [p for p in pairs if self._can_solve(p[0]) and not held & variables_of(p[0])]


def _facing(cuts: list[Linear], objective: Polynomial) -> list[_Equality]:
    pairs, seen = list[_Equality](), dict[tuple[str, bool], Polynomial]()
    for cut in cuts:
        leading = cut.polynomial.leading_coefficient()
        plane = str((cut.polynomial / leading).coeffs())  # fractions are slow to hash
        seen[plane, leading > 0] = cut.polynomial
        if (plane, leading < 0) in seen and not is_too_wide(cut.polynomial, objective):
            pairs.append((cut.polynomial, seen[plane, leading < 0]))
    return pairs


@dataclass(frozen=True)
class _Pivot:
    reduced: Polynomial  # the equality, with earlier pivots eliminated
    origin: dict[int, fmpq]  # `reduced` as a combination of the equalities


class Elimination:
    """Gaussian elimination with a record. It solves for what the objective uses least."""

    def __init__(self, objective: Polynomial) -> None:
        self._degrees, self._ring = objective.degrees(), objective.context()
        self._equalities: list[_Equality] = []
        self.solved: dict[int, _Pivot] = {}
        self.images = list(self._ring.gens())

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        is_touched = not variables_of(polynomial).isdisjoint(self.solved)
        return substitute(polynomial, self.images) if is_touched else polynomial

    def add(self, equality: Polynomial, opposite: Polynomial | None = None) -> fmpq:
        """Returns the constant that a dependent equality reduces to, which had better be 0."""
        origin = {index: -q.leading_coefficient() for index, q in self._quotients(equality).items()}
        origin[len(self._equalities)] = ONE
        self._equalities.append((equality, opposite))
        reduced = Linear.of(self.reduce(equality))
        if not reduced.slopes:
            return reduced.constant
        variable = min(reduced.slopes, key=lambda i: (self._degrees[i], -i))
        self.solved[variable] = _Pivot(reduced.polynomial, origin)
        for index in self.solved:
            self.images[index] = self._divide(self.images[index], variable)[1]
        return ZERO

    def identity(self, terms: Iterable[Term], remainder: Polynomial) -> Identity:
        """The terms plus the remainder, which vanishes by the equalities."""
        listed, multiples = list(terms), []
        for index, times in self._quotients(remainder).items():
            equality, opposite = self._equalities[index]
            if opposite is None:
                multiples.append(Multiple(equality, times))
                continue
            flip = -equality.leading_coefficient() / opposite.leading_coefficient()
            if not times.is_constant():  # 4q = (q + 1)^2 - (q - 1)^2
                listed.append((ONE / 4, [equality, Square(times + 1)]))
                listed.append((flip / 4, [opposite, Square(times - 1)]))
            elif (constant := times.leading_coefficient()) > 0:
                listed.append((constant, [equality]))
            else:
                listed.append((-constant * flip, [opposite]))
        return identity_from(listed, multiples)

    def _quotients(self, polynomial: Polynomial) -> dict[int, Polynomial]:
        """Multipliers of the equalities that take the polynomial to its reduced form."""
        quotients: dict[int, Polynomial] = {}
        for variable, pivot in self.solved.items():
            quotient, polynomial = self._divide(polynomial, variable)
            for index, weight in pivot.origin.items() if quotient else ():
                quotients[index] = quotient * weight + quotients.get(index, 0)
        return {index: q for index, q in quotients.items() if not q.is_zero()}

    def _divide(self, polynomial: Polynomial, variable: int) -> tuple[Polynomial, Polynomial]:
        if (slope := polynomial.derivative(variable)).is_zero():
            return slope, polynomial
        equality, images = self.solved[variable].reduced, list(self._ring.gens())
        images[variable] -= equality / equality.derivative(variable)
        remainder = substitute(polynomial, images)
        return (polynomial - remainder) / equality, remainder
