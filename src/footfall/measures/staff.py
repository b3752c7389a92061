"""Tells staff from customers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from footfall.measures.parameters import MEASURES
from footfall.samples import STEP_S, SampledTracks
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.types import CROSSINGS, Activity, Bools


def find_staff(samples: SampledTracks, scene: Scene, people: int, activities: Iterable[Activity]) -> Bools:
    """Return, for each of the `people` tracks, whether it came from a staff zone or stays as staff do."""
    stays = np.bincount(samples.track, samples.duration, people).tolist()
    crossings = crossings_by_track(activities)
    staying = [stays_like_staff(stay, crossings[track], scene) for track, stay in enumerate(stays)]
    return from_staff_zone(samples, scene, people) | np.array(staying, bool)


def crossings_by_track(activities: Iterable[Activity]) -> defaultdict[int, list[str]]:
    """Return each track's "entering" and "exiting", in order of time."""
    crossings = defaultdict[int, list[str]](list)
    for one in sorted((one for one in activities if one.name in CROSSINGS), key=lambda one: one.time):
        crossings[one.track].append(one.name)
    return crossings


def stays_like_staff(stay_s: float, crossings: Sequence[str], scene: Scene) -> bool:
    """Return whether a stay of this length, with these entries and exits, is a member of staff's.

    A long stay is not enough, as customers linger too. Staff never use the door, use it again and again, or go out by
    it and come back.
    """
    if stay_s <= 60 * scene.staff_after_minutes:
        return False
    if not crossings or crossings.count("entering") > MEASURES.max_customer_entries:
        return True
    return crossings[0] == "exiting" and crossings[-1] == "entering"


def from_staff_zone(samples: SampledTracks, scene: Scene, people: int) -> Bools:
    """Return, for each of the `people` tracks, whether it was first seen in a staff zone."""
    zones, staff = scene.of_kind("staff"), np.zeros(people, bool)
    steps = np.arange(round(MEASURES.staff_arrival_s / STEP_S))
    for block in samples if zones and people else ():
        arriving = np.minimum(block.offsets[:-1, None] + steps, block.offsets[1:, None] - 1).ravel()
        depth, _ = depths(zones, block.points[arriving], np.array([0, len(arriving)]), scene.size)
        staff[block.track[(depth > 0).reshape(len(block.track), -1).any(axis=1)]] = True
    return staff
