"""A polynomial on the unit box, as products of its sides, by a flow between its monomials."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise

from flint import fmpq

from certify.proving.proof.building import Product
from certify.proving.search.rationals import ZERO
from certify.proving.search.terms import Monomial, Terms


def paid_by_divisors(terms: Terms, near: Sequence[int]) -> dict[Product, fmpq] | None:
    """Weights on products that add up to the terms. t is side `near[axis]`, and 1 - t faces it.

    On [0, 1]^n a monomial is at most any of its divisors: x - xyz = x(1 - y) + xy(1 - z). So the
    negative terms can be paid for if there is a flow to them from their positive divisors.
    """
    left = {monomial: c for monomial, c in terms.items() if c > ZERO}
    flows: dict[Monomial, dict[Monomial, fmpq]] = defaultdict(dict)
    payers = {
        m: [d for k in range(len(m))[::-1] for d in dict.fromkeys(combinations(m, k)) if d in left]
        for m in sorted(sorted(terms.keys() - left.keys()), key=len)
    }

    def shortest_path(start: Monomial) -> list[tuple[Monomial, Monomial]]:
        """Of terms, each with the payer that it takes from the next. The last payer has some left.

        Longer paths could take turns at one narrow edge almost for ever (Edmonds and Karp).
        """
        paths, seen = [(start, list[tuple[Monomial, Monomial]]())], {start}
        for monomial, path in paths:
            for payer in payers[monomial]:
                if left[payer]:
                    return [*path, (monomial, payer)]
            for payer in payers[monomial]:
                others = [m for m, flow in flows[payer].items() if flow and m not in seen]
                seen.update(others)
                paths += [(other, [*path, (monomial, payer)]) for other in others]
        return []

    for monomial, own in payers.items():
        owed = -terms[monomial]
        for payer in own:
            if owed and (spare := left[payer]):
                flows[payer][monomial] = amount = min(owed, spare)
                left[payer], owed = spare - amount, owed - amount
        while owed:
            if not (path := shortest_path(monomial)):
                return None
            released = [(other, payer) for (_, payer), (other, _) in pairwise(path)]
            amount = min(owed, left[path[-1][1]], *[flows[d][m] for m, d in released])
            for term, payer in path:
                flows[payer][term] = flows[payer].get(term, ZERO) + amount
            for term, payer in released:
                flows[payer][term] -= amount
            left[path[-1][1]] -= amount
            owed -= amount
    weights = {tuple(map(near.__getitem__, monomial)): c for monomial, c in left.items() if c}
    for payer, flow in flows.items():
        for monomial, amount in flow.items():
            product, rest = list(map(near.__getitem__, payer)), list(monomial)
            for axis in payer:
                rest.remove(axis)
            for axis in rest:
                key = tuple(sorted([*product, near[axis] ^ 1]))
                weights[key] = weights[key] + amount if key in weights else amount
                product.append(near[axis])
    return weights
