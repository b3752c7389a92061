"""Time series of a body's motion, and the statistics that pool them over a clip."""

from collections.abc import Callable

import numpy as np

from footfall.action.motion import (
    ACROSS_BOUNDARIES,
    COLUMNS,
    DOWN_BOUNDARIES,
    EDGES,
    FLOW,
    MOVING_EDGES,
    ROWS,
    Motion,
)
from footfall.types import Floats

MOTION_FLOOR = 1.0  # summed speeds of the particles: a hand's worth, moving a tenth of a body height a second
GRID = (5, 3)
PACE_WEIGHT = 0.6  # against 1 for each kind of histogram
QUIET = 0.3  # of the clip's mean, added to each frame's total so that a pause is not blown up into a gesture


def _shares(cells: int, fewer: int) -> Floats:
    """How much of each cell goes to each of fewer cells, which overlap so that a small shift changes little."""
    places = ((np.arange(cells) + 0.5) * fewer / cells - 0.5).clip(0, fewer - 1)
    return np.maximum(1 - np.abs(places - np.arange(fewer)[:, None]), 0).astype(np.float32)


_TO_GRID = np.kron(_shares(ROWS, GRID[0]), _shares(COLUMNS, GRID[1]))


def rooted(histograms: Floats, quiet: float) -> Floats:
    """Square roots of shares along the last axis, between which L2 is the Hellinger distance."""
    totals = histograms.sum(axis=-1, keepdims=True)
    return np.sqrt(histograms / (totals + quiet * totals.mean() + 1e-2))


def directions(motion: Motion) -> Floats:
    """The paper's histogram for each frame: it sums to 1, or is 0 where next to nothing moves."""
    totals = motion.directions.sum(axis=1, keepdims=True)
    return np.where(totals > MOTION_FLOOR, motion.directions / np.maximum(totals, MOTION_FLOOR), 0)


def grid(motion: Motion) -> Floats:
    """The whole body in each frame: every kind of histogram on a coarse grid, and the pace."""
    cells = _TO_GRID @ motion.cells.reshape(len(motion), ROWS * COLUMNS, -1)
    kinds = FLOW, ACROSS_BOUNDARIES, DOWN_BOUNDARIES, EDGES, MOVING_EDGES
    shapes = [rooted(cells[..., kind].reshape(len(motion), -1), QUIET) for kind in kinds]
    return np.hstack([*shapes, PACE_WEIGHT * _pace(motion)])


def _pace(motion: Motion) -> Floats:
    """How fast the trunk goes across and up or down. The root keeps a run from dwarfing all other differences."""
    return np.sqrt(np.abs(motion.velocity) + 0.05)


def part(series: Floats, index: int, count: int) -> Floats:
    """One of `count` equal stretches. They share rows where there are too few to go round."""
    start = len(series) * index // count
    return series[start : max(len(series) * (index + 1) // count, start + 1)]


def _change(series: Floats) -> Floats:
    """The rhythm: against the deviation, it tells how quickly each value swings."""
    return np.abs(np.diff(series, axis=0)).sum(axis=0) / max(len(series) - 1, 1)


SERIES = {"directions": directions, "grid": grid}
STATISTICS: dict[str, Callable[[Floats], Floats]] = {
    "max": lambda series: series.max(axis=0),
    "mean": lambda series: series.mean(axis=0),
    "deviation": lambda series: series.std(axis=0),
    "first": lambda series: part(series, 0, 3).mean(axis=0),
    "middle": lambda series: part(series, 1, 3).mean(axis=0),
    "last": lambda series: part(series, 2, 3).mean(axis=0),
    "thirds": lambda series: np.concatenate([part(series, i, 3).mean(axis=0) for i in range(3)]),
    "change": _change,
}


def pooled(series: Floats, statistic: str, segments: int = 1) -> Floats:
    return np.concatenate([STATISTICS[statistic](part(series, i, segments)) for i in range(segments)])
