"""Whether our own LaTeX still says what the certificate at its end gives.

Its formulas, numbers and commands must be the same, in the same order. Its words may differ, as
between releases, but not those that say something: in a statement that is nearly all of them, and
in a proof or its outline those of logic.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from certify.proving.identities.documents import lexicon

_MATHEMATICS = (
    r"\$[^$]*\$|\\\[.*?\\\]|\\begin\{(?P<display>align|gather)\*\}.*?\\end\{(?P=display)\*\}"
)
_COMMAND = r"\\[A-Za-z]+\*?(?:\[[^\[\]]*\])?(?:\{[A-Za-z,]*\*?\})*"
_PIECE = re.compile(
    rf"(?P<formula>{_MATHEMATICS})|(?P<words>[A-Za-z][A-Za-z\s,.;:~'-]*|[\s,.;:~]+)"
    rf"|{_COMMAND}|[0-9][0-9a-z.,]*(?<![.,])|\\?.",
    re.DOTALL,
)
_SPACES = re.compile(r"(\\[A-Za-z]+(?=\s+[A-Za-z])|\\(?=\s))?\s+")
_PROOF_EDGES = {r"\end{theorem}": True, r"\end{proof}": False}

_SYNONYMS = [
    (re.compile(rf"\b(?:{phrases})\b"), meaning)
    for phrases, meaning in (
        ("(?:for )?(?:all|any|each|every)", "all"),
        ("reals|real numbers?", "real"),
        ("such that|satisfying|where", "with"),
        ("it holds that|it follows that|then(?: we have)?", "we have"),
        ("assume|suppose", "assume"),
        ("achieved|reached", "attained"),
        ("hence|therefore|thus", "so"),
        ("an?|the", ""),
    )
]
"""A release that rewords a statement lists its old and new phrases here."""


class _Item(NamedTuple):
    """A formula, number or command, with the words before it."""

    words: str
    text: str
    start: int  # of the words
    is_in_proof: bool


class Differences(NamedTuple):
    """The first line that says something else, and the first that is only worded otherwise."""

    changed: int | None = None
    reworded: int | None = None


def compared(text: str, expected: str) -> Differences:
    reworded, end = None, _Item("", "", len(text), False)
    for ours, theirs in zip_longest(_items(text), _items(expected), fillvalue=end):
        if (ours.words, ours.text) == (theirs.words, theirs.text):
            continue
        if _unspaced(ours.text) != _unspaced(theirs.text) or _meaning(ours) != _meaning(theirs):
            return Differences(changed=_line_of_difference(text, ours, theirs))
        if not reworded and ours.words.split() != theirs.words.split():
            reworded = _line_of_difference(text, ours, theirs)
    return Differences(reworded=reworded)


def _items(text: str) -> Iterator[_Item]:
    start, is_in_proof = 0, False
    for piece in _PIECE.finditer(text):
        if not piece["words"]:
            yield _Item(text[start : piece.start()], piece[0], start, is_in_proof)
            start, is_in_proof = piece.end(), _PROOF_EDGES.get(piece[0], is_in_proof)
    yield _Item(text[start:], "", start, is_in_proof)


def _line_of_difference(text: str, ours: _Item, theirs: _Item) -> int:
    pairs = enumerate(zip_longest(ours.words + ours.text, theirs.words + theirs.text))
    same = next((count for count, (first, second) in pairs if first != second), 0)
    return text.count("\n", 0, ours.start + same) + 1


def _unspaced(formula: str) -> str:
    """But for the spaces that end a command."""
    return _SPACES.sub(lambda found: f"{found[1]} " if found[1] else "", formula)


def _meaning(item: _Item) -> list[str]:
    words = " ".join(re.findall("[A-Za-z'-]+", item.words)).lower()
    for pattern, meaning in _SYNONYMS:
        words = pattern.sub(meaning, words)
    if not item.is_in_proof:
        return words.split()
    kinds = lexicon.WIDENING, lexicon.NEGATING, lexicon.LOGICAL
    topics = [t for t in lexicon.TOPICAL.findall(words) if not lexicon.is_plain(t)]
    return [*(word for pattern in kinds for word in pattern.findall(words)), *topics]
