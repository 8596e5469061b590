"""Curves in the domain on which the objective falls without bound. The kernel checks each one."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod

from flint import fmpq, fmpq_poly

from certify.kernel.claims import Claim, Definition, Point, Polynomial, Rejected
from certify.kernel.formulas import read_claim
from certify.kernel.limits import total
from certify.kernel.points import check_unbounded
from certify.proving.search.absorption import coefficients_in
from certify.proving.search.budget import Budget
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.rationals import ONE, ZERO, largest, simplest_near
from certify.proving.search.solvers.polyhedron import Polyhedron
from certify.proving.search.terms import degree_of, terms_of

Ratio = tuple[fmpq_poly, fmpq_poly]
"""A function of s, in lowest terms, whose denominator has a positive leading coefficient."""

_MOST_CURVES = 3000  # of those that are only guessed: about a third of a second
_HIGHEST_DEGREE = 60
_S, _UNIT = fmpq_poly([0, 1]), fmpq_poly([1])


def is_unbounded(claim: Claim, objective: Polynomial, near: Point, budget: Budget) -> bool:
    """`near` is the best point found, which has most likely run off in the right direction."""
    if objective.total_degree() > _HIGHEST_DEGREE:
        return False
    reading, count = read_claim(claim), len(claim.variables)
    region = FeasibleSet(reading.hypotheses, claim.ring.nvars())
    equalities = [
        p
        for p, sign in reading.hypotheses
        if sign == "=" and max(p.degrees()[count:], default=0) <= 0
    ]
    guesses = islice(_guesses(region, near[:count]), _MOST_CURVES // (1 + count // 10))
    for source in (_rays(claim, objective, region, near[:count], budget), guesses):
        for curve in source:
            if not budget.remaining():
                return False
            if _passes(claim, objective, _completed(claim, equalities, list(curve))):
                return True
    return False


def _passes(claim: Claim, objective: Polynomial, curve: list[Ratio] | None) -> bool:
    if curve is None:
        return False
    top, bottom = _along(objective, curve)
    if top.degree() <= bottom.degree() or top.leading_coefficient() > 0:
        return False
    common = _UNIT
    for _, denominator in curve:
        common = common * denominator // common.gcd(denominator)
    try:
        check_unbounded(claim, -objective, [a * (common // b) for a, b in curve], common)
    except Rejected:
        return False
    return True


def _rays(
    claim: Claim, objective: Polynomial, region: FeasibleSet, near: Point, budget: Budget
) -> Iterator[Sequence[Ratio]]:
    """From the point: straight on, and downhill as steeply as the linear constraints allow."""
    ring, size = claim.ring, largest(near)
    gens, origin = ring.gens()[: len(near)], (0,) * ring.nvars()

    def ray(direction: Sequence[fmpq]) -> list[Ratio]:
        whole = prod({step.q for step in direction})
        return [(x + _S * step * whole, _UNIT) for x, step in zip(near, direction, strict=True)]

    for k in (4, 100):
        yield ray([simplest_near(x / size, fmpq(1, k)) for x in near])
    cone = [side for x in gens for side in (1 - x, 1 + x)]
    for p, sign in region.facts:
        if p.total_degree() == 1 and sign != "!=":
            cone += [p - p[origin], *[p[origin] - p] * (sign == "=")]
    there = (*near, *map(fmpq, origin[len(near) :]))
    for slopes in ([objective.derivative(i)(*there) for i in range(len(near))], [-x for x in near]):
        goal = total([x * slope for x, slope in zip(gens, slopes, strict=True)], ring)
        if found := Polyhedron(cone, budget).minimum(goal):
            yield ray(found.point[: len(near)])


def _guesses(region: FeasibleSet, near: Point) -> Iterator[Sequence[Ratio]]:
    """Each variable stays, grows as a power of s or nears a number. Few move at first."""
    choices = []
    for axis, x in enumerate(near):
        ends = [sides[axis] for sides in (region.lows, region.highs) if axis in sides]
        strict = (t for t in region.terms if degree_of(t) == 1 and set(t) <= {(), (axis,)})
        ends += [-terms.get((), ZERO) / terms[axis,] for terms in strict]
        poles = [*(simplest_near(x, fmpq(1, k)) for k in (1000, 5)), ZERO, *ends]
        signs = [
            sign for sign, sides in ((1, region.highs), (-1, region.lows)) if axis not in sides
        ]
        moves = [(fmpq_poly([c]), _UNIT) for c in (x, ONE, *poles, -ONE)]
        for k in (1, 2, 6):
            moves += [(_S**k * sign, _UNIT) for sign in signs]
            moves += [(_S**k * pole + sign, _S**k) for pole in poles for sign in (1, -1)]
        choices.append(list({str(move): move for move in moves}.values()))
    for axis, own in enumerate(choices):
        for move in own[1:]:
            yield [move if i == axis else each[0] for i, each in enumerate(choices)]
    yield from ([each[min(k, len(each) - 1)] for each in choices] for k in range(1, 12))
    for width in range(2, max(map(len, choices), default=0) + 1):
        for picks in product(*(range(min(width, len(each))) for each in choices)):
            if width - 1 in picks:
                yield [each[pick] for each, pick in zip(choices, picks, strict=True)]


def _completed(
    claim: Claim, equalities: list[Polynomial], curve: list[Ratio]
) -> list[Ratio] | None:
    """With each broken equality solved for a variable, and with the defined names."""
    held: set[int] = set()
    for equality in equalities:
        degrees = equality.degrees()
        free = [i for i, k in enumerate(degrees) if k == 1 and i not in held]
        held.update(i for i, k in enumerate(degrees) if k > 0)
        if _along(equality, curve)[0]:
            if not free:
                return None
            (a, b), (c, d) = (_along(p, curve) for p in coefficients_in(equality, free[-1]))
            if not c:
                return None
            curve[free[-1]] = _ratio(-a * d, b * c)
    for definition in claim.definitions:
        if (value := _defined(definition, curve)) is None:
            return None
        curve.append(value)
    return curve


def _defined(definition: Definition, curve: list[Ratio]) -> Ratio | None:
    values = [_along(argument, curve) for argument in definition.arguments]
    (a, b), (c, d) = values[0], values[-1]
    match definition.operator:
        case "/":
            return _ratio(a * d, b * c) if c else None
        case "abs":
            return (a if a.leading_coefficient() >= 0 else -a), b
        case "root":
            top, bottom = (_root(p, definition.index) for p in (a, b))
            return None if top is None or bottom is None else (top, bottom)
    is_first_larger = (a * d - c * b).leading_coefficient() >= 0
    return values[0] if is_first_larger == (definition.operator == "max") else values[1]


def _root(power: fmpq_poly, index: int) -> fmpq_poly | None:
    if not power:
        return power
    leading, factors = power.leading_coefficient(), power.factor_squarefree()[1]
    size = fmpq(abs(leading.p).root(index), leading.q.root(index)) * (1 if leading > 0 else -1)
    monic = ((f / f.leading_coefficient()) ** (k // index) for f, k in factors)
    root = prod(monic, start=_UNIT * size)
    return root if root**index == power else None


def _along(polynomial: Polynomial, curve: Sequence[Ratio]) -> Ratio:
    top, bottom = fmpq_poly([]), _UNIT
    for monomial, coefficient in terms_of(polynomial).items():
        a, b = _UNIT * coefficient, _UNIT
        for axis in monomial:
            a, b = a * curve[axis][0], b * curve[axis][1]
        top, bottom = (top + a, b) if b == bottom else _ratio(top * b + a * bottom, bottom * b)
    return _ratio(top, bottom)


def _ratio(top: fmpq_poly, bottom: fmpq_poly) -> Ratio:
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top // common, bottom // common
