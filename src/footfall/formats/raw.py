"""What every reader is given, a `TableFile`, and what it returns, a `RawTable`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError, is_address
from footfall.formats.hints import Hints
from footfall.formats.names import Column, Vocabulary, listed, parse_name
from footfall.types import Bools


@dataclass(frozen=True)
class TableFile:
    """A file or folder to read, with the columns that are wanted from it."""

    path: Path
    subject: str  # what a message calls it
    vocabulary: Vocabulary
    hints: Hints

    def match(self, names: Sequence[str]) -> dict[str, Column]:
        """Return the column for each role that one of `names` fills."""
        return self.vocabulary.match(names, self.hints.columns)

    def has_columns(self, names: Sequence[str]) -> bool:
        """Return whether `names` fill every role that is required."""
        return not self.vocabulary.missing(self.match(names))


@dataclass(frozen=True)
class RawTable:
    """Rows as a source has them, and what the source says about them.

    After `with_roles`, `raw["x"]` is the column that has the role "x", whatever the source calls it.
    """

    table: pl.DataFrame
    subject: object  # what a message calls it
    first_line: int | None = None  # the line number of row 0, where rows are lines of a file
    named: bool = True  # False if there was no header
    preamble: str = ""  # the text above the header
    decimal_mark: str | None = None  # to go by where the numbers themselves leave it open
    fps: float | None = None
    first_frame: int = 0  # the number of the frame at time 0
    frames: tuple[float, float] | None = None  # the range that it covers, counted from 0 and half-open
    size: tuple[int, int] | None = None  # the picture's width and height
    people: tuple[str, ...] = ()  # its classes of person, where the format fixes them
    notes: tuple[str, ...] = ()  # for the user
    path: Path | None = None  # for formats that keep more in the files beside it
    roles: Mapping[str, Column] = field(default_factory=dict)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pl.Series:
        return self.table[self.roles[role].name]

    def with_roles(self, vocabulary: Vocabulary, given: Mapping[str, str]) -> RawTable:
        """Match the columns to roles, and raise if a required one is absent, repeated or of an unusable type.

        `given` maps roles to the column names that the user has stated.
        """
        names, types = self.table.columns, self.table.schema
        matched = vocabulary.match(names, given)
        if absent := vocabulary.missing(matched):
            raise FootfallError(self.subject, f"it has no {absent} column, only {listed(names)}", vocabulary.fix)
        roles = {role: column for role, column in matched.items() if _suits(types[column.name], role)}
        if vocabulary.missing(roles):
            name = next(column.name for role, column in matched.items() if role not in roles)
            raise FootfallError(self.subject, f"the {name} column holds {types[name]}", "Give it plain numbers or text")
        for role, column in roles.items():
            required = vocabulary.missing(roles.keys() - {role}) and given.get(role) != column.name
            if required and sum(column.is_like(parse_name(name)) for name in names) > 1:
                raise FootfallError(self.subject, f"it has more than one {role} column", "Remove or rename all but one")
        return replace(self, roles=roles)

    def where(self, row: int) -> str:
        """Return how a message names a row."""
        return f"line {row + self.first_line}" if self.first_line else f"row {row}"

    def refuse_cells(self, column: pl.Series, bad: pl.Series | Bools, fault: str, fix: str) -> None:
        """Raise for the first cell of `column` that `bad` marks, if any, with its line and its value."""
        if len(rows := pl.Series(bad).arg_true()):
            cause = f"{self.where(rows[0])} has {str(column[rows[0]])[:40]!r} for {column.name}, which {fault}"
            raise FootfallError(self.subject, cause, fix)


def _suits(dtype: pl.DataType, role: str) -> bool:
    if dtype == pl.Duration:
        return role in ("time", "start", "end")
    return dtype not in (pl.Binary, pl.Object) and (role == "box" or not dtype.is_nested())


def read_text(path: Path, characters: int = -1) -> str:
    """Return a file's text, or its first `characters`, with every line end as a newline."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(characters)


def rows_left_out(subject: object, count: int, why: str) -> list[str]:
    """Return a note that `count` rows were dropped, or no note if none were."""
    return [f"{subject}: {count:,} {'row' if count == 1 else 'rows'} {why} left out."] if count else []


def check_file(path: Path) -> None:
    """Raise unless `path` is a file that can be opened and is not empty."""
    if is_address(path):
        fix = "Download the recording, or count a live camera with `footfall watch`"
        raise FootfallError(path, "this is a network address, and not a file", fix)
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise FootfallError(path, "the file is empty", "Copy or export it again")
    except OSError as error:
        raise FootfallError(path, f"it cannot be opened ({error.strerror})", "Check the path") from None
