"""Support vector machines, and the search for their settings by cross-validation inside the training set.

scikit-learn's SVC is as accurate, but takes several times as long over the many small fits of the search.
"""

from dataclasses import dataclass, replace

import numpy as np

from footfall.action.classifier import similarity
from footfall.action.options import ActionOptions
from footfall.compiled import kernel
from footfall.statistics import softmax
from footfall.types import Bools, Floats, Ints

TOLERANCE = 0.005  # of the margin
MAX_PASSES = 100  # steps, for each example

FOLDS = 5
COSTS = (100.0, 10.0, 1.0)
INVERSE_TEMPERATURES = np.geomspace(0.25, 64, 49)
USUAL_INVERSE_TEMPERATURE = 3.0  # where nothing can be held out: a full margin is then odds of about 20 to 1
MIN_GAIN = 1.0  # standard errors by which a change must lower the held-out loss
MIRROR_PRIOR = 0.1  # nats that it takes to give up mirroring, as a few examples may all face one way by chance
KNOWN_SHARE = 0.95  # of held-out examples that must be within the novelty threshold of their own class


def fit_one_vs_rest(gram: Floats, classes: Ints, count: int, cost: float) -> Floats:
    """Return weights of (examples, count). A row of the kernel times these gives a score for each class."""
    signs = np.where(classes == np.arange(count)[:, None], 1.0, -1.0)
    return solve_duals(np.ascontiguousarray(gram, np.float32), signs, float(cost)).T


@kernel
def solve_duals(gram: Floats, signs: Floats, cost: float) -> Floats:
    """For each row y of `signs`, return the w = y a that minimises ½ wᵀ K w − Σ a with 0 ≤ a ≤ cost."""
    weights = np.zeros(signs.shape)
    count = len(gram)
    for machine in range(len(signs)):
        y, w, scores = signs[machine], weights[machine], np.zeros(count, np.float32)
        for _ in range(MAX_PASSES * count):
            chosen, worst = -1, TOLERANCE
            for i in range(count):
                slack, size = 1 - y[i] * scores[i], y[i] * w[i]
                violation = max(slack if size < cost else 0.0, -slack if size > 0 else 0.0)
                if violation > worst:
                    chosen, worst = i, violation
            if chosen < 0:
                break
            size = y[chosen] * w[chosen] + (1 - y[chosen] * scores[chosen]) / gram[chosen, chosen]
            weight = y[chosen] * min(max(size, 0.0), cost)
            step, row = np.float32(weight - w[chosen]), gram[chosen]
            w[chosen] = weight
            for i in range(count):
                scores[i] += step * row[i]
    return weights


@dataclass(frozen=True)
class Hyperparameters:
    """What the search chooses: the numbers of the channels, whether to mirror, and the SVM's C."""

    channels: tuple[int, ...]
    mirror: bool
    cost: float


