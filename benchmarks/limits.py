"""Time limits, Ctrl-C and memory, on inputs at the stated limits.

    python -m benchmarks.limits [WORD ...] [--limits S ...] [--folder FOLDER]

Each run is a whole process under a cap of 4 GB, in wall time. A cell gives the seconds past the
limit or past Ctrl-C, and the exit status; `!` marks a miss. "none" is a whole run with no limit.
WORDs choose the rows that hold them.
"""

import json
import random
import shlex
import signal
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.markdown import table, table_row
from benchmarks.problems import member, monomials_up_to, random_sum
from benchmarks.process import CERTIFY, Cost, measured

CAP = 4 * 10**9
ALL, SHORT, UNLIMITED = (1, 2, 10), (1, 2), (inf,)
INTERRUPT_SECONDS = 1.5  # past the imports, and within every row's work
PATIENCE = 30  # seconds past the limit, after which a run is ended
WIDE = range(1, 1001)
INSTRUMENT = "--model instrument --counts"
CUBE = "--on '0 <= a, b, c <= 1'"
NETWORK = "--edges edges.csv --panel panel.csv --covariates ages.csv"


class Case(NamedTuple):
    label: str
    line: str
    limits: Sequence[float] = SHORT
    problems: int = 1  # each has the whole limit


CASES = [
    Case("sparse, 1,000 variables", "bound --file sparse.json -o out.json", ALL),
    Case("quadratic, 200 variables", "bound --file quadratic.json -o out.json", ALL),
    Case("sparse, 60 variables", "bound --file medium.json --min -o out.json", ALL),
    Case("degree 1,000", "bound 'x^1000 - 3x^701 + x^2' --min --on '-1 <= x <= 2'"),
    Case("numbers of 100,000 digits", "bound --file digits.json"),
    Case("5 MB of text", "bound --file text.json"),
    Case("20,000 constraints, as .lp", "bound --file rows.lp"),
    Case("a ball in 1,000 variables", "bound --file ball.json"),
    Case("the LP of degree 8", "bound --file small.json --degree 8"),
    Case("a batch of two", "bound --file batch.json", problems=2),
    Case("a batch on two jobs", "bound --file batch.json --jobs 2 -o out.json", ALL),
    Case("as LaTeX and Coq", "bound --file medium.json --min -o out.tex -o out.v", ALL),
    Case("two jobs of quotients", "prove --file claims.json --jobs 2", ALL),
    Case("1,000 quotients", "prove --file quotients.json", ALL),
    Case("8 waves", "separate waves8.csv --model delayed", ALL),
    Case("5 waves of `mutual`", "separate waves5.csv --model mutual"),
    Case("Bell, four levels", "separate bell.csv --model bell"),
    Case("50 levels", f"mean effect {INSTRUMENT} levels.csv", ALL),
    Case("14 arms", f"mean effect {INSTRUMENT} arms.csv"),
    Case("20,000 rounded terms", f"repair terms.txt {CUBE} -o out.json", ALL),
    Case("120 long squares", "repair squares.txt -o out.json"),
    Case("1 GiB, in 10,000 variables", "verify wide.json", UNLIMITED),
    Case("1 GiB, in long denominators", "verify long.json", UNLIMITED),
    Case("1 GiB, to Coq", "export wide.json -o out.v", ()),
    Case("8 waves", "equalities --model none --waves 8", ()),
    Case("a million nodes", "simulate delayed --network friends --nodes 1000000 -o out", ()),
    Case("100,000 shuffles", f"analyze {NETWORK} --shuffles 100000", ()),
    Case("20,000 nodes", f"estimate {NETWORK} --treatment any --method kernel", ()),
    Case("the default", "study -o study", ()),
    Case("the paper", "reproduce", ()),
]


def problem(polynomial: str, constraints: Iterable[str], key: str = "polynomial") -> str:
    return json.dumps({key: polynomial, "constraints": list(constraints)})


