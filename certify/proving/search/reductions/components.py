"""The last reduction: to components that share no variable, each in a small ring of its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from flint import fmpq

from certify.kernel.claims import Point, Polynomial, ring_of
from certify.kernel.proofs import Lemma, Proof
from certify.proving.proof.building import substituted
from certify.proving.proof.terms import Term, identity_from
from certify.proving.search.cell import Side
from certify.proving.search.linear import variables_of
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE
from certify.proving.search.terms import Terms, connected, polynomial_of, renumbered, terms_of

_FEW_PAIRS = 1000  # of a component's variable and the whole problem's


class Components:
    """The objectives of `problems` add up to the whole one, less `constant`."""

    def __init__(self, whole: Minimization) -> None:
        self._whole, self._names = whole, whole.ring.names()
        self.constant = whole.objective[(0,) * whole.ring.nvars()]
        terms = terms_of(whole.objective - self.constant)
        # `inside` may break these, so they need a search even where the objective is not involved.
        curved = list(map(variables_of, [*whole.nonlinear_facts, *whole.equalities]))
        searched = [*terms, *curved, *({i} for i in whole.integers)]
        self._group_of = connected([*searched, *(cut.slopes for cut in whole.cuts)])
        firsts = {self._group_of[min(link)][0] for link in searched}
        self._groups = [self._group_of[first] for first in sorted(firsts)]
        if [len(group) for group in self._groups] == [whole.ring.nvars()]:
            self.problems = [replace(whole, objective=whole.objective - self.constant)]
            return
        objectives: dict[tuple[int, ...], Terms] = defaultdict(dict)
        for monomial, coefficient in terms.items():
            objectives[self._group_of[monomial[0]]][monomial] = coefficient
        others = [*(cut.polynomial for cut in whole.cuts), *whole.nonlinear_facts]
        lists = list(map(self._by_group, (others, whole.equalities, whole.hints)))
        self.problems = [
            self._restricted(group, objectives[group], [each[group] for each in lists])
            for group in self._groups
        ]

    def _by_group(self, polynomials: Sequence[Polynomial]) -> dict[tuple[int, ...], list[Terms]]:
        found = defaultdict(list)
        for terms in map(terms_of, polynomials):
            homes = {
                self._group_of.get(variable, ()) for monomial in terms for variable in monomial
            }
            if len(homes) == 1:
                found[homes.pop()].append(terms)
        return found

    def _restricted(
        self, group: tuple[int, ...], objective: Terms, lists: list[list[Terms]]
    ) -> Minimization:
        whole = self._whole
        names, places = self._names, {variable: axis for axis, variable in enumerate(group)}
        ring = ring_of([names[variable] for variable in group])

        def polynomial(terms: Terms) -> Polynomial:
            return polynomial_of(renumbered(terms, places), ring)

        def sides(sign: int) -> dict[int, Side]:
            return {
                axis: Side(
                    side.value,
                    (ring.gen(axis) - side.value) * (side.slope * sign),
                    side.slope,
                    side.is_implied,
                )
                for axis, variable in enumerate(group)
                if (side := (whole.lows if sign > 0 else whole.highs).get(variable))
            }

        facts, equalities, hints = (list(map(polynomial, each)) for each in lists)
        lows, highs = sides(1), sides(-1)
        ends = (each.get(axis) for axis in range(len(group)) for each in (lows, highs))
        facts[:0] = [side.fact for side in ends if side and not side.is_implied]
        integers = frozenset(axis for axis, v in enumerate(group) if v in whole.integers)
        inside = tuple(whole.inside[variable] for variable in group)
        return Minimization(
            polynomial(objective),
            facts,
            equalities,
            integers,
            hints,
            lows,
            highs,
            inside,
            is_for_squares=whole.is_for_squares,
        )

    def invert_point(self, points: Iterable[Sequence[fmpq]]) -> Point:
        pairs = zip(self._groups, points, strict=True)
        known = {v: x for group, point in pairs for v, x in zip(group, point, strict=True)}
        return tuple(known.get(variable, x) for variable, x in enumerate(self._whole.inside))

    def lifted(self, index: int, proof: Proof) -> Proof:
        """One component's proof, in the whole ring."""
        ring = self._whole.ring
        if self.problems[index].ring is ring:
            return proof
        group = self._groups[index]
        return substituted(proof, list(map(ring.gen, group)), ring, partial(self._widened, group))

    def _widened(self, group: tuple[int, ...], polynomial: Polynomial) -> Polynomial:
        """FLINT's substitution takes the product of the two rings' widths, on every call."""
        ring = self._whole.ring
        if polynomial.context() is ring:
            return polynomial
        if len(group) * ring.nvars() <= _FEW_PAIRS:
            return polynomial.compose(*map(ring.gen, group), ctx=ring)
        return polynomial_of(renumbered(terms_of(polynomial), group), ring)

    def invert(self, lower: fmpq, bounds: Sequence[fmpq], proofs: Sequence[Proof]) -> list[Lemma]:
        """Steps that end in objective - lower, from a proof of each component's bound."""
        parts = enumerate(zip(self._groups, self.problems, bounds, proofs, strict=True))
        steps = [
            Lemma(self._widened(group, own.objective - bound), self.lifted(index, proof))
            for index, (group, own, bound, proof) in parts
        ]
        spare = sum(bounds, self.constant) - lower
        if len(steps) == 1 and not spare:
            return steps
        terms: list[Term] = [(spare, []), *((ONE, [step.nonnegative]) for step in steps)]
        return [*steps, Lemma(self._whole.objective - lower, identity_from(terms))]
