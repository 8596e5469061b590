"""Polynomials, formulas and statements in one claim's symbols."""

from collections.abc import Sequence
from itertools import pairwise

from flint import fmpq

from certify.kernel.claims import Formula, Operation, Point, Polynomial, Powers, Statement
from certify.proving.export.latex import formulas
from certify.proving.export.latex.formulas import Signed, bracketed, raised, related, term, total
from certify.proving.export.latex.layout import Math, inline
from certify.proving.export.latex.words import symbols_of
from certify.proving.syntax.text import membership_of, ordered_terms, short_factors


class Notation:
    """A variable is shown by its symbol, until `substitute` gives it a formula."""

    def __init__(self, names: Sequence[str]) -> None:
        self.symbols = [[symbol] for symbol in symbols_of(names)]
        self._bases = list(self.symbols)  # as they are written under an exponent
        self._named = dict(zip(names, self.symbols, strict=True))

    def substitute(self, position: int, formula: Math, needs_brackets: bool) -> None:
        self.symbols[position] = formula
        self._bases[position] = bracketed(formula) if needs_brackets else formula

    def expanded(self, polynomial: Polynomial) -> Math:
        return list(total(self._expanded_terms(polynomial)))

    def shortest(self, polynomial: Polynomial) -> Math:
        return list(total(self.terms(polynomial)))

    def terms(self, polynomial: Polynomial) -> list[Signed]:
        """One product if that is short, and otherwise the monomials."""
        if found := short_factors(polynomial):
            return [term(found[0], [self.power(base, k) for base, k in found[1]])]
        return self._expanded_terms(polynomial)

    def base(self, polynomial: Polynomial, is_raised: bool = True) -> Math:
        """The polynomial as one factor of a product."""
        if polynomial.total_degree() == 1 and polynomial.coeffs() == [1]:
            return (self._bases if is_raised else self.symbols)[polynomial.degrees().index(1)]
        return bracketed(self.expanded(polynomial))

    def power(self, polynomial: Polynomial, exponent: int) -> Math:
        return raised(self.base(polynomial, exponent > 1), exponent)

    def factored(self, polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A number and powers of polynomials, which are several if that is shorter."""
        if len(polynomial) == 1:
            [(powers, coefficient)] = ordered_terms(polynomial)
            ring = polynomial.context()
            return coefficient, [(ring.gen(i), k) for i, k in powers]
        if found := short_factors(polynomial):
            return found
        sign = -1 if max(polynomial.coeffs(), default=0) < 0 else 1
        return fmpq(sign), [(sign * polynomial, 1)]

    def typed(self, formula: Formula) -> Math:
        return list(total(self.typed_terms(formula)))

    def sides(self, statement: Statement) -> tuple[list[Signed], list[Signed]]:
        if statement.written:
            return self.typed_terms(statement.written[0]), self.typed_terms(statement.written[1])
        return self.terms(statement.left), self.terms(statement.right)

    def slack(self, statement: Statement) -> list[Signed]:
        """The terms of the larger side minus the smaller, each as the statement shows it."""
        sides = self.sides(statement)
        larger, smaller = sides[::-1] if statement.relation in ("<=", "<") else sides
        if len(smaller) > 1:
            smaller = [(False, bracketed(list(total(smaller))))]
        return larger + _negated(smaller)

    def statement(self, statement: Statement) -> Math:
        left, right = (list(total(side)) for side in self.sides(statement))
        return related(left, statement.relation, right)

    def constraints(self, statements: Sequence[Statement], may_gather: bool = False) -> Math:
        """In order, with chains such as 0 <= x <= 1 joined, and perhaps lists such as x, y > 0."""
        chains: list[tuple[list[Math], list[tuple[str, Math]]]] = []  # subjects, and their links
        for statement in statements:
            if membership := membership_of(statement):
                members = formulas.listed(list(map(formulas.number, membership[1])), ", ", 5)
                chains.append(
                    ([self._named[membership[0]]], [("in", bracketed(members, r"\{", r"\}"))])
                )
                continue
            left, right = (list(total(side)) for side in self.sides(statement))
            if chains and not statement.left.is_constant():
                relation, last = chains[-1][1][-1]
                if last == left and relation[0] == statement.relation[0] != "!":
                    chains[-1][1].append((statement.relation, right))
                    continue
            chains.append(([left], [(statement.relation, right)]))
        shown: list[tuple[list[Math], list[tuple[str, Math]]]] = []
        for subjects, links in chains:
            is_alike = may_gather and shown and shown[-1][1] == links and links[0][0] != "="
            if is_alike and all(s in self.symbols for s in (shown[-1][0][-1], *subjects)):
                shown[-1][0].extend(subjects)
            else:
                shown.append((subjects, links))
        listed: Math = _chain(*shown[0])
        for (_, before), (subjects, links) in pairwise(shown):
            # `0 <= x, y <= 1` would seem to bound both variables on both sides.
            is_unclear = before[-1][1] in self.symbols and subjects[0] in self.symbols
            comma = (r"\text{ and } ", 24) if is_unclear else (r",\quad ", 15)
            listed[-1:] = formulas.listed([listed[-1:], _chain(subjects, links)], *comma)
        return listed

    def at(self, point: Point, lead: str) -> str:
        """The point's coordinates after `lead`, or nothing if there are no variables."""
        pairs = zip(self.symbols, point, strict=False)
        shown = [inline(related(x, "=", formulas.number(fmpq(value)))) for x, value in pairs]
        return lead + ", ".join(shown) if shown else ""

    def _monomial(self, powers: Powers) -> list[Math]:
        return [self.symbols[i] if k == 1 else raised(self._bases[i], k) for i, k in powers]

    def _expanded_terms(self, polynomial: Polynomial) -> list[Signed]:
        return [term(c, self._monomial(powers)) for powers, c in ordered_terms(polynomial)]

    def typed_terms(self, formula: Formula) -> list[Signed]:
        match formula:
            case Operation("+", parts):
                return [self._typed_term(part) for part in parts]
            case fmpq() if formula == 0:
                return []
        return [self._typed_term(formula)]

    def _typed_term(self, formula: Formula) -> Signed:
        match formula:
            case fmpq():
                return term(formula, [])
            case Operation("-", (operand,)):
                return True, self._unsigned(operand)
            case Operation("*", (first, *rest)):
                is_negative, leading = self._typed_term(first)
                return is_negative, formulas.product([leading, *map(self._unsigned, rest)])
            case Operation("/", (above, below)):
                is_tall = not isinstance(below, fmpq)
                return False, formulas.fraction(self.typed(above), self.typed(below), is_tall)
            case Operation("^", (base, fmpq() as exponent)):
                if exponent.p == 1 and exponent.q > 1:
                    return False, formulas.root(self.typed(base), int(exponent.q))
                is_bare = isinstance(base, str) or (isinstance(base, fmpq) and base in range(100))
                is_bare |= isinstance(base, Operation) and base.operator == "abs"
                shown = self.typed(base)
                return False, raised(shown if is_bare else bracketed(shown), exponent)
            case Operation("abs", (operand,)):
                return False, formulas.absolute(self.typed(operand))
            case Operation("min" | "max" as which, operands):
                return False, formulas.extremum(which, [self.typed(part) for part in operands])
            case Operation():
                return False, bracketed(self.typed(formula))
        return False, self._named[formula]

    def _unsigned(self, formula: Formula) -> Math:
        """As a factor, or after a minus sign."""
        is_negative, shown = self._typed_term(formula)
        return bracketed(list(total([(True, shown)]))) if is_negative else shown


def _negated(terms: Sequence[Signed]) -> list[Signed]:
    return [(not is_negative, formula) for is_negative, formula in terms]


def _chain(subjects: Sequence[Math], links: Sequence[tuple[str, Math]]) -> Math:
    chain = formulas.listed(subjects, ", ", 5)
    for relation, side in links:
        chain = related(chain, relation, side)
    return chain
