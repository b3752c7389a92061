"""Share work among the cores. Kernels and OpenCV release the GIL, so plain threads will do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from itertools import pairwise
from threading import current_thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROWS_FOR_A_THREAD = 50_000
_NAME, _ALONE = "footfall-worker", "FOOTFALL_ONE_CORE"


def in_threads[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return the result for each item, in order. No thread outlives the call, and nested calls start no more."""
    threads = cores()
    if min(threads, len(items)) < 2 or current_thread().name.startswith(_NAME):
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, _NAME) as pool:
        return list(pool.map(work, items))


def across_cores[Result](
    work: Callable[[int, int], Result], offsets: NDArray[Any], least: int = ROWS_FOR_A_THREAD
) -> list[Result]:
    """Call `work(first, stop)` on ranges of the runs that `offsets` bounds, each with about the same number of rows."""
    parts = max(min(cores(), int(offsets[-1]) // least), 1)
    cuts = np.searchsorted(offsets, np.linspace(0, offsets[-1], parts + 1)).tolist()
    return in_threads(lambda ends: work(*ends), list(pairwise(cuts)))


def keep_to_one_core() -> None:
    """Make `cores` return 1 here and in child processes. It is for a worker in a pool that fills the machine."""
    os.environ[_ALONE] = "1"


def cores() -> int:
    """Return how many cores this process may use."""
    if _ALONE in os.environ:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def serial_algebra() -> AbstractContextManager[object]:
    """Keep NumPy's matrix products on one thread. Its own threads spin, which is very slow on a busy machine."""
    return _pools().limit(limits=1, user_api="blas")


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
