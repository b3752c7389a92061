"""Find labelled clips, and describe them in parallel and only once."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from footfall.action.features import describe
from footfall.action.model import FORMAT
from footfall.action.motion import Motion
from footfall.action.options import DEFAULT, Options
from footfall.errors import FootfallError
from footfall.formats.read import check_file
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.threads import in_threads
from footfall.video.names import VIDEO_SUFFIXES
from footfall.video.reader import Video, whole


@dataclass(frozen=True)
class Clip:
    path: Path
    action: str
    actor: str


def find_clips(folder: Path) -> list[Clip]:
    """The videos in or below each subfolder, which names their action. The actor is a name up to its first `_`."""
    if not folder.is_dir():
        raise FootfallError(folder, "this is not a folder", "Give a folder with one subfolder of clips for each action")
    actions = sorted(path for path in folder.glob("[!.]*") if path.is_dir() and path.name != "__MACOSX")
    clips = [Clip(path, action.name, path.stem.partition("_")[0]) for action in actions for path in videos_in(action)]
    if len({clip.action for clip in clips}) < 2:
        cause = "fewer than two of its subfolders hold videos"
        raise FootfallError(folder, cause, "Put the clips of each action in a subfolder named after it")
    return clips


def videos_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


def usual_cache() -> Path:
    return cache_folder("motion")


def describe_clips(
    paths: Sequence[Path],
    options: Options = DEFAULT,
    *,
    fps: float | None = None,
    cache: Path | None = None,
    done: Callable[[Path], None] | None = None,
) -> list[Motion]:
    """Each video's features. `cache` is a folder to keep them in, and `done` is called from the worker threads."""

    def work(path: Path) -> Motion:
        check_file(path)
        motion = _cached(path, options, fps, cache) if cache else _describe_video(path, options, fps)
        if done:
            done(path)
        return motion

    return in_threads(work, paths)


def _describe_video(path: Path, options: Options, fps: float | None) -> Motion:
    with closing(Video(whole(path, fps), options.motion.rate).frames()) as frames:
        pictures, times = tee(frames)
        return describe((frame.luma for frame in pictures), (frame.time for frame in times), None, options, path)


def _cached(path: Path, options: Options, fps: float | None, cache: Path) -> Motion:
    """An entry is named by the video's contents, so it outlives a move and not an edit. A bad one is made again."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr((FORMAT, options.motion, fps)).encode())
    entry = cache / f"{digest.hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, TypeError, EOFError, BadZipFile), entry.open("rb") as file:
        return Motion(**np.load(file))
    motion = _describe_video(path, options, fps)
    with suppress(FootfallError), new_file(entry) as staged:  # a cache that cannot be written only costs time
        np.savez(staged, **vars(motion))
    return motion
