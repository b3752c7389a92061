"""One camera's recordings on one axis of time: what was seen, what should have been, and what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.measures import intervals
from footfall.measures.funnel import STAGES, Funnel, funnel_stages
from footfall.measures.hours import DAY_MINUTES, Hours, unix_time
from footfall.result import Result
from footfall.types import Floats, Footage

ROUND_MINUTES = 15  # to which the hours that a camera usually records are widened
MAX_GAP_DAYS = 62  # a longer one parts two studies, or comes from a wrong clock


@dataclass(frozen=True)
class Timeline:
    """Times are Unix times. With no clock they are the source's own, with several sources laid end to end.

    `expected`, `seen` and `unreliable` are (n, 2) arrays of intervals.
    """

    footage: Sequence[Footage]
    shifts: dict[str, float]  # what takes each source's times to this axis
    zone: tzinfo | None  # None with no clock
    hours: Hours | None  # the opening hours
    usual_hours: Hours | None  # those, or else the hours of the day at which this camera is known to record
    days: list[date]
    expected: Floats  # the usual hours on those days
    seen: Floats  # within the expected time
    unreliable: Floats
    activities: dict[str, Floats]  # the times of each, in order
    stages: dict[str, Floats]  # the same for each stage of the funnel

    @property
    def origin(self) -> float:
        """Where time 0 of the first source is."""
        return self.shifts[self.footage[0].name]

    @property
    def start(self) -> float:
        return min(one.start + self.shifts[one.name] for one in self.footage)

    @property
    def end(self) -> float:
        return max(one.end + self.shifts[one.name] for one in self.footage)

    @property
    def longest(self) -> Footage:
        return max(self.footage, key=lambda footage: footage.seconds_seen)

    @property
    def funnel(self) -> Funnel:
        return Funnel(*(len(self.stages[stage]) for stage in STAGES))

    @property
    def seconds_seen(self) -> float:
        return intervals.total(self.seen)

    @property
    def seconds_missing(self) -> float:
        expected = (
            self.expected if self.hours else intervals.intersection(self.expected, np.array([[self.start, self.end]]))
        )
        return round(intervals.total(intervals.intersection(expected, intervals.complement(self.seen))), 3)

    @property
    def period(self) -> str:
        if not self.zone:
            return ""
        first, last = self.local_time(self.start), self.local_time(self.end - 1e-3)
        if first.date() == last.date():
            return f"{wording.day(first)} {first.year}, {first:%H:%M} to {self.local_time(self.end):%H:%M}"
        return f"{wording.day(first)}{f' {first.year}' * (first.year != last.year)} to {wording.day(last)} {last.year}"

    def local_time(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self.zone)


def build_timeline(result: Result, footage: Sequence[Footage], hours: Hours | None = None) -> Timeline:
    """Return the timeline of some of a result's footage, without staff or whatever happened outside the hours."""
    clocks = [one.clock for one in footage if one.clock]
    zone = clocks[0].tzinfo if len(clocks) == len(footage) else None
    if hours and not zone:
        fix = 'Analyse it again with --start "2027-01-02 09:30", or leave out --hours'
        raise FootfallError(footage[0].name, "its clock time is not known, so opening hours cannot be applied", fix)
    laid = accumulate((earlier.end - later.start for earlier, later in pairwise(footage)), initial=0.0)
    shifts = {
        one.name: shift for one, shift in zip(footage, map(datetime.timestamp, clocks) if zone else laid, strict=True)
    }
    covered = [(one.start + shifts[one.name], one.end + shifts[one.name]) for one in footage]
    read = intervals.as_intervals(
        span for one in footage for span in (intervals.seen_in(one) + shifts[one.name]).tolist()
    )
    unreliable = intervals.as_intervals(
        (a + shifts[one.name], b + shifts[one.name]) for one in footage for a, b, _ in one.unreliable
    )
    days = _days(covered, zone) if zone else []
    usual_hours = (hours or _usual_hours(covered, zone)) if zone else None
    expected = usual_hours.on(days, zone) if usual_hours and zone else intervals.as_intervals(covered)
    if zone and (quiet := [(a + shifts[one.name], b + shifts[one.name]) for one in footage for a, b in one.quiet]):
        read = _with_quiet_ends(read, intervals.as_intervals(quiet), expected, days, zone)

    # What happens in a recording's last instant belongs to that recording.
    latest = {one.name: max(one.end - 1e-3, one.start) for one in footage}
    rows = result.activities.filter(pl.col("source").is_in(list(shifts)), ~pl.col("staff"))
    rows = rows.with_columns(pl.min_horizontal("time", by_source(latest)) + by_source(shifts)).sort("time")
    people = funnel_stages(rows).sort("time")
    if hours:
        rows, people = (
            table.filter(intervals.contains(expected, table["time"].to_numpy())) for table in (rows, people)
        )
    at, names, counted_at = rows["time"].to_numpy(), rows["activity"], people["time"].to_numpy()
    activities = {name: at[(names == name).to_numpy()] for name in result.activity_names}
    stages = {stage: counted_at[people[stage].to_numpy()] for stage in STAGES}
    seen, unreliable = intervals.intersection(read, expected), intervals.intersection(unreliable, expected)
    return Timeline(footage, shifts, zone, hours, usual_hours, days, expected, seen, unreliable, activities, stages)


def by_source(values: dict[str, float]) -> pl.Expr:
    """Return an expression for the value of each row's source."""
    return pl.col("source").replace_strict(values, return_dtype=pl.Float64)


def _with_quiet_ends(read: Floats, quiet: Floats, expected: Floats, days: list[date], zone: tzinfo) -> Floats:
    """Add the time before a day's first track and after its last, where all of it may only have had no people."""
    midnights = np.array([(unix_time(day, 0, zone), unix_time(day, DAY_MINUTES, zone)) for day in days])
    waits = intervals.intersection(intervals.intersection(expected, intervals.complement(read)), midnights)
    all_quiet = intervals.seconds_between(quiet, *waits.T) > np.diff(waits)[:, 0] - 0.01
    return intervals.as_intervals((start, end) for start, end in np.vstack([read, waits[all_quiet]]).tolist())


def _days(covered: list[tuple[float, float]], zone: tzinfo) -> list[date]:
    days: list[date] = []
    for start, end in covered:
        first, last = (datetime.fromtimestamp(time, zone).date() for time in (start, max(end - 1e-3, start)))
        if days and (first - days[-1]).days <= MAX_GAP_DAYS:
            first = days[-1] + timedelta(1)
        days += [first + timedelta(step) for step in range((last - first).days + 1)]
    return days


def _usual_hours(covered: list[tuple[float, float]], zone: tzinfo) -> Hours:
    opens, closes = DAY_MINUTES, 0
    for start, end in covered:
        first, last = (datetime.fromtimestamp(time, zone) for time in (start, max(end - 1e-3, start)))
        overnight = first.date() != last.date() or first.utcoffset() != last.utcoffset()
        opens = 0 if overnight else min(opens, (60 * first.hour + first.minute) // ROUND_MINUTES * ROUND_MINUTES)
        closes = (
            DAY_MINUTES
            if overnight
            else max(closes, ((60 * last.hour + last.minute) // ROUND_MINUTES + 1) * ROUND_MINUTES)
        )
    return Hours((((opens, closes),),) * 7)
