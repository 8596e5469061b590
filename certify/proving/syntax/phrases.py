"""The wording of a problem in a book, as the grammar's own keywords. Every place stays put."""

import re
from collections.abc import Iterator

from certify.proving.syntax.tree import Misread

_NAME = r"(?:\\[a-z]+|[^\W\d_])[0-9]*(?:_[0-9]|_\{[0-9]+\}|[₀-₉])?"
BETWEEN_NAMES = r"[\s$]*,[\s$]*(?:and[\s$]+)?|[\s$]+and[\s$]+"
_TRIANGLE = re.compile(
    rf"(?<![\w\\])(?P<names>{_NAME}(?:(?:{BETWEEN_NAMES}){_NAME}){{2,3}})[\s$]+(?:(?:be|are)\s+)?"
    r"(?:the\s+)?(?:(?:lengths\s+of\s+(?:the\s+)?)?sides|side[-\s]?lengths)\s+of\s+a\s+triangle\b"
)
_BEFORE_A_HYPOTHESIS = re.compile(
    r"(?:\A[\s,]*|[;:.\n]|(?:[<>=≤≥]|\\[lg]e)[^,]*,|\b(?:let|if|for|all|any|where|with|and|when"
    r"|here|since|because|numbers?|reals|variables?|(?:suppose|assum(?:e|ing)|given)(?: that)?"
    r"|such that))[\s$]*\Z",
    re.IGNORECASE,
)
_NEAR = 200  # characters before a phrase that may show what it is for
_QUALITY = r"(?=(?:real|positive|negative|non-?(?:negative|positive|zero)|integer)s?\b)"
_TASK = r"\b(?:[Pp]rove|[Ss]how)(?:\s+that\b:?|\s*:)"
_SUPPOSING = r"(?:[Ll]et|[Ss]uppose|[Aa]ssume)(?:\s+that)?(?=[\s$])"
_DISPLAY = r"(?:equation|displaymath|align|multline|split|aligned)\*?"
_LABEL = r"\\(?:label|tag)\*?\{[^{}]{0,60}\}"
_NEXT_SENTENCE = re.compile(rf"{_TASK}|\.[\s$]{{1,9}}(?:Then|[Ww]e)\b")
_LETTERS = re.compile("[a-z][a-z]+")
_REWORDINGS = [
    (re.compile(pattern), hints.split(), keyword)
    for pattern, hints, keyword in (
        (rf"\\begin\{{{_DISPLAY}\}}(?:\s*{_LABEL})?", "begin", ""),
        (rf"\\end\{{{_DISPLAY}\}}|{_LABEL}(?=[\s$.]*(?:\\end|\\\]|\Z))", "end label tag", ""),
        (rf"\A{_TASK}", "rove how", ""),
        (rf"[.,]?[\s$]{{0,9}}{_TASK}(?=\s+(?:if|for)\b)", "rove how", ";"),
        (rf"[.,]?[\s$]{{0,9}}(?:{_TASK}|\b(?:Then\s+)?[Ww]e\s+have\b:?)", "rove how have", " :"),
        (r"\.[\s$]{1,9}Then\b:?", "hen", " :"),
        (rf"\A{_SUPPOSING}", "et uppose ssume", "for"),
        (rf"(?:\.|\band)[\s$]{{1,9}}{_SUPPOSING}", "et uppose ssume", ";for"),
        (r"\bstrictly\s+(?=positive|negative)", "strictly", ""),
        (rf"\b(?:be|is|are)\s+(?:(?:an?|two|three|four|five)\s+)?{_QUALITY}", "be is are", "is"),
    )
]


def could_start_a_hypothesis(text: str, position: int) -> bool:
    """Not so the y of `x + y is positive`, of `one of x, y is` or of `show that y is`."""
    return bool(_BEFORE_A_HYPOTHESIS.search(text[max(position - _NEAR, 0) : position]))


def triangles_in(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each `a, b, c are the sides of a triangle`, with the constraints that it stands for."""
    for found in _TRIANGLE.finditer(text) if "triangle" in text else ():
        names = re.split(BETWEEN_NAMES, found["names"])
        if len(set(names)) == len(names) == 3 and could_start_a_hypothesis(text, found.start()):
            a, b, c = names
            yield found, f"{a}<{b}+{c};{b}<{c}+{a};{c}<{a}+{b}"


def reworded(text: str) -> str:
    """`Let x be positive. Prove that x > 0` as `for x is positive: x > 0`."""
    if not (runs := _LETTERS.findall(text)):
        return text
    words = " ".join(set(runs))  # a long formula has few
    task = re.search(_TASK, text) if "rove" in words or "how" in words else None
    if task and (more := _NEXT_SENTENCE.search(text, task.end())):
        raise Misread(more.start(), "this goes on after the claim: give one claim, and no proof")
    parts, done = [], 0
    for found, constraints in triangles_in(text) if "triangle" in words else ():
        if len(constraints) <= len(found[0]):
            parts += [text[done : found.start()], constraints.ljust(len(found[0]))]
            done = found.end()
    text = "".join([*parts, text[done:]])
    for pattern, hints, keyword in _REWORDINGS:
        if any(map(words.__contains__, hints)):
            text = pattern.sub(lambda found: keyword.ljust(len(found[0])), text)  # noqa: B023
    return text
