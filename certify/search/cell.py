"""A box, cut by further linear facts, and the coordinates in which it is well scaled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq, fmpq_mpoly_ctx

from certify.kernel.claims import Polynomial, Ring
from certify.search.linear import Linear, substitute
from certify.search.rationals import ONE, ZERO, largest


@dataclass(frozen=True)
class Side:
    """`fact` is `slope` times the distance from `value`, measured into the cell."""

    value: fmpq
    fact: Polynomial
    slope: fmpq = ONE
    is_implied: bool = False


@dataclass(frozen=True)
class Frame:
    """Local coordinates u, with x[variables[i]] = origin[i] + steps[i]·u[i]."""

    ring: Ring
    variables: tuple[int, ...]
    origin: Sequence[fmpq]
    steps: Sequence[fmpq]

    @cached_property
    def local_ring(self) -> Ring:
        return fmpq_mpoly_ctx.get(("u", len(self.variables)), "deglex")

    @cached_property
    def _images(self) -> list[Polynomial]:
        images = [self.local_ring.constant(0)] * self.ring.nvars()
        for axis, variable in enumerate(self.variables):
            images[variable] = self.local_ring.gen(axis) * self.steps[axis] + self.origin[axis]
        return images

    @cached_property
    def _inverse(self) -> list[Polynomial]:
        axes = zip(self.variables, self.origin, self.steps, strict=True)
        return [(self.ring.gen(variable) - start) / step for variable, start, step in axes]

    def local(self, polynomial: Polynomial) -> Polynomial:
        return substitute(polynomial, self._images, self.local_ring)

    def lift(self, local: Polynomial) -> Polynomial:
        return local.compose(*self._inverse, ctx=self.ring)

    def row(self, fact: Linear) -> tuple[list[float], fmpq]:
        """A fact's local constant and slopes, divided by the largest of them; and that divisor."""
        slopes = [fact.slopes.get(variable, ZERO) for variable in self.variables]
        constant = sum(
            (a * x for a, x in zip(slopes, self.origin, strict=True) if a), fact.constant
        )
        entries = [constant, *(a and a * step for a, step in zip(slopes, self.steps, strict=True))]
        unit = largest(entries)
        return [float(entry / unit) if entry else 0.0 for entry in entries], unit


@dataclass(frozen=True)
class Cell:
    ring: Ring
    variables: tuple[int, ...]
    lows: tuple[Side, ...]
    highs: tuple[Side, ...]
    cuts: tuple[Linear, ...]

    @cached_property
    def widths(self) -> list[fmpq]:
        return [high.value - low.value for low, high in zip(self.lows, self.highs, strict=True)]

    @cached_property
    def sides(self) -> list[Side]:
        """Low and high for the first axis, then for the second, and so on."""
        return [side for pair in zip(self.lows, self.highs, strict=True) for side in pair]

    @property
    def facts(self) -> list[Polynomial]:
        return [side.fact for side in self.sides] + [cut.polynomial for cut in self.cuts]

    @cached_property
    def linear_facts(self) -> list[Linear]:
        return [*(Linear.of(side.fact) for side in self.sides), *self.cuts]

    @cached_property
    def centred(self) -> Frame:
        """The frame in which the box is [-1, 1] on every axis."""
        radii = [width / 2 for width in self.widths]
        centre = [low.value + radius for low, radius in zip(self.lows, radii, strict=True)]
        return Frame(self.ring, self.variables, centre, radii)

    def from_corner(self, high_axes: Sequence[bool]) -> Frame:
        """The frame in which the box is [0, 1] on every axis, and this corner is the origin."""
        corner = [self.sides[2 * axis + high].value for axis, high in enumerate(high_axes)]
        steps = [
            -width if high else width for width, high in zip(self.widths, high_axes, strict=True)
        ]
        return Frame(self.ring, self.variables, corner, steps)

    def split(self, axis: int, at: fmpq) -> tuple[Polynomial, "Cell", "Cell"]:
        """The form x - at, with the part where it is non-negative and then the other."""
        form = self.ring.gen(self.variables[axis]) - at
        lows = (*self.lows[:axis], Side(at, form), *self.lows[axis + 1 :])
        highs = (*self.highs[:axis], Side(at, -form), *self.highs[axis + 1 :])
        return form, replace(self, lows=lows), replace(self, highs=highs)

    def range_of(self, fact: Linear) -> tuple[fmpq, fmpq]:
        """The least and greatest values on the box."""
        least = greatest = fact.constant
        for variable, low, high in zip(self.variables, self.lows, self.highs, strict=True):
            if slope := fact.slopes.get(variable):
                least += slope * (low if slope > 0 else high).value
                greatest += slope * (high if slope > 0 else low).value
        return least, greatest
