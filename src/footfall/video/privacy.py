"""Make people unrecognisable."""

import math

import cv2
import numpy as np

from footfall.boxes import longer_sides
from footfall.types import Floats, Image

CELLS = 10  # along a body. A head is little more than one, and what is averaged away cannot be sharpened back.
MARGIN = 0.15  # of the height, on every side: boxes are tight, and they lag
CHANGE = 12  # levels of any colour, after smoothing. Low, as blurring a shadow does no harm.
MIN_PIXELS = 8  # of the view: nobody can be recognised by less
LONGEST = 0.6  # of the picture's height: a change is blurred no harder than a person of this size


def obscure(picture: Image, box: Floats, length: float | None = None, original: Image | None = None) -> None:
    """Blur what is in and round a box of left, top, right and bottom, in place.

    `length` is that of a body, in pixels, and sets the strength. The pixels are taken from `original`, if it is given.
    """
    length = max(length or float(longer_sides(box)), 1.0)
    left, top, right, bottom = np.clip(box + MARGIN * length * np.array([-1, -1, 1, 1]), 0, 1 << 20).astype(int)
    area = np.s_[top : bottom + 1, left : right + 1]
    if (patch := (picture if original is None else original)[area]).size:
        size = patch.shape[1::-1]
        cells = [max(round(side * CELLS / length), 1) for side in size]
        picture[area] = cv2.resize(cv2.resize(patch, cells, interpolation=cv2.INTER_AREA), size)


def obscure_all(picture: Image, boxes: Floats, lengths: Floats) -> None:
    """Blur several boxes (n, 4) in place, each for a body of its own length in pixels."""
    # Where they overlap, the strongest blur alone counts: blur upon blur would leave no figure to check a count by.
    original = picture.copy()
    for place in np.argsort(lengths, stable=True):
        obscure(picture, boxes[place], lengths[place], original)


def obscure_everyone(picture: Image, boxes: Floats, view: Image | None, usual_length: float) -> None:
    """Blur the boxes (n, 4) in place, and whatever differs from the empty `view`, for whoever the tracker missed.

    With no view to compare with, that is the whole picture. `usual_length` is a body's, in pixels.
    """
    height, width = picture.shape[:2]
    changes = np.array([[0.0, 0.0, width, height]]) if view is None else _changes(picture, view)
    lengths = [max(min(bottom - top, LONGEST * height), usual_length) for _, top, _, bottom in changes]
    obscure_all(picture, np.vstack([boxes, changes]), np.append(longer_sides(boxes), lengths))


def _changes(picture: Image, view: Image) -> Floats:
    """Return boxes round what differs from the view, in the picture's pixels."""
    small = cv2.resize(picture, view.shape[1::-1], interpolation=cv2.INTER_AREA)
    now, empty = (cv2.blur(image, (3, 3)) for image in (small, view))
    gain = np.median((now[::8, ::8] + 1.0) / (empty[::8, ::8] + 1.0), axis=(0, 1))
    empty, beside = cv2.transform(empty, np.diag(gain)), np.ones((3, 3), np.uint8)
    # Against the range of its neighbours, as every sharp edge trembles.
    difference = cv2.max(cv2.subtract(now, cv2.dilate(empty, beside)), cv2.subtract(cv2.erode(empty, beside), now))
    threshold = math.ceil(CHANGE * min(gain.mean(), 1))  # in poor light, people differ by less
    changed = cv2.bitwise_not(cv2.inRange(difference, np.zeros(3), np.full(3, float(threshold))))
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((7, 3), np.uint8))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:]
    corner, size = np.hsplit(stats[stats[:, cv2.CC_STAT_AREA] >= MIN_PIXELS, :4], 2)
    return np.hstack([corner, corner + size]) * np.tile(np.divide(picture.shape[1::-1], view.shape[1::-1]), 2)
