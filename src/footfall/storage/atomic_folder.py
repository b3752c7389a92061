"""Replace footfall's files in a folder, all of them or none, and touch nothing outside that folder.

The folder itself is never renamed, as it may be a mount point or the current folder. New files are written in a hidden
folder inside it. The renames that put them in place are first listed in a journal. The earlier manifest goes out first
and the new one comes in last, so a folder that has a manifest is whole. Short of that last rename, all are undone.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from footfall.errors import FootfallError
from footfall.storage.atomic import new_file, sync, writing_to

UNFINISHED = ".footfall-unfinished"  # holds the lock, and all that a run has not yet put in place
_LOCK, _CHANGE = f"{UNFINISHED}/lock", f"{UNFINISHED}/change"
_NEW, _EARLIER, _JOURNAL = f"{_CHANGE}/new", f"{_CHANGE}/earlier", f"{_CHANGE}/journal.json"
READER_WAITS_S = 10.0  # for another process to finish its renames

Move = tuple[Path, Path]  # from, to
_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


class FolderBusyError(FootfallError):
    """Another run has the folder's lock."""


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Lock a folder against other runs, and repair what a killed run left in it. The folder is made if need be.

    The lock is the operating system's, so it ends with the process however that ends.
    """
    from filelock import FileLock, Timeout

    target = folder.resolve()
    with ExitStack() as leaving:
        with writing_to(folder):
            if not target.exists():
                leaving.callback(_remove_if_empty, target)
            (target / UNFINISHED).mkdir(parents=True, exist_ok=True)
            leaving.callback(_remove_if_empty, target / UNFINISHED)
            try:
                leaving.enter_context(FileLock(target / _LOCK, blocking=False))
            except Timeout:
                fix = "Wait for that, or choose another folder"
                raise FolderBusyError(folder, "another run is writing to it", fix) from None
            leaving.callback(_remove_lock, target / _LOCK)
            leaving.callback(_held.reset, _held.set(_held.get() | {target}))
            _settle(target)
        yield


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Do as `lock_folder`, unless the caller already has that lock."""
    with ExitStack() as held:
        if folder.resolve() not in _held.get():
            held.enter_context(lock_folder(folder))
        yield


@contextmanager
def new_contents(folder: Path, manifest: str, outdated: Callable[[Path, Path], Collection[Path]]) -> Iterator[Path]:
    """Yield an empty folder, whose files then take their places in `folder`.

    Args:
        folder: Where they go. A file there that is in the way, and is not outdated, gets another name.
        manifest: The name of the file that marks the folder as whole. It must be among the new files.
        outdated: Given the folder and the one that was filled, returns the files of the first to delete.
    """
    target = folder.resolve()
    with holding(folder), writing_to(folder):
        try:
            (stage := target / _NEW).mkdir(parents=True)
            (target / _EARLIER).mkdir()
            yield stage
            for file in filter(Path.is_file, stage.rglob("*")):
                sync(file)
            moves = _plan(target, manifest, set(outdated(target, stage)))
            with new_file(target / _JOURNAL) as journal:
                journal.write_text(json.dumps([[one.relative_to(target).parts for one in move] for move in moves]))
            for source, place in moves:
                source.rename(place)
        finally:
            _settle(target)


def recover(folder: Path) -> None:
    """Make a folder fit to read: wait for a run that is renaming its files, or undo the renames of a killed one."""
    deadline = time.monotonic() + READER_WAITS_S
    while os.path.exists(folder / _JOURNAL):  # noqa: PTH110, as it may not be a folder that we can open
        try:
            with lock_folder(folder):
                return
        except FolderBusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        except FootfallError as error:
            cause = f"a run was stopped while it replaced the files here, and {error.args[1]}"
            raise FootfallError(folder, cause, "Open it once as a user who can write to it") from None


def is_unused(folder: Path) -> bool:
    """Return whether there is no such folder, or one with nothing but the unfinished work of a run."""
    return not folder.exists() or (folder.is_dir() and [entry.name for entry in folder.iterdir()] == [UNFINISHED])


def _plan(target: Path, manifest: str, outdated: set[Path]) -> list[Move]:
    """Return the renames that take out what is outdated and bring in what is new, in order."""
    parents = {parent for file in outdated for parent in file.parents}
    leaving = sorted(_outdated_within(target, outdated, parents), key=lambda file: file != target / manifest)
    moves = [(file, target / _EARLIER / f"{number}-{file.name[-100:]}") for number, file in enumerate(leaving)]
    arriving = _arrivals(target / _NEW, target, set(leaving))
    return moves + sorted(arriving, key=lambda move: move[1] == target / manifest)


def _outdated_within(folder: Path, outdated: set[Path], parents: set[Path]) -> Iterator[Path]:
    """Yield the outdated files that are there. No link is followed, whatever a manifest lists."""
    for entry in folder.iterdir():
        if entry in parents and _is_folder(entry):
            yield from _outdated_within(entry, outdated, parents)
        elif entry in outdated and not _is_folder(entry):
            yield entry


def _arrivals(stage: Path, folder: Path, leaving: set[Path]) -> Iterator[Move]:
    """Yield the renames that merge `stage` into `folder`, once the files that are `leaving` have gone."""
    for entry in stage.iterdir():
        place = folder / entry.name
        if _is_folder(entry) and _is_folder(place):
            yield from _arrivals(entry, place, leaving)
            continue
        if os.path.lexists(place) and place not in leaving:
            names = (f"{place.stem}-earlier-{number}{place.suffix}" for number in count(1))
            free = (name for name in names if not os.path.lexists(folder / name) and not (stage / name).exists())
            yield place, folder / next(free)
        yield entry, place


def _settle(target: Path) -> None:
    """End a change, however far it got: undo it unless its last rename was made, and delete what is left over."""
    if (target / _JOURNAL).exists():
        moves = _read_journal(target)
        if os.path.lexists(moves[-1][0]):
            for source, place in reversed(moves):
                if os.path.lexists(place) and not os.path.lexists(source):
                    place.rename(source)
        else:
            emptied = {folder for source, _ in moves for folder in source.parents if target in folder.parents}
            for folder in sorted(emptied, reverse=True):
                _remove_if_empty(folder)
        (target / _JOURNAL).unlink()
    shutil.rmtree(target / _CHANGE, ignore_errors=True)


def _read_journal(target: Path) -> Sequence[Move]:
    """Return the journal's renames. The folder may have come from someone else, so each must stay within it."""
    with suppress(ValueError, TypeError):
        listed = json.loads((target / _JOURNAL).read_bytes())
        moves = [(target.joinpath(*source), target.joinpath(*place)) for source, place in listed]
        if moves and all(one.parent.resolve().is_relative_to(target) for move in moves for one in move):
            return moves
    fix = f"Restore the folder from a backup, or delete {UNFINISHED} in it and make its contents again"
    raise FootfallError(target / _JOURNAL, "it is damaged", fix)


def _is_folder(path: Path) -> bool:
    return path.is_dir(follow_symlinks=False)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_lock(file: Path) -> None:
    with suppress(OSError):  # Windows keeps an open file
        file.unlink()
