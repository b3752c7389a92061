"""Where a frame has changed since the network last looked, and the windows in which to look again."""

import cv2
import numpy as np

from footfall.boxes import areas, longer_sides
from footfall.detection.scale import Level
from footfall.types import Bools, Floats, Image

CELL = 8  # pixels of the small picture
MIN_PIXELS = 3  # that must have changed in a cell
MIN_CHANGED = 0.035  # of the square of a person's size, which is about a seventh of their body
MARGIN = 0.3  # of a person's size, all round: a window that cuts someone does not find them


class Attention:
    def __init__(self, luma: Image, shrink: float) -> None:
        """`luma` is a small picture, which is `shrink` times the size of the frames."""
        self._seen = self._now = luma
        self._cell = CELL / shrink
        self._counts: Image = np.zeros((1, 1), np.uint8)
        self._cells = self._counts

    def update(self, luma: Image, threshold: int) -> None:
        self._now = luma
        changed = cv2.threshold(cv2.absdiff(luma, self._seen), threshold, CELL**2, cv2.THRESH_BINARY)[1]
        for _ in range(CELL.bit_length() - 1):  # OpenCV is quick only at halving
            changed = cv2.resize(changed, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        self._counts, self._cells = changed, (changed >= MIN_PIXELS).view(np.uint8)

    def mark_seen(self) -> None:
        """Slow changes add up from here."""
        self._seen = self._now

    def changed_boxes(self, person_size: float = 0.0) -> Floats:
        """In the frame's pixels. What is too slight for someone of this size, such as a clock, is left out."""
        if not cv2.countNonZero(self._cells):
            return np.empty((0, 4))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(self._cells)
        area = np.bincount(labels.ravel(), self._counts.ravel(), count)[1:] * (self._cell / CELL) ** 2
        kept = stats[1:][area >= MIN_CHANGED * person_size**2]
        return np.hstack([kept[:, :2], kept[:, :2] + kept[:, 2:4]]) * self._cell

    def has_changed(self, boxes: Floats) -> Bools:
        cells = (boxes / self._cell).clip(0).astype(int).tolist()
        return np.array([self._cells[b : d + 1, a : c + 1].any() for a, b, c, d in cells], bool)


def windows_round(boxes: Floats, level: Level, usual_size: float) -> list[Floats]:
    """Windows within the level's region that hold the boxes, and do not overlap."""
    if level.smallest and longer_sides(boxes).max() < level.smallest:
        return []
    size = min(max(usual_size, level.smallest), level.largest)
    # What has changed may be only part of someone.
    margins = MARGIN * size + (size - (boxes[:, 2:] - boxes[:, :2])).clip(0) / 2
    limits = np.tile(level.region[:2], 2), np.tile(level.region[2:], 2)
    padded = np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins]).clip(*limits)
    windows: list[list[float]] = []
    for box in padded[(padded[:, 2:] - padded[:, :2]).min(axis=1) >= min(size / 2, 16)].tolist():
        while met := next((one for one in windows if _overlap(one, box)), None):
            windows.remove(met)
            box = [*map(min, met[:2], box[:2]), *map(max, met[2:], box[2:])]
        windows.append(box)
    return (
        [level.region]
        if windows and areas(np.array(windows)).sum() > 0.7 * areas(level.region)
        else list(np.array(windows))
    )


def _overlap(first: list[float], second: list[float]) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]
