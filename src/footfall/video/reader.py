"""Decode a recording, of video files or folders of frames, to frames of the size and rate that analysis needs."""

import configparser
import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import av

from footfall.errors import FootfallError
from footfall.types import Frame, Part, Span
from footfall.video.clock import MAX_FRAME_GAP_S, Clock, FrameSampler
from footfall.video.converter import ANALYSIS_PIXELS, ANALYSIS_RATE, MAX_PIXELS, FrameConverter
from footfall.video.decoder import Timed
from footfall.video.file import VideoFile, undecodable
from footfall.video.names import frames_in

_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"II": "tiff", b"MM": "tiff", b"RI": "webp"}

BATCH, BATCHES = 8, 16  # frames are decoded ahead in batches, as each hand-over costs a thread switch


class FrameFolder:
    """A folder of pictures in natural order, with the interface of a `VideoFile`."""

    seekable, rate_assumed, pixel_aspect, created = True, False, 1.0, None

    def __init__(self, folder: Path, fps: float | None, sample_rate: float, offset: float) -> None:
        self._files = frames_in(folder)
        if not self._files:
            raise FootfallError(folder, "the folder holds no frames", "Name a video, or a folder of pictures")
        self.rate = fps or _companion_rate(self._files[0].parent)
        self.clock, self._sampler, self._offset = Clock(self.rate), FrameSampler(sample_rate), offset
        self.duration, self.missing = len(self._files) / self.rate, self.clock.missing

    def close(self) -> None:
        pass

    def measure(self) -> float:
        return self.duration

    def pictures(self, start: float = 0.0) -> Iterator[Timed]:
        """Yield the sampled pictures from `start` on, with their times. The others are never opened."""
        unread_since: float | None = None
        for number, file in enumerate(self._files):
            time = self.clock.tick(number / self.rate)
            if time < start or not self._sampler.keeps(self._offset + time):
                continue
            if picture := _decoded(file):
                if unread_since is not None:
                    self.clock.lose(unread_since, time)
                unread_since = None
                yield time, picture
            elif unread_since is None:
                unread_since = time
        if unread_since is not None:
            self.clock.lose(unread_since, self.duration)


def _decoded(file: Path) -> av.VideoFrame | None:
    try:
        content = file.read_bytes()
        decoder = av.CodecContext.create(_CODECS[content[:2]], "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.options, decoder.thread_count = {"max_pixels": str(MAX_PIXELS)}, 1
        return (decoder.decode(av.Packet(content)) or decoder.decode())[0]
    except OSError, LookupError, av.FFmpegError:
        return None


def _companion_rate(folder: Path) -> float:
    """Return the frame rate in MOTChallenge's seqinfo.ini, which lies in or beside the frames' folder."""
    for companion in (place / "seqinfo.ini" for place in (folder, folder.absolute().parent)):
        if companion.is_file():
            try:
                (settings := configparser.ConfigParser()).read(companion, "utf-8-sig")
                if 0 < (rate := settings.getfloat("Sequence", "frameRate")) < math.inf:
                    return rate
            except configparser.Error, ValueError:
                pass
            raise FootfallError(companion, "it gives no usable frameRate", "Correct it, or add --fps")
    raise FootfallError(folder, "a folder of frames has no frame rate", "Add --fps with the camera's rate")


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

    def frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame]:
        """Yield the frames from `start` up to `end`, in the recording's seconds, decoded ahead on another thread."""
        with closing(chosen := self._chosen_frames(start, end)), closing(_prefetched(chosen)) as frames:
            yield from frames
        if self.size == (0, 0) and start <= 0:
            raise undecodable(self._parts[0].path)

    def _chosen_frames(self, start: float, end: float) -> Generator[Frame]:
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


def _prefetched(frames: Iterator[Frame]) -> Generator[Frame]:
    """Yield the frames, which another thread makes a bounded way ahead, and raise what that raises."""
    pool, take = ThreadPoolExecutor(1, "footfall-decode"), lambda: list(islice(frames, BATCH))
    try:
        pending = deque(pool.submit(take) for _ in range(BATCHES))
        while batch := pending.popleft().result():
            pending.append(pool.submit(take))
            yield from batch
    finally:
        pool.shutdown(cancel_futures=True)
