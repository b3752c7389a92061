"""Turn frames into the per-frame features of one body."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from footfall.action.actor import locate_by_background
from footfall.action.flow.methods import flow_between
from footfall.action.histograms import cell_histograms, step_histograms
from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import DEFAULT, MAX_STEP_S, ActionOptions, MotionOptions
from footfall.action.patches import (
    BODY_PIXELS,
    FEET,
    HEIGHT,
    TRUNK,
    WIDTH,
    BodyFramer,
    Rectangle,
    cut,
    is_box,
    surroundings,
)
from footfall.action.shake import camera_shift
from footfall.errors import FootfallError
from footfall.types import Floats, Image
from footfall.video.clock import FrameSampler

MIN_NOISE, NOISE_GAIN = 1.0, 1.5  # grey levels, and times the change in the stillest quarter of the patch
CHANGE = 4.0  # a pixel is foreground in part above the noise, and wholly at this many grey levels more
MIN_SHAKE = 0.05  # pixels
MAX_PATCH = 5  # picture heights; a larger box is a detector's mistake, and would fill the memory
LOCATED_AT_ONCE = 900  # frames, which bounds the memory that a long clip takes


class _BodyView(NamedTuple):
    time: float
    frame: Image
    area: Rectangle


class _FlowStep(NamedTuple):
    start: float
    end: float
    flow: Floats  # (2, height, width) in pixels, within the moving patch
    drift: Floats  # how far the patch moved over the scene
    foreground: Floats  # (height, width), from 0 to 1
    cells: Floats  # this and the next are as in Motion
    velocity: Floats


class FeatureExtractor:
    """Takes one body's frames in order of time. `push` and `flush` return the rows that have become complete."""

    def __init__(self, options: MotionOptions, detected: bool = True) -> None:
        """`detected` says that the boxes come from a detector, so their height wavers and must be smoothed."""
        self._options, self._framer = options, BodyFramer() if detected else None
        self._sampler = FrameSampler(options.rate)
        self._last: _BodyView | None = None
        self._path: list[_FlowStep] = []

    def push(self, time: float, frame: Image, box: ArrayLike | None) -> list[Motion]:
        """Take a greyscale frame, and the body's left, top, right and bottom in it. None or NaN means unseen.

        A detector's box may be followed by the y of the feet.
        """
        if self._framer and box is not None:
            with_feet = self._options.locator == "network"  # as the examples had them
            box = self._framer.frame(time, box if with_feet else np.asarray(box)[:FEET])
        if not self._sampler.keeps(time):
            return []
        area = surroundings(box) if is_box(box) else None
        seen = _BodyView(float(time), frame, area) if area and area.height < MAX_PATCH * len(frame) else None
        last, self._last = self._last, seen
        if last is None or self._last is None or time - last.time > MAX_STEP_S:
            return self.flush()
        self._path.append(_measure(last, self._last, self._options.flow))
        return self.flush() if time - self._path[0].start >= self._options.path_s - 1e-6 else []

    def flush(self) -> list[Motion]:
        """End the particles' current paths, and return their rows."""
        if not self._path:
            return []
        starts, ends, flows, drifts, foregrounds, cells, velocity = map(np.array, zip(*self._path, strict=True))
        self._path = []
        limits = float(self._options.sharpest_turn), self._options.shortest_path * BODY_PIXELS
        directions = step_histograms(flows, drifts, foregrounds[0], *limits)
        directions /= BODY_PIXELS * (ends - starts)[:, None]
        return [Motion((starts + ends) / 2, directions, cells, velocity)]


def describe(
    frames: Iterable[Image],
    times: Iterable[float],
    options: ActionOptions = DEFAULT,
    name: object = "the clip",
    locate: Callable[[list[Image], Floats], Floats] = locate_by_background,
) -> Motion:
    """Find the one actor in a clip of 8-bit greyscale frames, and return their features. `times` are in seconds.

    `locate` takes frames and their times, and returns the actor's box in each.

    Raises:
        FootfallError: The clip, called `name` in the message, has no two frames in a row that show someone.
    """
    extractor, parts, count = FeatureExtractor(options.motion, detected=False), [], 0
    sampler = FrameSampler(options.motion.rate)
    kept = (pair for pair in _checked(zip(times, frames, strict=True), name) if sampler.keeps(pair[0]))
    while stretch := dict(islice(kept, LOCATED_AT_ONCE)):
        boxes = locate(list(stretch.values()), np.array(list(stretch)))
        for (time, frame), box in zip(stretch.items(), boxes, strict=True):
            parts += extractor.push(time, frame, box)
        count += len(stretch)
    motion = concatenate_motions(parts + extractor.flush())
    if count < 2:
        raise FootfallError(name, "it is too short to show any motion", "Give a clip of half a second or more")
    if not len(motion):
        fix = f"Give a clip in which someone moves, with frames no more than {MAX_STEP_S} s apart"
        raise FootfallError(name, "no one is seen in two frames in a row", fix)
    return motion


def _checked(timed: Iterable[tuple[float, Image]], name: object) -> Iterator[tuple[float, Image]]:
    shape = None
    for time, frame in timed:
        shape = shape or frame.shape
        if frame.ndim != 2 or frame.dtype != np.uint8 or frame.shape != shape or not frame.size:
            cause = f"the frame at {time:g} s is an array of {frame.dtype} with the shape {frame.shape}"
            raise FootfallError(name, cause, "Give 8-bit greyscale frames of one size")
        yield float(time), frame


def _measure(earlier: _BodyView, later: _BodyView, method: str) -> _FlowStep:
    """Return the flow and the histograms of one step between frames.

    The patch follows the body, so that the flow has only the limbs' motion to find, however fast the body goes.
    """
    area = earlier.area
    across = later.area.left - area.left + (later.area.width - area.width) // 2
    down = later.area.top - area.top + (later.area.height - area.height) // 2
    before, in_place = cut(earlier.frame, area), cut(later.frame, area)
    after = cut(later.frame, area._replace(left=area.left + across, top=area.top + down))
    shake_x, shake_y = camera_shift(before, in_place)
    if abs(shake_x) + abs(shake_y) > MIN_SHAKE:
        back = np.array([[1, 0, -shake_x], [0, 1, -shake_y]])
        in_place = cv2.warpAffine(in_place, back, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)  # type: ignore[assignment]
    change = cv2.blur(cv2.absdiff(before, in_place), (5, 5))
    sampled = np.sort(change[2::4, 2::4], axis=None)
    noise = max(MIN_NOISE, NOISE_GAIN * float(sampled[len(sampled) // 4]))
    foreground = np.minimum(np.maximum(change - noise, 0) / CHANGE, 1)
    flow = flow_between(before, after, method)
    drift = np.array([across * WIDTH / area.width - shake_x, down * HEIGHT / area.height - shake_y], np.float32)
    speeds = (flow + drift[:, None, None]) / (BODY_PIXELS * (later.time - earlier.time))
    of_trunk = np.sort(speeds[:, *TRUNK].reshape(2, -1))
    velocity = of_trunk[:, of_trunk.shape[1] // 2].copy()
    cells = cell_histograms(before, speeds, foreground, velocity)
    return _FlowStep(earlier.time, later.time, flow, drift, foreground, cells, velocity)
