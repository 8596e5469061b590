"""Arithmetic within limits. FLINT aborts when memory runs out, so sizes are bounded beforehand.

An estimate here decides only whether and how to multiply out, never what the result is.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress, islice
from math import comb, prod
from operator import add, mul

from flint import fmpq, fmpz

from certify.kernel.claims import Polynomial, Ring, SparseTerms, Unreadable, sparse_terms

MAX_DEPTH = 200
MAX_FACTS = 20_000
MAX_NAMES = 10_000
MAX_FREE = 500
MAX_DIGITS = 1_000_000
MAX_EXPONENT = 10_000
MAX_NUMBER_BITS = 2**25
# With FLINT's working copies, these three together stay under 4 GB.
MAX_BITS = 2**31  # of one polynomial
MAX_KEPT_BITS = 2**32  # of a claim's facts, and again of what a proof makes on the way to one step
MAX_FILE_BITS = 2**33
MAX_TABLE_BITS = 2**30  # of all tables of squares in a file; further squares are read one by one
MAX_WORK = 2**32
COPY_BITS = 448  # of Python's copy of a coefficient, which a file's polynomials do not keep
SPARSE_TERM_BITS, SPARSE_POWER_BITS = 1280, 64  # of Python's objects
NARROW = 64  # in more variables than this, FLINT's substitution costs more than multiplying out
SHORT = 16  # terms, which FLINT copies in the time that Python takes to call it
SLIGHT = 2**14  # bits in all, so at most 31 terms: their sum or product is far within the limits
_ONE = fmpz(1)


def common_denominator(denominators: Iterable[fmpz], terms: int) -> fmpz | None:
    """The least common multiple, or None if it is too large for that many terms to share."""
    common, most_bits = fmpz(1), min(MAX_BITS // (terms + 1), MAX_NUMBER_BITS)
    for denominator in denominators:
        common = common.lcm(denominator)
        if common.bit_length() > most_bits:
            return None
    return common


def height(coefficients: Sequence[fmpq]) -> int:
    """Bounds the bits in the sum of the numerators, once they share a denominator."""
    count, denominators = len(coefficients), map(fmpq.denom, coefficients)
    largest = max(map(fmpq.height_bits, coefficients)) if count else 0
    if count <= SHORT and largest <= SLIGHT:
        common: fmpz | None = reduce(fmpz.lcm, denominators, _ONE)
    else:
        common = common_denominator(set(denominators), count)
    if common is None:
        return MAX_BITS
    return largest + common.bit_length() + count.bit_length()


def joint_height(polynomials: Iterable[Polynomial]) -> int:
    return height([coefficient for p in polynomials for coefficient in p.coeffs()])


def degree_of(polynomials: Iterable[Polynomial]) -> int:
    return int(max([0, *map(Polynomial.total_degree, polynomials)]))


def bits_per_term(coefficient_bits: int, variable_count: int, degree: int = 0) -> int:
    """Every term stores every variable's exponent, and Python may copy its coefficient."""
    exponent_bits = 8 if degree < 128 else 2 * degree.bit_length()
    return coefficient_bits + exponent_bits * variable_count + 64 + COPY_BITS


def size_of(p: Polynomial) -> int:
    return len(p) * bits_per_term(height(p.coeffs()), p.context().nvars(), int(p.total_degree()))


def spend(left: int, bits: int, place: str) -> int:
    """What is left of an allowance for polynomials that are alive together."""
    if bits > left:
        raise Unreadable(place, "the polynomials up to here would take too much memory together")
    return left - bits


def is_sparse(factors: int, terms: int) -> bool:
    """Whether an identity's terms are multiplied out sooner one by one than by substitution."""
    return factors > NARROW or (factors > SHORT and terms <= 8 * factors)


def total(parts: Iterable[Polynomial], ring: Ring, room: "Room | None" = None) -> Polynomial:
    """The sum. Like is added to like, to stay near linear time."""
    sums: list[Polynomial] = []
    for part in parts:
        while sums and len(sums[-1]) <= 2 * len(part) + SHORT:
            part = part + sums.pop()
        if room and len(part) > room.terms:
            room.allow(len(part))
        sums.append(part)
    return sums[0] if len(sums) == 1 else sum(reversed(sums), ring.constant(0))


def combination(
    parts: Iterable[Polynomial], scales: Iterable[fmpz | int], ring: Ring
) -> Polynomial:
    """The sum of short parts, such as monomials, each times its scale."""
    terms = map(mul, parts, scales)
    runs = [reduce(add, islice(terms, 2 * SHORT), first) for first in terms]
    return runs[0] if len(runs) == 1 else total(runs, ring)


