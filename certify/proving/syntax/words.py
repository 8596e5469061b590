"""What each word of a problem stands for: a variable, a product of variables, or neither."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, groupby, islice, pairwise

from certify.proving.syntax.limits import MAX_NAME_LENGTH, MAX_VARIABLES
from certify.proving.syntax.names import (
    GREEK,
    OTHER_FUNCTIONS,
    Vocabulary,
    is_upright,
    letters_of,
    spelling,
)
from certify.proving.syntax.tokens import FUNCTIONS, OPERAND_STARTS, Tokens
from certify.proving.syntax.tree import Clause, Misread, Name, is_number, names_in

_FUNCTION_LETTERS = frozenset([*"fghFGHPps", "Gamma", "zeta", "phi", "varphi", "Phi", "psi"])
"""What often names a function. In others' proofs, s(…) and p(…) are cyclic sums and products."""
_LETTER_AND_DIGIT = re.compile("[A-Za-z][2-9]")
_CONSTANTS = {"pi": "3.14159…", "Pi": "3.14159…", "e": "2.71828…"}
_OPERAND_ENDS = ("word", "number", ")", "|", "right |", "superscript", "small fraction")
_SHORT = 3  # letters in a word that is more likely a product than a name


class Unnamed(Misread):
    """A fault in a word, which is first used in the text numbered `index`."""

    def __init__(self, index: int, position: int, cause: str) -> None:
        super().__init__(position, cause)
        self.index = index


