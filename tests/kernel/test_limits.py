"""Small files that would exhaust a machine are refused, and large honest ones are not."""

import json
import random
import subprocess
import sys
from collections import Counter
from itertools import combinations_with_replacement

import pytest
from flint import fmpq, fmpz

from benchmarks import verification
from certify.kernel.check import check
from certify.kernel.claims import Claim, Statement, Unreadable, ring_of
from certify.kernel.decode import decode
from certify.kernel.limits import MAX_DEPTH, expand
from certify.kernel.proofs import Square, term_ring
from certify.kernel.values import load_json, polynomial
from certify.proving.proof.building import identity_of
from certify.proving.proof.encode import dump_json, encode
from tests.kernel import cases
from tests.kernel.cases import ONE, ZERO, X, certificate, fact, ge, identity, square
from tests.kernel.judges import ROOT, independent_verdict, kernel_verdict

HUGE = "1" + "0" * 200_000
MANY = {f"x^{i}*y^{j}": "1" for i in range(1, 201) for j in range(1, 201)}
TINY = {"1": f"1/{HUGE}"}
SIX = dict.fromkeys(["1", *"abcdef"], "1")
PRIMES = [n for n in range(3, 500_000, 2) if fmpz(n).is_prime()][:40_000]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from tests.kernel.judges import kernel_verdict
print(kernel_verdict(sys.stdin.read()))
"""

EXPLOSIVE = {
    "a power": certificate({}, [ge(SIX)], fact(SIX, "f^10000"), variables=[*"abcdef"]),
    "a slow product": certificate(
        {},
        [ge(SIX)],
        identity({"f^20*g^20": "1"}, f={"fact": SIX}, g={"fact": SIX}),
        variables=[*"abcdef"],
    ),
    "a power of a number": certificate({}, [ge(TINY)], fact(TINY, "f^5000")),
    "one denominator for many terms": certificate(MANY | TINY, [], ZERO),
    "many denominators": certificate(
        {monomial: f"1/{prime}" for monomial, prime in zip(MANY, PRIMES, strict=True)}, [], ZERO
    ),
    "the slack of a statement": certificate({}, [ge(MANY, TINY)], ZERO),
    "the difference of an identity": certificate(MANY, [], identity(TINY)),
    "a sum of multiples": certificate(
        {}, [cases.eq(ONE)], identity({}, [(ONE, MANY), (ONE, TINY)])
    ),
    "a witness": certificate({}, [ge({"x^5000": "1"})], ZERO, witness={"x": HUGE, "y": "0"}),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("name", EXPLOSIVE)
def test_explosive_files_are_refused(name):
    command, text = [sys.executable, "-c", CAPPED], json.dumps(EXPLOSIVE[name])
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=ROOT, check=True)
    assert done.stdout == "unreadable\n"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda step: cases.split(X, step, square(X)),
        lambda step: cases.lemmas([(cases.XX, step)], square(X)),
    ],
    ids=["splits", "lemmas"],
)
def test_the_deepest_proof_is_read_and_written(wrap, tmp_path):
    step = square(X)
    for _ in range(MAX_DEPTH - 1):
        step = wrap(step)
    text = dump_json(encode(*decode(certificate(cases.XX, [], step))))
    assert kernel_verdict(text) == independent_verdict(text, tmp_path) == "valid"
    assert kernel_verdict(certificate(cases.XX, [], wrap(step))) == "unreadable"


@pytest.mark.parametrize("where", ['"1"', '"identity"', '{"fact": {"x": "1"}}'])
def test_brackets_just_within_the_reach_of_json_are_refused(where):
    for depth in range(700, 1000, 3):
        assert kernel_verdict(cases.TEXT.replace(where, "[" * depth + "]" * depth)) == "unreadable"


@pytest.mark.parametrize(
    "example",
    [
        lambda: verification.bernstein(3, 2, 20),
        lambda: verification.bernstein(12, 1, 1),
        lambda: verification.products(50, 1000),
        lambda: verification.squares(50, 2000),
    ],
    ids=["cells", "twelve variables", "products", "squares"],
)
def test_large_proofs_are_accepted_for_their_own_claim_only(example):
    claim, proof, _ = decode(load_json(dump_json(encode(*example()))))
    check(claim, proof)
    stronger = Statement(claim.conclusion.left, ">=", claim.ring.constant(fmpq(1, 10**40)))
    assert kernel_verdict(encode(Claim(claim.constraints, stronger), proof)) == "invalid"


def test_many_squares_with_long_coefficients_are_accepted():
    rng, ring = random.Random(1), ring_of([f"x{n}" for n in range(200)])
    gens = ring.gens()
    bases = [
        sum(fmpq(rng.getrandbits(200), 2**200) * x for x in rng.sample(gens, 5))
        for _ in range(1500)
    ]
    goal = Statement(sum(base**2 for base in bases), ">=", ring.constant(0))
    weights = {(n,): fmpq(1) for n in range(len(bases))}
    check(Claim((), goal), identity_of([Square(base) for base in bases], weights))


def test_unrelated_denominators_are_read_exactly():
    written = {f"x^{k}": f"1/{prime}" for k, prime in enumerate(PRIMES[:600], 1)}
    expected = {(k,): fmpq(1, prime) for k, prime in enumerate(PRIMES[:600], 1)}
    assert polynomial(written, ring_of(["x"]), "p").to_dict() == expected


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("degree", [2, 3, 4])
def test_a_polynomial_in_many_variables_is_read_exactly_in_any_order(degree, is_shuffled):
    rng, ring = random.Random(degree), ring_of([f"x{n}" for n in range(40)])
    letters = sorted(rng.sample(range(40), 12))
    products = [m for k in range(degree + 1) for m in combinations_with_replacement(letters, k)]
    if is_shuffled:
        rng.shuffle(products)
    written, expected = {}, {}
    for powers in map(Counter, products):
        c = fmpq(rng.randint(-9, 9), rng.randint(1, 6))
        text = "*".join(f"x{n}^{k}" if k > 1 else f"x{n}" for n, k in powers.items())
        written[text or "1"], expected[tuple(powers[n] for n in range(40))] = str(c), c
    assert polynomial(written, ring, "p") == ring.from_dict(expected)


@pytest.mark.parametrize("width", [0, 3, 70])
def test_expand_agrees_with_flint(width):
    rng, ring = random.Random(width), ring_of(["x", "y"])

    def random_polynomial(ring, terms):
        gens = [*ring.gens(), ring.constant(1)]
        return sum(
            (
                fmpq(rng.randint(-3, 3), rng.randint(1, 3))
                * rng.choice(gens) ** rng.randint(0, 3)
                * rng.choice(gens)
                for _ in range(terms)
            ),
            ring.constant(0),
        )

    for terms in range(30):
        outer = random_polynomial(term_ring(width), terms)
        inner = [random_polynomial(ring, rng.randint(0, 3)) for _ in range(width)]
        assert expand(outer, inner, ring, "p") == outer.compose(*inner, ctx=ring)


def test_a_short_product_of_long_numbers_is_refused_for_its_work():
    (x, y), (f, g), big = ring_of("xy").gens(), term_ring(2).gens(), 2**250
    factors = [x + (big + 1) * y + big, big * x + y + big + 3]
    with pytest.raises(Unreadable, match="too long"):
        expand(f**125 * g**125, factors, x.context(), "")


def test_a_copy_of_each_coefficient_counts_against_one_polynomial_and_not_the_file(monkeypatch):
    terms = {f"x^{k}": "1" for k in range(1, 101)}
    document = certificate(terms, [], ZERO)
    monkeypatch.setattr("certify.kernel.limits.MAX_FILE_BITS", 100 * 8 * 16)
    assert len(decode(document)[0].conclusion.left) == 100
    monkeypatch.setattr("certify.kernel.limits.MAX_FILE_BITS", 100 * 8 * 8)
    with pytest.raises(Unreadable, match="too much memory together"):
        decode(document)
    monkeypatch.undo()
    monkeypatch.setattr("certify.kernel.limits.MAX_BITS", 100 * 8 * 64)
    with pytest.raises(Unreadable, match="would take over"):
        decode(document)


def test_a_product_is_judged_by_the_variables_that_it_has():
    ring = ring_of([f"x{n}" for n in range(30)])
    base, zero = (1 + sum(ring.gens()[:8])) ** 2, ring.constant(0)
    proof = identity_of([Square(base + k) for k in range(3)], {(0, 1, 2): fmpq(1)})
    check(Claim((), Statement((base * (base + 1) * (base + 2)) ** 2, ">=", zero)), proof)


def test_a_product_of_squares_is_judged_by_the_terms_that_they_have():
    ring = ring_of("abcd")
    a, b, c, d = ring.gens()
    base, zero = sum((a * b * c * d) ** k for k in range(11)), ring.constant(0)
    proof = identity_of([Square(base + k) for k in range(4)], {(0, 1, 2, 3): fmpq(1)})
    goal = (base * (base + 1) * (base + 2) * (base + 3)) ** 2
    assert kernel_verdict(encode(Claim((), Statement(goal, ">=", zero)), proof)) == "valid"
