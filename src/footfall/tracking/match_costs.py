"""The cost of giving each detection to each track, by position, size, appearance and score."""

import math
from collections.abc import Sequence

import numpy as np

from footfall.boxes import BODY_ASPECT
from footfall.compiled import kernel
from footfall.tracking.parameters import TrackingParameters
from footfall.tracking.track import Track
from footfall.types import CLEAR_SCORE, Detections, Floats

EDGE_FIT = 0.25  # of a change in a box's size: so far may its centre slip at no cost


def match_costs(
    tracks: Sequence[Track], expected: Floats, boxes: Floats, seen: Detections, params: TrackingParameters
) -> Floats:
    """Return costs (tracks, detections) in nats. `expected` and `boxes` are theirs, in the first frame's pixels."""
    variances = np.array([track.position_variance + params.position_noise**2 for track in tracks])
    tentative = [track.hits < params.min_hits for track in tracks]  # one nat, so that an established track wins a tie
    of_tracks = np.log(variances / params.position_noise**2) + tentative
    of_scores = params.score_weight * np.log(CLEAR_SCORE / seen.scores.clip(0.01, CLEAR_SCORE))
    unlike = squared_distances(np.array([track.appearance for track in tracks]), seen.appearance)
    of_pairs = box_costs(expected, variances, boxes, params.size_noise) + np.minimum(unlike, params.max_appearance_cost)
    return of_pairs + of_tracks[:, None] + of_scores


@kernel
def box_costs(expected: Floats, variances: Floats, boxes: Floats, size_noise: float) -> Floats:
    """Return the cost (n, m) of each box's place and size, given each expected box and the variance of its centre."""
    costs = np.empty((len(expected), len(boxes)))
    for n, (left, top, right, bottom) in enumerate(expected):
        width, height = right - left, bottom - top
        for m, (a, b, c, d) in enumerate(boxes):
            # Where part of a body is hidden, one edge of its box still fits.
            across = max(abs(left + right - a - c) / 2 - EDGE_FIT * abs(width - (c - a)), 0)
            down = max(abs(top + bottom - b - d) / 2 - EDGE_FIT * abs(height - (d - b)), 0)
            growth = (math.log((c - a) / width) / 2) ** 2 + math.log((d - b) / height) ** 2
            miss = (across**2 + down**2) / (variances[n] * BODY_ASPECT * width * height)
            costs[n, m] = (miss + growth / size_noise**2) / 2
    return costs


@kernel
def squared_distances(first: Floats, second: Floats) -> Floats:
    """Return the squared distance (n, m) from each of n rows to each of m others."""
    distances = np.zeros((len(first), len(second)))
    for n in range(len(first)):
        for m in range(len(second)):
            total = 0.0
            for k in range(first.shape[1]):
                total += (first[n, k] - second[m, k]) ** 2
            distances[n, m] = total
    return distances
