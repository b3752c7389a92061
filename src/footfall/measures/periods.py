"""A timeline counted by the minute, quarter of an hour, hour, day or week."""

from datetime import datetime, timedelta
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR, MINUTE, QUARTER, WEEK, clock_bins, plain_bins
from footfall.measures.clocks import utc_offsets
from footfall.measures.funnel import STAGES
from footfall.measures.timeline import Timeline
from footfall.result import capture_rate
from footfall.types import Floats

MIN_SEEN_SHARE = 0.98  # of a period: with less seen, it is partial
MAX_UNCLOCKED = 200_000  # quarters of an hour, beyond which footage with no clock is not counted in periods


def lengths_for(timeline: Timeline) -> list[int]:
    """Return the lengths of period that are worth showing, longest first. 15 minutes is always among them."""
    span, days = timeline.end - timeline.start, len(timeline.days) or (timeline.end - timeline.start) / DAY
    if not timeline.zone and span / QUARTER > MAX_UNCLOCKED:
        return []
    wanted = {WEEK: len(timeline.days) > 7, DAY: days > 1 or span > 4 * HOUR, HOUR: span > HOUR, QUARTER: True}
    return [length for length, shown in (wanted | {MINUTE: 2 * MINUTE < span <= HOUR}).items() if shown]


def count_periods(timeline: Timeline, length: int) -> pl.DataFrame:
    """Return a row for each period of `length` seconds in which footage is expected.

    Its columns are `start` and `end`; the local `day`, counted from 1970, and `minute` of the start; the seconds
    `expected`, `seen` and `unreliable`; each stage of the funnel, and `capture_rate`; `counts`, with one for each
    activity; and whether the footage is `missing` or `partial`.
    """
    starts, ends = period_bounds(timeline, length)
    kept = intervals.seconds_between(timeline.expected, starts, ends) > 0
    starts, ends, expected = starts[kept], ends[kept], timeline.expected
    if length == WEEK and timeline.usual_hours and timeline.zone:  # a week that was joined midway is not whole
        days = {day + timedelta(weekday - day.weekday()) for day in timeline.days for weekday in range(7)}
        expected = timeline.usual_hours.on(days, timeline.zone)
    expected_s = intervals.seconds_between(expected, starts, ends) if timeline.hours or length >= DAY else ends - starts
    seen_s, unreliable_s = (intervals.seconds_between(t, starts, ends) for t in (timeline.seen, timeline.unreliable))
    stages = {stage: intervals.count_between(timeline.stages[stage], starts, ends) for stage in STAGES}
    rates = pl.Series(
        list(map(capture_rate, stages["entered"].tolist(), stages["went_by"].tolist(), strict=True)), dtype=pl.Float64
    )
    counts = np.column_stack([intervals.count_between(times, starts, ends) for times in timeline.activities.values()])
    day, minute = np.divmod((starts + utc_offsets(starts, timeline.zone)).astype(np.int64) // MINUTE, DAY // MINUTE)
    missing = (seen_s <= 0) & ~counts.any(axis=1)
    table = pl.DataFrame({"start": starts, "end": ends, "day": day, "minute": minute, **stages, "counts": counts})
    table = table.with_columns(expected=expected_s, seen=seen_s, unreliable=unreliable_s, capture_rate=rates)
    return table.with_columns(missing=missing, partial=~missing & (seen_s < MIN_SEEN_SHARE * expected_s))


def by_local_time(periods: pl.DataFrame) -> pl.DataFrame:
    """Return a row of `count_periods` for each local day and minute, so the hour that autumn repeats is one."""
    partial = (pl.col("missing") | pl.col("partial")).any()
    sums = pl.col(*STAGES, "unreliable").sum()
    return periods.group_by("day", "minute").agg(sums, pl.col("missing").all(), partial=partial)


def period_bounds(timeline: Timeline, length: int) -> tuple[Floats, Floats]:
    """Return the starts and ends of the periods of `length` seconds on a timeline's days."""
    if not timeline.zone or length == MINUTE:
        return plain_bins(timeline.start, timeline.end, length)
    mondays = sorted({day - timedelta(day.weekday()) for day in timeline.days})
    return clock_bins(mondays if length == WEEK else timeline.days, length, timeline.zone)


class Busiest(NamedTuple):
    """The hour, or the quarter of an hour, that had the most people. Of several, it is the first."""

    period: str  # "hour" or "quarter hour"
    when: str
    people: int
    stage: str  # of the funnel, that those people reached

    @classmethod
    def at(cls, start: datetime | float, length: int, people: int, stage: str) -> Self:
        """Return the period that begins at a local time or, with no clock, at so many seconds."""
        if isinstance(start, datetime):
            when = f"{wording.day(start)}, {start:%H:%M} to {start + timedelta(seconds=length):%H:%M}"
        else:
            when = f"{wording.clock(start)} to {wording.clock(start + length)}"
        return cls("hour" if length == HOUR else "quarter hour", when, people, stage)

    def __str__(self) -> str:
        return f"{self.when} ({self.people:,} {self.stage.replace('_', ' ')})"


def find_busiest(timeline: Timeline) -> list[Busiest]:
    """Return the busiest hour and quarter of an hour, as far as the footage is longer than those."""
    if not lengths_for(timeline) or not (timeline.zone or len(timeline.footage) == 1):
        return []
    stage, found = timeline.main_stage, []
    for length in (HOUR, QUARTER):
        if timeline.seconds_seen > length and len(timeline.stages[stage]):
            starts, ends = period_bounds(timeline, length)
            counts = intervals.count_between(timeline.stages[stage], starts, ends)
            start = float(starts[counts.argmax()])
            found.append(
                Busiest.at(timeline.local_time(start) if timeline.zone else start, length, int(counts.max()), stage)
            )
    return found