def seeded(family: str, size: int, degree: int) -> str:
    chosen = member(family, size, degree, seed=1)
    return problem(chosen.polynomial, chosen.constraints)


def counts(header: str, rows: Iterable[Iterable[object]], rng: random.Random) -> str:
    lines = (",".join(map(str, [*row, rng.randint(100, 200)])) for row in rows)
    return "\n".join([f"{header},count", *lines])


def problems(rng: random.Random) -> Iterator[tuple[str, str]]:
    def box(size: int) -> list[str]:
        return [f"-1 <= x{i + 1} <= 2" for i in range(size)]

    def sparse(terms: int, degree: int) -> str:
        return random_sum(rng, [rng.sample(range(len(WIDE)), degree) for _ in range(terms)])

    yield "sparse.json", seeded("sparse", len(WIDE), 4)
    yield "quadratic.json", seeded("quadratic", 200, 2)
    yield "medium.json", seeded("sparse", 60, 4)
    yield "small.json", seeded("dense", 5, 4)
    yield "batch.json", f"[{seeded('sparse', len(WIDE), 3)}, {seeded('dense', 12, 4)}]"
    long = ("".join(rng.choices("123456789", k=99_000)) for _ in range(40))
    terms = (f"{c}*{random_sum(rng, [m])}" for c, m in zip(long, monomials_up_to(range(4), 4)))  # noqa: B905
    yield "digits.json", problem(" + ".join(terms).replace("*-", "*"), box(4))
    yield "text.json", problem(sparse(250_000, 3), box(len(WIDE)))
    yield "ball.json", problem(sparse(3000, 2), [" + ".join(f"x{i}^2" for i in WIDE) + " <= 1"])
    rows = [f"c{k}: {sparse(5, 1)} <= {rng.randint(1, 40)}" for k in range(18_000)]
    sections = ["Maximize", sparse(1000, 1), "Subject To", *rows, "Bounds", *box(len(WIDE)), "End"]
    yield "rows.lp", "\n".join(sections).replace("*", " ")
    domain = [" + ".join(f"x{i}" for i in WIDE) + " = 1", *(f"x{i} > 0" for i in WIDE)]
    quotients = problem(" + ".join(f"1/x{i}" for i in WIDE) + ">= 10^6", domain, "claim")
    yield "quotients.json", quotients
    yield "claims.json", f"[{quotients}, {quotients}]"


def tables(rng: random.Random) -> Iterator[tuple[str, str]]:
    for waves in 5, 8:
        sequences = list(map("".join, product("01", repeat=waves)))
        pairs = [(a, b) for a, b in product(sequences, repeat=2) if rng.random() < 0.7]
        yield f"waves{waves}.csv", counts("a,b", pairs, rng)
    yield "bell.csv", counts("x,y,a,b", product(range(4), repeat=4), rng)
    yield "levels.csv", counts("z,x,y", product(range(2), range(2), range(50)), rng)
    yield "arms.csv", counts("z,x,y", product(range(14), range(2), range(2)), rng)
    nodes = range(20_000)
    yield (
        "edges.csv",
        "source,target\n" + "".join(f"{i},{j}\n" for i in nodes for j in rng.sample(nodes, 3)),
    )
    states = (f"{i},{t},{rng.randint(0, 1)}\n" for i in nodes for t in range(8))
    yield "ages.csv", "node,age\n" + "".join(f"{i},{rng.gauss(40, 9):.2f}\n" for i in nodes)
    yield "panel.csv", "node,time,state\n" + "".join(states)


def proofs(rng: random.Random) -> Iterator[tuple[str, str]]:
    products = [f"a^{i}*(1-b)^{j}*c^{k}" for i, j, k in product(range(50), range(8), range(50))]
    exact, rounded = (" + ".join(f"{c}*{p}" for p in products) for c in ("1/3", "0.3333"))
    yield "terms.txt", f"{exact} = {rounded}"
    bases = [random_sum(rng, monomials_up_to(range(14), 2)) + " + 1" for _ in range(120)]
    exact, rounded = (" + ".join(f"{c}*({p})^2" for p in bases) for c in ("1/3", "0.3334"))
    yield "squares.txt", f"{exact} = {rounded}"


