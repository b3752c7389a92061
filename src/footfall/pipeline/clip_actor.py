"""Find the actor of a clip with the person network.

The tracker is no use here: it learns the empty scene from the opening seconds, which are all that a clip has.
"""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from footfall.action.actor import locate_by_background
from footfall.action.options import BODIES, BodyParameters
from footfall.action.patches import FEET, BodyFramer, box_filling
from footfall.boxes import centres, iou
from footfall.detection.person_network import find_people, input_size, without_change
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.tracking.postprocess import running_median
from footfall.types import Floats, Image

SEARCH_SIDES = (224, 512, 896)  # of the whole picture; the last is tried only if nobody has been found
MAX_ZOOM = 2.5  # beyond the first of those
REACH, BODY_INPUT = 0.8, 100  # body heights round a box that are searched, and pixels of input to a body height
SAME_IOU, NEW_IOU = 0.6, 0.3  # two boxes are one body above the first; a box is of someone new below the second


def _sight(frame: Image, expected: Floats, params: BodyParameters) -> Floats | None:
    """Return the box and the feet's y of the body that is nearest to an `expected` box in a greyscale frame."""
    height = max(expected[3] - expected[1], 0.8 * (expected[2] - expected[0]), 1)
    window = np.tile(centres(expected), 2) + REACH * height * np.array([-1, -1, 1, 1])
    left, top, right, bottom = window.clip(0, np.tile(frame.shape[::-1], 2)).astype(int).tolist()
    found = _search(frame[top:bottom, left:right], BODY_INPUT / height, (left, top))
    found = found[found.scores >= params.follow_score]
    overlaps = iou(expected[None], found.boxes)[0]
    if overlaps.max(initial=0) < params.min_iou:
        return None
    best = (overlaps * found.scores).argmax()
    return np.append(found.boxes[best], found.feet[best, 1])


def _search(picture: Image, zoom: float, corner: tuple[int, int] = (0, 0)) -> Proposals:
    """Return the people in a greyscale picture. It has no change plane, in which someone who stands would not show."""
    if min(picture.shape) < 4:
        return NO_PROPOSALS
    sides = np.array(picture.shape[::-1])
    size = input_size(*(zoom * sides))
    resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR)
    return find_people(without_change(cv2.cvtColor(resized, cv2.COLOR_GRAY2RGB))).mapped(sides / size, np.array(corner))


@dataclass
class _Candidate:
    """Someone in a clip, who may be its actor."""

    sightings: dict[int, Floats] = field(default_factory=dict)  # by the number of the frame
    activity: float = 0.0  # how much the picture has changed inside their box, in grey levels times pixels

    @property
    def last(self) -> tuple[int, Floats]:
        return next(reversed(self.sightings.items()))

    def add(self, frames: list[Image], number: int, seen: Floats) -> None:
        left, top, right, bottom = seen[:FEET].clip(0).astype(int).tolist()
        now, before = (frames[i][top:bottom, left:right] for i in (number, max(number - 1, 0)))
        self.sightings[number] = seen
        self.activity += 1 + (cv2.norm(now, before, cv2.NORM_L1) if now.size else 0)


def locate_actor(frames: list[Image], times: Floats, params: BodyParameters = BODIES) -> Floats:
    """Return the box of a clip's actor in each greyscale frame, as (n, 4) in pixels, or NaN where they are not seen.

    The actor is whoever moves most. Where the network finds nobody, as in a close-up of a hand, the background tells.
    """
    seen = np.full((len(frames), FEET + 1), np.nan)
    for one in sorted(_candidates(frames, times, params), key=lambda one: -one.activity):
        free = [number for number in one.sightings if np.isnan(seen[number, 0])]
        if len(free) >= params.alone_share * len(one.sightings):  # the actor again, who left and came back
            seen[free] = [one.sightings[number] for number in free]
    found = np.flatnonzero(np.isfinite(seen[:, 0]))
    if len(found) < max(params.min_seen_share * len(frames), 3):
        return locate_by_background(frames, times)
    (height, width), tallest = frames[0].shape, np.quantile(seen[found, 3] - seen[found, 1], 0.9)
    if width < height and tallest > params.cropped_share * height:
        return np.tile(box_filling(width, height), (len(frames), 1))
    # A box's middle swings with the limbs. The tracker steadies it in the same way.
    middles = seen[found, 0:FEET:2].mean(axis=1)
    seen[found, 0:FEET:2] += (running_median(times[found], middles, params.steady_s) - middles)[:, None]
    bridged = np.column_stack([np.interp(times, times[found], column) for column in seen[found].T])
    bridged[np.abs(times[:, None] - times[found]).min(axis=1) > params.max_unseen_s / 2] = np.nan
    return np.array(list(map(BodyFramer(params).frame, times.tolist(), bridged, strict=True)))


def _candidates(frames: list[Image], times: Floats, params: BodyParameters) -> list[_Candidate]:
    """Follow everyone from frame to frame, and search the whole picture now and then for newcomers."""
    everyone, followed, searched_at = list[_Candidate](), list[_Candidate](), -math.inf
    for number, (frame, time) in enumerate(zip(frames, times, strict=True)):
        followed = [one for one in followed if time - times[one.last[0]] <= params.max_unseen_s]
        taken = np.empty((0, FEET))
        starts = [(one, one.last[1][:FEET]) for one in followed]
        if (due := time - searched_at >= params.search_s) or not followed:
            searched_at = time if due else searched_at
            known = np.reshape([box for _, box in starts], (-1, FEET))
            starts += [(_Candidate(), box) for box in _newcomers(frame, known, due, params)]
        for one, box in starts[: params.max_followed]:
            seen = _sight(frame, box, params)
            if seen is not None and iou(seen[None, :FEET], taken).max(initial=0) < SAME_IOU:
                if not one.sightings:
                    everyone.append(one)
                    followed.append(one)
                one.add(frames, number, seen)
                taken = np.vstack([taken, seen[:FEET]])
    return everyone


def _newcomers(frame: Image, known: Floats, closely: bool, params: BodyParameters) -> Floats:
    """Return the boxes of the people in a whole frame who are not among the `known` boxes, largest first."""
    everyone = known
    for level, side in enumerate(SEARCH_SIDES if closely else SEARCH_SIDES[:1]):
        if level and (side > MAX_ZOOM * max(frame.shape) or (side == SEARCH_SIDES[-1] and len(everyone))):
            break
        found = _search(frame, side / max(frame.shape))
        boxes = found.boxes[found.scores >= params.start_score]
        # A closer look takes the arm of someone near for a person, so what it finds must stand apart.
        is_new = iou(boxes, everyone).max(axis=1, initial=0) <= (0 if level else NEW_IOU)
        everyone = np.vstack([everyone, boxes[is_new]])
    new = everyone[len(known) :]
    return new[np.argsort(new[:, 1] - new[:, 3])]
