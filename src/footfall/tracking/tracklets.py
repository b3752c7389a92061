"""Tracklets: the tracker's output, which post-processing links into people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footfall.types import Floats, Ints, offsets_of

# The columns of a tracklet's rows. The score and the motion are NaN in a row that is no detection.
TIME, BOX, FEET, SCORE, MOTION = 0, slice(1, 5), slice(5, 7), 7, 8
COLUMNS = 9


@dataclass(frozen=True)
class Tracklet:
    """An unbroken run of one person's positions.

    Boxes are in the pixels of their own frame. Feet are in those of the first frame, in case the camera has moved.
    """

    rows: Floats  # (n, COLUMNS)
    appearance: Floats  # the mean of the detections' appearance features
    thumbnail: bytes = b""  # JPEG

    @property
    def time(self) -> Floats:
        return self.rows[:, TIME]


def pack(tracklets: Sequence[Tracklet]) -> tuple[Floats, Ints, Floats]:
    """Return the tracklets' rows end to end, the offsets that bound each one's rows, and their appearance features."""
    rows = np.concatenate([np.empty((0, COLUMNS)), *(one.rows for one in tracklets)])
    return rows, offsets_of([len(one.rows) for one in tracklets]), np.array([one.appearance for one in tracklets])


def thumbnail_of(tracklets: Sequence[Tracklet]) -> bytes:
    """Return the thumbnail of the longest of one person's tracklets."""
    return max(tracklets, key=lambda tracklet: len(tracklet.rows)).thumbnail
