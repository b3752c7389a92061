"""Read a table from text, however a spreadsheet or a script has saved it."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.limits import MAX_COLUMNS, check_shape
from footfall.formats.names import Vocabulary, by_place, distinct_names
from footfall.formats.numbers import grouped
from footfall.formats.raw import RawTable
from footfall.formats.title_rows import HEADER_LINES, without_furniture

HEAD_CHARACTERS = 1 << 16
SEPARATORS = ";\t,| "  # the last stands for any run of spaces and tabs
MIN_BARE_COLUMNS = 4
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?|nan|", re.IGNORECASE)
_WHOLE = re.compile(r"0|-?[1-9]\d{0,8}")
_TEXT_PARTS = ("label", "date", "source", "actor", "media", "observation")
_RAGGED_FIX = "Give every row the same columns as the header"


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str] | None
    first: int  # the line of its first row, from 0


def read_text(path: Path, characters: int = -1) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(characters)


def read_delimited(path: Path, subject: object, vocabulary: Vocabulary, given: Mapping[str, str]) -> RawTable:
    head = read_text(path, HEAD_CHARACTERS)
    if head.count("\0") > len(head) / 8:
        raise FootfallError(subject, "it is not UTF-8 text", 'Save it as "CSV UTF-8"')
    lines = head.split("\n")
    if len(head) == HEAD_CHARACTERS and len(lines.pop()) > HEAD_CHARACTERS / 2:
        raise FootfallError(subject, f"it has a line of over {HEAD_CHARACTERS // 2:,} characters", vocabulary.fix)
    layout = _find_layout(lines, vocabulary, given)
    sample = [_cells(line, layout.separator) for line in lines[layout.first : layout.first + HEADER_LINES]]
    names = layout.names or []
    width = max(len(names), *map(len, sample), 1)
    check_shape(subject, path.stat().st_size * len(lines) // max(len(head), 1), width)
    if layout.names is not None and not any(theirs.startswith("#") for theirs in given.values()):
        found = vocabulary.match(names, given)
        if vocabulary.lacks(found):  # no need to read any more before saying so
            return RawTable(pl.DataFrame(schema=dict.fromkeys(distinct_names(names), pl.String)), subject)
    names = distinct_names([*names, *map(by_place, range(len(names), width))])
    kinds = _kinds(names, sample, layout.separator, vocabulary, given)
    table = _read_rows(path, subject, layout, dict(zip(names, kinds, strict=True)))
    if layout.names and layout.separator == ",":
        surplus = table[:, len(layout.names) :].select(pl.all().cast(pl.String).str.strip_chars() != "")
        if surplus.width and len(rows := surplus.select(pl.any_horizontal(pl.all())).to_series().arg_true()):
            cause = f"line {rows[0] + layout.first + 1} has more values than the header has names"
            raise FootfallError(subject, cause, _RAGGED_FIX)
    preamble, mark = "\n".join(lines[: layout.first]), "," if layout.separator == ";" else None
    return without_furniture(RawTable(table, subject, layout.first + 1, layout.names is not None, preamble, mark))


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [] if line.startswith("#") else [cell.strip('"') for cell in line.split()]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _find_layout(lines: list[str], vocabulary: Vocabulary, given: Mapping[str, str]) -> _Layout:
    """The first line that names the columns; or else rows of bare numbers, unless a header stands above them."""
    candidates = [
        (number, separator, _cells(line.lstrip("#%"), separator)[: MAX_COLUMNS + 1])
        for number, line in enumerate(lines[:HEADER_LINES])
        for separator in (",; " if line.startswith("#") and "/" in line else SEPARATORS)
    ]
    headers = sorted(candidates, key=lambda row: row[1] == " ")  # any title's words are separated by spaces
    best, complete = vocabulary.header_among([cells for *_, cells in headers], given)
    header, separator, names = headers[best]
    row = next((row for row in candidates if _is_of_numbers(lines, *row)), None)
    if row and complete and lines[header].startswith("#") and row[0] > header:
        if not any(re.search(r"\d[\s,;]+\d", line) for line in lines[header : row[0]] if not line.startswith("#")):
            return _Layout(row[1], names, row[0])  # a comment has its own spacing
    elif row and not complete:
        first, separator, cells = row
        header = max((number for number in range(first) if lines[number].strip(SEPARATORS)), default=-1)
        names = _cells(lines[header], separator)
        if header < 0 or lines[header].startswith("#") or sum(map(bool, names)) < max(len(cells) / 2, 3):
            return _Layout(separator, None, first)
    first = header + 1
    while first < len(lines) and _is_aside(lines[first], separator, len(names)):
        first += 1
    return _Layout(separator, names, first)


def _is_aside(line: str, separator: str, width: int) -> bool:
    return not line.strip() or (line.startswith("#") and len(_cells(line, separator)) < width)


def _is_of_numbers(lines: list[str], number: int, separator: str, cells: list[str]) -> bool:
    """One bad cell does not make a row a title, so long as the next row is as long."""
    written = list(filter(None, cells))
    if len(written) < MIN_BARE_COLUMNS or lines[number].startswith("#"):
        return False
    others = sum(not _NUMBER.fullmatch(cell) for cell in written)
    return not others or (
        others <= (len(written) - 3) / 2
        and len(_cells("".join(lines[number + 1 : number + 2]), separator)) == len(cells)
    )


def _kinds(
    names: list[str], sample: list[list[str]], separator: str, vocabulary: Vocabulary, given: Mapping[str, str]
) -> list[type[pl.DataType]]:
    """Columns that begin with plain numbers are tried as numbers, which is several times as fast as text."""
    parts = {column.name: part for part, column in vocabulary.match(names, given).items()}
    kinds: list[type[pl.DataType]] = []
    for place, name in enumerate(names):
        cells = [row[place] for row in sample if place < len(row) and row[place]]
        if parts.get(name) in ("track_id", "class", "class_id"):
            kinds.append(pl.Int32 if cells and all(map(_WHOLE.fullmatch, cells)) else pl.String)
        else:
            plain = cells and all(_NUMBER.fullmatch(cell) and "," not in cell for cell in cells)
            kinds.append(pl.Float64 if plain and parts.get(name) not in _TEXT_PARTS else pl.String)
    # Beside a decimal comma, 1.234 may be a thousand and more, which only the text can show.
    commas = any("," in cell and _NUMBER.fullmatch(cell) for row in sample for cell in row)
    dotted = [cell for row in sample for cell in row if "." in cell and _NUMBER.fullmatch(cell)]
    thousands = separator == ";" and dotted and all(re.fullmatch(grouped("."), cell) for cell in dotted)
    return [pl.String] * len(names) if commas or thousands or vocabulary.as_text else kinds


def _read_rows(path: Path, subject: object, layout: _Layout, schema: dict[str, type[pl.DataType]]) -> pl.DataFrame:
    def parse(source: Path | bytes, skipped: int, kinds: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
        separator = "\t" if layout.separator == " " else layout.separator
        options = {"encoding": "utf8-lossy", "glob": False, "raise_if_empty": False, "has_header": False}
        return pl.read_csv(source, separator=separator, skip_lines=skipped, schema=kinds, **options)  # type: ignore[arg-type]

    with path.open("rb") as file:
        old_mac = re.search(rb"\r[^\n]", file.read(HEAD_CHARACTERS))
    if layout.separator != " " and not old_mac:
        try:
            return parse(path, layout.first, schema)
        except pl.exceptions.PolarsError:
            pass  # some cell is not a plain number, and is dealt with as text
    rows = "".join(read_text(path).split("\n", layout.first)[layout.first :])
    if layout.separator == " ":
        rows = "\n".join("\t".join(_cells(line, " ")) for line in rows.split("\n"))
    rows = re.sub(f'(?<={re.escape(layout.separator)}) +(?=")', "", rows) if ' "' in rows else rows
    ruler = ("\t" if layout.separator == " " else layout.separator) * (len(schema) - 1) + "\n"  # fixes the width
    try:
        return parse((ruler + rows).encode(), 0, dict.fromkeys(schema, pl.String))[1:]
    except pl.exceptions.PolarsError as error:
        raise FootfallError(
            subject, f"it is not a well-formed table ({str(error).splitlines()[0]})", _RAGGED_FIX
        ) from None
