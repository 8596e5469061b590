"""Parts a page into formulas and the prose between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from certify.proving.identities.documents.markup import Page, Row
from certify.proving.identities.documents.matrices import MARK
from certify.proving.syntax.names import GREEK
from certify.proving.syntax.tokens import FUNCTIONS
from certify.proving.syntax.tree import Span

# A pattern whose branches each start with one fixed character is far quicker to scan for.
EQUALS = re.compile(r"(?::=(?<![<>=!/]..)|=(?<![<>=!/].)(?<!\\not.))=?(?![<>=/])")
INEQUALITY = re.compile(
    r"<|>|≤|≥|⩽|⩾|≦|≧|≠|∈|!=|\\(?:[lgn]eq?|[lg]eqq|[lg]eqslant|[lg]t|in)(?![A-Za-z])"
    r"|in(?<!\w..) *(?:[\[(]|\\?\{|Z\b)"
)
_RELATION = re.compile(rf"=|{INEQUALITY.pattern}")
_OPERATOR = r"(?:[-−–+*·×⋅∗/^=<>≤≥@]|\\(?:cdot|times|[lg]eq?)(?![A-Za-z]))"
_HAS_OPERATOR = re.compile(_OPERATOR)
_ENDS_WITH_OPERATOR = re.compile(rf"(?<!_){_OPERATOR}\s*\Z")
_LABEL = re.compile(r"[*#> ]*[A-Za-z][A-Za-z0-9 .()]{0,60}\**:(?!=)\**")
_PROSE = frozenset(
    """about after all also and any are assume assuming assumption assumptions basis because
    becomes but can certificate claim clear clearly complex conclude consider constraint
    constraints corollary define defined definition denote desired difference disprove does domain
    done each equality equivalent equivalently every everywhere expanding false finally find
    follow following follows for from function generality get give given gives has have hence here
    hold holds identity iff implies indeed inequality lemma let loss matrix may monomials need
    negative non-negative nonnegative not note now number numbers observe obtain obvious obviously
    occurs only our polynomial positive problem proof proposition prove proved proves provided put
    qed real reals result rewrite satisfies satisfy satisfying see set show shown shows since
    solution squares subject such suffices suppose that the then theorem therefore this thus true
    using valid values variables vector want was when whenever where wherever which while will
    with without wlog write written yields""".split()  # noqa: SIM905
)
_SHORT_PROSE = frozenset("a an as at be by if in is it of on or so to we".split())  # noqa: SIM905
"""Each could be a product of letters, so all but `if` and `on` are prose only beside prose."""
_WORD = re.compile(
    r"(?<![^\s,;:(*])(?:[Nn]on-negative|s\.t\.|[A-Za-z]{2,})(?![^\s,;:.*])|==>|[⟹⇒∀]"
    r"|\\(?:implies|Rightarrow|Longrightarrow|forall)(?![A-Za-z])"
    r"|(?<!\\right)(?<!\.)\.(?= +[A-Z][a-z])"
)
_MORE_THAN_A_TERM = re.compile(
    r"[=<>≤≥⩽⩾≦≧≠∈∀⟹⇒\\A-Za-z]"
    r"(?:(?<![\\A-Za-z])|(?<=\\)(?=[lg](?!eft|am)|ne|i[nm]|[RL]|for)"
    r"|(?=[A-Za-z])(?<=[ ,;:(*][A-Za-z]))"
)
_AFTER_A_WORD = re.compile(r"\A(?:[\s,;:*]|\.(?![0-9]))+")
_LONG_WORD = re.compile(r"(?<![\\\w{])[^\W\d_]{3,}(?![\w(])")


@dataclass(slots=True)
class Passage(Span):
    """One formula, or a list of them."""

    is_inline: bool = False
    is_alone: bool = False  # on its line, or in its display


def passages_of(page: Page) -> list[Passage]:
    text = page.text
    joined: list[Passage] = []
    depth, has_relation = 0, False
    added = None  # the start of the terms whose brackets are yet to be counted
    for row in page.rows:
        if joined and _is_one_more_term(text, joined[-1], row):
            joined[-1].end, added = row.end, added or row.start
            continue
        if added:
            depth, added = _depth_after(text[added : joined[-1].end], depth), None
        for piece in _pieces(text, row, not page.is_latex and not depth):
            line = text[piece.start : piece.end]
            last = joined[-1] if joined else piece
            touches = joined and not piece.is_inline and not text[last.end : piece.start].strip()
            ending = text[max(last.start, last.end - 9) : last.end]
            if touches and (depth or _continues(ending, line, has_relation)):
                last.end = piece.end
            else:
                joined.append(piece)
                depth, has_relation = 0, False
            depth = _depth_after(line, depth)
            has_relation = has_relation or "=" in line or bool(_RELATION.search(line))
    passages = []
    for passage in joined:
        body = trimmed(text, passage.start, passage.end)
        passage.start, passage.end = body.start, body.end
        formula = text[body.start : body.end]
        if "=" in formula or _RELATION.search(formula) or _is_stray(text, passage):
            passages.append(passage)
    return passages


def _is_one_more_term(text: str, last: Passage, row: Row) -> bool:
    """The usual line of a long sum, which has no word or relation to look into."""
    if text[row.start] not in "+-" or row.is_inline or text[last.end : row.start].strip():
        return False
    return not _MORE_THAN_A_TERM.search(text, row.start, row.end)


def _depth_after(line: str, depth: int) -> int:
    return max(0, depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")))


def _is_stray(text: str, passage: Passage) -> bool:
    """A formula with no relation matters only if it is set apart, as a part of the proof is."""
    body = text[passage.start : passage.end]
    is_set_apart = passage.is_alone and not passage.is_inline
    return (
        is_set_apart and bool(_HAS_OPERATOR.search(body) or MARK in body) and not _has_words(body)
    )


def _has_words(line: str) -> bool:
    return any(
        w not in GREEK and w not in FUNCTIONS and not _is_product(w)
        for w in _LONG_WORD.findall(line)
    )


def _is_product(word: str) -> bool:
    """As abc and xyz are, whose letters lie close together in the alphabet."""
    return len(word) <= 6 and ord(max(word)) - ord(min(word)) < 6


def _pieces(text: str, row: Row, may_be_titled: bool) -> Iterator[Passage]:
    """What lies between a row's words."""
    label = _LABEL.match(text, row.start, row.end) if may_be_titled else None
    start = label.end() if label else row.start
    line = text[start : row.end]
    is_title = not _HAS_OPERATOR.search(line) and not _RELATION.search(line) and _has_words(line)
    is_awaited = _ENDS_WITH_OPERATOR.search(text, max(row.start - 80, 0), row.start)
    if may_be_titled and is_title and not is_awaited:
        return
    for word in [*_prose_in(text, start, row.end), Span(row.end, row.end)]:
        piece = text[start : word.start]
        if kept := (_AFTER_A_WORD.sub("", piece) if start > row.start else piece).strip():
            first = start + piece.rindex(kept)
            is_alone = first == row.start and word.start == row.end
            yield Passage(first, first + len(kept), row.is_inline, is_alone)
        start = word.end


