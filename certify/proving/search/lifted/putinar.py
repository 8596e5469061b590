"""A semidefinite relaxation on any cell, in coordinates u in which its box is within [-1, 1]^n."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from math import prod

import numpy as np
from flint import fmpq

from certify.kernel.limits import total
from certify.kernel.proofs import Square
from certify.proving.proof.building import Product
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Cell
from certify.proving.search.lifted.bases import Ansatz
from certify.proving.search.lifted.columns import Lifting
from certify.proving.search.lifted.exact import Draft, decimals
from certify.proving.search.lifted.triangles import Triangles
from certify.proving.search.points.system import to_float
from certify.proving.search.solvers.costs import Shape
from certify.proving.search.solvers.interior import solve_moments
from certify.proving.search.solvers.lp import Columns, Floats, Integers
from certify.proving.search.solvers.moments import MomentProgram, MomentSolution
from certify.proving.search.solvers.projection import projected
from certify.proving.search.terms import Monomial, product_of_monomials

_AMPLIFIED = 10  # about what paying for an error from a corner makes of it
_SETUP_SECONDS = 2e-3


class MomentRelaxation:
    """What all the cells of one tree share."""

    def __init__(self, ansatz: Ansatz) -> None:
        self.ansatz, table, products = ansatz, ansatz.table, list(ansatz.products)
        self.labels: list[Integers] = []
        self.ends, extras = [len(products)], dict[Monomial, int]()
        for block in ansatz.blocks:
            own: dict[Monomial, int] = {}
            pairs = [product_of_monomials(a, b) for a in block.basis for b in block.basis]
            labels = [own.setdefault(monomial, len(own)) for monomial in pairs]
            self.labels.append(np.array(labels).reshape(len(block.basis), -1))
            numbers = [extras.setdefault(m, table.cutoff + 1 + len(extras)) for m in own]
            products += [(*block.multiplier, number) for number in numbers]
            self.ends.append(len(products))
        self.lifting = Lifting(table, ansatz.closed, products, ansatz.sides, list(extras))
        self.ones = np.ones(len(extras))
        self.is_side_term = np.array([(len(side) > 1, True) for side in ansatz.sides])
        self.is_equality = np.array([p[-1] in table.equalities for p in ansatz.products], bool)
        self.sizes = [len(block.basis) for block in ansatz.blocks]
        cliques = [[m[0] for m in basis[1:]] for basis in ansatz.bases if ansatz.is_quadratic]
        self.triangles = Triangles(self.lifting, cliques)


class CellRelaxation:
    """The objective is `unit` times `goal`, as a polynomial in u."""

    def __init__(self, shared: MomentRelaxation, cell: Cell) -> None:
        self.shared, self.cell, lifting = shared, cell, shared.lifting
        self._frame = shared.ansatz.frame(cell)
        self.origin, self.steps = self._frame.floats
        self._local = lifting.table.local(self.origin, self.steps, None)
        self.goal, self.unit = lifting.goal(self._local), float(self._local.units[-1])

    def program(self, triangles: Integers) -> MomentProgram:
        shared = self.shared
        origin, steps, sides = self._frame.origin, self._frame.steps, []
        for k, side in enumerate(self.cell.sides):
            step = steps[k // 2]  # where a side has no width u is 0, and 1 ± u says as much
            sides.append((float(abs(side.value - origin[k // 2]) / step) if step else 1, (-1) ** k))
        own = np.array(sides, float)[shared.is_side_term]
        values = np.concatenate([own, self._local.values, shared.ones])
        columns = shared.lifting.expansion.columns(values)
        scalars, *blocks = starmap(columns.between, pairwise([0, *shared.ends]))
        rows = scalars.picked(~shared.is_equality)
        if len(triangles):
            rows = Columns.joined([rows, shared.triangles.rows(triangles)])
        labelled = list(zip(blocks, shared.labels, strict=True))
        return MomentProgram(self.goal, rows, scalars.picked(shared.is_equality), labelled)

    def shape(self, program: MomentProgram) -> Shape:
        count, blocks = len(self.goal), program.blocks[len(self.shared.ansatz.bases) :]
        multiplied = [(len(forms), min(len(forms.rows), count)) for forms, _ in blocks]
        return Shape(count, len(program.rows), 0, self.shared.sizes, multiplied)

    def solve(
        self, triangles: Integers, accuracy: float, enough: float, budget: Budget
    ) -> tuple[MomentSolution | None, float]:
        """With the nominal seconds that it took."""
        shared, program = self.shared, self.program(triangles)
        shape = self.shape(program)
        found = solve_moments(program, shape.interior_solver, accuracy, enough, budget)
        if found and found.error * _AMPLIFIED > accuracy:
            found = projected(program, found, len(shared.ansatz.bases))
        return found, _SETUP_SECONDS + (found.iterations if found else 0) * shape.step_cost

    def pressures(self, found: MomentSolution) -> Floats:
        """How hard the objective and the stated constraints pull on each column."""
        shared, table = self.shared, self.shared.ansatz.table
        traces = [np.trace(gram) for gram in found.grams]
        owners = shared.lifting.constraint_of[[*range(shared.ends[0]), *shared.ends[:-1]]] + 1
        pulls = np.bincount(owners, np.abs([*self._weights(found), *traces]), len(table.terms) + 1)
        pulls[-1] = 1  # the objective's
        pulls = np.repeat(pulls[1:] + 1e-3, [len(support) for support in table.supports])
        columns = shared.lifting.columns_of([m for support in table.supports for m in support])
        return np.asarray(
            np.bincount(columns, pulls * np.abs(self._local.values), len(self.goal)), float
        )

    def _weights(self, found: MomentSolution) -> Floats:
        """Of the ansatz's products, in its order."""
        is_equality = self.shared.is_equality
        weights = np.empty(len(is_equality))
        weights[~is_equality] = found.weights[: (~is_equality).sum()]
        weights[is_equality] = found.multipliers
        return weights

    def samples(self, moments: Floats, rng: np.random.Generator) -> Iterator[Floats]:
        """The mean; then normal draws around it, since the mean of several optima is none."""
        lifting = self.shared.lifting
        mean = np.clip(moments[lifting.axes], -1, 1)
        yield self.origin + self.steps * mean
        roots = []
        for basis in self.shared.ansatz.bases:
            axes = [monomial[0] for monomial in basis if len(monomial) == 1]
            if not axes:
                continue
            labels = [[lifting.column_of[min(i, j), max(i, j)] for i in axes] for j in axes]
            strengths, vectors = np.linalg.eigh(moments[labels] - np.outer(mean[axes], mean[axes]))
            roots.append((axes, (vectors * np.sqrt(np.abs(strengths))) @ vectors.T))
        while True:
            noise, sample = rng.normal(size=len(mean)), mean.copy()
            for axes, root in roots:
                sample[axes] = mean[axes] + root @ noise[axes]
            yield self.origin + self.steps * np.clip(sample, -1, 1)

    def draft(self, found: MomentSolution, triangles: Integers, slack: float) -> Draft:
        """The solution, rounded so as to lose about `slack` of the goal's bound."""
        shared, draft = self.shared, Draft(self.shared.ansatz.table, self.cell)
        # Where a side has no width u is 0, so that 1 + u and 1 - u drop out of their products.
        slopes = np.array([to_float(side.slope) for side in self.cell.sides])
        scales = [*(slopes * self.steps.repeat(2)).tolist(), *self._local.units.tolist()]

        def scaled(product: Product) -> tuple[Product, float]:
            kept = tuple([k for k in product if scales[k]])
            return kept, self.unit / prod([scales[k] for k in kept])

        halves = found.weights[len(found.weights) - len(triangles) :] / 2
        weights = np.concatenate([self._weights(found), halves, halves])
        products = [*shared.ansatz.products, *shared.triangles.products(triangles)]
        order = np.argsort(np.abs(weights))
        kept = np.sort(order[np.abs(weights[order]).cumsum() > slack / 4])
        pairs = [scaled(products[index]) for index in kept.tolist()]
        factors = np.array([factor for _, factor in pairs])
        rounded = decimals(weights[kept] * factors, factors * slack / 8 / max(len(kept), 1))
        for weight, (product, _) in zip(rounded, pairs, strict=True):
            draft.add(weight, product)
        for block, gram in zip(shared.ansatz.blocks, found.grams, strict=True):
            product, factor = scaled(block.multiplier)
            for square in self._squares(list(block.basis), gram, factor, slack / sum(shared.sizes)):
                draft.add(fmpq(1), (*product, draft.numbered(square)))
        return draft

    def _squares(
        self, basis: list[Monomial], gram: Floats, factor: float, slack: float
    ) -> Iterator[Square]:
        strengths, vectors = np.linalg.eigh(gram)
        is_kept = strengths * np.abs(vectors).sum(axis=0) ** 2 > slack
        if not is_kept.any():
            return
        ring, centre, steps = self.cell.ring, self._frame.origin, self.steps.tolist()
        roots = (vectors[:, is_kept] * np.sqrt(strengths[is_kept])).T
        stretch = factor**0.5 / np.array([prod([steps[i] for i in m]) or np.inf for m in basis])
        errors = slack / len(gram) / np.abs(roots).sum(axis=1)[:, None] * stretch
        numbers = decimals((roots * stretch).ravel(), errors.ravel())
        powers = [prod([ring.gen(i) - centre[i] for i in m], start=ring.constant(1)) for m in basis]
        for start in range(0, len(numbers), len(basis)):
            terms = zip(powers, numbers[start : start + len(basis)], strict=True)
            if base := total([power * c for power, c in terms if c], ring):
                yield Square(base)
