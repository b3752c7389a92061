"""A user's ONNX file, run by ONNX Runtime."""

import re
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from footfall.detection.networks.outputs import COCO_CLASSES, UnknownLayoutError, is_detr, read_detr, read_yolo
from footfall.detection.networks.sizes import fitted_size
from footfall.errors import FootfallError
from footfall.types import Floats, Image

YOLO_SIDE, YOLO_PADDING = 640, 114
IMAGENET_MEAN, IMAGENET_SPREAD = (
    np.array([0.485, 0.456, 0.406], np.float32),
    np.array([0.229, 0.224, 0.225], np.float32),
)
PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "CoreMLExecutionProvider", "CPUExecutionProvider")
_FIX = (
    "Export a YOLO (v5 to 11, 26) or DETR detector with one picture as its input; docs/detectors.md lists the layouts"
)


class OnnxNetwork:
    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.is_file():
            raise FootfallError(path, "there is no such ONNX file", "Check the path")
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # decoding needs the cores too
        options.log_severity_level = 4
        providers = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise FootfallError(path, f"it cannot be loaded as ONNX ({error})", "Export it again") from None
        self._input, *others = self._session.get_inputs()
        shapes = [output.shape for output in self._session.get_outputs()]
        if len(self._input.shape) != 4 or self._input.shape[1] != 3 or any(one.name != "pixel_mask" for one in others):
            raise self._unknown(f"its inputs are {[one.shape for one in self._session.get_inputs()]}")
        height, width = self._input.shape[2:]
        self._size = (width, height) if isinstance(width, int) and isinstance(height, int) else None
        self._mask, self._detr = others and others[0], is_detr(shapes)
        self._imagenet = self._detr and COCO_CLASSES not in (shapes[0][2], shapes[1][2])  # RT-DETR takes plain values
        self._person, self._classes = self._read_names()
        self(np.full((360, 640, 3), 128, np.uint8), True)  # an unknown layout shows now, and not at the first person

    def __call__(self, picture: Image, quick: bool) -> tuple[Floats, Floats]:
        size = np.array(picture.shape[1::-1])
        if self._detr:
            outputs = self._run(
                cv2.resize(picture, self._size or fitted_size(size, quick), interpolation=cv2.INTER_AREA)
            )
        else:
            canvas = self._size or (YOLO_SIDE, YOLO_SIDE)
            scale = (canvas / size).min()
            (width, height), padded = (
                (size * scale).round().astype(int),
                np.full((*canvas[::-1], 3), YOLO_PADDING, np.uint8),
            )
            left, top = (canvas[0] - width) // 2, (canvas[1] - height) // 2
            padded[top : top + height, left : left + width] = cv2.resize(
                picture, (width, height), interpolation=cv2.INTER_AREA
            )
            outputs = self._run(padded)
        try:
            if self._detr:
                boxes, confidences = read_detr(outputs, self._person)
                return boxes * np.tile(size, 2), confidences
            boxes, confidences = read_yolo(outputs[0], canvas, self._person or 0, self._classes)
        except UnknownLayoutError:
            raise self._unknown(f"its outputs are {[list(output.shape) for output in outputs]}") from None
        return (boxes - (left, top) * 2) / scale, confidences

    def _run(self, picture: Image) -> list[Floats]:
        values = picture / np.float32(255)
        values = (values - IMAGENET_MEAN) / IMAGENET_SPREAD if self._imagenet else values
        kind = np.float16 if "float16" in self._input.type else np.float32
        inputs: dict[str, Image] = {self._input.name: np.ascontiguousarray(values.transpose(2, 0, 1)[None], kind)}
        if self._mask:
            sides = zip(self._mask.shape[1:], picture.shape[:2], strict=True)
            inputs[self._mask.name] = np.ones(
                [1, *(own if isinstance(own, int) else side for own, side in sides)], np.int64
            )
        try:
            return [np.asarray(output, np.float32) for output in self._session.run(None, inputs)]
        except Exception as error:
            raise FootfallError(self._path, f"it failed on a picture ({error})", _FIX) from None

    def _read_names(self) -> tuple[int | None, int | None]:
        """Which class is a person, and how many there are, where the file says so as Ultralytics does."""
        names = re.findall(
            r"""\d+: ['"](.*?)['"]""", self._session.get_modelmeta().custom_metadata_map.get("names", "")
        )
        people = [number for number, name in enumerate(names) if name.lower() in ("person", "people", "pedestrian")]
        if len(names) > 1 and not people:
            raise FootfallError(
                self._path, f'none of its classes ({", ".join(names[:5])}) is "person"', "Use a detector of people"
            )
        return (people[0] if people else None), len(names) or None

    def _unknown(self, detail: str) -> FootfallError:
        return FootfallError(self._path, f"its layout is not one that footfall knows: {detail}", _FIX)
