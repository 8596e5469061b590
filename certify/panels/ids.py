"""Node ids, which are text: coding them as indices, ordering them and comparing them loosely."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

NAMES = ("node", "id", "node id", "actor", "actor id", "person id", "pid", "vertex")


def coded(cells: Sequence[str], codes: Mapping[str, int]) -> Indices:
    return np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells))


def positions(labels: Iterable[str]) -> dict[str, int]:
    return {label: i for i, label in enumerate(labels)}


def natural_order(node: str) -> tuple[bool, int, str]:
    """Whole numbers by size, then other ids as text."""
    is_number = node.isdecimal()
    return not is_number, len(node) * is_number, node


def loosely(node: str) -> str:
    """The id without what spreadsheets and typists change: case, leading zeros, a final `.0`."""
    text = " ".join(unicodedata.normalize("NFKC", node).casefold().split())
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text.rstrip(".,;") or text
