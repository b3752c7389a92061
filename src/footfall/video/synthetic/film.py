"""Render scripted people in front of the shop."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from footfall.types import Image, Progress
from footfall.video.synthetic.actors import Actor
from footfall.video.synthetic.figure import draw_figure, draw_shadow
from footfall.video.synthetic.stage import backdrop

SENSOR_NOISE = 2.0  # grey levels


def film(
    actors: Sequence[Actor], seconds: float, rate: float, progress: Progress | None = None
) -> Iterator[tuple[float, Image]]:
    """Yield the time in seconds and the BGR picture of each frame, at `rate` frames a second."""
    stage, random = backdrop(), np.random.default_rng(2)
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
