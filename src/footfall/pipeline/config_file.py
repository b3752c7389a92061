"""Read a project file's TOML, and say where in it a mistake is."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError

FIX = "Correct it; docs/projects.md describes the settings"
Place = tuple[str | int, ...]
"""Of a setting: its key, as ("timezone",), or its table's too, as ("cameras", 0, "scene")."""
_PATHS, _LISTS_OF_PATHS = ("out", "scene", "certificate", "sales"), ("model", "recordings")


@dataclass(frozen=True)
class ConfigFile:
    """A project file. With no `path`, the settings are only the arguments of `watch`."""

    path: Path | None = None
    text: str = ""

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None) -> ConfigFile:
        try:
            return cls() if path is None else cls(Path(path), Path(path).read_text("utf-8-sig"))
        except OSError as error:
            raise FootfallError(path, f"it cannot be opened ({error.strerror})", "Check the path") from None
        except UnicodeError:
            raise FootfallError(path, "it is not UTF-8 text", "Save it as UTF-8") from None

    def settings(self, unused: Collection[str]) -> dict[str, Any]:
        """Return the settings, with variables filled in and paths from the file's own folder. The `unused` are ""."""
        try:
            settings = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:  # its message may quote a password
            on_windows = "\\" in self.text.split("\n")[error.lineno - 1]
            fix = "Put a path with backslashes in 'single quotes'" if on_windows else FIX
            cause = f"it is not valid TOML (at line {error.lineno}, column {error.colno})"
            raise FootfallError(self.path, cause, fix) from None
        return self._prepared(settings, (), unused)

    def mistake(self, place: Place, cause: str, fix: str = FIX) -> FootfallError:
        """Return the error for a bad setting, which names it and its line."""
        words = [str(part + 1) if isinstance(part, int) else part for part in place]
        if len(place) > 1 and isinstance(place[1], int):
            words[0] = words[0].removesuffix("s")
        line = self._line_of(place)
        return FootfallError(
            f"{self.path}, line {line}" if line else self.path or "watch", f"{' '.join(words)}: {cause}", fix
        )

    @contextmanager
    def checking(self, *place: str | int) -> Iterator[None]:
        """Give the place of a setting to any error that using it raises."""
        try:
            yield
        except FootfallError as error:
            subject, cause, fix = error.args
            if not self._line_of(place):
                raise
            raise self.mistake(place, cause if subject == place[-1] else f"{subject}: {cause}", fix) from None

    def _line_of(self, place: Place) -> int | None:
        """Return the line that sets a key in its table or else for the whole project, or else the table's own."""
        lines, counts = dict[Place, int](), dict[str, int]()
        table: Place = ()
        for number, line in enumerate(self.text.split("\n"), 1):
            if header := re.match(r"\s*(\[+)\s*([\w.]+)", line):
                counts[header[2]] = counts.get(header[2], -1) + 1
                table = (header[2], counts[header[2]]) if header[1] == "[[" else (header[2],)
                lines[table] = number
            elif key := re.match(r"""\s*["']?([\w-]+)["']?\s*=""", line):
                lines[*table, key[1]] = number
        return next((lines[one] for one in (place[:3], place[2:3], place[:2], place[:1]) if one in lines), None)

    def _prepared(self, value: Any, place: Place, unused: Collection[str]) -> Any:
        if isinstance(value, dict):
            return {
                key: "" if key in unused else self._prepared(one, (*place, key), unused) for key, one in value.items()
            }
        key = place[-2] if isinstance(place[-1], int) else place[-1]
        if isinstance(value, list) and key not in _PATHS:
            return [self._prepared(one, (*place, number), unused) for number, one in enumerate(value)]
        if isinstance(value, str):
            value = re.sub(r"\$\{(\w+)\}", lambda found: self._variable(found[1], place), value)
        folder = self.path.parent if self.path else Path()
        if key in _PATHS or key in _LISTS_OF_PATHS:
            if not isinstance(value, str) or not value:
                raise self.mistake(place, "it must be a path in quotes")
            return folder / os.path.expanduser(value)  # noqa: PTH111, as it never raises
        names_a_file = key in ("detector", "url") and isinstance(value, str) and not value.isdecimal()
        return str(folder / value) if names_a_file and os.path.exists(folder / value) else value  # noqa: PTH110

    def _variable(self, name: str, place: Place) -> str:
        """Return an environment variable, by which the file need hold no password."""
        if name not in os.environ:
            raise self.mistake(place, f"the variable {name} is not set", "Set it in the environment")
        return os.environ[name]
