"""The detector that needs no weights: foreground, then the person's size, then boxes that explain the foreground."""

from collections import deque
from dataclasses import replace

import numpy as np

from footfall.detection import placement
from footfall.detection.background import Foreground
from footfall.detection.foregrounds import Foregrounds
from footfall.detection.survey import Survey
from footfall.detection.upright import turn, turn_boxes, turn_points
from footfall.types import Detections, Frame

LOOK_AHEAD = 200  # frames held back while the size of whoever walks into the scene is learnt
FULL_GAIN = 0.8  # nobody fills their template
BOX_GIRTH = 0.64  # torsos to each side of the middle


class SilhouetteDetector:
    """`push` and `flush` return one Detections for each frame, in order, once the look-ahead allows."""

    def __init__(self, source_size: tuple[int, int]) -> None:
        self.foregrounds = Foregrounds(crowds_are_hard=True)
        self._source_size = source_size
        self._held: deque[Foreground] = deque()
        self._survey = Survey()

    def push(self, frame: Frame) -> list[Detections]:
        return self._pass_on(self.foregrounds.push(frame), 0 if self._survey.complete else LOOK_AHEAD)

    def flush(self) -> list[Detections]:
        return self._pass_on(self.foregrounds.flush(), 0)

    @property
    def least_height(self) -> tuple[float, float]:
        found = self._survey.findings()
        return (
            (self._survey.weight, found[1].least * self._source_size[1] / len(self.foregrounds.view))
            if found
            else (0, 0)
        )

    def _pass_on(self, foregrounds: list[Foreground], keep: int) -> list[Detections]:
        for foreground in foregrounds:
            self._held.append(foreground)
            self._survey.push(foreground.labels, foreground.blobs)
        found = []
        while len(self._held) > keep or (self._held and not (self._held[0].blobs or self._held[0].vacated)):
            found.append(self._detect(self._held.popleft()))
        return found

    def _detect(self, foreground: Foreground) -> Detections:
        frame, blobs = foreground.frame, foreground.blobs
        if not (blobs or foreground.vacated) or (found := self._survey.findings()) is None:
            return replace(_NOBODY, time=frame.time)
        turns, size = found
        labels = turn(foreground.labels, turns)
        blobs = sorted(blobs, key=lambda box: (box[0] - box[2]) * (box[3] - box[1]))
        spans = turn_boxes(np.array(blobs, float).reshape(-1, 4), frame.luma.shape, turns)
        people = placement.place_people(labels, spans, np.array([size.base, size.slope, size.girth, size.least]))
        since = [frame.time] * len(people)
        for box, learnt_at in foreground.vacated:
            left, top, right, bottom = turn_boxes(np.array([box], float), frame.luma.shape, turns)[0]
            height = size.height(bottom)
            if 0.75 * height < bottom - top < 1.4 * height and right - left < bottom - top:
                people = np.vstack([people, [(left + right) / 2, min(bottom, top + height), height, 1.0]])
                since.append(learnt_at)
        if not len(people):
            return replace(_NOBODY, time=frame.time)

        looks = placement.clothing(turn(frame.luma, turns), turn(frame.chroma, turns), labels, people, size.girth)
        x, foot, height, gain = people.T
        reach = BOX_GIRTH * size.girth * height
        ground = foot - height / 2 if size.overhead else foot
        outline = np.array([x - reach, foot - height, x + reach, foot, x, ground]).T.reshape(-1, 3, 2)
        scale = np.divide(self._source_size, frame.luma.shape[::-1])
        outline = turn_points(outline, labels.shape, -turns) * scale
        boxes, feet = np.sort(outline[:, :2], axis=1).reshape(-1, 4), outline[:, 2] - foreground.shift * scale
        return Detections(frame.time, boxes, feet, (gain / FULL_GAIN).clip(0, 1), looks, np.array(since))


_NOBODY = Detections(0.0, np.empty((0, 4)), np.empty((0, 2)), np.empty(0), np.empty((0, 6)), np.empty(0))
