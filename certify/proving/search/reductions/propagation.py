"""Ranges for the variables that only nonlinear constraints bound, each proved as a lemma."""

from dataclasses import replace
from functools import cached_property
from math import isfinite

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial, text_of
from certify.kernel.limits import total
from certify.kernel.proofs import Empty, Lemma, Multiple, Proof, Split, Square
from certify.proving.proof.building import Factor, Product, identity_of
from certify.proving.proof.terms import Term, identity_from
from certify.proving.search.absorption import (
    absorb,
    coefficients_in,
    completed_in,
    crude_bound,
    without_unbounded,
)
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Side
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.lifted.branching import whole_side
from certify.proving.search.points.system import to_float
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO, simplest_between
from certify.proving.search.reductions.assembly import assemble, cites
from certify.proving.search.reductions.reduction import Reduction
from certify.proving.search.terms import Terms, connected, polynomial_of, terms_of, variables_in
from certify.support.exact import to_fmpq

_SPARE = fmpq(1, 16)  # of a range, given away for a short number: later programs win it back
_WIDEST = 4  # unbounded variables in a fact; a longer sum is halved first, to stay near linear
_FAR, _NEARER = 1000, 16  # a side's size, and how many times smaller a better one is
_HIGHEST_DEGREE = 40  # completing squares in more makes numbers with thousands of digits


