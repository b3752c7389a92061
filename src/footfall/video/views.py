"""Whether two pictures show the same place, whatever the light and whoever is in them."""

import cv2
import numpy as np

from footfall.types import Image

SIZE = (64, 48)
EDGE = 8.0  # Sobel's response, at which an edge has its full weight
MIN_EDGES = 0.2  # of the picture: with fewer it is dark or blank, and shows no place
# Pictures of different cameras correlate by about 0.01 ± 0.03, and those of one by over 0.3 even when it is crowded.
MAX_UNRELATED = 0.12


def view_signature(grey: Image) -> Image | None:
    """Return the directions of a grey picture's edges as one unit vector, or None if it shows too little."""
    small = cv2.GaussianBlur(cv2.resize(grey, SIZE, interpolation=cv2.INTER_AREA).astype(np.float32), (0, 0), 1)
    gradient = (cv2.Sobel(small, -1, 1, 0) + 1j * cv2.Sobel(small, -1, 0, 1))[2:-2, 2:-2].ravel()
    if np.mean(np.abs(gradient) > EDGE) < MIN_EDGES:
        return None
    # Squaring makes an edge the same from either side, as infrared can turn dark things light.
    directions = (gradient / np.maximum(np.abs(gradient), EDGE)) ** 2
    centred = (directions - directions.mean()).astype(np.complex64).view(np.float32)
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def differ(one: Image | None, other: Image | None) -> bool:
    """Whether two view signatures are plainly of different places."""
    return one is not None and other is not None and float(one @ other) < MAX_UNRELATED
