"""The interface for searching a frame for people, and the two searches that use somebody else's detector."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from footfall.boxes import crop
from footfall.detection.motion_gate import MotionGate
from footfall.detection.parameters import DetectionParameters
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.types import CLEAR_SCORE, Floats, Frame, Image
from footfall.video.colour import as_picture

Network = Callable[[Image, bool], tuple[Floats, Floats]]
"""From an RGB picture to its people's boxes and confidences. The flag allows a smaller, faster input."""


@dataclass(frozen=True)
class Scan:
    """A frame to search, with what has changed in it."""

    frame: Frame
    change: Image  # how it differs from the empty scene, as a smaller picture
    gate: MotionGate

    def change_within(self, box: Floats) -> Image:
        """Return the part of `change` under a box in the frame's pixels."""
        return crop(self.change, box * (len(self.change) / len(self.frame.luma)))


class Search:
    """The base of the ways to search frames for people. One serves one video."""

    costly = False  # whether the last search took so long that the next should wait, however crowded the frame
    finds_fixtures = False  # whether it is apt to give a middling score to things that stand upright
    _known, _searched_at = NO_PROPOSALS, -math.inf  # who was last found, and when the whole frame was last searched

    def prepare(self, opening: list[Scan], params: DetectionParameters) -> None:
        """Take the thresholds, and a few of the first frames to learn from."""
        self._params = params

    def find(self, scan: Scan) -> Proposals:
        """Return everyone in the frame, in its own pixels. A score of CLEAR_SCORE is a clear detection."""
        raise NotImplementedError


class ThirdPartySearch(Search):
    """Runs somebody else's network on the whole frame, when anything in it has changed."""

    def __init__(self, network: Network, every_frame: bool) -> None:
        self._network, self._every_frame = network, every_frame

    def find(self, scan: Scan) -> Proposals:
        frame, params = scan.frame, self._params
        if (
            self._every_frame
            or len(scan.gate.changed_boxes())
            or frame.time - self._searched_at >= params.idle_search_s
        ):
            picture = as_picture(frame.luma, frame.chroma, cv2.COLOR_YUV2RGB_I420)
            boxes, scores = self._network(picture, not self._every_frame)
            found = Proposals.upright(boxes, scores)[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 1]
            self._known, self._searched_at = found.distinct(params), frame.time
            scan.gate.mark_searched()
        return self._known


class GivenBoxes(Search):
    """Looks up the boxes that a detector has already found."""

    def __init__(self, rows: Floats, source_size: tuple[int, int]) -> None:
        """A row is the frame's number from 0, a box in the source's pixels and a confidence, in order of frame."""
        numbers, *sides, confidences = rows.T
        self._numbers, self._source_size = np.ascontiguousarray(numbers), source_size
        self._all = Proposals.upright(np.column_stack(sides), as_scores(confidences))

    def find(self, scan: Scan) -> Proposals:
        found = self._all[np.arange(*np.searchsorted(self._numbers, [scan.frame.number, scan.frame.number + 1]))]
        return found.mapped(np.divide(scan.frame.luma.shape[::-1], self._source_size)).distinct(self._params)


def as_scores(confidences: Floats) -> Floats:
    """Return a detector's confidences as scores on the tracker's scale.

    Detectors differ in how sure they sound, so a clear detection is set against this one's own boxes. Confidences
    outside 0 to 1, such as margins and percentages, go by rank.
    """
    if not len(confidences) or np.ptp(confidences) == 0:
        return np.ones(len(confidences))
    if confidences.min() < 0 or confidences.max() > 1:
        return np.searchsorted(np.sort(confidences), confidences, "right") / len(confidences)
    clear = min(0.9 * float(np.quantile(confidences, 0.9)), 0.999 * float(np.median(confidences)))
    return np.interp(confidences, [0, clear, 1], [0, CLEAR_SCORE, 1])
