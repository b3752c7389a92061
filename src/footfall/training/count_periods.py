"""Lay a manual count and a place's footage on one axis of time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, reduce
from typing import Any

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.count_times import TimeReading, unix_times
from footfall.formats.hints import Hints
from footfall.formats.manual_counts import ManualCount
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.timeline import by_source
from footfall.result import Result
from footfall.training.count_places import CountedPlace
from footfall.training.parameters import CHECK
from footfall.types import DAY_S, Floats, Footage, Ints, Span


@dataclass(frozen=True)
class FootageAxis:
    """A place's footage in Unix time, or one source in its own seconds. Spans are (n, 2) intervals."""

    footage: Sequence[Footage]
    by_clock: bool

    def shift(self, one: Footage) -> float:
        """Return what is added to a source's seconds to put them on this axis."""
        return one.clock.timestamp() if self.by_clock and one.clock else 0.0

    @cached_property
    def spans(self) -> Floats:
        """The first and the last moment of each source, which may overlap."""
        return np.array([(one.start + self.shift(one), one.end + self.shift(one)) for one in self.footage])

    @cached_property
    def seen(self) -> Floats:
        return self._at_every_camera(map(intervals.seen_in, self.footage))

    def watched(self, result: Result) -> Floats:
        """Return the time that is seen, with that beyond the ends of a track file which may only have been quiet."""
        return self._at_every_camera([*intervals.seen_in(one), *_quiet_ends(result, one)] for one in self.footage)

    def _at_every_camera(self, spans: Iterable[Iterable[Any]]) -> Floats:
        """Return the time that all the cameras have, given some spans of each source in its own seconds."""
        cameras: dict[str, list[tuple[float, float]]] = {}
        for one, own in zip(self.footage, spans, strict=True):
            cameras.setdefault(one.camera, []).extend((a + self.shift(one), b + self.shift(one)) for a, b, *_ in own)
        return reduce(intervals.intersection, map(intervals.as_intervals, cameras.values()))

    def times(self, rows: pl.DataFrame) -> Floats:
        """Return the sorted times of rows with a `source` and a `time`. A source's last instant belongs to it."""
        latest = by_source({one.name: max(one.end - 1e-3, one.start) for one in self.footage})
        shifts = by_source({one.name: self.shift(one) for one in self.footage})
        rows = rows.filter(pl.col("source").is_in([one.name for one in self.footage]))
        return np.sort(rows.select(pl.min_horizontal("time", latest) + shifts).to_series().to_numpy())

    def describe(self, start: float, end: float) -> dict[str, Any]:
        """Return the columns that say when a period is. Its seconds are those of the source that has most of it."""
        one = self.footage[int((np.minimum(self.spans[:, 1], end) - np.maximum(self.spans[:, 0], start)).argmax())]
        start, end = round(start - self.shift(one), 3), round(end - self.shift(one), 3)
        first, last = (one.clock and one.clock_at(moment) for moment in (start, end))
        period = f"{wording.clock(start)} to {wording.clock(end)}"
        if self.by_clock and first and last:
            form = "%H:%M:%S" if first.second or last.second else "%H:%M"
            period = f"{wording.day(first)} {first:{form}} to {last:{form}}"
            period += f" on {wording.day(last)}" if end - start > DAY_S / 2 and last.date() != first.date() else ""
        clocks = {"clock_start": first and first.isoformat(), "clock_end": last and last.isoformat()}
        return {"start": start, "end": end, "source": one.name, "period": period, **clocks}


def _quiet_ends(result: Result, one: Footage) -> list[Span]:
    if one.parts:
        return []
    people = result.activities.filter(source=one.name)["person_id"].n_unique()
    quiet = CHECK.quiet_gaps * one.seconds_seen / max(people, 1)
    ends = one.quiet or [(one.start - quiet, one.start), (one.end, one.end + quiet)]
    return [(start, end) for start, end in ends if end <= one.start or start >= one.end]


@dataclass(frozen=True)
class PlacedRows:
    """The rows of a manual count that are of one place, on that place's axis."""

    axis: FootageAxis
    times: Floats  # as in a TimeReading, with every row of the table
    hits: float  # how many of the place's own rows fall on its footage
    note: str = ""
    whole_days: bool = False


