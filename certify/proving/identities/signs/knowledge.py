"""What the facts in scope show about a polynomial's sign, by steps that need no search."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

from flint import fmpq

from certify.kernel.claims import Fact, Polynomial, Ring, text_of
from certify.kernel.proofs import Cases, Identity, Lemma, Lemmas, Multiple, Proof, Square, permuted
from certify.kernel.scope import Scope
from certify.proving.identities.signs.forms import (
    ONE,
    ZERO,
    Form,
    exact_quotient,
    multiplied,
    product_form,
    shape_of,
    value_of,
)
from certify.proving.identities.signs.gram import Indefinite, factorised, squares_form
from certify.proving.identities.signs.surds import Surds
from certify.proving.proof.building import Factor, steps_of, unfolded, with_lemmas
from certify.proving.syntax.evaluate import constant_of

Signed = tuple[int, Form]
"""sign · value = form."""

_MOST_PRODUCTS = 64
"""Past this, a sum that multiplies another becomes a lemma, and the brackets stay closed."""
_MOST_FACTORS = 3000
"""In one identity, whose cost grows as its terms times its factors."""
_TERMS_TO_A_PART = 250
_MOST_FACTORED_TERMS = 500
_MOST_FACTORED_DEGREE = 40
_MOST_QUADRATIC_VARIABLES = 30


class Knowledge:
    """A scope, and the lemmas that were proved in it so that its forms may cite them."""

    def __init__(self, ring: Ring, scope: Scope, surds: Surds | None = None) -> None:
        self.ring, self.scope, self.surds = ring, scope, surds or Surds(ring, ())
        self.lemmas: list[Lemma] = []
        self._inequalities: dict[tuple[str, bool], Polynomial] = {}
        self._equalities = {shape_of(h): h for h in scope.zero if not h.is_constant()}
        self._shapes = set(self._equalities)
        self._variables: dict[int, Signed | None] = {}
        for fact in reversed(scope.nonnegative):
            self._index(fact)

    def _index(self, fact: Polynomial) -> None:
        if fact.is_constant():
            return
        shape, is_up = shape_of(fact), fact.leading_coefficient() > 0
        self._shapes.add(shape)
        if (shape, is_up) not in self._inequalities or self.is_nonzero(fact):
            self._inequalities[shape, is_up] = fact
        if (shape, not is_up) in self._inequalities:  # x >= 0 with x <= 0
            self._equalities.setdefault(shape, fact)

    @property
    def equalities(self) -> list[Polynomial]:
        return list(self._equalities.values())

    @property
    def inequalities(self) -> list[Polynomial]:
        listed = self._inequalities.items()
        return [fact for (shape, _), fact in listed if shape not in self._equalities]

    def assuming(self, *facts: Fact) -> "Knowledge":
        return Knowledge(self.ring, self.scope.assuming(facts), self.surds)

    def is_nonzero(self, factor: Factor) -> bool:
        return self.scope.knows(Fact(factor.base if isinstance(factor, Square) else factor, "!="))

    def is_positive(self, form: Form) -> bool:
        return any(all(map(self.is_nonzero, factors)) for _, factors in form.terms)

    def learn(self, fact: Fact, proof: Proof) -> None:
        assert fact.sign != "!="
        if not self.scope.knows(fact):
            self.lemmas.append(Lemma(fact.polynomial, proof, fact.sign))
            self.scope = self.scope.knowing([fact])
            self._index(fact.polynomial)
            if fact.sign == "=":
                self._equalities[shape_of(fact.polynomial)] = fact.polynomial

    def as_fact(self, value: Polynomial, form: Form) -> Form:
        """The same value as a single factor."""
        self.learn(Fact(value, ">" if self.is_positive(form) else ">="), self.identity(form))
        return product_form([value])

    def in_parts(self, form: Form) -> Form:
        """With a lemma for each run of terms, if they have more factors than one identity suits."""
        if len({id(factor) for _, factors in form.terms for factor in factors}) <= _MOST_FACTORS:
            return form
        whole = Form([], form.multiples)
        for start in range(0, len(form.terms), _TERMS_TO_A_PART):
            part = Form(form.terms[start : start + _TERMS_TO_A_PART])
            identity = part.identity()
            value = value_of(identity, self.ring)
            self.learn(Fact(value, ">" if self.is_positive(part) else ">="), identity)
            whole.add(product_form([value]))
        return whole

    def after_lemmas(self, proof: Proof) -> Proof:
        """The proof, after those lemmas that it needs."""
        needed: list[Lemma] = []
        cited = set(map(text_of, cited_by(proof, True))) if self.lemmas else set()
        for lemma in reversed(self.lemmas):
            if {text_of(lemma.nonnegative), text_of(-lemma.nonnegative)} & cited:
                needed.append(lemma)
                cited.update(map(text_of, cited_by(lemma.proof, True)))
        return with_lemmas(reversed(needed), proof)

    def identity(self, form: Form) -> Identity:
        """An equality that is known only as two inequalities is cited as those."""
        kept = Form(form.terms[:])
        for multiple in Form([], form.multiples).identity().multiples if form.multiples else ():
            h, q = multiple.equality, multiple.times
            if h in self.scope.zero:
                kept.multiples.append(multiple)
            elif q.is_constant():
                kept.add(self._as_inequality(h * q) or Form())
            else:  # 4q = (q + 1)^2 - (q - 1)^2
                for sign in (1, -1):
                    side = self._as_inequality(h * sign / 4) or Form()
                    kept.add(side.times([Square(q + sign)]))
        return kept.identity()

    def _as_inequality(self, value: Polynomial) -> Form | None:
        lead = value.leading_coefficient()
        fact = self._inequalities.get((shape_of(value), lead > 0))
        return None if fact is None else product_form([fact], lead / fact.leading_coefficient())

    def known(self, value: Polynomial, shape: str = "") -> Signed | None:
        """For a number, or a number times one fact."""
        lead = constant_of(value)
        if shape and shape not in self._shapes:
            return None
        if value.is_constant():
            return -1 if lead < 0 else 1, product_form((), abs(lead))
        shape = shape or shape_of(value)
        if (h := self._equalities.get(shape)) is not None:
            return 1, Form([], [Multiple(h, self.ring.constant(lead / h.leading_coefficient()))])
        for is_up in (True, False):
            if (fact := self._inequalities.get((shape, is_up))) is not None:
                ratio = lead / fact.leading_coefficient()
                return -1 if ratio < 0 else 1, product_form([fact], abs(ratio))
        return None

    def as_multiple(self, value: Polynomial) -> Form | None:
        for equality in self._equalities.values():
            if (quotient := exact_quotient(value, equality)) is not None:
                return Form([], [Multiple(equality, quotient)])
        return None

    def signed(self, value: Polynomial) -> Signed | None:
        """For a factor: also a sum of facts and monomials, or a quadratic of evident sign."""
        if found := self.known(value):
            return found
        for method in (self.as_sum, self._as_squares):
            for sign in (1, -1):
                if form := method(value * sign):
                    return sign, form
        return self._as_two_facts(value)

    def _as_two_facts(self, value: Polynomial) -> Signed | None:
        """Authors write the interval -1 <= x <= 1 as 1 - x^2."""
        if value.total_degree() != 2 or not self._inequalities:
            return None
        constant, factors = factors_of(value)
        if len(factors) != 2:
            return None
        first, second = (self.known(base) for base, _ in factors)
        if not (first and second and first[1].terms and second[1].terms):
            return None
        constant *= first[0] * second[0]
        form = self.product(first[1], second[1], factors[1][0] * second[0])
        return -1 if constant < 0 else 1, form.scaled(abs(constant))

    def nonnegative(self, value: Polynomial) -> Form | None:
        """For a polynomial that nobody wrote out in factors, so that they are looked for."""
        if (found := self.signed(value)) and (found[0] > 0 or not found[1].terms):
            return found[1].scaled(fmpq(found[0]))
        constant, factors = factors_of(value)
        parts = [(base, power, self.signed(base) if power % 2 else None) for base, power in factors]
        result = product_form()
        for base, power, found in parts:
            if power % 2:
                if found is None:
                    return None
                constant *= found[0]
                result = self.product(result, found[1], base * found[0])
            result = result.times([Square(base)] * (power // 2))
        return result.scaled(constant) if constant > 0 else None

    def product(self, first: Form, second: Form, value: Polynomial) -> Form:
        """`first` has no multiples, and `value` is that of `second`."""
        count = len(first.terms) * len(second.terms)
        if second.multiples or count > max(_MOST_PRODUCTS, len(first.terms), len(second.terms)):
            second = self.as_fact(value, second)
        return Form([(a * b, [*f, *g]) for a, f in first.terms for b, g in second.terms])

    def as_sum(self, value: Polynomial) -> Form | None:
        """As its own non-negative monomials, and constant multiples of facts."""
        if found := self.known(value):
            return found[1] if found[0] > 0 else None
        if multiple := self.as_multiple(value):
            return multiple
        good: list[tuple[Polynomial, Form]] = []
        is_whole = True
        for monomial, coefficient in self.surds.coefficients(value):
            form = self._term(monomial, coefficient)
            is_whole &= form is not None
            good += [(monomial * coefficient, form)] if form else []
        if is_whole:
            return Form([term for _, form in good for term in form.terms])
        return self.combination(value, good)

    def _term(self, monomial: Polynomial, coefficient: Polynomial) -> Form | None:
        found = self.known(coefficient) if coefficient.is_constant() else None
        found = found or self.surds.signed(coefficient, self)
        if found is None:
            return None
        sign, form = found
        for position, power in enumerate(monomial.degrees()):
            variable = self.ring.gen(position)
            if power % 2:
                if not (own := self._variable(position)):
                    return None
                sign, form = sign * own[0], self.product(form, own[1], variable * own[0])
            if power > 1:
                form = form.times([Square(variable)] * (int(power) // 2))
        return form if sign > 0 else None

    def _variable(self, position: int) -> Signed | None:
        if position not in self._variables:
            x = self.ring.gen(position)
            tried = ((sign, self.combination(x * sign)) for sign in (1, -1))
            self._variables[position] = self.known(x) or next(((s, f) for s, f in tried if f), None)
        return self._variables[position]

    def combination(
        self, value: Polynomial, more: Sequence[tuple[Polynomial, Form]] = ()
    ) -> Form | None:
        """By an exact linear program over the facts and `more`. On linear facts it is complete."""
        one = self.ring.constant(1)
        columns = [(fact, product_form([fact])) for fact in self.inequalities]
        columns += [
            (h * s, Form([], [Multiple(h, one * s)])) for h in self.equalities for s in (1, -1)
        ]
        columns += more
        offered = {(m, c > 0) for column, _ in columns for m, c in column.terms()}
        if any(any(m) and (m, c > 0) not in offered for m, c in value.terms()):
            return None
        if constant_of(value) < 0 and value.is_constant() and not columns:
            return None
        from certify.proving.search.budget import Budget
        from certify.proving.search.solvers.combination import Combinations

        found = Combinations([column for column, _ in columns], Budget()).best(value)
        if found is None:
            return None
        scale, spare = ONE, found.bound
        if spare is None and value.is_constant():  # the weights show -1 >= 0
            scale, spare = abs(constant_of(value)), ZERO
        if spare is None or spare < 0:
            return None
        result = product_form((), spare)
        for index, weight in found.weights.items():
            result.add(columns[index][1].scaled(weight * scale))
        return result

    def _as_squares(self, value: Polynomial) -> Form | None:
        """A quadratic has one Gram matrix, so completing its squares decides its sign."""
        used = [self.ring.gen(i) for i, degree in enumerate(value.degrees()) if degree > 0]
        if value.total_degree() != 2 or len(used) > _MOST_QUADRATIC_VARIABLES:
            return None
        basis = [*used, self.ring.constant(1)]
        matrix = [[ZERO] * len(basis) for _ in basis]
        for i, j in combinations_with_replacement(range(len(basis)), 2):
            entry = value[(basis[i] * basis[j]).monomial(0)]
            matrix[i][j] = matrix[j][i] = entry if i == j else entry / 2
        rows = factorised(matrix)
        return None if isinstance(rows, Indefinite) else squares_form(rows, basis)


def factors_of(value: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """Its irreducible factors, or else itself where finding them could be slow."""
    if len(value) > _MOST_FACTORED_TERMS or value.total_degree() > _MOST_FACTORED_DEGREE:
        return ONE, [(value, 1)]
    constant, factors = value.factor()
    return constant, [(base, int(power)) for base, power in factors]


def cited_by(proof: Proof, with_bases: bool = False) -> Iterator[Polynomial]:
    """The polynomials that a proof takes for facts; if asked, those that it squares too."""
    for step in steps_of(proof):
        if isinstance(step, Identity):
            plain = unfolded(step)
            yield from (multiple.equality for multiple in plain.multiples)
            yield from (f for f in plain.factors if not isinstance(f, Square))
            yield from (f.base for f in plain.factors if with_bases and isinstance(f, Square))
        elif isinstance(step, Cases):
            yield multiplied(*((factor, 1) for factor in step.factors))
        elif isinstance(step, Lemmas):
            for lemma in step.lemmas:
                given = (fact[0] for fact in lemma.given or ())
                yield from (permuted(p, order) for p in given for order in lemma.over or [()])
