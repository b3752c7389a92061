"""A site's entries and exits over all its doors, and how many people are inside."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.bins import DAY, clock_bins
from footfall.measures.clocks import with_source_columns
from footfall.measures.counts import bin_edges
from footfall.measures.doors import SiteDay, hull, site_days, zone_of
from footfall.measures.hours import Hours, hours_of, unix_time
from footfall.measures.occupancy import highest_levels, people_present
from footfall.measures.parameters import MEASURES
from footfall.measures.sales_conversion import MIN_TRADING_S, Trade
from footfall.measures.timeline import Timeline, build_timeline
from footfall.project import Site
from footfall.result import SITE_COLUMNS, Result
from footfall.types import Floats

Levels = tuple[Floats, Floats]  # each moment at which the number of people inside changes, and that number


@dataclass(frozen=True)
class SiteMeasures:
    """The measures of one site. Each day's rows depend on that day's footage alone."""

    site: Site
    doors: Sequence[Timeline]  # with no opening hours applied, as people leave after closing
    hours: Hours | None
    bin_s: float

    @cached_property
    def days(self) -> list[SiteDay]:
        return site_days(self.doors, self.site.doors, self.hours)

    @cached_property
    def trade(self) -> Trade:
        """The time and the people that the site's sales are set against."""
        # With no hours, whatever was seen is trade too.
        expected = [
            intervals.as_intervals(map(tuple, [*day.trading, *day.seen])) if day.opening is None else day.opening
            for day in self.days
        ]
        seen = [intervals.intersection(day.seen, due) for day, due in zip(self.days, expected, strict=True)]
        dates, spans = [day.date for day in self.days if day.date], np.vstack([day.span for day in self.days])
        entered = np.concatenate([day.visitors for day in self.days])
        zone, source = zone_of(self.doors), min(self.doors, key=lambda door: bool(door.zone)).footage[0].name
        return Trade(source, zone, bool(self.hours), dates, spans, np.vstack(expected), np.vstack(seen), entered)

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The site's rows of `site_counts` and `site_days`, by those names, with no sales yet."""
        zone, first = zone_of(self.doors), self.doors[0].footage[0]
        rows, bins = [], list[dict[str, Floats]]()
        for day in self.days:
            row, levels = _count_day(day)
            rows.append({"date": day.date and day.date.isoformat(), **row})
            if day.date and zone:
                edges, midnight = _edges(day, day.date, zone, self.bin_s), unix_time(day.date, 0, zone)
            else:
                whole = replace(first, start=day.span[0, 0], end=round(day.span[0, 1], 3), clock=None)
                edges, midnight = bin_edges(whole, self.bin_s), 0.0
            of_day = {"day": np.full(len(edges) - 1, len(bins)), "midnight": np.full(len(edges) - 1, midnight)}
            bins.append(_count_bins(day, levels, edges) | of_day)
        counts = pl.DataFrame({name: np.concatenate([own[name] for own in bins]) for name in bins[0]}, nan_to_null=True)
        days = pl.DataFrame(rows, SITE_COLUMNS["site_days"])
        counts = counts.with_columns(days["date"].gather(counts["day"]))
        unix = replace(first, clock=datetime.fromtimestamp(0, UTC).astimezone(zone) if zone else None)
        dated = with_source_columns(counts, unix, SITE_COLUMNS["site_counts"])
        return {
            "site_counts": dated.with_columns((pl.col("start", "end") - counts["midnight"]).round(3)),
            "site_days": with_source_columns(days, unix, SITE_COLUMNS["site_days"]),
        }


def measure_sites(result: Result) -> list[SiteMeasures]:
    """Return the measures of each site that has a door. A result's only door with no site is a site with no name."""
    activities, doors = result.activities.partition_by("camera", as_dict=True), defaultdict(list)
    by_name = {footage.name: footage for footage in result.footage}
    for camera in result.cameras:
        if camera.scene.of_kind("entrance") and camera.sources:
            own = replace(result, activities=activities.get((camera.name,), result.activities.clear()))
            doors[camera.site].append(build_timeline(own, [by_name[source] for source in camera.sources]))
    if len(doors.get(None, ())) > 1:
        del doors[None]
    project = result.project
    return [SiteMeasures(project.site(name), own, hours_of(project, name), result.bin_s) for name, own in doors.items()]