def footage_days(footage: Iterable[Footage]) -> list[date]:
    """Return the local dates that have footage, in order."""
    ends = [(one.clock_at(one.start).date(), one.clock_at(one.end).date()) for one in footage if one.clock]
    return sorted({first + timedelta(n) for first, last in ends for n in range((last - first).days + 1)})


def place_rows(count: ManualCount, rows: dict[CountedPlace, Ints], hints: Hints) -> dict[CountedPlace, PlacedRows]:
    """Return the rows of each place, in the reading of their times that puts most of them on footage."""
    choices, refusals = [], []
    for reading in count.readings:
        try:
            choices.append({place: _placed(count, reading, place, own, hints) for place, own in rows.items()})
        except FootfallError as refusal:
            if reading.origin == "midnight":  # they fit the clock on several days
                raise
            refusals.append(refusal)
    best = max(choices, key=lambda choice: sum(one.hits for one in choice.values()), default={})
    if any(one.hits for one in best.values()):
        return best
    if refusals:
        raise refusals[0]
    axis = next(iter(best.values())).axis
    when = axis.describe(float(axis.spans.min()), float(axis.spans.max()))["period"]
    fix = "Check its dates and --timezone" if axis.by_clock else "Give its times in seconds from the source's start"
    if not axis.by_clock and count.readings[0].origin == "midnight":
        fix = 'For times of day, analyse the source again with --start "2027-01-02 09:30". Or else give seconds'
    raise FootfallError(count.raw.subject, f"none of its times is in the footage, which runs from {when}", fix)


def _placed(count: ManualCount, reading: TimeReading, place: CountedPlace, rows: Ints, hints: Hints) -> PlacedRows:
    raw, clocked = count.raw, [one for one in place.footage if one.clock]

    def on(axis: FootageAxis, times: Floats, note: str = "") -> PlacedRows:
        # A period counts by its middle. One that only touches the footage still counts for a little.
        middles, spans = times[rows].mean(axis=1), intervals.as_intervals(map(tuple, axis.spans.tolist()))
        touching = intervals.seconds_between(spans, times[rows, 0], times[rows, -1]) > 0
        hits = intervals.contains(spans, middles).sum() + touching.any() / 2
        return PlacedRows(axis, times, float(hits), note, reading.whole_days)

    if reading.origin == "unix" and not clocked:
        fix = 'Analyse it again with --start "2027-01-02 09:30", or give the times in seconds'
        raise FootfallError(raw.subject, f"it has clock times, and the clock of {place.sources[0]} is not known", fix)
    if reading.origin == "unix":
        return on(FootageAxis(clocked, True), reading.times)
    if reading.origin == "source" or not clocked:  # a track file's own times of day are seconds from midnight too
        if len(place.sources) > 1 and reading.origin == "source":
            fix = f"Add a source column with one of {listed(place.sources, 5)}, or give clock times"
            raise FootfallError(raw.subject, "its times are from the start of a source, and there are several", fix)
        note = reading.words and f"Its times were read as {reading.words} from the start of the source."
        return on(FootageAxis(place.footage, False), reading.times + place.shift, note)
    days, axis = footage_days(clocked), FootageAxis(clocked, True)

    def on_day(day: date) -> PlacedRows:
        times = unix_times(reading.times + (day - date(1970, 1, 1)).days * DAY_S, raw, hints)
        return on(axis, times, f"Its times were read as times of day on {wording.day(day)} {day.year}.")

    if count.title_day in days:
        return on_day(count.title_day)
    best, *others = sorted(map(on_day, [*days, days[0] - timedelta(1)]), key=lambda one: -one.hits)
    if best.hits and count.title_day:
        cause = f"its title has the date {count.title_day}, which has no footage"
        raise FootfallError(raw.subject, cause, "Add a date column with the day of the count")
    if others[0].hits >= 1 and others[0].hits > best.hits / 2:
        cause = "it has times of day with no date, and there is footage at those times on several days"
        raise FootfallError(raw.subject, cause, "Add a date column, or the date in a title above the header")
    return best
