"""Density, speed and flow in an area, in metres."""

import numpy as np
import polars as pl

from footfall.measures.parameters import MEASURES
from footfall.measures.visits import row_seconds
from footfall.scene.ground import to_metres
from footfall.scene.zones import Zone
from footfall.types import Bools, Floats, Tracks


def speeds_in_metres(people: Tracks, ground: Floats) -> Floats:
    """Return the speed at each observation in m/s. At a track's ends the window is shifted to lie within it."""
    stays, owner = people.ends - people.starts, people.owner
    origins = (np.cumsum(stays + 1) - stays)[owner]  # everyone end to end, so that one interpolation serves them all
    elapsed, window = people.time - people.starts[owner], np.minimum(stays[owner], MEASURES.speed_window_s)
    first = origins + np.clip(elapsed - window / 2, 0, stays[owner] - window)
    places = to_metres(ground, people.points) @ (1, 1j)
    before, after = (np.interp(moment, origins + elapsed, places) for moment in (first, first + window))
    return np.abs(after - before) / np.where(window > 0, window, np.inf)


def size_in_metres(zone: Zone, ground: Floats) -> float:
    """Return a line's length in m, or an area in m². It is NaN if the zone reaches the horizon."""
    corners = to_metres(ground, np.array(zone.points, float)) @ (1, 1j)
    if zone.line:
        return float(np.abs(np.diff(corners)).sum())
    corners -= corners[0]
    return abs(float((corners.conj() * np.roll(corners, -1)).imag.sum())) / 2


def density_by_second(people: Tracks, inside: Bools, speeds: Floats, area: float) -> pl.DataFrame:
    """Return the `density`, mean `speed` and `specific_flow` in an area, for each second in which anyone is in it.

    These are Edie's definitions: the time that people spend there and the distance that they cover, over area × time.
    """
    seconds = row_seconds(people.owner, people.time)[inside]
    rows = pl.DataFrame({"time": people.time[inside] // 1, "seconds": seconds, "metres": seconds * speeds[inside]})
    sums = rows.group_by("time").sum().filter(pl.col("seconds") > 0).sort("time")
    time, distance = pl.col("seconds"), pl.col("metres")
    return sums.select("time", density=time / area, speed=distance / time, specific_flow=distance / area).fill_nan(None)
