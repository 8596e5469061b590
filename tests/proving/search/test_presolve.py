"""The shortcuts for small problems, against enumeration and HiGHS."""

import random
from fractions import Fraction
from itertools import combinations, product
from math import prod

import pytest
from flint import fmpq, fmpq_mat
from numpy.polynomial import Polynomial
from scipy.optimize import linprog

import certify
from certify.kernel.claims import ring_of, text_of
from certify.proving.proof.building import sum_of
from certify.proving.search import schedule
from certify.proving.search.budget import Budget
from certify.proving.search.divisors import paid_by_divisors
from certify.proving.search.inequalities import running
from certify.proving.search.linear import Linear
from certify.proving.search.methods import secants
from certify.proving.search.methods.secants import Secants
from certify.proving.search.solvers.tableau import Tableau
from certify.proving.search.terms import polynomial_of
from certify.proving.syntax.reader import Reader

CUBE = "0 <= x <= 1, 0 <= y <= 1, 0 <= z <= 1"


@pytest.fixture
def no_methods(monkeypatch):
    def refuse(*_):
        raise LookupError

    monkeypatch.setattr(schedule.Schedule, "__init__", refuse)


@pytest.mark.parametrize(
    ("claim", "constraints"),
    [
        ("7(y - x^3)^2 + (1 - x*z)^2 + 2 >= 1.9999", ""),
        ("x^2 + y^2 + z^2 - x*y - z >= -0.2501", ""),
        ("x^2 + y^2 - x*y - x > -0.3334", "x + y <= 5"),
        # The first product takes what the second needs, until the flow is turned.
        ("2x + 3y + z - 3x*y - 3y*z >= -0.0001", CUBE),
        ("x*y*z - x - y > -2.0001", "0 <= 2x <= 2, 0 <= y <= 1, 0 <= 3z <= 1"),
        ("x^4 - 3x^2 + x + y^3 - y >= -3.899", "-2 <= x <= 2, 0 <= y <= 2"),
        # x is best at 3/4, inside the face y = 1.
        ("2x^2 - 3x*y - y^2 + z - y*z >= -2.1251", CUBE),
        ("x*y - x - 2y >= -2.0001", f"{CUBE}, x + y + z <= 2"),
        ("x - 3x^2 + y - 2y^2 - z^2 >= -2.2501", f"{CUBE}, 2x + 2y + 2z <= 3"),
    ],
)
def test_these_need_no_method(claim, constraints, no_methods):
    assert certify.prove(claim, constraints).status == "proved"


@pytest.mark.parametrize(
    ("claim", "constraints"),
    [
        ("x^4 - 3x^2 + x + y^3 - y >= -4", "-2 <= x <= 2, 0 <= y <= 2"),
        ("2x + 3y + z - 3x*y - 2y*z >= 0", CUBE),
        ("a^3 - 3a*b*c + 2c*d^2 - 4d*e*f + f^2*b >= -4", "0 <= a, b, c, d, e, f <= 1"),
    ],
)
def test_a_round_bound_on_a_box_needs_no_exact_squares(claim, constraints, monkeypatch):
    monkeypatch.delattr(running.SquaresRun, "run")
    assert certify.prove(claim, constraints).status == "proved"


def test_a_cyclic_claim_on_a_box_keeps_its_short_proof():
    cubes = " + ".join(f"{x}^3 - {x}^2*{y}" for x, y in zip("abcdef", "bcdefa", strict=True))
    assert certify.prove(f"{cubes} <= 3", "0 <= a, b, c, d, e, f <= 1").terms <= 6


def test_a_strict_claim_is_not_passed_at_its_minimum():
    assert certify.prove("x + y - x*y + 1.0001 > 1.0001", CUBE).status == "refuted"


@pytest.mark.parametrize("seed", range(30))
def test_multilinear_claims_are_decided_as_the_corners_say(seed):
    rng, names = random.Random(seed), "abcd"
    box = {name: sorted(rng.sample(range(-3, 4), 2)) for name in names}
    terms = {m: rng.randint(-9, 9) for k in (1, 2, 3) for m in combinations(names, k)}
    corners = (dict(zip(names, ends, strict=True)) for ends in product(*box.values()))
    least = min(sum(c * prod(at[x] for x in m) for m, c in terms.items()) for at in corners)
    text = " + ".join(f"({c})*{'*'.join(m)}" for m, c in terms.items())
    constraints = [f"{low} <= {name} <= {high}" for name, (low, high) in box.items()]
    for shift, status in (("- 0.0001", "proved"), ("+ 0.0001", "refuted")):
        assert certify.prove(f"{text} >= {least} {shift}", constraints).status == status


