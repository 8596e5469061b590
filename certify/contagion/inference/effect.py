"""The average effect of one source, from sources that change for one wave and change back.

Of the sources in a group that show 0100 or 0010 over the same four waves, which show which is
nearly a toss of a coin. An early change raises a target's exposure before its third wave, and
lowers it before its fourth, so the toss is an instrument that measures the effect twice.

The coin is not quite fair: traits interact with drift, and tied nodes share shocks. But whatever
makes a change early and also raises the target adds to the first measure and takes from the second.
So the two bracket the effect, however large that bias, and the interval spans both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from certify.contagion.network import (
    WINDOW,
    Floats,
    Network,
    distinct_rows,
    tie_covariances,
    tie_matrix,
)
from certify.panels.ids import Indices
from certify.panels.spells import Pairs

Interval = tuple[float, float]

_OUTCOME_WAVES = (2, 3)
"""The waves of a window that follow the source's early change and its late one."""
# A target's last state also stands in for its traits, so controlling for it takes out a little
# too much, which inflates both measures. Exact limits in hundreds of worlds needed this share.
OVERCONTROL = 0.05
# Of the two intervals' summed widths; chance puts their centres further apart one time in eight.
_CHANCE_GAP = 1 / 3
# Shares of any wider gap that are added beyond each measure. A shared shock of one wave drags the
# late one up to halfway after the early one. Influence that outlasts a wave lowers the late one,
# which then no longer covers for the early one's smaller bias.
_PAST_EARLY, _PAST_LATE = 0.25, 1.0
# Shocks show in the same wave long before the two measures part. They lower the late one by about
# their slope across a tie; the rest of this factor covers that slope's own error.
_DRAG = 2
_NO_EXPOSURE = 1e-9


@dataclass(frozen=True)
class AverageEffect:
    estimate: float | None
    """None if no source changed and changed back; the interval is then every possible effect."""
    low: float
    high: float

    @property
    def says_little(self) -> bool:
        return self.high - self.low >= 1


class _Coins:
    """Nodes by windows of four waves, one starting at every wave that has room.

    A node tosses a coin if just one of its two middle states differs from its first. The toss
    counts if it `returns` to that first state. Its cell is the nodes of its group that toss
    between the same two states, and shows the chance that the change comes early.
    """

    def __init__(self, network: Network, fair: bool) -> None:
        windows = sliding_window_view(network.states, WINDOW, axis=1)
        self.usual, second, third, last = np.moveaxis(windows, 2, 0)
        self.fair, self.early, self.returns = fair, second != self.usual, last == self.usual
        self.brief = np.where(self.early, second, third)
        self.tossed = tossed = (self.early != (third != self.usual)) & (windows.min(axis=2) >= 0)
        nodes, starts = np.nonzero(tossed)
        keys = np.c_[network.group[nodes], starts, self.usual[tossed], self.brief[tossed]]
        self._cell = np.full(tossed.shape, -1)
        self._cell[tossed] = cell = distinct_rows(keys)[1]
        counted = network.weights[nodes] * self.returns[tossed]
        self._sizes = np.bincount(cell, counted)
        self._earlies = np.bincount(cell, counted * self.early[tossed])

    def surprise(self, sources: Indices, targets: Indices, start: int) -> Floats:
        """Whether each source's change came early, less the chance of that.

        The target is left out of the cell: by following its source, it would join it.
        """
        early, returns, cell = (x[:, start] for x in (self.early, self.returns, self._cell))
        if self.fair:
            return np.asarray(early[sources] - 0.5)
        own = cell[sources]
        left_out = returns[sources] * 1, returns[targets] * (cell[targets] == own)
        others = self._sizes[own] - left_out[0] - left_out[1]
        earlies = self._earlies[own] - left_out[0] * early[sources] - left_out[1] * early[targets]
        return np.asarray((early[sources] * others - earlies) / (others + 1))


