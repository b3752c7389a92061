"""Frames in; stored rows and messages out. It keeps no time of its own, so it runs as fast as it is fed."""

import math

import cv2

from footfall.live.activity_log import ActivityLog
from footfall.live.analyser import LiveAnalyser
from footfall.live.decisions import Rules
from footfall.live.plan import Plan
from footfall.live.window import MAX_TRACKLET_S
from footfall.pipeline.track_frames import TrackingPipeline
from footfall.storage.database_rows import CameraRow, Changes, Setup
from footfall.tracking.tracklets import Tracklet
from footfall.types import Frame, Image


class CameraRun:
    def __init__(self, plan: Plan, camera: CameraRow) -> None:
        self._plan, self._size = plan, (camera.width, camera.height)
        self.analyser, self._log = LiveAnalyser(plan, self._size), ActivityLog(camera, Rules(plan))
        self.tracking: TrackingPipeline | None = None  # None before the first frame of a recording
        self._ended: list[Tracklet] = []  # since the last review
        self._setup: Setup | None = None
        self._view: Image | None = None

    def push(self, frame: Frame) -> None:
        if self.tracking is None:
            self.tracking = TrackingPipeline(self._plan.factory, self._size, self._plan.blur, MAX_TRACKLET_S)
        self._ended += self.tracking.push(frame)

    def review(self, now: float, changes: Changes) -> None:
        """Add the news to `changes`. `now` is later than the last frame while the camera is silent."""
        if tracking := self.tracking:
            self.analyser.window.add(self._ended)
            self._ended = []
            visits = self.analyser.analyse(tracking.peek(), now, tracking.tracked_until)
            self._log.enter(visits, now, changes)
            changes.unreliable += tracking.detector.conditions.take_unreliable()
        self._describe(changes)

    def close(self, end: float, changes: Changes) -> None:
        """Settle everyone, as at the end of a recording. The next frame begins another."""
        if tracking := self.tracking:
            self.analyser.window.add(self._ended + tracking.flush())
            self.analyser.window.cut(end)  # a frozen picture is known only afterwards
            self._log.enter(self.analyser.analyse([], end, math.inf), end, changes, closing=True)
            changes.unreliable += tracking.detector.conditions.unreliable(end)
        self._describe(changes)
        self.tracking, self._ended = None, []

    def _describe(self, changes: Changes) -> None:
        if (setup := self.analyser.setup) != self._setup:
            changes.setup = self._setup = setup
        view = self.tracking.detector.view.picture if self.tracking else None
        if view is not None and view is not self._view:  # it is taken again until nobody is in it
            changes.view, self._view = cv2.imencode(".jpg", view)[1].tobytes(), view
