"""The best test of data against a class, Eq. 1.5, certified from both sides."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf, log10

from flint import fmpq

from certify.models.model import Model, Observable, Weights, distance_to, frequencies, mean_in
from certify.models.separation import general
from certify.models.separation.cells import Forest, affordable_terms
from certify.models.separation.inequalities import simple_test
from certify.models.separation.layout import Layout, layout_of
from certify.models.separation.means import bracket_mean, certified, float_totals
from certify.models.separation.nearest import LEAST_SECONDS, NEGLIGIBLE, Distance, Hull
from certify.models.separation.peaks import Explorer
from certify.models.separation.relaxation import relaxed_test
from certify.models.stored import DistanceBounds, ModelCertificate, bound_of
from certify.proving.certificate import Certificate
from certify.proving.search.bernstein.subdivision import FINISHING_RATE
from certify.proving.search.budget import Budget
from certify.proving.search.rationals import SIMPLE_DENOMINATOR, decimal_below
from certify.proving.search.solvers.lp import Floats
from certify.support.clock import without_collecting
from certify.support.exact import to_fmpq, to_fraction

# The tolerance is shared: most goes to the cells, which cost the most to tighten.
HULL_SHARE, CELLS_SHARE, ROUNDING_SHARE = 0.1, 0.85, 0.02
FIRST_STAGE = 150_000  # terms: about a second's worth, and enough for most tables
GROWTH = 1.5  # of the terms from one stage to the next, so that the fits cost a fixed share
COLUMNS = 100  # from each block in each round of a fit
FITTING_ROUNDS = 100  # a fit usually ends within ten
_LOOSEST_HULL = 0.02  # column generation is cheap, and a poor observable costs many cells
_CORNERS = 4  # from each block after a stage, in case the climbers missed a peak
_FIT_SHARE = 1 / 30  # of the gap that is left: fitting more closely gains nothing


@dataclass(frozen=True)
class UnprovedTest:
    """Found in floating point, and not proved."""

    observable: dict[str, Fraction]
    distance: float
    highest_mean: float
    """The observable's highest mean that was found in the class."""


def estimate(
    model: Model, data: Weights, tolerance: float = 0.01, seconds: float = 60
) -> UnprovedTest:
    """The best observable in [-1, 1] and the L1 distance from the data, quickly and unproved."""
    search = _TestSearch(model, data, tolerance / HULL_SHARE, Budget(seconds))
    search.approach()
    observable = search.rounded(search.hull.totals)
    highest, _ = search.hull.highest(float_totals(model, observable))
    return UnprovedTest(observable, max(search.hull.upper, 0), highest)


def separate_from(
    model: Model, data: Weights, tolerance: float, budget: Budget
) -> ModelCertificate:
    """The best test that the budget allows, with a mixture that shows how good it is."""
    search = _TestSearch(model, data, tolerance, budget)
    search.approach()
    return search.result(search.test())


def separate_at_degree(
    model: Model, data: Weights, degree: int, tolerance: float, budget: Budget
) -> tuple[ModelCertificate, bool]:
    """The test of Eq. 1.7 at this degree, and whether its LP was solved in time."""
    search = _TestSearch(model, data, tolerance, budget)
    search.approach()
    test = relaxed_test(search.model, search.distance, search.hull, degree, search.budget)
    return search.result(test), test is not None


