"""Read people out of the arrays that each family of detectors returns.

Every reader takes `people`, the numbers of the classes that are people, and gives N×4 corners, in the network's own
units, and N confidences.
"""

import ast
import json
from collections.abc import Mapping, Sequence

import numpy as np

from footfall.detection.networks.inputs import Size
from footfall.errors import FootfallError
from footfall.statistics import softmax
from footfall.types import Floats, Ints

MIN_CONFIDENCE = 0.2
SOFTMAX_POWER = 8  # a softmax over classes sounds far surer than a sigmoid; this puts its 0.92 at their 0.5
# COCO has one class of people, VisDrone two and Open Images five.
PEOPLE = {"person", "persons", "people", "pedestrian", "pedestrians", "human", "man", "woman", "boy", "girl", "child"}
RF_DETR_KEY = "rfdetr_inference"
BOX, SCORE, LABEL = slice(0, 4), 4, 5  # the columns of most families' rows; SCORE may be the objectness

Found = tuple[Floats, Floats]


def class_names(metadata: Mapping[str, str]) -> dict[int, str]:
    """Return the names by class number that Ultralytics or RF-DETR wrote into an ONNX file. Others write none."""
    if RF_DETR_KEY in metadata:
        stated = json.loads(metadata[RF_DETR_KEY])
        names = stated.get("class_id_to_name") or stated.get("class_names", [])
    else:
        names = ast.literal_eval(metadata.get("names", "[]"))
    return {int(number): str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def person_classes(names: Mapping[int, str], detector: object) -> list[int]:
    """Return the numbers of the classes that are people. A detector's only class counts, whatever its name."""
    people = [number for number, name in names.items() if name.strip().lower() in PEOPLE or len(names) == 1]
    if names and not people:
        some = ", ".join(list(names.values())[:5])
        raise FootfallError(detector, f'none of its classes ({some}) is "person"', "Use a detector of people")
    return people


def read_class_scores(table: Floats, people: Sequence[int]) -> Found:
    """Read rows of centre, size and a score for each class."""
    return _corners(table[:, BOX]), table[:, np.add(people, 4)].max(axis=1)


def read_objectness(table: Floats, people: Sequence[int]) -> Found:
    """Read rows of centre, size, objectness and a score for each class."""
    return _corners(table[:, BOX]), table[:, SCORE] * table[:, np.add(people, 5)].max(axis=1)


def read_grid(table: Floats, people: Sequence[int], size: Size, strides: Sequence[int]) -> Found:
    """Read YOLOX's rows: the centre as an offset from the row's cell and the size as a logarithm, in strides."""
    cells = grid_cells(size, strides)
    corner, stride = cells[:, :2], cells[:, 2:]
    boxes = np.hstack([corner + table[:, :2], np.exp(table[:, 2:4])]) * stride
    return _corners(boxes), read_objectness(table, people)[1]


def read_labelled(table: Floats, people: Sequence[int], centres: bool = False) -> Found:
    """Read rows of corners (or of centre and size), score and class, which the network has already chosen."""
    return _corners(table[:, BOX]) if centres else table[:, BOX], table[:, SCORE] * np.isin(table[:, LABEL], people)


def read_logits(logits: Floats, boxes: Floats, people: Sequence[int], with_background: bool) -> Found:
    """Read a DETR's queries. The first DETR has a softmax whose last class is the background; others have sigmoids."""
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
