"""From a video to the people in it."""

from contextlib import closing
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from footfall.engine.finders import Finder
from footfall.tracking.hindsight import people_from
from footfall.tracking.tracker import Piece, Tracker
from footfall.types import Floats, Footage, Progress, Tracks
from footfall.video.reader import Video


def watch_video(
    path: Path, name: str, fps: float | None, finder: Finder, progress: Progress | None, keep_rooted: bool = False
) -> tuple[Footage, Tracks, Floats]:
    """What the video covers, its people, and the time of each of its frames."""
    pieces: list[Piece] = []
    with Video(path, fps, finder.rate, finder.pixels) as video, closing(video.frames()) as frames:
        first = next(frames)
        detector, tracker = finder.start(video.size), Tracker(video.size)
        for frame in chain([first], frames):
            for seen in detector.push(frame):
                pieces += tracker.push(seen)
            if progress:
                progress(name, frame.time, video.duration)
        missing = video.missing
    finder.check_length(len(video.clock.times))
    for seen in detector.flush():
        pieces += tracker.push(seen)
    pieces += tracker.flush()
    scene, end = detector.foregrounds, max([video.clock.end, *(end for _, end in missing)])
    doubts = scene.conditions.doubts(video.clock.end)
    view = cv2.imencode(".jpg", scene.view)[1].tobytes()
    footage = Footage(name, 0.0, end, video.size, missing, doubts, view=view)
    return footage, people_from(pieces, finder.merging, keep_rooted), np.array(video.clock.times)
