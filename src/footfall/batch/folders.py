"""The videos or track files that a folder stands for."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from footfall.errors import FootfallError
from footfall.formats.file_kinds import TRACK_SUFFIXES, holds_tracks
from footfall.pipeline.stored import holds_result
from footfall.video.names import VIDEO_SUFFIXES, frames_in, natural_order

# What operating systems and file servers keep beside the user's files: deleted ones, previews and snapshots.
_SYSTEM_FOLDERS = {
    "$recycle.bin", "#recycle", "#snapshot", "@eadir", "@recycle", "__macosx", "lost+found",
    "system volume information",
}  # fmt: skip


@dataclass
class Listing:
    videos: list[Path] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)  # which may hold tracks; none where there are videos
    failures: list[FootfallError] = field(default_factory=list)


def list_folder(top: Path) -> Listing | None:
    """What is in a folder and all those below it. None if it is itself one source, or holds none."""
    if holds_result(top) or holds_tracks(top):
        return None
    listing = Listing()
    files = sorted(_walk(top, listing.failures, set()), key=natural_order)
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES and not file.is_dir()]
    if (top / "img1").is_dir() and all(video.parent != top for video in videos):
        return None
    tables = [file for file in files if file.suffix.lower() in TRACK_SUFFIXES or file.is_dir()]
    if videos:
        listing.videos = videos
    elif len(frames_in(top)) <= len(tables) and not _labels_its_frames(top, tables):
        listing.tables = tables
    return listing if listing.videos or listing.tables or listing.failures else None


def _labels_its_frames(top: Path, tables: list[Path]) -> bool:
    frames = {frame.stem for frame in frames_in(top)}
    return len(frames) > 1 and frames <= {table.stem for table in tables}


def _walk(folder: Path, failures: list[FootfallError], visited: set[Path]) -> Iterator[Path]:
    """Files, and the folders that are one set of tracks. Links are followed once."""
    visited.add(folder.resolve())
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        failures.append(FootfallError(folder, f"it cannot be opened ({error.strerror})", "Check its permissions"))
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
            yield from _walk(path, failures, visited)
