"""The cost of giving each detection to each track, by position, size, appearance and score."""

import math
from collections.abc import Sequence

import numpy as np

from footfall.boxes import BODY_ASPECT
from footfall.compiled import kernel
from footfall.tracking.parameters import TrackingParameters
from footfall.tracking.track import Track
from footfall.types import CLEAR_SCORE, Bools, Detections, Floats

EDGE_FIT = 0.25  # of a change in a box's size: so far may its centre slip at no cost
RESIZE_S, RESIZE_COVER = 0.45, 0.5  # for a box that jumps in size: the longest gap, and the share of the smaller box
RESIZE_FACTOR = 1.4  # of its length: a smaller change is no jump
HEAD = 0.15  # of a body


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
    costs = of_pairs + of_tracks[:, None] + of_scores
    # As a last resort. A box that flips between two sizes would otherwise keep two tracks going on one person.
    followed = np.array([track.confirmed and seen.time - track.detected_at < RESIZE_S for track in tracks])
    resized = share_a_head(expected, boxes) & followed[:, None] & (seen.scores >= CLEAR_SCORE)
    return np.minimum(costs, 0.99 * params.max_match_cost, out=costs, where=resized)


@kernel
def share_a_head(first: Floats, second: Floats) -> Bools:
    """Return whether each of n boxes is each of m others at another size, with its top in the same place, as (n, m).

    A box jumps in size when it takes in a reflection on the floor, or when legs come out from behind something.
    """
    shared = np.empty((len(first), len(second)), np.bool_)
    for n, (left, top, right, bottom) in enumerate(first):
        for m, (a, b, c, d) in enumerate(second):
            ours, theirs = max(right - left, bottom - top), max(c - a, d - b)
            longer, overlap = max(ours, theirs), max(min(right, c) - max(left, a), 0) * (min(bottom, d) - max(top, b))
            nested = overlap > RESIZE_COVER * min((right - left) * (bottom - top), (c - a) * (d - b))
            shared[n, m] = nested and longer > RESIZE_FACTOR * min(ours, theirs) and abs(top - b) < HEAD * longer
    return shared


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
