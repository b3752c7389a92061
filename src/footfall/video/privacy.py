"""Make people unrecognisable."""

import math

import cv2
import numpy as np

from footfall.boxes import longer_sides
from footfall.types import Floats, Image, Ints
from footfall.video.scaling import resized

CELLS = 10  # along a body, at most. A head is little more than one, and what is averaged away cannot be sharpened back.
LEVELS = 3  # sizes of cell, from one to its double
MARGIN = 0.15  # of the height, on every side: boxes are tight, and they lag
CHANGE = 12  # levels of any colour, after smoothing. Low, as blurring a shadow does no harm.
MIN_PIXELS = 8  # of the view: nobody can be recognised by less
LONGEST = 0.6  # of the picture's height: a change is blurred no harder than a person of this size


def obscure(picture: Image, boxes: Floats, lengths: Floats) -> None:
    """Blur what is in and round each box (n, 4), in place, for a body of its own length in pixels.

    Where boxes overlap, the strongest blur alone counts: blur upon blur would leave no figure to check a count by.
    """
    size, lengths = np.array(picture.shape[1::-1]), lengths.clip(CELLS)
    padded = (boxes + MARGIN * lengths[:, None] * [-1, -1, 1, 1] + [0, 0, 1, 1]).clip(0, np.tile(size, 2)).astype(int)
    # Cells are rounded up to a few sizes, so that a crowd shares a few small copies of the picture.
    levels, visible = np.ceil(LEVELS * np.log2(lengths / CELLS)), (padded[:, 2:] > padded[:, :2]).all(axis=1)
    pyramid = [picture.copy()]
    for level in np.unique(levels[visible]).tolist():
        cells = (size / 2 ** (level / LEVELS)).round().clip(1).astype(int)
        while (pyramid[-1].shape[1::-1] >= 2 * cells).all():
            pyramid.append(resized(pyramid[-1], (pyramid[-1].shape[1] // 2, len(pyramid[-1]) // 2)))
        _paste_enlarged(resized(pyramid[-1], cells.tolist()), picture, padded[visible & (levels == level)])


def obscure_whole(picture: Image, length: float) -> None:
    """Blur all of a picture in place, for a body of this length in pixels."""
    obscure(picture, np.array([[0.0, 0.0, *picture.shape[1::-1]]]), np.array([length]))


def _paste_enlarged(small: Image, picture: Image, boxes: Ints) -> None:
    """Fill the boxes (n, 4) of a picture from a small copy of it. Only the cells near them are enlarged."""
    count, size = np.array(small.shape[1::-1]), np.array(picture.shape[1::-1])
    first = (boxes[:, :2].min(axis=0) * count // size - 1).clip(0)
    stop = (boxes[:, 2:].max(axis=0) * count // size + 2).clip(max=count)
    corner = first * size // count
    enlarged = cv2.resize(small[first[1] : stop[1], first[0] : stop[0]], (stop * size // count - corner).tolist())
    for (left, top, right, bottom), (a, b, c, d) in zip(
        boxes.tolist(), (boxes - np.tile(corner, 2)).tolist(), strict=True
    ):
        picture[top:bottom, left:right] = enlarged[b:d, a:c]


def obscure_everyone(picture: Image, boxes: Floats, view: Image | None, usual_length: float) -> None:
    """Blur the boxes (n, 4) in place, and whatever differs from the empty `view`, for whoever the tracker missed.

    With no view to compare with, that is the whole picture. `usual_length` is a body's, in pixels.
    """
    height, width = picture.shape[:2]
    changes = np.array([[0.0, 0.0, width, height]]) if view is None else _changes(picture, view)
    lengths = [max(min(bottom - top, LONGEST * height), usual_length) for _, top, _, bottom in changes]
    obscure(picture, np.vstack([boxes, changes]), np.append(longer_sides(boxes), lengths))


def _changes(picture: Image, view: Image) -> Floats:
    """Return boxes round what differs from the view, in the picture's pixels."""
    small = resized(picture, view.shape[1::-1])
    now, empty = (cv2.blur(image, (3, 3)) for image in (small, view))
    gain = np.median((now[::8, ::8] + 1.0) / (empty[::8, ::8] + 1.0), axis=(0, 1))
    empty, beside = cv2.transform(empty, np.diag(gain)), np.ones((3, 3), np.uint8)
    # Against the range of its neighbours, as every sharp edge trembles.
    difference = cv2.max(cv2.subtract(now, cv2.dilate(empty, beside)), cv2.subtract(cv2.erode(empty, beside), now))
    threshold = math.ceil(CHANGE * min(gain.mean(), 1))  # in poor light, people differ by less
    changed = cv2.bitwise_not(cv2.inRange(difference, np.zeros(3), np.full(3, float(threshold))))
    if cv2.countNonZero(changed) == 0:
        return np.empty((0, 4))
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((7, 3), np.uint8))
    stats = cv2.connectedComponentsWithStats(joined)[2][1:]
    corner, size = np.hsplit(stats[stats[:, cv2.CC_STAT_AREA] >= MIN_PIXELS, :4], 2)
    return np.hstack([corner, corner + size]) * np.tile(np.divide(picture.shape[1::-1], view.shape[1::-1]), 2)
