"""From the decoder's planes to a picture."""

import cv2
import numpy as np

from footfall.types import Image


def as_picture(luma: Image, chroma: Image, order: int = cv2.COLOR_YUV2BGR_I420) -> Image:
    return cv2.cvtColor(np.concatenate([luma.ravel(), chroma.ravel()]).reshape(-1, luma.shape[1]), order)
