"""Arithmetic on boxes of left, top, right and bottom."""

import numpy as np

from footfall.types import Floats, Ints

SAME_PERSON = 0.65  # intersection over union
MOST_BOXES = 500


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1)


def shared_areas(first: Floats, second: Floats) -> Floats:
    near, far = np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:])
    return (far - near).clip(0).prod(axis=-1)


def overlaps(first: Floats, second: Floats) -> Floats:
    shared = shared_areas(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def strongest(boxes: Floats, scores: Floats) -> Ints:
    """Non-maximum suppression."""
    order = np.argsort(-scores, stable=True)[:MOST_BOXES]
    same, kept = overlaps(boxes[order], boxes[order]) > SAME_PERSON, np.ones(len(order), bool)
    for i in range(len(order)):
        kept[i] = not (same[i, :i] & kept[:i]).any()
    return order[kept]


def as_scores(confidences: Floats) -> Floats:
    """A detector's confidences on the tracker's scale, where 0.3 is a clear sighting.

    Detectors differ in how sure they sound, so "clear" is set against this one's own boxes. Margins and percentages
    go by rank.
    """
    if not len(confidences) or np.ptp(confidences) == 0:
        return np.ones(len(confidences))
    if confidences.min() < 0 or confidences.max() > 1:
        return np.searchsorted(np.sort(confidences), confidences, "right") / len(confidences)
    clear = min(0.9 * float(np.quantile(confidences, 0.9)), 0.999 * float(np.median(confidences)))
    return np.interp(confidences, [0, clear / 2, clear, 1], [0, 0.15, 0.3, 1])
