"""Boxes that another detector made."""

import numpy as np

from footfall.detection.background import Foreground
from footfall.detection.boxes import as_scores, strongest
from footfall.detection.foregrounds import Foregrounds
from footfall.detection.sightings import Sightings
from footfall.types import Detections, Floats, Frame


class GivenBoxes:
    least_height = (0.0, 0.0)

    def __init__(self, rows: Floats, source_size: tuple[int, int]) -> None:
        """A row is the frame's number from 0, a box and a confidence. Rows are in order of frame."""
        self.foregrounds = Foregrounds(crowds_are_hard=False)
        self._sightings = Sightings(source_size)
        self._numbers, self._boxes, self._scores = np.ascontiguousarray(rows[:, 0]), rows[:, 1:5], as_scores(rows[:, 5])

    def push(self, frame: Frame) -> list[Detections]:
        return [self._look_up(foreground) for foreground in self.foregrounds.push(frame)]

    def flush(self) -> list[Detections]:
        return [self._look_up(foreground) for foreground in self.foregrounds.flush()]

    def _look_up(self, foreground: Foreground) -> Detections:
        rows = slice(*np.searchsorted(self._numbers, [foreground.frame.number, foreground.frame.number + 1]))
        kept = strongest(self._boxes[rows], self._scores[rows])
        return self._sightings.of(foreground, self._boxes[rows][kept], self._scores[rows][kept])
