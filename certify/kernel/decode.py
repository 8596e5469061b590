"""Reads the JSON form of docs/format.md. Whatever that page does not define is refused."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, reduce
from operator import mul
from typing import Any

from flint import fmpq, fmpz

from certify.kernel import limits, proofs
from certify.kernel.claims import Claim, Point, Polynomial, Ring, Statement, Unreadable, ring_of

FORMAT, VERSION = "certify-certificate", 1
NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*(?:_[+-])?'*")
_NUMBER = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")
_EXPONENT = re.compile(r"[1-9][0-9]{0,8}")
_WIDE = 32  # in more variables than this, a list of every exponent costs more than arithmetic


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
    read = _Reader(ring)
    witness = point(document["witness"], ring, "witness") if "witness" in document else None
    try:
        constraints = _each(document["constraints"], read.statement, "constraints")
        claim = Claim(constraints, read.statement(document["claim"], "claim"))
        return claim, read.proof(document["proof"], "proof", 1), witness
    except RecursionError:
        raise Unreadable("JSON", "it is nested too deeply") from None


def typed(value: Any, kind: type, place: str) -> Any:
    if type(value) is not kind:
        expected = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}
        raise Unreadable(place, f"expected {expected[kind]}")
    return value


def members(value: Any, place: str, required: str, optional: str = "") -> list[Any]:
    """The values of an object's required keys. It may have no keys but those named."""
    keys = required.split()
    typed(value, dict, place)
    for key in keys:
        if key not in value:
            raise Unreadable(place, f"the key {key!r} is missing")
    if len(value) > len(keys):
        for key in sorted(value.keys() - keys - set(optional.split())):
            raise Unreadable(place, f"the key {key!r:.60} is unknown")
    return [value[key] for key in keys]


def number(text: Any, place: str) -> fmpq:
    if type(text) is not str or not _NUMBER.fullmatch(text):
        shown = f"{text!r:.60}" if type(text) in (str, int) else "something else"
        raise Unreadable(place, f'expected an exact number in quotes, such as "-1/3", not {shown}')
    if len(text) > limits.MAX_DIGITS:
        raise Unreadable(place, f"a number is longer than {limits.MAX_DIGITS} characters")
    return fmpq(text)


def point(value: Any, ring: Ring, place: str) -> Point:
    return tuple(number(x, place) for x in members(value, place, " ".join(ring.names())))


def polynomial(value: Any, ring: Ring, place: str, names: Sequence[str] = ()) -> Polynomial:
    """A polynomial in the ring's variables, which the file calls `names` if those are given."""
    return _sized_polynomial(value, ring, place, tuple(names or ring.names()))[0]


