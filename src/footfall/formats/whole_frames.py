"""Tracks on whole frames, for the formats that count in them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import BOX
from footfall.formats.table import tracks_as_table, whole_ids
from footfall.types import Floats, Tracks

MAX_FILLED_ROWS = 10_000_000


def on_frames(tracks: Tracks, frames: Floats, longest_gap: float, subject: object) -> pl.DataFrame:
    """Return a row for each track on each whole frame, from 0.

    `frames` is each row's frame, which may be fractional. Gaps of up to `longest_gap` frames are interpolated.
    `number` is a track's id where all are whole numbers, and else counts from 1.
    """
    table = tracks_as_table(tracks).with_columns(frame=pl.Series(np.rint(frames), dtype=pl.Float64))
    ids = whole_ids(pl.Series(tracks.ids, dtype=pl.String))
    numbers = ids if ids.dtype.is_integer() and (ids >= 0).all() else pl.Series(np.arange(1, len(ids) + 1))
    table = table.with_columns(number=numbers.gather(tracks.owner))
    table = table.unique(["number", "frame"], keep="first", maintain_order=True)
    step = pl.col("frame").diff().shift(-1).over("number")
    table = table.with_columns(steps=pl.when(step <= longest_gap).then(step).otherwise(1))
    moving = [name for name in ("frame", "x", "y", *BOX) if name in table]
    return filled_in(table, moving, subject).with_columns(pl.col("frame").round().cast(pl.Int64))


def filled_in(table: pl.DataFrame, moving: Sequence[str], subject: object) -> pl.DataFrame:
    """Repeat each row `steps` times, and interpolate the `moving` columns towards the next row's."""
    if table["steps"].sum() - len(table) > MAX_FILLED_ROWS:
        cause = f"over {MAX_FILLED_ROWS:,} rows would have to be filled in between its frames"
        raise FootfallError(subject, cause, "Check its frame numbers and the frame rate, or split it")
    steps = table["steps"].cast(pl.Int64).to_numpy()
    rows = np.repeat(np.arange(len(table)), steps)
    share = pl.Series((np.arange(len(rows)) - (np.cumsum(steps) - steps)[rows]) / steps[rows])
    changes = [table[name].diff().shift(-1).fill_null(0).gather(rows) * share for name in moving]
    return table[rows].with_columns(pl.col(name) + change for name, change in zip(moving, changes, strict=True))
