"""Ways to hold examples out."""

from collections.abc import Callable, Iterator

import numpy as np

from footfall.statistics import fit_inverse_temperature
from footfall.types import Floats, Ints

Split = tuple[Ints, Ints]  # what to train on, and what to test


def stratified_folds(classes: Ints, folds: int, seed: int = 0) -> Iterator[Split]:
    """Yield folds that test every example once, except the only one of its class, which is always trained on."""
    order = np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))
    fold = np.empty(len(classes), np.int64)
    fold[order] = np.arange(len(classes)) % folds
    fold[np.bincount(classes)[classes] == 1] = -1
    for number in np.unique(fold[fold >= 0]):
        yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)


def fit_calibration(held_out_costs: Callable[[Ints, Ints], Floats], classes: Ints, folds: int) -> float:
    """Return the softmax factor that suits costs which `held_out_costs(train, test)` gives, fold by fold."""
    if not (splits := list(stratified_folds(classes, folds))):
        return 1.0
    scores = -np.concatenate([held_out_costs(train, test) for train, test in splits])
    return fit_inverse_temperature(scores, np.concatenate([classes[test] for _, test in splits]))


def group_folds(groups: Ints, folds: int) -> Iterator[Split]:
    """Yield folds that keep all of a group's examples on one side."""
    for number in np.unique(groups % folds):
        yield np.flatnonzero(groups % folds != number), np.flatnonzero(groups % folds == number)


def few_of_each(classes: Ints, count: int, seed: int = 0) -> Ints:
    """Return the numbers of up to `count` random examples of each class, in order."""
    random = np.random.default_rng(seed)
    chosen = [random.permutation(np.flatnonzero(classes == one))[:count] for one in np.unique(classes)]
    return np.sort(np.concatenate(chosen))
