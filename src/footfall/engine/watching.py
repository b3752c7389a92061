"""From a stretch of video to the pieces of tracks in it, and from the stretches of a recording to its people."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from footfall.engine.finders import Finder
from footfall.engine.following import Follower
from footfall.tracking.hindsight import numbered, people_from, thumbnails_of
from footfall.tracking.tracker import COLUMNS, Piece
from footfall.types import Doubt, Floats, Footage, Image, Ints, Progress, Span, Tracks, offsets_of, united
from footfall.video.reader import Video, whole

LEAD_IN_S, LEAD_OUT_S = 30.0, 5.0  # read as well, so that the cut falls in the middle of whatever is going on


@dataclass(frozen=True)
class Watched:
    """One stretch. Its pieces are packed into arrays, to be stored or sent."""

    end: float
    size: tuple[int, int]
    missing: list[Span]
    doubts: list[Doubt]
    evidence: float  # for the size of people
    least_height: float
    view: Image  # the bytes of a JPEG
    rows: Floats
    offsets: Ints
    looks: Floats
    thumbnails: Image

    def pieces(self) -> list[Piece]:
        return list(map(Piece, np.split(self.rows, self.offsets[1:-1]), self.looks, self.thumbnails.tolist()))


def watch_stretch(
    video: Video, name: str, span: Span, finder: Finder, blur: bool, progress: Progress | None
) -> Watched:
    start, end = span
    pieces: list[Piece] = []
    follower = None
    with closing(video.frames(max(start - LEAD_IN_S, 0), end + LEAD_OUT_S)) as frames:
        for frame in frames:
            follower = follower or Follower(finder, video.size, blur)
            pieces += follower.push(frame)
            if progress:
                progress(name, frame.time, video.duration)
    end = max(min(video.end, end), start)
    missing = [(max(a, start), min(b, end)) for a, b in video.missing if a < end and b > start]
    if follower is None:
        return Watched(end, (0, 0), missing, [], 0, 0, np.empty(0, np.uint8), *_packed([]))
    pieces += follower.flush()
    pieces = [replace(one, rows=one.rows[(one.rows[:, 0] >= start) & (one.rows[:, 0] < end)]) for one in pieces]
    scene = follower.detector.foregrounds
    doubts = [
        Doubt(max(a, start), min(b, end), why)
        for a, b, why in scene.conditions.doubts(video.end)
        if a < end and b > start
    ]
    view = cv2.imencode(".jpg", scene.view)[1].ravel()
    return Watched(end, video.size, missing, doubts, *follower.detector.least_height, view, *_packed(pieces))


def stitch(
    name: str, starts: Sequence[float], stretches: Sequence[Watched], merging: bool, keep_rooted: bool = False
) -> tuple[Footage, Tracks, list[bytes]]:
    """What the recording covers, its people, numbered from 1, and their thumbnails."""
    surest = max(stretches, key=lambda one: (one.evidence, one.size))
    pieces = []
    for stretch in stretches:
        own = stretch.pieces()
        if stretch.size not in ((0, 0), surest.size):
            scale = np.array([1, *np.tile(np.divide(surest.size, stretch.size), 3), 1])
            own = [replace(piece, rows=piece.rows * scale) for piece in own]
        # A stretch with nothing but moths in it takes them for people, which the others know better than.
        pieces += [piece for piece in own if stretch is surest or _height(piece) >= surest.least_height]
    # A stretch that ends before the next begins has lost its end.
    lost = [(one.end, following) for one, following in zip(stretches, starts[1:], strict=False) if one.end < following]
    missing = tuple(united([*lost, *(span for one in stretches for span in one.missing)]))
    doubts = tuple(doubt for one in stretches for doubt in one.doubts)
    view = next(one.view.tobytes() for one in (*stretches, surest) if one.size == surest.size)
    people = people_from(pieces, merging, keep_rooted)
    footage = Footage(name, 0.0, stretches[-1].end, surest.size, missing, doubts, view=view)
    return footage, numbered(people), thumbnails_of(people, pieces)


def watch_video(
    path: Path, name: str, fps: float | None, finder: Finder, progress: Progress | None
) -> tuple[Footage, Tracks, Floats]:
    """In one stretch: what a file covers, its people, and the time of each of its frames."""
    video = Video(whole(path, fps), finder.rate, finder.pixels)
    watched = watch_stretch(video, name, (0.0, math.inf), finder, True, progress)
    finder.check_length(len(video.times))
    return *stitch(name, [0.0], [watched], finder.merging)[:2], np.array(video.times)


def _packed(pieces: Sequence[Piece]) -> tuple[Floats, Ints, Floats, Image]:
    kept = [piece for piece in pieces if len(piece.rows)]
    rows = np.concatenate([np.empty((0, COLUMNS)), *(piece.rows for piece in kept)])
    offsets, looks = offsets_of([len(piece.rows) for piece in kept]), np.array([piece.look for piece in kept])
    return rows, offsets, looks, np.array([piece.thumbnail for piece in kept], bytes)


def _height(piece: Piece) -> float:
    return float((piece.rows[:, 3:5] - piece.rows[:, 1:3]).max())
