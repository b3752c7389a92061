"""Resample tracks evenly and smooth them. Raw steps are often exactly zero, or mostly jitter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from footfall.compiled import kernel
from footfall.threads import across_cores
from footfall.types import Bools, Floats, Ints, Tracks, offsets_of

STEP_S = 0.2
SMOOTHING_S = 0.3
BRIDGED_S = 3.0  # across a longer hole, the path is not evidence of anything
TRACK_BREAK_S = 10.0  # a longer hole ends a track segment
JITTER_ROWS = 100  # of a track segment, which are enough to show its jitter
MIN_BODY_ASPECT = 1.4  # a box whose sides differ by more than this ratio shows a person's height
BLOCK_SAMPLES = 2_000_000  # held at once: 110 hours of one person or another, in 100 MB
RADIUS = int(3 * SMOOTHING_S / STEP_S)  # samples to each side that smoothing draws on


def _line_weights() -> Floats:
    """Return each neighbour's weight in a local line fit, as (neighbours before, after, level or slope, lag)."""
    lags = np.arange(-RADIUS, RADIUS + 1)
    counts = np.arange(RADIUS + 1)[:, None]
    roots = np.exp(-0.25 * (lags * STEP_S / SMOOTHING_S) ** 2) * ((lags >= -counts)[:, None] & (lags <= counts))
    return np.ascontiguousarray(np.linalg.pinv(roots[..., None] * (lags[:, None] ** [0, 1])) * roots[:, :, None])


WEIGHTS = _line_weights()


@dataclass(frozen=True)
class Samples:
    """Smoothed tracks, sampled about every STEP_S, as parallel arrays.

    A track segment is a part of a track with no hole longer than TRACK_BREAK_S. Its samples run from its first
    observation to its last.
    """

    track: Ints  # of each track segment
    offsets: Ints  # where each track segment's samples begin, and where the last one's end
    jitter: Floats  # of each track segment: how far an observation strays, along one axis
    velocity_noise: Floats  # of each track segment: what is left of the jitter in `velocity`
    time: Floats
    points: Floats  # (samples, 2), in the tracks' units
    velocity: Floats  # (samples, 2), in those units a second
    speed: Floats
    height: Floats  # of the person, or 1 where there are no boxes
    seen: Bools  # False inside a hole of more than BRIDGED_S
    depth_axis: int | None  # the axis that people stand along, where there are boxes to tell

    @cached_property
    def track_segment(self) -> Ints:
        """The track segment of each sample."""
        return np.repeat(np.arange(len(self.track)), np.diff(self.offsets))

    def edges(self, first: Ints, stop: Ints, segment: Ints) -> tuple[Floats, Floats]:
        """Return the start and end times of the half-open runs of samples from `first` to `stop`.

        They lie midway between samples, or at the ends of the run's track segment.
        """
        before, after = np.maximum(first - 1, self.offsets[segment]), np.minimum(stop, self.offsets[segment + 1] - 1)
        return (self.time[before] + self.time[first]) / 2, (self.time[stop - 1] + self.time[after]) / 2


