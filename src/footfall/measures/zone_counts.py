"""Visits, crossings and density, summed for each zone in bins of time."""

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.occupancy import highest_levels, mean_levels, people_present
from footfall.scene.zones import Zone
from footfall.types import Floats


def count_zone(zone: Zone, rows: dict[str, pl.DataFrame], edges: Floats, seen: Floats, metres: float) -> pl.DataFrame:
    """Return one zone's rows of `zone_counts`, given its `visits`, `crossings` and `density`.

    `seen` are the intervals of footage. `metres` is a line's length, an area's m², or NaN. A stay counts where it
    begins.
    """
    seconds = intervals.seconds_between(seen, edges[:-1], edges[1:])
    bins = pl.DataFrame({"start": edges[:-1].round(3), "end": edges[1:].round(3), "seconds_seen": seconds})
    bins = bins.with_row_index("bin").with_columns(zone=pl.lit(zone.name), kind=pl.lit(zone.kind))
    described = bins.columns

    def add(table: pl.DataFrame, time: str, **sums: pl.Expr) -> pl.DataFrame:
        numbers = np.searchsorted(edges[1:-1], table[time].to_numpy(), "right")
        grouped = table.with_columns(bin=pl.Series(numbers, dtype=pl.UInt32)).group_by("bin").agg(**sums)
        return bins.join(grouped, "bin", "left", maintain_order="left").with_columns(pl.col(pl.UInt32).fill_null(0))

    if zone.line or zone.kind == "entrance":
        ways = {f"crossings_{way}": (pl.col("direction") == way).sum() for way in ("in", "out")}
        bins = add(rows["crossings"], "time", crossings=pl.len(), **ways)
    if zone.line:
        bins = bins.with_columns(flow_per_metre=pl.col("crossings") / pl.col("seconds_seen") / metres)
    else:
        visits, stay = rows["visits"], pl.col("end") - pl.col("start")
        left = {"abandoned": pl.col("abandoned").sum()} if zone.kind == "queue" else {}
        p90 = stay.quantile(0.9, "linear")
        bins = add(visits, "start", visits=pl.len(), median_stay_s=stay.median(), p90_stay_s=p90, **left)
        steps = people_present(visits["start"].to_numpy(), visits["end"].to_numpy())
        person_seconds = pl.Series(mean_levels(*steps, edges) * np.diff(edges))
        bins = bins.with_columns(
            mean_people=person_seconds / pl.col("seconds_seen"), max_people=highest_levels(*steps, edges)
        )
        if metres > 0:
            spent, covered = ((pl.col(name) * pl.col("seconds_seen")).sum() for name in ("density", "specific_flow"))
            bins = add(rows["density"], "time", mean_density=spent, mean_speed=covered / spent)
            bins = bins.with_columns(pl.col("mean_density").fill_null(0) / pl.col("seconds_seen"))
    figures = pl.when(pl.col("seconds_seen") > 0).then(pl.exclude(described)).name.keep()
    return bins.with_columns(figures).fill_nan(None)
