"""Open what an earlier run has left, whether a batch or a live one."""

from pathlib import Path

from footfall.result import Result
from footfall.storage.folder import is_result, read_result


def holds_result(folder: Path) -> bool:
    return is_result(folder)


def open_result(folder: Path) -> Result:
    return read_result(folder)
