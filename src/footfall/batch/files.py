"""The records that a batch works with: a `SourceFile` for each source, and a `Recording` for files that are joined."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from footfall.batch.runner import Batch
from footfall.batch.sources import Source
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.read import TrackFile
from footfall.types import DAY_S, Image, Part, Progress, Span
from footfall.video.stamps import day_of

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
            created, seconds = file.created, file.measure() if file.seekable else None
        if seconds is None:  # its packets may have to be counted, from the first
            with closing(open_part(self.part)) as again:
                seconds = again.measure()
        if seconds > MAX_DAYS * DAY_S:
            cause = f"it says that it lasts {seconds / DAY_S:,.0f} days, and a file may last {MAX_DAYS}"
            raise FootfallError(self.part.path, cause, "Export it again, or add --fps if its times are wrong")
        return VideoMetadata(seconds, size, file.seekable, origin, created, file.rate, file.rate_assumed, view)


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


@dataclass(frozen=True, eq=False)
class SourceFile:
    """A source, with what decides which recording it belongs to."""

    index: int  # among the sources, whose order a result keeps
    source: Source
    path: Path | None = None  # None where the file's name says nothing about its times
    seconds: float = 0.0
    shape: Hashable = None  # the picture's size and, for tracks, whether there are boxes. Only like files are joined.
    created: datetime | None = None  # the clock time of its second 0, according to its contents
    kind: Literal["video", "tracks", "result"] = "video"
    video: VideoMetadata | None = None
    fps: float | None = None  # where the user stated it
    start: float = 0.0  # in its recording's seconds

    @property
    def part(self) -> Part:
        return Part(self.source.name, self.start, self.source.digest, self.fps, self.source.path)


@dataclass(frozen=True, eq=False)
class Recording:
    """Consecutive files of one camera, which are analysed as one."""

    files: Sequence[SourceFile]
    clock: datetime | None = None  # of second 0
    dated_by: Literal["name", "contents"] | None = None
    clock_warning: str = ""  # why the time in its name could not be used, or may be wrong
    copies: Sequence[SourceFile] = ()  # files that only repeat its footage

    @property
    def first(self) -> SourceFile:
        return self.files[0]

    @property
    def seconds(self) -> float:
        return self.files[-1].start + self.files[-1].seconds

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(file.part for file in self.files)

    @cached_property
    def videos(self) -> list[VideoMetadata]:
        """The metadata of each file. It is empty unless they are videos."""
        return [file.video for file in self.files if file.video]


def describe_sources(
    sources: Sequence[Source], hints: Hints, batch: Batch
) -> tuple[list[SourceFile], list[FootfallError]]:
    """Return a record of each source, and the errors of the videos that cannot be opened."""
    files, errors = [], []
    bare = [SourceFile(index, source, source.path, fps=hints.fps) for index, source in enumerate(sources)]
    probed = iter(batch([MetadataProbe(file.source.name, file.part) for file in bare if not file.source.content]))
    for file in bare:
        if isinstance(file.source.content, TrackFile):
            files.append(_describe_tracks(file, file.source.content, hints))
        elif file.source.content:
            files.append(replace(file, kind="result"))
        elif isinstance(video := next(probed), FootfallError):
            errors.append(video)
        else:
            files.append(replace(file, seconds=video.seconds, shape=video.size, created=video.created, video=video))
    return files, errors


def _describe_tracks(file: SourceFile, content: TrackFile, hints: Hints) -> SourceFile:
    first, end = time_span(content)
    file = replace(file, kind="tracks", seconds=end, shape=(content.tracks.boxes is None, content.size))
    if content.clock or 0 <= first < DAY_S / 4:
        return replace(file, created=content.clock)
    # Times that are far from 0 do not count from the time in the file's name. They may be times of its day.
    if file.path and first > 0 and end < 1.25 * DAY_S and (day := day_of(file.path)) and not day.ambiguous:
        noon = day.time.replace(hour=12, tzinfo=hints.zone())
        return replace(file, created=noon.astimezone(UTC) - timedelta(hours=12))
    return replace(file, path=None)


def time_span(file: TrackFile) -> Span:
    """Return the seconds that a track file says it covers, or else those of its first and last rows."""
    if file.span:
        return file.span
    return (float(file.tracks.time.min()), float(file.tracks.time.max())) if len(file.tracks) else (0.0, 0.0)
