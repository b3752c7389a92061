"""Lays out charts: counts as bars or a calendar, and occupancy and busy times as lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR, MINUTE, QUARTER, WEEK
from footfall.measures.comparison import Profile
from footfall.measures.hours import WEEKDAYS
from footfall.measures.occupancy import highest_levels
from footfall.measures.periods import by_local_time, count_periods, lengths_for
from footfall.measures.site_summary import SiteSummary
from footfall.measures.timeline import Timeline
from footfall.types import Bools, Floats, Ints

MAX_BARS = 120
MAX_DAYS = 92  # of a calendar
MAX_ROWS = 1500  # of a table
MAX_TICKS = 7
OCCUPANCY_COLUMNS = 240
PERIOD_NAMES = {MINUTE: "minute", QUARTER: "15 minutes", HOUR: "hour", DAY: "day", WEEK: "week"}
Ticks = list[tuple[float, str]]  # the percent along an axis, and a label


@dataclass(frozen=True)
class Calendar:
    """A grid with a row for each day and a column for each time of day."""

    measure: str  # the stage of the funnel that shades it
    most: int
    columns: list[str]
    rows: list[tuple[str, list[dict[str, Any] | None]]]  # a cell is a row of `by_local_time`, or None when closed
    cut: bool  # whether earlier days are left out


@dataclass(frozen=True)
class CountsChart:
    """Counts in periods of `length` seconds, as bars or as a calendar, and as a table."""

    length: int
    title: str
    table: pl.DataFrame  # from `count_periods`
    rows: list[dict[str, Any]]  # its last rows, each with a `label`
    top: float
    ticks: Ticks
    calendar: Calendar | None
    activity_names: Sequence[str]  # of each row's `counts`
    is_shop_front: bool


@dataclass(frozen=True)
class LineChart:
    """SVG paths in a box 1000 wide and 100 high."""

    paths: list[str]
    dots: list[str]
    top: float
    ticks: Ticks
    labels: Sequence[str]  # of the columns
    gaps: Sequence[tuple[float, float]] = ()  # left and width, in percent
    peaks: Sequence[tuple[int, str]] = ()  # each line's highest value, and when that was


def chart_counts(timeline: Timeline, brief: bool = False) -> list[CountsChart]:
    """Return a chart for each length of period that suits a timeline, longest first; with `brief`, the first two."""
    charts, shop = [], timeline.is_shop_front
    for length in lengths_for(timeline)[: 2 if brief else None]:
        if (table := count_periods(timeline, length)).is_empty():
            continue
        rows = table.tail(MAX_ROWS).to_dicts()
        for row in rows:
            row["label"], row["tick"] = _label_and_tick(timeline, length, row["start"], row["end"])
        top = _round_top(max([2, *(row["entered"] + row["went_by"] if shop else row["people"] for row in rows)]))
        as_calendar = length < DAY and (len(table) > MAX_BARS or table["day"].n_unique() > 2)
        calendar = _calendar(by_local_time(table), timeline.main_stage, bool(timeline.zone)) if as_calendar else None
        ticks = _spread_ticks([row["tick"] for row in rows])
        charts.append(
            CountsChart(
                length, PERIOD_NAMES[length], table, rows, top, ticks, calendar, list(timeline.activities), shop
            )
        )
    return charts


def _label_and_tick(timeline: Timeline, length: int, start: float, end: float) -> tuple[str, str]:
    """Return a period's name in a table, and its shorter name on an axis."""
    if not timeline.zone:
        tick = f"Day {start // DAY + 1:.0f}" if length >= DAY else wording.clock(start)
        return tick if length >= DAY else f"{tick} to {wording.clock(end)}", tick
    moment = timeline.local_time(start)
    day = wording.day(moment)
    if length < DAY:
        label = f"{day}, {moment:%H:%M}" if len(timeline.days) > 1 else f"{moment:%H:%M}"
        return label, label
    tick = f"{moment:%a} {moment.day}" if length == DAY and len(timeline.days) <= 21 else f"{moment.day} {moment:%b}"
    return f"From {day}" if length == WEEK else day, tick


def _calendar(table: pl.DataFrame, measure: str, clocked: bool) -> Calendar:
    days, minutes = (table[name].unique().sort().to_list() for name in ("day", "minute"))
    cells, rows = table.rows_by_key(("day", "minute"), named=True, unique=True), []
    for day in days[-MAX_DAYS:]:
        label = wording.day(date(1970, 1, 1) + timedelta(day)) if clocked else f"Day {day + 1}"
        rows.append((label, [cells.get((day, minute)) for minute in minutes]))
    columns = [f"{minute // 60 % 24:02}:{minute % 60:02}" for minute in minutes]
    return Calendar(measure, max(table[measure]), columns, rows, len(days) > MAX_DAYS)


def chart_occupancy(table: pl.DataFrame, timeline: Timeline) -> LineChart | None:
    """Return a line for each place in a camera's rows of `occupancy`."""
    if not timeline.seconds_seen or table.filter(place="in view").is_empty():
        return None
    places = table.partition_by("place")
    return chart_levels(
        [(own["time"].to_numpy() + timeline.origin, own["people"].to_numpy()) for own in places], timeline
    )


