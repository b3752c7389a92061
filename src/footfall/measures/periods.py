"""A timeline counted by the minute, quarter of an hour, hour, day or week."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR, MINUTE, QUARTER, WEEK, clock_bins, plain_bins
from footfall.measures.funnel import STAGES
from footfall.measures.timeline import Timeline
from footfall.result import capture_rate
from footfall.types import Floats, Ints

TITLES = {MINUTE: "minute", QUARTER: "15 minutes", HOUR: "hour", DAY: "day", WEEK: "week"}
WHOLE = 0.98  # of a period: with less seen, it is marked as incomplete
MAX_UNCLOCKED = 200_000


@dataclass(frozen=True)
class Periods:
    """Counts in periods of `length` seconds. One in which no footage is expected has no row.

    `table` has their times and labels, the seconds `expected`, `seen` and `unreliable`, each stage of the funnel,
    `capture_rate`, and whether they are `missing` or `partial`.
    """

    length: int
    table: pl.DataFrame
    activities: dict[str, Ints]

    @property
    def title(self) -> str:
        return TITLES[self.length]


def lengths_for(timeline: Timeline) -> list[int]:
    """Return the lengths of period that are worth showing, longest first. 15 minutes is always among them."""
    span, days = timeline.end - timeline.start, len(timeline.days) or (timeline.end - timeline.start) / DAY
    if not timeline.zone and span / QUARTER > MAX_UNCLOCKED:
        return []
    wanted = {WEEK: len(timeline.days) > 7, DAY: days > 1 or span > 4 * HOUR, HOUR: span > HOUR, QUARTER: True}
    return [length for length, shown in (wanted | {MINUTE: 2 * MINUTE < span <= HOUR}).items() if shown]


def count_periods(timeline: Timeline, length: int) -> Periods:
    """Count a timeline in periods of `length` seconds."""
    starts, ends = period_bounds(timeline, length)
    seen = intervals.seconds_between(timeline.seen, starts, ends)
    expected = (
        intervals.seconds_between(timeline.expected, starts, ends) if timeline.hours or length >= DAY else ends - starts
    )
    kept = intervals.seconds_between(timeline.expected, starts, ends) > 0
    if (
        length == WEEK and timeline.usual_hours and timeline.zone
    ):  # so that a week which was joined midway is not taken for whole
        days = {day + timedelta(weekday - day.weekday()) for day in timeline.days for weekday in range(7)}
        expected = intervals.seconds_between(timeline.usual_hours.on(days, timeline.zone), starts, ends)
    starts, ends = starts[kept], ends[kept]
    columns: dict[str, Any] = {"start": starts, "end": ends, "expected": expected[kept], "seen": seen[kept]}
    columns |= {"unreliable": intervals.seconds_between(timeline.unreliable, starts, ends)}
    columns |= {stage: intervals.count_between(timeline.stages[stage], starts, ends) for stage in STAGES}
    rates = map(capture_rate, columns["entered"].tolist(), columns["went_by"].tolist())
    table = pl.DataFrame(columns | {"capture_rate": pl.Series(list(rates), dtype=pl.Float64)}).hstack(
        _labels(timeline, starts, ends, length)
    )
    counts = {name: intervals.count_between(times, starts, ends) for name, times in timeline.activities.items()}
    unwatched = (pl.col("seen") <= 0) & ~pl.Series(np.any(list(counts.values()), axis=0))
    table = table.with_columns(missing=unwatched, partial=~unwatched & (pl.col("seen") < WHOLE * pl.col("expected")))
    return Periods(length, table, counts)


def period_bounds(timeline: Timeline, length: int) -> tuple[Floats, Floats]:
    """Return the starts and ends of the periods of `length` seconds on a timeline's days."""
    if not timeline.zone or length == MINUTE:
        return plain_bins(timeline.start, timeline.end, length)
    mondays = sorted({day - timedelta(day.weekday()) for day in timeline.days})
    return clock_bins(mondays if length == WEEK else timeline.days, length, timeline.zone)


def _labels(timeline: Timeline, starts: Floats, ends: Floats, length: int) -> pl.DataFrame:
    """Return each period's `label`, its `tick` on an axis, and its `day` and `minute` in a calendar."""
    rows = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if timeline.zone:
            local_time = timeline.local_time(start)
            day, time = wording.day(local_time), f"{local_time.hour:02}:{local_time.minute:02}"
            within = f"{day}, {time}" if len(timeline.days) > 1 else time
            label = {WEEK: f"From {day}", DAY: day}.get(length, within)
            brief = (
                f"{local_time:%a} {local_time.day}"
                if len(timeline.days) <= 21 and length == DAY
                else f"{local_time.day} {local_time:%b}"
            )
            rows.append(
                (
                    label,
                    brief if length >= DAY else within,
                    local_time.toordinal(),
                    60 * local_time.hour + local_time.minute,
                )
            )
        else:
            label = f"Day {start // DAY + 1:.0f}" if length >= DAY else wording.clock(start)
            until = "" if length >= DAY else f" to {wording.clock(end)}"
            rows.append((label + until, label, int(start // DAY), int(start % DAY // 60)))
    return pl.DataFrame(
        rows, {"label": pl.String, "tick": pl.String, "day": pl.Int64, "minute": pl.Int64}, orient="row"
    )
