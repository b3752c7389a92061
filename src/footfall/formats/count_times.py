"""The times of a manual count. "10:30" may be a time of day or a time in the video, so it has several readings."""

from collections.abc import Collection
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from footfall.formats.hints import Hints
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable
from footfall.formats.times import SERIAL_OF_1970, times_of, wall_times, with_colons, with_dates
from footfall.types import DAY_S, Floats

HOUR_S = 3600
DAYTIME_S = 5 * HOUR_S  # a count whose times all look later than this is by the clock
AFTERNOON_S = 7 * HOUR_S  # on a sheet that begins later, and has no pm or 13:00, earlier times are after noon
FIX = "Write times as 09:30, as 2027-02-01 09:30 or in seconds"
_TIME = r"\d+(?:[:.,h]\d+){0,2}h?(?: ?[ap]m)?"
_PERIOD = rf"(?i)^(?<start>{_TIME}|.*\d\d[ T]\d\d?:\d\d(?: ?[ap]m)?) ?(?:[-–—]|to|bis) ?(?<end>{_TIME})$"
_NUMBER = r"^-?[\d.,' ]+([eE][-+]?\d+)?$"
_DAY_0 = "1970-01-01 "


class TimeReading(NamedTuple):
    """One way to read the times of a manual count."""

    times: Floats  # (rows, 1 or 2): each row's start, and its end where the table has ends. NaN for a blank.
    origin: Literal["source", "midnight", "unix"]  # what they are seconds from
    words: str = ""  # how they were read, where the user should be told
    whole_days: bool = False  # whether the table has only dates


def split_periods(text: pl.Series) -> list[pl.Series]:
    """Return the starts and the ends of a column of periods such as "9:00-9:15". Any other is returned alone."""
    parts = text.str.extract_groups(_PERIOD).struct.unnest()
    if not parts["end"].count():
        return [text]
    start, end = parts["start"].fill_null(text), parts["end"]
    early, late = (one.str.extract(r"^(\d+)").cast(pl.Float64) % 12 for one in (start, end))
    shares_pm = end.str.contains("(?i)pm$") & start.str.contains(r"^[\d:.]+$") & (early <= late)  # as in 1-2pm
    return [(start + "pm").zip_with(shares_pm.fill_null(False), start).alias(text.name), end.alias(text.name)]


def time_readings(
    columns: list[pl.Series], dates: pl.Series | None, raw: RawTable, hints: Hints, days: Collection[date]
) -> list[TimeReading]:
    """Return the ways to read the text of the starts, and perhaps of the ends, likeliest first.

    `days` have footage, and may settle whether the day or the month comes first.
    """
    role = next(raw.roles[role] for role in ("start", "time", "date") if role in raw)
    columns = [one.str.replace(r"^(1899-12-3[01]|1904-01-01|0 days) ", "") for one in columns]  # a workbook's times
    if columns[0].str.contains(_NUMBER).all() and not columns[0].str.contains(r"^\d\d?\.\d\d?\.\d+$").any():
        return _of_numbers(columns, dates, raw, hints, days, by_the_hour=role.key == "hour")
    by_clock = _by_clock(columns, dates, raw, hints, days, role.unit)
    if by_clock.origin == "unix" or not columns[0].str.contains(r"^\d+(:\d\d){1,2}([.,]\d+)?$").all():
        return [by_clock]
    elapsed = _stacked([wall_times(one, raw, fix=FIX).seconds for one in columns])
    has_seconds = columns[0].str.contains(":.*:").any()
    if np.nanmin(by_clock.times) >= DAYTIME_S and (has_seconds or len(columns) == 2 or not (elapsed % 5).any()):
        return [by_clock]
    played = TimeReading(elapsed, "source", "hours, minutes and seconds" if has_seconds else "minutes and seconds")
    if has_seconds or len(columns) == 1:
        return [by_clock, played]
    return [by_clock, TimeReading(60 * elapsed, "source", "hours and minutes"), played]


def unix_times(wall: Floats, raw: RawTable, hints: Hints) -> Floats:
    """Convert (rows, columns) wall-clock seconds since 1970 to Unix times."""
    columns = (pl.Series("the time", one * 1000, nan_to_null=True).round().cast(pl.Int64) for one in wall.T)
    return _stacked([_with_clock(one.cast(pl.Datetime("ms")), "", raw, hints)[0] for one in columns])


def _stacked(columns: list[pl.Series]) -> Floats:
    return np.column_stack([one.cast(pl.Float64).to_numpy() for one in columns])


def _with_clock(column: pl.Series, unit: str, raw: RawTable, hints: Hints) -> tuple[pl.Series, bool]:
    """Return seconds, and whether they are Unix times."""
    seconds, clock = times_of(column, unit, raw, hints)
    return (seconds + clock.timestamp() if clock else seconds), clock is not None


