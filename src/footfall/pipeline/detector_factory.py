"""The ways to find people in frames, and what each needs of the video."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from footfall.detection.network_search import NetworkSearch
from footfall.detection.networks.function import DetectorFunction, FunctionNetwork
from footfall.detection.networks.load import load_network
from footfall.detection.person_network import WEIGHTS, is_person_network
from footfall.detection.search import GivenBoxes, Search, ThirdPartySearch
from footfall.errors import FootfallError
from footfall.formats.detections import read_detections
from footfall.video.shaper import ANALYSIS_RATE, DETECTION_PIXELS

SLOW_RATE = 2.5  # frames a second, for a network that runs on torch
EVERY_FRAME = 1e4  # a rate that no source reaches


@dataclass(frozen=True)
class DetectorFactory:
    start: Callable[[tuple[int, int]], Search]  # given the source's size
    rate: float = ANALYSIS_RATE
    pixels: int = DETECTION_PIXELS
    own: bool = False  # whether it is the package's network
    check_length: Callable[[int], None] = lambda frames: None


def as_detector(detector: str | os.PathLike[str] | DetectorFunction | None) -> str | FunctionNetwork | None:
    """From what a user may give as `detector`."""
    return FunctionNetwork(detector) if callable(detector) else None if detector is None else os.fspath(detector)


def choose_detector(
    detector: str | FunctionNetwork | None, every_frame: bool, detections: Path | None = None
) -> DetectorFactory:
    if detections and detector:
        raise FootfallError("--detections", "there is then nothing for --detector to do", "Give only one of them")
    if detections:
        rows = read_detections(detections)

        def check_length(frames: int) -> None:
            if len(rows) and rows[-1, 0] >= 1.02 * frames + 1:
                cause = f"it has boxes up to frame {rows[-1, 0] + 1:.0f}, and the video has only {frames}"
                raise FootfallError(detections, cause, "Check that it goes with this video")

        return DetectorFactory(partial(GivenBoxes, rows), EVERY_FRAME, check_length=check_length)
    is_onnx = isinstance(detector, str) and detector.lower().endswith(".onnx")
    if not detector or (is_onnx and is_person_network(Path(str(detector)))):
        weights = Path(str(detector)) if detector else WEIGHTS
        return DetectorFactory(
            lambda size: NetworkSearch(weights, every_frame), EVERY_FRAME if every_frame else ANALYSIS_RATE, own=True
        )
    network = load_network(detector) if isinstance(detector, str) else detector
    rate = EVERY_FRAME if every_frame else SLOW_RATE if isinstance(detector, str) and not is_onnx else ANALYSIS_RATE
    return DetectorFactory(lambda size: ThirdPartySearch(network, every_frame), rate)
