"""Small proofs of every rule and awkward shape, for the tests of each export format."""

from dataclasses import replace

from flint import fmpq

from certify.kernel.claims import Claim, Statement, ring_of
from certify.kernel.proofs import Empty, Lemma, Lemmas, Multiple, Multiplier, Split, Square
from certify.proving.certificate import Certificate
from certify.proving.identities.signs.forms import form_of
from certify.proving.proof.building import identity_of
from certify.proving.syntax.reader import Reader


def claim_of(inequality, constraints=()):
    reader = Reader([inequality], constraints)
    return Claim(
        reader.constraints(), replace(reader.claim().conclusion, written=None)
    ), reader.ring.gens()


def sum_of(*terms, multiples=()):
    """The identity with these terms, each a weight followed by its factors."""
    factors, weights = [], {}
    for weight, *product in terms:
        factors += [f for i, f in enumerate(product) if f not in factors + product[:i]]
        weights[tuple(sorted(map(factors.index, product)))] = fmpq(weight)
    return identity_of(factors, weights, multiples)


def on_unit_box(ring, left, right):
    zero, one = ring.constant(0), ring.constant(1)
    sides = [s for x in ring.gens() for s in (Statement(zero, "<=", x), Statement(x, "<=", one))]
    return Claim(tuple(sides), Statement(left, "<=", ring.constant(right)))


def third():
    claim, (a, p) = claim_of("a*(1-p)*p <= 1/3", "0 <= a <= 1, 0 <= p <= 1")
    proof = sum_of(("1/3", 1 - p, 1 - p, 1 - p), ("1/3", p, p, p), (1, 1 - a, 1 - p, p))
    return Certificate(claim, proof, (fmpq(1), fmpq(1, 2)))


def quarter():
    claim, (a, p) = claim_of("α₀(1-α₊)α₊ <= 1/4", "0 <= α₀ <= 1, 0 <= α₊ <= 1")
    form = p - fmpq(1, 2)
    cases = [sum_of((1, side, side), (1, 1 - a, 1 - p, p)) for side in (form, -form)]
    return Certificate(claim, Split(form, *cases), (fmpq(1), fmpq(1, 2)))


def squares_and_multiples():
    claim, (x, y) = claim_of("x*y <= 1/3", "x + y = 1")
    multiple = Multiple(x + y - 1, -(x + y + 1) / 4)
    proof = sum_of(("1/4", Square(x - y)), ("1/12", Square(x**0)), multiples=[multiple])
    return Certificate(claim, proof, (fmpq(1, 2), fmpq(1, 2)))


def lemmas():
    claim, (x, y) = claim_of("x^2 + y^2 - x - y >= -1/2")
    parts = [Square(v - fmpq(1, 2)) for v in (x, y)]
    listed = tuple(Lemma(part.base**2, sum_of((1, part))) for part in parts)
    proof = Lemmas(listed, sum_of(*[(1, lemma.nonnegative) for lemma in listed]))
    return Certificate(claim, proof, (fmpq(1, 2), fmpq(1, 2)))


def empty_case():
    claim, (x,) = claim_of("x^3 >= 0", "x >= 1")
    return Certificate(claim, Split(x, sum_of((1, x, x, x)), Empty(sum_of((1, -x), (1, x - 1)))))


def empty_domain():
    claim, (x,) = claim_of("1 <= 0", "x >= 2, x <= 1")
    return Certificate(claim, sum_of((1, x - 2), (1, 1 - x)))


def no_variables():
    claim, _ = claim_of("1/3 <= 1/2")
    return Certificate(claim, sum_of(("1/6",)), ())


def zero_slack():
    claim, _ = claim_of("x <= x")
    return Certificate(claim, sum_of())


def motzkin():
    """The multiplier vanishes at the origin, so the proof needs continuity."""
    claim, (x, y) = claim_of("x^4*y^2 + x^2*y^4 - 3*x^2*y^2 + 1 >= 0")
    radius = x**2 + y**2
    shared = Square(x * y * (radius - 2))
    product = sum_of(
        (1, shared, Square(x)), (1, shared, Square(y)), (1, shared), (1, Square(x**2 - y**2))
    )
    proof = Multiplier(radius**2, (fmpq(1), fmpq(0)), sum_of((1, Square(radius))), product)
    return Certificate(claim, proof)


