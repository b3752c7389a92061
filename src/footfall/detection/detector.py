"""The detector that needs no weights: foreground, then the person's size, then boxes that explain the foreground."""

from collections import deque
from dataclasses import replace

import numpy as np

from footfall.detection import placement
from footfall.detection.background import Background, Foreground
from footfall.detection.survey import Survey
from footfall.detection.upright import turn, turn_boxes, turn_points
from footfall.types import Detections, Floats, Frame, Image

LOOK_AHEAD = 200  # frames held back while the scene, and the size of whoever walks into it, are learnt
LOOK_SPREAD = np.tile([45.0, 12.0, 12.0], 2)  # how Y, U and V differ between two sightings of one person


class Detector:
    """`push` and `flush` return one Detections for each frame, in order, once the look-ahead allows."""

    def __init__(self, source_size: tuple[int, int]) -> None:
        self._source_size = source_size
        self._opening: list[Frame] = []
        self._background: Background | None = None
        self._held: deque[Foreground] = deque()
        self._survey = Survey()

    @property
    def view(self) -> Image | None:
        """The empty scene, in BGR at the size of the frames."""
        return self._background.view if self._background else None

    def push(self, frame: Frame) -> list[Detections]:
        if self._background:
            self._hold(self._background.subtract(frame))
        else:
            self._opening.append(frame)
            if len(self._opening) == LOOK_AHEAD:
                self._open()
        return self._release(LOOK_AHEAD)

    def flush(self) -> list[Detections]:
        if self._opening:
            self._open()
        return self._release(0)

    def _open(self) -> None:
        self._background = Background(self._opening)
        for frame in self._opening:
            self._hold(self._background.subtract(frame))
        self._opening = []

    def _hold(self, foreground: Foreground) -> None:
        self._held.append(foreground)
        self._survey.push(foreground.labels, foreground.blobs)

    def _release(self, keep: int) -> list[Detections]:
        return [self._detect(self._held.popleft()) for _ in range(len(self._held) - keep)]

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
        reach = placement.REACH * size.girth * height
        outline = np.array([x - reach, foot - height, x + reach, foot, x, foot]).T.reshape(-1, 3, 2)
        outline = self._to_source(turn_points(outline, labels.shape, -turns), foreground)
        boxes = np.sort(outline[:, :2], axis=1).reshape(-1, 4)
        return Detections(frame.time, boxes, outline[:, 2], gain.clip(0, 1), looks / LOOK_SPREAD, np.array(since))

    def _to_source(self, points: Floats, foreground: Foreground) -> Floats:
        """Undo the camera's nudges too, so that zones drawn on the first frame stay true."""
        height, width = foreground.labels.shape
        return (points - foreground.shift) * (self._source_size[0] / width, self._source_size[1] / height)


_NOBODY = Detections(0.0, np.empty((0, 4)), np.empty((0, 2)), np.empty(0), np.empty((0, 6)), np.empty(0))
