"""Colour conversion from a frame's planes."""

import cv2
import numpy as np

from footfall.types import Image


def as_picture(luma: Image, chroma: Image, order: int = cv2.COLOR_YUV2BGR_I420) -> Image:
    """Return a frame's YUV 4:2:0 planes as one (height, width, 3) picture, BGR unless `order` says otherwise."""
    return cv2.cvtColor(np.concatenate([luma.ravel(), chroma.ravel()]).reshape(-1, luma.shape[1]), order)