def _of_numbers(
    columns: list[pl.Series],
    dates: pl.Series | None,
    raw: RawTable,
    hints: Hints,
    days: Collection[date],
    by_the_hour: bool,
) -> list[TimeReading]:
    """Numbers are seconds, unless they are a spreadsheet's dates or look like 9, 9.30 or 0930."""
    units = {column.name: column.unit for column in raw.roles.values()}
    read = [_with_clock(one, units[one.name], raw, hints) for one in columns]
    times = _stacked([seconds for seconds, _ in read])
    if read[0][1]:
        return [TimeReading(times, "unix")]
    readings, low, high = [TimeReading(times, "source")], np.nanmin(times), np.nanmax(times)
    written = pl.concat([one.alias("") for one in columns]).drop_nulls()
    if units[columns[0].name]:
        return readings
    serials = [SERIAL_OF_1970 + (day - date(1970, 1, 1)).days for day in days]
    if serials and min(serials) - 366 < low <= high < max(serials) + 366:
        wall = ((_stacked([numbers_of(one, raw) for one in columns]) - SERIAL_OF_1970) * DAY_S).round()
        return [TimeReading(unix_times(wall, raw, hints), "unix", whole_days=not (wall % DAY_S).any()), *readings]
    if 0 < low <= high <= 1 and len(columns) == 2:  # a spreadsheet's times of day, as shares of it
        columns = [(numbers_of(one, raw) * DAY_S).round() * 1e9 % (DAY_S * 1e9) for one in columns]
        columns = [one.cast(pl.Int64).cast(pl.Time).cast(pl.String) for one in columns]
    elif written.str.contains(r"^[0-2]\d[0-5]\d$").all() and written.str.starts_with("0").any():
        columns = [one.str.replace(r"(\d\d)$", ":$1") for one in columns]
    elif not written.str.contains(r"^([01]?\d|2[0-4])(\.[0-5]\d)?$").all() or (
        not by_the_hour and (times[np.isfinite(times)][0] < DAYTIME_S / HOUR_S or "label" in raw)
    ):
        return readings
    return [_by_clock(columns, dates, raw, hints, days, ""), *([] if by_the_hour else readings)]


def _by_clock(
    columns: list[pl.Series], dates: pl.Series | None, raw: RawTable, hints: Hints, days: Collection[date], order: str
) -> TimeReading:
    """Read times of day, with their dates where the table has any. A row with no date has that of the row above."""
    columns = [with_colons(one.str.replace(r"(?i)([ap])\.m\.?$", "${1}m")) for one in columns]
    whole_days = not any(one.str.contains(r":\d").any() for one in columns)
    is_plain = all(one.str.contains(r"^\d\d?:\d\d(:[\d.]+)?$").all() for one in columns)  # with no date and no pm
    if whole_days:
        columns = [one + " 00:00" for one in columns]
    elif dates is not None:
        columns[0] = with_dates(columns[0], dates.forward_fill())
    walls, offsets, undated = [], [], []
    for column in columns:
        undated.append(column.str.contains(r"^\d+:\d").fill_null(False).to_numpy())
        has_no_date = pl.Series(undated[-1])
        seconds, ahead = pl.repeat(None, len(column), eager=True), pl.repeat(None, len(column), eager=True)
        for text in (_DAY_0 + column.set(~has_no_date, None), column.set(has_no_date, None)):
            if text.count():
                found = wall_times(text.alias(column.name), raw, order, FIX, days)
                seconds, ahead = found.seconds.fill_null(seconds), found.offsets.fill_null(ahead)
        walls.append(seconds)
        offsets.append(ahead)
    wall, offset, bare = _stacked(walls), _stacked(offsets), np.column_stack(undated)
    known = wall[:, 0][~np.isnan(wall[:, 0])] % DAY_S
    of_day = np.where(bare, wall, wall % DAY_S)
    if is_plain and known[0] >= AFTERNOON_S and HOUR_S <= np.nanmin(of_day) <= np.nanmax(of_day) < 13 * HOUR_S:
        wall = wall + (of_day < AFTERNOON_S) * DAY_S / 2
    midnights = pl.Series(np.where(bare[:, 0], np.nan, wall[:, 0] // DAY_S * DAY_S), nan_to_null=True)
    if dated := bool(midnights.count()):
        wall = wall + bare * midnights.forward_fill().backward_fill().to_numpy()[:, None]
    else:  # the evening may run on past midnight
        wall = wall + DAY_S * ((known[0] >= DAY_S / 2) & (wall[:, :1] <= known[0] - DAY_S / 2))
    if len(columns) == 2:
        wall[:, 1] += DAY_S * (whole_days | (bare[:, 1] & (wall[:, 0] - wall[:, 1] >= DAY_S / 2)))
    if not dated:
        return TimeReading(wall, "midnight")
    stated = np.where(np.isnan(offset), offset[:, :1], offset)
    if not np.isnan(stated).all():
        return TimeReading(wall - stated, "unix")
    if "utc" in columns[0].name.lower():
        return TimeReading(wall, "unix")
    return TimeReading(unix_times(wall, raw, hints), "unix", whole_days=whole_days)
