"""From a path, a data frame or an array to a table of text."""

import datetime
import io
import os
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from certify.errors import InputError
from certify.files import PathLike, read_bytes, read_text
from certify.tables.delimited import Row, split_text
from certify.tables.layout import build_table
from certify.tables.spreadsheet import unescaped
from certify.tables.table import Table, listing, numbered

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

TableSource: TypeAlias = (
    "PathLike | pd.DataFrame | NDArray[Any] | Sequence[Any] | Mapping[Any, Any]"
)

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNREADABLE = (".rds", ".rda", ".rdata", ".sav", ".sas7bdat", ".parquet", ".gz", ".zip", ".json")


def load_table(
    source: TableSource,
    *,
    expected: Collection[str] = (),
    sheet: str | None = None,
    what: str = "table",
    value_labels: bool = True,
) -> Table:
    """Read a table. Its first line is taken for the header; see `Table.headerless`.

    `expected` column names help to find the header below a title. `what` names a source that is
    not a file in messages. `value_labels` reads Stata's labels in place of their codes.
    """
    if not isinstance(source, str | os.PathLike):
        return _from_object(source, f"the {what}")
    name, suffix = os.fspath(source), Path(source).suffix.lower()
    if suffix in _WORKBOOKS:
        return build_table(_workbook_rows(name, sheet), name, "", expected)
    if sheet is not None:
        raise InputError(f"{name}: a sheet was named, but this is not a workbook")
    if suffix == ".dta":
        return _from_stata(name, value_labels)
    if suffix in _UNREADABLE:
        raise InputError(f"{name}: {suffix} files are not read; save it as CSV, Excel or Stata")
    text = read_text(name)
    separator, rows = split_text(text, name)
    table = build_table(rows, name, separator, expected)
    if "'" not in text and "=" not in text:
        return table
    columns = [list(map(unescaped, cells)) for cells in table.columns]
    return replace(table, header=list(map(unescaped, table.header)), columns=columns)


def cell_text(value: object) -> str:
    """A typed cell as a person would write it: 3.0 is `3`, and midnight is just the date."""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if value is None or isinstance(value, str):
        return (value or "").strip()
    text = str(value)
    return "" if text == "nan" else text.removesuffix(".0")


def _workbook_rows(name: str, sheet: str | None) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(name)))
        filled = [
            about.name
            for about in book.sheets_metadata
            if about.name == sheet or about.visible == SheetVisibleEnum.Visible
            if book.get_sheet_by_name(about.name).height
        ]
        chosen = [title for title in filled if sheet is None or title.lower() == sheet.lower()]
        if len(chosen) != 1 and filled:
            raise InputError(f"{name}: name the sheet to read, one of {listing(filled)}")
        rows = book.get_sheet_by_name(chosen[0]).to_python(skip_empty_area=False) if chosen else []
    except CalamineError as error:
        raise InputError(f"{name}: this is not a readable workbook ({error})") from None
    texts = (tuple(map(cell_text, row)) for row in rows)
    return ((line, cells) for line, cells in enumerate(texts, 1) if any(cells))


def _from_stata(name: str, value_labels: bool) -> Table:
    import pandas as pd

    content = io.BytesIO(read_bytes(name))
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(content, convert_categoricals=value_labels)
    except Exception as error:  # a damaged file fails in pandas with almost any exception
        reason = " ".join(str(error).split())
        raise InputError(f"{name}: this is not a readable Stata file ({reason})") from None
    return replace(_from_frame(frame, name), row_names=None)


def _from_object(source: Any, name: str) -> Table:
    import numpy as np
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name)
    if isinstance(source, pd.Series):
        return _from_frame(source.to_frame("value" if source.name is None else source.name), name)
    if not isinstance(source, np.ndarray | list | tuple | Mapping):
        raise InputError(f"{name} must be a path or a data frame, not {type(source).__name__}")
    try:
        frame = pd.DataFrame(source, dtype=None if isinstance(source, np.ndarray) else object)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name}: this is not a table ({error})") from None
    return _from_frame(frame, name)


def _from_frame(frame: "pd.DataFrame", name: str) -> Table:
    import pandas as pd

    named = not isinstance(frame.columns, pd.RangeIndex)
    header = [
        cell_text(label) if not isinstance(label, tuple) else " ".join(map(cell_text, label))
        for label in frame.columns
    ]
    columns = [_column_text(cells, name) for _, cells in frame.items()]
    row_names = None
    for level, label in reversed(list(enumerate(frame.index.names))):
        cells = _column_text(frame.index.get_level_values(level), name)
        if label is None:
            row_names = cells
        elif cell_text(label) not in header:
            header, columns, named = [cell_text(label), *header], [cells, *columns], True
    if not columns:
        raise InputError(f"{name}: there is nothing in it")
    return Table(
        name=name,
        header=header if named else numbered(len(header)),
        columns=columns,
        lines=range(1, len(frame) + 1),
        named=named,
        row_names=row_names,
    )


def _column_text(cells: "pd.Series[Any] | pd.Index[Any]", name: str) -> list[str]:
    import numpy as np

    try:
        codes, distinct = cells.factorize()
    except TypeError:
        raise InputError(f"{name}: column {cells.name!r} holds lists or the like") from None
    # Through NumPy, a 32-bit 0.1 keeps its short spelling.
    values = np.asarray(distinct) if distinct.dtype.kind == "f" else distinct
    texts = [*map(cell_text, values), ""]
    return [texts[code] for code in codes.tolist()]
