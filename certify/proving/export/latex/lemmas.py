"""Lemmas as prose: in a phrase if they are evident, and unnamed if they restate the goal."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from certify.kernel.claims import Claim, Fact, text_of
from certify.kernel.proofs import (
    Identity,
    Lemma,
    Lemmas,
    Proof,
    permuted,
)
from certify.proving.export.latex import formulas
from certify.proving.export.latex.conditions import solved
from certify.proving.export.latex.definitions import Definitions
from certify.proving.export.latex.layout import (
    equation,
    inline,
    width_of,
    with_mark,
)
from certify.proving.export.latex.notation import Notation
from certify.proving.export.latex.outline import OutlineRow
from certify.proving.export.latex.permutations import Rearrangements
from certify.proving.export.latex.places import Labels, Place, signed
from certify.proving.export.latex.sums import WIDEST_EVIDENT, WIDEST_UNNAMED, SumWriter
from certify.proving.export.latex.tidying import (
    is_general,
    is_manifest,
    is_restatement,
    postponed,
    sole_fact,
)
from certify.proving.export.latex.words import by, heading, series

_MOST_INLINE_TERMS = 40
_ABOVE = "the above"


class LemmaWriter(ABC):
    """The part of `Argument` that knows the notation and what has been proved."""

    def __init__(self, claim: Claim, proof: Proof, is_lone: bool) -> None:
        self.notation = Notation(claim.ring.names())
        self.definitions = Definitions(claim, proof, self.notation)
        self.labels = Labels(claim.ring.names())
        self.sections: list[OutlineRow] = []
        count = claim.ring.nvars() if self.definitions.is_literal else len(claim.variables)
        self._variables = self.notation.symbols[:count]
        self._sums = SumWriter(
            self.notation, self.definitions, self.labels, self._variables, is_lone
        )

    def skip_identities(self) -> None:
        """From now on only the sections are wanted, for an outline."""
        self._sums.is_skipping = True

    @abstractmethod
    def lines(self, proof: Proof, place: Place) -> Iterator[str]:
        """The source lines of any step."""

    def section(self, title: str, proof: Proof, place: Place, opening: str = "") -> Iterator[str]:
        """A part with a heading, which states the place's goal."""
        self.sections.append(OutlineRow(place.depth, title, place.statement, proof))
        yield f"{heading(f'{title}{place.within}.')} {opening or f'{place.statement}.'}"
        inner = replace(place, purpose=title, case=title, depth=place.depth + 1)
        yield from self.lines(proof, inner)

    def facts(self, lemmas: Sequence[Lemma], place: Place) -> Generator[str, None, Place]:
        """Proves the lemmas, the evident ones in a phrase, and returns the place after them."""
        phrases: list[tuple[list[str], str]] = []
        sections = len(self.sections)
        for lemma in lemmas:
            images = [permuted(lemma.nonnegative, order) for order in lemma.over or [()]]
            gained, own = [Fact(p, lemma.sign) for p in images], self._showing(lemma.fact, place)
            if all(map(place.knows, gained)):
                continue
            may_be_inline = _applies(lemma, place) and not _is_long(lemma.proof)
            evidence = self._sums.evidence(lemma.proof, own) if may_be_inline else None
            if evidence and evidence.phrase:
                likewise, grounds = self._likewise(lemma), evidence.grounds
                if grounds or not lemma.nonnegative.is_constant():
                    phrases.append((grounds, evidence.phrase + likewise))
                source = grounds[0] if len(grounds) == 1 and not likewise else _ABOVE
            else:
                yield from _sentences(phrases)
                phrases, source = [], f"Lemma~{self.labels.number('Lemma')}"
                yield from self._lemma(lemma, source, own)
            place = place.knowing(gained, source)
        if len(self.sections) > sections:
            yield heading(f"Proof of {place.purpose}, continued.")
        yield from _sentences(phrases)
        return place

    def _showing(self, goal: Fact, place: Place) -> Place:
        terms = self.notation.terms(goal.polynomial)
        typed = self.definitions.typed_terms(goal.polynomial)
        return replace(place, goal=goal, terms=typed or terms, implied=())

    def _condition(self, fact: Fact) -> str:
        name = self.labels.name_of(fact.polynomial)
        return signed(name, fact.sign) if name else inline(self.notation.statement(solved(fact)))

    def _lemmas(self, step: Lemmas, place: Place) -> Iterator[str]:
        later = postponed(step) if step.lemmas else None
        if later and self._ends_in_its_lemma(later[1], place):
            yield from self.lines(later[0], place)
        elif step.lemmas and self._ends_in_its_lemma(step, place):
            place = yield from self.facts(step.lemmas[:-1], place)
            yield from self._as_the_goal(step.lemmas[-1], step.then, place)
        else:
            place = yield from self.facts(step.lemmas, place)
            yield from self.lines(step.then, place)

    def _ends_in_its_lemma(self, step: Lemmas, place: Place) -> bool:
        last = step.lemmas[-1]
        return not last.over and is_restatement(
            step.then, last.fact, place.goal.sign, self.definitions
        )

    def _as_the_goal(self, lemma: Lemma, restatement: Proof, place: Place) -> Iterator[str]:
        sole = sole_fact(restatement)
        assert sole
        assert isinstance(restatement, Identity)
        terms = place.terms if sole[1] == 1 else [formulas.term(1 / sole[1], [place.factor])]
        implied = (*place.implied, *(m.equality for m in restatement.multiples))
        place = replace(place.showing(lemma.fact, terms), implied=implied)
        if is_general(lemma):
            given = self._given(lemma)
            form = "this in its multiplied-out form" if place.implied else "this"
            yield f"We show {form} assuming {f'only that {given}' if given else 'nothing'}."
            place = self._forgetting(lemma, place)
        yield from self.lines(lemma.proof, place)

    def _given(self, lemma: Lemma) -> str:
        """What a general lemma assumes, apart from what is true by definition."""
        facts = [Fact(*f) for f in lemma.given or () if not self.definitions.holds(Fact(*f))]
        return series([self._condition(fact) for fact in facts]) if facts else ""

    def _forgetting(self, lemma: Lemma, place: Place) -> Place:
        given = [Fact(*fact) for fact in lemma.given or ()]
        place = replace(place, sources={}).knowing(
            filter(self.definitions.holds, given), "definition"
        )
        return place.knowing(given, "assumption")

    def _likewise(self, lemma: Lemma) -> str:
        images = {
            text_of(p): p for p in (permuted(lemma.nonnegative, order) for order in lemma.over)
        }
        images.pop(text_of(lemma.nonnegative), None)
        shown = [self.definitions.argument(p) for p in images.values()]
        if sum(map(width_of, shown)) > WIDEST_EVIDENT:
            return f", and likewise {Rearrangements(lemma.over, self._variables).others}"
        others = [signed(p, lemma.sign) for p in shown]
        return f", and likewise {series(others)}" if others else ""

    def _lemma(self, lemma: Lemma, title: str, place: Place) -> Iterator[str]:
        opening, definition = "", []
        if is_general(lemma) or not _applies(lemma, place):
            given, place = self._given(lemma), self._forgetting(lemma, place)
            opening = f"Whenever {given}, we have " if given else "Everywhere, "
        is_plain = isinstance(lemma.proof, Identity) and is_manifest(lemma.proof)
        evidence = self._sums.evidence(lemma.proof, place) if is_plain else None
        if width_of(place.shown) > WIDEST_UNNAMED:
            name = self.labels.naming(lemma.nonnegative, "L", title.split("~")[1])
            shown = formulas.total(evidence.terms) if evidence else place.shown
            definition = [", where", *equation(name, with_mark(shown, "."))]
            place = place.showing(lemma.fact, [(False, name)])
        opening += place.statement + ("\n".join(definition) or ".")
        if evidence and definition:
            self.sections.append(OutlineRow(place.depth, title, place.statement, lemma.proof))
            yield f"{heading(f'{title}{place.within}.')} {opening}"
            yield f"This holds term by term{by(evidence.grounds)}."
        else:
            yield from self.section(title, lemma.proof, place, opening)
        if any(permuted(lemma.nonnegative, order) != lemma.nonnegative for order in lemma.over):
            yield f"Likewise {Rearrangements(lemma.over, self._variables).others}."


def _applies(lemma: Lemma, place: Place) -> bool:
    """Whether what it is given holds here, and not only once it is permuted."""
    return all(place.knows(Fact(*fact)) for fact in lemma.given or ())


def _is_long(proof: Proof) -> bool:
    """Whether its signs alone would fill a line, so that it need not be written out to see."""
    if not isinstance(proof, Identity) or proof.over:
        return False
    return len(proof.terms) > _MOST_INLINE_TERMS and not is_manifest(proof)


def _sentences(phrases: Sequence[tuple[list[str], str]]) -> Iterator[str]:
    """Evident facts, each with its grounds."""
    for grounds, group in groupby(phrases, lambda phrase: phrase[0]):
        shown = [phrase for _, phrase in group]
        listed = ";\n".join(shown) if any("likewise" in s for s in shown) else series(shown)
        yield f"By {series(grounds)}, {listed}." if grounds else f"Clearly {listed}."
