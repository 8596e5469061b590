"""Makes a nearly right proof exact, step by step, for as little slack as can be found."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from flint import fmpq

from certify.kernel.check import lemma_scopes, obligations, orderings
from certify.kernel.claims import Claim, Fact, Polynomial, Rejected
from certify.kernel.proofs import (
    Cases,
    Divide,
    Each,
    Empty,
    Identity,
    Lemma,
    Lemmas,
    Multiplier,
    Proof,
    Split,
    Square,
    Symmetry,
)
from certify.kernel.scope import Scope
from certify.proving.identities.clearing.interior import positive_point
from certify.proving.identities.mending.engine import Shortfall, engine_proof, short_by
from certify.proving.identities.mending.refit import refitted, snapped
from certify.proving.identities.signs.forms import (
    ZERO,
    Form,
    form_of,
    product_form,
    times,
    value_of,
)
from certify.proving.proof.building import each, identities_of, with_lemmas
from certify.proving.search.budget import Budget
from certify.proving.search.rationals import decimal_below
from certify.proving.syntax.evaluate import constant_of

_FEW_TERMS = 40
"""Up to this many, an exact linear program is quick, and is tried before the engine."""
_MOST_SHARES = 30
_SHORT_BITS = 32
"""A longer slack is rounded up, by a ten-thousandth of itself at most."""


def mended(claim: Claim, proof: Proof, budget: Budget) -> Shortfall | None:
    """Every conclusion with the same slack. The conditions for them to be defined get none."""
    mender, goals = _Mender(proof, budget), list(obligations(claim))
    parts = [*(proof.proofs if isinstance(proof, Each) else (proof,))]
    parts += [Form().identity()] * (len(goals) - len(parts))
    first = len(goals) - len(claim.conclusions)
    conditions, shortfalls = [], []
    for index, ((goal, scope), part) in enumerate(zip(goals, parts, strict=False)):
        if index < first or goal.sign != ">=":
            exact = mender.exact(part, goal, scope)
            found = exact and short_by(ZERO, goal.polynomial, exact)
        else:
            found = mender.step(part, goal.polynomial, scope, ZERO)
            if not isinstance(part, Identity):  # for which this was the last thing tried
                found = _least(chain([found], mender.afresh(goal.polynomial, scope, ZERO)), ZERO)
        if not found:
            return None
        if index < first:
            conditions.append(found.proof(ZERO))
        else:
            shortfalls.append(found)
    slack = max(found.slack for found in shortfalls)
    if slack.height_bits() > _SHORT_BITS:
        slack = -decimal_below(-slack, slack / 10**4)
    return Shortfall(slack, lambda s: each([*conditions, *(f.proof(s) for f in shortfalls)]))


def _least(attempts: Iterator[Shortfall | None], enough: fmpq) -> Shortfall | None:
    best = None
    for found in filter(None, attempts):
        if best is None or found.slack < best.slack:
            best = found
        if best.slack <= enough:
            break
    return best


class _Mender:
    """Each method stops looking once its slack is no more than `enough`."""

    def __init__(self, proof: Proof, budget: Budget) -> None:
        self._identities_left = sum(1 for _ in identities_of(proof))
        self._budget = budget

    def exact(self, step: Proof, goal: Fact, scope: Scope) -> Proof | None:
        """Whether a mended proof is still strict, where that is wanted, is left to the kernel."""
        p, sign = goal
        if sign in ("=", "!="):
            return step
        found = self.step(step, p, scope, ZERO)
        return found.proof(ZERO) if found and not found.slack else None

    def step(self, step: Proof, goal: Polynomial, scope: Scope, enough: fmpq) -> Shortfall | None:
        proof: Proof | None = None
        match step:
            case Identity():
                return _least(self._from_identity(step, goal, scope, enough), enough)
            case Split(form, above, below, kind):
                cases = [(above, [Fact(form)]), (below, [step.other_case])]
                return self._cases(
                    cases, goal, scope, enough, lambda p: Split(form, p[0], p[1], kind)
                )
            case Cases(factors, parts):
                cases = [(part, [Fact(f, "=")]) for f, part in zip(factors, parts, strict=True)]
                if every := self._cases(cases, goal, scope, enough, partial(Cases, factors)):
                    return every
            case Symmetry(permutations, form, then):
                with suppress(Rejected):
                    ordered = scope.assuming(orderings(step, Fact(goal), scope, "proof"))
                    if found := self.step(then, goal, ordered, enough):
                        return Shortfall(
                            found.slack, lambda s: Symmetry(permutations, form, found.proof(s))
                        )
            case Lemmas():
                return self._lemmas(step, goal, scope, enough)
            case Empty(contradiction):
                inner = self.exact(contradiction, Fact(goal * 0 - 1), scope)
                proof = inner and Empty(inner)
            case Divide() | Multiplier():
                proof = self._divided(step, goal, scope)
        if proof:
            return short_by(ZERO, goal, proof)
        return _least(self.afresh(goal, scope, enough), enough)

    def _cases(
        self,
        cases: Sequence[tuple[Proof, list[Fact]]],
        goal: Polynomial,
        scope: Scope,
        enough: fmpq,
        join: Callable[[tuple[Proof, ...]], Proof],
    ) -> Shortfall | None:
        done = []
        for part, facts in cases:
            if (found := self.step(part, goal, scope.assuming(facts), enough)) is None:
                return None
            done.append(found)
            enough = max(enough, found.slack)
        slack = max(found.slack for found in done)
        return Shortfall(slack, lambda s: join(tuple(found.proof(s) for found in done)))

    def _lemmas(
        self, step: Lemmas, goal: Polynomial, scope: Scope, enough: fmpq
    ) -> Shortfall | None:
        """A lemma that cannot be mended is dropped, and with it the terms that cite it."""
        kept = []
        for lemma in step.lemmas:
            with suppress(Rejected):
                own, gained = lemma_scopes(lemma, goal.context(), scope, "proof")
                if proof := self.exact(lemma.proof, lemma.fact, own):
                    kept.append(replace(lemma, proof=proof))
                    scope = gained
        then = self.step(step.then, goal, scope, enough)
        return then and Shortfall(then.slack, lambda s: with_lemmas(kept, then.proof(s)))

    def _divided(self, step: Divide | Multiplier, goal: Polynomial, scope: Scope) -> Proof | None:
        if isinstance(step, Divide):
            divisor, below = step.divisor, self.exact(step.positive, Fact(step.divisor), scope)
            above = below and self.exact(step.product, Fact(times(divisor, goal)), scope)
            return Divide(divisor, below, above) if below and above else None
        divisor = step.multiplier
        if any(p.total_degree() > 1 for p, _ in scope.domain):
            return None
        below = self.exact(step.nonnegative, Fact(divisor), scope)
        if not below or (point := positive_point(divisor, scope.domain)) is None:
            return None
        above = self.exact(step.product, Fact(times(divisor, goal)), scope)
        return above and Multiplier(divisor, point, below, above)

    def _from_identity(
        self, identity: Identity, goal: Polynomial, scope: Scope, enough: fmpq
    ) -> Iterator[Shortfall | None]:
        """The attempts, from the one that changes least."""
        self._identities_left -= 1
        good = _good_terms(identity, scope)
        kept = value_of(good, goal.context())
        remainder = goal - kept
        if remainder.is_constant():
            yield short_by(-constant_of(remainder), goal, good)
        yield snapped(good, goal)
        from certify.proving.identities.mending.projection import Projection

        projection = Projection(good, goal, self._budget.portion(1 / (1 + self._identities_left)))
        yield projection.exact()
        is_small = len(good.terms) <= _FEW_TERMS
        yield (loosened := projection.loosened())
        if loosened and not is_small:  # the engine would take far longer to do a little better
            return
        for target in (enough, None):
            rest = None
            if not kept.is_zero():
                rest = engine_proof(remainder, scope, self._seconds(), target)
                yield rest and _added(good, remainder, rest)
            if is_small and target is not None:
                yield refitted(good, goal, scope.nonnegative, self._seconds())
            yield engine_proof(goal, scope, self._seconds(), target)
        # A large exact program is slow, so it waits for domains that the engine cannot use.
        is_linear = all(p.total_degree() <= 1 for p, _ in scope.domain)
        if not is_small and (rest is None or not is_linear):
            yield refitted(good, goal, scope.nonnegative, self._seconds())

    def afresh(self, goal: Polynomial, scope: Scope, enough: fmpq) -> Iterator[Shortfall | None]:
        return (engine_proof(goal, scope, self._seconds(), t) for t in (enough, None))

    def _seconds(self) -> float:
        """One attempt's share, which leaves time for the identities still to come."""
        return self._budget.remaining() / min(3 + self._identities_left, _MOST_SHARES)


def _good_terms(identity: Identity, scope: Scope) -> Identity:
    form = form_of(identity)
    terms = [
        (weight, factors)
        for weight, factors in form.terms
        if weight > 0 and all(isinstance(f, Square) or f in scope.nonnegative for f in factors)
    ]
    return Form(terms, [m for m in form.multiples if m.equality in scope.zero]).identity()


def _added(good: Identity, remainder: Polynomial, rest: Shortfall) -> Shortfall:
    """The good terms plus a bound on the remainder: one identity, if that bound is one."""

    def proof(slack: fmpq) -> Proof:
        part = rest.proof(slack)
        if isinstance(part, Identity):
            return (form_of(good) + form_of(part)).identity()
        total = form_of(good) + product_form([remainder + slack])
        return Lemmas((Lemma(remainder + slack, part),), total.identity())

    return Shortfall(rest.slack, proof)
