"""Prose that may change the claim is understood, shown not to matter, or refused by its line."""

import pytest

import certify

CUBE = "x^3 = x*x^2"  # valid just where x >= 0
SQUARE = "x^2 - 2x + 1 = (x - 1)^2"

# Each means something other than its keywords alone suggest, and its last line is the cause.
REFUSED = [
    ("Claim: x^3 >= 0 for x >= 0, and hence in general.", CUBE),
    ("Claim: x^3 >= 0, even without x >= 0.", CUBE),
    ("Claim: x^3 >= 0 regardless of whether we assume x >= 0.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0 and for negative x.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0 and for all real x.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0 and all integers x.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0 as well as elsewhere.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0.\nThe condition is superfluous.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0.\nWe shall get rid of that assumption.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0.\nConversely, too.", CUBE),
    ("Claim: x^3 >= 0 precisely when x >= 0.", CUBE),
    ("Claim: x^3 >= 0 for at most one x >= 0.", CUBE),
    ("Claim: x^3 >= 0 for no x >= 0.", CUBE),
    ("Claim: x^3 >= 0 apart from when x >= 0.", CUBE),
    ("Claim: x^3 >= 0 save for x >= 0.", CUBE),
    ("Claim: x^3 >= 0 on the complement of the set where x >= 0.", CUBE),
    ("Prove that x^3 >= 0 for x just short of satisfying x >= 0.", CUBE),
    ("Unlike Smith, who assumes that we have x >= 0, we go on.", CUBE),
    ("It would be easy if x >= 0, alas.", CUBE),
    ("First suppose x >= 0.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0, and so for all reals.", CUBE),
    ("Claim: x^3 >= 0 for x >= 0.\nIt is always true.", CUBE),
    ("Lemma 1. Let x >= 0. Lemma 2. Prove that x^3 >= 0.", CUBE),
    ("Hint: consider x >= 0.", CUBE),
    ("Prove that the left side is one.", SQUARE),
    ("Claim: x^2 + 1 >= 2x for every function x.", SQUARE),
    ("Claim: x^2 + 1 >= 2x for Octonions.", SQUARE),
    ("For example, let x >= 0.", CUBE),
    ("Earlier work had to assume x >= 0.", CUBE),
    ("Let y >= 0, and show that with x real, x >= 0.", CUBE),
    ("Given y >= 0, x >= 0.", CUBE),
    ("For x^3 > 0, x is positive.", CUBE),
    ("Claim: x is positive.", CUBE),
    ("Theorem.\nHence x is non-negative.", CUBE),
    ("There is an x with x >= 0.", CUBE),
    (r"Prove that $\exists x$ with $x \ge 0$.", f"$${CUBE}$$"),
    (r"Let \sout{$x \ge 0$}.", f"$${CUBE}$$"),
    ("The polynomial x^2 - 2x + 1 is strictly positive.", SQUARE),
    ("The polynomial below has no real root.", SQUARE),
    ("The left side never vanishes.", SQUARE),
    ("The left side exceeds one half.", SQUARE),
    ("The left side exceeds one half", SQUARE),
    ("Unused assumption: x >= 0", CUBE),
    ("The left side cannot be zero.", SQUARE),
    ("We show that the expression is convex.", SQUARE),
    ("x^2 - 2x is a square.", SQUARE),
    ("x^2 - 2x is non-negative.", SQUARE),
    ("The least value is 5, attained where x = 1.", SQUARE),
    ("Prove that x^2 + 1 >= 2x, with equality nowhere.", SQUARE),
    ("Prove that x^2 + 1 >= 2x.\nEquality never holds.", SQUARE),
    ("Prove that x^2 + 1 >= 2x, and that 2 is the best constant.", SQUARE),
    ("Prove that x^2 + 1 >= 2x has finitely many solutions.", SQUARE),
    ("Prove or refute: x^2 + 1 >= 2x is strict.", SQUARE),
    ("Find all x with x^2 + 1 >= 2x.", SQUARE),
    ("Wrong: x^2 + 1 >= 2x.", SQUARE),
    ("Throughout, letters denote Gaussian integers.", SQUARE),
    ("We work over an arbitrary field.", SQUARE),
    ("Let x be an element of a Banach algebra.", SQUARE),
    ("Let x lie on the unit circle.", SQUARE),
    ("For all x in C we have x^2 + 1 >= 2x.", SQUARE),
    ("Für alle komplexen x gilt x^2 + 1 >= 2x.", SQUARE),
]


