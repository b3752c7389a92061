"""The part of the plane that a drawing of the scene shows."""

import numpy as np

from footfall.scene.zones import Scene
from footfall.types import Floats


def drawing_extent(scene: Scene, points: Floats) -> tuple[Floats, Floats, bool]:
    """Return the top left corner and the size of a rectangle to draw, and whether that is the picture.

    It is the picture if most of `points`, (n, 2), lie on it. Otherwise it just holds them and the zones.
    """
    if scene.size and (not len(points) or (np.abs(points / scene.size - 0.5) < 0.6).all(axis=1).mean() > 0.9):
        return np.zeros(2), np.array(scene.size, float), True
    points = np.vstack([points, *(zone.points for zone in scene.zones)])
    if not len(points):
        return np.zeros(2), np.array([16.0, 4.0]), False
    low, high = (np.array([limit(column) for column in points.T]) for limit in (np.min, np.max))
    margin = 0.06 * (high - low).max() or 1.0
    return low - margin, high - low + 2 * margin, False
