"""A count that someone made: a tally sheet with a row for each period, or a clicker's log with one for each person."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.count_times import FIX as TIMES_FIX
from footfall.formats.count_times import TimeReading, split_periods, time_readings
from footfall.formats.hints import Hints
from footfall.formats.labels import clean_labels, label_table
from footfall.formats.names import COPY, SPANS, Column, Vocabulary, listed, parse_name
from footfall.formats.numbers import counts_of, text_of, unescaped
from footfall.formats.raw import RawTable, rows_left_out
from footfall.formats.times import wall_times
from footfall.types import DAY_S, Floats

FIX = "Give it the columns start,end,in,out for a tally, time,label for a clicker's log or start,end,label for a coding"
PLACE_ROLES = ("site", "camera", "source", "line")
MAX_AT_ONE_CLICK, MIN_PERIOD_S = 1000, 10
_WORDS = {
    "entering": "in ins inbound incoming inward enter enters entered entering entry entries arrivals rein eintritte",
    "exiting": "out outs outbound outgoing outward exit exits exited exiting leaving leave departures raus austritte",
    "passing": "passing passed pass passer passers passersby",
    "browsing": "browsing browsed browse browsers",
}
_ACTIVITY_OF = {word: activity for activity, words in _WORDS.items() for word in words.split()}
_FILLER = r"people|persons?|visitors?|customers?|shoppers?|count(s|ed)?|number|num|no|of|total|manual|tally|going|by"
_ROLES = {
    "start": "start start_time period_start time_from from_time begin from von beginn",
    "end": "end stop end_time period_end stop_time time_to to_time finish to until bis ende",
    "time": "time timestamp datetime date_time clock_time time_of_day video_time time_in_seconds seconds t period "
    "time_period interval time_interval slot time_slot hour uhrzeit zeit",
    "date": "date datum day",
    "label": "label direction activity behavior behaviour event action button counter counter_name type richtung",
    "count": "manual manual_count count people value anzahl",
    "site": "site store shop branch location",
    "camera": "camera camera_name cam",
    "source": "source video file file_name clip recording",
    "line": "line counting_line door entrance gate zone",
}
_TOTAL = r"(?i)^((grand|daily|day|hourly|sub)[ -]?)?(totals?|sum|summe|gesamt|mean|average)\b|\btotals?:?$"
_TITLE_DATE = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d\d? [A-Za-z]{3,9} \d{4}|[A-Za-z]{3,9} \d\d?,? \d{4}"


def meaning_of(text: str, activities: Collection[str]) -> tuple[str, str] | None:
    """Return the activity that a heading or a label names and the rest of it, as ("entering", "a") for "A: In"."""
    text = text.split(COPY)[0]
    if exact := next((name for name in activities if name.lower() == text.strip().lower()), None):
        return exact, ""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    named = {_ACTIVITY_OF[word] for word in words if word in _ACTIVITY_OF}
    rest = [word for word in words if word not in _ACTIVITY_OF and not re.fullmatch(_FILLER, word)]
    if len(named) != 1 or {"time", "seconds", "minutes", "rate", "groups"} & set(rest):
        return None
    return named.pop(), " ".join(rest)


@dataclass(frozen=True)
class _CountVocabulary(Vocabulary):
    """The columns of a manual count. Each column of counts has a role of its own, which begins with "#"."""

    activities: Collection[str] = ()

    def match(self, names: Sequence[str], given: Mapping[str, str]) -> dict[str, Column]:
        found = super().match(names, given)
        free = [name for name in names if all(name != column.name for column in found.values())]
        return found | {f"#{name}": parse_name(name) for name in free if meaning_of(name, self.activities)}

    def missing(self, roles: Collection[str]) -> str:
        if not {"start", "time", "date"} & set(roles):
            return "start or time"
        is_counted = "label" in roles or any(role.startswith("#") for role in roles)
        return "" if is_counted else "in, out or label"


@dataclass(frozen=True)
class ManualCount:
    """What a tally sheet or a clicker's log says."""

    raw: RawTable
    # One for each cell of counts, or each click: its `row` in `raw`, its `label` as written, its `count` or null for a
    # blank, and the columns of PLACE_ROLES.
    entries: pl.DataFrame
    readings: list[TimeReading]  # of the rows of `raw`. A tally's have ends, and a log's do not.
    title_day: date | None  # that the text above the header gives
    notes: list[str]

    @property
    def is_log(self) -> bool:
        return self.readings[0].times.shape[1] == 1


