"""What the discrete variables, once their values are chosen, leave to the others."""

from typing import NamedTuple

import numpy as np

from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.solvers.lp import Floats, Mask

_BROKEN, _NO_WIDTH = 1e-7, 1e-12


class Freedom(NamedTuple):
    """Bounds on the variables, and the rows that say more than those do."""

    low: Floats
    high: Floats
    rows: Mask


def left_by_choice(region: FeasibleSet, point: Floats) -> Freedom | None:
    """A row that is linear in its one free variable becomes a bound. None if rows clash."""
    low, high, rows = region.low.copy(), region.high.copy(), ~region.is_unequal
    low[region.discrete] = high[region.discrete] = point[region.discrete]
    with np.errstate(all="ignore"):
        while True:
            point = np.clip(point, low, high)
            degrees, lone = region.system.dependence(low < high)
            if (region.violations(point)[degrees == 0] > _BROKEN).any():
                return None
            rows &= degrees > 0
            values, jacobian = region.system.values(point), region.system.jacobian(point)
            if not len(own := np.flatnonzero(rows & (degrees == 1) & (lone >= 0))):
                break
            rows[own], axes, is_equality = False, lone[own], region.is_equality[own]
            slopes = jacobian[own, axes]
            ends = point[axes] - values[own] / slopes
            for move, side, facing in ((np.maximum, low, slopes), (np.minimum, high, -slopes)):
                is_side = np.isfinite(ends) & (is_equality | (facing > 0))
                move.at(side, axes[is_side], ends[is_side])
            # Sides that have crossed meet, and a row is then found broken.
            is_shut = high - low < _NO_WIDTH * np.maximum(np.abs(point), 1)
            low[is_shut] = high[is_shut] = np.clip(low, region.low, region.high)[is_shut]
        reaches = np.nan_to_num(jacobian * np.array([low - point, high - point])[:, None])
        least, most = (values + pick(reaches, axis=0).sum(axis=1) for pick in (np.min, np.max))
        short = np.maximum(-most, np.where(region.is_equality, least, 0))
        is_broken = short > _BROKEN * region.system.magnitudes(np.abs(point) + 1)
    return None if (is_broken & rows & (degrees == 1)).any() else Freedom(low, high, rows)
