"""Our own LaTeX verifies, however later releases word it, until its meaning is edited."""

import json
import re
from pathlib import Path

import pytest

import certify

STORED = Path(__file__).parents[2] / "stored" / "latex"
CLAIMS = json.loads((STORED / "claims.json").read_text(encoding="utf-8"))
NESBITT = (STORED / "nesbitt.tex").read_text()


@pytest.mark.parametrize("path", sorted(STORED.glob("*.tex")), ids=lambda path: path.stem)
def test_stored_latex_verifies_for_ever(path):
    verdict = certify.verify(path)
    assert (verdict.reason, verdict.claim) == (None, CLAIMS[path.name])


def test_the_first_release_s_model_class_is_said_to_be_unchecked():
    assert "model class was not checked" in certify.verify(STORED / "first-model.tex").notes[-1]


def line_of(old):
    return NESBITT[: NESBITT.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Clearing denominators, we have", "Once we clear the denominators, this reads"),
        ("So the formulas are defined.", "Hence the expressions make sense."),
        ("it suffices to show that", "it suffices\nto prove"),
        ("For all real", "For any real numbers"),
        ("we have\n\\[", "it holds that\n\\["),
        ("is attained", "is reached"),
    ],
)
def test_other_words_for_the_same_are_noted(verify, old, new):
    verdict = verify(NESBITT.replace(old, new))
    assert (verdict.reason, verdict.claim) == (None, CLAIMS["nesbitt.tex"])
    assert verdict.notes[0].endswith(f"first on line {line_of(old)}.")


def test_the_source_may_be_spaced_otherwise(verify):
    verdict = verify(NESBITT.replace("b + c}", "b+c}").replace(",\n$b$", ", $b$"))
    assert verdict.valid
    assert verdict.notes[0].endswith("gives the text above it.")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"\ge \frac{3}{2}", r"> \frac{3}{2}"),
        ("a, b, c > 0", "a, b > 0"),
        ("For all real", "For some real"),
        ("For all real", "For all complex"),
        ("$c$ with", "$c$ without"),
        ("we have\n\\[", "we never have\n\\["),
        ("the minimum", "the maximum"),
        (r"\frac{1}{2} a (a - b)^{2}", r"\frac{1}{3} a (a - b)^{2}"),
        ("left side minus the right", "right side minus the left"),
        ("all 6 permutations", "all 3 permutations"),
        ("all 6 permutations", "all 6 cyclic shifts"),
        ("are non-negative", "are not non-negative"),
        ("So the formulas", "Assume that a is an integer. So the formulas"),
        ("So the formulas", "The same holds for all reals. So the formulas"),
        ("So the formulas", "The constant is optimal. So the formulas"),
        ("So the formulas", "Also $a > 1$. So the formulas"),
        ("So the formulas", "Also a > b. So the formulas"),
        (r"\[ a, b, c > 0", r"% \[ a, b, c > 0"),
        (r"\allowdisplaybreaks", r"\let\ge\le \allowdisplaybreaks"),
        (r"\ge \frac{3}{2}", r"\ge \phantom{1}\frac{3}{2}"),
    ],
)
def test_an_edit_of_the_meaning_is_refused_by_its_line(verify, old, new):
    with pytest.raises(certify.InputError, match=f"line {line_of(old)} is not what certify"):
        verify(NESBITT.replace(old, new))


@pytest.mark.parametrize("name", ["nesbitt.tex", "v2-abs-cases.tex", "model-range.tex"])
def test_no_digit_or_sign_can_be_changed(verify, name):
    text = (STORED / name).read_text()
    found = list(re.finditer(r"[-+0-9<>=]|\\[lg]e\b", text[: text.index(r"\end{document}")]))
    for sign in found[:: len(found) // 25]:
        with pytest.raises(certify.InputError, match="is not what certify writes"):
            verify(f"{text[: sign.start()]}{'8' if sign[0] == '7' else '7'}{text[sign.end() :]}")
