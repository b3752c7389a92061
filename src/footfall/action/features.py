"""From frames to the per-frame features of one body."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from footfall.action.actor import locate_actor
from footfall.action.cells import cell_histograms
from footfall.action.flow.methods import flow_between
from footfall.action.motion import Motion, joined
from footfall.action.options import DEFAULT, MotionOptions, Options
from footfall.action.particles import step_histograms
from footfall.action.patches import BODY_PIXELS, HEIGHT, TRUNK, WIDTH, Rectangle, Steadier, cut, is_box, surroundings
from footfall.action.shake import camera_shift
from footfall.errors import FootfallError
from footfall.types import Floats, Image
from footfall.video.clock import FrameSampler

MAX_STEP_S = 0.6  # limbs cannot be matched across a longer gap
MIN_NOISE, NOISE_GAIN = 1.0, 1.5  # grey levels, and times the change in the stillest quarter of the patch
CHANGE = 4.0  # a pixel is foreground in part above the noise, and wholly at this many grey levels more
MIN_SHAKE = 0.05  # pixels
MAX_PATCH = 5  # picture heights; a larger box is a detector's mistake, and would fill the memory
LOCATED_AT_ONCE = 900  # frames, which bounds the memory that a long clip takes


class _Sighting(NamedTuple):
    time: float
    frame: Image
    area: Rectangle


class _Step(NamedTuple):
    start: float
    end: float
    flow: Floats  # pixels, within the moving patch
    drift: Floats  # how far the patch moved over the scene
    foreground: Floats
    cells: Floats
    velocity: Floats


class FeatureExtractor:
    """Takes one body's frames in order of time. `push` and `flush` return the rows that have become complete."""

    def __init__(self, options: MotionOptions, detected: bool = True) -> None:
        """`detected` is for a detector's boxes, whose height wavers."""
        self._options, self._steadier = options, Steadier() if detected else None
        self._thinner = FrameSampler(options.rate)
        self._last: _Sighting | None = None
        self._path: list[_Step] = []

    def push(self, time: float, frame: Image, box: ArrayLike | None) -> list[Motion]:
        """`box` is left, top, right and bottom in the frame's pixels. None or NaN says that the body is not seen."""
        box = self._steadier.steady(time, box) if self._steadier else box
        if not self._thinner.keeps(time):
            return []
        area = surroundings(box) if is_box(box) else None
        seen = _Sighting(float(time), frame, area) if area and area.height < MAX_PATCH * len(frame) else None
        last, self._last = self._last, seen
        if last is None or self._last is None or time - last.time > MAX_STEP_S:
            return self.flush()
        self._path.append(_measure(last, self._last, self._options.flow))
        return self.flush() if time - self._path[0].start >= self._options.path_s - 1e-6 else []

    def flush(self) -> list[Motion]:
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
    boxes: Iterable[ArrayLike | None] | None = None,
    options: Options = DEFAULT,
    name: object = "the clip",
) -> Motion:
    """The features of a clip of 8-bit greyscale frames. Without boxes, its one actor is searched for.

    Raises:
        FootfallError: The clip, called `name` in the message, has no two frames in a row that show someone.
    """
    timed = _checked(zip(times, frames, strict=True), name)
    if boxes is None:
        sightings = _located(timed, options.motion.rate)
    else:
        sightings = ((time, frame, box) for (time, frame), box in zip(timed, boxes, strict=True))
    describer, parts, count = FeatureExtractor(options.motion, boxes is not None), [], 0
    for sighting in sightings:
        parts += describer.push(*sighting)
        count += 1
    motion = joined(parts + describer.flush())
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


def _located(timed: Iterator[tuple[float, Image]], rate: float) -> Iterator[tuple[float, Image, ArrayLike | None]]:
    thinner = FrameSampler(rate)
    kept = (pair for pair in timed if thinner.keeps(pair[0]))
    while stretch := list(islice(kept, LOCATED_AT_ONCE)):
        times, frames = zip(*stretch, strict=True)
        yield from zip(times, frames, locate_actor(list(frames), np.array(times)), strict=True)


def _measure(earlier: _Sighting, later: _Sighting, method: str) -> _Step:
    """The patch follows the body, so that the flow has only the limbs' motion to find, however fast the body goes."""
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
    return _Step(earlier.time, later.time, flow, drift, foreground, cells, velocity)
