"""A logbook counted by the minute, quarter of an hour, hour, day or week."""

import math
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from footfall.reports import spans, wording
from footfall.reports.funnel import STAGES
from footfall.reports.hours import DAY_MINUTES, moment
from footfall.reports.logbook import Logbook
from footfall.types import Floats

MINUTE, QUARTER, HOUR, DAY, WEEK = 60, 900, 3600, 86_400, 604_800
TITLES = {MINUTE: "minute", QUARTER: "15 minutes", HOUR: "hour", DAY: "day", WEEK: "week"}
WHOLE = 0.98  # of a period: with less seen, it is marked as incomplete
MAX_UNCLOCKED = 200_000


@dataclass(frozen=True)
class Periods:
    """`table` has start, end, label, day, minute, due, seen, doubted and each stage; a period never due has no row."""

    length: int
    table: pl.DataFrame
    activities: dict[str, Floats]

    @property
    def title(self) -> str:
        return TITLES[self.length]


def lengths_for(log: Logbook) -> list[int]:
    """Those that divide the footage up, longest first. The 15 minutes of counts.csv are always among them."""
    span, days = log.end - log.start, len(log.days) or (log.end - log.start) / DAY
    if not log.zone and span / QUARTER > MAX_UNCLOCKED:
        return []
    wanted = {WEEK: len(log.days) > 7, DAY: days > 1 or span > 4 * HOUR, HOUR: span > HOUR, QUARTER: True}
    return [length for length, shown in (wanted | {MINUTE: 2 * MINUTE < span <= HOUR}).items() if shown]


def count_periods(log: Logbook, length: int) -> Periods:
    starts, ends = period_bounds(log, length)
    seen = spans.seconds_between(log.seen, starts, ends)
    due = spans.seconds_between(log.due, starts, ends) if log.hours or length >= DAY else ends - starts
    kept = spans.seconds_between(log.due, starts, ends) > 0
    if length == WEEK and log.routine and log.zone:  # so that a week which was joined midway is not taken for whole
        days = {day + timedelta(weekday - day.weekday()) for day in log.days for weekday in range(7)}
        due = spans.seconds_between(log.routine.on(days, log.zone), starts, ends)
    starts, ends = starts[kept], ends[kept]
    columns = {"start": starts, "end": ends, "due": due[kept], "seen": seen[kept]}
    columns |= {"doubted": spans.seconds_between(log.unreliable, starts, ends)}
    columns |= {stage: spans.count_between(log.stages[stage], starts, ends) for stage in STAGES}
    table = pl.DataFrame(columns).hstack(_labels(log, starts, ends, length))
    counts = {name: spans.count_between(times, starts, ends) for name, times in log.activities.items()}
    unwatched = (pl.col("seen") <= 0) & ~pl.Series(np.any(list(counts.values()), axis=0))
    table = table.with_columns(missing=unwatched, partial=~unwatched & (pl.col("seen") < WHOLE * pl.col("due")))
    return Periods(length, table, counts)


def period_bounds(log: Logbook, length: int) -> tuple[Floats, Floats]:
    if not log.zone or length == MINUTE:
        starts = np.arange(math.floor(log.start / length), math.ceil(log.end / length)) * float(length)
        return starts, starts + length
    days = log.days if length < WEEK else sorted({day - timedelta(day.weekday()) for day in log.days})
    minutes = DAY_MINUTES * max(length // DAY, 1)
    whole = np.array([(moment(day, 0, log.zone), moment(day, minutes, log.zone)) for day in days])
    if length >= DAY:
        return whole[:, 0], whole[:, 1]
    edges = [np.append(np.arange(start, end, length), end) for start, end in whole]
    return np.concatenate([own[:-1] for own in edges]), np.concatenate([own[1:] for own in edges])


def _labels(log: Logbook, starts: Floats, ends: Floats, length: int) -> pl.DataFrame:
    """`label` names a period and `tick` marks it on an axis. `day` and `minute` place it in a calendar."""
    rows = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        if log.zone:
            face = log.face(start)
            day, time = wording.day(face), f"{face.hour:02}:{face.minute:02}"
            within = f"{day}, {time}" if len(log.days) > 1 else time
            label = {WEEK: f"From {day}", DAY: day}.get(length, within)
            brief = f"{face:%a} {face.day}" if len(log.days) <= 21 and length == DAY else f"{face.day} {face:%b}"
            rows.append((label, brief if length >= DAY else within, face.toordinal(), 60 * face.hour + face.minute))
        else:
            label = f"Day {start // DAY + 1:.0f}" if length >= DAY else wording.clock(start)
            until = "" if length >= DAY else f" to {wording.clock(end)}"
            rows.append((label + until, label, int(start // DAY), int(start % DAY // 60)))
    return pl.DataFrame(
        rows, {"label": pl.String, "tick": pl.String, "day": pl.Int64, "minute": pl.Int64}, orient="row"
    )
