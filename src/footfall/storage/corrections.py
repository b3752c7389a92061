"""The user's corrections of a result's rows, and their examples to train on."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, model_validator

from footfall.errors import FootfallError, check_format_version
from footfall.storage.atomic import new_file, writing_to

STAFF = "staff"  # as a label, it takes the whole person out of the counts
Verdict = Literal["confirmed", "relabelled", "removed", "added", "merged", "split"]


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
    version: int = 1

    def read(self) -> list[Item]:
        """Return the entries, oldest first. A file that cannot be understood is refused, and so never replaced."""
        try:
            stored = json.loads(self.path.read_bytes())
            check_format_version(self.path, stored["format_version"], self.version)
            return [self.form.model_validate(entry) for entry in stored[self.noun]]
        except FileNotFoundError, NotADirectoryError:
            return []
        except OSError, ValueError, KeyError, TypeError:
            fix = "Put back a copy of it, or move it away to start afresh"
            raise FootfallError(self.path, f"it cannot be read as footfall's {self.noun}", fix) from None

    def change(self, put: Sequence[Item] = (), drop: Collection[str] = ()) -> None:
        """Add or replace the entries in `put`, and delete those whose ids are in `drop`."""
        with locked(self.path):
            gone = {*drop, *(entry.id for entry in put)}
            entries = [*(entry for entry in self.read() if entry.id not in gone), *put]
            stored = {"format_version": self.version, self.noun: [entry.model_dump(mode="json") for entry in entries]}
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
    camera: str | None = None
    clock: float | None = None  # the Unix time of the recording's time 0


class Correction(Entry):
    """One thing that the user has checked or put right.

    A verdict on a row has that row's id, activity, start and end. What was "added" happened at `start`. Where people
    were "merged", `who` and `other` are one person. Where one was "split", `who` is the second person's first moment.
    """

    activity: str | None = None
    start: float
    end: float
    who: PersonLocator
    verdict: Verdict
    label: str | None = None  # what really happened, or None for nothing
    made: datetime
    table: Literal["activities", "actions"] = "activities"
    other: PersonLocator | None = None
    # Whether what was added is of someone with no track. `who` is then a bystander, by whom the recording is known.
    untracked: bool = False
    door: tuple[float, float] | None = None  # of an added crossing: the middle of its entrance, which may be renamed

    @property
    def regroups(self) -> bool:
        """Whether it changes who is who."""
        return self.verdict in ("merged", "split")

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if not {"merged": self.other, "split": self.who, "added": self.label}.get(self.verdict, self.activity):
            raise ValueError(f"it does not say what was {self.verdict}")
        return self


class Example(Entry):
    """A track, or a span of one, that the user has labelled for training."""

    label: str
    who: PersonLocator
    span: tuple[float, float] | None = None  # of a body action. Without it, the example is the whole track.


def corrections_digest(corrections: Iterable[Correction]) -> str:
    """Return 16 hex digits that change when any of these corrections does, or "" if there are none."""
    text = "".join(one.model_dump_json() for one in corrections)
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]


def corrections_in(folder: Path) -> EntryFile[Correction]:
    return EntryFile(folder / "corrections.json", "corrections", Correction, 2)


def keep_corrections(folder: Path, corrections: Sequence[Correction]) -> None:
    """Add to a folder's corrections those of these that it lacks."""
    file = corrections_in(folder)
    known = {one.id for one in file.read()}
    if new := [one for one in corrections if one.id not in known]:
        file.change(new)


def examples_in(folder: Path) -> EntryFile[Example]:
    return EntryFile(folder / "studio-examples.json", "examples", Example)
