"""From tokens to the tree of one expression, by recursive descent.

sum     = signs product (signs product)*
product = factor ('*' signed | '/' signed | factor)*
signed  = signs factor
factor  = atom ('^' signed | superscript)?  |  orbit product
atom    = number | name | '(' sum ')' | '|' sum '|' | fraction | root | function '(' sum, ... ')'
"""

import re
from collections.abc import Mapping

from flint import fmpq, fmpz

from certify.proving.syntax import limits
from certify.proving.syntax.functions import function_or_fraction
from certify.proving.syntax.symmetry import GROUPS
from certify.proving.syntax.tokens import CLOSERS, OPERAND_STARTS, Tokens
from certify.proving.syntax.tree import (
    Expression,
    Misread,
    Name,
    Number,
    Orbit,
    Power,
    Product,
    Sum,
    parts_of,
)
from certify.support.clock import keep_time

_IN_A_PRODUCT = OPERAND_STARTS | {"*", "/", "//", "|"}
_BINDING = frozenset(
    ["word", "number", ")", "right |", "small fraction", "superscript", "*", "/", "-"]
)
_ATOMS, _AFTER_A_SIDE = ("word", "number"), ("relation", "end")
_CLOSED = ("word", "number", ")", "superscript", "small fraction")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", "^")
_NUMERIC_FRACTION = re.compile(r"\\.?frac( *([0-9]|\{ *[0-9]+ *\})){2}|[¼-¾⅐-⅞]")
_REPEATING = re.compile(r"\(([0-9]+)\)(?![\^⁰¹²³⁴-⁹]|\*\*)")
_ROUNDINGS = {"[": "whole part", "\\{": "fractional part"}
_WORD_DIGITS = 18  # of a whole number that needs no check of its size
_SMALL_NUMBERS = {str(k): fmpq(k) for k in range(100)}  # most of those that people type
_PLAIN_EXPONENTS = {f"^{k}": Number(0, 0, fmpq(k), k) for k in range(2, 10)}
"""These have no second reading and no fault, so they need no place."""
_LONGEST_SHARED = 200  # characters in a bracket that is looked up by its text


