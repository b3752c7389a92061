"""From where to where people go: between the zones, and from and to the sides of the walked area."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from footfall.reports.crowd import Crowd
from footfall.reports.paths import Drawing
from footfall.types import Floats, Ints

SIDES = ("Left side", "Top", "Right side", "Bottom", "Elsewhere")
SIDE_DEPTH = 0.2  # of the walked area
MAX_ARROWS, MAX_ROWS = 10, 20


@dataclass(frozen=True)
class Flows:
    rows: list[tuple[str, str, int]]  # from, to, people: the commonest first
    others: int  # moves that have no row
    arrows: list[tuple[str, str, float, str]]  # shaft, head, width, title
    labels: list[tuple[float, float, str, str]]  # x, y, anchor, text


def find_flows(crowd: Crowd, drawing: Drawing) -> Flows | None:
    rows, place = _stations(crowd)
    names, who = [*crowd.inside, *SIDES], crowd.who[rows]
    moved = (who[1:] == who[:-1]) & (place[1:] != place[:-1])
    moves = pl.DataFrame({"who": who[1:][moved], "a": place[:-1][moved], "b": place[1:][moved]}).unique()
    counted = moves.group_by("a", "b").len().sort("len", "a", "b", descending=[True, False, False]).rows()
    if not counted:
        return None
    drawn = counted[:MAX_ARROWS]
    spots = {
        one: _spot(crowd, drawing, rows[place == one], one) for one in sorted({n for move in drawn for n in move[:2]})
    }
    arrows = [
        (*_arrow(spots[a], spots[b], width), width, f"{names[a]} to {names[b]}: {people:,}")
        for a, b, people in drawn
        if abs(spots[a] - spots[b]) > 1
        for width in [round(3 + min(19, 4 * drawn[0][2]) * people / drawn[0][2], 1)]
    ]
    labels = []
    for one, spot in spots.items():
        anchor = "start" if spot.real < 130 else "end" if spot.real > drawing.width - 130 else "middle"
        x = np.clip(spot.real + {"start": -30, "middle": 0, "end": 30}[anchor], 6, drawing.width - 6)
        labels.append((round(x), round(np.clip(spot.imag + 8, 26, drawing.height - 10)), anchor, names[one]))
    listed = [(names[a], names[b], people) for a, b, people in counted[:MAX_ROWS]]
    return Flows(listed, sum(people for *_, people in counted[MAX_ROWS:]), arrows, labels)


def _stations(crowd: Crowd) -> tuple[Ints, Ints]:
    """The rows at which someone arrives somewhere, in order, and the number of that place."""
    seen = np.flatnonzero(crowd.seconds > 0)
    if not len(seen):
        return seen, seen
    rows, places, zoned = [], [], np.zeros(len(crowd.who), bool)
    for number, inside in enumerate(crowd.inside.values()):
        first, last = crowd.visits(inside)
        rows.append(first)
        places.append(np.full(len(first), number))
        zoned[first] = zoned[last] = True
    new = np.diff(crowd.who[seen]) != 0
    ends = seen[np.append(True, new) | np.append(new, True)]
    ends = ends[~zoned[ends]]
    low, high = np.quantile(crowd.points[seen[:: len(seen) // 20_000 + 1]], (0.005, 0.995), axis=0)
    gaps = np.hstack([crowd.points[ends] - low, high - crowd.points[ends]]) / np.tile(np.maximum(high - low, 1e-9), 2)
    # A corridor is entered by its ends, however near its walls someone walks.
    narrow = np.tile(high - low < 0.35 * (high - low).max(), 2)
    gaps[:, narrow] = np.maximum(gaps[:, narrow], 0.99 * SIDE_DEPTH)
    side = np.column_stack([gaps, np.full(len(ends), SIDE_DEPTH)]).argmin(axis=1)
    row, place = np.concatenate([*rows, ends]), np.concatenate([*places, len(crowd.inside) + side])
    order = np.argsort(row, stable=True)
    return row[order], place[order]


def _spot(crowd: Crowd, drawing: Drawing, arrivals: Ints, place: int) -> complex:
    zones = list(crowd.inside.values())
    points: Floats = crowd.points[zones[place] if place < len(zones) else arrivals]
    middle = drawing.placed(np.median(points[:: len(points) // 5000 + 1], axis=0))
    return complex(*np.clip(middle, 20, (max(drawing.width - 20, 20), max(drawing.height - 20, 20))))


def _arrow(start: complex, end: complex, width: float) -> tuple[str, str]:
    """It bows to one side, which leaves room for the way back."""
    bend = (start + end) / 2 + 0.16j * (end - start)
    leaving, arriving = ((b - a) / abs(b - a) for a, b in ((start, bend), (bend, end)))
    clear, head = min(30, abs(end - start) / 6), min(14 + 1.4 * width, abs(end - start) / 3)
    tail, tip = start + clear * leaving, end - clear * arriving
    neck, barb = tip - head * arriving, 1j * arriving * (6 + width)
    text = [f"{point.real:.0f},{point.imag:.0f}" for point in (tail, bend, neck, neck + barb, tip, neck - barb)]
    return "M{}Q{} {}".format(*text[:3]), " ".join(text[3:])
