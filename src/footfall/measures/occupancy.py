"""How many people are in view, and how many are inside, as time goes on."""

import numpy as np
import polars as pl

from footfall.measures.hours import unix_time
from footfall.measures.observations import Observations
from footfall.measures.timeline import Timeline
from footfall.types import CROSSINGS, Floats, Ints

BRIEF_GAP_S = 60.0  # of missing footage, across which the count of those inside is carried


def people_present(arrivals: Floats, departures: Floats) -> tuple[Floats, Ints]:
    """Return each moment at which someone arrives or departs, and how many are present after it."""
    times, which = np.unique(np.append(arrivals, departures), return_inverse=True)
    changes = np.repeat([1, -1], [len(arrivals), len(departures)])
    return times, np.bincount(which, changes, len(times)).cumsum().astype(np.int64)


def occupancy_table(observations: Observations, timeline: Timeline) -> pl.DataFrame:
    """Return the `people` at each change "in view" and, given an entrance, "inside". `time` is the first source's.

    A door of a site has no "inside", as that takes all the site's doors.
    """
    first, last = observations.visits(observations.seconds > 0)
    places = {"in view": people_present(observations.time[first], observations.time[last] + 1e-3)}
    if observations.scene.of_kind("entrance") and timeline.seconds_seen and not timeline.longest.site:
        places["inside"] = _inside(timeline)
    return pl.concat(
        pl.DataFrame({"time": times - timeline.origin, "people": people}).with_columns(place=pl.lit(place))
        for place, (times, people) in places.items()
    )


def highest_levels(times: Floats, levels: Ints | Floats, edges: Floats) -> Floats:
    """Return the highest between each two edges of a level that starts at 0 and changes at `times`."""
    highest = np.append(0, levels)[np.searchsorted(times, edges[:-1], "right")].astype(float)
    within = (times >= edges[0]) & (times <= edges[-1]) & (len(edges) > 1)
    with np.errstate(invalid="ignore"):  # NaN is a level that is not known
        np.maximum.at(highest, np.searchsorted(edges[1:-1], times[within], "right"), levels[within])
    return highest


def _inside(timeline: Timeline) -> tuple[Floats, Ints]:
    """Return entries less exits, never below 0, counted afresh each day and after a break in the footage."""
    if timeline.zone:
        resumed = timeline.seen[np.append(True, timeline.seen[1:, 0] - timeline.seen[:-1, 1] > BRIEF_GAP_S), 0]
        fresh = np.union1d(resumed, [unix_time(day, 0, timeline.zone) for day in timeline.days])
    else:
        fresh = np.array([one.start + timeline.shifts[one.name] for one in timeline.footage])
    entries, exits = (np.append(timeline.activities[name], fresh) for name in CROSSINGS)
    times, balance = people_present(entries, exits)
    before = np.append(0, balance)
    cuts = np.searchsorted(times, fresh)
    runs = [run - before[cut] for cut, run in zip([0, *cuts], np.split(balance, cuts), strict=True)]
    return times, np.concatenate([run - np.minimum.accumulate(np.minimum(run, 0)) for run in runs])


def mean_levels(times: Floats, levels: Ints, edges: Floats) -> Floats:
    """Return the mean between each two edges of a level that starts at 0 and changes at `times`."""
    if not len(times):
        return np.zeros(len(edges) - 1)
    so_far = np.append(0, np.cumsum(levels[:-1] * np.diff(times)))
    return np.diff(np.interp(edges, times, so_far)) / np.maximum(np.diff(edges), 1e-9)
