"""Turn what the user named into sources: checked, uniquely named, and not yet read."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.reading import TRACK_SUFFIXES, check_file, name_of, read_tracks
from footfall.formats.table import BOX
from footfall.linking.people import link
from footfall.storage.folder import is_result, read_result
from footfall.types import Footage, Progress, Tracks, offsets_of

VIDEO_SUFFIXES = (
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg",
    ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
)  # fmt: skip
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
DIGEST_PIECES, DIGEST_PIECE = 32, 1 << 16  # how much of a video tells it from another


@dataclass(frozen=True)
class Reading:
    footage: Footage
    people: Tracks
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Source:
    name: str
    digest: str
    reader: Callable[[str, Progress | None], Reading] = field(repr=False)
    folders: tuple[str, ...] = ()  # to tell it from another source of the same name

    def read(self, progress: Progress | None) -> Reading:
        reading = self.reader(self.name, progress)
        return replace(reading, footage=replace(reading.footage, name=self.name, digest=self.digest))


def find_sources(
    given: Sequence[Any], fps: float | None, detector: str | None = None, every_frame: bool = False
) -> list[Source]:
    """Everything that can be checked without reading a video through is checked here, so that mistakes show at once."""
    watch = partial(_read_video, cache(partial(_finder, detector, every_frame)))
    sources: dict[tuple[object, ...], Source] = {}
    for item in given:
        is_path = isinstance(item, str | os.PathLike)
        for source in _at_path(Path(item), fps, watch) if is_path else [_of_tracks(*read_tracks(item, fps))]:
            sources.setdefault((source.folders, source.name, source.digest), source)  # named twice, counted once
    if not sources:
        raise FootfallError("analyze", "no source was given", "Name a video, a folder of videos or a track file")
    return _named_apart(list(sources.values()))


def _at_path(path: Path, fps: float | None, watch: Callable[..., Reading]) -> Iterator[Source]:
    if not path.is_dir():
        yield _of_file(path, fps, watch)
    elif is_result(path):
        yield from _of_result(path)
    else:
        # Hidden files include the "._" companions that macOS leaves on other file systems.
        videos = [
            file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in VIDEO_SUFFIXES and file.is_file()
        ]
        if not videos:
            raise FootfallError(path, "the folder holds no video files", "Name the videos or track files themselves")
        yield from (_of_file(video, fps, watch) for video in videos)


def _of_file(path: Path, fps: float | None, watch: Callable[..., Reading]) -> Source:
    check_file(path)
    name, folders = name_of(path), path.absolute().parent.resolve().parts[1:]
    if path.suffix.lower() in TRACK_SUFFIXES:
        return replace(_of_tracks(*read_tracks(path, fps)), folders=folders)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        raise FootfallError(path, "this is a still picture", "Name a video or a track file")
    from footfall.video.reader import Video

    with Video(path, fps), path.open("rb") as file:
        size = path.stat().st_size
        digest = hashlib.sha256(f"{size} {fps}".encode())
        for piece in range(DIGEST_PIECES):
            file.seek(size * piece // DIGEST_PIECES)
            digest.update(file.read(DIGEST_PIECE))
    return Source(name, digest.hexdigest()[:16], partial(watch, path, fps), folders)


def _finder(detector: str | None, every_frame: bool) -> Any:
    from footfall.engine.finders import choose_finder

    return choose_finder(detector, every_frame)


def _read_video(
    finder: Callable[[], Any], path: Path, fps: float | None, name: str, progress: Progress | None
) -> Reading:
    from footfall.engine.watching import watch_video

    return Reading(*watch_video(path, name, fps, finder(), progress)[:2])


def _of_tracks(name: str, tracks: Tracks, notes: list[str]) -> Source:
    start, end = (float(tracks.time.min()), float(tracks.time.max())) if len(tracks) else (0.0, 0.0)
    return Source(name, tracks.digest(), lambda *_: Reading(Footage(name, start, end), link(tracks), notes))


def _of_result(folder: Path) -> Iterator[Source]:
    result = read_result(folder)
    by_source = result.tracks.partition_by("source", as_dict=True)
    for footage in result.footage:
        tracks = stored_people(by_source.get((footage.name,), result.tracks.clear()))
        yield Source(
            footage.name, footage.digest, partial(_stored, Reading(footage, tracks)), folder.resolve().parts[1:]
        )


def stored_people(table: pl.DataFrame) -> Tracks:
    """From one source's rows of a Result's tracks."""
    people = table.group_by("person_id", maintain_order=True).agg(pl.col("track_ids").first(), pl.len())
    time, points, boxes = (
        np.array(table[columns].to_numpy(), order="C") for columns in ("time", ["x", "y"], list(BOX))
    )
    offsets = offsets_of(people["len"].to_numpy())
    return Tracks(people["track_ids"].to_list(), offsets, time, points, None if np.isnan(boxes).any() else boxes)


def _stored(reading: Reading, *_: object) -> Reading:
    return reading


def _named_apart(sources: list[Source]) -> list[Source]:
    """Sources of one name take on their folders' names, as far up as it takes, and after that a number."""
    while clashing := {name for name, uses in Counter(source.name for source in sources).items() if uses > 1}:
        for number, source in enumerate(sources):
            if source.name in clashing:
                name = f"{source.folders[-1]}/{source.name}" if source.folders else f"{source.name} {number + 1}"
                sources[number] = replace(source, name=name, folders=source.folders[:-1])
    return sources
