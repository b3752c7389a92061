"""What every output folder shares: a manifest with a format version, and no silent replacing of another run's work."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError, check_format_version
from footfall.storage.atomic_folder import holding, new_contents, recover

_FORMULA = r"('*[=+\-@\t\r])"  # a spreadsheet would run such a cell, so it is written behind an apostrophe
_NUMBER, _ROWS_THAT_GIVE_TYPES = r"-?\d+(?:\.\d+)?", 100
_ADDED_COLUMNS = ("clock_start", "clock_end", "clock_time", "camera", "site", "origin", "id", "found_as", "verdict")


@dataclass(frozen=True)
class FolderLayout:
    """The files and the format version of one kind of output folder."""

    noun: str  # what errors call it
    manifest: str  # the file's name
    version: int
    entries: tuple[str, ...]  # the files and folders that footfall writes beside the manifest
    # The files in its folders that footfall wrote, for a manifest from before they were listed.
    unlisted_files: Callable[[Path, Mapping[str, Any]], Iterable[str]] = lambda folder, manifest: ()

    def check_place(self, folder: Path) -> None:
        """Raise FootfallError unless this kind of folder can be written there now."""
        if folder.exists() and not folder.is_dir():
            raise FootfallError(folder, f"this is a file, and a {self.noun} is a folder", "Choose another name")
        with holding(folder):
            pass

    def is_in(self, folder: Path) -> bool:
        """Return whether a folder has this manifest, once any change that a killed run left half made is undone."""
        if not (folder / self.manifest).is_file():
            recover(folder)
        return (folder / self.manifest).is_file()

    def read_manifest(self, folder: Path) -> dict[str, Any]:
        """Return a folder's manifest. One that is missing, damaged or of a later format is refused."""
        path = folder / self.manifest
        if not self.is_in(folder):
            cause = f"this is not a {self.noun} folder: it has no {self.manifest}"
            raise FootfallError(folder, cause, "Check the path")
        try:
            manifest: dict[str, Any] = json.loads(path.read_bytes())
            check_format_version(folder, manifest["format_version"], self.version)
        except OSError, ValueError, KeyError, TypeError:
            raise FootfallError(path, "it is damaged", f"Make the {self.noun} again, in another folder") from None
        return manifest

    def manifest_if_any(self, folder: Path) -> dict[str, Any]:
        """Return a folder's manifest, or an empty one if it has none that can be read."""
        with suppress(FootfallError):
            return self.read_manifest(folder)
        return {}

    def inner_files(self, folder: Path) -> list[str]:
        """Return the files that footfall wrote in `folder`, other than the entries. All the rest are the user's."""
        manifest = self.manifest_if_any(folder)
        return list(manifest["files"] if "files" in manifest else self.unlisted_files(folder, manifest))

    def outdated(self, earlier: Path, newer: Path) -> list[Path]:
        """Return footfall's files in `earlier`, but for those that the manifest in `newer` takes over."""
        taken_over = {name for name in self.inner_files(newer) if not (newer / name).exists()}
        inner = (name for name in self.inner_files(earlier) if name not in taken_over)
        return [earlier / name for name in (self.manifest, *self.entries, *inner)]


