"""MOTChallenge text, of tracks or of detections."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import HEAD_CHARACTERS
from footfall.formats.headerless import SAMPLE_ROWS, first_columns, id_column
from footfall.formats.hints import picture_size
from footfall.formats.names import BOX, parse_name
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable, check_file, read_text, rows_left_out
from footfall.types import Floats

COLUMNS = ("frame", "track_id", "left", "top", "width", "height")
CLASSES = (
    "pedestrian", "person on vehicle", "car", "bicycle", "motorbike", "non-motorised vehicle", "static person",
    "distractor", "occluder", "occluder on the ground", "full occluder", "reflection", "crowd",
)  # fmt: skip
PEOPLE = ("pedestrian", "static person")
MIN_ROWS = 100  # to tell that columns are in another order
_SETTING = re.compile(r"""^[ \t]*(\w+)[ \t]*[=:][ \t"']*(\d{1,9}(?:[.,]\d+)?)""", re.MULTILINE)
_HEADER = re.compile(r"frame\w*,\w*,(bbleft,bbtop,bbwidth,bbheight(,.*)?|\w*,\w*,(width,height|w,h),\w*,x,y,z)")

_POSITIONS = {"frame": 0, "left": 2, "top": 3, "width": 4, "height": 5, "score": 6}
_FIX = "Write one box a line as frame,id,left,top,width,height,score, with frames from 1"


def from_mot(raw: RawTable) -> RawTable | None:
    """Read a table that has MOTChallenge's header, or no header and six or more columns. None for any other."""
    header = ",".join(parse_name(name).key for name in raw.table.columns)
    if raw.table.width < len(COLUMNS) or (raw.named and not _HEADER.fullmatch(header)):
        return None
    in_other_order = not raw.named and _in_other_order(raw)
    names = (*COLUMNS, "flag", "class_id", "visibility", "z")
    columns = [numbers_of(column.alias(name), raw) for column, name in zip(raw.table, names, strict=False)]
    table = pl.DataFrame([column for column in columns if column.name in COLUMNS or column.count()])
    if in_other_order or not _whole(table["frame"]) or not _whole(table["track_id"]) or (table["height"] < 0).any():
        cause = "its columns have no names, and are not MOTChallenge's frame, id, left, top, width and height"
        fix = "Name them in order, as in --columns frame,track_id,left,top,right,bottom"
        raise FootfallError(raw.subject, cause, fix)
    table = table.with_columns(pl.col("track_id").cast(pl.Int64))
    raw = replace(raw, first_frame=int(not (table["frame"] == 0).any()))
    # Without a class, the last three are a place in the world, or -1.
    classed = "class_id" in table and _whole(table["class_id"]) and (table["class_id"] >= 0).all()
    classed = classed and ("z" not in table or bool((table["z"] == -1).all()))
    flagged = "flag" in table and bool(table["flag"].is_in([0.0, 1.0]).all() and (table["flag"] == 1).any())
    ignored = pl.col("flag") == 0 if flagged else pl.lit(False)
    if classed and flagged and (table["class_id"] > 0).all():
        own = _own_classes(raw.path)
        name = pl.col("class_id").cast(pl.String)
        table = table.with_columns(class_name=name.replace({f"{n}.0": one for n, one in enumerate(own or CLASSES, 1)}))
        if not own:  # the benchmark scores only pedestrians, so it flags every other class
            raw, ignored = replace(raw, people=PEOPLE), ignored & (pl.col("class_id") == 1)
    kept = table.filter(~ignored.fill_null(False))
    notes = tuple(rows_left_out(raw.subject, len(table) - len(kept), "flagged as ignored"))
    wanted = [name for name in (*COLUMNS, "class_name", "class_id") if name in kept] if classed else COLUMNS
    return _with_sequence_info(replace(raw, table=kept.select(wanted), notes=notes))


