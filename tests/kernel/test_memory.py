"""Files near and past the limits, each checked in a process with a 4 GB cap. FLINT would abort."""

import json
import subprocess
import sys

import pytest

from tests.kernel.cases import ONE, eq, fact, ge, identity, split
from tests.kernel.cases_v2 import define, divide, says, symmetry
from tests.kernel.judges import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs a cap")]

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (200, 200))
from tests.kernel.judges import kernel_verdict
verdict, used = kernel_verdict(sys.stdin.read()), resource.getrusage(resource.RUSAGE_SELF)
print(verdict, f"{used.ru_maxrss >> 10} MB, {used.ru_utime + used.ru_stime:.1f} s")
"""
XS = [f"x{n}" for n in range(10_000)]
SUM, SOME = dict.fromkeys(XS, "1"), dict.fromkeys(XS[:1000], "1")
SWAP, TRUE = {"x0": "x1", "x1": "x0"}, identity(ONE)
BINOMIAL = ["^", ["+", "x0", "1" + "0" * 10], "5000"]  # 100 MB of digits
SQUARE = ["^", ["+", *XS[:100]], "2"]  # 50 MB of exponents


def document(constraints, claim, proof, variables=XS, **more):
    head = {"format": "certify-certificate", "version": 2, "variables": variables}
    return head | {"constraints": constraints, "claim": claim, "proof": proof} | more


def nested(wrap, core, depth=199):
    for _ in range(depth):
        core = wrap(core)
    return core


def defining(definitions, variables):
    named = [{"name": f"t{n}"} | each for n, each in enumerate(definitions)]
    return document([], ge(ONE), TRUE, variables, definitions=named)


def a_sum(**more):
    proof = identity(SUM, **{x: {"fact": {x: "1"}} for x in XS})
    bounds = [bound for x in XS for bound in (ge({x: "1"}), ge(ONE, {x: "1"}))]
    return document(bounds, ge(SUM), proof, witness=dict.fromkeys(XS, "1/3"), **more)


def enclosed(constraints, variables, centre, radius):
    box = {"free": variables[:500], "radius": radius}
    witness = dict.fromkeys(variables, centre)
    return document(constraints, ge(ONE), TRUE, variables, witness=witness, enclosure=box)


def permuted_lemma(count):
    lemma = {"nonnegative": SOME, "proof": fact(SOME), "over": [SWAP] * count}
    lemma["given"] = [{"polynomial": SOME, "sign": ">="}]
    return document([ge(SOME)], ge(ONE), {"rule": "lemmas", "lemmas": [lemma], "then": TRUE})


VALID = {
    "a sum of 10,000 bounded variables": a_sum,
    "that sum as a formula": lambda: document([says(["+", *XS])], ge(SUM), fact(SUM)),
    "that sum, permuted": lambda: document(
        [ge(SUM)], ge(SUM), symmetry({"x0": "1"}, fact(SUM) | {"over": [SWAP]}, [SWAP])
    ),
    "a strict sum of 10,000 squares": lambda: document(
        [],
        says({f"{x}^2": "1" for x in XS} | ONE, ">", {}),
        identity(SUM | ONE, **{x: {"square": {x: "1"}} for x in XS}),
    ),
    "sums that cancel": lambda: document(
        [says(["+", *[["+", SQUARE, ["-", SQUARE]]] * 60])], ge(ONE), TRUE
    ),
    "3,000 absolute values": lambda: defining(
        [define("abs", {x: "1"}) for x in XS[:3000]], XS[:3000]
    ),
    "an enclosure of 100 among 10,000": lambda: (
        enclosed(
            [eq({f"{x}^2": "1", "1": "-2"}) for x in XS[:100]] + [ge({x: "1"}) for x in XS],
            XS,
            "7/5",
            "1/10",
        )
        | {"enclosure": {"free": XS[:100], "radius": "1/10"}}
    ),
}
REFUSED = {
    "one sum in many constraints": lambda: document([ge(SUM)] * 50, ge(ONE), TRUE),
    "many different sums": lambda: document(
        [ge(SUM | {"1": str(n)}) for n in range(50)], ge(ONE), TRUE
    ),
    "a sum with a high degree": lambda: document(
        [ge(SUM | {"*".join(f"{x}^10000" for x in XS): "1"})], ge(ONE), TRUE
    ),
    "splits on a sum": lambda: document([], ge(ONE), nested(lambda s: split(SUM, TRUE, s), TRUE)),
    "divisions of a sum": lambda: document(
        [ge(SUM)], ge(SUM), nested(lambda s: divide(ONE, TRUE, s), fact(SUM))
    ),
    "many images of a lemma": lambda: permuted_lemma(1000),
    "many orderings": lambda: document([], ge(ONE), symmetry(SUM, TRUE, [SWAP] * 1000)),
    "many permutations": lambda: document([], ge(ONE), symmetry({}, TRUE, [{}] * 10**5)),
    "many definitions": lambda: defining(
        [define("abs", dict.fromkeys(XS[:100], "1"))] * 5000, XS[:5000]
    ),
    "a quotient of unlike denominators": lambda: defining(
        [define("/", SOME, {"x0": "1/" + "7" * 999_000})] * 50, XS[:1000]
    ),
    "many large operands": lambda: document(
        [says(["+", *[BINOMIAL] * 200])], ge(ONE), TRUE, XS[:1]
    ),
    "nested large operands": lambda: document(
        [says(nested(lambda f: ["+", BINOMIAL, f], "0", 190))], ge(ONE), TRUE, XS[:1]
    ),
    "the name of a large operand": lambda: document(
        [says(["abs", BINOMIAL])], ge(ONE), TRUE, XS[:1]
    ),
    "a tower of powers": lambda: document(
        [says(["+", nested(lambda f: ["^", f, "10000"], "x0", 190), *XS])], ge(ONE), TRUE
    ),
    "a product of 10,000 sums": lambda: document(
        [says(["*", *(["+", x, "1"] for x in XS)])], ge(ONE), TRUE
    ),
    "an enclosure of a long product": lambda: enclosed(
        [eq({"*".join(XS[:500]): "1"})], XS[:500], "1", "1"
    ),
    "an enclosure with a long radius": lambda: enclosed(
        [eq({f"{x}^10": "1"}) for x in XS[:500]], XS[:500], "1", "7" * 999_000
    ),
}


@pytest.mark.parametrize("name", VALID | REFUSED)
def test_no_file_takes_four_gigabytes(name):
    command, text = [sys.executable, "-c", CAPPED], json.dumps((VALID | REFUSED)[name]())
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=ROOT, check=True)
    print(name, done.stdout)
    assert done.stdout.split()[0] == ("valid" if name in VALID else "unreadable")
