"""Someone who stands or sits may go unseen for far longer than a walker, and is then found in the same place."""

import numpy as np

from footfall.boxes import centres, iou, longer_sides
from footfall.types import Bools, Ints, Tracks

MAX_HIDDEN_S = 30.0
RESTING_S, MAX_DRIFT = 1.5, 0.25  # at rest is moving less than this share of one's size in this time
MIN_IOU = 0.45
MAX_LOOK_DISTANCE = 4.0  # squared


def link_stays(tracks: Tracks, successor: Ints) -> Ints:
    """`successor`, with a link added wherever a track ends at rest, and a like one begins at rest in its place."""
    assert tracks.boxes is not None and tracks.appearance is not None
    successor, starts, ends = successor.copy(), tracks.starts, tracks.ends
    first, last = tracks.offsets[:-1], tracks.offsets[1:] - 1
    heads = np.flatnonzero(_at_rest(tracks, first) & ~np.isin(np.arange(len(tracks)), successor))
    heads = heads[np.argsort(starts[heads], stable=True)]
    head_times, free = starts[heads], np.ones(len(tracks), bool)
    tails = np.flatnonzero(_at_rest(tracks, last) & (successor < 0))
    for tail in tails[np.argsort(-ends[tails], stable=True)]:
        near = heads[slice(*np.searchsorted(head_times, ends[tail] + np.array([0, MAX_HIDDEN_S]), "right"))]
        alike = ((tracks.appearance[near] - tracks.appearance[tail]) ** 2).sum(axis=1) < MAX_LOOK_DISTANCE
        fits = near[free[near] & alike & (iou(tracks.boxes[[last[tail]]], tracks.boxes[first[near]])[0] >= MIN_IOU)]
        if len(fits):
            successor[tail], free[fits[0]] = fits[0], False
    return successor


def _at_rest(tracks: Tracks, ends: Ints) -> Bools:
    """For each track, whether it hardly moves near the given row."""
    assert tracks.boxes is not None
    own_end = ends[tracks.owner]
    near = np.abs(tracks.time - tracks.time[own_end]) <= RESTING_S
    drift = np.hypot(*(centres(tracks.boxes) - centres(tracks.boxes[ends])[tracks.owner]).T) * near
    return np.maximum.reduceat(drift, tracks.offsets[:-1]) < MAX_DRIFT * longer_sides(tracks.boxes[ends])
