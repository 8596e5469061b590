"""Proofs that fall short of their goal by a known amount, and the engine's way to find one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from certify.errors import InputError
from certify.kernel.claims import Polynomial, Statement
from certify.kernel.proofs import Empty, Identity, Lemma, Lemmas, Proof
from certify.kernel.scope import Scope
from certify.proving.identities.signs.forms import ZERO, product_form
from certify.proving.proof.building import plus

if TYPE_CHECKING:
    from certify.proving.search.minimize import Outcome


@dataclass(frozen=True)
class Shortfall:
    """`proof(s)` shows goal + s >= 0, for any s >= `slack`."""

    slack: fmpq
    proof: Callable[[fmpq], Proof]


def short_by(slack: fmpq, goal: Polynomial, proof: Proof) -> Shortfall:
    """From a proof of goal + slack >= 0."""

    def padded(wanted: fmpq) -> Proof:
        spare = wanted - slack
        if not spare or isinstance(proof, Empty):
            return proof
        if isinstance(proof, Identity) and not proof.over:
            return plus(proof, spare)
        total = product_form([goal + slack]) + product_form((), spare)
        return Lemmas((Lemma(goal + slack, proof),), total.identity())

    return Shortfall(max(slack, ZERO), padded)


def engine_proof(
    goal: Polynomial, scope: Scope, seconds: float, target: fmpq | None = None
) -> Shortfall | None:
    """With `target`, no more slack than that is of interest."""
    outcome = _minimized(goal, scope, seconds, target=None if target is None else -target)
    if outcome is None or outcome.proof is None:
        return None
    return short_by(-(outcome.lower or ZERO), goal, outcome.proof)


def positive_proof(goal: Polynomial, scope: Scope, seconds: float) -> tuple[fmpq, Proof] | None:
    """A positive number, and a proof that the goal is no less."""
    outcome = _minimized(goal, scope, seconds, target=ZERO, strict=True)
    if outcome is None or outcome.proof is None or outcome.lower is None or outcome.lower <= 0:
        return None
    return outcome.lower, outcome.proof


def _minimized(goal: Polynomial, scope: Scope, seconds: float, **aim: Any) -> "Outcome | None":
    from certify.proving.search.minimize import minimize

    closed = [
        Statement(p, "=" if sign == "=" else ">=", goal * 0)
        for p, sign in scope.domain
        if sign != "!="
    ]
    try:
        return minimize(goal, closed, time_limit=seconds, **aim)
    except InputError:  # too large for the engine, which leaves the other methods
        return None
