"""A short annotated video of one moment."""

from pathlib import Path

from footfall.reports.annotation.frames import FrameAnnotator
from footfall.result import Result
from footfall.storage.atomic import new_file
from footfall.types import Footage, Span
from footfall.video.writer import write_video

CLIP_RATE = 15
LEAD_S, REACH_S = 1.5, 10.0


def clip_span(footage: Footage, start: float, end: float, time: float) -> Span:
    """Return the span of an activity's clip: a little more than the activity, but within REACH_S of its `time`."""
    return max(start - LEAD_S, time - REACH_S, footage.start), min(end + LEAD_S, time + REACH_S, footage.end)


def write_clip(
    path: Path,
    result: Result,
    footage: Footage,
    start: float,
    end: float,
    *,
    marked: int | None = None,
    blur: bool = True,
) -> None:
    """Write an MP4 whose time 0 is `start`. Without the source's video, people are drawn over the empty scene."""
    with new_file(path) as file:
        write_video(
            file, FrameAnnotator(result, footage, (start, end), blur).frames(start, end, CLIP_RATE, marked), CLIP_RATE
        )
