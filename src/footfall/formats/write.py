"""Tracks and tables as files that other tools read."""

from pathlib import Path

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.cvat import write_cvat
from footfall.formats.mot import write_mot
from footfall.formats.names import BOX
from footfall.formats.table import tracks_as_table, whole_ids
from footfall.formats.whole_frames import on_frames
from footfall.formats.workbook import write_workbook
from footfall.types import Floats, Tracks

MIN_IN_VIEW = 0.97  # of a box's width
FORMAT_OF_SUFFIX = {
    ".txt": "mot", ".xml": "cvat", ".zip": "cvat", ".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".xlsx": "xlsx",
}  # fmt: skip
IN_FRAMES = ("mot", "cvat")


def check_track_suffix(path: Path) -> str:
    """Return the format that a file's suffix stands for, or raise."""
    if path.suffix.lower() not in FORMAT_OF_SUFFIX:
        fix = "End it in .txt (MOT), .xml or .zip (CVAT), .csv, .tsv, .parquet or .xlsx"
        raise FootfallError(path, "the name does not say which format to write", fix)
    return FORMAT_OF_SUFFIX[path.suffix.lower()]


def write_tracks(path: Path, tracks: Tracks, frame_times: Floats, size: tuple[int, int]) -> None:
    """Write a video's tracks. `frame_times` has the seconds of each of its frames, and `size` is its picture's.

    The formats that count frames get a row for every one, whichever were analysed. There, boxes are cut to the picture,
    and someone who is partly beyond its side is not listed.
    """
    if (form := check_track_suffix(path)) not in IN_FRAMES:
        ids = whole_ids(pl.Series("track_id", tracks.ids, pl.String))
        table = tracks_as_table(tracks).with_columns(ids[tracks.owner])
        rounded = table if form == "parquet" else table.with_columns(pl.col(pl.Float64).round(3))
        write_tables(path, form, {"tracks": rounded})
        return
    numbers = np.interp(tracks.time, frame_times, np.arange(len(frame_times))) if len(tracks) else tracks.time
    frames = on_frames(tracks, numbers, np.inf, path.name)
    if tracks.boxes is not None:
        width = pl.col("right") - pl.col("left")
        cut = [pl.col(side).clip(0, size[number % 2]) for number, side in enumerate(BOX)]
        frames = frames.with_columns(*cut, whole=width)
        frames = frames.filter(width >= MIN_IN_VIEW * pl.col("whole"), pl.col("bottom") > pl.col("top"))
    write_frames(path, form, frames, path.stem, len(frame_times), size)


def write_frames(
    path: Path, form: str, frames: pl.DataFrame, name: str, length: int, size: tuple[int, int] | None
) -> None:
    """Write the rows that `on_frames` returns as "mot" or "cvat", for a video of `length` frames."""
    if form == "mot":
        write_mot(path, frames)
    else:
        write_cvat(path, frames, name, length, size)


def write_tables(path: Path, form: str, tables: dict[str, pl.DataFrame]) -> None:
    """Write tables, by name, as "csv", "tsv", "parquet" or "xlsx". Only a workbook can hold more than one."""
    if form == "xlsx":
        write_workbook(path, tables)
        return
    (table,) = tables.values()
    try:
        if form == "parquet":
            table.write_parquet(path)
        else:
            # A spreadsheet takes a local time for a date only if it has a space and no offset.
            zoned = table.select(pl.selectors.datetime(time_zone="*")).width
            moments = "%Y-%m-%dT%H:%M:%S%.f%:z" if zoned else "%Y-%m-%d %H:%M:%S"
            table.write_csv(path, separator="\t" if form == "tsv" else ",", datetime_format=moments)
    except pl.exceptions.ComputeError as error:  # how polars tells of a full disk
        raise OSError(str(error).splitlines()[0]) from None
