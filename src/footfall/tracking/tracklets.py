"""What the tracker gives: runs of sightings, which are later linked into people."""

from collections.abc import Sequence
from dataclasses import dataclass

from footfall.types import Floats

TIME, BOX, FEET, SCORE, MOTION = 0, slice(1, 5), slice(5, 7), 7, 8  # the columns of a piece's rows
COLUMNS = 9


@dataclass(frozen=True)
class Tracklet:
    """An unbroken run of sightings of one person. Boxes are in their own frame's pixels, and feet in the first's."""

    rows: Floats
    appearance: Floats
    thumbnail: bytes = b""  # JPEG

    @property
    def time(self) -> Floats:
        return self.rows[:, TIME]


def thumbnail_of(tracklets: Sequence[Tracklet]) -> bytes:
    """Return the thumbnail of the longest of one person's tracklets."""
    return max(tracklets, key=lambda tracklet: len(tracklet.rows)).thumbnail
