"""CSV, TSV and other delimited text. This finds the separator and the header, and polars parses the rows."""

import csv
import re
from contextlib import suppress
from typing import Any, NamedTuple

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.limits import MAX_COLUMNS, check_shape
from footfall.formats.names import by_place, distinct_names
from footfall.formats.numbers import grouped_pattern
from footfall.formats.raw import RawTable, TableFile, read_text
from footfall.formats.title_rows import HEADER_LINES, find_header, only_data_rows

HEAD_CHARACTERS = 1 << 16
SEPARATORS = ";\t,| "  # the last stands for any run of spaces and tabs
MIN_HEADERLESS_COLUMNS = 4
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?|nan|", re.IGNORECASE)
_WHOLE = re.compile(r"0|-?[1-9]\d{0,8}")
_TEXT_ROLES = ("label", "date", "source", "actor", "media", "observation")
_RAGGED_FIX = "Give every row the same columns as the header"
_OPTIONS: dict[str, Any] = {"encoding": "utf8-lossy", "glob": False, "raise_if_empty": False, "has_header": False}
_Schema = dict[str, type[pl.DataType]]


class _Layout(NamedTuple):
    separator: str
    header: list[str] | None
    first: int  # the line of the first row of data, from 0


def read_delimited(file: TableFile) -> RawTable:
    """Read the table in a text file. One whose header lacks a required column comes back with no rows."""
    head = read_text(file.path, HEAD_CHARACTERS)
    if head.count("\0") > len(head) / 8:
        raise FootfallError(file.subject, "it is not UTF-8 text", 'Save it as "CSV UTF-8"')
    lines = head.split("\n")
    if len(head) == HEAD_CHARACTERS and len(lines.pop()) > HEAD_CHARACTERS / 2:
        cause = f"it has a line of over {HEAD_CHARACTERS // 2:,} characters"
        raise FootfallError(file.subject, cause, file.vocabulary.fix)
    separator, header, first = _find_layout(lines, file)
    sample = [_cells(line, separator) for line in lines[first : first + HEADER_LINES]]
    names = header or []
    width = max(len(names), *map(len, sample), 1)
    check_shape(file.subject, file.path.stat().st_size * len(lines) // max(len(head), 1), width)
    if header is not None and file.hints.columns == file.hints.named_columns and not file.has_columns(header):
        return RawTable(pl.DataFrame(schema=dict.fromkeys(distinct_names(header), pl.String)), file.subject)
    names = distinct_names([*names, *map(by_place, range(len(names), width))])
    table = _read_rows(file, separator, first, _schema(names, sample, separator, file))
    if header and separator == "," and width > len(header):  # a decimal comma may have split a number
        surplus = table[:, len(header) :].select(pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != ""))
        if len(rows := surplus.to_series().arg_true()):
            cause = f"line {rows[0] + first + 1} has more values than the header has names"
            raise FootfallError(file.subject, cause, _RAGGED_FIX)
    preamble, mark = "\n".join(lines[:first]), "," if separator == ";" else None
    return only_data_rows(RawTable(table, file.subject, first + 1, header is not None, preamble, mark, path=file.path))


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [] if line.startswith("#") else [cell.strip('"') for cell in line.split()]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _find_layout(lines: list[str], file: TableFile) -> _Layout:
    """Split the first lines by each separator in turn, and look for a header or else for rows of bare numbers."""
    splits = [
        (number, separator, _cells(line.lstrip("#%"), separator)[: MAX_COLUMNS + 1])
        for number, line in enumerate(lines[:HEADER_LINES])
        for separator in (",; " if line.startswith("#") and "/" in line else SEPARATORS)
    ]
    headers = sorted(splits, key=lambda split: split[1] == " ")  # spaces come last, as any title has them
    best, complete = find_header([cells for *_, cells in headers], file)
    header, separator, names = headers[best]
    if numeric := next((split for split in splits if _is_numeric_row(lines, *split)), None):
        first, row_separator, cells = numeric
        if not complete:  # the line above may still be a header, of names that are not known
            header = max((number for number in range(first) if lines[number].strip(SEPARATORS)), default=-1)
            separator, names = row_separator, _cells(lines[header], row_separator)
            if header < 0 or lines[header].startswith("#") or sum(map(bool, names)) < max(len(cells) / 2, 3):
                return _Layout(separator, None, first)
        between = [line for line in lines[header:first] if not line.startswith("#")]
        no_data_between = not any(re.search(r"\d[\s,;]+\d", line) for line in between)
        if complete and lines[header].startswith("#") and first > header and no_data_between:
            return _Layout(row_separator, names, first)  # a header in a comment has its own spacing
    first = header + 1
    while first < len(lines) and _is_blank_or_comment(lines[first], separator, len(names)):
        first += 1
    return _Layout(separator, names, first)


