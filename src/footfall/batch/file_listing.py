"""One camera's files, against those that its history has had before."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from footfall.batch.sources import Source, find_sources
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.storage.history import CameraState
from footfall.storage.runs import file_stamp


class FileListing:
    """The files below some `roots`. Each is named by `prefix` and its path within them."""

    def __init__(self, roots: Sequence[Path], prefix: str, state: CameraState) -> None:
        self._roots = [Path(os.path.abspath(root)) for root in roots]  # noqa: PTH100, as links stay as they are
        self._top = os.path.commonpath([root.parent if root.is_file() else root for root in self._roots])
        self._prefix, self._known = prefix, state.files
        self._stamps: dict[str, list[int]] = {}
        self._found: dict[str, Source] = {}

    def new_sources(self, hints: Hints, again: Collection[str]) -> tuple[list[Source], list[FootfallError]]:
        """Return the sources that are new or have changed, and those to be read `again`.

        A known file that has only been touched or moved is not among them.
        """

        def is_known(path: Path) -> bool:
            name = self._name_of(path)
            return self._is_unchanged(name, path) and name not in again

        found, errors = find_sources([root for root in self._roots if root.exists()], hints, is_known)
        contents = {(PurePosixPath(name).name, digest) for name, (_, _, digest) in self._known.items() if found}
        sources = []
        for source in found:
            name = self._name_of(source.path) if source.path else self._prefix + source.name
            self._found[name] = source
            if source.digest and name not in again and (PurePosixPath(name).name, source.digest) in contents:
                self.remember([name])
            else:
                sources.append(replace(source, name=name))
        return sources, errors

    def has(self, name: str) -> bool:
        """Return whether a known file is still there, as it was."""
        return self._is_unchanged(name, self._path_of(name))

    def known_paths(self) -> list[Path]:
        return list(map(self._path_of, self._known))

    def remember(self, names: Sequence[str]) -> None:
        """Note new sources as known."""
        for name in names:
            source = self._found[name]
            for file in (name, *map(self._name_of, source.copies)):
                size, time = self._stamps.get(file, (0, 0))
                self._known[file] = size, time, source.digest

    def _name_of(self, path: Path) -> str:
        within = str(path).removeprefix(self._top).strip(os.sep).replace(os.sep, "/") or path.name
        return self._prefix + within.encode(errors="replace").decode()

    def _path_of(self, name: str) -> Path:
        return Path(self._top, name.removeprefix(self._prefix))

    def _is_unchanged(self, name: str, path: Path) -> bool:
        """A file's size and time are taken before it is read, so that what is added meanwhile is seen next time."""
        if (stamp := file_stamp(path)) is None:
            return False
        self._stamps[name] = stamp
        return list(self._known.get(name, ()))[:2] == stamp
