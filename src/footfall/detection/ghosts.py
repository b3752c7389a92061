"""Tell things that are there from ghosts: things that the background still shows although they have gone."""

from collections.abc import Iterator

import cv2
import numpy as np

from footfall.detection.blobs import Box
from footfall.types import Bools, Image

LEAST_AREA = 24  # pixels; a smaller outline says nothing
OUTLINE_RATIO = 0.6  # a ghost's outline is at most this strong in the frame, against the background
STILL_LEVELS = 10  # a pixel that changes less than this is at rest
ALIKE = 0.85  # the share of a patch that must be
_CROSS = np.ones((3, 3), np.uint8)

Window = tuple[slice, slice]


def resting_patches(labels: Image, blobs: list[Box], luma: Image, other_luma: Image) -> Iterator[tuple[Window, Image]]:
    """The blobs that look the same in another frame, each as a window and a mask inside it."""
    for left, top, right, bottom in blobs:
        window = (slice(max(top - 2, 0), bottom + 2), slice(max(left - 2, 0), right + 2))
        mask = cv2.min(labels[window], 1)
        if cv2.countNonZero(mask) >= LEAST_AREA and alike(luma[window], other_luma[window], mask):
            yield window, mask


def alike(a: Image, b: Image, mask: Image) -> bool:
    same = np.abs(a.astype(np.float32) - b) < STILL_LEVELS
    return bool(np.count_nonzero(mask & same) >= ALIKE * np.count_nonzero(mask))


def is_ghost(luma: Image, back: Image, mask: Image) -> bool:
    """Whether the patch has its outline in the background and not in the frame."""
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CROSS)
    inner = cv2.erode(mask, _CROSS)
    rim = cv2.dilate(mask, _CROSS) > inner
    now, was = luma.astype(np.float32), np.ascontiguousarray(back)
    return _outline(now, rim) < OUTLINE_RATIO * _outline(was, rim)


def _outline(picture: Image, rim: Bools) -> float:
    return float(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _CROSS)[rim].sum())