def _is_blank_or_comment(line: str, separator: str, width: int) -> bool:
    return not line.strip() or (line.startswith("#") and len(_cells(line, separator)) < width)


def _is_numeric_row(lines: list[str], number: int, separator: str, cells: list[str]) -> bool:
    """Return whether a line is a row of numbers. It may have a few other cells if the next row is as long."""
    written = list(filter(None, cells))
    if len(written) < MIN_HEADERLESS_COLUMNS or lines[number].startswith("#"):
        return False
    others = sum(not _NUMBER.fullmatch(cell) for cell in written)
    following = _cells("".join(lines[number + 1 : number + 2]), separator)
    return not others or (others <= (len(written) - 3) / 2 and len(following) == len(cells))


def _schema(names: list[str], sample: list[list[str]], separator: str, file: TableFile) -> _Schema:
    """Choose numeric types for the columns that begin with plain numbers, which is several times as fast as text."""
    schema: _Schema = dict.fromkeys(names, pl.String)
    # Where the decimal mark may be a comma, 1.234 may be over a thousand, which only the text can show.
    commas = any("," in cell and _NUMBER.fullmatch(cell) for row in sample for cell in row)
    thousands = separator == ";" and any(re.match(grouped_pattern("."), cell) for row in sample for cell in row)
    if file.vocabulary.as_text or commas or thousands:
        return schema
    roles = {column.name: role for role, column in file.match(names).items()}
    for place, name in enumerate(names):
        cells = [row[place] for row in sample if place < len(row) and row[place]]
        is_id = roles.get(name) in ("track_id", "class", "class_id")
        if cells and roles.get(name) not in _TEXT_ROLES and all(map((_WHOLE if is_id else _NUMBER).fullmatch, cells)):
            schema[name] = pl.Int32 if is_id else pl.Float64
    return schema


def _read_rows(file: TableFile, separator: str, first: int, schema: _Schema) -> pl.DataFrame:
    """Parse the file as it is where polars can, and else tidy its text and read every column as text."""
    with file.path.open("rb") as opened:
        old_mac = re.search(rb"\r[^\n]", opened.read(HEAD_CHARACTERS))
    if separator != " " and not old_mac:
        with suppress(pl.exceptions.PolarsError):  # some cell is not a plain number
            return pl.read_csv(file.path, separator=separator, skip_lines=first, schema=schema, **_OPTIONS)
    rows = "".join(read_text(file.path).split("\n", first)[first:])
    if separator == " ":
        rows, separator = "\n".join("\t".join(_cells(line, " ")) for line in rows.split("\n")), "\t"
    rows = re.sub(f'(?<={re.escape(separator)}) +(?=")', "", rows) if ' "' in rows else rows
    text = separator * (len(schema) - 1) + "\n" + rows  # polars takes the width from the first row
    try:
        return pl.read_csv(text.encode(), separator=separator, schema=dict.fromkeys(schema, pl.String), **_OPTIONS)[1:]
    except pl.exceptions.PolarsError as error:
        cause = f"it is not a well-formed table ({str(error).splitlines()[0]})"
        raise FootfallError(file.subject, cause, _RAGGED_FIX) from None
