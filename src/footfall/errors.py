"""The errors that users are meant to see."""

from collections.abc import Sequence
from typing import Any


class FootfallError(Exception):
    """Bad input. The message names the file, the cause and the fix."""

    def __init__(self, subject: object, cause: str, fix: str) -> None:
        super().__init__(subject, cause, fix)

    def __str__(self) -> str:
        return "{}: {}. {}.".format(*self.args)


def install_fix(extra: str) -> str:
    return f'In footfall\'s folder, run `uv sync --extra {extra}` or `pip install ".[{extra}]"`'


class IncompleteError(FootfallError):
    """Some sources could not be read. `result` has all the others, and has been written."""

    def __init__(self, failures: Sequence[FootfallError], result: Any) -> None:
        Exception.__init__(self, failures, result)
        self.failures, self.result = failures, result

    def __str__(self) -> str:
        left_out = "1 source was" if len(self.failures) == 1 else f"{len(self.failures)} sources were"
        return "\n  ".join([f"{left_out} left out of the result:", *map(str, self.failures)])
