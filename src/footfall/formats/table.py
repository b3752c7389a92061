"""Between Tracks and a table with one row for each observation."""

import re
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.motion.samples import SPELL_BREAK_S
from footfall.types import Bools, Floats, Ints, Tracks, offsets_of

BOX = ("left", "top", "right", "bottom")
COLUMNS_FIX = "Give it the columns track_id, time, x and y, with time in seconds"
BLANK, UNTRACKED = -2, -1  # in place of a track's number
TIMES_CHECKED = 5000
LARGEST = 1e12
_BLANKS = ["", "na", "n/a", "nan", "null", "none"]


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def tracks_from_table(
    table: pl.DataFrame, subject: object, fps: float | None = None, first_line: int | None = None
) -> tuple[Tracks, list[str]]:
    """The tracks, and notes on what was left out. `first_line` lets an error name a line of the file."""
    table = _named_columns(table, subject, fps)
    ids, track = _numbered(table["track_id"])
    values = {name: numbers_of(table[name], subject, first_line) for name in table.columns[1:]}
    time = values["frame"] / fps if fps and "frame" in values else values["time"]
    x, y = (values["x"], values["y"]) if "x" in values else ((values["left"] + values["right"]) / 2, values["bottom"])
    columns = [track, time, x, y, *(values[side] for side in BOX if side in values)]

    notes = []
    if not all(column.min(initial=0) > -np.inf for column in (time, x, y)) or track.min(initial=0) < 0:  # NaN fails
        gaps = [track == BLANK, np.isnan(time), np.isnan(x), np.isnan(y)]
        incomplete, empty = np.any(gaps, axis=0), np.all(gaps, axis=0)
        dropped = incomplete | (track == UNTRACKED)
        if dropped.all() and not empty.all():
            raise FootfallError(subject, "no row has both a track's id and all its values", COLUMNS_FIX)
        for rows, why in (
            (incomplete & ~empty, "with an empty value"),
            (dropped & ~incomplete, "with id -1 (untracked)"),
        ):
            if count := np.count_nonzero(rows):
                notes.append(f"{subject}: {count:,} {'row' if count == 1 else 'rows'} {why} left out.")
        columns = [column[~dropped] for column in columns]
    tracks, repeats = _grouped(ids, columns)
    _check_times(tracks, repeats, subject)
    if repeats:
        notes.append(f"{subject}: {repeats:,} rows that repeat a track's time were left out.")
    return tracks, notes


def tracks_as_table(tracks: Tracks, id_column: str = "track_id") -> pl.DataFrame:
    boxes = {} if tracks.boxes is None else dict(zip(BOX, tracks.boxes.T, strict=True))
    ids = pl.Series(tracks.ids, dtype=pl.String).gather(tracks.owner)
    return pl.DataFrame(
        {id_column: ids, "time": tracks.time, "x": tracks.points[:, 0], "y": tracks.points[:, 1], **boxes}
    )


def _named_columns(table: pl.DataFrame, subject: object, fps: float | None) -> pl.DataFrame:
    keys = [column_key(name).split("_duplicated_")[0] for name in table.columns]
    clock = "frame" if "frame" in keys and (fps or "time" not in keys) else "time"
    box = list(BOX) if set(BOX) <= set(keys) else []
    wanted = ["track_id", clock, *(["x", "y"] if not box or {"x", "y"} <= set(keys) else []), *box]
    if absent := [key for key in wanted if key not in keys]:
        cause = f"it has no {' or '.join(absent)} column, only {', '.join(table.columns[:12]) or 'nothing'}"
        raise FootfallError(subject, cause, COLUMNS_FIX)
    if doubled := [key for key in wanted if keys.count(key) > 1]:
        raise FootfallError(subject, f"it has more than one {doubled[0]} column", "Remove or rename all but one")
    if clock == "frame" and not fps:
        raise FootfallError(subject, "it has frame numbers but no times", "Give the frame rate with --fps")
    return pl.DataFrame([table[table.columns[keys.index(key)]].alias(key) for key in wanted])


def clean_ids(column: pl.Series) -> pl.Series:
    """As text without spaces, which separate ids in the results. 7.0 is 7, as a gap makes pandas write it so."""
    clean = column.cast(pl.String).str.strip_chars().str.replace(r"^(-?\d+)[.,]0*$", "$1").str.replace_all(r"\s+", "_")
    return clean.set(clean.str.to_lowercase().is_in(_BLANKS), None)


