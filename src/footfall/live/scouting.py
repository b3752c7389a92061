"""The tracks up to the present, though the detector holds frames back while it learns the scene.

To go through those frames again at each review costs several times as much as the footage. So a copy of the follower,
the scout, runs ahead at half the rate with what is known so far, and is replaced by a better one when there is time.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from footfall.engine.following import Follower
from footfall.live.shedding import LEAST_RATE
from footfall.tracking.tracker import Piece
from footfall.types import Frame
from footfall.video.clock import Thinner

SCOUT_S = 30.0  # the longest that one goes on for
SPARE_SHARE = 0.2  # of a core


class SpareTime:
    """What all the cameras together may spend on new scouts."""

    def __init__(self) -> None:
        self._lock, self._free_at = Lock(), 0.0

    @contextmanager
    def claim(self) -> Iterator[bool]:
        if time.monotonic() < self._free_at or not self._lock.acquire(blocking=False):
            yield False
            return
        began, used = time.monotonic(), time.thread_time()
        try:
            yield True
        finally:
            self._free_at = began + (time.thread_time() - used) / SPARE_SHARE
            self._lock.release()


class Scouting:
    def __init__(self, follower: Follower, can_hurry: bool) -> None:
        self.follower, self._can_hurry = follower, can_hurry
        self.tracked_until = -math.inf  # for good
        self._ended: list[Piece] = []
        self._scout: Follower | None = None
        self._scouted: list[Piece] = []
        self._unscouted: list[Frame] = []
        self._thinner = Thinner(LEAST_RATE)
        self._time = self._forked = 0.0

    @property
    def behind(self) -> bool:
        """Whether a look `afresh` would go through old frames again."""
        return self._scout is not None and self.follower.held_from < math.inf

    def push(self, frame: Frame) -> None:
        self._time = frame.time
        self._ended += self.follower.push(frame)
        self._unscouted += [frame] if self._thinner.keeps(frame.time) and self._scout else []

    def look(self, afresh: bool) -> tuple[list[Piece], list[Piece]]:
        """The pieces that have ended for good since the last look, and all the rest as they now appear."""
        follower, ended = self.follower, list[Piece]()
        if afresh or not self.behind or self._time - self._forked > SCOUT_S:
            # What ends while a scout is out is kept back until now, as the scout has its own version of it.
            ended, self._ended, self._scouted, self._unscouted = self._ended, [], [], []
            self.tracked_until, self._forked = min(follower.held_from, self._time), self._time
            self._scout = follower.fork() if self._can_hurry and follower.held_from < math.inf else None
        if self._scout is None:
            return ended, [] if follower.at_rest else follower.peek()
        self._scouted += [piece for frame in self._unscouted for piece in self._scout.push(frame)] + self._scout.hurry()
        self._unscouted = []
        return ended, self._scouted + self._scout.peek()

    def flush(self) -> list[Piece]:
        return self._ended + self.follower.flush()
