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
from footfall.tracking.pieces import Piece
from footfall.types import Frame, Image


class Reviewer:
    def __init__(self, plan: Plan, camera: CameraRow) -> None:
        self._plan, self._size = plan, (camera.width, camera.height)
        self.analyst, self._ledger = Analyst(plan, self._size), Ledger(camera, Rules(plan))
        self.follower: Follower | None = None  # None before the first frame of a recording
        self._ended: list[Piece] = []  # since the last review
        self._setup: Setup | None = None
        self._view: Image | None = None

    def push(self, frame: Frame) -> None:
        if self.follower is None:
            self.follower = Follower(self._plan.finder, self._size, self._plan.blur, LONGEST_PIECE_S)
        self._ended += self.follower.push(frame)

    def review(self, now: float, changes: Changes) -> None:
        """Add the news to `changes`. `now` is later than the last frame while the camera is silent."""
        if follower := self.follower:
            self.analyst.window.add(self._ended)
            self._ended = []
            visits = self.analyst.analyse(follower.peek(), now, follower.tracked_until)
            self._ledger.enter(visits, now, changes)
            changes.doubts += follower.detector.conditions.take_doubts()
        self._describe(changes)

    def close(self, end: float, changes: Changes) -> None:
        """Settle everyone, as at the end of a recording. The next frame begins another."""
        if follower := self.follower:
            self.analyst.window.add(self._ended + follower.flush())
            self.analyst.window.cut(end)  # a frozen picture is known only afterwards
            self._ledger.enter(self.analyst.analyse([], end, math.inf), end, changes, closing=True)
            changes.doubts += follower.detector.conditions.doubts(end)
        self._describe(changes)
        self.follower, self._ended = None, []

    def _describe(self, changes: Changes) -> None:
        if (setup := self.analyst.setup) != self._setup:
            changes.setup = self._setup = setup
        view = self.follower.detector.view.picture if self.follower else None
        if view is not None and view is not self._view:  # it is taken again until nobody is in it
            changes.view, self._view = cv2.imencode(".jpg", view)[1].tobytes(), view
