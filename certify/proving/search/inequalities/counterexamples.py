"""Searches for a point at which a goal fails, and for one that shows a domain is not empty.

Many random walks go downhill at once on the goal's value beside the size of its terms, which treats
all scales alike. Whatever they find is made exact, and the kernel checks it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from certify.kernel.claims import Fact
from certify.kernel.points import Witness, has_sign, negation_of, range_over
from certify.proving.search.budget import Budget
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.points.witness import witnesses_near
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.squares.algebraic import simple_rational
from certify.proving.search.squares.race import Attempt
from certify.proving.search.squares.samples import NOISE, Sampled
from certify.proving.search.squares.setting import Setting
from certify.proving.search.squares.sizes import factorings_of

_WALKS, _OFFSPRING, _GENERATIONS = 40, 8, 50
_ROUNDS = 12
_PROJECTIONS = 5
"""Newton's steps back onto the constraints, after a step that starts on them."""
_WALK_COST = 80.0
_TRIED = 6
"""Points that are made exact, of each batch."""
_SCALES = (1, -1, 2, -2, 4, -4, 8, -8, 16, -16, 32, -32, 64)
_SCALING_COST = 25.0
_WIDEST = (1, 3, 8, 20, 100)
"""Starts are scaled by up to these powers of ten, in turn."""


def _exact(
    setting: Setting, facts: Sequence[Fact], points: Floats, budget: Budget
) -> Iterator[Witness]:
    region = FeasibleSet(facts, setting.ring.nvars(), setting.integers)
    for point in points.T[:_TRIED]:
        budget.check()
        yield from islice(witnesses_near(region, setting.samples.outer(point)), 1)


def _simplest(witnesses: Iterator[Witness]) -> Witness | None:
    if not isinstance(first := next(witnesses, None), tuple):
        return first
    points = (w for w in chain([first], witnesses) if isinstance(w, tuple))
    return min(points, key=lambda point: sum(x.height_bits() for x in point))


def witness_of(
    setting: Setting, domain: Sequence[Fact], goal: Fact, budget: Budget
) -> Witness | None:
    """A point of the domain: a simple one, at which the goal is tight if there is such a one."""
    samples = setting.samples
    is_loose = np.abs(samples.relative(goal.polynomial)) > NOISE
    is_rough = (np.abs(6 * samples.points - np.rint(6 * samples.points)) > 1e-9).any(axis=0)
    order = np.lexsort((is_rough, is_loose))
    picked = [*order[: _TRIED // 2], *order[:: 1 + 2 * len(order) // _TRIED]]
    return next(_exact(setting, domain, samples.points[:, picked], budget), None)


def counterexample(setting: Setting, domain: Sequence[Fact], goal: Fact) -> Attempt[Witness]:
    samples, rng = setting.samples, np.random.default_rng(0)
    sampled, facts = Sampled(setting.frame.inward(goal.polynomial)), [*domain, negation_of(goal)]

    def heights(points: Floats) -> Floats:
        values = np.nan_to_num(sampled.relative(points), nan=np.inf)
        return np.abs(values) if goal.sign == "!=" else values

    def checked(points: Floats) -> Witness | None:
        """Floats cannot tell a point of equality from a near miss, so that is tried if simple."""
        values = heights(points)
        found = _simplest(_exact(setting, facts, points[:, values < -NOISE], setting.budget))
        # A narrow failure leaves no room to round in, but the point's own enclosure may show it.
        narrow = points[:, values <= NOISE][
            :, : int(found is None and not len(setting.frame.plain))
        ]
        for witness in _exact(setting, domain, narrow, setting.budget):
            if range_over(goal.polynomial, witness)[1] < 0 and goal.sign != "!=":
                return witness
        for point in points[:, np.abs(values) <= NOISE].T[: _TRIED * (found is None)]:
            near = (simple_rational(x, 1e-7, 1000) for x in samples.outer(point))
            exact = tuple(x for x in near if x is not None)
            if len(exact) == setting.ring.nvars() and all(
                has_sign(p(*exact), s) for p, s in facts[::-1]
            ):
                return exact
        if found is None and goal.sign != ">=":
            tight = points[:, np.abs(values) <= NOISE][:, :2]
            for factor, _ in factorings_of(goal.polynomial) if tight.size else ():
                zero = Fact(factor, "=")
                found = found or next(_exact(setting, [*domain, zero], tight, setting.budget), None)
        return found

    if (found := checked(samples.points)) is not None:
        return found
    if goal.sign == "!=":
        on_it = setting.knowing(facts[-1]).samples.points
        if (found := next(_exact(setting, facts, on_it, setting.budget), None)) is not None:
            return found
    first = len(setting.frame.names)
    yield _SCALING_COST
    some = samples.points[first:, :: 1 + samples.points.shape[1] // _WALKS]
    scaled = samples.feasible(np.concatenate([some * 10.0**power for power in _SCALES], axis=1))
    if (found := checked(scaled[:, samples.is_inside(scaled)])) is not None:
        return found
    for turn in range(_ROUNDS if len(setting.frame.plain) else 0):
        yield _WALK_COST * (1 + 2 * samples.needs_projection) * (1 + turn) ** 2
        starts = samples.starts(turn)
        if turn % 2:
            widest = _WIDEST[turn // 2 % len(_WIDEST)]
            powers = rng.uniform(-widest, widest, starts.shape)
            starts = starts * 10.0 ** np.rint(
                np.where(rng.random(starts.shape[1]) < 0.5, powers, powers[0])
            )
        points = samples.feasible(starts)
        points = points[:, samples.is_inside(points)]
        order = heights(points).argsort()
        is_clear = np.abs(heights(points)[order]) > NOISE
        chosen = [*order[is_clear][: _WALKS // 2], *rng.permutation(order)[: _WALKS // 2]]
        points, steps = points[:, chosen], np.full(len(chosen), 0.3)
        values, every = heights(points), np.arange(len(chosen))
        for _ in range(_GENERATIONS if chosen else 0):
            setting.budget.check()
            if values.min() < -1e-4:
                break
            plain = np.repeat(points[first:], _OFFSPRING, axis=1)
            moves = rng.standard_normal(plain.shape) * np.repeat(steps, _OFFSPRING)
            tried, is_kept = samples.placed(_moved(plain, moves, setting, rng), _PROJECTIONS)
            scores = np.where(is_kept & samples.is_inside(tried), heights(tried), np.inf)
            best = scores.reshape(-1, _OFFSPRING).argmin(axis=1) + every * _OFFSPRING
            is_better = scores[best] < values
            points[:, is_better], values = (
                tried[:, best[is_better]],
                np.minimum(scores[best], values),
            )
            steps = np.minimum(steps * np.where(is_better, 1.3, 0.5), 3)
        if (found := checked(points[:, values.argsort()])) is not None:
            return found
    return None


def _moved(plain: Floats, moves: Floats, setting: Setting, rng: np.random.Generator) -> Floats:
    """A step in proportion to each coordinate. Now and then one leaves zero, or lands on it."""
    is_signed = np.array(setting.frame.is_nonnegative[len(setting.frame.names) :])[:, None]
    luck, sizes = rng.random(plain.shape), np.abs(plain).max(axis=0)
    moved = np.where(luck < 0.15, plain + moves * sizes / 3, plain * np.exp(moves))
    return np.asarray(np.where(is_signed, np.maximum(moved, 0), moved) * (luck < 0.98))
