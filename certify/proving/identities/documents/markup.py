"""Finds the mathematics in a file. Markup is blanked, not cut, so that every place stays put."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from certify.proving.identities.documents.macros import blank, expanded, macros_in, without_styles
from certify.proving.identities.documents.matrices import Array, without_arrays
from certify.proving.syntax.tree import Span

_DISPLAYS = "align|alignat|flalign|equation|eqnarray|gather|multline|displaymath|dmath"
_DELIMITER = re.compile(rf"\\(?:[][()\\$]|(?:begin|end)\{{(?:{_DISPLAYS})\*?\}})|\$\$?")
_ESCAPES = (
    "\\\\",
    "\\$",
)  # which are found with the delimiters, lest half of one be taken for such
_CLOSERS = {"\\[": "\\]", "\\(": "\\)", "$$": "$$", "$": "$"}
_LATEX_COMMENT = re.compile(r"(?<!\\)(?:\\\\)*(?P<blank>%.*)")
# Before a number or a bracket, // is Julia's fraction bar.
_PLAIN_COMMENT = re.compile(r"(?<!\S)(?P<blank>(?:#|%|//(?! *[0-9(])).*)")
_PREAMBLE = re.compile(r"\A.*?\\begin\{document\}", re.DOTALL)
_HIDDEN = re.compile(
    r"\\(?:end\{document\}.*|iffalse\b.*?(?:\\fi\b|\Z)|begin\{comment\}.*?(?:\\end\{comment\}|\Z))",
    re.DOTALL,
)
_MODEL_PREFACE = re.compile(
    r"\A\s*\\section\*\{The model class\}.*?Here is that inequality, with its proof\.", re.DOTALL
)
"""Of the first release's results about a model class, which have no certificate attached."""
_SHORTER = {"\\left(": "(     ", "\\right)": "      )"} | {
    f"^{{{k}}}": f"  ^{k}" for k in range(2, 10)
}
"""The commonest LaTeX, in a form that means the same and is far quicker to parse."""
_LENGTH = r"-?[0-9.]+ ?(?:pt|mm|cm|em|ex|mu)"
_SPACING = re.compile(
    r"\\(?:(?:label|tag\*?|[hv]?phantom|[hvm]space\*?)\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?:nonumber|notag|qedhere|qed|blacksquare|displaybreak|lefteqn|MoveEqLeft|hfill|mathstrut"
    r"|hline|en(?:space|skip)|(?:neg)?(?:thin|med|thick)space|q?quad)(?![A-Za-z])"
    rf"|(?:m?kern|[hm]skip) *{_LENGTH})|\[(?<=\\\\.){_LENGTH}\]"
)
_LAYOUT = re.compile(
    r"\\begin\{(?:array|alignedat)\}\{[^{}]*\}"
    r"|\{(?:(?<=\\begin\{alignat\}.)|(?<=\\begin\{alignat\*\}.))[0-9]+\}|\{(?<!\\char95.)\}"
    r"|\\(?:begin|end)\{(?:aligned|alignedat|array|gathered|multlined|split|subequations)\}"
)
_WORDS = re.compile(r"(?<![_^])(?<![_^]\{)(\\(?:text|textrm|mbox)\s*\{)([^{}$]*)\}")
_REALS = r"(?:\\in|∈|\bin)\s*(?:\\mathbb\s*\{R\}|\\mathbb R|\\R\b|ℝ|R\b)"
_SYNONYMS = [
    (re.compile(pattern), hints, plain)
    for pattern, hints, plain in (
        (r"\\(?:coloneqq?|triangleq)(?![A-Za-z])", ["\\coloneq", "\\triangleq"], ":="),
        (r"(?:\\succ(?:eq|curlyeq)?|[⪰≽≻]) *0(?![0-9.]*[1-9])", ["\\succ", *"⪰≽≻"], ""),
        (r", *\\[ ,;:]", ["\\ ", "\\,", "\\;", "\\:"], ","),
        (r"≔|≜|≡|\\equiv(?![A-Za-z])", [*"≔≜≡", "\\equiv"], "="),
        (rf"{_REALS}_\{{ *(?:>|\\gt) *0\}}", "Rℝ", "> 0"),
        (rf"{_REALS}(?:[_^](?:\+|\{{\+\}}|\{{ *\\geq? *0\}}))", "Rℝ", ">= 0"),
        (rf"{_REALS}(?![_^\\])", "Rℝ", " ∀"),
        (r"\\(?:mathrm|operatorname)\{LHS\}|\bL\.H\.S\.?", "H", " LHS"),
        (r"\\(?:mathrm|operatorname)\{RHS\}|\bR\.H\.S\.?", "H", " RHS"),
    )
]
_EQUALS_AGAIN = re.compile(
    r"=(?<![<>=:!].)(?=\s+=)"
)  # at the end of one line and the start of the next
_NUMBERING = r"\([1-9][0-9.]*\)"
_NUMBERS = re.compile(r"\((?:(?<=\t.)|(?<=  .))[1-9][0-9.]*\)[ \t]*$", re.MULTILINE)
_DECORATION = re.compile(
    rf"^(?:[ \t]*(?:(?:[-=*_~]{{3,}}|```\w*)[ \t]*$|{_NUMBERING}(?=\t|  ))|(?:julia>|>>>?)(?= )"
    r"|(?:@polyvar|syms|sdpvar|pvar|using(?= [A-Z])|import|from \w+ import) [\w ,.*]*;?$"
    r"|[\w, ]+= *(?:\w+\.)?symbols\([^()\n]*\)$)",
    re.MULTILINE,
)
"""Rules, fences, numbers of equations, prompts, and a program's declarations."""


