"""Which way is up, for a camera that is mounted on its side."""

from collections.abc import Sequence

import cv2
import numpy as np

from footfall.detection.pixels import SOLID
from footfall.types import Floats, Image

LYING = 1.7  # width over height
LYING_SHARE = 0.6  # of the moving blobs' area
FILL = (0.27, 0.72)  # of its box: a vehicle fills more, and someone upright with a long shadow less


def quarter_turns(patches: Sequence[Image]) -> int:
    """The anticlockwise quarter turns that stand these moving blobs on their feet."""
    bodies = [body for patch in patches if (body := _without_shadow(patch)).size]
    lying = [body for body in bodies if body.shape[1] > LYING * len(body) and FILL[0] < body.mean() < FILL[1]]
    if len(lying) < 5 or sum(body.size for body in lying) < LYING_SHARE * sum(body.size for body in bodies):
        return 0
    lean = 0.0
    for patch in lying:
        # A head is narrow at every moment of a stride, and feet are not.
        end = max(patch.shape[1] // 5, 1)
        lean += (_extent(patch[:, -end:]) - _extent(patch[:, :end])) / patch.shape[1]
    return 3 if lean > 0 else 1


def _without_shadow(patch: Image) -> Image:
    solid = (patch == SOLID).astype(np.uint8)
    left, top, width, height = cv2.boundingRect(solid)
    return solid[top : top + height, left : left + width]


def _extent(part: Image) -> int:
    rows = np.flatnonzero(part.any(axis=1))
    return int(rows[-1] - rows[0] + 1) if len(rows) else 0


def turn(picture: Image, turns: int) -> Image:
    return np.ascontiguousarray(np.rot90(picture, turns, axes=(-2, -1))) if turns % 4 else picture


def turn_points(points: Floats, shape: Sequence[int], turns: int) -> Floats:
    """Where points go when a picture of this shape is turned. The last axis is x, y."""
    height, width = shape
    for _ in range(turns % 4):
        points = np.stack([points[..., 1], width - points[..., 0]], axis=-1)
        height, width = width, height
    return points


def turn_boxes(boxes: Floats, shape: Sequence[int], turns: int) -> Floats:
    if not turns % 4:
        return boxes
    return np.sort(turn_points(boxes.reshape(-1, 2, 2), shape, turns), axis=1).reshape(-1, 4)
