"""A box, cut by further facts, and the coordinates in which it is well scaled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial, Ring
from certify.proving.search.linear import Linear, substitute
from certify.proving.search.points.system import to_float
from certify.proving.search.rationals import ONE, largest
from certify.proving.search.solvers.lp import Floats


class Side(NamedTuple):
    """`fact` is `slope` times the distance from `value`, measured into the cell."""

    value: fmpq
    fact: Polynomial
    slope: fmpq = ONE
    is_implied: bool = False

    @classmethod
    def of(cls, fact: Linear, is_implied: bool = False) -> "Side":
        [slope] = fact.slopes.values()
        return cls(-fact.constant / slope, fact.polynomial, abs(slope), is_implied)


@dataclass(frozen=True)
class Frame:
    """Local coordinates u, with x[i] = origin[i] + steps[i]·u[i]. They reuse the ring of x."""

    ring: Ring
    origin: Sequence[fmpq]
    steps: Sequence[fmpq]

    @cached_property
    def _images(self) -> list[Polynomial]:
        return [
            u * step + x
            for u, x, step in zip(self.ring.gens(), self.origin, self.steps, strict=True)
        ]

    @cached_property
    def coordinates(self) -> list[Polynomial]:
        """Each u, in terms of x."""
        return [
            (u - x) / step
            for u, x, step in zip(self.ring.gens(), self.origin, self.steps, strict=True)
        ]

    @cached_property
    def floats(self) -> tuple[Floats, Floats]:
        """The origin and the steps."""
        return np.array(list(map(to_float, self.origin))), np.array(list(map(to_float, self.steps)))

    def local(self, polynomial: Polynomial) -> Polynomial:
        return substitute(polynomial, self._images)

    def lift(self, local: Polynomial) -> Polynomial:
        return local.compose(*self.coordinates, ctx=self.ring)

    def coefficients(self, fact: Linear) -> list[fmpq]:
        """A linear fact's local constant and slopes, more quickly than by `local`."""
        return [fact.at(self.origin), *(a * self.steps[axis] for axis, a in fact.slopes.items())]

    def rows(self, facts: Sequence[Linear]) -> tuple[Floats, list[fmpq]]:
        """Each fact's local constant and slopes, divided by the largest; and those divisors."""
        rows, units = np.zeros((len(facts), 1 + len(self.steps))), []
        for row, fact in zip(rows, facts, strict=True):
            units.append(largest(entries := self.coefficients(fact)))
            row[[0, *(1 + axis for axis in fact.slopes)]] = [float(x / units[-1]) for x in entries]
        return rows, units


@dataclass(frozen=True)
class Cell:
    ring: Ring
    lows: tuple[Side, ...]
    highs: tuple[Side, ...]
    cuts: Sequence[Linear] = ()

    @cached_property
    def widths(self) -> list[fmpq]:
        return [high.value - low.value for low, high in zip(self.lows, self.highs, strict=True)]

    @cached_property
    def sides(self) -> list[Side]:
        """Low and high for the first axis, then for the second, and so on."""
        return [side for pair in zip(self.lows, self.highs, strict=True) for side in pair]

    @cached_property
    def reaches(self) -> list[float]:
        """The greatest value that each side's fact takes in the box."""
        return [to_float(side.slope * self.widths[k // 2]) for k, side in enumerate(self.sides)]

    @cached_property
    def facts(self) -> list[Polynomial]:
        return [side.fact for side in self.sides] + [cut.polynomial for cut in self.cuts]

    @cached_property
    def centred(self) -> Frame:
        """The frame in which the box is [-1, 1] on every axis."""
        radii = [width / 2 for width in self.widths]
        centre = [low.value + radius for low, radius in zip(self.lows, radii, strict=True)]
        return Frame(self.ring, centre, radii)

    def holds(self, point: Sequence[fmpq]) -> bool:
        """Whether the box does; the cuts are not asked."""
        return all(
            a.value <= x <= b.value for a, x, b in zip(self.lows, point, self.highs, strict=True)
        )

    def corner(self, high_axes: Sequence[bool]) -> list[fmpq]:
        return [self.sides[2 * axis + high].value for axis, high in enumerate(high_axes)]

    def from_corner(self, high_axes: Sequence[bool] = ()) -> Frame:
        """The frame in which the box is [0, 1] on every axis, and this corner is the origin."""
        high_axes = high_axes or [False] * len(self.lows)
        steps = [
            -width if high else width for width, high in zip(self.widths, high_axes, strict=True)
        ]
        return Frame(self.ring, self.corner(high_axes), steps)

    def split(self, axis: int, at: fmpq) -> tuple[Polynomial, "Cell", "Cell"]:
        """The form x - at, with the part where it is non-negative and then the other."""
        form = self.ring.gen(axis) - at
        above, below = Side(at, form), Side(at, -form)
        return form, self.with_side(axis, 1, above), self.with_side(axis, -1, below)

    def with_side(self, axis: int, sign: int, side: Side) -> "Cell":
        """The sign is 1 for a low side and -1 for a high one."""
        old = self.lows if sign > 0 else self.highs
        new = (*old[:axis], side, *old[axis + 1 :])
        lows, highs = (new, self.highs) if sign > 0 else (self.lows, new)
        return Cell(self.ring, lows, highs, self.cuts)

    def range_of(self, fact: Linear) -> tuple[fmpq, fmpq]:
        """The least and greatest values on the box."""
        least = greatest = fact.constant
        for axis, slope in fact.slopes.items():
            ends = slope * self.lows[axis].value, slope * self.highs[axis].value
            least, greatest = least + min(ends), greatest + max(ends)
        return least, greatest
