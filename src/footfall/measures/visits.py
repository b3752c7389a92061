"""Stays in zones."""

import numpy as np
import polars as pl

from footfall.measures.parameters import MEASURES
from footfall.samples import TRACK_BREAK_S
from footfall.types import Bools, Floats, Ints, Tracks


def half_steps(who: Ints, time: Floats) -> Floats:
    """Return half the seconds before each of n observations and after the last, as (n + 1,). It is 0 at a break."""
    steps = np.diff(time)
    steps[(np.diff(who) != 0) | (steps > TRACK_BREAK_S)] = 0
    return np.pad(steps / 2, 1)[: len(time) + 1]


def row_seconds(who: Ints, time: Floats) -> Floats:
    """Return the seconds that each observation stands for: half the step to it, and half the step from it."""
    halves = half_steps(who, time)
    return halves[:-1] + halves[1:]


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


def find_visits(people: Tracks, inside: Bools, away: Bools, max_hidden_s: float = TRACK_BREAK_S) -> pl.DataFrame:
    """Return the `track`, `start` and `end` of each stay, and whether the track is `lost` there.

    `inside` marks the observations in the zone and `away` those well clear of it: to waver on its edge is not to leave.
    Nor is to go unseen for up to `max_hidden_s`. A stay's edges are midway between two observations.
    """
    who, time, halves = people.owner, people.time, half_steps(people.owner, people.time)
    first, last = find_stays(inside, who, time, halves[:-1] + halves[1:])
    if len(first):
        breaks = np.cumsum(away | (np.diff(who, prepend=0) != 0) | (np.diff(time, prepend=0) > max_hidden_s))
        left = breaks[first[1:]] != breaks[last[:-1]]
        first, last = first[np.append(True, left)], last[np.append(left, True)]
    edges = {"start": time[first] - halves[first], "end": time[last] + halves[last + 1]}
    return pl.DataFrame({"track": who[first], **edges, "lost": halves[last + 1] == 0})
