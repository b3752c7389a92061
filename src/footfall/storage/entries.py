"""A JSON file of entries that several programs may change at once."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from footfall.errors import FootfallError
from footfall.storage.atomic import new_file, writing_to
from footfall.storage.runs import check_format_version

FORMAT_VERSION = 1


class Entry(BaseModel):
    """One item of an EntryFile."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    id: str


_Entry = TypeVar("_Entry", bound=Entry)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a file's lock, waiting for any other program that has it."""
    with writing_to(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield


@dataclass(frozen=True)
class EntryFile(Generic[_Entry]):
    """A versioned JSON file that holds a list of entries of one type."""

    path: Path
    noun: str  # the key of the entries
    form: type[_Entry]

    def read(self) -> list[_Entry]:
        """Return the entries, oldest first. A file that cannot be understood is refused, and so never replaced."""
        try:
            stored = json.loads(self.path.read_bytes())
            check_format_version(self.path, stored["format_version"], FORMAT_VERSION)
            return [self.form.model_validate(entry) for entry in stored[self.noun]]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, KeyError, TypeError):
            fix = "Put back a copy of it, or move it away to start afresh"
            raise FootfallError(self.path, f"it cannot be read as footfall's {self.noun}", fix) from None

    def change(self, put: Sequence[_Entry] = (), drop: Collection[str] = ()) -> None:
        """Add or replace the entries in `put`, and delete those whose ids are in `drop`."""
        with locked(self.path):
            gone = {*drop, *(entry.id for entry in put)}
            entries = [*(entry for entry in self.read() if entry.id not in gone), *put]
            stored = {"format_version": FORMAT_VERSION, self.noun: [entry.model_dump(mode="json") for entry in entries]}
            with new_file(self.path) as file:
                file.write_text(json.dumps(stored, indent=1), encoding="utf-8")
