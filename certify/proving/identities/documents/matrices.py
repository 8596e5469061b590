"""Matrices and vectors as LaTeX, MATLAB, Julia and Python write them, and products zᵀQz."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from flint import fmpq

from certify.proving.identities.documents.macros import blank
from certify.proving.syntax.tree import Misread, Span

MAX_ORDER = 500
MARK = "\ue000"
"""Stands in a page's text, within brackets, where a matrix was."""

TRANSPOSED = (
    r"(?:\.?'|ᵀ|\.T\b|\^\s*\{?\s*(?:T|t|\\top|\\intercal|\\mathrm\s*\{T\})(?![A-Za-z])(?:\s*\})?)"
)
_SIGN_OF_A_MATRIX = re.compile(
    r"'|ᵀ|@|\.T|T(?<![^^{ ].)(?![a-z])|t(?<=[\^{].)(?![a-z])|\\(?:top|intercal)|atrix|array"
    r"|transpose|\] ?\*|\[\[|\[(?<!\\.)[^][]*;"
)
_ENVIRONMENT = re.compile(
    r"(?:(?:\\left\s*\[|\((?= {5}))\s*(?=\\begin\{(?:array|(?:small)?matrix)\}))?"
    r"\\begin\{(?P<name>[pbB]?(?:small)?matrix|array)\*?\}"
    r"(?:\{[lcr| ]*\}|\[[lcr]\])?(?P<rows>(?:(?!\\begin\{).)*?)\\end\{(?P=name)\*?\}"
    r"(?P<closer>\s*(?:\\right\s*\]| {6}\)))?",
    re.DOTALL,
)
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_ROW_OF_NUMBERS = rf"[ \t]*-?{_DECIMAL}(?://[0-9]+)?(?:[ \t]+-?{_DECIMAL}(?://[0-9]+)?)+[ \t]*"
_PRINTED = re.compile(  # as a Julia or MATLAB session shows a matrix
    rf"(?:[0-9]+×[0-9]+ [^\n:]{{1,200}}:|(?<==)|(?<=e[+-][0-9][0-9] \*))[ \t]*\n\s*?"
    rf"(?P<rows>^{_ROW_OF_NUMBERS}(?:\n{_ROW_OF_NUMBERS})+)$",
    re.MULTILINE,
)
_JULIA_GRAM = re.compile(
    rf"GramMatrix with row/column basis:\s*[\w.{{}}, ]*\((?=\({MARK})|\)\s*And entries in a "
)
_CONSTRUCTOR = re.compile(
    r"(?:\w+\.)?(?:array|matrix|Matrix|Symmetric)\(\s*\Z|(?:Rational|Float|Int|Any)[\w{}]*\Z"
)
_BRACKET = re.compile(r"\\\\|\\[][(){}]|[][(){}]")
_RELATION = re.compile(r"[=<>≤≥]|\\[lg]e(?!ft)")
_NO_LIST_AFTER = re.compile(r"(?:\\?\bin|∈)\s*\Z|(?:(?!T)\w|[)\]])\Z|\\(?:max|min)\s*\Z")
_BEFORE_A_FACTOR = re.compile(rf"{TRANSPOSED}|\s*[*@]\s*\[|\s*[*@]?\s*\({MARK}")
_LONE_ENTRY = re.compile(r"\[+ *-?[\w./^*]+ *\]+[ \t]*(?:[;\n]|\Z)")  # as in Q = [3]
_NUMBER = re.compile(
    rf"(?P<sign>[-−+]?)\s*\(?(?:(?P<above>-?{_DECIMAL})(?:\s*//?\s*(?P<below>{_DECIMAL}))?"
    r"|\\[dt]?frac\s*(?:\{(?P<p>-?[0-9]+)\}|(?P<p1>[0-9]))\s*(?:\{(?P<q>[0-9]+)\}|(?P<q1>[0-9]))"
    r"|(?:\w+\.)?(?:Fraction|Rational)\((?P<r>-?[0-9]+), *(?P<s>[0-9]+)\))\)?"
)
_SEPARATOR = re.compile(r"[][(){}]|\\\\|[;\n,&]|(?<=[\w.)²³⁴-⁹])[ \t]+(?=[\w(.\\]|[-−+]\S)")
_BY_SYMMETRY = frozenset(["*", "∗", "⋆", "\\ast", "\\star"])
_LONGEST_NUMBER = 4000


@dataclass(slots=True)
class Array(Span):
    """The places of a matrix's entries in the text."""

    rows: list[list[Span]]


def without_arrays(text: str) -> tuple[str, dict[int, Array]]:
    """The text with a mark for each matrix or vector, and those by the position of their mark."""
    arrays: dict[int, Array] = {}
    if not _SIGN_OF_A_MATRIX.search(text):
        return text, arrays
    for finder in (_environments, _printed, _lists):
        parts, done = [], 0
        for array in finder(text):
            arrays[array.start + 1] = array
            inside = blank(text[array.start + 2 : array.end - 1])
            parts += [text[done : array.start], "(", MARK, inside, ")"]
            done = array.end
        text = "".join([*parts, text[done:]])
    return _JULIA_GRAM.sub(lambda found: blank(found[0][:-1]) + "@", text), arrays


def _environments(text: str) -> Iterator[Array]:
    """An `array` with no brackets around it only lines up a long formula."""
    for found in _ENVIRONMENT.finditer(text):
        is_enclosed = not found[0].startswith("\\begin")
        if is_enclosed or found["name"] != "array":
            end = found.end() - (not is_enclosed) * len(found["closer"] or "")
            yield Array(found.start(), end, _rows(text, *found.span("rows"), ["\\\\"], ["&"]))