class Words:
    """Reads all the words of a problem together, and adds its variables to `vocabulary`.

    The texts from `first_constraint` on are constraints. In an identity, which holds whatever its
    letters stand for, a constant may pass for a variable, and a label such as f(x) may come first.
    """

    def __init__(
        self,
        texts: Sequence[Tokens],
        vocabulary: Vocabulary,
        first_constraint: int,
        is_identity: bool = False,
    ) -> None:
        self._vocabulary, self._is_identity = vocabulary, is_identity
        self._declared = set(vocabulary.names)
        has_odd_name = any(re.search("[0-9][A-Za-z]", name) for name in self._declared)
        self._texts = [self._rejoined(tokens) for tokens in texts] if has_odd_name else texts
        self._first_constraint = first_constraint
        self._doubts: dict[str, str] = {}  # words that are variables only if a constraint says so
        self._products: dict[str, tuple[str, ...]] = {}
        self.names: dict[str, str] = {}
        self._read_all()

    def _read_all(self) -> None:
        """Short words go first, to explain long ones. A variable keeps its first spelling."""
        in_order = dict.fromkeys([word for tokens in self._texts for word in tokens.words])
        spellings = {word: spelling(word) or "" for word in in_order}
        for word in sorted(spellings, key=lambda word: len(spellings[word].replace("_", ""))):
            first, *rest = self._read(word, spellings[word])
            if rest:
                self._products[word] = (first, *rest)
            else:
                self.names[word] = first
        for word, name in self.names.items():
            if name not in self._declared and (len(name) > 1 or name == "e"):
                self._note_doubt(word, name)
        self._check_calls()
        self._check_lookalikes()
        if any(letters_of(name) in ("e", "E") for name in self._vocabulary.names):
            self._check_powers_of_ten()

    def _read(self, word: str, name: str) -> tuple[str, ...]:
        if not name or len(name) > MAX_NAME_LENGTH:
            cause = f"is no name: use up to {MAX_NAME_LENGTH} letters, digits and subscripts"
            raise self._fault(word, cause)
        if known := self._vocabulary.known(name):
            return (known,)
        readings = [] if is_upright(word) else self._vocabulary.readings(name)
        if len(readings) > 1:
            raise self._fault(
                word, f"could be {' or '.join(map('*'.join, readings))}: write the * signs"
            )
        if readings:
            return readings[0]
        if len(self._vocabulary) >= MAX_VARIABLES:
            raise self._fault(word, f"is one variable too many: the limit is {MAX_VARIABLES:,}")
        return (self._vocabulary.add(name),)

    def _note_doubt(self, word: str, name: str) -> None:
        known, letters = self._vocabulary.known, letters_of(name)
        if name in _CONSTANTS:
            if not self._is_identity and not (name == "e" and (known("d") or known("f"))):
                self._doubts[word] = (
                    f"could be the constant {_CONSTANTS[name]}, which is not supported, or a "
                    "variable: put a fraction in its place, or give the variable a bound"
                )
        elif is_upright(word) or letters in GREEK:
            pass
        elif len(letters) == 1 and "_" not in name:
            if _LETTER_AND_DIGIT.fullmatch(word) and known(letters) and not known(f"{letters}1"):
                power, index = f"{letters}^{word[1]}", f"{letters}_{word[1]}"
                self._doubts[word] = f"could be {power} or {index}: write the one you mean"
        elif name == letters and self._is_prose(word):
            raise self._fault(word, "could be a word or a variable: leave it out, or write * signs")
        elif function := self._function_in(name):
            call = f"{function}({name[len(function) :]})"
            self._doubts[word] = f"could be {call} or a variable: {_advice(word)}"
        elif self._vocabulary.may_hide_a_product(name) or self._has_a_long_subscript(word):
            self._doubts[word] = f"could be a product or one variable: {_advice(word)}"

    def _has_a_long_subscript(self, word: str) -> bool:
        """LaTeX prints x_ab as x_a times b."""
        match = re.search("_[A-Za-z]([A-Za-z])$", word)
        return bool(
            match and self._vocabulary.known(match[1]) and next(self._uses(word))[1].is_latex
        )

    def _is_prose(self, word: str) -> bool:
        """Whether it only ever stands a space away from another factor, as in `Show that x > 0`."""
        return all(
            (tokens.kinds[at - 1] in _OPERAND_ENDS and tokens.is_spaced(at))
            or (tokens.kinds[at + 1] in OPERAND_STARTS | {"|"} and tokens.is_spaced(at + 1))
            for _, tokens, at in self._uses(word)
        )

    def _check_calls(self) -> None:
        """Refuse f(x) where f is never used but before a bracket."""
        called = set(self.names)  # until a use with no bracket after it is seen
        for tokens in reversed(self._texts):
            for word, following in zip(tokens.texts, islice(tokens.kinds, 1, None), strict=False):
                if word in called and following != "(":
                    called.remove(word)
                    if not called:
                        return
        variables = {self.names[word] for word in self.names.keys() - called} | self._declared
        variables.update(name for product in self._products.values() for name in product)
        for word, name in self.names.items():
            for index, tokens, at in self._uses(word) if name not in variables else ():
                is_long = len(letters_of(name)) > 1 and letters_of(name) not in GREEK
                is_short_call = tokens.kinds[at + 2 : at + 4] in (["word", ")"], ["word", ","])
                is_label = self._is_identity and index == at == 0
                if not is_label and (is_long or is_short_call or name in _FUNCTION_LETTERS):
                    cause = f"could be a function, which is not supported, or a factor: {word}*(…)"
                    raise Unnamed(index, tokens.starts[at], f"'{word}' {cause}")

    def _claimed(self) -> set[str]:
        """The variables of the expressions, apart from any constraints written beside them."""
        words: set[str] = set()
        for tokens in self._texts[: self._first_constraint]:
            kinds = tokens.kinds
            if tokens.present.isdisjoint(("then", "for", "with")):
                words.update(tokens.words)
                continue
            start = kinds.index("then") if "then" in kinds else 0
            rest = kinds[start + 1 :]
            stops = [rest.index(kind) + start + 1 for kind in ("for", "with") if kind in rest]
            words |= set(tokens.words).intersection(tokens.texts[start : min(stops, default=None)])
        return {name for word in words for name in self._products.get(word) or [self.names[word]]}

    def _check_lookalikes(self) -> None:
        """Refuse `x_i >= 0` or `X >= 0` as a new variable's bound, where x_1 or x is meant."""
        claimed = self._claimed()
        idle = {w: n for w, n in self.names.items() if n not in claimed and n not in self._declared}
        if not idle:
            return
        indexed = {letters_of(name): name for name in self._vocabulary.names if name[-1].isdigit()}
        for word, name in idle.items():
            stem = letters_of(name)
            others = [name.swapcase(), f"var{name}", name.removeprefix("var")]
            meant = next((other for other in others if other in claimed), None)
            if name[len(stem) :] in ("", "_i", "_j", "_k") and indexed.get(stem) in claimed - {
                None
            }:
                meant = f"each of {indexed[stem]}, …"
            if meant and [*self.names.values()].count(name) == len([*self._uses(word)]) == 1:
                cause = f"could stand for {meant}, or for a variable that nothing else uses"
                raise self._fault(word, f"{cause}: name each variable that you mean")

    def _check_powers_of_ten(self) -> None:
        """`2e1` is ambiguous where e, or a name like e1, is a variable."""
        stems = {letters_of(name) for name in self._vocabulary.names}
        for index, tokens in enumerate(self._texts):
            for kind, text, start, _ in tokens.rows():
                if kind == "number" and (letter := text.strip("0123456789.+-")) in stems:
                    size, _, power = text.partition(letter)
                    if power.isdigit() or self._vocabulary.known(letter):
                        readings = f"{size}*10^({power}) or {size}*{letter}{power}"
                        cause = f"could be a number or hold a variable: write {readings:.80}"
                        raise Unnamed(index, start, f"'{text:.30}' {cause}")

    def check_doubts(self, constraints: Iterable[Clause]) -> None:
        """A doubtful word is one variable if a constraint bounds it, or names it by itself."""
        if not self._doubts:
            return
        alone, bounded, constrained = set[str](), set[str](), set[str]()
        for clause in constraints:
            constrained.update(names_in(clause.sides))
            alone |= {side.name for side in clause.sides if isinstance(side, Name)}
            pairs = [*pairwise(clause.sides), *pairwise(clause.sides[::-1])]
            bounded |= {a.name for a, b in pairs if isinstance(a, Name) and is_number(b)}
            if clause.within and isinstance(clause.subject, Name):
                bounded.add(clause.subject.name)
        expressions = self._claimed()
        for word, cause in self._doubts.items():
            name = self.names[word]
            letters = letters_of(name)
            is_long = len(letters) > _SHORT
            # `xy = 1` beside a claim about x alone is hardly about a third variable.
            shared = sum(bool(self._vocabulary.known(letter)) for letter in set(letters))
            is_related = (len(letters) > 1 and shared > is_long) or self._function_in(name)
            if name in _CONSTANTS:
                is_settled = name in bounded
            elif is_related:
                is_settled = name in alone and (name in expressions or not self._first_constraint)
            else:
                is_settled = name in (constrained if is_long else alone)
            if not is_settled:
                raise self._fault(word, cause)

    def _function_in(self, name: str) -> str | None:
        """The sin of `sinx`, where x is a variable."""
        prefixes = (name[:size] for size in range(2, len(name)))
        functions = (p for p in prefixes if p in OTHER_FUNCTIONS or p in FUNCTIONS)
        return next((f for f in functions if self._vocabulary.known(name[len(f) :])), None)

    def split(self, index: int) -> Tokens:
        """The tokens of one text, with a word for each factor of `xy`."""
        tokens = self._texts[index]
        if self._products.keys().isdisjoint(tokens.words):
            return tokens
        self.names.update((name, name) for product in self._products.values() for name in product)
        return tokens.with_rows(
            (kind, name, start, end)
            for kind, text, start, end in tokens.rows()
            for name in self._products.get(text, (text,))
        )

    def _rejoined(self, tokens: Tokens) -> Tokens:
        """`x1y2` is two words, unless a variable was declared with that name."""
        rows: list[tuple[str, str, int, int]] = []
        for is_word, group in groupby(tokens.rows(), lambda row: row[0] == "word"):
            run = list(group)
            is_unbroken = is_word and all(a[3] == b[2] for a, b in pairwise(run))
            if is_unbroken and self._vocabulary.known(word := "".join(row[1] for row in run)):
                run = [("word", word, run[0][2], run[-1][3])]
            rows += run
        return tokens.with_rows(rows)

    def _uses(self, word: str) -> Iterator[tuple[int, Tokens, int]]:
        for index, tokens in enumerate(self._texts):
            if word in tokens.words:
                yield from (
                    (index, tokens, at) for at in compress(count(), map(word.__eq__, tokens.texts))
                )

    def _fault(self, word: str, cause: str) -> Unnamed:
        index, tokens, at = next(self._uses(word))
        return Unnamed(index, tokens.starts[at], f"'{word:.30}' {cause}")


def _advice(word: str) -> str:
    return rf"write the * signs or brackets, or \mathrm{{{word:.30}}} for a variable"
