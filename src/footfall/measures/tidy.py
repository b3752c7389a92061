"""Every figure over time in one long table, and real dates for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from footfall.result import Result

_WHERE = ("site", "camera", "zone")
_WHEN: dict[str, Any] = {"date": pl.Date, "clock_start": pl.Datetime("ms"), "clock_end": pl.Datetime("ms")}
TIDY_COLUMNS = pl.Schema(
    dict.fromkeys((*_WHERE, "measure"), pl.String)
    | {"value": pl.Float64, **_WHEN, "seconds_seen": pl.Float64}
    | {"source": pl.String, "start": pl.Float64, "end": pl.Float64}
)


def with_real_dates(table: pl.DataFrame) -> pl.DataFrame:
    """Return the table with its clock times and dates as such, and not as text. They are local, and have no offset."""
    clocks = pl.selectors.by_name("clock_start", "clock_end", "clock_time", require_all=False) & pl.selectors.string()
    dates = pl.selectors.by_name("date", require_all=False) & pl.selectors.string()
    local = clocks.str.head(len("2027-01-02T09:30:00.000")).str.to_datetime("%Y-%m-%dT%H:%M:%S%.3f", time_unit="ms")
    return table.with_columns(local, dates.str.to_date("%Y-%m-%d"))


def tidy_table(result: Result) -> pl.DataFrame:
    """Return a row for each place, period and measure. No two kinds of row share a measure's name."""
    return pl.concat([TIDY_COLUMNS.to_frame(), *_parts(result)], how="diagonal_relaxed").cast(TIDY_COLUMNS)


def _parts(result: Result) -> Iterator[pl.DataFrame]:
    yield _long(result.site_counts, "site_")
    yield _long(result.site_days, "day_")
    yield _long(result.counts, "", (*result.activity_names, "people_entered", "people_went_by", "staff"))
    zones = _long(result.zone_counts, "zone_")
    # A line has no stays, and an area no crossings.
    yield zones.filter(pl.col("value").is_not_null().any().over(*_WHERE, "measure"))


def _long(table: pl.DataFrame, prefix: str, measures: tuple[str, ...] | None = None) -> pl.DataFrame:
    measures = measures or tuple(one.name for one in table if one.dtype.is_numeric() and one.name not in TIDY_COLUMNS)
    described = [name for name in table.columns if name in TIDY_COLUMNS and name not in measures]
    labels = {name: f"m {prefix}{name}" for name in measures}  # an activity may be called "value"
    rows = with_real_dates(table[[*described, *measures]].rename(labels))
    if "date" not in described:
        rows = rows.with_columns(date=pl.col("clock_start").dt.date())
    long = rows.unpivot(list(labels.values()), index=[*dict.fromkeys((*described, "date"))], variable_name="measure")
    return long.with_columns(pl.col("measure").str.slice(2))
