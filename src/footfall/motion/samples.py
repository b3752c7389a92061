"""Resample tracks evenly and smooth them. Raw steps are often exactly zero, or mostly jitter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from footfall.compiled import kernel
from footfall.types import Bools, Floats, Ints, Tracks, offsets_of

STEP_S = 0.2
SMOOTHING_S = 0.3
BRIDGED_S = 3.0  # across a longer hole, the path is not evidence of anything
SPELL_BREAK_S = 10.0  # a longer hole ends a spell


@dataclass(frozen=True)
class Samples:
    """Spells of presence, each sampled about every STEP_S from its first observation to its last."""

    track: Ints  # of each spell
    offsets: Ints
    jitter: Floats  # of each spell: how far an observation strays, along one axis
    velocity_noise: Floats  # of each spell: what is left of the jitter in `velocity`
    time: Floats
    points: Floats
    velocity: Floats
    height: Floats  # of the person, or 1 where there are no boxes
    seen: Bools
    depth_axis: int | None  # the axis that people stand along, where there are boxes to tell

    @cached_property
    def spell(self) -> Ints:
        return np.repeat(np.arange(len(self.track)), np.diff(self.offsets))

    def edges(self, first: Ints, stop: Ints, spell: Ints) -> tuple[Floats, Floats]:
        """When half-open runs of samples start and end: midway between samples, or at the spell's own ends."""
        before, after = np.maximum(first - 1, self.offsets[spell]), np.minimum(stop, self.offsets[spell + 1] - 1)
        return (self.time[before] + self.time[first]) / 2, (self.time[stop - 1] + self.time[after]) / 2


def resample(tracks: Tracks) -> Samples:
    begins = np.ones(len(tracks.time), bool)
    begins[1:] = np.diff(tracks.time) > SPELL_BREAK_S
    begins[tracks.offsets[:-1]] = True
    bounds = np.append(np.flatnonzero(begins), len(begins))
    duration = tracks.time[bounds[1:] - 1] - tracks.time[bounds[:-1]]
    offsets = offsets_of(np.maximum(np.round(duration / STEP_S), duration > 0).astype(np.int64) + 1)

    values, depth_axis = np.ones((len(begins), 3)), None
    values[:, :2] = tracks.points
    if tracks.boxes is not None and len(begins):
        sides = tracks.boxes[:, 2:] - tracks.boxes[:, :2]
        values[:, 2], depth_axis = sides.max(axis=1), int(np.median(sides, axis=0).argmax())
    time, smooth, velocity, seen, jitter = _resample_spells(np.ascontiguousarray(tracks.time), values, bounds, offsets)

    interval = np.maximum(duration, STEP_S) / np.maximum(np.diff(bounds) - 1, 1)
    # The slope of a Gaussian-weighted line fit; or a plain difference, where observations are further apart than that.
    noise = jitter * np.minimum(np.sqrt(interval / (4 * np.sqrt(np.pi) * SMOOTHING_S**3)), 1 / interval)
    track = tracks.owner[bounds[:-1]]
    height = np.maximum(smooth[:, 2], 1e-9)
    return Samples(track, offsets, jitter, noise, time, smooth[:, :2], velocity, height, seen, depth_axis)


@kernel
def _resample_spells(
    time: Floats, values: Floats, bounds: Ints, offsets: Ints
) -> tuple[Floats, Floats, Floats, Bools, Floats]:
    total = offsets[-1]
    grid, smooth, velocity = np.empty(total), np.empty((total, 3)), np.zeros((total, 2))
    seen, jitter = np.empty(total, np.bool_), np.empty(len(bounds) - 1)
    for spell in range(len(jitter)):
        raw, out = slice(bounds[spell], bounds[spell + 1]), slice(offsets[spell], offsets[spell + 1])
        means = cell_means(time[raw], values[raw], grid[out], seen[out])
        fit_lines(grid[out], means, smooth[out], velocity[out])
        jitter[spell] = stray(time[raw], values[raw])
    return grid, smooth, velocity, seen, jitter


@kernel
def cell_means(time: Floats, values: Floats, grid: Floats, seen: Bools) -> Floats:
    """Fill `grid` evenly, and average the straight-line path over a cell centred on each grid time."""
    count, last = len(grid), len(time) - 1
    step = (time[last] - time[0]) / max(count - 1, 1)
    means = np.zeros((count, values.shape[1]))
    row = 0
    for i in range(count):
        grid[i] = time[0] + i * step
        if i == 0 or i == count - 1 or last == 0:
            seen[i] = True
            for column in range(values.shape[1]):
                means[i, column] = values[0 if i == 0 else last, column]
            continue
        low, high = grid[i] - step / 2, grid[i] + step / 2
        seen[i] = False
        while True:
            start, end = max(low, time[row]), min(high, time[row + 1])
            if end > start:
                gap = time[row + 1] - time[row]
                share = ((start + end) / 2 - time[row]) / gap
                seen[i] |= gap <= BRIDGED_S
                for column in range(values.shape[1]):
                    middle = values[row, column] + share * (values[row + 1, column] - values[row, column])
                    means[i, column] += middle * (end - start) / step
            if time[row + 1] >= high or row + 1 == last:
                break
            row += 1
    return means


@kernel
def fit_lines(grid: Floats, values: Floats, level: Floats, slope: Floats) -> None:
    """A Gaussian-weighted line through each sample's neighbours. Unlike an average, it is true at the ends."""
    reach = int(3 * SMOOTHING_S / STEP_S)
    weights = np.exp(-0.5 * (np.arange(reach + 1) * (STEP_S / SMOOTHING_S)) ** 2)
    for i in range(len(grid)):
        for column in range(values.shape[1]):
            total = sum_t = sum_tt = sum_v = sum_tv = 0.0
            for j in range(max(i - reach, 0), min(i + reach + 1, len(grid))):
                weight, lag, value = weights[abs(j - i)], grid[j] - grid[i], values[j, column] - values[i, column]
                total += weight
                sum_t += weight * lag
                sum_tt += weight * lag * lag
                sum_v += weight * value
                sum_tv += weight * lag * value
            spread = total * sum_tt - sum_t * sum_t
            rate = (total * sum_tv - sum_t * sum_v) / spread if spread > 0 else 0.0
            level[i, column] = values[i, column] + (sum_v - rate * sum_t) / total
            if column < slope.shape[1]:
                slope[i, column] = rate


@kernel
def stray(time: Floats, values: Floats) -> float:
    """The jitter along one axis, from how far observations lie off the line between their neighbours."""
    total = 0.0
    for i in range(1, len(time) - 1):
        share = (time[i] - time[i - 1]) / (time[i + 1] - time[i - 1])
        off_x = values[i, 0] - values[i - 1, 0] - share * (values[i + 1, 0] - values[i - 1, 0])
        off_y = values[i, 1] - values[i - 1, 1] - share * (values[i + 1, 1] - values[i - 1, 1])
        total += np.sqrt(np.hypot(off_x, off_y))
    # A mean of roots shrugs off the odd wild point; 1.41 makes it the deviation of Gaussian jitter.
    return float((total / max(len(time) - 2, 1)) ** 2 / 1.41)
