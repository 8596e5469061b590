"""Seeded families with whole numbers, after the usual models of each application."""

import random
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, pairwise, product

from benchmarks.problems import Drawn, random_sum


def _sum(terms: Iterable[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ")


def _binary(names: Iterable[str]) -> list[str]:
    return [f"{name} in {{0, 1}}" for name in names]


def _numbered(letter: str, size: int) -> list[str]:
    return [f"{letter}{i + 1}" for i in range(size)]


def _weighted(rng: random.Random, terms: Sequence[str], low: int, high: int) -> str:
    return _sum(f"{rng.randint(low, high)}*{term}" for term in terms)


def cut(rng: random.Random, size: int) -> Drawn:
    """The heaviest cut of a graph with four edges to a node."""
    edges = rng.sample(list(combinations(names := _numbered("x", size), 2)), 4 * size)
    return _weighted(rng, [f"(2*{x}*{y} - {x} - {y})" for x, y in edges], 1, 9), _binary(names)


def knapsack(rng: random.Random, size: int) -> Drawn:
    """Pairs of items have the profits."""
    names = _numbered("x", size)
    pairs = [f"{x}*{y}" for x, y in combinations(names, 2) if rng.random() < 0.4]
    capacity = f"{_weighted(rng, names, 1, 50)} <= {8 * size}"
    return _weighted(rng, pairs, -100, -1), [capacity, *_binary(names)]


def assignment(rng: random.Random, size: int) -> Drawn:
    """Koopmans and Beckmann's, with the places on a grid three wide."""
    names = [[f"x{i * size + k + 1}" for k in range(size)] for i in range(size)]
    flows = {pair: rng.randint(0, 6) for pair in combinations(range(size), 2)}
    terms = (
        f"{flow * (abs(k // 3 - m // 3) + abs(k % 3 - m % 3))}*{names[i][k]}*{names[j][m]}"
        for ((i, j), flow), k, m in product(flows.items(), range(size), range(size))
        if flow and k != m
    )
    lines = [*names, *zip(*names, strict=True)]
    return _sum(terms), [*(f"{_sum(line)} = 1" for line in lines), *_binary(chain(*names))]


def multilinear(rng: random.Random, size: int) -> Drawn:
    """Products of up to four binary variables, four times as many as the variables."""
    monomials = [rng.sample(range(size), rng.randint(1, 4)) for _ in range(4 * size)]
    return random_sum(rng, monomials), _binary(_numbered("x", size))


def lattice(rng: random.Random, size: int) -> Drawn:
    """Least squares in whole numbers."""
    names = _numbered("x", size)
    rows = (f"({_weighted(rng, names, -5, 5)} - {rng.randint(0, 40)})^2" for _ in range(size + 3))
    return _sum(rows), [row for x in names for row in (f"{x} in Z", f"-10 <= {x} <= 10")]


def facility(rng: random.Random, size: int) -> Drawn:
    """So many sites to open, and twice as many customers, whose shares have quadratic costs."""
    sites = _numbered("b", size)
    shares = [[f"x{j * size + i + 1}" for i in range(size)] for j in range(2 * size)]
    rows = [f"{_sum(own)} = 1" for own in shares]
    rows += [f"0 <= {x} <= {b}" for own in shares for x, b in zip(own, sites, strict=True)]
    costs = _weighted(rng, [f"{x}^2" for own in shares for x in own], 5, 60)
    return f"{_weighted(rng, sites, 20, 90)} + {costs}", rows + _binary(sites)


def portfolio(rng: random.Random, size: int) -> Drawn:
    """Markowitz's, with three factors, holding at most a quarter of the assets."""
    shares, held = _numbered("x", size), _numbered("b", size)
    factors = _sum(f"({_weighted(rng, shares, -9, 9)})^2" for _ in range(3))
    rows = [f"0 <= {x} <= {b}" for x, b in zip(shares, held, strict=True)]
    rows += [f"{_sum(shares)} = 1", f"{_sum(held)} <= {size // 4}"]
    rows += [f"{_weighted(rng, shares, 2, 14)} >= 8", *_binary(held)]
    return f"{factors} + {_weighted(rng, [f'{x}^2' for x in shares], 5, 40)}", rows


def commitment(rng: random.Random, size: int) -> Drawn:
    """So many generators over four periods, with quadratic costs, least outputs and ramps."""
    costs, rows, capacity = [], [], 0
    outputs = [[f"p{4 * i + t + 1}" for t in range(4)] for i in range(size)]
    for own in outputs:
        most, fixed, slope = rng.randint(80, 400), rng.randint(200, 900), rng.randint(15, 28)
        curvature, capacity = rng.randint(2, 30), capacity + most
        for p in own:
            on = p.replace("p", "b")
            costs.append(f"{fixed}*{on} + {slope}*{p} + {curvature}/1000*{p}^2")
            rows += [f"{most // 4}*{on} <= {p} <= {most}*{on}", *_binary([on])]
        rows += [f"-{most // 2} <= {q} - {p} <= {most // 2}" for p, q in pairwise(own)]
    for period in zip(*outputs, strict=True):
        rows.append(f"{_sum(period)} = {capacity * rng.randint(40, 70) // 100}")
    return _sum(costs), rows


def _switch(flow: str) -> str:
    return flow.replace("x", "u").replace("y", "v")


def blending(rng: random.Random, size: int) -> Drawn:
    """Pooling with so many pools and products, where each pipe that is laid has a fixed cost."""
    costs, rows = [], []
    sent = [[f"y{p * size + j + 1}" for j in range(size)] for p in range(size)]
    for p, outflows in enumerate(sent):
        inflows = [f"x{3 * p + i + 1}" for i in range(3)]
        sulphur = [rng.randint(5, 35) for _ in inflows]
        costs += [f"{20 - s // 3}*{x}" for s, x in zip(sulphur, inflows, strict=True)]
        carried = _sum(f"{s}*{x}" for s, x in zip(sulphur, inflows, strict=True))
        rows += [f"{_sum(inflows)} = {_sum(outflows)}", f"{carried} = q{p + 1}*({_sum(outflows)})"]
        rows.append(f"5 <= q{p + 1} <= 35")
        for flow in inflows + outflows:
            costs.append(f"{rng.randint(20, 120)}*{_switch(flow)}")
            rows += [f"0 <= {flow} <= 150*{_switch(flow)}", *_binary([_switch(flow)])]
    for received in zip(*sent, strict=True):
        most = rng.randint(14, 26)
        costs.append(f"{most // 3 - rng.randint(22, 26)}*({_sum(received)})")
        mixed = _sum(f"(q{p + 1} - {most})*{y}" for p, y in enumerate(received))
        rows += [f"{mixed} <= 0", f"{_sum(received)} <= {rng.randint(100, 200)}"]
    return _sum(costs), rows
