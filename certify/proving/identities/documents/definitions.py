"""Tells a file's definitions from its constraints and identity: all can look like `u = ...`."""

import re

from certify.proving.identities.documents.matrices import MARK
from certify.proving.identities.documents.naming import Naming, is_used, naming_in, words_in
from certify.proving.identities.documents.passages import parts_between_commas
from certify.proving.identities.documents.sentences import Mention, Sentence
from certify.proving.syntax.tree import Misread, Span

_MOST_DEFINITIONS = 500
_TRANSPOSITION = re.compile(r"['ᵀ@]|\^\s*\{?\s*(?:T|\\top)")


def overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end


def take_definitions(
    sentences: list[Sentence], text: str, given: set[str], chosen: Span | None
) -> dict[str, Naming]:
    """Takes them out of the sentences. `given` are the words of the user's constraints."""
    for sentence in sentences:
        sentence.mentions = [part for m in sentence.mentions for part in _parted(m, text)]
    candidates = [
        (sentence, mention, naming)
        for sentence in sentences
        for mention in sentence.mentions
        if not mention.spoken and (mention.purpose == "equation" or mention.cue == "defining")
        if (naming := naming_in(text, mention))
    ]
    if not candidates:
        return {}
    if len(candidates) > _MOST_DEFINITIONS:
        raise Misread(candidates[-1][1].start, f"a file may define {_MOST_DEFINITIONS} names")
    uses, names = _Uses(sentences, text, given), dict[str, Naming]()

    def priority(candidate: tuple[Sentence, Mention, Naming]) -> tuple[bool, bool]:
        """Of `p = x^2` and `p = z'Qz`, the first defines p, unless the other says that it does."""
        _, mention, naming = candidate
        has_product = _TRANSPOSITION.search(text, naming.body.start, naming.body.end)
        return not _is_explicit(mention, naming), bool(has_product)

    for sentence, mention, naming in sorted(candidates, key=priority):
        is_array = MARK in text[naming.body.start : naming.body.end]
        is_needed = uses.is_used_elsewhere(mention, naming)
        if naming.name in names and is_needed and _is_explicit(mention, naming):
            raise Misread(mention.start, f"{naming.word} is defined twice")
        if naming.name in names or (not is_array and uses.is_variable(sentence, mention, naming)):
            continue
        is_implicit = is_needed and (is_array or not mention.is_inline)
        is_chosen = chosen and overlap(mention, chosen) and mention.purpose == "equation"
        if naming.body.end < mention.end:  # f = A = B names A, and the rest is an identity
            names[naming.name] = naming
            mention.start, mention.purpose = naming.body.start, "equation"
        elif (is_implicit or _is_explicit(mention, naming)) and not is_chosen:
            names[naming.name] = naming
            sentence.mentions = [other for other in sentence.mentions if other is not mention]
    return names


def _is_explicit(mention: Mention, naming: Naming) -> bool:
    return naming.is_marked or mention.cue == "defining"


class _Uses:
    def __init__(self, sentences: list[Sentence], text: str, given: set[str]) -> None:
        self._sentences, self._given = sentences, given
        mentions = [mention for sentence in sentences for mention in sentence.mentions]
        self._words = {id(m): words_in(m.text_in(text)) for m in mentions}
        hypotheses = (mention for mention in mentions if mention.purpose == "hypothesis")
        constraints = (m for m in hypotheses if m.spoken or not naming_in(text, m))
        self._constrained = given.union(*(self._words[id(mention)] for mention in constraints))

    def is_used_elsewhere(self, mention: Mention, naming: Naming) -> bool:
        others = (words for key, words in self._words.items() if key != id(mention))
        return any(is_used(naming.name, words) for words in others)

    def is_variable(self, sentence: Sentence, mention: Mention, naming: Naming) -> bool:
        """`x = 1` defines nothing if x is constrained, or if that would narrow a claim about x."""
        name = naming.name
        if naming.is_marked or naming.parameters:
            return False
        has_own_line = mention.purpose == "equation" and not mention.is_inline
        if is_used(name, self._given if has_own_line else self._constrained):
            return True
        for home in self._sentences:
            is_clause = home is sentence and mention.cue == "defining"  # A >= B, where A = ...
            is_quantified = home.universal and name in home.quantified
            for claim in home.of("claim"):
                is_later = claim.end <= mention.start and not is_clause
                if (is_later or is_quantified) and is_used(name, self._words[id(claim)]):
                    return True
        return False


def _parted(mention: Mention, text: str) -> list[Mention]:
    """`where s = a + b, p = ab, a > 0` as each definition, and the runs of constraints between."""
    if mention.spoken or not (mention.cue == "defining" or mention.purpose == "equation"):
        return [mention]
    if "," not in (body := text[mention.start : mention.end]) and ";" not in body:
        return [mention]
    parts = parts_between_commas(text, mention)
    are_named = [naming_in(text, part) is not None for part in parts]
    if mention.purpose == "equation" and not all(are_named[1:]):
        return [mention]
    mentions: list[Mention] = []
    for index, part in enumerate(parts):
        if index and not are_named[index] and not are_named[index - 1]:
            mentions[-1].end = part.end
        else:
            mentions.append(
                Mention(part.start, part.end, mention.purpose, mention.cue, mention.is_inline)
            )
    return mentions
