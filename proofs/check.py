"""An independent checker for certify's certificates: python check.py FILE

Written from docs/format.md, with the standard library alone and none of certify's code. It is slow
and plain on purpose. Exit status: 0 valid, 1 invalid, 2 unreadable (bad syntax, or too large).
"""

import json
import re
import sys
from collections.abc import Callable, Collection
from fractions import Fraction
from math import prod
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Monomial = tuple[tuple[str, int], ...]  # sorted by name
Polynomial = dict[Monomial, Fraction]  # no zero coefficients, so == compares polynomials
Statement = tuple[Polynomial, str, Polynomial]
Point = dict[str, Fraction]
# A step that has been read. Given its goal, facts and domain, it raises Invalid or returns.
Step = Callable[[Polynomial, list[Polynomial], list[Statement]], None]

NUMBER = r"-?[0-9]+(/[1-9][0-9]*)?"
NAME = r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*(_[+-])?'*"
ONE: Polynomial = {(): Fraction(1)}
MINUS_ONE: Polynomial = {(): Fraction(-1)}


class Invalid(Exception):
    """The file is a certificate, but a condition fails."""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Invalid(otherwise)


# Arithmetic


def add(*summands: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for summand in summands:
        for monomial, coefficient in summand.items():
            total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def times(p: Polynomial, q: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for m, a in p.items():
        for n, b in q.items():
            powers = dict(m)
            for name, exponent in n:
                powers[name] = powers.get(name, 0) + exponent
            monomial = tuple(sorted(powers.items()))
            total[monomial] = total.get(monomial, 0) + a * b
    return add(total)


def substitute(p: Polynomial, meanings: dict[str, Polynomial]) -> Polynomial:
    summands = []
    for monomial, coefficient in p.items():
        summand: Polynomial = {(): coefficient}
        for name, exponent in monomial:
            for _ in range(exponent):
                summand = times(summand, meanings[name])
        summands.append(summand)
    return add(*summands)


def value(p: Polynomial, point: Point) -> Fraction:
    return sum((c * prod(point[name] ** k for name, k in m) for m, c in p.items()), Fraction(0))


def slack(statement: Statement) -> Polynomial:
    left, relation, right = statement
    larger, smaller = (right, left) if relation == "<=" else (left, right)
    return add(larger, times(MINUS_ONE, smaller))


def holds(statement: Statement, point: Point) -> bool:
    room = value(slack(statement), point)
    return room == 0 if statement[1] == "=" else room >= 0


def is_linear(p: Polynomial) -> bool:
    return all(sum(exponent for _, exponent in monomial) <= 1 for monomial in p)


# Syntax: anything wrong here is a ValueError


def expect(condition: bool, what: str, found: object) -> None:
    if not condition:
        raise ValueError(f"expected {what}, found {found!a:.80}")


def typed(data: object, kind: type[T]) -> T:
    if type(data) is not kind:
        raise ValueError(f"expected a JSON {kind.__name__}, found {data!a:.80}")
    return data


def matching(pattern: str, data: object) -> str:
    text = typed(data, str)
    expect(re.fullmatch(pattern, text) is not None, f"a match for {pattern}", text)
    return text


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    expect(len(dict(pairs)) == len(pairs), "no repeated key", [key for key, _ in pairs])
    return dict(pairs)


def fields(data: object, required: str, optional: str = "") -> list[Any]:
    """The values of the required keys, in order."""
    found, keys = typed(data, dict), required.split()
    expect(set(found) - set(optional.split()) == set(keys), f"the keys {keys}", list(found))
    return [found[key] for key in keys]


def read_monomial(text: str, names: Collection[str]) -> Monomial:
    powers: dict[str, int] = {}
    for power in [] if text == "1" else text.split("*"):
        name, caret, exponent = power.partition("^")
        expect(name in names and name not in powers, "declared names, each once", text)
        powers[name] = int(matching("[1-9][0-9]*", exponent)) if caret else 1
        expect(powers[name] <= 10_000, "an exponent up to 10,000, this checker's limit", text)
    return tuple(sorted(powers.items()))


def read_polynomial(data: object, names: Collection[str]) -> Polynomial:
    written = typed(data, dict)
    p = {read_monomial(m, names): Fraction(matching(NUMBER, c)) for m, c in written.items()}
    expect(len(p) == len(written), "no monomial twice", list(written))
    return add(p)


def read_statement(data: object, names: list[str], relations: str) -> Statement:
    left, relation, right = fields(data, "left relation right")
    relation = matching(relations, relation)
    return read_polynomial(left, names), relation, read_polynomial(right, names)


def read_point(data: object, names: list[str]) -> Point:
    numbers = fields(data, " ".join(names))
    return {name: Fraction(matching(NUMBER, n)) for name, n in zip(names, numbers, strict=True)}


def read_step(data: object, names: list[str]) -> Step:
    rules = {rule.__name__: rule for rule in (identity, split, lemmas, empty, multiplier)}
    return rules[matching("|".join(rules), typed(data, dict).get("rule"))](data, names)


# Rules: each reads its step, and returns the check of its conditions


def identity(data: Any, names: list[str]) -> Step:
    _, factors, written = fields(data, "rule factors terms", "multiples")
    cited, squared = {}, {}
    for name, factor in typed(factors, dict).items():
        if "fact" in typed(factor, dict):
            cited[matching(NAME, name)] = read_polynomial(fields(factor, "fact")[0], names)
        else:
            squared[matching(NAME, name)] = read_polynomial(fields(factor, "square")[0], names)
    terms = read_polynomial(written, factors)
    multiples = [
        [read_polynomial(p, names) for p in fields(multiple, "equality times")]
        for multiple in typed(data.get("multiples", []), list)
    ]

    def check(goal: Polynomial, facts: list[Polynomial], domain: list[Statement]) -> None:
        equalities = [slack(statement) for statement in domain if statement[1] == "="]
        require(all(p in facts for p in cited.values()), "a cited fact is not in scope")
        require(all(c >= 0 for c in terms.values()), "a term has a negative coefficient")
        require(all(h in equalities for h, _ in multiples), "a cited equality is not in scope")
        meanings = cited | {name: times(p, p) for name, p in squared.items()}
        total = add(substitute(terms, meanings), *(times(h, q) for h, q in multiples))
        require(total == goal, "an identity does not add up to its goal")

    return check


def split(data: Any, names: list[str]) -> Step:
    _, written, *parts = fields(data, "rule form nonnegative nonpositive")
    form = read_polynomial(written, names)
    steps = [read_step(part, names) for part in parts]

    def check(goal: Polynomial, facts: list[Polynomial], domain: list[Statement]) -> None:
        for step, side in zip(steps, (form, times(MINUS_ONE, form)), strict=True):
            step(goal, [*facts, side], [*domain, (side, ">=", {})])

    return check


def lemmas(data: Any, names: list[str]) -> Step:
    _, written, rest = fields(data, "rule lemmas then")
    pairs = [fields(lemma, "nonnegative proof") for lemma in typed(written, list)]
    proved = [(read_polynomial(p, names), read_step(proof, names)) for p, proof in pairs]
    then = read_step(rest, names)

    def check(goal: Polynomial, facts: list[Polynomial], domain: list[Statement]) -> None:
        for lemma, step in proved:
            step(lemma, facts, domain)
            facts = [*facts, lemma]
        then(goal, facts, domain)

    return check


def empty(data: Any, names: list[str]) -> Step:
    step = read_step(fields(data, "rule proof")[1], names)
    return lambda goal, facts, domain: step(MINUS_ONE, facts, domain)


def multiplier(data: Any, names: list[str]) -> Step:
    _, written, place, *parts = fields(data, "rule multiplier point nonnegative product")
    d, point = read_polynomial(written, names), read_point(place, names)
    nonnegative, product = (read_step(part, names) for part in parts)

    def check(goal: Polynomial, facts: list[Polynomial], domain: list[Statement]) -> None:
        require(all(is_linear(slack(s)) for s in domain), "a multiplier's domain is not linear")
        require(all(holds(s, point) for s in domain), "a multiplier's point is not in its domain")
        require(value(d, point) > 0, "a multiplier is not positive at its point")
        nonnegative(d, facts, domain)
        product(times(d, goal), facts, domain)

    return check


# The whole file


def show(statement: Statement) -> str:
    def side(p: Polynomial) -> str:
        terms = ([str(p[m]), *(f"{x}^{k}" if k > 1 else x for x, k in m)] for m in sorted(p))
        return " + ".join("*".join(term) for term in terms) or "0"

    return f"{side(statement[0])} {statement[1]} {side(statement[2])}"


def check_file(path: Path) -> None:
    data = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    keys = "format version variables constraints claim proof"
    kind, version, variables, written, conclusion, proof = fields(data, keys, "witness comment")
    matching("certify-certificate", kind)
    expect(typed(version, int) == 1, "version 1", version)
    typed(data.get("comment", ""), str)
    names = [matching(NAME, name) for name in typed(variables, list)]
    expect(len(set(names)) == len(names), "different variables", names)
    constraints = [read_statement(each, names, "<=|>=|=") for each in typed(written, list)]
    claim = read_statement(conclusion, names, "<=|>=")
    witness = read_point(data["witness"], names) if "witness" in data else None
    step = read_step(proof, names)

    print("claim:", show(claim))
    print("for all real:", ", ".join(names) or "(no variables)")
    for constraint in constraints:
        print("such that:", show(constraint))
    if witness is not None:
        require(all(holds(s, witness) for s in constraints), "the witness breaks a constraint")
    step(slack(claim), [slack(s) for s in constraints], constraints)


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: python check.py FILE", file=sys.stderr)
        return 2
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(2_000)
    try:
        check_file(Path(arguments[0]))
    except Invalid as failure:
        print(f"invalid: {failure}. The claim may still be true.")
        return 1
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        print(f"unreadable: {str(error) or 'out of memory'}", file=sys.stderr)
        return 2
    print("valid")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
