"""Small models, and the dyad model written out directly, for tests to compare with."""

from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np

PROOFS = Path(__file__).resolve().parents[2] / "proofs" / "models"

COIN = {
    "constraints": ["0 <= p <= 1"],
    "outcomes": {"00": "(1-p)^2", "01": "p*(1-p)", "10": "p*(1-p)", "11": "p^2"},
}
DIE = {
    "constraints": ["p >= 0", "q >= 0", "r >= 0", "p + q + r = 1"],
    "outcomes": {a + b: f"{a}*{b}" for a, b in product("pqr", repeat=2)},
}
# Three coins, each tossed twice, on a polytope that is no product of simplices and polygons.
CUT_CUBE = {
    "constraints": ["0 <= x <= 1", "0 <= y <= 1", "0 <= z <= 1", "x + y + z <= 2"],
    "outcomes": {
        "".join(map(str, heads)): "*".join(
            (f"(1-{v})^2", f"2{v}(1-{v})", f"{v}^2")[k] for v, k in zip("xyz", heads, strict=True)
        )
        for heads in product(range(3), repeat=3)
    },
}


def dyad_distribution(waves, first_a, first_b, next_a, next_b, lag=1):
    """Eq. 1.1 for one pair. `next_a[own][other]` is the chance that the next state is 1."""

    def chance(p, state):
        return p if state else 1 - p

    distribution = {}
    for a, b in product(product((0, 1), repeat=waves), repeat=2):
        p = chance(first_a, a[0]) * chance(first_b, b[0])
        for t in range(1, waves):
            p *= chance(next_a[a[t - 1]][b[t - 1]], a[t]) * chance(
                next_b[b[t - 1]][a[t - lag]], b[t]
            )
        distribution[f"{''.join(map(str, a))},{''.join(map(str, b))}"] = p
    return distribution


def random_member(name, waves, random, delta=(-1, 1)):
    """One pair from a named class. Its chances are tenths, so they often lie on the boundary."""

    def tenth():
        return Fraction(int(random.integers(11)), 10)

    def row(influenced, limits=(-1, 1)):
        while True:
            without = tenth()
            given = tenth() if influenced else without
            if limits[0] <= given - without <= limits[1]:
                return without, given

    next_a = [row(name == "mutual") for _ in range(2)]
    next_b = [row(name != "none", delta) for _ in range(2)]
    return dyad_distribution(waves, tenth(), tenth(), next_a, next_b, lag=int(name != "instant"))


def sample(distribution, size, seed=0):
    chances = np.array(list(distribution.values()), float)
    counts = np.random.default_rng(seed).multinomial(size, chances)
    return dict(zip(distribution, counts.tolist(), strict=True))
