"""One camera's recordings on one axis of time: what was seen, what should have been, and what happened."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.measures import intervals
from footfall.measures.funnel import STAGES, Funnel, funnel_stages
from footfall.measures.hours import DAY_MINUTES, Hours, business_span, unix_time
from footfall.result import Result
from footfall.types import Floats, Footage

ROUND_MINUTES = 15  # to which the hours that a camera usually records are widened
SHOP_ACTIVITIES = ("entering", "exiting", "passing", "browsing")
MAX_GAP_DAYS = 62  # a longer gap separates two studies, or comes from a wrong clock


@dataclass(frozen=True)
class Timeline:
    """What one camera saw and counted, on one axis of time.

    Times are Unix times. With no clock they are the source's own, with several sources laid end to end. `expected`,
    `seen` and `unreliable` are (n, 2) arrays of intervals.
    """

    footage: Sequence[Footage]
    shifts: dict[str, float]  # added to each source's times, to put them on this axis
    start: float
    end: float
    zone: tzinfo | None  # None with no clock
    hours: Hours | None  # the opening hours
    usual_hours: Hours | None  # those, or else the hours of the day at which this camera is known to record
    days: list[date]
    expected: Floats  # the usual hours on those days
    seen: Floats  # within the expected time
    unreliable: Floats
    activities: dict[str, Floats]  # the sorted times of each activity
    stages: dict[str, Floats]  # the same for each stage of the funnel
    is_shop_front: bool  # whether its people are read as entering, passing and so on

    @property
    def origin(self) -> float:
        """Where time 0 of the first source is."""
        return self.shifts[self.footage[0].name]

    @property
    def longest(self) -> Footage:
        return max(self.footage, key=lambda footage: footage.seconds_seen)

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(times) for name, times in self.activities.items()}

    @property
    def funnel(self) -> Funnel:
        return Funnel(*(len(self.stages[stage]) for stage in STAGES))

    @property
    def main_stage(self) -> str:
        """The stage of the funnel by which a time is judged busy."""
        return "people" if not self.is_shop_front else "entered" if len(self.stages["entered"]) else "went_by"

    @property
    def seconds_seen(self) -> float:
        return intervals.total(self.seen)

    @property
    def spanned(self) -> Floats:
        """The expected time from the start of the footage to its end."""
        return intervals.intersection(self.expected, np.array([[self.start, self.end]]))

    @property
    def seconds_missing(self) -> float:
        expected = self.expected if self.hours else self.spanned
        return round(intervals.total(intervals.intersection(expected, intervals.complement(self.seen))), 3)

    @property
    def period(self) -> str:
        """The dates that the footage spans, in words, or "" with no clock."""
        if not self.zone:
            return ""
        first, last = self.local_time(self.start), self.local_time(self.end - 1e-3)
        if first.date() == last.date():
            return f"{wording.day(first)} {first.year}, {first:%H:%M} to {self.local_time(self.end):%H:%M}"
        year = f" {first.year}" if first.year != last.year else ""
        return f"{wording.day(first)}{year} to {wording.day(last)} {last.year}"

    def local_time(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self.zone)


def build_timeline(result: Result, footage: Sequence[Footage], hours: Hours | None = None) -> Timeline:
    """Return the timeline of some of a result's footage, without staff or whatever happened outside the hours."""
    clocks = [one.clock for one in footage if one.clock]
    zone = clocks[0].tzinfo if len(clocks) == len(footage) else None
    if hours and not zone:
        fix = 'Analyse it again with --start "2027-01-02 09:30", or leave out --hours and its site\'s hours'
        raise FootfallError(footage[0].name, "its clock time is not known, so opening hours cannot be applied", fix)
    end_to_end = accumulate((earlier.end - later.start for earlier, later in pairwise(footage)), initial=0.0)
    origins = map(datetime.timestamp, clocks) if zone else end_to_end
    shifts = {one.name: origin for one, origin in zip(footage, origins, strict=True)}

    def shifted(spans_of: Callable[[Footage], Iterable[Any]]) -> Floats:
        spans = ((a + shifts[one.name], b + shifts[one.name]) for one in footage for a, b, *_ in spans_of(one))
        return intervals.as_intervals(spans)

    covered = [(one.start + shifts[one.name], one.end + shifts[one.name]) for one in footage]
    read, expected, days, usual = shifted(intervals.seen_in), intervals.as_intervals(covered), [], None
    if zone:
        local = [[datetime.fromtimestamp(time, zone) for time in (a, max(b - 1e-3, a))] for a, b in covered]
        days, usual = _days(local), hours or _usual_hours(local)
        expected = usual.on(days, zone)
        if result.period:
            days, expected = _within_period(days, result.period, usual, hours, zone)
        if any(one.quiet for one in footage):
            read = _with_quiet_ends(read, shifted(lambda one: one.quiet), expected, days, zone)

    # What happens in a recording's last instant belongs to that recording.
    earliest = {one.name: one.start for one in footage}
    latest = {one.name: max(one.end - 1e-3, one.start) for one in footage}
    rows = result.activities.filter(pl.col("source").is_in(list(shifts)), ~pl.col("staff"))
    rows = rows.with_columns(pl.col("time").clip(by_source(earliest), by_source(latest)) + by_source(shifts)).sort(
        "time"
    )
    people = funnel_stages(rows).sort("time")
    if hours:
        rows = rows.filter(intervals.contains(expected, rows["time"].to_numpy()))
        people = people.filter(intervals.contains(expected, people["time"].to_numpy()))
    times = {name: rows["time"].filter(rows["activity"] == name).to_numpy() for name in result.activity_names}
    stages = {stage: people["time"].filter(people[stage]).to_numpy() for stage in STAGES}
    seen = intervals.intersection(read, expected)
    unreliable = intervals.intersection(shifted(lambda one: one.unreliable), expected)
    start, end = float(np.min(covered)), float(np.max(covered))
    # A model may find a shop's activities in any scene.
    scene = result.project.camera(footage[0].camera).scene
    shop = scene.is_shop_front or any(len(times.get(name, ())) for name in SHOP_ACTIVITIES)
    return Timeline(
        footage, shifts, start, end, zone, hours, usual, days, expected, seen, unreliable, times, stages, shop
    )


