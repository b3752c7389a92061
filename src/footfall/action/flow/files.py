"""Encode flow as a Middlebury .flo file, or as a picture."""

import cv2
import numpy as np

from footfall.types import Floats, Image

_TAG = b"PIEH"


def as_flo(flow: Floats) -> bytes:
    """Return the bytes of the .flo file of a (height, width, 2) flow."""
    return _TAG + np.array(flow.shape[1::-1], "<i4").tobytes() + flow.astype("<f4").tobytes()


def colour_wheel(flow: Floats) -> Image:
    """Draw a (height, width, 2) flow in BGR. Hue is direction, with red to the right, and white is rest."""
    speed = np.hypot(flow[..., 0], flow[..., 1])
    hue = np.degrees(np.arctan2(flow[..., 1], flow[..., 0])) % 360
    # The percentile keeps a few outliers from washing out the rest; the floor keeps noise from looking like motion.
    saturation = np.minimum(speed / max(float(np.percentile(speed, 99.5)), 0.5), 1)
    colours = cv2.cvtColor(np.dstack([hue, saturation, np.ones_like(hue)]).astype(np.float32), cv2.COLOR_HSV2BGR)
    return cv2.convertScaleAbs(colours, alpha=255)
