"""Learn which respects tell the classes of some tracks apart."""

import numpy as np

from footfall.activity.distances import track_distances
from footfall.activity.nearest_example import NearestExampleModel, to_classes
from footfall.activity.outlines import Outlines
from footfall.statistics import softmax
from footfall.training.splits import cross_fitted_sharpness, few_of_each
from footfall.types import Floats, Ints

MAX_EXAMPLES = 40  # of a class; the cost of training grows with the square
WEIGHT_COST, WEIGHT_FLOOR = 0.1, 0.05  # a gamma prior: most respects are irrelevant, but none is ruled out
ROUNDS = 120
FOLDS = 10


def learn_likeness(outlines: Outlines, classes: Ints, labels: tuple[str, ...]) -> NearestExampleModel:
    kept = few_of_each(classes, MAX_EXAMPLES)
    examples, classes = outlines.take(kept), classes[kept]
    apart = track_distances(examples, examples)
    apart[np.diag_indices(len(apart))] = np.nan
    scales = np.nanmean(apart, axis=(0, 1))
    scales[scales == 0] = 1.0  # the examples do not differ in this respect
    apart /= scales
    weights = _fit_weights(apart, classes, len(labels))

    def held_out(train: Ints, test: Ints) -> Floats:
        inner = _fit_weights(apart[np.ix_(train, train)], classes[train], len(labels))
        return to_classes(apart[np.ix_(test, train)], classes[train], len(labels)) @ inner

    sharpness = cross_fitted_sharpness(held_out, classes, FOLDS)
    costs = to_classes(apart, classes, len(labels)) @ weights
    own = np.arange(len(labels)) == classes[:, None]
    strange = max(1.25 * np.nan_to_num(costs[own]).max(), np.median(np.where(own, np.inf, costs).min(axis=1)))
    return NearestExampleModel(
        labels, classes, examples.speeds, examples.routes, scales, weights, sharpness, float(strange)
    )


def _fit_weights(apart: Floats, classes: Ints, count: int) -> Floats:
    """The weights under which each example is likeliest to be given its class by the others.

    Updates are multiplicative, which keeps the weights positive and needs no step size.
    """
    testable = np.bincount(classes)[classes] > 1
    if not testable.any():
        return np.ones(apart.shape[2])
    features, classes = to_classes(apart[testable], classes, count), classes[testable]
    rows, weights = np.arange(len(classes)), np.ones(apart.shape[2])
    gaps = features - features[rows, classes][:, None]
    helps, hurts = np.maximum(gaps, 0), np.maximum(-gaps, 0)
    for _ in range(ROUNDS):
        chances = softmax(-gaps @ weights)
        # An example that stays hopeless is more likely mislabelled than informative, and counts for less.
        chances *= (chances[rows, classes] / (chances[rows, classes] + 1 / count))[:, None]
        up, down = (
            np.tensordot(chances, helps, 2) + WEIGHT_FLOOR / weights,
            np.tensordot(chances, hurts, 2) + WEIGHT_COST,
        )
        weights *= np.clip(up / down, 0.5, 2) ** 0.7
    return weights