@dataclass(frozen=True)
class Destination:
    """The folder that a run will write.

    It is checked when it is made, so that a refusal comes before the work, and again just before it is written.
    """

    folder: Path
    layout: FolderLayout
    request: Mapping[str, Any]  # everything that decides the output
    overwrite: bool
    extras: tuple[str, ...] = ()  # entries that only some runs make, under names that a user may have taken

    def __post_init__(self) -> None:
        self.layout.check_place(self.folder)
        self._check_contents()

    @contextmanager
    def writing(self, manifest: Mapping[str, Any]) -> Iterator[Path]:
        """Yield an empty folder to fill, whose files and manifest then replace the earlier ones in the destination.

        The manifest is read once the folder is filled. Its `files`, if it has any, are the earlier ones that stay.
        """
        with new_contents(self.folder, self.layout.manifest, self.layout.outdated) as stage:
            self._check_contents()
            earlier = self.layout.manifest_if_any(self.folder)
            made, same = earlier.get("extras", []), earlier.get("request") == json.loads(json.dumps(self.request))
            own = self.layout.inner_files(self.folder)
            kept = [name for name in own if same and name.split("/")[0] in set(made) - set(self.extras)]
            yield stage
            kept += manifest.get("files", [])
            names = (file.relative_to(stage).as_posix() for file in stage.rglob("*") if file.is_file())
            written = [name for name in names if name not in self.layout.entries]
            # A folder that stays for the user's own files in it is still one that footfall made.
            dropped = {self.folder / name for name in set(own) - set(kept)}
            staying = [name for name in made if set((self.folder / name).glob("*")) - dropped]
            whole = {"format_version": self.layout.version, "request": self.request, **manifest}
            whole |= {"extras": extras} if (extras := sorted({*staying, *self.extras})) else {}
            whole |= {"files": files} if (files := sorted([*kept, *written])) or extras else {}
            (stage / self.layout.manifest).write_text(json.dumps(whole, indent=1), encoding="utf-8")

    def _check_contents(self) -> None:
        """Refuse to replace the user's files, or without `overwrite` the output of a different run."""
        folder, layout = self.folder, self.layout
        for name in self.extras:
            if (folder / name).exists() and name not in layout.manifest_if_any(folder).get("extras", []):
                cause = f"it already holds {name}, which footfall did not make"
                raise FootfallError(folder, cause, "Choose another folder")
        at_risk = [name for name in (layout.manifest, *layout.entries) if (folder / name).exists()]
        if "history" in layout.manifest_if_any(folder):
            if "project" in self.request:
                return
            cause = "it holds a project's history, whose footage may be gone"
            raise FootfallError(folder, cause, "Add to it with --config, or choose another folder")
        if self.overwrite or not at_risk:
            return
        if at_risk[0] != layout.manifest:
            raise FootfallError(folder, f"it already holds {at_risk[0]}", "Choose another folder, or add --overwrite")
        manifest, asked = layout.read_manifest(folder), json.loads(json.dumps(self.request))
        earlier = manifest.get("request", {})
        # A run that could not read some inputs may be finished once they are mended or gone.
        if manifest.get("failures") and all(one in asked["inputs"] for one in manifest["read"]):
            earlier["inputs"] = asked["inputs"]
        if changed := [key for key in asked if earlier.get(key) != asked[key]]:
            cause = f"it holds the {layout.noun} of a different run (not the same {' or '.join(changed)})"
            fix = f"Choose another folder, or add --overwrite to replace that {layout.noun}"
            raise FootfallError(folder, cause, fix)


def digest_of_settings(*settings: Any) -> str:
    """Return 16 hex digits that change when any of these values does."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_stamp(path: Path, inode: bool = False) -> list[int] | None:
    """Return the size and time of a file, or of a folder and its files, or None if it cannot be read.

    They show that it has not been edited. Its `inode` also shows that it has not been replaced within one tick of the
    clock, but changes when it is copied, so it is not for a stamp that is stored.
    """
    try:
        states = [one.stat() for one in (path, *(path.iterdir() if path.is_dir() else ()))]
    except OSError:
        return None
    stamp = [sum(one.st_size for one in states), max(one.st_mtime_ns for one in states)]
    return [*stamp, states[0].st_ino] if inode else stamp


def spreadsheet_safe(table: pl.DataFrame) -> pl.DataFrame:
    """Return the table with an apostrophe before each text that a spreadsheet would run as a formula."""
    quoted = pl.col(pl.String).str.replace(f"^{_FORMULA}", "'$1")
    return table.with_columns(quoted).rename(_quoted)


def text_columns(table: pl.DataFrame) -> list[str]:
    """Return the columns of text that hold something other than whole numbers."""
    marks = table.select((~pl.col(pl.String).str.contains(r"^-?\d{1,18}$")).any())
    return [column.name for column in marks if column.item()]


def plainly_text(table: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    """Return the table with a space after the first value of each of these columns, if it begins with only numbers.

    polars takes a CSV column's type from its first rows, quoted or not, and would fail at a later "12 15".
    """
    for name in names:
        opening = table[name].head(_ROWS_THAT_GIVE_TYPES)
        if opening.count() and opening.str.contains(f"^{_NUMBER}$").all():
            row = opening.is_not_null().arg_true()[0]
            table = table.with_columns(table[name].clone().scatter(row, f"{opening[row]} "))
    return table


def as_csv_table(table: pl.DataFrame) -> pl.DataFrame:
    """Return the table as it is written to CSV, so that a spreadsheet and a plain `read_csv` both take it."""
    return spreadsheet_safe(plainly_text(table, text_columns(table)))


def read_table(path: Path, columns: pl.Schema) -> pl.DataFrame:
    """Read a CSV file that went through `as_csv_table`. A column that an earlier format lacked is empty."""
    names = {_quoted(name): name for name in columns}
    table = pl.read_csv(path, infer_schema=False, glob=False)
    table = table.with_columns(pl.lit(None, pl.String).alias(key) for key in _ADDED_COLUMNS if key not in table)
    return table[list(names)].rename(names).select(_typed(name, kind) for name, kind in columns.items())


def _typed(name: str, kind: pl.DataType) -> pl.Expr:
    column = pl.selectors.by_name(name)
    if kind == pl.String:
        return column.str.replace(f"^'{_FORMULA}", "$1").str.replace(f"^({_NUMBER}) $", "$1")
    return column == "true" if kind == pl.Boolean else column.cast(kind)


def _quoted(name: str) -> str:
    return re.sub(f"^{_FORMULA}", r"'\1", name)
