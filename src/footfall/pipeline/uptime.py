"""When the tracker of a track file was running: as the user states it, or else as its rows show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.hours import Hours, parse_hours, unix_time
from footfall.measures.outages import with_outages
from footfall.measures.parameters import MEASURES
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import Footage, Span, merge_spans

_FIX = 'Write it as "Mon-Sat 9-18", as "2027-01-02 09:00/2027-01-02 12:30", or in seconds as 0/3600'


def with_inferred_outages(recording: CameraTracks) -> CameraTracks:
    """Return the recording with those gaps as missing time, and a note on them. Video is returned as it is."""
    if recording.log is None:
        return recording
    rows, empty = (seconds[seconds >= recording.footage.start - 1] for seconds in recording.log)
    footage = with_outages(recording.footage, recording.people.starts, rows, empty)
    notes = list(recording.notes)
    if footage.missing:
        when = listed([_when(footage, span) for span in footage.missing], 3)
        notes.append(
            f"{footage.name}: its tracker seems to have been down, as it has no rows from {when}. "
            "If the place was only empty, say when the tracker ran with --ran."
        )
    return replace(recording, footage=footage, notes=notes, log=None)


def _when(footage: Footage, span: Span) -> str:
    if footage.clock is None:
        return f"{span[0]:.0f} to {span[1]:.0f} s"
    start, end = map(footage.clock_at, span)
    return f"{start:%Y-%m-%d %H:%M} to {end:{'%H:%M' if end.date() == start.date() else '%Y-%m-%d %H:%M'}}"


@dataclass(frozen=True)
class Uptime:
    hours: tuple[Hours, ...]
    periods: tuple[tuple[datetime, datetime], ...]
    seconds: tuple[Span, ...]


def parse_uptime(texts: Sequence[str]) -> Uptime:
    """Parse texts that are each opening hours, a period by the clock, or a period in seconds."""
    hours, periods, seconds = [], [], []
    for text in texts:
        first, slash, last = (part.strip() for part in text.partition("/"))
        try:
            if not slash:
                hours.append(parse_hours(text))
            elif not set(first + last) - set("0123456789."):
                seconds.append((float(first), float(last)))
            else:
                periods.append((datetime.fromisoformat(first), datetime.fromisoformat(last)))
        except ValueError:
            raise FootfallError("ran", f'"{text}" is not a start and an end', _FIX) from None
        except FootfallError as error:
            raise FootfallError("ran", error.args[1], _FIX) from None
    if any(a >= b for a, b in seconds) or any(a.timestamp() >= b.timestamp() for a, b in periods):
        raise FootfallError("ran", "a period ends before it starts", _FIX)
    return Uptime(tuple(hours), tuple(periods), tuple(seconds))


def with_uptime(recordings: Sequence[CameraTracks], uptime: Uptime) -> list[CameraTracks]:
    """Make each track file cover the stated time on its own days, and whenever else it has someone in view."""
    tracked = [one.footage for one in recordings if not one.footage.parts]
    if not tracked:
        raise FootfallError("ran", "it is for tracks, and a video shows its own gaps", "Leave it out")
    return [one if one.footage.parts else _covering(one, _stated(one.footage, uptime, tracked)) for one in recordings]


def _stated(footage: Footage, uptime: Uptime, others: Sequence[Footage]) -> list[Span]:
    """Return the stated times that fall to one source, in its own seconds."""
    if not uptime.hours and not uptime.periods:
        return list(uptime.seconds)
    if not footage.clock or not (zone := footage.clock.tzinfo):
        fix = 'Add --start "2027-01-02 09:30", or give --ran in seconds, as in 0/3600'
        raise FootfallError(footage.name, "its clock time is not known, so --ran cannot be applied", fix)
    origin, (first, last) = footage.clock.timestamp(), map(footage.clock_at, (footage.start, footage.end))
    days = [first.date() + timedelta(day) for day in range((last.date() - first.date()).days + 1)]
    stated = [span for hours in uptime.hours for span in hours.on(days, zone).tolist()]
    stated += [[edge.replace(tzinfo=edge.tzinfo or zone).timestamp() for edge in period] for period in uptime.periods]
    # The files before and after have their share of the time in between.
    start, end = first.timestamp(), last.timestamp()
    clocked = [[one.clock_at(edge).timestamp() for edge in (one.start, one.end)] for one in others if one.clock]
    low, high = unix_time(days[0], 0, zone), unix_time(days[-1] + timedelta(1), 0, zone)
    low = max([low, *((b + start) / 2 for _, b in clocked if low <= b < start)])
    high = min([high, *((a + end) / 2 for a, _ in clocked if end < a < high)])
    own = intervals.intersection(intervals.as_intervals((a, b) for a, b in stated), np.array([[low, high]])) - origin
    return [*uptime.seconds, *((a, b) for a, b in own.tolist())]


def _covering(recording: CameraTracks, stated: Sequence[Span]) -> CameraTracks:
    people = recording.people
    in_view = merge_spans(zip(people.starts.tolist(), people.ends.tolist(), strict=True), MEASURES.min_outage_s)
    if not (seen := merge_spans([*stated, *in_view])):
        return recording
    missing = tuple((end, start) for (_, end), (start, _) in pairwise(seen))
    footage = replace(recording.footage, start=seen[0][0], end=seen[-1][1], missing=missing, quiet=())
    return replace(recording, footage=footage)
