"""Tell by its content what kind of file or folder something is."""

import re
from pathlib import Path
from typing import Literal

from footfall.errors import FootfallError
from footfall.formats.yolo import holds_labels

Kind = Literal["text", "json", "xml", "parquet", "zip", "workbook", "unsupported"]
TRACK_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".zip")
HEAD_BYTES = 4096
_OTHER_TABLES = (".xls", ".ods", ".gz", ".npy", ".npz", ".pkl", ".h5", ".feather", ".mat", ".sqlite")
_SEQUENCE_PARTS = {"gt", "det", "seqinfo.ini"}
# Pictures, video and playlists that begin as text.
_MEDIA = re.compile(rb"YUV4MPEG2|P[1-7fF]\s+[#\d]|#EXTM3U|ffconcat|v=0\s|--\S+\s+Content-", re.IGNORECASE)


def kind_of(path: Path) -> Kind | None:
    """None for what is no kind of table, such as video."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\3\4", b"PK\5\6")) and path.suffix.lower() not in _OTHER_TABLES:
        return "workbook" if _is_workbook(path) else "zip"
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return "xml" if b"<" in head[2:4] else "text"
    if len(re.findall(rb"[\0-\x08\x0e-\x1f]", head)) > len(head) / 50 + 1 or _MEDIA.match(head):
        return "unsupported" if path.suffix.lower() in _OTHER_TABLES else None
    if re.match(rb"<[?!A-Za-z]", start):
        return "xml"
    return "json" if re.match(rb'(//.*\s*|```.*\s*)?(\{\s*["}]|\[\s*[\[{\]])', start) else "text"


def _is_workbook(path: Path) -> bool:
    from footfall.formats.archive import opened_zip

    with opened_zip(path, path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def tracks_in(folder: Path) -> Path | None:
    """The file or the folder of labels that a folder stands for."""
    names = {entry.name for entry in folder.glob("[!.]*")}
    if "gt.txt" in names and all(name.endswith((".txt", ".ini")) for name in names):
        return folder / "gt.txt"
    if "annotations.xml" in names and names <= {"annotations.xml", "images"}:
        return folder / "annotations.xml"
    if names <= _SEQUENCE_PARTS and (folder / "gt" / "gt.txt").is_file():
        return folder / "gt" / "gt.txt"
    return next((place for place in (folder, folder / "labels") if place.is_dir() and holds_labels(place)), None)


def holds_tracks(path: Path) -> bool:
    """Whether a file or folder is for `read_tracks`, and not video, pictures or a result."""
    try:
        if path.is_dir():
            return tracks_in(path) is not None
        if (kind := kind_of(path)) == "text" and path.suffix.lower() not in TRACK_SUFFIXES:
            with path.open("rb") as file:  # a note that has been given a video's name is no table
                return len(re.findall(rb"\d[ \t]*[,;| \t][ \t\"]*-?\d", file.read(HEAD_BYTES))) > 1
        return kind is not None or path.suffix.lower() in TRACK_SUFFIXES[:2]
    except FootfallError:
        return True
    except OSError:
        return path.suffix.lower() in TRACK_SUFFIXES
