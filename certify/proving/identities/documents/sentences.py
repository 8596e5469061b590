"""What each formula of a page is for, going by the words that introduce it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from certify.proving.identities.documents.lexicon import NARROWING
from certify.proving.identities.documents.markup import Page
from certify.proving.identities.documents.passages import (
    EQUALS,
    INEQUALITY,
    Passage,
    parts_between_commas,
    passages_of,
    trimmed,
)
from certify.proving.syntax.phrases import BETWEEN_NAMES, could_start_a_hypothesis, triangles_in
from certify.proving.syntax.tree import Span

Purpose = Literal["equation", "claim", "hypothesis", "stray"]

FORMULA = "\ufffc"
"""Stands in a sentence's prose where a formula was."""

_NAME = r"(?:\\[A-Za-z]+|[^\W\d_])[0-9]*(?:_\{?\w+\}?)?"
_NAMES = rf"(?<![\w\\]){_NAME}(?:(?:{BETWEEN_NAMES}){_NAME}(?!\w)){{0,30}}(?!\w)"
_CUES = {
    "domain": r"(?:constraints?|domain|assumptions?|hypothes[ie]s|subject to)\**\s*:",
    "defining": r"let|where|define|denote|put|set|with",
    "supposing": r"assum(?:e|ing)|suppose|given|consider|wlog|generality",
    "reason": r"since|because|using",
    "condition": r"for|wherever|when|whenever|if|on|such that|satisf\w+|subject to|provided|forall"
    r"|under the (?:constraint|condition|assumption)s?",
    "announcing": r"claim|theorem|lemma|proposition|corollary|problem|prove|show",
    "concluding": r"then|have|implies|hence|thus|therefore|get|obtain|gives|follows|so|rightarrow",
}
_CUE = re.compile(
    "|".join(rf"(?P<{kind}>\b(?:{words})(?!\w))" for kind, words in _CUES.items())
    + r"|(?P<arrow>==>|[⟹⇒]|\\(?:implies|(?:long)?rightarrow))|(?P<every>∀|s\.t\.)",
    re.IGNORECASE,
)
HYPOTHETICAL = ("domain", "reason", "defining", "supposing", "condition", "every")
_BREAK = re.compile(
    r"(?<![.\w]\w)(?<!\\right)\.(?!\S)|(?<=\w\w)(?<!\\right)[.?!](?=\**(?!\S))|\\(?:begin|end)\{(?:proof|theorem|lemma)\}"
)
_PLAIN_BREAK = re.compile(
    r"\n[ \t]*\n|\n(?=[*#> \t]*(?:[A-Z][a-z]+[ :.,]|(?i:wlog|w\.l\.|assum|suppose|proof)))"
)
_UNIVERSAL = re.compile(
    r"(?:\bfor\s+(?:all|any|every|each|real)\b|\\forall|∀|\beverywhere\b)", re.IGNORECASE
)
_ABOUT_EQUALITY = re.compile(r"\b(?:equality|attained|achieved|hold at)\b", re.IGNORECASE)
_REMARK_OPENING = re.compile(
    r"\W*(?:(?:the|this|its|minimum|maximum|bound|value|is|are|constraints)\s+)*", re.IGNORECASE
)
_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_KIND = (
    r"(?:(?:strictly\s+)?(?:non-?)?(?:positive|negative)|non-?zero|reals?|numbers?|variables?"
    rf"|arbitrary|{'|'.join(NARROWING)})\b"
)
KINDS = rf"(?P<kinds>{_KIND}(?:,?\s+{_KIND}){{0,5}}+)"
_SIGNED_NAMES = [
    re.compile(rf"(?P<names>{_NAMES})\s+(?:be|are|is)\s+(?:(?:an?|two|three|four)\s+)?{KINDS}"),
    re.compile(
        rf"(?<![\w-])(?<!non )(?i:{KINDS})\s+(?P<names>{_NAMES})(?!\s*(?:[-−+*/^(]|\\cdot))"
    ),
]
_NO_VALUES = re.compile(r"\bNo real values of\b")


@dataclass(slots=True)
class Mention(Span):
    """A formula with its purpose. `spoken` stands for the text where words state a constraint."""

    purpose: Purpose
    cue: str = ""
    is_inline: bool = False
    spoken: str = ""

    def text_in(self, text: str) -> str:
        return self.spoken or text[self.start : self.end]


