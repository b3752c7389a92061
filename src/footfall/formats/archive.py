"""Zip files, which are refused if they would unpack to more than the limits."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from footfall.errors import FootfallError
from footfall.formats.limits import EXPANSION_FREE_BYTES, MAX_BYTES, MAX_EXPANSION, check_bytes

ZIP_SIGNATURE = rb"PK\x03\x04|PK\x05\x06"
_UNPACKED = (".xml", ".txt", ".csv", ".tsv", ".ini", ".json", ".jsonl", ".ndjson", ".parquet")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError, OverflowError)


@contextmanager
def opened_zip(path: Path, subject: object) -> Iterator[zipfile.ZipFile]:
    """Open a zip file, and turn any damage that shows while it is open into a message."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _DAMAGE as error:
        raise FootfallError(subject, f"it is damaged, locked or cut short ({error})", "Export it again") from None


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(ZIP_SIGNATURE, file.read(4)))


def is_archive(path: Path) -> bool:
    """Return whether a file is a zip of other files, and not a workbook."""
    if not _is_zip(path):
        return False
    with opened_zip(path, path) as archive:
        return "xl/workbook.xml" not in archive.namelist()


def check_expansion(members: list[zipfile.ZipInfo], path: Path, subject: object, most: int = MAX_BYTES) -> None:
    """Raise if `members` unpack to over `most` bytes or too many times their size. `zipfile` enforces their sizes."""
    size = sum(member.file_size for member in members)
    check_bytes(subject, size, most, "once unpacked, it")
    packed = min(path.stat().st_size, sum(member.compress_size for member in members))
    if size > max(EXPANSION_FREE_BYTES, MAX_EXPANSION * packed):
        cause = f"it would unpack to more than {MAX_EXPANSION} times its size"
        raise FootfallError(subject, cause, "Check that it is the right file, or give its contents unpacked")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise FootfallError(subject, "it is packed in a way that is not supported", "Give its contents unpacked")


@contextmanager
def unpacked(path: Path, subject: object) -> Iterator[Path]:
    """Unpack a zip's tables to a temporary folder, and yield its one file, or else the folder that holds them all."""
    with TemporaryDirectory() as scratch:
        with opened_zip(path, subject) as archive:
            names = {member: PurePosixPath(member.filename) for member in archive.infolist()}
            members = [m for m, name in names.items() if name.suffix.lower() in _UNPACKED and name.name[0] != "."]
            check_expansion(members, path, subject)
            archive.extractall(scratch, members)
        inside = Path(scratch)
        while inside.is_dir() and len(entries := list(inside.iterdir())) == 1:
            inside = entries[0]
        if inside.is_file() and (not inside.stat().st_size or _is_zip(inside)):
            raise FootfallError(subject, "what it holds is empty, or is packed again", "Give the track file itself")
        yield inside
