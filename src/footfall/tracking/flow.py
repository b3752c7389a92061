"""Sparse optical flow, to follow a box from one frame to another."""

import math

import cv2
import numpy as np

from footfall.compiled import kernel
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
    small, (height, width) = box * before.shrink, before.luma.shape
    points = visible_points(small, others * before.shrink, width, height)
    if len(points) < 1.5 * MIN_POINTS:
        return None
    a, b, c, d = small.tolist()
    size = max(c - a, d - b)
    left, top, zoom = int(max(a - size / 2, 0)), int(max(b - size / 2, 0)), min(PATCH_SIDE / size, 1.0)
    patch = np.s_[top : int(d + size / 2), left : int(c + size / 2)]
    first, second = (
        cv2.resize(one.luma[patch], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for one in (before, after)
    )
    start = ((points - (left, top)) * zoom).astype(np.float32)
    there, found = _lucas_kanade(first, second, start)
    back, returned = _lucas_kanade(second, first, there)
    step = agreed_step(start, there, back, found & returned, points, before.change)
    return None if math.isnan(step[0]) else step / (zoom * before.shrink)


def _lucas_kanade(before: Image, after: Image, points: Image) -> tuple[Image, Image]:
    return cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=WINDOW, maxLevel=2)[:2]


@kernel
def visible_points(box: Floats, others: Floats, width: int, height: int) -> Floats:
    """Return the points (n, 2) of a grid over the box that are in the picture, and not behind any of the `others`."""
    left, top, right, bottom = box
    points, count = np.empty_like(GRID), 0
    for across, down in GRID:
        x, y = left + across * (right - left), top + down * (bottom - top)
        visible = 0 <= x < width and 0 <= y < height
        for a, b, c, d in others:
            # Whoever stands lower in the picture is nearer the camera.
            visible &= not (d > bottom + 0.02 * (bottom - top) and a < x < c and b < y < d)
        points[count] = x, y
        count += visible
    return points[:count]


@kernel
def agreed_step(start: Floats, there: Floats, back: Floats, found: Image, points: Floats, change: Image) -> Floats:
    """Return the median step of the points that are on the person, or NaN if too few are.

    Each was followed from `start` to `there` and `back`, if it was `found` (n, 1). `points` are its place in `change`.
    """
    steps, counts = np.empty((2, 2, len(start))), [0, 0]  # of those that move; of those that differ from the scene
    for n in range(len(start)):
        if found[n, 0] and math.hypot(back[n, 0] - start[n, 0], back[n, 1] - start[n, 1]) < ROUND_TRIP:
            x, y = there[n, 0] - start[n, 0], there[n, 1] - start[n, 1]
            tests = math.hypot(x, y) >= MIN_STEP, change[int(points[n, 1]), int(points[n, 0])] >= MIN_CHANGE
            for kind in range(2):
                steps[kind, 0, counts[kind]], steps[kind, 1, counts[kind]] = x, y
                counts[kind] += tests[kind]
    for kind in range(2):
        if counts[kind] >= MIN_POINTS:
            return np.array([np.median(steps[kind, axis, : counts[kind]]) for axis in range(2)])
    return np.full(2, np.nan)