@pytest.mark.parametrize("seed", range(40))
def test_a_tableau_agrees_with_highs_from_any_start(seed):
    rng, size, count = random.Random(seed), 5, 4
    variables = ring_of("abcde").gens()
    rows = [[rng.randint(-3, 3) or 1 for _ in range(size)] for _ in range(count)]
    cuts = [Linear.of(sum(a * x for a, x in zip(row, variables, strict=True))) for row in rows]
    tableau = Tableau.of(cuts, size)
    for _ in range(4):
        costs = [rng.randint(-4, 4) for _ in range(size)]
        box = [sorted(rng.sample(range(-3, 4), 2)) for _ in range(size)]
        levels = [rng.randint(-4, 6) for _ in range(count)]
        ends = zip(*box, *((level, 100) for level in levels), strict=True)
        lists = (list(map(fmpq, each)) for each in (costs + [0] * count, *ends))
        prices, values, tableau = tableau.minimum(*lists, Budget())
        negated = [[-a for a in row] for row in rows]
        expected = linprog(costs, negated, [-level for level in levels], bounds=box)
        assert (values is not None) == expected.success
        forms = [*variables, *(cut.polynomial for cut in cuts)]
        goal = sum(c * x for c, x in zip(costs, variables, strict=True)) if values else 0
        assert sum(price * forms[v] for v, price in prices.items()) == goal
        if values:
            reached = sum(c * values[axis] for axis, c in enumerate(costs))
            assert float(reached) == pytest.approx(expected.fun)


@pytest.mark.parametrize("seed", range(15))
def test_secants_find_the_best_vertex_under_one_cut(seed, monkeypatch):
    monkeypatch.setattr(schedule, "METHODS", [Secants])
    rng, size = random.Random(seed), 5
    axes = [[rng.randint(1, 9) for _ in range(3)] for _ in range(size)]
    capacity = sum(weight for *_, weight in axes) // 2
    vertices = [list(map(Fraction, corner)) for corner in product((0, 1), repeat=size)]
    for corner, axis in product(list(vertices), range(size)):
        spare = capacity - sum(w * x for (*_, w), x in zip(axes, corner, strict=True))
        vertices.append([x + (i == axis) * spare / axes[i][2] for i, x in enumerate(corner)])
    least = min(
        sum(b * x - 2 * a * x * x for (a, b, _), x in zip(axes, point, strict=True))
        for point in vertices
        if all(0 <= x <= 1 for x in point)
        and sum(w * x for (*_, w), x in zip(axes, point, strict=True)) <= capacity
    )
    objective = " + ".join(f"{b}x{i} - {2 * a}x{i}^2" for i, (a, b, _) in enumerate(axes))
    cut = " + ".join(f"{w}x{i}" for i, (*_, w) in enumerate(axes)) + f" <= {capacity}"
    found = certify.bound(
        objective, [cut, *(f"0 <= 2x{i} <= 2" for i in range(size))], "min", tol=0
    )
    assert found.bound == found.attained == least


def concave_problem(seed, size=6):
    """The objective and constraints as text, and the least value at any vertex."""
    rng = random.Random(seed)
    axes = [(rng.randint(-10, 60), rng.randint(1, 30)) for _ in range(size)]
    rows = [[rng.randint(low, 9) for _ in range(size)] for low in (1, -9, -9, -9)]
    planes = [(row, sum(row) + rng.randint(1, 5)) for row in rows]
    planes += [([-(i == axis) for i in range(size)], 0) for axis in range(size)]
    values = []
    for chosen in combinations(planes, size):
        if (normals := fmpq_mat([row for row, _ in chosen])).det():
            point = normals.solve(fmpq_mat([[level] for _, level in chosen]))
            if all((fmpq_mat([row]) * point)[0, 0] <= level for row, level in planes):
                terms = zip(axes, point.entries(), strict=True)
                values.append(sum(b * x - a * x * x for (b, a), x in terms))
    objective = " + ".join(f"({b}x{i} - {a}x{i}^2)" for i, (b, a) in enumerate(axes))
    cuts = [
        " + ".join(f"({a}/{k})*x{i}" for i, a in enumerate(row) if a) + f" <= {level}/{k}"
        for k, (row, level) in enumerate(planes, 1)
    ]
    return objective, cuts, Fraction(str(min(values)))


