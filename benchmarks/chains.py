"""How the time to close a chained function grows with its length: python -m benchmarks.chains

Times are CPU seconds of `certify.bound`, with its check, the best of three runs.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from operator import attrgetter

from benchmarks.closing import GAP
from benchmarks.isolation import import_all_of, measure
from benchmarks.markdown import table
from benchmarks.nonlinear import Drawn, broyden, on_a_ball, on_a_box, rosenbrock
from certify.commands.bound import Bound, bound

SIZES = (100, 300, 1000)
FUNCTIONS = {"Rosenbrock": rosenbrock, "Broyden": broyden}
DOMAINS: dict[str, Callable[[str, int], Drawn]] = {
    "box": on_a_box,
    "ball": on_a_ball,
    "none": lambda chained, size: (on_a_box(chained, size)[0], []),
}
_CAP, _RUNS = 30, 3


def _prepared(problem: Drawn) -> Callable[[], Bound]:
    solve = partial(bound, sense="min", tol=GAP, time_limit=_CAP)
    solve(*on_a_ball(broyden(random.Random(0), 12), 12))  # SciPy loads parts of itself on first use
    return partial(solve, *problem)


def _seconds(problem: Drawn) -> float | None:
    run = partial(measure, partial(_prepared, problem), _CAP, attrgetter("converged"))
    return min((found.seconds for _ in range(_RUNS) if (found := run()).value), default=None)


def _rows(seed: int) -> Iterator[list[str]]:
    for (domain, placed), (name, function) in product(DOMAINS.items(), FUNCTIONS.items()):
        times = [_seconds(placed(function(random.Random(seed), size), size)) for size in SIZES]
        growth = f"{times[-1] / times[0]:.1f}" if times[0] and times[-1] else ""
        yield [name, domain, *(f"{t:.2f}" if t else "open" for t in times), growth]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    import_all_of("certify.proving.search")
    print(table(["function", "constraint", *map(str, SIZES), "last over first"], _rows(seed)))
