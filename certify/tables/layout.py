"""Finding the table among the rows of a file: below its titles, and with every row as wide."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

from certify.errors import InputError
from certify.tables.delimited import Row
from certify.tables.numbers import is_number
from certify.tables.table import Table, quoted, simplified

_TOP_ROWS = 100
_TOTALS = ("total", "totals", "grandtotal")


def build_table(rows: Iterator[Row], name: str, separator: str, expected: Collection[str]) -> Table:
    top = list(islice(rows, _TOP_ROWS))
    if not top:
        raise InputError(f"{name}: there is nothing in it")
    start = _first_row(top, separator, {simplified(label) for label in expected})
    header_line, header = top[start]
    lines, body = [], []
    for line, cells in chain(top[start + 1 :], rows):
        lines.append(line)
        body.append(cells)
    has_row_names = separator in ("\t", " ") and _lacks_corner(header, body)
    if has_row_names:
        header = ("", *header)
    if set(map(len, body)) - {len(header)}:
        header = _squared(header, header_line, body, lines, name)
    columns = [list(map(itemgetter(i), body)) for i in range(len(header))]
    kept = [i for i, label in enumerate(header) if label or any(columns[i])]
    table = Table(
        name=name,
        header=[header[i] for i in kept],
        columns=[columns[i] for i in kept],
        lines=lines,
        header_line=header_line,
        named=has_row_names or None,
        separator=separator,
        skipped=start,
    )
    _refuse_totals(table)
    return table


def _first_row(top: Sequence[Row], separator: str, expected: set[str]) -> int:
    """The row that names the expected columns, or else the first that is not a title."""
    widths = Counter(len(cells) for _, cells in reversed(top) if not _is_comment(cells))
    width = widths.most_common(1)[0][0] if widths else 1
    hits = [
        0 if _is_comment(cells) and len(cells) != width else _hits(cells, expected)
        for _, cells in top
    ]
    if max(hits) >= 2:
        return hits.index(max(hits))
    if all(_filled(cells) == 1 for _, cells in top):
        return 0
    for i, (line, cells) in enumerate(top[:-1]):
        if _filled(cells) == 1 or _is_comment(cells):
            continue
        is_prose = separator == " " and not any(map(is_number, cells))
        is_narrow = not any(cells[width - 2 :]) and width > 2
        if len(cells) in (width, width - 1) and not is_narrow and top[i + 1][0] == line + 1:
            return i
        if not (_gap_follows(top, i, width) or (is_prose and len(cells) != width)):
            return i
    return len(top) - 1


def _gap_follows(top: Sequence[Row], start: int, width: int) -> bool:
    """Whether a blank line comes before the next row that fills the table's width."""
    for i in range(start, len(top) - 1):
        if _filled(top[i][1]) >= max(2, width - 1) and len(top[i][1]) in (width, width - 1):
            return False
        if top[i + 1][0] > top[i][0] + 1:
            return True
    return False


def _hits(cells: Sequence[str], expected: set[str]) -> int:
    return len(expected.intersection(map(simplified, cells))) if expected else 0


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0] in ("#", "%") or cells[0].startswith(("# ", "% "))


def _lacks_corner(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """R's write.table gives each row a unique name, and that column no heading."""
    return (
        set(map(len, body)) == {len(header) + 1}
        and any(cells[-1] for cells in body)
        and len({cells[0] for cells in body}) == len(body)
    )


def _squared(
    header: tuple[str, ...],
    header_line: int,
    body: Sequence[tuple[str, ...]],
    lines: Sequence[int],
    name: str,
) -> tuple[str, ...]:
    """The header, once it is clear that rows differ from it only by empty fields at the end."""
    width = min(len(header), *map(len, body))
    if any(header[width:]):
        width = max(i for i, label in enumerate(header) if label) + 1
    for line, cells in zip(lines, body, strict=True):
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} field{'s' * (len(cells) > 1)}, "
                f"starting with {quoted(cells[0])}, where line {header_line} has {width}"
            )
    return header[:width]


def _refuse_totals(table: Table) -> None:
    for cells in table.columns if len(table) > 1 else ():
        if simplified(cells[-1]) in _TOTALS and cells.count(cells[-1]) == 1:
            raise InputError(f"{table.place(-1)}: this looks like a row of totals; delete it")
