"""Clock time beside seconds, and the other columns that say where a row is from."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from footfall.types import Floats, Footage

_QUARTER_MS = 900_000  # no zone changes its offset at any finer time


def camera_columns(footage: Footage) -> dict[str, pl.Expr]:
    return {"camera": pl.lit(footage.camera), "site": pl.lit(footage.site, pl.String)}


def labelled(table: pl.DataFrame, footage: Footage, columns: pl.Schema) -> pl.DataFrame:
    """Return a table with these columns, once it has been given the footage's source, camera, site and clock times.

    `clock_start` is `start` in ISO 8601 with its offset, and so on. It is null where the clock is not known.
    """
    timed = (name for name in ("start", "end", "time") if f"clock_{name}" in columns)
    clocks = {f"clock_{name}": _clock_times(table[name], footage) for name in timed}
    table = table.with_columns(source=pl.lit(footage.name), **camera_columns(footage), **clocks)
    return table[columns.names()].cast(columns)


def _clock_times(seconds: pl.Series, footage: Footage) -> pl.Series:
    if footage.clock is None or seconds.is_empty():
        return pl.repeat(None, len(seconds), dtype=pl.String, eager=True)
    unix_ms = ((seconds + footage.clock.timestamp()) * 1000).round().cast(pl.Int64)
    quarters = unix_ms // _QUARTER_MS
    local = {one: datetime.fromtimestamp(one * _QUARTER_MS / 1000, footage.clock.tzinfo) for one in quarters.unique()}
    lead = {
        quarter: (moment.utcoffset() or timedelta()) // timedelta(milliseconds=1) for quarter, moment in local.items()
    }
    faces = (unix_ms + quarters.replace_strict(lead)).cast(pl.Datetime("ms")).dt.to_string("%Y-%m-%dT%H:%M:%S%.3f")
    return faces + quarters.replace_strict({quarter: moment.isoformat()[19:] for quarter, moment in local.items()})


def face_seconds(seconds: Floats, footage: Footage) -> Floats:
    """Times that are in order, counted from a midnight as the clock's face shows them, and never going back."""
    if footage.clock is None:
        return seconds
    unix = seconds + footage.clock.timestamp()
    quarters, places = np.unique(unix // (_QUARTER_MS / 1000), return_inverse=True)
    moments = (datetime.fromtimestamp(one * _QUARTER_MS / 1000, footage.clock.tzinfo) for one in quarters.tolist())
    leads = np.array([(moment.utcoffset() or timedelta()).total_seconds() for moment in moments])
    return np.maximum.accumulate(unix + leads[places])