def _prose_in(text: str, start: int, end: int) -> list[Span]:
    """Known words, and the other words between them. A word beside an operator is a formula's."""
    found = [word for word in _WORD.finditer(text, start, end) if not _is_operand(text, word)]
    is_prose = [
        not word[0].isalpha() or word[0].lower() in _PROSE or word[0].lower() in ("if", "on")
        for word in found
    ]
    for order in (range(1, len(found)), range(len(found) - 2, -1, -1)):
        for i in order:
            word, neighbour = found[i], found[i - order.step]
            gap = text[min(word.end(), neighbour.end()) : max(word.start(), neighbour.start())]
            if is_prose[i - order.step] and gap.strip(" ,") in ("", "a"):
                ahead = text[word.end() : end] if order.step > 0 else text[start : word.start()]
                following = found[i + order.step] if 0 <= i + order.step < len(found) else None
                is_shielded = not ahead.strip(" .,:") or (
                    following is not None
                    and not text[
                        min(word.end(), following.end()) : max(word.start(), following.start())
                    ].strip(" ,")
                )
                is_prose[i] |= is_shielded or word[0].lower() in _SHORT_PROSE
    return [Span(*word.span()) for word, kept in zip(found, is_prose, strict=True) if kept]


def _is_operand(text: str, word: re.Match[str]) -> bool:
    if not word[0].isalpha():
        return False
    before = text[max(word.start() - 12, 0) : word.start()].rpartition("\n")[2].removesuffix("==> ")
    after = text[word.end() : word.end() + 12].lstrip(" ")
    is_known = word[0].lower() in _PROSE or word[0].lower() in ("if", "on")
    is_followed = _HAS_OPERATOR.match(after) and not (is_known and after[0] in "-−")
    return bool(is_followed or _ENDS_WITH_OPERATOR.search(before))


def _continues(last: str, line: str, has_relation: bool) -> bool:
    """Whether a line belongs to the formula above it, which ends in `last`."""
    if _ENDS_WITH_OPERATOR.search(last):
        return True
    if _HAS_OPERATOR.match(line) or line.startswith(":="):
        relation = _RELATION.search(line)
        return not (
            has_relation
            and relation
            and relation.start() > line.startswith(":")
            and (EQUALS.search(line) or (line[0] in "-−" and not line[1:2].isspace()))
        )
    if not has_relation:
        return last.endswith(tuple(")]}"))
    is_wrapped = (any(map(str.isalnum, line)) or MARK in line) and not _RELATION.search(line)
    return is_wrapped and not last.endswith(tuple(".,;"))


def trimmed(text: str, start: int, end: int) -> Span:
    """The span without the spaces around it, or the punctuation of its sentence."""
    kept = text[start:end].rstrip()
    for space in ("\\,", "\\;", "\\"):
        kept = kept.removesuffix(space).rstrip()
    if kept.endswith(tuple(".,;:?")) and not kept.endswith(("..", "\\right.")):
        kept = kept[:-1].rstrip()
    return Span(start + len(kept) - len(kept.lstrip()), start + len(kept))


def parts_between_commas(text: str, whole: Span) -> list[Span]:
    parts, start, depth = [], whole.start, 0
    for mark in re.compile(r"\\[,;]|[][(){},;]").finditer(text, whole.start, whole.end):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if not depth and mark[0] in ",;":
            parts.append(trimmed(text, start, mark.start()))
            start = mark.end()
    return [*parts, trimmed(text, start, whole.end)]
