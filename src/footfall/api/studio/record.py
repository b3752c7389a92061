"""studio.json: what the studio remembers about its folder, by content and never by a file's date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from footfall.storage.atomic import new_file
from footfall.storage.corrections import locked

RECORD_FILE = "studio.json"


class StudioRecord(BaseModel):
    format_version: int = 1
    asked: str = ""  # a digest of the sources and the options that the studio analysed
    named: str = ""  # and one of the paths that it was given
    # For each saved scene file, the digests of the scenes that it was made from or has replaced.
    superseded: dict[str, list[str]] = {}
    picture_sizes: list[tuple[int, int]] = []  # that a scene has only because it was drawn over such a picture
    taught: dict[str, dict[str, list[str]]] = {}  # the labels of every model trained here, by its kind and digest


def read_record(folder: Path) -> StudioRecord:
    """Return a folder's record, or an empty one if it has none that can be read."""
    with suppress(OSError, ValueError):
        return StudioRecord.model_validate_json((folder / RECORD_FILE).read_bytes())
    return StudioRecord()


@contextmanager
def changing_record(folder: Path) -> Iterator[StudioRecord]:
    """Yield a folder's record to be changed, while no other studio can."""
    with locked(folder / RECORD_FILE):
        yield (record := read_record(folder))
        with new_file(folder / RECORD_FILE) as file:
            file.write_text(record.model_dump_json(indent=1), encoding="utf-8")
