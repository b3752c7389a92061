"""Film one ray-cast person against a wall, with the box of what shows of them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from footfall.types import Floats, Image
from footfall.video.synthetic.bodies import Posture, person
from footfall.video.synthetic.solids import OWNER, Canvas, Pinhole, placed

DISTANCE = 6.0  # metres from the camera
TEXTURE_SIDE = 256
SENSOR_NOISE = 1.0  # grey levels


@dataclass(frozen=True)
class Stance:
    """Where a person is at one moment, in metres from the middle of the view, and how they hold themselves."""

    x: float
    y: float
    heading: float  # radians; 0 faces away from the camera
    posture: Posture


def film_person(
    seed: int, stance_at: Callable[[float], Stance], times: Iterable[float], pitch: float, metre: float, wall: Image
) -> Iterator[tuple[Image, Floats]]:
    """Yield a square RGB picture for each time in seconds, and the person's box in it, with its width of 0 if unseen.

    Args:
        seed: Chooses the person, their clothes and the light.
        pitch: Radians by which the camera looks down.
        metre: Pixels to a metre, where the person stands.
        wall: The square picture that is behind them.
    """
    random, side = np.random.default_rng(seed), len(wall)
    camera = Pinhole.aimed(pitch, 0.0, DISTANCE, metre * DISTANCE, side)
    cloth = np.dstack([0.4 * _blotches(random, TEXTURE_SIDE, 3.0)] * 3)
    sun = np.array([*random.normal(0, 0.6, 2), 1.0])
    for time in times:
        stance, canvas = stance_at(time), Canvas(camera, wall.copy(), 2)
        solids = placed(person(Random(seed), stance.posture), stance.x, stance.y, stance.heading)
        solids[:, OWNER] = 1
        canvas.draw(solids, sun / math.hypot(*sun), 0.6, cloth)
        left, top, width, height = cv2.boundingRect(canvas.owner.astype(np.uint8))
        grain = SENSOR_NOISE * random.standard_normal((side, side, 1), np.float32)
        picture = (cv2.GaussianBlur(canvas.picture, (3, 3), 0) + grain).clip(0, 255).astype(np.uint8)
        yield picture, np.array([left, top, left + width, top + height], float)


def mottled_wall(random: np.random.Generator, side: int) -> Image:
    """Return a square RGB picture of random shade and grain."""
    grey = random.uniform(70, 200) + random.uniform(2, 25) * _blotches(random, side, random.uniform(1, 5))
    return np.dstack([grey] * 3).clip(0, 255).astype(np.uint8)


def _blotches(random: np.random.Generator, side: int, size: float) -> Floats:
    """Return smooth noise with a deviation of 1."""
    noise = cv2.GaussianBlur(random.standard_normal((side, side), np.float32), (0, 0), size)
    return np.asarray(noise / noise.std(), np.float32)
