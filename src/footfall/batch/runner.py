"""Run tasks in turn, on threads, in processes or on a cluster, whichever is quickest."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from footfall.batch.checkpoints import Checkpoints, Task
from footfall.errors import FootfallError, install_fix, out_of_memory, redact
from footfall.threads import cores, keep_to_one_core
from footfall.types import Progress

CONNECT_S = 10

MIN_PROCESS_COST_S = 25.0  # less work runs on threads: a process takes two seconds to load the libraries and kernels


@contextmanager
def thread_pool() -> Iterator[Executor]:
    """Yield a thread for each core. On leaving, tasks that have not begun are cancelled."""
    pool = ThreadPoolExecutor(cores())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def local_pool(tasks: int) -> Iterator[Executor]:
    """Yield processes, as tracking holds the GIL. loky's need no `if __name__ == "__main__"` in the user's script."""
    from loky import ProcessPoolExecutor

    # Nothing is ever sent. The pipe closes when this process ends, however it ends and on any system.
    lifeline, held = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(cores(), tasks), initializer=_start_worker, initargs=(lifeline, tasks >= cores()))
    with lifeline, held:
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _start_worker(lifeline: Any, one_for_each_core: bool) -> None:
    def follow_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    if one_for_each_core:
        keep_to_one_core()


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """Connect to the Dask scheduler at `address`, and yield an executor for its workers."""
    try:
        from distributed import Client
    except ImportError:
        raise FootfallError("--scheduler", "it needs Dask, which is not installed", install_fix("dask")) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        fix = "Check that `dask scheduler` runs there"
        raise FootfallError(address, f"no Dask scheduler answers ({error})", fix) from None
    with client:
        if not client.nthreads():
            logging.getLogger("footfall").warning(f"Waiting for a worker to join {redact(address)}.")
        yield client.get_executor(pure=False)


@dataclass(frozen=True)
class Batch:
    """Runs tasks. With `checkpoints`, it stores each outcome and does not run a finished task again."""

    checkpoints: Checkpoints | None
    progress: Progress | None
    cluster: Executor | None = None
    in_turn: bool = False  # for a network, which uses every core by itself

    def __call__(self, tasks: Sequence[Task]) -> list[Any]:
        """Return each task's outcome, or its FootfallError."""
        outcomes = [self.checkpoints and self.checkpoints.load(task) for task in tasks]
        for index, outcome in self._finished({n: task for n, task in enumerate(tasks) if outcomes[n] is None}):
            outcomes[index] = outcome
            if self.checkpoints and not isinstance(outcome, FootfallError):
                self.checkpoints.save(tasks[index], outcome)
        return outcomes

    def run_groups[Key](self, groups: Mapping[Key, Sequence[Task]]) -> dict[Key, list[Any] | FootfallError]:
        """Run all the groups' tasks together, and return each group's outcomes, or the first of its errors."""
        outcomes = iter(self([task for group in groups.values() for task in group]))
        grouped = {key: [next(outcomes) for _ in group] for key, group in groups.items()}
        return {key: next((one for one in own if isinstance(one, FootfallError)), own) for key, own in grouped.items()}

    def _finished(self, tasks: dict[int, Task]) -> Iterator[tuple[int, Any]]:
        if not self.cluster and (self.in_turn or min(len(tasks), cores()) < 2):
            yield from ((index, _attempt(task, self.progress)) for index, task in tasks.items())
            return
        total, done = sum(task.cost for task in tasks.values()), 0.0
        names = {task.name for task in tasks.values()}
        title = names.pop() if len(names) == 1 else f"{len(names)} recordings"
        if self.progress and total:
            self.progress(title, 0.0, total)
        with self._pool(len(tasks), total) as pool:
            # The longest first, so that no core waits for another at the end.
            futures = {pool.submit(_attempt, tasks[n]): n for n in sorted(tasks, key=lambda n: -tasks[n].cost)}
            for future in as_completed(futures):
                task = tasks[index := futures[future]]
                yield index, self._outcome(task, future)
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
        if self.cluster:
            return nullcontext(self.cluster)
        return local_pool(tasks) if cost > MIN_PROCESS_COST_S else thread_pool()


def _attempt(task: Task, progress: Progress | None = None) -> Any:
    """Return the task's outcome, or a FootfallError if its input, the disk or the memory failed it."""
    try:
        return task(progress)
    except FootfallError as error:
        return error
    except Exception as error:
        if starved := out_of_memory(error, task.name):
            return starved
        if not isinstance(error, OSError):
            raise
        cause = f"it cannot be read ({error.strerror or error})"
        return FootfallError(task.name, cause, "Check the disk, and run this again")
