"""The JSON forms of numbers, names, points and polynomials, as docs/format.md defines them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import groupby
from operator import itemgetter, mul
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from certify.kernel import limits
from certify.kernel.claims import Point, Polynomial, Powers, Ring, SparseTerms, Unreadable

NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*(?:_[+-])?'*")
_NUMBER = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?")
_EXPONENT = re.compile(r"[1-9][0-9]{0,8}")
_ONE = fmpz(1)
_SMALL = {str(k): fmpz(k) for k in range(-256, 257)}  # most coefficients of facts and squares
FEW_DIGITS = 200  # on which Python's integers are quicker than python-flint's
_LEAST_RUN = 3  # terms on average, for their shared powers to be worth multiplying once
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
    if len(text) > FEW_DIGITS:
        return fmpq(text)
    numerator, _, denominator = text.partition("/")
    return fmpq(int(numerator), int(denominator or 1))


def point(value: Any, ring: Ring, place: str) -> Point:
    return tuple(number(x, place) for x in members(value, place, " ".join(ring.names())))


def polynomial(value: Any, ring: Ring, place: str, names: Sequence[str] = ()) -> Polynomial:
    """A polynomial in the ring's variables, which the file calls `names` if those are given."""
    return sized_polynomial(value, ring, place, tuple(names))[0]


