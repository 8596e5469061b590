"""How fast certificates are read, checked and written: python -m benchmarks.verification

Times are CPU seconds, the best of a few runs. `--memory` instead runs `certify verify` as a whole
process on files of up to two million terms, and reports its peak memory. `--written` times
`certify.verify` on identities in text and LaTeX, counting the right side's terms alone.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations_with_replacement, product
from pathlib import Path
from tempfile import TemporaryDirectory

from flint import fmpq

import certify
from benchmarks.process import CERTIFY, cost_of
from certify.kernel.check import check
from certify.kernel.claims import Claim, Polynomial, Ring, Statement, ring_of
from certify.kernel.decode import decode
from certify.kernel.proofs import Identity, Proof, Split, Square, term_ring
from certify.kernel.values import _monomial_reader, load_json
from certify.proving.identities.signs.forms import form_of
from certify.proving.proof.building import Product, identities_of, identity_of
from certify.proving.proof.encode import dump_json, encode

Example = tuple[Claim, Proof]


def _ring(variables: int) -> Ring:
    return ring_of([f"x{index}" for index in range(variables)])


def _claim(facts: list[Polynomial], goal: Polynomial) -> Claim:
    zero = goal.context().constant(0)
    return Claim(tuple(Statement(f, ">=", zero) for f in facts), Statement(goal, ">=", zero))


def bernstein(variables: int, degree: int, cells: int) -> Example:
    """A dense polynomial on the unit box, halved into cells with one Bernstein identity each."""
    rng, ring = random.Random(1), _ring(variables)
    grid = list(product(range(degree + 1), repeat=variables))
    goal = ring.from_dict({powers: fmpq(rng.randint(-99, 99), 100) for powers in grid}) + len(grid)
    factors = term_ring(2 * variables)
    ups, downs = factors.gens()[::2], factors.gens()[1::2]

    def identity(box: list[tuple[fmpq, fmpq]]) -> Identity:
        # With u = x - low and v = high - x: x = (high u + low v) / width, and 1 = (u + v) / width.
        homogeneous = {
            tuple(k for power in powers for k in (power, degree - power)): coefficient
            for powers, coefficient in goal.terms()
        }
        terms = factors.from_dict(homogeneous)
        for axis, (low, high) in enumerate(box):
            u, v, images = ups[axis], downs[axis], list(factors.gens())
            width = high - low
            images[2 * axis : 2 * axis + 2] = (high * u + low * v) / width, (u + v) / width
            terms = terms.compose(*images)
        sides = zip(ring.gens(), box, strict=True)
        return Identity(tuple(f for x, (low, high) in sides for f in (x - low, high - x)), terms)

    def tree(box: list[tuple[fmpq, fmpq]], cells: int, axis: int) -> Proof:
        if cells == 1:
            return identity(box)
        (low, high), following = box[axis], (axis + 1) % variables
        middle = (low + high) / 2
        upper = tree([*box[:axis], (middle, high), *box[axis + 1 :]], cells // 2, following)
        lower = tree([*box[:axis], (low, middle), *box[axis + 1 :]], cells - cells // 2, following)
        return Split(ring.gen(axis) - middle, upper, lower)

    facts = [fact for x in ring.gens() for fact in (x, 1 - x)]
    return _claim(facts, goal), tree([(fmpq(0), fmpq(1))] * variables, cells, 0)


def products(variables: int, count: int) -> Example:
    """Products of two of the sides of a box, as a degree-2 Handelman LP gives."""
    rng, ring = random.Random(2), _ring(variables)
    facts = [fact for x in ring.gens() for fact in (x, 1 - x)]
    pairs = rng.sample(list(combinations_with_replacement(range(len(facts)), 2)), count)
    weights: dict[Product, fmpq] = {pair: fmpq(rng.randint(1, 2**30), 2**30) for pair in pairs}
    goal = sum((w * facts[i] * facts[j] for (i, j), w in weights.items()), ring.constant(0))
    return _claim(facts, goal), identity_of(facts, weights)


def squares(variables: int, count: int) -> Example:
    """A sum of squares of linear forms in three variables each."""
    rng, ring = random.Random(3), _ring(variables)
    bases = [
        sum((rng.randint(1, 99) * x for x in rng.sample(ring.gens(), 3)), ring.constant(-1))
        for _ in range(count)
    ]
    weights = [fmpq(rng.randint(1, 2**30), 2**30) for _ in bases]
    goal = sum((w * base**2 for w, base in zip(weights, bases, strict=True)), ring.constant(0))
    terms: dict[Product, fmpq] = {(index,): weight for index, weight in enumerate(weights)}
    return _claim([], goal), identity_of([Square(base) for base in bases], terms)


EXAMPLES: dict[str, Callable[[], Example]] = {
    "one cell of 9 terms": partial(bernstein, 2, 2, 1),
    "2,000 cells of 9 terms": partial(bernstein, 2, 2, 2000),
    "1,000 cells of 27 terms": partial(bernstein, 3, 2, 1000),
    "500 cells of 81 terms": partial(bernstein, 4, 2, 500),
    "200 cells of 256 terms": partial(bernstein, 4, 3, 200),
    "one cell of 15,625 terms, 6 variables": partial(bernstein, 6, 4, 1),
    "16 cells of 15,625 terms": partial(bernstein, 6, 4, 16),
    "1,000 products of 100 facts": partial(products, 50, 1000),
    "2,000 squares in 50 variables": partial(squares, 50, 2000),
}


def _seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.2:
        _monomial_reader.cache_clear()  # as in a new process
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _numbers(value: object) -> int:
    """The terms of all polynomials in a JSON value, the factors' own included."""
    if isinstance(value, dict | list):
        return sum(map(_numbers, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and value[-1].isdigit()


def _speed_row(name: str, claim: Claim, proof: Proof) -> str:
    terms = sum(len(identity.terms) for identity in identities_of(proof))
    text = dump_json(encode(claim, proof)).encode()
    checking = _seconds(lambda: check(claim, proof))
    verifying = _seconds(lambda: check(*decode(load_json(text))))
    writing = _seconds(lambda: dump_json(encode(claim, proof)))
    rates = terms / verifying, _numbers(load_json(text)) / verifying, terms / writing
    return f"| {name} | {1000 * checking:.2f} | {' | '.join(f'{r:,.0f}' for r in rates)} |"


def speed() -> None:
    print(
        "| proof | check alone, ms | read and check, terms/s"
        " | the same, counting every polynomial's terms | write, terms/s |"
    )
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, example in EXAMPLES.items():
        print(_speed_row(name, *example()), flush=True)


WRITTEN: dict[str, Callable[[], Example]] = {
    "1,024 Bernstein terms of up to 10 factors": partial(bernstein, 5, 3, 1),
    "1,000 products of 100 facts": partial(products, 50, 1000),
    "10,000 products of 200 facts": partial(products, 100, 10_000),
    "2,000 squares in 10 variables": partial(squares, 10, 2000),
    "20,000 squares in 10 variables": partial(squares, 10, 20_000),
}


def _as_text(claim: Claim, identity: Identity) -> str:
    """The claim multiplied out, and one term to a line."""
    terms = []
    for weight, factors in form_of(identity).terms:
        written = (f"({f.base})^2" if isinstance(f, Square) else f"({f})" for f in factors)
        powers = (text if k == 1 else f"{text}^{k}" for text, k in Counter(written).items())
        terms.append("*".join([str(weight), *powers]))
    return f"{claim.conclusion.slack} = " + "\n + ".join(terms)


def _as_latex(text: str) -> str:
    for plain, latex in (
        (r"([0-9]+)/([0-9]+)", r"\\frac{\1}{\2}"),
        (r"x([0-9]+)", r"x_{\1}"),
        (r"\^([0-9]+)", r"^{\1}"),
        (r"\*", " "),
        (r"\(", r"\\left("),
        (r"\)", r"\\right)"),
        ("\n", r" \\\\\n&"),
    ):
        text = re.sub(plain, latex, text)
    return f"\\begin{{align*}}\n{text}\n\\end{{align*}}"


def written_speed() -> None:
    print("| identity | terms, left and right | text, terms/s | LaTeX, terms/s |")
    print("| --- | ---: | ---: | ---: |")
    with TemporaryDirectory() as folder:
        path = Path(folder, "identity.txt")
        for name, example in WRITTEN.items():
            claim, identity = example()
            assert isinstance(identity, Identity)
            text, rates = _as_text(claim, identity), []
            constraints = [f"{c.slack} >= 0" for c in claim.constraints]
            counts = len(claim.conclusion.slack), len(identity.terms)
            for content in (text, _as_latex(text)):
                path.write_text(content)
                assert certify.verify(path, constraints).valid
                rates.append(counts[1] / _seconds(partial(certify.verify, path, constraints)))
            print(
                f"| {name} | {counts[0]:,} + {counts[1]:,} | {rates[0]:,.0f} | {rates[1]:,.0f} |",
                flush=True,
            )


def _save(path: Path, cells: int) -> None:
    path.write_text(dump_json(encode(*bernstein(4, 3, cells))))


def memory() -> None:
    print("| terms | file, MB | CPU seconds | terms/s | peak memory, MB |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    # Another process builds the files, since a child's peak memory starts from its parent's.
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as builder:
        for cells in (80, 800, 8000):
            path, terms = Path(folder, "proof.json"), 256 * cells
            builder.submit(_save, path, cells).result()
            cost = cost_of(*CERTIFY, "verify", path)
            seconds = cost.cpu_seconds
            print(
                f"| {terms:,} | {path.stat().st_size / 1e6:.1f} | {seconds:.2f}"
                f" | {terms / seconds:,.0f} | {cost.megabytes:.0f} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--written", action="store_true")
    options = parser.parse_args()
    (memory if options.memory else written_speed if options.written else speed)()