class _TestSearch:
    """It works on the joint model, in which each setting has its observed share."""

    def __init__(self, model: Model, data: Weights, tolerance: float, budget: Budget) -> None:
        self.stated, self.data, self.tolerance, self.budget = model, data, tolerance, budget
        self.model = model = model.joint(data)
        self.layout = layout_of(model)
        self.distance = Distance(model, frequencies(data))
        self.explorer = Explorer(self.layout) if self.layout else None
        self.hull = Hull(self.distance, self.explorer or general.explorer(model, self.budget))

    @property
    def gap(self) -> float:
        """How far apart the two sides may end."""
        return max(self.tolerance * self.hull.upper, NEGLIGIBLE)

    def approach(self) -> None:
        self.hull.approach(min(self.tolerance * HULL_SHARE, _LOOSEST_HULL), self.budget)

    def rounded(self, totals: Floats) -> dict[str, Fraction]:
        if self.stated.settings:
            unrounded = self.distance.observable(map(Fraction, totals))
            if simple := simple_test(self.stated, unrounded, self.data):
                return simple
        digits = max(2, ceil(-log10(self.gap * ROUNDING_SHARE)))
        return self.distance.observable(round(Fraction(total), digits) for total in totals)

    def result(self, test: tuple[Observable, Certificate] | None) -> ModelCertificate:
        """Comparing outcomes that are equally likely is a test too, and it takes no terms."""
        within_classes = self.rounded(0 * self.hull.totals)
        tests: list[tuple[Observable, Certificate]] = [
            (within_classes, bracket_mean(self.model, within_classes, 0, self.budget, "max")[0])
        ]
        tests += [test] if test else []
        gammas = [mean_in(values, self.data) - bound_of(proof) for values, proof in tests]
        gamma = max(gammas)
        observable, certificate = tests[gammas.index(gamma)]
        if self.stated.settings:
            shares = self.stated.shares(self.data)
            observable = {outcome: c * shares[outcome] for outcome, c in observable.items()}
        mixture = self.hull.mixture()
        upper = to_fmpq(distance_to(self.model, mixture, self.data))
        if upper.q > SIMPLE_DENOMINATOR:
            upper = -decimal_below(-upper, to_fmpq(self.gap * ROUNDING_SHARE))
        bounds = DistanceBounds(self.data, gamma, to_fraction(upper), mixture)
        return ModelCertificate(self.stated, observable, certificate, bounds)

    def test(self) -> tuple[Observable, Certificate] | None:
        if self.hull.is_inside:
            return None
        if not (self.layout and self.explorer):
            return self._general_test()
        in_time = max(affordable_terms(self.budget), FIRST_STAGE / 3)
        if self.layout.least_terms > min(in_time, self.budget.terms):
            return None
        return self._test_by_cells(self.layout, self.explorer)

    @without_collecting()
    def _test_by_cells(
        self, layout: Layout, explorer: Explorer
    ) -> tuple[Observable, Certificate] | None:
        forest = Forest(layout.blocks, self.hull.totals)
        observable = self.rounded(self._grow(forest, explorer))
        if self.budget.is_interrupted:  # perhaps during the last fit, so the tree is still long
            forest.cut_back()
        totals = float_totals(self.model, observable)
        forest.observe(totals)
        if self._gamma(forest, totals) < NEGLIGIBLE / 10:
            return None
        mean, witness = self.model.mean(observable), self.hull.highest(totals)[1]()
        room = self.gap * ROUNDING_SHARE
        return observable, certified(self.model, mean, fmpq(1), layout, forest, witness, room)

    def _general_test(self) -> tuple[Observable, Certificate]:
        """Proving may turn up a higher peak, and then the observable is chosen again."""
        while True:
            observable = self.rounded(self.hull.totals)
            mean, gap = self.model.mean(observable), self.gap * (CELLS_SHARE - HULL_SHARE)
            certificate, _ = general.bound(self.model, mean, "max", gap, self.budget)
            assert isinstance(certificate.witness, tuple)
            is_new = self.hull.add([general.points_of(self.model, certificate.witness)])
            is_spoilt = self.hull.upper - self.hull.lower > 2 * HULL_SHARE * self.gap
            if not (is_new and is_spoilt and self.budget.remaining()):
                return observable, certificate
            self.approach()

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
            before = forest.tree.terms, self.hull.upper
            affordable = affordable_terms(self.budget)
            for totals in ((fitted + self.hull.totals) / 2, self.hull.totals):
                forest.observe(totals)
                attained, _ = self.hull.highest(totals)
                gap = max(self.distance.data_mean(totals) - self._target - attained, self.gap / 3)
                forest.refine(attained, gap, stage, self.budget)
                if self._gamma(forest, totals) >= self._target:
                    return totals
            corners = [
                explorer.remember(c.block, c.highest_corners(_CORNERS)) for c in forest.blocks
            ]
            if self.hull.add(corners):
                self.approach()
            fitted, gamma = self._fit(forest, fitted)
            self.budget.report(to_fmpq(max(gamma, 0)), to_fmpq(self.hull.upper))
            is_stuck = stage > 2 * forest.tree.terms and before == (
                forest.tree.terms,
                self.hull.upper,
            )
            if gamma >= self._target or stage >= affordable or is_stuck:
                break
            stage *= GROWTH
        return fitted

    def _fit(self, forest: Forest, start: Floats) -> tuple[Floats, float]:
        """The best observable for these cells: Eq. 1.7, with their coefficients as its columns."""
        program, level = self.distance.program(), -inf
        forest.observe(start)
        best, gamma = start, self._gamma(forest, start)
        finishing = self.budget.to_finish(forest.tree.finishing_seconds * FINISHING_RATE)
        budget = self.budget.portion(at_least=LEAST_SECONDS, less=finishing)
        for _ in range(FITTING_ROUNDS):
            for cells in forest.blocks:
                if len(highest := cells.highest_coefficients(COLUMNS, level)):
                    program.add_columns(self.distance.columns(cells.block.classes, highest))
            solution = program.solve_within(budget)
            if solution.status != "optimal":
                break
            totals, level = self.distance.totals(solution.duals), -solution.duals[-1]
            forest.observe(totals)
            if self._gamma(forest, totals) > gamma:
                best, gamma = totals, self._gamma(forest, totals)
            shortfall = max(self.gap, self.hull.upper - solution.objective - 1)
            enough = min(self._target, solution.objective + 1 - shortfall * _FIT_SHARE)
            if gamma >= enough or not budget.remaining():
                break
        return best, gamma