def average_effect(
    network: Network, fair: bool, alpha: float, synchronous: bool = False
) -> AverageEffect:
    """With `fair`, early and late are taken to be equally likely, as they are without drift.

    `synchronous` says that tied nodes were found to move together within a wave.
    """
    coins = _Coins(network, fair)
    outcomes, carried = zip(*(_outcomes(network, wave) for wave in _OUTCOME_WAVES), strict=True)
    parts = [
        _tie_terms(network, coins, outcomes, starts, ties)
        for starts, ties in network.stretches(network.waves - WINDOW + 1)
    ]
    sources, targets = np.hstack([ties for ties, _ in parts])
    terms = np.concatenate([terms for _, terms in parts], axis=2)
    limit = float(np.ptp(network.scores[0, :-1]))
    # Each moment is constant - slope β + curve β², summed over the ties.
    constant, slope, curve = terms.sum(axis=0) @ network.weights[targets]
    if slope <= _NO_EXPOSURE:
        return AverageEffect(None, -limit, limit)
    root = 2 * constant / (slope + np.sqrt(max(slope**2 - 4 * constant * curve, 0)))
    estimate = float(np.clip(root, -limit, limit))
    tangents = terms[:, :2] - np.c_[[estimate**2, 2 * estimate]] * terms[:, 2:]
    early, late = (_fieller(network, (sources, targets), line, alpha, limit) for line in tangents)
    low, high = _spanning(early, late)
    if synchronous:
        persistence = float(carried[0][0] - estimate * carried[0][1])
        high = max(high, late[1] + _DRAG * _shared_shocks(network, estimate, persistence))
    low, high = np.clip((low, high), -limit, limit).tolist()
    # Influence that outlasts a wave lowers only the late measure.
    estimate = max(estimate, early[0])
    return AverageEffect(estimate, min(low, estimate), max(high, estimate))


def _spanning(early: Interval, late: Interval) -> Interval:
    """The interval that holds both, with room for the errors that they have in common."""
    gap = (sum(late) - sum(early)) / 2
    excess = max(abs(gap) - _CHANCE_GAP * (early[1] - early[0] + late[1] - late[0]), 0)
    below, above = (_PAST_EARLY, _PAST_LATE) if gap > 0 else (_PAST_LATE, _PAST_EARLY)
    low, high = min(early[0], late[0]) - below * excess, max(early[1], late[1]) + above * excess
    return low - OVERCONTROL * max(low, 0), high - OVERCONTROL * min(high, 0)


def _shared_shocks(network: Network, effect: float, persistence: float) -> float:
    """The slope of a target's shock on its source's in the same wave.

    A shock is a score net of the last one and of the exposure. It is compared with the shock two
    waves before, which cancels the traits and is out of the reach of any influence that is left.
    """
    seen = network.states >= 0
    whole = np.asarray(sliding_window_view(seen, WINDOW, axis=1).all(axis=2))
    weights, own_share = network.weights[:, None] * whole, network.own_share(whole)
    products = squares = 0.0
    for feature in network.scores:
        values = network.centred(feature[network.states], seen)
        jumps = values[:, 2:] - values[:, :-2]
        expected = persistence * jumps[:, :-1] + effect * _over_sources(network, jumps)
        shocks = network.centred(jumps[:, 1:] - expected, whole)
        sizes = _over_sources(network, shocks**2)
        products += np.sum(weights * (shocks * _over_sources(network, shocks) + own_share * sizes))
        squares += np.sum(weights * sizes)
    return float(products / max(squares, _NO_EXPOSURE))


def _over_sources(network: Network, values: Floats) -> Floats:
    """Nodes by windows: the sum over each node's sources, with the ties at the window's start."""
    stretches = network.stretches(network.waves - WINDOW + 1)
    return np.hstack([tie_matrix(ties, len(values)) @ values[:, at] for at, ties in stretches])


