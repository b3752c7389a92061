"""The flow methods by name, behind one function."""

from collections.abc import Callable

import cv2
import numpy as np

from footfall.action.flow.brox import Brox
from footfall.action.flow.jets import jet_flow
from footfall.errors import FootfallError
from footfall.types import Bools, Floats, Image

MIN_SIDE = 16  # DIS needs this much; smaller pictures are padded
FOREGROUND_MARGIN = 12  # pixels round the foreground, for it to move into


def _dis(first: Floats, second: Floats) -> Floats:
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    solver.setFinestScale(0)
    before, after = (picture.clip(0, 255).round().astype(np.uint8) for picture in (first, second))
    return np.ascontiguousarray(np.moveaxis(solver.calc(before, after, None), -1, 0))  # type: ignore[call-overload]


METHODS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "brox": Brox(),
    "brox-fast": Brox(alpha=18, ratio=0.6, coarse_warps=2, reweightings=2, sweeps=4, median=1),
    "jet": jet_flow,
    "dis": _dis,
}


def flow_between(first: Image, second: Image, method: str = "brox", foreground: Bools | None = None) -> Floats:
    """Return how far right and down each pixel of `first` moves, as (2, height, width). Grey values run to 255.

    Given a foreground, only the rectangle round it is solved, and the background's flow is 0.
    """
    if method not in METHODS:
        raise FootfallError(method, "there is no such flow method", f"Choose one of {', '.join(METHODS)}")
    if foreground is not None:
        flow = np.zeros((2, *first.shape), np.float32)
        left, top, width, height = cv2.boundingRect(foreground.astype(np.uint8))
        if width:
            rows = slice(max(top - FOREGROUND_MARGIN, 0), top + height + FOREGROUND_MARGIN)
            columns = slice(max(left - FOREGROUND_MARGIN, 0), left + width + FOREGROUND_MARGIN)
            solved = flow_between(first[rows, columns], second[rows, columns], method)
            flow[:, rows, columns] = solved * foreground[rows, columns]
        return flow
    height, width = first.shape
    if min(height, width) < MIN_SIDE:
        padding = [(0, max(MIN_SIDE - side, 0)) for side in first.shape]
        first, second = np.pad(first, padding, "edge"), np.pad(second, padding, "edge")
    flow = METHODS[method](np.ascontiguousarray(first, np.float32), np.ascontiguousarray(second, np.float32))
    return flow[:, :height, :width]
