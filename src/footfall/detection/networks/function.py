"""A Python function of the user's as the detector."""

import os
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np

from footfall.errors import FootfallError
from footfall.types import Floats, Image

DetectorFunction = Callable[[Image], Any]
"""From an RGB picture to boxes (n, 4) of left, top, right and bottom in its pixels, and scores (n,) from 0 to 1."""

_FIX = "Return (boxes, scores): n rows of left, top, right and bottom in the picture's pixels, and n scores from 0 to 1"


class FunctionNetwork:
    """A `Network` made of a user's function. It checks what the function returns."""

    def __init__(self, function: DetectorFunction) -> None:
        self.name = f"function {getattr(function, '__name__', type(function).__name__)}"
        self._function, self._nonce = function, uuid.uuid4().hex

    def __repr__(self) -> str:
        """Never the same twice. A function may have changed since the last run, so that run's work is not reused."""
        return f"{self.name} {self._nonce}"

    def __call__(self, picture: Image, quick: bool) -> tuple[Floats, Floats]:
        returned = self._function(picture)
        try:
            pair = (returned.xyxy, returned.confidence) if hasattr(returned, "xyxy") else returned  # supervision's
            boxes, scores = (np.asarray(part, float) for part in pair)
        except TypeError, ValueError:
            raise FootfallError(self.name, f"it returned a {type(returned).__name__} of another form", _FIX) from None
        if not boxes.size and not scores.size:
            return np.empty((0, 4)), np.empty(0)
        if scores.ndim != 1 or boxes.shape != (len(scores), 4):
            raise FootfallError(self.name, f"its boxes and scores have the shapes {boxes.shape}, {scores.shape}", _FIX)
        if not (np.isfinite(boxes).all() and (scores >= 0).all() and (scores <= 1).all()):
            raise FootfallError(self.name, "a box is not finite, or a score is not from 0 to 1", _FIX)
        if boxes.max() <= 1.5 and (boxes[:, 2:] > boxes[:, :2]).any():
            raise FootfallError(self.name, "its boxes are shares of the picture, and not pixels", _FIX)
        if (boxes[:, 2:] < boxes[:, :2]).any():
            raise FootfallError(self.name, "a box ends before it begins, so these may be widths and heights", _FIX)
        return boxes, scores


def as_detector(detector: str | os.PathLike[str] | DetectorFunction | None) -> str | FunctionNetwork | None:
    """Return what a user gave as `detector` in the form that `choose_detector` takes."""
    return FunctionNetwork(detector) if callable(detector) else None if detector is None else os.fspath(detector)