def _fieller(network: Network, ties: Pairs, line: Floats, alpha: float, limit: float) -> Interval:
    """The span of the β within ±limit at which Σ (line[0] − β line[1]) is not significant.

    This is Fieller's interval, which stays valid when few sources change. Each end may spend all
    of alpha: the span of two misses the effect only if both do, and on the same side.
    """
    totals = line @ network.weights[ties[1]]
    if totals[1] <= _NO_EXPOSURE:
        return -limit, limit
    ends = [float(np.clip(totals[0] / totals[1], -limit, limit))]
    for covariance in tie_covariances(network, ties, list(line)):
        form = np.outer(totals, totals) - ndtri(alpha) ** 2 * covariance
        quadratic = np.polynomial.Polynomial([form[0, 0], -2 * form[0, 1], form[1, 1]])
        ends += [x.real for x in map(complex, quadratic.roots()) if not x.imag and abs(x) < limit]
        ends += [end for end in (-limit, limit) if quadratic(end) <= 0]
    return min(ends), max(ends)


def _outcomes(network: Network, wave: int) -> tuple[Floats, Floats]:
    """Each node's score at this wave of each window, and the sum of its sources' a wave before.

    Both are net of the group's mean and of the node's own past: its last two scores, and their mean
    so far. Later waves would measure its traits better, but they carry the effect. The axes are
    those two, features, nodes and windows. With them come their slopes on the last score.
    """
    seen, count = network.states >= 0, network.waves - WINDOW + 1
    counted, columns = seen[:, wave:][:, :count], []
    for feature in network.scores:
        values = network.centred(feature[network.states], seen)
        so_far = values.cumsum(axis=1) / np.maximum(seen.cumsum(axis=1), 1)
        now, last, earlier = (values[:, wave - lag :] for lag in range(3))
        listed = now, _over_sources(network, last), last, earlier, so_far[:, wave - 2 :]
        columns.append([network.centred(each[:, :count], counted) for each in listed])
    found, past = np.split(np.swapaxes(columns, 0, 1), [2])
    weighted = (past * network.weights[:, None]).reshape(len(past), -1)
    squares, products = (weighted @ each.reshape(len(each), -1).T for each in (past, found))
    slopes = np.linalg.lstsq(squares, products)[0]
    return found - np.tensordot(slopes.T, past, 1), slopes[0]


def _tie_terms(
    network: Network, coins: _Coins, outcomes: tuple[Floats, ...], starts: slice, ties: Pairs
) -> tuple[Indices, Floats]:
    """Each tie's part of Σ (instrument − β feedback) (outcome − β exposure), by wave and power.

    Where a tie runs both ways, the source may have changed back because it copied the target's
    third state. Taking out `feedback` makes it as if the target had stayed in its second.
    """
    sources, targets = ties
    mutual = network.mutual(ties)
    # Tosses that are centred in their cells cancel the group's mean; fair ones do not.
    together = coins.fair & (network.group[sources] == network.group[targets])
    terms = np.zeros((len(outcomes), 3, len(sources)))
    for start in range(starts.start, starts.stop):
        states = network.states[:, start : start + WINDOW]
        own_share = network.own_share(states >= 0)
        used = np.flatnonzero(coins.tossed[:, start][sources] & (states[:, 2] >= 0)[targets])
        a, b = sources[used], targets[used]
        returns, usual, brief = (x[:, start][a] for x in (coins.returns, coins.usual, coins.brief))
        swing = coins.surprise(a, b, start) * (network.scores[:, brief] - network.scores[:, usual])
        feedback = mutual[used] * (1 * (states[b, 2] == usual) - (states[b, 1] == usual))
        for total, found, wave, sign in zip(terms, outcomes, _OUTCOME_WAVES, (1, -1), strict=True):
            now, share = found[..., start], own_share[a, wave] * together[used]
            instrument = sign * swing * (states[b, wave] >= 0)
            outcome, exposure = ((now[..., b] + now[..., a] * share) * instrument).sum(axis=1)
            total[:, used] += (
                returns * outcome,
                returns * exposure + feedback * outcome,
                feedback * exposure,
            )
    return np.array(ties), terms
