"""Counts as bars, as a calendar and as lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures.bins import DAY, HOUR
from footfall.measures.periods import Periods
from footfall.types import Floats

MAX_BARS = 120
MAX_DAYS = 92  # of a calendar
MAX_ROWS = 1500  # of a table
MAX_TICKS = 7


@dataclass(frozen=True)
class Calendar:
    """A row for each day. A cell is its state, its count and its share of the highest."""

    measure: str
    most: int
    columns: list[str]
    rows: list[tuple[str, list[tuple[str, int, float]]]]
    numbered: bool
    cut: bool


@dataclass(frozen=True)
class Counts:
    periods: Periods
    rows: list[dict[str, object]]
    top: float
    ticks: list[tuple[float, str]]
    calendar: Calendar | None


@dataclass(frozen=True)
class Lines:
    """In a box 1000 wide and 100 high."""

    paths: list[str]
    dots: list[str]
    top: float
    ticks: list[tuple[float, str]]
    gaps: Sequence[tuple[float, float]] = ()  # left and width, in percent


def round_top(highest: float) -> float:
    """An axis's top, whose half is a round number too."""
    unit = 10 ** math.floor(math.log10(max(highest, 1e-9)))
    return next(step * unit for step in (1, 2, 3, 4, 6, 8, 10) if highest <= step * unit != 3) if highest > 0 else 1


def spread_ticks(labels: Sequence[str], most: int = MAX_TICKS) -> list[tuple[float, str]]:
    """At the left edges of equal columns, in percent."""
    longest = max(map(len, labels), default=0)
    most = most if longest < 7 else 4 if longest < 11 else 2
    step = math.ceil(len(labels) / most) or 1
    step = next((even for even in (1, 2, 4, 8, 12, 16, 24) if even >= step), step)
    places = [(round(100 * at / len(labels), 2), labels[at]) for at in range(0, len(labels), step)]
    return [(left, label) for left, label in places if left <= 100 - 2.2 * len(label)]


def chart_counts(periods: Periods, clocked: bool) -> Counts:
    table = periods.table
    as_calendar = periods.length < DAY and (len(table) > MAX_BARS or table["day"].n_unique() > 2)
    rows = table.tail(MAX_ROWS).to_dicts()
    counts = np.column_stack(list(periods.activities.values()))[-MAX_ROWS:].tolist()
    for row, own in zip(rows, counts, strict=True):
        row["counts"] = own
    top = round_top(max([2, *(row["entered"] + row["went_by"] for row in rows)]))
    ticks = spread_ticks([row["tick"] for row in rows])
    return Counts(periods, rows, top, ticks, _calendar(periods, clocked) if as_calendar else None)


def _calendar(periods: Periods, clocked: bool) -> Calendar:
    measure = "entered" if periods.table["entered"].sum() else "went_by"
    # The hour that autumn repeats shares a cell with the first.
    cells = periods.table.group_by("day", "minute").agg(
        count=pl.col(measure).sum(),
        state=pl.when(pl.col("missing").all())
        .then(pl.lit("missing"))
        .when((pl.col("missing") | pl.col("partial")).any())
        .then(pl.lit("partial"))
        .when(pl.col("unreliable").sum() > 0)
        .then(pl.lit("doubt"))
        .otherwise(pl.lit("")),
    )
    days, minutes = (cells[name].unique().sort().to_list() for name in ("day", "minute"))
    most = max(cells["count"].to_list())
    found = {(day, minute): (state, count, round(count / (most or 1), 2)) for day, minute, count, state in cells.rows()}
    rows = [
        (
            wording.day(date.fromordinal(day)) if clocked else f"Day {day + 1}",
            [found.get((day, minute), ("closed", 0, 0)) for minute in minutes],
        )
        for day in days[-MAX_DAYS:]
    ]
    columns = [f"{minute // 60:02}:{minute % 60:02}" for minute in minutes]
    return Calendar(measure, most, columns, rows, periods.length == HOUR, len(days) > MAX_DAYS)


def chart_lines(series: Sequence[Floats], ticks: list[tuple[float, str]], *, stepped: bool) -> Lines:
    """Each value has an equal share of the width, and NaN leaves a gap."""
    top = round_top(np.nanmax(np.concatenate(series), initial=2))
    paths, dots = [], []
    for values in series:
        width, parts, marks, joined = 1000 / max(len(values), 1), [], [], False
        for place, height in enumerate((100 - 100 * values / top).tolist()):
            if not math.isnan(height):
                point = f"{(place + 0.5 * (not stepped)) * width:.1f} {height:.1f}"
                parts.append(f"{'L' if joined else 'M'}{point}" + f"H{(place + 1) * width:.1f}" * stepped)
                marks.append(f"M{point}h0" * (not stepped))
            joined = not math.isnan(height)
        paths.append("".join(parts))
        dots.append("".join(marks))
    return Lines(paths, dots, top, ticks)
