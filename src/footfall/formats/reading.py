"""Tracks from a file or a data frame."""

from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import read_delimited
from footfall.formats.table import tracks_from_table
from footfall.types import Tracks

TRACK_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
MAX_BYTES = 4 << 30


def read_track_file(path: Path, fps: float | None = None) -> tuple[Tracks, list[str]]:
    if path.stat().st_size > MAX_BYTES:
        raise FootfallError(path, f"a track file may hold at most {MAX_BYTES >> 30} GB", "Split it by day")
    if path.suffix.lower() != ".parquet":
        table, first_line = read_delimited(path)
        return tracks_from_table(table, path.name, fps, first_line)
    try:
        table = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError as error:
        raise FootfallError(path, f"it is not readable Parquet ({error})", "Export it again") from None
    return tracks_from_table(table, path.name, fps)


def read_data_frame(frame: Any, name: str, fps: float | None = None) -> tuple[Tracks, list[str]]:
    """From polars or pandas. Columns are copied one by one, as polars' own conversion needs pyarrow."""
    if not isinstance(frame, pl.DataFrame):
        frame = pl.DataFrame([_from_pandas(str(label), column) for label, column in frame.items()])
    return tracks_from_table(frame, name, fps)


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
