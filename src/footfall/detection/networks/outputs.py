"""Read people out of the arrays that the YOLO and DETR families return."""

from collections.abc import Sequence

import numpy as np

from footfall.metrics.calibration import softmax
from footfall.types import Floats

LEAST_CONFIDENCE = 0.2
SOFTMAX_POWER = 8  # a softmax over classes sounds far surer than a sigmoid; this puts its 0.92 at their 0.5
COCO_CLASSES = 80


class UnknownLayoutError(ValueError):
    pass


def is_detr(shapes: Sequence[Sequence[object]]) -> bool:
    """Logits and boxes, with one row of each for every query."""
    return len(shapes) >= 2 and all(len(shape) == 3 for shape in shapes[:2]) and 4 in (shapes[0][2], shapes[1][2])


def read_detr(outputs: Sequence[Floats], person: int | None) -> tuple[Floats, Floats]:
    """Boxes as shares of the picture, and confidences."""
    logits, boxes = (outputs[0][0], outputs[1][0]) if outputs[1].shape[2] == 4 else (outputs[1][0], outputs[0][0])
    classes = logits.shape[1]
    if len(logits) != len(boxes) or np.abs(boxes).max(initial=0) > 2:
        raise UnknownLayoutError
    # COCO's numbering of 91 starts people at 1. Only the first DETR adds a class for "nothing", which always has a say.
    person = int(classes in (91, 92)) if person is None else person
    with_nothing = classes == 92 or (classes not in (COCO_CLASSES, 91) and np.median(logits[:, -1]) > 0)
    confidences = (
        softmax(logits)[:, person] ** SOFTMAX_POWER if with_nothing else 0.5 + 0.5 * np.tanh(logits[:, person] / 2)
    )
    return _confident(_corners(boxes), confidences)


def read_yolo(output: Floats, size: tuple[int, int], person: int, classes: int | None) -> tuple[Floats, Floats]:
    """Boxes in the pixels of the network's input, and confidences."""
    if output.ndim != 3 or max(output.shape[1:]) < 5:
        raise UnknownLayoutError
    table, plain = output[0], 4 + (classes or COCO_CLASSES)
    if table.shape[1] == 6 and len(table) != plain and (table[:, 5] == table[:, 5].round()).all():
        boxes, confidences = table[:, :4], table[:, 4] * (table[:, 5] == person)  # YOLOv10 and later, or NMS built in
    elif table.shape[1] == plain + 1 or (table.shape[1] in range(6, len(table)) and table.shape[1] != plain):
        boxes, confidences = _corners(table[:, :4]), table[:, 4] * table[:, 5 + person]  # YOLOv5 and v7
    else:
        table = table if table.shape[1] == plain else table.T  # Ultralytics' RT-DETR; YOLOv8, v9 and 11
        if table.shape[1] < 5 + person:
            raise UnknownLayoutError
        boxes, confidences = _corners(table[:, :4]), table[:, 4 + person]
    inverted = (boxes[:, 2:] < boxes[:, :2]).any(axis=1).mean() > 0.2  # such as YOLOX's, before its own decoding
    if inverted or not ((confidences >= 0) & (confidences <= 1.001)).all():
        raise UnknownLayoutError
    return _confident(boxes * (size * 2 if boxes.max(initial=0) <= 2 else 1), confidences)


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])


def _confident(boxes: Floats, confidences: Floats) -> tuple[Floats, Floats]:
    kept = confidences >= LEAST_CONFIDENCE
    return boxes[kept].astype(float), confidences[kept].astype(float)
