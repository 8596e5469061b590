"""What `bound` and `prove` share: limits, progress and points."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import inf
from numbers import Real
from operator import itemgetter
from time import monotonic

from flint import fmpq

from certify.errors import InputError
from certify.kernel.claims import Claim, Point, Polynomial, Ring, Unreadable
from certify.kernel.points import Witness
from certify.kernel.proofs import Proof
from certify.proving.certificate import Certificate
from certify.proving.search.budget import Budget
from certify.proving.syntax.evaluate import constant_of
from certify.proving.syntax.reader import Reader
from certify.proving.syntax.tree import Name, Power, Product, Sum, natural_in
from certify.support.arguments import whole_number
from certify.support.clock import Clock
from certify.support.defaults import PROOF_TERMS
from certify.support.exact import to_decimal, to_fmpq, to_fraction
from certify.support.progress import status_line

_SECONDS_BETWEEN_REPORTS = 0.2
_MAX_TERMS = 20_000_000  # a longer proof is past what the kernel reads back


def tolerance_of(tol: float | str | Fraction) -> fmpq:
    """The decimal as typed, exactly: 1e-4 is 1/10000."""
    if isinstance(tol, Real) and not isinstance(tol, bool) and 0 <= float(tol) < inf:
        return to_fmpq(Fraction(str(tol)))
    number = Reader([tol], label="tol").polynomial(0) if not isinstance(tol, float) else None
    if number is None or not number.is_constant() or constant_of(number) < 0:
        raise InputError(f"tol: expected a number that is not negative, not {tol!r}")
    return constant_of(number)


@contextmanager
def searching(clock: Clock, sign: int, max_terms: int = PROOF_TERMS) -> Iterator[Budget]:
    """A budget that shows progress, and that Ctrl-C ends. `sign` is -1 when maximising."""
    with status_line() as show:
        due = monotonic() + _SECONDS_BETWEEN_REPORTS

        def report(lower: fmpq, value: fmpq) -> None:
            nonlocal due
            if monotonic() >= due:
                due = monotonic() + _SECONDS_BETWEEN_REPORTS
                ends = sorted(to_decimal(sign * x, 9) for x in (lower, value))
                show(f"the optimum seems to lie in [{ends[0]:g}, {ends[1]:g}]; Ctrl-C stops here")

        terms = whole_number("max terms", max_terms, 0, _MAX_TERMS)
        budget = Budget(clock.left(), report, terms, clock.exports)
        with budget.stopping_at_interrupt():
            try:
                yield budget
            finally:
                clock.was_interrupted = budget.is_interrupted


def certified(claim: Claim, proof: Proof, witness: Witness | None = None) -> Certificate:
    try:
        return Certificate(claim, proof, witness)
    except Unreadable as fault:
        raise InputError(f"the proof that was found is too large to check: {fault.cause}") from None


def named_point(point: Point, ring: Ring) -> dict[str, Fraction]:
    return dict(zip(ring.names(), map(to_fraction, point), strict=True))


def written_squares(reader: Reader) -> list[Polynomial]:
    """What is squared among the terms of the first expression, as the user wrote it."""
    pending, squares = list(reader.trees[0][0].sides), []
    while pending:
        if type(node := pending.pop()) is Sum:
            pending += map(itemgetter(1), node.terms)
        elif type(node) is Product:
            pending += node.factors
        elif type(node) is Power and (power := natural_in(node.exponent)) > 0 and power % 2 == 0:
            squares.append((node.base, power // 2))
    if all(type(base) is Name for base, _ in squares):
        return []
    bases = [reader.evaluator.polynomial(base) ** k for base, k in squares]
    return bases if any(len(base) > 1 for base in bases) else []