def _over_one_denominator(texts: Collection[Any], place: str) -> tuple[Iterator[Any], fmpz]:
    """The numerators, each made only when it is asked for, and their denominator."""
    integer: Callable[[Any], Any] = int
    for text in texts:
        if type(text) is not str or len(text) > 600 or not _NUMBER.fullmatch(text):
            number(text, place)  # raises, unless the number is merely long
            integer = fmpz  # `int` is quicker, but may refuse 640 digits
    fractions = [text.partition("/") for text in texts]
    written = {text: fmpz(text or 1) for text in {text for _, _, text in fractions}}
    common = limits.common_denominator(written.values(), len(texts))
    if common is None:
        raise Unreadable(place, "the common denominator is too large")
    scales = {text: integer(common // denominator) for text, denominator in written.items()}
    return (integer(numerator) * scales[text] for numerator, _, text in fractions), common


def _sized_polynomial(
    value: Any, ring: Ring, place: str, names: tuple[str, ...]
) -> tuple[Polynomial, int]:
    """The polynomial, and the bits that it takes beyond its text."""
    integers, common = _over_one_denominator(typed(value, dict, place).values(), place)
    size = len(value) * limits.bits_per_term(common.bit_length(), len(names))
    if size > limits.MAX_BITS:
        raise Unreadable(place, f"this would take over {limits.MAX_BITS >> 23} MiB")
    sparse = len(names) > _WIDE or common.bit_length() > 2**12  # `from_dict` would be quadratic
    try:
        terms = dict(zip(map(_monomial_reader(names, sparse), value), integers, strict=True))
    except ValueError as error:
        raise Unreadable(place, str(error)) from None
    if len(terms) < len(value):
        raise Unreadable(place, "a monomial is written twice")
    if not sparse:
        return ring.from_dict(terms) / common, size
    one = ring.constant(1)
    parts = (reduce(mul, [ring.gen(i) ** k for i, k in m] or [one]) * n for m, n in terms.items())
    return limits.Budget(ring, 0, place).sum(parts) / common, size


@lru_cache(maxsize=64)
def _monomial_reader(names: tuple[str, ...], sparse: bool) -> Callable[[str], Any]:
    """Reads a monomial as a set of (position, exponent) if `sparse`, or as all its exponents."""
    positions = {name: position for position, name in enumerate(names)}

    @lru_cache(maxsize=2**14)
    def read_power(text: str) -> tuple[int, int]:
        name, caret, exponent = text.partition("^")
        if name not in positions:
            raise ValueError(f"{name!r:.60} is not declared")
        if caret and not (_EXPONENT.fullmatch(exponent) and int(exponent) <= limits.MAX_EXPONENT):
            raise ValueError(f"the exponent in {text!r:.60} is not from 1 to {limits.MAX_EXPONENT}")
        return positions[name], int(exponent or 1)

    @lru_cache(maxsize=2**17)  # the cells of a proof repeat their monomials
    def read_monomial(text: str) -> Any:
        written = text.split("*") if text != "1" else ()
        powers = dict(map(read_power, written))
        if len(powers) < len(written):
            raise ValueError(f"{text!r:.60} has a name twice")
        return frozenset(powers.items()) if sparse else tuple(map(powers.get, indices, zeros))

    indices, zeros = range(len(names)), [0] * len(names)
    return read_monomial


def _names(names: list[Any], place: str) -> tuple[str, ...]:
    for name in names:
        if not NAME.fullmatch(typed(name, str, place)):
            raise Unreadable(place, f"{name!r:.60} is not a name")
    if len(set(names)) < len(names) or len(names) > limits.MAX_NAMES:
        raise Unreadable(place, f"expected at most {limits.MAX_NAMES} names, all different")
    return tuple(names)


def _each(items: Any, read: Callable[[Any, str], Any], place: str) -> tuple[Any, ...]:
    return tuple([read(item, f"{place}[{n}]") for n, item in enumerate(typed(items, list, place))])


class _Reader:
    """Reads the parts of one certificate, and keeps count of the memory that they take."""

    def __init__(self, ring: Ring) -> None:
        self.ring, self.names, self.room = ring, ring.names(), limits.MAX_FILE_BITS
        self.seen: dict[str, Polynomial] = {}  # cells repeat their facts and forms

    def terms(self, value: Any, ring: Ring, place: str, names: tuple[str, ...]) -> Polynomial:
        result, size = _sized_polynomial(value, ring, place, names)
        self.room -= size
        if self.room < 0:
            raise Unreadable(place, f"the file would take over {limits.MAX_FILE_BITS >> 33} GiB")
        return result

    def polynomial(self, value: Any, place: str) -> Polynomial:
        if (text := repr(value)) not in self.seen:
            self.seen[text] = self.terms(value, self.ring, place, self.names)
        return self.seen[text]

    def statement(self, value: Any, place: str) -> Statement:
        left, relation, right = members(value, place, "left relation right")
        if relation not in ("<=", ">=", "="):
            raise Unreadable(f"{place}.relation", 'expected "<=", ">=" or "="')
        return Statement(self.polynomial(left, place), relation, self.polynomial(right, place))

    def factor(self, value: Any, place: str) -> Polynomial | proofs.Square:
        match value:
            case {"fact": fact} if len(value) == 1:
                return self.polynomial(fact, place)
            case {"square": base} if len(value) == 1:
                return proofs.Square(self.polynomial(base, place))
        raise Unreadable(place, 'expected {"fact": polynomial} or {"square": polynomial}')

    def multiple(self, value: Any, place: str) -> proofs.Multiple:
        equality, times = members(value, place, "equality times")
        return proofs.Multiple(self.polynomial(equality, place), self.polynomial(times, place))

    def proof(self, step: Any, place: str, depth: int) -> proofs.Proof:
        if depth > limits.MAX_DEPTH:
            raise Unreadable("proof", f"steps are nested more than {limits.MAX_DEPTH} deep")

        def part(key: str) -> proofs.Proof:
            return self.proof(step[key], f"{place}.{key}", depth + 1)

        match typed(step, dict, place).get("rule"):
            case "identity":
                _, factors, terms = members(step, place, "rule factors terms", "multiples")
                names = _names(list(typed(factors, dict, place)), f"{place}.factors")
                return proofs.Identity(
                    tuple([self.factor(factors[n], f"{place}.factors.{n}") for n in names]),
                    self.terms(terms, proofs.term_ring(len(names)), f"{place}.terms", names),
                    _each(step.get("multiples", []), self.multiple, f"{place}.multiples"),
                )
            case "split":
                members(step, place, "rule form nonnegative nonpositive")
                form = self.polynomial(step["form"], f"{place}.form")
                return proofs.Split(form, part("nonnegative"), part("nonpositive"))
            case "lemmas":
                members(step, place, "rule lemmas then")
                lemmas = []
                for index, lemma in enumerate(typed(step["lemmas"], list, f"{place}.lemmas")):
                    here = f"{place}.lemmas[{index}]"
                    goal, proof = members(lemma, here, "nonnegative proof")
                    proof = self.proof(proof, f"{here}.proof", depth + 1)
                    lemmas.append(proofs.Lemma(self.polynomial(goal, here), proof))
                return proofs.Lemmas(tuple(lemmas), part("then"))
            case "empty":
                members(step, place, "rule proof")
                return proofs.Empty(part("proof"))
            case "multiplier":
                members(step, place, "rule multiplier point nonnegative product")
                multiplier = self.polynomial(step["multiplier"], f"{place}.multiplier")
                inside = point(step["point"], self.ring, f"{place}.point")
                return proofs.Multiplier(multiplier, inside, part("nonnegative"), part("product"))
            case rule:
                raise Unreadable(place, f"the rule {rule!r:.60} is unknown")
