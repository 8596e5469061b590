"""A model class: every mixture of distributions that are polynomials on a polytope."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import cast

from flint import fmpq

from certify.kernel.claims import Point, Polynomial, Ring, Statement, text_of
from certify.kernel.limits import expand
from certify.kernel.points import value_at
from certify.kernel.proofs import Proof, term_ring
from certify.proving.proof.building import Product
from certify.support.exact import exact_text, to_fmpq, to_fraction
from certify.support.tables.table import listing

MAX_OUTCOMES = 2_048
"""In a model that is given outcome by outcome."""

_SHORT_BITS = 128  # a linear form in such numbers needs no guard on its size

Observable = Mapping[str, Fraction]
"""A number for each outcome. Absent outcomes have the value zero."""

Weights = Mapping[str, int] | Mapping[str, Fraction]
"""Counts or probabilities of outcomes, in any proportion. Absent outcomes have the weight zero."""

Mixture = tuple[tuple[fmpq, Point], ...]
"""Weights and points."""


@dataclass(frozen=True)
class Family:
    """The name and settings from which `families.family` rebuilds one of the paper's classes."""

    name: str
    waves: int
    delta: tuple[Fraction, Fraction] | None = None


@dataclass(frozen=True)
class Design:
    """The name, and each column's levels, from which `designs.design` rebuilds a class."""

    name: str
    levels: tuple[tuple[str, ...], ...]
    monotone: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """At each point that meets the constraints, an outcome's probability is a product of factors.

    The factors are kept apart because the products are short and their expansions are long.

    With `columns`, an outcome's name is a level of each, joined by commas. Those columns that are
    `settings` are chosen by the experimenter, and each probability is conditional on them.
    """

    ring: Ring
    constraints: tuple[Statement, ...]
    factors: tuple[Polynomial, ...]
    outcomes: Mapping[str, Product]
    family: Family | None = None
    design: Design | None = None
    columns: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    quantities: Mapping[str, Polynomial] = field(default_factory=dict)
    """Names that a query may use."""
    proofs: tuple[Proof, ...] = ()
    """Of `distribution.conditions`, in a model that is given outcome by outcome."""

    @classmethod
    def of(
        cls, ring: Ring, constraints: tuple[Statement, ...], outcomes: Mapping[str, Polynomial]
    ) -> "Model":
        """The model in which each distinct polynomial is one factor."""
        factors = {text_of(polynomial): polynomial for polynomial in outcomes.values()}
        positions = {text: position for position, text in enumerate(factors)}
        products = {outcome: (positions[text_of(p)],) for outcome, p in outcomes.items()}
        return cls(ring, constraints, tuple(factors.values()), products)

    def __repr__(self) -> str:
        return f"Model({self.description})"

    @property
    def description(self) -> str:
        if self.design:
            pairs = zip(self.columns, self.design.levels, strict=True)
            levels = ", ".join(f"{column} {_levels_text(own)}" for column, own in pairs)
            monotone = "monotone; " * self.design.monotone
            return f"the model '{self.design.name}' ({monotone}levels: {levels})"
        if self.family is None:
            return f"the given model of {len(self.outcomes)} outcomes"
        delta = self.family.delta
        limits = f", effect in [{exact_text(delta[0])}, {exact_text(delta[1])}]" if delta else ""
        return f"the model '{self.family.name}' ({self.family.waves} waves{limits})"

    @cached_property
    def classes(self) -> dict[Product, list[str]]:
        """Outcomes that share a product, and so are equally likely in every mixture."""
        classes = defaultdict(list)
        for outcome, product in self.outcomes.items():
            classes[product].append(outcome)
        return dict(classes)

    @cached_property
    def by_setting(self) -> dict[str, list[str]]:
        """The outcomes of each setting. A model without settings has just one, named ""."""
        positions = [self.columns.index(column) for column in self.settings]
        groups = defaultdict(list)
        for outcome in self.outcomes:
            levels = outcome.split(",")
            groups[",".join([levels[position] for position in positions])].append(outcome)
        return dict(groups)

    def shares(self, counts: Weights) -> dict[str, Fraction]:
        """For each outcome, the share of the counts that its setting has."""
        shares: dict[str, Fraction] = {}
        whole = sum(counts.values())
        for outcomes in self.by_setting.values():
            share = Fraction(sum([counts.get(outcome, 0) for outcome in outcomes])) / whole
            shares |= dict.fromkeys(outcomes, share)
        return shares

    def observed(self, counts: Weights) -> dict[str, Fraction]:
        """Each outcome's frequency within its setting, for the settings that have any counts."""
        joint = frequencies(counts)
        return {o: joint.get(o, 0) / share for o, share in self.shares(counts).items() if share}

    def observed_mean(self, observable: Observable, counts: Weights) -> Fraction:
        """As `mean`, with the frequencies in place of the probabilities."""
        groups = self.by_setting.values()
        tables = (cast(Weights, {o: counts[o] for o in own if counts.get(o)}) for own in groups)
        return sum([mean_in(observable, table) for table in tables if table], Fraction(0))

    def joint(self, counts: Weights) -> "Model":
        """The model of settings and outcomes together, when each setting has its observed share."""
        if not self.settings:
            return self
        shares, factors, outcomes = self.shares(counts), list(self.factors), dict(self.outcomes)
        for own in self.by_setting.values():
            outcomes |= {outcome: (*outcomes[outcome], len(factors)) for outcome in own}
            factors.append(self.ring.constant(to_fmpq(shares[own[0]])))
        return replace(self, factors=tuple(factors), outcomes=outcomes, settings=())

    def polynomial(self, outcome: str) -> Polynomial:
        factors = (self.factors[index] for index in self.outcomes[outcome])
        return prod(factors, start=self.ring.constant(1))

    def totals(self, observable: Observable) -> list[fmpq]:
        """The observable's sum over each class."""
        return [
            to_fmpq(sum(observable.get(o, 0) for o in alike)) for alike in self.classes.values()
        ]

    def mean(self, observable: Observable) -> Polynomial:
        """The observable's mean as a polynomial in the parameters: c·f in the paper.

        With settings, this is the sum of its means in all of them.
        """
        return self.weighted(self.totals(observable))

    def weighted(self, totals: Sequence[fmpq]) -> Polynomial:
        """The mean of any observable with these totals."""
        positions = range(len(self.factors))
        terms = {
            tuple(map(product.count, positions)): total
            for product, total in zip(self.classes, totals, strict=True)
            if total
        }
        outer = term_ring(len(self.factors)).from_dict(terms)
        return expand(outer, self.factors, self.ring, "observable")

    def probabilities(self, point: Point) -> dict[Product, fmpq]:
        """The probability of one outcome of each class, where it is not zero."""
        is_short = all(type(x) is fmpq and x.height_bits() <= _SHORT_BITS for x in point)
        values = [
            p(*point) if is_short and p.total_degree() <= 1 else value_at(p, point)
            for p in self.factors
        ]
        vanishing, one = {index for index, value in enumerate(values) if not value}, fmpq(1)
        return {
            product: prod(map(values.__getitem__, product), start=one)
            for product in self.classes
            if vanishing.isdisjoint(product)
        }


