"""A folder of frames, read like a video file."""

import configparser
import math
from collections.abc import Iterator
from pathlib import Path

import av

from footfall.errors import FootfallError
from footfall.video.clock import Clock, FrameSampler
from footfall.video.converter import MAX_PIXELS
from footfall.video.decoder import Timed
from footfall.video.names import frames_in

_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp", b"II": "tiff", b"MM": "tiff", b"RI": "webp"}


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
    except (OSError, LookupError, av.FFmpegError):
        return None


def _companion_rate(folder: Path) -> float:
    """Return the frame rate in MOTChallenge's seqinfo.ini, which lies in or beside the frames' folder."""
    for companion in (place / "seqinfo.ini" for place in (folder, folder.absolute().parent)):
        if companion.is_file():
            try:
                (settings := configparser.ConfigParser()).read(companion, "utf-8-sig")
                if 0 < (rate := settings.getfloat("Sequence", "frameRate")) < math.inf:
                    return rate
            except (configparser.Error, ValueError):
                pass
            raise FootfallError(companion, "it gives no usable frameRate", "Correct it, or add --fps")
    raise FootfallError(folder, "a folder of frames has no frame rate", "Add --fps with the camera's rate")
