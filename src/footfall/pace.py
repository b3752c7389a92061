"""The scene's own walking speed, which is the unit of everything that follows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from footfall.compiled import kernel
from footfall.samples import SampledTracks, Samples, gather
from footfall.types import Floats, Ints

# In heights a second: the slowest, usual and fastest walk. Walking away from a camera shows as little movement.
ACROSS = (0.45, 0.75, 1.3)
IN_DEPTH = (0.15, 0.35, 1.3)
FOOT_SLIP = 0.04  # heights a second by which the foot of a box wanders, too slowly to show as jitter
NOISE_FLOOR = 8.0  # times the velocity noise: where nobody walks, jitter must not pass for walking


@dataclass(frozen=True)
class Pace:
    """Walking speed along x and y: in heights a second where there are boxes, else in the tracks' own units."""

    x: float
    y: float

    def units(self, samples: Samples) -> Floats:
        """Return how far a second's walk is at each sample along x and y, as (samples, 2)."""
        return samples.height[:, None] * (self.x, self.y)

    def velocity(self, samples: Samples) -> Floats:
        """Return the samples' velocities in walking speeds, as (samples, 2)."""
        return samples.velocity / (self.x if samples.depth_axis is None else self.units(samples))

    def noise(self, samples: Samples) -> Floats:
        """Return the error of each track segment's velocity in walking speeds, as (track segments, 2)."""
        noise = np.repeat(self.relative(samples, samples.velocity_noise)[:, None], 2, axis=1)
        if (axis := samples.depth_axis) is not None:
            noise[:, axis] = np.hypot(noise[:, axis], FOOT_SLIP / (self.x, self.y)[axis])
        return noise

    def relative(self, samples: Samples, amounts: Floats) -> Floats:
        """Convert one distance for each track segment to seconds' walk, or one speed to walking speeds."""
        return amounts / (samples.height[(samples.offsets[:-1] + samples.offsets[1:]) // 2] * max(self.x, self.y))


def learn_pace(samples: Samples | SampledTracks) -> Pace:
    """Estimate the walking speed from the tracks. With boxes and little walking, it stays near a usual one."""
    blocks = [samples] if isinstance(samples, Samples) else samples
    # The usual speed is the median of people's, weighted by the ground they cover, so that standing adds nothing.
    if samples.depth_axis is None:
        own, covered = gather(blocks, lambda block: _speed_and_ground(_seen_speed(block), block))
        noise = _weighted_median(samples.velocity_noise, np.diff(samples.offsets))
        usual = max(_weighted_median(own, covered), NOISE_FLOOR * noise) or 1.0
        return Pace(usual, usual)
    speeds = []
    for axis in range(2):
        slowest, usual, fastest = IN_DEPTH if axis == samples.depth_axis else ACROSS
        own, covered, walking = gather(blocks, partial(_walking_along, axis, slowest))
        trust = min(walking.sum() / 25, 1.0)
        speeds.append(float(np.clip(usual + trust * (_weighted_median(own, covered) - usual), slowest, fastest)))
    return Pace(*speeds)


def _seen_speed(samples: Samples) -> Floats:
    return samples.speed if samples.seen.all() else samples.speed * samples.seen


def _walking_along(axis: int, slowest: float, samples: Samples) -> tuple[Floats, Floats, list[int]]:
    """Return `_speed_and_ground`, in heights, of the samples that walk mostly along an axis, and how many those are."""
    speed, (across, down) = _seen_speed(samples) / samples.height, np.abs(samples.velocity).T
    along = speed * (((down > across) == axis) & (speed > slowest))
    return *_speed_and_ground(along, samples), [int(np.count_nonzero(along))]


def _speed_and_ground(speed: Floats, samples: Samples) -> tuple[Floats, Floats]:
    """Return each track segment's speed, and the ground that it covers."""
    own, extent, total = track_segment_speeds(np.ascontiguousarray(speed), samples.points, samples.offsets)
    return own, np.minimum(extent / samples.height[samples.offsets[:-1]], total)


def _weighted_median(values: Floats, weights: Floats | Ints) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf")) if weights.any() else 0.0


@kernel
def track_segment_speeds(speed: Floats, points: Floats, offsets: Ints) -> tuple[Floats, Floats, Floats]:
    """Return each track segment's speed (weighted towards its faster moments), extent, and sum of speeds."""
    own, extents, totals = np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1), np.zeros(len(offsets) - 1)
    for segment in range(len(own)):
        total = squares = cubes = 0.0
        left = right = points[offsets[segment], 0]
        top = bottom = points[offsets[segment], 1]
        for i in range(offsets[segment], offsets[segment + 1]):
            total += speed[i]
            squares += speed[i] ** 2
            cubes += speed[i] ** 3
            left, right = min(left, points[i, 0]), max(right, points[i, 0])
            top, bottom = min(top, points[i, 1]), max(bottom, points[i, 1])
        own[segment] = cubes / squares if squares else 0.0
        extents[segment], totals[segment] = np.hypot(right - left, bottom - top), total
    return own, extents, totals
