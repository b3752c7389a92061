"""Waits in a queue, and who gave up."""

import numpy as np
import polars as pl

from footfall.measures.parameters import MEASURES
from footfall.pace import Pace
from footfall.samples import STEP_S, SampledTracks, Samples, gather
from footfall.scene.ground import to_metres
from footfall.types import Bools, Floats, Ints

MAX_HEADS = 200  # places at which people were served, which are enough to show every till


def only_waits(visits: pl.DataFrame, samples: SampledTracks, pace: Pace, ground: Floats | None) -> pl.DataFrame:
    """Return those of a queue's `visits` in which someone waits, with whether they `abandoned` it.

    They did if they left before someone who had joined earlier, and not from a place where others were served. It is
    null if their track ends in the queue, short of such a place. `ground` is the homography to metres, if there is one.
    """

    def slow_samples(block: Samples) -> tuple[Ints, Floats, Floats, Floats]:
        rows = np.flatnonzero(np.isin(block.track, visits["track"].to_numpy())[block.track_segment])
        walk = _second_of_walk(block, rows, pace, ground)
        slow = np.hypot(*(block.velocity[rows] / walk).T) < MEASURES.waiting_speed
        rows = rows[slow]
        return block.track[block.track_segment[rows]], block.time[rows], block.points[rows], walk[slow]

    track, time, points, walk = gather(samples, slow_samples)
    stood = pl.DataFrame({"track": track, "time": time}).with_row_index("sample")
    stood = stood.join_asof(visits, left_on="time", right_on="start", by="track", check_sortedness=False)
    waits = stood.filter(pl.col("time") <= pl.col("end")).group_by(visits.columns).agg(pl.len(), pl.max("sample"))
    waits = waits.filter(pl.col("len") * STEP_S >= MEASURES.min_wait_s).sort("start", "track")

    last, lost = waits["sample"].to_numpy(), waits["lost"].to_numpy()
    places, ends = points[last], waits["end"].to_numpy()
    in_time = ends < samples.tracks.time.max(initial=0) - STEP_S
    served = _left_in_turn(ends) & in_time
    for head in places[served][:: served.sum() // MAX_HEADS + 1]:
        served |= np.hypot(*((places - head) / walk[last]).T) <= MEASURES.head_radius
    known = ~lost | (served & in_time)
    abandoned = pl.when(pl.Series(known)).then(pl.Series(~served))
    return waits.select("track", "start", "end", abandoned=abandoned)


def _second_of_walk(samples: Samples, rows: Ints, pace: Pace, ground: Floats | None) -> Floats:
    """Return how far a second's walk is along x and y at some samples, in the tracks' units, as (rows, 2)."""
    walk, points = samples.height[rows, None] * (pace.x, pace.y), samples.points[rows]
    if ground is not None:
        for axis, step in enumerate(0.01 * np.eye(2)):
            metres = 100 * np.hypot(*(to_metres(ground, points + step * walk) - to_metres(ground, points)).T)
            walk[:, axis] *= np.fmax(MEASURES.min_walk_m_per_s / metres, 1)
    return walk


def _left_in_turn(ends: Floats) -> Bools:
    """Return whether each wait ends after all those that began before it, given their `ends` in that order."""
    span = MEASURES.max_overtaken
    later = np.lib.stride_tricks.sliding_window_view(np.append(ends, np.full(span + 1, np.inf)), span)
    bystander = later[1 : len(ends) + 1].max(axis=1) < ends
    return ~bystander & (ends >= np.maximum.accumulate(np.where(bystander, -np.inf, ends)))
