"""Read people out of the arrays that each family of detectors returns.

Every reader gives N×4 corners, in the network's own units, and N confidences.
"""

from collections.abc import Sequence

import numpy as np

from footfall.detection.networks.inputs import Size
from footfall.statistics import softmax
from footfall.types import Floats, Ints

MIN_CONFIDENCE = 0.2
SOFTMAX_POWER = 8  # a softmax over classes sounds far surer than a sigmoid; this puts its 0.92 at their 0.5

Found = tuple[Floats, Floats]


def read_class_scores(table: Floats, people: Sequence[int]) -> Found:
    """Rows of centre, size and a score for each class."""
    return _corners(table[:, :4]), table[:, np.add(people, 4)].max(axis=1)


def read_objectness(table: Floats, people: Sequence[int]) -> Found:
    """Rows of centre, size, objectness and a score for each class."""
    return _corners(table[:, :4]), table[:, 4] * table[:, np.add(people, 5)].max(axis=1)


def read_grid(table: Floats, people: Sequence[int], size: Size, strides: Sequence[int]) -> Found:
    """YOLOX's rows: the centre as an offset from the row's cell and the size as a logarithm, both in strides."""
    cells = grid_cells(size, strides)
    corner, stride = cells[:, :2], cells[:, 2:]
    boxes = np.hstack([corner + table[:, :2], np.exp(table[:, 2:4])]) * stride
    return _corners(boxes), read_objectness(table, people)[1]


def read_labelled(boxes: Floats, scores: Floats, labels: Floats, people: Sequence[int], centres: bool = False) -> Found:
    """Boxes that the network has already chosen, each with one class."""
    return _corners(boxes) if centres else boxes, scores * np.isin(labels, people)


def read_logits(logits: Floats, boxes: Floats, people: Sequence[int], with_background: bool) -> Found:
    """A DETR's queries. The first DETR has a softmax, whose last class is the background; later ones have sigmoids."""
    if with_background:
        return _corners(boxes), softmax(logits)[:, people].sum(axis=1) ** SOFTMAX_POWER
    return _corners(boxes), 0.5 + 0.5 * np.tanh(logits[:, people].max(axis=1) / 2)


def grid_cells(size: Size, strides: Sequence[int]) -> Ints:
    """Return the column, row and stride of each cell of a YOLO's feature maps, in the order of its output."""
    levels = []
    for stride in strides:
        rows, columns = np.indices((size[1] // stride, size[0] // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.vstack(levels)


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
