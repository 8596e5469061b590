"""From characters to tokens, in plain text, Unicode and LaTeX.

One pattern finds where each token ends, and its text alone then gives its kind.
"""

import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress
from operator import sub
from unicodedata import normalize

from certify.proving.syntax.limits import MAX_CHARACTERS
from certify.proving.syntax.names import GREEK, OTHER_FUNCTIONS
from certify.proving.syntax.phrases import reworded
from certify.proving.syntax.tree import Misread


def _meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


RELATIONS = _meanings({
    "<=": r"<= =< ≤ ⩽ ≦ \le \leq \leqq \leqslant",
    ">=": r">= ≥ ⩾ ≧ \ge \geq \geqq \geqslant",
    "=": "= ==",
    "<": r"< \lt",
    ">": r"> \gt",
    "!=": r"!= ≠ <> =/= \ne \neq \not=",
})  # fmt: skip
FUNCTIONS = _meanings({
    "sqrt": r"sqrt Sqrt \sqrt √",
    "cbrt": "cbrt CubeRoot ∛",
    "fourth root": "∜",
    "abs": r"abs Abs \abs",
    "min": r"min Min \min",
    "max": r"max Max \max",
})  # fmt: skip
ADJECTIVES = _meanings({
    "R": "real reals number numbers is are",
    "Z": "integer integers",
    ">": "positive",
    "<": "negative",
    ">=": "nonnegative non-negative",
    "<=": "nonpositive non-positive",
    "!=": "nonzero non-zero",
})  # fmt: skip
CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "\\lbrace": "\\rbrace"}
OPERAND_STARTS = frozenset(
    ["word", "number", "(", "left |", "frac", "small fraction", "function", "orbit"]
)

_KINDS = _meanings({
    "+": "+",
    "-": "- − – ‐ ‑",
    "*": r"* · × ⋅ ∗ ∙ • \cdot \times \ast",
    "/": r"/ ÷ ⁄ ∕ \div",
    "//": "//",
    "^": "^ **",
    "superscript": "^2 ^3 ^4 ^5 ^6 ^7 ^8 ^9",
    ",": ",",
    ".": ".",
    "(": " ".join(CLOSERS),
    ")": " ".join(CLOSERS.values()),
    "|": r"| ∣ \vert \|",
    "left |": r"\lvert",
    "right |": r"\rvert",
    "frac": r"\frac \dfrac \tfrac \cfrac",
    "over": r"\over",
    "relation": " ".join(RELATIONS),
    "function": " ".join(FUNCTIONS),
    "adjective": " ".join(ADJECTIVES),
    "infinity": r"∞ \infty inf Inf infty infinity Infinity oo",
    "in": r"∈ \in in",
    "and": r"; ∧ && and \land \wedge",
    "for": r"for For if If when whenever given Given ∀ \forall",
    "with": "with where assuming satisfying s.t.",
    "then": r": then ==> ⇒ ⟹ \implies \Rightarrow \Longrightarrow",
    "everywhere": "everywhere",
    "skip": r"""$ & ~ \\ \, \; \: \! \( \) \[ \] \left \right \left. \right. \quad \qquad \enspace
        \thinspace \displaystyle \textstyle \allowbreak \nonumber \notag""",
})  # fmt: skip

