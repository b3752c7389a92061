"""The homography from the picture to metres on the ground."""

from collections.abc import Sequence

import numpy as np

from footfall.errors import FootfallError
from footfall.scene.zones import Point, Scene
from footfall.types import Floats

MAX_ERROR = 0.1  # of the ground points' spread
_FIX = "Give four or more points on the floor, no three of them in a row, each with its own place in metres"


def fit_ground(pairs: Sequence[tuple[Point, Point]], subject: object) -> Floats:
    """Return the 3×3 least-squares homography for pairs of (pixel, metres), with a divisor positive on the floor."""
    if len(pairs) < 4:
        raise FootfallError(subject, f'"ground" has only {len(pairs)} points', _FIX)
    import cv2  # few scenes have a ground

    pixels, metres = np.array(pairs, float).swapaxes(0, 1)
    origin = metres.mean(axis=0)  # survey coordinates are too large for OpenCV's single precision
    matrix = (
        cv2.findHomography(pixels.copy(), metres - origin)[0] if _off_a_line(pixels) and _off_a_line(metres) else None
    )
    if matrix is None:
        raise FootfallError(subject, 'the points of "ground" do not fix a plane', _FIX)
    matrix = np.array([[1, 0, origin[0]], [0, 1, origin[1]], [0, 0, 1]]) @ matrix
    matrix *= np.sign(matrix[2] @ [*pixels[0], 1])
    if not np.hypot(*(to_metres(matrix, pixels) - metres).T).max() <= MAX_ERROR * np.ptp(metres, axis=0).max():
        raise FootfallError(subject, 'the points of "ground" contradict each other', "Check that none are swapped")
    return matrix


def ground_of(scene: Scene, metres_per_unit: float | None) -> Floats | None:
    """Return the 3×3 homography to metres: that of tracks which state their unit, or else the scene's, or else None."""
    if metres_per_unit:  # they are not pixels, whatever picture the ground was marked on
        return np.diag([metres_per_unit, metres_per_unit, 1.0])
    return fit_ground(scene.ground, scene.name) if scene.ground else None


def to_metres(matrix: Floats, points: Floats) -> Floats:
    """Map (n, 2) pixels to metres. A point on or above the horizon becomes NaN."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[:, :2] / np.where(mapped[:, 2:] > 0, mapped[:, 2:], np.nan)


def _off_a_line(points: Floats) -> bool:
    """Return whether the points are off any one line, even when any one of them is left out."""
    rests = (np.delete(points, left_out, axis=0) for left_out in range(len(points)))
    return all((sizes := np.linalg.svdvals(rest - rest.mean(axis=0)))[1] > 1e-3 * sizes[0] for rest in rests)
