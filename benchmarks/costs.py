"""Refits the search's cost model on this machine: python -m benchmarks.costs

Each solver is timed on relaxations of the seeded families, and the rates are fitted by
non-negative least squares on the relative error. Paste them into `RATES` in
certify/proving/search/solvers/costs.py if they fit much better, and then run benchmarks.peers.
"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from time import process_time

import numpy as np
from scipy.optimize import nnls

from benchmarks.isolation import import_all_of
from benchmarks.markdown import table
from benchmarks.problems import FAMILIES, family
from certify.proving.search.budget import Budget
from certify.proving.search.lifted.bases import Ansatz, cliques_for, full_bases, monomial_count
from certify.proving.search.lifted.handelman import ProductProgram
from certify.proving.search.lifted.products import Products, closure, maximal
from certify.proving.search.lifted.putinar import CellRelaxation, MomentRelaxation
from certify.proving.search.problem import Minimization
from certify.proving.search.reductions.chain import Chain
from certify.proving.search.reductions.components import Components
from certify.proving.search.solvers.costs import RATES, Shape, Solver
from certify.proving.search.solvers.interior import solve_moments
from certify.proving.syntax.reader import Reader

PRODUCT_ENTRIES = 60_000
PRIOR_WEIGHT = 0.1  # of today's rates, which then decide only what the timings cannot

INTERIOR_SOLVERS: tuple[Solver, ...] = ("sparse", "dense")
STEPS, ACCURACY = 20, 1e-8  # of an interior-point method

Timing = tuple[Solver, dict[str, float], float]


def problems(seed: int) -> Iterator[Minimization]:
    for member in (member for name in FAMILIES for member in family(name, seed)):
        reader = Reader([member.polynomial], member.constraints)
        whole = Minimization.of(reader.polynomial(0), reader.constraints())
        yield Components(Chain(whole, Budget()).problem).problems[0]


def linear_timings(problem: Minimization, cap: float) -> Iterator[Timing]:
    """Each solver that should take under `cap` seconds."""
    cell, size = problem.cell, problem.ring.nvars()
    tops = maximal(closure(problem.table.terms[-1], size))
    products = Products(tops, size, [len(cut.slopes) for cut in problem.cuts], PRODUCT_ENTRIES)
    if products.shape.linear_cost > cap:
        return
    program = ProductProgram(problem.objective, cell.centred, cell.facts, products.listed())
    shape, start = program.shape, process_time()
    if shape.cost("simplex") < cap and program.by_simplex(Budget(10 * cap)):
        yield "simplex", shape.counts("simplex"), process_time() - start
    for solver in INTERIOR_SOLVERS:
        cost, start = shape.cost(solver), process_time()
        if STEPS * cost < cap and program.by_interior_points(solver, Budget(10 * cap)):
            yield solver, shape.counts(solver), (process_time() - start) / (program.work / cost)


def semidefinite_timings(problem: Minimization, cap: float) -> Iterator[Timing]:
    order = (problem.table.degree + 1) // 2
    cliques = cliques_for(problem.table, order)
    if not order or STEPS * Shape(monomial_count(cliques, order)).cost("dense") > cap:
        return
    shared = MomentRelaxation(Ansatz(problem.table, full_bases(cliques, order)))
    relaxation = CellRelaxation(shared, problem.cell)
    program = relaxation.program(np.zeros(0, np.int64))
    shape = relaxation.shape(program)
    for solver in INTERIOR_SOLVERS:
        start = process_time()
        if STEPS * shape.cost(solver) < cap and (
            found := solve_moments(program, solver, ACCURACY, np.inf, Budget(10 * cap))
        ):
            yield solver, shape.counts(solver), (process_time() - start) / found.iterations


def fit(today: np.ndarray, counts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    shares = counts * today / seconds[:, None]
    matrix = np.vstack([shares, PRIOR_WEIGHT * np.eye(len(today))])
    return today * nnls(matrix, np.append(np.ones(len(shares)), [PRIOR_WEIGHT] * len(today)))[0]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=float, default=1.0, help="seconds for one solve")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    import_all_of("certify.proving.search.solvers")
    measured = defaultdict(list)
    for problem in problems(options.seed):
        for solver, counts, seconds in chain(
            linear_timings(problem, options.cap), semidefinite_timings(problem, options.cap)
        ):
            measured[solver].append([*(counts[name] for name in RATES[solver]), seconds])
    rows = []
    for solver, runs in measured.items():
        counts, seconds = np.array(runs)[:, :-1], np.array(runs)[:, -1]
        today = np.array(list(RATES[solver].values()))
        refitted = fit(today, counts, seconds)
        logs = [np.log(counts @ rates / seconds) for rates in (today, refitted)]
        errors = (np.exp(np.abs(each - each.mean()).mean()) for each in logs)
        rows.append([solver, len(runs), *(f"{x:.2f}" for x in (np.exp(logs[0].mean()), *errors))])
        rates = (f'"{name}": {r:.1e}' for name, r in zip(RATES[solver], refitted, strict=True))
        print(f'"{solver}": {{{", ".join(rates)}}},')
    print("\nGeometric means of foreseen over measured time, and of the scatter about that:\n")
    print(table(["solver", "solves", "ratio", "scatter", "refitted"], rows))


if __name__ == "__main__":
    main()
