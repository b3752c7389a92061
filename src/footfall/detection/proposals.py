"""The boxes that a detector proposes for one picture."""

from dataclasses import dataclass

import numpy as np

from footfall.compiled import kernel
from footfall.types import Bools, Floats, Ints

NMS_IOU = 0.4
PART_COVER, PART_SCORE = 0.75, 0.6  # a box so far inside another or round it, and so much fainter, is the same person


@dataclass(frozen=True)
class Proposals:
    """What may be people in one picture, as parallel arrays."""

    boxes: Floats  # (n, 4)
    feet: Floats  # (n, 2)
    scores: Floats  # 0 to 1

    @classmethod
    def upright(cls, boxes: Floats, scores: Floats) -> "Proposals":
        """From a detector that gives no feet. They are taken to be at the middle of the bottom edge."""
        return cls(boxes, np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]]), scores)

    @classmethod
    def joined(cls, parts: list["Proposals"]) -> "Proposals":
        columns = ((part.boxes, part.feet, part.scores) for part in (NO_PROPOSALS, *parts))
        return cls(*(np.concatenate(column) for column in zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Bools | Ints) -> "Proposals":
        return Proposals(self.boxes[chosen], self.feet[chosen], self.scores[chosen])

    def mapped(self, scale: Floats, offset: Floats | float = 0.0) -> "Proposals":
        """In another picture's pixels. `scale` and `offset` are for x and y."""
        boxes = (self.boxes.reshape(-1, 2) * scale + offset).reshape(-1, 4)
        return Proposals(boxes, self.feet * scale + offset, self.scores)

    def distinct(self) -> "Proposals":
        return self[nms(self.boxes, np.ascontiguousarray(self.scores))]


NO_PROPOSALS = Proposals(np.empty((0, 4)), np.empty((0, 2)), np.empty(0))


@kernel
def nms(boxes: Floats, scores: Floats) -> Ints:
    """Non-maximum suppression: from the surest down, the boxes that are not another view of one that was kept."""
    kept, count = np.empty(len(scores), np.int64), 0
    for candidate in np.argsort(-scores, kind="mergesort"):
        left, top, right, bottom = boxes[candidate]
        for other in kept[:count]:
            a, b, c, d = boxes[other]
            shared = max(min(right, c) - max(left, a), 0) * max(min(bottom, d) - max(top, b), 0)
            own, theirs = (right - left) * (bottom - top), (c - a) * (d - b)
            part = shared > PART_COVER * min(own, theirs) and scores[candidate] < PART_SCORE * scores[other]
            if part or shared > NMS_IOU * (own + theirs - shared):
                break
        else:
            kept[count] = candidate
            count += 1
    return kept[:count]
