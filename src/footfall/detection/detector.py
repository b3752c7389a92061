"""Frames in, detections out: steady the picture, compare it with the empty scene, and search it for people."""

from collections import deque
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np

from footfall.boxes import longer_sides, shared_areas, transformed
from footfall.detection.appearance import clothing, stirring
from footfall.detection.attention import Attention
from footfall.detection.background import Background, Difference
from footfall.detection.conditions import UNEXPLAINED_SHARE, Conditions
from footfall.detection.confidence import allowing_for_fixtures
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.detection.search import Scan, Search
from footfall.detection.stabiliser import IDENTITY, Stabiliser, warp, warped
from footfall.detection.view import EmptyView
from footfall.types import FAINT_SCORE, Detections, Floats, Frame, Image
from footfall.video.clock import FrameSampler
from footfall.video.shaper import shrunk

OPENING_S, OPENING_FRAMES = 4.0, 15  # held back, for a first idea of the empty scene and of people's size
CALM_RATE = 5.0  # frames a second
SMALL_PIXELS = 240_000  # motion is measured on a picture of at most so many
STIRRING_S = 1.0  # someone who stands sways too little to show between two frames
WIDESPREAD = 0.03  # of the picture: when so much moves, it may be the camera
BOLD = 2  # times the least motion
PAN_SHARE = 0.03  # of the picture's longer side, within STIRRING_S