def by_source(values: dict[str, float]) -> pl.Expr:
    """Return an expression for the value of each row's source."""
    return pl.col("source").replace_strict(values, return_dtype=pl.Float64)


def _with_quiet_ends(read: Floats, quiet: Floats, expected: Floats, days: list[date], zone: tzinfo) -> Floats:
    """Add the time before a day's first track and after its last, where all of it may only have had no people."""
    midnights = np.array([(unix_time(day, 0, zone), unix_time(day, DAY_MINUTES, zone)) for day in days])
    waits = intervals.intersection(intervals.intersection(expected, intervals.complement(read)), midnights)
    all_quiet = intervals.seconds_between(quiet, *waits.T) > np.diff(waits)[:, 0] - 0.01
    return intervals.as_intervals((start, end) for start, end in np.vstack([read, waits[all_quiet]]).tolist())


def _days(recordings: list[list[datetime]]) -> list[date]:
    """Return the days of the recordings, given the first and last moment of each, and the days between them."""
    days: list[date] = []
    for start, end in recordings:
        first = days[-1] + timedelta(1) if days and (start.date() - days[-1]).days <= MAX_GAP_DAYS else start.date()
        days += [first + timedelta(step) for step in range((end.date() - first).days + 1)]
    return days


def _within_period(
    days: list[date], period: tuple[date, date], usual: Hours, hours: Hours | None, zone: tzinfo
) -> tuple[list[date], Floats]:
    """Return the days and the expected time of a chosen period, whose first and last days may have no footage."""
    first, last = max(period[0], days[0] - timedelta(MAX_GAP_DAYS)), min(period[1], days[-1] + timedelta(MAX_GAP_DAYS))
    before = [first + timedelta(step) for step in range((days[0] - first).days)]
    days = [*before, *days, *(days[-1] + timedelta(step + 1) for step in range((last - days[-1]).days))]
    return days, intervals.intersection(usual.on(days, zone), np.array([business_span(*period, hours, zone)]))


def _usual_hours(recordings: list[list[datetime]]) -> Hours:
    """Return daily hours from the earliest to the latest time of day that was recorded."""
    if any(start.date() != end.date() or start.utcoffset() != end.utcoffset() for start, end in recordings):
        return Hours((((0, DAY_MINUTES),),) * 7)
    minutes = [(60 * one.hour + one.minute) // ROUND_MINUTES * ROUND_MINUTES for ends in recordings for one in ends]
    return Hours((((min(minutes), max(minutes) + ROUND_MINUTES),),) * 7)
