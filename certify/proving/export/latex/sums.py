"""An identity, in a display or a phrase, with the reasons for its sign."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from certify.kernel.claims import Polynomial, sparse_terms
from certify.kernel.proofs import Identity, Proof, Square, permuted
from certify.proving.export.latex import formulas
from certify.proving.export.latex.definitions import Definitions
from certify.proving.export.latex.formulas import Signed
from certify.proving.export.latex.layout import Math, equation, inline, tex_of, width_of, with_mark
from certify.proving.export.latex.notation import Notation
from certify.proving.export.latex.permutations import Rearrangements
from certify.proving.export.latex.places import Labels, Place, signed
from certify.proving.export.latex.terms import TermWriter
from certify.proving.export.latex.tidying import base_of, is_manifest, shortened, sole_fact
from certify.proving.export.latex.words import series
from certify.proving.export.totals import is_negated
from certify.proving.proof.building import Factor, unfolded

WIDEST_UNNAMED = 110  # points
WIDEST_EVIDENT = 190  # of a sum that needs no display
_STRICT = (">", "!=")


class Evidence(NamedTuple):
    """A goal that is plainly a sum of products of known facts and squares."""

    terms: list[Signed]
    grounds: list[str]
    phrase: str | None  # none if it is too wide


class SumWriter:
    """`is_lone` writes everything out, so that `certify verify` can check the text by itself."""

    def __init__(
        self,
        notation: Notation,
        definitions: Definitions,
        labels: Labels,
        variables: Sequence[Math],
        is_lone: bool,
    ) -> None:
        self._notation, self._definitions, self._labels = notation, definitions, labels
        self._variables, self._is_lone = variables, is_lone
        self._writer = TermWriter(notation, definitions, labels, is_lone)
        self._ranges: dict[str, str] = {}  # what each sum sign was last said to run over
        self.is_skipping = False

    def lines(self, identity: Identity, place: Place) -> Iterator[str]:
        if not self.is_skipping:
            yield from takewhile(lambda _: not self.is_skipping, self._lines(identity, place))

    def _lines(self, identity: Identity, place: Place) -> Iterator[str]:
        identity = self._tidied(identity)
        sole = None if self._is_lone or identity.multiples else sole_fact(identity)
        if sole and sole[1] == 1 and not place.implied:
            yield f"This holds by {series(self._grounds(identity, place))}."
            return
        yield from self._naming(identity)
        equalities = [*place.implied, *(m.equality for m in identity.multiples)]
        if uses := self._definitions.uses(list(filter(self._definitions.is_implied, equalities))):
            yield f"{uses[0].upper()}{uses[1:]}, we have"
        else:
            yield "Multiplying out confirms the identity" if self._is_lone else "We have"
        left = place.shown
        if place.goal.sign == "!=" and is_negated(identity, place.goal.polynomial):
            left = list(formulas.total([(True, place.factor)]))
        terms, remark = self._writer.terms(identity), ""
        if identity.over:
            over = Rearrangements(identity.over, self._variables)
            terms = self._writer.summed(identity, over.sum_sign)
            if self._ranges.get(over.sum_sign.tex) != over.range:
                self._ranges[over.sum_sign.tex] = over.range
                remark = f"summed over {over.range}.\n"
        widest = max(map(width_of, self._notation.symbols), default=0)
        yield from equation(left, with_mark(formulas.total(terms), "," if remark else "."), widest)
        yield remark + " ".join(self._reasons(identity, place))

    def evidence(self, proof: Proof, place: Place) -> Evidence | None:
        if not isinstance(proof, Identity) or (identity := self._tidied(proof)).over:
            return None
        if place.goal.sign == "!=" and is_negated(identity, place.goal.polynomial):
            return None
        terms = list(self._writer.terms(identity))
        shown = list(formulas.total(terms))
        if is_manifest(identity) and "-" not in tex_of(place.shown):
            shown = place.shown
        phrase = None
        if max(width_of(shown), width_of(place.shown)) <= WIDEST_EVIDENT:
            is_same = is_manifest(identity) or _letters(shown) == _letters(place.shown)
            both = formulas.related(place.shown, "=", shown) if terms else place.shown
            phrase = signed(shown if is_same else both, place.goal.sign)
        return Evidence(terms, self._grounds(identity, place), phrase)

    def _tidied(self, identity: Identity) -> Identity:
        return shortened(identity) if self._definitions.follow(identity) else unfolded(identity)

    def _grounds(self, identity: Identity, place: Place) -> list[str]:
        """Where the facts come from that give its sign to an identity with no permutations."""
        found = [place.source(f, ">=") for f in _used(identity) if not isinstance(f, Square)]
        found += [place.source(m.equality, "=") for m in self._writer.kept(identity)]
        if place.goal.sign in _STRICT:
            found += self._positive_term(identity, place)[1]
        return list(dict.fromkeys(filter(None, found)))

    def _naming(self, identity: Identity) -> Iterator[str]:
        if self._is_lone or identity.over:
            return
        facts = [f for f in _used(identity) if not isinstance(f, Square)]
        new = []
        for p in (*facts, *(m.equality for m in self._writer.kept(identity))):
            if len(p) > 1 and width_of(self._writer.fact(p, identity)) > WIDEST_UNNAMED:
                new.append((self._labels.naming(p, "g"), p))
        for number, (name, p) in enumerate(new, 1):
            yield "Write" if number == 1 else "and"
            yield from equation(
                name, with_mark(self._notation.shortest(p), "." * (number == len(new)))
            )

    def _reasons(self, identity: Identity, place: Place) -> Iterator[str]:
        used, zeros = _used(identity), [m.equality for m in self._writer.kept(identity)]
        has_squares = any(isinstance(f, Square) and not f.base.is_constant() for f in used)
        if facts := [f for f in used if not isinstance(f, Square) and not f.is_one()]:
            reasons = [
                f"{which} by {why}" for which, why in self._cited(facts, ">=", identity, place)
            ]
            reasons += ["the others as even powers"] * has_squares
            yield "The factors are non-negative: " + ";\n".join(reasons) + "."
        elif has_squares:
            yield "Each term is non-negative, since even powers are."
        elif not zeros and place.goal.sign != "=":
            yield f"The right side is a {'non-negative' if place.goal.sign == '>=' else 'positive'}"
            yield "number."
        for which, why in self._cited(zeros, "=", identity, place):
            yield f"The multiples of {which} are zero by {why}."
        if place.goal.sign in _STRICT and (facts or has_squares or zeros):
            factors, sources = self._positive_term(identity, place)
            if factors:
                yield f"The sum is positive, since {inline(formulas.product(factors))} is not zero"
                yield f"by {series(list(dict.fromkeys(sources)))}."
            else:
                yield "The constant term makes the sum positive."

    def _cited(
        self, facts: Sequence[Polynomial], sign: str, identity: Identity, place: Place
    ) -> Iterator[tuple[str, str]]:
        """The facts as they are shown, gathered by their sources."""
        gathered: dict[str, dict[str, None]] = {}
        for p in facts:
            sources = [place.source(permuted(p, order), sign) for order in identity.over or [()]]
            why = series(list(dict.fromkeys(filter(None, sources))))
            gathered.setdefault(why, {})[inline(self._writer.fact(p, identity))] = None
        return ((series(list(shown)), why) for why, shown in gathered.items())

    def _positive_term(self, identity: Identity, place: Place) -> tuple[list[Math], list[str]]:
        """The factors of the shortest term that has none that may be zero, and their sources."""
        sources = [
            [place.source(permuted(base_of(f), order), "!=") for order in identity.over or [()]]
            for f in identity.factors
        ]
        terms = ([i for i, _ in powers] for powers, _ in sparse_terms(identity.terms))
        best = min((term for term in terms if all(all(sources[i]) for i in term)), key=len)
        shown = [self._writer.fact(base_of(identity.factors[i]), identity) for i in best]
        return shown, [source for i in best for source in sources[i] if source]


def _letters(shown: Math) -> list[str]:
    """The same for a sum or product in any order, with or without brackets around it."""
    return sorted(re.sub(r"[() ]|\\[Bb]ig[lr]|(?<=\\)[dt](?=frac)", "", tex_of(shown)))


def _used(identity: Identity) -> list[Factor]:
    used = {index for powers, _ in sparse_terms(identity.terms) for index, _ in powers}
    return [identity.factors[index] for index in sorted(used)]
