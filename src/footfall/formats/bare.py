"""Tables whose columns have no names: MOTChallenge, PeTrack, and arrays of id, time, x and y."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.mot import from_mot, not_mot
from footfall.formats.names import parse_name
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable

ROWS_WEIGHED, LEAST_ROWS = 50_000, 100
_FIX = "Name them in order, as in --columns frame,track_id,x,y"
_MOT_HEADER = ["bbleft", "bbtop", "bbwidth", "bbheight"]
_RATE = re.compile(r"(?:frame[ _]?rate|fps)\W{0,4}(\d+(?:[.,]\d+)?)|(\d+(?:[.,]\d+)?) ?fps", re.IGNORECASE)
_PETRACK = re.compile(r"^#.*(petrack|\bid\s+fr(ame)?\s+x)", re.IGNORECASE | re.MULTILINE)
_CENTIMETRES = re.compile(r"x/cm|in cm|\[cm\]", re.IGNORECASE)


def with_meaning(raw: RawTable, hints: Hints, path: Path | None = None) -> RawTable:
    """Names for columns that have none, and whatever the lines above them say."""
    if rate := _RATE.search(raw.preamble):
        raw = replace(raw, fps=float((rate[1] or rate[2]).replace(",", ".")))
    if any(theirs.startswith("#") for theirs in hints.columns.values()):
        return raw
    keys = [parse_name(name).key for name in raw.table.columns]
    is_petrack = _PETRACK.search(raw.preamble) or (rate and raw.preamble.startswith("#") and len(keys) == 5)
    if is_petrack and len(keys) >= 4 and (not raw.named or keys[1:4] in (["frame", "x", "y"], ["fr", "x", "y"])):
        return _from_petrack(raw)
    if not raw.named:
        return from_mot(_checked_order(raw), path) if len(keys) >= 6 else _from_points(raw)
    has_mot_header = keys[2:6] == _MOT_HEADER or (
        keys[4:6] in (["width", "height"], ["w", "h"]) and keys[7:] == [*"xyz"]
    )
    return from_mot(raw, path) if has_mot_header and keys[0].startswith("frame") else raw


def _from_petrack(raw: RawTable) -> RawTable:
    track, frame, x, y = raw.table.get_columns()[:4]
    per_metre = 100 if _CENTIMETRES.search(raw.preamble) else 1
    places = {"x": numbers_of(x, raw) / per_metre, "y": numbers_of(y, raw) / per_metre}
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
    if len(table) < LEAST_ROWS:
        return raw
    together = table.select(pl.corr("x", "w").fill_nan(0) > 0.99).item()
    corners = together and ((table["w"] > table["x"]) & (table["h"] > table["y"])).all()
    both_repeat = not any(table[name].is_unique().all() for name in "ab")
    if corners or (both_repeat and _column_of_ids(table, 5) == "a" and (table["b"] >= 0).all()):
        raise not_mot(raw)
    return raw


def _numbers(raw: RawTable, names: str) -> pl.DataFrame:
    return pl.DataFrame([numbers_of(raw.table[:, place], raw, 1e19).alias(name) for place, name in enumerate(names)])


def _column_of_ids(table: pl.DataFrame, margin: float) -> str | None:
    """Of "a" and "b", the one whose rows make paths, with steps shorter than the other's by this factor."""
    sample = table.head(ROWS_WEIGHED).drop_nulls()
    step = pl.col("x").diff().abs() + pl.col("y").diff().abs()
    steps = {name: sample.sort(other).select(step.over(name).median()).item() for name, other in ("ab", "ba")}
    ranked = sorted((size, name) for name, size in steps.items() if size is not None and (sample[name] % 1 == 0).all())
    return ranked[0][1] if len(ranked) == 1 or (ranked and ranked[0][0] * margin < ranked[1][0]) else None
