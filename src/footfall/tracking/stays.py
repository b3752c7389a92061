"""Link the tracklets of someone who stands or sits, and may go unseen for far longer than a walker."""

import numpy as np

from footfall.boxes import centres, iou, longer_sides
from footfall.tracking.parameters import TrackingParameters
from footfall.types import Ints, Tracks

RESTING_S = 1.5  # of a track's end, over which its drift is measured


def link_stays(tracks: Tracks, successors: dict[int, int], params: TrackingParameters) -> None:
    """Add to `successors` a link wherever a track ends at rest, and a similar one begins at rest in its place."""
    assert tracks.boxes is not None and tracks.appearance is not None
    starts, ends, first, last = tracks.starts, tracks.ends, tracks.offsets[:-1], tracks.offsets[1:] - 1
    heads = np.setdiff1d(_at_rest(tracks, first, params.max_stay_drift), list(successors.values()))
    tails = np.setdiff1d(_at_rest(tracks, last, params.max_stay_drift), list(successors))
    heads = heads[np.argsort(starts[heads], stable=True)]
    head_times, free = starts[heads], np.ones(len(tracks), bool)
    for tail in tails[np.argsort(-ends[tails], stable=True)].tolist():
        near = heads[slice(*np.searchsorted(head_times, [ends[tail], ends[tail] + params.max_stay_gap_s], "right"))]
        alike = ((tracks.appearance[near] - tracks.appearance[tail]) ** 2).sum(axis=1) < params.max_stay_appearance
        in_place = iou(tracks.boxes[[last[tail]]], tracks.boxes[first[near]])[0] >= params.min_stay_iou
        if fits := near[free[near] & alike & in_place].tolist():
            successors[tail], free[fits[0]] = fits[0], False


def _at_rest(tracks: Tracks, ends: Ints, max_drift: float) -> Ints:
    """Return the tracks that hardly move near their row in `ends`."""
    assert tracks.boxes is not None
    own_end = ends[tracks.owner]
    near = np.abs(tracks.time - tracks.time[own_end]) <= RESTING_S
    drift = np.hypot(*(centres(tracks.boxes) - centres(tracks.boxes[ends])[tracks.owner]).T) * near
    furthest = np.maximum.reduceat(drift, tracks.offsets[:-1])
    return np.flatnonzero(furthest < max_drift * longer_sides(tracks.boxes[ends]))
