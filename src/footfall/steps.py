"""The steps from one observation to the next, before anything is known of units or of walking speed."""

import numpy as np
import polars as pl

from footfall.types import Bools, Floats, Tracks

NEIGHBOURS = 7  # steps that show what is usual at a place in a track
OUTLIER = 3.0  # times the usual


def continues(tracks: Tracks) -> Bools:
    """Return, for each row, whether the row before it is of the same track."""
    return np.diff(tracks.owner, prepend=-1) == 0


def intervals(tracks: Tracks) -> Floats:
    """Return, for each row, the seconds since the row before; 0 at a track's start."""
    return np.diff(tracks.time, prepend=tracks.time[:1]) * continues(tracks)


def step_lengths(tracks: Tracks) -> Floats:
    """Return, for each row, the distance from the row before; 0 at a track's start."""
    return np.hypot(*np.diff(tracks.points, axis=0, prepend=tracks.points[:1]).T) * continues(tracks)


def outliers(sizes: Floats) -> Bools:
    """Mark the steps that are far larger than those round them.

    Steps of 0 are left out, as some trackers repeat a box until their detector next runs.
    """
    moving = np.flatnonzero(sizes)
    usual = pl.Series(sizes[moving]).rolling_median(NEIGHBOURS, min_samples=1, center=True).to_numpy()
    found = np.zeros(len(sizes), bool)
    found[moving] = sizes[moving] > OUTLIER * usual
    return found


def unrolled_time(tracks: Tracks, gap: float) -> Floats:
    """Return each row's time with the tracks laid end to end, `gap` seconds apart, so that one search serves all."""
    return np.cumsum(np.where(continues(tracks), intervals(tracks), gap))
