"""Choosing rationals that people can read."""

from collections.abc import Iterable
from math import floor, gcd, log10

from flint import fmpq, fmpq_mat

from certify.support.exact import to_fmpq

ZERO, ONE = fmpq(0), fmpq(1)
FLOAT_BITS = 52
EPSILON = 2.0**-FLOAT_BITS
SIMPLE_DENOMINATOR = 10_000
"""A solver's float is seldom within its tolerance of such a fraction by chance."""

_SHORT_DENOMINATOR = 100  # such a fraction reads better than any decimal
_SIMPLE_BITS = 10  # a float lies this near to so short a fraction by design, and seldom by chance


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The rational of least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest_between(-high, -low)
    a, b, c, d = int(low.p), int(low.q), int(high.p), int(high.q)
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while (whole := -(-a // b)) * d > c:
        whole -= 1
        p, q, earlier_p, earlier_q = whole * p + earlier_p, whole * q + earlier_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return fmpq(whole * p + earlier_p, whole * q + earlier_q)


def simplest_near(number: fmpq, radius: fmpq) -> fmpq:
    return simplest_between(number - radius, number + radius)


def readable(number: float) -> fmpq:
    """A simple fraction if a solver seems to have meant one, or else twelve decimal places."""
    simple = simplest_near(to_fmpq(number), fmpq(1, 10**10))
    return simple if simple.q <= SIMPLE_DENOMINATOR else fmpq(round(number * 10**12), 10**12)


def decimal_below(number: fmpq, slack: fmpq) -> fmpq:
    """A short decimal between number - slack and number."""
    if slack <= 0:
        return number
    unit = fmpq(10) ** floor((magnitude(slack) - 1) * log10(2))
    return (number / unit).floor() * unit


def readable_below(number: fmpq, slack: fmpq) -> fmpq:
    """The number itself if it is a short fraction, or else a decimal just below it."""
    return number if number.q <= _SHORT_DENOMINATOR else decimal_below(number, slack)


def magnitude(number: fmpq) -> int:
    """log2 |number|, to within one."""
    return int(number.p.bit_length() - number.q.bit_length())


def is_simple(number: fmpq, width: fmpq) -> bool:
    """Whether, within a range of this width, the number looks exact rather than rounded."""
    return bool(number.q.bit_length() + min(magnitude(width), 0) <= _SIMPLE_BITS)


def on_grid(number: float, bits: int) -> fmpq:
    return fmpq(round(number * 2.0**bits), 2**bits)


def longest_bits(numbers: Iterable[fmpq]) -> int:
    """Of any numerator or denominator."""
    return max(map(fmpq.height_bits, numbers), default=0)


def largest(numbers: Iterable[fmpq]) -> fmpq:
    """The greatest absolute value, or 1 where there is nothing to scale."""
    return max(map(abs, numbers), default=ZERO) or ONE


def over_one_denominator(numbers: list[fmpq]) -> tuple[list[int], int]:
    """Python's whole numbers are several times as quick as FLINT's fractions, one at a time."""
    numerators, denominator = fmpq_mat(1, len(numbers), numbers).numer_denom()
    return list(map(int, numerators.entries())), int(denominator)


def whole_numbers(numbers: list[fmpq]) -> tuple[fmpq, list[int]]:
    """The content, and each number as a multiple of it."""
    whole, denominator = over_one_denominator(numbers)
    common = gcd(*whole) or 1
    return fmpq(common, denominator), [k // common for k in whole]
