"""Several weeks, cameras or shops, over the times that all of them saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures.bins import HOUR, QUARTER
from footfall.measures.funnel import STAGES, Funnel
from footfall.measures.hours import WEEKDAYS
from footfall.measures.periods import count_periods
from footfall.measures.timeline import Timeline
from footfall.types import Floats

MIN_COMMON = 0.5  # of the week that the shortest has seen: with less in common, weekdays are not matched
MIN_SEEN_S = 300.0  # of an hour of the day, for a rate to be drawn
MIN_COVERED = 0.8  # of a weekday's times, or of an hour's weekdays: less may be just the quiet ones
# A result with less footage than both of these is a sample, to whose few minutes the others are not cut down.
SAMPLE_S, SAMPLE_SHARE = 2 * HOUR, 0.25  # the share is of the longest
_MATCHES = {"week": ("weekday", "minute"), "day": ("minute",)}


@dataclass(frozen=True)
class Matched:
    by: str  # "week", "day", or "" where they have no time in common
    seconds: float  # of each, that the rates rest on
    per_hour: list[Funnel | None]
    apart: dict[int, str]  # the places of those whose rates are over their own footage instead, and why


@dataclass(frozen=True)
class Profile:
    title: str
    labels: list[str]
    series: list[Floats]
    is_share: bool


def quarters_of(timeline: Timeline) -> pl.DataFrame:
    table = count_periods(timeline, QUARTER).table
    return table.with_columns(weekday=(pl.col("day") - date(2024, 1, 1).toordinal()) % 7, hour=pl.col("minute") // 60)


def _slots(quarters: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    return quarters.group_by(keys).agg(pl.col("seen", *STAGES).sum())


def set_apart(timelines: Sequence[Timeline]) -> dict[int, str]:
    """The places of those that cannot be matched with the others, and why."""
    longest = max((timeline.seconds_seen for timeline in timelines if timeline.zone), default=0)
    reasons = {}
    for place, timeline in enumerate(timelines):
        if not timeline.zone:
            reasons[place] = "has no clock time"
        elif 0 < timeline.seconds_seen < min(SAMPLE_S, SAMPLE_SHARE * longest):
            reasons[place] = f"has only {wording.duration(timeline.seconds_seen)} of footage"
    return reasons


def match(timelines: Sequence[Timeline], quarters: dict[int, pl.DataFrame], apart: dict[int, str]) -> Matched:
    """Each quarter of an hour of the week weighs the same for all, and as much as the one that saw least of it saw.

    So footage that one lacks on a busy Saturday afternoon neither lowers its rates nor raises the others'.
    `quarters` are those of each log that is not `apart`, by its place.
    """
    rates = [
        Funnel(*(len(timeline.stages[stage]) * HOUR / timeline.seconds_seen for stage in STAGES))
        if timeline.seconds_seen
        else None
        for timeline in timelines
    ]
    for by, keys in _MATCHES.items():
        slots = {place: _slots(table, keys).filter(pl.col("seen") > 0) for place, table in quarters.items()}
        if len(watched := {place: table for place, table in slots.items() if len(table)}) < 2:
            break
        shared = pl.concat(watched.values()).group_by(keys).agg(pl.len(), weight=pl.col("seen").min())
        shared = shared.filter(len=len(watched))
        if len(shared) >= (MIN_COMMON * min(map(len, watched.values())) if by == "week" else 1):
            seconds = float(shared["weight"].sum())
            hourly = (pl.col(STAGES) / pl.col("seen") * pl.col("weight")).sum() * HOUR / seconds
            for place, table in watched.items():
                rates[place] = Funnel(*table.join(shared, keys).select(hourly).row(0))
            return Matched(by, seconds, rates, apart)
    return Matched("", 0.0, rates, apart if quarters else {})


def profiles(quarters: Sequence[pl.DataFrame]) -> list[Profile]:
    """By the hour of the day and by the weekday, as rates, so that missing footage does not lower them."""
    if not quarters:
        return []
    everything, everyone = pl.concat(quarters), pl.col("entered") + pl.col("went_by")
    measures = [("Went by or came in, per hour", everyone, pl.col("seen") / HOUR, False)]
    if everything["entered"].sum():
        measures += [("Entered, per hour", pl.col("entered"), pl.col("seen") / HOUR, False)]
        measures += [("Capture rate", 100 * pl.col("entered"), everyone, True)]
    found = []
    for key, other, by in (("hour", "weekday", "time of day"), ("weekday", "minute", "weekday")):
        if everything[key].n_unique() < 2:
            continue
        places = np.arange(everything[key].to_numpy().min(), everything[key].to_numpy().max() + 1).tolist()
        labels = [f"{place:02}:00" if key == "hour" else WEEKDAYS[place][:3] for place in places]
        alike = _like_for_like(quarters, key, other)
        for title, part, whole, is_share in measures:
            value = pl.when(pl.col("seen").sum() >= MIN_SEEN_S).then(part.sum() / whole.sum()).alias("value")
            tables = (dict(table.group_by(key).agg(value).rows()) for table in alike)
            series = [np.array([values.get(place) for place in places], float) for values in tables]
            if np.isfinite(series).sum() < 2:
                continue
            found.append(Profile(f"{title}, by {by}", labels, series, is_share))
    return found


def _like_for_like(quarters: Sequence[pl.DataFrame], key: str, other: str) -> list[pl.DataFrame]:
    """Within each value of `key`, weighted as `match` does, among those that saw any of it."""
    watched = pl.col("seen") > 0
    slots = [_slots(table, (key, other)).filter(watched, watched.mean().over(key) >= MIN_COVERED) for table in quarters]
    having = pl.concat(table.select(key).unique() for table in slots).group_by(key).agg(having=pl.len())
    shared = pl.concat(slots).group_by(key, other).agg(pl.len(), weight=pl.col("seen").min()).join(having, key)
    shared = shared.filter(pl.col("len") == pl.col("having"))
    scaled = pl.col("seen", *STAGES) * pl.col("weight") / pl.col("seen")
    return [
        pl.concat(
            [
                table.join(shared, (key, other)).select(key, scaled),
                table.join(shared, key, "anti").select(key, "seen", *STAGES),
            ],
            how="vertical_relaxed",
        )
        for table in slots
    ]
