"""Maximum-likelihood segmentation, with the number of segments chosen by minimum description length.

The paper's criterion (equations 8 and 9) is −log p + T log c + (T − 1) log n. That is log c for the first segment and
log cn for each switch, so one pass of dynamic programming finds the optimum that the paper searches for exhaustively.
"""

import math
from dataclasses import dataclass

import numpy as np

from footfall.compiled import kernel
from footfall.motion.pace import Pace
from footfall.motion.samples import STEP_S, Samples
from footfall.regimes.model import Regimes, regime_costs
from footfall.regimes.search import cheapest_path
from footfall.types import Floats, Ints

LEAST_SEGMENT_S = 0.6  # real steps are correlated, so shorter runs are mostly noise


@dataclass(frozen=True)
class Segments:
    """Half-open stretches of one regime, as parallel arrays."""

    track: Ints
    regime: Ints
    start: Floats
    end: Floats
    first: Ints  # sample
    speed: Floats  # in the source's units a second

    def mean_of(self, values: Floats) -> Floats:
        """Of one value for each sample."""
        return _run_means(values, self.first)


def segment_steps(steps: Floats, regimes: Regimes, most: int | None = None, least: int = 1) -> tuple[Ints, float]:
    """The regime of each step and the description length, with at most `most` segments of at least `least` steps."""
    steps, path = np.ascontiguousarray(steps, float), np.zeros(len(steps), np.int64)
    costs = regime_costs(steps, regimes.means, regimes.covariances, np.zeros(2))
    if most is None:
        return path, _shortest_description(costs, least, path)
    # One layer of states for each segment, and switches only into the next layer.
    count = len(regimes.names)
    layer = np.arange(most * count) // count
    begin = np.where(layer == 0, math.log(count), np.inf)
    follow = np.where(layer[:, None] + 1 == layer, math.log(count * len(steps)), np.inf)
    durations = np.full(len(layer), min(least, len(steps)))
    length = cheapest_path(np.tile(costs, most), begin, follow, np.zeros(len(layer)), durations, path)
    return path % count, length


def segment_samples(samples: Samples, pace: Pace, regimes: Regimes) -> Segments:
    noise, least = pace.noise(samples), round(LEAST_SEGMENT_S / STEP_S)
    path = _segment_spells(pace.velocity(samples), samples.offsets, noise, regimes.means, regimes.covariances, least)
    begins = np.diff(path, prepend=-1) != 0
    begins[samples.offsets[:-1]] = True
    first = np.flatnonzero(begins)
    stop, spell = np.append(first, len(path))[1:], samples.spell[first]
    speed = _run_means(np.hypot(*samples.velocity.T), first)
    return Segments(samples.track[spell], path[first], *samples.edges(first, stop, spell), first, speed)


def _run_means(values: Floats, first: Ints) -> Floats:
    return np.add.reduceat(values, first) / np.diff(first, append=len(values))


@kernel
def describe_spells(costs: Floats, offsets: Ints) -> Floats:
    """The description length of each run of rows of `costs`, which has a column for each regime."""
    lengths, path = np.empty(len(offsets) - 1), np.zeros(len(costs), np.int64)
    for spell in range(len(lengths)):
        rows = slice(offsets[spell], offsets[spell + 1])
        lengths[spell] = _shortest_description(costs[rows], min(len(costs), 1), path[rows])
    return lengths


@kernel
def _shortest_description(costs: Floats, least: int, path: Ints) -> float:
    steps, count = costs.shape
    begin, follow, finish, durations = (
        np.empty(count),
        np.empty((count, count)),
        np.zeros(count),
        np.empty(count, np.int64),
    )
    begin[:], follow[:], durations[:] = np.log(count), np.log(count * steps), min(least, steps)
    return cheapest_path(costs, begin, follow, finish, durations, path)


@kernel
def _segment_spells(
    steps: Floats, offsets: Ints, noise: Floats, means: Floats, covariances: Floats, least: int
) -> Ints:
    path = np.zeros(len(steps), np.int64)
    for spell in range(len(offsets) - 1):
        rows = slice(offsets[spell], offsets[spell + 1])
        _shortest_description(regime_costs(steps[rows], means, covariances, noise[spell]), least, path[rows])
    return path
