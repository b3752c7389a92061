"""From a network's boxes to Detections, with what the background knows of them."""

import numpy as np

from footfall.detection.background import Foreground
from footfall.detection.boxes import overlaps
from footfall.detection.placement import clothing
from footfall.types import Detections, Floats

CORE_GIRTH = 0.2  # of the height: the strip of a box that is surely the person
LEAST_FOREGROUND = 0.15  # of that strip
SETTLING_S = 3.0  # after the background has been upset, it cannot tell what is still


class Sightings:
    """Leaves out boxes on the background: mannequins and posters. If one walks off after all, it is dated back."""

    def __init__(self, source_size: tuple[int, int]) -> None:
        self._source_size = np.array(source_size)
        self._still = np.empty((0, 4))
        self._upset_at = -np.inf

    def of(self, foreground: Foreground, boxes: Floats, scores: Floats) -> Detections:
        frame, labels = foreground.frame, foreground.labels
        scale = np.tile(labels.shape[::-1] / self._source_size, 2)
        self._upset_at = frame.time if foreground.upset else self._upset_at
        if frame.time > self._upset_at + SETTLING_S:
            alive = np.array([foreground_share(foreground, box) >= LEAST_FOREGROUND for box in boxes * scale], bool)
            self._still = np.vstack([boxes[~alive], self._still])[:200]
            boxes, scores = boxes[alive], scores[alive]
        since = np.full(len(boxes), frame.time)
        for ghost, learnt_at in foreground.vacated:
            if (fits := overlaps(ghost / scale[None], self._still)[0]).max(initial=0) > 0.4:
                boxes, scores = np.vstack([boxes, self._still[fits.argmax()]]), np.append(scores, 1.0)
                since = np.append(since, learnt_at)
        feet = np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]])
        people = np.column_stack([feet * scale[:2], (boxes[:, 3] - boxes[:, 1]) * scale[1], scores])
        looks = clothing(frame.luma, frame.chroma, labels, people, CORE_GIRTH)
        return Detections(frame.time, boxes, feet - foreground.shift / scale[:2], scores, looks, since)


def foreground_share(foreground: Foreground, box: Floats) -> float:
    """Of the middle half of a box, which is in the frame's own pixels."""
    left, top, right, bottom = box
    quarter = (right - left) / 4
    core = foreground.labels[
        max(int(top), 0) : max(int(bottom) + 1, 0), max(int(left + quarter), 0) : max(int(right - quarter) + 1, 0)
    ]
    return np.count_nonzero(core) / max(core.size, 1)
