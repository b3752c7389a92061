"""Make a person unrecognisable."""

import cv2
import numpy as np

from footfall.types import Floats, Image

CELLS = 10  # along a body. A head is little more than one, and what is averaged away cannot be sharpened back.
MARGIN = 0.15  # of the height, on every side: boxes are tight, and they lag


def obscure(picture: Image, box: Floats) -> None:
    """Blur what is in and round a box of left, top, right and bottom, in place."""
    length = max(box[2] - box[0], box[3] - box[1], 1.0)
    left, top, right, bottom = np.clip(box + MARGIN * length * np.array([-1, -1, 1, 1]), 0, 1 << 20).astype(int)
    if (patch := picture[top : bottom + 1, left : right + 1]).size:
        size = patch.shape[1::-1]
        cells = [max(round(side * CELLS / length), 1) for side in size]
        patch[:] = cv2.resize(cv2.resize(patch, cells, interpolation=cv2.INTER_AREA), size)
