"""The channels of the kernel: the ways in which two clips are compared.

    SERIES.STATISTIC   a statistic of a time series, as in the paper: "directions.max", "grid.change"
    words.KIND         small cuboids of motion: "words.limbs"
    phrases.KIND       the same over twice the time
    moments            each 0.3 s of the whole body, matched with the most alike in the other clip

In every channel a clip is a weighted set of points, of shape (points, 1 + dimensions) with the weight first. Only
`moments` has more than one point.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from footfall.action.bag_of_words import STEPS_S, encode, learn_words
from footfall.action.motion import Motion
from footfall.action.statistics import SERIES, grid, learn_projection, pooled, project
from footfall.types import Floats

MAX_MOMENTS, MOMENT_DIMENSIONS = 48, 64
MOMENT_STEP_S = 0.1
SAMPLED_FRAMES = 4000
PAIRS_AT_ONCE = 2_000_000


def learn_channel(channel: str, motions: Sequence[Motion]) -> dict[str, Floats]:
    """Return the arrays that a channel learns from the training clips: a projection, a vocabulary or nothing."""
    source, _, detail = channel.partition(".")
    if source in STEPS_S:
        return learn_words(motions, detail, STEPS_S[source])
    if source == "moments":
        step = -(-sum(map(len, motions)) // SAMPLED_FRAMES)
        return learn_projection(np.vstack([grid(motion)[::step] for motion in motions]), MOMENT_DIMENSIONS)
    return {}


def embed(channel: str, learnt: Mapping[str, Floats], motions: Sequence[Motion], segments: int) -> Floats:
    """Return the clips in one channel, as (clips, points, 1 + dimensions), padded with weightless copies."""
    sets = [_points(channel, learnt, motion, segments) for motion in motions]
    stacked = np.zeros((len(sets), max(len(points) for _, points in sets), 1 + sets[0][1].shape[1]), np.float32)
    for clip, (weights, points) in zip(stacked, sets, strict=True):
        clip[: len(points), 0], clip[: len(points), 1:], clip[len(points) :, 1:] = weights, points, points[0]
    return stacked


def _points(channel: str, learnt: Mapping[str, Floats], motion: Motion, segments: int) -> tuple[Floats, Floats]:
    source, _, detail = channel.partition(".")
    if source == "moments":
        frames = motion.neighbours(MOMENT_STEP_S, MAX_MOMENTS)
        energy = motion.energy[frames].sum(axis=1) + 1e-3
        return energy / energy.sum(), project(grid(motion), learnt)[frames].reshape(len(frames), -1)
    if source in STEPS_S:
        return np.ones(1), encode(motion, detail, STEPS_S[source], learnt)[None]
    return np.ones(1), pooled(SERIES[source](motion), detail, segments)[None]


def distances(these: Floats, those: Floats) -> Floats:
    """Return the symmetric chamfer distance between embedded clips, as (these, those).

    It is the weighted mean squared distance from a point of either clip to the nearest point of the other. For single
    points that is the squared L2 distance.
    """
    # With clips along the last axis, the minima below run over whole rows, which is several times as fast.
    far = those[..., 1:].transpose(1, 0, 2).reshape(-1, those.shape[2] - 1)
    far_norms, rows = np.einsum("ij,ij->i", far, far), []
    step = max(PAIRS_AT_ONCE // (these.shape[1] * len(far)), 1)
    for start in range(0, len(these), step):
        some = these[start : start + step]
        near = some[..., 1:].reshape(-1, far.shape[1])
        squares = (-2 * near) @ far.T
        squares += far_norms
        squares += np.einsum("ij,ij->i", near, near)[:, None]
        squares = squares.reshape(*some.shape[:2], those.shape[1], len(those))
        there = np.einsum("apb,ap->ab", squares.min(axis=2), some[..., 0])
        back = np.einsum("aqb,bq->ab", squares.min(axis=1), those[..., 0])
        rows.append(np.maximum(there + back, 0) / 2)
    return np.vstack(rows)
