"""One run's hold on its output folder, and what it has finished so far."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic_core import to_json

from footfall import __version__
from footfall.batch.tasks import Task
from footfall.errors import FootfallError
from footfall.storage.atomic import new_file, recover, writing_to
from footfall.storage.models import from_fields, split_fields
from footfall.storage.runs import FolderLayout


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    out: Path

    def load(self, task: Task) -> Any:
        """None if the task is still to do, or its outcome is damaged."""
        with (
            suppress(OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile),
            self._entry(task).open("rb") as file,
        ):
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
    """The lock is the operating system's, so it ends with the process however that ends."""
    from filelock import FileLock, Timeout

    place = out.resolve()
    folder = place.parent / f".{place.name[:100]}.unfinished"
    with writing_to(out):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            (lock := FileLock(folder / "lock", blocking=False)).acquire()
        except Timeout:
            raise FootfallError(
                out, "another run is writing to it", "Wait for that, or choose another folder"
            ) from None
    try:
        with writing_to(out):
            recover(place, layout.outdated)
        yield Checkpoints(folder, out)
    finally:
        if not any(folder.glob("*.npz")):
            shutil.rmtree(folder, ignore_errors=True)
        lock.release()
