"""Figures of whole sites."""

from datetime import date, timedelta, tzinfo

import polars as pl
from matplotlib.figure import Figure

from footfall.measures.hours import unix_time
from footfall.reports.figures.style import BLUE, GREEN, RED, Drawn, new_figure, plain
from footfall.reports.figures.time_axis import MAX_STEPS, TimeAxis, count_on_y
from footfall.result import Result
from footfall.wording import duration


def site_figures(result: Result) -> Drawn:
    """Yield each site's entries, exits and occupancy: in the result's bins if there is room, and by the day."""
    for (site,), bins in result.site_counts.group_by("site", maintain_order=True):
        clocked = bins["clock_start"].null_count() == 0
        zone = next((one.clock.tzinfo for one in result.footage if clocked and one.clock and one.site == site), None)
        names = [site] if site else []
        if zone:
            unix = pl.col("clock_start", "clock_end").str.to_datetime(time_zone="UTC").dt.epoch("ms") / 1000
            bins = bins.with_columns(unix.name.map(lambda name: name.removeprefix("clock_")))
        if 1 < len(bins) <= MAX_STEPS:
            yield ("site", *names), _site(site, bins, duration(result.bin_s), zone)
        days = result.site_days.filter(pl.col("site").eq_missing(site))
        if zone and len(days) > 1:
            dates = list(map(date.fromisoformat, days["date"]))
            starts, ends = ([unix_time(day + timedelta(lag), 0, zone) for day in dates] for lag in (0, 1))
            days = days.with_columns(start=pl.Series(starts), end=pl.Series(ends))
            yield ("site by day", *names), _site(site, days, "day", zone)


def _site(site: str | None, rows: pl.DataFrame, period: str, zone: tzinfo | None) -> Figure:
    spans = rows["start", "end"].to_numpy()
    axis = TimeAxis.of_bins(spans, rows["entering"].is_not_null().to_numpy(), zone)
    figure, (flow, inside) = new_figure(f"All the doors of {plain(site or 'the site')}", rows=2)
    for name, colour in (("entering", GREEN), ("exiting", RED)):
        axis.draw_bins(flow, spans, rows[name].to_numpy(), color=colour, label=name)
    axis.draw_bins(inside, spans, rows["max_occupancy"].to_numpy(), color=BLUE)
    for axes, label in ((flow, f"People per {period}"), (inside, "Most people inside")):
        axes.set_ylabel(label)
        count_on_y(axes)
    return axis.finish(figure)
