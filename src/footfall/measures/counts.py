"""One source's activities, counted in bins."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.measures.clocks import bin_edges, with_clock
from footfall.result import count_columns
from footfall.types import DAY_S, Footage

MAX_BINS = 200_000
TOGETHER_S = 10.0  # members of a group who do the same thing this close in time do it once


def count_in_bins(activities: pl.DataFrame, names: Sequence[str], footage: Footage, bin_s: float) -> pl.DataFrame:
    """Staff are in their own column and no other. A bin with no footage has empty counts, not zeros."""
    if (footage.end - footage.start) / bin_s > MAX_BINS or (footage.clock and DAY_S / bin_s > MAX_BINS):
        cause = f"its times run from {footage.start:g} to {footage.end:g} s, which is more than {MAX_BINS:,} bins"
        raise FootfallError(footage.name, cause, "Look for a stray time, or use longer bins")
    edges = bin_edges(footage, bin_s)
    bins = len(edges) - 1
    seen = np.diff(edges) - sum(np.diff(edges.clip(start, end)) for start, end in footage.missing)
    doubtful = np.zeros(bins) + sum(np.diff(edges.clip(start, end)) for start, end, _ in footage.unreliable)

    counts = {
        column: np.bincount(np.searchsorted(edges[1:-1], rows["time"].to_numpy(), "right"), None, bins)
        for column, rows in _counted_rows(activities, names).items()
    }
    unwatched = pl.Series((seen.round(3) <= 0) & ~np.any(list(counts.values()), axis=0))
    table = pl.DataFrame([pl.Series(column, values).set(unwatched, None) for column, values in counts.items()])
    rates = {
        rate: (table[f"{unit}_entered"] / (table[f"{unit}_entered"] + table[f"{unit}_went_by"])).fill_nan(None).round(4)
        for rate, unit in (("capture_rate", "people"), ("group_capture_rate", "groups"))
    }
    times = {"start": edges[:-1].round(3), "end": edges[1:].round(3), "seconds_seen": seen.round(3)}
    table = table.with_columns(source=pl.lit(footage.name), seconds_unreliable=doubtful.round(3), **times, **rates)
    return with_clock(table[count_columns(names).names()], footage, "start", "end")


def _counted_rows(activities: pl.DataFrame, names: Sequence[str]) -> dict[str, pl.DataFrame]:
    """For each column, the rows whose times it counts."""

    def earliest(rows: pl.DataFrame, of: str) -> pl.DataFrame:
        return rows.group_by(of).agg(pl.col("time").min())

    shoppers = activities.filter(~pl.col("staff")).sort("time")
    lag = pl.col("time").diff().over("group_id", "activity")
    again = pl.col("person_id").diff().over("group_id", "activity") == 0
    groups = shoppers.filter(lag.is_null() | (lag > TOGETHER_S) | again)
    rows = {name: shoppers.filter(activity=name) for name in names}
    rows |= {f"{name}_groups": groups.filter(activity=name) for name in names}
    for unit, key in (("people", "person_id"), ("groups", "group_id")):
        entered = rows[f"{unit}_entered"] = earliest(rows["entering"], key)
        went_by = earliest(pl.concat([rows["passing"], rows["browsing"]]), key)
        rows[f"{unit}_went_by"] = went_by.join(entered, key, "anti")
    return rows | {"staff": earliest(activities.filter("staff"), "person_id")}
