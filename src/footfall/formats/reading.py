"""Tracks from a file or a data frame."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import read_delimited
from footfall.formats.hints import Hints
from footfall.formats.table import tracks_from_table
from footfall.types import Tracks

TRACK_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
MAX_BYTES = 4 << 30


@dataclass(frozen=True)
class TrackFile:
    name: str
    tracks: Tracks
    notes: list[str]
    clock: datetime | None = None  # of time 0, with its zone, where the times were clock times
    size: tuple[int, int] | None = None  # of the picture, where the file gives it


def holds_tracks(path: Path) -> bool:
    """Whether a file or folder is for `read_tracks`, and not video."""
    return path.suffix.lower() in TRACK_SUFFIXES


def read_tracks(given: Any, hints: Hints) -> TrackFile:
    """From a file or a pandas or polars frame."""
    fps = hints.fps
    if not isinstance(given, str | os.PathLike):
        return TrackFile("tracks", *tracks_from_table(as_polars(given), "the data frame", fps))
    check_file(path := Path(given))
    if path.stat().st_size > MAX_BYTES:
        raise FootfallError(path, f"a track file may hold at most {MAX_BYTES >> 30} GB", "Split it by day")
    if path.suffix.lower() != ".parquet":
        table, first_line = read_delimited(path)
        return TrackFile(name_of(path), *tracks_from_table(table, name_of(path), fps, first_line))
    try:
        table = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise FootfallError(path, f"it is not readable Parquet ({error})", "Export it again") from None
    return TrackFile(name_of(path), *tracks_from_table(table, name_of(path), fps))


def name_of(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def check_file(path: Path) -> None:
    try:
        with path.open("rb") as file:
            empty = not file.read(1)
    except OSError as error:
        raise FootfallError(path, f"it cannot be opened ({error.strerror})", "Check the path") from None
    if empty:
        raise FootfallError(path, "the file is empty", "Copy or export it again")


def as_polars(frame: Any) -> pl.DataFrame:
    """pandas columns are copied one by one, as polars' own conversion needs pyarrow."""
    if isinstance(frame, pl.DataFrame):
        return frame
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise FootfallError(type(frame).__name__, "this is not a table", "Pass a path, or a pandas or polars frame")
    return pl.DataFrame([_from_pandas(str(label), column) for label, column in frame.items()])


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype.kind == "M":
        column = column - column.min()
    values = column.to_numpy()
    if values.dtype.kind == "m":
        return pl.Series(name, column.dt.total_seconds().to_numpy())
    if values.dtype.kind in "iuf":
        return pl.Series(name, values)
    return pl.Series(
        name, [None if blank else str(v) for v, blank in zip(values, column.isna(), strict=True)], pl.String
    )
