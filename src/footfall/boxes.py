"""Arithmetic on boxes: arrays whose last axis is left, top, right and bottom."""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Image

BODY_ASPECT = 2.6  # the height of an upright person's box, over its width


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def longer_sides(boxes: Floats) -> Floats:
    return np.maximum(boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1])


def body_lengths(boxes: Floats) -> Floats:
    """Return the height of someone upright in a box of the same area, which means the same from overhead."""
    return np.sqrt(BODY_ASPECT * areas(boxes))


def shared_areas(first: Floats, second: Floats) -> Floats:
    """Return the area (n, m) that each of n boxes shares with each of m others."""
    return _shared_areas(np.ascontiguousarray(first, float), np.ascontiguousarray(second, float))


@kernel
def _shared_areas(first: Floats, second: Floats) -> Floats:
    shared = np.empty((len(first), len(second)))
    for n, (left, top, right, bottom) in enumerate(first):
        for m, (a, b, c, d) in enumerate(second):
            shared[n, m] = max(min(right, c) - max(left, a), 0) * max(min(bottom, d) - max(top, b), 0)
    return shared


def iou(first: Floats, second: Floats) -> Floats:
    """Return the intersection over union (n, m) of each of n boxes with each of m others."""
    shared = shared_areas(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def crop(picture: Image, box: Floats) -> Image:
    """Return a view of the pixels in one box. It is never empty, even for a box outside the picture."""
    left, top, right, bottom = np.rint(box).astype(int).tolist()
    left, top = min(max(left, 0), picture.shape[1] - 1), min(max(top, 0), len(picture) - 1)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Return points (n, 2) or boxes (n, 4) moved by an affine 3×3 matrix that hardly turns them."""
    return (points.reshape(-1, 2) @ matrix[:2, :2].T + matrix[:2, 2]).reshape(points.shape)


@kernel
def means_within(plane: Image, boxes: Floats) -> Floats:
    """Return the mean of each box's `crop` of a plane."""
    means = np.empty(len(boxes))
    for n, (a, b, c, d) in enumerate(boxes):
        left, top = min(max(round(a), 0), plane.shape[1] - 1), min(max(round(b), 0), len(plane) - 1)
        total, count = np.int64(0), 0
        for row in range(top, min(max(round(d), top + 1), len(plane))):
            line = plane[row, left : max(round(c), left + 1)]
            count += len(line)
            for x in range(len(line)):
                total += np.int64(line[x])
        means[n] = total / count
    return means
