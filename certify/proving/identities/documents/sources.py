"""The trees of an excerpt's parts, with its names replaced by what they stand for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, cast

from flint import fmpq

from certify.kernel.claims import Relation, Statement
from certify.proving.identities.documents.document import Excerpt
from certify.proving.identities.documents.macros import blank
from certify.proving.identities.documents.sentences import Mention
from certify.proving.identities.documents.substitution import (
    Substituter,
    Unroller,
    with_short_products,
)
from certify.proving.identities.signs.gram import QuadraticForm
from certify.proving.identities.translate import ParsedIdentity, difference_of
from certify.proving.proof.stating import Comparison
from certify.proving.syntax.names import natural_order
from certify.proving.syntax.parser import Source
from certify.proving.syntax.reader import Names, Reader, blaming
from certify.proving.syntax.symmetry import Renaming, check_cycle, in_cyclic_order
from certify.proving.syntax.tree import (
    Clause,
    Expression,
    Misread,
    Name,
    Number,
    Orbit,
    Product,
    Span,
    levels_of,
    names_in,
    parts_of,
)

_SIDE_NAMES = ("LHS", "RHS")
_SUM_SIGN = re.compile(r"[Σ∑Π∏]|\\sum|\\prod")
_IDENTITY, _BODIES, _CLAIM = range(3)  # positions among the reader's sources


class Parts:
    """`parsed` gives the identity under one reading of the sums that have no subscript."""

    def __init__(
        self, excerpt: Excerpt, given: Sequence[Any], over: Names, symbols: Sequence[Any]
    ) -> None:
        self._excerpt, self.notes = excerpt, list[str]()
        identity = excerpt.text[excerpt.identity.start : excerpt.identity.end]
        self._defined = [*excerpt.names, *excerpt.grams, *(n for n in _SIDE_NAMES if n in identity)]
        self._body_places = [naming.body for naming in excerpt.names.values()]
        self._body_places += {
            e.start: e for g in excerpt.grams.values() for e in g.left + g.right
        }.values()
        claims = excerpt.roles.claims
        expressions: list[Any] = [
            self._source([excerpt.identity], excerpt.text),
            self._bodies_source(),
        ]
        expressions += map(self._source_of, claims)
        expressions += symbols  # which declares them, with their assumptions
        self._claims = range(_CLAIM, _CLAIM + len(claims))
        stated = list(map(self._source_of, excerpt.roles.hypotheses))
        self._reader = reader = Reader(
            expressions,
            [*stated, *given],
            variables=[*self._defined, *_hidden_letters(excerpt)],
            over=over,
            identity=True,
        )
        self._hypotheses = range(len(expressions), len(reader.sources))
        first_given = len(expressions) + len(stated)
        own = range(len(expressions), len(expressions) + len(excerpt.roles.constraints))
        self._premises = range(own.stop, first_given)
        bracketed = [i for i in self._claims[:1] if any(c.is_given for c in reader.trees[i])]
        self._stating = [*bracketed, *self._hypotheses]
        self._final = [*range(first_given, len(reader.sources))] if given else [*bracketed, *own]
        with blaming(excerpt.shown):
            self._stated = [c for i in (*self._claims, *self._hypotheses) for c in reader.trees[i]]
            self._substitute()
            self._sides, self._own_claim = self._chain()
            self._variables = self._variables_left()
            self._written = [clause.sides for clause in self._stated]
            self._settle_cycle(bool(over))

    def _source(self, places: Iterable[Span], text: str) -> Source:
        """Each place stays where it is, and a semicolon parts it from the next."""
        parts, done = [], 0
        for place in sorted(places, key=lambda place: place.start):
            gap = blank(self._excerpt.text[done : place.start])
            parts += [";" + gap[1:] if done else gap, text[place.start : place.end]]
            done = place.end
        return Source("".join(parts), self._excerpt.shown.label)

    def _bodies_source(self) -> Source:
        """A vector's entries are hidden in the excerpt's text, which has a mark in their place."""
        characters = list(self._excerpt.text) if self._excerpt.grams else []
        for entry in self._body_places[len(self._excerpt.names) :]:
            characters[entry.start : entry.end] = self._excerpt.page.with_arrays[
                entry.start : entry.end
            ]
        return self._source(self._body_places, "".join(characters) or self._excerpt.text)

    def _source_of(self, mention: Mention) -> Source:
        """A plain hypothesis keeps only its line and column, which is all that messages need."""
        text = self._excerpt.text
        before, own = text[: mention.start], mention.text_in(text)
        if mention.purpose == "hypothesis" and not _SUM_SIGN.search(own):
            before = "\n" * before.count("\n") + before.rpartition("\n")[2]
        return Source(blank(before) + own, self._excerpt.shown.label)

    def _substitute(self) -> None:
        if not self._defined:
            return
        reader, excerpt = self._reader, self._excerpt
        places, clauses = sorted(self._body_places, key=lambda p: p.start), reader.trees[_BODIES]
        for place, clause in zip(places, [*clauses, None], strict=False):
            if clause is None or not clause.is_bare or not place.start <= clause.start < place.end:
                raise Misread(place.start, "expected one formula here")
        if len(clauses) > len(places):
            raise Misread(clauses[-1].start, "expected one formula here; decimals take a point")
        trees = {
            place.start: clause.sides[0] for place, clause in zip(places, clauses, strict=True)
        }
        bodies = {name: trees[naming.body.start] for name, naming in excerpt.names.items()}
        for name, gram in excerpt.grams.items():
            left, right = (tuple(trees[e.start] for e in side) for side in (gram.left, gram.right))
            form = QuadraticForm(gram.place.start, gram.place.end, gram.matrix, left, right)
            bodies[name] = cast(Expression, form)
            if any(
                row[j] != gram.matrix[j][i] for i, row in enumerate(gram.matrix) for j in range(i)
            ):
                line = excerpt.shown.line_of(gram.place.start)
                self.notes.append(
                    f"The matrix used on line {line} is not symmetric: z^T Q z depends only on "
                    "(Q + Q^T)/2, which is what is checked."
                )
        if named := [name for name in _SIDE_NAMES if name in self._defined and name not in bodies]:
            if not excerpt.roles.claim or len(reader.trees[_CLAIM][0].sides) != 2:
                raise Misread(
                    excerpt.identity.start,
                    f"{named[0]} needs a claim before it, as in Claim: A >= B",
                )
            bodies = dict(zip(_SIDE_NAMES, reader.trees[_CLAIM][0].sides, strict=True)) | bodies
        substitute = Substituter(bodies)
        for clause in (*reader.trees[_IDENTITY], *self._stated):
            clause.sides = tuple(map(substitute, clause.sides))
        if excerpt.names:
            self.notes.append(f"Names replaced by their definitions: {', '.join(excerpt.names)}.")

    def _chain(self) -> tuple[list[Expression], Clause | None]:
        """The equal sides; and what the identity itself claims, unless the file states a claim."""
        clauses = self._reader.trees[_IDENTITY]
        if len(clauses) != 1:
            cause = "expected one identity: decimals take a point, and constraints follow 'for'"
            raise Misread(clauses[0].end if clauses else 0, cause)
        [whole] = clauses
        sides, relations = list(whole.sides), list(whole.relations)
        relation, bound = ">=", cast(Expression, Number(whole.end, whole.end, fmpq(0)))
        if relations[1:] and relations[-1] != "=":
            relation, bound = relations.pop(), sides.pop()
        elif relations[1:] and relations[0] != "=":
            relation, bound = relations.pop(0).translate(str.maketrans("<>", "><")), sides.pop(0)
        if set(relations) != {"="} or relation == "!=":
            raise Misread(
                whole.start,
                "expected an identity LEFT = RIGHT, with at most one inequality, at an end",
            )
        self._check_is_no_label(sides)
        if _has_gram(sides[:1]) if self._excerpt.grams else False:
            sides.reverse()
        if self._excerpt.grams and _has_gram(
            [sides[0], bound, *(s for c in self._stated for s in c.sides)]
        ):
            raise Misread(
                whole.start, "z^T Q z cannot be part of the claim: write out its polynomial"
            )
        own = Clause(whole.start, whole.end, (sides[0], bound), (relation,))
        if relation[0] == "<":
            sides = [difference_of(bound, side, side) for side in sides]
        elif not (isinstance(bound, Number) and not bound.value):
            sides = [difference_of(side, bound, side) for side in sides]
        is_implied = (
            self._excerpt.roles.claim
            and relation == ">="
            and isinstance(bound, Number)
            and not bound.value
        )
        if not is_implied:
            self._stated.append(own)
        return sides, None if is_implied else own

    def _check_is_no_label(self, sides: list[Expression]) -> None:
        """`f = ...` and `f(x) = ...` claim nothing if f is defined nowhere."""
        first, *rest = sides
        if isinstance(first, Product) and self._excerpt.text[first.end - 1] == ")":
            first = first.factors[0] if [*map(type, parts_of(first))] == [Name, Name] else first
        if isinstance(first, Name):
            stated = (side for clause in self._stated for side in clause.sides)
            others = [*rest, *stated, *(clause.sides[0] for clause in self._reader.trees[_BODIES])]
            if first.name not in names_in(others):
                raise Misread(first.start, f"{first.name} is only a name: write out its formula")

    def _variables_left(self) -> list[str]:
        names = set(self._reader.ring.names()) - set(self._defined)
        return sorted(names, key=natural_order)

    def _settle_cycle(self, is_named: bool) -> None:
        has_sums = bool(self._reader.first_sums)
        claimed = [side for sides in self._written for side in sides]
        in_claim = _orbits(claimed) if has_sums else []
        self._orbits = in_claim + _orbits(self._sides) if has_sums else []
        unmarked = [orbit.start for orbit in self._orbits if orbit.group is None]
        self.first_unmarked = min(unmarked, default=None)
        self.is_claim_unmarked = any(orbit.group is None for orbit in in_claim)
        self.cycle = (
            self._reader.evaluator.permuter.variables
            if is_named
            else in_cyclic_order(self._variables)
        )
        if in_claim and not is_named:
            premises = {id(clause) for i in self._premises for clause in self._reader.trees[i]}
            stated = [clause for clause in self._stated if id(clause) not in premises]
            try:
                check_cycle(self.cycle, stated, in_claim[0].start)
            except Misread:  # the proof may write out what the claim's sum runs over
                proof = Clause(0, 0, tuple(self._sides))
                check_cycle(self.cycle, [*stated, proof], in_claim[0].start)
        if self._orbits:
            self.notes.append(f"Sums and products run over {', '.join(self.cycle)}.")

    def parsed(self, unmarked: Sequence[Renaming] = ()) -> ParsedIdentity:
        reader, excerpt, sides = self._reader, self._excerpt, self._sides
        if self._orbits:
            unroll = Unroller(self.cycle, unmarked).unrolled
            sides = [unroll(sides[0]), *(unroll(with_short_products(side)) for side in sides[1:])]
            for clause, written in zip(self._stated, self._written, strict=True):
                clause.sides = tuple(map(unroll, written))
        claims = [c for index in self._claims for c in reader.trees[index] if not c.is_given]
        if not excerpt.roles.claim:
            assert self._own_claim
            reader.trees[_IDENTITY] = [self._own_claim]
        conclusion, *more = reader.conclusions(_CLAIM if excerpt.roles.claim else _IDENTITY)
        if more:
            raise Misread(
                claims[0].start, "one identity proves one inequality, and this claim has several"
            )
        stated = None
        if excerpt.roles.claim:
            left, right = claims.pop(0).sides
            stated = (right, left) if "<" in conclusion.relation else (left, right)
            claims += filter(None, [self._own_claim])
        restated = [(c, link) for c in claims for link in self._links(c)]
        hypotheses = reader.stated_in(self._stating)
        self._check_no_names_left(hypotheses)
        is_all = self._final == self._stating
        final = None if is_all else (reader.stated_in(self._final), reader.integers_in(self._final))
        text = (
            "" if self._orbits or excerpt.grams or "HS" in "".join(self._defined) else excerpt.text
        )
        integers = reader.integers_in(self._stating)
        return ParsedIdentity(
            excerpt.shown,
            text,
            sides,
            self._variables,
            conclusion,
            hypotheses,
            integers,
            stated,
            restated,
            final,
        )

    def _links(self, clause: Clause) -> list[Comparison]:
        if not clause.relations or clause.within:
            raise Misread(clause.start, "expected an inequality here")
        sides = list(map(self._reader.converter.formula, clause.sides))
        return [
            Comparison(a, cast(Relation, r), b)
            for a, r, b in zip(sides, clause.relations, sides[1:], strict=False)
        ]

    def _check_no_names_left(self, hypotheses: Sequence[Comparison | Statement]) -> None:
        """The reader spreads a list, as in `a, s >= 0`, before names are replaced."""
        count = len(self._defined)
        for hypothesis in hypotheses if count else ():
            if isinstance(hypothesis, Statement) and max(hypothesis.slack.degrees()[:count]) > 0:
                raise Misread(
                    self._excerpt.identity.start,
                    "give a defined name a constraint of its own, not one of a list",
                )


def _hidden_letters(excerpt: Excerpt) -> list[str]:
    """The x of ax + bx, in a text that never writes * and never has x by itself."""
    text = excerpt.text[excerpt.identity.start : excerpt.identity.end]
    if "*" in text or "\\" in text or excerpt.names:
        return []
    words = set(re.findall("[A-Za-z]+", text))
    pairs = [word for word in words if len(word) == 2]
    partners = Counter(x for word in pairs for x, other in (word, word[::-1]) if other in words)
    return sorted(x for x, count in partners.items() if count > 1 and x not in words)


def _has_gram(nodes: Sequence[Expression]) -> bool:
    return any(
        isinstance(node, QuadraticForm)
        for level in levels_of(nodes)
        for node in cast(list[object], level)
    )


def _orbits(nodes: Sequence[Expression]) -> list[Orbit]:
    return [node for level in levels_of(nodes) for node in level if isinstance(node, Orbit)]
