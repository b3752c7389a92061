"""Maximum-likelihood segmentation, with the number of segments chosen by minimum description length.

The paper's criterion (equations 8 and 9) is −log p + T log c + (T − 1) log n. That is log c for the first segment and
log cn for each switch, so one pass of dynamic programming finds the optimum that the paper searches for exhaustively.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from footfall.activity.regimes import Regimes, regime_costs
from footfall.activity.viterbi import viterbi
from footfall.compiled import kernel
from footfall.pace import Pace
from footfall.samples import STEP_S, Samples
from footfall.threads import across_cores
from footfall.types import Floats, Ints

MIN_SEGMENT_S = 0.6  # real steps are correlated, so shorter runs are mostly noise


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
    length = viterbi(np.tile(costs, most), begin, follow, np.zeros(len(layer)), durations, path)
    return path % count, length


def segment_samples(samples: Samples, pace: Pace, regimes: Regimes) -> Segments:
    noise, least = pace.noise(samples), round(MIN_SEGMENT_S / STEP_S)
    if samples.depth_axis is None:  # one scale for all, so the regimes are scaled and the samples are not copied
        scaled = Regimes(regimes.names, regimes.means * pace.x, regimes.covariances * pace.x**2)
        path = segment_spells(samples.velocity, samples.offsets, noise * pace.x, scaled, least)
    else:
        path = segment_spells(pace.velocity(samples), samples.offsets, noise, regimes, least)
    begins = np.ones(len(path), bool)
    np.not_equal(path[1:], path[:-1], out=begins[1:])
    begins[samples.offsets[:-1]] = True
    first = np.flatnonzero(begins)
    stop, spell = np.append(first, len(path))[1:], np.searchsorted(samples.offsets, first, "right") - 1
    speed = _run_means(samples.speed, first)
    return Segments(samples.track[spell], path[first], *samples.edges(first, stop, spell), first, speed)


def segment_spells(steps: Floats, offsets: Ints, noise: Floats, regimes: Regimes, least: int) -> Ints:
    """The regime of each step, for many tracks at once."""
    path = np.empty(len(steps), np.int16)
    across_cores(
        partial(_segment_spells, steps, offsets, noise, regimes.means, regimes.covariances, least, path), offsets
    )
    return path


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
    """`viterbi` where every switch costs the same. Then a switch is always from the cheapest regime so far, so
    only that need be remembered, and a step takes time c and not c².
    """
    steps, count = costs.shape
    least, switch = min(least, steps), np.log(count * steps)
    opening = np.empty(steps + 1)  # the cheapest way to begin a segment at each step
    last_start = np.empty(steps, np.int64)  # of the cheapest description up to each step; `path` holds its regime
    total, total_before, held, since = np.zeros(count), np.zeros(count), np.empty(count), np.zeros(count, np.int64)
    held[:], opening[:least], opening[0] = np.inf, np.inf, np.log(count)
    for step in range(least - 1):
        for k in range(count):
            total[k] += costs[step, k]
    best = np.inf
    for start in range(steps + 1 - least):
        step, best, cheapest, begun = start + least - 1, np.inf, 0, opening[start]
        for k in range(count):
            fresh, kept = begun - total_before[k], held[k]
            since[k] = start if fresh < kept else since[k]
            held[k] = kept = fresh if fresh < kept else kept
            total_before[k] += costs[start, k]
            total[k] += costs[step, k]
            if kept + total[k] < best:
                best, cheapest = kept + total[k], k
        opening[step + 1], path[step], last_start[step] = best + switch, cheapest, since[cheapest]
    stop = steps
    while stop > 0:
        start, regime = last_start[stop - 1], path[stop - 1]
        for step in range(start, stop):
            path[step] = regime
        stop = start
    return best


@kernel
def _segment_spells(
    steps: Floats,
    offsets: Ints,
    noise: Floats,
    means: Floats,
    covariances: Floats,
    least: int,
    path: Ints,
    first: int,
    stop: int,
) -> None:
    for spell in range(first, stop):
        rows = slice(offsets[spell], offsets[spell + 1])
        _shortest_description(regime_costs(steps[rows], means, covariances, noise[spell]), least, path[rows])
