"""What it is to search a frame for people, and the two ways that use somebody else's detector."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from footfall.detection.attention import Attention
from footfall.detection.networks.load import Network
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.types import CLEAR_SCORE, Floats, Frame, Image
from footfall.video.colour import as_picture

IDLE_LOOK_S = 15.0  # between two looks at a picture in which nothing moves


@dataclass(frozen=True)
class Scan:
    """A frame, and what motion says of it."""

    frame: Frame
    change: Image  # smaller than the frame
    attention: Attention

    def change_within(self, box: Floats) -> Image:
        """For a box in the frame's pixels. It is never empty."""
        height, width = self.change.shape
        left, top, right, bottom = np.rint(box * (height / len(self.frame.luma))).astype(int).tolist()
        left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
        return self.change[top : max(bottom, top + 1), left : max(right, left + 1)]


class Search(Protocol):
    costly: bool
    """Whether the last search took so long that the next should wait its turn, however crowded the frame."""

    sees_fixtures: bool
    """Whether it is apt to give a middling score to things that stand upright."""

    def prepare(self, opening: list[Scan]) -> None:
        """Learn what there is to learn from a few of the first frames."""

    def find(self, scan: Scan) -> Proposals:
        """Everyone in the frame, in its own pixels. A score of CLEAR_SCORE is a clear sighting."""


class ThirdPartySearch:
    """Runs somebody else's network on the whole frame, when anything in it has changed."""

    costly = sees_fixtures = False

    def __init__(self, network: Network, every_frame: bool) -> None:
        self._network, self._every_frame = network, every_frame
        self._known, self._looked_at = NO_PROPOSALS, -math.inf

    def prepare(self, opening: list[Scan]) -> None:
        pass

    def find(self, scan: Scan) -> Proposals:
        frame = scan.frame
        if self._every_frame or len(scan.attention.changed_boxes()) or frame.time - self._looked_at >= IDLE_LOOK_S:
            picture = as_picture(frame.luma, frame.chroma, cv2.COLOR_YUV2RGB_I420)
            boxes, scores = self._network(picture, not self._every_frame)
            self._known = Proposals.upright(boxes, scores)[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 1].distinct()
            self._looked_at = frame.time
            scan.attention.mark_seen()
        return self._known


class GivenBoxes:
    costly = sees_fixtures = False

    def __init__(self, rows: Floats, source_size: tuple[int, int]) -> None:
        """A row is the frame's number from 0, a box in the source's pixels and a confidence, in order of frame."""
        self._numbers, self._source_size = np.ascontiguousarray(rows[:, 0]), source_size
        self._all = Proposals.upright(rows[:, 1:5], as_scores(rows[:, 5]))

    def prepare(self, opening: list[Scan]) -> None:
        pass

    def find(self, scan: Scan) -> Proposals:
        rows = np.arange(*np.searchsorted(self._numbers, [scan.frame.number, scan.frame.number + 1]))
        return self._all[rows].mapped(np.divide(scan.frame.luma.shape[::-1], self._source_size)).distinct()


def as_scores(confidences: Floats) -> Floats:
    """A detector's confidences on the tracker's scale.

    Detectors differ in how sure they sound, so a clear sighting is set against this one's own boxes. Margins and
    percentages go by rank.
    """
    if not len(confidences) or np.ptp(confidences) == 0:
        return np.ones(len(confidences))
    if confidences.min() < 0 or confidences.max() > 1:
        return np.searchsorted(np.sort(confidences), confidences, "right") / len(confidences)
    clear = min(0.9 * float(np.quantile(confidences, 0.9)), 0.999 * float(np.median(confidences)))
    return np.interp(confidences, [0, clear, 1], [0, CLEAR_SCORE, 1])
