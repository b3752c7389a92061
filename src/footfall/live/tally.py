"""One camera's live numbers, from the changes that it stores. What a restart reads back takes the same way in."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from footfall.live.numbers import NumberKey, Reading, Readings
from footfall.live.parameters import LIVE
from footfall.live.plan import CameraPlan
from footfall.measures import intervals
from footfall.measures.hours import Hours, business_day, business_span
from footfall.storage.database_rows import ActivityRow, Changes, CrossingRow
from footfall.types import CROSSINGS, Floats

AREAS = ("entrance", "window", "plain")  # the kinds of zone that have an occupancy, unless they are lines
_Counted = tuple[str, str]  # "" and an activity, or a counting line and a direction


class HeadCount(NamedTuple):
    """Who is there now, staff apart."""

    in_view: int = 0
    stays: Mapping[str, Sequence[float]] = {}  # for each zone, the seconds that each has been in it


@dataclass(frozen=True, eq=False)
class Day:
    """A business day, in Unix time."""

    start: float
    end: float
    opening: Floats  # intervals; the whole day where there are no opening hours
    label: str  # its start, as a local time in ISO 8601

    @classmethod
    def at(cls, unix: float, hours: Hours | None, zone: ZoneInfo) -> Day:
        """Return the day that a Unix time is in."""
        date = business_day(datetime.fromtimestamp(unix, zone), hours)
        start, end = business_span(date, date, hours, zone)
        opening = np.array([[start, end]])
        if hours:
            opening = intervals.intersection(hours.on([date, date + timedelta(1)], zone), opening)
        return cls(start, end, opening, datetime.fromtimestamp(start, zone).isoformat())


@dataclass(frozen=True, eq=False)
class CameraNumbers:
    """What one camera that is up knows at one moment. Times are Unix times, and are all of its `day`."""

    now: float
    day: Day
    readings: Readings = field(repr=False)
    entries: Floats
    exits: Floats
    seen: Floats  # intervals


def camera_keys(plan: CameraPlan) -> list[NumberKey]:
    """Return the numbers that a camera has."""
    camera = plan.camera
    where, names = (camera.site, camera.name), plan.pipeline.activity_names([camera])
    keys = [NumberKey("people_in_view", *where)]
    for zone in camera.scene.zones:
        if zone.kind == "queue":
            keys += [NumberKey(number, *where, zone.name) for number in ("queue_length", "queue_wait_seconds")]
        elif zone.kind == "line":
            keys += [NumberKey(f"crossings_{way}_today", *where, zone.name) for way in ("in", "out")]
        elif zone.kind in AREAS and not zone.line:
            keys.append(NumberKey("zone_occupancy", *where, zone.name))
    # A total that could only ever be 0 would say that nobody came.
    never = {"other"} if camera.scene.is_shop_front else {"other", "passing", "browsing"}
    if not camera.scene.of_kind("entrance") and not camera.scene.by_motion_alone:
        never |= set(CROSSINGS)
    never -= {label for model in plan.pipeline.models for label in model.labels}
    return keys + [NumberKey("activities_today", *where, activity=name) for name in names if name not in never]


class CameraTally:
    """Keeps the times of what one camera has counted today. `hours` are its site's, which say when a day turns."""

    def __init__(self, plan: CameraPlan, hours: Hours | None) -> None:
        self._keys, self._hours, self._zone = camera_keys(plan), hours, plan.timezone
        self._day: Day | None = None
        self._final = defaultdict[_Counted, array[float]](lambda: array("d"))
        self._open_rows: dict[str, tuple[ActivityRow, float]] = {}  # by id, each with when it was first found
        self._open_crossings: dict[str, tuple[CrossingRow, ...]] = {}  # by track
        self._seen: dict[float, float] = {}  # the end of each span, by its start

    def day_at(self, unix: float) -> Day:
        """Return the day that a Unix time is in."""
        return Day.at(unix, self._hours, self._zone)

    def take(self, changes: Changes, now: float = -math.inf) -> None:
        """Take what has been stored. `now` is the camera's time."""
        self._seen |= dict(changes.seen)
        for key, row in changes.activities.items():
            _, since = self._open_rows.pop(key, (None, now))
            if row and not row.staff and row.state == "final":
                self._final["", row.activity].append(row.time)
            elif row and not row.staff:
                self._open_rows[key] = row, since
        for key, track in changes.tracks.items():
            self._open_crossings.pop(key, None)
            if track and track.final:
                self.add_crossings(track.crossings)
            elif track and track.crossings:
                self._open_crossings[key] = track.crossings

    def add_crossings(self, crossings: Sequence[CrossingRow]) -> None:
        """Take crossings of counting lines that will not change."""
        for line, direction, time in crossings:
            self._final[line, direction].append(time)

    def numbers(self, epoch: float, now: float, head_count: HeadCount | None) -> CameraNumbers:
        """Return the numbers at the camera's time `now`, which counts from the Unix time `epoch`."""
        if self._day is None or epoch + now >= self._day.end:
            self._day = self.day_at(epoch + now)
            self._forget_before(self._day.start - epoch)
        day, open_times = self._day, defaultdict[_Counted, list[float]](list)
        for counted, time in self._settled(now):
            open_times[counted].append(time)

        def today(*counted: str) -> Floats:
            key = (counted[0], counted[1])
            times = np.append(self._final[key], open_times[key]) + epoch
            return times[times >= day.start]

        readings = {}
        for key in self._keys:
            if key.activity:
                readings[key] = Reading(len(today("", key.activity)), day.label)
            elif key.zone and key.number.startswith("crossings"):
                readings[key] = Reading(len(today(key.zone, key.number.split("_")[1])), day.label)
            else:
                readings[key] = Reading(_present(key, head_count) if head_count else None)
        seen = intervals.as_intervals(self._seen.items()) + epoch
        return CameraNumbers(epoch + now, day, readings, today("", "entering"), today("", "exiting"), seen)

    def _settled(self, now: float) -> Iterator[tuple[_Counted, float]]:
        """Yield what counts though it may yet change. A crossing does so sooner than it is published."""
        for row, since in self._open_rows.values():
            is_settled = now - row.time >= LIVE.count_after_s and now - since >= LIVE.stable_s
            if row.state != "pending" or (row.activity in CROSSINGS and is_settled):
                yield ("", row.activity), row.time
        for crossings in self._open_crossings.values():
            yield from (((line, way), time) for line, way, time in crossings if now - time >= LIVE.count_after_s)

    def _forget_before(self, start: float) -> None:
        for counted, times in self._final.items():
            self._final[counted] = array("d", (time for time in times if time >= start))
        self._seen = {began: ended for began, ended in self._seen.items() if ended >= start}


def _present(key: NumberKey, head_count: HeadCount) -> int:
    if key.zone is None:
        return head_count.in_view
    stays = head_count.stays.get(key.zone, ())
    return round(max(stays, default=0)) if key.number == "queue_wait_seconds" else len(stays)
