"""The errors that users are meant to see."""

import errno
import os
import re
from collections.abc import Sequence
from typing import Any

# pathlib leaves one slash of the two, which on Windows leans the other way. A password may hold spaces and slashes.
_ADDRESS = re.compile(
    r"(?P<scheme>\b[a-z][a-z0-9+]+):[/\\]+(?P<rest>(?:.*@)?\S*)"
    r"|(?<![^\s/\\:])[^\s/\\:]+:[^\s/\\]\S*@\S+",  # user:password@host, with no scheme
    re.IGNORECASE,
)
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d{1,5}/?")
_NO_MEMORY = ("Insufficient memory", "bad_alloc", "can't start new thread", "failed to map segment")


def is_address(given: object) -> bool:
    """Return whether what was given for a file is a network address."""
    return bool(_ADDRESS.search(str(given))) and not os.path.exists(str(given))  # noqa: PTH110, as it never raises


def redact(text: str) -> str:
    """Return `text` with each address cut to its scheme, as its user, path and query may all hold a password."""

    def shortened(found: re.Match[str]) -> str:
        if not found["scheme"]:
            return "(an address)"
        plain = not found["rest"] or _HOST_AND_PORT.fullmatch(found["rest"])
        return f"{found['scheme']}://{found['rest'] if plain else '...'}"

    return _ADDRESS.sub(shortened, text)


class FootfallError(Exception):
    """Bad input. The message names the file, the cause and the fix, and never shows a password."""

    def __init__(self, subject: object, cause: str, fix: str) -> None:
        if is_address(subject):
            shown = redact(str(subject).replace(" ", ""))
            cause, fix = (text.replace(str(subject), shown) for text in (cause, fix))
            subject = shown
        super().__init__(subject, redact(cause), fix)

    def __str__(self) -> str:
        return "{}: {}. {}.".format(*self.args)


def out_of_memory(error: BaseException, subject: object) -> FootfallError | None:
    """Return the error to show if `error` is a lack of memory, which each library tells of in its own way."""
    told = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    if not (told or any(words in str(error) for words in _NO_MEMORY)):
        # A library that fails to load gives its own error in place of the first.
        return out_of_memory(error.__context__, subject) if error.__context__ else None
    fix = "Close other programs or allow it more memory, and run this again. Finished work is kept"
    return FootfallError(subject, "the computer ran out of memory", fix)


def check_format_version(subject: object, version: int, latest: int) -> None:
    """Refuse a file or a folder whose format is later than this release can read."""
    if version > latest:
        raise FootfallError(subject, f"it has format version {version}, from a later footfall", "Upgrade footfall")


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
