"""Reliability branching on discrete variables (Achterberg, Koch and Martin, 2005).

A split's gain is foreseen from earlier ones on its variable. Until there are any, it is tried.
"""

from collections.abc import Callable
from math import inf

import numpy as np

from certify.proving.search.lifted.program import CellProgram
from certify.proving.search.points.region import FRACTIONAL
from certify.proving.search.problem import Minimization
from certify.proving.search.solvers.lp import Floats

_RELIABLE = 2  # splits seen
_MOST_TRIED, _PATIENCE = 10, 4
_PIVOTS = 50  # of a trial
_LEAST_GAIN = 1e-3  # of the gap, so that a part that gains nothing does not hide the other


class Pseudocosts:
    """Each pair of rows is for the part below and the part above."""

    def __init__(self, problem: Minimization) -> None:
        self._problem, self._axes = problem, (axes := np.array(problem.discrete, np.int64))
        self._gains, self._counts = np.zeros((2, len(axes))), np.zeros(len(axes))

    def choice(
        self, point: Floats, gap: float, program: Callable[[], CellProgram]
    ) -> tuple[int, float] | None:
        """The best fractional variable, and the geometric mean of the gains of its two parts."""
        region = self._problem.region
        values = region.on_grid(point)[self._axes]
        moves = np.array([values - np.floor(values), np.ceil(values) - values])
        if not len(places := np.flatnonzero(moves.min(axis=0) > FRACTIONAL)):
            return None
        usual = (self._gains.sum(axis=1, keepdims=True) + gap / 1000) / (self._counts.sum() + 1e-3)
        rates = np.where(self._counts, self._gains / np.maximum(self._counts, 1), usual)
        scores = _score(rates * moves, gap)
        places = places[np.argsort(-scores[places], kind="stable")]
        doubtful = places[self._counts[places] < _RELIABLE][:_MOST_TRIED].tolist()
        if doubtful and len(places) > 1:
            trial, best, idle = program(), 0.0, 0
            trial.limit_pivots(_PIVOTS)
            for place in doubtful:
                axis = int(self._axes[place])
                gains = _tried(trial, axis, region.around(point, axis), gap)
                self.learn(axis, point, gains)
                scores[place] = _score(gains, gap)
                best, idle = max(best, scores[place]), (idle + 1) * (scores[place] <= best)
                if idle >= _PATIENCE or not trial.shared.budget.remaining():
                    break
        place = places[scores[places].argmax()]
        return int(self._axes[place]), float(scores[place])

    def learn(self, axis: int, point: Floats, gains: Floats) -> None:
        place = np.searchsorted(self._axes, axis)
        fraction = self._problem.region.on_grid(point)[axis] % 1
        self._gains[:, place] += np.maximum(gains, 0) / np.maximum([fraction, 1 - fraction], 0.01)
        self._counts[place] += 1


def _score(gains: Floats, gap: float) -> Floats:
    return np.asarray(np.sqrt(np.clip(gains, gap * _LEAST_GAIN, gap).prod(axis=0)))


def _tried(program: CellProgram, axis: int, around: tuple[float, float], gap: float) -> Floats:
    """The program's objective is to be 0 at the cell's own bound."""
    gains = []
    for part in ((-inf, around[0]), (around[1], inf)):
        program.confine(axis, *part)
        gains.append(min(program.least(), gap))
    program.confine(axis, -inf, inf)
    return np.array(gains)
