"""Branch and bound: split the cell with the lowest bound, and read a proof off the leaves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Literal

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.limits import MAX_DEPTH
from certify.kernel.proofs import Identity, Proof, Split
from certify.proving.proof.building import plus
from certify.proving.search.budget import WRAP_UP_SECONDS

SECONDS_PER_TERM = 1e-5
"""About what it takes to write a term exactly and check it."""

_TERMS_PER_LEAF = 20  # what a leaf costs beside its terms
_MAX_DEPTH = MAX_DEPTH - 10  # the reductions' lemmas are nested around the tree
_SPLIT_HANDICAP = 2.0  # a new root often closes the gap, and one more split seldom does

Join = Callable[[fmpq, Sequence[Proof]], Proof]
"""Given a bound, and its proof on each part of a cell, the proof on the cell."""
Branches = tuple[Join, *tuple["Node", ...]]


def splitting(form: Polynomial, kind: Literal["closed", "integer"] = "closed") -> Join:
    return lambda _, proofs: Split(form, proofs[0], proofs[1], kind)


def unchanged(_: fmpq, proofs: Sequence[Proof]) -> Proof:
    """The join for a node that is replaced by a better one on the same cell."""
    return proofs[0]


class Node(ABC):
    """A lower bound on one cell. Until `settle` it may be an estimate."""

    lower: fmpq
    terms: int
    work: float = 0.0
    """Nominal seconds that this node took. Counted, not timed, so that runs are repeatable."""
    is_unfinished = False
    """Whether its next step just goes on with its program, so that `lower` says little yet."""
    split_handicap: float | None = None
    """In place of its tree's `lag`."""
    next_parts = 2
    """How many nodes like itself its next step will make."""
    lemma_terms = 0
    """Of the lemmas that led to it, which stay in the proof when it is split."""

    def settle(self, cutoff: fmpq) -> None:  # noqa: B027
        """Make `lower` exact, with just enough digits to keep it on its side of `cutoff`."""

    @abstractmethod
    def proof(self, bound: fmpq) -> Proof:
        """Proves objective >= bound on the cell, for any bound up to `lower`."""

    def branch(self, cutoff: fmpq) -> Branches | None:
        """Its two parts, or itself with tighter sides: whatever lifts the bound toward `cutoff`."""
        return None


class Leaf(Node):
    """An identity for objective - lower, found in one go."""

    def __init__(self, lower: fmpq, identity: Identity) -> None:
        self.lower = lower
        self.identity = identity
        self.terms = len(identity.terms)

    def proof(self, bound: fmpq) -> Proof:
        return plus(self.identity, self.lower - bound)


@dataclass
class _Slot:
    content: Node | tuple[Join, list["_Slot"]]
    depth: int

    def proof(self, bound: fmpq) -> Proof:
        if isinstance(self.content, Node):
            return self.content.proof(bound)
        join, parts = self.content
        return join(bound, [part.proof(bound) for part in parts])


class Tree:
    """One method's attempt at a bound. Its first step builds the root, at the cost foreseen."""

    def __init__(self, root: Callable[[], Node | None], cost: float, handicap: float = 1) -> None:
        self._make_root = root
        self._roots: list[_Slot] = []
        self._leaves: list[tuple[fmpq, int, Node, _Slot]] = []
        self._serial = count()
        self._when_short: tuple[list[tuple[fmpq, int, Node, _Slot]], int] | None = None
        self.handicap = handicap
        self.lag: float = _SPLIT_HANDICAP
        self.next_cost = cost
        self.spent = 0.0
        self.steps = 0
        self.terms = 0
        self.is_exhausted = self.is_settled = False

    @property
    def lower(self) -> fmpq | None:
        return self._leaves[0][0] if self._leaves else None

    @property
    def turn(self) -> float:
        """Among trees, the one with the earliest turn takes the next step."""
        splitting = (self._leaves[0][2].split_handicap or self.lag) if self._leaves else 1
        return (self.spent + self.next_cost) * self.handicap * splitting

    @property
    def is_unfinished(self) -> bool:
        return bool(self._leaves) and self._leaves[0][2].is_unfinished

    @property
    def finishing_seconds(self) -> float:
        return (self.terms + _TERMS_PER_LEAF * len(self._leaves)) * SECONDS_PER_TERM

    @property
    def leaves(self) -> list[Node]:
        return [node for _, _, node, _ in self._leaves]

    def plant(self, root: Node) -> None:
        """Adds a root. Several share one queue, and each has its own proof."""
        self._roots.append(self._add(root, 0))

    def step(self, cutoff: fmpq) -> None:
        self.steps += 1
        self.is_settled = False
        if not self._roots:
            self.is_exhausted = True  # and so it stays, if the root cannot be had
            if root := self._make_root():
                self.is_exhausted = False
                self.plant(root)
                self.next_cost = root.work * root.next_parts
            return
        if not self._when_short and self.finishing_seconds > WRAP_UP_SECONDS:
            self._when_short = list(self._leaves), self.terms
        _, _, node, slot = self._leaves[0]
        children = node.branch(cutoff) if slot.depth < _MAX_DEPTH else None
        if children is None:
            self.is_exhausted = True
            return
        join, *parts = children
        heappop(self._leaves)
        self.terms -= node.terms
        slot.content = join, [self._add(part, slot.depth + 1) for part in parts]
        self.next_cost = sum(part.work for part in parts)

    def cut_back(self) -> None:
        """After Ctrl-C: undoes the splits that made the proof too long to write at once."""
        if self._when_short:
            (self._leaves, self.terms), self.is_settled = self._when_short, False
            for _, _, node, slot in self._leaves:
                slot.content = node

    def _add(self, node: Node, depth: int) -> _Slot:
        slot = _Slot(node, depth)
        heappush(self._leaves, (node.lower, next(self._serial), node, slot))
        self.terms += node.terms + node.lemma_terms
        self.spent += node.work
        return slot

    def settle(self, cutoff: fmpq) -> None:
        self.is_settled = True
        for node in self.leaves:
            self.terms -= node.terms
            node.settle(cutoff)
            self.terms += node.terms
        self._leaves = [(node.lower, serial, node, slot) for _, serial, node, slot in self._leaves]
        heapify(self._leaves)

    def proof(self, bound: fmpq, root: int = 0) -> Proof:
        return self._roots[root].proof(bound)
