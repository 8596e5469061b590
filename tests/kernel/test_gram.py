"""Identities with many short squares, which the kernel adds up through their Gram matrices."""

import copy
import json
import pickle
import random
from collections import Counter
from itertools import combinations_with_replacement
from math import prod

import pytest
from flint import fmpq

import certify
from certify.kernel import gram, limits
from certify.kernel.check import check
from certify.kernel.claims import Claim, Rejected, Statement, Unreadable, ring_of
from certify.kernel.decode import decode
from certify.kernel.proofs import Identity, Square
from certify.proving.certificate import Certificate
from certify.proving.proof.encode import encode
from tests.kernel.judges import independent_verdict, kernel_verdict


def sum_of_squares(seed):
    """Most squares stand alone or beside one fact. Some are squared again, or multiplied."""
    rng = random.Random(seed)
    ring = ring_of([f"x{n}" for n in range(rng.choice([2, 3, 40]))])
    zero, gens = ring.constant(0), rng.sample(ring.gens(), 2)
    z = [prod(m) for m in combinations_with_replacement([*gens, zero + 1], rng.randint(2, 5))]
    below = rng.choice([[1], [1, 2, 8], [3, 7, 10**30]])

    def number(least):
        return fmpq(rng.randint(least, rng.choice([9, 10**25])), rng.choice(below))

    def base():
        return sum((number(-9) * m for m in rng.sample(z, rng.randint(0, len(z)))), zero)

    facts = [1 - gens[0], gens[0] * gens[1]]
    factors = [*facts, *(Square(base()) for _ in range(rng.randint(30, 50)))]
    rng.shuffle(factors)
    partners = [[], [], [factors.index(facts[0])], [rng.randrange(len(factors))]]
    terms = {
        tuple(sorted(Counter([position, *partner]).items())): number(1)
        for position in range(len(factors))
        for partner in rng.sample(partners, 2)
    }
    values = [f.base**2 if isinstance(f, Square) else f for f in factors]
    goal = sum(w * prod(values[i] ** k for i, k in monomial) for monomial, w in terms.items())
    claim = Claim(tuple(Statement(f, ">=", zero) for f in facts), Statement(goal, ">=", zero))
    return claim, Identity(tuple(factors), tuple(terms.items()))


def linear_squares(count=40):
    """Σ (x + k·y - 1)², whose coefficients are sums of powers of k."""
    first, second = count * (count + 1) // 2, count * (count + 1) * (2 * count + 1) // 6
    goal = {"x^2": count, "x*y": 2 * first, "y^2": second, "x": -2 * count, "y": -2 * first}
    left = {monomial: str(c) for monomial, c in (goal | {"1": count}).items()}
    bases = [{"x": "1", "y": str(k), "1": "-1"} for k in range(1, count + 1)]
    factors = {f"s{k}": {"square": base} for k, base in enumerate(bases, 1)}
    return {
        "format": "certify-certificate",
        "version": 2,
        "variables": ["x", "y"],
        "constraints": [],
        "claim": {"left": left, "relation": ">=", "right": {}},
        "proof": {"rule": "identity", "factors": factors, "terms": dict.fromkeys(factors, "1")},
    }


def is_made(square):
    return "base" in vars(square)


def mutant(document, rng):
    document = copy.deepcopy(document)
    proof = document["proof"]
    squares = [f["square"] for f in proof["factors"].values() if f.get("square")]
    part = rng.choice([proof["terms"], rng.choice(squares), rng.choice(squares)])
    key = rng.choice(list(part))
    match rng.randrange(5):
        case 0:
            part[key] = rng.choice(["0", "-1", "1/3", "1/0", "0.5", 1, None, [], " 1", "1_0"])
        case 1:
            part[rng.choice([f"{key}^1", f"{key}*{key}", "w", ""])] = "0"
        case 2:
            part["*".join(reversed(key.split("*")))] = part.pop(key)
        case 3:
            part[key] = "0" * rng.choice([1, 300]) + part[key]
        case 4:
            part.update({m: str(-fmpq(c)) for m, c in part.items()})
    return document