def _edges(day: SiteDay, named: date, zone: tzinfo, bin_s: float) -> Floats:
    """Return the edges of the clock's bins that a day's footage and opening hours span. None is longer than the day."""
    starts = clock_bins([named, named + timedelta(1)], min(bin_s, DAY), zone)[0]
    edges = np.union1d(starts[intervals.contains(day.span, starts)], day.span)
    covered = hull(np.append(day.recorded, day.trading))
    if not len(covered):
        return edges[:1]
    return edges[np.searchsorted(edges, covered[0, 0], "right") - 1 : np.searchsorted(edges, covered[0, 1]) + 1]


def _count_bins(day: SiteDay, levels: Levels, edges: Floats) -> dict[str, Floats]:
    """Return a day's columns of `site_counts`. A figure is NaN while a door is down."""
    bins, unseen = (edges[:-1], edges[1:]), intervals.complement(day.seen)
    spans = (day.seen, day.recorded, intervals.intersection(day.recorded, unseen))
    seen, recorded, down = (intervals.seconds_between(own, *bins) for own in spans)
    known = (seen > 0) & (down <= _allowed_down(recorded))
    figures = {
        name: np.bincount(np.searchsorted(edges[1:-1], times, "right"), minlength=len(seen))
        for name, times in (("entering", day.entries), ("exiting", day.exits))
    }
    masked = {name: np.where(known, own, np.nan) for name, own in figures.items()}
    masked["max_occupancy"] = np.where(known, highest_levels(*levels, edges), np.nan)
    return {"start": bins[0], "end": bins[1], "seconds_seen": seen, **masked}


def _allowed_down(seconds: Floats | float) -> Floats:
    """Return for how long a door may be down in periods of these lengths, which still have figures."""
    return np.maximum(MEASURES.max_down_share * seconds, MEASURES.max_down_s)


def _count_day(day: SiteDay) -> tuple[dict[str, Any], Levels]:
    """Return a day's row, and the people inside, who are NaN from when a door has been down."""
    entries, exits = day.entries, day.exits
    times, balance = people_present(entries, exits)
    levels = (balance - np.minimum.accumulate(np.minimum(balance, 0))).astype(float)
    gaps = intervals.intersection(day.trading, intervals.complement(day.seen))
    too_long = np.diff(gaps)[:, 0].cumsum() > _allowed_down(intervals.total(day.trading))
    row: dict[str, Any] = {
        "seconds_seen": round(intervals.total(day.seen), 3),
        "seconds_down": round(intervals.total(gaps), 3),
    }
    if too_long.any() or not len(day.seen):
        lost = gaps[too_long.argmax(), 0] if len(gaps) else day.span[0, 0]
        return row, (np.append(times[times < lost], lost), np.append(levels[times < lost], np.nan))
    if closes := _closes(day) and len(times) > 0:
        # Nobody is inside at closing, so the day's missed exits or entries are spread over its exits.
        came, went = (np.searchsorted(own, times, "right") for own in (entries, exits))
        levels = np.maximum(came - went * len(entries) / max(len(exits), 1), 0)
        times, levels = np.append(times, day.trading.max(initial=times[-1])), np.append(levels, 0)
    row |= {"visitors": len(day.visitors), "entering": len(entries), "exiting": len(exits)}
    row |= {"imbalance": len(entries) - len(exits), "max_occupancy": round(levels.max(initial=0))}
    if len(entries) and len(exits) and (closes or balance[-1] == balance.min() == 0):  # Little's law
        row["mean_visit_s"] = round(float(levels[:-1] @ np.diff(times)) / len(entries), 1)
    return row, (times, levels.round())


def _closes(day: SiteDay) -> bool:
    """Return whether the site is known to be empty by the end of a day's footage."""
    if day.opening is None:
        return bool(day.date) and intervals.total(day.trading) >= MIN_TRADING_S
    return day.span[0, 1] not in day.opening
