"""Does the association at a lag of one wave beat that within a wave?

Suppose that nobody influences anybody, and that tied nodes a and b are two independent draws from
one process, given whatever they share: a type, a slope, the weather, a rate of misreporting. Then
for any two functions f and g of a sequence,

    E f(a) f(b) >= 0    and    E f(a) g(b) = E g(a) f(b).

With f a second difference over time, the first says that tied nodes do not bend in opposite ways.
The second says that the lagged and reversed covariances are equal. Delayed influence breaks both:
when a rises b rises a wave later, and by then a is falling back. The sums are not compared with
shuffles, since a class carries information on what is shared, and would bias them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr

from certify.contagion.inference.tails import printable
from certify.contagion.inference.windows import LONGEST_WINDOW, stacked, window_bounds
from certify.contagion.network import Floats, Network, tie_covariances

# The share of the level for each pattern: which lag leads, and the sign of the influence.
_SHARES = {("lagged", 1): 0.85, ("reversed", 1): 0.07, ("lagged", -1): 0.05, ("reversed", -1): 0.03}
# The weight of lagged minus reversed. Any weight is valid; 2 is within 5% of the most powerful.
_ASYMMETRY = 2
# The squared bends of white noise sum to three times its squared changes.
_BEND_SCALE = 1 / 3
_DIFFERENT = 3.3
"""A z-score that is significant at 0.1%, two-sided."""
_CLEAR = 1.645
"""A z-score that is significant at 5%, one-sided."""
# A shuffle keeps each total, so an association at one timing shows at the next with the other
# sign, at about half the size. A lag that small beside an opposite same wave is only that.
_ECHO = 1.5
_CELLS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class LagTest:
    p_value: float
    leading: str
    """`lagged` if targets follow their sources, and `reversed` if they lead them."""
    sign: int


@dataclass(frozen=True)
class LagContrasts:
    """Z-scores, by the lag that is set against the same wave."""

    less_same: Mapping[str, float]
    """At most 0, on average, under any cause that tied nodes share."""
    plus_same: Mapping[str, float]
    """At least 0, on average, under any cause that tied nodes share."""

    def patterns(self) -> list[LagTest]:
        return [
            LagTest(
                min(1.0, printable(log_ndtr(-self._evidence(*pattern)) - np.log(share))), *pattern
            )
            for pattern, share in _SHARES.items()
        ]

    def _evidence(self, leading: str, sign: int) -> float:
        less, plus = self.less_same[leading], self.plus_same[leading]
        if sign < 0:
            return -max(less, plus)
        # Nodes that move against each other within a wave also make the lag look the larger.
        return less if plus > -_CLEAR else -np.inf

    def test(self, shuffled: Mapping[str, float]) -> LagTest:
        """The best pattern of those that the exact test's z-scores show too."""
        shown = [
            each
            for each in self.patterns()
            if each.sign * shuffled[each.leading]
            > max(_CLEAR, -each.sign * shuffled["same_wave"] / _ECHO)
        ]
        return min(shown, key=lambda each: each.p_value, default=LagTest(1.0, "lagged", 1))


def sources_differ(network: Network) -> bool:
    """Whether sources are, on the whole, at other levels than their targets."""
    if network.split_by_role:
        # Centring each role on its own mean would hide just that difference.
        network = replace(network, groups=network.group // 2, split_by_role=False)
    seen, ties = network.states >= 0, network.ties_at(0)
    for feature in network.scores:
        totals = network.centred(feature[network.states], seen).sum(axis=1)
        means = totals / np.maximum(seen.sum(axis=1), 1)
        gaps = means[network.sources] - means[network.targets]
        variance = max(each.item() for each in tie_covariances(network, ties, [gaps]))
        if (gaps @ network.weights[network.targets]) ** 2 > _DIFFERENT**2 * variance + 1e-9:
            return True
    return False


def lag_contrasts(network: Network, drifts: bool = False) -> LagContrasts:
    # A trend moves first those who are nearest to changing. If they are mostly the sources, lagged
    # exceeds reversed with no influence, and only the mean of the two can be trusted.
    weight = 0 if drifts and sources_differ(network) else _ASYMMETRY
    if network.spells is not None:
        network = stacked(network, window_bounds(network.waves, LONGEST_WINDOW))
    terms = np.sum([_tie_terms(network, feature) for feature in network.scores], axis=0)
    totals = terms @ network.weights[network.targets]
    covariances = tie_covariances(network, (network.sources, network.targets), list(terms))

    def z_scores(bends: float, levels: float) -> dict[str, float]:
        found = {}
        for leading, asymmetry in ("lagged", weight), ("reversed", -weight):
            mix = np.array([bends, levels, asymmetry])
            variance = max(mix @ covariance @ mix for covariance in covariances)
            found[leading] = float(mix @ totals / variance**0.5) if variance > 1e-9 else 0.0
        return found

    return LagContrasts(z_scores(-_BEND_SCALE, 0), z_scores(0, 4))


def _tie_terms(network: Network, feature: Floats) -> Floats:
    """For each tie, summed over steps: bend × bend, level × level, lagged − reversed.

    A bend is the difference of successive changes. Changes would be as valid, but they keep more
    of the slow movement, in which influence looks just like a shared cause.
    """
    seen = network.states >= 0
    steps = seen[:, 1:] & seen[:, :-1]
    values = network.centred(feature[network.states], seen)
    values -= values.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    change = network.centred(np.diff(values), steps)
    level = network.centred((values[:, 1:] + values[:, :-1]) / 2, steps)
    own_share = network.own_share(steps)
    terms = np.empty((3, len(network.sources)))
    batch = max(_CELLS_AT_ONCE // network.waves, 1)
    for start in range(0, terms.shape[1], batch):
        a, b = (ends[start : start + batch] for ends in (network.sources, network.targets))
        share = own_share[a] * (steps[b] & (network.group[a] == network.group[b])[:, None])
        change_a, level_a = change[a], level[a]
        change_b, level_b = change[b] + share * change_a, level[b] + share * level_a
        terms[:, start : start + batch] = (
            # Ties may have formed between nodes alike at the first wave, who then grow apart.
            _row_products(_bends(change_a[:, 1:]), _bends(change_b[:, 1:])),
            _row_products(level_a, level_b),
            _row_products(level_a, change_b) - _row_products(change_a, level_b),
        )
    return terms


def _bends(changes: Floats) -> Floats:
    return np.diff(changes, prepend=0, append=0)


def _row_products(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))
