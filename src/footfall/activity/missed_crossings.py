"""Crossings that were just missed: someone is first seen a step past a line, and is walking away from it.

In a doorway people are hidden by the frame and by each other, so they are often found only once they are through.
"""

import numpy as np

from footfall.activity.parameters import ACTIVITY, ActivityParameters
from footfall.activity.patterns import OTHER
from footfall.boxes import body_lengths
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.types import CROSSINGS, Activity, Floats, Ints, Tracks


def with_missed_crossings(
    found: list[Activity], people: Tracks, scene: Scene, parameters: ActivityParameters = ACTIVITY
) -> list[Activity]:
    """Return `found`, the built-in activities, plus the missed crossings. Both are in order of track and time."""
    lines = [zone for zone in scene.of_kind("entrance") if zone.line]
    if not lines or people.boxes is None or not len(people):
        return found
    lookback_s, heading_s = parameters.missed_lookback_s, parameters.missed_heading_s
    first, starts = people.offsets[:-1], people.starts
    later = first + np.bincount(people.owner[people.time <= starts[people.owner] + heading_s]) - 1
    seconds, size = people.time[later] - starts, body_lengths(people.boxes[first])
    velocity = (people.points[later] - people.points[first]) / np.maximum(seconds, heading_s / 2)[:, None]
    paths = np.stack([people.points[first] - lookback_s * velocity, people.points[first]], axis=1)
    depth, nearest = depths(lines, paths.reshape(-1, 2), 2 * np.arange(len(people) + 1), scene.size)
    before, after = depth.reshape(-1, 2).T
    crossed = (before * after < 0) & (np.hypot(*velocity.T) >= parameters.missed_min_speed * size)
    next_crossing = {one.track: one for one in reversed(found) if one.name in CROSSINGS}
    # The tracks that end about when each one starts are a range of those sorted by their ends.
    by_end = np.argsort(people.ends)
    earliest = np.searchsorted(people.ends[by_end], starts - heading_s / 2, "right")
    latest = np.searchsorted(people.ends[by_end], starts + heading_s / 2)
    added = {}
    for track in np.flatnonzero(crossed).tolist():
        name, known = "entering" if after[track] > 0 else "exiting", next_crossing.get(track)
        time = starts[track] - lookback_s * after[track] / (after[track] - before[track])
        seen_crossing = known and (known.name == name or known.time < starts[track] + heading_s)
        lost = by_end[earliest[track] : latest[track]]
        if time > 0 and not seen_crossing and not _continues_another(people, track, lost, velocity[track], size[track]):
            zone, end = lines[nearest[2 * track + 1]].name, float(people.time[later[track]])
            added[track] = Activity(track, name, time, end, time, zone, parameters.missed_confidence)
    kept = (one for one in found if one.track not in added or one.name not in ("passing", OTHER))
    return sorted([*added.values(), *kept], key=lambda one: (one.track, one.start))


def _continues_another(people: Tracks, track: int, lost: Ints, velocity: Floats, size: float) -> bool:
    """Whether one of the `lost` tracks ended where this one starts, or just ahead. Its crossing is counted already."""
    apart = people.points[people.offsets[lost[lost != track] + 1] - 1] - people.points[people.offsets[track]]
    return bool(np.any((np.hypot(*apart.T) < size / 2) & (apart @ velocity > -0.1 * size * np.hypot(*velocity))))
