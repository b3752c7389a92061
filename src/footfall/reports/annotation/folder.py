"""The annotated videos and the clips of a result folder."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from footfall.errors import FootfallError
from footfall.pipeline.replay import located
from footfall.reports.annotation.clips import RATE as CLIP_RATE
from footfall.reports.annotation.clips import clip_span
from footfall.reports.annotation.frames import Film
from footfall.result import Result
from footfall.types import Footage, Image, Progress
from footfall.video.writer import write_video

VIDEOS, CLIPS = ENTRIES = ("videos", "clips")
RATE = 30
MAX_NAME = 50  # characters, which may take four bytes each


def write_videos(
    folder: Path, result: Result, *, whole: bool, clips: bool, blur: bool, progress: Progress | None
) -> None:
    """`videos/` has one for each source, and `clips/` one for each activity, named after it and its `id`."""
    if not (whole or clips):
        return
    for name, wanted in zip(ENTRIES, (whole, clips), strict=True):
        if wanted:
            (folder / name).mkdir(exist_ok=True)
    sources = [_with_video(footage) for footage in result.footage]
    for footage, name in zip(sources, _video_names(sources), strict=True):
        film = Film(result, footage, (footage.start, footage.end), blur)
        if whole:
            frames = _told(film.frames(footage.start, footage.end, RATE), footage, progress)
            write_video(folder / VIDEOS / name, frames, RATE)
        if clips:
            rows = result.activities.filter(source=footage.name)["id", "activity", "person_id", "start", "end", "time"]
            for key, activity, person, start, end, time in rows.iter_rows():
                frames = film.frames(*clip_span(footage, start, end, time), CLIP_RATE, person)
                write_video(folder / CLIPS / f"{_safe(activity)}_{_safe(key)}.mp4", frames, CLIP_RATE)
                if progress:
                    progress(f"Clips of {footage.name}", time - footage.start, footage.end - footage.start)


def _with_video(footage: Footage) -> Footage:
    if footage.parts and not (found := located(footage, [Path()])):
        cause = "its video has been moved, changed or deleted since it was analysed"
        raise FootfallError(footage.name, cause, "Run the command in the video's folder, or name the video itself")
    return found if footage.parts and found else footage


def _told(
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
