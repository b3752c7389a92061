"""Fit the first paper's model to labelled tracks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from footfall.activity.paper import MIN_STEPS, PAPER_PATTERNS, PaperModel, fit_class
from footfall.activity.regimes import Regimes, fit_regimes, untrained_regimes
from footfall.activity.segmentation import segment_steps
from footfall.training.splits import fit_calibration
from footfall.types import REGIMES, Floats, Ints

MAX_SEGMENTS = 3
ROUNDS, FOLDS = 3, 3
MIN_FITTED = 5  # steps; a regime with fewer keeps its untrained shape


def learn_paper_model(steps: Sequence[Floats], classes: Ints, labels: tuple[str, ...]) -> PaperModel:
    """Fit the model to each track's (n, 2) steps and its index into `labels`, and calibrate its confidence."""

    def held_out(train: Ints, test: Ints) -> Floats:
        return _fit([steps[i] for i in train], classes[train], labels).step_costs([steps[i] for i in test])

    return replace(_fit(steps, classes, labels), inverse_temperature=fit_calibration(held_out, classes, FOLDS))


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
    for _ in range(ROUNDS):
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