def over_one_denominator(texts: Collection[Any], place: str) -> tuple[Iterator[fmpz], fmpz]:
    """The numerators, each made only when it is asked for, and their denominator."""
    try:
        return iter(list(map(_SMALL.__getitem__, texts))), _ONE
    except (KeyError, TypeError):
        is_whole = True
    for text in texts:
        if type(text) is not str or len(text) > limits.MAX_DIGITS or not _NUMBER.fullmatch(text):
            number(text, place)  # which says what is wrong
        is_whole = is_whole and "/" not in text
    if is_whole:
        return map(fmpz, texts), _ONE
    fractions = [text.partition("/") for text in texts]
    written = {text: fmpz(text or 1) for text in {text for _, _, text in fractions}}
    common = limits.common_denominator(written.values(), len(texts))
    if common is None:
        raise Unreadable(place, "the common denominator is too large")
    scales = {text: common // denominator for text, denominator in written.items()}
    return (fmpz(numerator) * scales[text] for numerator, _, text in fractions), common


def sized_polynomial(
    value: Any, ring: Ring, place: str, names: tuple[str, ...] = ()
) -> tuple[Polynomial, int]:
    """The polynomial, and the bits that it takes beyond its text."""
    integers, common = over_one_denominator(typed(value, dict, place).values(), place)
    bits, width, reader = common.bit_length(), ring.nvars(), _monomial_reader(ring, names)
    sparse = width > _WIDE or bits > 2**12  # `from_dict` would be quadratic
    exponents = [] if sparse else _distinct(value, reader.exponents, place)
    degree = reader.degree(value, place) if sparse else 0
    size = len(value) * limits.bits_per_term(bits, width, degree)
    if size > limits.MAX_BITS:
        raise Unreadable(place, f"this would take over {limits.MAX_BITS >> 23} MiB")
    if not sparse:
        whole = ring.from_dict(dict(zip(exponents, integers, strict=True)))
    elif degree > 1 and _LEAST_RUN * len({text.rpartition("*")[0] for text in value}) < len(value):
        whole = limits.total(_runs(value, integers, reader, ring), ring)
    else:
        whole = limits.combination(map(reader.polynomial, value), integers, ring)
    return whole / common if bits > 1 else whole, size - len(value) * limits.COPY_BITS


def _runs(
    texts: Iterable[str], numerators: Iterable[fmpz], reader: "_MonomialReader", ring: Ring
) -> Iterator[Polynomial]:
    """Neighbours that differ only in their last power are added before they are multiplied."""
    terms = ((*text.rpartition("*"), c) for text, c in zip(texts, numerators, strict=True))
    for shared, run in groupby(terms, itemgetter(0)):
        _, _, lasts, scales = zip(*run, strict=True)
        inner = limits.combination(map(reader.polynomial, lasts), scales, ring)
        yield reader.polynomial(shared) * inner if shared else inner


def monomials_in(
    texts: Collection[str], ring: Ring, place: str
) -> tuple[Iterator[Polynomial], int]:
    """Distinct monomials, each made only when it is asked for, and a bound on their degree."""
    reader = _monomial_reader(ring, ())
    return map(reader.polynomial, texts), reader.degree(texts, place)


def sparse_polynomial(value: Any, ring: Ring, place: str, names: tuple[str, ...]) -> SparseTerms:
    weights = [number(text, place) for text in typed(value, dict, place).values()]
    monomials = _distinct(value, _monomial_reader(ring, names).powers, place)
    return tuple([(powers, c) for (_, powers), c in zip(monomials, weights, strict=True) if c])


def _distinct(texts: Collection[str], read: Callable[[str], Any], place: str) -> list[Any]:
    try:
        monomials = list(map(read, texts))
    except ValueError as error:
        raise Unreadable(place, str(error)) from None
    if len(set(monomials)) < len(texts):
        raise Unreadable(place, "a monomial is written twice")
    return monomials


class _MonomialReader(NamedTuple):
    """Reads a monomial as its degree and its powers, as all its exponents, or as a polynomial.

    The last is for a text that is in `linear`, or that `powers` has accepted, or a part of one.
    """

    linear: frozenset[str]  # no two of these texts are the same monomial
    powers: Callable[[str], tuple[int, Powers]]
    exponents: Callable[[str], tuple[int, ...]]
    polynomial: Callable[[str], Polynomial]

    def degree(self, texts: Collection[str], place: str) -> int:
        """Bounds the degree of these monomials, which must be well formed and distinct."""
        return 1 if self.linear.issuperset(texts) else max(_distinct(texts, self.powers, place))[0]


@lru_cache(maxsize=64)
def _monomial_reader(ring: Ring, names: tuple[str, ...]) -> _MonomialReader:
    positions = {name: position for position, name in enumerate(names or ring.names())}
    indices, zeros = range(len(positions)), [0] * len(positions)

    @lru_cache(maxsize=2**14)
    def read_power(text: str) -> tuple[int, int]:
        name, caret, exponent = text.partition("^")
        if name not in positions:
            raise ValueError(f"{name!r:.60} is not declared")
        if caret and not (_EXPONENT.fullmatch(exponent) and int(exponent) <= limits.MAX_EXPONENT):
            raise ValueError(f"the exponent in {text!r:.60} is not from 1 to {limits.MAX_EXPONENT}")
        return positions[name], int(exponent or 1)

    def read(text: str) -> dict[int, int]:
        written = text.split("*") if text != "1" else []
        if len(found := dict(map(read_power, written))) < len(written):
            raise ValueError(f"{text!r:.60} has a name twice")
        return found

    @lru_cache(maxsize=2**17)  # the cells of a proof repeat their monomials
    def powers(text: str) -> tuple[int, Powers]:
        if text in positions:
            return 1, ((positions[text], 1),)
        found = read(text)
        return sum(found.values()), tuple(sorted(found.items()))

    @lru_cache(maxsize=2**17)
    def exponents(text: str) -> tuple[int, ...]:
        return tuple(map(read(text).get, indices, zeros))

    @lru_cache(maxsize=2**8)  # each holds every variable's exponent
    def built(text: str) -> Polynomial:
        return ring.constant(1) if text == "1" else reduce(mul, map(built_power, text.split("*")))

    @lru_cache(maxsize=2**8)
    def built_power(text: str) -> Polynomial:
        position, k = read_power(text)
        return ring.gen(position) ** k

    return _MonomialReader(frozenset([*positions, "1"]), powers, exponents, built)


def names_in(names: Any, place: str) -> tuple[str, ...]:
    for name in typed(names, list, place):
        if not NAME.fullmatch(typed(name, str, place)):
            raise Unreadable(place, f"{name!r:.60} is not a name")
    if len(set(names)) < len(names) or len(names) > limits.MAX_NAMES:
        raise Unreadable(place, f"expected at most {limits.MAX_NAMES} names, all different")
    return tuple(names)
