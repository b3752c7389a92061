"""Make planes and pictures smaller, faster than OpenCV's area interpolation does."""

import cv2
import numpy as np

from footfall.compiled import kernel
from footfall.types import Image


def shrunk(plane: Image, factor: int) -> Image:
    """Return a plane shrunk by a power of two. OpenCV is quick only at halving, so quarters have their own kernel."""
    while factor > 1:
        step = min(factor, 4)
        height, width = (side // step for side in plane.shape)
        whole, factor = plane[: step * height, : step * width], factor // step
        if step == 4:
            plane = quartered(whole.view(np.uint32))
        else:
            plane = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    return plane


def resized(plane: Image, size: tuple[int, int]) -> Image:
    """Return a plane at another width and height. It is halved first, as interpolation alone would skip pixels."""
    while min(plane.shape[1] / size[0], plane.shape[0] / size[1]) >= 2:
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
    return cv2.resize(plane, size)


@kernel
def quartered(words: Image) -> Image:
    """Return the mean of each 4×4 pixels. Each 32-bit word holds four pixels of a row."""
    means, odd = np.empty((len(words) // 4, words.shape[1]), np.uint8), np.uint32(0x00FF00FF)
    sums = np.empty(words.shape[1], np.uint32)
    for y in range(len(means)):
        sums[:] = 0
        for row in range(4 * y, 4 * y + 4):
            line = np.ascontiguousarray(words[row])
            for x in range(len(sums)):
                sums[x] += (line[x] & odd) + ((line[x] >> np.uint32(8)) & odd)
        for x in range(len(sums)):
            means[y, x] = ((sums[x] & np.uint32(0xFFFF)) + (sums[x] >> np.uint32(16)) + np.uint32(8)) >> np.uint32(4)
    return means
