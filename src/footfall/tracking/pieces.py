"""What the tracker gives: runs of sightings, which are later linked into people."""

from dataclasses import dataclass

from footfall.types import Floats

TIME, BOX, FEET, SCORE, STIRRING = 0, slice(1, 5), slice(5, 7), 7, 8  # the columns of a piece's rows
COLUMNS = 9


@dataclass(frozen=True)
class Piece:
    """An unbroken run of sightings of one person. Boxes are in their own frame's pixels, and feet in the first's."""

    rows: Floats
    look: Floats
    thumbnail: bytes = b""  # JPEG
