"""False alarms, power and coverage of `certify analyze`, with Monte Carlo errors.

python -m benchmarks.calibration [--runs N] [--seed N] [--jobs N] [--only TABLE] [--named TEXT]
"""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from zlib import crc32

import numpy as np
from joblib import Parallel, delayed

from certify.contagion.inference.analysis import effect_of, strength_of
from certify.contagion.inference.dyads import Dyads
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.verdict import assess
from certify.contagion.network import Network
from certify.contagion.synthetic.influence import Influence
from certify.contagion.synthetic.neighbourhoods import World
from certify.contagion.synthetic.shalizi_thomas import draw_asymmetry, draw_copying
from certify.panels.binarize import binarize_values, parse_rule

ALPHA = Settings().alpha
SHUFFLES = 199
"""The test is exact with any number. The default, 999, has slightly more power."""


@dataclass(frozen=True)
class Design:
    name: str
    draw: Callable[[np.random.Generator], Network]
    influence: float = 0.0
    """The chance of copying one of one's sources."""
    share: float = 1.0
    """Of the runs; the large designs get fewer."""
    as_reported: bool = False
    """The interval is judged against the effect on what is reported, and not on what is done."""


def world(name, share=1.0, **settings):
    return Design(name, World(**settings), settings.get("influence", 0.0), share)


def reported(name, share, **settings):
    return replace(world(f"{name}, as reported", share, **settings), as_reported=True)


def simulated(name, share=1.0, lag=1, influence=0.0, **settings):
    """As `certify simulate` draws it."""
    draw = Influence(lag, influence=influence, **settings).draw
    return Design(name, draw, influence * lag, share)


def noisy_growth(rng):
    """A measurement that grows at a shared hidden rate, with error, cut at the median change."""
    network = World(nodes=500)(rng)
    rates = rng.normal(size=25).repeat(20)
    values = rng.logistic(size=network.states.shape) + rates[:, None] * np.arange(network.waves)
    return replace(network, states=binarize_values(values, parse_rule("median-change")).states)


def sources_ahead(rng):
    """Every source has a higher trait than its target, so a trend moves it first."""
    traits, targets = np.sort(rng.normal(0, 1.5, 5000)), np.arange(4000).repeat(3)
    sources = targets + rng.integers(1, 333, len(targets)) + np.tile([0, 333, 666], 4000)
    return on_a_trend(rng, traits, sources, targets)


def parents_ahead(rng):
    """The same for disjoint pairs, whose sources and targets are then two groups."""
    traits = rng.normal(0, 1.5, (2500, 1)) + np.array([1, 0])
    return on_a_trend(rng, traits.ravel(), *np.arange(traits.size).reshape(-1, 2).T)


def on_a_trend(rng, traits, sources, targets):
    states = [rng.random(len(traits)) < 0.1]
    for push in np.linspace(-2, 2, 7):
        states.append(traits + push + 2.5 * (states[-1] - 0.5) > rng.logistic(size=len(traits)))
    misreported = rng.random((len(traits), len(states))) < 0.05
    return Network((np.transpose(states) ^ misreported).astype(np.int8), sources, targets)


def causes(name, **settings):
    return [
        world(f"{name}, {kind}, {nodes:,}", share, nodes=nodes, waves=6, **ties, **settings)
        for nodes, share in ((2000, 1), (20_000, 0.4))
        for kind, ties in (("one-way pairs", {"ties": "pairs"}), ("mutual", {"mutual": True}))
    ]


