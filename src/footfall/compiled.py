"""How every hot loop is compiled and run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

ROWS_FOR_A_THREAD = 50_000
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. The GIL is released, so decoding goes on meanwhile."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def across_cores(work: Callable[[int, int], _Result], offsets: NDArray[Any]) -> list[_Result]:
    """Call `work(first, stop)` on ranges of the runs that `offsets` bounds, each with about the same number of rows."""
    threads = min(numba.config.NUMBA_NUM_THREADS, int(offsets[-1]) // ROWS_FOR_A_THREAD)
    if threads < 2:
        return [work(0, len(offsets) - 1)]
    cuts = np.searchsorted(offsets, np.linspace(0, offsets[-1], threads + 1)).tolist()
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, cuts[:-1], cuts[1:]))
