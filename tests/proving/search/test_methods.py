"""For each method, reduction and rule of the schedule, a problem that fails without it.

The ceilings are on terms and on nominal work, which the search counts and does not time.
"""

import random
import signal
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import inf

import pytest
from flint import fmpq

import certify
from benchmarks.nonlinear import lyapunov
from benchmarks.problems import member
from certify.kernel.proofs import Square
from certify.proving.proof.building import identities_of
from certify.proving.search import budget, optimum, schedule, tree
from certify.proving.search.methods import bernstein, corner, dynamic, semidefinite
from certify.proving.search.reductions import components
from certify.proving.search.reductions.chain import REDUCTIONS
from certify.proving.search.schedule import METHODS, Schedule
from certify.proving.search.solvers.simplex import ExactProgram
from certify.proving.search.squares import method as squares_method
from certify.proving.search.tree import Tree
from certify.proving.syntax.reader import Reader

SQUARE = "0 <= x <= 1, 0 <= y <= 1"


@dataclass(frozen=True)
class Case:
    polynomial: str
    constraints: object
    terms: int
    work: float = 0.5
    tol: float = 1e-6


def generated(family, size, degree, terms, work=0.5, seed=7):
    problem = member(family, size, degree, seed)
    return Case(problem.polynomial, problem.constraints, terms, work, tol=1e-4)


def each(template, count, separator=" + "):
    return separator.join(template.format(i, i + 1) for i in range(1, count + 1))


class Overworked(Exception):
    pass


def outcome_of(case, monkeypatch):
    step, spent = Tree.step, []

    def counted(self, cutoff):
        spent.append(max(self.next_cost, 1e-4))
        if sum(spent) > case.work:
            raise Overworked
        step(self, cutoff)

    with monkeypatch.context() as patch:
        patch.setattr(Tree, "step", counted)
        # The prover of inequalities, and the search for a curve, have tests of their own.
        patch.setattr(optimum._ClaimSearch, "sharpened", lambda _, found: found)
        patch.setattr(optimum._ClaimSearch, "is_unbounded", lambda *_: False)
        try:
            found = certify.bound(
                case.polynomial, case.constraints, "min", tol=case.tol, time_limit=None
            )
        except Overworked:
            return "overworked"
        except certify.InputError as error:
            print(f"{sum(spent):.4f} of work")
            return str(error)
    print(f"{found.terms} terms, and {sum(spent):.4f} of work")
    return "closed" if found.converged and found.terms <= case.terms else "open or too long"


def closes(case, monkeypatch):
    return outcome_of(case, monkeypatch) == "closed"


NEEDS = {
    "Convex": Case(each("2x{0}^2 - x{0}*x{1} - x{0}", 30) + " + x31^2", "", 31),
    "Secants": Case(
        each("{0}x{0} - {1}x{0}^2", 12),
        each("0 <= x{0} <= 1", 12, ", ") + ", " + each("{0}x{0}", 12) + " <= 40.5",
        2000,
        work=0.1,
    ),
    "WrittenSquares": Case(each("(x{1} - x{0}^3)^2 + (1 - x{0})^2", 12), "", 24),
    "Scouting": Case("x^2*y^2 - 2000x*y", "", 20),
    "Tangent": Case("x^200 - x", "0 <= x <= 1", 400),
    "Bernstein": Case("10^400*(x^5 - x)", "0 <= x <= 1", 200, work=0.1),
    "Corner": Case("-" + each("x{0}", 30, "*"), each("0 <= x{0} <= 1", 30, ", "), 30),
    "RLT": Case(each("x{0}*x{1}", 20), each("-1 <= x{0} <= 1", 21, ", "), 40, work=0.1, tol=0),
    "SpatialBranching": Case("x - y", "3x - 7y = 2, 0 <= x <= 30, x in Z, y in Z", 100),
    "SubstituteObjective": Case("t", "t >= x^2 + y^2 - x*y + x", 3),
    "PropagateRanges": Case("x*y*z", "x^2 + y^2 + z^2 <= 1, x*y >= 1", 100),
    "TightenImpliedRanges": Case(
        "3a - 4c^2*y^2 + 2a*b*y - a*c^2*y - 3a^2*y",
        "a^2 = a, b^2 = b, c^2 = c, 0 <= x <= 10^6*a, 0 <= y <= 10^6*b, 0 <= z <= 10^6*c,"
        "7a*c + 7z + 7x >= 1, 4c - 7z - 2y = 2",
        5000,
    ),
    "EliminateForRanges": Case("x*y*z", "x + y + z = 1, x - y + 2z = 0, z^2 <= 1", 500),
    "SumsOfSquares": generated("chained", 20, 4, 3000, work=0.3),
    "SublevelSquares": Case(*lyapunov(random.Random(0), 6), 1000, work=1, tol=1e-4),
    "TermSparseSquares": generated("sparse", 8, 6, 6000, work=1.5, seed=16),
    "RestrictToSublevelSet": Case("x^6 - x^2", "", 100, work=0.02),
    "ExactSquares": Case("-x*y*z", "x >= 0, y >= 0, z >= 0, x + y + z = 1", 10, tol=0),
    "EliminateEqualities": Case("x*y", f"{SQUARE}, x + 2y = 2, 3x + y = 2", 3),
    "EliminateOpposites": Case(
        each("x{0}", 5, "*") + " - x1 + x6 - x5",
        each("x{0} <= x{1}, x{1} <= x{0}", 5, ", ") + ", 0 <= x1 <= 1",
        50,
        work=0.1,
    ),
    "DropSlackVariables": Case("x^7 - x", "0 <= x <= 1, y >= x, z >= x + y", 200, work=0.1),
}
CLASSES = {kind.__name__: kind for kind in (*METHODS, *REDUCTIONS)}


