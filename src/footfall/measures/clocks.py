"""Clock time beside seconds, and the other columns that say where a row is from."""

from datetime import UTC, datetime, time, timedelta, timezone, tzinfo

import numpy as np
import polars as pl

from footfall.measures.bins import QUARTER
from footfall.types import Floats, Footage


def camera_columns(footage: Footage) -> dict[str, pl.Expr]:
    """Return the `camera` and `site` columns of a source's rows."""
    return {"camera": pl.lit(footage.camera), "site": pl.lit(footage.site, pl.String)}


def with_source_columns(table: pl.DataFrame, footage: Footage, columns: pl.Schema) -> pl.DataFrame:
    """Return a table with these columns, once it has been given the footage's source, camera, site and clock times.

    `clock_start` is `start` in ISO 8601 with its offset, and so on. It is null where the clock is not known.
    """
    timed = (name for name in ("start", "end", "time") if f"clock_{name}" in columns)
    added = {f"clock_{name}": _clock_times(table[name], footage) for name in timed}
    added |= {"source": pl.lit(footage.name), **camera_columns(footage)}
    return table.with_columns(**added)[columns.names()].cast(columns)


def _clock_times(seconds: pl.Series, footage: Footage) -> pl.Expr:
    if footage.clock is None or seconds.is_empty():
        return pl.lit(None, pl.String)
    unix_ms = np.rint((seconds.to_numpy() + footage.clock.timestamp()) * 1000)
    offsets, places = np.unique(utc_offsets(unix_ms / 1000, footage.clock.tzinfo), return_inverse=True)
    suffixes = pl.Series([time(tzinfo=timezone(timedelta(seconds=one))).isoformat()[8:] for one in offsets.tolist()])
    local = pl.Series((unix_ms + 1000 * offsets[places]).astype(np.int64))
    return pl.lit(local).cast(pl.Datetime("ms")).dt.to_string("iso:strict") + pl.lit(suffixes.gather(places))


def utc_offsets(unix: Floats, zone: tzinfo | None) -> Floats:
    """Return the seconds by which local time is ahead of UTC at each Unix time, or 0 with no time zone."""
    quarters, places = np.unique(unix // QUARTER, return_inverse=True)  # no zone changes its offset at a finer time
    moments = (datetime.fromtimestamp(quarter * QUARTER, zone or UTC) for quarter in quarters.tolist())
    return np.array([(moment.utcoffset() or timedelta()).total_seconds() for moment in moments])[places]


def local_seconds(seconds: Floats, footage: Footage) -> Floats:
    """Return a source's sorted times as local time, in seconds from a midnight. They never go back, even in autumn."""
    if footage.clock is None:
        return seconds
    unix = seconds + footage.clock.timestamp()
    return np.maximum.accumulate(unix + utc_offsets(unix, footage.clock.tzinfo))