def multiplier_in_a_case():
    """The parts use a constraint, an equality, a case and a lemma that is not linear."""
    claim, (x, y) = claim_of("x^2*y^2 + x >= 0", "x >= 0, x + y = 2")
    form, square = y - 1, x**2 * y**2
    one = sum_of((1, square), (1, x))
    nonnegative = sum_of((1, x), (1, form), multiples=[Multiple(x + y - 2, y)])
    d = x + form + y * (x + y - 2)
    multiples = [Multiple(x + y - 2, y * (square + x))]
    product = sum_of(*[(1, a, b) for a in (x, form) for b in (square, x)], multiples=multiples)
    step = Multiplier(d, (fmpq(1, 2), fmpq(3, 2)), nonnegative, product)
    lemma = Lemma(square, sum_of((1, Square(x * y))))
    return Certificate(claim, Lemmas((lemma,), Split(form, step, one)))


def long_numbers(digits=5000):
    ring = ring_of(["x"])
    (x,) = ring.gens()
    edge = fmpq(7 ** int(digits * 1.18), 3 ** int(digits * 2.09))
    claim = Claim(
        (Statement(x, "<=", ring.constant(edge)),), Statement(3 * x, "<=", x**0 * 3 * edge)
    )
    return Certificate(claim, sum_of((3, edge - x)), (edge - 1,))


def many_variables(count=50):
    """One identity, and then the same claim through a lemma as long as the claim."""
    ring = ring_of([f"x{index}" for index in range(1, count + 1)])
    weighted = list(enumerate(ring.gens(), 1))
    claim = on_unit_box(ring, sum(k * x for k, x in weighted), count * (count + 1) // 2)
    return Certificate(claim, sum_of(*[(k, 1 - x) for k, x in weighted]), (fmpq(1),) * count)


def long_lemma():
    plain = many_variables()
    slack = plain.claim.conclusion.slack
    return replace(
        plain, proof=Lemmas((Lemma(2 * slack, _doubled(plain.proof)),), sum_of(("1/2", 2 * slack)))
    )


def _doubled(identity):
    return form_of(identity).scaled(fmpq(2)).identity()


def deep_splits(depth=150):
    claim, (x,) = claim_of("x >= 0", "x >= 0")
    proof = sum_of((1, x))
    for level in range(1, depth + 1):
        proof = Split(x - level, sum_of((1, x - level), (level,)), proof)
    return Certificate(claim, proof)


def awkward_names():
    names = (
        "x1 x_1 x_1' alpha_+ alpha_plus alpha_- fun R Type at by end S I H0 h0 e x'' K Rle F g L"
    )
    ring = ring_of([*names.split(), "W" * 40, "rate_in_2"])
    claim = on_unit_box(ring, sum(x**2 for x in ring.gens()), ring.nvars())
    terms = [term for x in ring.gens() for term in [(1, 1 - x), (1, x, 1 - x)]]
    return Certificate(claim, Lemmas((), sum_of(*terms)))


def awkward_signs():
    """Leading minus signs, fractions before products and powers, and constant constraints."""
    constraints = "-x/3 >= -2/7, -y^2 <= -0.125 x y, 1 <= 2, -2(x - 2y)^3/3 <= 0"
    claim, (x, y) = claim_of("-(x + 1)^2 (2y - 1)^2 / 5 <= 10^12 - 1", constraints)
    return Certificate(claim, sum_of(("1/5", Square(x + 1), Square(2 * y - 1)), (10**12 - 1, x**0)))


EXAMPLES = [
    third,
    quarter,
    squares_and_multiples,
    lemmas,
    empty_case,
    empty_domain,
    no_variables,
    zero_slack,
    motzkin,
    multiplier_in_a_case,
    long_numbers,
    many_variables,
    long_lemma,
    deep_splits,
    awkward_names,
    awkward_signs,
]
