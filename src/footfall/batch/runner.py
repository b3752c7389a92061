"""Run the tasks that are still to do, wherever is quickest."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from footfall.batch.checkpoints import Checkpoints
from footfall.batch.pools import local_pool
from footfall.batch.tasks import Task, attempt
from footfall.errors import FootfallError
from footfall.threads import cores
from footfall.types import Progress

WORTH_PROCESSES_S = 25.0  # of work: each takes two seconds to load the libraries and the kernels


@dataclass(frozen=True)
class Batch:
    """A Runner."""

    checkpoints: Checkpoints | None
    progress: Progress | None
    cluster: Executor | None = None
    in_turn: bool = False  # for a network, which uses every core by itself

    def __call__(self, tasks: Sequence[Task]) -> list[Any]:
        outcomes = [self.checkpoints and self.checkpoints.load(task) for task in tasks]
        for place, outcome in self._finished({n: task for n, task in enumerate(tasks) if outcomes[n] is None}):
            outcomes[place] = outcome
            if self.checkpoints and not isinstance(outcome, FootfallError):
                self.checkpoints.save(tasks[place], outcome)
        return outcomes

    def _finished(self, tasks: dict[int, Task]) -> Iterator[tuple[int, Any]]:
        if not self.cluster and (self.in_turn or min(len(tasks), cores()) < 2):
            yield from ((place, attempt(task, self.progress)) for place, task in tasks.items())
            return
        total, done = sum(task.cost for task in tasks.values()), 0.0
        names = {task.name for task in tasks.values()}
        title = names.pop() if len(names) == 1 else f"{len(names)} recordings"
        if self.progress and total:
            self.progress(title, 0.0, total)
        with self._pool(len(tasks), total) as pool:
            # The longest first, so that no core waits for another at the end.
            futures = {pool.submit(attempt, tasks[n]): n for n in sorted(tasks, key=lambda n: -tasks[n].cost)}
            for future in as_completed(futures):
                task = tasks[place := futures[future]]
                yield place, self._outcome(task, future)
                if self.progress and total:
                    self.progress(title, done := done + task.cost, total)

    def _outcome(self, task: Task, future: Future[Any]) -> Any:
        try:
            return future.result()
        except BrokenExecutor:
            return FootfallError(task.name, "a worker was killed, perhaps for lack of memory", "Run this again")
        except Exception as error:
            if not self.cluster:
                raise
            fix = "Check that the cluster runs this version of footfall, and run this again"
            return FootfallError(task.name, f"the cluster failed ({type(error).__name__}: {error})", fix)

    def _pool(self, tasks: int, cost: float) -> AbstractContextManager[Executor]:
        return (
            nullcontext(self.cluster) if self.cluster else local_pool(tasks) if cost > WORTH_PROCESSES_S else _threads()
        )


@contextmanager
def _threads() -> Iterator[Executor]:
    pool = ThreadPoolExecutor(cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
