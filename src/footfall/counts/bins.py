"""One source's activities, counted in bins."""

import math

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.result import ACTIVITIES, COUNT_COLUMNS
from footfall.types import Footage

MAX_BINS = 200_000


def count_in_bins(activities: pl.DataFrame, footage: Footage, bin_s: float) -> pl.DataFrame:
    """A bin with no footage has empty counts, not zeros."""
    first = math.floor(footage.start / bin_s)
    bins = max(math.ceil(footage.end / bin_s) - first, 1)
    if bins > MAX_BINS:
        cause = f"its times run from {footage.start:g} to {footage.end:g} s, which is more than {MAX_BINS:,} bins"
        raise FootfallError(footage.name, cause, "Look for a stray time, or use longer bins")
    edges = np.clip((first + np.arange(bins + 1)) * bin_s, footage.start, footage.end)
    seen = np.diff(edges)
    for start, end in footage.missing:
        seen -= np.diff(edges.clip(start, end))

    def count(rows: pl.DataFrame) -> pl.Series:
        index = (rows["time"].to_numpy() // bin_s).astype(np.int64) - first
        return pl.Series(np.bincount(index.clip(0, bins - 1), minlength=bins))

    def first_of_each_person(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.group_by("person_id").agg(pl.col("time").min())

    entered = first_of_each_person(activities.filter(activity="entering"))
    went_by = first_of_each_person(activities.filter(pl.col("activity").is_in(["passing", "browsing"])))
    counts = {name: count(activities.filter(activity=name)) for name in ACTIVITIES}
    counts |= {"people_entered": count(entered), "people_went_by": count(went_by.join(entered, "person_id", "anti"))}
    table = pl.DataFrame({"start": edges[:-1], "end": edges[1:], "seconds_seen": seen.round(3), **counts})
    watched = (pl.col("seconds_seen") > 0) | (pl.sum_horizontal(ACTIVITIES) > 0)
    rate = pl.col("people_entered") / (pl.col("people_entered") + pl.col("people_went_by"))
    return table.with_columns(
        pl.when(watched).then(pl.col(list(counts))),
        pl.col("start", "end").round(3),
        source=pl.lit(footage.name),
        capture_rate=rate.fill_nan(None).round(4),
    ).select(COUNT_COLUMNS.names())
