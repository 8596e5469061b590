"""Proofs as their authors print them, with the words around them."""

import pytest

import certify

SADDLE = "$x^2 + 4xy + y^2 = z^T Q z$, $z = (x, y)^T$, $Q = {}$"


def test_an_interval_may_be_one_quadratic_factor(verify):
    identity = "1 + x = (1 + x)^2/2 + (1 - x^2)/2"
    assert verify(identity, "-1 <= x <= 1").valid
    assert not verify(identity, "-1 <= x <= 2").valid
    assert verify("y^2 - x^2 y^2 = -y^2 (x^2 - 1)", "-1 <= x <= 1").valid
    assert not verify("x^2 y^2 - y^2 = y^2 (x^2 - 1)", "-1 <= x <= 1").valid


def test_the_sides_of_a_triangle_are_constraints(verify):
    proof = r"Prove that $a^2+b^2+c^2 < 2(ab+bc+ca)$. $$RHS-LHS = \sum_{cyc} a(b+c-a)$$"
    assert verify(f"Let $a,b,c$ be the sides of a triangle. {proof}").valid
    with pytest.raises(certify.InputError, match="'triangle' is not understood"):
        verify(f"Show that $a,b,c$ are the sides of a triangle. {proof}")
    assert not verify(proof).valid


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("The minimum of $x^2-2x+5$ is 5. Indeed $x^2-2x+5 = (x-1)^2+4$.", "'minimum'"),
        ("Let $A,B$ be symmetric matrices. Then $A^2+B^2-2AB = (A-B)^2$.", "'matrices'"),
        ("Let $z$ be a complex number. Then $z^2+2z+1 = (z+1)^2$.", "'complex'"),
        (r"$2x^2 \approx (1.4142x)^2$", "write = for ≈"),
    ],
)
def test_what_would_change_the_claim_is_refused(verify, text, cause):
    with pytest.raises(certify.InputError, match=cause):
        verify(text)


def test_words_on_a_gram_matrix_or_on_equality_are_passed_over(verify):
    assert verify("x^2 = z'*Q*z\nz = [x]\nQ = [1]\nHere Q is the Gram matrix.").valid
    assert verify("We have $x^2-2x+1 = (x-1)^2$. The minimum is attained at $x = 1$.").valid


def test_a_star_is_the_entry_across_the_diagonal(verify):
    starred = r"\begin{pmatrix} 1 & 2 \\ * & 1 \end{pmatrix}"
    assert "not positive semidefinite" in verify(SADDLE.format(starred)).reason
    assert verify(
        SADDLE.format(starred.replace("* & 1", r"\star & 4")).replace("y^2", "4y^2")
    ).valid
    with pytest.raises(certify.InputError, match="decimals or fractions"):
        verify(SADDLE.format(starred.replace("2", "*")))


def test_matlab_prints_a_common_factor_above_the_rows(verify):
    session = "z = [1; x];\nQ =\n\n   1.0e+03 *\n\n    1.0000   -1.0000\n   -1.0000    1.0000\n\n"
    assert verify(session + "1000 - 2000*x + 1000*x^2 = z'*Q*z").valid
    assert not verify(session + "1 - 2*x + x^2 = z'*Q*z").valid


CUBE = r"$$x^3 = x \cdot x^2 \ge 0.$$"


@pytest.mark.parametrize(
    "opening",
    [
        "Let $1 - x$ be nonnegative. Then",
        r"Let $\sqrt[3]{y} + x$ be positive. Then",
        "For positive $x + 1$,",
        "Let at least one of $x, y$ be positive. Then",
        "We would like to know whether $x$ is positive. Then",
    ],
)
def test_a_sign_in_words_is_not_taken_for_another(verify, opening):
    assert verify(f"Let $x$ be positive. Then {CUBE}").valid
    assert not verify(f"For all non-positive $x$ we have {CUBE}").valid
    with pytest.raises(certify.InputError, match="is not understood"):
        verify(f"{opening} {CUBE}")


@pytest.mark.parametrize(
    ("opening", "cause"),
    [
        (r"Suppose that $x \ge 0$ does not hold. Then", "'not hold'"),
        ("Let $x$ be positive or negative. Then", "'or'"),
        (r"Prove that $x^3 \ge 0$ except when $x \ge 0$.", "'except'"),
        (r"Prove that $x^3 \ge 0$ only if $x \ge 1$.", "'only'"),
        (r"Prove that $x^3 \ge 0$ if and only if $x \ge 1$.", "'only'"),
        (r"For $x \ge 1$ and for $x \le 5$ we have", "a second case"),
    ],
)
def test_a_hypothesis_that_words_qualify_is_refused(verify, opening, cause):
    with pytest.raises(certify.InputError, match=cause):
        verify(f"{opening} {CUBE}")


def test_words_that_leave_the_hypotheses_standing(verify):
    assert verify(rf"Let $x, y \ge 0$, not all zero. Then {CUBE}").valid
    assert verify(rf"For $x \ge 0$, $x^3 \ge 0$, with equality only if $x = 0$. {CUBE}").valid


def test_the_constraints_given_replace_those_in_brackets(verify):
    text = "Claim: x^2 - 1 >= 0 (x >= 1)\nx^2 - 1 = (x - 1)^2 + 2(x - 1)"
    assert verify(text).claim == "x^2 - 1 >= 0 for x >= 1"
    assert verify(text, "x >= 2").valid
    assert not verify(text, "x >= 0").valid
