"""Polynomials, formulas, claims and numbers as plain text, which the parser reads back."""

from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN
from fractions import Fraction
from typing import TypeVar

from flint import fmpq

from certify.kernel.claims import (
    Claim,
    Formula,
    Operation,
    Polynomial,
    Powers,
    Statement,
    sparse_terms,
    text_of,
    written_terms,
)
from certify.kernel.limits import NARROW, height
from certify.kernel.proofs import term_ring
from certify.kernel.values import NAME
from certify.support.exact import exact_text, to_decimal

_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a formula's text holds together
_ROOTS = {"1/2": "sqrt", "1/3": "cbrt"}

_T = TypeVar("_T")


def ordered_terms(polynomial: Polynomial) -> list[tuple[Powers, fmpq]]:
    terms = list(sparse_terms(polynomial))
    return _in_reading_order(terms, lambda t: t[1] < 0, lambda t: sum(k for _, k in t[0]))


def _in_reading_order(
    terms: list[_T], is_negative: Callable[[_T], bool], degree: Callable[[_T], int]
) -> list[_T]:
    """`1 - p` rather than `-p + 1`."""
    if terms and is_negative(terms[0]):
        terms.sort(key=degree)
        if is_negative(terms[0]):
            terms.sort(key=is_negative)
    return terms


def short_factors(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]] | None:
    """A constant and factors with their powers, if that form is no longer than the expanded."""
    is_small = 2 <= len(polynomial) <= 200 and 2 <= polynomial.total_degree() <= 20
    if not is_small or height(polynomial.coeffs()) > 200:
        return None
    if polynomial.context().nvars() > NARROW and _is_irreducible(polynomial):
        return None
    constant, found = polynomial.factor()
    factors = sorted(((base, int(k)) for base, k in found), key=_reading_order)
    for index, (base, power) in enumerate(factors):
        if constant < 0 and power % 2 and min(base.coeffs()) < 0:
            constant, factors[index] = -constant, (-base, power)
    if [power for _, power in factors] == [1]:
        return None
    is_shorter = sum(_symbol_count(base) for base, _ in factors) <= _symbol_count(polynomial)
    return (constant, factors) if is_shorter else None


def _is_irreducible(polynomial: Polynomial) -> bool:
    """Asked in a ring of its own variables, since FLINT's factoring pays for the unused ones."""
    terms = [(dict(powers), c) for powers, c in sparse_terms(polynomial)]
    used = sorted(set[int]().union(*(powers for powers, _ in terms)))
    own = {tuple([powers.get(axis, 0) for axis in used]): c for powers, c in terms}
    return [k for _, k in term_ring(len(used)).from_dict(own).factor()[1]] == [1]


def _reading_order(factor: tuple[Polynomial, int]) -> tuple[int, list[bool]]:
    return len(factor[0]), [degree == 0 for degree in factor[0].degrees()]


def _symbol_count(polynomial: Polynomial) -> int:
    return sum(max(1, sum(map(bool, powers))) for powers in polynomial.monoms())


def polynomial_text(polynomial: Polynomial) -> str:
    if len(polynomial) < 2:
        return text_of(polynomial)
    if factored := short_factors(polynomial):
        constant, factors = factored
        bases = [_expanded(p) if len(p) == 1 else f"({_expanded(p)})" for p, _ in factors]
        return _term(constant, bases, [power for _, power in factors])
    return _expanded(polynomial)


def _expanded(polynomial: Polynomial) -> str:
    """From FLINT's own text, since listing exponents is slow where there are many variables."""
    written = list(written_terms(polynomial).items())
    terms = [
        size
        if monomial == "1"
        else size[:-1] + monomial
        if size in ("1", "-1")
        else f"{size}*{monomial}"
        for monomial, size in _in_reading_order(
            written, lambda t: t[1][0] == "-", lambda t: _degree(t[0])
        )
    ]
    return _added(terms or ["0"])


def _degree(monomial: str) -> int:
    return sum(int(power.partition("^")[2] or 1) for power in monomial.split("*") if power != "1")


