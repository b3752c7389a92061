"""The scene's own walking speed, which is the unit of everything that follows."""

from dataclasses import dataclass

import numpy as np

from footfall.motion.samples import Samples
from footfall.types import Floats

# In heights a second: the least, usual and greatest. Walking away from a camera shows as little movement.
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
        """How far a second's walk is at each sample, along x and y."""
        return samples.height[:, None] * (self.x, self.y)

    def velocity(self, samples: Samples) -> Floats:
        return samples.velocity / self.units(samples)

    def noise(self, samples: Samples) -> Floats:
        """The error of each spell's velocity, along x and y."""
        noise = np.repeat(self.relative(samples, samples.velocity_noise)[:, None], 2, axis=1)
        if (axis := samples.depth_axis) is not None:
            noise[:, axis] = np.hypot(noise[:, axis], FOOT_SLIP / (self.x, self.y)[axis])
        return noise

    def relative(self, samples: Samples, amounts: Floats) -> Floats:
        """One distance or speed for each spell, in seconds' walk."""
        return amounts / (samples.height[(samples.offsets[:-1] + samples.offsets[1:]) // 2] * max(self.x, self.y))


def learn_pace(samples: Samples) -> Pace:
    velocity = samples.velocity / samples.height[:, None]
    speed = np.hypot(*velocity.T) * samples.seen
    if samples.depth_axis is None:
        noise = np.median(samples.velocity_noise[samples.spell]) if len(speed) else 0.0
        usual = max(_usual_speed(speed, samples), NOISE_FLOOR * float(noise)) or 1.0
        return Pace(usual, usual)
    main_axis = np.abs(velocity).argmax(axis=1)
    speeds = []
    for axis in range(2):
        least, usual, greatest = IN_DEPTH if axis == samples.depth_axis else ACROSS
        along = speed * ((main_axis == axis) & (speed > least))
        trust = min(np.count_nonzero(along) / 25, 1.0)
        speeds.append(float(np.clip(usual + trust * (_usual_speed(along, samples) - usual), least, greatest)))
    return Pace(*speeds)


def _usual_speed(speed: Floats, samples: Samples) -> float:
    """The median of people's speeds, counting each by the ground they cover, so that standing adds nothing."""
    if not speed.any():
        return 0.0
    first = samples.offsets[:-1]
    own = np.add.reduceat(speed**3, first) / np.maximum(np.add.reduceat(speed**2, first), 1e-300)
    ground = np.hypot(*(np.maximum.reduceat(samples.points, first) - np.minimum.reduceat(samples.points, first)).T)
    weights = np.minimum(ground / samples.height[first], np.add.reduceat(speed, first)) + 1e-300
    return float(np.quantile(own, 0.5, weights=weights, method="inverted_cdf"))
