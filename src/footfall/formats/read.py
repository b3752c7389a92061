"""Where reading starts: `read_table` for any table, and `read_tracks` for tracks."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError
from footfall.formats.archive import is_archive, unpacked
from footfall.formats.collector import Collector, collect_frames, from_detections, is_detections
from footfall.formats.frames import from_memory
from footfall.formats.headerless import with_stated_fps
from footfall.formats.hints import Hints
from footfall.formats.limits import MAX_BYTES, check_bytes
from footfall.formats.names import TRACKS
from footfall.formats.raw import RawTable, TableFile, check_file
from footfall.formats.registry import BY_COLUMN_LAYOUT, holds_tracks, reader_for, tracks_in
from footfall.formats.table import TrackFile, tracks_from_table
from footfall.formats.yolo import read_label_folder

__all__ = ["TrackFile", "check_file", "holds_tracks", "name_of", "read_table", "read_tracks"]


def name_of(path: Path) -> str:
    """Return a file's name as valid Unicode, whatever bytes it is made of."""
    return os.fsencode(path.name).decode(errors="replace")


def read_table(file: TableFile) -> RawTable:
    """Read the table in a file of any format, be it of tracks, labels, detections or sales."""
    check_file(file.path)
    check_bytes(file.subject, file.path.stat().st_size, MAX_BYTES, "a table")
    if (reader := reader_for(file.path)) is None or is_archive(file.path):
        fix = 'Unpack it if it is packed, or save it as "CSV UTF-8", .xlsx or Parquet'
        raise FootfallError(file.subject, "it is not UTF-8 text, or any other kind of table that footfall reads", fix)
    return reader(file)


def read_tracks(given: Any, hints: Hints) -> TrackFile:
    """Read tracks from a file, a folder, a data frame, an array, a `Collector` or a sequence of frames' detections."""
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        file = TableFile(path, name_of(path.resolve() if path.is_dir() else path), TRACKS, hints)
        try:
            return tracks_from_table(_read_path(file), hints)
        except OSError as error:
            cause = f"it cannot be read ({error.strerror})"
            raise FootfallError(error.filename or file.subject, cause, "Check the path") from None
    if isinstance(given, list | tuple | Iterator):
        given = collect_frames(given)
    if isinstance(given, Collector) or is_detections(given):
        return tracks_from_table(from_detections(given), hints)
    return replace(tracks_from_table(_with_layout(from_memory(given, "the data frame"), hints), hints), name="tracks")


def _read_path(file: TableFile) -> RawTable:
    """Read a track file, or the one that a folder or a zip holds."""
    if file.path.is_dir():
        if (inside := tracks_in(file.path)) is None:
            fix = "Name one track file, a MOT sequence's gt folder or a folder of Ultralytics labels"
            raise FootfallError(file.subject, "it does not hold one set of tracks", fix)
        return (read_label_folder if inside.is_dir() else _read_path)(replace(file, path=inside))
    check_file(file.path)
    if reader_for(file.path) and is_archive(file.path):
        with unpacked(file.path, file.subject) as inside:
            return _read_path(replace(file, path=inside))
    return _with_layout(read_table(file), file.hints)


def _with_layout(raw: RawTable, hints: Hints) -> RawTable:
    """Name the columns of a table that is in a known order, unless the user has given an order."""
    raw = with_stated_fps(raw)
    if hints.columns != hints.named_columns:
        return raw
    return next(filter(None, (layout(raw) for layout in BY_COLUMN_LAYOUT)), raw)
