"""Parses the parts of a file together with the user's constraints, and settles what Σ means."""

from collections.abc import Iterator, Sequence
from typing import Any

from certify.kernel.claims import Claim, Rejected, Unreadable
from certify.kernel.proofs import Proof
from certify.proving.certificate import Certificate
from certify.proving.identities.documents.calls import calls_in, with_signs
from certify.proving.identities.documents.document import excerpt_of
from certify.proving.identities.documents.groups import Group, symmetries_of, usual_groups
from certify.proving.identities.documents.naming import words_in
from certify.proving.identities.documents.sources import Parts
from certify.proving.identities.signs.forms import Form
from certify.proving.identities.transfer import Transfer
from certify.proving.identities.translate import Translation
from certify.proving.syntax.reader import Names, blaming, listed
from certify.proving.syntax.tree import Misread


class WrittenProof:
    """An identity in text or LaTeX. `claim` is on the user's constraints if there are any.

    `symbols` are SymPy's, which the text was made from. If `is_rounded`, a bare Σ for which no
    reading is exact takes the one that comes nearest.
    """

    def __init__(
        self,
        text: str,
        label: str,
        constraints: Any = (),
        line: int | None = None,
        over: Names = None,
        symbols: Sequence[Any] = (),
        is_rounded: bool = False,
    ) -> None:
        given = listed(constraints)
        typed = " , ".join(map(str, [*given, *symbols, over or ""]))
        excerpt = excerpt_of(text, label, line, typed)
        if calls := calls_in(excerpt.text, excerpt.spans, words_in(typed) | excerpt.names.keys()):
            notes = [*excerpt.notes, "s(...) and p(...) are read as Σ(...) and ∏(...)."]
            excerpt = excerpt_of(with_signs(excerpt.page.source, calls), label, line, typed)
            excerpt.notes = notes
        parts, self._shown = Parts(excerpt, given, over, symbols), excerpt.shown
        self.notes, self._narrowings = [*excerpt.notes, *parts.notes], excerpt.narrowings
        with blaming(self._shown):
            if parts.first_unmarked is None:
                self._translation = Translation(parts.parsed())
            else:
                name, self._translation = _settled(parts, bool(calls), is_rounded)
                why = ", which makes the sides equal" * self._translation.is_exact
                self.notes.append(f"Those with no subscript are {name}{why}.")
            self.claim = self._translation.claim
            if self._translation.parsed.final is not None:
                self.claim = self._transfer(Form().identity()).claim

    def _transfer(self, proof: Proof) -> Transfer:
        """From every hypothesis in sight to those of the claim alone."""
        parsed = self._translation.parsed
        assert parsed.final is not None
        return Transfer(self._translation.claim, proof, parsed.variables, *parsed.final)

    def certificate(self) -> Certificate:
        """A proof that fails without a word such as `distinct` is not judged, as it may need it."""
        try:
            found = self._certificate()
        except Rejected as rejection:
            if isinstance(rejection, Unreadable) or not self._narrowings:
                raise
            position, word = self._narrowings[0]
            cause = f"'{word}' is not read, and without it the proof fails: say it in a formula"
            raise self._shown.error(Misread(position, f"{cause}, or leave it out")) from None
        for position, word in self._narrowings:
            line = self._shown.line_of(position)
            self.notes.append(f"The claim holds without the '{word}' of line {line}.")
        return found

    def _certificate(self) -> Certificate:
        with blaming(self._shown):
            found = self._translation.certificate()
        self.notes += self._translation.notes
        if self._translation.parsed.final is None:
            return found
        return self._transfer(found.proof).certificate()

    def draft(self) -> tuple[Claim, Proof]:
        from certify.proving.identities.mending.projection import nearly_factorised

        with blaming(self._shown):
            proof = self._translation.draft(nearly_factorised)
        if self._translation.parsed.final is None:
            return self.claim, proof
        transfer = self._transfer(proof)
        return transfer.claim, transfer.draft()


def _settled(parts: Parts, prefers_cyclic: bool, is_rounded: bool) -> tuple[str, Translation]:
    """A reading under which the sides are equal, if all such make the same claim."""
    assert parts.first_unmarked is not None
    tried: list[tuple[str, Translation]] = []
    for name, members in _groups(parts, tried):
        tried.append((name, Translation(parts.parsed(members))))
        if tried[-1][1].is_exact and (prefers_cyclic or not parts.is_claim_unmarked):
            return tried[-1]
    exact = [pair for pair in tried if pair[1].is_exact]
    if not exact:
        name, nearest = min(tried, key=lambda t: max(map(abs, t[1].differences[0][1].coeffs())))
        if is_rounded and not parts.is_claim_unmarked:
            return name, nearest
        cause = "this is ambiguous, and no reading makes the two sides equal: add _cyc or _sym"
        raise Misread(parts.first_unmarked, f"{cause}. If it is {name}, {nearest.difference_text}")
    if not all(exact[0][1].has_the_claim_of(other) for _, other in exact[1:]):
        cause = "this is ambiguous, and its readings make different claims: add _cyc or _sym"
        raise Misread(parts.first_unmarked, cause)
    return exact[0]


def _groups(parts: Parts, tried: list[tuple[str, Translation]]) -> Iterator[Group]:
    """A proof's own sums may run over any group, since the kernel checks what comes of them."""
    yield from usual_groups(parts.cycle)
    if not parts.is_claim_unmarked:
        yield from symmetries_of(tried[0][1].claim)
