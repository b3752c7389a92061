"""Short tasks that look at videos before they are tracked: each file's metadata, and the seams between files."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from footfall.errors import FootfallError
from footfall.types import DAY_S, Image, Part, Progress

MAX_DAYS = 100
VIEW_PIXELS = 5000
SEAM_PIXELS, SEAM_S = 20_000, 0.6
CHANGED = 20  # grey levels
MIN_CHANGE = 8  # pixels


@dataclass(frozen=True)
class VideoMetadata:
    """What opening a video file tells of it."""

    seconds: float
    size: tuple[int, int]
    seekable: bool  # whether any moment can be reached at once
    origin: float | None  # the first timestamp
    created: datetime | None
    rate: float
    rate_assumed: bool  # as the file has no times of its own
    picture: Image = field(repr=False)  # the first, small and grey


@dataclass(frozen=True)
class MetadataProbe:
    """The task of reading one file's `VideoMetadata`."""

    name: str
    part: Part
    outcome: ClassVar[type] = VideoMetadata
    cost = 0.0

    def __call__(self, progress: Progress | None) -> VideoMetadata:
        from footfall.video.converter import FrameConverter
        from footfall.video.file import undecodable
        from footfall.video.reader import open_part

        with closing(open_part(self.part)) as file:
            if (first := next(file.pictures(), None)) is None:
                raise undecodable(self.part.path)
            converter = FrameConverter(first[1], VIEW_PIXELS, file.pixel_aspect)
            size, origin, view = converter.size, file.clock.origin, converter.frame(first[1], 0.0).luma
        with closing(open_part(self.part)) as file:
            if (seconds := file.measure()) > MAX_DAYS * DAY_S:
                cause = f"it says that it lasts {seconds / DAY_S:,.0f} days, and a file may last {MAX_DAYS}"
                raise FootfallError(self.part.path, cause, "Export it again, or add --fps if its times are wrong")
            return VideoMetadata(seconds, size, file.seekable, origin, file.created, file.rate, file.rate_assumed, view)


@dataclass(frozen=True)
class Seam:
    """How the end of one video compares with the start of the next."""

    unbroken: bool  # the later file begins with the picture that the earlier one ends with
    crossed: bool  # and something is moving there


@dataclass(frozen=True)
class SeamProbe:
    """The task of looking at the `Seam` between two files."""

    name: str
    earlier: Part
    seconds: float  # the earlier file's length
    later: Part
    outcome: ClassVar[type] = Seam
    cost = 0.0

    def __call__(self, progress: Progress | None) -> Seam:
        before, after = list(_lumas(self.earlier, self.seconds - SEAM_S)), list(islice(_lumas(self.later, 0), 6))
        if min(len(before), len(after)) < 3 or before[0].shape != after[0].shape:
            return Seam(False, False)
        usual = max(changed_pixels(before[-3], before[-1]), changed_pixels(after[0], after[2]))
        unbroken = changed_pixels(before[-1], after[0]) <= 1.5 * usual + MIN_CHANGE
        moving = min(changed_pixels(before[0], before[-1]), changed_pixels(after[0], after[-1])) > MIN_CHANGE
        # Two clips of one place may both have leaves or a screen that move. Someone on the seam is closer to it.
        near = changed_pixels(before[-1], after[0]) < 0.6 * changed_pixels(before[0], after[-1])
        return Seam(bool(unbroken), bool(unbroken and moving and near))


def _lumas(part: Part, start: float) -> Iterator[Image]:
    from footfall.video.reader import Video

    with closing(Video([part], pixels=SEAM_PIXELS).frames(start, start + 2 * SEAM_S)) as frames:
        yield from (frame.luma for frame in frames)


def changed_pixels(one: Image, other: Image) -> Any:
    """Count the pixels in which two grey pictures plainly differ. If `other` is (n, h, w), return n counts."""
    return np.count_nonzero(np.maximum(one, other) - np.minimum(one, other) > CHANGED, axis=(-2, -1))
