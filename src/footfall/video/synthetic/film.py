"""Draw a script's actors as jointed figures, and play them in front of the camera."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from footfall.types import Image, Progress
from footfall.video.synthetic.actors import FORESHORTENING, WALKING_SPEED, Actor, Colour
from footfall.video.synthetic.stage import backdrop, person_height

STRIDE = 0.82  # heights covered by a step of each leg
SKIN, HAIR, SHOES = (120, 150, 200), (35, 40, 55), (30, 30, 30)
SHADOW = 0.76
_BITS = 4  # of sub-pixel precision

SENSOR_NOISE = 2.0  # grey levels


def draw_shadow(picture: Image, actor: Actor, time: float) -> None:
    x, y = actor.place(time)
    height = person_height(y) * actor.stature
    left, top = max(int(x - height), 0), max(int(y - height / 4), 0)
    floor = picture[top : max(int(y + height / 4), 0), left : max(int(x + height), 0)]
    if floor.size:
        mask = np.zeros(floor.shape[:2], np.uint8)
        centre = (x - left + 0.16 * height, y - top + 0.02 * height)
        cv2.ellipse(mask, (centre, (0.6 * height, 0.13 * height), 8), 255, -1)
        floor[:] = floor * (1 - (1 - SHADOW) / 255 * cv2.blur(mask, (5, 5)))[..., None]


def draw_figure(picture: Image, actor: Actor, time: float) -> None:
    x, y = actor.place(time)
    height = person_height(y) * actor.stature
    (x0, y0), (x1, y1) = actor.place(time - 0.15), actor.place(time + 0.15)
    velocity = complex(x1 - x0, (y1 - y0) / FORESHORTENING) / (0.3 * height)
    vigour = min(abs(velocity) / WALKING_SPEED, 1.0)
    heading = velocity / abs(velocity) if vigour > 0.02 else -1j
    phase = math.tau * actor.ground_covered(time) / STRIDE

    def joint(forward: float, sideways: float, up: float) -> tuple[int, int]:
        ground = heading * complex(forward, sideways)
        across, down = x + height * ground.real, y + height * (ground.imag * FORESHORTENING / 2 - up)
        return round(across * 2**_BITS), round(down * 2**_BITS)

    def limb(a: tuple[int, int], b: tuple[int, int], thickness: float, colour: Colour) -> None:
        cv2.line(picture, a, b, colour, max(round(thickness * height), 1), cv2.LINE_AA, _BITS)

    def arm(side: int) -> None:
        swing = -side * vigour * 0.09 * math.sin(phase)
        elbow, hand = joint(swing, side * 0.125, 0.63), joint(2 * swing + 0.03, side * 0.125, 0.48)
        limb(joint(0, side * 0.1, 0.79), elbow, 0.055, sleeve)
        limb(elbow, hand, 0.045, sleeve)
        limb(hand, hand, 0.045, SKIN)

    blue, green, red = (round(0.8 * level) for level in actor.shirt)
    sleeve, near = (blue, green, red), 1 if heading.real > 0 else -1
    arm(-near)
    for side in (-near, near):
        swing = side * vigour * math.sin(phase)
        lift = vigour * max(side * math.cos(phase), 0)
        knee = joint(0.1 * swing + 0.05 * lift, side * 0.05, 0.27 + 0.02 * lift)
        forward, sideways, up = 0.19 * swing, side * 0.05, 0.04 + 0.05 * lift  # of the ankle
        limb(joint(0, side * 0.045, 0.5), knee, 0.095, actor.trousers)
        limb(knee, joint(forward, sideways, up), 0.07, actor.trousers)
        limb(joint(forward, sideways, up - 0.015), joint(forward + 0.06, sideways, up - 0.02), 0.04, SHOES)
    for side in (-1, 1):
        limb(joint(0, side * 0.03, 0.56), joint(0, side * 0.045, 0.76), 0.16, actor.shirt)
    arm(near)
    limb(joint(-0.005, 0, 0.92), joint(-0.005, 0, 0.94), 0.115, HAIR)
    if heading.imag > -0.7:
        limb(joint(0.02, 0, 0.89), joint(0.02, 0, 0.915), 0.085, SKIN)


def film(
    actors: Sequence[Actor], seconds: float, rate: float, progress: Progress | None = None, stage: Image | None = None
) -> Iterator[tuple[float, Image]]:
    """Yield the time in seconds and the BGR picture of each frame, at `rate` frames a second.

    `stage` is the empty picture, by default that of the shop front.
    """
    stage, random = backdrop() if stage is None else stage, np.random.default_rng(2)
    grain = random.normal(0, SENSOR_NOISE, (2 * len(stage), *stage.shape[1:])).round().astype(np.int8)
    for number in range(round(seconds * rate)):
        time, picture = number / rate, stage.copy()
        in_view = sorted((actor for actor in actors if actor.present(time)), key=lambda actor: actor.place(time)[1])
        for actor in in_view:
            draw_shadow(picture, actor, time)
        for actor in in_view:
            draw_figure(picture, actor, time)
        row = random.integers(len(stage))
        yield time, cv2.add(picture, grain[row : row + len(stage)], dtype=cv2.CV_8U)
        if progress:
            progress("rendering", time, seconds)
