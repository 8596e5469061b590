"""Picks the one identity of a file, with the claim, constraints and names that it states."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from certify.errors import InputError
from certify.proving.identities.documents.definitions import overlap, take_definitions
from certify.proving.identities.documents.markup import Page, page_of
from certify.proving.identities.documents.matrices import MARK
from certify.proving.identities.documents.naming import (
    GramProduct,
    GramProducts,
    Naming,
    is_used,
    naming_in,
    without_arguments,
    words_in,
)
from certify.proving.identities.documents.passages import EQUALS
from certify.proving.identities.documents.prose import Narrowing, Prose
from certify.proving.identities.documents.roles import Roles, leading_to, roles_in
from certify.proving.identities.documents.sentences import Mention, Sentence, sentences_of
from certify.proving.syntax.limits import MAX_CHARACTERS
from certify.proving.syntax.parser import Source
from certify.proving.syntax.reader import blaming
from certify.proving.syntax.tree import Misread, Span

_LINES_LISTED = 8
_PLAIN_WORDS = re.compile(
    r"\b(?:for|where|and|if|on|let|with|claim|constraints?|identity)\b", re.IGNORECASE
)
_NAME_GIVEN = re.compile(rf"^[ \t]*\S{{1,40}}(?:\([^()]*\))?[ \t]*{EQUALS.pattern}", re.MULTILINE)


@dataclass
class Excerpt:
    """The parts of a file that are read, as places in `text`."""

    page: Page
    shown: Source  # for messages
    text: str
    identity: Span
    roles: Roles
    names: dict[str, Naming] = field(default_factory=dict)
    grams: dict[str, GramProduct] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    narrowings: list[Narrowing] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        """Of every formula that is read."""
        mentions = [*self.roles.claims, *self.roles.hypotheses]
        bodies = [naming.body for naming in self.names.values()]
        return [self.identity, *bodies, *(mention for mention in mentions if not mention.spoken)]


def excerpt_of(text: str, label: str, line: int | None = None, given: str = "") -> Excerpt:
    """`line` chooses among several identities. `given` is the text of the user's constraints."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{label}: an identity's file may have {MAX_CHARACTERS:,} characters")
    page = page_of(re.sub("\r\n?", "\n", text).replace(MARK, "\ufffd"), label)
    shown = Source(page.source, label)
    with blaming(shown):
        sentences = sentences_of(page)
        chosen = _on_line(page, line)
        names = take_definitions(sentences, page.text, words_in(given), chosen)
        identity = _identity(sentences, page.text, shown, chosen, line)
        read = leading_to(identity, sentences, page.text) if chosen else sentences
        excerpt = Excerpt(page, shown, page.text, identity, roles_in(read, identity, page.text))
        arrays = _resolve_names(excerpt, names)
        definitions = [naming.body for naming in excerpt.names.values()]
        prose = Prose(page, excerpt.roles, identity, definitions, [*excerpt.spans, *arrays])
        prose.check(read, bool(chosen))
    excerpt.narrowings = prose.narrowings
    excerpt.notes += _notes(excerpt, arrays)
    return excerpt


def _on_line(page: Page, line: int | None) -> Span | None:
    if line is None:
        return None
    starts = [0, *(found.end() for found in re.finditer("\n", page.text)), len(page.text)]
    return Span(*starts[line - 1 : line + 1]) if 0 < line < len(starts) else Span(0, 0)


def _identity(
    sentences: list[Sentence], text: str, shown: Source, chosen: Span | None, line: int | None
) -> Mention:
    equations = [m for s in sentences for m in s.of("equation") if not chosen or overlap(m, chosen)]
    candidates = [mention for mention in equations if not mention.is_inline] or equations
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        where = "" if line is None else f" on line {line}"
        hint = "; write = for ≈, and 'repair' makes it exact" * ("≈" in text or "\\approx" in text)
        raise InputError(f"{shown.label}: there is no identity LEFT = RIGHT{where}{hint}")
    if line is not None:
        raise InputError(f"{shown.label}: line {line} has several equations; give each a line")
    if all(naming_in(text, m) for m in candidates) and any(
        MARK in text[m.start : m.end] for m in candidates
    ):
        raise InputError(
            f"{shown.label}: say how the matrix is used, with a line such as p = z^T Q z"
        )
    lines = [str(shown.line_of(mention.start)) for mention in candidates[:_LINES_LISTED]]
    listed = ", ".join(lines) + ", ..." * (len(candidates) > _LINES_LISTED)
    raise InputError(
        f"{shown.label}: there are {len(candidates)} equations (lines {listed}), and a proof of "
        "one step can be read: choose it with --line, or verify the proof's JSON file if it has one"
    )


def _resolve_names(excerpt: Excerpt, names: dict[str, Naming]) -> list[Span]:
    """Keeps the definitions that are used, and gives the places of the matrices that are."""
    pending = excerpt.spans
    text, arrays = excerpt.text, {}
    if not names and not excerpt.page.arrays:
        return []
    for name, naming in list(names.items()):
        if re.fullmatch(rf"[^{MARK}]*{MARK}[^{MARK}@]*", text[naming.body.start : naming.body.end]):
            arrays[name] = names.pop(name)
    products = GramProducts(excerpt.page, arrays.values())
    while pending:
        span = pending.pop()
        for naming in [*names.values(), *arrays.values()]:
            text = without_arguments(text, naming, [span])
        text = products.replaced(text, span)
        words = words_in(text[span.start : span.end])
        for name, naming in names.items():
            if name not in excerpt.names and is_used(name, words):
                excerpt.names[name] = naming
                pending.append(naming.body)
        for naming in arrays.values():
            if naming.word[0].isupper() and is_used(naming.name, words):
                cause = f"{naming.word} can only stand between two vectors, as in z^T Q z"
                raise Misread(span.start, cause)
    excerpt.text, excerpt.grams = text, products.found
    return products.used


def _notes(excerpt: Excerpt, arrays: list[Span]) -> Iterable[str]:
    """Says which parts were read, unless they are all that there is."""
    page, roles = excerpt.page, excerpt.roles
    read: dict[str, list[Span]] = {
        "the claim": [*roles.claims[:1]],
        "constraints": [*roles.hypotheses],
        "definitions": [*(naming.body for naming in excerpt.names.values()), *arrays],
        "the identity": [excerpt.identity],
    }
    gaps, done = [], 0
    for span in sorted(chain(roles.restated, *read.values()), key=lambda span: span.start):
        gaps += [page.text[done : span.start], " \n"["\n" in page.text[span.start : span.end]]]
        done = max(done, span.end)
    rest = "".join([*gaps, page.text[done:]])
    rest = _NAME_GIVEN.sub("", rest) if read["definitions"] else rest
    if page.has_comments or any(map(str.isalnum, _PLAIN_WORDS.sub("", rest))):
        parts = [
            f"{what} on {_lines(excerpt.shown, spans)}" for what, spans in read.items() if spans
        ]
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        yield f"Read {listed}, and none of the other text."
    if page.has_model:
        yield "What it says of a model class was not checked: verify the result's JSON file."


def _lines(shown: Source, spans: list[Span]) -> str:
    first = shown.line_of(min(span.start for span in spans))
    last = shown.line_of(max(max(span.start, span.end - 1) for span in spans))
    return f"lines {first} to {last}" if last > first else f"line {last}"
