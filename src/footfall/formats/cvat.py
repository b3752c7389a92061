"""CVAT's XML, version 1.1: frames from 0, and no frame rate."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from footfall.formats.hints import picture_size
from footfall.formats.markup import Element
from footfall.formats.names import BOX
from footfall.formats.numbers import numbers_of
from footfall.formats.raw import RawTable
from footfall.formats.whole_frames import filled_in

_SIDES = ("xtl", "ytl", "xbr", "ybr")
_SHAPES = ("box", "points", "polygon", "polyline", "ellipse", "mask")
_META = ("size", "start_frame", "stop_frame", "frame_filter", "width", "height")
_COLUMNS = ("track", "id", "track_id", "class", "video", "frame", "outside", "keyframe", *BOX)


def from_cvat(elements: Iterable[Element], subject: object) -> RawTable:
    """Return a row for each box, from the video form or the image form, in which a shape's track is an attribute."""
    rows, meta, tracks, own_id = [], dict[str, float](), 0, None
    for element in elements:
        if element.tag == "attribute" and element.attributes.get("name") == "track_id":
            own_id = element.text.strip() or None
        elif element.tag in _SHAPES:
            if element.within("annotations", "track") or element.within("annotations", "image"):
                rows.append(_row(element, str(tracks), own_id))
            own_id = None
        elif element.tag == "track":
            tracks += 1
        elif element.tag in _META and (number := re.search(r"\d{1,9}", element.text)):
            meta.setdefault(element.tag, float(number[0]))
    raw = RawTable(pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String)), subject)
    table = raw.table.with_columns(numbers_of(raw.table[name], raw) for name in ("frame", *BOX))
    table = table.sort("track", "frame", maintain_order=True)
    # A file that was written for import may have only its key frames, between which CVAT interpolates.
    step = pl.col("frame").diff().shift(-1).over("track")
    shown = pl.col("outside").fill_null("0") != "1"
    open_gap = shown & (pl.col("keyframe") == "1") & shown.shift(-1) & (step > max(meta.get("frame_filter", 1), 1))
    table = table.with_columns(steps=pl.when(open_gap).then(step).otherwise(1), shown=shown)
    table = _with_ids(filled_in(table, ("frame", *BOX), subject).filter("shown"))
    table = table.select("track_id", "class", "video", "frame", *BOX)
    first = meta.get("start_frame", 0)
    last = meta["stop_frame"] + 1 if meta.get("stop_frame") else first + meta.get("size", 0)
    size = picture_size(meta.get("width"), meta.get("height"))
    return RawTable(table, subject, frames=(first, last) if last > first else None, size=size)


def _row(shape: Element, track: str, own_id: str | None) -> dict[str, str | None]:
    """Return a shape's row. `track` is the position of its track in the file, and `own_id` its `track_id` attribute."""
    parent, values = shape.ancestors[-1].attributes, shape.attributes
    row = values | {"track_id": own_id, "video": parent.get("task_id")} | dict(zip(BOX, _sides(shape), strict=True))
    if shape.within("track"):
        return row | {"track": track, "id": parent.get("id", track), "class": parent.get("label")}
    row |= {"frame": parent.get("id"), "keyframe": "0"}
    return row | {"track": own_id or "", "id": "-1", "class": values.get("label")}


def _with_ids(table: pl.DataFrame) -> pl.DataFrame:
    """Name each track by its attribute `track_id`, or else by CVAT's `id`, or by a new number where that is taken.

    A track that was drawn after an import has no attribute, and one that was copied has its original's.
    """
    of_video = table.filter(pl.col("id") != "-1")
    tracks = of_video.group_by("track").agg(
        pl.first("id"), pl.col("track_id").drop_nulls().first(), first=pl.min("frame"), last=pl.max("frame")
    )
    stated, known = set(tracks["track_id"].drop_nulls()), pl.concat([tracks["id"], tracks["track_id"]])
    unused = count(int(np.max(known.cast(pl.Int64, strict=False).drop_nulls().to_numpy(), initial=0)) + 1)
    names, busy_until = dict[str, str](), dict[str, float]()
    for track, number, own, first, last in tracks.drop_nulls("first").sort("first", pl.col("track").cast(int)).rows():
        taken = first <= busy_until.get(own, -1) if own else number in stated
        names[track] = str(next(unused)) if taken else own or number
        busy_until[names[track]] = last
    named = pl.col("track").replace_strict(names, default=None, return_dtype=pl.String)
    return table.with_columns(track_id=pl.coalesce(pl.when(pl.col("id") != "-1").then(named), "track_id", "id"))


