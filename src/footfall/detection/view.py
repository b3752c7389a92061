"""The picture of the empty scene that a result keeps, with nobody in it recognisable."""

import math
from collections import deque

import cv2
import numpy as np

from footfall.boxes import crop, iou, longer_sides
from footfall.detection.background import Background
from footfall.detection.parameters import DetectionParameters
from footfall.detection.person_network import find_anyone
from footfall.types import Floats, Image
from footfall.video.privacy import obscure_all

RETAKE_S = 20.0  # the first wait for another picture; each is twice the last
STANDING_IOU = 0.3  # with a box of a second before
FADE_S = 6  # by then, someone who stood has faded from the background


class EmptyView:
    """Takes the background's picture again, less and less often, until there is nobody in it.

    Those in it are whoever the person network finds there, and whoever has stood in view in the last few seconds.
    """

    def __init__(self, blur: bool, params: DetectionParameters) -> None:
        self.picture: Image | None = None  # BGR
        self._blur, self._params, self._due, self._wait = blur, params, -math.inf, RETAKE_S
        self._count, self._occupied = math.inf, True  # how many were found in the picture; whether anyone may be in it
        self._standing: deque[Floats] = deque(maxlen=FADE_S)  # boxes, noted once a second
        self._noted_at = -math.inf
        self._noted: Floats = np.empty((0, 4))  # everyone's boxes at that time

    def update(self, time: float, background: Background, boxes: Floats, change: Image, last: bool = False) -> None:
        """Take a frame's detected `boxes` (n, 4) and its `change` from the empty scene, in the background's pixels.

        `last` is for the end of the video, when the picture is taken once more unless nobody is in it.
        """
        due = self._occupied if last else time >= self._due
        if due or time >= self._noted_at + 1:
            # The background has learnt whoever does not differ from it, and is learning whoever stays in one place.
            learnt = np.array([crop(change, box).mean() for box in boxes]) <= self._params.foreground_change
            stays = iou(boxes, self._noted).max(axis=1, initial=0) > STANDING_IOU
            self._standing.append(boxes if self.picture is None else boxes[learnt | stays])
            self._noted_at, self._noted = time, boxes
        if due:
            self._take(background.picture())
            self._due = time + self._wait if self._occupied or self._wait == RETAKE_S else math.inf
            self._wait *= 2

    def _take(self, picture: Image) -> None:
        found = find_anyone(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        people = np.vstack([*self._standing, found])
        # Whoever is there from the start is likely to be in the first picture. Those who stand later seldom are.
        if (count := len(people if self.picture is None else found)) <= self._count:
            if self._blur:
                obscure_all(picture, people, longer_sides(people))
            self.picture, self._count, self._occupied = picture, count, len(people) > 0