@pytest.mark.parametrize(("prose", "identity"), REFUSED)
def test_what_is_not_understood_is_refused_by_its_line(verify, prose, identity):
    with pytest.raises(certify.InputError, match=f"line {len(prose.splitlines()) + 2},"):
        verify(f"Notes\n\n{prose}\n{identity}")


@pytest.mark.parametrize(
    "ending",
    [
        "The same holds for all real x.",
        "Here x may be negative.",
        "The other case is similar.",
        "In fact the inequality is strict.",
        "This is true for every x.",
        "(The hypothesis was not needed.)",
    ],
)
def test_a_claim_cannot_be_widened_after_its_proof(verify, ending):
    with pytest.raises(certify.InputError, match="line 4,"):
        verify(f"Claim: x^3 >= 0 for x >= 0.\nProof.\n{CUBE}.\n{ending}")


def test_a_reason_does_not_join_a_stated_claim(verify):
    verdict = verify(f"Claim: x^3 >= 0.\nSince x >= 0, we have {CUBE}")
    assert (verdict.valid, verdict.claim) == (False, "x^3 >= 0 everywhere")


UNDERSTOOD = {
    f"Problem 3 (IMO 1995, Cauchy-Schwarz). For all real x, prove that x^2 + 1 >= 2x.\n{SQUARE}": (
        "x^2 + 1 >= 2*x everywhere"
    ),
    f"Let x be a real number. Expanding, we see that\n{SQUARE},\nwhich is nonnegative.": (
        "(x - 1)^2 >= 0 everywhere"
    ),
    f"Theorem. The polynomial $x^2 - 2x + 1$ is non-negative.\nProof. $${SQUARE}$$": (
        "(x - 1)^2 >= 0 everywhere"
    ),
    f"A lower bound for the cubic, after Motzkin\n{CUBE} for x >= 0": "x^3 >= 0 for x >= 0",
    f"\\section{{Positivity on a ray}}\nFor $x \\ge 0$, $${CUBE}$$": "x^3 >= 0 for x >= 0",
    f"Proposition 2.1. For x >= 0, x^3 >= 0.\nProof. {CUBE}": "x^3 >= 0 for x >= 0",
    f"Under the constraint x >= 0, we have\n{CUBE}": "x^3 >= 0 for x >= 0",
    f"Thanks to Maria for a lovely afternoon in Lisbon.\n{SQUARE}": "(x - 1)^2 >= 0 everywhere",
    "Let x be a negative real number. Then\n-x^3 = (-x)*x^2": "-x^3 >= 0 for x < 0",
    f"Nesbitt's cousin: if x is strictly positive, then x^3 >= 0.\n{CUBE}": "x^3 >= 0 for x > 0",
    f"x is a positive real. Show that x^3 >= 0.\n{CUBE}": "x^3 >= 0 for x > 0",
    (
        "Prove that x^3 >= 0 for x >= 0.\nSolution. This is not hard: my computer spat out\n"
        f"{CUBE},\nand no factor is less than zero, so x^3 is bounded below. Nice problem!"
    ): "x^3 >= 0 for x >= 0",
}


@pytest.mark.parametrize(("text", "claim"), UNDERSTOOD.items())
def test_plain_wording_is_read(verify, text, claim):
    verdict = verify(text)
    assert (verdict.reason, verdict.claim) == (None, claim)


@pytest.mark.parametrize(
    ("opening", "word"),
    [
        ("Let x, y be distinct reals.", "distinct"),
        ("Let x be an integer.", "integer"),
        ("Let x, y be real numbers, not both zero.", "not both zero"),
    ],
)
def test_a_narrower_domain_matters_only_if_the_proof_fails(verify, opening, word):
    verdict = verify(f"{opening}\n{SQUARE}")
    assert (verdict.valid, verdict.claim) == (True, "(x - 1)^2 >= 0 everywhere")
    assert f"The claim holds without the '{word}' of line 1." in verdict.notes
    with pytest.raises(certify.InputError, match=f"line 1,.*'{word}' is not read"):
        verify(f"{opening}\nx^2 - x = x(x - 1)")


def test_line_passes_over_prose_but_not_over_the_wording_of_what_it_reads(verify):
    assert verify(f"The left side never vanishes.\n{SQUARE}", line=2).valid
    with pytest.raises(certify.InputError, match="'First' is not understood"):
        verify(f"First suppose x >= 0.\n{CUBE}", line=2)