def _in_other_order(raw: RawTable) -> bool:
    """Return whether the boxes are two corners, or the ids come before the frames, as scripts often write them."""
    table = first_columns(replace(raw, table=raw.table.head(SAMPLE_ROWS)), "abxywh").drop_nulls()
    if len(table) < MIN_ROWS:
        return False
    together = table.select(pl.corr("x", "w").fill_nan(0) > 0.99).item()
    corners = together and ((table["w"] > table["x"]) & (table["h"] > table["y"])).all()
    both_repeat = not any(table[name].is_unique().all() for name in "ab")
    return bool(corners or (both_repeat and id_column(table, 5) == "a" and (table["b"] >= 0).all()))


def _whole(column: pl.Series) -> bool:
    return bool((column % 1 == 0).all())


def _own_classes(path: Path | None) -> list[str]:
    """Return the class names that CVAT lists in a file beside the boxes."""
    if path is None or not (labels := path.with_name("labels.txt")).is_file():
        return []
    return read_text(labels, HEAD_CHARACTERS).strip().splitlines()


def _with_sequence_info(raw: RawTable) -> RawTable:
    """Add the frame rate, length and picture size from seqinfo.ini, if there is one."""
    # It lies in a folder that has the file's name, beside a tracker's file, or a folder above gt.txt.
    folders = [raw.path.with_suffix(""), *raw.path.absolute().parents[:2]] if raw.path else []
    if not (info := next((file for place in folders if (file := place / "seqinfo.ini").is_file()), None)):
        return raw
    pairs = _SETTING.findall(read_text(info, HEAD_CHARACTERS))
    values = {key.lower(): float(value.replace(",", ".")) for key, value in pairs}
    frames = (0, values["seqlength"]) if values.get("seqlength") else None
    size = picture_size(values.get("imwidth"), values.get("imheight"))
    return replace(raw, fps=values.get("framerate") or raw.fps, frames=frames, size=size)


def write_mot(path: Path, frames: pl.DataFrame) -> None:
    """Write the rows that `on_frames` returns. A point is written as a box with no size."""
    left, top, right, bottom = map(pl.col, BOX if "left" in frames else "xyxy")
    box = {"left": left, "top": top, "width": right - left, "height": bottom - top}
    table = frames.select(pl.col("frame") + 1, "number", **box, score=1, x=-1, y=-1, z=-1).sort("frame", "number")
    table.write_csv(path, include_header=False, float_precision=2 if "left" in frames else 4)


def read_detections(path: Path) -> Floats:
    """Return an (n, 6) array of the frame from 0, left, top, right, bottom and score, in order of frame."""
    check_file(path)
    lines = pl.Series("line", path.read_text("utf-8-sig", "replace").splitlines()).str.strip_chars(" \t,;")
    cells = lines.str.extract_all(r"[^,\s]+")
    table = pl.DataFrame({name: cells.list.get(place, null_on_oob=True) for name, place in _POSITIONS.items()})
    table = table.with_columns(pl.col("score").fill_null("1")).cast(pl.Float64, strict=False)
    table = table.with_columns(lines).with_row_index("number", 1).filter(lines != "")
    if len(table) > 1 and table[0].drop("number", "score", "line").null_count().min_horizontal().item():
        table = table[1:]  # a header
    frame, left, top, width, height, score = map(pl.col, _POSITIONS)
    is_box = pl.all_horizontal(pl.col(*_POSITIONS).is_finite(), frame >= 1, frame % 1 == 0).fill_null(False)
    if len(wrong := table.filter(~is_box)):
        cause = f"line {wrong['number'][0]} is not a box on a frame from 1 up: {wrong['line'][0][:60]!r}"
        raise FootfallError(path, cause, _FIX)
    table = table.filter(width > 0, height > 0).sort("frame", maintain_order=True)
    if len(table) and table["left", "top", "width", "height"].to_numpy().max() <= 1:
        raise FootfallError(path, "its boxes are shares of the picture", "Give them in the video's pixels")
    return table.select(frame - 1, left, top, width + left, height + top, score).to_numpy(order="c", writable=True)
