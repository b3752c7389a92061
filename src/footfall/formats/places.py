"""People's feet and boxes, from whichever columns a table has for them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import BOX, PLACES
from footfall.formats.numbers import numbers_of, text_of
from footfall.formats.raw import RawTable

SAMPLE_ROWS, MIN_EVIDENCE = 200_000, 50
Columns = dict[str, pl.Series]


def places_of(raw: RawTable, given: Mapping[str, str]) -> tuple[Columns, list[str]]:
    """Return the columns x and y of the feet, then the box's sides if there is one; and notes for the user.

    `given` is from --columns.
    """
    said = {role for roles in PLACES for role in roles if given.get(role)}
    possible = [roles for roles in PLACES if {*roles} <= raw.roles.keys()]
    roles = ("x", "y") if said == {"x", "y"} else max(possible, key=lambda roles: len(said & {*roles}))
    if roles == ("box",):
        values = _unpacked(raw["box"], raw.roles["box"].key, raw)
    else:
        values = {role: numbers_of(raw[role], raw) for role in roles}
    notes: list[str] = []
    if {"x", "width"} <= values.keys():
        values, notes = _from_corner(values, raw)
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
    if "x" in raw and "y" in raw and ({"x", "y"} <= said or {*BOX} <= {column.key for column in raw.roles.values()}):
        stated = {role: numbers_of(raw[role], raw) for role in feet}
        if not (stated["x"] == -1).all():  # as MOTChallenge marks a place that it does not have
            feet = {role: column.fill_null(feet[role]) for role, column in stated.items()}
    return feet | (box if (box["bottom"] > box["top"]).any() else {}), notes


def in_pixels(places: Columns, size: tuple[int, int]) -> Columns | None:
    """Scale places that are shares of the picture to `size`. Return None if they are not shares."""
    for column in places.values():
        if not (column.head(100).abs() < 1.5).all() or not column.is_between(-0.5, 1.5).all():
            return None
    if not (places["x"] % 1 != 0).any() or max(size) == 1:
        return None
    return {role: column * size[number % 2] for number, (role, column) in enumerate(places.items())}


def _unpacked(column: pl.Series, key: str, raw: RawTable) -> Columns:
    """Split a column that holds four numbers a row into those of a box."""
    if isinstance(column.dtype, pl.List | pl.Array) and column.dtype.inner.is_numeric():
        column = column.cast(pl.List(pl.String)).list.join(" ")
    if column.dtype.is_nested():
        raise FootfallError(raw.subject, f"the {column.name} column holds {column.dtype}", "Give four numbers a row")
    cells = text_of(column).str.extract_all(r"(?:-|\b)\d+\.?\d*(?:[eE][-+]?\d+)?")
    raw.refuse_cells(column, cells.list.len() != 4, "is not four numbers", "Give each box as left, top, right, bottom")
    a, b, c, d = (numbers_of(cells.list.get(n, null_on_oob=True).cast(pl.Float64, strict=False), raw) for n in range(4))
    if key in ("tlwh", "ltwh"):
        return {"left": a, "top": b, "width": c, "height": d}
    if key != "xywh" and (c >= a).all() and (d >= b).all():
        return dict(zip(BOX, (a, b, c, d), strict=True))
    return {"x": a, "y": b, "width": c, "height": d}


def _from_corner(values: Columns, raw: RawTable) -> tuple[Columns, list[str]]:
    """Take x and y beside a size for a box's top left corner, and raise if they move like its centre.

    A box's two sides waver about equally, so its left side moves against its width and its centre does not.
    """
    x, y, width, height = values.values()
    if width.n_unique() == height.n_unique() == 1 and (x <= width).all() and (y <= height).all():
        return {"x": x, "y": y}, []  # the size of the picture
    table = pl.DataFrame({"id": raw["track_id"], "x": x, "width": width}).head(SAMPLE_ROWS).drop_nulls()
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
