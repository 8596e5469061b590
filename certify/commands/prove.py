"""`certify.prove`: a certificate for an inequality, or an exact counterexample."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any, Literal

from flint import fmpq

from certify.commands.batches import Named, is_solver_file, problems_in, settled
from certify.commands.searching import certified, searching, written_squares
from certify.errors import InputError
from certify.kernel.claims import Polynomial
from certify.kernel.points import Witness, check_counterexample, range_over
from certify.proving.certificate import Certificate
from certify.proving.search.inequalities.deciding import Ruling, decide
from certify.proving.search.rationals import ONE, decimal_below
from certify.proving.search.squares.sizes import factorings_of
from certify.proving.syntax.problems import ProblemFile
from certify.proving.syntax.reader import Names, Reader, Written, listed
from certify.proving.syntax.text import claim_text, statement_text
from certify.support import defaults
from certify.support.clock import Clock
from certify.support.exact import to_decimal, to_fraction
from certify.support.files import PathLike
from certify.support.results import Result

_SHOWN_PRECISION = fmpq(1, 10**9)


@dataclass(frozen=True, repr=False)
class Decision(Result):
    """When refuted, `left` and `right` are the sides of the inequality that `fails` at `point`.

    If `approximate`, some of those numbers are irrational, and decimals near them are given.
    """

    status: Literal["proved", "refuted", "undecided"]
    claim: str
    assumed: tuple[str, ...] = ()
    fails: str | None = None
    point: dict[str, Fraction] | None = None
    left: Fraction | None = None
    right: Fraction | None = None
    approximate: bool = False
    reason: str | None = None
    terms: int = 0
    cells: int = 0
    certificate: Certificate | None = field(default=None, repr=False)


OVERDUE = Decision("undecided", "the claim", reason="the time limit passed first")


def prove(
    claim: Written = None,
    constraints: Written | Iterable[Written] = (),
    *,
    integer: Names = None,
    over: Names = None,
    time_limit: float | None = defaults.TIME_LIMIT,
    file: PathLike | None = None,
    jobs: int | None = None,
) -> Any:
    """Prove an inequality on the points where it is defined and the constraints hold, or refute it.

    `file` is a JSON problem, or a .lp or .pip file whose constraints the claim is made under. The
    result is a `Decision`; for a JSON list of problems it is a `Batch`, run on `jobs` processes.

    >>> prove("a/(b + c) + b/(c + a) + c/(a + b) >= 3/2", "a, b, c > 0").status
    'proved'
    """
    if (claim is None) != (file is not None and not is_solver_file(file)):
        raise InputError("give either a claim or a JSON file; a .lp or .pip file needs a claim too")

    def read() -> ProblemFile | Named:
        found = ProblemFile(claim, [], None, [], []) if file is None else problems_in(file, "claim")
        return (
            found if claim is None or isinstance(found, dict) else replace(found, polynomial=claim)
        )

    settle = partial(_decision, listed(constraints), integer, over)
    return settled(read, settle, OVERDUE, Clock.of(time_limit), jobs)


def _decision(
    constraints: list[Written],
    integer: Names,
    over: Names,
    clock: Clock,
    problem: ProblemFile,
) -> Decision:
    with clock.reading():
        reader = Reader(
            [problem.polynomial],
            [*problem.constraints, *constraints],
            label="claim",
            variables=problem.variables,
            integer=integer,
            over=over or problem.over,
        )
        stated = reader.claim()
    hints = [] if stated.definitions else written_squares(reader)
    if stated.definitions:  # so that a short time limit is not spent on loading it
        import_module("certify.proving.search.inequalities.running")
    with searching(clock, -1 if "<" in stated.conclusion.relation else 1) as budget:
        ruling = decide(stated, budget, hints)
    assumed = tuple(map(statement_text, ruling.claim.assumed))
    typed = reader.as_typed(ruling.claim)
    decision = partial(Decision, claim=claim_text(typed), assumed=assumed)
    if ruling.refuted is not None and ruling.witness is not None:
        failed = decision("refuted", fails=statement_text(typed.conclusions[ruling.refuted]))
        return _refuted(failed, ruling, ruling.refuted, ruling.witness)
    if ruling.proof is None:
        return decision("undecided", reason=_why_undecided(ruling))
    if ruling.witness is None and assumed:
        nowhere = "is defined at no" if ruling.is_empty else "was not shown to be defined at any"
        return decision("undecided", reason=f"the claim {nowhere} point that meets the constraints")
    certificate = certified(ruling.claim, ruling.proof, ruling.witness)
    return decision(
        "proved",
        reason=_why_vacuous(ruling),
        terms=certificate.terms,
        cells=certificate.cells,
        certificate=certificate,
    )


def _refuted(failed: Decision, ruling: Ruling, position: int, witness: Witness) -> Decision:
    claim, failing = ruling.claim, ruling.claim.conclusions[position]
    check_counterexample(claim, witness, position, factorings_of(failing.slack))
    precision = min(abs(range_over(failing.slack, witness)[1]) / 100 or ONE, _SHOWN_PRECISION)
    shown = [*claim.ring.gens()[: len(claim.variables)], failing.left, failing.right]

    def near(polynomial: Polynomial) -> tuple[Fraction, bool]:
        low, high = range_over(polynomial, witness)
        return to_fraction(low if low == high else decimal_below(high, precision)), low != high

    (*point, left, right), rounded = zip(*map(near, shown), strict=True)
    return replace(
        failed,
        point=dict(zip(claim.variables, point, strict=True)),
        left=left,
        right=right,
        approximate=any(rounded),
    )


def _why_vacuous(ruling: Ruling) -> str | None:
    if ruling.is_empty:
        return "no point satisfies the constraints, so any claim holds"
    if ruling.witness is None:
        return "no point that satisfies the constraints was found, and there may be none"
    return None


def _why_undecided(ruling: Ruling) -> str:
    if ruling.shortfall is None:
        return "neither a proof nor a counterexample was found within the limits"
    worst = to_decimal(ruling.shortfall, 3, ROUND_CEILING)
    return f"the limits were reached, and the claim seems to hold to within {worst:g}"
