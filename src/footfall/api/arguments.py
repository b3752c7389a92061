"""Check and convert the arguments that several verbs take."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypedDict, Unpack
from zoneinfo import ZoneInfo

from footfall.errors import FootfallError
from footfall.formats.collector import collect_frames, is_detections
from footfall.formats.frames import is_row
from footfall.formats.hints import Hints, picture_size
from footfall.formats.limits import MAX_SIDE
from footfall.formats.names import OUR_NAMES, TRACKS, by_place
from footfall.pipeline.models import Model, load_model, with_min_confidence
from footfall.pipeline.stored import holds_result
from footfall.pipeline.stored_period import Days, load_period, open_period
from footfall.result import Result

PathName = str | os.PathLike[str]
Day = str | date
ColumnNames = str | Mapping[str, str] | Sequence[str]
PictureSize = str | tuple[int, int]
Models = PathName | Model | Sequence[PathName | Model]


class SourceOptions(TypedDict, total=False):
    """What a source may not say itself. Every verb that reads tracks takes these, also as the command writes them."""

    fps: float | None
    """The true frame rate, where a file has none or a wrong one."""
    columns: ColumnNames | None
    """A track file's own names for its columns, by footfall's, as {"x": "foot_x"} or "x=foot_x"."""
    classes: str | int | Sequence[str | int] | None
    """A track file's classes to keep, in place of people."""
    size: PictureSize | None
    """The picture that tracks are pixels or shares of, as (1920, 1080) or "1920x1080". By default, the scene's."""
    timezone: str | None
    """The place's zone, such as "Europe/Lisbon". By default, this computer's."""


def check_positive(name: str, value: float | None) -> None:
    if value is not None and not (0 < value < math.inf):
        raise FootfallError(name, f"{value:g} is not a positive number", "Give a value above 0")


def check_preset(preset: str | None) -> None:
    if preset not in (None, "paper"):
        raise FootfallError("preset", f'there is no preset called "{preset}"', 'Use "paper", or leave it out')


def as_hints(**options: Unpack[SourceOptions]) -> Hints:
    """Check and convert the options of a source."""
    if unknown := options.keys() - SourceOptions.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    check_positive("fps", fps := options.get("fps"))
    classes = options.get("classes")
    kept = classes.split(",") if isinstance(classes, str) else [classes] if isinstance(classes, int) else classes or ()
    names = tuple(filter(None, (str(name).strip().lower() for name in kept)))
    columns, size = _as_columns(options.get("columns") or {}), _as_size(options.get("size"))
    return Hints(fps, columns, names, size, as_timezone(options.get("timezone")))


def _as_columns(columns: ColumnNames) -> dict[str, str]:
    """Return the file's column for each of footfall's. Names with no "=" go by position, and an empty one skips."""
    if not isinstance(columns, Mapping):
        items = [item.partition("=") for item in (columns.split(",") if isinstance(columns, str) else columns)]
        columns = {
            ours: theirs if sign else by_place(n) for n, (ours, sign, theirs) in enumerate(items) if ours.strip()
        }
    named = {}
    for ours, theirs in columns.items():
        parts = [ours.strip()] if ours.strip() in OUR_NAMES else list(TRACKS.match([ours], {}))
        if not parts:
            turned = f", as in {theirs}={ours}" if str(theirs).strip() in OUR_NAMES else f": {', '.join(OUR_NAMES)}"
            raise FootfallError("columns", f'footfall has no column called "{ours}"', f"Put its name first{turned}")
        named[parts[0]] = str(theirs).strip()
    return named


def _as_size(size: PictureSize | None) -> tuple[int, int] | None:
    if size is None:
        return None
    text = size if isinstance(size, str) else "x".join(f"{side:g}" for side in size)
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[x×,]\s*(\d{1,9})\s*", text, re.IGNORECASE)
    if not (picture := sides and picture_size(int(sides[1]), int(sides[2]))):
        raise FootfallError("size", f'"{text}" is not a width and a height up to {MAX_SIDE:,}', "Write it as 1920x1080")
    return picture


def as_timezone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise FootfallError("timezone", f'there is no zone called "{name}"', "Give one such as Europe/Lisbon") from None


def flattened(given: Sequence[Any]) -> list[Any]:
    """Return the arguments with each list replaced by its items, unless those are the frames or rows of one source."""
    found: list[Any] = []
    for item in [given] if len(given) > 1 and all(map(is_detections, given)) else given:
        whole = collect_frames(item) if isinstance(item, list | tuple | Iterator) else item
        found += whole if isinstance(whole, list) and not any(map(is_row, whole[:1])) else [whole]
    return [one for one in found if one is not None]


def as_result(given: Any, days: Days = (None, None)) -> Result | None:
    """Return the Result that was given, or that is in the folder, within those days. Return None for anything else."""
    if isinstance(given, Result):
        return open_period(given, days)[0]
    if isinstance(given, str | os.PathLike) and holds_result(Path(given)):
        return load_period(Path(given), days)
    return None


def as_model(model: PathName | Model) -> Model:
    return model if isinstance(model, Model) else load_model(Path(model))


def as_days(first: Day | None, last: Day | None) -> Days:
    """Return the first and the last day of a period, either of which may be left open."""
    days = []
    for name, day in (("--from", first), ("--to", last)):
        try:
            days.append(
                day if day is None else date.fromisoformat(day.strip() if isinstance(day, str) else f"{day:%F}")
            )
        except ValueError:
            raise FootfallError(name, f'"{day}" is not a date', "Write it as 2027-01-04") from None
    if days[0] and days[1] and days[0] > days[1]:
        raise FootfallError("--to", f"{days[1]} is before the first day, {days[0]}", "Swap them")
    return days[0], days[1]


def as_models(given: Models | None, min_confidence: float = 0.0) -> list[Model]:
    check_probability("min_confidence", min_confidence)
    return [with_min_confidence(as_model(one), min_confidence) for one in flattened([given])]


def check_probability(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise FootfallError(name, f"{value:g} is not a probability", "Give a value from 0 to 1")


def as_start(start: str | datetime | None, hints: Hints) -> datetime | None:
    """Return the clock time that the user gave for the start of a recording, with its zone."""
    try:
        moment = datetime.fromisoformat(start.strip()) if isinstance(start, str) else start
    except ValueError:
        raise FootfallError("start", f'"{start}" is not a date and time', 'Write it as "2027-01-02 09:30"') from None
    if moment is None or moment.tzinfo:
        return moment.astimezone(hints.timezone) if moment and hints.timezone else moment
    first, second = (moment.replace(tzinfo=hints.zone(), fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        cause = f"in {hints.zone()} the clocks changed then, so {moment} came twice or never"
        raise FootfallError("start", cause, f"Add the offset, as in {first.isoformat()}")
    return first
