"""A site's entries and exits over all its doors, and how many people are inside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.clocks import with_source_columns
from footfall.measures.counts import bin_edges
from footfall.measures.hours import DAY_MINUTES, Hours, unix_time
from footfall.measures.occupancy import highest_levels, people_present
from footfall.measures.parameters import MEASURES
from footfall.measures.timeline import Timeline
from footfall.project import Site
from footfall.result import SITE_COLUMNS
from footfall.types import Floats, Footage, Span


@dataclass(frozen=True)
class Doors:
    """All of a site's doors on one axis of time, in the seconds of `footage`, which spans them."""

    footage: Footage
    entries: Floats
    exits: Floats
    recorded: Floats  # the intervals that any door's recordings span
    seen: Floats  # those in which every door was seen


def site_tables(
    site: Site, timelines: Sequence[Timeline], hours: Hours | None, bin_s: float
) -> dict[str, pl.DataFrame]:
    """Return a site's rows of `site_counts` and `site_days`, from the whole timelines of the cameras at its doors."""
    doors = _join_doors(timelines, site.doors)
    edges = bin_edges(doors.footage, bin_s)
    bins = edges[:-1], edges[1:]
    seen, recorded = (intervals.seconds_between(own, *bins) for own in (doors.seen, doors.recorded))
    down = intervals.seconds_between(intervals.intersection(doors.recorded, intervals.complement(doors.seen)), *bins)
    known = (seen > 0) & (down <= MEASURES.max_down_share * recorded)
    days, highest = [], np.zeros(len(seen))
    for day, span, opening in _business_days(doors.footage, timelines, hours):
        row, (times, levels) = _count_day(doors, span, opening)
        days.append({"date": day and day.isoformat(), **row})
        highest = np.maximum(highest, highest_levels(times, levels, edges))  # NaN, where it is not known, wins
    open_ended = np.concatenate([[-np.inf], edges[1:-1], [np.inf]])
    counts = {
        name: np.where(known, intervals.count_between(times, open_ended[:-1], open_ended[1:]), np.nan)
        for name, times in (("entering", doors.entries), ("exiting", doors.exits))
    }
    columns = {"start": bins[0].round(3), "end": bins[1].round(3), "seconds_seen": seen, **counts}
    table = pl.DataFrame(columns | {"max_occupancy": np.where(known, highest, np.nan)}, nan_to_null=True)
    tables = {"site_counts": table, "site_days": pl.DataFrame(days, SITE_COLUMNS["site_days"])}
    return {name: with_source_columns(one, doors.footage, SITE_COLUMNS[name]) for name, one in tables.items()}


def _join_doors(timelines: Sequence[Timeline], in_service: Mapping[str, tuple[float | None, float | None]]) -> Doors:
    """Put the doors on the axis of the earliest. Unless all have clocks, they are taken to begin together."""
    first, clocked = min(timelines, key=lambda one: one.start), all(one.zone for one in timelines)
    entries, exits, recorded = [], [], []
    seen = {name: list[Span]() for name in (*in_service, *(door.footage[0].camera for door in timelines))}
    for name, (since, until) in in_service.items():  # a door is not down before it is fitted, or after it is removed
        seen[name] += [(-np.inf, since - first.origin)] if since else []
        seen[name] += [(until - first.origin, np.inf)] if until else []
    for door in timelines:
        origin, watched = (first if clocked else door).origin, seen[door.footage[0].camera]
        entries.append(door.activities["entering"] - origin)
        exits.append(door.activities["exiting"] - origin)
        for one in door.footage:
            shift = door.shifts[one.name] - origin
            recorded.append((one.start + shift, one.end + shift))
            # A track file begins with its first person. Time before that was seen, if it may only have been quiet.
            quiet = [(start, end) for start, end in one.quiet if end <= one.start or start >= one.end]
            watched += [(start + shift, end + shift) for start, end in (*intervals.seen_in(one).tolist(), *quiet)]
    start, end = float(np.min(recorded)), float(np.max(recorded))
    footage = replace(first.footage[0], start=start, end=end, clock=first.footage[0].clock if clocked else None)
    times = (np.sort(np.concatenate(own)) for own in (entries, exits))
    all_seen = reduce(intervals.intersection, map(intervals.as_intervals, seen.values()))
    return Doors(footage, next(times), next(times), intervals.as_intervals(recorded), all_seen)


def _business_days(
    footage: Footage, timelines: Sequence[Timeline], hours: Hours | None
) -> list[tuple[date | None, Floats, Floats | None]]:
    """Return each day with its span and its opening hours. A day ends at midnight, or in the night's closed hours."""
    if not footage.clock or not (zone := footage.clock.tzinfo):
        return [(None, np.array([[footage.start - 1, footage.end + 1]]), None)]
    openings = [times for weekday in hours.week for times in weekday] if hours else []
    overnight = max((closes for _, closes in openings), default=0) - DAY_MINUTES
    turn = (overnight + min(opens for opens, _ in openings)) / 2 if overnight > 0 else 0
    dates = {day for one in timelines for day in one.days}
    if footage.clock_at(footage.start).timestamp() < unix_time(min(dates), turn, zone):
        dates.add(min(dates) - timedelta(1))
    origin, days = footage.clock.timestamp(), list[tuple[date | None, Floats, Floats | None]]()
    for day in sorted(dates):
        span = np.array([[unix_time(day, turn + minutes, zone) - origin for minutes in (0, DAY_MINUTES)]])
        opening = intervals.intersection(hours.on([day, day + timedelta(1)], zone) - origin, span) if hours else None
        days.append((day, span, opening))
    return days


def _count_day(doors: Doors, span: Floats, opening: Floats | None) -> tuple[dict[str, Any], tuple[Floats, Floats]]:
    """Return a day's row, and each change in the number of people inside, which is NaN once a door has been down."""
    entries, exits = (times[intervals.contains(span, times)] for times in (doors.entries, doors.exits))
    times, balance = people_present(entries, exits)
    trading = np.array([[times[0], times[-1]]]) if len(times) else np.empty((0, 2))
    trading = opening if opening is not None and len(opening) else trading
    gaps = intervals.intersection(trading, intervals.complement(doors.seen))
    seconds_seen = intervals.total(intervals.intersection(span, doors.seen))
    is_whole = seconds_seen > 0 and intervals.total(gaps) <= MEASURES.max_down_share * intervals.total(trading)
    levels = (balance - np.minimum.accumulate(np.minimum(balance, 0))).astype(float)
    if is_whole and opening is not None and len(exits):
        # Nobody is inside at closing, so the day's missed exits or entries are spread over its exits.
        came, went = (np.searchsorted(own, times, "right") for own in (entries, exits))
        levels = np.maximum(came - went * len(entries) / len(exits), 0).round()
    row: dict[str, Any] = {"seconds_seen": round(seconds_seen, 3)}
    if is_whole:
        row |= {"entering": len(entries), "exiting": len(exits), "imbalance": len(entries) - len(exits)}
        row["max_occupancy"] = int(levels.max(initial=0))
        if len(entries) and len(exits):  # Little's law
            row["mean_visit_s"] = round(float(levels[:-1] @ np.diff(times)) / len(entries), 1)
    elif len(gaps):
        counted = times < (lost := gaps[np.diff(gaps).argmax(), 0])
        times, levels = np.append(times[counted], lost), np.append(levels[counted], np.nan)
    return row, (np.append(times, span[0, 1]), np.append(levels, 0))