def is_coding(given: Any, hints: Hints) -> bool:
    """Return whether a file or a data frame has labelled spans or BORIS's events, and not counts."""
    with suppress(FootfallError):
        raw = label_table(given, SPANS, hints)
        roles = SPANS.match(raw.table.columns, hints.named_columns)
        counts = "count" in Vocabulary(_ROLES, [], FIX).match(raw.table.columns, {}) and "status" not in roles
        return bool(raw.fps) or not (SPANS.missing(roles) or counts)
    return False


def read_manual_count(given: Any, hints: Hints, activities: Collection[str], days: Collection[date]) -> ManualCount:
    """Read a file or a data frame.

    Args:
        activities: The names that a heading may have, beside the usual words for in and out.
        days: Those that have footage, which may settle whether the day or the month comes first.
    """
    vocabulary = _CountVocabulary(_ROLES, [], FIX, True, activities)
    raw = label_table(given, vocabulary, hints).with_roles(vocabulary, hints.named_columns)
    cells = {role: text_of(_as_text(raw[role])) for role in raw.roles}
    wide = [role for role in cells if role.startswith("#")]
    when = next(role for role in ("start", "time", "date") if role in cells)
    is_total = pl.DataFrame(cells).select(pl.any_horizontal(pl.all().str.contains(_TOTAL))).to_series().fill_null(False)
    is_filled = pl.DataFrame([cells[role] for role in wide or ["label"]]).select(
        pl.any_horizontal(pl.all().is_not_null())
    )
    is_timed = cells[when].str.contains(r"\d").fill_null(False)
    is_note = ~is_filled.to_series() & cells[when].str.contains(r"\p{L}{4}").fill_null(False)
    is_data = is_timed & ~is_total & ~is_note
    if not (is_data & is_filled.to_series()).any():
        raise FootfallError(raw.subject, "it has no row with a time and a count", FIX)
    notes = rows_left_out(raw.subject, int((is_filled.to_series() & ~is_timed & ~is_total).sum()), "with no time")
    dates = cells["date"].set(is_total, None) if "date" in cells and when != "date" else None
    # Other rows are blanked, so that these keep their line numbers.
    cells = {role: column.set(~is_data, None) for role, column in cells.items()}
    columns = [cells[when], cells["end"]] if "end" in cells else split_periods(cells[when])
    readings = time_readings(columns, dates, raw, hints, days)

    places = {
        role: _merged(unescaped(cells[role])) if role in cells else pl.lit(None, pl.String) for role in PLACE_ROLES
    }
    rows = pl.DataFrame({"is_data": is_data}).with_row_index("row").with_columns(**places)
    parts: list[tuple[Any, Any]]  # the label and the count of each row, for each column of counts
    if wide:
        parts = [(pl.lit(raw.roles[role].name.split(COPY)[0]), _counts(cells[role], raw)) for role in wide]
        notes += _unread_columns(raw)
    else:
        parts = [(clean_labels(cells["label"]), _counts(cells["count"], raw) if "count" in cells else pl.lit(1))]
    entries = pl.concat(rows.with_columns(label=label, count=count).filter("is_data") for label, count in parts)
    entries = entries.drop("is_data").with_columns(pl.col("count").cast(pl.Int64))
    notes += rows_left_out(raw.subject, entries["label"].null_count(), "with no label")
    entries = entries.drop_nulls("label")
    if len(columns) == 1 and not _is_tally(entries, readings[0], when == "start" and (bool(wide) or "count" in cells)):
        entries = _clicks(entries, raw)
    else:
        readings = [one._replace(times=_with_ends(one)) for one in readings]
        readings = [one for one in readings if (np.diff(one.times)[is_data.to_numpy()] > 0).all()] or readings
        unsound = is_data.to_numpy() & ~(np.diff(readings[0].times)[:, 0] > 0)
        raw.refuse_cells(cells[when], unsound, "has no later end", f"Give each period its end. {TIMES_FIX}")
    return ManualCount(raw, entries, readings, _title_day(raw, days), notes)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    return column.dt.to_string("%H:%M:%S%.f") if column.dtype == pl.Time else column


def _merged(column: pl.Series) -> pl.Series:
    """Fill in a column that names each place only once, as merged cells do."""
    return column.forward_fill() if column.drop_nulls().is_unique().all() else column


