"""Motion gating: where a frame has changed since it was last searched, and the windows to search again."""

import cv2
import numpy as np

from footfall.boxes import areas, longer_sides
from footfall.compiled import kernel
from footfall.detection.calibration import ScaleLevel
from footfall.types import Bools, Floats, Image

CELL = 8  # pixels of the small picture
MIN_PIXELS = 3  # that must have changed in a cell
MARGIN = 0.3  # of a person's size, all round: a window that cuts someone does not find them


class MotionGate:
    """Compares each frame with the last one that was searched, in cells of a few pixels."""

    def __init__(self, luma: Image, shrink: float) -> None:
        """`luma` is a small picture, which is `shrink` times the size of the frames."""
        self._searched = self._now = luma
        self._cell = CELL / shrink
        self.update(luma, 0)

    def update(self, luma: Image, threshold: int) -> None:
        """Take the next small picture. A pixel has changed if it differs by over `threshold` grey levels."""
        self._now = luma
        changed = cv2.threshold(cv2.absdiff(luma, self._searched), threshold, CELL**2, cv2.THRESH_BINARY)[1]
        for _ in range(CELL.bit_length() - 1):  # OpenCV is quick only at halving
            changed = cv2.resize(changed, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        self._counts, self._cells = changed, (changed >= MIN_PIXELS).view(np.uint8)

    def mark_searched(self) -> None:
        """Compare later frames with this one, so that slow changes add up."""
        self._searched = self._now

    def changed_boxes(self, min_area: float = 0.0) -> Floats:
        """Return boxes (n, 4) round the changes of at least `min_area`, both in the frame's pixels."""
        if not cv2.countNonZero(self._cells):
            return np.empty((0, 4))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(self._cells)
        area = np.bincount(labels.ravel().astype(np.intp), self._counts.ravel(), count)[1:] * (self._cell / CELL) ** 2
        boxes = stats[1:][area >= min_area, : cv2.CC_STAT_AREA].astype(float, "C")
        boxes[:, 2:] += boxes[:, :2]
        return boxes * self._cell

    def has_changed(self, boxes: Floats) -> Bools:
        """Return, for each box in the frame's pixels, whether anything in it has changed."""
        return any_within(self._cells, boxes / self._cell)


def windows_round(boxes: Floats, level: ScaleLevel, usual_size: float) -> list[Floats]:
    """Return windows within the level's region that hold the boxes (n, 4), and do not overlap."""
    if level.smallest and longer_sides(boxes).max() < level.smallest:
        return []
    size = min(max(usual_size, level.smallest), level.largest)
    # What has changed may be only part of someone.
    margins = MARGIN * size + (size - (boxes[:, 2:] - boxes[:, :2])).clip(0) / 2
    padded = np.stack([boxes[:, :2] - margins, boxes[:, 2:] + margins], 1).clip(level.region[:2], level.region[2:])
    merged = merge_overlapping(padded[(padded[:, 1] - padded[:, 0]).min(axis=1) >= min(size / 2, 16)].reshape(-1, 4))
    return [level.region] if areas(merged).sum() > 0.7 * areas(level.region) else list(merged)


@kernel
def any_within(cells: Image, boxes: Floats) -> Bools:
    """Return whether each box (n, 4), which is in cells, touches one that is set."""
    found = np.empty(len(boxes), np.bool_)
    for n, (a, b, c, d) in enumerate(boxes):
        found[n] = cells[max(int(b), 0) : max(int(d), 0) + 1, max(int(a), 0) : max(int(c), 0) + 1].any()
    return found


@kernel
def merge_overlapping(boxes: Floats) -> Floats:
    """Return the boxes (n, 4), with any that overlap replaced by one round them, until none do."""
    merged, count = np.empty_like(boxes), 0
    for left, top, right, bottom in boxes:
        place = 0
        while place < count:
            a, b, c, d = merged[place]
            if a < right and left < c and b < bottom and top < d:
                left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
                count -= 1
                merged[place, 0], merged[place, 1], merged[place, 2], merged[place, 3] = merged[count]
                place = 0
            else:
                place += 1
        merged[count] = left, top, right, bottom
        count += 1
    return merged[:count]
