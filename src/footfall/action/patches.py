"""Cut out the surroundings of a body at one size, whatever its size in the picture."""

from collections import deque
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from footfall.action.options import BODIES, BodyParameters
from footfall.types import Floats, Image

WIDTH, HEIGHT = 48, 56  # pixels
ABOVE, BELOW = 1.22, 0.08  # body heights from the feet: room for raised arms
BODY_PIXELS = HEIGHT / (ABOVE + BELOW)
TRUNK = slice(20, 40), slice(20, 28)  # rows and columns of the patch
SMOOTHING_S = 2.0
FEET = 4  # a sighting is a box, and then the y of the feet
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


class BodyFramer:
    """Turns a detector's boxes of one body, in order of time, into the steady boxes that its grid is laid on.

    Clips and tracked people both pass through it, so a model is used on bodies framed as its examples were.
    """

    def __init__(self, params: BodyParameters = BODIES) -> None:
        self._params = params
        self._recent: deque[tuple[float, float]] = deque()  # times and heights
        self._hidden: deque[float] = deque(maxlen=params.hidden_sightings)

    def frame(self, time: float, seen: ArrayLike | None) -> Floats:
        """Take a box, which the y of the feet may follow, and return the steady box. It is NaN for someone unseen."""
        if not is_box(seen):
            return np.full(4, np.nan)
        left, top, right, bottom, *feet = np.asarray(seen, float).tolist()
        self._recent.append((time, bottom - top))
        while self._recent[0][0] < time - SMOOTHING_S:
            self._recent.popleft()
        # The height is that of the recent past, as bending or raising an arm changes no one's size.
        height = sorted(height for _, height in self._recent)[int(0.6 * len(self._recent))]
        # Someone seen from the hips up needs room for their arms. Where hidden feet are is too unsure to size them by.
        self._hidden.append((feet[0] - bottom) / (bottom - top) if feet else 0.0)
        hidden = sorted(self._hidden)[len(self._hidden) // 2]
        gain = np.interp(hidden, self._params.hidden_feet, (1, self._params.half_body_gain))
        return np.array([left, bottom - height, right, bottom + (gain - 1) * height])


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
