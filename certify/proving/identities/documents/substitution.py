"""Trees with their defined names replaced, and with their sums over permutations written out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast

from certify.proving.identities.signs.gram import QuadraticForm
from certify.proving.syntax.limits import MAX_PERMUTED_SYMBOLS, TOO_MANY_SYMBOLS
from certify.proving.syntax.symmetry import Permuter
from certify.proving.syntax.tree import (
    Expression,
    Misread,
    Name,
    Orbit,
    Product,
    levels_of,
    rebuilt,
)


def _rebuilt(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    if isinstance(form := cast(object, node), QuadraticForm):
        left, right = tuple(map(change, form.left)), tuple(map(change, form.right))
        return cast(Expression, replace(form, left=left, right=right))
    return rebuilt(node, change)


class Unroller(Permuter):
    """It also looks inside the vectors of a product zᵀQz."""

    rebuilt = staticmethod(_rebuilt)


class Substituter:
    def __init__(self, bodies: Mapping[str, Expression]) -> None:
        self._bodies, self._added = bodies, 0

    def __call__(self, node: Expression, within: tuple[str, ...] = ()) -> Expression:
        self._added += bool(within)
        if self._added > MAX_PERMUTED_SYMBOLS:
            raise Misread(node.start, TOO_MANY_SYMBOLS)
        if not isinstance(node, Name) or node.name not in self._bodies:
            return _rebuilt(node, lambda part: self(part, within))
        if node.name in within:
            raise Misread(node.start, f"{node.name} is defined in terms of itself")
        return self(self._bodies[node.name], (*within, node.name))


def with_short_products(node: Expression) -> Expression:
    """∏a (Σb)² as (∏a)(Σb)², which is how SymPy's LaTeX means it. For a proof's sides only."""
    node = _rebuilt(node, with_short_products)
    if not (isinstance(node, Orbit) and node.is_product and isinstance(body := node.body, Product)):
        return node
    has_sums = [
        any(isinstance(n, Orbit) for level in levels_of([f]) for n in level) for f in body.factors
    ]
    if body.start != body.factors[0].start or True not in has_sums[1:]:
        return node
    own, rest = body.factors[: (cut := has_sums.index(True, 1))], body.factors[cut:]
    first = replace(node, end=own[-1].end, body=Product(body.start, own[-1].end, own, ()))
    return Product(node.start, node.end, (first, *rest), body.divisors)
