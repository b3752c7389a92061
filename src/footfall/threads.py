"""Share work among the cores. Kernels and OpenCV release the GIL, so plain threads will do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from threading import current_thread
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_NAME = "footfall-worker"


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """The result for each item, in order. No thread outlives the call, and nested calls start no more threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if min(cores, len(items)) < 2 or current_thread().name.startswith(_NAME):
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores, _NAME) as pool:
        return list(pool.map(work, items))


def serial_algebra() -> AbstractContextManager[object]:
    """Keep NumPy's matrix products on one thread. Its own threads spin, which is very slow on a busy machine."""
    return _pools().limit(limits=1, user_api="blas")  # type: ignore[no-any-return]


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
