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

FORMAT_VERSION = 1


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    id: str


_Entry = TypeVar("_Entry", bound=Entry)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with writing_to(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield


@dataclass(frozen=True)
class EntryFile(Generic[_Entry]):
    path: Path
    noun: str  # the key of the entries
    form: type[_Entry]

    def read(self) -> list[_Entry]:
        """Oldest first. A file that cannot be understood is refused, and so is never written over."""
        try:
            stored = json.loads(self.path.read_bytes())
            if (version := stored["format_version"]) > FORMAT_VERSION:
                cause = f"it has format version {version}, from a later footfall"
                raise FootfallError(self.path, cause, "Upgrade footfall")
            return [self.form.model_validate(entry) for entry in stored[self.noun]]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, KeyError, TypeError):
            fix = "Put back a copy of it, or move it away to start afresh"
            raise FootfallError(self.path, f"it cannot be read as footfall's {self.noun}", fix) from None

    def change(self, put: Sequence[_Entry] = (), drop: Collection[str] = ()) -> None:
        with locked(self.path):
            gone = {*drop, *(entry.id for entry in put)}
            entries = [*(entry for entry in self.read() if entry.id not in gone), *put]
            stored = {"format_version": FORMAT_VERSION, self.noun: [entry.model_dump(mode="json") for entry in entries]}
            with new_file(self.path) as file:
                file.write_text(json.dumps(stored, indent=1), encoding="utf-8")
