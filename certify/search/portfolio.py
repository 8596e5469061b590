"""Which methods are tried on one independent piece of a problem, and what each should cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from flint import fmpq

from certify.search.absorb import corner_bound
from certify.search.bernstein import bernstein_root, cell_cost, shape_for
from certify.search.budget import Budget
from certify.search.cell import Cell, Side
from certify.search.convex import completed_squares, convex_bound
from certify.search.costs import Shape
from certify.search.descent import exponents_of
from certify.search.domain import Domain
from certify.search.families import Products, Squares, maximal_monomials
from certify.search.incumbent import Incumbent
from certify.search.polyhedron import Polyhedron
from certify.search.rationals import ONE
from certify.search.relaxation import Relaxation
from certify.search.relaxed_cell import Relaxing
from certify.search.tight import TightSearch
from certify.search.tree import SECONDS_PER_TERM, Node, Tree

_SCOUTING_RADII = (fmpq(4), fmpq(2**10), fmpq(2**30))
_POLISH_SECONDS = 2e-3
_PRODUCT_ENTRIES = (60_000, 1_500_000)


@dataclass
class Portfolio:
    provers: list[Tree] = field(default_factory=list)
    closers: list[Tree] = field(default_factory=list)  # for bounds that leave no slack
    scouts: list[Tree] = field(default_factory=list)  # on made-up boxes: they only find points
    fallback: Tree | None = None  # always gives some bound


def portfolio_for(incumbent: Incumbent, domain: Domain, budget: Budget) -> Portfolio:
    variables = incumbent.variables
    ends = [(domain.lows.get(variable), domain.highs.get(variable)) for variable in variables]
    widths = [high.value - low.value if low and high else None for low, high in ends]
    is_boxed = None not in widths
    cells = [
        _boxed(incumbent, ends, radius) for radius in _SCOUTING_RADII[: 1 if is_boxed else None]
    ]
    degree = int(incumbent.objective.total_degree())
    searches = [
        TightSearch(incumbent, widths, incumbent.facts, max(degree, 2) + k, budget)
        for k in range(5)
    ]
    tight = [Tree(searches[0].guess, searches[0].guessing_cost)]
    tight += [Tree(search.run, search.cost) for search in searches]
    convex = _convex(incumbent, cells[0])
    if is_boxed:
        corner = _corner(incumbent, cells[0])
        return Portfolio(
            [*convex, *_branching(incumbent, cells[0], budget), corner], tight, [], corner
        )
    scouts = [
        min(_branching(incumbent, cell, budget), key=lambda tree: tree.turn) for cell in cells
    ]
    return Portfolio(convex + tight, [], scouts)


def _boxed(
    incumbent: Incumbent, ends: Sequence[tuple[Side | None, Side | None]], radius: fmpq
) -> Cell:
    """The piece's cell. Where the domain has no end, one is made up `radius` away."""
    ring, lows, highs = incumbent.objective.context(), [], []
    for variable, x, (low, high) in zip(incumbent.variables, incumbent.point, ends, strict=True):
        reach = radius * max(abs(x), ONE)
        lows.append(low or Side(x - reach, ring.gen(variable) - x + reach))
        highs.append(high or Side(x + reach, x + reach - ring.gen(variable)))
    cuts = tuple(fact for fact in incumbent.facts if len(fact.slopes) > 1)
    return Cell(ring, incumbent.variables, tuple(lows), tuple(highs), cuts)


def _convex(incumbent: Incumbent, cell: Cell) -> list[Tree]:
    degree = incumbent.objective.total_degree()
    is_plain_corner = degree <= 1 and not cell.cuts and len(incumbent.facts) > 1
    if degree > 2 or is_plain_corner:
        return []
    squares = completed_squares(incumbent.objective, incumbent.variables)
    if squares is None:
        return []

    def root() -> Node | None:
        if squares and len(cell.variables) > 1:
            incumbent.polish(cell, incumbent.start_in(cell))
        return convex_bound(incumbent, squares, Polyhedron([f.polynomial for f in incumbent.facts]))

    return [Tree(root, 0)]


def _corner(incumbent: Incumbent, cell: Cell) -> Tree:
    def root() -> Node:
        if not incumbent.is_tried:
            incumbent.consider(cell, incumbent.start_in(cell))
        is_high = [
            x > middle for x, middle in zip(incumbent.point, cell.centred.origin, strict=True)
        ]
        return corner_bound(incumbent.objective, cell, is_high)

    return Tree(root, _POLISH_SECONDS + 4 * len(incumbent.objective) * SECONDS_PER_TERM)


def _branching(incumbent: Incumbent, cell: Cell, budget: Budget) -> list[Tree]:
    shape = shape_for(incumbent.objective, cell)
    trees = [Tree(partial(bernstein_root, cell, incumbent), cell_cost(shape, cell))]
    if len(shape) == 1:
        return trees
    maximal = maximal_monomials(exponents_of(incumbent.objective)[:, cell.variables])
    axes = {variable: axis for axis, variable in enumerate(cell.variables)}
    cuts = [[axes[variable] for variable in cut.slopes] for cut in cell.cuts]
    supports = [[axis] for axis in range(len(shape)) for _ in ("low", "high")] + cuts

    def relaxed(products: Products, squares: Squares | None, handicap: float = 1) -> Tree:
        def root() -> Node | None:
            blocks = squares.blocks() if squares else []
            return Relaxing(
                Relaxation(supports, products.listed(), blocks, maximal), incumbent, budget
            ).node(cell)

        rows, sizes = (
            (max(products.rows, squares.rows), squares.sizes()) if squares else (products.rows, [])
        )
        return Tree(
            root,
            _POLISH_SECONDS + Shape(rows, products.count, products.entries, sizes).first_cost,
            handicap,
        )

    lean, rich = (Products(maximal, cuts, limit) for limit in _PRODUCT_ENTRIES)
    squares = Squares(maximal, cuts, 0)
    trees += [relaxed(lean, None), relaxed(lean, squares)]
    if rich.count > lean.count:
        trees += [relaxed(rich, None, 2), relaxed(rich, squares)]
    return trees + [relaxed(lean, Squares(maximal, cuts, extra), 1 + extra) for extra in (1, 2, 4)]
