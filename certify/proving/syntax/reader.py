"""Reads the claim or objective of one problem and its constraints, which share their variables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise, starmap
from numbers import Integral, Real
from typing import Any, cast

from flint import fmpq

from certify.errors import InputError
from certify.kernel.claims import (
    Claim,
    Formula,
    Polynomial,
    Relation,
    Statement,
    Unreadable,
    ring_of,
)
from certify.proving.proof.stating import Comparison, claim_of
from certify.proving.syntax.convert import Converter, is_expanded, is_polynomial
from certify.proving.syntax.evaluate import Evaluator
from certify.proving.syntax.names import Vocabulary, names_listed, natural_order
from certify.proving.syntax.parser import Role, Source, parse
from certify.proving.syntax.shorthand import check_commas, with_lists_spread
from certify.proving.syntax.sizes import TermCount
from certify.proving.syntax.symmetry import Permuter, check_cycle, in_cyclic_order
from certify.proving.syntax.text import membership_formula
from certify.proving.syntax.tokens import tokens_of
from certify.proving.syntax.tree import Clause, Expression, Misread, Name, Number, is_number
from certify.proving.syntax.words import Unnamed, Words
from certify.support.clock import paced
from certify.support.exact import exact_text

Written = Any
"""A string, a whole number, a `Fraction`, a SymPy expression or relation, or a `Source`."""

Names = str | Iterable[Any] | None
"""`"a,b,c"`, or a list of names or of SymPy symbols."""

_LONGEST_AS_TYPED = 2_000  # characters; nobody reads a longer one, and FLINT prints it faster


class blaming:
    """In this context, a fault at a place in the source becomes the user's message."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, fault: BaseException | None, traceback: object) -> None:
        if isinstance(fault, Misread):
            raise self._source.error(fault) from None
        if isinstance(fault, RecursionError):
            raise InputError(f"{self._source.label}: this is nested too deeply") from None


