"""Read a CSV file of tracks or labels, however a spreadsheet has saved it."""

import csv
from itertools import islice
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.table import BOX, COLUMNS_FIX, column_key

HEADER_LINES = 50  # how far down a title may push the header
NUMERIC = ("time", "frame", "x", "y", *BOX, "start", "end", "stop")
SEPARATORS = ",;\t|"


def read_delimited(path: Path, key: str = "track_id", fix: str = COLUMNS_FIX) -> tuple[pl.DataFrame, int]:
    """The table as text, and the line number of its first row. The header is the row that has `key` in it."""
    above, separator, line_end = _find_header(path, key, fix)
    try:
        table = pl.read_csv(
            path,
            separator=separator,
            skip_lines=above,
            eol_char=line_end,
            infer_schema=False,
            encoding="utf8-lossy",
            glob=False,
        )
    except pl.exceptions.PolarsError as error:
        cause = f"it is not a well-formed table ({str(error).splitlines()[0]})"
        raise FootfallError(path, cause, "Give every row the same columns as the header") from None
    if separator != ",":
        # With another separator, a comma in a number can only be its decimal mark.
        numeric = [name for name in table.columns if column_key(name) in NUMERIC]
        table = table.with_columns(table[name].str.replace(",", ".", literal=True) for name in numeric)
    return table, above + 2


def _find_header(path: Path, key: str, fix: str) -> tuple[int, str, str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(file.read(1 << 16).split("\n"), HEADER_LINES))
    if any("\0" in line for line in lines):
        raise FootfallError(path, "it is not UTF-8 text", 'Save it as "CSV UTF-8"')
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator), [])
            if len(names) > 1 and key in map(column_key, names):
                return number, separator, "\r" if file.newlines == "\r" else "\n"
    raise FootfallError(path, f"no header row names a {key} column (it begins {lines[0][:60]!r})", fix)
