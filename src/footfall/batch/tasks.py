"""Work that can be done anywhere, in any order, and kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from footfall.errors import FootfallError, out_of_memory
from footfall.types import Progress


class Task(Protocol):
    """A frozen dataclass whose `repr` holds all that decides its outcome."""

    outcome: ClassVar[type]  # a dataclass of arrays and of what JSON can hold

    @property
    def name(self) -> str: ...
    @property
    def cost(self) -> float:
        """Roughly, in seconds of one core."""

    def __call__(self, progress: Progress | None) -> Any: ...


Runner = Callable[[Sequence[Task]], list[Any]]
"""Gives each task's outcome, or its FootfallError."""


def attempt(task: Task, progress: Progress | None = None) -> Any:
    try:
        return task(progress)
    except FootfallError as error:
        return error
    except Exception as error:
        if starved := out_of_memory(error, task.name):
            return starved
        if not isinstance(error, OSError):
            raise
        return FootfallError(
            task.name, f"it cannot be read ({error.strerror or error})", "Check the disk, and run this again"
        )


@dataclass(frozen=True)
class InTurn:
    """The simplest Runner."""

    progress: Progress | None = None

    def __call__(self, tasks: Sequence[Task]) -> list[Any]:
        return [attempt(task, self.progress) for task in tasks]


def run_grouped(run: Runner, groups: Sequence[Sequence[Task]]) -> list[list[Any] | FootfallError]:
    """For each group, its outcomes, or the first of its errors."""
    outcomes = iter(run([task for group in groups for task in group]))
    own = [[next(outcomes) for _ in group] for group in groups]
    return [next((one for one in theirs if isinstance(one, FootfallError)), theirs) for theirs in own]
