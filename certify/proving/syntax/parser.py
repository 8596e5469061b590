"""From tokens to clauses: chains of relations, memberships, and the words between them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, cast

from flint import fmpq

from certify.errors import InputError
from certify.proving.syntax.expressions import ExpressionParser
from certify.proving.syntax.names import GREEK, letters_of
from certify.proving.syntax.tokens import ADJECTIVES, RELATIONS, Tokens
from certify.proving.syntax.tree import (
    Clause,
    Expression,
    Misread,
    Name,
    Number,
    is_number,
    names_in,
)
from certify.support.clock import keep_time

Role = Literal["claim", "constraint", "identity"]

SECOND_CASE = (
    "this could be a further constraint or a second case: write 'for' once, or take each in turn"
)

_SEPARATORS = (",", "and")
_AFTER_A_SUBJECT = (*_SEPARATORS, "relation", "in", "number set", "adjective")
_WIDE_GAP = re.compile(r"[\n\r\t&$\u2002\u2003]|\s\s|\\[; \\()\[\]]|quad|space")
_SET_LETTERS = str.maketrans("ℝℤℕℚℂ⁺₊⁻₋₀", "RZNQC++--0", "{} _^")
_NUMBER_SETS: dict[str, tuple[Literal["R", "Z"], str]] = {
    **{f"R{sign}0": ("R", sign) for sign in (">", ">=", "<", "<=", "!=")},
    **{f"Z{sign}0": ("Z", sign) for sign in (">", ">=", "<", "<=", "!=")},
    **dict.fromkeys(["R++", "R+*", "R*+"], ("R", ">")),
    **dict.fromkeys(["R0+", "R+0"], ("R", ">=")),
    **dict.fromkeys(["N*", "N+", "N>0"], ("Z", ">")),
    "R": ("R", ""),
    "R*": ("R", "!="),
    "Z": ("Z", ""),
    "N0": ("Z", ">="),
}


@dataclass(frozen=True)
class Source:
    """A text, and what messages call it."""

    text: str
    label: str

    def error(self, fault: Misread) -> InputError:
        line_start = self.text.rfind("\n", 0, fault.position) + 1
        line = self.text[line_start:].partition("\n")[0].rstrip()
        column = fault.position - line_start
        first = max(0, min(column - 25, len(line) - 50))
        excerpt = "…" * (first > 0) + line[first : first + 50] + "…" * (len(line) > first + 50)
        excerpt = "".join(c if c.isprintable() else " " for c in excerpt)
        place = f"column {column + 1}"
        if "\n" in self.text.rstrip():
            place = f"line {self.line_of(fault.position)}, {place}"
        return InputError(f'{self.label} "{excerpt.strip()}", {place}: {fault.cause}')

    def line_of(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1


def parse(tokens: Tokens, names: Mapping[str, str], role: Role) -> list[Clause]:
    return _ClauseParser(tokens, names).clauses(role)


class _ClauseParser(ExpressionParser):
    def clauses(self, role: Role) -> list[Clause]:
        kinds = self.kinds
        clauses: list[Clause] = []
        has_then = "then" in self.tokens.present
        is_given = has_then or role == "constraint"
        listed: list[Clause] | None = None  # since the last "for"
        earlier: set[str] = set()  # the variables of `for A`, just after `for A and for`
        while (kind := kinds[self.at]) != "end":
            keep_time()
            if kind in ("for", "with"):
                # `A if B`, as a constraint or after `C for D and`, says more than that both hold.
                is_nested = has_then or len(listed or ()) > 1
                is_attached = (
                    clauses and clauses[-1].relations and kinds[self.at - 1] not in _SEPARATORS
                )
                if (
                    kind == "for"
                    and clauses
                    and (role == "constraint" or (is_nested and is_attached))
                ):
                    raise self.unexpected("; a constraint cannot have a condition of its own")
                is_joined = kinds[self.at - 1] in _SEPARATORS and self.texts[self.at - 1] != ";"
                if kind == "for" and is_joined and listed and listed[-1].relations:
                    earlier = set(names_in(side for clause in listed for side in clause.sides))
                is_given, listed = True, [] if kind == "for" else None
                self.at += 1
            elif kind == "then" and has_then and clauses and role != "constraint":
                is_given, has_then, listed = False, False, None
                self.at += 1
            elif kind == "everywhere" or (kind == "." and kinds[self.at + 1] == "end"):
                self.at += 1
            else:
                if kind == "adjective":
                    found = self._described()
                else:
                    found = self._coordinates() or [self._clause(role, is_given)]
                if earlier and earlier.issuperset(names_in(found[0].sides)):
                    raise Misread(found[0].start, SECOND_CASE)
                earlier.clear()
                for clause in found:
                    clause.is_given = is_given
                clauses += found
                self._end_clause(found[-1])
                if listed is not None:
                    listed += found
                    if kinds[self.at] in ("for", "with", "then", "end", "."):
                        _quantify(listed)
        if role == "claim" and kinds[0] == "for" and "then" not in kinds:
            _conclude_with_last(clauses)
        return clauses

    def _end_clause(self, clause: Clause) -> None:
        kind = self.kinds[self.at]
        if kind in _SEPARATORS:
            self.at += 1
            if kind == "," and re.fullmatch("0[0-9]+", self.texts[self.at]):
                raise self.unexpected("; write numbers without commas, as 1000 or 0.05")
            if kind == "," and self.kinds[self.at] == "and":
                self.at += 1
        elif kind not in ("end", "for", "with", "then", "everywhere", "."):
            raise self.unexpected("; write a comma between constraints" * (not clause.is_bare))
        elif kind == "." and self.kinds[self.at + 1] != "end":
            raise self.unexpected("; write * in a product")

    def _clause(self, role: Role, is_given: bool) -> Clause:
        kinds, firsts = self.kinds, [self.at]
        self.joints.clear()
        sides, relations = [self._end()], []
        while kinds[self.at] == "relation":
            relations.append(RELATIONS[self.texts[self.at]])
            self.is_checked |= role == "identity" and relations[-1] == "="
            self.at += 1
            firsts.append(self.at)
            sides.append(self._end())
        if not relations and not isinstance(subject := sides[0], int):
            if kinds[self.at] == "in":
                return self._membership(subject)
            if kinds[self.at] == "number set":
                return self._in_number_set(subject)
            if kinds[self.at] == "adjective":
                return self._having(subject, self._adjectives())
        if self.joints and role != "identity":
            self._check_joints([*firsts, self.at + 1], role == "claim" and not is_given)
        return self._chain(self.starts[firsts[0]], sides, relations)

    def _end(self) -> Expression | int:
        """A side, or the sign of an infinite one."""
        kind = self.kinds[self.at]
        if kind == "infinity" or (kind in ("+", "-") and self.kinds[self.at + 1] == "infinity"):
            self.at += 1 if kind == "infinity" else 2
            return -1 if kind == "-" else 1
        return self.side()

    def _chain(self, start: int, sides: list[Expression | int], relations: list[str]) -> Clause:
        """An infinite end says nothing, and is left out."""
        has_infinity = "infinity" in self.tokens.present
        for end, beyond in ((0, "<"), (-1, ">")) if has_infinity else ():
            if isinstance(sign := sides[end], int) and relations:
                if relations[end][0] not in "<>" or (relations[end][0] == beyond) != (sign < 0):
                    raise Misread(
                        start, "no real number satisfies this: check the sign of infinity"
                    )
                del sides[end], relations[end]
                if not relations and not isinstance(sides[0], int):
                    return Clause(start, self.ends[self.at - 1], (sides[0],), within="R")
        if has_infinity and any(isinstance(side, int) for side in sides):
            raise Misread(start, "infinity is no real number: it can only end an interval")
        finite = cast("list[Expression]", sides)
        return Clause(start, self.ends[self.at - 1], tuple(finite), tuple(relations))

    def _check_joints(self, firsts: list[int], is_conclusion: bool) -> None:
        """Refuse `x <= 2 y <= 3`, which is as likely two statements as a chain with 2*y in it."""
        kinds, last = self.kinds, self.joints[-1]
        if kinds[last] == "(" and last + 3 == self.at and len(firsts) > 2:
            is_numbered = kinds[last + 1] == "number" and self.tokens.is_spaced(last)
            if is_numbered or _WIDE_GAP.search(self.tokens.gap_before(last)):
                cause = "this could be a factor or the equation's label: write *, or leave it out"
                raise Misread(self.starts[last], cause)
        if not is_conclusion and len(firsts) > 2:
            self._check_lists(firsts[-2])
        joints = iter(self.joints)
        joint = next(joints)
        for before, (first, after), stop in zip(firsts, pairwise(firsts[1:]), firsts[3:]):  # noqa: B905
            words = [i for i in range(before, stop - 1) if kinds[i] == "word"]
            is_numeric = {"word", "function"}.isdisjoint(kinds[first:after])
            spaced = []
            while joint < after:
                if joint > first:
                    gap = self.tokens.gap_before(joint)
                    if _WIDE_GAP.search(gap) or self._could_start(joint, first, is_numeric):
                        raise self._merged(joint)
                    could_part = words and words[0] < joint <= words[-1]
                    if could_part and kinds[joint] != "-" and self.tokens.is_spaced(joint):
                        spaced.append(joint)
                joint = next(joints, len(kinds))
            # Several gaps in a conclusion, as in 0 <= x y + y z <= 1, are a way to write products.
            if len(spaced) == 1 or (spaced and not is_conclusion):
                raise self._merged(spaced[0])

    def _check_lists(self, last_side: int) -> None:
        """The other statement may be a list's, as in `x <= 2 y, z >= 0`."""
        kinds, at, last = self.kinds, self.at, self.joints[-1]
        for joint in self.joints:
            if kinds[joint] != "-" and _WIDE_GAP.search(self.tokens.gap_before(joint)):
                raise self._merged(joint)
        could_list = last_side < last == at - 1 and kinds[last : at + 2] == ["word", ",", "word"]
        could_list = could_list and self.texts[last] != self.texts[at + 1]
        if could_list and self.tokens.is_spaced(last) and kinds[at + 2] in _AFTER_A_SUBJECT:
            raise self._merged(last)

    def _could_start(self, joint: int, first: int, is_numeric: bool) -> bool:
        """After a needless factor 0 or 1, or at a minus that looks like a sign."""
        if self.kinds[joint] != "-":
            return joint == first + 1 and self.texts[first] in ("0", "1")
        return is_numeric or (self.tokens.is_spaced(joint) and not self.tokens.is_spaced(joint + 1))

    def _merged(self, joint: int) -> Misread:
        left, right = self.texts[joint - 1][:20], self.texts[joint][:20]
        right += "…" * (self.kinds[joint] != "word")
        one, two = f"{left}*{right}", f"{left}, {right}"
        if self.kinds[joint] == "-":
            one, two = f"({left} - …)", f"{left}, -…"
        cause = f"this could be one statement, with '{one}', or two, with '{two}'"
        return Misread(
            self.starts[joint], f"{cause}: write the one you mean, with a comma between constraints"
        )

    def _coordinates(self) -> list[Clause]:
        """`(x, y) in [0, 1]^2` or `(x, y) in [0, 1] × [0, 2]`, as a clause for each variable."""
        kinds, first = self.kinds, self.at
        if kinds[first] != "(" or kinds[first + 1 : first + 3] != ["word", ","]:
            return []
        subjects = self.listed()
        power = str(len(subjects))
        if kinds[self.at] == "number set":
            written = self.texts[self.at]
            self.texts[self.at] = re.sub(rf"\^({power}|\{{{power}\}})", "", written)
            is_power = self.texts[self.at] != written
            found = [self._in_number_set(subjects[0])]
        elif kinds[self.at] == "in":
            found = [self._membership(subjects[0])]
            while kinds[self.at] == "*" and len(found) < len(subjects):
                found.append(self._membership(subjects[len(found)]))
            is_power = False
        else:
            raise self.unexpected("; only min and max take several arguments")
        if len(found) == 1 and kinds[self.at] in ("^", "superscript"):
            raised = self.exponent() if kinds[self.at] == "^" else self.superscript()
            is_power = isinstance(raised, Number) and raised.value == len(subjects)
        if is_power:
            found = [found[0].about(subject) for subject in subjects]
        if len(found) != len(subjects):
            raise Misread(self.starts[first], f"these need a set with {power} coordinates")
        for clause in found:
            clause.start, clause.end = self.starts[first], self.ends[self.at - 1]
        return found

    def _membership(self, subject: Expression) -> Clause:
        self.at += 1
        opener = self.texts[self.at]
        if self.kinds[self.at] != "(":
            raise self.unexpected("; 'in' takes an interval, a finite set, R or Z")
        if opener not in ("(", "["):
            members = tuple(self.listed())
            return Clause(subject.start, self.ends[self.at - 1], (subject,), (), "set", members)
        self.at += 1
        low = self._end()
        if self.texts[self.at] not in (",", ";"):
            raise self.unexpected("; an interval has two ends, as [0, 1] does")
        self.at += 1
        high, closer = self._end(), self.texts[self.at]
        if closer not in (")", "]"):
            raise self.unexpected("; an interval has two ends, as [0, 1] does")
        self.at += 1
        relations = ["<=" if opener == "[" else "<", "<=" if closer == "]" else "<"]
        return self._chain(subject.start, [low, subject, high], relations)

    def _in_number_set(self, subject: Expression) -> Clause:
        written = re.sub(r"^(∈|\\in|in)\s*", "", self.texts[self.at])
        plain = re.sub(r"\\(mathbb|mathbf|Bbb|(?=[A-Z]))", "", written)
        key = re.sub(r"\\[a-z]+|[≤≥≠]", lambda sign: RELATIONS.get(sign[0], "?"), plain)
        key = key.translate(_SET_LETTERS)
        if key == "Z+" and not re.search("[_₊]", written):
            key = "Z>0"
        if key in ("N", "Z+", "R+", "R-", "Z-"):
            sign = "<" if key[-1] == "-" else ">"
            within = " and x in Z" * (key[0] != "R")
            cause = f"{written} could hold 0 or not: write x {sign}= 0 or x {sign} 0{within}"
            raise Misread(self.starts[self.at], cause)
        if key not in _NUMBER_SETS:
            cause = f"{written} is not supported: each variable lies in R or in Z"
            raise Misread(self.starts[self.at], cause)
        self.at += 1
        return self._having(subject, set(_NUMBER_SETS[key]))

    def _adjectives(self) -> set[str]:
        first = self.at
        while self.kinds[self.at] == "adjective":
            self.at += 1
        found = {ADJECTIVES[word] for word in self.texts[first : self.at]}
        if len(found - {"R", "Z"}) > 1:
            raise Misread(self.starts[first], "a number can be given only one sign")
        return found

    def _having(self, subject: Expression, properties: set[str]) -> Clause:
        end = max(subject.end, self.ends[self.at - 1])
        within: Literal["R", "Z"] = "Z" if "Z" in properties else "R"
        signs = tuple(properties - {"R", "Z", ""})
        sides = (subject, Number(end, end, fmpq(0))) if signs else (subject,)
        return Clause(subject.start, end, sides, signs, within)

    def _described(self) -> list[Clause]:
        """`positive reals a, b, c`. In `real x, y > 0`, the names are then read a second time."""
        properties, first = self._adjectives(), self.at
        kinds, clauses = self.kinds, []
        while kinds[self.at] == "word":
            at = self.at
            self.at += 1
            name = Name(self.starts[at], self.ends[at], self.names[self.texts[at]])
            clauses.append(self._having(name, properties))
            follows = kinds[self.at + 1 : self.at + 3]
            if kinds[self.at] not in _SEPARATORS or follows[0] != "word":
                break
            if follows[1] not in (
                *_SEPARATORS,
                "end",
                "for",
                "with",
                "then",
                "relation",
                "in",
                ".",
            ):
                break
            self.at += 1
        if not clauses:
            raise self.unexpected("; expected the names of variables")
        if kinds[self.at] not in ("relation", "in"):
            return clauses
        if len(clauses) > 1 and properties != {"R"}:
            cause = f"{self.texts[first - 1]} could apply to {self.texts[self.at - 1]} or not"
            raise Misread(self.starts[first - 1], f"{cause}: write 'with' before the relation")
        self.at = first
        return [*clauses, self._clause("constraint", True)]


def _quantify(clauses: list[Clause]) -> None:
    """The letters of `for all x, y` are real variables."""
    subjects = [clause.subject for clause in clauses if clause.is_bare]
    stems = [letters_of(subject.name) for subject in subjects if isinstance(subject, Name)]
    if len(stems) == len(clauses) and all(len(stem) == 1 or stem in GREEK for stem in stems):
        for clause in clauses:
            clause.within = "R"


def _conclude_with_last(clauses: list[Clause]) -> None:
    """In `for all x, y > 0, x + y > 0`, all but the claim are about single variables."""
    is_plain = [all(isinstance(s, Name) or is_number(s) for s in c.sides) for c in clauses]
    if len(clauses) > 1 and all(is_plain[:-1]) and not is_plain[-1]:
        clauses[-1].is_given = False
        _quantify(clauses[:-1])
