"""The range of a query's mean over the mixtures that fit counts, and its confidence interval."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, log2, log10
from statistics import mode
from typing import NamedTuple

import numpy as np
from flint import fmpq

from certify.errors import InputError
from certify.kernel.claims import Point, Polynomial, Rejected
from certify.kernel.points import check_feasible, value_at
from certify.models.decoding import MAX_FITTED_BITS
from certify.models.model import MAX_OUTCOMES, Mixture, Model, Observable, Weights
from certify.models.separation import general
from certify.models.separation.fitting import Fit
from certify.models.separation.layout import layout_of
from certify.models.separation.means import Sense, bracket_mean, explorer_of
from certify.models.separation.nearest import Hull, Points
from certify.models.separation.sampling import EventRegion, Frequencies
from certify.models.stored import RangeCertificate, RangeEnd, bound_of
from certify.proving.certificate import Certificate
from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.rationals import ONE, SIMPLE_DENOMINATOR, readable, simplest_near
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.solvers.simplex import ExactProgram
from certify.proving.search.tree import SECONDS_PER_TERM
from certify.support.exact import to_fmpq, to_fraction

_QUERY = ""  # as an outcome of the searched model; no real outcome has an empty name
# The tolerance is shared: most goes to the cells, which cost the most to tighten.
_HULL_SHARE, _CELLS_SHARE, _ROUNDING_SHARE = 0.1, 0.6, 0.01
_SEARCHING_SHARE = 0.75  # of the time for one end; the rest is for its proof
_LEAST_SECONDS = 0.1  # for each LP stage, however short the time: enough for a small table
_SOLVER_ERROR = 1e-9
_PROVING_ROUNDS = 20  # each follows a peak that the climbers missed, which is rare
_SPARE_POINTS = 3  # for each outcome: shortening the points moves their hull a little
_SHORTENINGS = (fmpq(1, 10**2), fmpq(1, 10**5))  # radii: for a point that is meant, and for any
_LOOSEST_CONFIDENCE = 1e-3  # of the query's spread: sampling error dwarfs a closer search
_MOST_QUERY_BITS = 500  # floats must hold its values and their squares


class _ProvedLimit(NamedTuple):
    """The certificate bounds the query minus the observable's mean, which gives this limit."""

    observable: Observable
    certificate: Certificate
    limit: float
    is_tight: bool = False


def _limit_of(
    data: Frequencies, sign: int, observable: Observable, proof: Certificate
) -> _ProvedLimit:
    values = data.values(observable)
    limit = float(bound_of(proof)) + float(values @ data.lowest(sign * values))
    return _ProvedLimit(observable, proof, limit)


