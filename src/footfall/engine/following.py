"""Frames in, pieces of people's tracks out: the same for a file and for a camera."""

import math
from collections import deque
from copy import copy, deepcopy
from functools import partial

from footfall.engine.finders import Finder
from footfall.tracking.hindsight import steadied
from footfall.tracking.tracker import Piece, Tracker
from footfall.types import Detections, Frame
from footfall.video.portraits import portray


class Follower:
    """`push` and `flush` return the pieces that have ended."""

    def __init__(self, finder: Finder, size: tuple[int, int], blur: bool = True, longest_s: float = math.inf) -> None:
        self.detector = finder.start(size)
        self._tracker = Tracker(size, partial(portray, size, blur), longest_s)
        self._waiting: deque[Frame] = deque()  # for their detections

    @property
    def at_rest(self) -> bool:
        """Whether there is nothing to `peek` at."""
        return not (self._waiting or self._tracker.following)

    @property
    def held_from(self) -> float:
        """The time of the first frame that the tracker has yet to see."""
        return self._waiting[0].time if self._waiting else math.inf

    def push(self, frame: Frame) -> list[Piece]:
        self._waiting.append(frame)
        return self._track(self.detector.push(frame))

    def flush(self) -> list[Piece]:
        held = self._track(self.detector.flush()) if self._waiting else []
        return held + [steadied(piece) for piece in self._tracker.flush()]

    def peek(self) -> list[Piece]:
        """What `flush` would return, with nothing changed. It is slow while the detector holds frames back."""
        twin = copy(self)
        twin.detector = deepcopy(self.detector) if self._waiting else self.detector
        twin._tracker, twin._waiting = deepcopy(self._tracker), self._waiting.copy()
        return twin.flush()

    def _track(self, found: list[Detections]) -> list[Piece]:
        return [steadied(piece) for seen in found for piece in self._tracker.push(seen, self._waiting.popleft())]
