"""Open what an earlier run has left, whether a batch or a live one."""

from pathlib import Path

from footfall.result import Result
from footfall.storage.database_reader import locate_database
from footfall.storage.folder import is_result, read_result


def holds_result(folder: Path) -> bool:
    return is_result(folder) or locate_database(folder) is not None


def open_result(folder: Path) -> Result:
    if found := locate_database(folder):
        from footfall.pipeline.stored_live import live_result  # a result folder opens without Numba

        return live_result(*found)
    return read_result(folder)
