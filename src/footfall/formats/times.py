"""Columns of seconds, lengths of time or clock times, converted to seconds."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from footfall.formats.hints import Hints
from footfall.formats.names import PER_SECOND
from footfall.formats.numbers import MAX_NUMBER, extent_of, numbers_of, text_of
from footfall.formats.raw import RawTable
from footfall.types import DAY_S, Floats

EPOCH_RANGE = (6e8, 4.2e9)  # 1989 to 2103
SERIAL_OF_1970, SERIAL_RANGE = 25569, (32000, 75000)  # a spreadsheet's dates are serial numbers of days
_UNIX = datetime(1970, 1, 1, tzinfo=UTC)
_STAMP = (
    r"(?i)^(?:(?<date>.*?\d),?(?:\s+(?:at\s+)?|T|_))?(?:(?<hour>\d+):)?(?<minute>\d+):(?<second>[0-5]\d(?:[.,]\d+)?)"
    r"\s*(?<half>[ap]m)?\s*(?<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$"
)
_LIKE_A_DATE = r"\d[-./ ]\w+[-./ ]\d|\d{8}|\d,? \d{4}|^[3-7]\d{4}$"
_WEEKDAY = re.compile(r"(?i)^(mo|tu|we|th|fr|sa|su|di|mi|do|so)[a-z]*[.,]* +")
_PLAIN_DATES = (
    "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%B %d, %Y", "%B %d %Y", "%B-%d-%Y",
    *(f"%d{mark}%B{mark}{year}" for mark in " -/" for year in ("%Y", "%y")),
)  # fmt: skip
_AMBIGUOUS_DATES = {
    "dmy": ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"),
    "mdy": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
}
_FIX = "Write time in seconds, or as 2024-03-14 10:00:01.5"

_Days = Collection[date]
Times = tuple[pl.Series, datetime | None]
"""Seconds; and for clock times, the moment that they count from, which is the earliest."""


class WallTimes(NamedTuple):
    """Wall-clock times, before any time zone is applied."""

    seconds: pl.Series  # from 1970, or from midnight where there are no dates
    offsets: pl.Series  # seconds ahead of UTC, or null where that is not stated
    dated: bool


def times_of(column: pl.Series, unit: str, raw: RawTable, hints: Hints) -> Times:
    """Convert a column of `raw` to seconds. `unit` is from its name or --columns: "ms", "utc", "dmy" or empty."""
    if isinstance(column.dtype, pl.Duration):
        return column.dt.total_microseconds() / 1e6, None
    if isinstance(column.dtype, pl.Datetime) and column.null_count() < len(column):
        seconds, name = column.dt.epoch("us").to_numpy() / 1e6, column.dtype.time_zone
        if name is None:
            return _from_wall(seconds, column, raw, hints)
        return _from_unix(seconds, hints.timezone or (hints.zone() if name == "UTC" else ZoneInfo(name)), column, raw)
    if column.dtype == pl.Time:
        return _of_day(column.cast(pl.Int64).to_numpy() / 1e9), None
    if column.dtype == pl.String and column.drop_nulls().head(100).str.contains(r"\d:\d").any():
        return _from_text(column, unit, raw, hints)
    return _from_numbers(column, unit, raw, hints)


def _from_numbers(column: pl.Series, unit: str, raw: RawTable, hints: Hints) -> Times:
    numbers = numbers_of(column, raw, EPOCH_RANGE[1] * 1e9)
    low, high = extent_of(numbers)
    for per_second in [PER_SECOND[unit]] if unit in PER_SECOND else [1, 1e3, 1e6, 1e9]:
        if EPOCH_RANGE[0] < low / per_second < EPOCH_RANGE[1]:
            return _from_unix(numbers.to_numpy() / per_second, hints.zone(), column, raw)
    if SERIAL_RANGE[0] < low <= high < SERIAL_RANGE[1] and _steps_are_tiny(numbers):
        return _from_wall(((numbers.to_numpy() - SERIAL_OF_1970) * DAY_S).round(3), column, raw, hints)
    if max(-low, high) > MAX_NUMBER:
        numbers_of(column, raw)
    return numbers / PER_SECOND[unit] if unit in PER_SECOND else numbers, None


def _steps_are_tiny(numbers: pl.Series) -> bool:
    """Return whether the numbers must be days, as in seconds they would be thousands of frames a second."""
    steps = np.diff(np.unique(numbers.drop_nulls().head(1000).to_numpy()))
    return bool(len(steps) and np.median(steps) < 10 / DAY_S)


def with_dates(times: pl.Series, dates: pl.Series) -> pl.Series:
    """Put its date before each time of day. Times that are not of day are returned as they are."""
    if times.dtype == pl.Time:
        times = times.dt.to_string("%H:%M:%S%.f")
    if times.dtype != pl.String or not dates.cast(pl.String).str.contains(_LIKE_A_DATE).any():
        return times
    of_day = text_of(times).str.replace(r"^(1899-12-3[01]|1904-01-01) ", "")
    joined = text_of(dates).str.replace(r"[ T]00:00:00[.0]*$", "") + " " + of_day
    return joined.zip_with(of_day.str.contains(r"^\d+:\d\d").fill_null(False), times).alias(times.name)


def with_colons(text: pl.Series) -> pl.Series:
    """Write times of day such as 9.30 and 9h30 as 9:30, and 9 as 9:00."""
    text = text.str.replace(r"(?i)(^|\d[ T])(\d\d?)[.h](\d\d)( ?[ap]m)?$", "$1$2:$3$4")
    return text.str.replace(r"(?i)(^|\d[ T])(\d\d?)h?( ?[ap]m)?$", "$1$2:00$3")


def wall_times(column: pl.Series, raw: RawTable, order: str = "", fix: str = "", near: _Days = ()) -> WallTimes:
    """Read a column of text as times of day, with or without dates.

    `order` may be "dmy" or "mdy". Where it is not, and the dates leave it open, the days that are `near` may settle it.
    """
    text = text_of(column).str.strip_prefix("0 days ")  # as pandas writes a length of time
    parts = text.str.extract_groups(_STAMP).struct.unnest()
    # A workbook gives a bare time of day, or a length of time, a date just before 1900.
    parts = parts.with_columns(pl.col("date").replace(["1899-12-30", "1899-12-31", "1904-01-01"], None))
    hour, minute = (pl.col(name).cast(pl.Float64, strict=False) for name in ("hour", "minute"))
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False)
    dated = parts["date"].is_not_null().any()
    short = minute * 3600 + second * 60 if dated else minute * 60 + second  # after a date, 10:30 is half past ten
    of_day = pl.coalesce(hour * 3600 + minute * 60 + second, short)
    afternoon = pl.col("half").str.to_lowercase() == "pm"
    seconds = parts.select(pl.coalesce(of_day % (DAY_S / 2) + afternoon * (DAY_S / 2), of_day)).to_series()
    if dated:
        seconds += _days(parts["date"], order, column, raw, fix, near) * float(DAY_S)
    unusable = (seconds.is_null() | (seconds.abs() > MAX_NUMBER)) & text.is_not_null()
    raw.refuse_cells(column, unusable, "is not a usable time", fix or _FIX)
    zoned = parts["zone"].is_not_null()
    if dated and zoned.any():
        fault = "names no time zone, though other rows do"
        raw.refuse_cells(column, ~zoned & text.is_not_null(), fault, "Write them all alike")
    digits = parts["zone"].str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False).fill_null(0)
    offsets = digits.sign() * (digits.abs() // 100 * 3600 + digits.abs() % 100 * 60)
    return WallTimes(seconds, offsets.set(~zoned, None), bool(dated))


def _from_text(column: pl.Series, unit: str, raw: RawTable, hints: Hints) -> Times:
    seconds, stated_offsets, dated = wall_times(column, raw, unit)
    if not dated:
        return _of_day(seconds.to_numpy()), None
    if stated_offsets.is_null().all():
        if unit == "utc" or "utc" in column.name.lower():
            return _from_unix(seconds.to_numpy(), hints.zone(), column, raw)
        return _from_wall(seconds.to_numpy(), column, raw, hints)
    offsets = stated_offsets.fill_null(0).to_numpy()
    unix = seconds.to_numpy() - offsets
    first = int(np.nanargmin(unix))
    times, clock = _from_unix(unix, hints.zone(), column, raw)
    stated = timedelta(seconds=int(offsets[first]))
    if clock and not hints.timezone and 0 < abs(offsets[first]) < DAY_S and clock.utcoffset() != stated:
        clock = clock.astimezone(timezone(stated))  # the file knows the place better than this computer does
    return times, clock


def _days(dates: pl.Series, order: str, column: pl.Series, raw: RawTable, fix: str, near: _Days) -> pl.Series:
    """Return days since 1970. Whether the day or the month comes first is taken from the dates, and never assumed."""
    distinct = dates.drop_nulls().unique(maintain_order=True).head(10_000).to_list()
    choices = [
        [_day(text, (*_PLAIN_DATES, *forms)) for text in distinct]
        for name, forms in _AMBIGUOUS_DATES.items()
        if order == name or order not in _AMBIGUOUS_DATES
    ]
    likely = {float((day - _UNIX.date()).days) for day in near}

    def misfit(days: list[float | None]) -> tuple[int, int]:
        return days.count(None), -len(likely.intersection(days))

    best, *others = sorted(choices, key=misfit)
    if others and others[0] != best and None not in best and misfit(others[0]) == misfit(best):
        fix = fix or f'Say which with --columns "time_dmy={column.name}" or "time_mdy={column.name}"'
        raw.refuse_cells(column, dates.is_not_null(), "may have the day or the month first", fix)
    return dates.replace_strict(distinct, best, default=None, return_dtype=pl.Float64)


def _day(text: str, forms: tuple[str, ...]) -> float | None:
    if text.isdecimal() and SERIAL_RANGE[0] < float(text) < SERIAL_RANGE[1]:
        return float(text) - SERIAL_OF_1970
    text = _WEEKDAY.sub("", text).replace("Sept ", "Sep ")
    for form in (*forms, *(form.replace("%B", "%b") for form in forms if "%B" in form)):
        with suppress(ValueError):
            return float((datetime.strptime(text, form).replace(tzinfo=UTC) - _UNIX).days)
    return None


def _of_day(seconds: Floats) -> pl.Series:
    """Unwrap times of day: a step from just before midnight to just after it begins another day."""
    seconds, known = seconds.copy(), ~np.isnan(seconds)
    if known.any() and seconds[known].max() < DAY_S:
        steps = np.diff(seconds[known], prepend=seconds[known][0])
        days = np.cumsum(-np.sign(steps) * (np.abs(steps) > 22 * 3600))
        seconds[known] += DAY_S * (days - days.min())
    return pl.Series(seconds.round(6), nan_to_null=True)


def _from_wall(wall: Floats, column: pl.Series, raw: RawTable, hints: Hints) -> Times:
    """Convert wall-clock times. In the hour that a clock shows twice, the order of the rows tells which is meant."""
    _check_years(wall, column, raw)
    zone, rows = hints.zone(), np.flatnonzero(~np.isnan(wall))
    quarters, places = np.unique(wall[rows] // 900, return_inverse=True)
    moments = [(_UNIX + timedelta(seconds=900 * quarter)).replace(tzinfo=zone) for quarter in quarters.tolist()]
    before, after = offsets = np.full((2, len(wall)), np.nan)  # from UTC, on each side of any change of the clocks
    for fold in (0, 1):
        ahead = [(moment.replace(fold=fold).utcoffset() or timedelta()).total_seconds() for moment in moments]
        offsets[fold, rows] = np.array(ahead)[places]
    fix = "Give the zone that the times are in with --timezone, such as UTC"
    raw.refuse_cells(column, before < after, f"the clocks in {zone} skipped", fix)
    twice = np.flatnonzero(before > after)
    steps = np.diff(wall[twice], prepend=-np.inf)
    turns = np.flatnonzero((steps < -1800) | (steps > 3000))
    second_time = twice[np.repeat(steps[turns] < 0, np.diff(turns, append=len(twice)))]
    before[second_time] = after[second_time]
    return _from_unix(wall - before, zone, column, raw)


def _from_unix(unix: Floats, zone: tzinfo, column: pl.Series, raw: RawTable) -> Times:
    _check_years(unix, column, raw)
    first = float(np.nanmin(unix))
    # Rounding takes away the error of the large numbers, which is under a microsecond.
    return pl.Series((unix - first).round(6), nan_to_null=True), (_UNIX + timedelta(seconds=first)).astimezone(zone)


def _check_years(seconds: Floats, column: pl.Series, raw: RawTable) -> None:
    if (outside := (seconds < -DAY_S) | (seconds > EPOCH_RANGE[1])).any():
        raw.refuse_cells(column.cast(pl.String), outside, "is not between 1970 and 2100", _FIX)
