"""Clock time beside seconds, and bins that begin when the clock says."""

import math
from datetime import datetime, time, timedelta

import numpy as np
import polars as pl

from footfall.types import DAY_S, Floats, Footage

HOUR_S = 3600
_QUARTER_MS = 900_000  # no zone changes its offset at any finer time


def with_clock(table: pl.DataFrame, footage: Footage, *columns: str) -> pl.DataFrame:
    """Adds `clock_start` for `start`, and so on: ISO 8601 with the offset, or null where the clock is not known."""
    return table.with_columns(_readings(table[column], footage).alias(f"clock_{column}") for column in columns)


def _readings(seconds: pl.Series, footage: Footage) -> pl.Series:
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


def bin_edges(footage: Footage, bin_s: float) -> Floats:
    """From the footage's start to its end. With a clock, bins count from each midnight."""
    if footage.clock is None:
        cuts = np.arange(math.floor(footage.start / bin_s), math.ceil(footage.end / bin_s)) * bin_s
    else:
        first, last = (footage.clock_at(moment).date() for moment in (footage.start, footage.end))
        days = range(0, (last - first).days + 1, max(round(bin_s / DAY_S), 1))
        midnight = datetime.combine(first, time(), footage.clock.tzinfo)
        faces = [midnight + timedelta(day, second) for day in days for second in np.arange(0, DAY_S, bin_s).tolist()]
        # The hour that autumn repeats has bins of its own, unless they are longer than it.
        folds = (0, 1) if bin_s <= HOUR_S else (0,)
        instants = [face.replace(fold=fold).timestamp() for face in faces for fold in folds]
        cuts = np.unique((np.array(instants) - footage.clock.timestamp()).round(6))
    return np.array([footage.start, *cuts[(cuts > footage.start) & (cuts < footage.end)], footage.end])
