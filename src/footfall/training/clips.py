"""Find labelled clips, and describe them in parallel and only once."""

import hashlib
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count, tee
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from footfall.action.features import describe
from footfall.action.model import FORMAT
from footfall.action.motion import Motion
from footfall.action.options import ActionOptions
from footfall.errors import FootfallError
from footfall.formats.read import check_file
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.threads import in_threads
from footfall.types import Progress
from footfall.video.names import VIDEO_SUFFIXES
from footfall.video.reader import Video, whole


@dataclass(frozen=True)
class Clip:
    """A video of one actor doing one action."""

    path: Path
    action: str
    actor: str


def find_clips(folder: Path) -> list[Clip]:
    """Return the videos in or below each subfolder, which names their action. The actor is a file name up to `_`."""
    if not folder.is_dir():
        raise FootfallError(folder, "this is not a folder", "Give a folder with one subfolder of clips for each action")
    actions = sorted(path for path in folder.glob("[!.]*") if path.is_dir() and path.name != "__MACOSX")
    clips = [Clip(path, action.name, path.stem.partition("_")[0]) for action in actions for path in videos_in(action)]
    if len({clip.action for clip in clips}) < 2:
        cause = "fewer than two of its subfolders hold videos"
        raise FootfallError(folder, cause, "Put the clips of each action in a subfolder named after it")
    return clips


def videos_in(folder: Path) -> list[Path]:
    """Return the video files in or below a folder, in order, without hidden ones."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


def describe_all(
    paths: Sequence[Path], options: ActionOptions, fps: float | None = None, progress: Progress | None = None
) -> list[Motion]:
    """Return each video's features, from the user's cache where it has them. Worker threads call `progress`."""
    finished, tell = count(1), progress or (lambda *_: None)

    def work(path: Path) -> Motion:
        check_file(path)
        motion = _cached(path, options, fps)
        tell("clips", next(finished), len(paths))
        return motion

    tell("clips", 0, len(paths))
    return in_threads(work, paths)


def describe_video(path: Path, options: ActionOptions, fps: float | None = None) -> Motion:
    """Return the features of the one actor in a video, without the cache."""
    with closing(Video(whole(path, fps), options.motion.rate).frames()) as frames:
        pictures, times = tee(frames)
        return describe((frame.luma for frame in pictures), (frame.time for frame in times), options, path)


def _cached(path: Path, options: ActionOptions, fps: float | None) -> Motion:
    """Entries are named by the video's contents, so they outlive a move and not an edit. A bad one is made again."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(repr((FORMAT, options.motion, fps)).encode())
    entry = cache_folder("motion") / f"{digest.hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, TypeError, EOFError, BadZipFile), entry.open("rb") as file:
        return Motion(**np.load(file))
    motion = describe_video(path, options, fps)
    with suppress(FootfallError), new_file(entry) as staged:  # a cache that cannot be written only costs time
        np.savez(staged, **vars(motion))
    return motion
