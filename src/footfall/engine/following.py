"""Frames in, pieces of people's tracks out: the same for a file and for a camera."""

import math
from functools import partial

import numpy as np

from footfall.detection.detector import Detector
from footfall.engine.finders import Finder
from footfall.tracking.hindsight import steadied
from footfall.tracking.pieces import Piece
from footfall.tracking.tracker import Tracker
from footfall.types import Detections, Floats, Frame
from footfall.video.portraits import portray
from footfall.video.shaping import ANALYSIS_RATE


class Follower:
    """`push` and `flush` return the pieces that have ended."""

    def __init__(self, finder: Finder, size: tuple[int, int], blur: bool = True, longest_s: float = math.inf) -> None:
        self.detector = Detector(finder.start(size), size, blur, finder.rate > ANALYSIS_RATE)
        self._tracker = Tracker(size, partial(portray, size, blur), longest_s)
        self.tracked_until = -math.inf
        """The time of the last frame that the tracker has seen. The detector holds the opening frames back."""
        self.pose: Floats = np.eye(3)
        """Of that frame, as in Detections."""

    def push(self, frame: Frame) -> list[Piece]:
        return self._track(self.detector.push(frame))

    def flush(self) -> list[Piece]:
        return self._track(self.detector.flush()) + [steadied(piece) for piece in self._tracker.flush()]

    def peek(self) -> list[Piece]:
        """The pieces that are still growing, as they would end now."""
        return [steadied(piece) for piece in self._tracker.peek()]

    def _track(self, found: list[tuple[Frame, Detections]]) -> list[Piece]:
        if found:
            self.tracked_until, self.pose = found[-1][1].time, found[-1][1].pose
        return [steadied(piece) for frame, seen in found for piece in self._tracker.push(seen, frame)]
