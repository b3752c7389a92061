"""Tracks from a file, a folder, a data frame, an array or another tracker's detections."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError
from footfall.formats.bare import with_meaning
from footfall.formats.collector import Collector, from_detections, gathered, is_detections
from footfall.formats.file_kinds import holds_tracks, kind_of, tracks_in
from footfall.formats.frames import from_memory
from footfall.formats.hints import Hints
from footfall.formats.names import TRACKS
from footfall.formats.open_table import check_file, name_of, open_table
from footfall.formats.raw import RawTable
from footfall.formats.table import TrackFile, tracks_from_table
from footfall.formats.yolo import read_label_folder

__all__ = ["TrackFile", "check_file", "holds_tracks", "name_of", "read_tracks"]


def read_tracks(given: Any, hints: Hints) -> TrackFile:
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        return tracks_from_table(_at_path(path, name_of(path.resolve() if path.is_dir() else path), hints), hints)
    if isinstance(given, list | tuple | Iterator):
        given = gathered(given)
    if isinstance(given, Collector) or is_detections(given):
        return tracks_from_table(from_detections(given), hints)
    return replace(tracks_from_table(with_meaning(from_memory(given, "the data frame"), hints), hints), name="tracks")


def _at_path(path: Path, name: str, hints: Hints) -> RawTable:
    try:
        if path.is_dir():
            if (inside := tracks_in(path)) is None:
                fix = "Name one track file, a MOT sequence's gt folder or a folder of Ultralytics labels"
                raise FootfallError(name, "it does not hold one set of tracks", fix)
            return read_label_folder(inside, name, hints) if inside.is_dir() else _at_path(inside, name, hints)
        check_file(path)
        if kind_of(path) != "zip":
            return with_meaning(open_table(path, name, TRACKS, hints.columns), hints, path)
        from footfall.formats.archive import unpacked

        with unpacked(path, name) as inside:
            if inside.is_file() and (not inside.stat().st_size or kind_of(inside) in ("zip", "workbook")):
                raise FootfallError(name, "what it holds is empty, or is packed again", "Give the track file itself")
            return _at_path(inside, name, hints)
    except OSError as error:
        raise FootfallError(error.filename or name, f"it cannot be read ({error.strerror})", "Check the path") from None