class RangeSearch:
    """The query joins the model as one more outcome, so that separation's steps serve unchanged."""

    def __init__(
        self, model: Model, query: Polynomial, counts: Weights, tolerance: float, budget: Budget
    ) -> None:
        if len(model.outcomes) > MAX_OUTCOMES:
            raise InputError(f"waves: a range takes a model of at most {MAX_OUTCOMES:,} outcomes")
        if any(c.height_bits() > _MOST_QUERY_BITS for c in query.coeffs()):
            raise InputError(f"query: a coefficient takes over {_MOST_QUERY_BITS} bits")
        self.model, self.query, self.counts, self.tolerance = model, query, counts, tolerance
        outcomes = {**model.outcomes, _QUERY: (len(model.factors),)}
        self._searched = replace(model, factors=(*model.factors, query), outcomes=outcomes)
        layout = layout_of(self._searched)
        self._explorer = explorer_of(self._searched, budget)
        # Where all is linear in each simplex, finitely many corners decide, and exactly.
        self._is_finite = bool(layout and all(block.is_multilinear for block in layout.blocks))
        self._proving_seconds = budget.to_finish(
            SECONDS_PER_TERM * (layout.least_terms if layout else 0)
        )
        self._sharp: dict[int, tuple[Observable, Certificate]] = {}
        alone = np.zeros(len(self._searched.classes))
        alone[-1] = 1
        self._tops = {
            sign: max(p.means(sign * alone).max() for p in self._explore(sign * alone, 1e-3))
            for sign in (1, -1)
        }
        self.spread = float(sum(self._tops.values())) or 1.0

    def sharp(self, budget: Budget) -> RangeCertificate:
        low = self._sharp_end(1, budget.portion(1 / 2))
        high = self._sharp_end(-1, budget)
        return RangeCertificate(self.model, self.query, self.counts, low, high)

    def confidence(self, alpha: float, budget: Budget) -> tuple[float, float, bool]:
        """The limits, which cross if the region misses the class, and whether they are tight."""
        region = EventRegion(self.model, self.counts, alpha)
        tolerance = max(self.tolerance, _LOOSEST_CONFIDENCE)

        def end(sign: int, share: float) -> _ProvedLimit:
            own = budget.portion(share)
            if sign in self._sharp and own.remaining() + _LEAST_SECONDS < self._proving_seconds:
                return _limit_of(region, sign, *self._sharp[sign])  # any observable gives one
            return self._bound(region, sign, tolerance, own)[0]

        low, high = end(1, 1 / 2), end(-1, 1)
        return low.limit, high.limit, low.limit > high.limit or (low.is_tight and high.is_tight)

    def _explore(self, totals: Floats, precision: float) -> list[Points]:
        return self._explorer(totals[: len(self._searched.classes)], precision)

    def _sharp_end(self, sign: int, budget: Budget) -> RangeEnd:
        data = Frequencies(self.model, self.counts)
        (observable, certificate, *_), hull = self._bound(data, sign, self.tolerance, budget)
        self._sharp[sign] = observable, certificate
        value = bound_of(certificate) + self.model.observed_mean(observable, self.counts)
        budget = budget.portion(at_least=_LEAST_SECONDS)
        with suppress(OutOfTime):
            candidates = self._candidates(hull, _SPARE_POINTS * len(data.outcomes))
            fits = (self._exact_fit(points, sign, budget) for points in candidates)
            return RangeEnd(value, observable, certificate, next(filter(None, fits), ()))
        return RangeEnd(value, observable, certificate, ())

    def _bound(
        self, data: Frequencies, sign: int, tolerance: float, budget: Budget
    ) -> tuple[_ProvedLimit, Hull]:
        """From below if `sign` is 1, and from above if it is -1."""
        unit = 2.0 ** ceil(log2(self.spread))  # a power of two keeps a simple observable simple
        fit = Fit(self._searched, data, sign / unit, self._tops[-sign] / unit)
        hull, gap = Hull(fit, self._explore), tolerance * self.spread
        closeness = 0 if self._is_finite else _HULL_SHARE * gap / unit / 2
        found = []
        for _ in range(_PROVING_ROUNDS):
            searching = budget.portion(_SEARCHING_SHARE)
            hull.approach(closeness, searching, _LEAST_SECONDS)
            # Above 2, the cost has passed the query's whole spread, so nothing fits.
            while searching.remaining() and hull.lower <= 2 + tolerance and fit.raise_penalty():
                hull.approach(closeness, searching, 0)
            observable = self._rounded(data, fit.observable(hull.totals), gap * _ROUNDING_SHARE)
            found.append(self._proved(data, observable, sign, tolerance, budget))
            witness, before = found[-1].certificate.witness, hull.lower
            assert isinstance(witness, tuple)
            hull.add([general.points_of(self._searched, witness)])
            if before - hull.lower <= max(closeness, _SOLVER_ERROR) or not budget.remaining():
                break
        # A proof that was cut short may say less than the query's own extreme does.
        if max(sign * each.limit for each in found) < -self._tops[-sign] - gap:
            found.append(self._proved(data, {}, sign, tolerance, budget))
        best = max(reversed(found), key=lambda each: sign * each.limit)
        reached = (hull.upper - 1) * unit - self._tops[-sign]
        return best._replace(is_tight=bool(reached - sign * best.limit <= 2 * gap)), hull

    def _proved(
        self, data: Frequencies, observable: Observable, sign: int, tolerance: float, budget: Budget
    ) -> _ProvedLimit:
        difference = {outcome: -c for outcome, c in observable.items()} | {_QUERY: Fraction(1)}
        sense: Sense = "min" if sign > 0 else "max"
        share = _CELLS_SHARE * tolerance
        proof, _ = bracket_mean(
            self._searched, difference, share, budget, sense, share * self.spread
        )
        return _limit_of(data, sign, observable, proof)

    def _rounded(self, data: Frequencies, values: Floats, precision: float) -> Observable:
        """Short numbers. A constant in one setting only moves the bound, so most are made 0."""
        digits = -floor(log10(max(precision, 1e-13 * self.spread)))
        exact: dict[str, float] = {}
        for setting in range(len(data.sizes)):
            own = np.flatnonzero(data.setting == setting)
            usual = mode(np.round(values[own] / self.spread, 9).tolist()) * self.spread
            usual = values[own][np.abs(values[own] - usual).argmin()]
            exact |= {data.outcomes[k]: float(values[k] - usual) for k in own}
        simple = {outcome: readable(value) for outcome, value in exact.items()}
        if self.spread > precision > _SOLVER_ERROR and all(
            c.q <= SIMPLE_DENOMINATOR for c in simple.values()
        ):
            return {outcome: to_fraction(c) for outcome, c in simple.items() if c}
        return {outcome: round(Fraction(value), digits) for outcome, value in exact.items()}

    def _candidates(self, hull: Hull, spare: int) -> Iterator[list[Point]]:
        """Sets of points from which an exact fit may be made, the most readable first."""
        if self._is_finite:
            yield hull.support(0)
        found = hull.support(spare)
        short = [near for point in found for near in self._shortened(point)]
        for points in short, short + found:
            yield list({str(point): point for point in points}.values())

    def _exact_fit(self, points: list[Point], sign: int, budget: Budget) -> Mixture:
        """The best mixture of these points that gives the frequencies exactly, if there is one."""
        observed = {o: to_fmpq(p) for o, p in self.model.observed(self.counts).items()}
        target: dict[Hashable, fmpq] = {o: p for o, p in observed.items() if p}
        columns: list[dict[Hashable, fmpq]] = []
        for chances in map(self.model.probabilities, points):
            budget.check()
            own = ((outcome, self.model.outcomes[outcome]) for outcome in observed)
            columns.append({outcome: chances[p] for outcome, p in own if p in chances})
        # Every column has the same total as the target, so the weights add up to 1.
        costs = [sign * value_at(self.query, point) for point in points]
        weights = ExactProgram(columns, budget).solve(target, costs).values if points else {}
        if any(weight.height_bits() > MAX_FITTED_BITS for weight in weights.values()):
            return ()
        return tuple((weight, points[k]) for k, weight in sorted(weights.items()))

    def _shortened(self, point: Point) -> Iterator[Point]:
        facts = [constraint.fact for constraint in self.model.constraints]
        for radius in _SHORTENINGS:
            near = tuple(simplest_near(x, radius * min(abs(x), ONE) + radius**3) for x in point)
            with suppress(Rejected):
                check_feasible(facts, near, "point")
                yield near
