"""Density, speed and flow in an area, in metres."""

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.parameters import MEASURES
from footfall.measures.visits import half_steps
from footfall.samples import estimate_jitter
from footfall.scene.ground import to_metres
from footfall.scene.zones import Zone
from footfall.types import Bools, Floats, Tracks


def speeds_in_metres(people: Tracks, ground: Floats) -> Floats:
    """Return the speed at each observation in m/s. At a track's ends the window is shifted to lie within it.

    A track that jitters has a longer window, or whoever stands still would seem to stroll.
    """
    stays, owner, metres = people.ends - people.starts, people.owner, to_metres(ground, people.points)
    jitter = np.array(
        [estimate_jitter(people.time[rows], metres[rows]) for rows in map(people.rows, range(len(people)))]
    )
    needed = np.sqrt(np.pi) * jitter / MEASURES.max_speed_noise  # that is the mean gap between two jittered points
    windows = np.minimum(np.fmax(needed, MEASURES.speed_window_s), np.minimum(stays, MEASURES.max_speed_window_s))
    origins = (np.cumsum(stays + 1) - stays)[owner]  # everyone end to end, so that one interpolation serves them all
    elapsed, window = people.time - people.starts[owner], windows[owner]
    first = origins + np.clip(elapsed - window / 2, 0, stays[owner] - window)
    places = metres @ (1, 1j)
    before, after = (np.interp(moment, origins + elapsed, places) for moment in (first, first + window))
    return np.abs(after - before) / np.where(window > 0, window, np.inf)


def size_in_metres(zone: Zone, ground: Floats) -> float:
    """Return a line's length in m, or an area in m². It is NaN if the zone reaches the horizon."""
    corners = to_metres(ground, np.array(zone.points, float)) @ (1, 1j)
    if zone.line:
        return float(np.abs(np.diff(corners)).sum())
    corners -= corners[0]
    return abs(float((corners.conj() * np.roll(corners, -1)).imag.sum())) / 2


def density_by_second(people: Tracks, inside: Bools, speeds: Floats, area: float, seen: Floats) -> pl.DataFrame:
    """Return the `density`, mean `speed` and `specific_flow` in an area, for each second in which anyone is in it.

    These are Edie's definitions: the time that people spend there and the distance that they cover, over area × time.
    That time is the second's `seconds_seen`, by the (n, 2) intervals of footage in `seen`.
    """
    halves, rows = half_steps(people.owner, people.time), np.flatnonzero(inside)
    spans = {"start": people.time[rows] - halves[rows], "end": people.time[rows] + halves[rows + 1]}
    # An observation is shared among the seconds that it stands for, or a low frame rate would make the density beat.
    touched = pl.int_ranges(pl.col("start").floor().cast(int), pl.col("end").floor().cast(int) + 1)
    parts = pl.DataFrame(spans | {"speed": speeds[rows]}).with_columns(time=touched).explode("time")
    time = pl.col("time").cast(float)
    seconds = pl.min_horizontal("end", time + 1) - pl.max_horizontal("start", time)
    sums = parts.select(time, seconds=seconds, metres=seconds * pl.col("speed")).group_by("time").sum().sort("time")
    starts = sums["time"].to_numpy()
    sums = sums.with_columns(seconds_seen=intervals.seconds_between(seen, starts, starts + 1))
    spent, covered, room = pl.col("seconds"), pl.col("metres"), area * pl.col("seconds_seen")
    figures = {"density": spent / room, "speed": covered / spent, "specific_flow": covered / room}
    return sums.filter(spent > 1e-6, room > 0).select("time", "seconds_seen", **figures).fill_nan(None)


def fundamental_diagram(seconds: pl.DataFrame) -> pl.DataFrame:
    """Return the mean `density`, `speed` and `specific_flow` of an area's seconds, in equal bands of density."""
    band = (pl.col("density") / pl.max("density") * MEASURES.density_bands).ceil()
    bands = seconds.filter(pl.col("density") > 0).group_by(band=band).agg(pl.mean("density", "specific_flow"))
    return bands.select("density", "specific_flow", speed=pl.col("specific_flow") / pl.col("density")).sort("density")
