"""Crossings that were just missed: someone is first seen a step past a line, and is walking away from it.

In a doorway people are hidden by the frame and by each other, so they are often found only once they are through.
"""

import numpy as np

from footfall.activity.patterns import OTHER
from footfall.boxes import body_lengths
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.types import CROSSINGS, Activity, Floats, Tracks

UNSEEN_S, HEADING_S = 0.8, 2.0  # a path is continued back so far, at the velocity of its first seconds
MIN_SPEED = 0.25  # body lengths a second
CONFIDENCE = 0.6


def with_missed_crossings(found: list[Activity], people: Tracks, scene: Scene) -> list[Activity]:
    """`found` is the built-in activities, in order of track and time, and so is the result."""
    lines = [zone for zone in scene.of_kind("entrance") if zone.line]
    if not lines or people.boxes is None or not len(people):
        return found
    first, starts = people.offsets[:-1], people.starts
    later = first + np.bincount(people.owner[people.time <= starts[people.owner] + HEADING_S]) - 1
    seconds, size = people.time[later] - starts, body_lengths(people.boxes[first])
    velocity = (people.points[later] - people.points[first]) / np.maximum(seconds, HEADING_S / 2)[:, None]
    paths = np.stack([people.points[first] - UNSEEN_S * velocity, people.points[first]], axis=1)
    depth, nearest = depths(lines, paths.reshape(-1, 2), 2 * np.arange(len(people) + 1), scene.size)
    before, after = depth.reshape(-1, 2).T
    crossed = (before * after < 0) & (np.hypot(*velocity.T) >= MIN_SPEED * size)
    next_crossing = {one.track: one for one in reversed(found) if one.name in CROSSINGS}
    added = {}
    for track in np.flatnonzero(crossed).tolist():
        name, known = "entering" if after[track] > 0 else "exiting", next_crossing.get(track)
        time = starts[track] - UNSEEN_S * after[track] / (after[track] - before[track])
        seen_crossing = known and (known.name == name or known.time < starts[track] + HEADING_S)
        if time > 0 and not seen_crossing and not _continues_another(people, track, velocity[track], size[track]):
            zone = lines[nearest[2 * track + 1]].name
            added[track] = Activity(track, name, time, float(people.time[later[track]]), time, zone, CONFIDENCE)
    kept = (one for one in found if one.track not in added or one.name not in ("passing", OTHER))
    return sorted([*added.values(), *kept], key=lambda one: (one.track, one.start))


def _continues_another(people: Tracks, track: int, velocity: Floats, size: float) -> bool:
    """Whether someone was lost just there and then, or further on. If they crossed, that is counted already."""
    lost = np.flatnonzero(np.abs(people.ends - people.starts[track]) < HEADING_S / 2)
    apart = people.points[people.offsets[lost[lost != track] + 1] - 1] - people.points[people.offsets[track]]
    return bool(np.any((np.hypot(*apart.T) < size / 2) & (apart @ velocity > -0.1 * size * np.hypot(*velocity))))
