"""Know when the view is too hard to be counted on."""

from collections import Counter

import cv2

from footfall.detection.background import Foreground
from footfall.types import Doubt

PERIOD_S = 2.0
DARK = 45  # luma, where 16 is black; the picture is dark when nine tenths of it is below this
CROWDED = 0.2  # of the picture in the foreground
SHAKY = 0.25  # of a period's frames in which the camera moved
LEAST_PERIODS = {"darkness": 1, "moving camera": 1, "crowd": 2}  # one person close to the camera is not a crowd


class Conditions:
    def __init__(self, crowds_are_hard: bool) -> None:
        self._crowds_are_hard = crowds_are_hard
        self._doubts: list[Doubt] = []
        self._tally = Counter[str]()
        self._start = self._time = 0.0

    def push(self, foreground: Foreground) -> None:
        if foreground.frame.time >= self._start + PERIOD_S:
            self._judge(min(foreground.frame.time, self._time + PERIOD_S))
            self._start = foreground.frame.time
        self._time, labels = foreground.frame.time, foreground.labels
        self._tally["frames"] += 1
        self._tally["moving camera"] += foreground.moved
        self._tally["darkness"] += bool((foreground.frame.luma[::16, ::16] < DARK).mean() > 0.9)
        if self._crowds_are_hard and foreground.blobs:
            self._tally["crowd"] += cv2.countNonZero(labels) > CROWDED * labels.size

    def doubts(self, end: float) -> tuple[Doubt, ...]:
        self._judge(end)
        return self.take_doubts()

    def take_doubts(self) -> tuple[Doubt, ...]:
        """Those so far, which are then forgotten. The last may still grow, so it comes again with the same start."""
        doubts, self._doubts = self._doubts, self._doubts[-1:]
        return tuple(one for one in doubts if one.end - one.start > (LEAST_PERIODS[one.cause] - 0.5) * PERIOD_S)

    def _judge(self, end: float) -> None:
        frames, tally, self._tally = self._tally["frames"], self._tally, Counter()
        needed = {"darkness": frames / 2, "moving camera": max(SHAKY * frames, 2), "crowd": frames / 2}
        if cause := next((cause for cause, count in needed.items() if tally[cause] > count), None):
            last = self._doubts[-1] if self._doubts else None
            goes_on = last and last.cause == cause and last.end >= self._start
            self._doubts.append(Doubt(self._doubts.pop().start if goes_on else self._start, end, cause))
