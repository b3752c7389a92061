"""The records that a batch works with: a `SourceFile` for each source, and a `Recording` for files that are joined."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal

from footfall.batch.probes import MetadataProbe, VideoMetadata
from footfall.batch.runner import Batch
from footfall.batch.sources import Source
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.read import TrackFile
from footfall.types import DAY_S, Part, Span
from footfall.video.stamps import day_of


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
