"""Puts formulas into the kernel's `Claim`, and gets them back out. The kernel checks the result."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, cast

from flint import fmpq

from certify.kernel import values
from certify.kernel.claims import (
    Claim,
    Definition,
    Formula,
    Operation,
    Polynomial,
    Relation,
    Ring,
    Statement,
    ring_of,
    text_of,
    written_terms,
)
from certify.kernel.formulas import Flattener, Glossary, key_of
from certify.kernel.limits import NARROW


class Comparison(NamedTuple):
    """A statement as it was written."""

    left: Formula
    relation: Relation
    right: Formula


def claim_of(
    variables: Sequence[str],
    constraints: Sequence[Comparison | Statement],
    conclusions: Sequence[Comparison | Statement],
    integers: Collection[str] = (),
    auxiliary: Sequence[Formula] = (),
) -> Claim:
    """The claim, with a name for each quotient, root, abs, min and max, and nothing yet assumed.

    A `Statement` is taken as it is, over the variables. `auxiliary` formulas get names too, for a
    proof's use. This raises `Unreadable` past the kernel's limits.
    """
    comparisons = [c for c in (*constraints, *conclusions) if isinstance(c, Comparison)]
    formulas = [*(side for c in comparisons for side in (c.left, c.right)), *auxiliary]
    if not formulas:
        first, *further = cast("Sequence[Statement]", conclusions)
        given = tuple(cast("Sequence[Statement]", constraints))
        return _moved(
            Claim(given, first, tuple(further), integers=frozenset(integers)), ring_of(variables)
        )
    most = sum(map(_most_names, operations_in(formulas)))
    roomy = ring_of([*variables, *fresh_names(variables, most)])
    named: dict[str, tuple[int, Definition]] = {}

    def name_of(definition: Definition) -> Polynomial:
        position, _ = named.setdefault(key_of(definition), (len(named), definition))
        return roomy.gen(len(variables) + position)

    flatten = Flattener(roomy, variables, name_of)

    def stated(c: Comparison | Statement) -> Statement:
        if isinstance(c, Statement):
            return c
        written = None if _is_expanded(c.left) and _is_expanded(c.right) else (c.left, c.right)
        return Statement(flatten(c.left, "claim"), c.relation, flatten(c.right, "claim"), written)

    hypotheses, (first, *further) = tuple(map(stated, constraints)), map(stated, conclusions)
    for formula in auxiliary:
        flatten(formula, "proof")
    definitions = tuple(definition for _, definition in named.values())
    claim = Claim(hypotheses, first, tuple(further), definitions, (), frozenset(integers))
    return _moved(claim, ring_of(roomy.names()[: len(variables) + len(named)]))


def with_definitions(claim: Claim, definitions: Sequence[Definition]) -> Claim:
    """The same claim with more names for its proof, at the end of its ring."""
    names = claim.ring.names()
    added = fresh_names(claim.variables, len(claim.definitions) + len(definitions))
    ring = ring_of([*names, *[name for name in added if name not in names][: len(definitions)]])
    return _moved(replace(claim, definitions=(*claim.definitions, *definitions)), ring)


def fresh_names(variables: Sequence[str], number: int) -> list[str]:
    """t1, t2, ... or the like, with a letter that starts no variable's name."""
    if not number:
        return []
    taken = {name.rstrip("0123456789_'") for name in variables}
    stems = (letter * size for size in count(1) for letter in "tuwvr")
    stem = next(stem for stem in stems if stem not in taken)
    return [f"{stem}{index}" for index in range(1, number + 1)]


def _moved(claim: Claim, ring: Ring) -> Claim:
    def moved(p: Polynomial) -> Polynomial:
        if p.context() is ring:
            return p
        if ring.nvars() <= NARROW:
            return p.project_to_context(ring)  # each term costs the square of the number of names
        return values.polynomial(written_terms(p), ring, "claim")

    if not claim.definitions and all(
        s.left.context() is s.right.context() is ring
        for s in (*claim.constraints, *claim.conclusions)
    ):
        return claim

    def statements(listed: Sequence[Statement]) -> tuple[Statement, ...]:
        return tuple(
            Statement(moved(s.left), s.relation, moved(s.right), s.written) for s in listed
        )

    first, *further = statements(claim.conclusions)
    return Claim(
        statements(claim.constraints),
        first,
        tuple(further),
        tuple(replace(d, arguments=tuple(map(moved, d.arguments))) for d in claim.definitions),
        statements(claim.assumed),
        claim.integers,
    )


