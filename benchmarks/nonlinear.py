"""Seeded families for global optimisation: the task is to close the gap, not to prove a bound."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, pairwise
from math import prod

from benchmarks import integer
from benchmarks.problems import Drawn, Problem, monomials_up_to, random_sum
from certify.proving.syntax.reader import Reader


def _names(size: int) -> list[str]:
    return [f"x{i + 1}" for i in range(size)]


def _within(size: int, low: int, high: int) -> list[str]:
    return [f"{low} <= {x} <= {high}" for x in _names(size)]


def _some(
    rng: random.Random, monomials: Sequence[Sequence[int]], share: float
) -> list[Sequence[int]]:
    return rng.sample(monomials, max(round(share * len(monomials)), 2))


def _through(
    rng: random.Random, monomials: Sequence[Sequence[int]], point: Sequence[Fraction]
) -> tuple[str, Fraction]:
    """A random sum of these monomials, and its value at the point."""
    weights = [rng.choice((-1, 1)) * rng.randint(1, 9) for _ in monomials]
    pairs = list(zip(weights, monomials, strict=True))
    text = " + ".join("*".join([str(w), *(f"x{i + 1}" for i in m)]) for w, m in pairs)
    value = sum(w * prod(point[i] for i in m) for w, m in pairs)
    return text.replace("+ -", "- "), Fraction(value)


def box_quadratic(rng: random.Random, size: int) -> Drawn:
    monomials = _some(rng, monomials_up_to(range(size), 2), rng.choice((0.25, 0.5, 0.75, 1)))
    return random_sum(rng, monomials), _within(size, 0, 1)


def quadratically_constrained(rng: random.Random, size: int) -> Drawn:
    """Indefinite constraints, a half as many as the variables, that leave a random point inside."""
    monomials, rows = monomials_up_to(range(size), 2), _within(size, -1, 1)
    point = [Fraction(rng.randint(-5, 5), 10) for _ in range(size)]
    share = rng.choice((0.25, 0.5))
    for _ in range(size // 2):
        text, value = _through(rng, _some(rng, monomials, share), point)
        rows.append(f"{text} <= {value // 1 + rng.randint(1, 3)}")
    return random_sum(rng, _some(rng, monomials, share)), rows


def sphere(rng: random.Random, size: int) -> Drawn:
    quartic = random_sum(rng, list(combinations_with_replacement(range(size), 4)))
    return quartic, [" + ".join(f"{x}^2" for x in _names(size)) + " = 1"]


def bilinear(rng: random.Random, size: int) -> Drawn:
    """Equalities, a third as many as the variables, through a random point."""
    pairs = [(i, j) for i in range(size // 2) for j in range(size // 2, size)]
    singles, rows = [(i,) for i in range(size)], _within(size, 0, 2)
    point = [Fraction(rng.randint(2, 18), 10) for _ in range(size)]
    for _ in range(size // 3):
        text, value = _through(rng, rng.sample(pairs, 4) + rng.sample(singles, 2), point)
        rows.append(f"{text} = {value}")
    return random_sum(rng, rng.sample(pairs, size) + singles), rows


def rosenbrock(rng: random.Random, size: int) -> str:
    pairs = pairwise(_names(size))
    return " + ".join(f"{rng.randint(50, 150)}*({x} - {w}^2)^2 + (1 - {x})^2" for w, x in pairs)


def broyden(rng: random.Random, size: int) -> str:
    """His tridiagonal function."""
    names = ["0", *_names(size), "0"]
    triples = zip(names, names[1:], names[2:], strict=False)
    return " + ".join(
        f"{rng.randint(1, 3)}*((3-2*{x})*{x} - {w} - 2*{y} + 1)^2" for w, x, y in triples
    )


def _chain(rng: random.Random, size: int) -> str:
    return (rosenbrock if rng.random() < 0.5 else broyden)(rng, size)


def on_a_box(chained: str, size: int) -> Drawn:
    """Multiplied out, or the squares as written would be the proof."""
    return str(Reader([chained]).polynomial(0)), _within(size, -2, 2)


def on_a_ball(chained: str, size: int) -> Drawn:
    return chained, [" + ".join(f"{x}^2" for x in _names(size)) + " <= 1"]


def chain(rng: random.Random, size: int) -> Drawn:
    return on_a_box(_chain(rng, size), size)


def ball(rng: random.Random, size: int) -> Drawn:
    return on_a_ball(_chain(rng, size), size)


def lyapunov(rng: random.Random, size: int) -> Drawn:
    """The least level at which a Lyapunov function stops falling along a stable quadratic field."""
    names, rates = _names(size), []
    links = {pair: Fraction(rng.randint(-4, 4), 10) for pair in pairwise(names)}
    level = " + ".join(
        [*(f"{x}^2" for x in names), *(f"({c})*{x}*{y}" for (x, y), c in links.items())]
    )
    for x in names:
        near = {y: c for pair, c in links.items() if x in pair for y in pair if y != x}
        slope = f"2*{x}" + "".join(f" + ({c})*{y}" for y, c in near.items())
        field = f"-5*{x}" + "".join(f" + ({rng.randint(-1, 1)})*{y}" for y in near)
        rates.append(
            f"({slope})*({field} {rng.choice('+-')} 2*{'*'.join(rng.choices(names, k=2))})"
        )
    rows = [f"{' + '.join(rates)} >= 0", f"{level} >= 1/100"]
    return level, rows + [f"-10 <= {x} <= 10" for x in names]


Generator = Callable[[random.Random, int], Drawn]
GLOBAL_FAMILIES: dict[str, tuple[Generator, Sequence[int]]] = {
    "boxqp": (box_quadratic, (10, 20, 30, 40, 50)),
    "qcqp": (quadratically_constrained, (5, 8, 12, 16, 20)),
    "sphere": (sphere, (3, 4, 6, 8, 10)),
    "bilinear": (bilinear, (6, 8, 10, 12, 15)),
    "chain": (chain, (10, 100, 300, 1000)),
    "ball": (ball, (10, 100, 300, 1000)),
    "lyapunov": (lyapunov, (2, 4, 6, 8, 10)),
}
INTEGER_FAMILIES: dict[str, tuple[Generator, Sequence[int]]] = {
    "cut": (integer.cut, (15, 30, 45, 60)),
    "knapsack": (integer.knapsack, (15, 30, 45, 60)),
    "assignment": (integer.assignment, (4, 5, 6, 7)),
    "multilinear": (integer.multilinear, (15, 30, 45, 60)),
    "lattice": (integer.lattice, (5, 10, 15, 20)),
    "facility": (integer.facility, (4, 6, 8, 10)),
    "portfolio": (integer.portfolio, (10, 15, 20, 30)),
    "commitment": (integer.commitment, (4, 8, 12, 20)),
    "blending": (integer.blending, (2, 3, 4, 5)),
}


def global_family(name: str, seed: int) -> Iterator[Problem]:
    generator, sizes = (GLOBAL_FAMILIES | INTEGER_FAMILIES)[name]
    for size in sizes:
        label = f"{name}-n{size}-s{seed}"
        yield Problem(label, *generator(random.Random(label), size))
