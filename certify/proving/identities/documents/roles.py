"""Which formula is the claim, and which hypotheses are its own.

No inequality is passed over unless `--line` says so. A hypothesis joins the claim only where the
file states the claim; one that appears later is a debt of the proof.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from certify.proving.identities.documents.naming import words_in
from certify.proving.identities.documents.passages import INEQUALITY
from certify.proving.identities.documents.sentences import Mention, Sentence
from certify.proving.syntax.parser import SECOND_CASE
from certify.proving.syntax.tree import Misread

_NEAR = 12  # words between a claim and the identity that --line chooses, if that is to prove it
_MOST_RESTATED = 20
_PROOF = re.compile(r"\\begin\{proof\}|\bProof\b")
_ANOTHER_CASE = re.compile(r"[\s,]*and\s+(?:for|if|when)\s*")
_NO_LOSS = re.compile(r"wlog|w\.l\.o\.g|generality", re.IGNORECASE)


@dataclass
class Roles:
    claim: Mention | None = None
    restated: list[Mention] = field(default_factory=list)  # which must add nothing to the claim
    constraints: list[Mention] = field(default_factory=list)
    premises: list[Mention] = field(default_factory=list)  # which must follow from the constraints

    @property
    def claims(self) -> list[Mention]:
        return [*filter(None, [self.claim]), *self.restated]

    @property
    def hypotheses(self) -> list[Mention]:
        return [*self.constraints, *self.premises]


def unread(position: int, what: str) -> Misread:
    return Misread(position, f"{what}, or give --line to have the identity read without it")


def _home_of(mention: Mention, sentences: list[Sentence]) -> Sentence:
    return next(s for s in sentences if any(other is mention for other in s.mentions))


def roles_in(sentences: list[Sentence], identity: Mention, text: str) -> Roles:
    _check_is_one_step(sentences, identity, text)
    own = _home_of(identity, sentences)
    hypotheses = [(sentence, m) for sentence in sentences for m in sentence.of("hypothesis")]
    if claims := [mention for sentence in sentences for mention in sentence.of("claim")]:
        claim = next((mention for mention in claims if mention.cue == "announcing"), claims[0])
        home = _home_of(claim, sentences)
        roles = Roles(claim, [mention for mention in claims if mention is not claim])
        roles.constraints = _domain_of(claim, home, identity, own, hypotheses, text)
    else:
        home = own
        roles = Roles(constraints=[m for s, m in hypotheses if s is own or not own.universal])
    if roles.restated[_MOST_RESTATED:]:
        raise unread(roles.restated[0].start, "there are many claims: keep one")
    for mention in roles.restated:
        other = _home_of(mention, sentences)
        has_domain = other.universal or (other.of("hypothesis") and other is not own)
        if other is not home and has_domain:
            raise unread(mention.start, "this is a second claim: remove it")
    stated = set(map(id, roles.constraints))
    _check_hold_together([pair for pair in hypotheses if id(pair[1]) in stated], text)
    roles.premises = [mention for _, mention in hypotheses if id(mention) not in stated]
    return roles


def _check_hold_together(constraints: list[tuple[Sentence, Mention]], text: str) -> None:
    for (_, first), (_, second) in pairwise(constraints):
        if _ANOTHER_CASE.fullmatch(text, first.end, second.start):
            earlier, later = (words_in(text[m.start : m.end]) for m in (first, second))
            if later <= earlier:
                raise Misread(second.start, SECOND_CASE)


def _check_is_one_step(sentences: list[Sentence], identity: Mention, text: str) -> None:
    for mention in (m for sentence in sentences for m in sentence.mentions if m is not identity):
        if mention.purpose == "stray":
            raise unread(mention.start, "this formula is part of no equation: join it to one")
        asserts = mention.cue == "announcing" or INEQUALITY.search(text, mention.start, mention.end)
        if mention.purpose == "equation" and asserts:
            raise unread(mention.start, "this is a second step, and only one is read: remove it")


def _domain_of(
    claim: Mention,
    home: Sentence,
    identity: Mention,
    own: Sentence,
    hypotheses: list[tuple[Sentence, Mention]],
    text: str,
) -> list[Mention]:
    """Those in its sentence and before it; if it has none there, those labelled as constraints."""

    def is_stated(sentence: Sentence, mention: Mention) -> bool:
        if _NO_LOSS.search(sentence.prose, 0, sentence.offset_of(mention.start)):
            return False
        if sentence is home:
            if mention.start > claim.start and mention.cue in ("supposing", "reason", "domain"):
                return (
                    not home.universal
                    and mention.start < identity.start
                    and mention.cue != "reason"
                )
            return not claim.start < identity.start < mention.start
        if mention.start > home.start or not home.universal:
            return mention.start < home.start
        letters = set("".join(words_in(mention.text_in(text))))
        return bool(home.quantified) and not letters & home.quantified

    stated = [mention for sentence, mention in hypotheses if is_stated(sentence, mention)]
    if home.universal or (stated and home.of("hypothesis")):
        return stated
    later = (
        mention
        for sentence, mention in hypotheses
        if mention.start > home.start
        and (
            mention.cue == "domain" or (sentence is own and not stated and mention.cue != "reason")
        )
    )
    return stated + [m for m in later if not _PROOF.search(text, home.start, m.start)]


def leading_to(identity: Mention, sentences: list[Sentence], text: str) -> list[Sentence]:
    """What --line keeps: back to the step before, with a claim only if that is close by."""
    own = _home_of(identity, sentences)
    mentions = [(sentence, m) for sentence in sentences for m in sentence.mentions]
    before = [pair for pair in mentions if pair[1].start < identity.start]
    kept, home = {id(identity)}, None
    for sentence, mention in reversed(before):
        if mention.purpose in ("equation", "stray") or (
            sentence is not own and sentence.of("equation")
        ):
            break
        if sentence.of("claim") and sentence is not home:
            if home or len(text[sentence.end : identity.start].split()) > _NEAR:
                break
            home = sentence if sentence is not own or mention.purpose == "claim" else None
        kept.add(id(mention))
    for sentence, mention in mentions[len(before) + 1 :]:
        if mention.purpose == "hypothesis" and (sentence is own or mention.cue == "domain"):
            kept.add(id(mention))
    return [replace(s, mentions=[m for m in s.mentions if id(m) in kept]) for s in sentences]
