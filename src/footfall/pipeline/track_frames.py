"""The tracking pipeline: frames in, smoothed tracklets out. It is the same for a file and for a live camera."""

import math
from functools import partial

import numpy as np

from footfall.detection.detector import Detector
from footfall.pipeline.detector_factory import DetectorFactory
from footfall.tracking.postprocess import smooth_tracklet
from footfall.tracking.tracker import Tracker
from footfall.tracking.tracklets import Tracklet
from footfall.types import Detections, Floats, Frame
from footfall.video.converter import ANALYSIS_RATE
from footfall.video.thumbnails import make_thumbnail


class TrackingPipeline:
    """A detector and a tracker for one video, whose source has this `size` in pixels.

    `blur` applies to the thumbnails and the empty view. A tracklet is cut when it lasts `longest_s` seconds.
    """

    def __init__(
        self, factory: DetectorFactory, size: tuple[int, int], blur: bool = True, longest_s: float = math.inf
    ) -> None:
        self.detector = Detector(factory.start(size), size, blur, factory.rate > ANALYSIS_RATE)
        self._tracker = Tracker(size, partial(make_thumbnail, size, blur), longest_s)
        self.tracked_until = -math.inf
        """The time of the last frame that the tracker has seen. The detector holds the opening frames back."""
        self.pose: Floats = np.eye(3)
        """The camera's pose in that frame, as in Detections."""

    def push(self, frame: Frame) -> list[Tracklet]:
        """Take the next frame, and return the tracklets that have ended."""
        return self._track(self.detector.push(frame))

    def flush(self) -> list[Tracklet]:
        """Finish the video, and return the remaining tracklets."""
        return self._track(self.detector.flush()) + [smooth_tracklet(tracklet) for tracklet in self._tracker.flush()]

    def peek(self) -> list[Tracklet]:
        """Return the tracklets that are still growing, as they would end now."""
        return [smooth_tracklet(tracklet) for tracklet in self._tracker.peek()]

    def _track(self, found: list[tuple[Frame, Detections]]) -> list[Tracklet]:
        if found:
            self.tracked_until, self.pose = found[-1][1].time, found[-1][1].pose
        return [smooth_tracklet(tracklet) for frame, seen in found for tracklet in self._tracker.push(seen, frame)]
