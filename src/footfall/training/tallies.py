"""Decide which periods of a tally sheet the footage can be held to."""

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.raw import RawTable
from footfall.measures import intervals
from footfall.measures.hours import parse_hours
from footfall.measures.timeline import build_timeline
from footfall.result import Result
from footfall.training.count_periods import FootageAxis, PlacedRows
from footfall.training.parameters import CHECK
from footfall.types import Floats

NO_FOOTAGE, PART_SEEN, BLANK = "no footage", "footage of only a part", "left blank"


def compare_tally(
    result: Result, raw: RawTable, placed: PlacedRows, own: pl.DataFrame, notes: list[str]
) -> pl.DataFrame:
    """Return the `start`, `end`, `activity`, `manual`, `matched` and `not_scored` of a place's cells."""
    axis, (starts, ends) = placed.axis, placed.times[own["row"].to_numpy()].T
    cells = own.rename({"count": "manual"}).with_columns(start=starts, end=ends, matched=None)
    ordered = cells.drop_nulls("manual").sort("activity", "start", "row")
    ordered = ordered.with_columns(pl.col("row", "end").shift().over("activity").name.prefix("last_"))
    if len(twice := ordered.filter(pl.col("start") < pl.col("last_end") - 1e-3)):
        first, second = map(raw.where, sorted(twice["last_row", "row"].row(0)))
        cause = f"{first} and {second} count the same time" if first != second else f"{first} counts one thing twice"
        fix = "Keep one of them, or tell them apart with a date, camera, source or line column"
        raise FootfallError(raw.subject, cause, fix)
    seen = intervals.seconds_between(axis.seen, starts, ends)
    if placed.whole_days:
        share = seen / np.maximum(intervals.seconds_between(_open_time(result, axis), starts, ends), 1e-3)
    else:
        watched = axis.watched(result)
        if not axis.by_clock and axis.footage[0].parts:  # it was counted from this video, so it has nobody beyond it
            watched = intervals.complement(intervals.intersection(axis.spans, intervals.complement(watched)))
        share = intervals.seconds_between(watched.clip(starts.min(), ends.max()), starts, ends) / (ends - starts)
    causes = np.select([seen <= 0, share < CHECK.min_seen, own["count"].is_null()], [NO_FOOTAGE, PART_SEEN, BLANK], "")
    short = cells.with_columns(short=ends - starts - seen).filter(causes == "").unique("start")["short"]
    if len(short := short.filter(short >= 1)):
        some = f"{len(short):,} periods are" if len(short) > 1 else "1 period is"
        notes.append(f"{some} scored though {wording.duration(float(short.sum()))} of that time is not in the footage.")
    return cells.with_columns(not_scored=pl.Series(causes).replace("", None))


def _open_time(result: Result, axis: FootageAxis) -> Floats:
    """Return the time that a count of whole days is of: the opening hours, or else the hours that are recorded."""
    hours = result.project.site(axis.footage[0].site).hours
    return build_timeline(result, axis.footage, parse_hours(hours) if hours else None).expected
