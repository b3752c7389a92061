"""Turn class scores into probabilities that mean what they say."""

import numpy as np

from footfall.types import Bools, Floats, Ints

BINS = 10


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def fit_sharpness(scores: Floats, classes: Ints) -> float:
    """The factor on held-out scores that predicts their classes best.

    After Platt, n right answers are taken to show a chance of (n + 1) / (n + 2), not certainty.
    """
    count = len(classes)
    factors = np.geomspace(1e-3, 30, 120)
    chances = softmax(factors[:, None, None] * scores)[:, np.arange(count), classes].clip(1e-9, 1 - 1e-9)
    fit = ((count + 1) * np.log(chances) + np.log1p(-chances)).sum(axis=1)
    return float(factors[fit.argmax()])


def calibration_error(confidence: Floats, right: Bools) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))
