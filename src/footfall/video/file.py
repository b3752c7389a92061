"""One video file: its pictures and their times."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, pairwise
from pathlib import Path

import av

from footfall.errors import FootfallError
from footfall.threads import cores
from footfall.types import Span
from footfall.video.clock import MAX_FRAME_GAP_S, Clock
from footfall.video.converter import MAX_PIXELS
from footfall.video.decoder import Decoder, Group, Timed, groups_of, stamps_of

THREADED_PIXELS = 300_000  # smaller pictures decode no faster on more threads
SEEK_EARLY_S = 1.0  # frames that are shown just before a key frame may be stored after it
INDEXED = ("avi", "matroska,webm", "mov,mp4,m4a,3gp,3g2,mj2")  # elsewhere the length is FFmpeg's estimate
UNREADABLE_FIX = "Check that it plays in a video player, or export it again"
# Playlists name other files and addresses, which the user did not.
_PLAYLISTS = {"concat", "dash", "hls", "imf", "sdp", "image2"}
FILE_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": ",".join(sorted(av.formats_available - _PLAYLISTS))}


def undecodable(path: Path | None) -> FootfallError:
    """Return the error for a file that gave no frame."""
    return FootfallError(path, "none of its frames can be decoded", UNREADABLE_FIX)


class VideoFile:
    """An open video file. It can be read once; `clock` and `missing` are complete when `pictures` has ended.

    `fps` overrides the file's own times. `sample_rate` and `offset` are the decoder's `rate` and `offset`.
    """

    def __init__(self, path: Path, fps: float | None, sample_rate: float, offset: float) -> None:
        self._path, self._fps, self._sampling = path, fps, (sample_rate, offset)
        try:
            # The protocol is spelled out so that a name with a colon in it is not taken for a URL.
            self._container = av.open(f"file:{path}", container_options=FILE_OPTIONS)
        except av.FFmpegError as error:
            cause = f"this is not a video that can be read ({error.strerror})"
            raise FootfallError(path, cause, UNREADABLE_FIX) from None
        try:
            self._stream = self._open_stream()
        except FootfallError:
            self.close()
            raise
        self.rate = fps or float(self._stream.guessed_rate or self._stream.average_rate or 25)
        self.clock = Clock(self.rate, fps)
        self.duration = self._declared_duration()
        self._indexed = self._container.format.name in INDEXED and bool(self.duration)
        self.seekable = self._indexed and not fps
        self.pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        # A bare stream may state its rate. Where it does not, FFmpeg takes 25.
        bare = self._container.format.name in ("h264", "hevc", "mjpeg", "jpeg_pipe")
        self.rate_assumed = bare and not fps and self.rate == 25

    def close(self) -> None:
        self._container.close()

    @property
    def created(self) -> datetime | None:
        """The start time that the file states, if that is believable."""
        try:
            stated = datetime.fromisoformat(self._container.metadata.get("creation_time", ""))
        except ValueError:
            return None
        # A clock that was never set starts in 1904, 1970 or 2000.
        return stated.replace(tzinfo=stated.tzinfo or UTC) if stated.year > 2000 else None

    @property
    def missing(self) -> list[Span]:
        """The spans that could not be read, in the file's seconds."""
        declared = self.duration if self._indexed else None
        cut_off = [(self.clock.end, declared)] if declared and declared - self.clock.end > MAX_FRAME_GAP_S else []
        return [*self.clock.missing, *cut_off]

    def measure(self) -> float:
        """Return the length in seconds, with nothing decoded. It uses up the file, as `pictures` does."""
        if self._indexed and self.duration:
            return self.duration
        for group in groups_of(self._container.demux(self._stream)):
            self.clock.skip(stamps_of(group))
        return self.clock.end

    def pictures(self, start: float = 0.0) -> Iterator[Timed]:
        """Yield the pictures needed from `start` on, with their times, and as few as may be from before it."""
        groups = groups_of(self._container.demux(self._stream))
        if start > 0:
            groups = self._groups_from(start, groups)
        stamped = not self._fps and self._container.format.name != "avi"  # AVI has times only for the stored order
        return Decoder(self._stream, self.clock, *self._sampling, stamped).pictures(groups)

    def _groups_from(self, start: float, groups: Iterator[Group]) -> Iterator[Group]:
        """Seek to just before `start` where the file has an index, and otherwise pass over packets undecoded."""
        if self.seekable and start > SEEK_EARLY_S and (first := next(groups, None)):
            origin = next(iter(stamps_of(first)), 0.0)
            assert self._stream.time_base
            try:
                target = round(((origin or 0) + start - SEEK_EARLY_S) / self._stream.time_base)
                self._container.seek(target, stream=self._stream)
            except av.FFmpegError:
                groups = chain([first], groups)  # as where the index is lost, so the file is read through
            else:
                self.clock.tick(origin)
                yield from groups_of(self._container.demux(self._stream))
                return
        for group, following in pairwise(chain(groups, [[]])):
            if following and following[0].is_keyframe and self.clock.end_after(stamps_of(group)) < start - SEEK_EARLY_S:
                self.clock.skip(stamps_of(group))
            else:
                yield from filter(None, chain([group, following], groups))
                return

    def _open_stream(self) -> av.VideoStream:
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.cctx is None:
            raise FootfallError(self._path, "it holds no video that can be decoded", UNREADABLE_FIX)
        pixels = stream.cctx.width * stream.cctx.height
        if pixels > MAX_PIXELS:
            side = math.isqrt(MAX_PIXELS)
            cause = f"its {stream.cctx.width}×{stream.cctx.height} frames are past the limit of {side}×{side}"
            raise FootfallError(self._path, cause, "Scale it down")
        stream.cctx.options = {"max_pixels": str(MAX_PIXELS)}  # for frames that grow mid-file
        stream.cctx.thread_type = "AUTO"
        stream.cctx.thread_count = 0 if pixels > THREADED_PIXELS and cores() > 1 else 1
        return stream

    def _declared_duration(self) -> float | None:
        stream, form = self._stream, self._container.format.name
        if self._fps:
            return stream.frames / self._fps or None
        # FFmpeg shortens the duration of an AVI file that was cut, but leaves its count of frames.
        if stream.time_base and (ticks := stream.frames if form == "avi" else stream.duration):
            return float(ticks * stream.time_base)
        start = (self._container.start_time or 0) if "matroska" in form else 0
        return (self._container.duration - start) / av.time_base if self._container.duration else None
