"""Reads the JSON form of docs/format.md. Whatever that page does not define is refused."""

from collections.abc import Callable
from typing import Any

from certify.kernel import limits, proofs
from certify.kernel.claims import (
    Claim,
    Definition,
    Fact,
    Formula,
    Operation,
    Polynomial,
    Ring,
    SparseTerms,
    Statement,
    Unreadable,
    check_choice,
    ring_of,
)
from certify.kernel.formulas import Glossary
from certify.kernel.gram import SquareTable, TabledSquare
from certify.kernel.points import Enclosure, Witness
from certify.kernel.values import (
    members,
    names_in,
    number,
    point,
    sized_polynomial,
    sparse_polynomial,
    typed,
)

FORMAT, VERSIONS = "certify-certificate", (1, 2)


def decode(document: Any) -> tuple[Claim, proofs.Proof, Witness | None]:
    """The arguments of `check`, from the result of `load_json`."""
    if typed(document, dict, "certificate").get("format") != FORMAT:
        raise Unreadable("format", f'expected "{FORMAT}"')
    if typed(document.get("version"), int, "version") not in VERSIONS:
        raise Unreadable("version", "this release reads versions 1 and 2 only")
    try:
        read = _Decoder(document)
        return read.claim(), read.root(), read.witness()
    except RecursionError:
        raise Unreadable("JSON", "it is nested too deeply") from None


def _each(items: Any, read: Callable[[Any, str], Any], place: str) -> tuple[Any, ...]:
    return tuple([read(item, f"{place}[{n}]") for n, item in enumerate(typed(items, list, place))])


def _formula(value: Any, place: str) -> Formula:
    """Its variables and operators are checked when it is multiplied out."""
    match value:
        case str():
            return value if value[:1].isalpha() else number(value, place)
        case [operator, *operands] if type(operator) is str:
            return Operation(operator, tuple([_formula(x, place) for x in operands]))  # type: ignore[arg-type]
    raise Unreadable(place, "expected two polynomials or two formulas")


