"""The annotated videos and the clips of a result folder."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from footfall.errors import FootfallError
from footfall.pipeline.replay import locate_video
from footfall.reports.annotation.frames import FrameAnnotator
from footfall.result import Result
from footfall.storage.atomic import new_file
from footfall.types import Footage, Image, Progress, Span
from footfall.video.writer import write_video

CLIP_RATE = 15
LEAD_S, REACH_S = 1.5, 10.0

RATE = 30
MAX_NAME = 50  # characters, which may take four bytes each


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


def write_videos(
    folder: Path, result: Result, *, whole: bool, clips: bool, blur: bool, progress: Progress | None
) -> None:
    """Write each source to `videos/` if `whole` is set, and each activity to `clips/` if `clips` is."""
    for name, wanted in (("videos", whole), ("clips", clips)):
        if wanted:
            (folder / name).mkdir(exist_ok=True)
    sources = [_with_video(footage) for footage in result.footage]
    for footage, name in zip(sources, _video_names(sources), strict=True):
        annotator = FrameAnnotator(result, footage, (footage.start, footage.end), blur)
        if whole:
            frames = _with_progress(annotator.frames(footage.start, footage.end, RATE), footage, progress)
            write_video(folder / "videos" / name, frames, RATE)
        if clips:
            rows = result.activities.filter(source=footage.name)["id", "activity", "person_id", "start", "end", "time"]
            for key, activity, person, start, end, time in rows.iter_rows():
                frames = annotator.frames(*clip_span(footage, start, end, time), CLIP_RATE, person)
                write_video(folder / "clips" / f"{_safe(activity)}_{_safe(key)}.mp4", frames, CLIP_RATE)
                if progress:
                    progress(f"Clips of {footage.name}", time - footage.start, footage.end - footage.start)


def _with_video(footage: Footage) -> Footage:
    """Return the footage with the paths of its video, if it came from one."""
    if footage.parts and not (found := locate_video(footage, [Path()])):
        cause = "its video has been moved, changed or deleted since it was analysed"
        raise FootfallError(footage.name, cause, "Run the command in the video's folder, or name the video itself")
    return found if footage.parts and found else footage


def _with_progress(
    frames: Iterable[tuple[float, Image]], footage: Footage, progress: Progress | None
) -> Iterator[tuple[float, Image]]:
    for time, picture in frames:
        yield time, picture
        if progress:
            progress(f"Video of {footage.name}", time, footage.end - footage.start)


def _video_names(sources: Iterable[Footage]) -> Iterator[str]:
    taken = set()
    for footage in sources:
        stem = name = _safe(footage.name.removesuffix(PurePosixPath(footage.name).suffix))
        number = 1
        while name.casefold() in taken:  # some disks ignore case
            name = f"{stem}-{(number := number + 1)}"
        taken.add(name.casefold())
        yield f"{name}_annotated.mp4"


def _safe(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text)[-MAX_NAME:].strip("-") or "unnamed"
