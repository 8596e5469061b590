"""A quick exact bound for any polynomial on a box, with about one term for each monomial.

From a corner the box is [0, 1]^n, where -t·m = (1 - t)·m - m. So each negative monomial is handed
down to one that divides it, and what reaches the constant is the bound. It wins where the optimum
is a corner, and it absorbs what is left over when a floating-point solution is rounded.
"""

from collections.abc import Sequence
from operator import attrgetter

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.limits import NARROW
from certify.proving.proof.terms import Term, identity_from, multiplied_out
from certify.proving.search import absorption
from certify.proving.search.cell import Cell, Frame
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.linear import Linear, SubstitutionTooLarge
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import ONE
from certify.proving.search.terms import terms_of
from certify.proving.search.tree import SECONDS_PER_TERM, Leaf, Tree

_TERMS_PER_MONOMIAL = 4  # about how much a polynomial grows when it is moved to a corner
_LOW_DEGREE = 4  # it then grows at most 16 times


class Corner(Method):
    is_fallback = True
    delay = 2 * POLISH_SECONDS  # where Bernstein or squares cost less, their bound is better too

    def trees(self) -> list[Tree]:
        if self.problem.objective.total_degree() <= 1 and not self.problem.cuts:
            return [Tree(self._linear, 0)]
        terms = _TERMS_PER_MONOMIAL * len(self.problem.objective)
        return [Tree(self._leaf, POLISH_SECONDS + terms * SECONDS_PER_TERM)]

    def _linear(self) -> Leaf:
        objective, cell = self.problem.objective, self.problem.cell
        slopes = Linear.of(objective).slopes
        is_high = [slopes.get(axis, 0) < 0 for axis in range(len(cell.lows))]
        self.incumbent.offer(cell.corner(is_high))
        return absorbed(objective, [], cell, is_high)

    def _leaf(self) -> Leaf:
        objective, cell, incumbent = self.problem.objective, self.problem.cell, self.incumbent
        centre = cell.centred.origin
        try:
            if not incumbent.is_tried and self.budget.remaining():
                incumbent.consider(cell, incumbent.start_in(cell))
            is_high = [x > middle for x, middle in zip(incumbent.point, centre, strict=True)]
            # Under constraints on integers, the best point's corner may be a poor place to start.
            corners = [is_high, []] if self.problem.discrete else [is_high]
            return max((absorbed(objective, [], cell, c) for c in corners), key=attrgetter("lower"))
        except SubstitutionTooLarge:  # a long monomial stays short only as seen from the origin
            incumbent.offer(cell.corner([middle > 0 for middle in centre]))
            return absorbed(objective, [], cell, [middle <= 0 for middle in centre])


def absorbed(
    objective: Polynomial, terms: list[Term], cell: Cell, high_axes: Sequence[bool] = ()
) -> Leaf:
    """The bound that these terms prove, once what they leave of the objective is paid for."""
    lower, mending = absorb(objective - multiplied_out(terms, cell.ring), cell, high_axes)
    return Leaf(lower, identity_from([*terms, *mending]))


def absorb(
    polynomial: Polynomial, cell: Cell, high_axes: Sequence[bool] = ()
) -> tuple[fmpq, list[Term]]:
    """A bound, and products of the cell's sides that add up to polynomial - bound."""
    high_axes = high_axes or [False] * len(cell.lows)
    turned = {axis for axis, is_high in enumerate(high_axes) if is_high}
    # FLINT's substitution keeps a long monomial short at the origin, and refuses what is too large.
    if is_shifted := len(high_axes) <= NARROW or polynomial.total_degree() > _LOW_DEGREE:
        frame = Frame(cell.ring, cell.corner(high_axes), [ONE] * len(high_axes))
        polynomial = frame.local(polynomial)
    sides = dict(enumerate(cell.sides))
    found = absorption.absorb(terms_of(polynomial), sides, turned, is_shifted)
    assert found is not None
    return found[0], [(w, [sides[k].fact for k in product]) for product, w in found[1].items()]
