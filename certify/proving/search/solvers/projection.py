"""Moves what a solution leaves of the cost into its Gram matrices (Peyrl and Parrilo, 2008).

Each is then made semidefinite again by raising its constant entry, which the bound pays for. So an
error counts as it is at the optimum, and not as the most that it could be anywhere in the box.
"""

from dataclasses import replace

import numpy as np

from certify.proving.search.solvers.lp import Columns, Floats
from certify.proving.search.solvers.moments import MomentProgram, MomentSolution

_FLOOR = 1e-15  # of the largest eigenvalue: below it, one is rounding error


def residual(program: MomentProgram, found: MomentSolution) -> Floats:
    """What the solution leaves of the cost. The first entry is its bound."""
    forms = Columns.joined([program.rows, program.equalities, *(b[0] for b in program.blocks)])
    pairs = zip(program.blocks, found.grams, strict=True)
    sums = [np.bincount(labels.ravel(), gram.ravel()) for (_, labels), gram in pairs]
    weights = np.concatenate([found.weights, found.multipliers, *sums], dtype=np.float64)
    return program.cost - forms.combined(weights, len(program.cost))


def mixed(first: MomentSolution, second: MomentSolution, share: float) -> MomentSolution:
    """The first, with this share of the second's weights and squares."""

    def mean(a: Floats, b: Floats) -> Floats:
        return (1 - share) * a + share * b

    return replace(
        first,
        weights=mean(first.weights, second.weights),
        multipliers=mean(first.multipliers, second.multipliers),
        grams=list(map(mean, first.grams, second.grams)),
    )


def projected(program: MomentProgram, found: MomentSolution, count: int) -> MomentSolution:
    """The first `count` blocks have no multiplier, and their bases start with the constant."""
    rest = residual(program, found)
    columns = [own.rows[labels] for own, labels in program.blocks[:count]]
    flat = np.concatenate([own.ravel() for own in columns])
    # In proportion to the diagonal, so that rows that must vanish are left alone.
    rooms = [np.outer(gram.diagonal(), gram.diagonal()) + 1e-100 for gram in found.grams[:count]]
    totals = np.bincount(flat, np.concatenate([room.ravel() for room in rooms]), len(rest))
    shares = np.append(0.0, rest[1:] / np.maximum(totals[1:], 1e-100))
    grams = list(found.grams)
    for index, (own, room) in enumerate(zip(columns, rooms, strict=True)):
        gram = grams[index] + shares[own] * room
        strengths, axes = np.linalg.eigh(gram[1:, 1:])
        strengths = np.maximum(np.abs(strengths), _FLOOR * strengths.max(initial=1e-100))
        gram[1:, 1:] = (axes * strengths) @ axes.T
        gram[0, 0] = ((gram[0, 1:] @ axes) ** 2 / strengths).sum()
        np.subtract.at(rest, own, gram - grams[index])
        grams[index] = gram
    error = float(np.abs(rest[1:]).sum())
    is_better = rest[0] - 10 * error > found.bound - 10 * found.error
    return replace(found, bound=rest[0], error=error, grams=grams) if is_better else found
