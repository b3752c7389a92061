"""Run the person network that is in the package."""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from footfall.boxes import longer_sides
from footfall.compiled import kernel
from footfall.detection.contract import BOX_UNIT, MARK, MIN_SIZE, STRIDES
from footfall.detection.networks.onnx_session import CUDA, OnnxSession
from footfall.detection.parameters import DETECTION, DetectionParameters
from footfall.detection.proposals import Proposals
from footfall.types import FAINT_SCORE, Floats, Image

WEIGHTS = Path(__file__).with_name("people.onnx")
BLUR_SIDES = (256, 704)  # the longer side of the picture, for near people and for far ones
POINTS, FEET, LOGIT = slice(0, 6), 2, 6  # in a decoded cell: two corners and the feet; the third of those; the logit


@cache
def _session(weights: Path) -> OnnxSession:
    """DirectML and CoreML are left out, as they are made for inputs of one size, and this network's changes."""
    return OnnxSession(weights, [CUDA], one_core=True)


def input_size(width: float, height: float) -> tuple[int, int]:
    """Return the nearest width and height that the network takes."""
    across, down = (STRIDES[-1] * max(round(side / STRIDES[-1]), 2) for side in (width, height))
    return across, down


def without_change(picture: Image) -> Image:
    """Return an RGB picture as the network's planes, for when the empty scene is not known."""
    return cv2.merge([picture, np.zeros(picture.shape[:2], np.uint8)])


def find_people(
    planes: Image, weights: Path = WEIGHTS, turns: int = 0, params: DetectionParameters = DETECTION
) -> Proposals:
    """Return the people in a picture of an `input_size`, whose planes are red, green, blue and change.

    `turns` is how many quarter turns anticlockwise set the people upright. Boxes are in the picture's own pixels.
    """
    for _ in range(turns):
        planes = cv2.rotate(planes, cv2.ROTATE_90_COUNTERCLOCKWISE)
    maps = _session(weights).run({"picture": planes[None]})
    floor = math.log(params.min_score / (1 - params.min_score)) + params.logit_offset
    rows = np.concatenate([decode_map(raw[0], stride, floor) for raw, stride in zip(maps, STRIDES, strict=True)])
    points, (height, width) = rows[:, POINTS].reshape(-1, 3, 2), planes.shape[:2]
    for _ in range(turns):
        points, height, width = np.stack([height - points[..., 1], points[..., 0]], axis=-1), width, height
    boxes = np.sort(points[:, :FEET], axis=1).reshape(-1, 4)
    smallness = np.interp(longer_sides(boxes), [MIN_SIZE, 2.5 * MIN_SIZE], [params.small_logit_offset, 0])
    scores = 1 / (1 + np.exp(params.logit_offset + smallness - rows[:, LOGIT]))
    return Proposals(boxes, points[:, FEET], scores)[scores >= params.min_score].distinct(params)


def is_person_network(path: Path) -> bool:
    """Whether an ONNX file is one that `train_detector` wrote."""
    return MARK in OnnxSession(path, gpus=()).runtime.get_modelmeta().custom_metadata_map


def find_anyone(picture: Image) -> Floats:
    """Return boxes (n, 4) round whatever may be a person in an RGB picture. It errs towards too many, for blurring."""
    size, found = np.array(picture.shape[1::-1]), []
    for side in BLUR_SIDES:
        fitted = input_size(*(size * side / size.max()))
        resized = cv2.resize(picture, fitted, interpolation=cv2.INTER_AREA if side < size.max() else cv2.INTER_LINEAR)
        seen = find_people(without_change(resized))
        found.append(seen[seen.scores >= FAINT_SCORE].mapped(size / fitted))
    return Proposals.joined(found).distinct().boxes


@kernel
def decode_map(raw: Floats, stride: int, min_logit: float) -> Floats:
    """Return a row of box, feet and logit (n, 7) for each cell of an output map that reaches `min_logit`."""
    rows, count = np.empty((raw[0].size, 7)), 0
    for row in range(raw.shape[1]):
        for column in range(raw.shape[2]):
            if raw[0, row, column] >= min_logit:
                logit, a, b, c, d, across, down = raw[:, row, column]
                x, y, unit = (column + 0.5) * stride, (row + 0.5) * stride, BOX_UNIT * stride
                left, top, right, bottom = x - a * unit, y - b * unit, x + c * unit, y + d * unit
                side = max(right - left, bottom - top)
                feet = (left + right) / 2 + across * side, (top + bottom) / 2 + down * side
                rows[count] = left, top, right, bottom, feet[0], feet[1], np.float64(logit)
                count += side >= MIN_SIZE and min(right - left, bottom - top) > 1
    return rows[:count]
