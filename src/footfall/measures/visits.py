"""Stays in zones, and waits in queues."""

import numpy as np
import polars as pl

from footfall.measures.parameters import MEASURES
from footfall.pace import Pace
from footfall.samples import STEP_S, TRACK_BREAK_S, Samples
from footfall.types import Bools, Floats, Ints, Tracks

MAX_HEADS = 200  # places at which people were served, which are enough to show every till


def row_seconds(who: Ints, time: Floats) -> Floats:
    """Return the seconds that each observation stands for: half the step to it, and half the step from it."""
    steps = np.diff(time)
    steps[(np.diff(who) != 0) | (steps > TRACK_BREAK_S)] = 0
    return (np.append(steps, 0) + np.append(0, steps))[: len(time)] / 2


def find_stays(inside: Bools, who: Ints, time: Floats, seconds: Floats) -> tuple[Ints, Ints]:
    """Return the first and the last row of each stay among the marked rows, which are in order of person and time."""
    if not len(rows := np.flatnonzero(inside)):
        return rows, rows
    gaps = np.diff(time[rows])
    breaks = (np.diff(who[rows]) != 0) | ((np.diff(rows) > 1) & (gaps > MEASURES.return_s)) | (gaps > TRACK_BREAK_S)
    begins = np.flatnonzero(np.append(True, breaks))
    first, last = rows[begins], rows[np.append(begins[1:], len(rows)) - 1]
    new_person = np.diff(who, prepend=-1, append=-1) != 0
    kept = new_person[first] | new_person[last + 1] | (np.add.reduceat(seconds[rows], begins) >= MEASURES.min_visit_s)
    return first[kept], last[kept]


def find_visits(people: Tracks, inside: Bools) -> pl.DataFrame:
    """Return the `track`, `start` and `end` of each stay. Its edges are midway between two observations."""
    who, time = people.owner, people.time
    first, last = find_stays(inside, who, time, row_seconds(who, time))
    steps = np.diff(time, prepend=-np.inf, append=np.inf)
    steps[people.offsets] = np.inf
    halves = np.where(steps > TRACK_BREAK_S, 0, steps / 2)
    return pl.DataFrame(
        {"track": who[first], "start": time[first] - halves[first], "end": time[last] + halves[last + 1]}
    )


def only_waits(visits: pl.DataFrame, samples: Samples, pace: Pace, until: float) -> pl.DataFrame:
    """Return the visits to a queue in which someone waits, with whether they `abandoned` it.

    They did if they left before someone who had joined earlier, and not from a place where others were served. That
    is null for anyone who is still there when the recording ends, at `until`.
    """
    walk = samples.height * max(pace.x, pace.y)
    slow = pl.DataFrame({"track": samples.track[samples.track_segment], "time": samples.time}).with_row_index("sample")
    slow = slow.filter(samples.speed < MEASURES.waiting_speed * walk)
    stood = visits.with_row_index("visit").join(slow, "track").filter(pl.col("time").is_between("start", "end"))
    waits = stood.group_by("visit", "track", "start", "end").agg(pl.len(), pl.col("sample").max())
    waits = waits.filter(pl.col("len") * STEP_S >= MEASURES.min_wait_s).sort("start", "track")
    ends, last = waits["end"].to_numpy(), waits["sample"].to_numpy()
    abandoned = ends < np.maximum.accumulate(ends)
    if abandoned.any():
        places = samples.points[last] @ (1, 1j)
        served = places[~abandoned & (ends < until - STEP_S)]
        heads = served[:: len(served) // MAX_HEADS + 1]
        if len(places) > 2:  # where most waits end, in case someone who is not queueing stands there all along
            heads = np.append(heads, np.median(places.real) + 1j * np.median(places.imag))
        abandoned &= np.abs(places[:, None] - heads).min(axis=1, initial=np.inf) > MEASURES.head_radius * walk[last]
    outcome = pl.when(pl.col("end") < until - STEP_S).then(pl.Series(abandoned))
    return waits.select("track", "start", "end", abandoned=outcome)
