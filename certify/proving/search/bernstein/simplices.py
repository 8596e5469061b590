"""Simplices whose sides are facts, and polynomials written in those facts. All exact.

Fact k over its height is barycentric coordinate k. So a polynomial that is homogeneous in each
simplex's facts, with no negative coefficient, is a Handelman identity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

from flint import fmpq

from certify.kernel.claims import Point, Polynomial, Ring
from certify.kernel.proofs import term_ring
from certify.proving.proof.terms import content
from certify.proving.search.bernstein.basis import Basis, Move
from certify.proving.search.rationals import ZERO


@dataclass(eq=False)
class Simplex:
    """Fact k is zero at every vertex but the k-th, and `heights[k]` there."""

    variables: tuple[int, ...]
    vertices: tuple[Point, ...]
    facts: tuple[Polynomial, ...]
    heights: tuple[fmpq, ...]
    origin: tuple["Simplex", Move] | None = None
    blend: tuple[fmpq, fmpq] = (ZERO, ZERO)
    """The fact that the move replaced, as a sum of those at its kept and its moved vertex."""
    _parts: dict[Move, "Simplex"] = field(default_factory=dict)

    def point(self, shares: Sequence[fmpq]) -> Point:
        used = [
            (share, vertex) for share, vertex in zip(shares, self.vertices, strict=True) if share
        ]
        axes = range(len(self.variables))
        return tuple(sum([share * vertex[axis] for share, vertex in used], ZERO) for axis in axes)

    def part(self, move: Move) -> "Simplex":
        """What is left after the move. The side opposite the kept vertex is new."""
        if move not in self._parts:
            kept, moved, share = move.kept, move.moved, move.share
            vertices, facts, heights = list(self.vertices), list(self.facts), list(self.heights)
            ends = zip(vertices[kept], vertices[moved], strict=True)
            vertices[moved] = tuple(x + (y - x) * share for x, y in ends)
            form = facts[kept] - facts[moved] * (
                ratio := heights[kept] / heights[moved] * (1 / share - 1)
            )
            scale = content(form.coeffs())
            facts[kept], heights[kept] = form / scale, heights[kept] / scale
            heights[moved] *= share
            self._parts[move] = Simplex(
                self.variables,
                tuple(vertices),
                tuple(facts),
                tuple(heights),
                (self, move),
                (scale, ratio),
            )
        return self._parts[move]


@dataclass(frozen=True, eq=False)
class SimplexProduct:
    """With a degree on each simplex. `ring` has one variable for each of `facts`."""

    simplices: Sequence[Simplex]
    bases: Sequence[Basis]

    @cached_property
    def facts(self) -> tuple[Polynomial, ...]:
        return tuple(fact for simplex in self.simplices for fact in simplex.facts)

    @property
    def ring(self) -> Ring:
        return term_ring(len(self.facts))

    @cached_property
    def _shares(self) -> list[list[Polynomial]]:
        symbols = iter(self.ring.gens())
        return [[next(symbols) / height for height in each.heights] for each in self.simplices]

    @cached_property
    def one(self) -> Polynomial:
        """The constant 1, in the facts."""
        pairs = zip(self._shares, self.bases, strict=True)
        return prod((sum(own) ** each.degree for own, each in pairs), start=self.ring.constant(1))

    @cached_property
    def _images(self) -> list[Polynomial]:
        return [
            sum(map(Polynomial.__mul__, shares, row), self.ring.constant(0))
            for shares, simplex in zip(self._shares, self.simplices, strict=True)
            for row in ([1] * len(shares), *zip(*simplex.vertices, strict=True))
        ]

    def homogeneous(self, polynomial: Polynomial) -> Polynomial:
        """In the variables (1, x...) of each simplex, and so the same for all its parts."""

        def padded(powers: tuple[int, ...]) -> list[int]:
            row = []
            for simplex, basis in zip(self.simplices, self.bases, strict=True):
                own = [powers[variable] for variable in simplex.variables]
                row += [basis.degree - sum(own), *own]
            return row

        return self.ring.from_dict({tuple(padded(k)): c for k, c in polynomial.terms()})

    def in_facts(self, homogeneous: Polynomial) -> Polynomial:
        return homogeneous.compose(*self._images, ctx=self.ring)

    @cached_property
    def _weights(self) -> list[fmpq]:
        return self.one.coeffs()

    def coefficients(self, in_facts: Polynomial) -> list[fmpq]:
        """Bernstein's, as a flattened tensor."""
        shift = 0
        while len(in_facts) < len(self.one):  # FLINT leaves out zeros, so move away from them
            in_facts, shift = in_facts + self.one * (shift + 7), 2 * shift + 7
        ratios = map(fmpq.__truediv__, in_facts.coeffs(), self._weights)
        return [ratio - shift for ratio in ratios] if shift else list(ratios)

    def part(self, axis: int, move: Move) -> "SimplexProduct":
        simplices = list(self.simplices)
        simplices[axis] = simplices[axis].part(move)
        return SimplexProduct(simplices, self.bases)

    def in_part(self, in_facts: Polynomial, axis: int, move: Move) -> Polynomial:
        """The same polynomial in a part's facts: the fact that goes is a sum of two of those."""
        first = sum([len(simplex.facts) for simplex in self.simplices[:axis]])
        going, staying = map(in_facts.context().gen, (first + move.kept, first + move.moved))
        scale, ratio = self.simplices[axis].part(move).blend
        image = going * scale + staying * ratio
        # Horner's rule, which for one variable is three times as fast as `compose`.
        remainders = []
        for _ in range(self.bases[axis].degree):
            in_facts, remainder = divmod(in_facts, going)
            remainders.append(remainder)
        for remainder in reversed(remainders):
            in_facts = in_facts * image + remainder
        return in_facts
