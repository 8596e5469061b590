"""Which reductions an inequality gets, and in what order."""

from functools import partial

from certify.kernel.claims import Fact, Polynomial, Unreadable
from certify.kernel.proofs import Empty, Identity, Lemma, Lemmas, Proof, Split
from certify.kernel.scope import Scope
from certify.proving.search.inequalities.cases import (
    by_branches,
    by_order,
    helps,
    ordered,
    with_integers,
)
from certify.proving.search.inequalities.denominators import (
    outermost,
    quotients_of,
    without_denominators,
)
from certify.proving.search.inequalities.factors import factored
from certify.proving.search.inequalities.homogeneous import homogenised
from certify.proving.search.inequalities.origin import away_from_origin, size_of
from certify.proving.search.inequalities.radicands import roots_of_quotients, with_whole_radicands
from certify.proving.search.inequalities.roots import (
    free_roots,
    is_surd,
    reduced,
    squared,
    unsigned_roots,
    with_signed_roots,
)
from certify.proving.search.inequalities.tangents import by_tangents
from certify.proving.search.linear import variables_of
from certify.proving.search.squares.algebra import Algebra
from certify.proving.search.squares.evident import evident, is_evident
from certify.proving.search.squares.joining import lifted, product_of
from certify.proving.search.squares.method import by_squares
from certify.proving.search.squares.race import Attempt, after, capped, first
from certify.proving.search.squares.setting import Inequality, Setting
from certify.proving.search.squares.sizes import MOST_TERMS

_HEAD_START = 150.0
"""Milliseconds for which the likelier way runs alone, before a fallback joins in."""
_STEP_COST = 0.5
_MOST_VARIABLES = 100
"""Defined names included. Of more, only the goal's own are kept."""


def attempt_at(goal: Fact, setting: Setting, scope: Scope | None = None) -> Attempt[Proof]:
    p, sign = goal
    if sign != "!=":
        return (yield from prove(Inequality(p, setting, sign == ">", scope)))
    setting = _narrowed(setting, p)
    if len(setting.variables) > _MOST_VARIABLES:
        return None
    if not (side := setting.samples.sign(p)):
        return (yield from _by_sides(p, setting))
    if (proof := (yield from prove(Inequality(side * p, setting, True)))) is None:
        return None
    if isinstance(proof, Identity):
        return proof
    return Lemmas((Lemma(side * p, proof, ">"),), product_of(side * p))


def _by_sides(p: Polynomial, setting: Setting) -> Attempt[Proof]:
    """A polynomial that takes both signs is not zero if no point has p >= 0 and p <= 0."""
    if setting.samples.least(p**2) <= 0:
        return None
    minus_one = Inequality(setting.ring.constant(-1), setting.knowing(Fact(p), Fact(-p)))
    if (absurd := (yield from prove(minus_one))) is None:
        return None
    nonnegative = Split(-p, _for_any_goal(absurd), product_of(p), "strict")
    return Split(p, nonnegative, product_of(-p), "strict")


def _narrowed(setting: Setting, goal: Polynomial) -> Setting:
    if len(setting.variables) <= _MOST_VARIABLES:
        return setting
    return setting.without(set(setting.variables) - setting.needed_for(goal))


def prove(inequality: Inequality) -> Attempt[Proof]:
    yield _STEP_COST
    try:
        return (yield from _prove(inequality)) if len(inequality.goal) <= MOST_TERMS else None
    except Unreadable:  # a product would be too large
        return None


def _prove(inequality: Inequality) -> Attempt[Proof]:
    goal, setting = inequality.goal, inequality.setting
    if len(setting.variables) > _MOST_VARIABLES:
        narrow = _narrowed(setting, goal)
        is_small = len(narrow.variables) <= _MOST_VARIABLES
        return (yield from prove(inequality.within(narrow))) if is_small else None
    if found := evident(inequality):
        return found
    if goal.is_constant():
        return None if setting.samples.points.size else (yield from emptiness(setting))
    if inequality.strict and setting.is_nonzero(goal):
        weak = yield from prove(Inequality(goal, setting))
        return weak and Lemmas((Lemma(goal, weak),), product_of(goal))
    if not setting.samples.points.size:
        return (yield from first(emptiness(setting), after(_HEAD_START / 5, _within(inequality))))
    return (yield from _within(inequality))


def _within(inequality: Inequality) -> Attempt[Proof]:
    """By the facts that bear on the goal, and no more of those than it seems to need."""
    setting = inequality.setting
    if (tidy := _without_unused(inequality)) is not setting:
        return (yield from prove(inequality.within(tidy)))
    if not inequality.seems_true():
        return None
    if setting.integers:
        return (yield from with_integers(inequality, prove))
    if proof := (yield from capped(_HEAD_START, by_tangents(inequality, prove))):
        return proof
    ways = [_by_reductions(inequality)]
    for looser in _loosened(inequality):
        if (wider := inequality.within(looser)).seems_true():
            ways = [prove(wider), after(_HEAD_START, ways[0])]
            break
    return (yield from first(*ways))


