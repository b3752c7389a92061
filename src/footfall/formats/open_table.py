"""The table in any file, folder or object, before it is known what its columns mean."""

import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError, is_address
from footfall.formats.delimited import read_delimited
from footfall.formats.file_kinds import kind_of
from footfall.formats.frames import plain
from footfall.formats.limits import MAX_BYTES, check_bytes, check_shape
from footfall.formats.names import Vocabulary
from footfall.formats.raw import RawTable
from footfall.formats.records import read_records


def name_of(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def check_file(path: Path) -> None:
    if is_address(path):
        fix = "Download the recording, or count a live camera with `footfall watch`"
        raise FootfallError(path, "this is a network address, and not a file", fix)
    try:
        with path.open("rb") as file:
            empty = not file.read(1)
    except OSError as error:
        raise FootfallError(path, f"it cannot be opened ({error.strerror})", "Check the path") from None
    if empty:
        raise FootfallError(path, "the file is empty", "Copy or export it again")


def open_table(path: Path, subject: str, vocabulary: Vocabulary, given: Mapping[str, str]) -> RawTable:
    check_file(path)
    check_bytes(subject, path.stat().st_size, MAX_BYTES, "a table")
    match kind_of(path):
        case "text":
            return read_delimited(path, subject, vocabulary, given)
        case "json":
            return read_records(path, subject)
        case "xml":
            return _read_xml(path, subject)
        case "parquet":
            return _read_parquet(path, subject, vocabulary, given)
        case "workbook":
            from footfall.formats.workbook import read_workbook

            return read_workbook(path, subject, vocabulary, given)
    fix = 'Unpack it if it is packed, or save it as "CSV UTF-8", .xlsx or Parquet'
    raise FootfallError(subject, "it is not UTF-8 text, or any other kind of table that footfall reads", fix)


def _read_xml(path: Path, subject: str) -> RawTable:
    from footfall.formats.caviar import from_caviar
    from footfall.formats.cvat import from_cvat
    from footfall.formats.markup import elements

    first = next(rest := elements(path, subject))
    root = (*first.above, first)[0].tag
    if reader := {"annotations": from_cvat, "dataset": from_caviar}.get(root):
        return reader(chain([first], rest), subject)
    fix = 'Export "CVAT for video 1.1", or give a table'
    raise FootfallError(subject, f"it is XML of <{root[:40]}>, and neither CVAT's nor CAVIAR's", fix)


def _read_parquet(path: Path, subject: str, vocabulary: Vocabulary, given: Mapping[str, str]) -> RawTable:
    try:
        table = pl.scan_parquet(path, glob=False)
        schema = table.collect_schema()
        check_shape(subject, table.select(pl.len().cast(pl.Int64)).collect().item(), len(schema))
        found = vocabulary.match(schema.names(), given)
        if not vocabulary.lacks(found) and not given:  # what else it holds, such as embeddings, may be most of it
            table = table.select(pl.nth(schema.names().index(column.name)) for column in found.values())
        return RawTable(plain(table.collect()), subject)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = f"it is not readable Parquet ({str(error).splitlines()[0]})"
        raise FootfallError(subject, cause, "Export it again") from None
