"""Tables whose columns have no names: MOTChallenge, PeTrack, VATIC, and arrays of id, time, x and y."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.mot import from_mot, not_mot
from footfall.formats.names import parse_name
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable, rows_left_out

ROWS_WEIGHED, MIN_ROWS = 50_000, 100
_FIX = "Name them in order, as in --columns frame,track_id,x,y"
_VATIC = ("track_id", "left", "top", "right", "bottom", "frame", "lost", "occluded", "generated")
_MOT_HEADER = ["bbleft", "bbtop", "bbwidth", "bbheight"]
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


def with_meaning(raw: RawTable, hints: Hints, path: Path | None = None) -> RawTable:
    """Names for columns that have none, and whatever the lines above them say."""
    if rate := _stated(_RATES, raw.preamble):
        raw = replace(raw, fps=float(rate.replace(",", ".")))
    if any(theirs.startswith("#") for theirs in hints.columns.values()):
        return raw
    keys = [parse_name(name).key for name in raw.table.columns]
    is_petrack = _PETRACK.search(raw.preamble) or (rate and raw.preamble.startswith("#") and len(keys) == 5)
    if is_petrack and len(keys) >= 4 and (not raw.named or keys[1:4] in (["frame", "x", "y"], ["fr", "x", "y"])):
        return _from_petrack(raw)
    if not raw.named and _is_vatic(raw):
        return _from_vatic(raw)
    if not raw.named:
        return from_mot(_checked_order(raw), path) if len(keys) >= 6 else _from_points(raw)
    has_mot_header = keys[2:6] == _MOT_HEADER or (
        keys[4:6] in (["width", "height"], ["w", "h"]) and keys[7:] == [*"xyz"]
    )
    return from_mot(raw, path) if has_mot_header and keys[0].startswith("frame") else raw


def _stated(patterns: Sequence[str], preamble: str) -> str | None:
    """What the first pattern that fits picks out. The names of files state nothing."""
    text = _FILE_NAME.sub("", preamble)
    return next((found[1].lower() for pattern in patterns if (found := re.search(pattern, text, re.IGNORECASE))), None)


def _is_vatic(raw: RawTable) -> bool:
    """Three flags and then a word, where MOTChallenge has only numbers."""
    if raw.table.width <= len(_VATIC) or raw.table.is_empty():
        return False
    *flags, label = raw.table.head(ROWS_WEIGHED)[:, 6:10].cast(pl.String).cast(pl.Float64, strict=False)
    return not label.count() and bool(raw.table[:, 9].count()) and all(flag.is_in([0.0, 1.0]).all() for flag in flags)


def _from_vatic(raw: RawTable) -> RawTable:
    """Frames count from 0. A box that is `lost` is of someone outside the picture."""
    table = _numbers(raw, _VATIC).with_columns(pl.col("track_id").cast(pl.Int64), class_name=raw.table[:, 9])
    shown = table.filter(pl.col("lost").ne_missing(1))
    notes = tuple(rows_left_out(raw.subject, len(table) - len(shown), "marked as lost"))
    frames = table.select(first=pl.min("frame"), stop=pl.max("frame") + 1).fill_null(0).row(0)
    return replace(raw, table=shown, frames=frames, notes=notes)


def _from_petrack(raw: RawTable) -> RawTable:
    track, frame, x, y = raw.table.get_columns()[:4]
    unit = parse_name(x.name).unit or _stated(_UNITS, raw.preamble)
    per_metre, suffix = 100 if unit == "cm" else 1, "_m" if unit in ("cm", "m") else ""
    places = {f"x{suffix}": numbers_of(x, raw) / per_metre, f"y{suffix}": numbers_of(y, raw) / per_metre}
    notes = (f"{raw.subject}: its centimetres were converted to metres.",) * (per_metre > 1)
    return replace(raw, table=pl.DataFrame({"track_id": track, "frame": frame} | places), notes=notes)


def _from_points(raw: RawTable) -> RawTable:
    """The id and the time come first, in either order."""
    if raw.table.width < 4:
        raise FootfallError(raw.subject, f"it has {raw.table.width} columns with no names, and tracks need four", _FIX)
    table = _numbers(raw, "abxy")
    if (track := _column_of_ids(table, 2)) is None:
        raise FootfallError(raw.subject, "its columns have no names, and it is unclear which holds the ids", _FIX)
    time = "b" if track == "a" else "a"
    names = {track: "track_id", time: "frame" if (table[time] % 1 == 0).all() else "time"}
    return replace(raw, table=table.rename(names))


def _checked_order(raw: RawTable) -> RawTable:
    """Scripts write boxes in orders that only look like MOTChallenge's."""
    table = _numbers(replace(raw, table=raw.table.head(ROWS_WEIGHED)), "abxywh").drop_nulls()
    if len(table) < MIN_ROWS:
        return raw
    together = table.select(pl.corr("x", "w").fill_nan(0) > 0.99).item()
    corners = together and ((table["w"] > table["x"]) & (table["h"] > table["y"])).all()
    both_repeat = not any(table[name].is_unique().all() for name in "ab")
    if corners or (both_repeat and _column_of_ids(table, 5) == "a" and (table["b"] >= 0).all()):
        raise not_mot(raw)
    return raw


def _numbers(raw: RawTable, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([numbers_of(raw.table[:, place], raw, 1e19).alias(name) for place, name in enumerate(names)])


def _column_of_ids(table: pl.DataFrame, margin: float) -> str | None:
    """Of "a" and "b", the one whose rows make paths, with steps shorter than the other's by this factor."""
    sample = table.head(ROWS_WEIGHED).drop_nulls()
    step = pl.col("x").diff().abs() + pl.col("y").diff().abs()
    steps = {name: sample.sort(other).select(step.over(name).median()).item() for name, other in ("ab", "ba")}
    ranked = sorted((size, name) for name, size in steps.items() if size is not None and (sample[name] % 1 == 0).all())
    return ranked[0][1] if len(ranked) == 1 or (ranked and ranked[0][0] * margin < ranked[1][0]) else None
