"""The registry of formats, and how each is recognised by its content.

To add a format, write a module with a function that returns a `RawTable`, and list that in one of the three tables
here: by the file's first bytes, by its XML root, or by the layout of its columns.
"""

import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from footfall.errors import FootfallError
from footfall.formats import caviar, cvat, delimited, frames, headerless, markup, mot, records, workbook, yolo
from footfall.formats.archive import ZIP_SIGNATURE
from footfall.formats.raw import RawTable, TableFile

TRACK_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".zip")
UNSUPPORTED_SUFFIXES = (".xls", ".ods", ".gz", ".npy", ".npz", ".pkl", ".h5", ".feather", ".mat", ".sqlite")
HEAD_BYTES = 4096
# Pictures, video and playlists that begin as text.
_MEDIA = re.compile(rb"YUV4MPEG2|P[1-7fF]\s+[#\d]|#EXTM3U|ffconcat|v=0\s|--\S+\s+Content-", re.IGNORECASE)


def _read_xml(file: TableFile) -> RawTable:
    first = next(rest := markup.elements(file.path, file.subject))
    root = (*first.ancestors, first)[0].tag
    if root not in BY_XML_ROOT:
        fix = 'Export "CVAT for video 1.1", or give a table'
        raise FootfallError(file.subject, f"it is XML of <{root[:40]}>, and neither CVAT's nor CAVIAR's", fix)
    return BY_XML_ROOT[root](chain([first], rest), file.subject)


BY_SIGNATURE: dict[bytes, Callable[[TableFile], RawTable]] = {
    rb"PAR1": frames.read_parquet,
    ZIP_SIGNATURE: workbook.read_workbook,
    rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|(\xff\xfe|\xfe\xff\0)<": _read_xml,
    rb'(\xef\xbb\xbf)?\s*(//.*\s*|```.*\s*)?(\{\s*["}]|\[\s*[\[{\]])': records.read_records,
    rb"\xff\xfe|\xfe\xff": delimited.read_delimited,  # UTF-16, which it refuses with the fix
}
"""Readers of files, by a pattern of their first bytes. Any other text is read as a delimited table."""

BY_XML_ROOT = {"annotations": cvat.from_cvat, "dataset": caviar.from_caviar}
"""Readers of XML, by the tag of its root."""

BY_COLUMN_LAYOUT = (headerless.from_petrack, headerless.from_vatic, mot.from_mot, headerless.from_points)
"""Track formats that are tables in a fixed order, tried in turn. Each returns None for a table that is not its own."""


def reader_for(path: Path) -> Callable[[TableFile], RawTable] | None:
    """Return the function that reads a file, or None for what is no kind of table, such as video."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    for signature, reader in BY_SIGNATURE.items():
        if re.match(signature, head):
            return None if signature == ZIP_SIGNATURE and path.suffix.lower() in UNSUPPORTED_SUFFIXES else reader
    is_binary = len(re.findall(rb"[\0-\x08\x0e-\x1f]", head)) > len(head) / 50 + 1
    return None if is_binary or _MEDIA.match(head) else delimited.read_delimited


def tracks_in(folder: Path) -> Path | None:
    """Return the track file, or the folder of Ultralytics labels, that a folder stands for."""
    names = {entry.name for entry in folder.glob("[!.]*")}
    if "gt.txt" in names and all(name.endswith((".txt", ".ini")) for name in names):
        return folder / "gt.txt"
    if "annotations.xml" in names and names <= {"annotations.xml", "images"}:
        return folder / "annotations.xml"
    if names <= {"gt", "det", "seqinfo.ini"} and (folder / "gt" / "gt.txt").is_file():
        return folder / "gt" / "gt.txt"
    return next((place for place in (folder, folder / "labels") if place.is_dir() and yolo.holds_labels(place)), None)


def holds_tracks(path: Path) -> bool:
    """Return whether a file or folder is for `read_tracks`, and not video, pictures or a result."""
    try:
        if path.is_dir():
            return tracks_in(path) is not None
        if (reader := reader_for(path)) is delimited.read_delimited and path.suffix.lower() not in TRACK_SUFFIXES:
            with path.open("rb") as file:  # a note that has been given a video's name is no table
                return len(re.findall(rb"\d[ \t]*[,;| \t][ \t\"]*-?\d", file.read(HEAD_BYTES))) > 1
        return reader is not None or path.suffix.lower() in (".csv", ".tsv", *UNSUPPORTED_SUFFIXES)
    except OSError:
        return path.suffix.lower() in TRACK_SUFFIXES