SMALL = {"nodes": 200, "waves": 6}
CLASSES = {"nodes": 520, "waves": 4, "group_size": 26}
DRIFTS = {"season": {"season": 1}, "trend": {"trend": 2}}
NULL = [
    *(
        world(f"{name}, {levels} levels", levels=levels, **settings)
        for levels in (2, 5)
        for name, settings in (DRIFTS | {"two waves of memory": {"memory": 1}}).items()
    ),
    world("all three, 20,000 nodes", 0.2, nodes=20_000, season=1, trend=2, memory=1),
    world("all three, 100,000 nodes", 0.1, nodes=100_000, season=1, trend=2, memory=1),
    world("memory, unsettled, 20,000 nodes", 0.2, nodes=20_000, memory=1, settled=False),
    world("season, 4 categories", levels=4, ordered=False, season=1),
    world("20 classes, each with its season", season=1, **CLASSES),
    world("the same, 5 levels", season=1, levels=5, **CLASSES),
    simulated("20 hubs, a shock", network="hubs", shock=0.5, homophily=1, **SMALL),
    simulated("mutual ties, 20% missing", network="mutual", homophily=1, missing=0.2, **SMALL),
    Design("Shalizi and Thomas's asymmetry", partial(draw_asymmetry, nodes=400, waves=4, groups=1)),
]
OTHER = [
    *causes("slow conditions", conditions=1),
    *causes("5% misreported", misreported=0.05, trait=2, persistence=3),
    *causes("5% misreported, unsettled", misreported=0.05, trait=2, persistence=2.5, settled=False),
    *causes("shared slopes", slopes=2),
    *causes("shared shocks", conditions=0.5, conditions_memory=0),
    Design("noisy growth, median-change", noisy_growth),
    Design("sources ahead on a trend, 5% misreported, 5,000", sources_ahead, share=0.4),
    Design("the same in pairs", parents_ahead, share=0.4),
    simulated("same-wave δ = 0.2, 1,000 pairs", lag=0, nodes=2000, influence=0.2),
    simulated("same-wave δ = −0.2, 1,000 pairs", lag=0, nodes=2000, influence=-0.2),
    Design(
        "Shalizi and Thomas's copying",
        partial(draw_copying, nodes=100, waves=4, groups=20, updates=300),
        share=0.05,
    ),
]
POWER = [
    simulated("900 pairs, 4 waves, δ = 0.1", nodes=1800, influence=0.1),
    world("δ = 0.1", influence=0.1),
    *(world(f"δ = 0.1, {name}", influence=0.1, **drift) for name, drift in DRIFTS.items()),
    world("20 classes, δ = 0.5", influence=0.5, **CLASSES),
    world("the same, 5 levels", influence=0.5, levels=5, **CLASSES),
    world("δ = 0.2, 5 levels, season", 0.5, influence=0.2, levels=5, season=1),
    world("δ = 0.2, mutual ties, season", 0.5, influence=0.2, mutual=True, season=1),
    world("δ = 0.2, 5% misreported", 0.5, influence=0.2, misreported=0.05),
    reported("δ = 0.2, 5% misreported", 0.5, influence=0.2, misreported=0.05),
    world("δ = 0.1, unsettled", 0.5, influence=0.1, settled=False),
    world("δ = 0.2, slow conditions", 0.5, influence=0.2, conditions=0.5),
    world(
        "1,000 pairs, δ = 0.3 both ways", 0.5, nodes=2000, ties="pairs", mutual=True, influence=0.3
    ),
    world("δ = 0.3, season, 20,000 nodes", 0.2, nodes=20_000, influence=0.3, season=1),
    world("δ = 0.3, season, 100,000 nodes", 0.1, nodes=100_000, influence=0.3, season=1),
    world("the same, mutual ties", 0.1, nodes=100_000, influence=0.3, season=1, mutual=True),
    simulated("900 pairs, 4 waves, δ = −0.3", 0.5, nodes=1800, influence=-0.3),
]
TABLES = {"null": NULL, "other": OTHER, "power": POWER}
TITLES = {"null": "No influence", "other": "Another cause", "power": "Influence"}
COLUMNS = {
    "null": ("p ≤ 0.05", "contagion", "interval covers"),
    "other": ("p ≤ 0.05", "contagion", "interval covers"),
    "power": ("p ≤ 0.05", "contagion", "interval covers", "bound too far"),
}


def one_run(design, columns, seed, run):
    network = design.draw(np.random.default_rng([crc32(design.name.encode()), seed, run]))
    is_bounded = "bound too far" in columns and network.levels == 2
    found = assess(
        network,
        Dyads.of_network(network) if is_bounded else None,
        Settings(seed=run, shuffles=SHUFFLES),
    )
    bound = strength_of(found, ALPHA).effect or 0
    results = {
        "p ≤ 0.05": found.p_value <= ALPHA,
        "contagion": found.verdict == "contagion",
        "bound too far": not min(design.influence, 0) <= bound <= max(design.influence, 0),
    }
    if "interval covers" in columns:
        effect = effect_of(found, ALPHA)
        results["interval covers"] = effect.low <= mean_effect(design, network) <= effect.high
    return [results[column] for column in columns]


def mean_effect(design, network):
    """A target shares its chance of copying among its sources."""
    effect = design.influence * len(np.unique(network.targets)) / len(network.targets)
    return effect * shrinkage(design.draw) if design.as_reported else effect


@cache
def shrinkage(world):
    """What misreporting leaves of an effect, from the same two-valued world with and without it.

    A target's report follows its state only in part, and so does a source's state its report.
    """
    true, told = (
        replace(world, nodes=200_000, misreported=rate)(np.random.default_rng(0)).states
        for rate in (0, world.misreported)
    )
    # 1 for a reported 0100 or 1101, and -1 for 0010 or 1011.
    toss = (told[:, 1:-2] - told[:, 2:-1]) * (told[:, :-3] == told[:, 3:])
    real = np.sum(toss * (true[:, 1:-2] - true[:, 2:-1])) / np.sum(toss**2)
    return (1 - 2 * world.misreported) * real


def percentage(results):
    share = np.mean(results)
    return f"{100 * share:.1f} ± {100 * np.sqrt(share * (1 - share) / len(results)):.1f}"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", choices=TABLES)
    parser.add_argument("--named", default="", help="only designs with this in their name")
    options = parser.parse_args()
    print("Percentages of runs, ± one Monte Carlo standard error.")
    for table in [options.only] if options.only else TABLES:
        columns = COLUMNS[table]
        print(f"\n| {TITLES[table]} | runs | {' | '.join(columns)} |")
        print("| --- |" + " ---: |" * (1 + len(columns)))
        for design in (each for each in TABLES[table] if options.named in each.name):
            runs = max(1, round(options.runs * design.share))
            tasks = (delayed(one_run)(design, columns, options.seed, run) for run in range(runs))
            cells = map(percentage, np.transpose(Parallel(options.jobs)(tasks)))
            print(f"| {design.name} | {runs:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    # Workers find a cached function by its module's name, and their `__main__` is another.
    import_module("benchmarks.calibration").main()
