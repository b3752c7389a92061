"""Decode a stored picture."""

import cv2
import numpy as np

from footfall.types import Image


def decoded(picture: bytes | None) -> Image | None:
    """As BGR, or None where there is none or it is damaged."""
    try:
        return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR) if picture else None
    except cv2.error:
        return None