class GreedySearch:
    """A greedy search of hyperparameters, by held-out log loss.

    `distance` holds D_c / A_c, as (channels, plain then mirrored, examples, examples). `classes`, `actors` and `clips`
    have a number for each example, which may be a window of a clip.
    """

    def __init__(self, distance: Floats, classes: Ints, actors: Ints, clips: Ints, options: ActionOptions) -> None:
        self._distance, self._classes, self._clips, self._options = distance, classes, clips, options
        # Holding out whole clips is the next best thing when no action has two actors.
        self._folds = _folds(classes, actors) or _folds(classes, clips)

    def choose(self) -> Hyperparameters:
        """Start with every channel, and make the best change for as long as one clearly helps."""
        best = Hyperparameters(tuple(range(len(self._distance))), self._options.mirror, COSTS[0])
        if not self._folds:
            return best
        losses = self._calibrate(best)[1]
        while True:
            trials = {setting: self._calibrate(setting)[1] for setting in self._changes(best)}
            helpful = [one for one in trials if self._is_clear(losses - trials[one], one.mirror != best.mirror)]
            if not helpful:
                return best
            best = min(helpful, key=lambda one: trials[one].mean())
            losses = trials[best]

    def weights(self, setting: Hyperparameters) -> Floats:
        """Fit the SVMs to all the examples, and return their weights as (examples, classes)."""
        return fit_one_vs_rest(self._gram(setting), self._classes, self._classes.max() + 1, setting.cost)

    def inverse_temperature(self, setting: Hyperparameters) -> float:
        """Return the factor on the scores that gives the best held-out probabilities."""
        return self._calibrate(setting)[0] if self._folds else USUAL_INVERSE_TEMPERATURE

    def novelty_threshold(self, setting: Hyperparameters) -> float:
        """Return the distance from its best class beyond which a clip is unfamiliar.

        It is between how far held-out examples lie from their own class and how far from any other, which is how far an
        action that was never seen would lie.
        """
        distance, same = self._mean_distance(setting), self._classes[:, None] == self._classes
        if not self._folds:
            return float(np.median(np.where(same, np.inf, distance).min(axis=1)))
        own, other = [], []
        for train, test in self._folds:
            own += list(np.where(same, distance, np.inf)[np.ix_(test, train)].min(axis=1))
            other += list(np.where(same, np.inf, distance)[np.ix_(test, train)].min(axis=1))
        return float(max(np.quantile(own, KNOWN_SHARE), np.sqrt(np.median(own) * np.median(other))))

    def _changes(self, setting: Hyperparameters) -> list[Hyperparameters]:
        changes = [replace(setting, cost=cost) for cost in COSTS if cost < setting.cost]
        if setting.mirror:
            changes.append(replace(setting, mirror=False))
        if self._options.select and len(kept := setting.channels) > 1:
            changes += [replace(setting, channels=kept[:i] + kept[i + 1 :]) for i in range(len(kept))]
            # Among many channels, no single removal makes a clear difference even where one channel alone does best.
            changes += [replace(setting, channels=(channel,)) for channel in kept if len(kept) > 2]
        return changes

    def _is_clear(self, gains: Floats, drops_mirror: bool) -> bool:
        gains = gains - MIRROR_PRIOR if drops_mirror else gains
        # Windows of one clip are not independent, so the error is that of a mean over clips.
        return bool(gains.mean() > MIN_GAIN * gains.std() / np.sqrt(self._clips.max() + 1) + 1e-4)

    def _mean_distance(self, setting: Hyperparameters) -> Floats:
        views = 2 if setting.mirror else 1
        mean = sum(self._distance[channel, :views] for channel in setting.channels) / len(setting.channels)
        nearer = np.min(mean, axis=0)
        return (nearer + nearer.T) / 2

    def _gram(self, setting: Hyperparameters) -> Floats:
        return similarity(self._mean_distance(setting), self._options.gamma, len(setting.channels))

    def _calibrate(self, setting: Hyperparameters) -> tuple[float, Floats]:
        """Return the inverse temperature of least held-out log loss, and each held-out example's loss under it."""
        gram, count = self._gram(setting), self._classes.max() + 1
        held_out = []
        for train, test in self._folds:
            weights = fit_one_vs_rest(gram[np.ix_(train, train)], self._classes[train], count, setting.cost)
            held_out.append(gram[np.ix_(test, train)] @ weights)
        truth = np.concatenate([self._classes[test] for _, test in self._folds])
        # Platt's soft targets: n clips all right are evidence for odds of about n to 1, and no more.
        slip = 1 / (self._clips.max() + 3)
        targets = np.where(truth[:, None] == np.arange(count), 1 - slip, slip / (count - 1))
        probabilities = softmax(INVERSE_TEMPERATURES[:, None, None] * np.vstack(held_out))
        losses = -(targets * np.log(probabilities + 1e-300)).sum(axis=-1)
        best = losses.mean(axis=1).argmin()
        return float(INVERSE_TEMPERATURES[best]), losses[best]


def _folds(classes: Ints, groups: Ints) -> list[tuple[Bools, Bools]]:
    """Return masks of training and test rows, with each group on one side. Only classes trained on are tested."""
    folds = []
    for fold in range(FOLDS):
        train = groups % FOLDS != fold
        test = ~train & np.isin(classes, classes[train])
        if test.any() and len(np.unique(classes[train])) > 1:
            folds.append((train, test))
    return folds
