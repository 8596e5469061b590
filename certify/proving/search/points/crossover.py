"""The best parts of two local minima: Tinós, Whitley and Chicano's partition crossover (2015).

Along a chain, each descent leaves flaws in a few places, and seldom in the same ones.
"""

from collections import defaultdict
from math import prod

import numpy as np

from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Terms, connected, variables_in

_SAME, _DISTINCT = 1e-6, 1e-3  # of a variable's scale: a part that is not distinct is only noise


def crossed(objective: Terms, region: FeasibleSet, first: Floats, second: Floats) -> Floats:
    """Where they differ falls into parts that share no term or constraint. Each takes the lower."""
    gaps, scales = np.abs(first - second), region.scales(first)
    differing = set(np.flatnonzero(gaps > _SAME * scales).tolist())
    links = [differing.intersection(m) for m in [*objective, *map(variables_in, region.terms)]]
    part_of, gains = connected(links), defaultdict[int, float](float)
    x, y = first.tolist(), second.tolist()
    for (monomial, coefficient), link in zip(objective.items(), links, strict=False):
        if link:
            fall = prod([x[i] for i in monomial]) - prod([y[i] for i in monomial])
            gains[part_of[min(link)][0]] += to_float(coefficient) * fall
    child = first.copy()
    for leader, gain in gains.items():
        if gain > 0 and (gaps > _DISTINCT * scales)[part := list(part_of[leader])].any():
            child[part] = second[part]
    return child
