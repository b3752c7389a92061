"""Write a file or a folder so that it appears whole or not at all."""

import glob
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from footfall.errors import FootfallError

Outdated = Callable[[Path, Path], Collection[Path]]
"""Given an earlier folder and the one that has replaced it, returns the files of the first that may be deleted."""


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    """Turn an OSError into a FootfallError that names the target."""
    try:
        yield
    except OSError as error:
        cause = f"it cannot be written ({error.strerror or error})"
        fix = "Check the free space and the permissions, or write somewhere else"
        raise FootfallError(target, cause, fix) from None


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """Yield a hidden folder beside the target, so that a rename cannot cross file systems."""
    stage = target.parent / f".{target.name[:100]}.{secrets.token_hex(4)}.partial"
    try:
        with writing_to(target):
            stage.mkdir(parents=True)
            yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def check_writable(target: Path) -> None:
    """Raise FootfallError if nothing can be written beside the target."""
    with _staged(target.resolve()):
        pass


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which then replaces the target."""
    target = target.resolve()
    with _staged(target) as stage:
        yield stage / target.name
        _sync(stage / target.name)
        (stage / target.name).replace(target)


@contextmanager
def new_folder(target: Path, outdated: Outdated) -> Iterator[Path]:
    """Yield an empty folder that then takes the target's place. All that is not outdated is carried over."""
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
        _carry_over(earlier, target, outdated)


def recover(target: Path, outdated: Outdated) -> None:
    """Finish or undo a `new_folder` that was killed. Nobody else may be writing to the target."""
    pattern = f".{glob.escape(target.name[:100])}.{'[0-9a-f]' * 8}"
    for earlier in target.parent.glob(f"{pattern}.earlier"):
        if target.exists():
            _carry_over(earlier, target, outdated)
        else:
            earlier.rename(target)
    for stage in target.parent.glob(f"{pattern}.partial"):
        shutil.rmtree(stage, ignore_errors=True)


def _carry_over(earlier: Path, target: Path, outdated: Outdated) -> None:
    _merge(earlier, target, set(outdated(earlier, target)))
    # Renamed first: half deleted, it might have lost the manifest that tells our files from the user's.
    shutil.rmtree(earlier.rename(earlier.with_suffix(".partial")))


def _merge(earlier: Path, target: Path, outdated: Collection[Path]) -> None:
    """Move all that is not outdated from `earlier` into `target`, under another name where its own is taken."""
    for entry in list(earlier.iterdir()):
        place, is_folder = target / entry.name, entry.is_dir() and not entry.is_symlink()
        if is_folder and (place.is_dir() or any(file.is_relative_to(entry) for file in outdated)):
            _merge(entry, place, outdated)
        elif is_folder or entry not in outdated:
            target.mkdir(parents=True, exist_ok=True)
            others = (place.with_stem(f"{place.stem}-earlier-{number}") for number in count(1))
            entry.rename(next(name for name in chain([place], others) if not os.path.lexists(name)))


def _sync(file: Path) -> None:
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())