@dataclass(slots=True)
class Row(Span):
    """One line of mathematics as it would be printed."""

    is_inline: bool = False


@dataclass(frozen=True)
class Page:
    """`source` is the file with its macros expanded. The other texts keep its positions."""

    source: str
    with_arrays: str
    text: str
    rows: list[Row]
    arrays: dict[int, Array]
    is_latex: bool  # whether delimiters tell its mathematics from its prose
    has_comments: bool
    has_model: bool


def page_of(text: str, label: str) -> Page:
    uncommented = _replaced(_PLAIN_COMMENT, text, ["#", "%", "//"])
    is_latex = any(found[0] not in _ESCAPES for found in _DELIMITER.finditer(uncommented))
    source = uncommented
    if is_latex:
        source = _replaced(_LATEX_COMMENT, text, ["%"], lambda m: m[0].removesuffix(m["blank"]))
    has_comments = source != text
    macros, source = macros_in(source)
    if is_latex:
        source = _replaced(_PREAMBLE, source, ["{document}"])
        source = _replaced(_HIDDEN, source, ["{document}", "\\iffalse", "{comment}"])
    whole, source = source, _replaced(_MODEL_PREFACE, source, ["{The model class}"])
    has_model = source != whole
    source = expanded(source, macros, label)
    shown = source
    for long, short in _SHORTER.items():
        shown = shown.replace(long, short)
    shown = without_styles(_replaced(_SPACING, shown, ["\\"]))
    shown = _replaced(_WORDS, shown, ["\\text", "\\mbox"], lambda m: blank(m[1]) + m[2])
    for pattern, hints, plain in _SYNONYMS:
        shown = _replaced(pattern, shown, hints, partial(_same, plain))
    visible, arrays = without_arrays(shown)
    if not is_latex:
        visible = _replaced(_DECORATION, _replaced(_NUMBERS, visible, [")"]))
    visible = _replaced(_LAYOUT, visible.replace("&", " "), ["\\begin", "\\end", "{}"])
    if is_latex:
        rows = [row for region in _regions(visible) for row in _rows(visible, region, r"\\\\")]
    else:
        rows = list(_rows(visible, Row(0, len(visible)), r"\\\\|\n"))
    visible = _replaced(_DELIMITER, visible.replace("\\\\", "  "), ["\\", "$"])
    visible = _replaced(_EQUALS_AGAIN, visible)
    return Page(source, shown, visible, rows, arrays, is_latex, has_comments, has_model)


def _same(text: str, _: re.Match[str]) -> str:
    return text


def _replaced(
    pattern: re.Pattern[str],
    text: str,
    hints: Sequence[str] = ("",),
    kept: Callable[[re.Match[str]], str] = lambda _: "",
) -> str:
    """Blanks each match but for a start that is `kept`. A text with no hint has no match."""

    def padded(match: re.Match[str]) -> str:
        start = kept(match)
        return start + blank(match[0][len(start) :])

    return pattern.sub(padded, text) if any(hint in text for hint in hints) else text


def _regions(text: str) -> Iterator[Row]:
    """What lies between each pair of delimiters. One that is never closed runs to the end."""
    closer, start = "", 0
    for match in _DELIMITER.finditer(text):
        mark = match[0]
        if closer and mark == closer:
            yield Row(start, match.start(), closer in ("$", "\\)"))
            closer = ""
        elif not closer and (mark in _CLOSERS or mark.startswith("\\begin")):
            closer, start = _CLOSERS.get(mark) or mark.replace("begin", "end"), match.end()
    if closer:
        yield Row(start, len(text))


def _rows(text: str, region: Row, separator: str) -> Iterator[Row]:
    start = region.start
    breaks = re.compile(separator).finditer(text, region.start, region.end)
    for end, following in [*(found.span() for found in breaks), (region.end, region.end)]:
        row = text[start:end]
        if row.strip():
            first = start + len(row) - len(row.lstrip())
            yield Row(first, start + len(row.rstrip()), region.is_inline)
        start = following
