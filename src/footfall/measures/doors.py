"""What all of a site's doors saw, one business day at a time."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta, tzinfo
from functools import reduce
from typing import NamedTuple

import numpy as np

from footfall.measures import intervals
from footfall.measures.bins import QUARTER
from footfall.measures.hours import Hours, business_day, business_span
from footfall.measures.parameters import MEASURES
from footfall.measures.timeline import Timeline
from footfall.project import Project
from footfall.types import Floats, Footage, Span

InService = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class SiteDay:
    """One business day at all of a site's doors. Times are sorted Unix times, and spans are (n, 2) intervals of them.

    With no clock there is one day, with no date, in seconds from the start of each door's footage.
    """

    date: date | None
    span: Floats
    opening: Floats | None  # None where the site has no hours
    trading: Floats  # the opening hours, or else from the first crossing to the last
    recorded: Floats  # what any door's recordings span
    seen: Floats  # when every door was seen
    entries: Floats
    exits: Floats
    visitors: Floats  # each person's first entry, within the opening hours


class _Cover(NamedTuple):
    """The spans of one door's footage on one day."""

    recorded: list[Span]
    read: list[Span]
    quiet: list[Span]  # beside a track file, where there may only have been nobody


def with_doors(project: Project) -> Project:
    """Return the project with each camera that has an entrance among the `doors` of its site."""
    sites = {site.name: site for site in project.sites}
    for camera in project.cameras:
        if camera.site and camera.scene.of_kind("entrance"):
            site = sites.get(camera.site) or project.site(camera.site)
            sites[site.name] = replace(site, doors={camera.name: (None, None), **site.doors})
    return replace(project, sites=tuple(sites.values()))


def zone_of(doors: Sequence[Timeline]) -> tzinfo | None:
    """Return a site's time zone, or None unless all its doors have clocks."""
    return doors[0].zone if all(door.zone for door in doors) else None


def site_days(doors: Sequence[Timeline], in_service: InService, hours: Hours | None) -> list[SiteDay]:
    """Return each day on which a door has footage, from the doors' timelines with no opening hours applied."""
    zone = zone_of(doors)
    origins = [0.0 if zone else door.origin for door in doors]
    covers = defaultdict[date | None, dict[str, _Cover]](dict)
    for door, origin in zip(doors, origins, strict=True):
        for footage in door.footage:
            whole = _cover(footage, door.shifts[footage.name] - origin)
            for day in business_days(footage, hours) if zone else [None]:
                for spans, more in zip(covers[day].setdefault(footage.camera, _Cover([], [], [])), whole, strict=True):
                    spans += more
    times = [(one.activities["entering"], one.activities["exiting"], one.stages["entered"]) for one in doors]
    events = [
        np.sort(np.concatenate(list(map(np.subtract, own, origins, strict=True)))) for own in zip(*times, strict=True)
    ]
    names = {door.footage[0].camera: (None, None) for door in doors}
    in_service = {**names, **in_service} if zone else dict.fromkeys((*names, *in_service), (None, None))
    return [_site_day(day, covers[day], in_service, events, hours, zone) for day in sorted(covers, key=str)]


def _cover(footage: Footage, shift: float) -> _Cover:
    quiet = [(start, end) for start, end in footage.quiet if end <= footage.start or start >= footage.end]
    if not footage.parts:  # a track file begins with its first person, and ends with its last
        quiet += [
            (footage.start - MEASURES.min_outage_s, footage.start),
            (footage.end, footage.end + MEASURES.min_outage_s),
        ]
    spans = ([(footage.start, footage.end)], intervals.seen_in(footage).tolist(), quiet)
    return _Cover(*([(start + shift, end + shift) for start, end in own] for own in spans))


def business_days(footage: Footage, hours: Hours | None) -> Sequence[date | None]:
    """Return the days that a source's footage counts on. With no clock, that is one day with no date."""
    if not footage.clock:
        return [None]
    ends = footage.start, max(footage.end - 1e-3, footage.start)
    first, last = (business_day(footage.clock_at(seconds), hours) for seconds in ends)
    return [first + timedelta(step) for step in range((last - first).days + 1)]


def _site_day(
    day: date | None,
    covers: Mapping[str, _Cover],
    in_service: InService,
    events: Sequence[Floats],
    hours: Hours | None,
    zone: tzinfo | None,
) -> SiteDay:
    recorded, opening = intervals.as_intervals(span for one in covers.values() for span in one.recorded), None
    if day and zone:
        span = np.array([business_span(day, day, hours, zone)])
        opening = intervals.intersection(hours.on([day, day + timedelta(1)], zone), span) if hours else None
    else:
        spans = [span for one in covers.values() for span in one.recorded]
        span = np.array([[np.min(spans), np.max(spans) + 1e-6]])
    recorded = intervals.intersection(recorded, span)
    entries, exits, visitors = (times[slice(*np.searchsorted(times, span[0]))] for times in events)
    trading = opening if opening is not None and len(opening) else hull(np.append(entries, exits))
    if opening is not None:
        visitors = visitors[intervals.contains(opening, visitors)]
    quarters = hull(np.append(np.floor(recorded / QUARTER), np.ceil(recorded / QUARTER)) * QUARTER)
    seen = [span]
    for name, (since, until) in in_service.items():
        cover = covers.get(name, _Cover([], [], []))
        # A door is not down before it is fitted, or after it is removed.
        absent = [(-math.inf, since or -math.inf), (until or math.inf, math.inf)]
        if not zone and cover.recorded:  # with no clock, nothing says that a shorter recording lacks anything
            absent = [(-math.inf, float(np.min(cover.recorded))), (float(np.max(cover.recorded)), math.inf)]
        read, quiet = intervals.as_intervals([*cover.read, *absent]), intervals.as_intervals(cover.quiet)
        seen.append(_with_quiet(read, quiet, (trading, hull(recorded), quarters)))
    return SiteDay(
        day, span, opening, trading, recorded, reduce(intervals.intersection, seen), entries, exits, visitors
    )


def _with_quiet(read: Floats, quiet: Floats, periods: Sequence[Floats]) -> Floats:
    """Add each gap in one of the periods that may be quiet from end to end. A longer one is an outage throughout."""
    gaps = np.vstack([intervals.intersection(period, intervals.complement(read)) for period in periods])
    all_quiet = intervals.seconds_between(quiet, *gaps.T) > np.diff(gaps)[:, 0] - 0.01
    return intervals.as_intervals((start, end) for start, end in np.vstack([read, gaps[all_quiet]]).tolist())


def hull(times: Floats) -> Floats:
    """Return the interval from the first of the times to the last, or none."""
    return intervals.as_intervals([(float(times.min()), float(times.max()))] if times.size else [])