def _printed(text: str) -> Iterator[Array]:
    for found in _PRINTED.finditer(text):
        start = found.start() if found[0][0].isdigit() else found.start("rows") - 1
        rows = _rows(text, *found.span("rows"), ["\n"], [" "])
        yield Array(start + (text[start] == "\n"), found.end(), rows)


def _lists(text: str) -> Iterator[Array]:
    """Brackets that hold several entries, or are all that a name is given."""
    done, closers = 0, _closers(text)
    for start, end in sorted(closers.items()):
        is_round = text[start] == "("
        if start < done or text[start] == "{" or (is_round and text.find(",", start, end) < 0):
            continue
        before = text[max(start - 40, 0) : start]
        constructor = None if is_round else _CONSTRUCTOR.search(before)
        first = (
            start - len(constructor[0]) if constructor else start - 5 * before.endswith("\\left")
        )
        last = closers.get(text.rfind("(", first, start), end)
        before = before[: len(before) - (start - first)]
        if _NO_LIST_AFTER.search(before) or _RELATION.search(text, start, end):
            continue
        rows = _listed_rows(text, start, end, closers)
        pairs = (pair for row in rows for pair in pairwise(row))
        has_commas = any("," in text[a.end : b.start] for a, b in pairs)
        is_assigned = before.rstrip().endswith("=")
        is_factor = _BEFORE_A_FACTOR.match(text, end) or (
            done and not text[done:first].strip(" *@'")
        )
        if is_round:
            is_array: object = has_commas and (is_factor or is_assigned)
        elif len(rows) > 1 or (rows and len(rows[0]) > 1):
            is_array = (
                has_commas
                or is_factor
                or is_assigned
                or constructor
                or ";" in text[start:end]
                or text[start + 1] == "["
            )
        else:
            is_array = rows and (constructor or (is_assigned and _LONE_ENTRY.match(text, start)))
        if is_array and last - first > 2:
            done = last
            yield Array(first, last, rows)


def _closers(text: str) -> dict[int, int]:
    """For each opening bracket, the position after its closing one."""
    closers, unclosed = {}, []
    for found in _BRACKET.finditer(text):
        if found[0] in "([{":
            unclosed.append(found.start())
        elif found[0] in ")]}" and unclosed:
            closers[unclosed.pop()] = found.end()
    return closers


def _listed_rows(text: str, start: int, end: int, closers: dict[int, int]) -> list[list[Span]]:
    last = end - 1 - 6 * text.endswith("\\right", start, end - 1)
    rows, position = [], start + 1
    while (
        inner := re.compile(r"[\s,]*\[").match(text, position, last)
    ) and inner.end() - 1 in closers:
        position = closers[inner.end() - 1]
        rows += _entries(text, inner.end(), position - 1, [])
    if rows and not text[position:last].strip(", \n\t"):
        return rows
    return _entries(text, start + 1, last, [";", "\n"])


def _entries(text: str, start: int, end: int, breaks: list[str]) -> list[list[Span]]:
    """Spaces part the entries only where no comma does."""
    by_commas = _rows(text, start, end, breaks, [","])
    if any(len(row) > 1 for row in by_commas):
        return (
            _rows(text, start, end, breaks[:1], [","])
            if re.search(r",\s*\n", text[start:end])
            else by_commas
        )
    return _rows(text, start, end, breaks, [" ", "\n"])


def _rows(text: str, start: int, end: int, breaks: list[str], gaps: list[str]) -> list[list[Span]]:
    rows: list[list[Span]] = [[]]
    depth = 0

    def take(stop: int) -> None:
        if entry := text[start:stop].strip():
            first = text.index(entry, start)
            rows[-1].append(Span(first, first + len(entry)))

    for found in _SEPARATOR.finditer(text, start, end):
        mark = " " if found[0][0] in " \t" else found[0]
        depth += (mark in "([{") - (mark in ")]}")
        if not depth and (mark in breaks or mark in gaps):
            take(found.start())
            start = found.end()
            rows += [[]] if mark in breaks else []
    take(end)
    return [row for row in rows if row]


def number_in(text: str, place: Span) -> fmpq:
    found = _NUMBER.fullmatch(text, place.start, place.end)
    if not found or place.end - place.start > _LONGEST_NUMBER:
        raise Misread(place.start, "a Gram matrix's entries must be decimals or fractions")
    above = Fraction(found["above"] or found["p"] or found["p1"] or found["r"])
    below = Fraction(found["below"] or found["q"] or found["q1"] or found["s"] or 1)
    if not below:
        raise Misread(place.start, "this divides by zero")
    value = fmpq(above.numerator * below.denominator, above.denominator * below.numerator)
    return value if found["sign"] in ("", "+") else -value


def square_matrix(text: str, array: Array, order: int) -> list[list[fmpq]]:
    if order > MAX_ORDER:
        raise Misread(array.start, f"a Gram matrix may have at most {MAX_ORDER} rows")
    if len(array.rows) != order:
        cause = f"this matrix has {len(array.rows)} rows, and its vector has {order} entries"
        raise Misread(array.start, cause)
    for row in array.rows:
        if len(row) != order:
            raise Misread(row[0].start, f"this row has {len(row)} entries, and should have {order}")
    return [
        [
            number_in(text, array.rows[j][i] if text[e.start : e.end] in _BY_SYMMETRY else e)
            for j, e in enumerate(row)
        ]
        for i, row in enumerate(array.rows)
    ]


def vector_entries(array: Array) -> list[Span]:
    if len(array.rows) > 1 and any(len(row) > 1 for row in array.rows):
        raise Misread(array.start, "expected a vector here, as the z of z^T Q z")
    return [entry for row in array.rows for entry in row]
