"""Detect and track in frames, and link the tracklets of a recording's stretches into people."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from footfall.boxes import transformed
from footfall.detection.detector import Detector
from footfall.pipeline.detector_factory import DetectorFactory
from footfall.tracking.postprocess import link_tracklets, smooth_tracklet
from footfall.tracking.tracker import Tracker
from footfall.tracking.tracklets import BOX, FEET, Tracklet, pack, thumbnail_of
from footfall.types import (
    Detections,
    Floats,
    Footage,
    Frame,
    Image,
    Ints,
    Progress,
    Span,
    Tracks,
    UnreliableInterval,
    merge_spans,
)
from footfall.video.converter import ANALYSIS_RATE
from footfall.video.reader import Video, whole
from footfall.video.thumbnails import make_thumbnail

LEAD_IN_S, LEAD_OUT_S = 20.0, 5.0  # read as well, so that the cut falls in the middle of whatever is going on


class TrackingPipeline:
    """A detector and a tracker for one video, whose source has this `size` in pixels.

    `blur` applies to the thumbnails and the empty view. A tracklet is cut when it lasts `longest_s` seconds.
    """

    def __init__(
        self, factory: DetectorFactory, size: tuple[int, int], blur: bool = True, longest_s: float = math.inf
    ) -> None:
        self.detector = Detector(factory.start(size), size, blur, factory.rate > ANALYSIS_RATE)
        self._tracker = Tracker(size, partial(make_thumbnail, size, blur), longest_s)
        self.tracked_until = -math.inf
        """The time of the last frame that the tracker has seen. The detector holds the opening frames back."""
        self.pose: Floats = np.eye(3)
        """The camera's pose in that frame, as in Detections."""

    def push(self, frame: Frame) -> list[Tracklet]:
        """Take the next frame, and return the tracklets that have ended."""
        return self._track(self.detector.push(frame))

    def flush(self) -> list[Tracklet]:
        """Finish the video, and return the remaining tracklets."""
        return self._track(self.detector.flush()) + [smooth_tracklet(tracklet) for tracklet in self._tracker.flush()]

    def peek(self) -> list[Tracklet]:
        """Return the tracklets that are still growing, as they would end now."""
        return [smooth_tracklet(tracklet) for tracklet in self._tracker.peek()]

    def _track(self, found: list[tuple[Frame, Detections]]) -> list[Tracklet]:
        if found:
            self.tracked_until, self.pose = found[-1][1].time, found[-1][1].pose
        return [smooth_tracklet(tracklet) for frame, seen in found for tracklet in self._tracker.push(seen, frame)]


@dataclass(frozen=True)
class TrackedStretch:
    """What tracking found in one stretch of a recording. Its tracklets are packed, to be stored or sent."""

    end: float
    size: tuple[int, int]  # the source's width and height; (0, 0) if no frame could be read
    missing: list[Span]
    unreliable: list[UnreliableInterval]
    poses: Floats  # at its start and at its end, as in Detections
    view: Image  # the bytes of a JPEG
    rows: Floats  # this and the next two are as `pack` gives them
    offsets: Ints
    appearance: Floats
    thumbnails: Image  # a JPEG for each tracklet

    def tracklets(self) -> list[Tracklet]:
        rows = [self.rows[first:stop] for first, stop in pairwise(self.offsets)]
        return list(map(Tracklet, rows, self.appearance, self.thumbnails.tolist(), strict=True))


def track_stretch(
    video: Video, name: str, span: Span, factory: DetectorFactory, blur: bool, progress: Progress | None
) -> TrackedStretch:
    """Track the people in a `span` of the recording's seconds. `name` is what `progress` calls the recording."""
    start, end = span
    tracklets: list[Tracklet] = []
    tracking, poses = None, np.stack([np.eye(3)] * 2)
    with closing(video.frames(max(start - LEAD_IN_S, 0), end + LEAD_OUT_S)) as frames:
        for frame in frames:
            tracking = tracking or TrackingPipeline(factory, video.size, blur)
            tracklets += tracking.push(frame)
            poses[frame.time < np.array(span)] = tracking.pose
            if progress:
                progress(name, frame.time, video.duration)
    end = max(min(video.end, end), start)
    missing = [(max(a, start), min(b, end)) for a, b in video.missing if a < end and b > start]
    if tracking is None:
        return TrackedStretch(end, (0, 0), missing, [], poses, np.empty(0, np.uint8), *pack([]), np.array([], bytes))
    tracklets += tracking.flush()
    clipped = (replace(one, rows=one.rows[(one.time >= start) & (one.time < end)]) for one in tracklets)
    tracklets = [one for one in clipped if len(one.rows)]
    unreliable = [
        UnreliableInterval(max(a, start), min(b, end), cause)
        for a, b, cause in tracking.detector.conditions.unreliable(video.end)
        if a < end and b > start
    ]
    assert tracking.detector.view.picture is not None
    view = cv2.imencode(".jpg", tracking.detector.view.picture)[1].ravel()
    thumbnails = np.array([one.thumbnail for one in tracklets], bytes)
    return TrackedStretch(end, video.size, missing, unreliable, poses, view, *pack(tracklets), thumbnails)


def stitch(
    name: str, starts: Sequence[float], stretches: Sequence[TrackedStretch]
) -> tuple[Footage, Tracks, list[bytes]]:
    """Return what a recording covers, its people, numbered from 1, and their thumbnails.

    `starts` gives the second at which each stretch begins.
    """
    first = next((one for one in stretches if one.size != (0, 0)), stretches[0])
    tracklets, pose = [], np.eye(3)
    for stretch in (one for one in stretches if one.size != (0, 0)):
        # Each stretch knows how the camera moved since its own first frame. They agree on the moment of the cut.
        scale = np.divide(first.size, stretch.size)
        to_first = pose @ np.diag([*scale, 1]) @ np.linalg.inv(stretch.poses[0])
        pose = to_first @ stretch.poses[1] @ np.diag([*1 / scale, 1])
        for tracklet in stretch.tracklets():
            rows = tracklet.rows.copy()
            rows[:, BOX] *= np.tile(scale, 2)
            rows[:, FEET] = transformed(rows[:, FEET], to_first)
            tracklets.append(replace(tracklet, rows=rows))
    # A stretch that ends before the next begins has lost its end.
    lost = [(one.end, following) for one, following in zip(stretches, starts[1:], strict=False) if one.end < following]
    missing = tuple(merge_spans([*lost, *(span for one in stretches for span in one.missing)]))
    unreliable = tuple(interval for one in stretches for interval in one.unreliable)
    people, own = link_tracklets(tracklets)
    footage = Footage(name, 0.0, stretches[-1].end, first.size, missing, unreliable, view=first.view.tobytes())
    return footage, people, list(map(thumbnail_of, own))


def track_video(
    path: Path, name: str, fps: float | None, factory: DetectorFactory, progress: Progress | None
) -> tuple[Footage, Tracks, Floats]:
    """Track one file in a single stretch. Return what it covers, its people, and the time of each of its frames."""
    video = Video(whole(path, fps), factory.rate, factory.pixels)
    stretch = track_stretch(video, name, (0.0, math.inf), factory, True, progress)
    factory.check_length(len(video.times))
    return *stitch(name, [0.0], [stretch])[:2], np.array(video.times)
