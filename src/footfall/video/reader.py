"""Decode a video to upright frames of the size and rate that analysis needs."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from footfall.errors import FootfallError
from footfall.types import Frame, Image, Span
from footfall.video.ahead import ahead
from footfall.video.clock import HOLE_S, Clock, Thinner

ANALYSIS_RATE = 10.0  # a walker moves a third of their width between frames
ANALYSIS_PIXELS = 120_000
MAX_PIXELS = 8192 * 8192
THREADED_PIXELS = 300_000  # smaller pictures decode no faster on more threads
_LENGTH_IN_HEADER = ("avi", "matroska,webm", "mov,mp4,m4a,3gp,3g2,mj2")  # elsewhere it is FFmpeg's estimate
_FIX = "Check that it plays in a video player, or export it again"


class Video:
    """A video file, read once. `size`, `clock` and `missing` are complete when `frames` has ended."""

    def __init__(self, path: Path, fps: float | None = None, rate: float = ANALYSIS_RATE) -> None:
        self.path = path
        self._thinner = Thinner(rate)
        try:
            # The protocol is spelled out so that a name with a colon in it is not taken for a URL.
            self._container = av.open(f"file:{path}", metadata_errors="replace")
        except av.FFmpegError as error:
            raise FootfallError(path, f"this is not a video that can be read ({error.strerror})", _FIX) from None
        try:
            self._stream = self._open_stream()
        except FootfallError:
            self._container.close()
            raise
        self.clock = Clock(float(self._stream.guessed_rate or self._stream.average_rate or 25), fps)
        self.duration = self._declared_duration(fps)
        self.size = (0, 0)
        self._reformatter = VideoReformatter()

    def __enter__(self) -> Video:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def missing(self) -> tuple[Span, ...]:
        declared = self.duration if self._container.format.name in _LENGTH_IN_HEADER else None
        cut_off = [(self.clock.end, declared)] if declared and declared - self.clock.end > HOLE_S else []
        return (*self.clock.missing, *cut_off)

    def frames(self) -> Generator[Frame, None, None]:
        """Frames at no more than the analysis rate, decoded ahead on another thread."""
        with closing(ahead(self._chosen_frames())) as frames:
            yield from frames
        if not self.clock.times:
            raise FootfallError(self.path, "none of its frames can be decoded", _FIX)

    def _open_stream(self) -> av.VideoStream:
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise FootfallError(self.path, "it holds no video that can be decoded", _FIX)
        pixels = stream.width * stream.height
        if pixels > MAX_PIXELS:
            cause = f"its {stream.width}×{stream.height} frames are past the limit of 8192×8192"
            raise FootfallError(self.path, cause, "Scale it down")
        stream.thread_type = "AUTO"
        stream.thread_count = 0 if pixels > THREADED_PIXELS else 1
        return stream

    def _declared_duration(self, fps: float | None) -> float | None:
        stream, form = self._stream, self._container.format.name
        if fps:
            return stream.frames / fps or None
        # FFmpeg shortens the duration of an AVI file that was cut, but leaves its count of frames.
        if stream.time_base and (ticks := stream.frames if form == "avi" else stream.duration):
            return float(ticks * stream.time_base)
        start = (self._container.start_time or 0) if "matroska" in form else 0
        return (self._container.duration - start) / av.time_base if self._container.duration else None

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    continue  # the clock reports the hole that damaged packets leave
        except av.FFmpegError:
            return

    def _chosen_frames(self) -> Iterator[Frame]:
        for picture in self._decoded():
            time = self.clock.tick(picture.time)
            if len(self.clock.times) == 1:
                self._settle_shape(picture)
            if self._thinner.keeps(time):
                yield self._to_frame(picture, time)

    def _settle_shape(self, picture: av.VideoFrame) -> None:
        matrix = picture.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._row_step, self._column_step = (-1 if term < 0 else 1 for term in ((b, c) if self._transposed else (d, a)))
        width, height = picture.width, picture.height
        self.size = (height, width) if self._transposed else (width, height)
        shrink = min(1.0, math.sqrt(ANALYSIS_PIXELS / (width * height)))
        if shrink < 1 and (whole := 1 / math.ceil(1 / shrink)) > 0.85 * shrink:
            shrink = whole  # a whole ratio keeps the picture sharper
        self._width, self._height = (max(16, 2 * round(side * shrink / 2)) for side in (width, height))

    def _to_frame(self, picture: av.VideoFrame, time: float) -> Frame:
        width, height = self._width, self._height
        small = self._reformatter.reformat(picture, width, height, "yuv420p", interpolation="AREA", threads=1)
        planes = small.to_ndarray()
        luma, chroma = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
        return Frame(time, self._upright(luma), self._upright(chroma))

    def _upright(self, plane: Image) -> Image:
        turned = plane.swapaxes(-1, -2) if self._transposed else plane
        return np.ascontiguousarray(turned[..., :: self._row_step, :: self._column_step])