def test_sums_of_squares_are_valid_and_most_are_never_made_polynomials():
    made = Counter()
    for seed in range(60):
        claim, proof = sum_of_squares(seed)
        read = decode(encode(claim, proof))
        check(*read)
        made.update(is_made(f) for f in read[1].factors if isinstance(f, gram.TabledSquare))
        assert read == (claim, proof, None)
    assert made[False] > made[True] > 0


def test_the_two_checkers_agree_on_mutants(tmp_path):
    verdicts = Counter()
    for seed in range(60):
        document = mutant(encode(*sum_of_squares(seed // 4)), random.Random(seed))
        verdicts[verdict := kernel_verdict(document)] += 1
        assert verdict == independent_verdict(document, tmp_path), seed
    assert min(verdicts[each] for each in ("valid", "invalid", "unreadable")) >= 5


def test_a_wrong_sum_is_shown_by_its_difference():
    document = linear_squares()
    document["proof"]["terms"]["s2"] = "3/2"
    claim, proof, _ = decode(document)
    with pytest.raises(Rejected) as rejection:
        check(claim, proof)
    x, y = claim.ring.gens()
    assert rejection.value.difference == -((x + 2 * y - 1) ** 2) / 2


def test_a_fault_in_one_square_is_named_by_its_place():
    document = linear_squares()
    document["proof"]["factors"]["s7"]["square"]["y"] = "0.7"
    with pytest.raises(Unreadable, match=r"proof\.factors\.s7: expected an exact number"):
        decode(document)


def test_a_sum_of_squares_is_strict_only_by_a_base_that_is_known_not_to_be_zero():
    document = linear_squares()
    document["claim"]["relation"] = ">"
    assert kernel_verdict(document) == "invalid"
    base = document["proof"]["factors"]["s5"]["square"]
    document["constraints"] = [{"left": base, "relation": "!=", "right": {}}]
    assert kernel_verdict(document) == "valid"


def test_a_later_change_to_the_document_does_not_reach_the_certificate():
    document = linear_squares()
    certificate = Certificate(*decode(document))
    document["proof"]["factors"]["s1"]["square"]["y"] = "2"
    assert not any(map(is_made, certificate.proof.factors))
    assert kernel_verdict(certificate.to_json()) == "valid"
    assert pickle.loads(pickle.dumps(certificate)) == certificate


def test_a_base_that_is_changed_before_the_check_is_judged_as_it_then_is():
    claim, proof, _ = decode(linear_squares())
    proof.factors[0].base.imul(5)
    with pytest.raises(Rejected, match="differ"):
        check(claim, proof)


def test_a_strict_claim_with_a_positive_constant_makes_no_base():
    document = linear_squares()
    document["claim"] |= {"relation": ">", "right": {"1": "-1/2"}}
    document["proof"]["terms"]["1"] = "1/2"
    claim, proof, _ = decode(document)
    check(claim, proof)
    assert not any(map(is_made, proof.factors))


@pytest.mark.parametrize("constraint", ["x >= z", "abs(x) <= 1"])
def test_the_squares_go_over_to_a_claim_with_more_names(tmp_path, constraint):
    path = tmp_path / "squares.json"
    path.write_text(json.dumps(linear_squares()))
    assert certify.verify(path, [constraint]).valid


def test_squares_from_two_files_can_share_an_identity():
    (claim, proof, _), (other, more, _) = decode(linear_squares(20)), decode(linear_squares(30))
    both = Identity(proof.factors + more.factors, tuple((((n, 1),), fmpq(1)) for n in range(50)))
    goal = claim.conclusion.left + other.conclusion.left
    check(Claim((), Statement(goal, ">=", goal - goal)), both)
    with pytest.raises(Rejected, match="differ"):
        check(claim, both)


def test_squares_in_another_ring_are_refused():
    claim, *_ = decode(linear_squares())
    _, proof, _ = decode(linear_squares() | {"variables": ["y", "x"]})
    with pytest.raises(Unreadable, match="expected squares in"):
        check(claim, proof)


@pytest.mark.parametrize("limit", ["MAX_TABLE_BITS", "MAX_BITS"])
def test_squares_that_have_no_room_together_are_taken_one_by_one(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10_000)
    claim, proof, _ = decode(linear_squares())
    check(claim, proof)
    assert all(map(is_made, proof.factors))
