"""The best test of data against a class, Eq. 1.5, certified from both sides."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf, log10

from flint import fmpq

from certify.certificate import Certificate
from certify.exact import to_fmpq, to_fraction
from certify.models.model import Model, Observable, Weights, frequencies, mean_in
from certify.models.stored import ModelCertificate, Separation, distance_to
from certify.progress import Report
from certify.search.budget import Budget
from certify.search.lp import Floats
from certify.search.rationals import decimal_below
from certify.separation import general
from certify.separation.cells import Forest
from certify.separation.layout import Layout, layout_of
from certify.separation.limits import Limits
from certify.separation.means import SIMPLE_DENOMINATOR, certified, float_totals
from certify.separation.nearest import NEGLIGIBLE, Distance, Hull
from certify.separation.peaks import Explorer

# The tolerance is shared: most goes to the cells, which cost the most to tighten.
HULL_SHARE, CELLS_SHARE, ROUNDING_SHARE = 0.1, 0.85, 0.02
FIRST_STAGE = 150_000
GROWTH = 1.5
COLUMNS = 100


def _silent(_: str) -> None:
    pass


@dataclass(frozen=True)
class Estimate:
    """Found in floating point, and not proved."""

    observable: dict[str, Fraction]
    distance: float
    highest_mean: float
    """The observable's highest mean that was found in the class."""


def estimate(model: Model, data: Weights, tolerance: float = 0.01, seconds: float = 60) -> Estimate:
    """The best observable in [-1, 1] and the L1 distance from the data, quickly and unproved."""
    search = _Search(model, data, Limits(tolerance / HULL_SHARE, seconds), _silent)
    search.approach()
    observable = search.rounded(search.hull.totals)
    highest, _ = search.hull.highest(float_totals(model, observable))
    return Estimate(observable, max(search.hull.upper, 0), highest)


def separate_from(
    model: Model, data: Weights, limits: Limits, degree: int | None = None, report: Report = _silent
) -> ModelCertificate:
    """With a degree, the observable and its bound are those of Eq. 1.7 at that degree."""
    search = _Search(model, data, limits, report)
    if degree is None:
        search.approach()
        observable, certificate = search.test()
    else:
        from certify.separation.relaxation import relaxed_test

        report(f"solving the relaxation of degree {degree}")
        observable, certificate = relaxed_test(model, search.hull, degree, search.budget)
        search.approach()
    if mean_in(observable, data) <= _bound(certificate):
        observable = {}
        certificate = general.bound(model, model.mean({}), "max", 0, search.budget)
    mixture = search.hull.mixture()
    upper = to_fmpq(distance_to(model, mixture, data))
    if upper.q > SIMPLE_DENOMINATOR:
        upper = -decimal_below(-upper, to_fmpq(search.gap * ROUNDING_SHARE))
    gamma = mean_in(observable, data) - _bound(certificate)
    separation = Separation(data, gamma, to_fraction(upper), mixture)
    return ModelCertificate(model, observable, certificate, separation)


def _bound(certificate: Certificate) -> Fraction:
    return to_fraction(sum(certificate.claim.conclusion.right.coeffs(), fmpq(0)))


