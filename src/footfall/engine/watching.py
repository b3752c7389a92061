"""From a stretch of video to the pieces of tracks in it, and from the stretches of a recording to its people."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from footfall.boxes import transformed
from footfall.engine.finders import Finder
from footfall.engine.following import Follower
from footfall.tracking.hindsight import numbered, people_from, thumbnails_of
from footfall.tracking.pieces import BOX, COLUMNS, FEET, Piece
from footfall.types import Doubt, Floats, Footage, Image, Ints, Progress, Span, Tracks, offsets_of, united
from footfall.video.reader import Video, whole

LEAD_IN_S, LEAD_OUT_S = 20.0, 5.0  # read as well, so that the cut falls in the middle of whatever is going on


@dataclass(frozen=True)
class Watched:
    """One stretch. Its pieces are packed into arrays, to be stored or sent."""

    end: float
    size: tuple[int, int]
    missing: list[Span]
    doubts: list[Doubt]
    poses: Floats  # at its start and at its end, as in Detections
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
    follower, poses = None, np.stack([np.eye(3)] * 2)
    with closing(video.frames(max(start - LEAD_IN_S, 0), end + LEAD_OUT_S)) as frames:
        for frame in frames:
            follower = follower or Follower(finder, video.size, blur)
            pieces += follower.push(frame)
            poses[frame.time < np.array(span)] = follower.pose
            if progress:
                progress(name, frame.time, video.duration)
    end = max(min(video.end, end), start)
    missing = [(max(a, start), min(b, end)) for a, b in video.missing if a < end and b > start]
    if follower is None:
        return Watched(end, (0, 0), missing, [], poses, np.empty(0, np.uint8), *_packed([]))
    pieces += follower.flush()
    pieces = [replace(one, rows=one.rows[(one.rows[:, 0] >= start) & (one.rows[:, 0] < end)]) for one in pieces]
    detector = follower.detector
    doubts = [
        Doubt(max(a, start), min(b, end), why)
        for a, b, why in detector.conditions.doubts(video.end)
        if a < end and b > start
    ]
    assert detector.view.picture is not None
    view = cv2.imencode(".jpg", detector.view.picture)[1].ravel()
    return Watched(end, video.size, missing, doubts, poses, view, *_packed(pieces))


def stitch(name: str, starts: Sequence[float], stretches: Sequence[Watched]) -> tuple[Footage, Tracks, list[bytes]]:
    """What the recording covers, its people, numbered from 1, and their thumbnails."""
    first = next((one for one in stretches if one.size != (0, 0)), stretches[0])
    pieces, pose = [], np.eye(3)
    for stretch in (one for one in stretches if one.size != (0, 0)):
        # Each stretch knows how the camera moved since its own first frame. They agree on the moment of the cut.
        scale = np.divide(first.size, stretch.size)
        to_first = pose @ np.diag([*scale, 1]) @ np.linalg.inv(stretch.poses[0])
        pose = to_first @ stretch.poses[1] @ np.diag([*1 / scale, 1])
        for piece in stretch.pieces():
            rows = piece.rows.copy()
            rows[:, BOX] *= np.tile(scale, 2)
            rows[:, FEET] = transformed(rows[:, FEET], to_first)
            pieces.append(replace(piece, rows=rows))
    # A stretch that ends before the next begins has lost its end.
    lost = [(one.end, following) for one, following in zip(stretches, starts[1:], strict=False) if one.end < following]
    missing = tuple(united([*lost, *(span for one in stretches for span in one.missing)]))
    doubts = tuple(doubt for one in stretches for doubt in one.doubts)
    people = people_from(pieces)
    footage = Footage(name, 0.0, stretches[-1].end, first.size, missing, doubts, view=first.view.tobytes())
    return footage, numbered(people), thumbnails_of(people, pieces)


def watch_video(
    path: Path, name: str, fps: float | None, finder: Finder, progress: Progress | None
) -> tuple[Footage, Tracks, Floats]:
    """In one stretch: what a file covers, its people, and the time of each of its frames."""
    video = Video(whole(path, fps), finder.rate, finder.pixels)
    watched = watch_stretch(video, name, (0.0, math.inf), finder, True, progress)
    finder.check_length(len(video.times))
    return *stitch(name, [0.0], [watched])[:2], np.array(video.times)


def _packed(pieces: Sequence[Piece]) -> tuple[Floats, Ints, Floats, Image]:
    kept = [piece for piece in pieces if len(piece.rows)]
    rows = np.concatenate([np.empty((0, COLUMNS)), *(piece.rows for piece in kept)])
    offsets, looks = offsets_of([len(piece.rows) for piece in kept]), np.array([piece.look for piece in kept])
    return rows, offsets, looks, np.array([piece.thumbnail for piece in kept], bytes)
