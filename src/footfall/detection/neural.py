"""A neural detector that is spent only where it matters, with optical flow in between."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import lap
import numpy as np

from footfall.detection.background import Foreground
from footfall.detection.boxes import areas, overlaps, strongest
from footfall.detection.carrying import carry
from footfall.detection.foregrounds import Foregrounds
from footfall.detection.networks.loading import Network
from footfall.detection.sightings import Sightings
from footfall.types import Detections, Floats, Frame, Image
from footfall.video.colour import as_picture

DETAIL_PIXELS, FULL_PIXELS = 1000 * 560, 1400 * 800  # of the frames that the network is shown
BACKGROUND_PIXELS = 130_000
SOONEST_S, USUAL_S, RESTING_S = 0.25, 0.55, 2.0  # between two runs of the network
RUNS_PER_S, BURST = 2.4, 4  # the budget that runs ahead of the usual time come out of
MERGING = 0.3  # overlap
STIRRED = 0.6  # of the foreground
SAME_BOX = 0.25
CONFIDENCE, SCORE = (0.2, 0.45, 0.65, 1.0), (0.0, 0.15, 0.3, 1.0)  # the network's scale against the tracker's


@dataclass
class _Moment:
    foreground: Foreground
    luma: Image  # at the network's size, as are the boxes
    boxes: Floats


class NeuralDetector:
    least_height = (0.0, 0.0)

    def __init__(self, network: Network, every_frame: bool, source_size: tuple[int, int]) -> None:
        self.foregrounds = Foregrounds(crowds_are_hard=False, opening=100)
        self._network, self._every_frame, self._source_size = network, every_frame, source_size
        self._sightings = Sightings(source_size)
        self._waiting: deque[Frame] = deque()
        self._stretch: list[_Moment] = []  # from the network's last run on, with its boxes carried along
        self._scores: Floats = np.empty(0)
        self._budget, self._urgent = float(BURST), False

    def push(self, frame: Frame) -> list[Detections]:
        self._waiting.append(frame)
        return [seen for foreground in self.foregrounds.push(_shrunk(frame)) for seen in self._step(foreground)]

    def flush(self) -> list[Detections]:
        found = [seen for foreground in self.foregrounds.flush() for seen in self._step(foreground)]
        return found + [self._report(moment, moment.boxes, self._scores) for moment in self._stretch[1:]]

    def _step(self, foreground: Foreground) -> list[Detections]:
        frame = self._waiting.popleft()
        moment = _Moment(foreground, frame.luma, np.empty((0, 4)))
        if self._stretch and not self._every_frame:
            last = self._stretch[-1]
            moment.boxes, followed = carry(last.boxes, last.luma, frame.luma)
            self._budget = min(self._budget + RUNS_PER_S * (frame.time - last.foreground.frame.time), BURST)
            self._urgent |= not followed.all()
            if not self._due(moment):
                self._stretch.append(moment)
                return []
        boxes, scores = (
            self._look(frame)
            if foreground.blobs or foreground.upset or self._every_frame
            else (np.empty((0, 4)), np.empty(0))
        )
        found = self._settle(moment, boxes, scores) if len(self._stretch) > 1 else []
        self._stretch, self._scores, self._urgent = [replace(moment, boxes=boxes)], scores, False
        return [*found, self._report(moment, boxes, scores)]

    def _due(self, now: _Moment) -> bool:
        then = self._stretch[0]
        waited = now.foreground.frame.time - then.foreground.frame.time
        if waited < SOONEST_S:
            return False
        sizes = areas(now.boxes)
        newcomer = _unexplained(now) - _unexplained(then) > (0.25 * sizes.min() if len(sizes) else 0)
        merged = ((overlaps(now.boxes, now.boxes) > MERGING) & (overlaps(then.boxes, then.boxes) < MERGING / 2)).any()
        if self._budget >= 1 and (self._urgent or newcomer or merged):
            return True
        # Flow can stick to the background behind a faint figure, so the foreground must be at rest too.
        here, before = now.foreground.labels > 0, then.foreground.labels > 0
        stirred = np.count_nonzero(here != before) > STIRRED * np.count_nonzero(here | before)
        resting = not (newcomer or stirred) and (np.abs(now.boxes - then.boxes).max(axis=1) ** 2 < 0.01 * sizes).all()
        return waited >= (RESTING_S if resting else USUAL_S)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        self._budget -= 1
        picture = as_picture(frame.luma, frame.chroma, cv2.COLOR_YUV2RGB_I420)
        boxes, confidences = self._network(picture, not self._every_frame)
        kept = [i for i in strongest(boxes, confidences) if areas(boxes[i]) > 1]
        return boxes[kept], np.interp(confidences[kept], CONFIDENCE, SCORE)

    def _settle(self, end: _Moment, boxes: Floats, scores: Floats) -> list[Detections]:
        """The frames between two runs, now that both are known.

        A box that both runs saw is corrected evenly along the way. One that only one saw is carried half way.
        """
        before, after = np.full(len(end.boxes), -1), np.full(len(boxes), -1)
        if len(before) and len(after):
            _, before, after = lap.lapjv(1 - overlaps(end.boxes, boxes), extend_cost=True, cost_limit=1 - SAME_BOX)
        met = before >= 0
        error, sureness = boxes[before[met]] - end.boxes[met], (self._scores[met] + scores[before[met]]) / 2
        found, later, arrived = [], end, boxes[after < 0]
        for number in range(len(self._stretch) - 1, 0, -1):
            moment, share = self._stretch[number], number / len(self._stretch)
            if share >= 0.5:
                arrived, later = carry(arrived, later.luma, moment.luma)[0], moment
            lone, its_scores = (
                (arrived, scores[after < 0]) if share >= 0.5 else (moment.boxes[~met], self._scores[~met])
            )
            found.append(
                self._report(
                    moment, np.vstack([moment.boxes[met] + share * error, lone]), np.append(sureness, its_scores)
                )
            )
        return found[::-1]

    def _report(self, moment: _Moment, boxes: Floats, scores: Floats) -> Detections:
        return self._sightings.of(
            moment.foreground, boxes * np.tile(np.divide(self._source_size, moment.luma.shape[::-1]), 2), scores
        )


def _unexplained(moment: _Moment) -> float:
    """The area of foreground that is in nobody's box."""
    labels, shrink = moment.foreground.labels.copy(), len(moment.foreground.labels) / len(moment.luma)
    for left, top, right, bottom in (moment.boxes * shrink).round().clip(0).astype(int):
        labels[top:bottom, left:right] = 0
    return cv2.countNonZero(labels) / shrink**2


def _shrunk(frame: Frame) -> Frame:
    shrink = min(np.sqrt(BACKGROUND_PIXELS / frame.luma.size), 1.0)
    width, height = (2 * round(side * shrink / 2) for side in frame.luma.shape[::-1])
    chroma = np.stack(
        [cv2.resize(plane, (width // 2, height // 2), interpolation=cv2.INTER_AREA) for plane in frame.chroma]
    )
    return replace(frame, luma=cv2.resize(frame.luma, (width, height), interpolation=cv2.INTER_AREA), chroma=chroma)
