"""Tell a frozen picture from a quiet scene."""

import zlib
from collections import deque

import cv2

from footfall.types import Frame, Image

FROZEN_S = 20.0
CELL = 8  # pixels
CODING_NOISE = 16  # grey levels by which a cell of one picture may differ from itself, coded twice


class FreezeDetector:
    """Looks for repeated key frames. A quiet scene may repeat between them, but a live sensor never gives one twice."""

    def __init__(self) -> None:
        self._reference: Image | None = None
        self._checksums: deque[int] = deque(maxlen=4)
        self._repeated = False
        self.since = 0.0

    def frozen(self, frame: Frame, key: bool) -> bool:
        """Take the next frame, and return whether the picture is frozen. If so, it has been from `since`."""
        luma, before = frame.luma, self._reference
        rows, columns = (side // CELL for side in luma.shape)
        cells = cv2.resize(luma[: rows * CELL, : columns * CELL], (columns, rows), interpolation=cv2.INTER_AREA)
        if before is None or before.shape != cells.shape or cv2.norm(cells, before, cv2.NORM_INF) > CODING_NOISE:
            self._reference, self.since, self._repeated = cells, frame.time, False
            self._checksums.clear()
        if key:
            self._repeated = (checksum := zlib.crc32(luma.data)) in self._checksums
            if not self._repeated:
                self.since = frame.time if self._checksums else self.since
                self._checksums.append(checksum)
        return self._repeated and frame.time - self.since >= FROZEN_S
