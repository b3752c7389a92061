"""The figures that set weeks, cameras or shops side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from footfall.reporting.comparing import Matched, Profile, match, profiles, quarters_of
from footfall.reporting.conversion import Conversion, convert, share_out
from footfall.reporting.sales import Sales
from footfall.reporting.sections import Section

COLUMNS = pl.Schema(
    {"name": pl.String, "period": pl.String}
    | dict.fromkeys(("hours_seen", "hours_missing"), pl.Float64)
    | dict.fromkeys(("entered", "went_by", "stopped"), pl.Int64)
    | dict.fromkeys(("capture_rate", "entered_per_hour", "went_by_per_hour", "matched_capture_rate"), pl.Float64)
    | dict.fromkeys(("sales", "conversion", "takings"), pl.Float64)
)


@dataclass(frozen=True)
class Summary:
    sections: Sequence[Section]
    conversions: list[Conversion | None]
    matched: Matched
    profiles: list[Profile]

    @property
    def table(self) -> pl.DataFrame:
        rows = []
        for section, conversion, hourly in zip(self.sections, self.conversions, self.matched.per_hour, strict=True):
            log, sold = section.log, conversion and conversion.total
            funnel = log.funnel
            counts = (funnel.entered, funnel.went_by, funnel.stopped) if log.seconds_seen else (None,) * 3
            rates = (hourly.entered, hourly.went_by, hourly.capture_rate) if hourly else (None,) * 3
            sales = (sold.sales, sold.conversion, sold.amount) if sold else (None,) * 3
            hours = (log.seconds_seen / 3600, log.seconds_missing / 3600)
            rows.append((section.name, log.period, *hours, *counts, funnel.capture_rate, *rates, *sales))
        return pl.DataFrame(rows, COLUMNS, orient="row").with_columns(pl.col(pl.Float64).round(6))


def summarise(sections: Sequence[Section], sales: Sequence[Sales] = ()) -> Summary:
    logs = [section.log for section in sections]
    shares = share_out(sales, [section.name for section in sections], logs) if sales else [None] * len(logs)
    conversions = [convert(share, log) if share else None for share, log in zip(shares, logs, strict=True)]
    quarters = [quarters_of(log) for log in logs] if all(log.zone for log in logs) else []
    return Summary(sections, conversions, match(logs, quarters), profiles(quarters))
