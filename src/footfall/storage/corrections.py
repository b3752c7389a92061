"""The user's corrections of a result's rows, and their examples to train on."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from footfall.errors import FootfallError, check_format_version
from footfall.storage.atomic import new_file, writing_to

FORMAT_VERSION = 1


class Entry(BaseModel):
    """One item of an EntryFile."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    id: str


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a file's lock, waiting for any other program that has it."""
    with writing_to(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield


@dataclass(frozen=True)
class EntryFile[Item: Entry]:
    """A versioned JSON file that holds a list of entries of one type."""

    path: Path
    noun: str  # the key of the entries
    form: type[Item]

    def read(self) -> list[Item]:
        """Return the entries, oldest first. A file that cannot be understood is refused, and so never replaced."""
        try:
            stored = json.loads(self.path.read_bytes())
            check_format_version(self.path, stored["format_version"], FORMAT_VERSION)
            return [self.form.model_validate(entry) for entry in stored[self.noun]]
        except FileNotFoundError:
            return []
        except OSError, ValueError, KeyError, TypeError:
            fix = "Put back a copy of it, or move it away to start afresh"
            raise FootfallError(self.path, f"it cannot be read as footfall's {self.noun}", fix) from None

    def change(self, put: Sequence[Item] = (), drop: Collection[str] = ()) -> None:
        """Add or replace the entries in `put`, and delete those whose ids are in `drop`."""
        with locked(self.path):
            gone = {*drop, *(entry.id for entry in put)}
            entries = [*(entry for entry in self.read() if entry.id not in gone), *put]
            stored = {"format_version": FORMAT_VERSION, self.noun: [entry.model_dump(mode="json") for entry in entries]}
            with new_file(self.path) as file:
                file.write_text(json.dumps(stored, indent=1), encoding="utf-8")


class PersonLocator(BaseModel):
    """Where someone was at one moment. It finds them again when people have been numbered differently."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    source: str
    digest: str
    track_ids: str
    time: float
    x: float
    y: float
    reach: float  # how far off another analysis may put them


class Correction(Entry):
    """The user's verdict on one activity. Its id, activity, start and end are those of the row that was checked."""

    activity: str
    start: float
    end: float
    who: PersonLocator
    verdict: Literal["confirmed", "relabelled", "removed"]
    label: str | None  # what really happened, or None for nothing
    made: datetime


class Example(Entry):
    """A track, or a span of one, that the user has labelled for training."""

    label: str
    who: PersonLocator
    span: tuple[float, float] | None = None  # of a body action. Without it, the example is the whole track.


def corrections_in(folder: Path) -> EntryFile[Correction]:
    return EntryFile(folder / "corrections.json", "corrections", Correction)


def examples_in(folder: Path) -> EntryFile[Example]:
    return EntryFile(folder / "studio-examples.json", "examples", Example)