class SampledTracks:
    """Tracks cut into track segments. Iterating gives their `Samples`, a block of whole tracks at a time.

    Samples can take many times the memory of the tracks, so they are made again on each pass unless there is only one
    block. In every block, `track` is the place among all the tracks. The arrays here are for each track segment.
    """

    def __init__(self, tracks: Tracks) -> None:
        self.tracks, self._time = tracks, np.ascontiguousarray(tracks.time)
        breaks = np.flatnonzero(tracks.time[1:] > tracks.time[:-1] + TRACK_BREAK_S) + 1
        self._bounds = bounds = np.union1d(breaks, tracks.offsets)
        self.track = np.searchsorted(tracks.offsets, bounds[:-1], "right") - 1
        self.duration = duration = tracks.time[bounds[1:] - 1] - tracks.time[bounds[:-1]]
        self.offsets = offsets_of(np.maximum(np.round(duration / STEP_S), duration > 0).astype(np.int64) + 1)

        self._points, self._heights, self.depth_axis = (
            np.ascontiguousarray(tracks.points, float),
            np.empty((0, 1)),
            None,
        )
        if tracks.boxes is not None and len(tracks):
            sides = tracks.boxes[:, 2:] - tracks.boxes[:, :2]
            usual = np.median(sides, axis=0)
            # A box of a head, or from overhead, says nothing of height.
            if usual.max() > MIN_BODY_ASPECT * usual.min():
                self._heights, self.depth_axis = np.maximum(*sides.T, dtype=float).reshape(-1, 1), int(usual.argmax())
        self.jitter = np.empty(len(duration))
        across_cores(partial(_jitter_range, self._time, self._points, bounds, self.jitter), bounds)
        interval = np.maximum(duration, STEP_S) / np.maximum(np.diff(bounds) - 1, 1)
        # The slope of a Gaussian-weighted line fit; or a plain difference, where observations are further apart.
        gain = np.minimum(np.sqrt(interval / (4 * np.sqrt(np.pi) * SMOOTHING_S**3)), 1 / interval)
        self.velocity_noise = self.jitter * gain

        marks = np.searchsorted(self.offsets, np.arange(0, self.offsets[-1], BLOCK_SAMPLES), "right") - 1
        firsts = np.union1d(0, np.searchsorted(self.track, self.track[marks]))
        self._blocks = list(pairwise([*firsts.tolist(), len(duration)]))

    def __iter__(self) -> Iterator[Samples]:
        return iter([self.whole]) if self.is_one_block else (self._sample(*block) for block in self._blocks)

    @property
    def is_one_block(self) -> bool:
        return len(self._blocks) == 1

    @cached_property
    def whole(self) -> Samples:
        """All the samples at once."""
        return self._sample(0, len(self.track))

    def of_track(self, track: int) -> Samples:
        """Return the samples of one track."""
        return self._sample(*np.searchsorted(self.track, [track, track + 1]).tolist())

    @property
    def usual_jitter(self) -> float:
        """The median over all samples of their track segment's jitter."""
        order, total = np.argsort(self.jitter), self.offsets[-1]
        middle = np.searchsorted(np.cumsum(np.diff(self.offsets)[order]), [(total - 1) // 2, total // 2], "right")
        return float(self.jitter[order[middle]].mean())

    @cached_property
    def heights(self) -> Floats:
        """The person's first, last and mean height in each track segment, as (3, track segments)."""
        if self.depth_axis is None:
            return np.ones((3, len(self.track)))

        def measure(samples: Samples) -> tuple[Floats, ...]:
            height, first, stop = samples.height, samples.offsets[:-1], samples.offsets[1:]
            return height[first], height[stop - 1], np.add.reduceat(height, first) / (stop - first)

        return np.array(gather(self, measure))

    def _sample(self, first: int, stop: int) -> Samples:
        """Return the samples of a range of the track segments."""
        offsets = self.offsets[first : stop + 1] - self.offsets[first]
        total = offsets[-1]
        time, speed, seen = np.empty(total), np.empty(total), np.empty(total, bool)
        smooth, velocity = np.empty((total, 2)), np.empty((total, 2))
        heights = np.empty((0 if self.depth_axis is None else total, 1))
        given = (self._time, self._points, self._heights, self._bounds[first : stop + 1], offsets)
        across_cores(partial(_resample_range, given, (time, smooth, heights, velocity, speed, seen)), offsets)
        height = np.broadcast_to(1.0, total) if self.depth_axis is None else np.maximum(heights[:, 0], 1e-9)
        track, jitter, noise = self.track[first:stop], self.jitter[first:stop], self.velocity_noise[first:stop]
        return Samples(track, offsets, jitter, noise, time, smooth, velocity, speed, height, seen, self.depth_axis)


def resample(tracks: Tracks) -> Samples:
    """Cut the tracks into track segments, and sample each evenly with its position and velocity smoothed."""
    return SampledTracks(tracks).whole


def gather(blocks: Iterable[Samples], measure: Callable[[Samples], tuple[Any, ...]]) -> list[Any]:
    """Return each of the arrays that `measure` gives for a block, with those of all the blocks end to end."""
    return [np.concatenate(parts) for parts in zip(*map(measure, blocks), strict=True)]


@kernel
def _jitter_range(time: Floats, values: Floats, bounds: Ints, jitter: Floats, first: int, stop: int) -> None:
    for segment in range(first, stop):
        raw = slice(bounds[segment], bounds[segment + 1])
        jitter[segment] = estimate_jitter(time[raw], values[raw])


@kernel
def _resample_range(
    given: tuple[Floats, Floats, Floats, Ints, Ints],
    made: tuple[Floats, Floats, Floats, Floats, Floats, Bools],
    first: int,
    stop: int,
) -> None:
    (time, points, heights, bounds, offsets), (grid, smooth, height, velocity, speed, seen) = given, made
    for segment in range(first, stop):
        raw, out = slice(bounds[segment], bounds[segment + 1]), slice(offsets[segment], offsets[segment + 1])
        times, speeds, flat = grid[out], speed[out], velocity[out].reshape(-1)
        fit_lines(times, cell_means(time[raw], points[raw], times, seen[out]), smooth[out], velocity[out])
        for i in range(len(speeds)):
            speeds[i] = np.sqrt(flat[2 * i] ** 2 + flat[2 * i + 1] ** 2)
        if len(heights):
            means = cell_means(time[raw], heights[raw], times, seen[out])
            fit_lines(times, means, height[out], np.empty(means.shape))


@kernel
def cell_means(time: Floats, values: Floats, grid: Floats, seen: Bools) -> Floats:
    """Return the mean of the interpolated `values`, (n, 1) or (n, 2), over a cell round each of evenly spaced times.

    Those times are written to `grid`, and whether each is outside a long hole to `seen`.
    """
    count, last, one = len(grid), np.uint64(len(time) - 1), np.uint64(1)  # an unsigned index needs no check for -1
    start, step = time[0], (time[last] - time[0]) / max(count - 1, 1)
    means, rate = np.empty((count, values.shape[1])), 1 / step
    for i in range(count):
        grid[i], seen[i] = start + i * step, True
    # A cell's mean is the difference of the path's integral at its two edges. One column is taken twice.
    xs, ys, mean_xs, mean_ys = values[:, 0], values[:, -1], means[:, 0], means[:, -1]
    row, origin_x, origin_y = np.uint64(0), xs[0], ys[0]
    whole_x = whole_y = previous_x = previous_y = 0.0
    for i in range(count - 1 if last else 0):
        edge = grid[i] + step / 2
        shortest = interval = time[row + one] - time[row]
        while time[row + one] < edge and row + one < last:
            whole_x += interval * ((xs[row] + xs[row + one]) / 2 - origin_x)
            whole_y += interval * ((ys[row] + ys[row + one]) / 2 - origin_y)
            row += one
            interval = time[row + one] - time[row]
            shortest = min(shortest, interval)
        into = edge - time[row]
        share = into / (2 * interval)
        integral_x = whole_x + into * (xs[row] - origin_x + (xs[row + one] - xs[row]) * share)
        integral_y = whole_y + into * (ys[row] - origin_y + (ys[row + one] - ys[row]) * share)
        mean_xs[i], mean_ys[i] = (
            origin_x + (integral_x - previous_x) * rate,
            origin_y + (integral_y - previous_y) * rate,
        )
        seen[i], previous_x, previous_y = shortest <= BRIDGED_S, integral_x, integral_y
    for i in range(0 if last else count):
        mean_xs[i], mean_ys[i] = origin_x, origin_y
    mean_xs[0], mean_ys[0], mean_xs[-1], mean_ys[-1], seen[0] = origin_x, origin_y, xs[last], ys[last], True
    return means


@kernel
def fit_lines(grid: Floats, values: Floats, level: Floats, slope: Floats) -> None:
    """Fit a Gaussian-weighted line at each sample, into `level` and `slope`. Unlike a mean, it holds at the ends.

    Those and `values` are (samples, k), and contiguous.
    """
    count, width = values.shape
    rate = 1 / (grid[1] - grid[0]) if count > 1 else 0.0
    # Away from the ends the weights are constant and every column is alike, so this loop is vectorised.
    flat, levels, slopes = values.reshape(-1), level.reshape(-1), slope.reshape(-1)
    for n in range((count - 2 * RADIUS) * width):
        i, height, rise = np.uint64(n + RADIUS * width), 0.0, 0.0
        for lag in range(1, RADIUS + 1):
            ahead, behind = flat[i + np.uint64(lag * width)], flat[i - np.uint64(lag * width)]
            height += WEIGHTS[RADIUS, RADIUS, 0, RADIUS + lag] * (ahead + behind - 2 * flat[i])
            rise += WEIGHTS[RADIUS, RADIUS, 1, RADIUS + lag] * (ahead - behind)
        levels[i], slopes[i] = flat[i] + height, rise * rate
    for ends in (range(min(RADIUS, count)), range(max(count - RADIUS, RADIUS), count)):
        for row in ends:
            before, after = min(row, RADIUS), min(count - 1 - row, RADIUS)
            for column in range(width):
                height = rise = 0.0
                for lag in range(-before, after + 1):
                    height += WEIGHTS[before, after, 0, RADIUS + lag] * (
                        values[row + lag, column] - values[row, column]
                    )
                    rise += WEIGHTS[before, after, 1, RADIUS + lag] * (values[row + lag, column] - values[row, column])
                level[row, column], slope[row, column] = values[row, column] + height, rise * rate


@kernel
def estimate_jitter(time: Floats, values: Floats) -> float:
    """Return the jitter along one axis, from how far observations lie off the line between their neighbours."""
    total, rows = 0.0, range(1, len(time) - 1, len(time) // JITTER_ROWS + 1)
    for i in rows:
        share = (time[i] - time[i - 1]) / (time[i + 1] - time[i - 1])
        off_x = values[i, 0] - values[i - 1, 0] - share * (values[i + 1, 0] - values[i - 1, 0])
        off_y = values[i, 1] - values[i - 1, 1] - share * (values[i + 1, 1] - values[i - 1, 1])
        total += np.sqrt(np.sqrt(off_x * off_x + off_y * off_y))
    # A mean of roots shrugs off the odd wild point; 1.41 makes it the deviation of Gaussian jitter.
    return float((total / max(len(rows), 1)) ** 2 / 1.41)