def _added(terms: Sequence[str]) -> str:
    signed = [f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:]]
    return terms[0] + "".join(signed)


def _term(coefficient: fmpq, bases: Sequence[str], powers: Sequence[int]) -> str:
    parts = [b if k == 1 else f"{b}^{k}" for b, k in zip(bases, powers, strict=True) if k]
    if abs(coefficient) != 1 or not parts:
        parts.insert(0, str(abs(coefficient)))
    return "-" * (coefficient < 0) + "*".join(parts)


def formula_text(formula: Formula) -> str:
    return _text(formula, _SUM)


def _text(formula: Formula, least: int) -> str:
    """In brackets, unless it holds together at least that tightly."""
    if isinstance(formula, str):
        return formula
    if isinstance(formula, fmpq):
        text = str(formula)
        level = _SUM if text[0] == "-" else _PRODUCT if "/" in text else _ATOM
    else:
        text, level = _operation_text(formula)
    return text if level >= least else f"({text})"


def _operation_text(operation: Operation) -> tuple[str, int]:
    first, *rest = operation.operands
    match operation.operator, rest:
        case "+", _:
            terms = [_text(t, _PRODUCT if _is_a(t, "+") else _SUM) for t in operation.operands]
            return _added(terms), _SUM
        case "-", _:
            return f"-{_text(first, _PRODUCT)}", _SUM
        case "*", _:
            head = _text(first, _PRODUCT if isinstance(first, fmpq) else _POWER)
            return "*".join([head, *[_text(factor, _POWER) for factor in rest]]), _PRODUCT
        case "/", [below]:
            above = _text(first, _PRODUCT if _is_a(first, "*") else _POWER)
            return f"{above}/{_text(below, _POWER)}", _PRODUCT
        case "^", [exponent]:
            raised = _text(exponent, _ATOM)
            if root := _ROOTS.get(raised[1:-1]):
                return f"{root}({_text(first, _SUM)})", _ATOM
            raised = "(1)" if raised == "1" else raised  # x^1/2 would mislead
            return f"{_text(first, _ATOM)}^{raised}", _POWER
    return f"{operation.operator}({', '.join(map(formula_text, operation.operands))})", _ATOM


def _is_a(formula: Formula, operator: str) -> bool:
    return isinstance(formula, Operation) and formula.operator == operator


def membership_formula(subject: Formula, members: Sequence[Formula]) -> Formula:
    """What is zero just where the subject is one of the members: x*(x - 1) for x in {0, 1}."""
    negated = [-m if isinstance(m, fmpq) else Operation("-", (m,)) for m in members]
    factors = [subject if m == 0 else Operation("+", (subject, m)) for m in negated]
    return factors[0] if len(factors) == 1 else Operation("*", tuple(factors))


def membership_of(statement: Statement) -> tuple[str, list[fmpq]] | None:
    """The variable and the numbers, if this is written as `membership_formula(…) = 0`."""
    match statement.relation, statement.written:
        case "=", (Operation("*", factors), fmpq() as zero) if not zero:
            found = []
            for factor in factors:
                match factor:
                    case str():
                        found.append((factor, zero))
                    case Operation("+", (str() as name, fmpq() as negated)):
                        found.append((name, -negated))
            if len(found) == len(factors) and len({name for name, _ in found}) == 1:
                return found[0][0], [member for _, member in found]
    return None


def side_texts(statement: Statement) -> tuple[str, str]:
    """As they were written, where that is known."""
    return _side_text(statement, 0), _side_text(statement, 1)


def _side_text(statement: Statement, side: int) -> str:
    if statement.written:
        return formula_text(statement.written[side])
    return polynomial_text(statement.right if side else statement.left)


def statement_text(statement: Statement) -> str:
    if membership := membership_of(statement):
        return f"{membership[0]} in {{{', '.join(map(str, membership[1]))}}}"
    return f"{_side_text(statement, 0)} {statement.relation} {_side_text(statement, 1)}"


