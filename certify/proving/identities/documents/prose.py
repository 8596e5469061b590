"""Refuses prose that may carry a hypothesis, a quantifier or a claim that was not read.

Where a sentence stands decides how much of it must be understood:

    it holds the claim, a constraint or a definition    every word
    it has a variable, or a word of mathematics         every word
    it follows the start of a stated claim's proof      nothing may widen or reverse the claim
    it is a heading, or about anything else             the same
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certify.proving.identities.documents import lexicon
from certify.proving.identities.documents.markup import Page
from certify.proving.identities.documents.naming import is_used, words_in
from certify.proving.identities.documents.passages import EQUALS, INEQUALITY, parts_between_commas
from certify.proving.identities.documents.roles import Roles, unread
from certify.proving.identities.documents.sentences import (
    FORMULA,
    HYPOTHETICAL,
    KINDS,
    Mention,
    Sentence,
    last_cue,
)
from certify.proving.syntax.names import GREEK, is_upright, letters_of, spelling
from certify.proving.syntax.parser import SECOND_CASE
from certify.proving.syntax.phrases import BETWEEN_NAMES, could_start_a_hypothesis
from certify.proving.syntax.tokens import WORD
from certify.proving.syntax.tree import Misread, Span

_LONGEST_SUBJECT = 200  # characters of a left side that a sentence might repeat
_TOKEN = re.compile(
    rf"[^\W\d_]{{2,}}['’]s\b|[^\W\d_]{{2,}}(?![\w'{{])|{WORD}|\\[A-Za-z]+|[0-9]+|\S"
)
_PUNCTUATION = frozenset(f".,;:!?()[]{{}}*#'\"`‘’“”~–—\\∀⟹⇒□∎{FORMULA}")
_FILLER = re.compile(
    r"\\(?:cite\w*|\w*ref|url|author|date|thanks)(?:\[[^\]]*\])?\{[^{}]*\}|https?://\S+"
    r"|(?i:without\s+(?:any\s+)?loss\s+of\s+generality|\b(?:w\.l\.o\.g|q\.e\.d|s\.t|i\.e)\b)|==>"
    r"|\bNo real values of\b|(?<=[^\W\d_]{2})-(?=hand|[A-Z])|^[ \t]*[->] |\([0-9.]+[a-z]?\)"
    r"|\b(?P<kept>[A-Z][A-Za-z]++)[ ~]+#?[0-9][0-9.]*\b(?!\s*[-+*/^])",
    re.MULTILINE,
)
"""References, set phrases, and the numbers of theorems."""
_OF_MATRICES = re.compile(
    r"(?:\b[A-Za-z][0-9]*(?:_\{?\w+\}?)?\s+(?:is|are)\s+(?:the\s+|a\s+)?)?"
    r"(?:\b(?:symmetric|positive[-\s]+(?:semi-?)?definite|PSD|Gram|matrix|monomials?|vector|basis)"
    r"\b[\s,]*)+"
)
_NOT_ALL_ZERO = re.compile(
    r"\b(?:not\s+(?:all|both)|no\s+two\s+of\s+(?:which|them)\s+are)\s+zero\b"
)
_NAME = rf"(?<![\w\\])(?![A-Za-z]{{2}})(?:{WORD})"
_NAMES = rf"(?P<names>{_NAME}(?:(?:{BETWEEN_NAMES}){_NAME}){{0,100}}+)"
_DECLARED = [
    re.compile(rf"{_NAMES}\s+(?:be|are|is|denotes?)\s+(?:(?:an?|two|three|four)\s+)?{KINDS}"),
    re.compile(rf"\b(?i:for|all|any|every|each|given|the)\s+{KINDS}\s+(?={_NAMES}|{FORMULA})"),
]
_QUANTIFIED_AGAIN = re.compile(
    rf"\band\s+(?:(?:for|all|any|every|each)\s+)+(?:{KINDS}\s+)?{_NAMES}"
)
_LEFT_SIDE = r"(?i:which|it|this|(?:left|right)\W+(?:hand\s+)?side|[lr]hs|terms?|polynomial)"
_IS_NONNEGATIVE = (
    r"(?:is|are)\s+(?:(?:\w+ly|always|therefore|thus)\s+)?(?:non-?negative|a\s+sum\s+of\s+squares)"
)
_PROOF = re.compile(r"\\begin\{proof\}|\b(?:Proof|Solution|Indeed)\b")
_ASSERTING = re.compile(
    r"\b(?:prove|show|verify|check|we\s+claim|then|have|hence|thus|therefore|get|obtain|gives"
    r"|yields|follows|implies|conclude|so(?!\s+that)|note|observe|notice|see)\b",
    re.IGNORECASE,
)
_NEEDS_A_MAIN_CLAUSE = re.compile(
    r"\W*(?:given|assuming|with|since|because|using)\b", re.IGNORECASE
)
_UNMARKED_INEQUALITY = re.compile(r"[\w)] *(?:[<>]=|[≤≥]|\\[lg]eq?(?![A-Za-z])| [<>] ) *[-\w\\(]")
_LOGIC = re.compile(r"[∃∄¬ℂ]|\\(?:n?exists|neg|mathbb)")
_HEADING_END = re.compile(rf"(?<!,)\n(?=\s*[A-Z\\*{FORMULA}])|:(?!=)|\n\s*\Z|(?<![.!?\s])\s*\Z")
_LONGEST_HEADING = 12  # words
_UNCONDITIONAL = re.compile(r"\b(?:always|everywhere|all\s+(?:the\s+)?(?:reals|numbers))\b")
_NUMBERED = re.compile(r"\b(?:Theorem|Lemma|Proposition|Corollary|Problem|Exercise)\b|\\begin\{th")
_QUANTIFIERS = ("all", "any", "each", "every")
_NEGATIVE = re.compile(r"(?<!non-)(?<!not )(?<!never )\bnegative\b")


class Narrowing(NamedTuple):
    """A word such as `distinct`, which cannot matter if the claim is proved without it."""

    position: int
    word: str


class Prose:
    """`definitions` are the places of those that are used, and `formulas` of all that is read."""

    def __init__(
        self,
        page: Page,
        roles: Roles,
        identity: Mention,
        definitions: Sequence[Span],
        formulas: Sequence[Span],
    ) -> None:
        self._page, self._roles, self._identity = page, roles, identity
        self._stating = [*roles.claims[:1], *roles.constraints, *definitions]
        self._formulas, self._variables = formulas, set[str]()
        self.narrowings: list[Narrowing] = []

    def check(self, sentences: Sequence[Sentence], is_chosen: bool) -> None:
        """If a line `is_chosen`, only the sentences that are read with it matter."""
        if not is_chosen and self._page.is_latex:
            self._check_delimiters()
        proof = self._start_of_proof(sentences)
        self._check_is_one_statement()
        for sentence in sentences:
            if not sentence.prose.strip(f"{FORMULA}., \n"):
                continue
            states = any(sentence.start <= span.start < sentence.end for span in self._stating)
            is_constraint = any(m in self._roles.constraints for m in sentence.mentions)
            is_in_proof = sentence.start >= proof and not is_constraint
            if is_chosen and (is_in_proof or not states):
                continue
            said, remark = self._unread_in(sentence)
            self._check_keeps_the_claim(sentence, said, remark)
            if not is_in_proof:
                self._check_hypotheses(sentence)
                self._check_keeps_the_domain(sentence, said)
                self._check_words(sentence, said, states)

    def _check_delimiters(self) -> None:
        page, done = self._page, 0
        for start, end in [*((row.start, row.end) for row in page.rows), (len(page.text),) * 2]:
            if found := _UNMARKED_INEQUALITY.search(page.text, done, start):
                cause = "this inequality is outside the mathematics: put it in $"
                raise unread(found.start(), cause)
            done = end

    def _check_is_one_statement(self) -> None:
        """A constraint under one heading is none of a claim under the next."""
        text, claim = self._page.text, self._roles.claim or self._identity
        for constraint in self._roles.constraints[:1]:
            heading = _NUMBERED.search(text, constraint.end, claim.start)
            if heading and _NUMBERED.search(text, 0, constraint.start):
                cause = "this could belong to an earlier statement: repeat it in the claim"
                raise Misread(constraint.start, f"{cause}, or leave it out")

    def _start_of_proof(self, sentences: Sequence[Sentence]) -> int:
        """From here on, sentences argue for a claim that was stated before."""
        claim, identity = self._roles.claim, self._identity
        if claim is None or claim.start > identity.start:
            return len(self._page.text)
        starts = (
            sentence.start
            for sentence in sentences
            if sentence.start > claim.start
            and (sentence.end > identity.start or _PROOF.search(sentence.prose))
        )
        return next(starts, identity.end)

    def _unread_in(self, sentence: Sentence) -> tuple[str, str]:
        """Its prose but for the constraints in words; and apart, its remark on equality."""
        prose = sentence.prose
        for mention in sentence.mentions:
            start, end = sentence.offset_of(mention.start), sentence.offset_of(mention.end)
            if mention.spoken and mention.purpose == "hypothesis":
                prose = prose[:start] + FORMULA.ljust(end - start) + prose[end:]
        prose = _FILLER.sub(lambda found: (found["kept"] or "").ljust(len(found[0])), prose)
        prose = _OF_MATRICES.sub(_blank, prose) if self._page.arrays else prose
        cut = len(prose) if sentence.remark is None else sentence.remark
        return prose[:cut], " " * cut + prose[cut:]

    def _check_keeps_the_claim(self, sentence: Sentence, said: str, remark: str) -> None:
        found = lexicon.WIDENING.search(re.sub(r"\barbitrary\b|\bstrictly\b", _blank, said))
        found = found or lexicon.WIDENING.search(remark) or lexicon.NEGATING.search(remark)
        if self._roles.constraints and not sentence.mentions:
            found = found or sentence.universal or _NEGATIVE.search(said)
        if found:
            raise self._not_understood(sentence, found)

    def _check_keeps_the_domain(self, sentence: Sentence, said: str) -> None:
        """As `for x > 0, and so always` does not."""
        roles = self._roles
        last = max((m.end for m in (*roles.claims[:1], *roles.constraints)), default=0)
        for found in _UNCONDITIONAL.finditer(said) if roles.claim and roles.constraints else ():
            if sentence.position_of(found.start()) > last:
                raise self._not_understood(sentence, found)

    def _check_hypotheses(self, sentence: Sentence) -> None:
        """That what was taken for a hypothesis cannot be what the sentence asserts."""
        hypotheses, prose = sentence.of("hypothesis"), sentence.prose
        if not hypotheses:
            return
        asserted = [m.start for m in sentence.mentions if m.purpose != "hypothesis"]
        is_answered = self._roles.claim is not None and self._roles.claim.start >= sentence.end
        doubtful = [
            mention
            for mention in hypotheses
            if mention.spoken and not self._is_supposed(sentence, mention, is_answered)
        ]
        for verb in _ASSERTING.finditer(prose):
            place = sentence.position_of(verb.start())
            if place > max(asserted, default=-1):
                doubtful += [mention for mention in hypotheses if mention.start > place]
        if not asserted and not is_answered and _NEEDS_A_MAIN_CLAUSE.match(prose):
            text = self._page.text
            parts = [part for m in hypotheses for part in parts_between_commas(text, m)]
            before = text[parts[-2].start : parts[-1].start] if parts[1:] else ""
            if (INEQUALITY.search(before) or len(hypotheses) > 1) and "and" not in before:
                doubtful.append(hypotheses[-1])
        if doubtful:
            cause = "this could be a hypothesis or the claim"
            advice = "write a claim as an inequality after 'Claim:', and a hypothesis after 'Let'"
            raise Misread(doubtful[0].start, f"{cause}: {advice}")
        for found in _QUANTIFIED_AGAIN.finditer(prose):
            place = sentence.position_of(found.start())
            earlier = " ".join(self._text_of(m) for m in hypotheses if m.start < place)
            if all(is_used(name, words_in(earlier)) for name in words_in(found["names"]) - {"and"}):
                raise Misread(place, SECOND_CASE)

    def _is_supposed(self, sentence: Sentence, mention: Mention, is_answered: bool) -> bool:
        """`x is positive` is, after `if`; or alone in its sentence, with a claim still to come."""
        before = sentence.prose[: sentence.offset_of(mention.start)]
        if FORMULA in before and not re.search("[a-z]", before.rpartition(FORMULA)[2]):
            return not re.search(r"\b(?:is|are)\b", self._page.text[mention.start : mention.end])
        cue = last_cue(before)
        return cue in HYPOTHETICAL or is_answered or (not cue and "here" in before.lower())

    def _check_words(self, sentence: Sentence, said: str, states: bool) -> None:
        heading = _heading_of(sentence)
        said = self._without_declarations(sentence, " " * heading + said[heading:])
        said = self._without_own_claim(said)
        tokens = list(_TOKEN.finditer(said))
        if (strange := next(self._strange(tokens), None)) is None:
            return
        topics = [*lexicon.NEGATING.finditer(said), *lexicon.TOPICAL.finditer(said)]
        others = (self._text_of(m) for m in sentence.mentions if m is not self._identity)
        symbols = (token[0] for token in tokens if _is_name(token) or self._is_variable(token[0]))
        has_variables = any(map(self._is_variable, words_in(" ".join([*symbols, *others]))))
        if states or topics or has_variables or _LOGIC.search(said):
            telling = (t for t in topics if not lexicon.is_plain(t[0]))
            raise self._not_understood(sentence, next(telling, strange))

    def _without_declarations(self, sentence: Sentence, said: str) -> str:
        """`Let m, n be integers` and `for distinct a, b`."""
        for mention in (m for m in sentence.mentions if m.spoken):
            self._note_narrowings(self._page.text[mention.start : mention.end], mention.start)
        for found in _NOT_ALL_ZERO.finditer(said):
            self.narrowings.append(Narrowing(sentence.position_of(found.start()), found[0]))

        def left_of(found: re.Match[str]) -> str:
            start = found.start()
            is_supposed = found.start("names") != start or (
                last_cue(said[:start]) in ("", *HYPOTHETICAL)
                and could_start_a_hypothesis(said, start)
            )
            if not is_supposed or re.search("positive|negative|zero", found["kinds"]):
                return found[0]
            self._note_narrowings(found[0], sentence.position_of(start))
            return _blank(found)

        for pattern in _DECLARED:
            said = pattern.sub(left_of, said)
        return _NOT_ALL_ZERO.sub(_blank, said)

    def _note_narrowings(self, phrase: str, position: int) -> None:
        words = [word for word in phrase.split() if word.strip(",") in lexicon.NARROWING]
        self.narrowings += [Narrowing(position, " ".join(words))] * bool(words)

    def _without_own_claim(self, said: str) -> str:
        """That the left side is non-negative, if that is what the identity is taken to claim."""
        text, identity = self._page.text, self._identity
        if self._roles.claim or not re.search(_IS_NONNEGATIVE, said):
            return said
        ending = INEQUALITY.search(text, identity.start, identity.end)
        if ending and not re.fullmatch(r"(?:>=|≥|\\geq?)\s*0", text[ending.start() : identity.end]):
            return said
        left = "".join(EQUALS.split(text[identity.start : identity.end], maxsplit=1)[0].split())
        written = r"\s*".join(map(re.escape, left)) if len(left) < _LONGEST_SUBJECT else _LEFT_SIDE
        return re.sub(rf"(?<![\w\\])(?:{_LEFT_SIDE}|{written})\s+{_IS_NONNEGATIVE}", _blank, said)

    def _strange(self, tokens: list[re.Match[str]]) -> Iterator[re.Match[str]]:
        """What is no plain word, proper name, variable or mark of punctuation."""
        texts = ["", *(token[0] for token in tokens), ""]
        for before, token, after in zip(texts, tokens, texts[2:], strict=False):
            word, before = token[0], before.lower()
            if _is_name(token) or self._is_variable(word):
                is_set = before in ("in", "on") and not self._is_variable(word)
                is_plain = not is_set and after not in ("is", "are", "be", "has", "can", "must")
            elif word[0] == "\\":
                is_plain = word in _PUNCTUATION or word[1:].lower() in lexicon.MARKUP
            elif word in ("is", "are", "be") and before != "here":
                is_plain = after in lexicon.PREDICATES or after in (FORMULA, ":", "")
            elif (before in _QUANTIFIERS and word.isalpha()) or (before, word) == ("the", "set"):
                is_plain = word in ("real", "reals", "numbers", "variables", "term", "terms", "the")
            elif word[0].isupper() and not _is_loaded(word) and before not in ("for", "in", "on"):
                is_first = not before or before in _PUNCTUATION - {"(", "["}
                is_title = not is_first or after in (":", "(", "") or not word.istitle()
                is_plain = is_title or word.lower() in lexicon.PLAIN
            else:
                is_plain = word in _PUNCTUATION or word.lower() in lexicon.PLAIN
            if not is_plain:
                yield token

    def _is_variable(self, word: str) -> bool:
        """Or a product of them."""
        if (word.lower() in lexicon.PLAIN and len(word) > 1) or not (name := spelling(word)):
            return False
        if not self._variables:  # found only now, since most files have no prose
            self._variables = words_in(" ".join(map(self._text_of, self._formulas)))
        return is_used(name, self._variables)

    def _text_of(self, span: Span) -> str:
        text = self._page.text
        return span.text_in(text) if isinstance(span, Mention) else text[span.start : span.end]

    def _not_understood(self, sentence: Sentence, found: re.Match[str]) -> Misread:
        place, word = sentence.position_of(found.start()), " ".join(found[0].split())
        cause = f"'{word:.30}' is not understood, and could change what is claimed"
        if any(sentence.start <= span.start < sentence.end for span in self._stating):
            return Misread(place, f"{cause}: say it in a formula, or leave it out")
        return unread(place, f"{cause}: say it in a formula, leave it out")


def _heading_of(sentence: Sentence) -> int:
    """The length of the title or label that it starts with. With no verb, that says nothing."""
    prose, length = sentence.prose, 0
    first = min(sentence.mentions, key=lambda mention: mention.start, default=None)
    stop = sentence.offset_of(first.start) if first else len(prose)
    for end in _HEADING_END.finditer(prose, 0, stop + 1):
        heading = prose[length : end.start()]
        introduces = first and first.purpose == "hypothesis" and not prose[end.end() : stop].strip()
        is_clause = lexicon.ASSERTING.search(heading) or lexicon.NEGATING.search(heading)
        if end.end() > stop or introduces or is_clause or len(heading.split()) > _LONGEST_HEADING:
            break
        length = end.end()
    return length


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _is_name(token: re.Match[str]) -> bool:
    """As x and α₁ are, but not the article before a word."""
    word = token[0]
    if word in ("a", "A", "I"):
        following = re.compile(r" +([a-z]{2,})").match(token.string, token.end())
        return not following or following[1] in ("and", "is", "are", "be", "in", "has", "we")
    letters = letters_of(spelling(word) or "")
    return len(letters) == 1 or letters in GREEK or is_upright(word)


def _is_loaded(word: str) -> bool:
    patterns = lexicon.WIDENING, lexicon.NEGATING, lexicon.TOPICAL, lexicon.ASSERTING
    return any(pattern.fullmatch(word) for pattern in patterns)
