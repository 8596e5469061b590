"""`certify.bound`: a proved bound for a formula under constraints, with a point that nears it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from flint import fmpq

from certify.commands.batches import Named, problems_in, settled
from certify.commands.searching import certified, searching, tolerance_of, written_squares
from certify.errors import InputError
from certify.kernel.claims import Claim, Relation, Statement, Unreadable
from certify.kernel.formulas import read_claim
from certify.kernel.points import Enclosure
from certify.kernel.proofs import Empty
from certify.proving.certificate import Certificate
from certify.proving.proof.building import each
from certify.proving.search.budget import Budget
from certify.proving.search.minimize import Aim, Outcome, Search, lp_variables, solve
from certify.proving.search.optimum import Optimum, least_value, load_solvers
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import decimal_below
from certify.proving.syntax.limits import MAX_DEGREE
from certify.proving.syntax.problems import ProblemFile
from certify.proving.syntax.reader import Names, Reader, Written, listed
from certify.proving.syntax.text import claim_text, hypotheses_text, side_texts, statement_text
from certify.support import defaults
from certify.support.arguments import whole_number
from certify.support.clock import Clock
from certify.support.exact import to_fraction
from certify.support.files import PathLike
from certify.support.results import Result

_SHOWN_RADII = 10**6  # an irrational coordinate is cut to a decimal this many radii coarse
_LONGEST_TYPED = 600  # characters: a longer formula is not printed
_SLOW_SHARE, _SLOW_SECONDS = 0.1, 1.0  # most searches have ended before either has passed
_AMPLE = 3  # times what the search took: enough to make its bound exact, and to check it


@dataclass(frozen=True, repr=False)
class Bound(Result):
    """The optimum lies between `attained`, the value at `point`, and `bound`.

    If `approximate`, a feasible point next to `point` reaches or passes `attained`. Those two are
    None if no feasible point was found. `bound` is None if the domain is `empty`, if the formula
    is `unbounded` on it, or if no bound was proved within the limits.
    """

    bound: Fraction | None = None
    attained: Fraction | None = None
    point: dict[str, Fraction] | None = None
    approximate: bool = False
    converged: bool = False
    terms: int = 0
    cells: int = 0
    lp_variables: int | None = None
    empty: bool = False
    unbounded: bool = False
    assumed: tuple[str, ...] = ()
    claim: str | None = None
    certificate: Certificate | None = field(default=None, repr=False)
    typed: str | None = field(default=None, repr=False)
    """A short polynomial as it was typed, where `claim` has it multiplied out."""


def bound(
    polynomial: Written = None,
    constraints: Written | Iterable[Written] = (),
    sense: Literal["max", "min"] | None = None,
    *,
    degree: int | None = None,
    tol: float | str | Fraction = defaults.BOUND_TOLERANCE,
    time_limit: float | None = defaults.TIME_LIMIT,
    file: PathLike | None = None,
    integer: Names = None,
    over: Names = None,
    jobs: int | None = None,
) -> Any:
    """Bound the maximum of a formula (or, with sense="min", its minimum) under constraints.

    The search ends when the bound is within tol * max(|attained|, s) of a value that is attained,
    where s is 1, or how far the formula was seen to vary if that is less; at `time_limit` seconds;
    or at Ctrl-C. `degree` asks instead for the plain Handelman bound of that degree.

    `file` is a JSON, .lp or .pip problem, to which `constraints` are added. The result is a
    `Bound`; for a JSON list of problems it is a `Batch` of them, run on `jobs` processes.

    >>> bound("a*(1-p)*p", ["0 <= a <= 1", "0 <= p <= 1"]).bound
    Fraction(1, 4)
    """
    if (polynomial is None) == (file is None):
        raise InputError("give either a polynomial or a problem file")
    if sense not in (None, "max", "min"):
        raise InputError(f'sense: expected "max" or "min", not {sense!r}')
    if degree is not None:
        degree = whole_number("degree", degree, 0, MAX_DEGREE)
    clock = Clock.of(time_limit)
    request = _Request(listed(constraints), sense, degree, tolerance_of(tol), integer, over, file)

    def read() -> ProblemFile | Named:
        typed = ProblemFile(polynomial, [], None, [], [])
        return typed if file is None else problems_in(file, "polynomial")

    return settled(read, request.answer, Bound(), clock, jobs)


@dataclass(frozen=True)
class _Request:
    constraints: list[Written]
    sense: str | None
    degree: int | None
    tolerance: fmpq
    integer: Names
    over: Names
    file: PathLike | None

    def answer(self, clock: Clock, problem: ProblemFile) -> Bound:
        if self.sense and problem.sense and self.sense != problem.sense:
            raise InputError(
                f"{self.file}: the file asks for the {problem.sense}, not the {self.sense}"
            )
        sign = 1 if (self.sense or problem.sense) == "min" else -1
        with clock.reading():
            reader = Reader(
                [problem.polynomial],
                [*problem.constraints, *self.constraints],
                variables=problem.variables,
                integer=self.integer,
                over=self.over or problem.over,
            )
            stated = reader.objective()
        claim = _plain(stated)
        is_short = len(reader.sources[0].text) <= _LONGEST_TYPED
        typed = _as_typed(stated.conclusion) if is_short and claim is not stated else None
        finish = partial(self._answer, sign, typed)
        objective, aim = claim.conclusion.left * sign, Aim(self.tolerance)
        load_solvers(claim)
        with searching(clock, sign) as budget:
            insurance = _Insurance(clock, budget, finish)
            if self.degree is None:
                hints = [] if claim.definitions else written_squares(reader)
                optimum = least_value(claim, objective, aim, budget, hints, insurance.consider)
            else:
                _check_polytope(claim)
                whole = Minimization.of(objective, claim.constraints)
                optimum = Optimum(claim, [], solve(whole, aim, budget, self.degree))
        if insurance.result and optimum.outcome.proof is None:
            return insurance.result
        return finish(optimum)

    def _answer(self, sign: int, typed: str | None, optimum: Optimum) -> Bound:
        size = None if self.degree is None else lp_variables(optimum.claim.constraints, self.degree)
        assumed = tuple(map(statement_text, optimum.claim.assumed))
        return replace(self._result(optimum, sign), lp_variables=size, assumed=assumed, typed=typed)

    def _result(self, optimum: Optimum, sign: int) -> Bound:
        claim, found, end = optimum.claim, optimum.outcome, "lower" if sign > 0 else "upper"
        if optimum.is_unbounded:
            formula = side_texts(claim.conclusion)[0]
            text = f"{formula} has no {end} bound {hypotheses_text(claim)}"
            return Bound(converged=True, unbounded=True, claim=text)
        if found.free and found.free.split()[0] in claim.variables:
            method = "" if self.degree is None else f" of degree {self.degree}"
            raise InputError(
                f"constraints: {found.free}, and no {end} bound{method} for the polynomial was "
                "found without one; add a constraint"
            )
        if claim.assumed and found.empty:
            raise InputError("the formula is defined at no point that meets the constraints")
        reached = _reached(found, claim, sign)
        if found.proof is None or (claim.assumed and found.witness is None):
            return reached
        constant, proof = claim.ring.constant, found.proof
        if found.lower is None:
            absurd = Statement(constant(1), "<=", constant(0))
            proof = proof.proof if isinstance(proof, Empty) else proof
            certificate = certified(
                replace(claim, conclusion=absurd), each([*optimum.conditions, proof])
            )
            return Bound(converged=True, empty=True, **_about(certificate))
        proved, old = found.lower * sign, claim.conclusion
        relation: Relation = ">=" if sign > 0 else "<="
        conclusion = Statement(
            old.left, relation, constant(proved), old.written and (old.written[0], proved)
        )
        certificate = certified(
            replace(claim, conclusion=conclusion), each([*optimum.conditions, proof]), found.witness
        )
        return replace(
            reached, bound=to_fraction(proved), converged=found.converged, **_about(certificate)
        )


@dataclass
class _Insurance:
    """Once a search proves slow, a quick bound is checked, so that there is one to fall back on.

    The time that this takes is kept in reserve: the final proof will cost about as much.
    """

    clock: Clock
    budget: Budget
    answer: Callable[[Optimum], Bound]
    result: Bound | None = None
    is_tried: bool = False

    def consider(self, rushed: Callable[[], Optimum], search: Search) -> None:
        start = self.clock.elapsed()
        if self.is_tried or start < min(self.clock.limit * _SLOW_SHARE, _SLOW_SECONDS):
            return
        if search.is_met and self.budget.remaining() > start * _AMPLE:
            return
        self.is_tried, has_bound = True, search.has_bound
        if self.budget.remaining() <= start * has_bound:  # it is time to finish the search's own
            return
        with suppress(InputError):  # the polynomial is too large for the quick way
            if (optimum := rushed()).outcome.lower is not None:
                self._keep(self.answer(optimum))
        if self.result:
            self.budget.reserve(self.clock.elapsed() - start)
            if not has_bound:
                self.budget.check()

    def _keep(self, result: Bound) -> None:
        if result.certificate:
            self.result = result
            self.clock.secure(result)


def _plain(claim: Claim) -> Claim:
    """Polynomials multiplied out, for the first version of the format, which more checkers read."""
    if claim.definitions or claim.integers:
        return claim
    first, *constraints = (
        replace(statement, written=None) if statement.written else statement
        for statement in (claim.conclusion, *claim.constraints)
    )
    return Claim(tuple(constraints), first)


def _as_typed(conclusion: Statement) -> str | None:
    """The kernel confirms that it is the very polynomial that the certificate will hold."""
    if not conclusion.written:
        return None
    try:
        read_claim(Claim((), conclusion))
    except Unreadable:  # too large for its way of multiplying out
        return None
    return side_texts(conclusion)[0]


def _check_polytope(claim: Claim) -> None:
    is_linear = all(c.slack.total_degree() <= 1 and c.relation != "!=" for c in claim.constraints)
    if claim.definitions or claim.integers or not is_linear:
        raise InputError("degree: it is for a polynomial in real variables, on linear constraints")


def _reached(found: Outcome, claim: Claim, sign: int) -> Bound:
    if (witness := found.witness) is None or found.value is None:
        return Bound()
    point, is_rounded = list(witness.centre if isinstance(witness, Enclosure) else witness), False
    if isinstance(witness, Enclosure):
        is_rounded = True
        for axis in witness.free:
            unit = witness.radius * _SHOWN_RADII
            point[axis] = decimal_below(point[axis] + unit / 2, unit)
    named = dict(zip(claim.variables, map(to_fraction, point), strict=False))
    return Bound(attained=to_fraction(found.value * sign), point=named, approximate=is_rounded)


def _about(certificate: Certificate) -> dict[str, Any]:
    return {
        "terms": certificate.terms,
        "cells": certificate.cells,
        "claim": claim_text(certificate.claim),
        "certificate": certificate,
    }
