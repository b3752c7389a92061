"""The first paper's classifier: a whole track is the one sequence of regimes that describes it most briefly."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from footfall.activity.regimes import Regimes, regime_costs
from footfall.activity.viterbi import viterbi
from footfall.samples import resample
from footfall.types import REGIMES, Floats, Ints, Tracks

Patterns = Mapping[str, Sequence[Sequence[str]]]
PAPER_PATTERNS: Patterns = {
    "entering": (("right", "up"), ("left", "up")),
    "exiting": (("down", "right"), ("down", "left")),
    "passing": (("right",), ("left",)),
    "browsing": (("right", "stopped", "right"), ("left", "stopped", "left")),
}
MIN_STEPS = 3  # in a segment of a real track
UNFIT = 1e6  # nats, for a pattern with more segments than the track has steps


def fit_class(
    steps: Floats, regimes: Regimes, sequences: Sequence[Sequence[str]], least: int = 1
) -> tuple[float, Ints]:
    """The description length (equations 8 and 9) under the best of a class's sequences, and each step's regime."""
    costs = regime_costs(np.array(steps, float, order="C"), regimes.means, regimes.covariances, np.zeros(2))
    count, best = len(regimes.names), (UNFIT, np.zeros(len(steps), np.int64))
    for sequence in sequences:
        states, path = np.array([regimes.names.index(name) for name in sequence]), np.zeros(len(steps), np.int64)
        order = np.arange(len(states))
        begin, finish = np.where(order == 0, math.log(count), np.inf), np.where(order == order[-1], 0.0, np.inf)
        follow = np.where(order[:, None] + 1 == order, math.log(count * len(steps)), np.inf)
        durations = np.full(len(states), max(min(least, len(steps) // len(states)), 1))
        length = viterbi(np.ascontiguousarray(costs[:, states]), begin, follow, finish, durations, path)
        best = min(best, (length, states[path]), key=lambda fit: fit[0])
    return best


def steps_of(tracks: Tracks) -> list[Floats]:
    """Each track's smoothed velocity, five times a second; in heights where there are boxes."""
    samples = resample(tracks)
    bounds = samples.offsets[np.searchsorted(samples.track, np.arange(1, len(tracks)))]
    return [*np.split(samples.velocity / samples.height[:, None], bounds)[: len(tracks)]]


@dataclass(frozen=True)
class PaperModel:
    labels: tuple[str, ...]
    sequences: tuple[tuple[tuple[str, ...], ...], ...]  # of each label
    means: Floats
    covariances: Floats
    sharpness: float = 1.0
    strange = math.inf

    @property
    def regimes(self) -> Regimes:
        return Regimes(REGIMES, self.means, self.covariances)

    @property
    def basis(self) -> str:
        written = (" or ".join(map("-".join, sequences)) for sequences in self.sequences)
        return "; ".join(f"{label}: {text}" for label, text in zip(self.labels, written, strict=True))

    def costs(self, tracks: Tracks) -> Floats:
        """(tracks, labels), in nats: the paper's Tables 1 and 2."""
        return self.step_costs(steps_of(tracks))

    def step_costs(self, steps: Sequence[Floats]) -> Floats:
        costs = [[fit_class(one, self.regimes, options, MIN_STEPS)[0] for options in self.sequences] for one in steps]
        return np.reshape(costs, (len(steps), len(self.labels)))
