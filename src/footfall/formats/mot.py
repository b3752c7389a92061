"""MOTChallenge text: frame, id, left, top, width, height, flag or score, and more, with frames from 1."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import HEAD_CHARACTERS, read_text
from footfall.formats.hints import picture_size
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable, rows_left_out

COLUMNS = ("frame", "track_id", "left", "top", "width", "height")
CLASSES = (
    "pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "non-motorised vehicle", "static person",
    "distractor", "occluder", "occluder on the ground", "full occluder", "reflection", "crowd",
)  # fmt: skip
PEOPLE = (CLASSES[0], CLASSES[6])


def from_mot(raw: RawTable, path: Path | None) -> RawTable:
    names = (*COLUMNS, "flag", "class_id", "visibility", "z")
    columns = [numbers_of(column.alias(name), raw) for column, name in zip(raw.table, names, strict=False)]
    table = pl.DataFrame([column for column in columns if column.name in COLUMNS or column.count()])
    if not _whole(table["frame"]) or not _whole(table["track_id"]) or (table["height"] < 0).any():
        raise not_mot(raw)
    table = table.with_columns(pl.col("track_id").cast(pl.Int64))
    raw = replace(raw, first_frame=int(not (table["frame"] == 0).any()))
    # Without a class, the last three are a place in the world, or -1.
    classed = "class_id" in table and _whole(table["class_id"]) and (table["class_id"] >= 0).all()
    classed = classed and ("z" not in table or bool((table["z"] == -1).all()))
    flagged = "flag" in table and bool(table["flag"].is_in([0.0, 1.0]).all() and (table["flag"] == 1).any())
    ignored = pl.col("flag") == 0 if flagged else pl.lit(False)
    if classed and flagged and (table["class_id"] > 0).all():
        own = _own_classes(path)
        known = pl.col("class_id").replace_strict(
            dict(enumerate(own or CLASSES, 1)), default=None, return_dtype=pl.String
        )
        table = table.with_columns(class_name=known.fill_null(pl.col("class_id").cast(pl.String)))
        if not own:  # the benchmark scores only pedestrians, so it flags every other class
            raw, ignored = replace(raw, people=PEOPLE), ignored & (pl.col("class_id") == 1)
    kept = table.filter(~ignored.fill_null(False))
    notes = tuple(rows_left_out(raw.subject, len(table) - len(kept), "flagged as ignored"))
    wanted = [name for name in (*COLUMNS, "class_name", "class_id" * classed) if name in kept]
    return _with_sequence(replace(raw, table=kept[wanted], notes=notes), path)


def not_mot(raw: RawTable) -> FootfallError:
    cause = "its columns have no names, and are not MOTChallenge's frame, id, left, top, width and height"
    return FootfallError(raw.subject, cause, "Name them in order, as in --columns frame,track_id,left,top,right,bottom")


def _whole(column: pl.Series) -> bool:
    return bool((column % 1 == 0).all())


def _own_classes(path: Path | None) -> list[str]:
    """CVAT lists its labels beside the boxes."""
    if path is None or not (labels := path.with_name("labels.txt")).is_file():
        return []
    return read_text(labels, HEAD_CHARACTERS).strip().splitlines()


def _with_sequence(raw: RawTable, path: Path | None) -> RawTable:
    """seqinfo.ini lies a folder above gt.txt, beside a tracker's file, or in a folder that has that file's name."""
    folders = [path.with_suffix(""), *path.absolute().parents[:2]] if path else []
    if not (info := next((file for place in folders if (file := place / "seqinfo.ini").is_file()), None)):
        return raw
    pairs = re.findall(
        r"""^[ \t]*(\w+)[ \t]*[=:][ \t"']*(\d{1,9}(?:[.,]\d+)?)""", read_text(info, HEAD_CHARACTERS), re.M
    )
    values = {key.lower(): float(value.replace(",", ".")) for key, value in pairs}
    frames = (0, values["seqlength"]) if values.get("seqlength") else None
    size = picture_size(values.get("imwidth"), values.get("imheight"))
    return replace(raw, fps=values.get("framerate") or raw.fps, frames=frames, size=size)


def write_mot(path: Path, frames: pl.DataFrame) -> None:
    """From `on_frames`. A point is written as a box with no size."""
    left, top, right, bottom = map(pl.col, ("left", "top", "right", "bottom") if "left" in frames else "xyxy")
    box = {"left": left, "top": top, "width": right - left, "height": bottom - top}
    table = frames.select(pl.col("frame") + 1, "number", **box, score=1, x=-1, y=-1, z=-1).sort("frame", "number")
    table.write_csv(path, include_header=False, float_precision=2 if "left" in frames else 4)
