"""Diving: round one fractional variable at a time, and let the linear program move the rest."""

from math import inf

import numpy as np

from certify.proving.search.incumbent import Incumbent
from certify.proving.search.lifted.program import CellProgram
from certify.proving.search.points.region import FRACTIONAL

_STEPS_PER_VARIABLE = 3
_MOST_WORK, _FREE_WORK = 3, 0.3  # times the tree's so far, and nominal seconds more


def dive(program: CellProgram, incumbent: Incumbent, turn: int, has_level: bool) -> None:
    """Suggests where it ends. By turns it rounds up, to the nearest and to the best point."""
    axes = np.array((region := incumbent.problem.region).discrete)
    known = region.on_grid(incumbent.floats)[axes]
    lows, highs = np.full(len(axes), -inf), np.full(len(axes), inf)
    until = program.shared.work * (1 + _MOST_WORK) + _FREE_WORK
    for _ in range(_STEPS_PER_VARIABLE * len(axes)):
        values = region.on_grid(point := program.point)[axes]
        is_fractional = np.abs(values - values.round()) > FRACTIONAL
        if not is_fractional.any() or program.shared.work > until:
            incumbent.suggest(point)
            return
        program.shared.budget.check()
        pulls = (np.ones(len(axes)), values.round() - values, known - values)
        is_up = pulls[turn % (3 if incumbent.is_feasible else 2)] > 0
        moves = np.where(is_up, np.ceil(values) - values, values - np.floor(values))
        place = int(np.where(is_fractional, moves, inf).argmin())
        program.separate(with_squares=True)
        below, above = region.around(point, axes[place])
        parts = [(lows[place], below), (above, highs[place])]
        for part in parts[:: -1 if is_up[place] else 1]:
            lows[place], highs[place] = part
            program.confine(int(axes[place]), *part)
            if program.least() < (0 if has_level else inf):
                break
        else:
            return
