"""Time series of a body's motion, the statistics that pool them over a clip, and PCA."""

from collections.abc import Callable, Mapping

import numpy as np

from footfall.action.motion import COLUMNS, HISTOGRAMS, ROWS, Motion
from footfall.types import Floats

MOTION_FLOOR = 1.0  # summed speeds of the particles: a hand's worth, moving a tenth of a body height a second
GRID = (5, 3)
PACE_WEIGHT = 0.6  # against 1 for each kind of histogram
QUIET = 0.3  # of the clip's mean, added to each frame's total so that a pause is not blown up into a gesture


def _shares(cells: int, fewer: int) -> Floats:
    """Return each cell's share in each of fewer cells, which overlap so that a small shift changes little."""
    places = ((np.arange(cells) + 0.5) * fewer / cells - 0.5).clip(0, fewer - 1)
    return np.maximum(1 - np.abs(places - np.arange(fewer)[:, None]), 0).astype(np.float32)


_TO_GRID = np.kron(_shares(ROWS, GRID[0]), _shares(COLUMNS, GRID[1]))


def root_shares(histograms: Floats, quiet: float) -> Floats:
    """Return the square roots of the bins' shares, along the last axis. L2 between these is the Hellinger distance.

    `quiet` times the mean total is added to each total, so that nearly empty histograms stay small.
    """
    totals = histograms.sum(axis=-1, keepdims=True)
    return np.sqrt(histograms / (totals + quiet * totals.mean() + 1e-2))


def directions(motion: Motion) -> Floats:
    """Return the paper's histogram of each frame, as (n, 32). It sums to 1, or is 0 where next to nothing moves."""
    totals = motion.directions.sum(axis=1, keepdims=True)
    return np.where(totals > MOTION_FLOOR, motion.directions / np.maximum(totals, MOTION_FLOOR), 0)


def grid(motion: Motion) -> Floats:
    """Return a row for each frame: every kind of histogram on a coarse grid, and the trunk's speed."""
    cells = _TO_GRID @ motion.cells.reshape(len(motion), ROWS * COLUMNS, -1)
    shapes = [root_shares(cells[..., kind].reshape(len(motion), -1), QUIET) for kind in HISTOGRAMS]
    # The root keeps a run from dwarfing all other differences.
    return np.hstack([*shapes, PACE_WEIGHT * np.sqrt(np.abs(motion.velocity) + 0.05)])


def _part(series: Floats, index: int, count: int) -> Floats:
    """Return one of `count` equal stretches. They share rows where there are too few to go round."""
    start = len(series) * index // count
    return series[start : max(len(series) * (index + 1) // count, start + 1)]


def _change(series: Floats) -> Floats:
    """Return the mean absolute change from one frame to the next, which tells how quickly each value swings."""
    return np.abs(np.diff(series, axis=0)).sum(axis=0) / max(len(series) - 1, 1)


SERIES = {"directions": directions, "grid": grid}
STATISTICS: dict[str, Callable[[Floats], Floats]] = {
    "max": lambda series: series.max(axis=0),
    "mean": lambda series: series.mean(axis=0),
    "deviation": lambda series: series.std(axis=0),
    "first": lambda series: _part(series, 0, 3).mean(axis=0),
    "middle": lambda series: _part(series, 1, 3).mean(axis=0),
    "last": lambda series: _part(series, 2, 3).mean(axis=0),
    "thirds": lambda series: np.concatenate([_part(series, i, 3).mean(axis=0) for i in range(3)]),
    "change": _change,
}


def pooled(series: Floats, statistic: str, segments: int = 1) -> Floats:
    """Cut an (n, k) series into `segments`, and return the named statistic of each, end to end."""
    return np.concatenate([STATISTICS[statistic](_part(series, i, segments)) for i in range(segments)])


def learn_projection(points: Floats, dimensions: int) -> dict[str, Floats]:
    """Return the `centre` and leading `axes` of the (n, k) points, scaled to give them a total variance of 1."""
    centre = points.mean(axis=0)
    variances, axes = np.linalg.eigh((points - centre).T @ (points - centre) / len(points))
    return {"centre": centre, "axes": axes[:, -dimensions:] / np.sqrt(variances[-dimensions:].sum() + 1e-6)}


def project(points: Floats, projection: Mapping[str, Floats]) -> Floats:
    return (points - projection["centre"]) @ projection["axes"]
