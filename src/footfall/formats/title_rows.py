"""The rows that people put round a table's data: units, totals, and the header over again."""

import re
from dataclasses import replace

import polars as pl

from footfall.formats.names import COPY, PER_SECOND, distinct_names
from footfall.formats.raw import RawTable

HEADER_LINES = 50  # how far down a title may push the header
_UNITS = {*PER_SECOND, "s", "sec", "seconds", "px", "pixel", "pixels", "m", "cm", "mm", "metres", "meters", "-", "#"}
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average):?|```", re.IGNORECASE)


def without_furniture(raw: RawTable) -> RawTable:
    """Rows are taken from the ends, or else blanked, so that the others keep their line numbers."""
    if pl.String not in raw.table.dtypes or raw.table.is_empty():
        return raw
    raw = _without_units(raw)
    table = _without_total(raw.table)
    return replace(raw, table=_without_headers(table) if raw.named else table)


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


def _without_headers(table: pl.DataFrame) -> pl.DataFrame:
    """As files that were joined end to end have them."""
    if table.width < 2 or set(table.dtypes) != {pl.String}:
        return table
    first, second = (column.str.strip_chars(" \ufeff") == column.name.split(COPY)[0] for column in table[:, :2])
    headers = (first & second).fill_null(False)
    return pl.DataFrame([column.set(headers, None) for column in table]) if headers.any() else table
