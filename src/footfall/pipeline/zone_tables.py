"""One recording's rows of the tables about zones and lines. Staff are in none of them but `density`."""

import math
from collections import defaultdict

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.clocks import with_source_columns
from footfall.measures.counts import bin_edges
from footfall.measures.crossings import edge_margins
from footfall.measures.density import density_by_second, size_in_metres, speeds_in_metres
from footfall.measures.parameters import MEASURES
from footfall.measures.queues import only_waits
from footfall.measures.visits import find_visits
from footfall.measures.zone_counts import count_zone
from footfall.pipeline.decode import DecodedTracks
from footfall.result import ZONE_COLUMNS
from footfall.scene.geometry import depths, is_inside
from footfall.scene.zones import Zone

_EMPTY = {name: schema.to_frame() for name, schema in ZONE_COLUMNS.items()}
_ORDERS = {"crossings": "time", "visits": "start", "density": "zone", "zone_counts": "start"}


def zone_visits(decoded: DecodedTracks, zone: Zone) -> pl.DataFrame:
    """Return the `person_id`, `start` and `end` of each stay in an area. In a queue, only those who wait have one."""
    moving, people = decoded.movement, decoded.movement.people
    # A blip has no activity, and is nobody's visit.
    counted = np.isin(moving.places, [one.track for one in decoded.activities]) & ~decoded.staff[moving.places]
    depth, _ = depths([zone], people.points, people.offsets, decoded.scene.size)
    marks = (
        people,
        is_inside(depth) & counted[people.owner],
        depth < -edge_margins(people, moving.samples, moving.pace),
    )
    if zone.kind == "queue":
        visits = only_waits(find_visits(*marks, MEASURES.max_hidden_s), moving.samples, moving.pace, decoded.ground)
    else:
        visits = find_visits(*marks)
    return visits.with_columns(person_id=moving.places[visits["track"].to_numpy()] + 1)


def line_crossings(decoded: DecodedTracks) -> pl.DataFrame:
    """Return the rows of `crossings` alone."""
    rows = _all_crossings(decoded).filter(pl.col("line").is_in([one.name for one in decoded.scene.zones if one.line]))
    return with_source_columns(rows, decoded.recording.footage, ZONE_COLUMNS["crossings"])


def _all_crossings(decoded: DecodedTracks) -> pl.DataFrame:
    crossed = [
        (one.track + 1, one.zone, "in" if one.name == "entering" else "out", round(one.time, 3))
        for one in decoded.crossings
        if not decoded.staff[one.track]
    ]
    columns = {name: ZONE_COLUMNS["crossings"][name] for name in ("person_id", "line", "direction", "time")}
    return pl.DataFrame(crossed, columns, orient="row").sort("time", "person_id", "line")


def zone_tables(decoded: DecodedTracks, bin_s: float) -> dict[str, pl.DataFrame]:
    """Return `crossings`, `visits`, `density` and `zone_counts` by those names."""
    footage, moving, ground = decoded.recording.footage, decoded.movement, decoded.ground
    people, zones = moving.people, [zone for zone in decoded.scene.zones if zone.kind != "ignore"]
    empty = {name: table.clone() for name, table in _EMPTY.items()}
    if not zones:
        return empty
    crossings = _all_crossings(decoded)
    speeds = speeds_in_metres(people, ground) if ground is not None and len(people) else np.empty(0)
    edges, seen = bin_edges(footage, bin_s), intervals.seen_in(footage)
    parts = defaultdict[str, list[pl.DataFrame]](list)
    for zone in zones:
        metres = math.nan if ground is None else size_in_metres(zone, ground)
        own = empty | {"crossings": crossings.filter(line=zone.name)}
        if not zone.line:
            own["visits"] = zone_visits(decoded, zone)
            if metres > 0:
                inside = is_inside(depths([zone], people.points, people.offsets, decoded.scene.size)[0])
                inside &= ~np.isin(moving.places, list(decoded.removed))[people.owner]
                own["density"] = density_by_second(people, inside, speeds, metres, seen)
        own["zone_counts"] = count_zone(zone, own, edges, seen, metres)
        for name, table in own.items():
            if len(table) and (name != "crossings" or zone.line):
                parts[name].append(table.with_columns(zone=pl.lit(zone.name)))
    tables = {}
    for name, rows in parts.items():
        table = pl.concat([empty[name], *rows], how="diagonal_relaxed").with_columns(pl.col(pl.Float64).round(4))
        table = table.with_columns(pl.col("^(start|end|.*_s|seconds_seen)$").round(3))
        tables[name] = with_source_columns(table.sort(_ORDERS[name], maintain_order=True), footage, ZONE_COLUMNS[name])
    return empty | tables
