"""The boxes that a detector proposes for one picture, and non-maximum suppression."""

from dataclasses import dataclass

import numpy as np

from footfall.compiled import kernel
from footfall.detection.parameters import DETECTION, DetectionParameters
from footfall.types import Bools, Floats, Ints


@dataclass(frozen=True)
class Proposals:
    """What may be people in one picture, as parallel arrays."""

    boxes: Floats  # (n, 4)
    feet: Floats  # (n, 2)
    scores: Floats  # 0 to 1

    @classmethod
    def upright(cls, boxes: Floats, scores: Floats) -> Proposals:
        """Make proposals with the feet at the middle of each box's bottom edge."""
        return cls(boxes, np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]]), scores)

    @classmethod
    def joined(cls, parts: list[Proposals]) -> Proposals:
        columns = ((part.boxes, part.feet, part.scores) for part in (NO_PROPOSALS, *parts))
        return cls(*(np.concatenate(column) for column in zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Bools | Ints) -> Proposals:
        return Proposals(self.boxes[chosen], self.feet[chosen], self.scores[chosen])

    def mapped(self, scale: Floats, offset: Floats | float = 0.0) -> Proposals:
        """Return the proposals in another picture's pixels. `scale` and `offset` are for x and y."""
        boxes = (self.boxes.reshape(-1, 2) * scale + offset).reshape(-1, 4)
        return Proposals(boxes, self.feet * scale + offset, self.scores)

    def distinct(self, params: DetectionParameters = DETECTION) -> Proposals:
        """Return those that non-maximum suppression keeps, the surest first."""
        return self[nms(self.boxes, self.scores, params)]


NO_PROPOSALS = Proposals(np.empty((0, 4)), np.empty((0, 2)), np.empty(0))


def nms(boxes: Floats, scores: Floats, params: DetectionParameters = DETECTION) -> Ints:
    """Return the places of the boxes (n, 4) that non-maximum suppression keeps, the surest first."""
    return _nms(boxes, np.ascontiguousarray(scores), params.nms_iou, params.part_cover, params.part_score)


@kernel
def _nms(boxes: Floats, scores: Floats, max_iou: float, part_cover: float, part_score: float) -> Ints:
    kept, count = np.empty(len(scores), np.int64), 0
    for candidate in np.argsort(-scores, kind="mergesort"):
        left, top, right, bottom = boxes[candidate]
        for other in kept[:count]:
            a, b, c, d = boxes[other]
            shared = max(min(right, c) - max(left, a), 0) * max(min(bottom, d) - max(top, b), 0)
            own, theirs = (right - left) * (bottom - top), (c - a) * (d - b)
            part = shared > part_cover * min(own, theirs) and scores[candidate] < part_score * scores[other]
            if part or shared > max_iou * (own + theirs - shared):
                break
        else:
            kept[count] = candidate
            count += 1
    return kept[:count]
