"""A proof as data for the checker, with each polynomial replaced by its primitive part."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count
from math import prod

from flint import fmpq, fmpz

from certify.kernel.claims import Fact, Polynomial, SparseTerms, sparse_terms, text_of
from certify.kernel.proofs import (
    Cases,
    Divide,
    Empty,
    Identity,
    Lemma,
    Lemmas,
    Multiplier,
    Permutation,
    Proof,
    Split,
    Square,
    Symmetry,
)
from certify.proving.export.formal.dialect import Dialect, require
from certify.proving.export.formal.work import Terms, Work, by_next_factor
from certify.proving.export.totals import is_negated, value_of_sum
from certify.proving.proof.building import Factor, Product, unfolded

_SIGNS = {">=": "nonnegative", ">": "above", "=": "zero", "!=": "nonzero"}
_FEWEST_PACKED = 8  # terms of a polynomial

Packer = Callable[[Terms], str]


class StepWriter:
    """After `step`, `lines` declares everything that the name which it returned needs."""

    def __init__(self, dialect: Dialect, pack: Packer | None) -> None:
        self.lines: list[str] = []
        self._dialect, self._pack = dialect, pack
        self._multiplications = 0
        self._characters = 0
        self._numbers = count(1)
        self._names: dict[str, tuple[str, fmpq]] = {}  # and scales, by the polynomial's text

    def step(self, proof: Proof, goal: Fact) -> str:
        p, sign = goal
        match proof:
            case Identity() if proof.over and sign in (">=", "="):
                return self._summed(proof, goal)
            case Identity():
                return self._identity(unfolded(proof), goal)
            case Split(form, first, second, kind):
                named = self._data(form) if kind == "integer" else self._name(form)
                return self._rule(
                    "split", kind, named, self.step(first, goal), self.step(second, goal)
                )
            case Cases(factors, proofs):
                parts = "finished"
                for factor, part in reversed(list(zip(factors, proofs, strict=True))):
                    parts = self._rule("branch", self._name(factor), self.step(part, goal), parts)
                return self._rule("cases", parts)
            case Lemmas(lemmas, then):
                proved, rest = list(map(self._lemma, lemmas)), self.step(then, goal)
                for arguments in reversed(proved):
                    rest = self._rule(*arguments, rest)
                return rest
            case Empty(contradiction):
                return self._rule("empty", self.step(contradiction, Fact(p.context().constant(-1))))
            case Divide(d, positive, product):
                first_step = self.step(positive, Fact(d, ">=" if sign in (">", "!=") else ">"))
                return self._rule(
                    "divide", self._name(d), first_step, self.step(product, Fact(d * p, sign))
                )
            case Multiplier(d, point, nonnegative, product):
                steps = self.step(nonnegative, Fact(d)), self.step(product, Fact(d * p))
                return self._rule("multiplier", self._name(d), self._dialect.point(point), *steps)
            case Symmetry(permutations, form, then):
                orders = self._orders(permutations)
                return self._rule("symmetry", orders, self._name(form), self.step(then, goal))
        raise ValueError("this rule is for the root only")

    def _summed(self, identity: Identity, goal: Fact) -> str:
        """What is under the sum is multiplied out once, and only then permuted."""
        single = replace(identity, over=())
        given = [Fact(f) for f in identity.factors if not isinstance(f, Square)]
        given += [Fact(multiple.equality, "=") for multiple in identity.multiples]
        summand = Fact(value_of_sum(single, goal.polynomial.context()), goal.sign)
        self._spend(len(summand.polynomial) * len(identity.over))
        return self._rule(
            "summed",
            self._dialect.listed(map(self._fact, given)),
            self._name(summand.polynomial),
            "true" if goal.sign == "=" else "false",
            self._orders(identity.over),
            self._identity(single, summand),
        )

    def _lemma(self, lemma: Lemma) -> list[str]:
        fact, proof = self._fact(lemma.fact), self.step(lemma.proof, lemma.fact)
        if lemma.given is None:
            return ["having", fact, proof]
        given = self._dialect.listed(self._fact(Fact(*known)) for known in lemma.given)
        return ["general", given, fact, self._orders(lemma.over or [()]), proof]

    def _orders(self, permutations: Sequence[Permutation]) -> str:
        listed, index = self._dialect.listed, self._dialect.index
        orders = listed(listed(map(index, permutation)) for permutation in permutations)
        return self._dialect.positions.format(orders)

    def _fact(self, fact: Fact) -> str:
        return f"({self._name(fact.polynomial)}, {_SIGNS[fact.sign]})"

    def _identity(self, identity: Identity, goal: Fact) -> str:
        require(len(identity.factors), self._dialect.capacity.width, "an identity has {} factors")
        factors = [self._factor(factor) for factor in identity.factors]
        scales, goal_scale = [scale for _, scale in factors], _scale(goal.polynomial)
        weights = [
            (product, weight * goal_scale / prod(scales[i] for i in product))
            for product, weight in self._products(identity.terms)
        ]
        zeros = [self._named(multiple.equality) for multiple in identity.multiples]
        times = [
            multiple.times * (goal_scale / scale)
            for multiple, (_, scale) in zip(identity.multiples, zeros, strict=True)
        ]
        common = _denominator([*(w for _, w in weights), *(c for p in times for c in p.coeffs())])
        terms = [(product, (weight * common).p) for product, weight in weights]
        self._count_work(identity, scales, terms, goal.polynomial * 0)
        is_reversed = goal.sign == "!=" and is_negated(identity, goal.polynomial)
        parts = {
            "k": self._dialect.signed(self._dialect.checked(-common if is_reversed else common)),
            "factors": self._dialect.listed(data for data, _ in factors),
            "terms": self._polynomial(terms),
            "multiples": self._dialect.listed(
                f"multiple {name} {self._data(polynomial * common)}"
                for (name, _), polynomial in zip(zeros, times, strict=True)
            ),
        }
        if "{goal}" in self._dialect.identity:
            parts["goal"] = self._name(goal.polynomial)
        return self._define("step", self._dialect.identity.format(**parts))

    def _factor(self, factor: Factor) -> tuple[str, fmpq]:
        if isinstance(factor, Square):
            name, scale = self._named(factor.base)
            return f"square {name}", scale**2
        name, scale = self._named(factor)
        return f"known {name}", scale

    def _count_work(
        self, identity: Identity, scales: Sequence[fmpq], terms: Terms, zero: Polynomial
    ) -> None:
        if not self._dialect.capacity.work:
            return
        work = Work()
        factors = [
            scale * (work.multiply(f.base, f.base) if isinstance(f, Square) else f)
            for f, scale in zip(identity.factors, scales, strict=True)
        ]
        work.expand(terms, factors, zero)
        for multiple in identity.multiples:
            work.multiply(multiple.equality, multiple.times)
        self._spend(work.total)

    def _spend(self, multiplications: int) -> None:
        self._multiplications += multiplications
        if limits := self._dialect.capacity.work:
            require(multiplications, limits[1], "one identity takes {} multiplications")
            require(self._multiplications, limits[0], "it takes {} multiplications")

    def _name(self, polynomial: Polynomial) -> str:
        return self._named(polynomial)[0]

    def _named(self, polynomial: Polynomial) -> tuple[str, fmpq]:
        """The name of its primitive part, and the positive number that takes it there."""
        if (key := text_of(polynomial)) not in self._names:
            scale = _scale(polynomial)
            self._names[key] = self._define("p", self._data(polynomial * scale)), scale
        return self._names[key]

    def _rule(self, *words: str) -> str:
        return self._define("step", " ".join(words))

    def _define(self, stem: str, body: str) -> str:
        name = f"{stem}{next(self._numbers)}"
        self.lines.append(self._dialect.definition.format(name=name, body=body))
        self._characters += len(self.lines[-1])
        require(self._characters, self._dialect.capacity.characters, "it would take {} characters")
        return name

    def _data(self, polynomial: Polynomial) -> str:
        return self._polynomial([(product, c.p) for product, c in self._products(polynomial)])

    def _polynomial(self, terms: Terms) -> str:
        self._dialect.checked(max((abs(c) for _, c in terms), default=fmpz(0)))
        if self._pack and len(terms) >= _FEWEST_PACKED:
            return self._define("packed", self._pack(terms))
        return self._tree(terms)

    def _tree(self, terms: Terms, depth: int = 0) -> str:
        """Horner's form of sorted terms whose first `depth` factors have been taken out."""
        constant = fmpz(0)
        nodes = []
        for index, group in by_next_factor(terms, depth):
            if index is None:
                [(_, constant)] = group
            else:
                nodes.append(f"(node {self._dialect.index(index)} {self._tree(group, depth + 1)} ")
        return "".join(nodes) + self._dialect.leaf(constant) + ")" * len(nodes)

    def _products(self, polynomial: Polynomial | SparseTerms) -> list[tuple[Product, fmpq]]:
        terms = sparse_terms(polynomial)
        degree = max([sum([k for _, k in powers]) for powers, _ in terms], default=0)
        require(degree, self._dialect.capacity.degree, "it has a product of {} factors")
        return sorted((tuple(i for i, k in powers for _ in range(k)), w) for powers, w in terms)


def _denominator(numbers: Iterable[fmpq]) -> fmpz:
    return reduce(fmpz.lcm, {number.q for number in numbers}, fmpz(1))


def _scale(polynomial: Polynomial) -> fmpq:
    coefficients = polynomial.coeffs()
    content = reduce(fmpz.gcd, (c.p for c in coefficients), fmpz(0))
    return fmpq(_denominator(coefficients), content or 1)
