"""Connected patches of foreground, and which of them are whole people on the move."""

from dataclasses import dataclass

import cv2
import numpy as np

from footfall.detection.pixels import DEEP_SHADE, SHADE, SOLID
from footfall.types import Image

LEAST_SIDE = 10  # pixels: nobody can be made out in less
USUAL_GIRTH = 0.27
THIN_ROW = 0.25  # of a full row of the body
_BRIDGE = np.ones((3, 3), np.uint8)  # joins the parts of one person
MOST_FOLLOWED = 40

Box = tuple[int, int, int, int]  # left, top, right, bottom


def find_blobs(labels: Image) -> list[Box]:
    """Looked for on every second row and column, which is a quarter of the work."""
    if cv2.countNonZero(labels) < 3 * LEAST_SIDE:
        return []
    coarse = cv2.resize(labels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
    outlines, _ = cv2.findContours(cv2.dilate(coarse, _BRIDGE), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    rectangles = (cv2.boundingRect(outline) for outline in outlines)
    return [(2 * x, 2 * y, 2 * (x + w), 2 * (y + h)) for x, y, w, h in rectangles if 2 * (max(w, h) - 2) >= LEAST_SIDE]


@dataclass(frozen=True)
class Silhouette:
    """A blob's measurements, as if it stood upright."""

    middle: float  # row
    height: float
    girth: float  # the usual number of pixels in a row
    likeness: float  # its overlap with a box the shape of one person, over their union
    whole: bool  # not cut by the top or bottom of the picture


def measure(patch: Image, top: int, picture_height: int) -> Silhouette | None:
    """`patch` holds the labels in a blob's box, which begins at row `top`."""
    widths, solid = np.count_nonzero(patch, axis=1), np.count_nonzero(patch == SOLID, axis=1)
    rows = np.flatnonzero(widths >= 2)
    if len(rows) < LEAST_SIDE:
        return None
    # The body ends where the rows thin out for good: below that is shadow or reflection, which is mostly shade.
    mass = solid if solid.sum() > widths.sum() / 4 else widths
    head = rows[0]
    foot = head + 1 + int(np.cumsum(mass[head:] - THIN_ROW * np.percentile(mass[rows], 80)).argmax())
    if foot - head < LEAST_SIDE:
        return None
    whole = min(top, picture_height - top - len(patch)) > 0.02 * picture_height
    body = patch[head:foot] >= (DEEP_SHADE if mass is solid else SHADE)
    spine, half = np.nonzero(body)[1].mean() + 0.5, USUAL_GIRTH * len(body) / 2
    within = np.count_nonzero(body[:, max(round(spine - half), 0) : round(spine + half)])
    likeness = within / (np.count_nonzero(body) + 2 * half * len(body) - within)
    return Silhouette(
        top + (head + foot) / 2, foot - head, float(np.percentile(widths[head:foot], 70)), likeness, whole
    )


class Movers:
    """Follows blobs by overlap, to pick out those that travel: clocks, screens and plants do not."""

    def __init__(self) -> None:
        self._marks: dict[Box, tuple[complex, bool]] = {}  # where a blob was last returned or born; if it travels

    def push(self, blobs: list[Box]) -> list[Box]:
        """The travelling blobs that have moved on since they were last returned."""
        marks, moved = {}, []
        for box in blobs[:MOST_FOLLOWED]:
            left, top, right, bottom = box
            centre = complex(left + right, top + bottom) / 2
            mark, travels = next((m for earlier, m in self._marks.items() if _continues(box, earlier)), (centre, False))
            if abs(centre - mark) > (0.04 if travels else 0.2) * max(right - left, bottom - top):
                moved.append(box)
                mark, travels = centre, True
            marks[box] = (mark, travels)
        self._marks = marks
        return moved


def _continues(a: Box, b: Box) -> bool:
    """Whether two boxes are much the same length and nearly touch."""
    length_a, length_b = (max(box[2] - box[0], box[3] - box[1]) for box in (a, b))
    apart = max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
    return apart < 0.3 * length_a and 0.6 < length_a / length_b < 1 / 0.6
