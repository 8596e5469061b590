"""Reads the JSON form of docs/format.md. Whatever that page does not define is refused."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import fmpq

from certify.kernel import limits, proofs
from certify.kernel.claims import Claim, Point, Polynomial, Ring, Statement, Unreadable, ring_of

FORMAT, VERSION = "certify-certificate", 1
NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*(?:_[+-])?'*")
_NUMBER = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")
_EXPONENT = re.compile(r"[1-9][0-9]{0,8}")


def load_json(text: str | bytes) -> Any:
    """JSON without repeated keys, floats or NaN."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise Unreadable("JSON", f"the key {repeated!r:.60} is repeated")
        return members

    def inexact(number: str) -> None:
        raise Unreadable("JSON", f'{number:.60} must be an exact number in quotes, such as "1/3"')

    try:
        return json.loads(
            text, object_pairs_hook=unique, parse_float=inexact, parse_constant=inexact
        )
    except ValueError as error:
        raise Unreadable("JSON", str(error)) from None
    except RecursionError:
        raise Unreadable("JSON", "it is nested too deeply") from None


def decode(document: Any) -> tuple[Claim, proofs.Proof, Point | None]:
    """The arguments of `check`, from the result of `load_json`."""
    if typed(document, dict, "certificate").get("format") != FORMAT:
        raise Unreadable("format", f'expected "{FORMAT}"')
    if typed(document.get("version"), int, "version") != VERSION:
        raise Unreadable("version", f"this release reads version {VERSION} only")
    keys = "format version variables constraints claim proof"
    members(document, "certificate", keys, optional="witness comment")
    typed(document.get("comment", ""), str, "comment")
    ring = ring_of(_names(typed(document["variables"], list, "variables"), "variables"))
    claim = Claim(
        _each(document["constraints"], _statement, ring, "constraints"),
        _statement(document["claim"], ring, "claim"),
    )
    witness = point(document["witness"], ring, "witness") if "witness" in document else None
    return claim, _proof(document["proof"], ring, "proof", 1), witness


def typed(value: Any, kind: type, place: str) -> Any:
    if type(value) is not kind:
        expected = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
        raise Unreadable(place, f"expected {expected[kind]}")
    return value


def members(value: Any, place: str, required: str, optional: str = "") -> list[Any]:
    """The values of an object's required keys. It may have no keys but those named."""
    for key in required.split():
        if key not in typed(value, dict, place):
            raise Unreadable(place, f"the key {key!r} is missing")
    for key in typed(value, dict, place).keys() - f"{required} {optional}".split():
        raise Unreadable(place, f"the key {key!r:.60} is unknown")
    return [value[key] for key in required.split()]


def number(text: Any, place: str) -> fmpq:
    if type(text) is not str or not _NUMBER.fullmatch(text):
        raise Unreadable(place, f'expected an exact number in quotes, such as "-1/3": {text!r:.60}')
    if len(text) > limits.MAX_DIGITS:
        raise Unreadable(place, f"a number is longer than {limits.MAX_DIGITS} characters")
    return fmpq(text)


def point(value: Any, ring: Ring, place: str) -> Point:
    return tuple(number(x, place) for x in members(value, place, " ".join(ring.names())))


def polynomial(value: Any, ring: Ring, place: str, names: Sequence[str] = ()) -> Polynomial:
    """A polynomial in the ring's variables, which the file calls `names` if those are given."""
    coefficients = [number(text, place) for text in typed(value, dict, place).values()]
    size = len(value) * limits.bits_per_term(limits.height(coefficients), ring.nvars())
    if size > limits.MAX_BITS:
        raise Unreadable(place, f"this would take over {limits.MAX_BITS >> 23} MiB")
    read_monomial = _monomial_reader(tuple(names or ring.names()))
    try:
        terms = dict(zip(map(read_monomial, value), coefficients, strict=True))
    except ValueError as error:
        raise Unreadable(place, str(error)) from None
    if len(terms) < len(value):
        raise Unreadable(place, "a monomial is written twice")
    return ring.from_dict(terms)


