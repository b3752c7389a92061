"""What the names of files say: their kind, their order, the camera and the time."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

VIDEO_SUFFIXES = (
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg",
    ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
)  # fmt: skip
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")

_DATE = r"(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)"
_TIME = r"([0-2]\d)[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d)s?(?:\d{3})?)?(?!\d)"
# "-1015" is an offset only in ISO 8601's own form. Elsewhere it is when the file ends.
_ISO = re.compile(rf"{_DATE}T{_TIME}(Z|[+-](?:0\d|1[0-4]):?(?:00|30|45)(?!\d))")
_PLAIN = re.compile(rf"{_DATE}(?: at |[-_T ]{{0,3}}){_TIME}(Z)?")
_UNIX = re.compile(r"(?<!\d)(1[4-9]\d{8})(?:\d{3}|\.\d+)?(?!\d)")
_DATED_FOLDER = re.compile(
    rf"/{_DATE}/((?:[^/]+/){{0,3}}?)(?:\d\d/)?([0-2]\d)[-_.]?([0-5]\d)[-_.]?([0-5]\d)(?!\d)(?=[^/]*$)"
)
_FRIGATE = re.compile(rf"/{_DATE}/([0-2]\d)/([^/]+)/([0-5]\d)\.([0-5]\d)$")
_VARYING = re.compile(r"\d\d[-_.]\d\d[-_.]\d\d|(?<![A-Za-z])(?=[A-F]*\d)[0-9A-F]{4,}(?![A-Za-z])|\[[A-Z]\]")


@dataclass(frozen=True)
class Stamp:
    time: datetime  # with no zone, unless the name gives one
    camera: str  # what is left of the path without the time


def natural_order(path: Path) -> list[tuple[str, int]]:
    """2 comes before 10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", str(path).casefold())]


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Hidden files include the "._" companions that macOS leaves on other file systems."""
    return sorted((file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes), key=natural_order)


def frames_in(folder: Path) -> list[Path]:
    """A MOTChallenge sequence keeps its frames in img1."""
    return files_in(folder / "img1", PICTURE_SUFFIXES) or files_in(folder, PICTURE_SUFFIXES)


def stamp_of(path: Path) -> Stamp | None:
    """The start time in a recorder's name for a file."""
    path = path.absolute()
    name, whole = path.stem, path.with_suffix("").as_posix()
    folder = re.sub(rf"/{_DATE}(/\d\d)?(?=/|$)", "", path.parent.as_posix())
    try:
        if found := _ISO.search(name) or _PLAIN.search(name):
            time = _datetime(*found.groups("00")[:6], zone=found[7])
        elif found := _UNIX.search(name):
            time = datetime.fromtimestamp(int(found[1]), UTC)
        elif found := _FRIGATE.search(whole):
            return Stamp(_datetime(*found.group(1, 2, 3, 4, 6, 7), zone="Z"), f"{whole[: found.start()]}/{found[5]}")
        elif found := _DATED_FOLDER.search(whole):
            camera = f"{whole[: found.start()]}/{found[4]}{_VARYING.sub('', whole[found.end() :])}"
            return Stamp(_datetime(*found.group(1, 2, 3, 5, 6, 7)), camera)
        else:
            return None
    except ValueError:
        return None
    return Stamp(time, f"{folder}/{name[: found.start()]}*{_VARYING.sub('', name[found.end() :])}")


def counter_of(path: Path) -> tuple[str, int] | None:
    """The path without the number that its name ends in, and that number."""
    found = re.fullmatch(r"(.*?)(\d{1,9})(\W*)", path.absolute().with_suffix("").as_posix())
    return found and (f"{found[1]}*{found[3]}{path.suffix}", int(found[2]))


def _datetime(*digits: str, zone: str | None = None) -> datetime:
    return datetime.fromisoformat("{}{}{}T{}{}{}".format(*digits) + (zone or "").replace(":", ""))
