"""The picture of the empty scene that a result keeps, with nobody in it recognisable."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from footfall.detection.background import Background
from footfall.detection.person_network import find_anyone
from footfall.types import Floats, Image
from footfall.video.privacy import obscure

RETAKE_S = 20.0


class EmptyView:
    """It is taken again, less and less often, until there is nobody in it."""

    def __init__(self, blur: bool) -> None:
        self.picture: Image | None = None  # BGR
        self._blur, self._due, self._wait, self._people = blur, -math.inf, RETAKE_S, math.inf

    def update(self, time: float, background: Background, boxes: Callable[[], Floats]) -> None:
        """`boxes` gives those who are in the frame now, in the background's pixels."""
        if time >= self._due:
            # Whoever is there from the start may be in the picture, even if the network cannot tell from it.
            self._take(background, boxes() if self.picture is None else np.empty((0, 4)))
            self._due = time + self._wait if self._people or self._wait == RETAKE_S else math.inf
            self._wait *= 2

    def finish(self, background: Background) -> None:
        if self._people:
            self._take(background, np.empty((0, 4)))

    def _take(self, background: Background, known: Floats) -> None:
        picture = background.picture()
        people = np.vstack([known, find_anyone(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))])
        if len(people) <= self._people:
            for box in people if self._blur else ():
                obscure(picture, box)
            self.picture, self._people = picture, len(people)
