"""Tell a frozen picture from a quiet scene."""

import zlib
from collections import deque

import cv2

from footfall.types import Frame, Image

FROZEN_S = 20.0
CODING_NOISE = 24  # grey levels by which one picture may differ from itself, coded twice


class Stillness:
    """A quiet scene may be repeated exactly between key frames, but a live sensor never gives a key frame twice."""

    def __init__(self) -> None:
        self._reference: Image | None = None
        self._marks: deque[int] = deque(maxlen=4)
        self._repeated = False
        self.since = 0.0

    def frozen(self, frame: Frame, key: bool) -> bool:
        luma, before = frame.luma, self._reference
        if before is None or before.shape != luma.shape or cv2.norm(luma, before, cv2.NORM_INF) > CODING_NOISE:
            self._reference, self.since, self._repeated = luma, frame.time, False
            self._marks.clear()
        if key:
            self._repeated = (mark := zlib.crc32(luma.data)) in self._marks
            if not self._repeated:
                self.since = frame.time if self._marks else self.since
                self._marks.append(mark)
        return self._repeated and frame.time - self.since >= FROZEN_S
