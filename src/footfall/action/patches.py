"""Cut out the surroundings of a body at one size, whatever its size in the picture."""

from collections import deque
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from footfall.types import Floats, Image

WIDTH, HEIGHT = 48, 56  # pixels
ABOVE, BELOW = 1.22, 0.08  # body heights from the feet: room for raised arms
BODY_PIXELS = HEIGHT / (ABOVE + BELOW)
TRUNK = slice(20, 40), slice(20, 28)  # rows and columns of the patch
SMOOTHING_S = 2.0
_ASPECT = 0.4  # a body's width over its height


class Rectangle(NamedTuple):
    """An area in whole pixels of the source, so that the shift between two of them is known exactly."""

    left: int
    top: int
    width: int
    height: int


def box_at(middle: Any, feet: Any, height: Any) -> Floats:
    """Return the boxes of bodies, given the x of their middles, the y of their feet and their heights."""
    return np.stack([middle - _ASPECT / 2 * height, feet - height, middle + _ASPECT / 2 * height, feet], axis=-1)


def box_filling(width: int, height: int) -> Floats:
    """Return the box of a body whose patch is as high as the picture."""
    body = height / (ABOVE + BELOW)
    return box_at(width / 2, ABOVE * body, body)


def is_box(box: ArrayLike | None) -> bool:
    """Whether the body is seen. None, NaN and a box of no height all say that it is not."""
    corners = np.asarray(np.nan if box is None else box, float)
    return bool(np.isfinite(corners).all() and corners[3] > corners[1])


class HeightSmoother:
    """Gives a detector's boxes the height of the recent past, as bending or raising an arm changes no one's size."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()

    def smooth(self, time: float, box: ArrayLike | None) -> Floats | None:
        if not is_box(box):
            return None
        left, top, right, bottom = np.asarray(box, float).tolist()
        self._recent.append((time, bottom - top))
        while self._recent[0][0] < time - SMOOTHING_S:
            self._recent.popleft()
        heights = sorted(height for _, height in self._recent)
        return np.array([left, bottom - heights[int(0.6 * len(heights))], right, bottom])


def surroundings(box: ArrayLike | None) -> Rectangle:
    """Return the area of a body's patch. The box's width is ignored, as detectors differ most in that."""
    left, top, right, bottom = np.asarray(box, float).tolist()
    height = max(round((bottom - top) * (ABOVE + BELOW)), 4)
    width = round(height * WIDTH / HEIGHT)
    return Rectangle(round((left + right - width) / 2), round(bottom - ABOVE * (bottom - top)), width, height)


def cut(picture: Image, area: Rectangle) -> Floats:
    """Return the area as a (HEIGHT, WIDTH) patch. The picture's edge is repeated where the area goes past it."""
    left, top, width, height = area
    if left >= 0 and top >= 0 and left + width <= picture.shape[1] and top + height <= picture.shape[0]:
        part = picture[top : top + height, left : left + width]
    else:
        rows, columns = np.arange(top, top + height), np.arange(left, left + width)
        part = picture.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    # Averaging over areas is slow, and is only needed where interpolation would skip pixels.
    how = cv2.INTER_AREA if height > 2 * HEIGHT else cv2.INTER_LINEAR
    return cv2.resize(part, (WIDTH, HEIGHT), interpolation=how).astype(np.float32)