@dataclass(slots=True)
class Sentence(Span):
    prose: str = ""
    mentions: list[Mention] = field(default_factory=list)
    remark: int | None = None  # where in the prose it turns to the cases of equality
    # Where each run of the prose starts, in the prose and in the page.
    offsets: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)

    def position_of(self, offset: int) -> int:
        run = bisect_right(self.offsets, offset) - 1
        return self.positions[run] + offset - self.offsets[run]

    def offset_of(self, position: int) -> int:
        run = bisect_right(self.positions, position) - 1
        stop = self.offsets[run + 1] - 1 if run + 1 < len(self.offsets) else len(self.prose)
        return min(self.offsets[run] + position - self.positions[run], stop)

    def of(self, purpose: Purpose) -> list[Mention]:
        return [mention for mention in self.mentions if mention.purpose == purpose]

    @property
    def universal(self) -> re.Match[str] | None:
        return _UNIVERSAL.search(self.prose)

    @property
    def quantified(self) -> set[str]:
        """The letters that it lists, as after `for all`; none if it says `everywhere`."""
        return set(re.findall(r"\b[A-Za-z]\b", self.prose))


def sentences_of(page: Page) -> list[Sentence]:
    """The formulas in a remark on the cases of equality are left out."""
    text, passages = page.text, passages_of(page)
    sentences, done = [Sentence(0, 0)], 0
    for passage in [*passages, Passage(len(text), len(text))]:
        lead = text[done : passage.start]
        breaks = [*_BREAK.finditer(lead), *(() if page.is_latex else _PLAIN_BREAK.finditer(lead))]
        start = 0
        for end in sorted(found.start() + (found[0][0] != "\\") for found in breaks):
            _add_prose(sentences[-1], lead[start:end], done + start)
            sentences.append(Sentence(done + end, done + end))
            start = end
        _add_prose(sentences[-1], lead[start:], done + start)
        if passage.end > passage.start:
            _add_passage(sentences[-1], passage, lead[start:], page)
        done = passage.end
    for sentence in sentences:
        _part_remark(sentence)
        _part_repeated_name(sentence, text)
        _find_main_clause(sentence, text)
    if not any(sentence.of("equation") for sentence in sentences):  # Since A = B, ...
        for mention in (m for s in sentences for m in s.of("hypothesis") if m.cue == "reason"):
            if EQUALS.search(text, mention.start, mention.end):
                mention.purpose = "equation"
    return sentences


def _part_remark(sentence: Sentence) -> None:
    if not (word := _ABOUT_EQUALITY.search(sentence.prose)):
        return
    mentions, place = sentence.mentions, sentence.position_of(word.start())
    has_main = any(
        m.purpose == "claim" or (m.purpose == "equation" and not m.is_inline) for m in mentions
    )
    is_appended = sentence.prose.endswith("with ", 0, word.start())  # `, with equality if`
    if has_main or (is_appended and mentions and mentions[0].start < place):
        sentence.mentions = [m for m in mentions if m.start < place or m.purpose != "hypothesis"]
        sentence.remark = word.start()
    else:
        is_whole = _REMARK_OPENING.fullmatch(sentence.prose, 0, word.start())
        sentence.mentions, sentence.remark = [], 0 if is_whole else word.start()


def _add_prose(sentence: Sentence, prose: str, position: int) -> None:
    sentence.offsets.append(len(sentence.prose))
    sentence.positions.append(position)
    sentence.prose += prose.replace(FORMULA, "?")
    sentence.end = position + len(prose)
    for found, spoken in (*triangles_in(prose), *_signs_in(prose)):
        start, end = position + found.start(), position + found.end()
        sentence.mentions.append(Mention(start, end, "hypothesis", "supposing", True, spoken))