@pytest.mark.parametrize("name", NEEDS)
def test_a_problem_that_needs_it(name, monkeypatch):
    assert closes(NEEDS[name], monkeypatch)
    kind = CLASSES[name]
    accepts = kind.accepts  # its subclasses stay on
    monkeypatch.setattr(kind, "accepts", lambda self: type(self) is not kind and accepts(self))
    assert not closes(NEEDS[name], monkeypatch)


SCHEDULING = {
    "a tight aim calls for exact squares": (
        replace(NEEDS["ExactSquares"], tol=1e-30),
        (schedule, "_TIGHT", 10**100),
    ),
    "a good bound is made exact": (
        Case("-x*y*z", "x >= 0, y >= 0, z >= 0, x + y + z = 1", 10, tol=1e-3),
        (Schedule, "improve", lambda *_: None),
    ),
    "components are bounded apart": (
        Case(each("4x{0}^3 - 3x{0}", 12), each("0 <= x{0} <= 1", 12, ", "), 100, work=0.2, tol=0),
        (components, "connected", lambda links: dict.fromkeys(range(12), tuple(range(12)))),
    ),
    "an odd degree has its own relaxation": (
        generated("dense", 11, 3, 1500, work=0.7),
        (semidefinite.SumsOfSquares, "_odd_tree", lambda *_: Tree(lambda: None, inf)),
    ),
    "scouts give way": (
        NEEDS["Scouting"],
        (schedule, "_SCOUTING_STEPS", inf),
    ),
}


@pytest.mark.parametrize("name", SCHEDULING)
def test_a_problem_that_needs_the_rule(name, monkeypatch):
    case, switch = SCHEDULING[name]
    assert closes(case, monkeypatch)
    monkeypatch.setattr(*switch)
    assert not closes(case, monkeypatch)