def _sides(shape: Element) -> tuple[str | None, ...]:
    """Return the left, top, right and bottom of the box round any shape, as text."""
    values = shape.attributes
    with suppress(KeyError, ValueError):
        if "points" in values:
            xs, ys = zip(*(map(float, point.split(",")) for point in values["points"].split(";")), strict=True)
            return tuple(map(str, (min(xs), min(ys), max(xs), max(ys))))
        if shape.tag == "ellipse":
            x, y, across, down = (float(values[name]) for name in ("cx", "cy", "rx", "ry"))
            return tuple(map(str, (x - across, y - down, x + across, y + down)))
        if shape.tag == "mask":
            left, top, width, height = (float(values[name]) for name in ("left", "top", "width", "height"))
            return tuple(map(str, (left, top, left + width, top + height)))
    return tuple(values.get(side) for side in _SIDES)


def write_cvat(path: Path, frames: pl.DataFrame, name: str, length: int, size: tuple[int, int] | None) -> None:
    """Write the rows that `on_frames` returns as XML or its zip, for a video of `length` frames."""
    lines = (f"{line}\n".encode() for line in _lines(frames, name, length, size))
    if path.suffix.lower() != ".zip":
        with path.open("wb") as file:
            file.writelines(lines)
        return
    member = zipfile.ZipInfo("annotations.xml")  # with no date, so that the same tracks give the same bytes
    member.compress_type = zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(path, "w") as archive, archive.open(member, "w", force_zip64=True) as packed:
        packed.writelines(lines)


def _lines(frames: pl.DataFrame, name: str, length: int, size: tuple[int, int] | None) -> Iterator[str]:
    boxed = "left" in frames
    tag, places = ("box", BOX) if boxed else ("points", ("x", "y"))
    form = " ".join(f'{side}="{{:.2f}}"' for side in _SIDES) if boxed else 'points="{:.4f},{:.4f}"'
    yield '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n  <meta>\n    <task>'
    yield f"      <name>{_text(name)}</name><size>{length}</size><mode>interpolation</mode>"
    yield f"      <start_frame>0</start_frame><stop_frame>{max(length - 1, 0)}</stop_frame>"
    yield "      <labels><label><name>person</name><attributes><attribute><name>track_id</name><mutable>False</mutable>"
    yield "        <input_type>text</input_type><default_value/><values/></attribute></attributes></label></labels>"
    if size:
        yield f"      <original_size><width>{size[0]}</width><height>{size[1]}</height></original_size>"
    yield "    </task>\n  </meta>"
    for (number, own_id), track in frames.group_by("number", "track_id", maintain_order=True):
        yield f'  <track id="{number}" label="person" source="auto">'
        rest = f'z_order="0"><attribute name="track_id">{_text(str(own_id))}</attribute></{tag}>'
        for frame, following, *place in track.select("frame", pl.col("frame").shift(-1).alias("next"), *places).rows():
            leaves = following != frame + 1 and frame + 1 < length
            for outside in (0, 1) if leaves else (0,):
                state = f'frame="{frame + outside}" outside="{outside}" occluded="0" keyframe="1"'
                yield f"    <{tag} {state} {form.format(*place)} {rest}"
        yield "  </track>"
    yield "</annotations>"


def _text(text: str) -> str:
    """Escape text, and drop the control characters that XML cannot hold at all."""
    return escape("".join(filter(str.isprintable, text)))
