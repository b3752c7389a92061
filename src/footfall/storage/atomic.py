"""Write a file so that it appears whole or not at all."""

import errno
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from footfall.errors import FootfallError


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    """Turn an OSError into a FootfallError that names the target."""
    try:
        yield
    except OSError as error:
        cause = f"it cannot be written ({error.strerror or error})"
        fix = "Check the free space and the permissions, or write somewhere else"
        raise FootfallError(target, cause, fix) from None


def check_writable(target: Path) -> None:
    """Raise FootfallError if `new_file` could not write the target."""
    with _staged(target.resolve()):
        pass


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which then replaces the target.

    A file that cannot be replaced, such as one that is mounted into a container, has the finished one copied over it.
    """
    target = target.resolve()
    with _staged(target) as stage:
        yield (file := stage / target.name)
        sync(file)
        try:
            file.replace(target)
        except OSError as error:
            if error.errno != errno.EBUSY and stage.parent == target.parent:
                raise
            sync(shutil.copyfile(file, target))


def sync(file: Path) -> None:
    """Wait until a file's contents are on the disk."""
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """Yield a hidden folder, beside the target if it can be, so that a rename does not cross file systems."""
    only_the_file = os.access(target, os.W_OK) and not os.access(target.parent, os.W_OK) and target.is_file()
    with writing_to(target):
        parent = Path(tempfile.gettempdir()) if only_the_file else target.parent
        stage = parent / f".{target.name[:100]}.{secrets.token_hex(4)}.partial"
        try:
            stage.mkdir(0o700 if only_the_file else 0o777, parents=True)
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)
