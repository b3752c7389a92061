"""Who works here."""

import numpy as np

from footfall.motion.samples import STEP_S, Samples
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.types import Bools

ARRIVAL_S = 1.0  # someone first seen this close to being in a staff zone came from it


def find_staff(samples: Samples, scene: Scene, people: int) -> Bools:
    first, last = samples.offsets[:-1], samples.offsets[1:] - 1
    stay = np.bincount(samples.track, samples.time[last] - samples.time[first], people)
    staff = stay > 60 * scene.staff_after_minutes
    if (zones := scene.of_kind("staff")) and len(first):
        arriving = np.minimum(first[:, None] + np.arange(round(ARRIVAL_S / STEP_S)), last[:, None]).ravel()
        depth, _ = depths(zones, samples.points[arriving], np.array([0, len(arriving)]), scene.size)
        staff[samples.track[(depth > 0).reshape(len(first), -1).any(axis=1)]] = True
    return staff