class Detector:
    """`push` and `flush` return frames with their detections, in order. Only the opening frames are held back."""

    def __init__(self, search: Search, source_size: tuple[int, int], blur: bool, every_frame: bool) -> None:
        self._thinner, self._every_frame, self._crowded = FrameSampler(CALM_RATE), every_frame, False
        self._search, self._source_size = search, source_size
        self._opening: list[Frame] | None = []
        self._skipped: Frame | None = None
        self._recent: deque[tuple[Frame, Floats]] = deque()  # with the pose of each
        self._people, self._moving = NO_PROPOSALS, 0.0
        self.conditions, self.view = Conditions(), EmptyView(blur)

    def push(self, frame: Frame) -> list[tuple[Frame, Detections]]:
        if self._opening is None:
            return self._detect_if_due([frame])
        self._opening.append(frame)
        return self._release() if frame.time - self._opening[0].time >= OPENING_S else []

    def flush(self) -> list[tuple[Frame, Detections]]:
        """The last frame is always searched, so that tracks run to the end of the footage."""
        found, last, self._skipped = self._release(), self._skipped, None
        if last:
            found.append((last, self._detect(last)))
        if self._recent:
            self.view.finish(self._background)
        return found

    def _release(self) -> list[tuple[Frame, Detections]]:
        if not (frames := self._opening):
            return []
        self._opening = None
        self._open([frames[i] for i in np.unique(np.linspace(0, len(frames) - 1, OPENING_FRAMES).astype(int))])
        return self._detect_if_due(frames)

    def _detect_if_due(self, frames: list[Frame]) -> list[tuple[Frame, Detections]]:
        """People who are apart are easy to follow. Those who move past each other need every frame."""
        found = []
        for frame in frames:
            due = self._thinner.keeps(frame.time) or self._every_frame or (self._crowded and not self._search.costly)
            self._skipped = None if due else frame
            if due:
                found.append((frame, self._detect(frame)))
        return found

    def _open(self, frames: list[Frame]) -> None:
        smalls = [_small(frame) for frame in frames]
        self._stabiliser, steady, nobody = Stabiliser(smalls[0]), [], np.zeros_like(smalls[0].luma)
        for small in smalls:
            self._stabiliser.update(small, True, nobody)
            steady.append(self._steadied(small))
        self._shrink = len(smalls[0].luma) / len(frames[0].luma)
        self._attention = Attention(smalls[0].luma, self._shrink)
        few = np.unique(np.linspace(0, len(frames) - 1, 3).astype(int))
        self._background = Background(steady)
        changes = (deepcopy(self._background).update(steady[i], nobody).change for i in few)
        self._search.prepare([Scan(frames[i], change, self._attention) for i, change in zip(few, changes, strict=True)])
        self._stabiliser = Stabiliser(smalls[0])

    def _detect(self, frame: Frame) -> Detections:
        small = _small(frame)
        self._stabiliser.update(small, self._moving > WIDESPREAD, people := self._mask(small.luma.shape))
        pose = self._stabiliser.pose
        difference = self._background.update(self._steadied(small), people)
        change = difference.change if pose is IDENTITY else warp(difference.change, np.linalg.inv(pose))
        self._attention.update(small.luma, difference.threshold)
        self._people = found = self._search.find(Scan(frame, change, self._attention))
        moving = found.boxes[(found.scores >= FAINT_SCORE) & self._attention.has_changed(found.boxes)]
        self._crowded = int(np.count_nonzero(shared_areas(moving, moving))) > len(moving)
        while len(self._recent) > 1 and frame.time - self._recent[1][0].time >= STIRRING_S:
            self._recent.popleft()
        self._recent.append((frame, pose))
        self._judge(small, difference)
        self.view.update(frame.time, self._background, lambda: self._steady_boxes(found.boxes))

        scale = np.divide(self._source_size, frame.luma.shape[::-1])
        to_source = np.diag([*scale / self._shrink, 1])
        placed, stirred = found.mapped(scale), self._stirring(frame, found, difference.threshold)
        return Detections(
            frame.time,
            placed.boxes,
            placed.feet,
            allowing_for_fixtures(found.scores, stirred) if self._search.sees_fixtures else found.scores,
            clothing(frame.luma, frame.chroma, change, found.boxes),
            stirred,
            pose if pose is IDENTITY else to_source @ pose @ np.linalg.inv(to_source),
            small.luma,
            change,
            self._shrink / scale[1],
        )

    def _steadied(self, small: Frame) -> Frame:
        return small if self._stabiliser.pose is IDENTITY else warped(small, self._stabiliser.pose)

    def _steady_boxes(self, boxes: Floats) -> Floats:
        """In the pixels of the background."""
        return transformed(self._shrink * boxes, self._stabiliser.pose)

    def _mask(self, shape: tuple[int, ...]) -> Image:
        """1 in and round the people who were last found."""
        mask = np.zeros(shape, np.uint8)
        if len(self._people):
            boxes = self._steady_boxes(self._people.boxes[self._people.scores >= FAINT_SCORE])
            padded = boxes + 0.15 * longer_sides(boxes)[:, None] * [-1, -1, 1, 1]
            for left, top, right, bottom in padded.clip(0).astype(int).tolist():
                mask[top:bottom, left:right] = 1
        return mask

    def _judge(self, small: Frame, difference: Difference) -> None:
        self._moving = int(np.count_nonzero(difference.motion > difference.threshold)) / small.luma.size
        explained = unexplained = 0.0
        if self._moving > UNEXPLAINED_SHARE:
            # Only what stands out from the scene, and is more than a trembling edge or the soft shadow of a cloud.
            bold = (difference.motion > BOLD * difference.threshold) & (difference.change > 127)
            things = cv2.erode(bold.view(np.uint8), np.ones((3, 3), np.uint8))
            unexplained = cv2.countNonZero(cv2.subtract(things, self._mask(things.shape))) / things.size
            explained = cv2.countNonZero(things) / things.size - unexplained
        panned = np.abs(self._recent[0][1] - self._stabiliser.pose)[:2, 2].max() > PAN_SHARE * max(small.luma.shape)
        self.conditions.push(small, bool(panned), explained, unexplained)

    def _stirring(self, frame: Frame, found: Proposals, threshold: int) -> Floats:
        earlier, pose = self._recent[0]
        if earlier is frame or not len(found):
            return np.full(len(found), np.nan)
        luma = earlier.luma
        if pose is not self._stabiliser.pose:
            enlarge = np.diag([1 / self._shrink, 1 / self._shrink, 1])
            luma = warp(luma, enlarge @ np.linalg.inv(self._stabiliser.pose) @ pose @ np.linalg.inv(enlarge))
        return stirring(frame.luma, luma, found.boxes, threshold)


def _small(frame: Frame) -> Frame:
    factor = 1
    while frame.luma.size > SMALL_PIXELS * factor**2:
        factor *= 2
    if factor == 1:
        return frame
    chroma = np.stack([shrunk(plane, factor) for plane in frame.chroma])
    luma = shrunk(frame.luma, factor)[: 2 * chroma.shape[1], : 2 * chroma.shape[2]]
    return replace(frame, luma=np.ascontiguousarray(luma), chroma=chroma)
