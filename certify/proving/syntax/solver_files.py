"""Problems as solvers and modelling tools write them: CPLEX's LP format, and SCIP's PIP format.

PIP is LP with any monomial as a term. Both become the text that `Reader` takes, so that decimals
stay exact. A variable lies in [0, ∞) unless the file says otherwise.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from certify.errors import InputError
from certify.proving.syntax.limits import MAX_CHARACTERS, MAX_NAME_LENGTH
from certify.proving.syntax.names import OTHER_FUNCTIONS, identity_key
from certify.proving.syntax.parser import Source
from certify.proving.syntax.problems import ProblemFile
from certify.support.clock import keep_time, paced
from certify.support.files import PathLike, read_text

_COMMENT = re.compile(r"\\\*.*?\*\\|\\[^\n]*", re.DOTALL)
_PLAIN = r"[^\s+\-*^<>=:\[\]/]"
_WORD = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<relation>[<>]=?|=[<>=]?)"
    rf"|(?P<name>(?:[^\W\d]|[#$%&@~!?]){_PLAIN}*(?:\[[^\s\[\]]*\]{_PLAIN}*)*)"
    r"|(?P<mark>->|\S)"
)
_SECTIONS = {
    "min": r"min(imi[sz]e|imum)?",
    "max": r"max(imi[sz]e|imum)?",
    "constraints": r"subject\s+to|such\s+that|s\.?t\.?|lazy\s+constraints",
    "general constraints": r"gen(eral)?\s+constr(aint)?s|gencons",
    "bounds": r"bounds?",
    "integers": r"gen(erals?)?|int(egers?)?",
    "binaries": r"bin(ary|aries)?",
    "semi-continuous variables": r"semi(s|-continuous)?",
    "special ordered sets": r"sos[12]?",
    "piecewise-linear functions": r"pwl(obj)?",
    "user cuts": r"user\s+cuts",
    "scenarios": r"scenario",
    "end": r"end",
}
_HEADING = re.compile(
    rf"\s*(?:{'|'.join(f'(?P<s{k}>{p})' for k, p in enumerate(_SECTIONS.values()))})"
    r"(?=\s|$)(?!\s*(?:[:<>=*^]|free\b))",
    re.IGNORECASE,
)
_INFINITE = 1e20  # solvers take a bound of this size for none
_TAKEN = OTHER_FUNCTIONS | {"abs", "sqrt", "cbrt", "min", "max", "in", "for", "and", "or", "if"}


class _Word(NamedTuple):
    kind: str
    text: str
    line: int


@dataclass
class _Variable:
    name: str
    low: str | None = "0"
    high: str | None = None
    has_stated_low: bool = False
    within: str | None = None


@dataclass
class _File:
    path: PathLike
    is_pip: bool
    variables: dict[str, _Variable] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def variable(self, written: str) -> _Variable:
        """Names such as `flow[1,a]` and `x(1)` become `flow_1_a` and `x_1`, and stay distinct."""
        if written not in self.variables:
            stem = "_".join(re.findall("[A-Za-z0-9]+", written))[: MAX_NAME_LENGTH - 8].rstrip("_")
            name = stem = stem if stem[:1].isalpha() else f"x_{stem or 0}"
            count = 1
            while identity_key(name) in self.keys or name.lower() in _TAKEN:
                name = f"{stem}_{(count := count + 1)}"
            self.keys.add(identity_key(name))
            self.variables[written] = _Variable(name)
        return self.variables[written]


class _Section:
    def __init__(self, file: _File, words: list[_Word], line: int) -> None:
        self.file, self._place = file, 0
        self._words = [*words, *[_Word("end", "", words[-1].line if words else line)] * 2]

    def __bool__(self) -> bool:
        return self.next.kind != "end"

    @property
    def next(self) -> _Word:
        return self._words[self._place]

    @property
    def is_at_label(self) -> bool:
        return bool(self) and self._words[self._place + 1].text == ":"

    def skips(self, text: str) -> bool:
        self._place += (is_there := self.next.text.lower() == text)
        return is_there

    def take(self, kind: str, what: str) -> str:
        if self.next.kind != kind:
            raise self.unexpected(what)
        self._place += 1
        return self._words[self._place - 1].text

    def unexpected(self, what: str) -> InputError:
        word = self.next
        if word.text == "->":
            return self.file.error(word.line, "indicator constraints are not supported")
        found = f"not {word.text!r:.40}" if self else "before the section ends"
        return self.file.error(word.line, f"expected {what}, {found}")

    def label(self) -> None:
        self._place += 2 * self.is_at_label

    def sign(self) -> str:
        """Empty if there is none."""
        signs = []
        while self.next.text in ("+", "-"):
            signs.append(self.take("mark", "a sign"))
        return "+-"[signs.count("-") % 2] if signs else ""

    def relation(self) -> str:
        text = self.take("relation", "<=, >= or =")
        return "<=" if "<" in text else ">=" if ">" in text else "="

    @property
    def is_at_number(self) -> bool:
        is_infinite = self.next.text.lower() in ("inf", "infinity")
        return self.next.kind == "number" or self.next.text in ("+", "-") or is_infinite

    def number(self) -> str:
        sign = self.sign().strip("+")
        if self.skips("inf") or self.skips("infinity"):
            return f"{sign}inf"
        return sign + self.take("number", "a number")

    def sum(self, is_objective: bool = False) -> str:
        return (
            " ".join(f"{sign} {term}" for sign, term in self._terms(is_objective)).strip(" +")
            or "0"
        )

    def _terms(self, is_objective: bool, is_inner: bool = False) -> list[tuple[str, str]]:
        terms: list[tuple[str, str]] = []
        is_first = bool(self) and self.next.kind != "relation" and self.next.text != "]"
        while (sign := self.sign()) or is_first:
            keep_time()
            is_first = False
            if is_inner or not self.skips("["):
                terms.append((sign or "+", self._term()))
                continue
            inner = self._terms(False, is_inner=True)
            if not self.skips("]"):
                raise self.unexpected("a sign or ]")
            divisor = f"/{self.take('number', '2')}" if self.skips("/") else ""
            if is_objective and not divisor:
                raise self.unexpected("/ 2 after the objective's quadratic part")
            terms += [("+-"[own != (sign or "+")], term + divisor) for own, term in inner]
        return terms

    def _term(self) -> str:
        factors = [self.take("number", "")] if self.next.kind == "number" else []
        may_follow = True
        while (factors and self.skips("*")) or (
            may_follow and self.next.kind == "name" and not self.is_at_label
        ):
            name = self.file.variable(self.take("name", "a variable")).name
            factors.append(f"{name}^{self.take('number', 'a power')}" if self.skips("^") else name)
            may_follow = self.file.is_pip
        if not factors:
            raise self.unexpected("a number or a variable")
        return "*".join(factors).removeprefix("1*")

    def constraints(self) -> Iterator[Source]:
        while self:
            line = self.next.line
            self.label()
            text, relation = self.sum(), self.relation()
            if not re.search("(?<![0-9.])[A-Za-z]", text) and text != "0":  # 1 <= x + y <= 3
                text, relation = f"{text} {relation} {self.sum()}", self.relation()
            end = self.number()
            is_same_line = self.next.line == self._words[self._place - 1].line
            if self and is_same_line and not self.is_at_label:
                raise self.unexpected("only a number on the right")
            if "inf" not in end:
                yield Source(f"{text} {relation} {end}", f"{self.file.path}, line {line}:")
            elif relation != (">=" if "-" in end else "<=") or "=" in text:
                raise self.file.error(line, "this constraint cannot have an infinite side")

    def bounds(self) -> None:
        while self:
            line = self.next.line
            first = (self.number(), self.relation()) if self.is_at_number else None
            variable = self.file.variable(self.take("name", "a variable"))
            ends = [(first[0], first[1].translate(str.maketrans("<>", "><")))] if first else []
            if not first and self.skips("free"):
                ends = [("-inf", ">="), ("inf", "<=")]
            elif not first or self.next.kind == "relation":
                relation = self.relation()
                ends.append((self.number(), relation))
            for end, relation in ends:
                is_finite = abs(float(end)) < _INFINITE
                if not is_finite and relation != (">=" if float(end) < 0 else "<="):
                    raise self.file.error(line, f"{variable.name} cannot be infinite")
                if relation != "<=":
                    variable.low, variable.has_stated_low = end if is_finite else None, True
                if relation != ">=":
                    variable.high = end if is_finite else None


def _sections(file: _File, text: str) -> Iterator[tuple[str, _Section]]:
    plain = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    kind, start, words = None, 0, list[_Word]()
    for number, line in enumerate(paced(plain.split("\n")), 1):
        if heading := _HEADING.match(line):
            if kind:
                yield kind, _Section(file, words, start)
            kind, start, words = list(_SECTIONS)[int(str(heading.lastgroup)[1:])], number, []
        found = _WORD.finditer(line, heading.end() if heading else 0)
        words += [_Word(str(word.lastgroup), word[0], number) for word in found]
        if words and kind in (None, "end"):
            first = "expected Minimize or Maximize first, as in CPLEX's format (not lp_solve's)"
            cause = "nothing may follow End" if kind else first
            raise file.error(number, cause)
    if kind != "end":
        raise InputError(f"{file.path}: the last line should be End; is the file complete?")


def read_solver_file(path: PathLike) -> ProblemFile:
    if len(text := read_text(path)) > MAX_CHARACTERS:
        raise InputError(f"{path}: the file has over {MAX_CHARACTERS:,} characters")
    file = _File(path, str(path).lower().endswith(".pip"))
    objective, sense, constraints = None, None, list[Source]()
    for kind, section in _sections(file, text.replace("\r\n", "\n").replace("\r", "\n")):
        line = section.next.line
        if kind in ("min", "max"):
            if objective or section.next.text.lower() == "multi":
                raise file.error(line, "several objectives are not supported")
            section.label()
            objective, sense = Source(section.sum(True), f"{path}, line {line}:"), kind
            if section:
                raise section.unexpected("+ or -, or Subject To")
        elif kind == "constraints":
            constraints += section.constraints()
        elif kind == "bounds":
            section.bounds()
        elif kind in ("integers", "binaries"):
            while section:
                variable = file.variable(section.take("name", "a variable"))
                variable.within = "{0, 1}" if kind == "binaries" else variable.within or "Z"
        elif section:
            raise file.error(line, f"{kind} are not supported")
    if objective is None:
        raise InputError(f"{path}: expected Minimize or Maximize, and an objective")
    ranges = (text for each in file.variables.values() for text in _range_of(each, path))
    constraints += [Source(text, f"{path}: the bound") for text in ranges]
    names = [variable.name for variable in file.variables.values()]
    return ProblemFile(objective, constraints, sense, names, [])


def _range_of(variable: _Variable, path: PathLike) -> Iterator[str]:
    name, low, high = variable.name, variable.low, variable.high
    if high is not None and float(high) < 0 and not variable.has_stated_low:
        raise InputError(
            f"{path}: {name} has a negative upper bound and no lower one, which solvers take "
            "for 0 or for -inf; state it"
        )
    if low is not None and low == high:
        yield f"{name} = {low}"
    elif low is not None:
        yield f"{name} >= {low}" if high is None else f"{low} <= {name} <= {high}"
    elif high is not None:
        yield f"{name} <= {high}"
    if variable.within:
        yield f"{name} in {variable.within}"
