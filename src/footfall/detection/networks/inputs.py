"""Turn a picture into a network's input, the way its maker does."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from footfall.types import Floats, Image

Size = tuple[int, int]  # width and height

PADDING = 114
DETR_SHORTER, DETR_LONGER = 800, 1333  # the sides that DETR was trained on
QUICK = 0.72  # of those sides, which is about half the work
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Preprocessing:
    """How a picture is fitted to a network's input, and how its colours are scaled."""

    fit: Literal["centre", "corner", "stretch"]  # the first two keep the picture's shape, and pad it
    bgr: bool = False
    white: float = 1.0  # the value that 255 becomes, before `mean` and `std` apply
    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    std: tuple[float, ...] = (1.0, 1.0, 1.0)

    def apply(self, picture: Image, size: Size) -> tuple[Floats, Floats, Floats]:
        """Return the 1×3×H×W input for an RGB picture, and the picture's offset and scale in it, each as (x, y)."""
        own = np.array(picture.shape[1::-1])
        fitted = np.array(size) if self.fit == "stretch" else (own * (size / own).min()).round().clip(1).astype(int)
        offset = (size - fitted) // 2 if self.fit == "centre" else np.zeros(2, int)
        (width, height), (left, top) = fitted.tolist(), offset.tolist()
        canvas = np.full((size[1], size[0], 3), PADDING, np.uint8)
        interpolation = cv2.INTER_AREA if (fitted <= own).all() else cv2.INTER_LINEAR
        resized = cv2.resize(picture, (width, height), interpolation=interpolation)
        canvas[top : top + height, left : left + width] = resized
        planes = canvas.transpose(2, 0, 1)[:: -1 if self.bgr else 1].astype(np.float32, order="C")
        mean, std = np.array([self.mean, self.std], np.float32)[:, :, None, None]
        planes *= np.float32(self.white / 255) / std
        planes -= mean / std
        return planes[None], offset, fitted / own


LETTERBOX = Preprocessing("centre")
STRETCH = Preprocessing("stretch")
IMAGENET = Preprocessing("stretch", mean=IMAGENET_MEAN, std=IMAGENET_STD)
YOLOX = Preprocessing("corner", bgr=True, white=255.0)
LEGACY_YOLOX = Preprocessing("corner", mean=IMAGENET_MEAN, std=IMAGENET_STD)


def detr_size(picture: Size, quick: bool) -> Size:
    """Return the input size for a DETR that takes any."""
    scale = min(DETR_SHORTER / min(picture), DETR_LONGER / max(picture)) * (QUICK if quick else 1)
    return math.ceil(picture[0] * scale - 1e-6), math.ceil(picture[1] * scale - 1e-6)
