"""Turn what the user named into sources: checked, uniquely named, and without copies."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.names import listed
from footfall.formats.raw import check_file
from footfall.formats.read import TrackFile, holds_tracks, name_of, read_tracks
from footfall.formats.registry import TRACK_SUFFIXES
from footfall.pipeline.camera_tracks import CameraTracks, recordings_of
from footfall.pipeline.stored import holds_result, open_result
from footfall.video.digest import digest_of
from footfall.video.names import PICTURE_SUFFIXES, VIDEO_SUFFIXES, counter_of, frames_in, natural_order
from footfall.video.stamps import camera_of, day_of, name_two_cameras, stamp_of

# What operating systems and file servers keep beside the user's files: deleted ones, previews and snapshots.
_SYSTEM_FOLDERS = {
    "$recycle.bin", "#recycle", "#snapshot", "@eadir", "@recycle", "__macosx", "lost+found",
    "system volume information",
}  # fmt: skip


@dataclass(frozen=True)
class Source:
    """A video that has yet to be read, a track file, or one recording of an earlier result."""

    name: str
    digest: str
    path: Path | None = None
    content: TrackFile | CameraTracks | None = None  # None for video
    folders: tuple[str, ...] = ()  # to tell it from another source of the same name
    action_names: tuple[str, ...] = ()  # of an earlier result
    notes: tuple[str, ...] = ()
    copies: tuple[Path, ...] = ()  # other files that hold the same


def find_sources(
    given: Sequence[Any], hints: Hints, known: Callable[[Path], bool] | None = None
) -> tuple[list[Source], list[FootfallError]]:
    """Return the sources in some paths or in-memory tracks, and the errors of those that cannot be used.

    Files that are `known` are not opened. With that test, a folder that has nothing in it is no error.
    """
    sources: list[Source] = []
    errors: list[FootfallError] = []
    for item in given:
        path = Path(item) if isinstance(item, str | os.PathLike) else None
        if path and path.is_dir() and (listing := _list_folder(path)):
            videos, tables, unopened = listing
            errors += unopened
            sources += _opened(filterfalse(known, videos) if known else videos, hints, errors)
            sources += _tracks_among(tables, path, hints, errors, known)
        elif not (known and path and (known(path) or _is_empty(path))):
            sources += _opened([path or item], hints, errors)
    if not sources and not errors and not known:
        raise FootfallError("analyze", "no source was given", "Name a video, a folder of videos or a track file")
    return _named_apart(_without_copies(sources)), errors


def _list_folder(top: Path) -> tuple[list[Path], list[Path], list[FootfallError]] | None:
    """Return the videos below a folder, or else its tables, and the errors of folders that cannot be opened.

    Return None if the folder is itself one source, or holds none.
    """
    if holds_result(top) or holds_tracks(top):
        return None
    errors: list[FootfallError] = []
    files = sorted(_walk(top, errors, set()), key=natural_order)
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES and not file.is_dir()]
    if (top / "img1").is_dir() and all(video.parent != top for video in videos):
        return None  # a MOTChallenge sequence
    tables = [file for file in files if file.suffix.lower() in TRACK_SUFFIXES or file.is_dir()]
    if videos or len(frames_in(top)) > len(tables) or _labels_its_frames(top, tables):
        tables = []
    return (videos, tables, errors) if videos or tables or errors else None


def _labels_its_frames(top: Path, tables: list[Path]) -> bool:
    """Return whether the folder is a sequence of frames with a table of labels for each."""
    frames = {frame.stem for frame in frames_in(top)}
    return len(frames) > 1 and frames <= {table.stem for table in tables}


def _walk(folder: Path, errors: list[FootfallError], visited: set[Path]) -> Iterator[Path]:
    """Yield the files, and the folders that are one set of tracks. Links are followed once."""
    visited.add(folder.resolve())
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        errors.append(FootfallError(folder, f"it cannot be opened ({error.strerror})", "Check its permissions"))
        return
    for entry in sorted(entries, key=lambda entry: entry.name):
        path = Path(entry.path)
        if not entry.is_dir():
            yield path
        elif entry.name.lower() in _SYSTEM_FOLDERS or path.resolve() in visited or holds_result(path):
            continue
        elif holds_tracks(path):
            yield path
        else:
            yield from _walk(path, errors, visited)


def _opened(items: Iterable[Any], hints: Hints, errors: list[FootfallError]) -> list[Source]:
    sources = []
    for item in items:
        try:
            sources += _at_path(item, hints) if isinstance(item, Path) else [_of_tracks(read_tracks(item, hints))]
        except FootfallError as error:
            errors.append(error)
    return sources


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not (holds_result(path) or holds_tracks(path) or frames_in(path))


def _tracks_among(
    tables: list[Path], folder: Path, hints: Hints, errors: list[FootfallError], known: Callable[[Path], bool] | None
) -> list[Source]:
    """Open the tables that hold tracks, as a folder may also hold zones, sales or notes.

    One that cannot be read is an error only if it is named like those that can.
    """
    sources, bad = [], {}
    earlier = set(filter(known, tables)) if known else set()
    for table in filter(holds_tracks, filterfalse(earlier.__contains__, tables)):
        try:
            sources += _at_path(table, hints)
        except FootfallError as error:
            bad[table] = error
    if tables and not sources and not earlier:
        errors.append(bad[max(bad, key=lambda table: table.lstat().st_size)] if bad else _holds_nothing(folder))
    if not bad or not (sources or earlier):
        return sources
    series = {_series(path) for path in (*earlier, *(source.path for source in sources)) if path}
    errors += [error for table, error in bad.items() if _series(table) in series]
    if sources and (others := [name_of(table) for table in bad if _series(table) not in series]):
        note = f"{name_of(folder.resolve())}: passed over {listed(others, 5)}, in which no tracks could be read."
        sources[0] = replace(sources[0], notes=(note,))
    return sources


def _holds_nothing(folder: Path) -> FootfallError:
    return FootfallError(folder, "the folder holds no video or track files", "Check the path")


def _series(path: Path) -> str:
    """Return what the names of one tracker's files have in common."""
    return camera_of(path) or (counter_of(path) or (str(path),))[0]