def certificate(names: Sequence[str], polynomials: Iterable[dict[str, str]]) -> str:
    """Valid, and the kernel holds all of the polynomials at once: each multiplies 0 = 0."""
    zero = {"rule": "identity", "factors": {}, "terms": {}}
    steps = (zero | {"multiples": [{"equality": {}, "times": p}]} for p in polynomials)
    lemmas = [{"nonnegative": {}, "proof": step} for step in steps]
    proof = {"rule": "lemmas", "lemmas": lemmas, "then": zero}
    true = [{"left": {}, "relation": relation, "right": {}} for relation in ("=", ">=")]
    head = {"format": "certify-certificate", "version": 1, "variables": names}
    return json.dumps(head | {"constraints": true[:1], "claim": true[1], "proof": proof})


def certificates(_: random.Random) -> Iterator[tuple[str, str]]:
    """Each is within 3% of the allowance for a file."""
    names = [f"x{i}" for i in range(10_000)]
    monomials = [f"{x}^{k}" for x, k in product(names, (1, 2, 3))][:26_500]
    yield "wide.json", certificate(names, (dict.fromkeys(monomials, str(c)) for c in range(1, 5)))
    powers = [f"x^{k}" for k in range(1, 10_001)]
    long = (dict.fromkeys(powers, "1") | {"1": f"{c}/1{'0' * 63_000}1"} for c in range(1, 5))
    yield "long.json", certificate(["x"], long)


def write_inputs(folder: Path) -> None:
    for group in problems, tables, proofs, certificates:
        for name, text in group(random.Random(0)):
            (folder / name).write_text(text)


def cell(cost: Cost, due: float, allowed: float) -> str:
    is_missed = cost.seconds - due > allowed or cost.status not in (0, 1, 3, 130)
    return f"{cost.seconds - due:+.2f} ({cost.status}){' !' * is_missed}"


def row(case: Case, limits: Sequence[float], is_interrupted: bool, folder: Path) -> str:
    words, costs = shlex.split(case.line), []

    def run(*options: object, stop: tuple[float, signal.Signals] | None = None) -> Cost:
        costs.append(measured(*CERTIFY, *words, *options, folder=folder, most_bytes=CAP, stop=stop))
        return costs[-1]

    def limited(limit: float) -> str:
        due = limit * case.problems
        cost = run("--time-limit", limit, stop=(due + PATIENCE, signal.SIGTERM))
        return cell(cost, due, max(due / 10, case.problems))

    cells = [limited(limit) if limit in case.limits else "" for limit in limits]
    whole = cell(run(), 0, inf).lstrip("+") if inf in case.limits else ""
    stop = INTERRUPT_SECONDS, signal.SIGINT
    latency = cell(run(stop=stop), INTERRUPT_SECONDS, 1) if is_interrupted else ""
    peak = max((cost.megabytes for cost in costs), default=0)
    return table_row([f"`{words[0]}`", case.label, *cells, whole, latency, f"{peak:,.0f}"])


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("words", nargs="*")
    parser.add_argument("--limits", nargs="+", type=float, help="for every row that takes one")
    parser.add_argument("--folder", type=Path, help="keeps the inputs")
    options = parser.parse_args()
    limits, seen = options.limits or ALL, set()
    print(table(["command", "input", *(f"{s:g} s" for s in limits), "none", "Ctrl-C", "peak MB"]))
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory would count this process's
            pool.submit(write_inputs, folder).result()
        for case in CASES:
            if any(word in f"{case.label} {case.line}" for word in options.words or [""]):
                command, is_limited = case.line.split()[0], case.limits in (ALL, SHORT)
                own = case._replace(limits=limits) if options.limits and is_limited else case
                print(
                    row(own, limits, command not in seen or case.limits == ALL, folder), flush=True
                )
                seen.add(command)


if __name__ == "__main__":
    main()
