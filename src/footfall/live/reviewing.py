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
from footfall.types import Frame


class Reviewer:
    def __init__(self, plan: Plan, camera: CameraRow) -> None:
        self._plan, self._size = plan, (camera.width, camera.height)
        self.analyst, self._ledger = Analyst(plan, self._size), Ledger(camera, Rules(plan))
        self._follower: Follower | None = None
        self._setup: Setup | None = None
        self._viewed, self._time = False, 0.0

    @property
    def following(self) -> bool:
        return self._follower is not None

    def push(self, frame: Frame) -> None:
        if self._follower is None:
            self._follower = Follower(self._plan.finder, self._size, self._plan.blur, LONGEST_PIECE_S)
            self._viewed = False
        self._time = frame.time
        self.analyst.window.add(self._follower.push(frame))

    def review(self, now: float, changes: Changes) -> None:
        """Add the news to `changes`. `now` is later than the last frame while the camera is silent."""
        if follower := self._follower:
            unended = [] if follower.at_rest else follower.peek()
            visits = self.analyst.analyse(unended, now, min(follower.held_from, self._time))
            self._ledger.enter(visits, now, changes)
            changes.doubts += follower.detector.foregrounds.conditions.take_doubts()
        self._describe(changes)

    def close(self, end: float, changes: Changes) -> None:
        """Settle everyone, as at the end of a recording. The next frame begins another."""
        if follower := self._follower:
            self.analyst.window.add(follower.flush())
            self._ledger.enter(self.analyst.analyse([], end, math.inf), end, changes, closing=True)
            changes.doubts += follower.detector.foregrounds.conditions.doubts(end)
        self._describe(changes)
        self._follower = None

    def _describe(self, changes: Changes) -> None:
        if (setup := self.analyst.setup) != self._setup:
            changes.setup = self._setup = setup
        if self._follower and not self._viewed and (scene := self._follower.detector.foregrounds).opened:
            changes.view, self._viewed = cv2.imencode(".jpg", scene.view)[1].tobytes(), True
