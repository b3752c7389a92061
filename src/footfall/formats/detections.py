"""Detections in the MOTChallenge layout: frame, id, left, top, width, height, score, with frames from 1."""

from pathlib import Path

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.read import check_file
from footfall.types import Floats

_FIX = "Write one box a line as frame,id,left,top,width,height,score, with frames from 1"


def read_detections(path: Path) -> Floats:
    """Rows of the frame from 0, left, top, right, bottom and score, in order of frame."""
    check_file(path)
    lines = pl.Series(path.read_text("utf-8-sig", "replace").splitlines()).str.strip_chars(" \t,;")
    cells = lines.str.extract_all(r"[^,\s]+")
    text = pl.DataFrame({str(n): cells.list.get(n, null_on_oob=True) for n in (0, 2, 3, 4, 5, 6)})
    table = text.with_columns(pl.col("6").fill_null("1")).cast(pl.Float64, strict=False).to_numpy()
    written = (lines != "").to_numpy(writable=True)
    written[written.argmax()] &= not np.isnan(table[written.argmax(), :5]).all() or written.sum() == 1  # a header
    frame = table[:, 0]
    if wrong := np.flatnonzero(written & ~(np.isfinite(table).all(axis=1) & (frame >= 1) & (frame == frame.round())))[
        :1
    ].tolist():
        raise FootfallError(
            path, f"line {wrong[0] + 1} is not a box on a frame from 1 up: {lines[wrong[0]][:60]!r}", _FIX
        )
    table = table[written & (table[:, 3:5] > 0).all(axis=1)]
    if len(table) and table[:, 1:5].max() <= 1:
        raise FootfallError(path, "its boxes are shares of the picture", "Give them in the video's pixels")
    table[:, 0] -= 1
    table[:, 3:5] += table[:, 1:3]
    return table[np.argsort(table[:, 0], stable=True)]
