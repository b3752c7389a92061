"""The chart of how many people are in view, and in the shop."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures import intervals
from footfall.measures.timeline import Timeline
from footfall.reports.charts import Lines, chart_lines, spread_ticks
from footfall.types import Floats, Ints

COLUMNS = 240


@dataclass(frozen=True)
class OccupancyChart:
    lines: Lines  # in view, then inside where there is an entrance
    peaks: list[tuple[int, str]]  # how many, and when


def chart_occupancy(table: pl.DataFrame, timeline: Timeline) -> OccupancyChart | None:
    """Draw a camera's rows of `occupancy`. The hours that the shop is shut take no room."""
    expected = intervals.intersection(timeline.expected, np.array([[timeline.start, timeline.end]]))
    if not timeline.seconds_seen or table.filter(place="in view").is_empty():
        return None
    so_far = np.append(0, np.diff(expected).cumsum())
    along = np.linspace(0, so_far[-1], COLUMNS + 1)
    piece = np.minimum(np.searchsorted(so_far, along, "right"), len(expected)) - 1
    edges = expected[piece, 0] + along - so_far[piece]
    unseen = intervals.seconds_between(timeline.seen, edges[:-1], edges[1:]) <= 0

    places = table.partition_by("place", maintain_order=True)
    steps = [(own["time"].to_numpy() + timeline.origin, own["people"].to_numpy()) for own in places]
    series = [np.where(unseen, np.nan, _highest(times, levels, edges)) for times, levels in steps]
    peaks = [(int(levels.max()), _when(timeline, times[levels.argmax()])) for times, levels in steps]
    runs = np.flatnonzero(np.diff(unseen, prepend=False, append=False)).reshape(-1, 2) * 100 / COLUMNS
    lines = chart_lines(series, spread_ticks([_when(timeline, edge) for edge in edges[:-1].tolist()]), stepped=True)
    return OccupancyChart(replace(lines, gaps=[(round(a, 2), round(b - a, 2)) for a, b in runs.tolist()]), peaks)


def _highest(times: Floats, levels: Ints, edges: Floats) -> Floats:
    highest = np.append(0, levels)[np.searchsorted(times, edges[:-1], "right")].astype(float)
    np.maximum.at(highest, np.searchsorted(edges[1:-1], times, "right"), levels)
    return highest


def _when(timeline: Timeline, time: float) -> str:
    if not timeline.zone:
        return wording.clock(time)
    local_time = timeline.local_time(time)
    if len(timeline.days) > 1:
        return f"{wording.day(local_time)}, {local_time:%H:%M}"
    return f"{local_time:%H:%M:%S}" if timeline.end - timeline.start < 600 else f"{local_time:%H:%M}"
