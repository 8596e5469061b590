"""Numbers, sums, products, fractions and roots, as mathematics that can be broken into lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from flint import fmpq, fmpz

from certify.proving.export.latex.layout import Chunk, Math, prefixed, suffixed, tex_of, width_of

Signed = tuple[bool, Math]
"""A term of a sum: whether it is subtracted, and the rest."""

_DIGIT, _SCRIPT, _BRACKET, _SIGN, _RELATION, _THIN_SPACE = 5.0, 4.0, 3.9, 12.3, 13.4, 1.7
_LONGEST_NUMBER = 48  # digits on one line
_RELATION_COST, _SUM_COST, _PRODUCT_COST, _BRACKET_COST = 1, 2, 3, 2
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "=": "=", "<": "<", ">": ">", "!=": r"\ne", "in": r"\in"}
_FRACTIONS = (r"\frac", r"\dfrac", r"\tfrac")
_WIDEST_UNBROKEN = 260  # a fraction or a root, which must leave room on its line for a left side


def digits(text: str) -> Math:
    return [Chunk(text, _DIGIT * len(text))]


def bracketed(formula: Math, opening: str = "(", closing: str = ")", is_tall: bool = False) -> Math:
    inner = [
        Chunk(p.tex.replace(r"\frac", r"\tfrac"), p.width, p.cost + _BRACKET_COST, p.is_factor)
        for p in formula
    ]
    if is_tall or any(r"\dfrac" in chunk.tex for chunk in formula):
        return suffixed(prefixed(rf"\Bigl{opening}", 6, inner), rf"\Bigr{closing}", 6)
    return suffixed(prefixed(opening, _BRACKET, inner), closing, _BRACKET)


def unbracketed(formula: Math) -> Math:
    """Without the round brackets that enclose all of it, if any do."""
    first, last = formula[0], formula[-1]
    depths = list(accumulate({"(": 1, ")": -1}.get(character, 0) for character in tex_of(formula)))
    if len(formula) == 1 or not first.tex.startswith("(") or 0 in depths[:-1]:
        return formula
    return [first._replace(tex=first.tex[1:]), *formula[1:-1], last._replace(tex=last.tex[:-1])]


def fraction(above: Math, below: Math, is_tall: bool = True) -> Math:
    """`is_tall` keeps it at full size within brackets too."""
    width = max(width_of(above), width_of(below)) + 2.5
    if width > _WIDEST_UNBROKEN:
        return bracketed(bracketed(above) + prefixed(" / ", _DIGIT, bracketed(below), _SUM_COST))
    top, bottom = (re.sub(r"\\d?frac", r"\\tfrac", tex_of(part)) for part in (above, below))
    name = "dfrac" if is_tall else "frac"
    return [Chunk(f"\\{name}{{{top}}}{{{bottom}}}".replace(r"\Big", r"\big"), width)]


def root(radicand: Math, index: int) -> Math:
    if width_of(radicand) > _WIDEST_UNBROKEN:
        return bracketed(raised(bracketed(radicand), fmpq(1, index)))
    order = "" if index == 2 else f"[{index}]"
    width = width_of(radicand) + 11 + _SCRIPT * len(str(index))
    return [Chunk(rf"\sqrt{order}{{{tex_of(radicand)}}}", width)]


def absolute(formula: Math) -> Math:
    return bracketed(formula, r"\lvert ", r"\rvert")


def extremum(which: str, operands: Sequence[Math]) -> Math:
    return prefixed(f"\\{which}", 19, bracketed(listed(operands, ", ", 5)))


def raised(base: Math, power: int | fmpq) -> Math:
    if power == 1:
        return base
    return suffixed(base, f"^{{{power}}}", _SCRIPT * len(str(power)) + 0.5)


def product(factors: Iterable[Math]) -> Math:
    chunks: Math = []
    for first, *rest in factors:
        if chunks and (first.tex[0].isdigit() or first.tex.startswith(_FRACTIONS)):
            first = Chunk(rf" \cdot {first.tex}", first.width + 7.3, _PRODUCT_COST)
        elif chunks:
            is_word = r"\mathrm" in first.tex + chunks[-1].tex or r"\texttt" in chunks[-1].tex
            is_word |= chunks[-1].tex.lstrip().startswith(r"\sqrt")
            space = r"\," if is_word else " "
            first = Chunk(
                space + first.tex, first.width + _THIN_SPACE * is_word, _PRODUCT_COST, True
            )
        chunks += [first, *rest]
    return chunks


def term(coefficient: fmpq, factors: Sequence[Math]) -> Signed:
    is_implied = abs(coefficient) == 1 and factors
    return coefficient < 0, product(factors if is_implied else [_size(abs(coefficient)), *factors])


def total(terms: Iterable[Signed]) -> Iterator[Chunk]:
    is_first = True
    for is_negative, formula in terms:
        if not is_first:
            formula = prefixed(" - " if is_negative else " + ", _SIGN, formula, _SUM_COST)
        elif is_negative:
            formula = prefixed("-", _SIGN, formula)
        yield from formula
        is_first = False
    if is_first:
        yield from digits("0")


def related(left: Math, relation: str, right: Math) -> Math:
    return left + prefixed(f" {_RELATIONS[relation]} ", _RELATION, right, _RELATION_COST)


def listed(formulas: Sequence[Math], comma: str = r",\quad ", width: float = 15) -> Math:
    separated = [suffixed(formula, comma, width) for formula in formulas[:-1]]
    return [chunk for formula in (*separated, formulas[-1]) for chunk in formula]


def number(value: fmpq) -> Math:
    return list(total([term(value, [])]))


def _size(value: fmpq) -> Math:
    """A non-negative number."""
    if value.q == 1:
        return _whole(value.p)
    if value.q > 100 and value.q % 5 == 0 and 10**9 % value.q == 0 and value < 10**9:
        return digits(f"{Decimal(f'{(value * 10**9).p}e-9').normalize():f}")
    above, below = _whole(value.p), _whole(value.q)
    if len(above) == len(below) == 1:
        width = max(above[0].width, below[0].width) + 2.5
        return [Chunk(rf"\frac{{{above[0].tex}}}{{{below[0].tex}}}", width)]
    return bracketed(above + prefixed(" / ", _DIGIT, _enclosed(below), _PRODUCT_COST))


def _enclosed(formula: Math) -> Math:
    return bracketed(formula) if len(formula) == 1 else formula


def _whole(value: fmpz) -> Math:
    """A number too long for a line is a sum of blocks of digits, which needs no convention."""
    text = str(value)
    if len(text.rstrip("0")) <= _LONGEST_NUMBER:
        return _shifted(text, 0)
    blocks = [
        _shifted(block, len(text) - start - len(block))
        for start in range(0, len(text), _LONGEST_NUMBER)
        if (block := text[start : start + _LONGEST_NUMBER]).strip("0")
    ]
    return bracketed(list(total((False, block) for block in blocks)))


def _shifted(block: str, places: int) -> Math:
    significant = block.strip("0")
    zeros = places + len(block) - len(block.rstrip("0"))
    if zeros < 7 or not significant:
        return digits(block.lstrip("0") + "0" * places or "0")
    power = raised(digits("10"), zeros)
    if significant == "1":
        return power
    return prefixed(rf"{significant} \cdot ", _DIGIT * len(significant) + 7.3, power)
