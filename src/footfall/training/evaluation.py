"""Score a learner on examples that it was not trained on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.statistics import calibration_error, wilson
from footfall.training.examples import Examples
from footfall.training.splits import Split, few_of_each, group_folds, stratified_folds
from footfall.types import Ints

MAX_GROUP_FOLDS = 12
MAX_LEFT_OUT = 12  # classes, each of which costs a fit


@dataclass(frozen=True)
class Evaluation:
    """How well held-out examples were classified.

    Intervals are 95% Wilson intervals that count each example once, however many splits tested it.
    """

    method: str
    accuracy: float
    interval: tuple[float, float]
    calibration_error: float  # the mean gap between confidence and accuracy
    classes: pl.DataFrame  # label, examples, then recall and precision, each with its _low and _high
    labels: tuple[str, ...]
    confusion: Ints  # rows are the truth
    predictions: pl.DataFrame  # split, id, label, predicted, confidence
    notes: tuple[str, ...] = ()
    taught_refused: float = 0.0  # the share of held-out examples that are like none of those trained on
    untaught_refused: float | None = None  # the same for a class left out of training; None with only two classes

    @property
    def refusals(self) -> str:
        """How often the model says `unknown`, in words."""
        taught = f"{self.taught_refused:.1%} of the taught classes"
        if self.untaught_refused is None:
            return f"Refused as unknown: {taught}. It takes three classes to test one that is left out."
        return f"Refused as unknown: {self.untaught_refused:.1%} of a class left out of training, and {taught}."


def evaluate_examples(examples: Examples, folds: int | None, per_class: int | None, draws: int) -> Evaluation:
    """Cross-validate in `folds` or, given `per_class`, train on that many of each class `draws` times over."""
    method, splits = _splits(examples, folds, per_class, draws)
    parts, trained_on = [], []
    for number, (train, test) in enumerate(splits, 1):
        if len(test) and len(set(examples.classes[train])) > 1:
            model = examples.fit(train)
            probabilities, familiar = examples.predict(model, test)
            named = np.array([examples.labels.index(label) for label in model.labels])
            best = named[probabilities.argmax(1)], probabilities.max(1)
            parts.append((np.full(len(test), number), test, *best, familiar))
            trained_on.append(train)
    if not parts:
        raise FootfallError("evaluate", "no example is left over to test", "Give more examples of each class")
    split, tested, guess, confidence, familiar = map(np.concatenate, zip(*parts, strict=True))
    truth, labels, distinct = examples.classes[tested], pl.Series(examples.labels), len(set(tested))
    confusion = np.bincount(truth * len(labels) + guess, minlength=len(labels) ** 2).reshape(len(labels), -1)
    accuracy = float(np.mean(truth == guess))
    columns = {"split": split, "id": pl.Series(examples.ids).gather(tested), "label": labels.gather(truth)}
    return Evaluation(
        method=method,
        accuracy=accuracy,
        interval=wilson(accuracy, distinct),
        calibration_error=calibration_error(confidence, truth == guess),
        classes=_per_class(examples, confusion, distinct / len(tested)),
        labels=examples.labels,
        confusion=confusion,
        predictions=pl.DataFrame(columns | {"predicted": labels.gather(guess), "confidence": confidence.round(3)}),
        notes=tuple(examples.notes),
        taught_refused=float(np.mean(~familiar)),
        untaught_refused=_untaught_refused(examples, trained_on),
    )


def _untaught_refused(examples: Examples, trained_on: list[Ints]) -> float | None:
    """Leave each class out of one of the training sets, and return the mean share of its examples that is refused."""
    shares, count = [], len(examples.labels)
    for turn, left_out in enumerate(np.unique(np.linspace(0, count - 1, min(count, MAX_LEFT_OUT)).round())):
        train = trained_on[turn % len(trained_on)]
        train = train[examples.classes[train] != left_out]
        if len(set(examples.classes[train])) > 1:
            familiar = examples.predict(examples.fit(train), np.flatnonzero(examples.classes == left_out))[1]
            shares.append(np.mean(~familiar))
    return float(np.mean(shares)) if shares else None


def _splits(examples: Examples, folds: int | None, per_class: int | None, draws: int) -> tuple[str, Iterable[Split]]:
    """Return the method in words, and its splits."""
    everyone, groups = np.arange(len(examples.ids)), examples.groups
    if per_class:
        chosen = [_draw(examples, per_class, seed) for seed in range(draws)]
        taken = (np.isin(everyone, train) if groups is None else np.isin(groups, groups[train]) for train in chosen)
        splits = [(train, everyone[~used]) for train, used in zip(chosen, taken, strict=True)]
        return f"{draws} draws of {per_class} examples a class", splits
    if groups is None:
        made = list(stratified_folds(examples.classes, folds or 5))  # with few examples, there are fewer
        return f"{len(made)}-fold cross-validation", made
    actors = int(groups.max()) + 1
    folds = min(folds or MAX_GROUP_FOLDS, actors)
    return "leaving one actor out" if folds == actors else f"{folds} folds of actors", group_folds(groups, folds)


def _draw(examples: Examples, per_class: int, seed: int) -> Ints:
    if examples.groups is None:
        return few_of_each(examples.classes, per_class, seed)
    # From as few actors as will do, since an actor who is trained on cannot be tested.
    order = np.argsort(np.random.default_rng(seed).permutation(examples.groups.max() + 1)[examples.groups], stable=True)
    chosen = [order[examples.classes[order] == one][:per_class] for one in range(len(examples.labels))]
    return np.sort(np.concatenate(chosen))


def _per_class(examples: Examples, confusion: Ints, independent_share: float) -> pl.DataFrame:
    rows = []
    for number, label in enumerate(examples.labels):
        row: dict[str, object] = {"label": label, "examples": int(np.sum(examples.classes == number))}
        for name, count in (("recall", confusion[number].sum()), ("precision", confusion[:, number].sum())):
            share = float(confusion[number, number] / count) if count else None
            low, high = (None, None) if share is None else wilson(share, count * independent_share)
            row |= {name: share, f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pl.DataFrame(rows)