class _Search:
    def __init__(self, model: Model, data: Weights, limits: Limits, report: Report) -> None:
        self.model, self.limits, self.report = model, limits, report
        self.budget = Budget(limits.seconds)
        self.layout = layout_of(model)
        self.distance = Distance(model, frequencies(data))
        self.explorer = Explorer(self.layout) if self.layout else None
        self.hull = Hull(self.distance, self.explorer or general.explorer(model, self.budget))

    @property
    def gap(self) -> float:
        """How far apart the two sides may end."""
        return max(self.limits.tolerance * self.hull.upper, NEGLIGIBLE)

    def approach(self) -> None:
        budget = Budget(self.budget.remaining() / 2)
        self.hull.approach(min(self.limits.tolerance * HULL_SHARE, 0.02), budget, self.report)

    def rounded(self, totals: Floats) -> dict[str, Fraction]:
        digits = max(2, ceil(-log10(self.gap * ROUNDING_SHARE)))
        return self.distance.observable(round(Fraction(total), digits) for total in totals)

    def test(self) -> tuple[Observable, Certificate]:
        if not (self.layout and self.explorer):
            observable = self.rounded(self.hull.totals)
            mean = self.model.mean(observable)
            gap = self.gap * (CELLS_SHARE - HULL_SHARE)
            return observable, general.bound(self.model, mean, "max", gap, self.budget)
        forest = Forest(self.layout.blocks, self.hull.totals)
        observable = self.rounded(self._grow(forest, self.explorer))
        return observable, self._prove(observable, self.layout, forest)

    def _prove(self, observable: Observable, layout: Layout, forest: Forest) -> Certificate:
        totals = float_totals(self.model, observable)
        forest.observe(totals)
        if self._gamma(forest, totals) < NEGLIGIBLE / 10:
            forest = Forest(layout.blocks, totals)
        self.report(f"checking a proof of {forest.terms:,} terms")
        mean, witness = self.model.mean(observable), self.hull.highest(totals)[1]()
        room = self.gap * ROUNDING_SHARE
        return certified(self.model, mean, fmpq(1), layout, forest, witness, room)

    def _gamma(self, forest: Forest, totals: Floats) -> float:
        return self.distance.data_mean(totals) - forest.bound

    @property
    def _target(self) -> float:
        return self.hull.upper - (HULL_SHARE + CELLS_SHARE) * self.gap

    def _grow(self, forest: Forest, explorer: Explorer) -> Floats:
        """Adds cells in stages, and after each fits the observable to the cells that there are.

        The next cells suit an observable halfway from the fitted one to the best.
        """
        fitted, stage = self.hull.totals, float(FIRST_STAGE)
        while self._target > 0:
            before = forest.terms, self.hull.upper
            affordable = self.limits.affordable_terms(self.budget)
            for totals in ((fitted + self.hull.totals) / 2, self.hull.totals):
                forest.observe(totals)
                attained, _ = self.hull.highest(totals)
                gap = max(self.distance.data_mean(totals) - self._target - attained, self.gap / 3)
                forest.refine(attained, gap, min(stage, affordable), self.budget)
                if self._gamma(forest, totals) >= self._target:
                    return totals
            corners = [explorer.remember(c.block, c.highest_corners(4)[0]) for c in forest.blocks]
            if self.hull.add(corners):
                self.approach()
            fitted, gamma = self._fit(forest, fitted)
            self.report(f"gamma is between {gamma:.6g} and {self.hull.upper:.6g}")
            is_stuck = stage > 2 * forest.terms and before == (forest.terms, self.hull.upper)
            if gamma >= self._target or stage >= affordable or is_stuck:
                break
            stage *= GROWTH
        return fitted

    def _fit(self, forest: Forest, start: Floats) -> tuple[Floats, float]:
        """The best observable for these cells: Eq. 1.7, with their coefficients as its columns."""
        program, level = self.distance.program(), -inf
        forest.observe(start)
        best, gamma = start, self._gamma(forest, start)
        while self.budget.remaining() > self.limits.proving_seconds(forest.terms) * 0.8:
            for cells in forest.blocks:
                if len(highest := cells.highest_coefficients(COLUMNS, level)):
                    program.add_columns(self.distance.columns(cells.block.classes, highest))
            solution = program.solve(self.budget.remaining())
            if solution.status != "optimal":
                break
            totals, level = self.distance.totals(solution.duals), -solution.duals[-1]
            forest.observe(totals)
            if self._gamma(forest, totals) > gamma:
                best, gamma = totals, self._gamma(forest, totals)
            shortfall = max(self.gap, self.hull.upper - solution.objective - 1)
            if gamma >= min(self._target, solution.objective + 1 - shortfall / 30):
                break
        return best, gamma
