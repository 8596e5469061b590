"""A polytope as a product of parts, each cut into simplices whose sides are facts. All exact."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from flint import fmpq, fmpq_mat

from certify.kernel.claims import Point, Polynomial
from certify.proving.proof.terms import content
from certify.proving.search.bernstein.simplices import Simplex
from certify.proving.search.linear import Linear
from certify.proving.search.terms import connected

MAX_VERTEX_TRIALS = 2_000  # small exact linear systems: a tenth of a second


@dataclass(frozen=True)
class Halves:
    form: Polynomial
    nonnegative: "Cover"
    nonpositive: "Cover"


Cover = Simplex | Halves


@dataclass(frozen=True)
class Part:
    """Variables that share constraints with each other and with no others."""

    variables: tuple[int, ...]
    cover: Cover

    def degree_of(self, polynomial: Polynomial) -> int:
        return max((sum(int(k[v]) for v in self.variables) for k in polynomial.monoms()), default=0)


def simplices_of(cover: Cover) -> Iterator[Simplex]:
    if isinstance(cover, Simplex):
        yield cover
    else:
        yield from simplices_of(cover.nonnegative)
        yield from simplices_of(cover.nonpositive)


def parts_of(free: Iterable[int], facts: Sequence[Linear]) -> list[Part] | None:
    """The parts of a polytope, if each is an interval, a polygon or a simplex."""
    groups = connected([*([variable] for variable in free), *(fact.slopes for fact in facts)])
    parts = []
    for variables in sorted(set(groups.values())):
        own = [fact for fact in facts if min(fact.slopes) in variables]
        if comb(len(own), len(variables)) > MAX_VERTEX_TRIALS:
            return None
        cover = _cover(variables, own, _vertices(variables, own))
        if cover is None:
            return None
        parts.append(Part(variables, cover))
    return parts


def _value(fact: Linear, variables: Sequence[int], point: Point) -> fmpq:
    return fact.at(dict(zip(variables, point, strict=True)))


def _vertices(variables: Sequence[int], facts: Sequence[Linear]) -> list[Point]:
    found = set()
    for tight in combinations(facts, len(variables)):
        slopes = fmpq_mat([[fact.slopes.get(v, 0) for v in variables] for fact in tight])
        if slopes.det():
            found.add(tuple(slopes.solve(fmpq_mat([[-f.constant] for f in tight])).entries()))
    return sorted(v for v in found if all(_value(fact, variables, v) >= 0 for fact in facts))


def _cover(
    variables: Sequence[int], facts: Sequence[Linear], vertices: Sequence[Point]
) -> Cover | None:
    if len(vertices) == len(variables) + 1:
        return _simplex(variables, facts, vertices)
    if len(variables) != 2 or len(vertices) < 3:
        return None
    x, y = (facts[0].polynomial.context().gen(variable) for variable in variables)

    def length(ends: tuple[Point, Point]) -> fmpq:
        return sum(((a - b) ** 2 for a, b in zip(*ends, strict=True)), fmpq(0))

    for (a, b), (c, d) in sorted(combinations(vertices, 2), key=length):
        form = (x - a) * (d - b) - (y - b) * (c - a)
        form /= content(form.coeffs())
        cuts = Linear.of(form), Linear.of(-form)
        sides = [[v for v in vertices if _value(cut, variables, v) >= 0] for cut in cuts]
        if min(map(len, sides)) > 2:
            first = _cover(variables, [*facts, cuts[0]], sides[0])
            second = _cover(variables, [*facts, cuts[1]], sides[1])
            return Halves(form, first, second) if first and second else None
    return None


def _simplex(
    variables: Sequence[int], facts: Sequence[Linear], vertices: Sequence[Point]
) -> Simplex | None:
    sides = {}
    for fact in facts:
        values = [_value(fact, variables, vertex) for vertex in vertices]
        if sum(map(bool, values)) == 1:
            sides[values.index(max(values))] = fact.polynomial, max(values)
    if len(sides) < len(vertices):
        return None
    own, heights = zip(*(sides[k] for k in range(len(vertices))), strict=True)
    return Simplex(tuple(variables), tuple(vertices), own, heights)
