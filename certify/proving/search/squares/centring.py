"""The Gram matrices that are deepest inside the cone: the least eigenvalue as large as it can be.

Their sizes add up to n and their traces too, so that eigenvalue is at most 1. If it is zero, the
solutions lie on a face of the cone. An interior-point method then ends in the middle of that face,
and shows it. This one starts from feasible points and takes Mehrotra's steps in the HKM direction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs

from certify.proving.search.budget import Budget
from certify.proving.search.solvers.lp import Floats, Integers

_MOST_STEPS = 45
_SMALLEST_BIN = 10
"""Small blocks share a block-diagonal matrix of this order, to save calls to LAPACK."""
_INFEASIBLE = -1e-8
_FINEST_GAP, _NEAR_ENOUGH = 1e-13, 10
"""Within this many times the finest gap, a step that gains nothing is the last."""
_DELICATE_GAP = 1e-7
"""Below this the normal equations lose too many digits."""
_PATIENCE = 100
"""The steps go on until the error is this many times its least."""


@dataclass(frozen=True)
class Centre:
    """`grams` solve the equations once `margin` is added to their diagonals."""

    grams: list[Floats]
    margin: float
    gap: float


def _bins(sizes: Sequence[int]) -> tuple[int, int, list[tuple[int, slice, slice]]]:
    order = max(*sizes, min(sum(sizes), _SMALLEST_BIN))
    filled: list[int] = []
    places = {}
    for index in sorted(range(len(sizes)), key=lambda i: -sizes[i]):
        slot = next(
            (b for b, used in enumerate(filled) if used + sizes[index] <= order), len(filled)
        )
        filled += [0] * (slot == len(filled))
        span = slice(filled[slot], filled[slot] + sizes[index])
        places[index], filled[slot] = (slot, span, span), span.stop
    return len(filled), order, [places[index] for index in range(len(sizes))]


def milliseconds(rows: int, sizes: Sequence[int]) -> float:
    """About what `centre_of` takes."""
    count, order, _ = _bins(sizes)
    work = rows * (6 * count * order**3 + rows * sum(size**2 for size in sizes))
    return 3 + work / 1.5e6 + rows * count * order**2 / 1e4


def centre_of(tensors: Sequence[Floats], budget: Budget) -> Centre | None:
    """None if only zero solves the equations, whose rows must be orthonormal."""
    rows, sizes = len(tensors[0]), [tensor.shape[1] for tensor in tensors]
    count, order, places = _bins(sizes)
    shape, total = (count, order, order), sum(sizes)
    stacked, is_used = np.zeros((rows, *shape)), np.zeros(shape, bool)
    for tensor, place in zip(tensors, places, strict=True):
        stacked[:, *place], is_used[place] = tensor, True
    unit = np.broadcast_to(np.eye(order), shape)
    real, flat = (unit * is_used).ravel(), stacked.reshape(rows, is_used.size)
    image = flat @ real
    if total - image @ image < 1e-10 * total:
        return None
    # With X = Y + λI and λ = 1 - tr Y / n, the aim is the least trace of Y.
    start = ((real - image @ flat) * total / (total - image @ image)).reshape(shape)
    flat -= np.outer(image / total, real)
    primal = start + unit * (1 + 1.5 * max(-np.linalg.eigvalsh(start).min(), 0))
    pair, used = np.array([primal, unit]), np.flatnonzero(is_used)
    best, margin, gap = pair, -np.inf, np.inf
    for _ in range(_MOST_STEPS):
        budget.check()
        error = float(np.linalg.norm(flat @ pair[0].ravel() + image))
        if not (wider := max(float(np.vdot(*pair)) / total, error)) < gap * _PATIENCE:
            break  # floats can go no nearer to the boundary
        least = float(1 - pair[0].ravel() @ real / total)
        if least + wider < _INFEASIBLE:
            return None
        if wider < gap:
            best, margin, gap = pair, least - 2 * error, wider
        if margin > gap or gap < _FINEST_GAP * (1 if wider == gap else _NEAR_ENOUGH):
            break
        try:
            pair = _stepped(pair, stacked, used, -image)
        except np.linalg.LinAlgError:
            break
    return Centre([best[0][p] for p in places], margin, gap)


def _least_norm(rows: Floats, is_delicate: bool) -> Callable[[Floats], tuple[Floats, Floats]]:
    """Solves rows · x = b with x = weights · rows. QR is slower, and has twice the digits."""
    factor, fault = (rows, 1) if is_delicate or not len(rows) else dpotrf(rows @ rows.T)
    if not fault:
        return lambda b: (weights := dpotrs(factor, b)[0], weights @ rows)
    basis, triangle = qr(rows.T, mode="economic", check_finite=False)

    def solve(b: Floats) -> tuple[Floats, Floats]:
        half = dtrtrs(triangle, b, trans=1)[0]
        return dtrtrs(triangle, half)[0], basis @ half

    return solve


def _stepped(pair: Floats, stacked: Floats, used: Integers, target: Floats) -> Floats:
    primal, dual = pair
    flat = stacked.reshape(len(stacked), primal.size)
    factors = np.linalg.cholesky(pair)
    inverses = np.linalg.inv(factors)
    turned = inverses.swapaxes(-1, -2)
    dual_inverse = turned[1] @ inverses[1]
    scaled = (inverses[1] @ stacked @ factors[0]).reshape(flat.shape).take(used, axis=1)
    gap = np.vdot(primal, dual)
    solve = _least_norm(scaled, is_delicate=gap < _DELICATE_GAP * len(primal) * primal.shape[1])

    def direction(aim: Floats, passes: int) -> Floats:
        step, spread = np.array([aim - primal, 0 * dual]), np.zeros(primal.size)
        for _ in range(passes if len(flat) else 0):
            weights, spread[used] = solve(target - flat @ (primal + step[0]).ravel())
            moved = turned[1] @ spread.reshape(primal.shape) @ factors[0].swapaxes(-1, -2)
            step[0] += (moved + moved.swapaxes(-1, -2)) / 2
            step[1] -= (weights @ flat).reshape(dual.shape)
        return step

    def lengths(step: Floats, caution: float) -> Floats:
        least = np.linalg.eigvalsh(inverses @ step @ turned)[..., 0].min(axis=1)
        return np.asarray(caution / np.maximum(-least, caution))[:, None, None, None]

    predictor = direction(0 * primal, 1)
    reach = lengths(predictor, 1.0)
    centring = max((np.vdot(*(pair + reach * predictor)) / gap) ** 2, 0.02)
    second = predictor[0] @ predictor[1] @ dual_inverse
    level = min(centring, 1) * gap / (primal.shape[0] * primal.shape[1])
    step = direction(level * dual_inverse - (second + second.swapaxes(-1, -2)) / 2, 2)
    return np.asarray(pair + lengths(step, 0.9 + 0.07 * reach.min()) * step)
