"""The user's corrections of a result's rows, and their examples to train on."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from footfall.storage.entries import Entry, EntryFile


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
