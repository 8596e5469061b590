"""The problems that the engine is measured on: 24 published ones, and seeded random families."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from pathlib import Path

Drawn = tuple[str, list[str]]
"""An objective, and its constraints."""


@dataclass(frozen=True)
class Problem:
    name: str
    polynomial: str
    constraints: list[str]
    sense: str = "min"
    optimum: Fraction | None = None  # to twelve places, where it is published
    variables: Sequence[str] = ()  # in their order, if that is fixed


def standard() -> list[Problem]:
    listed = json.loads(Path(__file__).with_name("standard.json").read_text())
    return [
        Problem(p["name"], p["polynomial"], p["constraints"], p["sense"], Fraction(p["optimum"]))
        for p in listed
    ]


def random_sum(rng: random.Random, monomials: Sequence[Sequence[int]]) -> str:
    terms = (
        "*".join([str(rng.choice((-1, 1)) * rng.randint(1, 20)), *(f"x{i + 1}" for i in monomial)])
        for monomial in monomials
    )
    return " + ".join(terms).replace("+ -", "- ")


def monomials_up_to(variables: Sequence[int], degree: int) -> list[tuple[int, ...]]:
    return [m for k in range(1, degree + 1) for m in combinations_with_replacement(variables, k)]


def _box(rng: random.Random, size: int) -> list[str]:
    ranges = [(-1, 1), (0, 1), (-2, 2), (-1, 2), (-0.5, 1.5)]
    low, high = rng.choice(ranges)
    return [f"{low} <= x{i + 1} <= {high}" for i in range(size)]


def _polytope(rng: random.Random, size: int) -> list[str]:
    """The unit box, cut by random planes that leave one random point inside."""
    inside = [rng.uniform(0.2, 0.8) for _ in range(size)]
    constraints = [f"0 <= x{i + 1} <= 1" for i in range(size)]
    for _ in range(max(2, size // 2)):
        slopes = [rng.randint(-9, 9) for _ in range(size)]
        level = int(sum(a * x for a, x in zip(slopes, inside, strict=True)) // 1) + rng.randint(
            1, 3
        )
        left = " + ".join(f"{a}*x{i + 1}" for i, a in enumerate(slopes)).replace("+ -", "- ")
        constraints.append(f"{left} <= {level}")
    return constraints


def _with_wells(rng: random.Random, polynomial: str, size: int, degree: int) -> str:
    """Random polynomials are mostly least at a corner; half the time, pull the minimum inside."""
    if degree % 2 or rng.random() < 0.5:
        return polynomial
    return polynomial + "".join(f" + {rng.randint(20, 60)}*x{i + 1}^{degree}" for i in range(size))


def dense(rng: random.Random, size: int, degree: int) -> Drawn:
    polynomial = random_sum(rng, monomials_up_to(range(size), degree))
    return _with_wells(rng, polynomial, size, degree), _box(rng, size)


def sparse(rng: random.Random, size: int, degree: int) -> Drawn:
    degrees = [degree, *(rng.randint(1, degree) for _ in range(3 * size - 1))]
    polynomial = random_sum(rng, [sorted(rng.choices(range(size), k=k)) for k in degrees])
    return _with_wells(rng, polynomial, size, degree), _box(rng, size)


def separable(rng: random.Random, size: int, degree: int) -> Drawn:
    polynomial = random_sum(rng, [m for i in range(size) for m in monomials_up_to([i], degree)])
    return _with_wells(rng, polynomial, size, degree), _box(rng, size)


def chained(rng: random.Random, size: int, degree: int) -> Drawn:
    monomials = {m for i in range(size - 1) for m in monomials_up_to([i, i + 1], degree)}
    return _with_wells(rng, random_sum(rng, sorted(monomials)), size, degree), _box(rng, size)


def quadratic(rng: random.Random, size: int, degree: int) -> Drawn:
    return random_sum(rng, monomials_up_to(range(size), degree)), _polytope(rng, size)


def cubic(rng: random.Random, size: int, degree: int) -> Drawn:
    """Dense to six variables, and with at most 12 terms for each variable beyond."""
    monomials = monomials_up_to(range(size), degree)
    chosen = monomials if size <= 6 else rng.sample(monomials, min(12 * size, len(monomials)))
    return random_sum(rng, chosen), _polytope(rng, size)


Generator = Callable[[random.Random, int, int], Drawn]
FAMILIES: dict[str, tuple[Generator, list[tuple[int, int]]]] = {
    "dense": (
        dense,
        [
            (2, 4),
            (2, 8),
            (3, 6),
            (3, 8),
            (4, 4),
            (4, 6),
            (6, 3),
            (6, 4),
            (8, 2),
            (8, 4),
            (12, 2),
            (12, 3),
        ],
    ),
    "sparse": (
        sparse,
        [
            (2, 8),
            (3, 6),
            (4, 4),
            (4, 8),
            (6, 4),
            (6, 6),
            (6, 8),
            (8, 4),
            (8, 6),
            (12, 2),
            (12, 4),
            (12, 8),
        ],
    ),
    "separable": (separable, [(5, 4), (10, 8), (20, 4), (30, 6), (50, 4), (50, 8)]),
    "chained": (chained, [(5, 4), (10, 3), (10, 6), (20, 4), (30, 3), (50, 2), (50, 4)]),
    "quadratic": (quadratic, [(3, 2), (5, 2), (8, 2), (10, 2), (12, 2), (16, 2), (20, 2)]),
    "cubic": (cubic, [(3, 3), (4, 3), (6, 3), (8, 3), (12, 3), (16, 3), (20, 3)]),
}


def member(family: str, size: int, degree: int, seed: int) -> Problem:
    name = f"{family}-n{size}-d{degree}-s{seed}"
    return Problem(name, *FAMILIES[family][0](random.Random(name), size, degree))


def family(name: str, seed: int) -> Iterator[Problem]:
    return (member(name, size, degree, seed) for size, degree in FAMILIES[name][1])