class Reader:
    """Parses everything at once, since the rest of a problem decides whether `xy` is a product.

    `variables` are known beforehand and come first in `ring`; the others follow in natural order.
    `integer` names whole numbers, and `over` the variables of cyclic and symmetric sums. With
    `identity`, the first expression is an identity, and the caller settles what its sums run over.

    >>> reader = Reader(["2xy(1 - x)"], ["0 <= x <= 1, y >= 0"])
    >>> reader.polynomial(0)
    -2*x^2*y + 2*x*y
    >>> [constraint.slack for constraint in reader.constraints()]
    [x, -x + 1, y]
    >>> Reader(["x + 1/x >= 2"], "x > 0").claim().definitions
    (Definition(operator='/', arguments=(1, x), index=0),)
    """

    def __init__(
        self,
        expressions: Sequence[Written],
        constraints: Written | Iterable[Written] = (),
        *,
        label: str = "polynomial",
        variables: Sequence[str] = (),
        integer: Names = None,
        over: Names = None,
        identity: bool = False,
    ) -> None:
        self._vocabulary = vocabulary = Vocabulary(variables)
        self._symbols: dict[str, Any] = {}
        self._first_constraint = len(expressions)
        self._term_count = TermCount()
        self.sources = [self._source(expression, label) for expression in expressions]
        self.sources += [self._source(item, "constraint") for item in listed(constraints)]
        if self._symbols:
            from certify.proving.syntax.symbolic import assumptions_of

            assumed = filter(None, map(assumptions_of, self._symbols.values(), self._symbols))
            self.sources += [Source(text, "SymPy's assumption") for text in assumed]
        cycle = [vocabulary.add(name) for name in names_listed(over, "--over")]
        in_use = set(vocabulary.names)
        self._named_integers = [vocabulary.add(name) for name in names_listed(integer, "--integer")]
        self.trees = self._parse_all(identity, in_use)
        others = sorted(set(vocabulary.names) - set(variables), key=natural_order)
        self.ring = ring_of([*variables, *others])
        if self.first_sums and not cycle:
            cycle = in_cyclic_order(self.ring.names())
            if not identity:
                self._check_cycle(cycle)
        self.evaluator = Evaluator(self.ring, Permuter(cycle))

    @cached_property
    def converter(self) -> Converter:
        return Converter(self.evaluator.permuter)

    def claim(self) -> Claim:
        """The first expression, one inequality or several, under all the constraints."""
        with blaming(self.sources[0]):
            conclusions = self.conclusions(0)
        return self.claim_that(conclusions)

    def objective(self, index: int = 0, relation: Relation = ">=") -> Claim:
        """The claim that compares this expression with 0, which a bound will then replace."""
        with blaming(self.sources[index]):
            side = self._expression(index, "objective")
            conclusion = self._link(side, relation, Number(0, 0, fmpq(0)))
        return self.claim_that([conclusion])

    def claim_that(self, conclusions: Sequence[Comparison | Statement]) -> Claim:
        """With the problem's constraints and whole numbers, and nothing yet assumed."""
        positions = range(len(self.sources))
        hypotheses, integers = self.stated_in(positions), self.integers_in(positions)
        with blaming(self.sources[0]):
            try:
                return claim_of(self.ring.names(), hypotheses, conclusions, integers)
            except Unreadable as fault:
                raise InputError(f"{self.sources[0].label}: {fault.cause}") from None

    def as_typed(self, claim: Claim) -> Claim:
        """`claim`, for printing: its short sums of monomials are in the order that they were typed.

        A certificate holds those as bare polynomials, which keeps it in the format's first version.
        """

        def typed(statement: Statement, sides: Sequence[Expression]) -> Statement:
            if statement.written or all(map(_is_atom, sides)):
                return statement
            if sum(side.end - side.start for side in sides) > _LONGEST_AS_TYPED:
                return statement
            left, right = map(self.converter.formula, sides)
            return Statement(statement.left, statement.relation, statement.right, (left, right))

        def each(statements: Sequence[Statement], clauses: Iterable[Clause]) -> Iterator[Statement]:
            links = (pair for c in clauses for pair in ([()] if c.members else pairwise(c.sides)))
            return starmap(typed, zip(statements, links, strict=True))

        first, *further = each(claim.conclusions, (c for c in self.trees[0] if not c.is_given))
        constraints = tuple(each(claim.constraints, chain(*self._given)))
        return replace(claim, constraints=constraints, conclusion=first, further=tuple(further))

    def conclusions(self, index: int) -> list[Comparison | Statement]:
        clauses = [clause for clause in self.trees[index] if not clause.is_given]
        if not clauses:
            cause = "the claim is missing: write it first, or after a colon"
            raise Misread(0, cause if self.trees[index] else "the inequality is empty")
        text = self.sources[index].text
        for first, second in pairwise(clauses):
            if (
                "and" not in text[first.end : second.start]
                and "∧" not in text[first.end : second.start]
            ):
                cause = "write 'for' before constraints, or 'and' between two claims"
                raise Misread(first.end, f"expected one inequality: {cause}; decimals take a point")
        for clause in clauses:
            if not clause.relations or "=" in clause.relations or clause.within:
                raise Misread(clause.start, "expected one inequality, such as LEFT <= RIGHT")
        return [link for clause in clauses for link in self._links(clause)]

    def polynomial(self, index: int) -> Polynomial:
        """The expression at this position, multiplied out."""
        with blaming(self.sources[index]):
            return self.evaluator.polynomial(self._expression(index, "polynomial"))

    def stated_in(self, positions: Iterable[int]) -> list[Comparison | Statement]:
        """The constraints in some of `sources`, as `claim_of` takes them."""
        stated: list[Comparison | Statement] = []
        for index in positions:
            with blaming(self.sources[index]):
                for clause in paced(self._given[index]):
                    stated += self._links(clause)
        return stated

    def integers_in(self, positions: Iterable[int]) -> frozenset[str]:
        """The variables that `integer`, or a constraint in these sources, makes whole numbers."""
        names = set(self._named_integers)
        for index in positions:
            for clause in self._given[index]:
                if clause.within in ("Z", "set") and isinstance(subject := clause.subject, Name):
                    with blaming(self.sources[index]):
                        members = list(map(self.converter.formula, clause.members))
                    if all(isinstance(member, fmpq) and member.q == 1 for member in members):
                        names.add(subject.name)
        return frozenset(names)

    def constraints(self, linear: bool = False) -> tuple[Statement, ...]:
        """For what takes only a closed domain between polynomials, in real variables."""
        statements: list[Statement] = []
        for source, clauses in zip(self.sources, self._given, strict=True):
            with blaming(source):
                for clause in clauses:
                    statements += self._closed(clause, linear)
        return tuple(statements)

    def _closed(self, clause: Clause, linear: bool) -> list[Statement]:
        _check_clause(clause)
        if clause.within in ("Z", "set"):
            raise Misread(clause.start, "whole numbers and finite sets are not supported here")
        if not {"<=", ">=", "="}.issuperset(clause.relations):
            raise Misread(clause.start, "a domain must include its boundary: write <= or >=")
        sides = pairwise(map(self.evaluator.polynomial, clause.sides))
        links = zip(sides, clause.relations, strict=True)
        statements = [Statement(a, cast(Relation, relation), b) for (a, b), relation in links]
        for statement in statements if linear else ():
            if statement.slack.total_degree() > 1:
                term = self.ring.term(1, statement.slack.monomial(0))
                raise Misread(clause.start, f"constraints must be linear, but this one has {term}")
        return statements

    def _links(self, clause: Clause) -> list[Comparison | Statement]:
        _check_clause(clause)
        if clause.within == "set":
            subject, *members = map(self.converter.formula, (*clause.sides, *clause.members))
            product = self._counted(membership_formula(subject, members), clause.start)
            return [Comparison(product, "=", fmpq(0))]
        relations = cast("tuple[Relation, ...]", clause.relations)
        return list(map(self._link, clause.sides, relations, clause.sides[1:]))

    def _link(
        self, left: Expression, relation: Relation, right: Expression
    ) -> Comparison | Statement:
        """Polynomials are multiplied out here, which is quicker than the kernel's general way."""
        polynomial, formula = self.evaluator.polynomial, self.converter.formula
        if is_expanded(left) and is_expanded(right):
            return Statement(polynomial(left), relation, polynomial(right))
        if is_polynomial(left) and is_polynomial(right):
            sides = polynomial(left), polynomial(right)
            return Statement(sides[0], relation, sides[1], (formula(left), formula(right)))
        first, second = (self._counted(formula(side), side.start) for side in (left, right))
        return Comparison(first, relation, second)

    def _counted(self, formula: Formula, position: int) -> Formula:
        self._term_count.add(formula, position, self.ring.nvars() + self.converter.defined)
        return formula

    def _expression(self, index: int, kind: str) -> Expression:
        clauses = [clause for clause in self.trees[index] if not clause.is_given]
        if not clauses:
            raise Misread(0, f"the {kind} is empty")
        if len(clauses) > 1:
            raise Misread(
                clauses[0].end, f"expected one {kind}; decimals take a point, not a comma"
            )
        if not clauses[0].is_bare:
            raise Misread(clauses[0].sides[0].end, f"expected one {kind}, with no relation")
        return clauses[0].sides[0]

    def _source(self, written: Written, label: str) -> Source:
        if isinstance(written, str):
            return Source(written.strip(), label)
        if isinstance(written, Source):
            return written
        if isinstance(written, Integral | Fraction) and not isinstance(written, bool):
            return Source(
                exact_text(Fraction(int(written.numerator), int(written.denominator))), label
            )
        if (
            isinstance(written, Real)
            and not isinstance(written, bool)
            and not hasattr(written, "is_Atom")
        ):
            return Source(str(written), label)
        from certify.proving.syntax.symbolic import from_sympy

        return Source(from_sympy(written, label, self._declare_symbol), label)

    def _declare_symbol(self, symbol: Any, name: str) -> str:
        name = self._vocabulary.add(name)
        if self._symbols.setdefault(name, symbol) != symbol:
            raise InputError(f"two different SymPy symbols are both read as {name}; rename one")
        return name

    def _parse_all(self, identity: bool, in_use: set[str]) -> list[list[Clause]]:
        declared, streams, trees = set(self._vocabulary.names), [], []
        self._given: list[list[Clause]] = []
        index = 0
        try:
            for index, source in enumerate(paced(self.sources)):  # noqa: B007
                streams.append(tokens_of(source.text, declared))
            words = Words(streams, self._vocabulary, self._first_constraint, identity)
            for index, source in enumerate(paced(self.sources)):
                role: Role = "claim" if index < self._first_constraint else "constraint"
                tokens = words.split(index)
                clauses = parse(tokens, words.names, "identity" if identity and not index else role)
                given = [clause for clause in clauses if clause.is_given]
                trees.append(clauses)
                self._given.append(with_lists_spread(source.text, given))
            for index, source in enumerate(self.sources):
                if len(self._given[index]) > 1:
                    check_commas(source.text, self._given[index], self._given)
            words.check_doubts(clause for clauses in self._given for clause in clauses)
        except Misread as fault:
            raise self.sources[fault.index if isinstance(fault, Unnamed) else index].error(
                fault
            ) from None
        except RecursionError:
            raise InputError(f"{self.sources[index].label}: this is nested too deeply") from None
        if unused := set(self._named_integers) - in_use - set(words.names.values()):
            raise InputError(f"--integer: {min(unused)} is no variable of the problem")
        self.first_sums = [
            (index, tokens.starts[tokens.kinds.index("orbit")])
            for index, tokens in enumerate(streams)
            if "orbit" in tokens.present
        ]
        return trees

    def _check_cycle(self, variables: Sequence[str]) -> None:
        index, position = self.first_sums[0]
        stated = [
            c for clauses in self.trees[: self._first_constraint] for c in clauses if not c.is_given
        ]
        clauses = [*stated, *(clause for clauses in self._given for clause in clauses)]
        with blaming(self.sources[index]):
            check_cycle(variables, clauses, position)


def _is_atom(side: Expression) -> bool:
    """Whether it is printed in one way, however it was typed."""
    return type(side) is Name or is_number(side)


def _check_clause(clause: Clause) -> None:
    if clause.is_bare:
        raise Misread(clause.start, "each constraint between commas needs its own <=, >= or =")
    if clause.within == "Z" and not isinstance(clause.subject, Name):
        raise Misread(clause.start, "only a variable can be declared a whole number")
    if len(clause.relations) < 2:
        return
    directions = [relation[0] for relation in clause.relations]
    if "<" in directions and ">" in directions:
        raise Misread(clause.start, "a chain must run one way: use only <= or only >=")
    if directions.count("!") > 1:
        cause = "this could say that all differ, or that neighbours do: write each pair"
        raise Misread(clause.start, cause)


def listed(constraints: Written) -> list[Written]:
    """None, one or many, as a list."""
    if constraints is None:
        return []
    is_many = isinstance(constraints, Iterable) and not isinstance(constraints, str | bytes)
    return list(constraints) if is_many else [constraints]
