"""A certificate as a theorem and its proof, in a document that plain pdflatex compiles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from certify.kernel.check import obligations
from certify.kernel.claims import Claim, Statement
from certify.kernel.formulas import read_claim
from certify.kernel.proofs import Each, Identity, Proof
from certify.proving.export.attachment import with_attachment
from certify.proving.export.latex.argument import Argument
from certify.proving.export.latex.layout import PAGE_WIDTH, inline, width_of
from certify.proving.export.latex.outline import outline
from certify.proving.export.latex.places import Place
from certify.proving.export.latex.sums import WIDEST_UNNAMED
from certify.proving.export.latex.theorem import remark, theorem
from certify.proving.export.latex.tidying import as_lemmas
from certify.proving.export.latex.words import escape
from certify.proving.export.refusal import counted, refusal
from certify.proving.proof.encode import fits_first_version
from certify.proving.syntax.limits import MAX_NAME_LENGTH

if TYPE_CHECKING:
    from certify.proving.certificate import Certificate

__all__ = ["document", "escape", "standalone"]

MAX_CHARACTERS = 3_000_000  # about 700 pages
_UNPRINTED = (
    "and are not printed. They are in the certificate at the end of this document's source, which "
    r"\texttt{certify verify} checks exactly."
)

_PREAMBLE = rf"""\documentclass[a4paper]{{article}}
\usepackage[textwidth={PAGE_WIDTH:g}pt, vmargin=25mm]{{geometry}}
\usepackage{{amsmath, amsthm}}
\newtheorem*{{theorem}}{{Theorem}}
\allowdisplaybreaks
\setlength{{\jot}}{{5pt}}
\setlength{{\emergencystretch}}{{\textwidth}}
\begin{{document}}
"""


def standalone(certificate: "Certificate") -> str:
    """A file that `certify verify` reads, from its text or else from the certificate at its end."""
    text = document(certificate)
    if is_lone_identity(certificate.claim, certificate.proof) and _UNPRINTED not in text:
        return text
    return with_attachment(text, certificate.to_json())


def document(certificate: "Certificate", preface: str = "") -> str:
    """A whole LaTeX file. `preface` is LaTeX to put first; pass users' text through `escape`."""
    claim, proof = certificate.claim, certificate.proof
    if any(len(name) > MAX_NAME_LENGTH for name in claim.ring.names()):
        raise refusal(certificate, "LaTeX", f"a name has over {MAX_NAME_LENGTH} characters")
    is_lone = is_lone_identity(claim, proof)
    stated = list(theorem(claim, may_gather=not is_lone))
    if sum(map(len, stated)) > MAX_CHARACTERS:
        raise refusal(certificate, "LaTeX", f"its claim takes over {MAX_CHARACTERS:,} characters")
    argument, body, size = Argument(claim, proof, is_lone), [], 0
    for line in _proof(claim, proof, argument, is_lone):
        size += len(line)
        if size > MAX_CHARACTERS:
            argument.skip_identities()
        else:
            body.append(line)
    outlined = list(outline(argument.sections, proof, size))
    if size > MAX_CHARACTERS:
        terms = counted(certificate.terms, "term")
        body = [f"Its {terms} would fill hundreds of pages, {_UNPRINTED}"]
        body += ["New letters in the outline stand for long polynomials."] * bool(outlined)
    lines = [
        _PREAMBLE,
        *([preface, ""] if preface else []),
        r"\begin{theorem}",
        *stated,
        "\\end{theorem}\n",
        *outlined,
        r"\begin{proof}",
        *argument.definitions.lines("".join(body)),
        *body,
        r"\end{proof}",
        *remark(claim, certificate.witness),
    ]
    return "\n".join([*lines, "", r"\end{document}", ""])


def is_lone_identity(claim: Claim, proof: Proof) -> bool:
    """Whether one polynomial identity is all the proof, so that the text can be checked alone."""
    expanded = [replace(s, written=None) for s in (claim.conclusion, *claim.constraints)]
    plain = replace(claim, conclusion=expanded[0], constraints=tuple(expanded[1:]))
    return isinstance(proof, Identity) and fits_first_version(plain, proof)


def _proof(claim: Claim, proof: Proof, argument: Argument, is_lone: bool) -> Iterator[str]:
    proofs = proof.proofs if isinstance(proof, Each) else (proof,)
    goals, count = [goal for goal, _ in obligations(claim)], len(claim.conclusions)
    reading = read_claim(claim)
    place = Place(claim.conclusion.fact, (), {}).knowing(reading.hypotheses, "the constraints")
    place = place.knowing(argument.definitions.facts, "definition")
    needed = [meaning.condition for meaning in reading.meanings if meaning.condition]
    place = place.knowing(
        [fact for fact in needed if fact.polynomial.is_constant() and fact not in goals],
        "inspection",
    )
    if conditions := list(zip(goals[:-count], proofs, strict=False)):
        place = yield from argument.facts([m for c in conditions for m in as_lemmas(*c)], place)
        yield "So the formulas are defined."
    place = place.knowing(needed, "the above")
    for number, (statement, part) in enumerate(
        zip(claim.conclusions, proofs[-count:], strict=True), 1
    ):
        yield from _conclusion(statement, number * (count > 1), part, argument, place, is_lone)


def _conclusion(
    statement: Statement, number: int, proof: Proof, argument: Argument, place: Place, is_lone: bool
) -> Iterator[str]:
    """`number` counts the links of a chain, and is 0 if there is only one."""
    notation = argument.notation
    place, opening = place.showing(statement.fact, notation.slack(statement)), []
    if not is_lone and width_of(place.shown) > WIDEST_UNNAMED * (1 + isinstance(proof, Identity)):
        name = argument.labels.naming(statement.slack, "F", number or "")
        sides = ["right", "left"] if statement.relation in ("<=", "<") else ["left", "right"]
        is_one_sided = not notation.sides(statement)[sides[1] == "right"]
        meaning = f"the {sides[0]} side" + f" minus the {sides[1]}" * (not is_one_sided)
        place, opening = (
            place.showing(statement.fact, [(False, name)]),
            [f"Let {inline(name)} be {meaning}."],
        )
    if number:
        stated = f"{inline(notation.statement(statement))}."
        yield from argument.section(f"Part~{number}", proof, place, "\n".join([stated, *opening]))
    else:
        yield from opening
        yield from argument.lines(proof, place)
