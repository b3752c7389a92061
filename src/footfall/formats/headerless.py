"""Tracks whose columns are known by their order: PeTrack, VATIC, and rows of id, time, x and y."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import BOX, parse_name
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable, rows_left_out

SAMPLE_ROWS = 50_000
_FIX = "Name them in order, as in --columns frame,track_id,x,y"
_VATIC = ("track_id", *BOX, "frame", "lost", "occluded", "generated")  # and then the class
_NUMBER = r"(\d+(?:[.,]\d+)?)"
# The plainest statement first, as a title may also mention a rate.
_RATES = (
    rf"frame[ _]?rate\W{{0,4}}{_NUMBER}",
    rf"fps[ \t]*[:=]\W{{0,3}}{_NUMBER}",
    rf"{_NUMBER} ?fps",
    rf"fps\W{{0,4}}{_NUMBER}",
)
_FILE_NAME = re.compile(r"(?<=project:).*|(?<=file:).*|(?<![^\s,;=:])[^\s,;=:]+\.[a-z][a-z\d]{1,4}\b", re.IGNORECASE)
_PETRACK = re.compile(r"^#.*(petrack|\bid\s+fr(ame)?\s+x)", re.IGNORECASE | re.MULTILINE)
_UNITS = (r"\bx ?[/\[(] ?(c?m)\b", r"(?:\bin |\[)(c?m)\b")  # that of x itself, before that of a height


def with_stated_fps(raw: RawTable) -> RawTable:
    """Return the table with the frame rate that the lines above it state, if they do."""
    rate = _stated(_RATES, raw.preamble)
    return replace(raw, fps=float(rate.replace(",", "."))) if rate else raw


def _stated(patterns: Sequence[str], preamble: str) -> str | None:
    """Return what the first pattern that fits captures, outside the names of files."""
    text = _FILE_NAME.sub("", preamble)
    return next((found[1].lower() for pattern in patterns if (found := re.search(pattern, text, re.IGNORECASE))), None)


def from_petrack(raw: RawTable) -> RawTable | None:
    """Read PeTrack's id, frame, x and y, in metres where its comments give a unit. None for any other table."""
    keys = [parse_name(name).key for name in raw.table.columns]
    commented = _PETRACK.search(raw.preamble) or (raw.fps and raw.preamble.startswith("#") and len(keys) == 5)
    if not commented or len(keys) < 4 or (raw.named and keys[1:4] not in (["frame", "x", "y"], ["fr", "x", "y"])):
        return None
    track, frame, x, y, *_ = raw.table
    unit = parse_name(x.name).unit or _stated(_UNITS, raw.preamble)
    per_metre, suffix = 100 if unit == "cm" else 1, "_m" if unit in ("cm", "m") else ""
    places = {f"x{suffix}": numbers_of(x, raw) / per_metre, f"y{suffix}": numbers_of(y, raw) / per_metre}
    notes = (f"{raw.subject}: its centimetres were converted to metres.",) if unit == "cm" else ()
    return replace(raw, table=pl.DataFrame({"track_id": track, "frame": frame} | places), notes=notes)


def from_vatic(raw: RawTable) -> RawTable | None:
    """Read VATIC's boxes, without those of people who are outside the picture. None for any other table."""
    if raw.named or raw.table.width <= len(_VATIC):
        return None
    # It ends in three flags and a word, where MOTChallenge has only numbers.
    classes, ending = raw.table[:, len(_VATIC)], raw.table[:SAMPLE_ROWS, _VATIC.index("lost") : len(_VATIC) + 1]
    *flags, label = ending.cast(pl.String).cast(pl.Float64, strict=False)
    if label.count() or not classes.count() or not all(flag.is_in([0.0, 1.0]).all() for flag in flags):
        return None
    table = first_columns(raw, _VATIC).with_columns(pl.col("track_id").cast(pl.Int64), class_name=classes)
    shown = table.filter(pl.col("lost").ne_missing(1))
    notes = tuple(rows_left_out(raw.subject, len(table) - len(shown), "marked as lost"))
    frames = table.select(first=pl.min("frame"), stop=pl.max("frame") + 1).fill_null(0).row(0)
    return replace(raw, table=shown, frames=frames, notes=notes)


def from_points(raw: RawTable) -> RawTable | None:
    """Read the id and the time, in either order, and then x and y. None for a table with a header."""
    if raw.named:
        return None
    if raw.table.width < 4:
        raise FootfallError(raw.subject, f"it has {raw.table.width} columns with no names, and tracks need four", _FIX)
    table = first_columns(raw, "abxy")
    if (track := id_column(table, 2)) is None:
        raise FootfallError(raw.subject, "its columns have no names, and it is unclear which holds the ids", _FIX)
    time = "b" if track == "a" else "a"
    names = {track: "track_id", time: "frame" if (table[time] % 1 == 0).all() else "time"}
    return replace(raw, table=table.rename(names))


def first_columns(raw: RawTable, names: Sequence[str]) -> pl.DataFrame:
    """Return the table's first columns as numbers, under `names`."""
    return pl.DataFrame([numbers_of(raw.table[:, place], raw, 1e19).alias(name) for place, name in enumerate(names)])


def id_column(table: pl.DataFrame, margin: float) -> str | None:
    """Return which of the columns "a" and "b" holds the ids, or None if that is unclear.

    Grouped by the ids, the steps of "x" and "y" are short: `margin` times shorter than when grouped by the times.
    """
    sample = table.head(SAMPLE_ROWS).drop_nulls()
    step = pl.col("x").diff().abs() + pl.col("y").diff().abs()
    steps = {name: sample.sort(other).select(step.over(name).median()).item() for name, other in ("ab", "ba")}
    ranked = sorted((size, name) for name, size in steps.items() if size is not None and (sample[name] % 1 == 0).all())
    return ranked[0][1] if len(ranked) == 1 or (ranked and ranked[0][0] * margin < ranked[1][0]) else None