def _signs_in(prose: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each `a, b are positive` or `positive a, b`, with the constraints that it stands for."""
    for pattern in _SIGNED_NAMES if re.search("ositive|egative|zero", prose) else ():
        for found in pattern.finditer(prose):
            words = re.findall("[a-z]+", found["kinds"].lower().replace("-", ""))
            signs = [_SIGNS[word] for word in words if word in _SIGNS]
            is_subject = found.start("names") == found.start()
            if len(signs) == 1 and (
                not is_subject or could_start_a_hypothesis(prose, found.start())
            ):
                names = re.split(BETWEEN_NAMES, found["names"])
                yield found, ", ".join(f"{name} {signs[0]} 0" for name in names)


def last_cue(prose: str) -> str:
    """The kind of the last word that says what a formula is for."""
    return next((cue.lastgroup or "" for cue in [*_CUE.finditer(prose)][::-1]), "")


def _add_passage(sentence: Sentence, passage: Passage, lead: str, page: Page) -> None:
    text = page.text
    cues = list(_CUE.finditer(lead))
    cue = (cues[-1].lastgroup or "") if cues else ""
    earlier = [mention for mention in sentence.mentions if not mention.spoken]
    if cue == "arrow":
        for mention in earlier[::-1]:
            mention.purpose = "hypothesis" if mention.purpose != "stray" else "stray"
            if not re.search(r"\band\s*\Z", text[sentence.start : mention.start]):
                break
    # In `for all real x, y: ...`, the list of names has used up the cue.
    rest = lead[cues[-1].end() :] if cues else lead
    is_new_line = "\n" in rest and not page.is_latex and not re.search(r"(?:,|\band)\s*\Z", rest)
    if cue in ("condition", "every") and (
        (rest.rstrip().endswith((",", ":")) and (cue == "every" or rest.strip(" ,:\n")))
        or (is_new_line and rest.strip())
    ):
        cue = ""
    elif not cues and earlier and earlier[-1].purpose == "hypothesis" and not is_new_line:
        is_set_apart = earlier[-1].is_inline and not passage.is_inline and "and" not in lead
        is_listed = re.fullmatch(r"[\s,;\\]*(?:and\s*)?", lead) and not is_set_apart
        cue = earlier[-1].cue if is_listed else ""
    has_equals = EQUALS.search(text, passage.start, passage.end)
    has_inequality = not has_equals and INEQUALITY.search(text, passage.start, passage.end)
    purpose: Purpose = "equation" if has_equals else "claim" if has_inequality else "stray"
    if purpose != "stray" and cue in HYPOTHETICAL:
        purpose = "hypothesis"
    sentence.mentions.append(Mention(passage.start, passage.end, purpose, cue, passage.is_inline))
    sentence.prose, sentence.end = sentence.prose + FORMULA, passage.end


def _find_main_clause(sentence: Sentence, text: str) -> None:
    """In `For x >= 0, x^3 >= 0.` the last formula is no hypothesis, though no word says so."""
    written = [mention for mention in sentence.mentions if not mention.spoken]
    if not written or written[-1].purpose != "hypothesis":
        return
    last = next((m for m in written[::-1] if m.cue != "defining"), written[-1])  # but a `where`
    if _NO_VALUES.search(sentence.prose):
        sentence.mentions.append(
            Mention(last.end, last.end, "claim", "announcing", False, "-1 >= 0")
        )
        return
    first_cue = _CUE.search(sentence.prose)
    opening = first_cue.lastgroup if first_cue else ""
    is_complete = opening in ("domain", "defining", "supposing", "reason")
    if any(mention.purpose != "hypothesis" for mention in written) or is_complete:
        return
    *before, main = parts_between_commas(text, last)
    while (
        before
        and re.fullmatch(_NAME, text[before[-1].start : before[-1].end])
        and len(before) > 1
        and INEQUALITY.search(text, last.start, before[-1].start)
    ):
        main = Span(before.pop().start, main.end)
    main_mention = last
    if before:
        last.end = before[-1].end
        main_mention = Mention(main.start, main.end, "claim", "", last.is_inline)
        sentence.mentions.insert(sentence.mentions.index(last) + 1, main_mention)
        if not re.search(rf"=|{INEQUALITY.pattern}", text[last.start : last.end]):
            sentence.mentions.remove(last)
    is_equation = EQUALS.search(text, main_mention.start, main_mention.end)
    main_mention.purpose, main_mention.cue = "equation" if is_equation else "claim", ""


def _part_repeated_name(sentence: Sentence, text: str) -> None:
    """`for all x, x >= 0` lists x and then claims something of it, unlike `for all x, y >= 0`."""
    for mention in sentence.of("hypothesis"):
        *names, last = (text[part.start : part.end] for part in parts_between_commas(text, mention))
        is_list = names and all(re.fullmatch(_NAME, name) for name in names)
        if (
            is_list
            and not mention.spoken
            and any(
                re.search(rf"(?<!\\){re.escape(n)}(?![_0-9])", re.sub(r"\\[lg]e\w*", "", last))
                for n in names
            )
        ):
            mention.start = trimmed(text, mention.end - len(last), mention.end).start
            mention.purpose = "equation" if EQUALS.search(last) else "claim"
