"""Rendered clips of arm gestures, by people who face the camera and are seen from the hips up."""

import math

import numpy as np

from footfall.video.synthetic.bodies import Posture
from footfall.video.synthetic.close_up import Stance, film_person
from footfall.video.synthetic.stage import backdrop
from footfall.video.writer import write_video

RATE, SECONDS, SIDE = 20, 3.0, 320
HANGING = (0.0, 0.1, 0.2, 0.05)
# The left and right arm, as a swing goes from -1 to 1.
GESTURES = {
    "wave": lambda swing: (HANGING, (0.0, 1.5, 0.0, 2.9 + 0.5 * swing)),
    "flap": lambda swing: ((0.0, 1.2 + 0.7 * swing, 0.0, 1.3 + 0.8 * swing),) * 2,
    "beckon": lambda swing: ((1.0, 0.4, 2.2 + 0.7 * swing, 0.1),) * 2,
    "cross": lambda swing: ((0.0, 2.5 + 0.3 * swing, 0.0, 3.2 + 0.7 * swing),) * 2,
    "point": lambda swing: (HANGING, (0.5, 0.9 + 0.4 * swing, 1.2, 0.4 + 1.0 * swing)),
}


def film_gesture(gesture, actor, take):
    """Yield times and BGR pictures. Each actor has their own body, size, place, tempo and reach."""
    own, random = np.random.default_rng(actor), np.random.default_rng([actor, take, len(gesture)])
    metre, x, tempo, reach = own.uniform((105, -0.2, 0.7, 0.8), (135, 0.2, 1.3, 1.15))
    phase, turn, hurry = random.uniform((0, -0.2, 0.85), (math.tau, 0.2, 1.15))

    def stance_at(time):
        arms = GESTURES[gesture](reach * math.sin(math.tau * tempo * hurry * time + phase))
        return Stance(x + 0.015 * math.sin(2 * time + phase), 0, math.pi + turn, Posture(arms=arms))

    times = np.arange(round(SECONDS * RATE)) / RATE
    shop = np.ascontiguousarray(backdrop()[:SIDE, 60 * (actor % 5) :][:, :SIDE, ::-1])
    for time, (picture, _) in zip(times, film_person(actor, stance_at, times, 0.05, metre, shop), strict=True):
        yield time, np.ascontiguousarray(picture[: SIDE // 2 + 8, :, ::-1])


def write_gestures(folder, actors=range(6), takes=2, gestures=GESTURES):
    """Write a folder that `footfall train` takes."""
    for gesture in gestures:
        (folder / gesture).mkdir(parents=True, exist_ok=True)
        for actor in actors:
            for take in range(takes):
                write_video(folder / gesture / f"actor{actor}_{take}.mp4", film_gesture(gesture, actor, take), RATE)
    return folder