SAVINGS = {
    "a small semidefinite program is solved once": (
        ("x^4 + 2y^4 - 6x*y^2 - x^2*y - 7x >= -23.1442", "-5 <= x <= 5, -5 <= y <= 5"),
        (semidefinite, "_FEW_MONOMIALS", 0),
    ),
    "the corner waits for cheaper methods": (
        (
            "a^2 + b^2 + c^2 + d^2 + 3a*b + 2a*c + 3b*d + 3c*d >= 0.4999",
            "a, b, c, d >= 0, a + b + c + d = 1",
        ),
        (corner.Corner, "delay", 0),
    ),
    "a cell is split at the minimum on its edge": (
        ("3y^2*z^3 + 4x*y^3*z^3 - 2x^2*y - 3x*z >= -3.2528", f"{SQUARE}, 0 <= z <= 1"),
        (bernstein, "_EDGE_SIZE", 0),
    ),
    "splits wait where many coefficients are in doubt": (
        ("4x^4*y^4 - x*y^3 + x^4 + 2y^4 >= -0.0001", "-2 <= x <= 2, -2 <= y <= 2"),
        (bernstein, "_MOST_IN_DOUBT", 1),
    ),
    "methods are costed in the order of their delays": (
        ("x^6 + 2y^4 - 8x^3*y + 8x^3 + x*y^2 + 3y >= -140.5396", "-3 <= x <= 3, -3 <= y <= 3"),
        (schedule, "attrgetter", lambda _: lambda kind: 0),
    ),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_a_claim_takes_more_work_without_the_rule(name, monkeypatch):
    (problem, switch), step, spent = SAVINGS[name], Tree.step, []

    def counted(self, cutoff):
        spent.append(self.next_cost)
        step(self, cutoff)

    def work():
        spent.clear()
        assert certify.prove(*problem).status == "proved"
        return sum(spent)

    monkeypatch.setattr(Tree, "step", counted)
    with_it = work()
    monkeypatch.setattr(*switch)
    assert work() > 1.1 * with_it


def test_no_exact_bound_is_sought_at_a_point_that_is_not_stationary(monkeypatch):
    sought, kind = [], CLASSES["ExactSquares"]
    monkeypatch.setattr(squares_method, "plain_squares", lambda *given: sought.append(given))
    monkeypatch.setattr(schedule, "METHODS", [CLASSES["Corner"], kind])
    monkeypatch.setattr(optimum._ClaimSearch, "sharpened", lambda _, found: found)
    irrational = "x^3*y + y^3 - 2x*y", SQUARE, "min"
    certify.bound(*irrational, tol=0)
    assert not sought
    monkeypatch.setattr(kind, "_is_stationary", lambda _: True)
    certify.bound(*irrational, tol=0)
    assert sought


def test_a_short_fraction_near_a_large_irrational_optimum_is_not_tried(monkeypatch):
    tried = []
    monkeypatch.setattr(optimum._ClaimSearch, "_proved", lambda *given: tried.append(given))
    assert certify.bound("10^4*(x^3 - x)", "x^2 <= 1", "min").converged
    assert not tried
    assert certify.bound("x*y*(1 - x^2 - y^2)*10^4/3", "x^2 + y^2 <= 1").converged
    assert tried


def test_a_level_that_fails_is_bisected_for_a_bound(monkeypatch):
    problem = lyapunov(random.Random(0), 4)
    least = certify.bound(*problem, "min", tol=1e-4).attained
    monkeypatch.setattr(schedule, "METHODS", [CLASSES["SublevelSquares"]])
    monkeypatch.setattr(CLASSES["SublevelSquares"], "level", lambda _: fmpq(int(least * 2)))
    monkeypatch.setattr(optimum._ClaimSearch, "sharpened", lambda _, found: found)
    assert least / 2 < certify.bound(*problem, "min").bound < least


def test_many_starts_find_the_best_corner(monkeypatch):
    problem = member("sparse", 12, 8, seed=11)
    objective = Reader([problem.polynomial], problem.constraints).polynomial(0)
    best = min(objective(*corner) for corner in product((-2, 2), repeat=12))

    def attained(*names):
        monkeypatch.setattr(schedule, "METHODS", [CLASSES[name] for name in names])
        monkeypatch.setattr(optimum._ClaimSearch, "sharpened", lambda _, found: found)
        return certify.bound(problem.polynomial, problem.constraints, "min").attained

    assert attained("Corner", "Multistart") <= int(best) < attained("Corner")


@pytest.mark.parametrize("seed", range(3))
def test_dynamic_programming_finds_the_best_wells_of_a_chain(seed, monkeypatch):
    rng, size = random.Random(seed), 60
    tilts, links = ([rng.choice([-9, -5, -2, 3, 4, 8]) for _ in range(size)] for _ in range(2))
    polynomial = " + ".join(
        f"100(x{i}^2 - 1)^2 + ({tilts[i]})*x{i} + ({links[i]})*x{i}*x{i + 1}" for i in range(size)
    )
    box = ", ".join(f"-1 <= x{i} <= 1" for i in range(size + 1))
    best = {-1: 0, 1: 0}  # over the corners, for each value of the latest variable
    for tilt, link in zip(tilts, links, strict=True):
        best = {y: min(best[x] + tilt * x + link * x * y for x in best) for y in best}

    def attained(*names):
        monkeypatch.setattr(schedule, "METHODS", [CLASSES[name] for name in names])
        return certify.bound(polynomial, box, "min").attained

    assert attained("Corner", "DynamicProgramming") <= min(best.values()) < attained("Corner")


def test_the_diagonal_leads_to_a_root_that_the_grid_misses(monkeypatch):
    names = ["0", *(f"x{i}" for i in range(300)), "0"]
    rows = zip(names, names[1:], names[2:], strict=False)
    rng = random.Random(0)
    polynomial = " + ".join(
        f"{rng.randint(1, 3)}((3 - 2{x})*{x} - {w} - 2*{y} + 1)^2" for w, x, y in rows
    )
    box = ", ".join(f"-2 <= {x} <= 2" for x in names[1:-1])
    monkeypatch.setattr(schedule, "METHODS", [CLASSES["Corner"], CLASSES["DynamicProgramming"]])
    assert certify.bound(polynomial, box, "min").attained < 1e-6
    monkeypatch.setattr(dynamic, "_MOST_DIPS", 0)
    assert certify.bound(polynomial, box, "min").attained > 0.1


def test_a_point_that_runs_off_ends_the_search_early(monkeypatch):
    unbounded = Case("x^4 + y^4 + z^4 - 4x*y*z^2", "", 0, work=0.4)
    assert "has no" in outcome_of(unbounded, monkeypatch)
    monkeypatch.setattr(schedule, "_RUN_OFF_SECONDS", inf)
    assert outcome_of(unbounded, monkeypatch) == "overworked"


def test_dear_methods_are_not_costed_before_cheap_ones_have_run(monkeypatch):
    def refuse(_):
        raise Overworked

    monkeypatch.setattr(CLASSES["SumsOfSquares"], "trees", refuse)
    easy = Case("-x*y", SQUARE, 5)
    assert closes(easy, monkeypatch)
    monkeypatch.setattr(CLASSES["SumsOfSquares"], "delay", 0)
    assert not closes(easy, monkeypatch)


def test_a_linear_objective_on_a_long_chain_takes_one_program(monkeypatch):
    solve, solved = ExactProgram.solve, []
    monkeypatch.setattr(ExactProgram, "solve", lambda *given: solved.append(1) or solve(*given))
    chain = "0 <= " + each("x{0}", 400, " <= ") + " <= 1"
    assert certify.bound("x400 - x1 + x200 - x100", chain).bound == 2
    assert len(solved) == 1


@pytest.mark.parametrize("relation", ["<=", "="])
def test_a_wide_simplex_stays_sparse(relation):
    constraints = each("x{0} >= 0", 150, ", ") + ", " + each("x{0}", 150) + f" {relation} 1"
    found = certify.bound(each("x{0} - x{0}^2", 150), constraints)
    assert found.bound == found.attained == 1 - Fraction(1, 150)
    steps = identities_of(found.certificate.proof)
    squares = [f for step in steps for f in step.factors if isinstance(f, Square)]
    assert max(len(square.base) for square in squares) == 2


def test_after_ctrl_c_a_long_proof_is_cut_back_to_one_that_is_checked_at_once(monkeypatch):
    step, sizes = Tree.step, [0]

    def interrupting(self, cutoff):
        step(self, cutoff)
        if self.terms > 20_000 and len(sizes) == 1:
            sizes.append(self.terms)
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Tree, "step", interrupting)
    monkeypatch.setattr(tree, "WRAP_UP_SECONDS", 0.02)
    monkeypatch.setattr(budget, "_PATIENCE_SECONDS", 100)
    monkeypatch.setattr(schedule, "METHODS", [CLASSES["Bernstein"]])
    found = certify.bound("(x^2 + y^2 - z^2)^2", f"{SQUARE}, 0 <= z <= 1", "min", time_limit=None)
    assert found.terms < 3_000 < sizes[1]
    assert found.bound < found.attained == 0
