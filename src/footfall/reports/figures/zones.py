"""Figures of zones, queues and counting lines, and of density where there are metres."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from footfall.measures.density import fundamental_diagram
from footfall.measures.occupancy import people_present
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import by_source
from footfall.reports.figures.style import BLUE, GREEN, GREY, MAX_MARKS, RED, Drawn, add_legend, new_figure, plain
from footfall.reports.figures.time_axis import MAX_STEPS, TimeAxis
from footfall.scene.zones import Zone

DENSITY, SPEED, FLOW = "Density (people/m²)", "Speed (m/s)", "Specific flow (people/m/s)"
OUTCOMES = {False: ("served", BLUE, "o"), True: ("gave up", RED, "x"), None: ("not seen to leave", GREY, "^")}


def zone_figures(measures: CameraMeasures) -> Drawn:
    """Yield the figures of each of a camera's lines and zones."""
    result, axis, shift = measures.result, TimeAxis.of(measures.timeline), by_source(measures.timeline.shifts)
    for zone in (zone for zone in result.scene.zones if zone.kind != "ignore"):
        if zone.line:
            crossings = result.crossings.filter(line=zone.name).with_columns(pl.col("time") + shift)
            yield ("line", zone.name), _line(zone, crossings, axis)
            continue
        visits = result.visits.filter(zone=zone.name).with_columns(pl.col("start", "end") + shift)
        if len(visits):
            yield ("queue" if zone.kind == "queue" else "zone", zone.name), _visits(zone, visits, axis)
        if len(density := result.density.filter(zone=zone.name).with_columns(pl.col("time") + shift).sort("time")):
            yield ("density", zone.name), _density(zone, density, axis)
            yield ("fundamental diagram", zone.name), _fundamental_diagram(zone, density)


def _line(zone: Zone, crossings: pl.DataFrame, axis: TimeAxis) -> Figure:
    figure, (axes,) = new_figure(f"Crossings of {plain(zone.name)}")
    for direction, colour in (("in", GREEN), ("out", RED)):
        times = crossings.filter(direction=direction)["time"].to_numpy()
        label = f"{direction}: {len(times):,}"
        axis.draw_people(axes, *people_present(times, np.empty(0)), color=colour, label=label)
    axes.set_ylabel("Crossings so far")
    return axis.finish(figure)


def _visits(zone: Zone, visits: pl.DataFrame, axis: TimeAxis) -> Figure:
    is_queue = zone.kind == "queue"
    figure, (people, stays) = new_figure(f"{'Queue:' if is_queue else 'People in'} {plain(zone.name)}", rows=2)
    axis.draw_people(people, *people_present(visits["start"].to_numpy(), visits["end"].to_numpy()), color=BLUE)
    people.set_ylabel("Length (people)" if is_queue else "People")
    for (abandoned,), own in visits.sort("abandoned", nulls_last=True).group_by("abandoned", maintain_order=True):
        label, colour, marker = OUTCOMES[abandoned] if is_queue else ("", BLUE, "o")
        starts, ends = own["start", "end"].to_numpy().T
        style = {"color": colour, "markersize": 4 if len(visits) < 200 else 1.5, "rasterized": len(own) > MAX_MARKS}
        stays.plot(axis.at(starts), ends - starts, marker, label=label and f"{label}: {len(own):,}", **style)  # type: ignore[arg-type]
    stays.set_ylabel(f"{'Wait' if is_queue else 'Stay'} (s), by arrival")
    return axis.finish(figure)


def _density(zone: Zone, seconds: pl.DataFrame, axis: TimeAxis) -> Figure:
    """Draw means over as few seconds as there is room for. An area with nobody in it has no row, and no speed."""
    step = float(np.ceil((axis.end - axis.start) / MAX_STEPS)) or 1.0
    edges = np.arange(
        seconds["time"][0] - np.ceil((seconds["time"][0] - axis.start) / step) * step, axis.end + step, step
    )
    bins = np.searchsorted(edges[1:-1], seconds["time"].to_numpy() + 0.5)
    spent, covered = (
        np.bincount(bins, seconds[name].fill_null(0), len(edges) - 1) for name in ("density", "specific_flow")
    )
    seen = axis.seconds_seen(edges)
    figure, panels = new_figure(f"Density and speed in {plain(zone.name)}, as means over {step:,.0f} s", rows=2)
    means = spent / np.where(seen > 0, np.maximum(seen, 1), np.nan), covered / np.where(spent > 0, spent, np.nan)
    for axes, values, label in zip(panels, means, (DENSITY, SPEED), strict=True):
        axis.draw_bins(axes, np.column_stack([edges[:-1], edges[1:]]), values, color=BLUE)
        axes.set_ylabel(label)
    return axis.finish(figure)


def _fundamental_diagram(zone: Zone, seconds: pl.DataFrame) -> Figure:
    figure, panels = new_figure(f"Fundamental diagram of {plain(zone.name)}", columns=2, height=3.4)
    means = fundamental_diagram(seconds)
    for axes, name, label in zip(panels, ("speed", "specific_flow"), (SPEED, FLOW), strict=True):
        dots = {"color": BLUE, "alpha": 0.45, "markeredgewidth": 0, "rasterized": len(seconds) > MAX_MARKS}
        axes.plot(seconds["density"], seconds[name], ".", label="one second", **dots)  # type: ignore[arg-type]
        axes.plot(means["density"], means[name], "s-", color=RED, markersize=3, label="mean in a band of density")
        axes.set(xlabel=DENSITY, ylabel=label)
        axes.set_ylim(bottom=0)
    panels[0].set_xlim(left=0)
    add_legend(figure)
    return figure
