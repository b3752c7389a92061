"""Rendered people who only walk, stand, turn and fidget. They show a model what its actions are not."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from footfall.action.features import FeatureExtractor
from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import BODIES, MotionOptions
from footfall.action.patches import box_at
from footfall.video.synthetic.bodies import Arm, Posture
from footfall.video.synthetic.close_up import Stance, film_person, mottled_wall

PEOPLE, SECONDS = 240, 1.0
SIDE, METRE = 112, 32.0  # pixels
STRIDE_M, WALKING_SPEED = 1.4, 1.3  # metres for a step of each leg, and metres a second
MAX_PITCH = math.radians(45)
HALF_BODY_SHARE = 0.2  # of the people, who are seen from the hips up
BOX_NOISE = 0.02  # of the height, as a detector's boxes have


def ordinary_motion(seed: int, options: MotionOptions) -> Motion:
    """Return the features of SECONDS of one random person. The same seed gives the same."""
    random = np.random.default_rng([seed, 1])
    times = np.arange(round(SECONDS * options.rate) + 1) / options.rate
    pitch, half = MAX_PITCH * random.random() ** 1.5, random.random() < HALF_BODY_SHARE
    shots = list(film_person(seed, _script(random), times, pitch, METRE, mottled_wall(random, SIDE)))
    left, top, right, bottom = np.array([box for _, box in shots]).T
    height = np.full(len(times), np.median(bottom - top) * random.uniform(0.92, 1.08))
    hips = round(float(np.mean(top + 0.58 * height))) if half else SIDE
    height *= 0.58 * BODIES.half_body_gain if half else 1
    across, down = BOX_NOISE * height * random.standard_normal((2, len(times)))
    boxes = box_at((left + right) / 2 + across, (top + height if half else bottom) + down, height)
    extractor, parts = FeatureExtractor(options, detected=False), []
    for time, (picture, _), box in zip(times, shots, boxes, strict=True):
        parts += extractor.push(time, cv2.cvtColor(picture[:hips], cv2.COLOR_RGB2GRAY), box)
    return concatenate_motions(parts + extractor.flush())


def _script(random: np.random.Generator) -> Callable[[float], Stance]:
    """Return where someone is at each time, who walks, sets off, stops, shuffles round or stands."""
    heading, phase, sway_phase = random.uniform(0, math.tau, 3)
    walk, shuffle = random.uniform(0.7, 1.7), random.uniform(0.1, 0.5)  # metres a second
    kinds = [(walk, walk), (0.0, walk), (walk, 0.0), (shuffle, shuffle), (0.0, 0.0)]
    first, last = kinds[random.choice(len(kinds), p=[0.45, 0.07, 0.07, 0.11, 0.3])]
    turning = random.normal(0, 1.0 if first == shuffle else 0.25)  # radians a second
    sway = random.uniform(0, 0.04)  # metres
    hands = [_fidget(random) if not first and random.random() < 0.5 else None for _ in range(2)]

    def gone(time: float) -> float:
        return first * time + (last - first) * time**2 / (2 * SECONDS)

    def stance_at(time: float) -> Stance:
        along, speed = gone(time) - gone(SECONDS) / 2, first + (last - first) * time / SECONDS
        x, y = -along * math.sin(heading) + sway * math.sin(3 * time + sway_phase), along * math.cos(heading)
        stride = (speed / WALKING_SPEED) ** 0.5
        cycles = gone(time) / (STRIDE_M * (max(first, last, 0.1) / WALKING_SPEED) ** 0.5)
        left, right = (hand and hand(time) for hand in hands)
        return Stance(
            x, y, heading + turning * (time - SECONDS / 2), Posture(phase + math.tau * cycles, stride, (left, right))
        )

    return stance_at


def _fidget(random: np.random.Generator) -> Callable[[float], Arm]:
    """Return the angles at each time of an arm that moves a little, with its elbow by the body."""
    start = random.uniform((-0.1, 0.05, 0.1, -0.6), (0.4, 0.25, 2.2, 0.2))
    change = random.normal(0, (0.15, 0.05, 0.5, 0.2))
    return lambda time: tuple((start + change * time / SECONDS).tolist())
