"""Points of a claim's domain: witnesses, counterexamples, and curves that leave for infinity."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from operator import eq, ge, gt, ne

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz

from certify.kernel import limits
from certify.kernel.claims import (
    Claim,
    Fact,
    Point,
    Polynomial,
    Rejected,
    Sign,
    Unreadable,
    check_lists,
    check_ring,
    shown,
    sparse_terms,
)
from certify.kernel.formulas import Meaning, Reading, read_claim
from certify.kernel.limits import (
    NARROW,
    Room,
    degree_of,
    expand,
    height,
    product_of,
    size_of,
    spend,
)
from certify.kernel.proofs import term_ring


@dataclass(frozen=True)
class Enclosure:
    """Some point that differs from `centre` only in the `free` positions, by at most `radius`."""

    centre: Point
    free: tuple[int, ...]
    radius: fmpq

    def __post_init__(self) -> None:
        check_lists("enclosure", self.centre, self.free)
        inside = set(self.free) & set(range(len(self.centre)))
        if not len(self.free) == len(inside) <= limits.MAX_FREE:
            raise Unreadable("enclosure", f"expected at most {limits.MAX_FREE} different variables")
        if type(self.radius) is not fmpq or self.radius < 0:
            raise Unreadable("enclosure", "the radius must be an exact number, and not negative")


Witness = Point | Enclosure
_COMPARISONS = {">=": ge, ">": gt, "=": eq, "!=": ne}


def has_sign(value: fmpq, sign: Sign) -> bool:
    return bool(_COMPARISONS[sign](value, 0))


def _evaluator(point: Point, place: str) -> Callable[[Polynomial], fmpq]:
    """The point is looked over once, however many polynomials follow."""
    check_lists(place, point)
    if not set(map(type, point)) <= {fmpq, fmpz, int}:
        raise Unreadable(place, "expected exact numbers")
    heights = [2 * fmpq(x).height_bits() for x in point]
    highest = max(heights, default=0)

    def value(p: Polynomial) -> fmpq:
        ring = p.context()
        if len(point) != ring.nvars():
            raise Unreadable(place, "expected one number for each variable")
        if len(p) * int(p.total_degree()) * highest > 2**12:  # or it takes little more than p does
            bits = sum([int(k) * h for k, h in zip(p.degrees(), heights, strict=True)])
            Room(ring, height(p.coeffs()) + bits, 0, place).allow(len(p))
        if len(point) <= NARROW * len(p):
            return p(*point)
        return sum([c * prod([point[i] ** k for i, k in m]) for m, c in sparse_terms(p)], fmpq(0))

    return value


def value_at(polynomial: Polynomial, point: Point, place: str = "point") -> fmpq:
    return _evaluator(point, place)(polynomial)


def check_feasible(facts: Iterable[Fact], point: Point, place: str) -> None:
    value = _evaluator(point, place)
    for polynomial, sign in facts:
        if not has_sign(value(polynomial), sign):
            raise Rejected(place, f"the point breaks {shown(polynomial)} {sign} 0")


def domain_of(reading: Reading) -> list[Fact]:
    """What holds at exactly those points where the hypotheses do and the formulas are defined."""
    meanings = [reading.meanings[position] for position in sorted(reading.used)]
    conditions = [meaning.condition for meaning in meanings if meaning.condition]
    return [*reading.hypotheses, *conditions, *(f for meaning in meanings for f in meaning.facts)]


def check_witness(claim: Claim, witness: Witness, also: Sequence[Fact] = ()) -> None:
    """Raise `Rejected` unless the witness is, or encloses, a point of the domain and `also`."""
    check_in_domain(read_claim(claim), witness, also)


def negation_of(goal: Fact) -> Fact:
    p, sign = goal
    return Fact(p, "=") if sign == "!=" else Fact(-p, ">" if sign == ">=" else ">=")


def check_counterexample(
    claim: Claim,
    witness: Witness,
    conclusion: int = 0,
    factorings: Iterable[tuple[Polynomial, Polynomial]] = (),
) -> None:
    """A strict goal also fails where the first of two factors vanishes.

    Unlike the zero of a square, that can be enclosed. The pairs are asked for only if needed.
    """
    reading = read_claim(claim)
    p, sign = goal = reading.goals[conclusion]
    try:
        return check_in_domain(reading, witness, [negation_of(goal)])
    except Rejected:
        for factor, rest in factorings if sign in (">", "!=") else ():
            check_ring(reading.ring, "factors", factor, rest)
            if product_of([(factor, 1), (rest, 1)], reading.ring, "factors") == p:
                with suppress(Rejected):
                    return check_in_domain(reading, witness, [Fact(factor, "=")])
        raise


def check_in_domain(reading: Reading, witness: Witness, also: Sequence[Fact] = ()) -> None:
    if type(witness) is not Enclosure:
        check_lists("witness", witness)
    centre, free = (
        (witness.centre, witness.free) if isinstance(witness, Enclosure) else (witness, ())
    )
    value = _evaluator(centre, "witness")
    value(reading.ring.constant(0))  # it is a point, constraints or not
    if any(i in free or fmpq(centre[i]).q != 1 for i in reading.integers):
        raise Rejected("witness", "an integer variable has no whole value")
    if not isinstance(witness, Enclosure):
        return check_feasible([*domain_of(reading), *also], centre, "witness")
    meanings = list(reading.meanings)
    for position in reading.used:
        _, *others = meanings[position].facts
        if len(others) > 1:  # abs, min or max: their equality is the product of the next two facts
            smaller = min(others[0].polynomial, others[1].polynomial, key=lambda p: abs(value(p)))
            meanings[position] = Meaning(None, (Fact(smaller, "="), *others))
    return check_enclosure([*domain_of(reading._replace(meanings=tuple(meanings))), *also], witness)


def range_over(polynomial: Polynomial, witness: Witness) -> tuple[fmpq, fmpq]:
    """Bounds below and above on the polynomial's value at the witness."""
    if not isinstance(witness, Enclosure):
        return (value := value_at(polynomial, witness)), value
    value, spread, _ = _spreads(_centring(witness)(polynomial), witness.radius)
    return value - spread, value + spread