def chains_of(constraints: Sequence[Statement]) -> list[list[Statement]]:
    """The constraints in order, with neighbours such as `0 <= x` and `x < 1` grouped."""
    chains: list[list[Statement]] = []
    for constraint in constraints:
        if chains and _continues(chains[-1][-1], constraint):
            chains[-1].append(constraint)
        else:
            chains.append([constraint])
    return chains


def _continues(last: Statement, following: Statement) -> bool:
    if last.relation[0] != following.relation[0] or last.relation == "!=":
        return False
    if last.right != following.left or last.right.is_constant() or membership_of(following):
        return False
    # Equal polynomials may stand for formulas that are defined at different points.
    is_written = last.written or following.written
    return not is_written or _side_text(last, 1) == _side_text(following, 0)


def _chain_text(chain: Sequence[Statement]) -> str:
    text = statement_text(chain[0])
    for link in chain[1:]:
        text += f" {link.relation} {_side_text(link, 1)}"
    return text


def constraints_text(constraints: Sequence[Statement]) -> str:
    chains = chains_of(constraints)
    texts = list(map(_chain_text, chains))
    for index in range(1, len(chains)):
        last, following = chains[index - 1][-1], chains[index][0]
        is_misleading = _could_seem_listed(last, following, texts[index - 1], texts[index])
        texts[index] = (" and " if is_misleading else ", ") + texts[index]
    return "".join(texts)


def _could_seem_listed(last: Statement, following: Statement, before: str, after: str) -> bool:
    """`0 <= x, y <= 1` would seem to bound both variables on both sides."""
    if last.relation[0] != following.relation[0] or last.relation[0] not in "<>":
        return False
    if not last.written and last.right.is_constant():
        return False
    inner = (
        before.rpartition(f" {last.relation} ")[2],
        after.partition(f" {following.relation} ")[0],
    )
    names = sum(bool(NAME.fullmatch(text)) for text in inner)
    has_numbers = all(
        s.written or p.is_constant() for s, p in ((last, last.left), (following, following.right))
    )
    return names == 2 or (names == 0 and has_numbers and all(map(NAME.search, inner)))


def domain_text(constraints: Sequence[Statement]) -> str:
    return f"for {constraints_text(constraints)}" if constraints else "everywhere"


def conclusions_text(claim: Claim) -> str:
    return " and ".join(map(_chain_text, chains_of(claim.conclusions)))


def hypotheses_text(claim: Claim) -> str:
    """What follows the conclusions: `for n in Z, x >= 0, assuming x + n != 0`, or `everywhere`."""
    given = _integers_text(claim) if claim.integers else []
    given += [constraints_text(claim.constraints)] if claim.constraints else []
    parts = [f"for {', '.join(given)}"] if given else []
    parts += [f"assuming {constraints_text(claim.assumed)}"] if claim.assumed else []
    return ", ".join(parts) or "everywhere"


def _integers_text(claim: Claim) -> list[str]:
    memberships = filter(None, map(membership_of, claim.constraints))
    implied = {name for name, members in memberships if all(m.q == 1 for m in members)}
    integers = [name for name in claim.variables if name in claim.integers - implied]
    return [f"{', '.join(integers)} in Z"] if integers else []


def claim_text(claim: Claim) -> str:
    return f"{conclusions_text(claim)} {hypotheses_text(claim)}"


def number_text(number: Fraction, relation: str = "=") -> str:
    """The exact number and, where it helps, a decimal. After `<=` or `>=` that is a bound too."""
    rounding = {"<=": ROUND_CEILING, ">=": ROUND_FLOOR}.get(relation, ROUND_HALF_EVEN)
    decimal = to_decimal(number, 12, rounding)
    if Fraction(decimal) == number and number.denominator > 100:
        return f"{decimal:g}"
    if number.denominator <= 100 and abs(number.numerator) < 10**12:
        return exact_text(number)
    return f"{exact_text(number)} (about {decimal:g})"