def _counts(text: pl.Series, raw: RawTable) -> pl.Series:
    """Return whole numbers, with null for a blank or a dash."""
    text = text.set(text.is_in(["-", "–", "—"]).fill_null(False), None)
    refusal = "is not a number of people", "Write whole numbers from 0 up, or leave it blank"
    raw.refuse_cells(text, ~text.str.contains(r"^\+?\d[\d.,'’ ]*([eE][-+]?\d+)?$").fill_null(True), *refusal)  # noqa: RUF001
    counts = counts_of(text, raw)
    raw.refuse_cells(text, (counts % 1 != 0).fill_null(False), *refusal)
    return counts


def _unread_columns(raw: RawTable) -> list[str]:
    """Return a note of the columns of numbers that name no activity."""
    used = {column.name for role, column in raw.roles.items() if role != "count"}
    free = (one for one in raw.table if one.name not in used and not one.dtype.is_nested())
    names = [
        one.name
        for one in free
        if text_of(one).count() and text_of(one).str.contains(r"^\d+$").all()
        if parse_name(one.name).key and not re.search(_TOTAL, one.name) and not one.name.startswith("#")
    ]
    return [f"Not scored, as footfall has no such activity: the columns {listed(names)}."] if names else []


def _is_tally(entries: pl.DataFrame, reading: TimeReading, starts_periods: bool) -> bool:
    """Return whether rows that have one time each are periods: they have counts, at steps of one length."""
    by_row = entries.group_by("row").agg(pl.sum("count"))["count"]
    if reading.whole_days or starts_periods:
        return True
    if (by_row == 1).all():
        return False
    steps = np.diff(np.unique(reading.times[entries["row"].to_numpy(), 0])).round(3)
    is_regular = not len(steps) or (steps.min() >= MIN_PERIOD_S and not (steps % steps.min()).any())
    return is_regular and not _is_running_total(entries)


def _with_ends(reading: TimeReading) -> Floats:
    """Return periods that last until the next one, where they have no end or one such as 9:14 before 9:15."""
    starts = reading.times[:, 0]
    steps = np.diff(np.unique(starts[~np.isnan(starts)]))
    if reading.times.shape[1] == 1:
        length = DAY_S if reading.whole_days else steps.min() if len(steps) else np.nan
        return np.column_stack([starts, starts + length])
    lengths = np.diff(reading.times)[:, 0]
    for unit in (1, 60):
        if len(steps) and steps.min() >= 5 * unit and (lengths[~np.isnan(lengths)] == steps.min() - unit).all():
            return reading.times + np.array([0, unit])
    return reading.times


def _is_running_total(entries: pl.DataFrame) -> bool:
    """Return whether the counts are what a clicker showed: they move by one at each row."""
    by_row = entries.group_by("row").agg(pl.sum("count")).sort("row")["count"].diff().abs()
    by_label = entries.select(pl.col("count").diff().over("label", *PLACE_ROLES)).to_series()
    return any(steps.count() > 2 and (steps == 1).all() for steps in (by_row, by_label))


def _clicks(entries: pl.DataFrame, raw: RawTable) -> pl.DataFrame:
    """Return a row for each person. A log may have a running total, or the size of a group, beside a click."""
    count = pl.col("count")
    if entries["row"].is_unique().all():
        count = pl.lit(1) if _is_running_total(entries) else count.fill_null(1 if "label" in raw else 0)
    elif _is_running_total(entries):
        count = count.diff().over("label", *PLACE_ROLES).fill_null(count.clip(0, 1)).clip(0)
    entries = entries.with_columns(count=count.fill_null(0))
    if len(large := entries.filter(pl.col("count") > MAX_AT_ONE_CLICK)):
        cause = f"{raw.where(large['row'][0])} has {large['count'][0]:,} people at one moment"
        raise FootfallError(raw.subject, cause, "Give each period its end")
    return entries[np.repeat(np.arange(len(entries)), entries["count"].to_numpy())].with_columns(count=1)


def _title_day(raw: RawTable, days: Collection[date]) -> date | None:
    title = re.sub(r"(?i)(printed|generated|exported|created|saved|updated).*", "", raw.preamble)
    if len(written := set(re.findall(_TITLE_DATE, title))) == 1:
        with suppress(FootfallError):
            seconds = wall_times(pl.Series([f"{written.pop()} 00:00"]), raw, near=days).seconds[0]
            return date(1970, 1, 1) + timedelta(seconds=seconds)
    return None
