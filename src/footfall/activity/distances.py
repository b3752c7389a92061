"""The ways in which a track can be unlike an example."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from footfall.activity.outlines import WAYPOINTS, Outlines
from footfall.compiled import kernel
from footfall.threads import in_threads
from footfall.types import Floats

RESPECTS = ("speed", "stops", "route", "lane", "local regimes", "ends", "direction", "shape")
SLOW = 0.3  # of the examples' usual speed or step: below this, noise outweighs the motion
HEADING_SPAN = 3  # waypoints
SPEED_WARP = 8  # samples that two speed profiles may slide by
OVERRUN = 0.1  # the weight of distance along a lane, past the end of the example


def track_distances(tracks: Outlines, examples: Outlines) -> Floats:
    """(tracks, examples, RESPECTS). Roots are taken, so that no one respect can run away with a decision."""
    speed = float(np.quantile(examples.speeds, 0.75)) or 1.0
    step = float(np.median(np.abs(_strides(examples.routes)).mean(axis=1))) or 1.0
    (profile, stops, ends, heading), (their_profile, their_stops, their_ends, their_heading) = (
        _features(one, speed, step) for one in (tracks, examples)
    )
    jobs: list[Callable[[], Any]] = [
        partial(warped, tracks.routes, examples.routes, WAYPOINTS),
        partial(beside, tracks.routes, heading, examples.routes, their_heading),
        partial(beside, examples.routes, their_heading, tracks.routes, heading),
        partial(warped, profile, their_profile, SPEED_WARP),
    ]
    route, (lane, regimes), (their_lane, their_regimes), pace = in_threads(lambda job: job(), jobs)
    headings, their_headings = (part[..., 0] + 1j * part[..., 1] for part in (heading, their_heading))
    sizes = (np.abs(headings) ** 2).sum(axis=1)[:, None] + (np.abs(their_headings) ** 2).sum(axis=1)
    overlap = headings @ their_headings.conj().T
    respects = {
        "speed": pace,
        "stops": np.linalg.norm(stops[:, None] - their_stops, axis=2),
        "route": route,
        "lane": lane + their_lane.T,
        "local regimes": regimes + their_regimes.T,
        "ends": np.linalg.norm(ends[:, None] - their_ends, axis=2),
        "direction": np.sqrt(np.maximum(sizes - 2 * overlap.real, 0)),
        "shape": np.sqrt(np.maximum(sizes - 2 * np.abs(overlap), 0)),  # the direction, once turned to fit best
    }
    return np.sqrt(np.stack([respects[name] for name in RESPECTS], axis=-1))


def _strides(routes: Floats) -> Floats:
    return (routes[:, HEADING_SPAN:] - routes[:, :-HEADING_SPAN]) @ np.array([1, 1j])


def _features(outlines: Outlines, speed: float, step: float) -> tuple[Floats, Floats, Floats, Floats]:
    relative, strides = outlines.speeds / speed, _strides(outlines.routes)
    going = relative**2 / (relative**2 + SLOW**2)
    stops = np.column_stack(
        [going[:, :4].mean(axis=1), going[:, -4:].mean(axis=1), going.min(axis=1), going.max(axis=1)]
    )
    headings = strides / (np.abs(strides) + SLOW * step)
    ends = outlines.routes[:, [0, -1]].reshape(-1, 4)
    return np.log(relative + SLOW)[..., None], stops, ends, np.stack([headings.real, headings.imag], axis=-1)


@kernel
def warped(first: Floats, second: Floats, reach: int) -> Floats:
    """The mean distance between each two sequences when best aligned (symmetric dynamic time warping)."""
    length = first.shape[1]
    distances, table = np.empty((len(first), len(second))), np.empty((length + 1, length + 1))
    table[:] = np.inf
    table[0, 0] = 0
    for a in range(len(first)):
        for b in range(len(second)):
            for i in range(length):
                for j in range(max(i - reach, 0), min(i + reach + 1, length)):
                    apart = 0.0
                    for axis in range(first.shape[2]):
                        apart += (first[a, i, axis] - second[b, j, axis]) ** 2
                    apart = np.sqrt(apart)
                    table[i + 1, j + 1] = apart + min(table[i, j] + apart, table[i, j + 1], table[i + 1, j])
            distances[a, b] = table[length, length] / (2 * length)
    return distances


@kernel
def beside(routes: Floats, headings: Floats, examples: Floats, their_headings: Floats) -> tuple[Floats, Floats]:
    """How far each route lies from each example's path, and how far its motion is from the example's at that place.

    The second treats an example as a regime whose mean depends on position.
    """
    aside, astray = np.zeros((len(routes), len(examples))), np.zeros((len(routes), len(examples)))
    points, last = routes.shape[1], headings.shape[1] - 1
    for b in range(len(examples)):
        for a in range(len(routes)):
            for i in range(points):
                least, nearest = np.inf, 0
                for leg in range(points - 1):
                    dx, dy = (
                        examples[b, leg + 1, 0] - examples[b, leg, 0],
                        examples[b, leg + 1, 1] - examples[b, leg, 1],
                    )
                    x, y = routes[a, i, 0] - examples[b, leg, 0], routes[a, i, 1] - examples[b, leg, 1]
                    length = dx * dx + dy * dy
                    share = (x * dx + y * dy) / length if length > 0 else 0.0
                    held = min(max(share, 0.0), 1.0)
                    if (leg == 0 and share < 0) or (leg == points - 2 and share > 1):
                        held = share + (held - share) * OVERRUN
                    distance = (x - held * dx) ** 2 + (y - held * dy) ** 2
                    if distance < least:
                        least, nearest = distance, leg
                own, theirs = min(max(i - 1, 0), last), min(max(nearest - 1, 0), last)
                dx, dy = (
                    headings[a, own, 0] - their_headings[b, theirs, 0],
                    headings[a, own, 1] - their_headings[b, theirs, 1],
                )
                aside[a, b] += np.sqrt(least) / points
                astray[a, b] += np.sqrt(dx * dx + dy * dy) / points
    return aside, astray
