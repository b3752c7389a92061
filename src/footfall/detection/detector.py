"""The detector: it steadies each frame, compares it with the empty scene, and searches it for people."""

from collections import deque
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np

from footfall.boxes import longer_sides, shared_areas, transformed
from footfall.detection.appearance import appearance_features, motion_shares
from footfall.detection.background import Background, Difference, EmptyView
from footfall.detection.conditions import Conditions
from footfall.detection.motion_gate import MotionGate
from footfall.detection.parameters import DETECTION, DetectionParameters
from footfall.detection.proposals import NO_PROPOSALS
from footfall.detection.search import Scan, Search
from footfall.detection.stabiliser import IDENTITY, Stabiliser, warp
from footfall.types import FAINT_SCORE, MIN_MOTION, Detections, Floats, Frame, Image
from footfall.video.clock import FrameSampler
from footfall.video.converter import shrunk

OPENING_FRAMES = 15  # of the opening, whose median is the first background
SMALL_PIXELS = 240_000  # motion is measured on a picture of at most so many
STILL_SCORES = (0, 0.65, 0.8, 1), (0, 0.35, 0.8, 1)  # from a score to what it is worth in a box where nothing moves


class Detector:
    """Finds the people in one video's frames, which it takes in order.

    Detections are in the pixels of `source_size`, the source's width and height. `blur` applies to `view`, the picture
    of the empty scene. Without `every_frame`, some frames are skipped while people are apart.
    """

    def __init__(
        self,
        search: Search,
        source_size: tuple[int, int],
        blur: bool,
        every_frame: bool,
        params: DetectionParameters = DETECTION,
    ) -> None:
        self._sampler, self._every_frame, self._crowded = FrameSampler(params.calm_rate), every_frame, False
        self._search, self._source_size, self._params = search, source_size, params
        self._opening: list[Frame] = []
        self._skipped: Frame | None = None
        self._recent: deque[tuple[Frame, Floats]] = deque()  # with the pose of each; empty until the opening is over
        self._people, self._moving_share = NO_PROPOSALS, 0.0
        self.conditions, self.view = Conditions(params), EmptyView(blur, params)

    def push(self, frame: Frame) -> list[tuple[Frame, Detections]]:
        """Take a frame, and return the frames now searched with their detections. Only the opening is held back."""
        if self._recent:
            return self._detect_if_due([frame])
        self._opening.append(frame)
        return self._end_opening() if frame.time - self._opening[0].time >= self._params.opening_s else []

    def flush(self) -> list[tuple[Frame, Detections]]:
        """Return what is held back. The last frame is always searched, so that tracks run to the end of the footage."""
        found = self._end_opening() if self._opening else []
        last, self._skipped = self._skipped, None
        if last:
            found.append((last, self._detect(last)))
        if self._recent:
            self.view.update(self._recent[-1][0].time, self._background, self._steady_boxes, self._change, last=True)
        return found

    def _end_opening(self) -> list[tuple[Frame, Detections]]:
        """Learn the background from the opening frames, prepare the search on them, and then search them."""
        opening, self._opening = self._opening, []
        frames = [opening[place] for place in _spread(len(opening), OPENING_FRAMES)]
        smalls = [_small(frame) for frame in frames]
        stabiliser, steady, nobody = Stabiliser(smalls[0]), [], np.zeros_like(smalls[0].luma)
        for small in smalls:
            stabiliser.update(small, True, nobody)
            steady.append(stabiliser.steadied(small))
        self._shrink, self._stabiliser = len(smalls[0].luma) / len(frames[0].luma), Stabiliser(smalls[0])
        self._gate, self._background = MotionGate(smalls[0].luma, self._shrink), Background(steady, self._params)
        changes = {i: deepcopy(self._background).update(steady[i], nobody).change for i in _spread(len(frames), 3)}
        self._search.prepare([Scan(frames[i], change, self._gate) for i, change in changes.items()], self._params)
        return self._detect_if_due(opening)

    def _detect_if_due(self, frames: list[Frame]) -> list[tuple[Frame, Detections]]:
        found = []
        for frame in frames:
            # People who are apart are easy to follow. Those who move past each other need every frame.
            due = self._sampler.keeps(frame.time) or self._every_frame or (self._crowded and not self._search.costly)
            self._skipped = None if due else frame
            if due:
                found.append((frame, self._detect(frame)))
        return found

    def _detect(self, frame: Frame) -> Detections:
        small = _small(frame)
        people = self._people_mask(small.luma.shape)
        self._stabiliser.update(small, self._moving_share > self._params.shake_share, people)
        pose, difference = self._stabiliser.pose, self._background.update(self._stabiliser.steadied(small), people)
        change = difference.change if pose is IDENTITY else warp(difference.change, np.linalg.inv(pose))
        self._gate.update(small.luma, difference.threshold)
        self._people = found = self._search.find(Scan(frame, change, self._gate))
        self._steady_boxes, self._change = transformed(self._shrink * found.boxes, pose), difference.change
        moving = found.boxes[(found.scores >= FAINT_SCORE) & self._gate.has_changed(found.boxes)]
        self._crowded = int(np.count_nonzero(shared_areas(moving, moving))) > len(moving)
        while len(self._recent) > 1 and frame.time - self._recent[1][0].time >= self._params.motion_window_s:
            self._recent.popleft()
        self._recent.append((frame, pose))
        self._check_conditions(small, difference)
        self.view.update(frame.time, self._background, self._steady_boxes, self._change)

        scale = np.divide(self._source_size, frame.luma.shape[::-1])
        to_source = np.diag([*scale / self._shrink, 1])
        placed, scores, motion = found.mapped(scale), found.scores, self._motion(frame, difference.threshold)
        if self._search.finds_fixtures:  # or else a clothes rail or a seat takes over the track of whoever passes it
            scores = np.where(motion <= MIN_MOTION, np.interp(scores, *STILL_SCORES), scores)
        appearance = appearance_features(frame.luma, frame.chroma, change, found.boxes)
        source_pose = pose if pose is IDENTITY else to_source @ pose @ np.linalg.inv(to_source)
        pictures = small.luma, change, self._shrink / scale[1]
        return Detections(frame.time, placed.boxes, placed.feet, scores, appearance, motion, source_pose, *pictures)

    def _people_mask(self, shape: tuple[int, ...]) -> Image:
        """Return a picture in the background's pixels that is 1 in and round the people who were last found."""
        mask = np.zeros(shape, np.uint8)
        if len(self._people):
            boxes = self._steady_boxes[self._people.scores >= FAINT_SCORE]
            padded = boxes + 0.15 * longer_sides(boxes)[:, None] * [-1, -1, 1, 1]
            for left, top, right, bottom in padded.clip(0).astype(int).tolist():
                mask[top:bottom, left:right] = 1
        return mask

    def _check_conditions(self, small: Frame, difference: Difference) -> None:
        self._moving_share = int(np.count_nonzero(difference.motion > difference.threshold)) / small.luma.size
        explained = unexplained = 0.0
        if self._moving_share > self._params.unexplained_share:
            # Only what stands out from the scene, and is more than a trembling edge or the soft shadow of a cloud.
            bold = (difference.motion > 2 * difference.threshold) & (difference.change > 127)
            things = cv2.erode(bold.view(np.uint8), np.ones((3, 3), np.uint8))
            unexplained = cv2.countNonZero(cv2.subtract(things, self._people_mask(things.shape))) / things.size
            explained = cv2.countNonZero(things) / things.size - unexplained
        shift = float(np.abs(self._recent[0][1] - self._stabiliser.pose)[:2, 2].max())
        self.conditions.push(small, shift > self._params.pan_share * max(small.luma.shape), explained, unexplained)

    def _motion(self, frame: Frame, threshold: int) -> Floats:
        """Return the share of each found box that has moved within the motion window, or NaN in the first frame."""
        earlier, pose = self._recent[0]
        if earlier is frame or not len(self._people):
            return np.full(len(self._people), np.nan)
        luma = earlier.luma
        if pose is not self._stabiliser.pose:
            enlarge = np.diag([1 / self._shrink, 1 / self._shrink, 1])
            luma = warp(luma, enlarge @ np.linalg.inv(self._stabiliser.pose) @ pose @ np.linalg.inv(enlarge))
        return motion_shares(frame.luma, luma, self._people.boxes, threshold)


def _spread(length: int, count: int) -> list[int]:
    """Return at most `count` places, spread evenly over a list of this length."""
    return np.unique(np.linspace(0, length - 1, count).astype(int)).tolist()


def _small(frame: Frame) -> Frame:
    """Return the frame, halved until it is within SMALL_PIXELS."""
    factor = 1
    while frame.luma.size > SMALL_PIXELS * factor**2:
        factor *= 2
    if factor == 1:
        return frame
    chroma = np.stack([shrunk(plane, factor) for plane in frame.chroma])
    luma = shrunk(frame.luma, factor)[: 2 * chroma.shape[1], : 2 * chroma.shape[2]]
    return replace(frame, luma=np.ascontiguousarray(luma), chroma=chroma)
