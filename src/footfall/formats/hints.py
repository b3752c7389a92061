"""What a user may say about a source that it does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from footfall.formats.limits import MAX_SIDE


@dataclass(frozen=True)
class Hints:
    fps: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # footfall's name for a column, and the file's
    classes: tuple[str, ...] = ()  # to keep, in place of people
    size: tuple[int, int] | None = None  # of the picture, for places that are given as shares of it
    timezone: ZoneInfo | None = None  # of clock times that name none; by default, this computer's

    def zone(self) -> ZoneInfo:
        from tzlocal import get_localzone

        return self.timezone or get_localzone()


def picture_size(width: float | None, height: float | None) -> tuple[int, int] | None:
    """None unless a picture can have that size."""
    return (
        (int(width), int(height)) if width and height and 1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE else None
    )
