"""Tell things that are there from ghosts: things that the background still shows although they have gone."""

from collections.abc import Iterator

import cv2
import numpy as np

from footfall.types import Bools, Image

LEAST_AREA = 24  # pixels; a smaller outline says nothing
OUTLINE_RATIO = 0.6  # a ghost's outline is at most this strong in the frame, against the background
SAME_TEXTURE = 0.8  # the correlation of detail at which a patch is only lit differently
STILL_LEVELS = 10  # a pixel that changes less than this is at rest
ALIKE = 0.85  # the share of a patch that must be
_JOIN = np.ones((7, 7), np.uint8)
_CROSS = np.ones((3, 3), np.uint8)

Window = tuple[slice, slice]


def resting_patches(labels: Image, luma: Image, other_luma: Image) -> Iterator[tuple[Window, Image]]:
    """The patches of foreground that look the same in another frame, each as a window and a mask inside it."""
    if cv2.countNonZero(labels) < LEAST_AREA:
        return
    outlines, _ = cv2.findContours(cv2.dilate(labels, _JOIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        left, top, width, height = cv2.boundingRect(outline)
        window = (slice(top, top + height), slice(left, left + width))
        patch = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, 1, -1, offset=(-left, -top))
        mask = cv2.min(patch, labels[window])
        if cv2.countNonZero(mask) >= LEAST_AREA and alike(luma[window], other_luma[window], mask):
            yield window, mask


def alike(a: Image, b: Image, mask: Image) -> bool:
    return cv2.countNonZero(mask & (np.abs(a.astype(np.float32) - b) < STILL_LEVELS)) >= ALIKE * cv2.countNonZero(mask)


def is_ghost(luma: Image, back: Image, mask: Image) -> bool:
    """Whether the patch has its outline in the background and not in the frame, or is only lit differently."""
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CROSS)
    inner = cv2.erode(mask, _CROSS)
    rim = cv2.dilate(mask, _CROSS) > inner
    now, was = luma.astype(np.float32), np.ascontiguousarray(back)
    return _outline(now, rim) < OUTLINE_RATIO * _outline(was, rim) or _relit(now, was, inner)


def _outline(picture: Image, rim: Bools) -> float:
    return float(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _CROSS)[rim].sum())


def _relit(now: Image, was: Image, inner: Image) -> bool:
    core = cv2.erode(inner, _CROSS) > 0
    if core.sum() < LEAST_AREA:
        return False
    a, b = (cv2.Laplacian(picture, cv2.CV_32F, ksize=3)[core] for picture in (now, was))
    return bool(a @ b > SAME_TEXTURE * np.sqrt((a @ a) * (b @ b)))
