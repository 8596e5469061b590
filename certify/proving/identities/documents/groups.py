"""The groups that a sum sign with no subscript may run over."""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from math import factorial, prod
from random import Random

from certify.kernel.claims import Claim, Formula, Operation
from certify.proving.proof.stating import formula_of, formulas_of
from certify.proving.syntax.symmetry import GROUPS, Renaming, named_group

_MOST_PERMUTED = 6
"""Variables for which a sum could run over all of their orders."""
_MOST_ORDERS = 5040
"""That are tested for leaving a claim unchanged."""
_MOST_SUBGROUPS = 20
_TOLERANCE = 1e-9

Group = tuple[str, list[Renaming]]
"""What a note calls it, and its members."""


def usual_groups(variables: Sequence[str]) -> Iterator[Group]:
    seen = []
    for name in GROUPS if len(variables) <= _MOST_PERMUTED else ("cyc", "dih"):
        members = named_group(name, variables)
        if (orders := {tuple(member.values()) for member in members}) not in seen:
            seen.append(orders)
            yield GROUPS[name][0], members


def symmetries_of(claim: Claim) -> Iterator[Group]:
    """The permutations that seem to leave the claim unchanged, and then those of its conclusion.

    Each group is followed by the cyclic ones within it. Floats only propose these.
    """
    names = claim.variables
    if factorial(len(names)) > _MOST_ORDERS:
        return
    formulas = formulas_of(claim)
    goal, *facts = (formula_of(s.slack, formulas) for s in (claim.conclusion, *claim.constraints))
    point = [Random(index).uniform(0.5, 1.5) for index in range(len(names))]

    def values(listed: Sequence[Formula], order: Sequence[int]) -> list[float]:
        at = {name: point[index] for name, index in zip(names, order, strict=True)}
        return sorted(abs(_value(formula, at)) for formula in listed)

    def keeping(
        listed: Sequence[Formula], orders: Sequence[tuple[int, ...]]
    ) -> list[tuple[int, ...]]:
        own = values(listed, range(len(names)))
        return [
            o
            for o in orders
            if all(
                abs(a - b) <= _TOLERANCE * a for a, b in zip(own, values(listed, o), strict=True)
            )
        ]

    try:
        of_goal = keeping([goal], list(permutations(range(len(names)))))
        of_claim = keeping(facts, of_goal)
    except (OverflowError, ZeroDivisionError):
        return
    groups = [tuple(of_claim), tuple(of_goal), *map(_powers_of, of_goal)]
    for group in islice(dict.fromkeys(g for g in groups if len(g) > 1), _MOST_SUBGROUPS):
        members: list[Renaming] = [
            {x: names[i] for x, i in zip(names, o, strict=True)} for o in group
        ]
        moved = ", ".join(x for x in names if any(member[x] != x for member in members))
        yield f"over {len(group)} orders of {moved} that leave the claim as it is", members


def _powers_of(order: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    powers = [order]
    while (following := tuple(order[i] for i in powers[-1])) != order:
        powers.append(following)
    return tuple(sorted(powers))


def _value(formula: Formula, at: dict[str, float]) -> float:
    """Roots are taken of sizes, which keeps every symmetry."""
    if not isinstance(formula, Operation):
        return at[formula] if isinstance(formula, str) else float(formula)
    first, *rest = values = [_value(operand, at) for operand in formula.operands]
    match formula.operator:
        case "+":
            return sum(values)
        case "*":
            return prod(values)
        case "-":
            return -first
        case "/":
            return first / rest[0]
        case "^":
            return float((first if rest[0].is_integer() else abs(first)) ** rest[0])
        case "abs":
            return abs(first)
    return max(values) if formula.operator == "max" else min(values)
