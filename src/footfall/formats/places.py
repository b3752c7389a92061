"""People's feet and boxes, from whichever columns a table has for them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import PLACES, Column
from footfall.formats.numbers import numbers_of, text_of
from footfall.formats.raw import RawTable

BOX = ("left", "top", "right", "bottom")
ROWS_WEIGHED, MIN_EVIDENCE = 200_000, 50
Columns = dict[str, pl.Series]


def places_of(raw: RawTable, found: Mapping[str, Column], given: Mapping[str, str]) -> tuple[Columns, list[str]]:
    """x and y, and the sides of the box where there is one; and notes."""
    said = {part for parts in PLACES for part in parts if given.get(part)}
    possible = [parts for parts in PLACES if {*parts} <= found.keys()]
    parts = ("x", "y") if said == {"x", "y"} else max(possible, key=lambda parts: len(said & {*parts}))
    if parts == ("box",):
        values = _unpacked(raw.table[found["box"].name], found["box"].key, raw)
    else:
        values = {part: numbers_of(raw.table[found[part].name], raw) for part in parts}
    notes: list[str] = []
    if {"x", "width"} <= values.keys():
        values, notes = _from_corner(values, raw, raw.table[found["track_id"].name])
    if len(values) == 2:
        return dict(zip("xy", values.values(), strict=True)), notes
    if "centre_x" in values:
        values |= {"left": values["centre_x"] - values["width"] / 2, "top": values["centre_y"] - values["height"] / 2}
    if "width" in values:
        values |= {"right": values["left"] + values["width"], "bottom": values["top"] + values["height"]}
    box = {side: values[side] for side in BOX}
    if ((box["right"] < box["left"]) | (box["bottom"] < box["top"])).sum() > len(raw.table) / 2:
        fix = "If the columns hold a corner and a size, say so, as in --columns width=x2,height=y2"
        raise FootfallError(raw.subject, "most of its boxes end before they begin", fix)
    feet = {"x": (box["left"] + box["right"]) / 2, "y": box["bottom"]}
    if {"x", "y"} <= found.keys() and ({"x", "y"} <= said or {*BOX} <= {column.key for column in found.values()}):
        stated = {part: numbers_of(raw.table[found[part].name], raw) for part in feet}
        if not (stated["x"] == -1).all():  # as MOTChallenge marks a place that it does not have
            feet = {part: column.fill_null(feet[part]) for part, column in stated.items()}
    return feet | (box if (box["bottom"] > box["top"]).any() else {}), notes


def in_pixels(places: Columns, size: tuple[int, int]) -> Columns | None:
    """None unless the places are shares of the picture."""
    for column in places.values():
        if not (column.head(100).abs() < 1.5).all() or not column.is_between(-0.5, 1.5).all():
            return None
    if not (places["x"] % 1 != 0).any() or max(size) == 1:
        return None
    return {part: column * size[number % 2] for number, (part, column) in enumerate(places.items())}


def _unpacked(column: pl.Series, key: str, raw: RawTable) -> Columns:
    """From one column that holds four numbers a row."""
    if isinstance(column.dtype, pl.List | pl.Array) and column.dtype.inner.is_numeric():
        column = column.cast(pl.List(pl.String)).list.join(" ")
    if column.dtype.is_nested():
        raise FootfallError(raw.subject, f"the {column.name} column holds {column.dtype}", "Give four numbers a row")
    cells = text_of(column).str.extract_all(r"(?:-|\b)\d+\.?\d*(?:[eE][-+]?\d+)?")
    if len(wrong := (cells.list.len() != 4).arg_true()):
        raise raw.bad_value(column, wrong[0], "is not four numbers", "Give each box as left, top, right, bottom")
    a, b, c, d = (numbers_of(cells.list.get(n, null_on_oob=True).cast(pl.Float64, strict=False), raw) for n in range(4))
    if key in ("tlwh", "ltwh"):
        return {"left": a, "top": b, "width": c, "height": d}
    if key != "xywh" and (c >= a).all() and (d >= b).all():
        return dict(zip(BOX, (a, b, c, d), strict=True))
    return {"x": a, "y": b, "width": c, "height": d}


def _from_corner(values: Columns, raw: RawTable, ids: pl.Series) -> tuple[Columns, list[str]]:
    """Beside a width and a height, x and y are the top left corner to most tools, but the centre to some.

    A box's two sides waver about equally, so its left side moves against its width and its centre does not.
    """
    x, y, width, height = values.values()
    if width.n_unique() == height.n_unique() == 1 and (x <= width).all() and (y <= height).all():
        return {"x": x, "y": y}, []  # the size of the picture
    table = pl.DataFrame({"id": ids, "x": x, "width": width}).head(ROWS_WEIGHED).drop_nulls()
    bends = table.select(pl.col("x", "width").diff().diff().over("id")).drop_nulls().to_numpy()
    moves, changes = bends.clip(*np.quantile(bends, [0.01, 0.99], axis=0)).T if len(bends) else ([], [])
    weight = np.dot(changes, changes) if np.count_nonzero(np.abs(changes) > 1e-6) >= MIN_EVIDENCE else 0
    # The slope of x on the width is near -1/2 for a corner and 0 for a centre.
    if weight and np.dot(moves, changes) / weight - 2 * np.std(moves) / weight**0.5 > -0.2:
        cause = "its x and y do not move like a box's top left corner, so it is unclear what they are"
        fix = "Say which with --columns centre_x=x,centre_y=y, or left=x,top=y, or x=x,y=y for the feet"
        raise FootfallError(raw.subject, cause, fix)
    note = f"{raw.subject}: x and y were taken as each box's top left corner; --columns can say otherwise."
    return {"left": x, "top": y, "width": width, "height": height}, [note]
