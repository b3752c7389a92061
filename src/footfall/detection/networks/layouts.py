"""Tell which family an ONNX detector belongs to, from its names, its metadata and what it returns for a test picture.

A wrong guess finds nobody and raises no error, so whatever fits two families is refused.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from footfall.detection.networks import outputs as read
from footfall.detection.networks.inputs import IMAGENET, LEGACY_YOLOX, LETTERBOX, STRETCH, YOLOX, Preprocessing, Size
from footfall.detection.networks.outputs import BOX, LABEL, SCORE
from footfall.types import Floats

COCO_CLASSES, COCO_IDS = 80, 91  # numbered without gaps from 0, or with gaps from 1; people come first in both
STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))
ANCHORS = 3  # to a cell, in YOLOv5 and v7
YOLOV7_COLUMNS = [1, 2, 3, 4, 6, 5]  # with NMS it gives the batch index, box, class and score
MAX_SHARE = 2.0  # boxes within this are shares of the picture, not pixels
MAX_GRID_VALUE = 20.0  # YOLOX's offsets and logarithms stay well within this
MAX_NOISE_OBJECTNESS = 0.05  # the mean over cells; YOLOX-Nano has 0.002, and 0.4 on values 60 times too large


class UnknownLayoutError(ValueError):
    """A network fits no family, or several. The message, if any, says what could not be told apart."""


@dataclass(frozen=True)
class NetworkLayout:
    """How to feed a network, and how to read its outputs."""

    preprocessing: Preprocessing
    read: Callable[[Sequence[Floats]], read.Found]
    units: Literal["input", "picture", "shares"] = "input"  # of the boxes
    any_shape: bool = False  # whether it was trained on pictures of any shape, as DETR was


@dataclass(frozen=True)
class NetworkTraits:
    """What is known of an ONNX file before its family is."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    metadata: Mapping[str, str]
    classes: int | None  # how many the file names
    people: Sequence[int]  # empty if it names none
    size: Size
    probe: Callable[[Preprocessing], list[Floats]]  # the outputs for a test picture


def identify(network: NetworkTraits) -> NetworkLayout:
    """Return the network's layout, or raise UnknownLayoutError."""
    if (task := network.metadata.get("task", "detect")) not in ("detect", "segment", "pose"):
        raise UnknownLayoutError(f"it was exported for the task {task}")
    outputs, people = network.probe(LETTERBOX), network.people or [0]
    first = outputs[0]
    if "orig_target_sizes" in network.inputs:  # the authors' RT-DETR, and D-FINE
        parts = [network.outputs.index(name) for name in ("boxes", "scores", "labels")]
        return NetworkLayout(
            STRETCH,
            lambda out: read.read_labelled(np.column_stack([out[part][0] for part in parts]), people),
            "picture",
        )
    if first.ndim == 2 and first.shape[1] == 7 and np.all(first[:, 0] == 0):  # YOLOv7 with NMS: the batch index first
        return NetworkLayout(LETTERBOX, lambda out: read.read_labelled(out[0][:, YOLOV7_COLUMNS], people))
    if first.ndim != 3:
        raise UnknownLayoutError
    if len(outputs) > 1 and outputs[1].ndim == 3 and 4 in (first.shape[2], outputs[1].shape[2]):
        return _detr(network, outputs)
    table = first[0]
    grids = {len(read.grid_cells(network.size, strides)): strides for strides in STRIDES}
    if table.shape[1] in grids and len(table) < table.shape[1]:  # YOLOv8 and later
        return NetworkLayout(LETTERBOX, lambda out: read.read_class_scores(out[0][0].T, people))
    if len(table) / ANCHORS in grids:  # YOLOv5 and v7
        return NetworkLayout(LETTERBOX, lambda out: read.read_objectness(out[0][0], people))
    if len(table) in grids:
        return _row_per_cell(network, table, grids[len(table)], people)
    return _row_per_object(network, table, people)


