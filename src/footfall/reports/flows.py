"""Flows between zones, as arrows on the scene."""

from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.reports.paths import Drawing

MAX_ARROWS = 10


class Arrow(NamedTuple):
    """The people who went from one place to another."""

    shaft: str  # an SVG path
    head: str  # an SVG polygon
    width: float
    title: str


class FlowMap(NamedTuple):
    """The arrows of a camera's commonest moves, and the names of their ends."""

    arrows: list[Arrow]
    labels: list[dict[str, object]]  # x, y, anchor and text


def draw_flows(table: pl.DataFrame, drawing: Drawing) -> FlowMap:
    """Draw the commonest of a camera's rows of `flows`."""
    moves, spots, arrows, labels = table.head(MAX_ARROWS).to_dicts(), {}, [], []
    corner = np.maximum((drawing.width - 20, drawing.height - 20), 20)
    for move in moves:
        for end in ("from", "to"):
            spots[move[end]] = complex(*drawing.placed(np.array([move[f"{end}_x"], move[f"{end}_y"]])).clip(20, corner))
        start, stop, most = spots[move["from"]], spots[move["to"]], moves[0]["people"]
        if abs(start - stop) > 1:
            width = round(3 + min(19, 4 * most) * move["people"] / most, 1)
            arrows.append(Arrow(*_arrow(start, stop, width), width, "{from} to {to}: {people:,}".format(**move)))
    for name, spot in spots.items():
        anchor = "start" if spot.real < 130 else "end" if spot.real > drawing.width - 130 else "middle"
        x = np.clip(spot.real + {"start": -30, "middle": 0, "end": 30}[anchor], 6, drawing.width - 6)
        y = np.clip(spot.imag + 8, 26, drawing.height - 10)
        labels.append({"x": round(x), "y": round(y), "anchor": anchor, "text": name})
    return FlowMap(arrows, labels)


def _arrow(start: complex, end: complex, width: float) -> tuple[str, str]:
    """Return a shaft and a head. It bows to one side, which leaves room for the way back."""
    bend = (start + end) / 2 + 0.16j * (end - start)
    leaving, arriving = ((b - a) / abs(b - a) for a, b in ((start, bend), (bend, end)))
    clear, head = min(30, abs(end - start) / 6), min(14 + 1.4 * width, abs(end - start) / 3)
    tail, tip = start + clear * leaving, end - clear * arriving
    neck, barb = tip - head * arriving, 1j * arriving * (6 + width)
    text = [f"{point.real:.0f},{point.imag:.0f}" for point in (tail, bend, neck, neck + barb, tip, neck - barb)]
    return "M{}Q{} {}".format(*text[:3]), " ".join(text[3:])
