"""Decides a claim: a proof of each conclusion, or a counterexample to one.

Sums of squares are the way to a tight claim, and `minimize` to one with slack. The likelier goes
first, and the other gets the time that is left.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import comb, inf
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from certify.kernel.claims import Claim, Fact, Polynomial, Rejected
from certify.kernel.formulas import Reading, read_claim
from certify.kernel.points import Witness, check_in_domain, domain_of, has_sign, range_over
from certify.kernel.proofs import Empty, Lemma, Lemmas, Proof, permuted
from certify.kernel.scope import Scope
from certify.proving.proof.building import each
from certify.proving.proof.terms import identity_from
from certify.proving.search.budget import Budget
from certify.proving.search.linear import SubstitutionTooLarge
from certify.proving.search.minimize import Aim, Outcome, solve, within_rounds
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO

if TYPE_CHECKING:
    from certify.proving.search.inequalities.running import SquaresRun

_MOST_VARIABLES = 100
"""With more than this, no Gram matrix of a useful degree is small enough."""
_FEW_VARIABLES = 8
_SIMPLE_CONSTANT_BITS = 10
"""A longer constant is most likely a rounded bound, which has slack."""
_FEW_MONOMIALS, _FIRST_ROUNDS = 70, 12
"""With so few, sums of squares are quick, and shorter than cells. With more, a schedule starts."""
_SEARCH_SHARE = 0.95
"""The rest of the time is for checking a long proof."""
_FIRST_TURN = 1500.0
"""The milliseconds that sums of squares get when they go first."""


@dataclass(frozen=True)
class Ruling:
    """`claim` has what had to be assumed. `witness` is a point of its domain, if one was found.

    If `refuted` is a conclusion's position, the witness is a counterexample to it. Without that or
    a proof, `shortfall` may bound how far the claim fails.
    """

    claim: Claim
    proof: Proof | None = None
    witness: Witness | None = None
    refuted: int | None = None
    is_empty: bool = False
    shortfall: fmpq | None = None


def decide(claim: Claim, budget: Budget, hints: Sequence[Polynomial] = ()) -> Ruling:
    """`hints` are polynomials whose squares may be of use, such as those that the user wrote."""
    proofs: list[Proof] = []
    with np.errstate(all="ignore"):
        if claim.definitions:
            from certify.proving.search.inequalities.conditions import with_conditions

            claim, proofs = with_conditions(claim, budget.portion(0.5))
        rulings = []
        for position, conclusion in enumerate(claim.conclusions):
            share = 1 / (len(claim.conclusions) - position)
            rulings.append(_Goal(claim, conclusion.fact, budget.portion(share), hints).ruling())
            if rulings[-1].refuted is not None:
                return replace(rulings[-1], refuted=position)
    for ruling in rulings:
        if ruling.proof is None:
            return ruling
        proofs.append(ruling.proof)
    return replace(rulings[0], proof=each(proofs))


class _Goal:
    def __init__(
        self, claim: Claim, goal: Fact, budget: Budget, hints: Sequence[Polynomial]
    ) -> None:
        self._claim, self._goal, self._budget, self._hints = claim, goal, budget, hints
        self._best = Ruling(claim)
        is_plain = not (claim.definitions or claim.integers)  # the kernel's reading can then wait
        self._domain = [c.fact for c in claim.constraints] if is_plain else domain_of(self._reading)
        self._integers = frozenset() if is_plain else self._reading.integers

    @cached_property
    def _reading(self) -> Reading:
        return read_claim(self._claim)

    def ruling(self) -> Ruling:
        count, p = len(self._claim.variables), self._goal.polynomial
        is_rounded = p[(0,) * p.context().nvars()].height_bits() > _SIMPLE_CONSTANT_BITS
        is_plain = not self._claim.definitions and self._goal.sign != "!="
        if count > _MOST_VARIABLES:
            self._by_minimising(1.0)
        elif is_plain and (count > _FEW_VARIABLES or is_rounded):
            _ = self._by_minimising(0.9 if count > _FEW_VARIABLES else 0.6) or self._by_squares(inf)
        else:
            _ = (
                (is_plain and self._on_a_box())
                or self._by_squares(_FIRST_TURN)
                or self._by_minimising(0.15)
                or self._by_squares(inf)
                or self._by_minimising(1.0)
            )
        return self._best

    def _on_a_box(self) -> bool:
        """A first try, cuts or not, unless the claim is cyclic: squares keep its symmetry."""
        count, p = len(self._claim.variables), self._goal.polynomial
        sides = sum(sum(fact.degrees()) == 1 for fact, _ in self._domain)
        is_linear = all(fact.total_degree() == 1 and sign == ">=" for fact, sign in self._domain)
        if not (is_linear and sides >= 2 * count > 0):
            return False
        if count > 1 and permuted(p, (*range(1, count), 0)) == p:
            return False
        is_large = comb(count + int(p.total_degree()), count) > _FEW_MONOMIALS
        return self._by_minimising(0.15, partial(within_rounds, _FIRST_ROUNDS * is_large))

    def _by_minimising(
        self, share: float, solver: Callable[[Minimization, Aim, Budget], Outcome] = solve
    ) -> bool:
        p, sign = self._goal
        if sign == "!=" or not self._budget.remaining():
            return False
        facts = [fact for fact, kind in self._domain if kind in (">=", ">")]
        equalities = [fact for fact, kind in self._domain if kind == "="]
        problem = Minimization(p, facts, equalities, self._integers, self._hints)
        try:
            found = solver(
                problem, Aim(target=ZERO, strict=sign == ">"), self._budget.portion(share)
            )
        except SubstitutionTooLarge:
            return False
        point = (
            found.witness if found.witness is not None and self._is_inside(found.witness) else None
        )
        if (
            point is not None
            and not found.converged
            and not has_sign(range_over(p, point)[1], sign)
        ):
            self._best = Ruling(self._claim, witness=point, refuted=0)
        elif found.empty:
            self._best = Ruling(self._claim, found.proof, is_empty=True)
        elif found.proof is not None and found.lower is not None and has_sign(found.lower, sign):
            proof = _with_margin(found.proof, p, found.lower)
            self._best = (
                Ruling(self._claim, proof, point) if point is not None else self._proved(proof)
            )
        elif found.lower is not None:
            self._best = Ruling(self._claim, shortfall=-found.lower)
        return self._best.proof is not None or self._best.refuted is not None

    def _is_inside(self, point: Witness) -> bool:
        """`minimize` knows only the closure of the domain."""
        if isinstance(point, tuple) and all(sign in (">=", "=") for _, sign in self._domain):
            return True
        try:
            check_in_domain(self._reading, point)
        except Rejected:
            return False
        return True

    @cached_property
    def _squares(self) -> "SquaresRun":
        from certify.proving.search.inequalities.running import SquaresRun

        scope = Scope(self._integers).assuming(self._domain)
        return SquaresRun(
            self._claim, self._reading, self._goal, scope, self._budget.portion(_SEARCH_SHARE)
        )

    def _by_squares(self, most: float) -> bool:
        proof, counterexample = self._squares.run(most)
        if counterexample is not None:
            self._best = Ruling(self._claim, witness=counterexample, refuted=0)
        elif proof is not None:
            self._best = self._proved(proof)
        return proof is not None or counterexample is not None

    def _proved(self, proof: Proof) -> Ruling:
        if isinstance(proof, Empty):
            return Ruling(self._claim, proof, is_empty=True)
        if len(self._claim.variables) > _MOST_VARIABLES:
            return Ruling(self._claim, proof)
        witness, is_empty = self._squares.witness()
        return Ruling(self._claim, proof, witness, is_empty=is_empty)


def _with_margin(proof: Proof, goal: Polynomial, margin: fmpq) -> Proof:
    """From a proof that goal >= margin, one that is strict if the margin is positive."""
    if not margin:
        return proof
    return Lemmas(
        (Lemma(goal - margin, proof),), identity_from([(ONE, [goal - margin]), (margin, [])])
    )