def _row_per_cell(
    network: NetworkTraits, table: Floats, strides: Sequence[int], people: Sequence[int]
) -> NetworkLayout:
    if table.shape[1] in (5, 4 + (network.classes or COCO_CLASSES)):  # YOLOv8, transposed
        return NetworkLayout(LETTERBOX, lambda out: read.read_class_scores(out[0][0], people))
    if np.all(table[:, SCORE] == 1):  # YOLOv6 keeps the column of objectness, and fills it with ones
        return NetworkLayout(LETTERBOX, lambda out: read.read_objectness(out[0][0], people))
    if np.abs(table[:, BOX]).max() < MAX_GRID_VALUE:
        # Legacy weights take normalised values. Given 0 to 255 they see objects all over the test picture's noise.
        current, legacy = (float(network.probe(way)[0][0, :, SCORE].mean()) for way in (YOLOX, LEGACY_YOLOX))
        preprocessing = LEGACY_YOLOX if current > max(MAX_NOISE_OBJECTNESS, 10 * legacy) else YOLOX
        return NetworkLayout(preprocessing, lambda out: read.read_grid(out[0][0], people, network.size, strides))
    if network.outputs[0] == "output":  # YOLOX with --decode_in_inference
        return NetworkLayout(YOLOX, lambda out: read.read_objectness(out[0][0], people))
    raise UnknownLayoutError("it could be YOLOX or the first YOLOv6, which take different colours")


def _row_per_object(network: NetworkTraits, table: Floats, people: Sequence[int]) -> NetworkLayout:
    boxes = table[:, BOX]
    shares = boxes.any() and np.abs(boxes).max() <= MAX_SHARE  # with NMS, an empty picture gives zeros
    inverted = (boxes[:, 2:] < boxes[:, :2]).any(axis=1)  # as corners
    labelled = table.shape[1] >= 6 and np.all(table[:, LABEL] == table[:, LABEL].round())
    rt_detr = network.metadata.get("head") == "RTDETRDecoder" or bool(shares and inverted.any())
    if rt_detr and labelled and table.shape[1] == 6:
        return NetworkLayout(STRETCH, lambda out: read.read_labelled(out[0][0], people, centres=True), "shares")
    if rt_detr:  # older Ultralytics exports give every class's score
        return NetworkLayout(STRETCH, lambda out: read.read_class_scores(out[0][0], people), "shares")
    if shares:
        raise UnknownLayoutError("its boxes could be corners or centres, in a padded or a stretched picture")
    if labelled:  # YOLOv10 and 26, or NMS built in; masks and keypoints follow the sixth column
        return NetworkLayout(LETTERBOX, lambda out: read.read_labelled(out[0][0], people))
    raise UnknownLayoutError


def _detr(network: NetworkTraits, outputs: Sequence[Floats]) -> NetworkLayout:
    # With four classes both outputs have four columns, but logits range further than shares do.
    boxes = min((index for index in (0, 1) if outputs[index].shape[2] == 4), key=lambda i: np.abs(outputs[i]).max())
    logits = outputs[1 - boxes][0]
    if len(logits) != outputs[boxes].shape[1] or np.abs(outputs[boxes]).max() > MAX_SHARE:
        raise UnknownLayoutError
    classes = logits.shape[1]
    rf_detr = read.RF_DETR_KEY in network.metadata or network.outputs[boxes] == "dets"
    with_background = not rf_detr and (
        classes == COCO_IDS + 1 or (classes not in (COCO_CLASSES, COCO_IDS) and bool(np.median(logits[:, -1]) > 0))
    )
    if rf_detr:
        stated = json.loads(network.metadata.get(read.RF_DETR_KEY, "{}"))
        preprocessing = replace(IMAGENET, mean=stated.get("means", IMAGENET.mean), std=stated.get("stds", IMAGENET.std))
    elif classes == COCO_CLASSES:  # RT-DETR and D-FINE, from Hugging Face
        preprocessing = STRETCH
    elif with_background or classes == COCO_IDS or "pixel_mask" in network.inputs:
        preprocessing = IMAGENET
    else:
        raise UnknownLayoutError("it could be RT-DETR or Deformable DETR, which take different colours")
    if network.people:
        people = network.people
    elif rf_detr and classes == 2:  # one class and a spare, in either order
        people = [0, 1]
    else:
        people = [1 if classes in (COCO_IDS, COCO_IDS + 1) else 0]
    return NetworkLayout(
        preprocessing,
        lambda out: read.read_logits(out[1 - boxes][0], out[boxes][0], people, with_background),
        "shares",
        any_shape=preprocessing is IMAGENET,
    )
