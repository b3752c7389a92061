"""The rows that people put round a table's data: titles, the header, units and totals."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from footfall.formats.names import COPY, PER_SECOND, distinct_names
from footfall.formats.raw import RawTable, TableFile

HEADER_LINES = 50  # how far down a title may push the header
_UNITS = {*PER_SECOND, "s", "sec", "seconds", "px", "pixel", "pixels", "m", "cm", "mm", "metres", "meters", "-", "#"}
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?|```", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[str]], file: TableFile) -> tuple[int, bool]:
    """Return the index of the first row that names every required column, and True; or the nearest row and False."""
    scores = []
    for number, row in enumerate(rows):
        found = file.vocabulary.match(row, file.hints.named_columns)
        complete = not file.vocabulary.missing(found)
        # A title may say "Date" too, but has its value beside it.
        if complete and len(found) > 1 and not any(re.search(r"\d[-/.]\d", cell) for cell in row):
            return number, True
        scores.append((True, 0, 0) if complete else (False, max(len(found), 1), sum(map(bool, row))))
    return scores.index(max(scores)), max(scores)[0]


def only_data_rows(raw: RawTable) -> RawTable:
    """Drop a first row of units and a last row of totals, and blank any repeats of the header.

    The other rows keep their line numbers.
    """
    if pl.String not in raw.table.dtypes or raw.table.is_empty():
        return raw
    raw = _without_units(raw)
    table = _without_total(raw.table)
    if raw.named and table.width > 1 and set(table.dtypes) == {pl.String}:  # files may have been joined end to end
        first, second = (column.str.strip_chars(" \ufeff") == column.name.split(COPY)[0] for column in table[:, :2])
        if (headers := (first & second).fill_null(False)).any():
            table = pl.DataFrame([column.set(headers, None) for column in table])
    return replace(raw, table=table)


def _without_units(raw: RawTable) -> RawTable:
    cells = [str("" if cell is None else cell).strip(" ()[]").lower() for cell in raw.table.row(0)]
    written = list(filter(None, cells))
    if sum(cell in _UNITS for cell in written) <= len(written) / 2 or any(re.search(r"\d", cell) for cell in cells):
        return raw
    table = raw.table[1:]
    units = zip(table.columns, cells, strict=True)
    table.columns = distinct_names([f"{name} ({cell})" if cell in PER_SECOND else name for name, cell in units])
    return replace(raw, table=table, first_line=raw.first_line and raw.first_line + 1)


def _without_total(table: pl.DataFrame) -> pl.DataFrame:
    for back, row in enumerate(reversed(table.tail(HEADER_LINES).rows()), 1):
        if written := [text for cell in row if cell is not None and (text := str(cell).strip())]:
            return table.head(len(table) - back) if _TOTAL.fullmatch(written[0]) else table
    return table