def operations_in(formulas: Iterable[Formula]) -> Iterator[Operation]:
    """Each operation, before its operands."""
    pending = list(formulas)[::-1]
    while pending:
        if isinstance(formula := pending.pop(), Operation):
            yield formula
            pending += formula.operands[::-1]


def _most_names(operation: Operation) -> int:
    last = operation.operands[-1]
    if operation.operator == "^" and isinstance(last, fmpq):
        return int(last < 0) + int(last.q > 1)
    if operation.operator == "/":
        return int(not isinstance(last, fmpq))
    return len(operation.operands) if operation.operator in ("abs", "min", "max") else 0


def _is_expanded(formula: Formula, within_term: bool = False) -> bool:
    """Whether it is a sum of monomials, so that its polynomial says all that it does."""
    match formula:
        case Operation("+", terms):
            return not within_term and all(_is_expanded(term, True) for term in terms)
        case Operation("*" | "-", factors) | Operation("/", (*factors, fmpq())):
            return all(_is_expanded(factor, True) for factor in factors)
        case Operation("^", (str(), fmpq() as exponent)):
            return bool(exponent >= 0 and exponent.q == 1)
    return not isinstance(formula, Operation)


def written_formulas(claim: Claim) -> list[Formula]:
    return [side for s in (*claim.constraints, *claim.conclusions) for side in s.written or ()]


def formulas_of(claim: Claim) -> list[Formula]:
    """What each of the ring's variables stands for, as it was written wherever that is known."""
    flatten = Glossary(claim.ring, claim.definitions).flatten
    typed: dict[str, Formula] = {}
    for operation in operations_in(written_formulas(claim) if claim.definitions else ()):
        if _most_names(operation):
            for formula in (operation, *operation.operands):
                typed.setdefault(text_of(flatten(formula, "claim")), formula)
    formulas: list[Formula] = list(claim.variables)
    for name, definition in zip(
        claim.ring.names()[len(formulas) :], claim.definitions, strict=True
    ):
        operands = [typed.get(text_of(p)) or formula_of(p, formulas) for p in definition.arguments]
        if definition.operator == "root":
            built = Operation("^", (*operands, fmpq(1, definition.index)))
        else:
            built = Operation(definition.operator, tuple(operands))
        is_list = definition.operator in ("min", "max")
        formulas.append(typed.get(name, built) if is_list else built)
    return formulas


def formula_of(polynomial: Polynomial, formulas: Sequence[Formula]) -> Formula:
    """The polynomial with each variable replaced by its formula."""

    def term(powers: Sequence[int], coefficient: fmpq) -> Formula:
        used = [(formulas[i], k) for i, k in enumerate(powers) if k]
        factors = [f if k == 1 else Operation("^", (f, fmpq(k))) for f, k in used]
        if abs(coefficient) != 1 or not factors:
            factors.insert(0, abs(coefficient))
        size = factors[0] if len(factors) == 1 else Operation("*", tuple(factors))
        return Operation("-", (size,)) if coefficient < 0 else size

    terms = [term(powers, coefficient) for powers, coefficient in polynomial.terms()] or [fmpq(0)]
    return terms[0] if len(terms) == 1 else Operation("+", tuple(terms))


def conditions_of(claim: Claim) -> list[Statement | None]:
    """For each definition, what must hold for it to be defined, as `Claim.assumed` lists it."""
    zero, conditions = claim.ring.constant(0), list[Statement | None]()
    defined = formulas_of(claim)[len(claim.variables) :]
    meanings = Glossary(claim.ring, claim.definitions).meanings
    for formula, (condition, _) in zip(defined, meanings, strict=True):
        if condition is None:
            conditions.append(None)
            continue
        assert isinstance(formula, Operation)
        operand = formula.operands[1 if formula.operator == "/" else 0]
        conditions.append(Statement(condition.polynomial, condition.sign, zero, (operand, fmpq(0))))
    return conditions