_END = "(?![A-Za-z])"
_SIZE = r"\\[Bb]igg?"
_BAR = rf"\s*(?:\\?\||\\[lr]?vert{_END})"
_GREEK = rf"(?:[Α-ΟΡΤ-Ωα-ωϑϕϵµ]|\\(?:{'|'.join(sorted(GREEK))}){_END})"
_UPRIGHT = r"\\(?:mathrm|mathit|texttt|text)\{[A-Za-z](?:[A-Za-z0-9']|\\char95\{\}[+-]?)*\}"
_INDEX = rf"(?:[A-Za-z0-9]+|[+-]|\\(?:mathrm|text)\{{(?:[A-Za-z0-9]+|[+-])\}}|{_GREEK})"
_SUBSCRIPT = (
    rf"(?:_(?:[0-9]+|[A-Za-z]+[0-9]*|[+-]|{_GREEK}|\{{ *{_INDEX}(?: *, *{_INDEX})* *\}})"
    r"|\[ *[0-9]+(?: *, *[0-9]+)* *\]|[₀-₉]+|[₊₋])"
)
WORD = rf"(?:[A-Za-z]+|{_GREEK}|{_UPRIGHT})[0-9]*{_SUBSCRIPT}*['′]*"
_GROUP = rf"(?:cyc(?:lic|l)?|sym(?:metric|m)?|alt|dih){_END}"
_LABEL = rf"(?:{_GROUP}|\\(?:mathrm|text|textrm|operatorname) *\{{ *{_GROUP} *\}})"
_NUMBER_SET = (
    rf"(?:∈|\\in{_END}|in(?= ))\s*"
    rf"(?:\\(?:mathbb|mathbf|Bbb) *(?:\{{ *[A-Z] *\}}|[A-Z])|\\?[RZNQC]{_END}|[ℝℤℕℚℂ])"
    r"(?:[_^](?:\{[^{}]{1,20}\}|[-+*0-9])|[⁺₊⁻₋₀*+])*"
)
_BRACED_FRACTION = r"\\[dt]?frac\{[0-9]{1,999}\}\{[0-9]{1,999}\}"
_PLAIN_EXPONENT = r"\^[2-9](?![0-9.eE]|\s*+(?:[\^⁻⁰¹²³⁴-⁹]|\*\*|//))"

_PATTERNS = {
    "number": r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?",
    "number set": _NUMBER_SET,
    "for": rf"(?:[Ff]or +(?:all|any|every|each)|provided(?: +that)?){_END}",
    "with": rf"(?:such +that|subject +to){_END}|s\.t\.",
    "adjective": rf"non-(?:negative|positive|zero){_END}",
    "in": r"in(?=\[)",
    "function": r"(?:[Ss]qrt|cbrt)(?=[\[0-9])|(?:Abs|Min|Max|min|max)(?=\[)",
    "word": (
        r"[A-Za-z]{1,64}?(?=(?:sqrt|Abs|Max|Min)\()|"  # triples prints a*sqrt(b) as asqrt(b)
        + WORD
    ),
    "superscript": f"⁻?[⁰¹²³⁴-⁹]+|{_PLAIN_EXPONENT}",
    "small fraction": rf"{_BRACED_FRACTION}|\\[dt]?frac *[0-9] *[0-9]|[¼-¾⅐-⅞]",
    "orbit": (
        rf"(?:[Σ∑Π∏]|\\(?:sum|prod)(?: *\\(?:no)?limits)?{_END})"
        rf"(?: *_ *(?:{_LABEL}|\{{ *(?:\\rm +)?{_LABEL} *\}})|(?! *(?:\\limits|[_^₀-₉])))"
    ),
    "left |": rf"(?:\\left|{_SIZE}l){_BAR}",
    "right |": rf"(?:\\right|{_SIZE}r){_BAR}",
    "skip": (
        rf"\\(?:left|right)\.(?![0-9])|{_SIZE}[lr]?(?:\.(?![0-9])|{_END})|\\\s|[\u200b\u2062\ufeff]"
        r"|\\(?:(?:text)?color|hspace\*?|[hv]?phantom) *\{[^{}]{0,60}\}|\\\\\[[0-9.]+(?:pt|ex|mm)\]"
    ),
}
_INDEXED_SUM = r"(?:[Σ∑Π∏]|\\(?:sum|prod)(?: *\\limits)?) *[_^₀-₉]"
_SYMBOLS = r"\.\.\.|==>|=/=|[<>=!]=|=[<>]|<>|\*\*|//|&&|\\not=|\\[A-Za-z]+|\\?\S"
_COMMONEST = (  # tried first, only for speed
    rf"[-+(),{{}}]|{_PLAIN_EXPONENT}|\^|[0-9]++(?:\.[0-9]*+)?+(?![eE])"
    r"|[A-Za-z](?:[0-9]*+|_\{[0-9]+\}|_[0-9]++)(?![^-+*/^() ,}\\\n])"
    rf"|\*(?!\*)|/(?!/)|{_BRACED_FRACTION}|[<>]=|\\(?:left|right)(?=[()])"
)
_TOKEN = re.compile(  # with the spaces before it
    rf"\s*+(?:{'|'.join([_COMMONEST, *_PATTERNS.values(), _INDEXED_SUM, _SYMBOLS])}|\Z)"
)

