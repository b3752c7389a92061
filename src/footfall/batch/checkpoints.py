"""Lock a run's output folder, and store its finished tasks so that it can be resumed."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol
from zipfile import BadZipFile

import numpy as np
from pydantic_core import to_json

from footfall import __version__
from footfall.errors import FootfallError
from footfall.storage.atomic import new_file
from footfall.storage.atomic_folder import UNFINISHED, lock_folder
from footfall.storage.models import from_fields, split_fields
from footfall.storage.runs import FolderLayout
from footfall.types import Progress

_UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile)


class Task(Protocol):
    """Work that can run in any process and in any order: a frozen dataclass whose `repr` decides its outcome."""

    outcome: ClassVar[type]  # a dataclass of arrays and of what JSON can hold

    @property
    def name(self) -> str: ...
    @property
    def cost(self) -> float:
        """Roughly, in seconds of one core."""

    def __call__(self, progress: Progress | None) -> Any: ...


@dataclass(frozen=True)
class Checkpoints:
    """The outcomes of finished tasks, as one file each in `folder`."""

    folder: Path
    out: Path  # what an error names, as the user does not know of `folder`

    def load(self, task: Task) -> Any:
        """Return the task's outcome, or None if it is still to do or its file is damaged."""
        with suppress(*_UNREADABLE), self._entry(task).open("rb") as file:
            arrays = dict(np.load(file))
            return from_fields(task.outcome, json.loads(arrays.pop("_values").item()), arrays)
        return None

    def save(self, task: Task, outcome: Any) -> None:
        values, arrays = split_fields(outcome)
        try:
            with new_file(self._entry(task)) as file:
                np.savez(file, _values=np.array(to_json(values)), **arrays)
        except FootfallError as error:
            raise FootfallError(self.out, *error.args[1:]) from None

    def clear(self) -> None:
        for entry in self.folder.glob("*.npz"):
            entry.unlink()

    def _entry(self, task: Task) -> Path:
        return self.folder / f"{hashlib.sha256(f'{__version__} {task!r}'.encode()).hexdigest()[:32]}.npz"


@contextmanager
def claim(out: Path, layout: FolderLayout) -> Iterator[Checkpoints]:
    """Lock `out` against other runs, repair what a killed run left there, and yield its checkpoints."""
    layout.check_place(out)
    folder = out.resolve() / UNFINISHED / "tasks"
    with lock_folder(out):
        try:
            yield Checkpoints(folder, out)
        finally:
            if not any(folder.glob("*.npz")):
                shutil.rmtree(folder, ignore_errors=True)
