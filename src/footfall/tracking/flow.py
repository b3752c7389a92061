"""Sparse optical flow, to follow a box from one frame to another."""

import cv2
import numpy as np

from footfall.types import Detections, Floats, Image

GRID = np.stack(np.meshgrid(*[np.linspace(0.2, 0.8, 5)] * 2), -1).reshape(-1, 2)
PATCH_SIDE = 56  # pixels: a person is followed at no more than this size, at which they are nearly rigid
ROUND_TRIP = 1.5  # pixels by which a point may miss its start when followed there and back
MIN_CHANGE, MIN_STEP = 90, 0.4  # a point is on the scene behind unless it differs so much from it, or moves so far
MIN_POINTS = 6
WINDOW = (11, 11)


def box_flow(box: Floats, before: Detections, after: Detections, others: Floats) -> Floats | None:
    """Return the (x, y) step of what is in a box from one frame to another, or None if it cannot be followed.

    The box and the step are in the source's pixels. `after` may be the earlier frame. `others` (n, 4) are the boxes of
    everyone in `before`.
    """
    small, corner = box * before.shrink, np.array(before.luma.shape[::-1])
    points = small[:2] + GRID * (small[2:] - small[:2])
    # Whoever stands lower in the picture is nearer the camera.
    in_front = before.shrink * others[others[:, 3] > box[3] + 0.02 * (box[3] - box[1])]
    hidden = np.all((points[:, None] > in_front[:, :2]) & (points[:, None] < in_front[:, 2:]), axis=2)
    points = points[((points >= 0) & (points < corner)).all(axis=1) & ~np.any(hidden, axis=1)]
    if len(points) < 1.5 * MIN_POINTS:
        return None
    size = (small[2:] - small[:2]).max()
    near, far = np.clip([small[:2] - size / 2, small[2:] + size / 2], 0, corner).astype(int)
    zoom = min(PATCH_SIDE / size, 1.0)
    first, second = (
        cv2.resize(one.luma[near[1] : far[1], near[0] : far[0]], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for one in (before, after)
    )
    start = ((points - near) * zoom).astype(np.float32)
    there = _lucas_kanade(first, second, start)
    steps, reliable = (
        there - start,
        np.hypot(*(_lucas_kanade(second, first, np.nan_to_num(there)) - start).T) < ROUND_TRIP,
    )
    columns, rows = points.astype(int).T
    moving, changed = (
        reliable & (np.hypot(*steps.T) >= MIN_STEP),
        reliable & (before.change[rows, columns] >= MIN_CHANGE),
    )
    chosen = moving if moving.sum() >= MIN_POINTS else changed & ~np.isnan(steps[:, 0])
    return np.median(steps[chosen], axis=0) / (zoom * before.shrink) if chosen.sum() >= MIN_POINTS else None


def _lucas_kanade(before: Image, after: Image, points: Floats) -> Floats:
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=WINDOW, maxLevel=2)
    return np.where(found, moved, np.nan)
