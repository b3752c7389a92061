"""Turn what the user named into sources: checked, uniquely named, and not yet read."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.engine.videos import Reading, VideoReader
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.reading import TrackFile, check_file, holds_tracks, name_of, read_tracks
from footfall.formats.table import BOX
from footfall.linking.people import link
from footfall.storage.folder import is_result, read_result
from footfall.types import Activity, Footage, Progress, Tracks, offsets_of

VIDEO_SUFFIXES = (
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg",
    ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
)  # fmt: skip
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
DIGEST_PIECES, DIGEST_PIECE = 32, 1 << 16  # how much of a video tells it from another


@dataclass(frozen=True)
class Source:
    name: str
    digest: str
    reader: Callable[[str, Progress | None], Reading] = field(repr=False)
    folders: tuple[str, ...] = ()  # to tell it from another source of the same name
    is_video: bool = False
    action_names: tuple[str, ...] = ()  # of an earlier result

    def read(self, progress: Progress | None) -> Reading:
        reading = self.reader(self.name, progress)
        return replace(reading, footage=replace(reading.footage, name=self.name, digest=self.digest))


def find_sources(given: Sequence[Any], videos: VideoReader) -> list[Source]:
    """Everything that can be checked without reading a video through is checked here, so that mistakes show at once."""
    sources: dict[tuple[object, ...], Source] = {}
    for item in given:
        is_path = isinstance(item, str | os.PathLike)
        for source in _at_path(Path(item), videos) if is_path else [_of_tracks(read_tracks(item, Hints(videos.fps)))]:
            sources.setdefault((source.folders, source.name, source.digest), source)  # named twice, counted once
    if not sources:
        raise FootfallError("analyze", "no source was given", "Name a video, a folder of videos or a track file")
    return _named_apart(list(sources.values()))


def _at_path(path: Path, videos: VideoReader) -> Iterator[Source]:
    if not path.is_dir():
        yield _of_file(path, videos)
    elif is_result(path):
        yield from _of_result(path)
    else:
        # Hidden files include the "._" companions that macOS leaves on other file systems.
        files = [
            file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in VIDEO_SUFFIXES and file.is_file()
        ]
        if not files:
            raise FootfallError(path, "the folder holds no video files", "Name the videos or track files themselves")
        yield from (_of_file(video, videos) for video in files)


def _of_file(path: Path, videos: VideoReader) -> Source:
    check_file(path)
    name, folders = name_of(path), path.absolute().parent.resolve().parts[1:]
    if holds_tracks(path):
        return replace(_of_tracks(read_tracks(path, Hints(videos.fps))), folders=folders)
    if path.suffix.lower() in PICTURE_SUFFIXES:
        raise FootfallError(path, "this is a still picture", "Name a video or a track file")
    from footfall.video.reader import Video

    with Video(path, videos.fps), path.open("rb") as file:
        size = path.stat().st_size
        digest = hashlib.sha256(f"{size} {videos.fps}".encode())
        for piece in range(DIGEST_PIECES):
            file.seek(size * piece // DIGEST_PIECES)
            digest.update(file.read(DIGEST_PIECE))
    return Source(name, digest.hexdigest()[:16], partial(videos.read, path), folders, is_video=True)


def _of_tracks(file: TrackFile) -> Source:
    name, tracks, notes = file.name, file.tracks, file.notes
    start, end = (float(tracks.time.min()), float(tracks.time.max())) if len(tracks) else (0.0, 0.0)
    return Source(name, tracks.digest(), lambda *_: Reading(Footage(name, start, end), link(tracks), notes))


def _of_result(folder: Path) -> Iterator[Source]:
    result = read_result(folder)
    by_source = result.tracks.partition_by("source", as_dict=True)
    for footage in result.footage:
        tracks = stored_people(by_source.get((footage.name,), result.tracks.clear()))
        rows = result.actions.filter(source=footage.name)["person_id", "action", "start", "end", "confidence"].rows()
        actions = [
            Activity(person - 1, name, start, end, (start + end) / 2, "", sure)
            for person, name, start, end, sure in rows
        ]
        reader = partial(_stored, Reading(footage, tracks, actions=actions))
        yield Source(footage.name, footage.digest, reader, folder.resolve().parts[1:], action_names=result.action_names)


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
