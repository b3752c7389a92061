"""Turn what the user named into sources: checked, uniquely named, and not yet read."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from footfall.engine.probing import digest_of
from footfall.engine.readings import Reading, readings_of
from footfall.engine.stored import holds_result, open_result
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.reading import TrackFile, check_file, holds_tracks, name_of, read_tracks
from footfall.video.names import PICTURE_SUFFIXES, VIDEO_SUFFIXES, files_in, frames_in, natural_order


@dataclass(frozen=True)
class Source:
    name: str
    digest: str
    path: Path | None = None
    content: TrackFile | Reading | None = None  # None for video
    folders: tuple[str, ...] = ()  # to tell it from another source of the same name
    action_names: tuple[str, ...] = ()  # of an earlier result


def find_sources(given: Sequence[Any], hints: Hints) -> tuple[list[Source], list[FootfallError]]:
    """The sources, and what was wrong with those that cannot be used."""
    sources: dict[tuple[object, ...], Source] = {}
    failures = []
    for item in (one for named in given for one in _expanded(named)):
        try:
            for source in _at_path(item, hints) if isinstance(item, Path) else [_of_tracks(read_tracks(item, hints))]:
                sources.setdefault((source.folders, source.name, source.digest), source)  # named twice, counted once
        except FootfallError as error:
            failures.append(error)
    if not sources and not failures:
        raise FootfallError("analyze", "no source was given", "Name a video, a folder of videos or a track file")
    return _named_apart(list(sources.values())), failures


def _expanded(item: Any) -> list[Any]:
    """A folder of videos stands for those videos. Without any, it stands for the ones in the folders below it."""
    if not isinstance(item, str | os.PathLike):
        return [item]
    if not (path := Path(item)).is_dir() or holds_result(path) or holds_tracks(path):
        return [path]
    if videos := [file for file in files_in(path, VIDEO_SUFFIXES) if not file.is_dir()]:
        return videos
    return [path] if (path / "img1").is_dir() else sorted(_videos_below(path), key=natural_order) or [path]


def _videos_below(top: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(top):
        below[:] = [name for name in below if not name.startswith(".") and not holds_result(Path(folder, name))]
        yield from (Path(folder, name) for name in names if name[0] != "." and name.lower().endswith(VIDEO_SUFFIXES))


def _at_path(given: Path, hints: Hints) -> list[Source]:
    path = given.resolve() if given.is_dir() else given.absolute().parent.resolve() / given.name
    folders = path.parent.parts[1:]
    if not given.is_dir():
        check_file(given)
    elif holds_result(given):
        result = open_result(given)
        return [
            Source(one.footage.name, one.footage.digest, None, one, path.parts[1:], result.action_names)
            for one in readings_of(result)
        ]
    if holds_tracks(given):
        return [replace(_of_tracks(read_tracks(given, hints)), path=given, folders=folders)]
    if given.is_dir() and not frames_in(given):
        raise FootfallError(given, "the folder holds no video files", "Name the videos or track files themselves")
    if given.is_file() and given.suffix.lower() in PICTURE_SUFFIXES:
        raise FootfallError(given, "this is a still picture", "Name a video, a folder of frames or a track file")
    try:
        return [Source(name_of(path), digest_of(path, hints.fps), given, None, folders)]
    except OSError as error:
        raise FootfallError(given, f"it cannot be read ({error.strerror})", "Check the disk") from None


def _of_tracks(file: TrackFile) -> Source:
    return Source(file.name, file.tracks.digest(*[file.clock] * bool(file.clock)), None, file)


def _named_apart(sources: list[Source]) -> list[Source]:
    """Sources of one name take on their folders' names, as far up as it takes, and after that a number."""
    while clashing := {name for name, uses in Counter(source.name for source in sources).items() if uses > 1}:
        for number, source in enumerate(sources):
            if source.name in clashing:
                name = f"{source.folders[-1]}/{source.name}" if source.folders else f"{source.name} {number + 1}"
                sources[number] = replace(source, name=name, folders=source.folders[:-1])
    return sources