def _centring(box: Enclosure) -> Callable[[Polynomial], Polynomial]:
    """Writes a polynomial in the free variables' distances from the centre."""
    ring, value = term_ring(len(box.free)), _evaluator(box.centre, "enclosure")
    steps = dict(zip(box.free, ring.gens(), strict=True))
    images = [ring.constant(x) + steps.get(i, 0) for i, x in enumerate(box.centre)]

    def centred(p: Polynomial) -> Polynomial:
        value(p.context().constant(0))  # the centre is a point of its ring
        return expand(p, images, ring, "enclosure")

    return centred


def _spreads(centred: Polynomial, radius: fmpq) -> tuple[fmpq, fmpq, fmpq]:
    """The constant term, a bound on all the others, and a bound on those that are not linear."""
    top = degree_of([centred])
    bits = height(centred.coeffs()) + top * radius.height_bits()
    Room(centred.context(), bits, top, "enclosure").allow(len(centred))
    value = linear = rest = fmpq(0)
    for monomial, c in sparse_terms(centred):
        if (degree := sum([k for _, k in monomial])) > 1:
            rest += abs(c) * radius**degree
        elif degree:
            linear += abs(c) * radius
        else:
            value = c
    return value, linear + rest, rest


def check_enclosure(facts: Sequence[Fact], box: Enclosure) -> None:
    """The equations F(h) = F(0) + Jh + R(h) = 0 have a solution with |h| <= radius.

    That is a fixed point of h -> -J⁻¹(F(0) + R(h)), and Brouwer's theorem gives one if this map
    takes the box into itself. The other facts must hold on the whole box.
    """
    centred, equations, values, rests = _centring(box), [], [], []
    left = limits.MAX_KEPT_BITS
    for source, sign in facts:
        value, spread, rest = _spreads(p := centred(source), box.radius)
        low, high = value - spread, value + spread
        if (low > 0 and sign != "=") or (high < 0 and sign == "!=") or (low == 0 and sign == ">="):
            continue
        if sign in (">", "!=") or high < 0 or low > 0:
            raise Rejected("witness", f"the enclosure may break {shown(source)} {sign} 0")
        if not (p.is_zero() or p in equations or -p in equations):
            left = spend(left, size_of(p) + 2 * rest.height_bits(), "enclosure")
            equations.append(p)
            values.append(value)
            rests.append(rest)
    size = len(box.free)
    if len(equations) != size:
        raise Rejected("enclosure", f"{len(equations)} equations are left for {size} variables")
    slopes = [fmpq(0)] * size**2
    for row, p in enumerate(equations):
        for monomial, c in sparse_terms(p):
            if len(monomial) == 1 and monomial[0][1] == 1:
                slopes[row * size + monomial[0][0]] = c
    Room(term_ring(0), size * height(slopes), 0, "enclosure").allow(size * size)
    try:
        inverse = fmpq_mat(size, size, slopes).inv().tolist()
    except ZeroDivisionError:
        raise Rejected("enclosure", "the Jacobian is singular at the centre") from None
    for ys in inverse:
        step = sum([y * value for y, value in zip(ys, values, strict=True)], fmpq(0))
        if abs(step) + sum(abs(y) * rest for y, rest in zip(ys, rests, strict=True)) > box.radius:
            raise Rejected("enclosure", "the equations are not shown to have a solution in it")


