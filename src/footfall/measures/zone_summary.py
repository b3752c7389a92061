"""One camera's lines, entrances, zones and queues, summed over all its footage."""

from typing import Any

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.occupancy import people_present
from footfall.measures.timeline import Timeline, by_source
from footfall.result import Result
from footfall.types import CROSSINGS
from footfall.wording import ratio

COLUMNS = pl.Schema(
    dict.fromkeys(("zone", "kind"), pl.String)
    | dict.fromkeys(("crossings_in", "crossings_out", "visits", "abandoned", "max_people"), pl.Int64)
    | dict.fromkeys(("mean_people", "median_stay_s", "p90_stay_s", "max_stay_s"), pl.Float64)
)


def on_timeline(table: pl.DataFrame, timeline: Timeline, *times: str) -> pl.DataFrame:
    """Return a camera's rows with these columns in the timeline's time. The first must be within the opening hours."""
    table = table.with_columns(pl.col(times) + by_source(timeline.shifts))
    return table.filter(intervals.contains(timeline.expected, table[times[0]].to_numpy())) if timeline.hours else table


def summarise_zones(result: Result, timeline: Timeline) -> pl.DataFrame:
    """Return a row of COLUMNS for each named line and zone of one camera's result. In a queue, a stay is a wait."""
    crossings = on_timeline(result.crossings, timeline, "time")
    doorways = on_timeline(result.activities.remove("staff"), timeline, "time")
    visits, rows = on_timeline(result.visits, timeline, "start", "end"), []
    for name, kind in dict.fromkeys((zone.name, zone.kind) for zone in result.scene.zones if zone.kind != "ignore"):
        if kind == "line":
            figures = _crossed(crossings.filter(line=name)["direction"], "in", "out")
        elif kind == "entrance":
            figures = _crossed(doorways.filter(zone=name)["activity"], *CROSSINGS)
        else:
            figures = _stays(visits.filter(zone=name), timeline, kind == "queue")
        rows.append({"zone": name, "kind": kind} | (figures if timeline.seconds_seen else {}))
    return pl.DataFrame(rows, COLUMNS).with_columns(pl.col(pl.Float64).round(3))


def _crossed(directions: pl.Series, inwards: str, outwards: str) -> dict[str, Any]:
    return {"crossings_in": (directions == inwards).sum(), "crossings_out": (directions == outwards).sum()}


def _stays(visits: pl.DataFrame, timeline: Timeline, is_queue: bool) -> dict[str, Any]:
    starts, ends = visits["start"].to_numpy(), visits["end"].to_numpy()
    row: dict[str, Any] = {
        "visits": len(visits),
        "abandoned": visits["abandoned"].sum() if is_queue else None,
        "max_people": int(people_present(starts, ends)[1].max(initial=0)),
        "mean_people": ratio(float((ends - starts).sum()), timeline.seconds_seen),
    }
    if len(visits):
        stays = np.quantile(ends - starts, (0.5, 0.9, 1)).tolist()
        row |= zip(("median_stay_s", "p90_stay_s", "max_stay_s"), stays, strict=True)
    return row
