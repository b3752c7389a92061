"""Between Tracks and a table with one row for each observation."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.motion.samples import SPELL_BREAK_S
from footfall.types import Tracks, offsets_of

BOX = ("left", "top", "right", "bottom")
COLUMNS_FIX = "Give it the columns track_id, time, x and y, with time in seconds"
UNTRACKED = "-1"
LARGEST = 1e12
_BLANKS = ["", "na", "n/a", "nan", "null", "none"]


def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def tracks_from_table(
    table: pl.DataFrame, subject: object, fps: float | None = None, first_line: int | None = None
) -> tuple[Tracks, list[str]]:
    """The tracks, and notes on what was left out. `first_line` lets an error name a line of the file."""
    table = _named_columns(table, subject, fps)
    numeric = table.columns[1:]
    table = pl.DataFrame(
        [clean_ids(table["track_id"]), *(_numbers(table[name], subject, first_line) for name in numeric)]
    )
    table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
    if "frame" in numeric:
        table = table.with_columns(time=pl.col("frame") / fps)
    if "x" not in numeric:
        table = table.with_columns(x=(pl.col("left") + pl.col("right")) / 2, y="bottom")

    complete = table.drop_nulls(["track_id", "time", "x", "y"])
    tracked = complete.filter(pl.col("track_id") != UNTRACKED)
    if len(table) and not len(tracked):
        raise FootfallError(subject, "no row has both a track's id and all its values", COLUMNS_FIX)
    notes = [
        f"{subject}: {count:,} {'row' if count == 1 else 'rows'} {why} left out."
        for count, why in (
            (len(table) - len(complete), "with an empty value"),
            (len(complete) - len(tracked), "with id -1 (untracked)"),
        )
        if count
    ]
    has_boxes = set(BOX) <= set(numeric) and not any(tracked[name].has_nulls() for name in BOX)
    tracks, repeats = _grouped(tracked, has_boxes)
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


def tracks_in_order(table: pl.DataFrame, ids: Sequence[str], sizes: pl.Series, has_boxes: bool) -> Tracks:
    """From a table that is already in order of track and time."""
    time, points, boxes = (
        np.array(table.select(columns).to_numpy(), float, order="C") if columns else None
        for columns in (["time"], ["x", "y"], BOX if has_boxes else ())
    )
    assert time is not None and points is not None
    return Tracks(ids, offsets_of(sizes.to_numpy()), time[:, 0].copy(), points, boxes)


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
    text = column.cast(pl.String)
    spelled = text.drop_nulls().unique()
    clean = spelled.str.strip_chars().str.replace(r"^(-?\d+)[.,]0*$", "$1").str.replace_all(r"\s+", "_")
    clean = clean.set(clean.str.to_lowercase().is_in(_BLANKS), None)
    return text if clean.equals(spelled) else text.replace(spelled, clean)


def _numbers(column: pl.Series, subject: object, first_line: int | None) -> pl.Series:
    if isinstance(column.dtype, pl.Datetime):
        column = column - column.min()
    if isinstance(column.dtype, pl.Duration):
        return column.dt.total_microseconds() / 1e6
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Null)):
        raise FootfallError(subject, f"the {column.name} column holds {column.dtype}, not numbers", COLUMNS_FIX)
    numbers = column.cast(pl.Float64, strict=False)
    wrong = pl.repeat(False, len(column), eager=True)
    if numbers.null_count() > column.null_count():
        text = column.str.strip_chars()
        numbers = text.cast(pl.Float64, strict=False)
        wrong = numbers.is_null() & ~text.str.to_lowercase().is_in(_BLANKS)
    numbers = numbers.fill_nan(None)
    if len(rows := (wrong | (numbers.abs() > LARGEST)).arg_true()):
        where = f"line {rows[0] + first_line}" if first_line else f"row {rows[0]}"
        cause = f"{where} has {str(column[rows[0]])[:40]!r} for {column.name}, which is not a usable number"
        raise FootfallError(subject, cause, "Write plain numbers such as 12.5, with time in seconds")
    return numbers


def _grouped(table: pl.DataFrame, has_boxes: bool) -> tuple[Tracks, int]:
    ids = table["track_id"].unique()
    ids = pl.DataFrame(ids).sort(pl.col("track_id").str.len_bytes(), "track_id")["track_id"]
    table = table.with_columns(track=pl.col("track_id").cast(pl.Enum(ids)).to_physical().cast(pl.Int64))
    step, lag = pl.col("track").diff(), pl.col("time").diff()
    if not table.select(((step > 0) | ((step == 0) & (lag >= 0))).all()).item():
        table = table.sort("track", "time", maintain_order=True)
    kept = table.filter(((step != 0) | (lag != 0)).fill_null(True))
    sizes = pl.Series(np.bincount(kept["track"].to_numpy(), minlength=len(ids)))
    return tracks_in_order(kept, ids.to_list(), sizes, has_boxes), len(table) - len(kept)


def _check_times(tracks: Tracks, repeats: int, subject: object) -> None:
    intervals = np.diff(tracks.time)[np.diff(tracks.owner) == 0]
    if len(intervals) and (usual := float(np.median(intervals))) > SPELL_BREAK_S:
        cause = f"a track's points are usually {usual:g} s apart, so its times do not look like seconds"
        raise FootfallError(subject, cause, "Convert the time column to seconds")
    if repeats > len(tracks.time) and not len(intervals):
        raise FootfallError(subject, "all the points of each track have the same time", COLUMNS_FIX)
