"""Arithmetic on boxes of left, top, right and bottom."""

import numpy as np

from footfall.types import Floats

BODY_ASPECT = 2.6


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def longer_sides(boxes: Floats) -> Floats:
    return np.maximum(boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1])


def body_lengths(boxes: Floats) -> Floats:
    """The height of someone upright in a box of the same area. Unlike the height, it means the same from overhead."""
    return np.sqrt(BODY_ASPECT * areas(boxes))


def shared_areas(first: Floats, second: Floats) -> Floats:
    """For each of the first boxes, and each of the second."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    return np.maximum(sides[..., 0], 0) * np.maximum(sides[..., 1], 0)


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union, for each of the first boxes and each of the second."""
    shared = shared_areas(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Points (n, 2) or boxes (n, 4), moved by an affine 3×3 matrix that hardly turns them."""
    return (points.reshape(-1, 2) @ matrix[:2, :2].T + matrix[:2, 2]).reshape(points.shape)
