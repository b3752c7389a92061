"""Estimate flow from coarse to fine, so that each scale has only a small motion left to find."""

from collections.abc import Callable

import cv2
import numpy as np

from footfall.types import Floats

MIN_SIDE = 8
Refine = Callable[[Floats, Floats, Floats], Floats]
"""Takes two pictures and a flow of shape (2, height, width), and returns a better flow."""


def coarse_to_fine(first: Floats, second: Floats, refine: Refine, ratio: float, median: int) -> Floats:
    """Return the flow as (2, height, width). A median filter of side `median` removes outliers at each scale."""
    levels = [(first, second)]
    while min(levels[-1][0].shape) * ratio >= MIN_SIDE:
        size = [round(side * ratio) for side in levels[-1][0].shape[::-1]]
        levels.append((cv2.resize(levels[-1][0], size), cv2.resize(levels[-1][1], size)))  # type: ignore[arg-type]
    flow: Floats = np.zeros((2, *levels[-1][0].shape), np.float32)
    for before, after in reversed(levels):
        flow = refine(before, after, _enlarged(flow, before.shape))
        if median > 1:
            for part in flow:
                cv2.medianBlur(part.copy(), median, part)
    return flow


def _enlarged(flow: Floats, shape: tuple[int, ...]) -> Floats:
    larger = np.empty((2, *shape), np.float32)
    for part, axis in ((0, 1), (1, 0)):
        cv2.resize(flow[part] * (shape[axis] / flow.shape[1 + axis]), shape[::-1], larger[part])
    return larger