# At the last seed, a program stops short while a cut is priced at its made-up end.
@pytest.mark.parametrize("seed", [*range(8), 154])
def test_secants_find_the_best_vertex_under_several_cuts(seed):
    objective, cuts, least = concave_problem(seed)
    assert certify.bound(objective, cuts, "min", tol=0).bound == least
    for shift, status in (("- 0.0001", "proved"), ("+ 0.0001", "refuted")):
        assert certify.prove(f"{objective} >= {least} {shift}", cuts).status == status


def test_tighter_implied_sides_shorten_proofs_by_secants(monkeypatch):
    problems = [concave_problem(seed) for seed in range(8)]

    def cells():
        return sum(certify.prove(f"{p} >= {low} - 0.0001", cuts).cells for p, cuts, low in problems)

    with_them = cells()
    monkeypatch.setattr(secants._SecantCell, "_tightened", lambda _: None)
    assert cells() > 1.2 * with_them


@pytest.mark.parametrize("seed", range(10))
def test_separable_claims_are_decided_as_the_roots_of_the_slopes_say(seed):
    rng, terms, least = random.Random(seed), [], 0
    for name in "xyz":
        own = Polynomial([0, *(rng.randint(-9, 9) or 1 for _ in range(rng.randint(3, 6)))])
        inside = [root.real for root in own.deriv().roots() if 0 < root.real < 1]
        least += min(map(own, [0, 1, *inside]))
        terms += [f"({int(c)})*{name}^{k}" for k, c in enumerate(own.coef) if k]
    for shift, status in ((-1e-4, "proved"), (1e-4, "refuted")):
        assert certify.prove(f"{' + '.join(terms)} >= {least + shift:.7f}", CUBE).status == status


@pytest.mark.parametrize("seed", range(60))
def test_an_interval_needs_no_split_for_its_minimum(seed, no_methods):
    rng = random.Random(seed)
    own = Polynomial([0, *(rng.randint(-9, 9) or 1 for _ in range(rng.randint(3, 10)))])
    low, high = sorted(rng.sample(range(-4, 5), 2))
    inside = [root.real for root in own.deriv().roots() if low / 2 < root.real < high / 2]
    least = min(map(own, [low / 2, high / 2, *inside]))
    text = " + ".join(f"({int(c)})*x^{k}" for k, c in enumerate(own.coef) if k)
    found = certify.prove(f"{text} >= {least - 1e-3:.7f}", f"{low} <= 2x <= {high}")
    assert found.status == "proved"
    assert found.terms <= 2 * own.degree()


@pytest.mark.parametrize(
    "claim",
    [
        "(x^2 - 2)^2*(x^2 + 1) >= -0.0001",
        "32x^6 - 48x^4 + 18x^2 >= -0.0001",
        "(3x - 1)^4 >= -0.0001",
        "x^3 - 11.9999999x >= -16.0001",
    ],
    ids=["two level minima", "three", "a flat one", "one by an end"],
)
def test_awkward_minima_on_an_interval_need_no_method(claim, no_methods):
    expanded = text_of(Reader([claim]).claim().conclusion.slack)  # with no squares as hints
    assert certify.prove(f"{expanded} >= 0", "-2 <= x <= 2").status == "proved"


def test_a_narrow_edge_does_not_hold_up_the_flow():
    tiny = fmpq(1, 10**12)
    income = {(0,): 3 + tiny, (1,): 3, (2,): 1 + tiny, (3,): 1, (): 1}
    debts = {(0, 1): -2, (0, 2): -1, (0, 3): -2, (1, 1): -tiny, (1, 2): -1, (2, 2): -2, (2, 3): -1}
    terms = {monomial: fmpq(c) for monomial, c in (income | debts).items()}
    weights = paid_by_divisors(terms, [0, 2, 4, 6])
    ring = ring_of("abcd")
    sides = [side for t in ring.gens() for side in (t, 1 - t)]
    assert min(weights.values()) >= 0
    assert sum_of(sides, weights, ring) == polynomial_of(terms, ring)
