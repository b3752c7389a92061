"""What the pixels in a box show: the colours of the clothes, and how much has moved."""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Image

BANDS, BINS = 3, 7  # down the body, and in each histogram
CHROMA_RANGE = 24  # to each side of grey; clothes on camera are seldom more vivid
STILL_WEIGHT = 25  # of a pixel that does not differ from the scene, beside 255 more for one that plainly does
SAMPLES = 18  # along each side of a box
EDGE_TOLERANCE = 0.35  # of the contrast beside a pixel: coding makes sharp edges shimmer


@kernel
def appearance_features(luma: Image, chroma: Image, change: Image, boxes: Floats) -> Floats:
    """Return (n, 63) features of the boxes (n, 4): histograms of Y, U and V in bands down each box.

    They are square roots, so that distances between them are Hellinger's. Pixels count more near the middle, and where
    they differ from the empty scene. `change` may be a smaller picture.
    """
    counts, shrink = np.zeros((len(boxes), BANDS, 3, BINS)), len(change) / len(luma)
    for index, (left, top, right, bottom) in enumerate(boxes):
        for down in range(SAMPLES):
            row = _clamped(top + (bottom - top) * (0.04 + 0.92 * (down + 0.5) / SAMPLES), luma.shape[0])
            for across in range(SAMPLES // 2):
                off_centre = (2 * across + 1) / SAMPLES - 0.5
                column = _clamped((left + right) / 2 + 0.8 * (right - left) * off_centre, luma.shape[1])
                changed = change[_clamped(row * shrink, change.shape[0]), _clamped(column * shrink, change.shape[1])]
                weight = (1 - 3.2 * off_centre**2) ** 2 * (STILL_WEIGHT + float(changed))
                for plane in range(3):
                    if plane:
                        level = 0.5 + (chroma[plane - 1, row // 2, column // 2] - 128.0) / (2 * CHROMA_RANGE)
                    else:  # by its root, as most clothes are dark
                        level = (np.sqrt(float(luma[row, column])) - 4) / 11.3
                    place = min(max(level, 0.0), 0.999) * (BINS - 1)
                    bins = counts[index, down * BANDS // SAMPLES, plane]
                    bins[int(place)] += weight * (1 - place % 1)
                    bins[int(place) + 1] += weight * (place % 1)
    for bins in counts.reshape(-1, BINS):
        bins[:] = np.sqrt(2 * bins / bins.sum())
    return counts.reshape(len(boxes), BANDS * 3 * BINS)


@kernel
def motion_shares(luma: Image, earlier: Image, boxes: Floats, threshold: int) -> Floats:
    """Return the share of each box that differs from an earlier frame, less that of the ring round it.

    Light, a shaking camera and anything large that goes by all change the ring as much as the box. `threshold` is in
    grey levels.
    """
    shares = np.zeros(len(boxes))
    for index, (left, top, right, bottom) in enumerate(boxes):
        counts = np.zeros((2, 2))  # by ring or box, then by still or moved
        for down in range(-SAMPLES // 3, 2 * SAMPLES + SAMPLES // 3):
            row = _clamped(top + (bottom - top) * (down + 0.5) / (2 * SAMPLES), luma.shape[0] - 2) + 1
            for across in range(-SAMPLES // 2, SAMPLES + SAMPLES // 2):
                column = _clamped(left + (right - left) * (across + 0.5) / SAMPLES, luma.shape[1] - 2) + 1
                was, contrast = np.int64(earlier[row, column]), 0
                for y, x in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                    contrast = max(contrast, int(abs(np.int64(earlier[y, x]) - was)))
                moved = abs(np.int64(luma[row, column]) - was) > threshold + EDGE_TOLERANCE * contrast
                counts[int(0 <= down < 2 * SAMPLES and 0 <= across < SAMPLES), int(moved)] += 1
        shares[index] = counts[1, 1] / counts[1].sum() - counts[0, 1] / counts[0].sum()
    return shares


@kernel
def _clamped(place: float, length: int) -> int:
    return min(max(int(place), 0), length - 1)
