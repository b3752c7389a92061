"""Signed distances from tracks to zones, called depths: positive inside, negative outside, in the tracks' units."""

from collections.abc import Sequence

import numpy as np

from footfall.compiled import kernel
from footfall.scene.zones import Zone
from footfall.types import Bools, Floats, Ints

BORDER = 0.01  # of the picture: a zone drawn this close to the edge is meant to run off it
FAR = 1e30


def depths(zones: Sequence[Zone], points: Floats, offsets: Ints, size: tuple[int, int] | None) -> tuple[Floats, Ints]:
    """Return the depth of each point in the union of the zones, and the index of the nearest or deepest zone.

    `points` is (n, 2), and `offsets` bounds its tracks as in `Tracks`. `size` is the picture's, whose border is no edge
    of a zone.
    """
    depth, nearest = np.full(len(points), -FAR), np.zeros(len(points), np.int64)

    def take(candidate: Floats, zone: Ints | int) -> None:
        np.copyto(nearest, zone, where=candidate > depth)
        np.maximum(depth, candidate, out=depth)

    low, high = (-FAR, FAR) if size is None else (BORDER * np.array(size), (1 - BORDER) * np.array(size))
    for number, zone in enumerate(zones):
        if not zone.line:
            edges = edges_of(zone)
            ends = edges.reshape(-1, 2, 2)
            on_border = np.any((ends.max(axis=1) <= low) | (ends.min(axis=1) >= high), axis=1)
            take(area_depth(np.clip(points, low, high), edges, ~np.asarray(on_border)), number)
    if lines := [(number, edges_of(zone)) for number, zone in enumerate(zones) if zone.line]:
        line_depths, edge = line_depth(np.array(points), offsets, np.concatenate([edges for _, edges in lines]))
        take(line_depths, np.concatenate([[number] * len(edges) for number, edges in lines])[edge])
    return depth, nearest


def is_inside(depth: Floats) -> Bools:
    """Return whether each depth is in its area. A point on an edge is in only one of two areas that share it."""
    return ~np.signbit(depth)


def side_of(zone: Zone, points: Floats) -> Floats:
    """Return each point's distance from the straight line through a line's ends, positive on its right as drawn."""
    start, end = np.array(zone.points[0]), np.array(zone.points[-1])
    along = (end - start) / max(np.hypot(*(end - start)), 1e-12)
    return (points - start) @ (-along[1], along[0])


def edges_of(zone: Zone) -> Floats:
    """Return rows of x0, y0, x1, y1. A line's edges run so that the inside is on their right."""
    points = np.array(zone.points, float)
    if not zone.line:
        points = np.vstack([points, points[:1]])
    elif zone.inside and side_of(zone, np.array(zone.inside)) < 0:
        points = points[::-1]
    edges = np.hstack([points[:-1], points[1:]])
    return np.ascontiguousarray(edges[(points[:-1] != points[1:]).any(axis=1)])


@kernel
def _along_and_across(edges: Floats, edge: int, x: float, y: float) -> tuple[float, float, float]:
    """Return a point's share of the way along an edge, its distance to the right of it, and its squared distance."""
    x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
    x, y, dx, dy = x - x0, y - y0, x1 - x0, y1 - y0
    length = dx * dx + dy * dy
    share = (x * dx + y * dy) / length
    held = min(max(share, 0.0), 1.0)
    return share, (dx * y - dy * x) / np.sqrt(length), (x - held * dx) ** 2 + (y - held * dy) ** 2


@kernel
def area_depth(points: Floats, edges: Floats, counted: Bools) -> Floats:
    """Return each point's signed distance to a polygon's `counted` edges. Inside is by the even-odd rule."""
    depth = np.empty(len(points))
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        inside, least = False, FAR
        for edge in range(len(edges)):
            x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
                inside = not inside
            if counted[edge]:
                least = min(least, _along_and_across(edges, edge, x, y)[2])
        depth[i] = np.sqrt(least) if inside else -np.sqrt(least)
    return depth


@kernel
def line_depth(points: Floats, offsets: Ints, edges: Floats) -> tuple[Floats, Ints]:
    """Return each point's signed distance to the nearest edge of some lines, and that edge's index.

    A line has ends, so a track gets inside only by going through it, or by lying right behind it nearly throughout.
    """
    depth, nearest = np.empty(len(points)), np.empty(len(points), np.int64)
    for path in range(len(offsets) - 1):
        first, stop = offsets[path], offsets[path + 1]
        sign, points_behind = 0.0, 0
        for i in range(first, stop):
            least, behind = np.inf, False
            for edge in range(len(edges)):
                share, across, distance = _along_and_across(edges, edge, points[i, 0], points[i, 1])
                if distance < least:
                    least, nearest[i], behind = distance, edge, across > 0 and 0 <= share <= 1
                before = max(i - 1, first)
                was_share, was_across, _ = _along_and_across(edges, edge, points[before, 0], points[before, 1])
                if (across > 0) != (was_across > 0):
                    crossed_at = was_share + (share - was_share) * was_across / (was_across - across)
                    if 0 <= crossed_at <= 1:
                        if sign == 0 and across > 0:
                            for earlier in range(first, i):
                                depth[earlier] = -depth[earlier]
                        sign = 1.0 if across > 0 else -1.0
            points_behind += behind
            depth[i] = np.sqrt(least) * (sign if sign else 1.0)
        if sign == 0 and points_behind < 0.9 * (stop - first):
            for i in range(first, stop):
                depth[i] = -depth[i]
    return depth, nearest
