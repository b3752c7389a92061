"""List the videos or the track files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from footfall.errors import FootfallError
from footfall.formats.file_kinds import TRACK_SUFFIXES, holds_tracks
from footfall.pipeline.stored import holds_result
from footfall.video.names import VIDEO_SUFFIXES, frames_in, natural_order

# What operating systems and file servers keep beside the user's files: deleted ones, previews and snapshots.
_SYSTEM_FOLDERS = {
    "$recycle.bin", "#recycle", "#snapshot", "@eadir", "@recycle", "__macosx", "lost+found",
    "system volume information",
}  # fmt: skip


class Listing(NamedTuple):
    """The sources in a folder, and the errors of the folders in it that cannot be opened."""

    videos: list[Path]
    tables: list[Path]  # which may hold tracks; none where there are videos
    errors: list[FootfallError]


def list_folder(top: Path) -> Listing | None:
    """List a folder and all those below it. Return None if it is itself one source, or holds none."""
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
    return Listing(videos, tables, errors) if videos or tables or errors else None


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
