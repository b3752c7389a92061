"""The size of picture to give a network that takes any."""

import math

from footfall.types import Ints

SHORTER, LONGER = 800, 1333  # what DETR was trained on
QUICK = 0.72  # of those sides, which is about half the work


def fitted_size(size: Ints, quick: bool) -> tuple[int, int]:
    scale = min(SHORTER / size.min(), LONGER / size.max()) * (QUICK if quick else 1)
    return math.ceil(size[0] * scale - 1e-6), math.ceil(size[1] * scale - 1e-6)
