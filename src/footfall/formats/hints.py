"""What a user may say about a source that it does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from footfall.formats.limits import MAX_SIDE


@dataclass(frozen=True)
class Hints:
    """The options --fps, --columns, --classes, --size and --timezone."""

    fps: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # a role, and the file's name for its column
    classes: tuple[str, ...] = ()  # to keep, in place of people
    size: tuple[int, int] | None = None  # of the picture, for places that are given as shares of it
    timezone: ZoneInfo | None = None  # of clock times that name none; by default, this computer's

    @property
    def named_columns(self) -> dict[str, str]:
        """Those of `columns` that are given by name, and not by position."""
        return {ours: theirs for ours, theirs in self.columns.items() if not theirs.startswith("#")}

    def zone(self) -> ZoneInfo:
        """Return the time zone of clock times that name none."""
        from tzlocal import get_localzone

        return self.timezone or get_localzone()


def picture_size(width: float | None, height: float | None) -> tuple[int, int] | None:
    """Return the size in whole pixels, or None unless a picture can have it."""
    if width and height and 1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE:
        return int(width), int(height)
    return None
