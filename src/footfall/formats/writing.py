"""Tracks as files that other tools read."""

from pathlib import Path

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.table import tracks_as_table
from footfall.types import Floats, Tracks

LEAST_IN_VIEW = 0.97
WRITTEN_SUFFIXES = (".txt", ".csv", ".parquet")


def check_track_suffix(path: Path) -> None:
    if path.suffix.lower() not in WRITTEN_SUFFIXES:
        raise FootfallError(
            path, "the name does not say which format to write", "End it in .txt (MOT), .csv or .parquet"
        )


def write_tracks(path: Path, tracks: Tracks, frame_times: Floats, size: tuple[int, int]) -> None:
    if path.suffix.lower() == ".txt":
        _mot_table(tracks, frame_times, size).write_csv(path, include_header=False, float_precision=2)
    elif path.suffix.lower() == ".csv":
        tracks_as_table(tracks).write_csv(path, float_precision=3)
    else:
        tracks_as_table(tracks).write_parquet(path)


def _mot_table(tracks: Tracks, frame_times: Floats, size: tuple[int, int]) -> pl.DataFrame:
    """A row for every source frame within each track, whichever frames were analysed.

    Boxes are cut to the picture, and someone who is partly beyond its side is not yet, or no longer, listed.
    """
    assert tracks.boxes is not None
    parts = [np.empty((0, 6))]
    for track in range(len(tracks)):
        time, boxes = tracks.time[tracks.rows(track)], tracks.boxes[tracks.rows(track)]
        frames = np.arange(np.searchsorted(frame_times, time[0] - 1e-6), np.searchsorted(frame_times, time[-1] + 1e-6))
        whole = np.column_stack([np.interp(frame_times[frames], time, side) for side in boxes.T])
        left, top, right, bottom = whole.clip(0, size * 2).T
        rows = np.column_stack([frames + 1, np.full(len(frames), track + 1), left, top, right - left, bottom - top])
        parts.append(rows[(right - left >= LEAST_IN_VIEW * (whole[:, 2] - whole[:, 0])) & (bottom > top)])
    table = pl.DataFrame(np.concatenate(parts), ["frame", "id", "left", "top", "width", "height"], orient="row")
    return table.cast({"frame": pl.Int64, "id": pl.Int64}).sort("frame", "id").with_columns(score=1, x=-1, y=-1, z=-1)
