"""Detections in the MOTChallenge layout: frame, id, left, top, width, height, score, with frames from 1."""

from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.read import check_file
from footfall.types import Floats

_POSITIONS = {"frame": 0, "left": 2, "top": 3, "width": 4, "height": 5, "score": 6}
_FIX = "Write one box a line as frame,id,left,top,width,height,score, with frames from 1"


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
