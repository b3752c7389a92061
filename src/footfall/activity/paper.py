"""The first paper's classifier: a whole track is the one sequence of regimes that describes it most briefly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from footfall.activity.regimes import Regimes, regime_costs
from footfall.activity.segmentation import layered_viterbi
from footfall.samples import resample
from footfall.types import REGIMES, Bools, Floats, Ints, Tracks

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
    steps: Floats, regimes: Regimes, sequences: Sequence[Sequence[str]], min_steps: int = 1
) -> tuple[float, Ints]:
    """Fit the best of a class's regime sequences to the (n, 2) steps.

    Returns the description length in nats (equations 8 and 9), and the regime of each step.
    """
    costs = regime_costs(np.array(steps, float, order="C"), regimes.means, regimes.covariances, np.zeros(2))
    count, best = len(regimes.names), (UNFIT, np.zeros(len(steps), np.int64))
    for sequence in sequences:
        states, path = np.array([regimes.names.index(name) for name in sequence]), np.zeros(len(steps), np.int64)
        order = np.arange(len(states))
        finish = np.where(order == order[-1], 0.0, np.inf)
        duration = max(min(min_steps, len(steps) // len(states)), 1)
        length = layered_viterbi(costs[:, states], order, finish, count, duration, path)
        best = min(best, (length, states[path]), key=lambda fit: fit[0])
    return best


def steps_of(tracks: Tracks) -> list[Floats]:
    """Return each track's smoothed velocity five times a second, as (n, 2). It is in heights where there are boxes."""
    samples = resample(tracks)
    bounds = samples.offsets[np.searchsorted(samples.track, np.arange(1, len(tracks)))]
    return [*np.split(samples.velocity / samples.height[:, None], bounds)[: len(tracks)]]


@dataclass(frozen=True)
class PaperModel:
    """A trained form of that classifier: the five regimes, and the sequences of them that each label may be."""

    labels: tuple[str, ...]
    sequences: tuple[tuple[tuple[str, ...], ...], ...]  # of each label
    means: Floats
    covariances: Floats
    inverse_temperature: float = 1.0  # of the softmax that turns costs into probabilities
    min_confidence: float = 0.0  # set for a run, and not stored

    @property
    def basis(self) -> str:
        """What the model tells its labels apart by, in words."""
        written = (" or ".join(map("-".join, sequences)) for sequences in self.sequences)
        return "; ".join(f"{label}: {text}" for label, text in zip(self.labels, written, strict=True))

    def judge(self, tracks: Tracks) -> tuple[Floats, Bools]:
        """Return the tracks' `step_costs`, and whether each is like its best class, as the paper takes all to be."""
        return self.step_costs(steps_of(tracks)), np.ones(len(tracks), bool)

    def step_costs(self, steps: Sequence[Floats]) -> Floats:
        """Return the description lengths in nats, as (tracks, labels): the paper's Tables 1 and 2."""
        regimes = Regimes(REGIMES, self.means, self.covariances)
        costs = [[fit_class(one, regimes, options, MIN_STEPS)[0] for options in self.sequences] for one in steps]
        return np.reshape(costs, (len(steps), len(self.labels)))
