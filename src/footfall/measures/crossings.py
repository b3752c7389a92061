"""Crossings of a counting line."""

from itertools import groupby

import numpy as np

from footfall.measures.parameters import MEASURES
from footfall.pace import Pace
from footfall.samples import TRACK_BREAK_S, SampledTracks
from footfall.scene.geometry import depths, edges_of
from footfall.scene.zones import Zone
from footfall.types import Activity, Bools, Floats, Ints, Tracks


def find_crossings(line: Zone, people: Tracks, samples: SampledTracks, pace: Pace) -> list[Activity]:
    """Return each crossing as "entering" towards the line's inside or "exiting", in order of track and time.

    Every step across the line counts, except those of someone who wavers on it.
    """
    rows, times, inward = _steps_across(line, people)
    if not len(rows):
        return []
    who, lag = people.owner[rows], MEASURES.max_exact_crossings
    again = (who[lag:] == who[:-lag]) & (times[lag:] - times[:-lag] <= MEASURES.sway_s)
    margins = edge_margins(people, samples, pace, steady=~np.isin(np.arange(len(people)), who[lag:][again]))
    clear = np.abs(depths([line], people.points, people.offsets, None)[0]) > margins
    clear_before = np.append(0, np.cumsum(clear))  # the number of rows before each that are well off the line
    found = []
    for track, steps in groupby(range(len(rows)), key=lambda step: int(who[step])):
        kept: list[int] = []
        for step in steps:
            came_back = bool(kept) and inward[kept[-1]] != inward[step]
            if came_back and clear_before[rows[step]] == clear_before[rows[kept[-1]]]:
                kept.pop()
            else:
                kept.append(step)
        if clear[people.rows(track)].any():
            for step in kept:
                name, time = "entering" if inward[step] else "exiting", float(times[step])
                found.append(Activity(track, name, time, time, time, line.name, 1.0))
    return found


def edge_margins(people: Tracks, samples: SampledTracks, pace: Pace, steady: Bools | None = None) -> Floats:
    """Return how far past a line or a zone's edge each observation must be to be clear of it, in the tracks' units.

    `steady` marks the tracks that do not sway on the line. Where their points are exact, they are taken as they are.
    """
    segment = np.searchsorted(samples.track, np.arange(len(people)))
    *_, height = samples.heights
    sway, jitter = MEASURES.edge_margin * height[segment] * max(pace.x, pace.y), samples.jitter[segment]
    if steady is not None and people.boxes is None:  # the foot of a box wanders, however smoothly
        sway = np.where(steady, np.minimum(sway, MEASURES.drift_jitters * jitter), sway)
    return (sway + MEASURES.edge_jitters * jitter)[people.owner]


def _steps_across(line: Zone, people: Tracks) -> tuple[Ints, Floats, Bools]:
    """Return the row after each step that cuts the line, the time at which it does, and whether it goes in."""
    continues = (np.diff(people.owner) == 0) & (np.diff(people.time) <= TRACK_BREAK_S)
    parts = []
    for start, end in edges_of(line).reshape(-1, 2, 2):
        (dx, dy), offsets = end - start, people.points - start
        along, across = offsets @ (dx, dy) / (dx * dx + dy * dy), offsets @ (-dy, dx)
        before = np.flatnonzero(continues & np.diff(across > 0))
        share = across[before] / (across[before] - across[before + 1])
        place, time = (values[before] + share * np.diff(values)[before] for values in (along, people.time))
        on_edge = (place >= 0) & (place < 1)
        parts.append((before[on_edge] + 1, time[on_edge], across[before + 1][on_edge] > 0))
    rows, times, inward = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((times, rows))
    return rows[order], times[order], inward[order]
