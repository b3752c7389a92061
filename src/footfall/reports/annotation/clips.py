"""A short annotated video of one moment."""

from pathlib import Path

from footfall.reports.annotation.frames import Film
from footfall.result import Result
from footfall.storage.atomic import new_file
from footfall.types import Footage, Span
from footfall.video.writer import write_video

RATE = 15
LEAD_S, REACH_S = 1.5, 10.0


def clip_span(footage: Footage, start: float, end: float, time: float) -> Span:
    """What shows an activity: a little more than it, but no more than so much to each side of its moment."""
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
    """An MP4 whose time 0 is `start`. Footage that is not located video is drawn over the empty scene."""
    with new_file(path) as file:
        write_video(file, Film(result, footage, (start, end), blur).frames(start, end, RATE, marked), RATE)
