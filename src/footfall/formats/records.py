"""JSON and JSON Lines, with one record for each observation, or records that hold a list of them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import HEAD_CHARACTERS
from footfall.formats.limits import MAX_DEPTH, MAX_MARKUP_BYTES, check_bytes, check_shape, too_deep
from footfall.formats.raw import RawTable, TableFile, read_text

_Row = dict[str, Any]
_SPACE = re.compile(r"\s*")
_DEEP = re.compile(rf'(?:\[\s*|\{{\s*"[^"]*"\s*:\s*){{{MAX_DEPTH + 1}}}')
_OF_A_FRAME = re.compile(r"^(frame|time|t$|ts$|date)", re.IGNORECASE)
_FIX = 'Write a list of records, or one a line, such as {"track_id": 1, "time": 0.5, "x": 120, "y": 340}'


def read_records(file: TableFile) -> RawTable:
    """Read a JSON or JSON Lines file as a table."""
    check_bytes(file.subject, file.path.stat().st_size, MAX_MARKUP_BYTES, "a JSON file")
    if _DEEP.search(read_text(file.path, HEAD_CHARACTERS)):  # before all of it is read
        raise too_deep(file.subject)
    return replace(from_records(_values(read_text(file.path), file.subject), file.subject), path=file.path)


def from_records(values: Iterable[Any], subject: object) -> RawTable:
    """Flatten records, which may be nested in lists and in each other, into a table."""
    columns, count = dict[str, list[Any]](), 0
    for value in values:
        for row in _rows(value, {}, 1, subject):
            for name, cell in row.items():
                if (column := columns.get(name)) is None:
                    column = columns[name] = []
                    check_shape(subject, count, len(columns))
                if len(column) < count:
                    column += [None] * (count - len(column))
                column.append(cell)
            count += 1
    if not columns:
        raise FootfallError(subject, "it holds no records", _FIX)
    check_shape(subject, count, len(columns))
    return RawTable(pl.DataFrame([_series(name, cells, count) for name, cells in columns.items()]), subject)


def _values(text: str, subject: object) -> Iterator[Any]:
    """Yield each top-level JSON value. Whole numbers stay text, as an id may be too long for any number."""
    decoder, place = json.JSONDecoder(parse_int=str), 0
    try:
        while (place := _SPACE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
            value, place = decoder.raw_decode(text, place)
            yield value
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg})"
        raise FootfallError(subject, cause, _FIX) from None
    except RecursionError:
        raise too_deep(subject) from None


def _rows(value: Any, shared: _Row, depth: int, subject: object) -> Iterator[_Row]:
    """Yield flat rows. The records in a list inherit the fields round it, such as a frame's number or a track's id."""
    if depth > MAX_DEPTH:
        raise too_deep(subject)
    if isinstance(value, list | tuple):
        for item in value:
            yield from _rows(item, shared, depth + 1, subject)
    elif isinstance(value, dict):
        lists: list[list[Any]] = []
        fields = _fields(value, dict(shared), lists, depth, subject)
        if any(lists) and not {"x", "bbox", "box", "x1", "x_min", "left"} & fields.keys():
            yield from _rows(max(lists, key=len), fields, depth + 1, subject)
        # A frame in which nobody was seen shows that the tracker ran. Any other record with an empty list is no row.
        elif not lists or len(fields) > 3 or any(map(_OF_A_FRAME.search, map(str, fields))):
            yield fields


def _fields(record: _Row, fields: _Row, lists: list[list[Any]], depth: int, subject: object) -> _Row:
    """Add the values of a record and of those nested in it to `fields`, and its lists of records to `lists`."""
    if depth > MAX_DEPTH:
        raise too_deep(subject)
    for name, cell in record.items():
        if isinstance(cell, dict):
            inner = _fields(cell, {}, lists, depth + 1, subject)
            fields |= {f"{name}_{key}" if key in record or key in fields else key: one for key, one in inner.items()}
        elif not isinstance(cell, list):
            fields[name] = cell
        elif cell and not any(isinstance(item, dict | list) for item in cell):
            fields[name] = " ".join(map(str, cell[:5]))
        else:
            lists.append(cell)
    return fields


def _series(name: str, cells: list[Any], count: int) -> pl.Series:
    cells += [None] * (count - len(cells))
    if set(map(type, cells)) <= {float, type(None)}:
        return pl.Series(_encodable(str(name)), cells, pl.Float64)
    texts = [None if cell is None else _encodable(str(cell)) for cell in cells]
    return pl.Series(_encodable(str(name)), texts, pl.String)


def _encodable(text: str) -> str:
    """Escape half of a surrogate pair, which JSON can spell and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