class Propagation:
    """Adds to `sides` whatever is missing and follows from one fact, until nothing does."""

    def __init__(self, problem: Minimization, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        self.sides = {2 * axis: side for axis, side in problem.lows.items()}
        self.sides |= {2 * axis + 1: side for axis, side in problem.highs.items()}
        self.lemmas: list[Lemma] = []
        self.found: list[Polynomial] = []
        self._facts = [*(cut.polynomial for cut in problem.cuts), *problem.nonlinear_facts]

    @cached_property
    def _known(self) -> dict[str, Polynomial]:
        return {text_of(_varying(fact)): fact for fact in self._facts}

    def run(self, *more: Polynomial) -> None:
        facts, ring = [*more, *self._facts], self._problem.ring
        for equality in self._problem.equalities:
            negated = identity_from([], [Multiple(equality, ring.constant(-1))])
            self.lemmas.append(Lemma(-equality, negated))
            facts += [equality, -equality]
        # Each is looked at again only once fewer of its variables' sides are missing.
        pending = [(fact, variables_in(terms_of(fact)), 0) for fact in facts]
        is_moving = True
        while is_moving:
            waiting, count = [], len(self.found)
            for fact, axes, tried in pending:
                if (missing := len(self._missing(axes))) and missing != tried:
                    self._budget.check()
                    self._use(fact, axes)
                if missing:
                    waiting.append((fact, axes, missing))
            pending, is_moving = waiting, len(self.found) > count

    def _missing(self, axes: list[int]) -> list[int]:
        return [k for axis in axes for k in (2 * axis, 2 * axis + 1) if k not in self.sides]

    def _use(self, fact: Polynomial, axes: list[int]) -> None:
        unbounded = sorted({k // 2 for k in self._missing(axes)})
        if fact.total_degree() > _HIGHEST_DEGREE:
            return
        terms = terms_of(fact)
        if terms.get((), ZERO) > 0 and all(m[:1] * 2 == m and c < 0 for m, c in terms.items() if m):
            self._use_ball(fact, terms.pop(()), [(m[0], -c) for m, c in terms.items()])
            return
        if len(unbounded) > _WIDEST and (halves := _halves(fact)):
            for own, other in (halves, halves[::-1]):
                if found := crude_bound(-other, self.sides):
                    lemma = own - found[0]
                    self.lemmas.append(Lemma(lemma, identity_from([(ONE, [fact]), *found[1]])))
                    self._use(lemma, variables_in(terms_of(own)))
            return
        for axis in unbounded:
            self._budget.check()
            squares: list[Term] = []
            rest = without_unbounded(-fact, self.sides, squares, 0, kept=axis)
            for index in self._missing([axis]):
                self._bound(rest, [(ONE, [fact]), *squares], axis, -1 if index % 2 else 1)

    def _use_ball(self, fact: Polynomial, size: fmpq, weights: list[tuple[int, fmpq]]) -> None:
        """For size - Σ weight·x², the commonest wide fact, with none of the general search."""
        ring = fact.context()
        squares: list[Factor] = [Square(ring.gen(axis)) for axis, _ in weights]
        if len(weights) > _WIDEST:
            for parity in (0, 1):
                own = weights[parity::2]
                half = size - polynomial_of({(axis, axis): a for axis, a in own}, ring)
                others: dict[Product, fmpq] = {
                    (k,): a for k, (_, a) in enumerate(weights) if k % 2 != parity
                }
                self.lemmas.append(
                    Lemma(half, identity_of([*squares, fact], {**others, (len(squares),): ONE}))
                )
                self._use_ball(half, size, own)
            return
        for place, (axis, own_weight) in enumerate(weights):
            radius = to_fmpq(to_float(size / own_weight) ** 0.5 * (1 - 1e-12)) or ONE
            end = simplest_between(radius, radius * (1 + _SPARE))
            end = max(end, (size / own_weight / end + end) / 2)  # so that end² >= size / weight
            parts = {(k,): a for k, (_, a) in enumerate(weights)} | {(len(weights),): ONE}
            scaled: dict[Product, fmpq] = {p: a / (2 * own_weight * end) for p, a in parts.items()}
            scaled[()] = (end - size / own_weight / end) / 2
            for sign in [-1 if index % 2 else 1 for index in self._missing([axis])]:
                side = Side(-end * sign, ring.gen(axis) * sign + end, is_implied=True)
                factors = [*squares[:place], Square(side.fact), *squares[place + 1 :], fact]
                self._add(side, axis, sign, identity_of(factors, scaled))

    def _bound(self, rest: Polynomial, terms: list[Term], axis: int, sign: int) -> None:
        """-rest is the sum of the terms. Beyond some point in the direction -sign, rest > 0."""
        powers = [p * (-sign) ** k for k, p in enumerate(coefficients_in(rest, axis))]
        least = [self._least(power) for power in self._budget.paced(powers)]
        lows = [found[0] for found in least if found]
        if len(lows) < len(powers):
            return
        if not (degree := max([k for k, low in enumerate(lows) if low] + [0])) and lows[0] <= 0:
            return
        if lows[degree] < 0:
            return
        with np.errstate(all="ignore"):
            floats = [to_float(low / lows[degree]) for low in lows[degree::-1]]
            reach = max(np.roots(floats).real.tolist(), default=0.0)
        if not isfinite(reach):
            return
        is_constant = all(power.is_constant() for power in powers[1:])
        start = to_fmpq(reach - abs(reach) * 1e-12) if is_constant or reach > 0 else ZERO
        for end in (
            simplest_between(start, start + abs(start) * _SPARE),
            2 * abs(start).ceil() + ONE,
        ):
            fact = rest.context().gen(axis) * sign + end
            if proof := self._proof(rest, terms, axis, sign, fact, lows, least):
                self._add(Side(-end * sign, fact, is_implied=True), axis, sign, proof)
                return

    def _least(self, coefficient: Polynomial) -> tuple[fmpq, list[Term]] | None:
        """Also from a fact about this very polynomial, such as a denominator's lower bound."""
        if coefficient.is_constant():
            return coefficient.leading_coefficient() if coefficient else ZERO, []
        found = [crude_bound(coefficient, self.sides)]
        if fact := self._known.get(text_of(_varying(coefficient))):
            scale = abs(coefficient.leading_coefficient() / fact.leading_coefficient())
            found.append((terms_of(coefficient - fact * scale).get((), ZERO), [(scale, [fact])]))
        return max(filter(None, found), key=lambda bound: bound[0], default=None)

    def _proof(
        self,
        rest: Polynomial,
        terms: list[Term],
        axis: int,
        sign: int,
        fact: Polynomial,
        lows: list[fmpq],
        least: list[tuple[fmpq, list[Term]] | None],
    ) -> Proof | None:
        """With y = -sign·x and s = y - end, rest >= Σ lows[k]·y^k = u(end) + u'(end)·s + ..."""
        beyond, end = -fact, terms_of(fact).get((), ZERO)
        y, terms = beyond + end, list(terms)
        u = total([y**k * low for k, low in enumerate(lows)], y.context())
        slope = sum((k * low * end ** (k - 1) for k, low in enumerate(lows) if k), ZERO)
        terms += least[0][1] if least[0] else []
        if slope > 0 and not any(found and found[1] for found in least[1:]):
            squares: list[Term] = []
            left = completed_in(u - beyond * slope, axis, squares)
            if left.is_constant() and (spare := terms_of(left).get((), ZERO)) >= 0:
                return identity_from([(w / slope, f) for w, f in [*terms, *squares, (spare, [])]])
        past = {2 * axis + (sign > 0): Side(-end * sign, beyond)}
        for k, found in enumerate(least):
            if k and found and found[1]:
                if not (power := crude_bound(y**k, past)) or power[0] < 0:
                    return None
                parts = [(power[0], []), *power[1]]
                terms += [(a * b, [*f, *g]) for a, f in found[1] for b, g in parts]
        if not (tail := absorb(terms_of(u - beyond * slope), past)) or tail[0] < 0 or slope < 0:
            return None
        terms += [(weight, [beyond] * len(product)) for product, weight in tail[1].items()]
        if slope:
            other: Proof = identity_from([(w / slope, f) for w, f in [*terms, (tail[0], [])]])
        elif tail[0]:
            other = Empty(identity_from([(w / tail[0], f) for w, f in terms]))
        else:
            return None
        return Split(fact, identity_from([(ONE, [fact])]), other)

    def _add(self, side: Side, axis: int, sign: int, proof: Proof) -> None:
        self.lemmas.append(Lemma(side.fact, proof))
        self.sides[2 * axis + (sign < 0)] = side
        self.found.append(side.fact)


def _varying(polynomial: Polynomial) -> Polynomial:
    """Without its constant, and scaled by a positive number to a leading coefficient of ±1."""
    varying = polynomial - terms_of(polynomial).get((), ZERO)
    return varying / abs(varying.leading_coefficient()) if varying else varying


def _halves(fact: Polynomial) -> tuple[Polynomial, Polynomial] | None:
    """Two polynomials with no variable in common that add up to it."""
    terms = terms_of(fact)
    group_of = connected([monomial for monomial in terms if monomial])
    groups = sorted({group[0] for group in group_of.values()})
    middle = groups[len(groups) // 2]
    first: Terms = {m: c for m, c in terms.items() if m and group_of[m[0]][0] < middle}
    half = polynomial_of(first, fact.context())
    return (half, fact - half) if first else None


class PropagateRanges(Reduction):
    def accepts(self) -> bool:
        if self.problem.is_boxed or self.problem.is_polyhedral:
            return False
        self._propagation = Propagation(self.problem, self.budget)
        self._propagation.run()
        return bool(self._propagation.found)

    def apply(self) -> Minimization:
        self.lemmas = self._propagation.lemmas
        return self.problem.with_facts(self._propagation.found)


class TightenImpliedRanges(PropagateRanges):
    """A cut such as x <= 10^6·b gives x a side, but another constraint may give a nearer one."""

    def accepts(self) -> bool:
        problem = self.problem
        if problem.is_polyhedral or not problem.cuts:
            return False
        sides = Propagation(problem, self.budget).sides
        far = {k: side for k, side in sides.items() if side.is_implied and abs(side.value) > _FAR}
        if not far:
            return False
        self._propagation = Propagation(
            replace(problem, facts=problem.nonlinear_facts), self.budget
        )
        for index in far:
            del self._propagation.sides[index]
        self._propagation.run()
        found = self._propagation.sides
        self._propagation.found = [
            found[k].fact
            for k, side in far.items()
            if k in found and abs(found[k].value) * _NEARER < abs(side.value)
        ]
        return bool(self._propagation.found)


class RoundIntegerRanges(Reduction):
    def accepts(self) -> bool:
        problem, ends = self.problem, ((1, self.problem.lows), (-1, self.problem.highs))
        self.lemmas = [
            whole_side(sides[axis], axis, sign)[1]
            for axis in sorted(problem.integers)
            for sign, sides in ends
            if axis in sides and sides[axis].value.q != 1
        ]
        return bool(self.lemmas)

    def apply(self) -> Minimization:
        return self.problem.with_facts([lemma.nonnegative for lemma in self.lemmas])


class RestrictToSublevelSet(Reduction):
    """Where the objective is above a value that it is known to take, any lower bound holds.

    The rest of an unbounded domain often lies in a box, as for x^6 - x^2.
    """

    def accepts(self) -> bool:
        problem = self.problem
        is_quadratic = problem.is_polyhedral and problem.objective.total_degree() <= 2
        if is_quadratic or problem.is_for_squares or not problem.loose_axes:
            return False
        incumbent = Incumbent(problem, self.budget)
        incumbent.explore()
        if not incumbent.is_feasible:
            return False
        room = max(abs(incumbent.value), ONE) * _SPARE
        self._level = simplest_between(incumbent.value + room / 2, incumbent.value + room)
        self._propagation = Propagation(problem, self.budget)
        self._propagation.run(self._level - problem.objective)
        sides = self._propagation.sides
        return all(2 * axis in sides and 2 * axis + 1 in sides for axis in problem.loose_axes)

    def apply(self) -> Minimization:
        return self.problem.with_facts(self._propagation.found)

    def invert(self, goal: Polynomial, steps: list[Lemma]) -> list[Lemma]:
        above = self.problem.objective - self._level
        proof = assemble([*self._propagation.lemmas, *steps])
        if not cites(proof, -above):
            return [Lemma(goal, proof)]
        spare = terms_of(goal - above).get((), ZERO)
        return [Lemma(goal, Split(above, identity_from([(ONE, [above]), (spare, [])]), proof))]