def _levels_text(levels: Sequence[str]) -> str:
    """Their number if they are 0, 1, and so on. Otherwise they are listed, since order matters."""
    if list(levels) == list(map(str, range(len(levels)))):
        return str(len(levels))
    return f"({listing(levels)})"


def distance_to(model: Model, mixture: Mixture, counts: Weights) -> Fraction:
    """The L1 distance between a mixture and the counts' frequencies."""
    joint, observed = model.joint(counts), frequencies(counts)
    mixed: dict[Product, fmpq] = defaultdict(fmpq)
    for weight, point in mixture:
        for product, probability in joint.probabilities(point).items():
            mixed[product] += weight * probability
    gaps = (mixed[p] - to_fmpq(observed.get(outcome, 0)) for outcome, p in joint.outcomes.items())
    return to_fraction(sum(map(abs, gaps), fmpq(0)))


def frequencies(weights: Weights) -> dict[str, Fraction]:
    total = sum(weights.values())
    return {outcome: Fraction(weight, total) for outcome, weight in weights.items()}


def mean_in(observable: Observable, weights: Weights) -> Fraction:
    """The observable's mean in a table of counts or a distribution."""
    terms = (to_fmpq(observable.get(o, 0)) * to_fmpq(weight) for o, weight in weights.items())
    return to_fraction(sum(terms, fmpq(0))) / sum(weights.values())
