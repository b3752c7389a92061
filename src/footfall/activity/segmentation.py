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
    first: Ints  # the number of its first sample
    speed: Floats  # in the source's units a second

    def mean_of(self, values: Floats) -> Floats:
        """Return each segment's mean of `values`, which has one number for each sample."""
        return _run_means(values, self.first)


def segment_steps(
    steps: Floats, regimes: Regimes, max_segments: int | None = None, min_steps: int = 1
) -> tuple[Ints, float]:
    """Return the regime of each of the (n, 2) steps, and the description length in nats."""
    steps, path = np.ascontiguousarray(steps, float), np.zeros(len(steps), np.int64)
    costs = regime_costs(steps, regimes.means, regimes.covariances, np.zeros(2))
    if max_segments is None:
        return path, _shortest_description(costs, min_steps, path)
    # One layer of states for each segment.
    count = len(regimes.names)
    layer = np.arange(max_segments * count) // count
    duration = min(min_steps, len(steps))
    length = layered_viterbi(np.tile(costs, max_segments), layer, np.zeros(len(layer)), count, duration, path)
    return path % count, length


def layered_viterbi(costs: Floats, layer: Ints, finish: Floats, regimes: int, min_steps: int, path: Ints) -> float:
    """Return the shortest description of a path that starts in layer 0 and switches only into the next layer.

    `layer` and `finish` have a value for each state, and `regimes` is the criterion's c. The rest is as in `viterbi`.
    """
    begin = np.where(layer == 0, math.log(regimes), np.inf)
    follow = np.where(layer[:, None] + 1 == layer, math.log(regimes * len(costs)), np.inf)
    return viterbi(np.ascontiguousarray(costs), begin, follow, finish, np.full(len(layer), min_steps), path)


def segment_samples(samples: Samples, pace: Pace, regimes: Regimes) -> Segments:
    """Cut every track into segments of one regime. `regimes` are in walking speeds."""
    noise, min_steps = pace.noise(samples), round(MIN_SEGMENT_S / STEP_S)
    if samples.depth_axis is None:  # one scale for all, so the regimes are scaled and the samples are not copied
        scaled = Regimes(regimes.names, regimes.means * pace.x, regimes.covariances * pace.x**2)
        path = label_steps(samples.velocity, samples.offsets, noise * pace.x, scaled, min_steps)
    else:
        path = label_steps(pace.velocity(samples), samples.offsets, noise, regimes, min_steps)
    begins = np.ones(len(path), bool)
    np.not_equal(path[1:], path[:-1], out=begins[1:])
    begins[samples.offsets[:-1]] = True
    first = np.flatnonzero(begins)
    stop, track_segment = np.append(first, len(path))[1:], np.searchsorted(samples.offsets, first, "right") - 1
    speed = _run_means(samples.speed, first)
    return Segments(samples.track[track_segment], path[first], *samples.edges(first, stop, track_segment), first, speed)


def label_steps(steps: Floats, offsets: Ints, noise: Floats, regimes: Regimes, min_steps: int) -> Ints:
    """Return the regime of each of the (n, 2) steps of many track segments, which `offsets` bounds.

    `noise` is (track segments, 2): the error of each one's steps along x and y.
    """
    path = np.empty(len(steps), np.int16)
    work = partial(_label_range, (steps, offsets, noise), (regimes.means, regimes.covariances), min_steps, path)
    across_cores(work, offsets)
    return path


def _run_means(values: Floats, first: Ints) -> Floats:
    return np.add.reduceat(values, first) / np.diff(first, append=len(values))


@kernel
def description_lengths(costs: Floats, offsets: Ints) -> Floats:
    """Return the description length in nats of each track segment. `costs` is (steps, regimes)."""
    lengths, path = np.empty(len(offsets) - 1), np.zeros(len(costs), np.int64)
    for track_segment in range(len(lengths)):
        rows = slice(offsets[track_segment], offsets[track_segment + 1])
        lengths[track_segment] = _shortest_description(costs[rows], min(len(costs), 1), path[rows])
    return lengths


@kernel
def _shortest_description(costs: Floats, min_steps: int, path: Ints) -> float:
    """Do as `viterbi` does, where every switch costs the same.

    A switch is then always from the best regime so far, so only that is remembered, and a step takes time c, not c².
    """
    steps, count = costs.shape
    min_steps, switch = min(min_steps, steps), np.log(count * steps)
    totals = np.empty((steps + 1, count))  # each regime's cost of the steps before
    opening = np.empty(steps + 1)  # the least cost of beginning a segment at each step
    held = np.empty((steps + 2 - min_steps, count))  # the least of `opening` less `totals` at any step before
    totals[0], held[0], opening[:min_steps], opening[0] = 0.0, np.inf, np.inf, np.log(count)
    for row in range(min_steps - 1):
        for k in range(count):
            totals[row + 1, k] = totals[row, k] + costs[row, k]
    best = np.inf
    for start in range(steps + 1 - min_steps):
        step, best, begun = np.uint64(start + min_steps - 1), np.inf, opening[start]
        stop = step + np.uint64(1)  # an unsigned index needs no check for -1
        for k in range(count):
            totals[stop, k] = total = totals[step, k] + costs[step, k]
            held[start + 1, k] = kept = min(held[start, k], begun - totals[start, k])
            best = min(best, kept + total)
        opening[stop] = best + switch
    # The choices are not recorded above, as that takes longer than finding again the few that are on the best path.
    end = steps
    while end > 0:
        start, regime = end - min_steps, 0
        for k in range(1, count):
            if held[start + 1, k] + totals[end, k] < held[start + 1, regime] + totals[end, regime]:
                regime = k
        while start > 0 and held[start, regime] == held[start + 1, regime]:
            start -= 1
        for row in range(start, end):
            path[row] = regime
        end = start if start >= min_steps else 0
    return best


@kernel
def _label_range(
    given: tuple[Floats, Ints, Floats],
    regimes: tuple[Floats, Floats],
    min_steps: int,
    path: Ints,
    first: int,
    stop: int,
) -> None:
    steps, offsets, noise = given
    for track_segment in range(first, stop):
        rows = slice(offsets[track_segment], offsets[track_segment + 1])
        _shortest_description(regime_costs(steps[rows], *regimes, noise[track_segment]), min_steps, path[rows])
