"""What the names of files say: their kind and their order."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

VIDEO_SUFFIXES = (
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg",
    ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
)  # fmt: skip
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")


def natural_order(path: Path) -> list[tuple[str, int]]:
    """Return a sort key under which 2 comes before 10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", str(path).casefold())]


def shared_length(names: Sequence[Sequence[str]]) -> int:
    """Return how many words, or folders, all the names begin with."""
    return len(list(takewhile(lambda words: len({*words}) == 1, zip(*names, strict=False))))


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Return a folder's files with these suffixes in natural order, without hidden ones such as macOS's "._" files."""
    return sorted((file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes), key=natural_order)


def frames_in(folder: Path) -> list[Path]:
    """Return the pictures in a folder, or in its img1, where a MOTChallenge sequence keeps them."""
    return files_in(folder / "img1", PICTURE_SUFFIXES) or files_in(folder, PICTURE_SUFFIXES)


def counter_of(path: Path) -> tuple[str, int] | None:
    """Return the path with * for the number that its name ends in, and that number. None if it ends in none."""
    found = re.fullmatch(r"(.*?)(\d{1,9})(\W*)", path.absolute().with_suffix("").as_posix())
    return found and (f"{found[1]}*{found[3]}{path.suffix}", int(found[2]))
