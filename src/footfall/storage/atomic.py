"""Write a file or a folder so that it appears whole or not at all."""

import glob
import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from footfall.errors import FootfallError


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"it cannot be written ({error.strerror or error})"
        raise FootfallError(
            target, cause, "Check the free space and the permissions, or write somewhere else"
        ) from None


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """A hidden folder beside the target, where a rename cannot cross file systems."""
    stage = target.parent / f".{target.name[:100]}.{secrets.token_hex(4)}.partial"
    try:
        with writing_to(target):
            stage.mkdir(parents=True)
            yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def check_writable(target: Path) -> None:
    with _staged(target.resolve()):
        pass


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    target = target.resolve()
    with _staged(target) as stage:
        yield stage / target.name
        _sync(stage / target.name)
        (stage / target.name).replace(target)


@contextmanager
def new_folder(target: Path, replaced: Collection[str]) -> Iterator[Path]:
    """Yield an empty folder that then takes the target's place. Entries not named in `replaced` are carried over."""
    target = target.resolve()
    with _staged(target) as stage:
        yield stage
        for file in stage.rglob("*"):
            if file.is_file():
                _sync(file)
        if not target.exists():
            stage.rename(target)
            return
        shutil.copymode(target, stage)
        earlier = target.rename(stage.with_suffix(".earlier"))
        try:
            stage.rename(target)
        except BaseException:
            earlier.rename(target)
            raise
        _carry_over(earlier, target, replaced)


def recover(target: Path, replaced: Collection[str]) -> None:
    """Finish or undo a `new_folder` that was killed. Nobody else may be writing to the target."""
    pattern = f".{glob.escape(target.name[:100])}.{'[0-9a-f]' * 8}"
    for earlier in target.parent.glob(f"{pattern}.earlier"):
        if target.exists():
            _carry_over(earlier, target, replaced)
        else:
            earlier.rename(target)
    for stage in target.parent.glob(f"{pattern}.partial"):
        shutil.rmtree(stage, ignore_errors=True)


def _carry_over(earlier: Path, target: Path, replaced: Collection[str]) -> None:
    for entry in earlier.iterdir():
        if entry.name not in replaced and not (target / entry.name).exists():
            entry.rename(target / entry.name)
    shutil.rmtree(earlier)


def _sync(file: Path) -> None:
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())