class _Decoder:
    """Reads the parts of one certificate, and keeps count of the memory that they take."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.document, self.is_first_version = document, document["version"] == 1
        keys = "format version variables constraints claim proof"
        newer = self.newer("integers definitions assumed enclosure")
        members(document, "certificate", keys, f"witness comment {newer}")
        typed(document.get("comment", ""), str, "comment")
        listed = document.get("definitions", [])
        defined = _each(listed, lambda d, place: typed(d, dict, place).get("name"), "definitions")
        variables = typed(document["variables"], list, "variables")
        self.names = names_in([*variables, *defined], "variables")
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.ring, self.room = ring_of(self.names), limits.MAX_FILE_BITS
        self.table_room = limits.MAX_TABLE_BITS
        self.seen: dict[str, Polynomial] = {}  # cells repeat their facts and forms
        self.definitions = _each(listed, self.definition, "definitions")
        self.glossary = Glossary(self.ring, self.definitions)

    def newer(self, keys: str) -> str:
        return "" if self.is_first_version else keys

    def one_or_more(self, key: str, read: Callable[[Any, str], Any]) -> tuple[Any, ...]:
        value = self.document[key]
        is_list = type(value) is list and len(value) > 1 and not self.is_first_version
        return _each(value, read, key) if is_list else (read(value, key),)

    def claim(self) -> Claim:
        constraints = _each(self.document["constraints"], self.statement, "constraints")
        first, *further = self.one_or_more("claim", self.statement)
        assumed = _each(self.document.get("assumed", []), self.statement, "assumed")
        integers = frozenset(names_in(self.document.get("integers", []), "integers"))
        return Claim(constraints, first, tuple(further), self.definitions, assumed, integers)

    def root(self) -> proofs.Proof:
        steps = self.one_or_more("proof", lambda step, place: self.proof(step, place, 1))
        return proofs.Each(steps) if len(steps) > 1 else steps[0]

    def witness(self) -> Witness | None:
        if not self.document.keys() & {"witness", "enclosure"}:
            return None
        centre = point(self.document.get("witness"), self.ring, "witness")
        if "enclosure" not in self.document:
            return centre
        free, radius = members(self.document["enclosure"], "enclosure", "free radius")
        positions = _each(free, self.position, "enclosure.free")
        return Enclosure(centre, positions, number(radius, "enclosure.radius"))

    def position(self, name: Any, place: str) -> int:
        if typed(name, str, place) not in self.positions:
            raise Unreadable(place, f"{name!r:.60} is not declared")
        return self.positions[name]

    def permutation(self, value: Any, place: str) -> proofs.Permutation:
        pairs = typed(value, dict, place).items()
        moved = {self.position(old, place): self.position(new, place) for old, new in pairs}
        if moved.keys() != set(moved.values()):
            raise Unreadable(place, "two names end as the same one")
        self.spend(64 * len(self.names), place)
        return tuple(map(moved.get, self.positions.values(), self.positions.values()))

    def over(self, value: dict[str, Any], place: str) -> tuple[proofs.Permutation, ...]:
        if value.get("over") == []:
            raise Unreadable(f"{place}.over", "expected at least one permutation")
        return _each(value["over"], self.permutation, f"{place}.over") if "over" in value else ()

    def spend(self, bits: int, place: str) -> None:
        self.room = limits.spend(self.room, bits, place)

    def terms(self, value: Any, ring: Ring, place: str, names: tuple[str, ...]) -> Polynomial:
        result, size = sized_polynomial(value, ring, place, names)
        self.room = limits.spend(self.room, size, place)
        return result

    def products(self, value: Any, names: tuple[str, ...], place: str) -> Polynomial | SparseTerms:
        ring, count = proofs.term_ring(len(names)), len(typed(value, dict, place))
        if not limits.is_sparse(len(names), count):
            return self.terms(value, ring, place, names)
        text = "".join(value)  # first powers are few, and shared; others may each be a new object
        powers = count + text.count("*") + 14 * text.count("^")
        self.spend(count * limits.SPARSE_TERM_BITS + powers * limits.SPARSE_POWER_BITS, place)
        return sparse_polynomial(value, ring, place, names)

    def polynomial(self, value: Any, place: str) -> Polynomial:
        if (text := repr(value)) not in self.seen:
            self.seen[text] = self.terms(value, self.ring, place, ())
        return self.seen[text]

    def definition(self, value: Any, place: str) -> Definition:
        keys = "name operator arguments" + (" index" if value.get("operator") == "root" else "")
        _, operator, arguments, *_ = members(value, place, keys)
        index = typed(value.get("index", 0), int, f"{place}.index")
        return Definition(operator, _each(arguments, self.polynomial, f"{place}.arguments"), index)

    def statement(self, value: Any, place: str) -> Statement:
        left, relation, right = members(value, place, "left relation right")
        check_choice(relation, f"<= >= = {self.newer('< > !=')}".strip(), f"{place}.relation")
        if self.is_first_version or type(left) is dict:
            return Statement(self.polynomial(left, place), relation, self.polynomial(right, place))
        written = _formula(left, place), _formula(right, place)
        left, right = (self.glossary.flatten(formula, place) for formula in written)
        self.spend(limits.size_of(left) + limits.size_of(right), place)
        return Statement(left, relation, right, written)

    def fact(self, value: Any, place: str) -> Fact:
        polynomial, sign = members(value, place, "polynomial sign")
        check_choice(sign, ">= > = !=", f"{place}.sign")
        return Fact(self.polynomial(polynomial, place), sign)

    def factor(self, value: Any, place: str) -> Polynomial | proofs.Square:
        if type(value) is dict and len(value) == 1:
            if "fact" in value:
                return self.polynomial(value["fact"], place)
            if "square" in value:
                return proofs.Square(self.polynomial(value["square"], place))
        raise Unreadable(place, 'expected {"fact": polynomial} or {"square": polynomial}')

    def factors(
        self, value: dict[str, Any], terms: Any, place: str
    ) -> tuple[Polynomial | proofs.Square, ...]:
        is_sparse = type(terms) is dict and limits.is_sparse(len(value), len(terms))
        tabled = self.tabled(value, place) if is_sparse else {}
        return tuple([tabled.get(n) or self.factor(f, f"{place}.{n}") for n, f in value.items()])

    def tabled(self, factors: dict[str, Any], place: str) -> dict[str, TabledSquare]:
        """The short squares, if there are many and one table can hold them."""
        bases = {
            name: base
            for name, factor in factors.items()
            if type(factor) is dict
            and len(factor) == 1
            and type(base := factor.get("square")) is dict
            and len(base) <= limits.SHORT
        }
        if len(bases) <= limits.SHORT:
            return {}
        try:
            table = SquareTable(bases.values(), self.ring, place, self.table_room)
        except Unreadable:  # any fault is named when they are read one by one
            return {}
        self.table_room -= table.size
        return {name: TabledSquare(table, index) for index, name in enumerate(bases)}

    def multiple(self, value: Any, place: str) -> proofs.Multiple:
        equality, times = members(value, place, "equality times")
        return proofs.Multiple(self.polynomial(equality, place), self.polynomial(times, place))

    def proof(self, step: Any, place: str, depth: int) -> proofs.Proof:
        if depth > limits.MAX_DEPTH:
            raise Unreadable("proof", f"steps are nested more than {limits.MAX_DEPTH} deep")

        def part(key: str) -> proofs.Proof:
            return self.proof(step[key], f"{place}.{key}", depth + 1)

        def polynomial(key: str) -> Polynomial:
            return self.polynomial(step[key], f"{place}.{key}")

        def lemma(value: Any, here: str) -> proofs.Lemma:
            optional = "sign given over" if "given" in typed(value, dict, here) else "sign"
            goal, proof = members(value, here, "nonnegative proof", self.newer(optional))
            return proofs.Lemma(
                self.polynomial(goal, here),
                self.proof(proof, f"{here}.proof", depth + 1),
                check_choice(value.get("sign", ">="), ">= > =", f"{here}.sign"),
                _each(value["given"], self.fact, f"{here}.given") if "given" in value else None,
                self.over(value, here),
            )

        def case(value: Any, here: str) -> tuple[Polynomial, proofs.Proof]:
            zero, proof = members(value, here, "zero proof")
            return self.polynomial(zero, here), self.proof(proof, f"{here}.proof", depth + 1)

        match typed(step, dict, place).get("rule"):
            case "identity":
                optional = f"multiples {self.newer('over')}"
                _, factors, terms = members(step, place, "rule factors terms", optional)
                names = names_in(list(typed(factors, dict, place)), f"{place}.factors")
                return proofs.Identity(
                    self.factors(factors, terms, f"{place}.factors"),
                    self.products(terms, names, f"{place}.terms"),
                    _each(step.get("multiples", []), self.multiple, f"{place}.multiples"),
                    self.over(step, place),
                )
            case "split":
                members(step, place, "rule form nonnegative nonpositive", self.newer("kind"))
                kind = check_choice(step.get("kind", "closed"), "closed strict integer", place)
                parts = part("nonnegative"), part("nonpositive")
                return proofs.Split(polynomial("form"), *parts, kind)
            case "lemmas":
                members(step, place, "rule lemmas then")
                return proofs.Lemmas(_each(step["lemmas"], lemma, f"{place}.lemmas"), part("then"))
            case "empty":
                members(step, place, "rule proof")
                return proofs.Empty(part("proof"))
            case "multiplier":
                members(step, place, "rule multiplier point nonnegative product")
                inside = point(step["point"], self.ring, f"{place}.point")
                parts = part("nonnegative"), part("product")
                return proofs.Multiplier(polynomial("multiplier"), inside, *parts)
            case "cases" if not self.is_first_version:
                cases = _each(members(step, place, "rule cases")[1], case, f"{place}.cases")
                return proofs.Cases(tuple(c[0] for c in cases), tuple(c[1] for c in cases))
            case "divide" if not self.is_first_version:
                members(step, place, "rule divisor positive product")
                return proofs.Divide(polynomial("divisor"), part("positive"), part("product"))
            case "symmetry" if not self.is_first_version:
                members(step, place, "rule permutations form then")
                group = _each(step["permutations"], self.permutation, f"{place}.permutations")
                return proofs.Symmetry(group, polynomial("form"), part("then"))
            case rule:
                raise Unreadable(place, f"the rule {rule!r:.60} is unknown")
