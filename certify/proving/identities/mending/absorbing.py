"""An exact sum of squares from definite Gram matrices that are right to within rounding.

What the identity lacks once they are rounded is written exactly in products b_i·b_j of their bases.
"""

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Multiple
from certify.proving.identities.mending.spectra import RoundedBlock
from certify.proving.identities.signs.forms import Form
from certify.proving.identities.signs.gram import squares_form
from certify.proving.proof.terms import combined
from certify.proving.search.budget import Budget
from certify.proving.search.squares.rounding import SPARE_BITS, RoundedGram
from certify.support.exact import to_fmpq

_SPARE_BITS = (SPARE_BITS, 30)
"""The second try rounds more finely, which is safer but gives long numbers."""

_Powers = tuple[int, ...]
Entry = tuple[int, int, int]
"""A block, and two positions in its basis; for a free block, the same one twice."""


def absorbed(blocks: Sequence[RoundedBlock], goal: Polynomial, budget: Budget) -> Form | None:
    echelon = _Echelon(blocks, budget)
    return next(
        filter(None, (_absorbed(blocks, goal, bits, echelon) for bits in _SPARE_BITS)), None
    )


def _absorbed(
    blocks: Sequence[RoundedBlock], goal: Polynomial, bits: int, echelon: "_Echelon"
) -> Form | None:
    try:
        grams = {k: RoundedGram(b.gram, bits) for k, b in enumerate(blocks) if not b.is_free}
    except np.linalg.LinAlgError:
        return None
    form, rest = Form(), goal
    for index, block in enumerate(blocks):
        if index in grams:
            rest -= block.weight * grams[index].value(block.basis)
        else:
            times = combined(dict(enumerate(map(to_fmpq, block.gram.tolist()))), block.basis)
            form.multiples.append(Multiple(block.weight, times))
            rest -= block.weight * times
    if (weights := echelon.solved(rest)) is None:
        return None
    for (index, i, j), weight in weights.items():
        if index in grams:
            grams[index].add(i, j, weight)
        else:
            form.multiples.append(Multiple(blocks[index].weight, blocks[index].basis[i] * weight))
    for index, gram in grams.items():
        if not gram.is_sound:
            return None
        form.add(squares_form(gram.rows, blocks[index].basis).times(blocks[index].facts))
    return form


class _Echelon:
    """The products weight · b_i · b_j, as sparse vectors with different leading monomials.

    Those whose leading monomial is new cost nothing. The others are reduced only when a polynomial
    cannot be written without them, which with monomial bases is never.
    """

    def __init__(self, blocks: Sequence[RoundedBlock], budget: Budget) -> None:
        self._blocks, self._budget = blocks, budget
        # For a leading monomial: the vector, its entry, and the earlier vectors taken from that.
        self._pivots: dict[_Powers, tuple[Polynomial, Entry, dict[_Powers, fmpq]]] = {}
        self._waiting: list[Entry] = []
        order = sorted(
            range(len(blocks)), key=lambda k: (blocks[k].gram.ndim, len(blocks[k].weight))
        )
        for index in order:
            block = blocks[index]
            size, head = len(block.basis), block.weight.context().term(1, block.weight.monomial(0))
            heads = [head.context().term(1, base.monomial(0)) for base in block.basis]
            for gap in range(1 if block.is_free else size):
                for i in range(size - gap):
                    leading = head * heads[i] * (1 if block.is_free else heads[i + gap])
                    entry, key = (index, i, i + gap), leading.monomial(0)
                    if key in self._pivots:
                        self._waiting.append(entry)
                    else:
                        self._pivots[key] = self._product(entry), entry, {}

    def _product(self, entry: Entry) -> Polynomial:
        block, i, j = self._blocks[entry[0]], *entry[1:]
        return block.weight * block.basis[i] * (1 if block.is_free else block.basis[j])

    def _reduced(self, rest: Polynomial, taken: dict[_Powers, fmpq]) -> Polynomial:
        while len(rest) and (pivot := self._pivots.get(key := rest.monomial(0))):
            share = rest.leading_coefficient() / pivot[0].leading_coefficient()
            taken[key] = taken.get(key, 0) + share
            rest -= pivot[0] * share
        return rest

    def solved(self, polynomial: Polynomial) -> dict[Entry, fmpq] | None:
        taken: dict[_Powers, fmpq] = {}
        while len(polynomial := self._reduced(polynomial, taken)):
            if not self._waiting or not self._budget.remaining():
                return None
            entry, earlier = self._waiting.pop(), dict[_Powers, fmpq]()
            if len(rest := self._reduced(self._product(entry), earlier)):
                self._pivots[rest.monomial(0)] = rest, entry, earlier
        weights = {}
        for key, (_, entry, earlier) in reversed(self._pivots.items()):
            if share := taken.get(key):
                weights[entry] = share
                for other, times in earlier.items():
                    taken[other] = taken.get(other, 0) - share * times
        return weights
