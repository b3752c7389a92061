"""Where tasks run: on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from footfall.errors import FootfallError, install_fix, redact
from footfall.threads import cores, keep_to_one_core

CONNECT_S = 10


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
