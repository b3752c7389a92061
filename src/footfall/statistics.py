"""Calibrated probabilities and confidence intervals."""

import math

import numpy as np

from footfall.types import Bools, Floats, Ints

BINS = 10
Z = 1.96


def softmax(scores: Floats) -> Floats:
    """Turn scores into probabilities along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_inverse_temperature(scores: Floats, classes: Ints) -> float:
    """Return the factor on held-out scores, (examples, classes), under which softmax best predicts their classes.

    After Platt, n right answers are taken to show a probability of (n + 1) / (n + 2), not certainty.
    """
    count = len(classes)
    factors = np.geomspace(1e-3, 30, 120)
    probabilities = softmax(factors[:, None, None] * scores)[:, np.arange(count), classes].clip(1e-9, 1 - 1e-9)
    likelihood = ((count + 1) * np.log(probabilities) + np.log1p(-probabilities)).sum(axis=1)
    return float(factors[likelihood.argmax()])


def calibration_error(confidence: Floats, right: Bools) -> float:
    """Return the expected calibration error: the mean gap between confidence and accuracy, over ten bins."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def wilson(share: float, count: float) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share that was seen in `count` trials."""
    if not count:
        return 0.0, 1.0
    middle, scale = share + Z**2 / (2 * count), 1 + Z**2 / count
    half_width = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    return max((middle - half_width) / scale, 0.0), min((middle + half_width) / scale, 1.0)
