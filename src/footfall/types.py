"""The few types that carry data between the stages. Times are seconds; places are the source's own units."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

ACTIVITIES = ("entering", "exiting", "passing", "browsing", "other")
REGIMES = ("up", "down", "left", "right", "stopped")
DAY_S = 86_400
CROSSINGS = ("entering", "exiting")
FAINT_SCORE, CLEAR_SCORE = 0.25, 0.45  # a detection that may be a person, and one that very likely is
MIN_MOTION = 0.015  # of a box: when more has moved, that is a sign of life

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Image = NDArray[Any]
Span = tuple[float, float]
Origin = Literal["built-in", "scene", "model", "correction"]
"""What found an activity: footfall's own patterns, a definition in the scene, a trained model, or the user."""
Progress = Callable[[str, float, float | None], None]
"""Called with a source's name, the seconds of it that are done, and its length where that is known."""


@dataclass(frozen=True)
class Frame:
    """An upright picture as YUV 4:2:0, which is what decoders make."""

    time: float
    luma: Image  # (height, width)
    chroma: Image  # (2, height / 2, width / 2)
    number: int = 0  # among all the source's frames, from 0

    def __deepcopy__(self, _: object) -> Frame:
        return self  # nothing ever changes one


@dataclass(frozen=True)
class Detections:
    """The people detected in one frame, as parallel arrays."""

    time: float
    boxes: Floats  # (n, 4): left, top, right, bottom
    feet: Floats  # (n, 2)
    scores: Floats  # 0 to 1
    appearance: Floats  # (n, k): a distance of 1 is usual between two detections of one person
    motion: Floats  # the share of each box that has moved in the last second, or NaN where that is not known
    pose: Floats  # a 3×3 matrix from this frame's pixels to the first frame's, so that zones stay where they were drawn
    luma: Image  # a small picture of the frame, for optical flow
    change: Image  # how that differs from the empty scene, 0 to 255
    shrink: float  # the size of those two, as a share of the source's


@dataclass(frozen=True)
class Tracks:
    """Observations in order of track, then time. Track i owns rows offsets[i] to offsets[i + 1], and is never empty."""

    ids: Sequence[str]
    offsets: Ints
    time: Floats
    points: Floats  # (n, 2): the feet, or the only point there is
    boxes: Floats | None = None  # (n, 4): left, top, right, bottom
    appearance: Floats | None = None  # features as in Detections, with one row for each track

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def owner(self) -> Ints:
        """The track of each row."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def starts(self) -> Floats:
        return self.time[self.offsets[:-1]]

    @property
    def ends(self) -> Floats:
        return self.time[self.offsets[1:] - 1]

    def rows(self, track: int) -> slice:
        return slice(self.offsets[track], self.offsets[track + 1])

    def digest(self, *more: object) -> str:
        """Return a hash of these tracks and of whatever else is given."""
        digest = hashlib.sha256(" ".join(self.ids).encode())
        for part in (self.offsets, self.time, self.points, self.boxes, *more):
            digest.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode())
        return digest.hexdigest()[:16]

    def between(self, first: int, stop: int) -> Tracks:
        """Return a range of the tracks, with nothing copied."""
        rows = slice(self.offsets[first], self.offsets[stop])
        boxes, appearance = (
            None if part is None else part[own]
            for part, own in ((self.boxes, rows), (self.appearance, slice(first, stop)))
        )
        return Tracks(
            self.ids[first:stop],
            self.offsets[first : stop + 1] - rows.start,
            self.time[rows],
            self.points[rows],
            boxes,
            appearance,
        )

    def cut_before(self, rows: Ints) -> Tracks:
        """Begin a new track at each of these rows, under the id of the one that it was cut from."""
        offsets = np.union1d(self.offsets, rows).astype(np.int64)
        whole = self.owner[offsets[:-1]]
        appearance = None if self.appearance is None else self.appearance[whole]
        return replace(self, ids=[self.ids[track] for track in whole.tolist()], offsets=offsets, appearance=appearance)

    def only(self, chosen: Bools) -> Tracks:
        """Return only the marked tracks."""
        return self.where(chosen[self.owner])

    def where(self, keep: Bools) -> Tracks:
        """Return only the marked rows, and the tracks that still have any."""
        sizes = np.bincount(self.owner[keep], minlength=len(self))
        kept = np.flatnonzero(sizes)
        return replace(
            self,
            ids=[self.ids[track] for track in kept.tolist()],
            offsets=offsets_of(sizes[kept]),
            time=self.time[keep],
            points=self.points[keep],
            boxes=None if self.boxes is None else self.boxes[keep],
            appearance=None if self.appearance is None else self.appearance[kept],
        )


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Return where each of several runs of rows begins, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def merge_spans(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """Return the spans in order, with those that overlap, or are at most `gap` seconds apart, as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        earlier = merged.pop() if merged and start <= merged[-1][1] + gap else (start, end)
        merged.append((earlier[0], max(earlier[1], end)))
    return merged


class UnreliableInterval(NamedTuple):
    """A span in which the view was too hard for its counts to be trusted."""

    start: float
    end: float
    cause: str


@dataclass(frozen=True)
class Part:
    """One file, or folder of frames, of a recording."""

    name: str
    start: float  # in the recording's seconds
    digest: str
    fps: float | None = None  # where it was stated
    path: Path | None = field(default=None, compare=False, repr=False)  # never stored


@dataclass(frozen=True)
class Footage:
    """What one source covers: its span in its own seconds, its gaps, its picture, its files and its camera."""

    name: str
    start: float
    end: float
    size: tuple[int, int] | None = None  # the picture's width and height, where the source gives them
    missing: tuple[Span, ...] = ()  # time that could not be read
    unreliable: tuple[UnreliableInterval, ...] = ()
    digest: str = ""  # tells this input from another of the same name
    view: bytes | None = field(default=None, repr=False)  # the empty scene as JPEG
    clock: datetime | None = None  # of time 0, in the place's own time zone
    parts: tuple[Part, ...] = ()  # for video
    rate: float | None = None  # frames a second, where the source counts frames
    folder: str = ""  # where sources came from several folders, the part of this one's that is its own
    quiet: tuple[Span, ...] = ()  # time with no rows, before, after or in `missing`, that may only have had no people
    metres_per_unit: float | None = None  # where the places are on the ground, in a stated unit

    @property
    def unix_span(self) -> Span:
        """Its start and end as Unix times. With no clock it may be at any time."""
        if not self.clock:
            return -np.inf, np.inf
        return self.clock.timestamp() + self.start, self.clock.timestamp() + self.end

    camera: str = ""  # empty until one is assigned
    site: str | None = None
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False)  # on reading it, such as of rows left out

    def clock_at(self, seconds: float) -> datetime:
        """Return the local time at one of the source's seconds. It goes by way of UTC, as the clocks may change."""
        assert self.clock
        return (self.clock.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(self.clock.tzinfo)

    @property
    def seconds_missing(self) -> float:
        return sum(end - start for start, end in self.missing)

    @property
    def seconds_seen(self) -> float:
        return self.end - self.start - self.seconds_missing


@dataclass(frozen=True)
class Activity:
    """One thing that one person did."""

    track: int  # the person's place in their Tracks
    name: str
    start: float
    end: float
    time: float  # the moment of crossing, or else the middle
    zone: str
    confidence: float
    origin: Origin | None = "built-in"  # None in what an earlier version stored
    id: str = ""  # where it already has one