def _numbered(column: pl.Series) -> tuple[list[str], Ints]:
    """The ids in natural order, and each row's place among them. Only the distinct ids are handled as text."""
    lengths, values = column.rle().struct.unnest()
    distinct = values.unique()
    clean = clean_ids(distinct).to_list()
    ids = sorted(sorted(set(clean) - {None, "-1"}), key=len)
    numbers = {name: number for number, name in enumerate(ids)} | {None: BLANK, "-1": UNTRACKED}
    if not ids:
        return ids, np.full(len(column), UNTRACKED if "-1" in clean else BLANK)
    runs = values.replace_strict(distinct, [numbers[name] for name in clean], return_dtype=pl.Int32)
    return ids, np.repeat(runs.to_numpy(), lengths.to_numpy())


def numbers_of(column: pl.Series, subject: object, first_line: int | None) -> Floats:
    if isinstance(column.dtype, pl.Datetime):
        column = column - column.min()
    if isinstance(column.dtype, pl.Duration):
        return column.dt.total_microseconds().to_numpy() / 1e6
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Null)):
        raise FootfallError(subject, f"the {column.name} column holds {column.dtype}, not numbers", COLUMNS_FIX)
    numbers = column.cast(pl.Float64, strict=False)
    wrong = np.zeros(len(column), bool)
    if numbers.null_count() > column.null_count():
        text = column.str.strip_chars()
        numbers = text.cast(pl.Float64, strict=False)
        wrong = (numbers.is_null() & ~text.str.to_lowercase().is_in(_BLANKS)).fill_null(False).to_numpy()
    values = numbers.to_numpy()
    if wrong.any() or not -LARGEST <= values.min(initial=0) <= values.max(initial=0) <= LARGEST:
        wrong = wrong | (np.abs(values) > LARGEST)
    if rows := np.flatnonzero(wrong)[:1].tolist():
        where = f"line {rows[0] + first_line}" if first_line else f"row {rows[0]}"
        cause = f"{where} has {str(column[rows[0]])[:40]!r} for {column.name}, which is not a usable number"
        raise FootfallError(subject, cause, "Write plain numbers such as 12.5, with time in seconds")
    return values


def _grouped(ids: list[str], columns: list[Any]) -> tuple[Tracks, int]:
    """From columns of track, time, x, y and perhaps a box. Also the number of rows that repeated a time."""

    def steps(column: Floats) -> tuple[Bools, Bools]:
        return column[1:] < column[:-1], column[1:] == column[:-1]

    (track_back, same_track), (time_back, same_time) = steps(columns[0]), steps(columns[1])
    if track_back.any() or (same_track & time_back).any():
        keys = pl.DataFrame({"track": columns[0], "time": columns[1]}).with_row_index()
        order = keys.sort("track", "time", maintain_order=True)["index"].to_numpy()
        columns = [column[order] for column in columns]
        same_track, same_time = steps(columns[0])[1], steps(columns[1])[1]
    if repeats := int(np.count_nonzero(again := same_track & same_time)):
        columns = [column[np.append(True, ~again)] for column in columns]
    track, time, x, y, *box = columns
    sizes = np.diff(np.searchsorted(track, np.arange(len(ids) + 1, dtype=track.dtype)))
    boxes = np.column_stack(box) if box and not np.isnan(box).any() else None
    present = [name for name, size in zip(ids, sizes.tolist(), strict=True) if size]
    return Tracks(present, offsets_of(sizes[sizes > 0]), np.array(time), np.stack([x, y], axis=1), boxes), repeats


def _check_times(tracks: Tracks, repeats: int, subject: object) -> None:
    rows = np.arange(1, len(tracks.time), len(tracks.time) // TIMES_CHECKED + 1)
    rows = rows[tracks.offsets[np.searchsorted(tracks.offsets, rows)] != rows]
    intervals = tracks.time[rows] - tracks.time[rows - 1]
    if len(intervals) and (usual := float(np.median(intervals))) > SPELL_BREAK_S:
        cause = f"a track's points are usually {usual:g} s apart, so its times do not look like seconds"
        raise FootfallError(subject, cause, "Convert the time column to seconds")
    if repeats > len(tracks.time) and not len(intervals):
        raise FootfallError(subject, "all the points of each track have the same time", COLUMNS_FIX)