_PROSE = re.compile(r"\\(text|textrm|mbox|operatorname\*?) *\{([A-Za-z ,.-]{1,60})\}")
_INDEX_LAST = re.compile(  # a^2_1
    r"(\^(?<=[A-Za-z]\^)(?:[0-9]|\{[0-9]+\}))(_[0-9](?![0-9])|_\{[0-9,]+\})"
)
_STYLED = re.compile("[\U0001d400-\U0001d7ffℎ！-～]")  # as pasted from a typeset page
_GAP = re.compile(r"[\s&$~]|\\[,;:\\()\[\]]|quad|space")
_MANY_TOKENS = 1000  # from here, an array of their positions is quicker than a list
_LATEX = re.compile(r"\\[A-Za-z]")


@dataclass(slots=True)
class Tokens:
    """The tokens of `text` as parallel lists, which close with one of the kind `end`."""

    text: str
    kinds: list[str]
    texts: list[str]
    starts: Sequence[int]
    ends: Sequence[int]
    is_latex: bool
    words: list[str]  # each once, in the order of their first use
    present: set[str]  # the kinds

    def gap_before(self, index: int) -> str:
        return self.text[self.ends[index - 1] : self.starts[index]]

    def is_spaced(self, index: int) -> bool:
        """Whether a reader sees a gap before this token."""
        return bool(_GAP.search(self.gap_before(index)))

    def with_rows(self, rows: Iterable[tuple[str, str, int, int]]) -> "Tokens":
        kinds, texts, starts, ends = map(list, zip(*rows, strict=True))
        words = _words_among(kinds, texts)
        return Tokens(self.text, kinds, texts, starts, ends, self.is_latex, words, set(kinds))

    def rows(self) -> Iterable[tuple[str, str, int, int]]:
        return zip(self.kinds, self.texts, self.starts, self.ends, strict=True)


def tokens_of(text: str, declared: Collection[str] = ()) -> Tokens:
    """A `declared` variable stays a word, even if it is spelled as a keyword is."""
    if len(text) > MAX_CHARACTERS:
        raise Misread(0, f"the text is longer than {MAX_CHARACTERS:,} characters")
    if not text.isascii():
        text = _STYLED.sub(lambda match: normalize("NFKC", match[0])[0], text)
    plain = reworded(_PROSE.sub(_unwrapped, text) if "\\" in text else text)
    pieces = _TOKEN.findall(_INDEX_LAST.sub(r"\2\1", plain) if "_" in text else plain)
    if len(pieces) > 1 and not pieces[-2].strip():  # the end is found twice after a space
        del pieces[-1]
    # A long text is slow mostly for the memory that it takes, so equal tokens are one object.
    token_of, kind_of, words = dict.fromkeys(pieces, ""), {}, []
    for piece in token_of:
        token_of[piece] = token = piece.lstrip()
        if token not in kind_of:
            kind_of[token] = kind = _kind_of(token)
            if kind == "word" or token in declared:
                words.append(token)
    positions = _packed if len(pieces) > _MANY_TOKENS else list
    texts, ends = list(map(token_of.__getitem__, pieces)), positions(accumulate(map(len, pieces)))
    del pieces
    kinds, present = list(map(kind_of.__getitem__, texts)), set(kind_of.values())
    if "skip" in present:
        are_kept = [kind != "skip" for kind in kinds]
        kinds, texts = list(compress(kinds, are_kept)), list(compress(texts, are_kept))
        ends = positions(compress(ends, are_kept))
    starts = positions(map(sub, ends, map(len, texts)))
    if declared and any(kind_of[word] != "word" for word in words):
        for index, token in enumerate(texts):
            if token in declared and not (token in FUNCTIONS and texts[index + 1] == "("):
                kinds[index] = "word"
        words, present = _words_among(kinds, texts), set(kinds)
    if "unknown" in present:
        index = kinds.index("unknown")
        raise Misread(starts[index], _why_unknown(texts[index]))
    is_latex = "\\" in text and bool(_LATEX.search(text))
    tokens = Tokens(text, kinds, texts, starts, ends, is_latex, words, present)
    may_have_conditions = "relation" in present and ")" in present
    return _without_brackets_on_conditions(tokens) if may_have_conditions else tokens


