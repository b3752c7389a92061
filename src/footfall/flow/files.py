"""Flow as a Middlebury .flo file, and as a picture."""

from pathlib import Path

import cv2
import numpy as np

from footfall.types import Floats, Image

_TAG = b"PIEH"


def as_flo(flow: Floats) -> bytes:
    return _TAG + np.array(flow.shape[1::-1], "<i4").tobytes() + flow.astype("<f4").tobytes()


def read_flo(path: Path) -> Floats:
    width, height = np.fromfile(path, "<i4", 2, offset=len(_TAG))
    return np.fromfile(path, "<f4", offset=len(_TAG) + 8).reshape(height, width, 2)


def colour_wheel(flow: Floats) -> Image:
    """BGR, in which hue is direction (red is to the right) and white is rest."""
    speed = np.hypot(flow[..., 0], flow[..., 1])
    hue = np.degrees(np.arctan2(flow[..., 1], flow[..., 0])) % 360
    # The percentile keeps a few outliers from washing out the rest; the floor keeps noise from looking like motion.
    saturation = np.minimum(speed / max(float(np.percentile(speed, 99.5)), 0.5), 1)
    colours = cv2.cvtColor(np.dstack([hue, saturation, np.ones_like(hue)]).astype(np.float32), cv2.COLOR_HSV2BGR)
    return cv2.convertScaleAbs(colours, alpha=255)
