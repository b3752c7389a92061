"""Figures of a camera's counts: over time, by the hour of the week, as a funnel, and person by person."""

from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from footfall.measures.bins import DAY, HOUR, MINUTE, QUARTER, WEEK
from footfall.measures.hours import WEEKDAYS
from footfall.measures.periods import count_periods, lengths_for
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import Timeline, by_source
from footfall.reports.figures.style import BLUE, GREEN, Drawn, colours_of, new_figure, plain
from footfall.reports.figures.time_axis import TimeAxis, count_on_y
from footfall.result import DWELL_BANDS, DWELL_BANDS_S
from footfall.wording import duration, rate

PERIODS = {MINUTE: "minute", QUARTER: "quarter hour", HOUR: "hour", DAY: "day", WEEK: "week"}
MIN_PERIODS, MAX_PERIODS = 2, 400
MAX_PEOPLE = 200  # in a timeline
THURSDAY = 3  # the weekday of 1 January 1970


def camera_figures(measures: CameraMeasures) -> Drawn:
    """Yield those of a camera's charts that have something to show."""
    timeline, tables = measures.timeline, measures.tables
    for length in lengths_for(timeline):
        periods = count_periods(timeline, length)
        if MIN_PERIODS <= len(periods) <= MAX_PERIODS:
            yield (f"counts by {PERIODS[length]}",), _counts(timeline, periods, PERIODS[length])
        if length == HOUR and len(timeline.days) > 1:
            yield ("busy times",), _busy_times(timeline, periods)
    if timeline.funnel.everyone:
        yield ("funnel",), _funnel(timeline)
    if len(measures.observations.people):
        yield ("occupancy",), _occupancy(timeline, tables["occupancy"])
        if len(measures.observations.people) <= MAX_PEOPLE:
            yield ("timeline",), _timeline(measures)
    queues = [zone.name for zone in measures.result.scene.of_kind("queue")]  # whose own figures have only real waits
    for zone, rows in tables["dwell"].filter(pl.col("people") > 0).group_by("zone", maintain_order=True):
        if zone[0] not in queues:
            yield ("dwell", *filter(None, zone)), _dwell(zone[0], rows)


def _counts(timeline: Timeline, periods: pl.DataFrame, period: str) -> Figure:
    bins, missing = periods["start", "end"].to_numpy(), periods["missing"].to_numpy()
    (figure, (axes,)), axis = new_figure(f"Counts by {period}"), TimeAxis.of_bins(bins, ~missing, timeline.zone)
    counts = np.where(missing[:, None], np.nan, periods["counts"].to_numpy())
    for values, (name, colour) in zip(counts.T, colours_of(list(timeline.activities)).items(), strict=True):
        if np.nansum(values):
            axis.draw_bins(axes, bins, values, color=colour, label=plain(name))
    axis.shade(axes, bins[periods["partial"].to_numpy()], facecolor="#fbefd5", label="only partly seen")
    axes.set_ylabel(f"Count per {period}")
    count_on_y(axes)
    return axis.finish(figure)


def _busy_times(timeline: Timeline, hours: pl.DataFrame) -> Figure:
    entries = bool(timeline.counts["entering"])
    counts = hours["counts"].to_numpy()
    hours = hours.with_columns(
        count=counts[:, list(timeline.activities).index("entering")] if entries else counts.sum(1)
    )
    means = hours.filter(~pl.col("missing"), ~pl.col("partial"))
    means = means.group_by(weekday=(pl.col("day") + THURSDAY) % 7, hour=pl.col("minute") // 60).agg(pl.mean("count"))
    grid = np.full((7, 24), np.nan)
    grid[means["weekday"].to_numpy(), means["hour"].to_numpy()] = means["count"].to_numpy()
    figure, (axes,) = new_figure("Busy times, in the hours that were seen whole")
    cells = axes.pcolormesh(np.arange(25), np.arange(8) - 0.5, grid, vmin=0)
    figure.colorbar(cells, label=f"Mean {'entries' if entries else 'activities'} per hour")
    axes.set_yticks(range(7), [day[:3] for day in WEEKDAYS])
    axes.set(xticks=range(0, 25, 3), xlabel=f"Hour of the day ({timeline.zone})", ylabel="Weekday", ylim=(6.5, -0.5))
    return figure


def _funnel(timeline: Timeline) -> Figure:
    funnel = timeline.funnel
    stages = {"Came by": funnel.everyone, "Stopped": funnel.stopped, "Entered": funnel.entered}
    figure, (axes,) = new_figure(f"Funnel: a capture rate of {rate(funnel.capture_rate)}", height=2.2)
    axes.bar_label(axes.barh(list(stages), list(stages.values()), color=BLUE), fmt="{:,.0f}", padding=3)
    axes.set(xlabel="People", ylabel="Stage", ylim=(2.5, -0.5), xmargin=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _occupancy(timeline: Timeline, occupancy: pl.DataFrame) -> Figure:
    (figure, (axes,)), axis = new_figure("Occupancy"), TimeAxis.of(timeline)
    for (place,), rows in occupancy.group_by("place", maintain_order=True):
        style = (
            {"color": BLUE, "label": place} if place == "in view" else {"color": GREEN, "label": "entries less exits"}
        )
        axis.draw_people(axes, rows["time"].to_numpy() + timeline.origin, rows["people"].to_numpy(), **style)
    axes.set_ylabel("People")
    return axis.finish(figure)


def _timeline(measures: CameraMeasures) -> Figure:
    timeline, people = measures.timeline, measures.observations.people
    rows = measures.result.activities.join(people, ("source", "person_id"))
    rows = rows.with_columns(pl.col("start", "end") + by_source(timeline.shifts))
    (figure, (axes,)), axis = new_figure("What each person did", height=4), TimeAxis.of(timeline)
    for name, colour in colours_of(measures.result.activity_names).items():
        if len(own := rows.filter(activity=name)):
            spans, thickness = axis.at(own["start", "end"].to_numpy()).T, min(150 / len(people), 7)
            axes.hlines(own["who"] + 1, *spans, color=colour, linewidth=thickness, label=plain(name))
    axes.set(ylabel="Person, in order of arrival", ylim=(len(people) + 1, 0.2))
    count_on_y(axes)
    return axis.finish(figure)


def _dwell(zone: str | None, rows: pl.DataFrame) -> Figure:
    figure, (axes,) = new_figure(f"Dwell in {plain(zone) if zone else 'the whole view'}")
    places, edges = np.arange(len(DWELL_BANDS)), (0, *DWELL_BANDS_S)
    for row in rows.to_dicts():
        shift, colour, words = (-0.2, BLUE, "time there") if row["kind"] == "stay" else (0.2, GREEN, "time stood there")
        label = f"{words}: median {duration(row['median_s'])}, 90th percentile {duration(row['p90_s'])}"
        axes.bar(places + shift, [row[band] for band in DWELL_BANDS], 0.4, color=colour, label=label)
    axes.set_xticks(places, [*(f"{low}–{high}" for low, high in pairwise(edges)), f"{edges[-1]}+"])
    axes.set(xlabel="Time (s)", ylabel="People")
    count_on_y(axes)
    figure.legend(loc="outside lower center")
    return figure
