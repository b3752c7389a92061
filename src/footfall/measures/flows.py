"""From where to where people go: between the zones, and from and to the sides of the walked area."""

from typing import Any

import numpy as np
import polars as pl

from footfall.measures.observations import Observations
from footfall.types import Ints

SIDES = ("Left side", "Top", "Right side", "Bottom", "Elsewhere")
SIDE_DEPTH = 0.2  # a side takes this share of the walked area


def flow_rows(observations: Observations) -> list[dict[str, Any]]:
    """Return how many people went from each place straight to another, commonest first, and where those places are."""
    rows, place = _arrivals(observations)
    names, who = [*observations.inside, *SIDES], observations.who[rows]
    moved = (who[1:] == who[:-1]) & (place[1:] != place[:-1])
    moves = pl.DataFrame({"who": who[1:][moved], "a": place[:-1][moved], "b": place[1:][moved]}).unique()
    counted = moves.group_by("a", "b").len().sort("len", "a", "b", descending=[True, False, False])
    zones, middles = list(observations.inside.values()), {}
    for one in np.unique(place).tolist():
        points = observations.points[zones[one] if one < len(zones) else rows[place == one]]
        middles[one] = np.median(points[:: len(points) // 5000 + 1], axis=0).tolist()
    columns = ("from", "to", "people", "from_x", "from_y", "to_x", "to_y")
    values = ((names[a], names[b], people, *middles[a], *middles[b]) for a, b, people in counted.rows())
    return [dict(zip(columns, row, strict=True)) for row in values]


def other_moves(flows: pl.DataFrame, listed: int) -> int:
    """Return the sum of the moves in a camera's `flows` that are not among the first `listed` rows."""
    return int(flows["people"][listed:].sum())


def _arrivals(observations: Observations) -> tuple[Ints, Ints]:
    """Return the rows at which someone arrives somewhere, in order, and the number of that place."""
    seen = np.flatnonzero(observations.seconds > 0)
    if not len(seen):
        return seen, seen
    rows, places, zoned = [], [], np.zeros(len(observations.who), bool)
    for number, inside in enumerate(observations.inside.values()):
        first, last = observations.visits(inside)
        rows.append(first)
        places.append(np.full(len(first), number))
        zoned[first] = zoned[last] = True
    new = np.diff(observations.who[seen]) != 0
    ends = seen[np.append(True, new) | np.append(new, True)]
    ends = ends[~zoned[ends]]
    low, high = np.quantile(observations.points[seen[:: len(seen) // 20_000 + 1]], (0.005, 0.995), axis=0)
    gaps = np.hstack([observations.points[ends] - low, high - observations.points[ends]])
    gaps /= np.tile(np.maximum(high - low, 1e-9), 2)
    # A corridor is entered by its ends, however near its walls someone walks.
    narrow = np.tile(high - low < 0.35 * (high - low).max(), 2)
    gaps[:, narrow] = np.maximum(gaps[:, narrow], 0.99 * SIDE_DEPTH)
    side = np.column_stack([gaps, np.full(len(ends), SIDE_DEPTH)]).argmin(axis=1)
    row, place = np.concatenate([*rows, ends]), np.concatenate([*places, len(observations.inside) + side])
    order = np.argsort(row, stable=True)
    return row[order], place[order]