def _packed(positions: Iterable[int]) -> Sequence[int]:
    return array("i", positions)


def _words_among(kinds: list[str], texts: list[str]) -> list[str]:
    return list(dict.fromkeys(compress(texts, map("word".__eq__, kinds))))


def _without_brackets_on_conditions(tokens: Tokens) -> Tokens:
    """`f >= 0 (x > 0)` as `f >= 0 for x > 0`. Equations alone could be the case of equality."""
    kinds, texts = tokens.kinds, tokens.texts
    last = len(kinds) - 2 - (kinds[-2] == ".")
    if texts[last] != ")":
        return tokens
    depth, is_condition = 0, False
    for first in range(last, 0, -1):
        kind = kinds[first]
        if not (depth := depth + (kind == ")") - (kind == "(")):
            break
        is_condition |= kind in ("in", "number set", "adjective", "for")
        is_condition |= kind == "relation" and RELATIONS[texts[first]] != "="
    if depth or not is_condition or texts[first] != "(" or "relation" not in kinds[:first]:
        return tokens
    kinds[first] = "for"
    return tokens.with_rows(row for index, row in enumerate(tokens.rows()) if index != last)


@lru_cache(maxsize=2**12)
def _kind_of(token: str) -> str:
    if kind := _KINDS.get(token):
        return kind
    if not token:
        return "end"
    if token in OTHER_FUNCTIONS or token in _CAUSE_OF:
        return "unknown"
    if token.isascii() and (token.isalnum() or token[0].isdigit()):
        return "number" if token[0].isdigit() else "word"
    return next((k for k, pattern in _PATTERNS.items() if re.fullmatch(pattern, token)), "unknown")


def _unwrapped(match: re.Match[str]) -> str:
    """`\\text{for all}` as its words, in their place. `\\text{cost}` is left to be a name."""
    first = (match[2].replace(",", " , ").split() or ["and"])[0]
    is_index = match.string.endswith(("_", "_{"), 0, match.start())
    is_name = match[1] == "text" and first == match[2] and _kind_of(first) == "word"
    if is_index or is_name or re.fullmatch(_GROUP, first):
        return match[0]
    return f"{match[2]} ".rjust(len(match[0]))


def _why_unknown(token: str) -> str:
    if token in ("sum", "prod") or re.fullmatch(_INDEXED_SUM, token):
        return (
            "a sum or product may be cyclic or symmetric, as Σ_cyc is, but cannot run over an index"
        )
    if token.lstrip("\\") in OTHER_FUNCTIONS:
        return f"the function '{token}' is not supported: only sqrt, cbrt, abs, min and max are"
    if token in _CAUSE_OF:
        return f"'{token}' {_CAUSE_OF[token]}"
    shown = f"'{token:.30}'" if token.isprintable() else repr(token)
    return f"{shown} has no meaning in a formula"


_CAUSES = {
    r"± ∓ \pm \mp": "stands for two formulas: write the one with + and the one with - separately",
    "!": "is a factorial, which is not supported: write out its value",
    "%": "could be a percentage or a remainder: write a fraction",
    "=>": "could be >= or 'implies': write >= or ==>",
    r"or ∨ \lor \vee ∪ \cup": "joins alternatives, which are not supported: take each in turn",
    r"not ¬ \neg \not": "is not supported: write the opposite relation",
    r"... … ⋯ \dots \ldots \cdots": "leaves terms out: write them all",
    r"⌊ ⌈ \lfloor \lceil": "rounds to a whole number, which is not supported",
    r"equality iff \iff ⇔ ⟺": "starts a remark on the claim, and no constraint: leave it out",
    "distinct": "is not read: write a != b for each pair",
    "nan NaN": "is no real number",
}
_CAUSE_OF = {sign: cause for signs, cause in _CAUSES.items() for sign in signs.split()}
