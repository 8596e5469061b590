"""The atoms that have notations of their own: fractions, roots, absolute values, min and max."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, cast
from unicodedata import normalize

from flint import fmpq

from certify.proving.syntax.tokens import FUNCTIONS, OPERAND_STARTS
from certify.proving.syntax.tree import Call, Expression, Misread, Name, Number, Power, Product

if TYPE_CHECKING:
    from certify.proving.syntax.expressions import ExpressionParser

_ROOTS = {"sqrt": 2, "cbrt": 3, "fourth root": 4}


def function_or_fraction(parser: ExpressionParser, kind: str) -> Expression:
    first = parser.at
    if kind not in ("|", "left |", "frac", "small fraction", "function"):
        raise parser.unexpected()
    start, end, text = parser.starts[first], parser.ends[first], parser.texts[first]
    parser.at += 1
    if kind == "small fraction":
        return Number(start, end, _small_fraction(text, start))
    if kind == "frac":
        numerator, denominator = _latex_argument(parser), _latex_argument(parser)
        return Product(start, denominator.end, (numerator,), (denominator,))
    if kind != "function":
        return _between_bars(parser, first)
    function = FUNCTIONS[text]
    if function in _ROOTS:
        return _root(parser, first, _ROOTS[function])
    if parser.kinds[parser.at] != "(":
        raise Misread(start, f"'{text}' needs brackets around its arguments")
    arguments = _arguments(parser, function)
    if function != "abs" and len(arguments) < 2:
        raise Misread(start, f"'{text}' needs two or more arguments")
    named = cast(Literal["abs", "min", "max"], function)
    return Call(start, parser.ends[parser.at - 1], named, tuple(arguments))


def _small_fraction(text: str, position: int) -> fmpq:
    if text[-1] == "}":
        above, below = text[text.index("{") + 1 : -1].split("}{")
    else:
        above, below = re.findall("[0-9]" if text[0] == "\\" else "[0-9]+", normalize("NFKC", text))
    if not (denominator := int(below)):
        raise Misread(position, "this divides by zero")
    return fmpq(int(above), denominator)


def _arguments(parser: ExpressionParser, function: str) -> list[Expression]:
    if function == "abs":
        return [parser.group()]
    if parser.texts[parser.at : parser.at + 2] not in (["{", "\\{"], ["{", "("]):
        return parser.listed()
    parser.at += 1  # \max{\{a, b\}}
    arguments = parser.listed()
    if parser.texts[parser.at] != "}":
        raise parser.unexpected()
    parser.at += 1
    return arguments


def _between_bars(parser: ExpressionParser, first: int) -> Call:
    outer, is_plain = parser.inside, parser.kinds[first] == "|"
    parser.descend()
    parser.inside = "|" if is_plain else "("
    inner = parser.sum()
    if parser.kinds[parser.at] != ("|" if is_plain else "right |"):
        raise parser.unclosed(first)
    parser.at += 1
    parser.inside, parser.depth = outer, parser.depth - 1
    parser.bar_was_closed |= is_plain
    parser.bar_is_doubtful |= is_plain and parser.kinds[parser.at] in OPERAND_STARTS
    return Call(parser.starts[first], parser.ends[parser.at - 1], "abs", (inner,))


def _latex_argument(parser: ExpressionParser) -> Expression:
    """A group, or one letter or digit."""
    at = parser.at
    kind, text = parser.kinds[at], parser.texts[at]
    if kind == "(":
        return parser.group()
    if kind == "number" and len(text) == 1:
        return parser.number()
    if kind != "word" or re.fullmatch("[A-Za-z]+[0-9]+", text):
        raise parser.unexpected("; put braces around each argument")
    parser.at += 1
    return Name(parser.starts[at], parser.ends[at], parser.names[text])


def _root(parser: ExpressionParser, first: int, usual_index: int) -> Power:
    sign, start = parser.texts[first], parser.starts[first]
    exponent: Expression = Number(start, parser.ends[first], fmpq(1, usual_index))
    radicand = None
    if parser.texts[parser.at] == "[" and sign in ("\\sqrt", "sqrt"):
        index = parser.group()
        if sign == "sqrt" and parser.texts[parser.at] not in ("{", "("):
            radicand = index
        else:
            exponent = Product(start, index.end, (Number(start, start, fmpq(1)),), (index,))
    is_bracketed = radicand is not None or parser.kinds[parser.at] == "("
    if radicand is None:
        is_number = parser.kinds[parser.at] == "number" and sign != "\\sqrt"
        is_fraction = parser.kinds[parser.at] in ("frac", "small fraction")
        if is_fraction:
            radicand = function_or_fraction(parser, parser.kinds[parser.at])
        else:
            radicand = parser.number() if is_number else _latex_argument(parser)
    if sign in "√∛∜" or not is_bracketed:
        _check_root_ends(parser, first, radicand)
    return Power(start, parser.ends[parser.at - 1], radicand, exponent)


def _check_root_ends(parser: ExpressionParser, first: int, radicand: Expression) -> None:
    """With no bar over it, what follows a radicand may or may not be under the root."""
    at = parser.at
    is_number = isinstance(radicand, Number) and parser.kinds[at - 1] != "small fraction"
    if parser.texts[first] == "\\sqrt" and is_number:
        return
    is_enclosed = parser.kinds[at - 1] == ")"
    divides = parser.kinds[at] == "/" and not (is_number or is_enclosed)
    multiplies = parser.operand_follows() and parser.kinds[at] != "function"
    if is_number and parser.tokens.is_spaced(at):
        multiplies = False
    if divides or multiplies or parser.kinds[at] in ("^", "superscript"):
        inner, rest = parser.shown(first + 1, at), parser.shown(at, at + 1)
        rest = f"*{rest.strip('(')}" if multiplies else rest
        sign = parser.texts[first].lstrip("\\").replace("√", "sqrt")
        inner = "…" if is_enclosed else inner
        raise parser.ambiguous(first, f"{sign}({inner}){rest}…", f"{sign}({inner}{rest}…)")
