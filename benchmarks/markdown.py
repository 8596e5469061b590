"""Markdown tables: the first column names the row, and the others are set to the right."""

from collections.abc import Iterable, Sequence


def table_row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table(header: Sequence[str], rows: Iterable[Iterable[object]] = ()) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(map(table_row, [header, rule, *rows]))
