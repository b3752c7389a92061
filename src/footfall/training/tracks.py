"""Fit a model of tracks: the nearest example, or the first paper's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from footfall.activity.nearest_example import NearestExampleModel, to_classes, track_distances
from footfall.activity.outlines import Outlines
from footfall.activity.paper import MIN_STEPS, PAPER_PATTERNS, PaperModel, fit_class
from footfall.activity.regimes import Regimes, fit_regimes, untrained_regimes
from footfall.activity.segmentation import segment_steps
from footfall.statistics import softmax
from footfall.training.splits import few_of_each, fit_calibration
from footfall.types import REGIMES, Floats, Ints

MAX_SEGMENTS = 3
PAPER_ROUNDS, PAPER_FOLDS = 3, 3
MIN_FITTED = 5  # steps; a regime with fewer keeps its untrained shape

MAX_EXAMPLES = 40  # of a class; the cost of training grows with the square
WEIGHT_COST, WEIGHT_FLOOR = 0.1, 0.05  # a gamma prior: most metrics are irrelevant, but none is ruled out
ROUNDS = 120
FOLDS = 10

SELECTIVITY = 4  # the power of a metric's tightness within the classes, in its weight for novelty
# Of the mean distance between examples. Those of one class may agree by chance, more closely than a tracker measures.
ADDED_SPREAD, MIN_SPREAD = 0.02, 0.22
MARGIN, FEW_MARGIN = 1.55, 0.5  # times the examples' mean novelty; the second is divided by their number
LEFT_OUT_BIAS = 0.25  # over a class's size: an example has one neighbour fewer than a new track, and so seems further
KNOWN_SHARE = 0.95  # of the examples, which must be within the novelty threshold of the others
NEAR = 2.0  # times the threshold: an unlabelled track of more novelty is no neighbour of a doubtful one
MAX_SURVEYED, MAX_UNLABELLED = 2000, 300  # unlabelled tracks that are looked at, and that are kept


def learn_paper_model(steps: Sequence[Floats], classes: Ints, labels: tuple[str, ...]) -> PaperModel:
    """Fit the model to each track's (n, 2) steps and its index into `labels`, and calibrate its confidence."""

    def held_out(train: Ints, test: Ints) -> Floats:
        return _fit([steps[i] for i in train], classes[train], labels).step_costs([steps[i] for i in test])

    return replace(_fit(steps, classes, labels), inverse_temperature=fit_calibration(held_out, classes, PAPER_FOLDS))


def _fit(steps: Sequence[Floats], classes: Ints, labels: tuple[str, ...]) -> PaperModel:
    """Fit the regimes by Viterbi training: a track's steps get their labels from its class's best sequence."""
    pooled = np.concatenate(steps)
    speeds = np.hypot(*pooled.T)
    pace = float(speeds @ speeds / speeds.sum()) if speeds.any() else 1.0
    unit = untrained_regimes()
    regimes = start = Regimes(REGIMES, unit.means * pace, unit.covariances * pace**2)
    sequences = tuple(
        tuple(map(tuple, PAPER_PATTERNS[label]))
        if label in PAPER_PATTERNS
        else tuple(sorted({_sequence(steps[i], start) for i in np.flatnonzero(classes == number).tolist()}))
        for number, label in enumerate(labels)
    )
    for _ in range(PAPER_ROUNDS):
        fits = (fit_class(one, regimes, sequences[k], MIN_STEPS) for one, k in zip(steps, classes, strict=True))
        path = np.concatenate([labelled for _, labelled in fits])
        means, covariances = start.means.copy(), start.covariances.copy()
        if (enough := np.bincount(path)[path] >= MIN_FITTED).any():
            fitted = fit_regimes(pooled[enough], path[enough].tolist())
            order = [int(name) for name in fitted.names]
            means[order], covariances[order] = fitted.means, fitted.covariances
        regimes = Regimes(REGIMES, means, covariances)
    return PaperModel(labels, sequences, regimes.means, regimes.covariances)


def _sequence(steps: Floats, regimes: Regimes) -> tuple[str, ...]:
    return tuple(regimes.names[k] for k, _ in groupby(segment_steps(steps, regimes, MAX_SEGMENTS, MIN_STEPS)[0]))


def learn_nearest_example_model(
    outlines: Outlines, classes: Ints, labels: tuple[str, ...], unlabelled: Outlines | None = None
) -> NearestExampleModel:
    """Fit the model to each track's outline and its index into `labels`, and calibrate its confidence.

    The recording's `unlabelled` tracks help to tell where a class ends. They may be of any class, or of none.
    """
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
    speeds, routes = examples.speeds, examples.routes
    novelty = _fit_novelty(to_classes(distances, classes, len(labels)), classes, weights)
    model = NearestExampleModel(labels, classes, speeds, routes, scales, weights, inverse_temperature, *novelty)
    return _with_unlabelled(model, unlabelled) if unlabelled else model


def _fit_novelty(distances: Floats, classes: Ints, weights: Floats) -> tuple[float, Floats]:
    """Return the novelty threshold and the metrics' weights for it, given the examples' (examples, classes, metrics).

    What tells the taught classes from each other need not tell them from the rest. What a class's examples have in
    common does, so a metric counts for more the closer they are by it.
    """
    is_own, testable = np.arange(distances.shape[1]) == classes[:, None], np.bincount(classes)[classes] > 1
    if not testable.any():  # nothing shows how much a class varies, so it reaches as far as the next
        return float(np.median(np.where(is_own, np.inf, distances @ weights).min(axis=1))), weights
    own = distances[is_own][testable]
    spread = np.maximum(own.mean(axis=0) + ADDED_SPREAD, MIN_SPREAD)
    weights = weights / spread**SELECTIVITY
    weights /= weights @ spread
    margin = MARGIN * (1 - LEFT_OUT_BIAS * len(set(classes[testable])) / len(own)) + FEW_MARGIN / len(own)
    return max(margin, float(np.quantile(own @ weights, KNOWN_SHARE, method="lower"))), weights


def _with_unlabelled(model: NearestExampleModel, unlabelled: Outlines) -> NearestExampleModel:
    """Return the model with a sample of the unlabelled tracks that a doubtful track could lie beside."""
    surveyed = unlabelled.take(np.random.default_rng(0).permutation(len(unlabelled.routes))[:MAX_SURVEYED])
    novelty = model.measure(surveyed)[1]
    near = np.flatnonzero(novelty < NEAR * model.novelty_threshold)[:MAX_UNLABELLED]
    return replace(
        model,
        unlabelled_speeds=surveyed.speeds[near],
        unlabelled_routes=surveyed.routes[near],
        unlabelled_novelty=novelty[near],
    )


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
