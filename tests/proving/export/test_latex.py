import random
import re
import shutil
import subprocess

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import certify
from certify.commands.loading import load
from certify.kernel.claims import Fact, ring_of
from certify.kernel.decode import decode
from certify.kernel.proofs import Divide, Identity, Lemma, Lemmas, Split, term_ring
from certify.proving.certificate import Certificate
from certify.proving.export import latex
from certify.proving.export.latex.layout import lines_of, tex_of
from certify.proving.export.latex.notation import Notation
from certify.proving.export.latex.words import symbols_of
from certify.proving.syntax.reader import Reader
from certify.proving.syntax.text import statement_text
from tests.kernel import cases_v2, generate_v2
from tests.proving.export import claims, proofs


@pytest.fixture
def compile_pages(tmp_path):
    """Compiles a document, which must neither fail nor overflow, and gives its page count."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")

    def compiled(text):
        (tmp_path / "proof.tex").write_text(text, encoding="ascii")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "proof.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "proof.log").read_text(encoding="latin-1")
        assert done.returncode == 0, log[-2000:]
        assert not re.findall("Overfull.*|Missing character.*", log)
        return int(re.search(r"\((\d+) pages?", log)[1])

    return compiled


def flat(certificate):
    return " ".join(certificate.render(".tex").split())


@pytest.mark.parametrize("example", proofs.EXAMPLES + claims.EXAMPLES)
def test_every_shape_compiles_within_the_page(compile_pages, example):
    assert compile_pages(example().render(".tex")) >= 1


def test_awkward_formulas_compile_and_read_back_as_typed(compile_pages):
    for text in claims.AWKWARD:
        claim = claims.awkward_formula(text).claim
        shown = tex_of(Notation(claim.ring.names()).statement(claim.conclusion))
        again = Reader([shown], variables=claim.variables).claim()
        assert (again.conclusion, again.definitions) == (claim.conclusion, claim.definitions)
    assert compile_pages(claims.awkward_formula(" + ".join(claims.AWKWARD)).render(".tex")) == 1


def test_the_widest_names_fit(compile_pages):
    names = ["W" * 64, "M" * 13, "m" * 16, "W_W_W_W", "M_MMMMMMMM", "Omega_M", "x" + "'" * 40, "N"]
    ring = ring_of(names)
    weight = fmpq(10**48 - 1, 7**56)
    terms = [(weight, x, y, y) for x in ring.gens() for y in ring.gens()]
    claim = proofs.on_unit_box(ring, -sum(w * x * y * z for w, x, y, z in terms), 0)
    identity = Identity(
        ring.gens(), (-claim.conclusion.left).compose(*term_ring(len(names)).gens())
    )
    assert compile_pages(Certificate(claim, identity).render(".tex")) > 1


def test_a_long_name_fits_beside_a_short_left_side(compile_pages):
    name = "W" * 64
    claim, (w, x) = proofs.claim_of("123456789 x <= 123456789", f"x <= {name}, {name} <= 1")
    proof = proofs.sum_of((123456789, w - x), (123456789, 1 - w))
    assert compile_pages(Certificate(claim, proof).render(".tex")) == 1


def test_the_papers_proof_reads_as_in_the_paper():
    text = flat(proofs.third())
    assert r"\[ 0 \le a \le 1,\quad 0 \le p \le 1, \]" in text
    assert r"\frac{1}{3} - a p (1 - p) &= \frac{1}{3} (1 - p)^{3} + " in text
    assert r"the optimum lies between $\frac{1}{4}$ and $\frac{1}{3}$" in text


@pytest.mark.parametrize(
    ("example", "wording"),
    [
        (proofs.quarter, r"Case~1a:} $\alpha_{+} \le \frac{1}{2}$"),
        (proofs.quarter, r"$(\tfrac{1}{2} - \alpha_{+})$ by Case~1a"),
        (proofs.quarter, r"$(\alpha_{+} - \tfrac{1}{2})$ by Case~1b"),
        (proofs.quarter, "so the bound is the maximum"),
        (proofs.lemmas, "so the bound is the minimum"),
        (proofs.lemmas, r"\frac{1}{4} (2 y - 1)^{2} = (y - \tfrac{1}{2})^{2} \ge 0$"),
        (proofs.empty_domain, "No real values of $x$ satisfy"),
        (proofs.empty_case, "-1 &= (-x) + (x - 1)."),
        (proofs.squares_and_multiples, r"(x - y)^{2} + \frac{1}{12} - \frac{1}{4} (x + y + 1) ("),
        (proofs.motzkin, r"$D_{1} \cdot F \ge 0$"),
        (claims.nesbitt, r"\dfrac{a}{b + c} + \dfrac{b}{c + a} + \dfrac{c}{a + b} \ge \frac{3}{2}"),
        (claims.nesbitt, r"a, b, c \ge 0,\quad b + c \ne 0,"),
        (claims.nesbitt, r"$b + c \ge 0$, and likewise $c + a \ge 0$ and $a + b \ge 0$"),
        (claims.nesbitt, r"F &= \sum_{\mathrm{cyc}} \frac{1}{2} (b + c) (b - c)^{2},"),
        (claims.nesbitt, "Clearing denominators"),
        (claims.schur, r"without loss of generality that $a \ge b \ge c$"),
        (claims.schur, "a (a - b) (a - c) + b (b - c) (b - a)"),
        (claims.chain_with_a_root, r"x < \sqrt{x^{2} + 1} \le x + 1."),
        (claims.integers, "For all real $x$ and all integers $n$"),
        (claims.nonzero, "-x^{3} &= (-x)^{3}."),
        (claims.general_lemma, r"Whenever $x \ge 0$ and $y \ge 0$, we have"),
        (claims.long_formulas, r"t_{1} = \sqrt{11 x^{2} + 12 y^{2} + 13 z^{2}}"),
        (proofs.deep_splits, r"\section*{Outline} The proof has 300 cases"),
        (proofs.deep_splits, "Case~150b (in Case~149a)"),
    ],
)
def test_wording(example, wording):
    assert wording in flat(example())


@pytest.mark.parametrize(
    "example", [example for example in proofs.EXAMPLES if isinstance(example().proof, Identity)]
)
def test_a_single_identity_is_read_back_with_the_same_claim(tmp_path, example):
    certificate = example()
    certificate.save(tmp_path / "proof.tex")
    assert _written(load(tmp_path / "proof.tex").claim) == _written(certificate.claim)


@pytest.mark.parametrize("example", [*claims.EXAMPLES, proofs.quarter, proofs.motzkin])
def test_any_other_proof_is_read_back_until_its_text_is_changed(tmp_path, example):
    certificate, path = example(), tmp_path / "proof.tex"
    text = certificate.render(".tex")
    path.write_bytes(text.replace("\n", "\r\n").encode())
    assert certify.verify(path).certificate.to_json() == certificate.to_json()
    lines = text.split("\n")
    for number in range(0, lines.index(r"\end{document}"), 1 if example is claims.nesbitt else 9):
        path.write_text("\n".join([*lines[:number], lines[number] + "1", *lines[number + 1 :]]))
        with pytest.raises(certify.InputError, match=f"line {number + 1} is not what certify"):
            certify.verify(path)


@pytest.mark.parametrize("count", [10, pytest.param(400, marks=pytest.mark.slow)])
def test_what_the_kernel_accepts_compiles_and_is_read_back(compile_pages, tmp_path, count):
    drawn = [generate_v2.Generator(random.Random(seed)).certificate() for seed in range(count)]
    bodies = []
    for parts in (*drawn, *map(decode, cases_v2.VALID.values())):
        Certificate(*parts).save(tmp_path / "one.tex")
        assert certify.verify(tmp_path / "one.tex").valid
        head, body = (tmp_path / "one.tex").read_text().split(r"\begin{document}")
        bodies.append(body.split(r"\end{document}")[0])
    compile_pages("\n\n".join([head, r"\begin{document}", *bodies, r"\end{document}"]))


def test_a_typed_formula_means_the_same_in_latex():
    for seed in range(60):
        claim = generate_v2.Generator(random.Random(seed)).certificate()[0]
        for statement in claim.constraints:
            texts = (
                statement_text(statement),
                tex_of(Notation(claim.ring.names()).statement(statement)),
            )
            first, second = (Reader([], [text], variables=claim.variables) for text in texts)
            zero = [claims.that(0, ">=", 0)]
            assert first.claim_that(zero) == second.claim_that(zero), texts


def test_a_split_on_the_goal_is_a_supposition():
    claim, (x,) = proofs.claim_of("x >= 0", "x^3 >= 0")
    product = proofs.sum_of((1, x**3))
    denied = Divide(x**2, proofs.sum_of((1, -x, -x)), product)
    text = flat(Certificate(claim, Split(x, proofs.sum_of((1, x)), denied, "strict")))
    assert "We may suppose that $x < 0$" in text
    assert "Case" not in text


def test_a_lemma_that_holds_only_once_permuted_says_when():
    claim, (x, y) = proofs.claim_of("2 y >= 0 x", "y >= 0")
    x, y = sorted((x, y), key=str)
    lemma = Lemma(2 * x, proofs.sum_of((2, x)), given=(Fact(x),), over=((1, 0),))
    text = flat(Certificate(claim, Lemmas((lemma,), proofs.sum_of((1, 2 * y)))))
    assert r"Whenever $x \ge 0$, we have $2 x \ge 0$" in text


def test_a_false_attached_certificate_is_invalid(tmp_path):
    text = claims.nesbitt().render(".tex").replace('"3/2"', '"5/2"').replace("{3}{2}", "{5}{2}")
    (tmp_path / "proof.tex").write_text(text)
    assert not certify.verify(tmp_path / "proof.tex").valid


def test_a_lemma_that_restates_the_goal_is_merged():
    text = latex.document(claims.restating_lemma())
    assert "Lemma" not in text
    assert text.count("Clearing denominators") == 2


def test_neighbouring_constraints_do_not_read_as_a_list(tmp_path):
    claim, _ = proofs.claim_of("c >= b", "b >= a and c >= b")
    Certificate(claim, proofs.sum_of((1, claim.conclusion.slack))).save(tmp_path / "proof.tex")
    assert _written(load(tmp_path / "proof.tex").claim) == _written(claim)


def _written(claim):
    statements = [*claim.constraints, claim.conclusion]
    return [(str(s.slack).replace("_", ""), s.relation == "=") for s in statements]


WHOLE = st.one_of(
    st.integers(1, 1000),
    st.integers(1, 10**150),
    st.builds(
        lambda a, k, b: a * 10**k + b, st.integers(1, 99), st.integers(0, 200), st.integers(0, 1)
    ),
)
NUMBERS = st.builds(lambda sign, p, q: fmpq(sign * p, q), st.sampled_from([1, -1]), WHOLE, WHOLE)


@given(st.dictionaries(st.tuples(*[st.integers(0, 3)] * 2), NUMBERS, max_size=4))
def test_breaking_lines_keeps_the_meaning(terms):
    polynomial = ring_of(["x", "y"]).from_dict(terms)
    lines = lines_of(Notation(["x", "y"]).shortest(polynomial), 300)
    assert Reader([r" \\ ".join(lines)], variables=["x", "y"]).polynomial(0) == polynomial


def test_different_names_look_different():
    names = ["x1", "x_1", "x_1_2", "x1_2", "x12", "alpha_+", "rate"]
    symbols = [symbol.tex for symbol in symbols_of(names)]
    assert len(set(symbols)) == len(names)
    assert symbols[-3:] == ["x_{12}", r"\alpha_{+}", r"\mathrm{rate}"]


def test_users_text_stays_text(compile_pages):
    text = "".join(map(chr, range(0x250))) + r" \input{absent} ^^5c αΩ 中文 😀 " + "W" * 300
    assert latex.escape(r"\end 50% é") == r"\ensuremath{\backslash}end 50\% \'{e}"
    document = latex.document(proofs.third(), preface=latex.escape(text))
    assert document.index("U+4E2D") < document.index(r"\begin{theorem}")
    compile_pages(document)


@pytest.mark.parametrize(
    ("example", "most", "wording"),
    [
        (proofs.deep_splits, 5000, "The proof has 300 cases"),
        (proofs.third, 200, "Its 3 terms would fill"),
    ],
)
def test_a_proof_past_the_limit_keeps_its_outline_and_verifies(
    monkeypatch, compile_pages, tmp_path, example, most, wording
):
    monkeypatch.setattr(latex, "MAX_CHARACTERS", most)
    example().save(path := tmp_path / "long.tex")
    text = path.read_text()
    assert wording in text
    assert "align*" not in text
    assert certify.verify(path).certificate.to_json() == example().to_json()
    compile_pages(text)
