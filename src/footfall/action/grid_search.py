"""Choose a classifier's settings by cross-validation inside its training set."""

from dataclasses import dataclass, replace

import numpy as np

from footfall.action.classifier import similarity, softmax
from footfall.action.options import Options
from footfall.action.svm import fit_machines
from footfall.types import Bools, Floats, Ints

FOLDS = 5
COSTS = (100.0, 10.0, 1.0)
STEEPNESSES = np.geomspace(0.25, 64, 49)
USUAL_STEEPNESS = 3.0  # where nothing can be held out: a full margin is then odds of about 20 to 1
DOUBT = 1.0  # standard errors by which a change must lower the held-out loss
SIDEDNESS = 0.1  # nats that it takes to give up mirroring, as a few examples may all face one way by chance
KNOWN_SHARE = 0.95  # of held-out examples that must be within reach of their own class


@dataclass(frozen=True)
class Setting:
    channels: tuple[int, ...]
    mirror: bool
    cost: float


class Tuner:
    """`apart` holds D_c / A_c in the shape (channels, plain then mirrored, examples, examples)."""

    def __init__(self, apart: Floats, classes: Ints, actors: Ints, clips: Ints, options: Options) -> None:
        self._apart, self._classes, self._clips, self._options = apart, classes, clips, options
        # Holding out whole clips is the next best thing when no action has two actors.
        self._folds = _folds(classes, actors) or _folds(classes, clips)

    def choose(self) -> Setting:
        """Start with every channel, and make the best change for as long as one clearly helps."""
        best = Setting(tuple(range(len(self._apart))), self._options.mirror, COSTS[0])
        if not self._folds:
            return best
        losses = self._calibrate(best)[1]
        while True:
            trials = [(setting, self._calibrate(setting)[1]) for setting in self._changes(best)]
            helpful = [
                (setting, after)
                for setting, after in trials
                if self._is_clear(losses - after - SIDEDNESS * (setting.mirror != best.mirror))
            ]
            if not helpful:
                return best
            best, losses = min(helpful, key=lambda trial: trial[1].mean())

    def weights(self, setting: Setting) -> Floats:
        return fit_machines(self._gram(setting), self._classes, self._classes.max() + 1, setting.cost)

    def steepness(self, setting: Setting) -> float:
        return self._calibrate(setting)[0] if self._folds else USUAL_STEEPNESS

    def reach(self, setting: Setting) -> float:
        """Between how far a held-out example lies from its own class and how far from any other, which is how far an
        action that was never seen would lie."""
        apart, same = self._mean_apart(setting), self._classes[:, None] == self._classes
        if not self._folds:
            return float(np.median(np.where(same, np.inf, apart).min(axis=1)))
        own, other = (
            np.concatenate(
                [np.where(among, apart, np.inf)[np.ix_(test, train)].min(axis=1) for train, test in self._folds]
            )
            for among in (same, ~same)
        )
        return float(max(np.quantile(own, KNOWN_SHARE), np.sqrt(np.median(own) * np.median(other))))

    def _changes(self, setting: Setting) -> list[Setting]:
        changes = [replace(setting, cost=cost) for cost in COSTS if cost < setting.cost]
        if setting.mirror:
            changes.append(replace(setting, mirror=False))
        if self._options.select and len(kept := setting.channels) > 1:
            changes += [replace(setting, channels=kept[:i] + kept[i + 1 :]) for i in range(len(kept))]
            # Among many channels, no single removal makes a clear difference even where one channel alone does best.
            changes += [replace(setting, channels=(channel,)) for channel in kept if len(kept) > 2]
        return changes

    def _is_clear(self, gains: Floats) -> bool:
        # Windows of one clip are not independent, so the error is that of a mean over clips.
        return bool(gains.mean() > DOUBT * gains.std() / np.sqrt(self._clips.max() + 1) + 1e-4)

    def _mean_apart(self, setting: Setting) -> Floats:
        mean = sum(self._apart[channel, : 1 + setting.mirror] for channel in setting.channels) / len(setting.channels)
        nearer = np.min(mean, axis=0)
        return (nearer + nearer.T) / 2

    def _gram(self, setting: Setting) -> Floats:
        return similarity(self._mean_apart(setting), self._options.sharpness, len(setting.channels))

    def _calibrate(self, setting: Setting) -> tuple[float, Floats]:
        """The steepness of least held-out log loss, and each held-out example's loss under it."""
        gram, count = self._gram(setting), self._classes.max() + 1
        scores = np.vstack(
            [
                gram[np.ix_(test, train)]
                @ fit_machines(gram[np.ix_(train, train)], self._classes[train], count, setting.cost)
                for train, test in self._folds
            ]
        )
        truth = np.concatenate([self._classes[test] for _, test in self._folds])
        # Platt's soft targets: n clips all right are evidence for odds of about n to 1, and no more.
        slip = 1 / (self._clips.max() + 3)
        targets = np.where(truth[:, None] == np.arange(count), 1 - slip, slip / (count - 1))
        losses = -(targets * np.log(softmax(STEEPNESSES[:, None, None] * scores) + 1e-300)).sum(axis=-1)
        best = losses.mean(axis=1).argmin()
        return float(STEEPNESSES[best]), losses[best]


def _folds(classes: Ints, groups: Ints) -> list[tuple[Bools, Bools]]:
    """Training and test rows, with each group on one side. A row is tested only if its class is among the rest."""
    folds = []
    for fold in range(FOLDS):
        train = groups % FOLDS != fold
        test = ~train & np.isin(classes, classes[train])
        if test.any() and len(np.unique(classes[train])) > 1:
            folds.append((train, test))
    return folds
