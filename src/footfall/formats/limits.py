"""The most that a track or label file may hold. docs/formats.md states each of these."""

from footfall.errors import FootfallError

MAX_BYTES = 4 << 30
MAX_MARKUP_BYTES = 1 << 30  # of JSON or XML, and of what a workbook unpacks to
MAX_ROWS = 100_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 1_000_000_000
MAX_SHEET_CELLS = 20_000_000  # in the rectangle round a sheet's values, all of which its reader allocates
MAX_DEPTH = 64
MAX_EXPANSION, EXPANSION_FREE_BYTES = 300, 16 << 20
MAX_SIDE = 65_535  # of a picture that a track file or --size describes


def check_bytes(subject: object, size: int, most: int, what: str) -> None:
    """Raise if `size` is over `most` bytes. `what` names the kind of file in the message."""
    if size > most:
        raise FootfallError(subject, f"{what} may hold at most {most >> 30} GB", "Split it by day")


def check_shape(subject: object, rows: int, columns: int) -> None:
    """Raise if a table has too many rows, columns or cells."""
    if columns > MAX_COLUMNS:
        raise FootfallError(subject, f"a table may have at most {MAX_COLUMNS:,} columns", "Remove the unused ones")
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        cause = f"a table may have at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        raise FootfallError(subject, f"{cause}, and this has about {rows:,} rows", "Split it by day")


def too_deep(subject: object) -> FootfallError:
    """Return the error for JSON or XML that is nested too deeply."""
    return FootfallError(subject, f"it is nested more than {MAX_DEPTH} levels deep", "Check that it is the right file")