@lru_cache(maxsize=8)
def _monomial_reader(names: tuple[str, ...]) -> Callable[[str], tuple[int, ...]]:
    positions = {name: position for position, name in enumerate(names)}

    @lru_cache(maxsize=2**12)
    def read_power(text: str) -> tuple[int, int]:
        name, caret, exponent = text.partition("^")
        if name not in positions:
            raise ValueError(f"{name!r:.60} is not declared")
        if caret and not (_EXPONENT.fullmatch(exponent) and int(exponent) <= limits.MAX_EXPONENT):
            raise ValueError(f"the exponent in {text!r:.60} is not from 1 to {limits.MAX_EXPONENT}")
        return positions[name], int(exponent or 1)

    @lru_cache(maxsize=2**20 // (len(names) + 8))  # the cells of a proof repeat their monomials
    def read_monomial(text: str) -> tuple[int, ...]:
        exponents = [0] * len(names)
        for position, exponent in map(read_power, text.split("*") if text != "1" else ()):
            if exponents[position]:
                raise ValueError(f"{text!r:.60} names {names[position]} twice")
            exponents[position] = exponent
        return tuple(exponents)

    return read_monomial


def _names(names: list[Any], place: str) -> list[str]:
    for name in names:
        if not NAME.fullmatch(typed(name, str, place)):
            raise Unreadable(place, f"{name!r:.60} is not a name")
    if len(set(names)) < len(names) or len(names) > limits.MAX_NAMES:
        raise Unreadable(place, f"expected at most {limits.MAX_NAMES} names, all different")
    return names


def _each(items: Any, read: Callable[..., Any], ring: Ring, place: str, *rest: int) -> Any:
    numbered = enumerate(typed(items, list, place))
    return tuple([read(item, ring, f"{place}[{index}]", *rest) for index, item in numbered])


def _statement(value: Any, ring: Ring, place: str) -> Statement:
    left, relation, right = members(value, place, "left relation right")
    if relation not in ("<=", ">=", "="):
        raise Unreadable(f"{place}.relation", 'expected "<=", ">=" or "="')
    return Statement(polynomial(left, ring, place), relation, polynomial(right, ring, place))


def _factor(value: Any, ring: Ring, place: str) -> Polynomial | proofs.Square:
    if "square" in typed(value, dict, place):
        return proofs.Square(polynomial(members(value, place, "square")[0], ring, place))
    return polynomial(members(value, place, "fact")[0], ring, place)


def _multiple(value: Any, ring: Ring, place: str) -> proofs.Multiple:
    equality, times = members(value, place, "equality times")
    return proofs.Multiple(polynomial(equality, ring, place), polynomial(times, ring, place))


def _lemma(value: Any, ring: Ring, place: str, depth: int) -> proofs.Lemma:
    nonnegative, proof = members(value, place, "nonnegative proof")
    return proofs.Lemma(
        polynomial(nonnegative, ring, place), _proof(proof, ring, f"{place}.proof", depth)
    )


def _proof(step: Any, ring: Ring, place: str, depth: int) -> proofs.Proof:
    if depth > limits.MAX_DEPTH:
        raise Unreadable("proof", f"steps are nested more than {limits.MAX_DEPTH} deep")

    def part(key: str) -> proofs.Proof:
        return _proof(step[key], ring, f"{place}.{key}", depth + 1)

    match typed(step, dict, place).get("rule"):
        case "identity":
            _, factors, terms = members(step, place, "rule factors terms", optional="multiples")
            names = _names(list(typed(factors, dict, place)), f"{place}.factors")
            return proofs.Identity(
                tuple(_factor(factors[name], ring, f"{place}.factors.{name}") for name in names),
                polynomial(terms, proofs.term_ring(len(names)), f"{place}.terms", names),
                _each(step.get("multiples", []), _multiple, ring, f"{place}.multiples"),
            )
        case "split":
            members(step, place, "rule form nonnegative nonpositive")
            form = polynomial(step["form"], ring, f"{place}.form")
            return proofs.Split(form, part("nonnegative"), part("nonpositive"))
        case "lemmas":
            members(step, place, "rule lemmas then")
            lemmas = _each(step["lemmas"], _lemma, ring, f"{place}.lemmas", depth + 1)
            return proofs.Lemmas(lemmas, part("then"))
        case "empty":
            members(step, place, "rule proof")
            return proofs.Empty(part("proof"))
        case "multiplier":
            members(step, place, "rule multiplier point nonnegative product")
            multiplier = polynomial(step["multiplier"], ring, f"{place}.multiplier")
            inside = point(step["point"], ring, f"{place}.point")
            return proofs.Multiplier(multiplier, inside, part("nonnegative"), part("product"))
        case rule:
            raise Unreadable(place, f"the rule {rule!r:.60} is unknown")
