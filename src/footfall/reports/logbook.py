"""One camera's recordings on one axis of time: what was seen, what should have been, and what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.reports import spans, wording
from footfall.reports.funnel import STAGES, Funnel, stages_of
from footfall.reports.hours import DAY_MINUTES, Hours, moment
from footfall.result import Result
from footfall.types import Floats, Footage

QUARTER = 15  # minutes
MAX_GAP_DAYS = 62  # a longer one parts two studies, or comes from a wrong clock


@dataclass(frozen=True)
class Logbook:
    """Times are Unix times. With no clock they are the source's own, with several sources laid end to end."""

    footage: Sequence[Footage]
    shifts: dict[str, float]  # what takes each source's times to this axis
    zone: tzinfo | None
    hours: Hours | None
    routine: Hours | None  # the opening hours, or else the hours of the day at which this camera is known to record
    days: list[date]
    due: Floats  # the routine on those days
    seen: Floats  # within those
    unreliable: Floats
    activities: dict[str, Floats]  # the times of each, in order
    stages: dict[str, Floats]

    @property
    def start(self) -> float:
        return min(one.start + self.shifts[one.name] for one in self.footage)

    @property
    def end(self) -> float:
        return max(one.end + self.shifts[one.name] for one in self.footage)

    @property
    def funnel(self) -> Funnel:
        return Funnel(*(len(self.stages[stage]) for stage in STAGES))

    @property
    def seconds_seen(self) -> float:
        return spans.total(self.seen)

    @property
    def seconds_missing(self) -> float:
        due = self.due if self.hours else spans.common(self.due, np.array([[self.start, self.end]]))
        return round(spans.total(spans.common(due, spans.outside(self.seen))), 3)

    @property
    def period(self) -> str:
        if not self.zone:
            return ""
        first, last = self.face(self.start), self.face(self.end - 1e-3)
        if first.date() == last.date():
            return f"{wording.day(first)} {first.year}, {first:%H:%M} to {self.face(self.end):%H:%M}"
        return f"{wording.day(first)}{f' {first.year}' * (first.year != last.year)} to {wording.day(last)} {last.year}"

    def face(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self.zone)


def keep_log(result: Result, footage: Sequence[Footage], hours: Hours | None = None) -> Logbook:
    """Staff are left out, and so is whatever happened outside the hours."""
    zone = footage[0].clock.tzinfo if footage[0].clock else None
    if hours and not zone:
        fix = 'Analyse it again with --start "2027-01-02 09:30", or leave out --hours'
        raise FootfallError(footage[0].name, "its clock time is not known, so opening hours cannot be applied", fix)
    laid = accumulate((earlier.end - later.start for earlier, later in pairwise(footage)), initial=0.0)
    shifts = {one.name: one.clock.timestamp() if one.clock else shift for one, shift in zip(footage, laid, strict=True)}
    covered = [(one.start + shifts[one.name], one.end + shifts[one.name]) for one in footage]
    read = spans.as_spans(span for one in footage for span in (_read(one) + shifts[one.name]).tolist())
    unreliable = spans.as_spans(
        (a + shifts[one.name], b + shifts[one.name]) for one in footage for a, b, _ in one.unreliable
    )
    days = _days(covered, zone) if zone else []
    routine = (hours or _usual_hours(covered, zone)) if zone else None
    due = routine.on(days, zone) if routine and zone else spans.as_spans(covered)
    if zone and (quiet := [(a + shifts[one.name], b + shifts[one.name]) for one in footage for a, b in one.quiet]):
        read = _with_quiet_ends(read, spans.as_spans(quiet), due, days, zone)

    # What happens in a recording's last instant belongs to that recording.
    latest = {one.name: max(one.end - 1e-3, one.start) for one in footage}
    rows = result.activities.filter(pl.col("source").is_in(list(shifts)), ~pl.col("staff"))
    rows = rows.with_columns(at=pl.min_horizontal("time", by_source(latest)) + by_source(shifts)).sort("at")
    people = stages_of(rows).sort("at")
    if hours:
        rows, people = (table.filter(spans.holds(due, table["at"].to_numpy())) for table in (rows, people))
    at, names, counted_at = rows["at"].to_numpy(), rows["activity"], people["at"].to_numpy()
    activities = {name: at[(names == name).to_numpy()] for name in result.activity_names}
    stages = {stage: counted_at[people[stage].to_numpy()] for stage in STAGES}
    seen, unreliable = spans.common(read, due), spans.common(unreliable, due)
    return Logbook(footage, shifts, zone, hours, routine, days, due, seen, unreliable, activities, stages)


def count_of(logs: Sequence[Logbook], activity: str) -> int:
    return sum(len(log.activities[activity]) for log in logs)


def by_source(values: dict[str, float]) -> pl.Expr:
    return pl.col("source").replace_strict(values, return_dtype=pl.Float64)


def _read(footage: Footage) -> Floats:
    return spans.common(np.array([[footage.start, footage.end]]), spans.outside(spans.as_spans(footage.missing)))


def _with_quiet_ends(read: Floats, quiet: Floats, due: Floats, days: list[date], zone: tzinfo) -> Floats:
    """Tracks run only from the first person to the last. A wait beyond them was seen if all of it may just be quiet."""
    midnights = np.array([(moment(day, 0, zone), moment(day, DAY_MINUTES, zone)) for day in days])
    waits = spans.common(spans.common(due, spans.outside(read)), midnights)
    all_quiet = spans.seconds_between(quiet, *waits.T) > np.diff(waits)[:, 0] - 0.01
    return spans.as_spans((start, end) for start, end in np.vstack([read, waits[all_quiet]]).tolist())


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
        opens = 0 if overnight else min(opens, (60 * first.hour + first.minute) // QUARTER * QUARTER)
        closes = DAY_MINUTES if overnight else max(closes, ((60 * last.hour + last.minute) // QUARTER + 1) * QUARTER)
    return Hours((((opens, closes),),) * 7)
