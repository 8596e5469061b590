"""Exact numbers between FLINT, which computes with them, and Python, which users hold."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from math import log10

from flint import fmpq

_LONG_BITS = 10_000  # making a Decimal of a longer number takes quadratic time


def to_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def to_fmpq(number: Fraction | int | float) -> fmpq:
    """The same number exactly; a float keeps all of its binary digits."""
    return fmpq(*number.as_integer_ratio())


def to_decimal(number: Fraction | fmpq, digits: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    """To so many significant digits, at sizes past those of a float too."""
    exact, context = fmpq(number.numerator, number.denominator), Context(digits, rounding)
    if exact.height_bits() < _LONG_BITS:
        return context.divide(int(exact.p), int(exact.q))
    shift = digits + 3 - int((exact.p.bit_length() - exact.q.bit_length()) * log10(2))
    scaled = exact * fmpq(10) ** shift
    # A last digit stands for all that is cut off, so that the rounding is the same.
    return context.create_decimal(f"{scaled.floor() * 10 + (scaled.q > 1)}e{-shift - 1}")


def exact_text(number: Fraction) -> str:
    """As `str`, which itself stops at 4,300 digits."""
    return str(to_fmpq(number))
