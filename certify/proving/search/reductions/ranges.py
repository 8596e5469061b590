"""From the linear facts: a point that meets them all, and each variable's range, as lemmas."""

from collections import defaultdict, deque
from dataclasses import replace
from functools import cached_property

from flint import fmpq

from certify.kernel.claims import Point
from certify.kernel.proofs import Lemma
from certify.proving.proof.terms import Term, identity_from, multiplied_out
from certify.proving.search.cell import Side
from certify.proving.search.linear import Linear
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.reductions.reduction import EmptyDomain, Reduction
from certify.proving.search.solvers.polyhedron import NoPoint, Polyhedron

_LONG, _SHORT = 64, 4  # variables: a long cut is halved until it is short


class FindRanges(Reduction):
    def accepts(self) -> bool:
        return not self.problem.inside and bool(self.problem.facts or self.problem.ring.nvars())

    def apply(self) -> Minimization:
        problem = self.problem
        self._sides: dict[int, dict[int, Side]] = {1: {}, -1: {}}  # lows and highs, by slope
        for fact in problem.linear_facts:
            if len(fact.slopes) == 1:
                self._tighten(fact)
            elif not fact.slopes and fact.constant < 0:
                raise EmptyDomain(identity_from([(-1 / fact.constant, [fact.polynomial])]))
        axes, cuts = range(problem.ring.nvars()), [cut.polynomial for cut in problem.cuts]
        stated = [sides[i].fact for i in axes for sides in self._sides.values() if i in sides]
        self._facts = facts = stated + cuts
        inside = self._feasible_point()
        if cuts:
            self._imply_missing_sides()
        lows, highs = self._sides.values()
        facts = facts + problem.nonlinear_facts
        return replace(problem, facts=facts, lows=lows, highs=highs, inside=inside)

    @cached_property
    def _polyhedron(self) -> Polyhedron:
        return Polyhedron(self._facts, self.budget)

    def _tighten(self, fact: Linear, is_implied: bool = False) -> None:
        [(variable, slope)] = fact.slopes.items()
        sign, side = 1 if slope > 0 else -1, Side.of(fact, is_implied)
        known, facing = self._sides[sign].get(variable), self._sides[-sign].get(variable)
        if facing and (overlap := (side.value - facing.value) * sign) > 0:
            terms = [(1 / (overlap * each.slope), [each.fact]) for each in (facing, side)]
            raise EmptyDomain(identity_from(terms))
        if not known or (side.value - known.value) * sign > 0:
            self._sides[sign][variable] = side

    def _feasible_point(self) -> Point:
        ring = self.problem.ring
        sides = map((self._sides[-1] | self._sides[1]).get, range(ring.nvars()))
        point = tuple([side.value if side else ZERO for side in sides])
        if all(cut.at(point) >= 0 for cut in self.problem.cuts):
            return point
        try:
            found = self._polyhedron.minimum(ring.constant(0))
        except NoPoint as none:
            raise EmptyDomain(identity_from(self._polyhedron.terms(none.weights))) from None
        assert found is not None
        return tuple(found.point)

    @cached_property
    def _cuts_of(self) -> dict[int, list[Linear]]:
        cuts = defaultdict(list)
        for whole in self.problem.cuts:
            for cut in self._halved(whole, _LONG):
                for variable in cut.slopes:
                    cuts[variable].append(cut)
        return dict(sorted(cuts.items()))

    def _halved(self, cut: Linear, longest: int) -> list[Linear]:
        """Short cuts that give each variable the same bound, with lemmas of near linear size."""
        if len(cut.slopes) <= longest:
            return [cut]
        signs = {variable: 1 if slope > 0 else -1 for variable, slope in cut.slopes.items()}
        is_wanted = any(v not in self._sides[sign] for v, sign in signs.items())
        if not (is_wanted and all(v in self._sides[-sign] for v, sign in signs.items())):
            return [cut]
        terms: list[Term] = [
            (abs(cut.slopes[v]) / self._sides[-sign][v].slope, [self._sides[-sign][v].fact])
            for v, sign in signs.items()
        ]
        pieces = []
        for half in (terms[::2], terms[1::2]):
            half.append((ONE, [cut.polynomial]))
            piece = multiplied_out(half, self.problem.ring)
            self.lemmas.append(Lemma(piece, identity_from(half)))
            pieces += self._halved(Linear.of(piece), _SHORT)
        return pieces

    def _imply_missing_sides(self) -> None:
        """From single cuts as far as that goes, which is all along a chain; and then by LP."""
        ends = [(variable, sign) for variable in self._cuts_of for sign in (1, -1)]
        pending = deque(ends)
        while pending:
            self.budget.check()
            variable, sign = pending.popleft()
            if variable in self._sides[sign]:
                continue
            cuts = self._cuts_of[variable]
            if found := [bound for cut in cuts if (bound := self._from_cut(cut, variable, sign))]:
                self._imply(variable, sign, *max(found, key=lambda bound: bound[0]))
                pairs = (cut.slopes for cut in cuts if len(cut.slopes) == 2)
                pending += [(other, s) for pair in pairs for other in pair for s in (1, -1)]
        if self.problem.objective.total_degree() == 1 and not self.problem.nonlinear_facts:
            return  # the whole problem is a single LP
        for variable, sign in ends:
            if variable in self._sides[sign] or self._is_evidently_free(variable, sign):
                continue
            if least := self._polyhedron.minimum(self.problem.ring.gen(variable) * sign):
                self._imply(variable, sign, least.bound, self._polyhedron.terms(least.weights))

    def _is_evidently_free(self, variable: int, sign: int) -> bool:
        """Whether each cut in the way of this end has another variable that can make up for it."""
        cuts = (cut for cut in self._cuts_of[variable] if cut.slopes[variable] * sign > 0)
        return all(any(v != variable and v in self._slack for v in cut.slopes) for cut in cuts)

    @cached_property
    def _slack(self) -> set[int]:
        """The variables that can move one way for ever, to the good of all their cuts."""
        return {
            variable
            for variable, cuts in self._cuts_of.items()
            for sign in (1, -1)
            if variable not in self._sides[-sign]
            and all(cut.slopes[variable] * sign > 0 for cut in cuts)
        }

    def _imply(self, variable: int, sign: int, bound: fmpq, terms: list[Term]) -> None:
        fact = self.problem.ring.gen(variable) * sign - bound
        self.lemmas.append(Lemma(fact, identity_from(terms)))
        self._tighten(Linear.of(fact), is_implied=True)

    def _from_cut(self, cut: Linear, variable: int, sign: int) -> tuple[fmpq, list[Term]] | None:
        """A bound on sign·x from one cut and the ranges of its other variables."""
        if (scale := cut.slopes[variable] * sign) < 0:
            return None
        greatest, terms = cut.constant, [(1 / scale, [cut.polynomial])]
        for other, slope in cut.slopes.items():
            if other != variable:
                side = self._sides[-1 if slope > 0 else 1].get(other)
                # Several implied sides are seldom met at once, so an LP would do much better.
                if not side or (side.is_implied and len(cut.slopes) > 2):
                    return None
                greatest += side.value * slope
                terms.append((abs(slope) / (side.slope * scale), [side.fact]))
        return -greatest / scale, list(terms)