def chart_levels(steps: Sequence[tuple[Floats, Ints]], timeline: Timeline) -> LineChart:
    """Return a line for each number of people, given when it changes and to what. Shut hours take no room."""
    spans = timeline.spanned
    so_far = np.append(0, np.diff(spans).cumsum())
    along = np.linspace(0, so_far[-1], OCCUPANCY_COLUMNS + 1)
    span = np.minimum(np.searchsorted(so_far, along, "right"), len(spans)) - 1
    edges = spans[span, 0] + along - so_far[span]
    unseen = intervals.seconds_between(timeline.seen, edges[:-1], edges[1:]) <= 0

    series = [np.where(unseen, np.nan, highest_levels(*own, edges)) for own in steps]
    chart = _lines(series, [_when(timeline, edge) for edge in edges[:-1].tolist()], MAX_TICKS, stepped=True)
    highest = [(int(people.max()), _when(timeline, times[people.argmax()])) for times, people in steps]
    return replace(chart, gaps=_gaps(unseen), peaks=highest)


def chart_site_entries(site: SiteSummary) -> Calendar | None:
    """Return a site's entries by day and hour, unless it has only one such hour."""
    hours = site.periods(HOUR)
    if len(hours) < 2:
        return None
    return _calendar(hours.with_columns(entered=pl.col("entered") * ~pl.col("missing")), "entered", clocked=True)


def chart_site_occupancy(site: SiteSummary) -> LineChart | None:
    """Return a line of the most people inside a site in each of its bins, or in each few of them."""
    bins, most = site.counts, pl.col("max_occupancy")
    if len(bins) < 2 or not bins["max_occupancy"].count():
        return None
    column = pl.int_range(pl.len()) // math.ceil(len(bins) / (2 * OCCUPANCY_COLUMNS))
    columns = bins.group_by(column=column, maintain_order=True).agg(pl.col("start", "clock_start").first(), most.max())
    labels = [wording.clock(start) for start in columns["start"]]
    if site.has_clock:
        moments, several = map(datetime.fromisoformat, columns["clock_start"]), bins["date"].n_unique() > 1
        labels = [wording.day(moment) if several else f"{moment:%H:%M}" for moment in moments]
    values = columns["max_occupancy"].cast(pl.Float64).to_numpy()
    chart = _lines([values], labels, MAX_TICKS, stepped=True)
    # A day's name stands where the day begins.
    firsts = [(100 * labels.index(label) / len(labels), label) for label in dict.fromkeys(labels)]
    ticks = [
        (round(left, 2), label)
        for left, label in firsts[:: math.ceil(len(firsts) / MAX_TICKS)]
        if left <= 100 - 2.2 * len(label)
    ]
    return replace(chart, gaps=_gaps(np.isnan(values)), ticks=ticks if len(firsts) < len(labels) else chart.ticks)


def _gaps(unknown: Bools) -> list[tuple[float, float]]:
    """Return the left and the width, in percent, of each run of marked columns."""
    edges = np.flatnonzero(np.diff(unknown, prepend=False, append=False)).reshape(-1, 2) * 100 / len(unknown)
    return [(round(left, 2), round(right - left, 2)) for left, right in edges.tolist()]


def _when(timeline: Timeline, time: float) -> str:
    if not timeline.zone:
        return wording.clock(time)
    moment = timeline.local_time(time)
    if len(timeline.days) > 1:
        return f"{wording.day(moment)}, {moment:%H:%M}"
    return f"{moment:%H:%M:%S}" if timeline.end - timeline.start < 600 else f"{moment:%H:%M}"


def chart_profile(profile: Profile) -> LineChart:
    """Return a line for each camera's averages by the hour of the day, or by the weekday."""
    labels = [f"{slot:02}:00" if profile.by == "hour" else WEEKDAYS[slot][:3] for slot in profile.slots]
    return _lines(profile.series, labels, MAX_TICKS + 1, stepped=False)


def _lines(series: Sequence[Floats], labels: Sequence[str], max_ticks: int, *, stepped: bool) -> LineChart:
    """Return steps, or dots joined by lines. Each value has an equal share of the width, and NaN leaves a gap."""
    top, width = _round_top(np.nanmax(np.concatenate(series), initial=2)), 1000 / len(labels)
    paths, dots = [], []
    for values in series:
        path, marks, heights = "", "", 100 - 100 * values / top
        for place in np.flatnonzero(~np.isnan(heights)).tolist():
            point = f"{(place if stepped else place + 0.5) * width:.1f} {heights[place]:.1f}"
            path += f"L{point}" if place and not np.isnan(heights[place - 1]) else f"M{point}"
            if stepped:
                path += f"H{(place + 1) * width:.1f}"
            else:
                marks += f"M{point}h0"
        paths.append(path)
        dots.append(marks)
    return LineChart(paths, dots, top, _spread_ticks(labels, max_ticks), labels)


def _round_top(highest: float) -> float:
    """Return a top for an axis whose values reach 2 or more, such that its half is a round number too."""
    unit = 10 ** math.floor(math.log10(highest))
    return next(step * unit for step in (1, 2, 3, 4, 6, 8, 10) if highest <= step * unit != 3)


def _spread_ticks(labels: Sequence[str], most: int = MAX_TICKS) -> Ticks:
    """Return ticks at the left edges of some of the equal columns that have these labels."""
    longest = max(map(len, labels))
    step = math.ceil(len(labels) / (most if longest < 7 else 4 if longest < 11 else 2))
    step = next((even for even in (1, 2, 4, 8, 12, 16, 24) if even >= step), step)
    places = [(round(100 * at / len(labels), 2), labels[at]) for at in range(0, len(labels), step)]
    return [(left, label) for left, label in places if left <= 100 - 2.2 * len(label)]
