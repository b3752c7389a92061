"""One source's activities, counted in bins."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.measures import intervals
from footfall.measures.bins import DAY, clock_bins, plain_bins
from footfall.measures.clocks import with_source_columns
from footfall.measures.funnel import funnel_stages
from footfall.measures.parameters import MEASURES
from footfall.result import capture_rate, count_columns
from footfall.types import Floats, Footage

MAX_BINS = 200_000


def count_in_bins(activities: pl.DataFrame, names: Sequence[str], footage: Footage, bin_s: float) -> pl.DataFrame:
    """Return a source's rows of `counts`. Staff are in their own column alone, and a bin with no footage is null."""
    edges = bin_edges(footage, bin_s)
    starts, ends = edges[:-1], edges[1:]
    seen = intervals.seconds_between(intervals.seen_in(footage), starts, ends)
    unreliable = intervals.as_intervals((one.start, one.end) for one in footage.unreliable)
    counts = {
        column: np.bincount(np.searchsorted(edges[1:-1], times, "right"), None, len(starts))
        for column, times in _counted_times(activities, names).items()
    }
    unwatched = pl.Series((seen <= 0) & ~np.any(list(counts.values()), axis=0))
    table = pl.DataFrame([pl.Series(column, values).set(unwatched, None) for column, values in counts.items()])
    for rate, unit in (("capture_rate", "people"), ("group_capture_rate", "groups")):
        rates = map(capture_rate, counts[f"{unit}_entered"].tolist(), counts[f"{unit}_went_by"].tolist(), strict=True)
        table = table.with_columns(pl.Series(rate, list(rates), pl.Float64).round(4))
    seconds = {"seconds_seen": seen, "seconds_unreliable": intervals.seconds_between(unreliable, starts, ends)}
    table = table.with_columns(start=starts.round(3), end=ends.round(3), **seconds)
    return with_source_columns(table, footage, count_columns(names))


def counts_until(times: Mapping[str, Floats], moment: float) -> dict[str, int]:
    """Return how often each activity has happened by a moment, given the sorted times of each."""
    return {name: int(np.searchsorted(own, moment, "right")) for name, own in times.items()}


def bin_edges(footage: Footage, bin_s: float) -> Floats:
    """Return the edges of the bins in the source's seconds. The first and the last are cut to the footage."""
    if (footage.end - footage.start) / bin_s > MAX_BINS or (footage.clock and DAY / bin_s > MAX_BINS):
        cause = f"its times run from {footage.start:g} to {footage.end:g} s, which is more than {MAX_BINS:,} bins"
        raise FootfallError(footage.name, cause, "Look for a stray time, or use longer bins")
    cuts = plain_bins(footage.start, footage.end, bin_s)[0]
    if footage.clock and (zone := footage.clock.tzinfo):
        first, last = (footage.clock_at(moment).date() for moment in (footage.start, footage.end))
        days = [first + timedelta(n) for n in range(0, (last - first).days + 1, max(round(bin_s / DAY), 1))]
        cuts = (clock_bins(days, bin_s, zone)[0] - footage.clock.timestamp()).round(6)
    return np.array([footage.start, *cuts[(cuts > footage.start) & (cuts < footage.end)], footage.end])


def _counted_times(activities: pl.DataFrame, names: Sequence[str]) -> dict[str, Floats]:
    """Return the times that each column of counts is of."""
    rows = activities["source", "person_id", "group_id", "activity", "time", "staff"]
    shoppers = rows.filter(~pl.col("staff")).sort("time")
    lag = pl.col("time").diff().over("group_id", "activity")
    again = pl.col("person_id").diff().over("group_id", "activity") == 0
    is_first = (lag.is_null() | (lag > MEASURES.group_lag_s) | again).fill_null(False)
    leads = shoppers.select(is_first).to_series().to_numpy()
    # NumPy picks the rows, which is quicker than a query for each column.
    time, activity = shoppers["time"].to_numpy(), shoppers["activity"].to_numpy()
    times = {name: time[activity == name] for name in names}
    times |= {f"{name}_groups": time[(activity == name) & leads] for name in names}
    for unit, key in (("people", "person_id"), ("groups", "group_id")):
        stages = funnel_stages(shoppers, key)
        times |= {f"{unit}_{one}": stages["time"].to_numpy()[stages[one].to_numpy()] for one in ("entered", "went_by")}
    staff = rows.filter("staff").group_by("person_id").agg(pl.col("time").min())
    return times | {"staff": staff["time"].to_numpy()}
