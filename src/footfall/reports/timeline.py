"""The chart of who did what when in one recording, with one person at a time in each lane."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from footfall.types import ACTIVITIES, CROSSINGS, Footage
from footfall.wording import clock

TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400)
MAX_TICKS = 7
LANE_GAP = 0.01  # of the length, between two people in one lane


@dataclass(frozen=True)
class TimelineChart:
    """Places along the chart are in percent of the recording's length."""

    lanes: int
    bars: list[dict[str, Any]]  # lane, left, width, crossing, inset, activity and title
    shaded: list[tuple[float, float, str]]  # left, width, and why it is unreliable, or "" for no footage
    ticks: list[tuple[float, str]]


def draw_timeline(footage: Footage, activities: pl.DataFrame) -> TimelineChart:
    """Return a chart with a bar for each of a recording's rows of `activities`."""
    length = max(footage.end - footage.start, 1.0)

    def percent(time: float) -> float:
        return round(100 * (time - footage.start) / length, 3)

    free_at: list[float] = []
    bars: list[dict[str, Any]] = []
    in_order = activities["person_id", "activity", "start", "end", "time"].sort("start", "person_id")
    for person, spans in in_order.rows_by_key("person_id").items():
        lane = next((lane for lane, time in enumerate(free_at) if time < spans[0][1]), len(free_at))
        free_at[lane : lane + 1] = [max(end for _, _, end, _ in spans) + LANE_GAP * length]
        # The user's own activities may overlap the built-in ones, so they are drawn thinner and on top.
        shares_lane = any(name in ACTIVITIES for name, *_ in spans)
        for name, start, end, time in sorted(spans, key=lambda span: span[0] not in ACTIVITIES):
            crossing = percent(time) if name in CROSSINGS else None
            bar = {"lane": lane, "left": percent(start), "width": max(round(percent(end) - percent(start), 3), 0.15)}
            marks = {"inset": shares_lane and name not in ACTIVITIES, "crossing": crossing, "activity": name}
            bars.append(bar | marks | {"title": f"Person {person}: {name}, {clock(start)} to {clock(end)}"})
    # Ticks fall on round times of the local clock, which is `lead` seconds ahead of the recording's own.
    origin = footage.clock_at(footage.start) if footage.clock else None
    lead = origin.hour * 3600 + origin.minute * 60 + origin.second - footage.start if origin else 0
    step = next((step for step in TICK_STEPS_S if length / step < MAX_TICKS), 86400 * (int(length) // 432000 + 1))
    local = range(math.ceil((footage.start + lead) / step) * step, int(footage.start + lead + 0.9 * length) + 1, step)
    form = "%H:%M:%S" if step < 60 else "%H:%M" if step < 86400 else "%d %b"
    ticks = [(percent(t - lead), footage.clock_at(t - lead).strftime(form) if origin else clock(t)) for t in local]
    spans = [*((start, end, "") for start, end in footage.missing), *footage.unreliable]
    shaded = [(percent(start), percent(end) - percent(start), cause) for start, end, cause in spans]
    return TimelineChart(max(len(free_at), 1), bars, shaded, ticks)
