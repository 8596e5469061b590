"""Which methods are tried on one part of a problem, and what each should cost."""

from dataclasses import dataclass, field
from functools import partial

from flint import fmpq

from certify.kernel.limits import joint_height
from certify.search.absorb import corner_bound
from certify.search.bernstein import bernstein_root, cell_cost, shape_for
from certify.search.budget import Budget
from certify.search.cell import Cell, Frame, Side
from certify.search.convex import completed_squares, convex_bound
from certify.search.costs import Shape
from certify.search.descent import exponents_of
from certify.search.families import Products, Squares, maximal_monomials
from certify.search.incumbent import Incumbent
from certify.search.linear import TooLarge
from certify.search.parts import Part
from certify.search.rationals import ONE, ZERO
from certify.search.relaxation import Relaxation
from certify.search.relaxed_cell import Relaxing
from certify.search.rounding import Term, solve_exactly
from certify.search.tight import TightSearch
from certify.search.tree import SECONDS_PER_TERM, Node, Tree

_POLISH_SECONDS = 2e-3
_PRODUCT_ENTRIES = (60_000, 1_500_000)
_EXTRA_DEGREES = (1, 2, 4)


@dataclass
class Portfolio:
    provers: list[Tree] = field(default_factory=list)
    closers: list[Tree] = field(default_factory=list)  # for bounds that leave no slack
    scouts: list[Tree] = field(default_factory=list)  # on made-up boxes: they only find points
    fallback: Tree | None = None  # always gives some bound


def portfolio_for(part: Part, incumbent: Incumbent, budget: Budget) -> Portfolio:
    widths = [high.value - low.value if low and high else None for low, high in part.ends]
    degree = max(int(part.objective.total_degree()), 2)
    searches = [TightSearch(incumbent, widths, degree + extra, budget) for extra in range(5)]
    tight = [Tree(searches[0].guess, searches[0].guessing_cost)]
    tight += [Tree(search.run, search.cost) for search in searches]
    cell = _boxed(part, fmpq(4))
    quick = _convex(incumbent, cell) or _hinted(part, cell, budget)
    if None not in widths:
        corner = _corner(incumbent, cell)
        return Portfolio([*quick, *_branching(incumbent, cell, budget), corner], tight, [], corner)
    # Beyond the last radius, the terms of highest degree outweigh all the others.
    bits = 30 + 2 * joint_height([part.objective, *(fact.polynomial for fact in part.facts)])
    cells = [cell, _boxed(part, fmpq(2) ** 10), _boxed(part, fmpq(2) ** bits)]
    scouts = [min(_branching(incumbent, c, budget), key=lambda tree: tree.turn) for c in cells]
    return Portfolio(quick + tight, [], scouts)


def _boxed(part: Part, radius: fmpq) -> Cell:
    """The part's cell. Where the domain has no end, one is made up `radius` away."""
    ring, lows, highs = part.objective.context(), [], []
    for axis, x, (low, high) in zip(ring.gens(), part.inside, part.ends, strict=True):
        reach = radius * max(abs(x), ONE)
        lows.append(low or Side(x - reach, axis - x + reach))
        highs.append(high or Side(x + reach, x + reach - axis))
    cuts = tuple(fact for fact in part.facts if len(fact.slopes) > 1)
    return Cell(ring, tuple(lows), tuple(highs), cuts)


def _convex(incumbent: Incumbent, cell: Cell) -> list[Tree]:
    degree = incumbent.objective.total_degree()
    is_plain_corner = degree <= 1 and not cell.cuts and len(incumbent.facts) > 1
    squares = None if degree > 2 or is_plain_corner else completed_squares(incumbent.objective)
    if squares is None:
        return []

    def root() -> Node | None:
        if squares:
            incumbent.polish(cell, incumbent.start_in(cell))
        return convex_bound(incumbent, squares)

    return [Tree(root, 0)]


def _hinted(part: Part, cell: Cell, budget: Budget) -> list[Tree]:
    """A polynomial that was written as a sum of squares may need nothing more."""

    def root() -> Node | None:
        facts, size = [fact.polynomial for fact in part.facts], len(part.variables)
        terms: list[Term] = [((index,), None) for index in range(len(facts))]
        terms += [((), hint) for hint in part.hints]
        frame = Frame(cell.ring, [ZERO] * size, [ONE] * size)
        return solve_exactly(part.objective, frame, facts, terms, budget, shorten=False)

    return [Tree(root, 0)] if part.hints else []


def _corner(incumbent: Incumbent, cell: Cell) -> Tree:
    def root() -> Node:
        centre = cell.centred.origin
        try:
            if not incumbent.is_tried:
                incumbent.consider(cell, incumbent.start_in(cell))
            is_high = [x > middle for x, middle in zip(incumbent.point, centre, strict=True)]
            return corner_bound(incumbent.objective, cell, is_high)
        except TooLarge:  # a long monomial stays short only as seen from the origin
            incumbent.offer(cell.corner([middle > 0 for middle in centre]))
            return corner_bound(incumbent.objective, cell, [middle <= 0 for middle in centre])

    return Tree(root, _POLISH_SECONDS + 4 * len(incumbent.objective) * SECONDS_PER_TERM)


def _branching(incumbent: Incumbent, cell: Cell, budget: Budget) -> list[Tree]:
    shape = shape_for(incumbent.objective)
    trees = [Tree(partial(bernstein_root, cell, incumbent), cell_cost(shape, cell))]
    if len(shape) == 1:
        return trees
    maximal = maximal_monomials(exponents_of(incumbent.objective))
    cuts = [list(cut.slopes) for cut in cell.cuts]
    supports = [[axis] for axis in range(len(shape)) for _ in ("low", "high")] + cuts

    def relaxed(products: Products, squares: Squares | None, handicap: float = 1) -> Tree:
        def root() -> Node | None:
            blocks = squares.blocks() if squares else []
            relaxation = Relaxation(supports, products.listed(), blocks, maximal)
            return Relaxing(relaxation, incumbent, budget).node(cell)

        rows, sizes = (squares.rows, squares.sizes()) if squares else (0, [])
        shape = Shape(max(products.rows, rows), products.count, products.entries, sizes)
        return Tree(root, _POLISH_SECONDS + shape.first_cost, handicap)

    lean, rich = (Products(maximal, cuts, limit) for limit in _PRODUCT_ENTRIES)
    squares = Squares(maximal, cuts, 0)
    trees += [relaxed(lean, None), relaxed(lean, squares)]
    if rich.count > lean.count:
        trees += [relaxed(rich, None, 2), relaxed(rich, squares)]
    return trees + [relaxed(lean, Squares(maximal, cuts, k), 3 + k) for k in _EXTRA_DEGREES]
