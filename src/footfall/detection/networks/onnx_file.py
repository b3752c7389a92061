"""A user's ONNX file, run by ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np

from footfall.detection.networks.inputs import Preprocessing, Size, detr_size
from footfall.detection.networks.layouts import NetworkLayout, NetworkTraits, UnknownLayoutError, identify
from footfall.detection.networks.onnx_session import OnnxSession
from footfall.detection.networks.outputs import MIN_CONFIDENCE, class_names, person_classes
from footfall.errors import FootfallError
from footfall.types import Floats, Image

DEFAULT_SIZE = (640, 640)  # for an input whose size is left open
_TYPES = {"tensor(float16)": np.float16, "tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(bool)": np.bool_}
_FIX = "Export a YOLO, YOLOX or DETR detector with its maker's own exporter; docs/other-detectors.md lists the layouts"


class OnnxNetwork:
    """A `Network` made of an ONNX file, whose layout is identified when it is opened."""

    def __init__(self, path: Path) -> None:
        self._path, self._session = path, OnnxSession(path)
        self._inputs = self._session.runtime.get_inputs()
        pictures = [one for one in self._inputs if one.name not in ("pixel_mask", "orig_target_sizes")]
        if len(pictures) != 1 or len(pictures[0].shape) != 4 or pictures[0].shape[1] != 3:
            raise self._unknown(f"its inputs are {[one.shape for one in self._inputs]}")
        height, width = pictures[0].shape[2:]
        self._fixed = isinstance(width, int) and isinstance(height, int)
        self._size: Size = (width, height) if self._fixed else DEFAULT_SIZE
        self._layout = self._identify()

    def __call__(self, picture: Image, quick: bool) -> tuple[Floats, Floats]:
        own, layout = (picture.shape[1], picture.shape[0]), self._layout
        size = detr_size(own, quick) if layout.any_shape and not self._fixed else self._size
        values, offset, scale = layout.preprocessing.apply(picture, size)
        boxes, confidences = layout.read(self._run(values, own))
        kept = confidences >= MIN_CONFIDENCE
        boxes = boxes[kept].astype(float)
        if layout.units == "input":
            boxes = (boxes - np.tile(offset, 2)) / np.tile(scale, 2)
        elif layout.units == "shares":
            boxes *= np.tile(own, 2)
        return boxes, confidences[kept].astype(float)

    def _identify(self) -> NetworkLayout:
        metadata = self._session.runtime.get_modelmeta().custom_metadata_map
        try:
            names = class_names(metadata)
        except ValueError, SyntaxError, TypeError:
            raise FootfallError(self._path, "its class names cannot be read", "Export it again") from None
        picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), self._size)

        def probe(preprocessing: Preprocessing) -> list[Floats]:
            return self._run(preprocessing.apply(picture, self._size)[0], self._size)

        inputs, outputs = ([one.name for one in ends] for ends in (self._inputs, self._session.runtime.get_outputs()))
        people = person_classes(names, self._path)
        try:
            layout = identify(NetworkTraits(inputs, outputs, metadata, len(names) or None, people, self._size, probe))
            boxes, confidences = layout.read(probe(layout.preprocessing))
            inverted = (boxes[:, 2:] < boxes[:, :2]).any(axis=1)
            if inverted.sum() > 0.2 * len(boxes) or not ((confidences >= 0) & (confidences <= 1.001)).all():
                raise UnknownLayoutError
        except (ValueError, IndexError) as error:  # the second is a table too narrow for its layout
            shapes = f"its outputs are {[one.shape for one in self._session.runtime.get_outputs()]}"
            told = isinstance(error, UnknownLayoutError) and error.args
            raise self._unknown(f"{shapes}, and {error}" if told else shapes) from None
        return layout

    def _run(self, values: Floats, picture: Size) -> list[Floats]:
        feed: dict[str, Floats] = {}
        for one in self._inputs:
            given = values
            if one.name == "orig_target_sizes":
                given = np.array([picture])
            elif one.name == "pixel_mask":
                sides = zip(one.shape[1:], values.shape[2:], strict=True)
                given = np.ones([1, *(own if isinstance(own, int) else side for own, side in sides)])
            feed[one.name] = given.astype(_TYPES.get(one.type, np.float32), copy=False)
        try:
            return [np.asarray(output, np.float32) for output in self._session.run(feed)]
        except Exception as error:
            raise FootfallError(self._path, f"it failed on a picture ({error})", _FIX) from None

    def _unknown(self, detail: str) -> FootfallError:
        return FootfallError(self._path, f"its layout is not one that footfall knows: {detail}", _FIX)
