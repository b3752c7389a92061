"""Share work among the cores. Kernels and OpenCV release the GIL, so plain threads will do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread
from typing import TypeVar

_Item, _Result = TypeVar("_Item"), TypeVar("_Result")
_NAME = "footfall-worker"


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """The result for each item, in order. No thread outlives the call, and nested calls start no more threads."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if min(cores, len(items)) < 2 or current_thread().name.startswith(_NAME):
        return [work(item) for item in items]
    with ThreadPoolExecutor(cores, _NAME) as pool:
        return list(pool.map(work, items))
