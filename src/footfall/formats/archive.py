"""Open zip files, but never one that would unpack to more than the limits."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from footfall.errors import FootfallError
from footfall.formats.limits import EXPANSION_FREE_BYTES, MAX_BYTES, MAX_EXPANSION, check_bytes

_UNPACKED = (".xml", ".txt", ".csv", ".tsv", ".ini", ".json", ".jsonl", ".ndjson", ".parquet")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError, OverflowError)


@contextmanager
def opened_zip(path: Path, subject: object) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _DAMAGE as error:
        raise FootfallError(subject, f"it is damaged, locked or cut short ({error})", "Export it again") from None


def check_expansion(members: list[zipfile.ZipInfo], path: Path, subject: object, most: int = MAX_BYTES) -> None:
    """By the sizes that it declares, to which `zipfile` holds it."""
    size = sum(member.file_size for member in members)
    check_bytes(subject, size, most, "once unpacked, it")
    if size > max(
        EXPANSION_FREE_BYTES, MAX_EXPANSION * min(path.stat().st_size, sum(m.compress_size for m in members))
    ):
        cause = f"it would unpack to more than {MAX_EXPANSION} times its size"
        raise FootfallError(subject, cause, "Check that it is the right file, or give its contents unpacked")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise FootfallError(subject, "it is packed in a way that is not supported", "Give its contents unpacked")


@contextmanager
def unpacked(path: Path, subject: object) -> Iterator[Path]:
    """Its one file of text, or else the folder that holds them all. Pictures stay packed."""
    with TemporaryDirectory() as scratch:
        with opened_zip(path, subject) as archive:
            names = {member: PurePosixPath(member.filename) for member in archive.infolist()}
            members = [m for m, name in names.items() if name.suffix.lower() in _UNPACKED and name.name[0] != "."]
            check_expansion(members, path, subject)
            archive.extractall(scratch, members)
        inside = Path(scratch)
        while inside.is_dir() and len(entries := list(inside.iterdir())) == 1:
            inside = entries[0]
        yield inside
