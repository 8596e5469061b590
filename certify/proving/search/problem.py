"""The problem that reductions simplify and methods bound."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import fmpq

from certify.kernel.claims import Fact, Point, Polynomial, Ring, Statement
from certify.proving.search.cell import Cell, Side
from certify.proving.search.fact_table import FactTable
from certify.proving.search.linear import Linear, variables_of
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.rationals import ONE, magnitude
from certify.proving.search.terms import Monomial, terms_of

_FLOAT_BITS = 300  # of the exponent: products of three such numbers are still floats
_NEARBY = fmpq(4)  # how far a made-up side lies: most typed problems have their optima this near


@dataclass(frozen=True)
class Minimization:
    """Minimise `objective` where each of `facts` is non-negative and each of `equalities` zero.

    They may have any degree. Each, and each side, is a constraint's slack or a reduction's lemma,
    so a proof may cite it. Variables are known by their positions in the ring.
    """

    objective: Polynomial
    facts: Sequence[Polynomial] = ()
    equalities: Sequence[Polynomial] = ()
    integers: frozenset[int] = frozenset()
    hints: Sequence[Polynomial] = ()
    """Polynomials whose squares may be of use, such as those that the user wrote."""
    lows: Mapping[int, Side] = field(default_factory=dict)
    highs: Mapping[int, Side] = field(default_factory=dict)
    inside: Point = ()
    """A point that meets the linear facts. `FindRanges` gives it, with `lows` and `highs`."""
    stated: Sequence[Fact] = ()
    """The constraints as they were given, strict ones too, which the final point must meet."""
    is_for_squares: bool = False
    """Whether missing sides are left missing, since sums of squares need none."""
    _linear: dict[int, Linear] = field(default_factory=dict, compare=False, repr=False)
    """By a fact's `id`, and passed on by `replace`: in a wide ring, taking one apart is slow."""

    @classmethod
    def of(
        cls,
        objective: Polynomial,
        constraints: Sequence[Fact | Statement],
        hints: Sequence[Polynomial] = (),
        integers: Collection[int] = (),
    ) -> "Minimization":
        """Strict inequalities are taken as closed ones, and != is left out."""
        stated = [c.fact if isinstance(c, Statement) else c for c in constraints]
        facts = [p for p, sign in stated if sign in (">=", ">")]
        equalities = [p for p, sign in stated if sign == "="]
        return cls(objective, facts, equalities, frozenset(integers), hints, stated=stated)

    @property
    def ring(self) -> Ring:
        return self.objective.context()

    @cached_property
    def linear_facts(self) -> list[Linear]:
        facts, known = [fact for fact in self.facts if fact.total_degree() <= 1], self._linear
        known |= {id(fact): Linear.of(fact) for fact in facts if id(fact) not in known}
        return [known[id(fact)] for fact in facts]

    @cached_property
    def nonlinear_facts(self) -> list[Polynomial]:
        return [fact for fact in self.facts if fact.total_degree() > 1]

    @cached_property
    def cuts(self) -> list[Linear]:
        """The linear facts in more than one variable."""
        return [fact for fact in self.linear_facts if len(fact.slopes) > 1]

    @property
    def is_polyhedral(self) -> bool:
        """Whether linear inequalities are its only constraints."""
        return not (self.nonlinear_facts or self.equalities or self.integers)

    @cached_property
    def region(self) -> FeasibleSet:
        facts = [*map(Fact, self.facts), *(Fact(h, "=") for h in self.equalities)]
        sides = (Fact(s.fact) for s in (*self.lows.values(), *self.highs.values()) if s.is_implied)
        return FeasibleSet([*facts, *sides], self.ring.nvars(), self.integers)

    @property
    def discrete(self) -> list[int]:
        """The integer variables, and those that take two values."""
        return self.region.discrete if self.integers or self.equalities else []

    @cached_property
    def table(self) -> FactTable:
        facts = [*(cut.polynomial for cut in self.cuts), *self.nonlinear_facts]
        return FactTable(self.objective, facts, self.equalities, extras=self._switched())

    def _switched(self) -> list[Monomial]:
        """x·b for each squared x that a binary b switches off: it gives the perspective of x²."""
        binaries = {axis for axis in self.discrete if self.width(axis) == 1}
        pairs = [cut.slopes.keys() for cut in self.cuts if binaries and len(cut.slopes) == 2]
        rows = (self.objective, *self.nonlinear_facts) if pairs else ()
        squared = {m[0] for row in rows for m in terms_of(row) if m == m[:1] * 2 != ()} - binaries
        return [tuple(sorted(pair)) for pair in pairs if pair & binaries and pair & squared]

    @cached_property
    def fits_floats(self) -> bool:
        return self.is_boxed and self.fits(self.cell)

    def fits(self, cell: Cell) -> bool:
        """Whether no term can overflow or underflow on the cell or a part of it."""
        sizes = [*cell.widths, *(x for side in cell.sides for x in (side.value, side.slope))]
        bits = max([abs(magnitude(size)) for size in sizes if size], default=0) + 1
        own = max([abs(magnitude(c)) for terms in self.table.terms for c in terms.values()] + [0])
        return own + bits * max(self.table.degree, 2) < _FLOAT_BITS

    def with_facts(self, facts: Sequence[Polynomial]) -> "Minimization":
        """Its ranges are then to be found again."""
        return replace(self, facts=[*self.facts, *facts], lows={}, highs={}, inside=())

    @property
    def is_boxed(self) -> bool:
        return len(self.lows) == len(self.highs) == self.ring.nvars()

    @cached_property
    def loose_axes(self) -> set[int]:
        """The variables that occur and lack a side. One that was eliminated does not occur."""
        if self.is_boxed:
            return set()
        used = set[int]().union(*map(variables_of, (self.objective, *self.facts, *self.equalities)))
        return used - (self.lows.keys() & self.highs.keys())

    def width(self, axis: int) -> fmpq | None:
        low, high = self.lows.get(axis), self.highs.get(axis)
        return high.value - low.value if low and high else None

    def boxed(self, radius: fmpq) -> "Minimization":
        """With each missing side made up, `radius` times the point's size away: not a fact."""
        lows, highs = dict(self.lows), dict(self.highs)
        for axis, (x, there) in enumerate(zip(self.ring.gens(), self.inside, strict=True)):
            reach = radius * max(abs(there), ONE)
            lows.setdefault(axis, Side(there - reach, x - there + reach))
            highs.setdefault(axis, Side(there + reach, there + reach - x))
        return replace(self, lows=lows, highs=highs)

    @cached_property
    def cell(self) -> Cell:
        """The root of every tree. Unless the problem `is_boxed`, it serves only to find points."""
        whole, axes = self if self.is_boxed else self.boxed(_NEARBY), range(self.ring.nvars())
        lows, highs = [tuple(map(sides.__getitem__, axes)) for sides in (whole.lows, whole.highs)]
        return Cell(self.ring, lows, highs, self.cuts)

    def unbounded_end(self, point: Sequence[fmpq]) -> str | None:
        """Names a missing side, preferring the one that this point lies farthest toward."""
        degrees = self.objective.degrees()
        ends = [
            (x * sign, f"{name} has no {end} bound")
            for axis, (name, x) in enumerate(zip(self.ring.names(), point, strict=True))
            for sign, sides, end in ((1, self.highs, "upper"), (-1, self.lows, "lower"))
            if axis not in sides and (degrees[axis] > 0 or self.cuts or not self.is_polyhedral)
        ]
        return max(ends, key=lambda end: end[0])[1] if ends else None
