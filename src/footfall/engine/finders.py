"""The ways to find people in frames, and what each needs of the video."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from footfall.detection.detector import SilhouetteDetector
from footfall.detection.foregrounds import Foregrounds
from footfall.detection.given import GivenBoxes
from footfall.errors import FootfallError
from footfall.formats.detections import read_detections
from footfall.types import Detections, Frame
from footfall.video.shaping import ANALYSIS_PIXELS, ANALYSIS_RATE

EVERY_FRAME = 1e4  # a rate that no source reaches


class Detector(Protocol):
    foregrounds: Foregrounds

    @property
    def least_height(self) -> tuple[float, float]:
        """The evidence for the size of people here, and the height below which nothing is one, in source pixels."""

    def push(self, frame: Frame) -> list[Detections]: ...
    def flush(self) -> list[Detections]: ...


@dataclass(frozen=True)
class Finder:
    start: Callable[[tuple[int, int]], Detector]  # given the source's size
    rate: float = ANALYSIS_RATE
    pixels: int = ANALYSIS_PIXELS
    merging: bool = False  # whether it sees two people who overlap as one
    check_length: Callable[[int], None] = lambda frames: None


def choose_finder(detector: str | os.PathLike[str] | None, every_frame: bool, detections: Path | None = None) -> Finder:
    if detections and detector:
        raise FootfallError("--detections", "there is then nothing for --detector to do", "Give only one of them")
    if every_frame and not detector:
        raise FootfallError("--every-frame", "it applies only to a neural detector", "Add --detector, or leave it out")
    if detections:
        rows = read_detections(detections)

        def check_length(frames: int) -> None:
            if len(rows) and rows[-1, 0] >= 1.02 * frames + 1:
                cause = f"it has boxes up to frame {rows[-1, 0] + 1:.0f}, and the video has only {frames}"
                raise FootfallError(detections, cause, "Check that it goes with this video")

        return Finder(partial(GivenBoxes, rows), EVERY_FRAME, check_length=check_length)
    if not detector:
        return Finder(SilhouetteDetector, merging=True)
    from footfall.detection.networks.loading import load_network
    from footfall.detection.neural import DETAIL_PIXELS, FULL_PIXELS, NeuralDetector

    network = load_network(os.fspath(detector))
    # A function, because a copy of the detector must share the network and not copy it too.
    start = partial(NeuralDetector, lambda picture, hurried: network(picture, hurried), every_frame)
    return Finder(start, EVERY_FRAME, FULL_PIXELS) if every_frame else Finder(start, ANALYSIS_RATE, DETAIL_PIXELS)