def check_unbounded(
    claim: Claim, objective: Polynomial, numerators: Sequence[fmpq_poly], denominator: fmpq_poly
) -> None:
    """For all large whole s, numerators(s)/denominator(s) is in the domain, and as s grows the
    objective there passes every bound above. Otherwise this raises `Rejected`."""
    reading = read_claim(claim)
    check_ring(claim.ring, "objective", objective)
    defined = objective.degrees()[len(claim.variables) :]
    if any(k > 0 and i not in reading.used for i, k in enumerate(defined)):
        raise Unreadable(
            "objective", "the claim does not use one of its names, so that has no value"
        )
    if set(map(type, [*numerators, denominator])) != {fmpq_poly}:
        raise Unreadable("curve", "expected polynomials with rational coefficients")
    if len(numerators) != claim.ring.nvars() or denominator.leading_coefficient() <= 0:
        raise Unreadable("curve", "expected a numerator for each variable, over a positive one")
    for whole, rest in (divmod(numerators[i], denominator) for i in reading.integers):
        if not rest.is_zero() or whole.denom() != 1:
            raise Rejected("curve", "an integer variable has no whole value")
    curves = [*numerators, denominator]
    length, bits = max(map(len, curves)), height([c for curve in curves for c in curve.coeffs()])

    def along(p: Polynomial) -> tuple[fmpq, int]:
        """The leading coefficient of p on the curve, up to a positive factor, and its degree."""
        degree, total = degree_of([p]), fmpq_poly(0)
        Room(term_ring(0), height(p.coeffs()) + degree * bits, 0, "curve").allow(degree * length)
        for monomial, c in sparse_terms(p):
            cleared = c * denominator ** (degree - sum(k for _, k in monomial))
            total += prod([numerators[i] ** k for i, k in monomial], start=cleared)
        return total.leading_coefficient(), total.degree() - degree * denominator.degree()

    for p, sign in domain_of(reading):
        if not has_sign(along(p)[0], sign):
            raise Rejected("curve", f"the curve breaks {shown(p)} {sign} 0")
    leading, degree = along(objective)
    if leading <= 0 or degree <= 0:
        raise Rejected("curve", "the objective does not grow without bound on the curve")
