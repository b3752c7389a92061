"""Outlines: tracks resampled to a fixed number of points, whatever their length and frame rate."""

from dataclasses import dataclass

import numpy as np

from footfall.compiled import kernel
from footfall.samples import cell_means
from footfall.types import Floats, Ints, Tracks

TIME_POINTS, WAYPOINTS = 33, 24
SPEED_SPAN = 4  # time points
MIN_MOVE = 0.04  # of a track's extent: smaller moves add nothing to its route, so standing about does not stretch it


@dataclass(frozen=True)
class Outlines:
    """The speed profile and the route of some tracks, in the tracks' own units."""

    speeds: Floats  # (tracks, TIME_POINTS − SPEED_SPAN), evenly spaced in time
    routes: Floats  # (tracks, WAYPOINTS, 2), evenly spaced along the path

    def take(self, tracks: Ints) -> Outlines:
        """Return the outlines with these numbers."""
        return Outlines(self.speeds[tracks], self.routes[tracks])


def outline(tracks: Tracks) -> Outlines:
    """Return the outline of every track."""
    positions = _at_even_times(np.ascontiguousarray(tracks.time), np.ascontiguousarray(tracks.points), tracks.offsets)
    span_s = (tracks.ends - tracks.starts)[:, None] * SPEED_SPAN / (TIME_POINTS - 1)
    moved = np.linalg.norm(positions[:, SPEED_SPAN:] - positions[:, :-SPEED_SPAN], axis=2)
    return Outlines(moved / np.where(span_s > 0, span_s, 1), waypoints(positions))


@kernel
def _at_even_times(time: Floats, points: Floats, offsets: Ints) -> Floats:
    positions = np.empty((len(offsets) - 1, TIME_POINTS, 2))
    grid, seen = np.empty(TIME_POINTS), np.empty(TIME_POINTS, np.bool_)
    for track in range(len(positions)):
        rows = slice(offsets[track], offsets[track + 1])
        means = cell_means(time[rows], points[rows], grid, seen)
        for i in range(TIME_POINTS):
            positions[track, i, 0], positions[track, i, 1] = means[i, 0], means[i, 1]
    return positions


@kernel
def waypoints(paths: Floats) -> Floats:
    """Return WAYPOINTS points at equal distances along each of the (paths, n, 2), ignoring moves under MIN_MOVE."""
    routes, count = np.empty((len(paths), WAYPOINTS, 2)), paths.shape[1]
    kept, along = np.zeros(count, np.int64), np.zeros(count)
    for track in range(len(paths)):
        x, y = paths[track, :, 0], paths[track, :, 1]
        min_move, last = MIN_MOVE * np.hypot(x.max() - x.min(), y.max() - y.min()), 0
        for i in range(1, count):
            step = np.hypot(x[i] - x[kept[last]], y[i] - y[kept[last]])
            if step > min_move or i == count - 1:
                last += 1
                kept[last], along[last] = i, along[last - 1] + step
        leg = 0
        for point in range(WAYPOINTS):
            distance = along[last] * point / (WAYPOINTS - 1)
            while leg + 1 < last and along[leg + 1] < distance:
                leg += 1
            a, b, length = kept[leg], kept[leg + 1], along[leg + 1] - along[leg]
            share = (distance - along[leg]) / length if length > 0 else 0.0
            routes[track, point, 0] = x[a] + share * (x[b] - x[a])
            routes[track, point, 1] = y[a] + share * (y[b] - y[a])
    return routes
