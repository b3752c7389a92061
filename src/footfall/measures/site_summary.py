"""A site's figures over all the days of a result, from its rows of `site_days` and `site_counts`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import polars as pl

from footfall.measures.bins import HOUR, MINUTE, QUARTER
from footfall.measures.hours import DAY_MINUTES, Hours, hours_of
from footfall.measures.periods import Busiest
from footfall.measures.timeline import MAX_GAP_DAYS
from footfall.result import Result
from footfall.wording import ratio

COLUMNS = pl.Schema(
    {"name": pl.String}
    | dict.fromkeys(("whole_days", "days_down", "visitors", "entering", "exiting", "imbalance"), pl.Int64)
    | {"max_occupancy": pl.Int64, "mean_visit_s": pl.Float64, "sales": pl.Int64, "matched_visitors": pl.Int64}
    | dict.fromkeys(("conversion", "takings"), pl.Float64)
    | {"entering_seen": pl.Int64}  # while every door was seen, on whole days or not
)


@dataclass(frozen=True)
class SiteSummary:
    """One site in a report."""

    name: str  # as the report calls it
    site: str
    doors: Sequence[str]
    hours: Hours | None
    period: tuple[date, date] | None
    bin_s: float
    stored_days: pl.DataFrame  # its rows of `site_days`
    counts: pl.DataFrame  # and of `site_counts`

    @cached_property
    def days(self) -> pl.DataFrame:
        """A row for each day on which the site is open, with its `day` as a date, and whether a door was `down`.

        With opening hours, that includes the days that have no footage at all.
        """
        days = self.stored_days.with_columns(day=pl.col("date").str.to_date("%Y-%m-%d"))
        if self.hours and (recorded := days["day"].drop_nulls().to_list()):
            first, last = self.period or (min(recorded), max(recorded))
            near = {day + timedelta(step) for day in recorded for step in range(-MAX_GAP_DAYS, MAX_GAP_DAYS + 1)}
            due = sorted(day for day in near if first <= day <= last and self.hours.week[day.weekday()])
            days = pl.DataFrame({"day": due}, {"day": pl.Date}).join(days, "day", "left", maintain_order="left")
        return days.with_columns(down=pl.col("entering").is_null())

    @cached_property
    def totals(self) -> dict[str, Any]:
        """Its row of COLUMNS. Counts are of the whole days, and sales of the time that has both sales and footage."""
        entering, stay, down = pl.col("entering"), pl.col("mean_visit_s"), pl.col("down")
        summed = ("visitors", "entering", "exiting", "sales", "matched_visitors", "takings")
        row = self.days.select(
            *(pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in summed),
            pl.col("max_occupancy").max(),
            whole_days=(~down).sum(),
            days_down=down.sum(),
            imbalance=pl.when(entering.count() > 0).then(pl.col("imbalance").abs().sum()),
            mean_visit_s=((stay * entering).sum() / entering.filter(stay.is_not_null()).sum()).fill_nan(None),
        ).row(0, named=True)
        if self.days["takings"].count() < self.days["matched_visitors"].count():
            row["takings"] = None  # it would seem low beside all the visitors
        conversion = None if row["sales"] is None else ratio(row["sales"], row["matched_visitors"])
        return row | {"name": self.name, "conversion": conversion, "entering_seen": self.counts["entering"].sum()}

    @property
    def has_clock(self) -> bool:
        return self.counts["clock_start"].count() > 0

    def periods(self, length: int) -> pl.DataFrame:
        """Return the entries in each hour or quarter of one that the site is open, or none if its bins do not fit that.

        The columns are those of `periods.by_local_time`, and the `clock` time at which each period begins.
        """
        bins = self.counts if self.has_clock and length % self.bin_s == 0 else self.counts.clear()
        clock = pl.col("clock_start").str.slice(0, 19).str.to_datetime("%Y-%m-%dT%H:%M:%S").dt.truncate(f"{length}s")
        day, entering = pl.col("date").str.to_date("%Y-%m-%d"), pl.col("entering")
        table = bins.group_by(day=day, clock=clock).agg(
            entered=entering.sum(), missing=entering.is_null().any(), partial=False, unreliable=0
        )
        minute = pl.col("minute")  # past 1,440 in the small hours of a late opening
        table = table.with_columns(minute=(pl.col("clock") - pl.col("day").cast(pl.Datetime)).dt.total_minutes())
        week = self.hours.week if self.hours else (((0, DAY_MINUTES),),) * 7
        is_open = pl.any_horizontal(
            (pl.col("day").dt.weekday() == weekday) & (minute < closes) & (minute + length // MINUTE > opens)
            for weekday, openings in enumerate(week, 1)
            for opens, closes in openings
        )
        return table.filter(is_open).with_columns(pl.col("day").cast(pl.Int64)).sort("clock")

    @cached_property
    def busiest(self) -> list[Busiest]:
        """The hour and the quarter of an hour with the most entries."""
        found = []
        for length in (HOUR, QUARTER):
            known = self.periods(length).remove("missing")
            if len(known) > 1 and known["entered"].sum():
                start, count = known["clock", "entered"].row(known["entered"].arg_max() or 0)
                found.append(Busiest.at(start, length, count, "entered"))
        return found


def summarise_sites(result: Result) -> list[SiteSummary]:
    """Return a summary of each named site that has a door."""
    doors = {site.name: dict.fromkeys(site.doors) for site in result.project.sites}
    for camera in result.cameras:
        if camera.site and camera.scene.of_kind("entrance"):
            doors.setdefault(camera.site, {})[camera.name] = None
    return [
        SiteSummary(
            name,
            name,
            list(own),
            hours_of(result.project, name),
            result.period,
            result.bin_s,
            result.site_days.filter(site=name),
            result.site_counts.filter(site=name),
        )
        for name, own in doors.items()
        if own
    ]


def sites_table(sites: Sequence[SiteSummary]) -> pl.DataFrame:
    """Return a row of COLUMNS for each site, as `Report.sites`."""
    return pl.DataFrame([site.totals for site in sites], COLUMNS).with_columns(pl.col(pl.Float64).round(6))
