"""Find a result's video again, and show any moment of it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from footfall.errors import FootfallError
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.types import Footage, Image, Part
from footfall.video.digest import digest_of


def remember_paths(parts: Iterable[Part]) -> None:
    """Note where these files are, in the user's own cache. A result holds no paths, as it may be shared."""
    for part in parts:
        with suppress(FootfallError), new_file(cache_folder("videos") / part.digest) as entry:
            entry.write_bytes(os.fsencode(part.path.absolute() if part.path else ""))


def locate_video(footage: Footage, near: Sequence[Path] = ()) -> Footage | None:
    """Return the footage with the path of each of its files, or None if it is not video or a file is gone.

    `near` are files, and folders to look in. Whatever is found has the contents that were analysed.
    """
    parts = tuple(replace(part, path=part.path or _find(part, near)) for part in footage.parts)
    return replace(footage, parts=parts) if parts and all(part.path for part in parts) else None


def replay_pictures(
    footage: Footage, start: float, end: float, pixels: int, rate: float
) -> Iterator[tuple[float, Image]]:
    """Yield the times and BGR pictures of located footage, with about `pixels` pixels at most, `rate` a second."""
    from footfall.video.converter import as_picture
    from footfall.video.reader import Video

    with closing(Video(footage.parts, rate, pixels).frames(max(start, 0.0), end)) as frames:
        yield from ((frame.time, as_picture(frame.luma, frame.chroma)) for frame in frames)


def _find(part: Part, near: Sequence[Path]) -> Path | None:
    # In a project, a name begins with its camera's, which need not be a folder's.
    names = part.name, part.name.partition("/")[2], Path(part.name).name
    candidates = list(dict.fromkeys(place / name for place in near for name in (*names, "")))
    with suppress(OSError):
        candidates.insert(0, Path(os.fsdecode((cache_folder("videos") / Path(part.digest).name).read_bytes())))
    for path in candidates:
        with suppress(OSError, ValueError):
            if (path.is_file() or path.is_dir()) and digest_of(path, part.fps) == part.digest:
                return path
    return None