def _without_copies(sources: list[Source]) -> list[Source]:
    """Keep one source for each content. A result stands for the files that it was made from."""
    neighbours = Counter(source.folders for source in sources)

    def rank(source: Source) -> tuple[int, bool, int, int]:
        """Prefer a result, then a dated name, which gives the clock, then a file that may be joined to others."""
        undated = not (source.path and camera_of(source.path))
        return -len(_digests(source)), undated, -neighbours[source.folders], len(source.name)

    holders: dict[str, list[int]] = defaultdict(list)
    kept: dict[int, Source] = {}
    for index, source in sorted(enumerate(sources), key=lambda one: rank(one[1])):
        earlier = holders[source.digest] if source.digest else []
        first = next((other for other in earlier if _is_copy(source, kept[other])), None)
        if first is None:
            kept[index] = source
            for digest in _digests(source):
                holders[digest].append(index)
        elif (source.folders, source.name) != (kept[first].folders, kept[first].name):  # or it was just named twice
            name = source.name if source.name != kept[first].name else "/".join([*source.folders[-1:], source.name])
            note = f"{name} is a copy of footage in {kept[first].name}, and counts once."
            copies = (*kept[first].copies, source.path) if source.path else kept[first].copies
            kept[first] = replace(kept[first], notes=(*kept[first].notes, *source.notes, note), copies=copies)
    return [kept[index] for index in sorted(kept)]


def _digests(source: Source) -> set[str]:
    parts = source.content.footage.parts if isinstance(source.content, CameraTracks) else ()
    return {source.digest, *(part.digest for part in parts)}


def _is_copy(source: Source, of: Source) -> bool:
    """Equal contents under the names of two times, or of two cameras, are two recordings of nothing happening."""
    one, other = (each.path or Path(each.name) for each in (source, of))
    if len(_digests(of)) > 2 or one == other:
        return True
    if isinstance(source.content, TrackFile) and not len(source.content.tracks):
        return False
    ours, theirs = (stamp_of(path) or day_of(path) for path in (one, other))
    return not (ours and theirs and ours.time != theirs.time) and not name_two_cameras(one, other)


def _at_path(given: Path, hints: Hints) -> list[Source]:
    path = given.resolve() if given.is_dir() else given.absolute().parent.resolve() / given.name
    folders = path.parent.parts[1:]
    if not given.is_dir():
        check_file(given)
    elif holds_result(given):
        result = open_result(given)
        # An inferred camera is inferred again, together with the other sources.
        inferred = {camera.name for camera in result.cameras if camera.inferred}
        footage = tuple(replace(one, camera="") if one.camera in inferred else one for one in result.footage)
        return [
            Source(one.footage.name, one.footage.digest, None, one, path.parts[1:], result.action_names)
            for one in recordings_of(replace(result, footage=footage))
        ]
    if holds_tracks(given):
        return [replace(_of_tracks(read_tracks(given, hints)), path=given, folders=folders)]
    if given.is_dir() and not frames_in(given):
        raise _holds_nothing(given)
    if given.is_file() and given.suffix.lower() in PICTURE_SUFFIXES:
        raise FootfallError(given, "this is a still picture", "Name a video, a folder of frames or a track file")
    try:
        return [Source(name_of(path), digest_of(path, hints.fps), given, None, folders)]
    except OSError as error:
        raise FootfallError(given, f"it cannot be read ({error.strerror})", "Check the disk") from None


def _of_tracks(file: TrackFile) -> Source:
    return Source(file.name, file.tracks.digest(file.clock) if file.clock else file.tracks.digest(), None, file)


def _named_apart(sources: list[Source]) -> list[Source]:
    """Sources of one name take on their folders' names, as far up as it takes, and after that a number."""
    while clashing := {name for name, uses in Counter(source.name for source in sources).items() if uses > 1}:
        for number, source in enumerate(sources):
            if source.name in clashing:
                name = f"{source.folders[-1]}/{source.name}" if source.folders else f"{source.name} {number + 1}"
                sources[number] = replace(source, name=name, folders=source.folders[:-1])
    return sources