class Room:
    """Room for polynomials in `ring`, with at most that degree, and `bits` in a coefficient."""

    def __init__(
        self, ring: Ring, bits: int, degree: int, place: str, limit: int = MAX_BITS
    ) -> None:
        if bits > MAX_NUMBER_BITS:
            raise Unreadable(place, "multiplying this out could make numbers that are too large")
        self.ring, self.place, self.limit = ring, place, limit
        self.term_bits = bits_per_term(bits, ring.nvars(), degree)
        self.terms = limit // self.term_bits
        self.pairs = MAX_WORK // (bits // 64 + 1)  # of terms, that may still be multiplied

    def allow(self, terms: int) -> None:
        if terms > self.terms:
            cause = f"multiplying this out could take over {self.limit >> 23} MiB"
            raise Unreadable(self.place, cause)

    def sum(self, parts: Iterable[Polynomial]) -> Polynomial:
        return total(parts, self.ring, self)

    def product(self, powers: Sequence[tuple[Polynomial, int]]) -> Polynomial:
        count = 1
        for p, k in powers:
            count *= len(p) if k == 1 else comb(len(p) + k - 1, k)
        if count > self.terms:
            degree = sum(k * int(p.total_degree()) for p, k in powers)
            box = [0] * self.ring.nvars()
            for p, k in powers:
                box = [side + k * int(d) for side, d in zip(box, p.degrees(), strict=True)]
            sides = [d + 1 for d in box if d > 0]  # of the variables that occur
            self.allow(min(comb(len(sides) + degree, degree), prod(sides)))
        elif not count:
            return self.ring.constant(0)
        product = None
        for p, k in powers:
            power = p if k == 1 else p**k
            if product is not None:
                self.pairs -= len(product) * len(power)
                if self.pairs < 0:
                    raise Unreadable(self.place, "multiplying this out would take too long")
            product = power if product is None else product * power
        return self.ring.constant(1) if product is None else product


def room_to_add(parts: Sequence[Polynomial], ring: Ring, place: str) -> Room:
    return Room(ring, joint_height(parts), degree_of(parts), place)


def size_of_sum(p: Polynomial, q: Polynomial, place: str) -> int:
    """Bounds the size of p + q and of p - q, which must have room."""
    ring, terms = p.context(), len(p) + len(q)
    if terms <= 2 and (bits := sum(map(fmpq.height_bits, p.coeffs() + q.coeffs()))) <= 64:
        degree = max(p.total_degree(), q.total_degree())
        return terms * bits_per_term(bits + 1, ring.nvars(), int(degree))
    room = room_to_add([p, q], ring, place)
    room.allow(terms)
    return terms * room.term_bits


def product_of(
    powers: Sequence[tuple[Polynomial, int]], ring: Ring, place: str, limit: int = MAX_BITS
) -> Polynomial:
    bits = sum([k * height(p.coeffs()) for p, k in powers])
    degree = sum([k * int(p.total_degree()) for p, k in powers])
    return Room(ring, bits, degree, place, limit).product(powers)


def expand(
    outer: Polynomial | SparseTerms,
    inner: Sequence[Polynomial],
    ring: Ring,
    place: str,
    limit: int = MAX_BITS,
    inner_height: int | None = None,
) -> Polynomial:
    """outer(inner), multiplied out in `ring`, unless that could take more than `limit` bits."""
    if isinstance(outer, tuple) or len(inner) > NARROW:
        outer, degrees = sparse_terms(outer), [0] * len(inner)
        degree, weights = 0, [weight for _, weight in outer]
        for monomial, _ in outer:
            own = 0
            for i, k in monomial:
                degrees[i], own = k if k > degrees[i] else degrees[i], own + k
            degree = own if own > degree else degree
        used: Sequence[Polynomial] = list(compress(inner, degrees))
    else:
        used, degree, weights = inner, degree_of([outer]), outer.coeffs()
    bits = degree * (inner_height or joint_height(used))
    if bits > 2**10:  # then a closer estimate is worth its time
        powers = zip(degrees if isinstance(outer, tuple) else outer.degrees(), inner, strict=True)
        bits = min(bits, sum(int(k) * height(p.coeffs()) for k, p in powers if k > 0))
    reach = degree * degree_of(used)
    room = Room(ring, height(weights) + bits, reach, place, limit)
    # `compose` is quickest for few factors. It cannot be stopped, so its result must be small too.
    small = min(room.terms, max(64 * len(outer), 2**15 if room.term_bits <= 2**11 else 2**12))
    if not isinstance(outer, tuple) and (
        comb(ring.nvars() + reach, reach) <= small
        or len(outer) * max([1, *map(len, inner)]) ** min(degree, 64) <= small
        or _box_terms(outer, inner, ring) <= small
    ):
        return outer.compose(*inner, ctx=ring)
    return room.sum(
        room.product([(inner[i], k) for i, k in monomial]) * weight
        for monomial, weight in sparse_terms(outer)
    )


def _box_terms(outer: Polynomial, inner: Sequence[Polynomial], ring: Ring) -> int:
    """Bounds the number of terms in outer(inner) by its degree in each variable."""
    if min(map(fmpq.numer, outer.coeffs()), default=0) < 0:  # nothing may cancel among the corners
        outer = outer.context().from_dict(dict.fromkeys(outer.monoms(), 1))
    corners = [ring.term(1, [max(d, 0) for d in p.degrees()]) for p in inner]
    return prod(int(d) + 1 for d in outer.compose(*corners, ctx=ring).degrees())
