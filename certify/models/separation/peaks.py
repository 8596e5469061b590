"""Local maxima of a mean, by climbing from many starts at once, one simplex at a time."""

from functools import cache, partial
from itertools import permutations

import numpy as np

from certify.models.separation.layout import Layout, ModelBlock, Sites
from certify.models.separation.nearest import Points
from certify.proving.search.bernstein.basis import Basis, grid, outer
from certify.proving.search.solvers.lp import Floats, Integers

STARTS, STARTS_IN_PIECE = 32, 6  # arrays this short cost hardly more than one start would
EARLIER_PEAKS = 48  # the highest; the next observable's peaks are mostly near them
MOST_PEAKS = 100  # each becomes a column of the LP
START_POINTS = 15  # on each simplex: a coarse grid, since most peaks lie on its boundary
GRID_POINTS, GRID_SWEEPS = 160, 2  # fine enough that no peak of degree ten falls between points
FIRST_STEP = 1 / 32  # about half that grid's spacing on a triangle


class Explorer:
    """Finds peaks for one observable after another, starting also from the earlier peaks."""

    def __init__(self, layout: Layout) -> None:
        self._blocks = layout.blocks
        self._random = np.random.default_rng(0)
        self._known: dict[ModelBlock, tuple[Sites, Floats]] = {}

    def __call__(self, totals: Floats, precision: float) -> list[Points]:
        return [self._explore(block, totals, precision) for block in self._blocks]

    def _explore(self, block: ModelBlock, totals: Floats, precision: float) -> Points:
        if block.is_multilinear:
            sites = _highest_vertices(block, block.tensors(totals))
            return Points(block.classes, block.probabilities(sites), partial(block.point, sites))
        starts = _random_sites(block, self._random)
        leaping = len(starts)
        if block in self._known:
            known, probabilities = self._known[block]
            highest = np.argsort(-probabilities @ totals[block.classes])
            starts = starts.join(known.take(highest[:EARLIER_PEAKS]))
        return self.remember(
            block, _climb(block, block.tensors(totals), starts, precision, leaping)
        )

    def remember(self, block: ModelBlock, sites: Sites) -> Points:
        found = known = sites, block.probabilities(sites)
        if block in self._known:
            earlier, probabilities = self._known[block]
            known = earlier.join(sites), np.concatenate([probabilities, found[1]])
        self._known[block] = known
        return Points(block.classes, found[1], partial(block.point, sites))


def _highest_vertices(block: ModelBlock, tensors: Floats) -> Sites:
    """Where the mean is linear on each simplex, its coefficients are its values at the vertices."""
    highest = np.argsort(-tensors, axis=None, kind="stable")[:MOST_PEAKS]
    pieces, *entries = np.unravel_index(highest, [len(tensors), *(b.size for b in block.bases)])
    pairs = zip(block.bases, entries, strict=True)
    return Sites(pieces, [np.eye(b.corners)[b.powers[entry].argmax(axis=1)] for b, entry in pairs])


def _random_sites(block: ModelBlock, random: np.random.Generator) -> Sites:
    per_piece = max(STARTS_IN_PIECE, STARTS // len(block.pieces))
    pieces = np.repeat(np.arange(len(block.pieces)), per_piece)
    grids = [grid(each.corners, START_POINTS) for each in block.bases]
    return Sites(pieces, [random.choice(points, len(pieces)) for points in grids])


def _climb(
    block: ModelBlock, tensors: Floats, starts: Sites, precision: float, leaping: int
) -> Sites:
    """The distinct points reached, highest first.

    The first `leaping` starts move to the best point of a grid; the others stay near home.
    """
    climbers = _Climbers(block, tensors, starts)
    for _ in range(GRID_SWEEPS):
        for axis in range(len(starts.shares)):
            climbers.leap(axis, leaping)
    step = FIRST_STEP
    while True:
        for axis in range(len(starts.shares)):
            climbers.walk(axis, step)
        if step * step < precision:
            break
        step /= 2
    sites = Sites(starts.pieces, climbers.shares)
    _, distinct = np.unique(climbers.heights.round(13), return_index=True)
    return sites.take(distinct[::-1][:MOST_PEAKS])


class _Climbers:
    def __init__(self, block: ModelBlock, tensors: Floats, starts: Sites) -> None:
        self.bases = block.bases
        self.tensors = tensors[starts.pieces]
        self.shares = [shares.copy() for shares in starts.shares]
        self.values = [each.at(x) for each, x in zip(self.bases, self.shares, strict=True)]
        self.heights = np.zeros(len(starts))
        self._rest = self.tensors

    def _profile(self, axis: int) -> Floats:
        """The coefficients along one axis with the others held. Axes must be visited in order."""
        count = len(self.tensors)
        if axis == 0:
            self._rest = self.tensors
        else:
            self._rest = self.values[axis - 1][:, None, :] @ self._rest
        self._rest = self._rest.reshape(count, self.bases[axis].size, -1)
        return (self._rest @ outer(self.values[axis + 1 :], count)[:, :, None])[:, :, 0]

    def leap(self, axis: int, count: int) -> None:
        points, values = _grid_values(self.bases[axis])
        best = (self._profile(axis)[:count] @ values.T).argmax(axis=1)
        self.shares[axis][:count], self.values[axis][:count] = points[best], values[best]

    def walk(self, axis: int, step: float) -> None:
        here = self.shares[axis][:, None, :]
        signs, lengths, givers = _moves(self.bases[axis].corners)
        # A step stops at the boundary, where most maxima lie.
        trials = here + signs * np.minimum(step * lengths, here[:, 0, givers, None])
        values = self.bases[axis].at(trials)
        heights = (values @ self._profile(axis)[:, :, None])[:, :, 0]
        best = np.arange(len(trials)), heights.argmax(axis=1)
        self.shares[axis], self.values[axis] = trials[best], values[best]
        self.heights = heights[best]


@cache
def _grid_values(basis: Basis) -> tuple[Floats, Floats]:
    points = grid(basis.corners, GRID_POINTS if basis.degree > 1 else 0)
    return points, basis.at(points)


@cache
def _moves(corners: int) -> tuple[Floats, Floats, Integers]:
    """Staying put, then short and long steps along each edge; and the corner that each leaves."""
    unit = np.eye(corners)
    edges = [unit[i] - unit[j] for i, j in permutations(range(corners), 2)]
    moves = np.array([np.zeros(corners), *edges, *(3 * edge for edge in edges)])
    return np.sign(moves), np.abs(moves).max(axis=1, keepdims=True), moves.argmin(axis=1)
