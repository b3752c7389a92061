"""The `kernel` decorator, which compiles every hot loop with Numba."""

import logging
from collections.abc import Callable
from multiprocessing import parent_process
from typing import Any, cast

import numba
from numba.core import event

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and cache on disk. The GIL is released, so decoding goes on meanwhile."""
    try:
        # Beside the source, or where that is read-only, in the user's cache.
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        _NOTICE.text = "Compiling, which takes about 20 s. Set NUMBA_CACHE_DIR to a writable folder to keep the result."
        return cast(Function, numba.njit(**_OPTIONS)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """Warns once, in the main process, when a kernel has to be compiled."""

    text = "Compiling for this machine, which takes up to 20 s. Later runs start at once."
    due = parent_process() is None

    def on_start(self, compiling: Any) -> None:
        if self.due and compiling.data["dispatcher"].py_func.__module__.startswith("footfall."):
            self.due = False
            logging.getLogger("footfall").warning(self.text)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _NOTICE := _Notice())
