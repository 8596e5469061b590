"""The observables and the simple models of influence in Ver Steeg and Galstyan's paper."""

from fractions import Fraction
from math import prod
from typing import TypeVar

from certify.kernel.claims import Polynomial
from certify.models.families import dyads

_Number = TypeVar("_Number", Fraction, Polynomial)

# The paper's Table 1. Its text says that rows are A, but its results need rows to be B.
_TABLE_1 = (
    "..-.+......+.-..",
    "..+.-......+.-..",
    "++--++++----+++-",
    "..-.+......+.-..",
    "--++----++++---+",
    "..+.-......+.-..",
    "..-.+......-.+..",
    "..-.+......+.-..",
    "..+.-......-.+..",
    "..+.-......+.-..",
    "..-.+......-.+..",
    "-+++-+++---++--+",
    "..-.+......+.-..",
    "+-+-----++++--+-",
    "..-.+......-.+..",
    "..-.+......+.-..",
)


def c1() -> dict[str, Fraction]:
    """Eq. 1.3, on four waves. Its mean is 0 without contagion."""

    def value(a: str, b: str) -> int:
        together = a[1] == b[1] != a[2] == b[2]
        crossed = a[1] == b[2] != a[2] == b[1]
        return (together - crossed) * (a[0] == a[3] or b[0] == b[3])

    return {outcome: Fraction(value(*outcome.split(","))) for outcome in dyads(4)}


def c2() -> dict[str, Fraction]:
    """Appendix B's observable, on four waves. Its mean is 0 without contagion."""

    def value(a: str, b: str) -> int:
        return "-.+".index(_TABLE_1[int(b, 2)][int(a, 2)]) - 1

    return {outcome: Fraction(value(*outcome.split(","))) for outcome in dyads(4)}


BUILT_IN = {"c1": c1, "c2": c2}


def influence(delta: _Number, waves: int = 4, lag: int = 1) -> dict[str, _Number]:
    """The distribution P_δ: A is fair, and B copies A with probability δ or else is fair.

    B copies the state of `lag` waves ago: 1 is delayed influence and 0 is instant influence.
    """
    one = delta * 0 + 1
    chance = {True: one + delta, False: one - delta}

    def probability(a: str, b: str) -> _Number:
        copies = (chance[b[t] == a[t - lag]] for t in range(lag, waves))
        return prod(copies, start=one) / (1 << 2 * waves)

    return {outcome: probability(*outcome.split(",")) for outcome in dyads(waves)}