def _without_unused(inequality: Inequality) -> Setting:
    """Forgets the variables that no fact links to the goal."""
    setting = inequality.setting
    needed = setting.needed_for(inequality.goal)
    linking = [setting.needed_for(p) for p, sign in setting.constraints if sign != "!="]
    while more := [group for group in linking if group & needed and not group <= needed]:
        needed.update(*more)
    return setting.without(v for v in setting.variables if v not in needed)


def _loosened(inequality: Inequality) -> list[Setting]:
    """Settings with fewer facts, in which a proof is cheaper if there is one."""
    setting, frame = inequality.setting, inequality.setting.frame
    needed = setting.needed_for(inequality.goal)
    found = [setting.without(v for v in setting.variables if v not in needed)]
    curved = [
        Fact(p, sign)
        for p, sign in setting.constraints
        if sign in (">=", ">") and p.total_degree() > 1 and not is_evident(frame.inward(p), frame)
    ]
    if not any(setting.names.keys() & variables_of(p) for p, _ in curved) and not setting.names:
        found.append(setting.keeping(fact for fact in setting.facts if fact not in curved))
    return [looser for looser in found if looser is not setting]


def emptiness(setting: Setting) -> Attempt[Proof]:
    absurd = Inequality(setting.ring.constant(-1), setting)
    attempt = with_integers(absurd, prove) if setting.integers else by_squares(Algebra(absurd))
    proof = yield from attempt
    return proof and _for_any_goal(proof)


def _for_any_goal(absurd: Proof) -> Empty:
    """From a proof of -1 >= 0."""
    return absurd if isinstance(absurd, Empty) else Empty(absurd)


def _by_reductions(inequality: Inequality) -> Attempt[Proof]:
    setting = inequality.setting
    rest, multiples = reduced(inequality.goal, setting)
    if multiples:
        simpler = Inequality(rest, setting, inequality.strict)
        proof = yield from prove(simpler)
        return proof and lifted(proof, simpler.fact, setting.equalities, multiples)
    if unsigned_roots(setting) and (proof := (yield from with_signed_roots(inequality, prove))):
        return proof
    if quotients_of(setting):
        return (yield from without_denominators(inequality, prove))
    if branching := [t for t in outermost(setting) if setting.names[t].operator != "root"]:
        # Without cases the proof is shorter, if it comes at a low degree.
        cases = by_branches(inequality, min(branching, key=partial(helps, inequality)), prove)
        return (yield from first(_directly(inequality), after(_HEAD_START / 5, cases)))
    if roots_of_quotients(inequality):
        whole = with_whole_radicands(inequality, prove)
        return (yield from _or_squared(inequality, whole) if _has_few_roots(setting) else whole)
    if (attempt := homogenised(inequality, prove)) is not None:
        return (yield from attempt)
    if (attempt := factored(inequality, prove)) is not None:
        return (yield from first(attempt, after(3 * _HEAD_START, _by_methods(inequality))))
    return (yield from _by_methods(inequality))


def _by_methods(inequality: Inequality) -> Attempt[Proof]:
    if inequality.setting.names:
        return (yield from _or_squared(inequality, _directly(inequality)))
    by_cases = ordered if len(inequality.group) > 1 else by_order
    return (
        yield from first(_directly(inequality), after(_HEAD_START, by_cases(inequality, prove)))
    )


def _has_few_roots(setting: Setting) -> bool:
    roots = [t for t, d in setting.names.items() if d.operator == "root"]
    return sum(not is_surd(setting, t) for t in roots) in (1, 2)


def _or_squared(inequality: Inequality, rival: Attempt[Proof]) -> Attempt[Proof]:
    """Squaring goes first against a root or two. With more, the degree soon runs away."""
    if not (roots := free_roots(inequality)):
        return (yield from rival)
    squaring = squared(inequality, roots[0], prove)
    if _has_few_roots(inequality.setting):
        return (yield from first(squaring, after(_HEAD_START / 3, rival)))
    return (yield from first(rival, after(_HEAD_START, squaring)))


def _directly(inequality: Inequality) -> Attempt[Proof]:
    algebra = Algebra(inequality)
    if not algebra.is_convex and not inequality.strict and (origin := size_of(algebra)):
        return (yield from away_from_origin(inequality, *origin, prove))
    if not algebra.is_convex and algebra.is_homogeneous and not inequality.setting.nonzero:
        return (yield from by_squares(algebra, range(1)))  # no multiplier is known to be positive
    return (yield from by_squares(algebra))
