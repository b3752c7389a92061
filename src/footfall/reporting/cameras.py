"""Which of a result's sources show the same place."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from footfall.result import Result
from footfall.types import Floats, Footage
from footfall.video.names import stamp_of
from footfall.video.stills import decoded

OVERLAP_S = 60.0  # one recorder's files may overlap by a little
SAME_VIEW = 0.85  # the correlation of two views


@dataclass(frozen=True)
class Camera:
    """Either all of its footage has a clock, and is in order of time, or none has."""

    name: str
    footage: tuple[Footage, ...]

    @property
    def longest(self) -> Footage:
        return max(self.footage, key=lambda footage: footage.seconds_seen)


def cameras_of(result: Result) -> list[Camera]:
    clocked = sorted((footage for footage in result.footage if footage.clock), key=lambda one: _unix(one, one.start))
    named = defaultdict(list)
    for footage in clocked:
        named[_key(footage, PurePosixPath(footage.name).name), bool(footage.size)].append(footage)
    by_time = [camera for key in sorted(named) for camera in _in_turn(named[key])]
    by_look = _alike([footage for footage in result.footage if not footage.clock], bool(result.scene.zones))
    return [Camera(_name(group), tuple(group)) for group in (*by_time, *by_look)]


def _unix(footage: Footage, seconds: float) -> float:
    return footage.clock_at(seconds).timestamp()


def _key(footage: Footage, name: str) -> str:
    """What a recorder's name for a file says of the camera. A live camera has no files, and a name of its own."""
    if footage.size and not footage.parts:
        return footage.name
    stamp = stamp_of(Path(name))
    return re.sub(r"\d{4,}", "", stamp.camera) if stamp else ""


def _in_turn(footage: list[Footage]) -> list[list[Footage]]:
    """Files with like names are of one camera, whatever their folders, unless two of them run at once."""
    if len(lanes := _lanes(footage)) < 2:
        return lanes
    named = defaultdict(list)
    for one in footage:
        named[_key(one, one.name) or re.sub(r"\d{3,}", "", one.name)].append(one)
    return [lane for name in sorted(named) for lane in _lanes(named[name])]


def _lanes(footage: list[Footage]) -> list[list[Footage]]:
    lanes: list[list[Footage]] = []
    for one in footage:
        begins = _unix(one, one.start) + min(OVERLAP_S, (one.end - one.start) / 10)
        if not (lane := next((lane for lane in lanes if _unix(lane[-1], lane[-1].end) <= begins), [])):
            lanes.append(lane)
        lane.append(one)
    return lanes


def _alike(footage: list[Footage], zoned: bool) -> list[list[Footage]]:
    """Video goes by its view. Track files are of one place if one set of zones was given for them."""
    groups: list[tuple[Floats | None, list[Footage]]] = []
    for one in footage:
        look = _look(one) if len(footage) > 1 else None
        for known, group in groups:
            same = zoned if look is None or known is None else look @ known > SAME_VIEW
            if same and group[0].size == one.size:
                group.append(one)
                break
        else:
            groups.append((look, [one]))
    return [group for _, group in groups]


def _look(footage: Footage) -> Floats | None:
    if (view := decoded(footage.view)) is None:
        return None
    grey = cv2.resize(view, (32, 24), interpolation=cv2.INTER_AREA).mean(axis=2).ravel()
    return (grey - grey.mean()) / (np.linalg.norm(grey - grey.mean()) + 1e-9)


def _name(footage: Sequence[Footage]) -> str:
    first = footage[0].name
    if len(footage) == 1:
        return first
    stem = re.sub(r"[-_ .]*(20\d\d[-_.]?\d\d[-_.]?\d\d|\d{10}).*", "", first.removesuffix(PurePosixPath(first).suffix))
    if stem and all(one.name.startswith(stem) for one in footage):
        return stem
    return f"{first} and {len(footage) - 1} more"
