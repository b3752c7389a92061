"""Train the nearest-example model: learn which distance metrics tell the classes of some tracks apart."""

import numpy as np

from footfall.activity.distances import track_distances
from footfall.activity.nearest_example import NearestExampleModel, to_classes
from footfall.activity.outlines import Outlines
from footfall.statistics import softmax
from footfall.training.splits import few_of_each, fit_calibration
from footfall.types import Floats, Ints

MAX_EXAMPLES = 40  # of a class; the cost of training grows with the square
WEIGHT_COST, WEIGHT_FLOOR = 0.1, 0.05  # a gamma prior: most metrics are irrelevant, but none is ruled out
ROUNDS = 120
FOLDS = 10


def learn_nearest_example_model(outlines: Outlines, classes: Ints, labels: tuple[str, ...]) -> NearestExampleModel:
    """Fit the model to each track's outline and its index into `labels`, and calibrate its confidence."""
    kept = few_of_each(classes, MAX_EXAMPLES)
    examples, classes = outlines.take(kept), classes[kept]
    distances = track_distances(examples, examples)
    distances[np.diag_indices(len(distances))] = np.nan
    scales = np.nanmean(distances, axis=(0, 1))
    scales[scales == 0] = 1.0  # the examples do not differ by this metric
    distances /= scales
    weights = _fit_weights(distances, classes, len(labels))

    def held_out(train: Ints, test: Ints) -> Floats:
        inner = _fit_weights(distances[np.ix_(train, train)], classes[train], len(labels))
        return to_classes(distances[np.ix_(test, train)], classes[train], len(labels)) @ inner

    inverse_temperature = fit_calibration(held_out, classes, FOLDS)
    costs = to_classes(distances, classes, len(labels)) @ weights
    own = np.arange(len(labels)) == classes[:, None]
    threshold = max(1.25 * np.nan_to_num(costs[own]).max(), np.median(np.where(own, np.inf, costs).min(axis=1)))
    speeds, routes = examples.speeds, examples.routes
    return NearestExampleModel(labels, classes, speeds, routes, scales, weights, inverse_temperature, float(threshold))


def _fit_weights(distances: Floats, classes: Ints, count: int) -> Floats:
    """Return the weights under which each example is likeliest to be given its class by the others.

    Updates are multiplicative, which keeps the weights positive and needs no step size.
    """
    testable = np.bincount(classes)[classes] > 1
    if not testable.any():
        return np.ones(distances.shape[2])
    features, classes = to_classes(distances[testable], classes, count), classes[testable]
    rows, weights = np.arange(len(classes)), np.ones(distances.shape[2])
    gaps = features - features[rows, classes][:, None]
    helps, hurts = np.maximum(gaps, 0), np.maximum(-gaps, 0)
    for _ in range(ROUNDS):
        probabilities = softmax(-gaps @ weights)
        # An example that stays hopeless is more likely mislabelled than informative, and counts for less.
        probabilities *= (probabilities[rows, classes] / (probabilities[rows, classes] + 1 / count))[:, None]
        up = np.tensordot(probabilities, helps, 2) + WEIGHT_FLOOR / weights
        down = np.tensordot(probabilities, hurts, 2) + WEIGHT_COST
        weights *= np.clip(up / down, 0.5, 2) ** 0.7
    return weights
