"""CAVIAR's XML: box centres and labels for each frame, from 0, at 25 frames a second."""

from collections.abc import Iterable

import polars as pl

from footfall.formats.markup import Element
from footfall.formats.raw import RawTable

FPS = 25
LABELS = ("context", "situation", "movement", "role")
_BOX = {"centre_x": "xc", "centre_y": "yc", "width": "w", "height": "h"}


def from_caviar(elements: Iterable[Element], subject: object) -> RawTable:
    """Return a row for each person in each frame. Groups are skipped, as their members are listed too."""
    rows, row, frames = [], dict[str, str | None](), 0
    for element in elements:
        if element.tag == "box" and element.within("objectlist", "object"):
            row |= {ours: element.attributes.get(theirs) for ours, theirs in _BOX.items()}
        elif element.tag in LABELS and element.within("object", "hypothesislist", "hypothesis"):
            row.setdefault(element.tag, element.text.strip())
        elif element.tag == "object" and element.within("frame", "objectlist"):
            frame = element.ancestors[-2].attributes.get("number")
            rows.append(row | {"track_id": element.attributes.get("id"), "frame": frame})
            row = {}
        elif element.tag == "frame" and (number := element.attributes.get("number", "")[:9]).isdecimal():
            frames = max(frames, int(number) + 1)
    table = pl.DataFrame(rows, dict.fromkeys(("track_id", "frame", *_BOX, *LABELS), pl.String))
    return RawTable(table.with_columns(activity="context"), subject, fps=FPS, frames=(0, frames))
