"""Frames in; stored rows and messages out. It keeps no time of its own, so it runs as fast as it is fed."""

import math

import cv2

from footfall.engine.following import Follower
from footfall.live.analysing import Analyst
from footfall.live.deciding import Rules
from footfall.live.ledger import Ledger
from footfall.live.plans import Plan
from footfall.live.window import LONGEST_PIECE_S
from footfall.storage.database_rows import CameraRow, Changes, Setup
from footfall.tracking.tracker import Piece
from footfall.types import Frame, Image


class Reviewer:
    def __init__(self, plan: Plan, camera: CameraRow) -> None:
        self._plan, self._size = plan, (camera.width, camera.height)
        self.analyst, self._ledger = Analyst(plan, self._size), Ledger(camera, Rules(plan))
        self.follower: Follower | None = None  # None before the first frame of a recording
        self._ended: list[Piece] = []  # since the last review
        self._time = 0.0  # of the last frame
        self._setup: Setup | None = None
        self._view: Image | None = None

    def push(self, frame: Frame) -> None:
        if self.follower is None:
            self.follower = Follower(self._plan.finder, self._size, self._plan.blur, LONGEST_PIECE_S)
        self._time = frame.time
        self._ended += self.follower.push(frame)

    def review(self, now: float, changes: Changes) -> None:
        """Add the news to `changes`. `now` is later than the last frame while the camera is silent."""
        if follower := self.follower:
            self.analyst.window.add(self._ended)
            self._ended = []
            unended = [] if follower.at_rest else follower.peek()
            tracked_until = min(follower.held_from, self._time)
            self._ledger.enter(self.analyst.analyse(unended, now, tracked_until), now, changes)
            changes.doubts += follower.detector.foregrounds.conditions.take_doubts()
        self._describe(changes)

    def close(self, end: float, changes: Changes) -> None:
        """Settle everyone, as at the end of a recording. The next frame begins another."""
        if follower := self.follower:
            self.analyst.window.add(self._ended + follower.flush())
            self.analyst.window.cut(end)  # a frozen picture is known only afterwards
            self._ledger.enter(self.analyst.analyse([], end, math.inf), end, changes, closing=True)
            changes.doubts += follower.detector.foregrounds.conditions.doubts(end)
        self._describe(changes)
        self.follower, self._ended = None, []

    def _describe(self, changes: Changes) -> None:
        if (setup := self.analyst.setup) != self._setup:
            changes.setup = self._setup = setup
        scene = self.follower and self.follower.detector.foregrounds
        if scene and scene.opened and scene.view is not self._view:  # it changes when someone in it walks off
            changes.view, self._view = cv2.imencode(".jpg", scene.view)[1].tobytes(), scene.view
