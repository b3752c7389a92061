"""Decode a recording to frames of the size and rate that analysis needs."""

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from footfall.types import Frame, Part, Span
from footfall.video.clock import MAX_FRAME_GAP_S, FrameSampler
from footfall.video.converter import ANALYSIS_PIXELS, ANALYSIS_RATE, FrameConverter
from footfall.video.file import VideoFile, undecodable
from footfall.video.folder import FrameFolder

BATCH, BATCHES = 8, 16  # frames are decoded ahead in batches, as each hand-over costs a thread switch


def open_part(part: Part, rate: float = ANALYSIS_RATE) -> VideoFile | FrameFolder:
    """Open one file or folder of a recording, to be read at no more than `rate` frames a second."""
    assert part.path
    return (FrameFolder if part.path.is_dir() else VideoFile)(part.path, part.fps, rate, part.start)


def whole(path: Path, fps: float | None = None) -> list[Part]:
    """Return one file or folder of frames as a recording of one part."""
    return [Part(path.name, 0.0, "", fps, path)]


class Video:
    """A recording's frames, at no more than `rate` a second and about `pixels` each.

    It can be read once. `size`, the source's width and height, is known from the first frame, and the rest when
    `frames` has ended.
    """

    def __init__(self, parts: Sequence[Part], rate: float = ANALYSIS_RATE, pixels: int = ANALYSIS_PIXELS) -> None:
        self._parts, self._rate, self._pixels = parts, rate, pixels
        self.size = (0, 0)
        self.duration: float | None = None  # as far as the header of the open part says
        self.end = 0.0  # of what was read, or should have been there
        self.missing: list[Span] = []
        self.times: Sequence[float] = ()  # of all the frames of the last part, and not only those that were kept

    def frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame, None, None]:
        """Yield the frames from `start` up to `end`, in the recording's seconds, decoded ahead on another thread."""
        with closing(chosen := self._chosen_frames(start, end)), closing(_prefetched(chosen)) as frames:
            yield from frames
        if self.size == (0, 0) and start <= 0:
            raise undecodable(self._parts[0].path)

    def _chosen_frames(self, start: float, end: float) -> Generator[Frame, None, None]:
        sampler, converter = FrameSampler(self._rate), None
        self.end = start
        for part, next_start in zip(self._parts, [*(later.start for later in self._parts[1:]), math.inf], strict=True):
            if next_start <= start or part.start >= end:
                continue
            until = min(next_start, end)
            if part.start - self.end > MAX_FRAME_GAP_S:
                self.missing.append((self.end, part.start))
            with closing(open_part(part, self._rate)) as file:
                self.duration, self.times = file.duration and part.start + file.duration, file.clock.times
                for own_time, picture in file.pictures(start - part.start):
                    converter = converter or FrameConverter(picture, self._pixels, file.pixel_aspect)
                    self.size = converter.size
                    if (time := part.start + own_time) >= until:
                        break
                    if sampler.keeps(time) and time >= start:
                        yield converter.frame(picture, time, len(file.clock.times) - 1)
                gaps = [(max(part.start + a, start), min(part.start + b, until)) for a, b in file.missing]
                self.missing += [(a, b) for a, b in gaps if a < b]
                self.end = min(max([part.start + file.clock.end, self.end, *(b for _, b in gaps)]), until)


def _prefetched(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """Yield the frames, which another thread makes a bounded way ahead, and raise what that raises."""
    pool, take = ThreadPoolExecutor(1, "footfall-decode"), lambda: list(islice(frames, BATCH))
    try:
        pending = deque(pool.submit(take) for _ in range(BATCHES))
        while batch := pending.popleft().result():
            pending.append(pool.submit(take))
            yield from batch
    finally:
        pool.shutdown(cancel_futures=True)
