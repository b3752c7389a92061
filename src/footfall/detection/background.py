"""The empty scene: kept up to date for motion, and as a picture in which nobody can be recognised."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from footfall.boxes import iou, longer_sides, means_within
from footfall.compiled import kernel
from footfall.detection.contract import CHANGE_CURVE
from footfall.detection.parameters import DetectionParameters
from footfall.detection.person_network import find_anyone
from footfall.types import Floats, Frame, Image
from footfall.video.converter import as_picture
from footfall.video.privacy import obscure_all

SAMPLING = 8  # pixels between those that the light and the noise are measured on

RETAKE_S = 20.0  # the first wait for another picture; each is twice the last
STANDING_IOU = 0.3  # with a box of a second before
FADE_S = 6  # by then, someone who stood has faded from the background


class Difference(NamedTuple):
    """How one frame differs from the empty scene, and from the frame before."""

    change: Image  # from the empty scene, on the network's scale
    motion: Image  # grey levels, from the last frame
    threshold: int  # of those, above which a pixel has moved


class Background:
    """A running mean of the empty scene, which learns slowly where anything moves and follows changes of light."""

    def __init__(self, opening: Sequence[Frame], params: DetectionParameters) -> None:
        """Start from the median of the opening frames, which are then passed to `update` like any others."""
        self._luma, self._chroma = _median([one.luma for one in opening]), _median([one.chroma for one in opening])
        self._still_s = np.zeros_like(self._luma)
        self._last, self._params = opening[0], params

    def picture(self) -> Image:
        """Return the empty scene as BGR."""
        return as_picture(self._luma.round().astype(np.uint8), self._chroma.round().astype(np.uint8))

    def update(self, frame: Frame, people: Image) -> Difference:
        """Compare a frame with the scene, and learn from it. `people` is 1 where someone is known to be."""
        params, elapsed, last, self._last = self._params, frame.time - self._last.time, self._last, frame
        gain, offset, noise = measure_light(frame.luma, last.luma, self._luma, people)
        threshold = max(params.min_pixel_motion, round(params.noise_multiple * noise))
        learning_s = [params.settled_learning_s, params.moving_learning_s, params.person_learning_s]
        rates = 1 - np.exp(-elapsed / np.array(learning_s, np.float32))
        motion = cv2.absdiff(frame.luma, last.luma)
        moved = cv2.threshold(motion, threshold, 1, cv2.THRESH_BINARY)[1]
        planes, model = (frame.luma, frame.chroma, moved, people), (self._luma, self._chroma, self._still_s)
        levels = compare_and_learn(*planes, *model, gain, offset, elapsed, rates, params.settle_s)
        if np.mean(levels[::SAMPLING, ::SAMPLING] > 2 * threshold) > params.global_change:
            self._luma, self._chroma = frame.luma.astype(np.float32), frame.chroma.astype(np.float32)
            levels[:] = 0
        return Difference(cv2.LUT(levels, CHANGE_CURVE), motion, threshold)


@kernel
def measure_light(luma: Image, last: Image, scene: Floats, people: Image) -> tuple[float, float, float]:
    """Return the gain and offset that light the scene as the frame is lit, and the noise in grey levels.

    The line goes through the median difference of the darker pixels, and that of the brighter ones. The noise is the
    median change from the `last` frame.
    """
    middle = scene[::SAMPLING, ::SAMPLING].mean()
    differences, changes, levels = np.zeros((2, 512)), np.zeros(256), np.zeros(2)
    for row in range(0, luma.shape[0], SAMPLING):
        for column in range(0, luma.shape[1], SAMPLING):
            if not people[row, column]:
                half, now = int(scene[row, column] > middle), np.int64(luma[row, column])
                differences[half, now - round(scene[row, column]) + 256] += 1
                changes[abs(now - np.int64(last[row, column]))] += 1
                levels[half] += scene[row, column]
    dark, bright = differences[0].sum(), differences[1].sum()
    noise = float(_middle_bin(changes))
    if min(dark, bright) == 0:
        return 1.0, 0.0, noise
    low, high = _middle_bin(differences[0]) - 256, _middle_bin(differences[1]) - 256
    slope = (high - low) / max(levels[1] / bright - levels[0] / dark, 16.0)
    return 1 + slope, low - slope * levels[0] / dark, noise


@kernel
def _middle_bin(counts: Floats) -> int:
    return int(np.searchsorted(np.cumsum(counts), counts.sum() / 2))


@kernel
def compare_and_learn(
    luma: Image,
    chroma: Image,
    motion: Image,
    people: Image,
    scene: Floats,
    scene_chroma: Floats,
    still_s: Floats,
    gain: float,
    offset: float,
    elapsed: float,
    rates: Floats,
    settle_s: float,
) -> Image:
    """Return each pixel's difference from the scene, summed over Y, U and V, and update the scene in place.

    `still_s` is how long each pixel has not moved. `rates` are for learning settled, moving and people's pixels.
    """
    levels, width = np.empty_like(luma), luma.shape[1]
    rate, colour = np.empty(width, np.float32), np.empty(width, np.float32)
    gain32, offset32, step, zero = np.float32(gain), np.float32(offset), np.float32(elapsed), np.float32(0)
    settled, moving, hidden, settle32 = rates[0], rates[1], rates[2], np.float32(settle_s)
    for row in range(len(luma)):
        still, moved, person, seen, known = still_s[row], motion[row], people[row], luma[row], scene[row]
        for x in range(width):
            still[x] = zero if moved[x] else still[x] + step
            rate[x] = hidden if person[x] else settled if still[x] >= settle32 else moving
        if row % 2 == 0:
            u, v = chroma[0, row // 2], chroma[1, row // 2]
            known_u, known_v = scene_chroma[0, row // 2], scene_chroma[1, row // 2]
            for x in range(width // 2):
                du, dv = np.float32(u[x]) - known_u[x], np.float32(v[x]) - known_v[x]
                colour[2 * x] = colour[2 * x + 1] = abs(du) + abs(dv)
                known_u[x] += rate[2 * x] * du
                known_v[x] += rate[2 * x] * dv
        out = levels[row]
        for x in range(width):
            now = np.float32(seen[x])
            lit = min(max(gain32 * known[x] + offset32, zero), np.float32(255))
            out[x] = np.uint8(min(abs(now - lit) + colour[x], np.float32(255)))
            known[x] = lit + rate[x] * (now - lit)
    return levels


def _median(planes: list[Image]) -> Floats:
    """Return each pixel's median. It is found bit by bit from the top, which is many times faster than sorting."""
    stack, median = np.stack(planes), np.zeros_like(planes[0])
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        higher = median | bit
        median = np.where((stack >= higher).sum(0, dtype=np.uint8) > len(stack) // 2, higher, median)
    return median.astype(np.float32)


class EmptyView:
    """Takes the background's picture again, less and less often, until there is nobody in it.

    Those in it are whoever the person network finds there, and whoever has stood in view in the last few seconds.
    """

    def __init__(self, blur: bool, params: DetectionParameters) -> None:
        self.picture: Image | None = None  # BGR
        self._blur, self._params, self._due, self._wait = blur, params, -math.inf, RETAKE_S
        self._count, self._occupied = math.inf, True  # how many were found in the picture; whether anyone may be in it
        self._standing: deque[Floats] = deque(maxlen=FADE_S)  # boxes, noted once a second
        self._noted_at = -math.inf
        self._noted: Floats = np.empty((0, 4))  # everyone's boxes at that time

    def update(self, time: float, background: Background, boxes: Floats, change: Image, last: bool = False) -> None:
        """Take a frame's detected `boxes` (n, 4) and its `change` from the empty scene, in the background's pixels.

        `last` is for the end of the video, when the picture is taken once more unless nobody is in it.
        """
        due = self._occupied if last else time >= self._due
        if due or time >= self._noted_at + 1:
            # The background has learnt whoever does not differ from it, and is learning whoever stays in one place.
            learnt = means_within(change, boxes) <= self._params.foreground_change
            stays = iou(boxes, self._noted).max(axis=1, initial=0) > STANDING_IOU
            self._standing.append(boxes if self.picture is None else boxes[learnt | stays])
            self._noted_at, self._noted = time, boxes
        if due:
            self._take(background.picture())
            self._due = time + self._wait if self._occupied or self._wait == RETAKE_S else math.inf
            self._wait *= 2

    def _take(self, picture: Image) -> None:
        found = find_anyone(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        people = np.vstack([*self._standing, found])
        # Whoever is there from the start is likely to be in the first picture. Those who stand later seldom are.
        if (count := len(people if self.picture is None else found)) <= self._count:
            if self._blur:
                obscure_all(picture, people, longer_sides(people))
            self.picture, self._count, self._occupied = picture, count, len(people) > 0
