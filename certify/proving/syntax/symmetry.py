"""Cyclic and symmetric sums and products, written out term by term."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise, permutations, starmap
from operator import gt

from certify.proving.syntax.limits import MAX_PERMUTED_SYMBOLS, TOO_MANY_SYMBOLS
from certify.proving.syntax.names import ALPHABETS, natural_order
from certify.proving.syntax.tree import (
    Clause,
    Expression,
    Misread,
    Name,
    Orbit,
    Product,
    Sum,
    parts_of,
    rebuilt,
)

Renaming = Mapping[str, str]
_Orders = Iterator[Sequence[int]]


def _rotations(count: int) -> _Orders:
    return ([(i + shift) % count for i in range(count)] for shift in range(count))


def _all_orders(count: int) -> _Orders:
    return permutations(range(count))


def _even_orders(count: int) -> _Orders:
    return (p for p in _all_orders(count) if sum(starmap(gt, combinations(p, 2))) % 2 == 0)


def _rotations_and_reflections(count: int) -> _Orders:
    yield from _rotations(count)
    yield from (order[::-1] for order in _rotations(count) if count > 2)


GROUPS: dict[str, tuple[str, Callable[[int], _Orders]]] = {
    "cyc": ("cyclic", _rotations),
    "sym": ("symmetric", _all_orders),
    "dih": ("dihedral", _rotations_and_reflections),
    "alt": ("alternating", _even_orders),
}


def named_group(group: str, variables: Sequence[str], position: int = 0) -> list[Renaming]:
    renamings: list[Renaming] = []
    for order in GROUPS[group][1](len(variables)):
        renamings.append(dict(zip(variables, (variables[i] for i in order), strict=True)))
        if len(renamings) * len(variables) > MAX_PERMUTED_SYMBOLS:
            raise Misread(position, TOO_MANY_SYMBOLS)
    return renamings


class Permuter:
    """Marked sums run over `variables`, and the others over `unmarked`, which may be any group."""

    rebuilt = staticmethod(rebuilt)

    def __init__(self, variables: Sequence[str], unmarked: Sequence[Renaming] = ()) -> None:
        self.variables = tuple(variables)
        self._groups: dict[str | None, Sequence[Renaming]] = {None: unmarked}
        self._symbols_written = 0

    def unrolled(self, node: Expression, names: Renaming | None = None) -> Expression:
        """With no sum or product sign left in it, and then with its variables renamed."""
        if names:
            self._count(1, node)
        if isinstance(node, Name):
            return Name(node.start, node.end, names.get(node.name, node.name)) if names else node
        if not isinstance(node, Orbit):
            return self.rebuilt(node, lambda part: self.unrolled(part, names))
        outer, copies = dict(names or {}), []
        for member in self._group_of(node):
            self._count(len(member), node)
            composed = outer | {old: outer.get(new, new) for old, new in member.items()}
            copies.append(self.unrolled(node.body, composed))
        if node.is_product:
            return Product(node.start, node.end, tuple(copies), ())
        return Sum(node.start, node.end, tuple((1, copy) for copy in copies))

    def _group_of(self, orbit: Orbit) -> Sequence[Renaming]:
        if not orbit.group and not self._groups[None]:
            raise Misread(orbit.start, "this could be cyclic or symmetric: add _cyc or _sym")
        if len(self.variables) < 2:
            raise Misread(orbit.start, "this needs two or more variables: name them with --over")
        if orbit.group and orbit.group not in self._groups:
            self._groups[orbit.group] = named_group(orbit.group, self.variables, orbit.start)
        return self._groups[orbit.group]

    def _count(self, symbols: int, node: Expression) -> None:
        self._symbols_written += symbols
        if self._symbols_written > MAX_PERMUTED_SYMBOLS:
            raise Misread(node.start, TOO_MANY_SYMBOLS)


def in_cyclic_order(variables: Sequence[str]) -> list[str]:
    """Alphabetical order, in the Greek alphabet if all are Greek letters."""
    greek = ALPHABETS[-1].split()
    return sorted(variables, key=greek.index if set(variables) <= set(greek) else natural_order)


def check_cycle(variables: Sequence[str], clauses: Iterable[Clause], position: int) -> None:
    """Refuse unless sums over permutations plainly run over all of a problem's variables."""
    inside: set[str] = set()
    outside: Counter[tuple[str, bool]] = Counter()  # in the constraints, or in the claim
    for clause in clauses:
        pending = [(side, False) for side in clause.sides]
        while pending:
            node, is_inside = pending.pop()
            if isinstance(node, Name) and is_inside:
                inside.add(node.name)
            elif isinstance(node, Name):
                outside[node.name, clause.is_given] += 1
            pending += [(part, is_inside or isinstance(node, Orbit)) for part in parts_of(node)]
    is_run = len(variables) >= 3 and all(starmap(_are_neighbours, pairwise(variables)))
    # A variable that no sum mentions is a parameter, unless the rest treats it as all the others.
    counts = {(outside[name, True], outside[name, False]) for name in variables}
    are_alike = inside.issuperset(variables) or len(counts) == 1
    if not (is_run and are_alike):
        listed = ", ".join(variables[:8]) + ", …" * (len(variables) > 8)
        others = "more variables" if len(variables) < 3 else "only some of them"
        cause = f"this could run over {listed or 'nothing'}, or over {others}"
        raise Misread(position, f"{cause}: name its variables with --over")


def _are_neighbours(first: str, second: str) -> bool:
    """As a and b are, or x1 and x2."""
    match natural_order(first), natural_order(second):
        case [stem, int(index), ""], [other, int(following), ""]:
            return stem == other and following == index + 1
    return any(f" {first} {second} " in alphabet for alphabet in ALPHABETS)