class ExpressionParser:
    """`names` gives the variable that each word stands for."""

    def __init__(self, tokens: Tokens, names: Mapping[str, str]) -> None:
        self.tokens, self.names = tokens, names
        self.kinds, self.texts = tokens.kinds, tokens.texts
        self.starts, self.ends = tokens.starts, tokens.ends
        self.at = 0  # the next token
        self.joints: list[int] = []  # tokens outside brackets that could start another statement
        self.is_checked = False  # whether an identity will show a wrong reading of 1/2x
        self.depth = 0
        self.inside = ""  # the kind of the innermost open bracket
        self.bar_is_doubtful = self.bar_was_closed = False
        self._digits = 0
        self._brackets: dict[str, tuple[Sum | Name, int]] = {}  # with the number of their tokens
        self._may_share = "|" not in tokens.present  # how bars pair depends on those before them

    def sum(self) -> Expression:
        kinds, first = self.kinds, self.at
        if kinds[first] in ("+", "-"):
            terms = [(self._signs(), self.product())]
        else:
            node = self.product()
            if kinds[self.at] not in ("+", "-"):
                return node
            terms = [(1, node)]
        while (kind := kinds[at := self.at]) in ("+", "-"):
            if kind == "-" and not self.inside:
                self.joints.append(at)
            if kinds[at + 1] in ("+", "-"):
                sign = self._signs()
            else:
                sign, self.at = 1 if kind == "+" else -1, at + 1
            keep_time()
            terms.append((sign, self.product()))
        return Sum(self.starts[first], self.ends[self.at - 1], tuple(terms))

    def _signs(self) -> int:
        sign = 1
        while (kind := self.kinds[self.at]) in ("+", "-"):
            sign = -sign if kind == "-" else sign
            self.at += 1
        return sign

    def product(self) -> Expression:
        kinds, node = self.kinds, self._factor()
        if kinds[self.at] not in _IN_A_PRODUCT:
            return node
        factors, divisors = [node], []
        while (kind := kinds[at := self.at]) in _IN_A_PRODUCT:
            if kind == "*":
                self.at = at + 1
                factors.append(self._signed() if kinds[at + 1] in ("+", "-") else self._factor())
            elif kind in ("/", "//"):
                divisors.append(self._divisor(factors[-1]))
            elif kind == "|" and self.inside == "|":
                break
            else:
                if not self.inside:
                    self.joints.append(at)
                if kind != "word" and (kind != "(" or kinds[at - 1] != ")"):
                    self._check_adjacent(factors[-1])
                factors.append(self._factor())
        if len(factors) == 1 and not divisors:
            return node
        return Product(node.start, self.ends[self.at - 1], tuple(factors), tuple(divisors))

    def _signed(self) -> Expression:
        if self.kinds[self.at] not in ("+", "-"):
            return self._factor()
        start, sign, node = self.starts[self.at], self._signs(), self._factor()
        return Sum(start, node.end, ((sign, node),))

    def _factor(self) -> Expression:
        at, kinds, texts = self.at, self.kinds, self.texts
        kind = kinds[at]
        node: Expression
        if kind == "word":
            self.at = at + 1
            node = Name(self.starts[at], self.ends[at], self.names[texts[at]])
        elif kind == "number":
            node = self.number()
        elif texts[at] == "(" and kind == "(":
            node = self._round_bracket()
        elif kind == "(":
            node = self.group()
            if self.tokens.is_latex and texts[at] == "{":
                self._check_braces(at, node)
            elif texts[at] in _ROUNDINGS:
                self._check_is_no_rounding(at)
        elif kind == "orbit":
            return self._orbit()
        else:
            node = function_or_fraction(self, kind)
        kind = kinds[at := self.at]
        if kind == "superscript":
            if digit := _PLAIN_EXPONENTS.get(texts[at]):
                self.at = at + 1
                return Power(node.start, self.ends[at], node, digit)
            exponent: Expression = self.superscript()
        elif kind == "^":
            exponent = self.exponent()
        else:
            return node
        return Power(node.start, exponent.end, node, exponent)

    def _round_bracket(self) -> Expression:
        """A proof repeats a few factors, so a sum that was written before shares its terms."""
        first, text = self.at, self.tokens.text
        start = self.starts[first]
        end = text.find(")", start, start + _LONGEST_SHARED) + 1
        written = text[start:end]
        if same := self._brackets.get(written):
            inner, self.at = same[0], first + same[1]
            if isinstance(inner, Name):
                return Name(start, end, inner.name)
            return Sum(start, end, inner.terms)
        node = self.group()
        if node.end == end and (type(node) is Sum or type(node) is Name) and self._may_share:
            self._brackets[written] = node, self.at - first
        return node

    def number(self) -> Number:
        at = self.at
        text, self.at = self.texts[at], at + 1
        if (value := _SMALL_NUMBERS.get(text)) is None:
            is_plain = len(text) <= _WORD_DIGITS and text.isdigit()
            value = fmpq(int(text)) if is_plain else self._decimal(text, self.starts[at])
        return Number(self.starts[at], self.ends[at], value)

    def _decimal(self, text: str, position: int) -> fmpq:
        mantissa, _, exponent = text.lower().partition("e")
        if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > limits.MAX_DIGITS:
            raise Misread(position, f"a number may have at most {limits.MAX_DIGITS:,} digits")
        self._digits += len(mantissa) + abs(int(exponent or 0))
        if self._digits > limits.MAX_DIGITS_IN_ALL:
            raise Misread(position, limits.TOO_MANY_DIGITS_IN_ALL)
        whole, _, fraction = mantissa.partition(".")
        digits, shift = fmpz(whole + fraction), int(exponent or 0) - len(fraction)
        return fmpq(digits * 10**shift) if shift >= 0 else fmpq(digits, 10**-shift)

    def exponent(self) -> Expression:
        self.at += 1
        first = self.at
        self.descend()
        exponent = self._signed()
        self.depth -= 1
        if self.texts[first : first + 2] == ["{", "("] and self.at == first + 5:
            raise self.ambiguous(first, "a power (x^2)", "an upper index (x_2)")
        if self.kinds[self.at - 1] == "number":
            digits, base = self.texts[self.at - 1], self.shown(first - 2, first - 1)
            if digits == "1" and self.kinds[self.at : self.at + 2] == ["/", "number"]:
                above, below = self.shown(first, self.at), self.texts[self.at + 1]
                readings = f"{base}^({above}/{below})", f"({base}^{above})/{below}"
                raise self.ambiguous(first, *readings)
            if len(digits) > 1 and self.texts[first - 1] == "^" and self.tokens.is_latex:
                raise self.ambiguous(
                    first, f"{base}^{{{digits}}}", f"{base}^{digits[0]}*{digits[1:]}"
                )
        return exponent

    def superscript(self) -> Number:
        at = self.at
        raised, self.at = self.texts[at], at + 1
        if (
            raised in ("³", "⁴")
            and self.texts[at + 1] == "√"
            and not self.tokens.gap_before(at + 1)
        ):
            power = raised.translate(_SUPERSCRIPTS)
            raise self.ambiguous(at, f"…^{power}*sqrt(…)", f"…*(…)^(1/{power})")
        value = self._decimal(raised.translate(_SUPERSCRIPTS), self.starts[at])
        return Number(self.starts[at], self.ends[at], value)

    def _divisor(self, last_factor: Expression) -> Expression:
        slash = self.at
        self.at += 1
        divisor = self._signed()
        are_numbers = isinstance(divisor, Number) and self.kinds[slash - 1] == "number"
        are_numbers = are_numbers and "small fraction" not in self.kinds[slash : self.at]
        if self.kinds[slash] == "//":
            if not are_numbers:
                raise Misread(self.starts[slash], "// stands only between numbers, as in 1//2")
        elif self.operand_follows() and not self.is_checked:
            is_coefficient = are_numbers and not isinstance(last_factor, Power)
            is_set_apart = self.tokens.is_spaced(self.at) and not self.tokens.is_spaced(slash)
            if not (is_coefficient and is_set_apart) and self.kinds[self.at] != "number":
                first = self.at
                self._factor()
                above = self.tokens.text[last_factor.start : last_factor.end][-30:]
                below, rest = self.shown(slash + 1, first), self.shown(first, self.at)
                raise self.ambiguous(
                    slash, f"({above}/{below})*{rest}", f"{above}/({below}*{rest})"
                )
        return divisor

    def operand_follows(self) -> bool:
        kind = self.kinds[self.at]
        return kind in OPERAND_STARTS or (kind == "|" and self.inside != "|")

    def _check_adjacent(self, last: Expression) -> None:
        """Refuse what is more likely a slip, an index or a mixed number than a product."""
        at, kinds = self.at, self.kinds
        kind, before = kinds[at], kinds[at - 1]
        if kind == "number":
            raise self.unexpected(
                "; write * before a number that multiplies, and no gap in a number"
            )
        if kind == "(" and isinstance(last, Name) and before == "word":
            is_short = kinds[at + 2 : at + 3] == [")"]
            is_index = self.texts[at + 1].isdigit() or self.texts[at] == "["
            if is_short and is_index and self.texts[at] != "{":
                name, index = self.texts[at - 1], self.texts[at + 1]
                raise self.ambiguous(at - 1, f"{name}_{index}", f"{name}*{index}")
        elif kind == "(" and before == "number" and "." in self.texts[at - 1]:
            if digits := _REPEATING.match(self.tokens.text, self.ends[at - 1]):
                number = self.texts[at - 1]
                raise self.ambiguous(at - 1, "a repeating decimal", f"{number}*{digits[1]:.20}")
        elif kind in ("frac", "small fraction") and isinstance(last, Number) and before == "number":
            if fraction := _NUMERIC_FRACTION.match(self.tokens.text, self.starts[at]):
                whole = self.texts[at - 1]
                raise self.ambiguous(at - 1, f"{whole} + {fraction[0]}", f"{whole}*{fraction[0]}")
        elif kind == "|":
            could_close = self.bar_was_closed and kinds[at + 1] in ("+", "-")
            if self.bar_is_doubtful or could_close:
                cause = "these bars could pair as in abs(a)*b*abs(c) or as in abs(a*abs(b)*c)"
                raise Misread(self.starts[at], f"{cause}: write abs(…), or * signs")

    def _check_braces(self, opener: int, node: Expression) -> None:
        """LaTeX prints `2{a + b}` as 2a + b."""
        is_open = isinstance(node, Sum) and node.terms[-1][1].end == self.ends[self.at - 2]
        before, after = self.kinds[opener - 1], self.kinds[self.at]
        is_raised = after in ("^", "superscript")
        is_bound = before in _BINDING or after in _IN_A_PRODUCT - {"|"} or is_raised
        if is_open and is_bound and before != "^" and (is_raised or len(parts_of(node)) > 1):
            inner = self.shown(opener + 1, self.at - 1)
            raise self.ambiguous(
                opener, f"({inner})", f"{inner} with no brackets, as LaTeX prints it"
            )

    def _check_is_no_rounding(self, opener: int) -> None:
        """Brackets that group nothing, as in `[n/2]`, are there to mean something else."""
        kinds, inside = self.kinds, range(opener + 1, self.at - 1)
        groups = kinds[opener - 1] in ("/", "^", "orbit") or kinds[self.at] in ("^", "superscript")
        is_compound = len(inside) > 1 or kinds[opener + 1] == "small fraction"
        if groups if is_compound else self.texts[opener + 1].isdigit():
            return
        if not any(kinds[i] in ("+", "-", "orbit") or self.texts[i] == "(" for i in inside):
            meaning, inner = _ROUNDINGS[self.texts[opener]], self.shown(opener + 1, self.at - 1)
            cause = f"this could be the {meaning} of {inner}, which is not supported, or ({inner})"
            raise Misread(self.starts[opener], cause)

    def group(self) -> Expression:
        first, outer = self.at, self.inside
        self.descend()
        self.inside, self.at = "(", first + 1
        node = self._enclosed(first)
        node.start, node.end = self.starts[first], self.ends[self.at]
        self._close(first, outer)
        return node

    def listed(self) -> list[Expression]:
        """What stands between commas in the brackets that open here."""
        first, outer, items = self.at, self.inside, list[Expression]()
        self.descend()
        self.inside = "("
        while not items or self.kinds[self.at] == ",":
            self.at += 1
            items.append(self.sum() if items else self._enclosed(first))
        self._close(first, outer)
        if _has_a_number_with_a_comma(self.tokens.text[items[0].start : items[-1].end]):
            cause = "a comma between digits could separate two numbers, or be part of one"
            raise Misread(self.starts[first], f"{cause}: write '1, 5', or 1.5 and 1000")
        return items

    def _enclosed(self, opener: int) -> Expression:
        node = self.sum()
        if self.kinds[self.at] != "over" or self.texts[opener] != "{":
            return node
        self.at += 1
        return Product(node.start, node.end, (node,), (self.sum(),))

    def _close(self, opener: int, outer: str) -> None:
        if self.texts[self.at] != CLOSERS[self.texts[opener]]:
            raise self.unclosed(opener)
        self.at += 1
        self.inside, self.depth = outer, self.depth - 1

    def unclosed(self, opener: int) -> Misread:
        if self.kinds[self.at] == "end":
            return Misread(self.starts[opener], f"this '{self.texts[opener]}' is never closed")
        if self.kinds[self.at] in ("relation", "in", "number set"):
            return self.unexpected(
                "; write relations without brackets, and 'for' before conditions"
            )
        hint = "; only min and max take several arguments, and decimals take a point"
        return self.unexpected(hint if self.kinds[self.at] == "," else "")

    def side(self) -> Expression:
        """One side of a relation. Bars never pair across a relation."""
        if self.kinds[self.at] in _ATOMS and self.kinds[self.at + 1] in _AFTER_A_SIDE:
            return self._factor()
        self.bar_is_doubtful = self.bar_was_closed = False
        return self.sum()

    def _orbit(self) -> Expression:
        sign, start = self.texts[self.at], self.starts[self.at]
        self.at += 1
        self.descend()
        first = self.at
        if self.kinds[first] in ("+", "-"):
            terms = ((self._signs(), self.product()),)
            body: Expression = Sum(self.starts[first], self.ends[self.at - 1], terms)
        else:
            body = self.product()
        self.depth -= 1
        group = next((name for name in GROUPS if name in sign), None)
        is_product = sign.startswith(("Π", "∏", "\\prod"))
        is_open = isinstance(body, Product) and body.start == body.factors[0].start
        if is_product and is_open and isinstance(body, Product):
            if body.divisors:
                raise Misread(start, "it is unclear where this product ends: add brackets")
            *own, last = body.factors
            if _opens_with_a_sign(last):  # ∏a Σb is (∏a)(Σb)
                inner = Product(body.start, own[-1].end, tuple(own), ())
                factors = Orbit(start, inner.end, inner, group, is_product), last
                return Product(start, body.end, factors, ())
        if group and is_open:
            _check_inner_signs(body, group)
        return Orbit(start, body.end, body, group, is_product)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.MAX_NESTING:
            raise Misread(self.starts[self.at], f"this is nested over {limits.MAX_NESTING} deep")

    def shown(self, first: int, stop: int) -> str:
        if stop - first == 1:
            return self.texts[first][:30] if self.kinds[first] != ")" else "(…)"
        text = self.tokens.text[self.starts[first] : self.ends[stop - 1]]
        return text if len(text) <= 30 else f"{text[:29]}…"

    def ambiguous(self, at: int, one: str, other: str) -> Misread:
        return Misread(self.starts[at], f"this could be {one} or {other}: write the one you mean")

    def unexpected(self, hint: str = "") -> Misread:
        kind, text = self.kinds[self.at], self.texts[self.at]
        if kind == "end":
            return Misread(
                self.starts[self.at - 1], f"something must follow '{self.texts[self.at - 1]}'"
            )
        cause = f"'{text:.30}' is not expected here{hint}"
        if kind == ")" and self.kinds[self.at - 1] in _CLOSED:
            cause = f"this '{text}' matches no opening bracket"
        elif kind == "infinity":
            cause = f"'{text}' is no real number: it can only be the end of an interval"
        return Misread(self.starts[self.at], cause)


def _check_inner_signs(body: Expression, group: str) -> None:
    """`Σa Σb` is (Σa)(Σb) and Σ(a Σb) alike only if the first's permutations keep the second."""
    for part in filter(_opens_with_a_sign, parts_of(body)[1:]):
        if isinstance(part, Orbit) and part.group not in (None, group, "sym"):
            cause = "this could be inside the sum before it, or beside it: add brackets"
            raise Misread(part.start, cause)


def _opens_with_a_sign(node: Expression) -> bool:
    """Whether it starts with a sum or product sign that no bracket encloses."""
    first = node.factors[0] if isinstance(node, Product) else node
    return isinstance(first, Orbit) and (node.start, first.end) == (first.start, first.body.end)


def _has_a_number_with_a_comma(listed: str) -> bool:
    """As `x, 0,5` and `x,1,000` may. An index such as x[1,2] is no number."""
    commas = re.findall(r"(?<![\w\[{,])(?:[0-9]+,)+[0-9]+|,[0-9]+,0[0-9]", listed)
    return any(", " in listed or re.search(",0[0-9]", numbers) for numbers in commas)
