"""What every reader returns: rows as the source has them, and what it says about them."""

from dataclasses import dataclass

import polars as pl

from footfall.errors import FootfallError


@dataclass(frozen=True)
class RawTable:
    table: pl.DataFrame
    subject: object  # what a message calls it
    first_line: int | None = None  # of the file, where its rows are lines
    named: bool = True  # or else its columns have only places
    preamble: str = ""  # what stands above the header
    decimal_mark: str | None = None  # to go by where the numbers themselves leave it open
    fps: float | None = None
    first_frame: int = 0  # the number of the frame at time 0
    frames: tuple[float, float] | None = None  # that it covers, counted from 0 and half-open
    size: tuple[int, int] | None = None
    people: tuple[str, ...] = ()  # its classes of person, where the format fixes them
    notes: tuple[str, ...] = ()

    def where(self, row: int) -> str:
        return f"line {row + self.first_line}" if self.first_line else f"row {row}"

    def bad_value(self, column: pl.Series, row: int, fault: str, fix: str) -> FootfallError:
        cause = f"{self.where(row)} has {str(column[row])[:40]!r} for {column.name}, which {fault}"
        return FootfallError(self.subject, cause, fix)


def rows_left_out(subject: object, count: int, why: str) -> list[str]:
    return [f"{subject}: {count:,} {'row' if count == 1 else 'rows'} {why} left out."] * bool(count)
