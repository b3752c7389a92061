"""Decode a recording to frames of the size and rate that analysis needs."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from footfall.types import Frame, Part, Span
from footfall.video.ahead import ahead
from footfall.video.clock import HOLE_S, FrameSampler
from footfall.video.decoder import Needs
from footfall.video.file import VideoFile, undecodable
from footfall.video.folder import FrameFolder
from footfall.video.shaper import ANALYSIS_PIXELS, ANALYSIS_RATE, FrameConverter


def open_part(part: Part, rate: float = ANALYSIS_RATE) -> VideoFile | FrameFolder:
    assert part.path
    return (FrameFolder if part.path.is_dir() else VideoFile)(part.path, part.fps, Needs(rate, part.start))


def whole(path: Path, fps: float | None = None) -> list[Part]:
    """One file or folder as a recording."""
    return [Part(path.name, 0.0, "", fps, path)]


class Video:
    """Read once. `size` is known from the first frame, and the rest when `frames` has ended."""

    def __init__(self, parts: Sequence[Part], rate: float = ANALYSIS_RATE, pixels: int = ANALYSIS_PIXELS) -> None:
        self._parts, self._rate, self._pixels = parts, rate, pixels
        self.size = (0, 0)
        self.duration: float | None = None  # as far as the header of the open part says
        self.end = 0.0  # of what was read, or should have been there
        self.missing: list[Span] = []
        self.times: Sequence[float] = ()  # of all the frames of the last part, and not only those that were kept

    def frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame, None, None]:
        """Those from `start` up to `end`, at no more than the rate, decoded ahead on another thread."""
        with closing(chosen := self._chosen_frames(start, end)), closing(ahead(chosen)) as frames:
            yield from frames
        if self.size == (0, 0) and start <= 0:
            raise undecodable(self._parts[0].path)

    def _chosen_frames(self, start: float, end: float) -> Generator[Frame, None, None]:
        thinner, shaper = FrameSampler(self._rate), None
        self.end = start
        for part, until in self._parts_between(start, end):
            if part.start - self.end > HOLE_S:
                self.missing.append((self.end, part.start))
            with closing(open_part(part, self._rate)) as file:
                self.duration, self.times = file.duration and part.start + file.duration, file.clock.times
                for own_time, picture in file.pictures(start - part.start):
                    shaper = shaper or FrameConverter(picture, self._pixels, file.pixel_aspect)
                    self.size = shaper.size
                    if (time := part.start + own_time) >= until:
                        break
                    if thinner.keeps(time) and time >= start:
                        yield shaper.frame(picture, time, len(file.clock.times) - 1)
                holes = [(max(part.start + a, start), min(part.start + b, until)) for a, b in file.missing]
                self.missing += [(a, b) for a, b in holes if a < b]
                self.end = min(max([part.start + file.clock.end, self.end, *(b for _, b in holes)]), until)

    def _parts_between(self, start: float, end: float) -> Iterator[tuple[Part, float]]:
        for part, until in zip(self._parts, [*(later.start for later in self._parts[1:]), math.inf], strict=True):
            if until > start and part.start < end:
                yield part, min(until, end)
