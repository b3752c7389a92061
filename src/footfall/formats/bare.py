"""Tables whose columns have no names: MOTChallenge, PeTrack, and arrays of id, time, x and y."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.mot import from_mot
from footfall.formats.names import parse_name
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable

ROWS_WEIGHED = 50_000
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
        return from_mot(raw, path) if raw.table.width >= 6 else _from_points(raw)
    return from_mot(raw, path) if keys[2:6] == _MOT_HEADER and keys[0].startswith("frame") else raw


def _from_petrack(raw: RawTable) -> RawTable:
    track, frame, x, y = raw.table.get_columns()[:4]
    per_metre = 100 if _CENTIMETRES.search(raw.preamble) else 1
    places = {"x": numbers_of(x, raw) / per_metre, "y": numbers_of(y, raw) / per_metre}
    notes = (f"{raw.subject}: its centimetres were converted to metres.",) * (per_metre > 1)
    return replace(raw, table=pl.DataFrame({"track_id": track, "frame": frame} | places), notes=notes)


def _from_points(raw: RawTable) -> RawTable:
    """The id and the time come first, in either order: the id is the one whose rows make a path."""
    fix = "Name them in order, as in --columns frame,track_id,x,y"
    if raw.table.width < 4:
        raise FootfallError(raw.subject, f"it has {raw.table.width} columns with no names, and tracks need four", fix)
    table = pl.DataFrame(
        [numbers_of(column, raw, 1e19).alias(name) for column, name in zip(raw.table, "abxy", strict=False)]
    )
    sample = table.head(ROWS_WEIGHED).drop_nulls()
    whole = {name: bool((sample[name] % 1 == 0).all()) for name in "ab"}
    step = pl.col("x").diff().abs() + pl.col("y").diff().abs()
    steps = {name: sample.sort(other).select(step.over(name).median()).item() for name, other in ("ab", "ba")}
    ranked = sorted((steps[name], name) for name in "ab" if whole[name] and steps[name] is not None)
    if not ranked or (len(ranked) == 2 and ranked[0][0] >= ranked[1][0] / 2):
        raise FootfallError(raw.subject, "its columns have no names, and it is unclear which holds the ids", fix)
    track, time = ("a", "b") if ranked[0][1] == "a" else ("b", "a")
    return replace(raw, table=table.rename({track: "track_id", time: "frame" if whole[time] else "time"}))
