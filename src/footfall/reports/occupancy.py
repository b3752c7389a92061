"""How many people are in view, and how many are in the shop, as time goes on."""

from dataclasses import dataclass, replace

import numpy as np

from footfall.reports import spans, wording
from footfall.reports.charts import Lines, chart_lines, spread_ticks
from footfall.reports.crowd import Crowd
from footfall.reports.hours import moment
from footfall.reports.logbook import Logbook
from footfall.types import Floats, Ints

COLUMNS = 240
BRIEF_GAP_S = 60.0  # of missing footage, across which the count of those inside is carried


@dataclass(frozen=True)
class Occupancy:
    lines: Lines  # in view, then inside where there is an entrance
    peaks: list[tuple[int, str]]  # how many, and when


def at_once(arrivals: Floats, departures: Floats) -> tuple[Floats, Ints]:
    """Each moment of change, and how many there are after it."""
    times, which = np.unique(np.append(arrivals, departures), return_inverse=True)
    changes = np.repeat([1, -1], [len(arrivals), len(departures)])
    return times, np.bincount(which, changes, len(times)).cumsum().astype(np.int64)


def chart_occupancy(crowd: Crowd, log: Logbook) -> Occupancy | None:
    """The hours that the shop is shut take no room."""
    due = spans.common(log.due, np.array([[log.start, log.end]]))
    if not log.seconds_seen or not len(crowd.people):
        return None
    so_far = np.append(0, np.diff(due).cumsum())
    along = np.linspace(0, so_far[-1], COLUMNS + 1)
    piece = np.minimum(np.searchsorted(so_far, along, "right"), len(due)) - 1
    edges = due[piece, 0] + along - so_far[piece]
    unseen = spans.seconds_between(log.seen, edges[:-1], edges[1:]) <= 0

    first, last = crowd.visits(crowd.seconds > 0)
    steps = [at_once(crowd.time[first], crowd.time[last] + 1e-3)]
    if crowd.scene.of_kind("entrance"):
        steps.append(_inside(log))
    series = [np.where(unseen, np.nan, _highest(times, levels, edges)) for times, levels in steps]
    peaks = [
        (int(levels.max()), _when(log, times[levels.argmax()])) if len(times) else (0, "") for times, levels in steps
    ]
    runs = np.flatnonzero(np.diff(unseen, prepend=False, append=False)).reshape(-1, 2) * 100 / COLUMNS
    lines = chart_lines(series, spread_ticks([_when(log, edge) for edge in edges[:-1].tolist()]), stepped=True)
    return Occupancy(replace(lines, gaps=[(round(a, 2), round(b - a, 2)) for a, b in runs.tolist()]), peaks)


def _inside(log: Logbook) -> tuple[Floats, Ints]:
    """Entries less exits, never below nobody, and counted afresh each day and after a break in the footage."""
    if log.zone:
        resumed = log.seen[np.append(True, log.seen[1:, 0] - log.seen[:-1, 1] > BRIEF_GAP_S), 0]
        fresh = np.union1d(resumed, [moment(day, 0, log.zone) for day in log.days])
    else:
        fresh = np.array([one.start + log.shifts[one.name] for one in log.footage])
    times, balance = at_once(np.append(log.activities["entering"], fresh), np.append(log.activities["exiting"], fresh))
    before = np.append(0, balance)
    cuts = np.searchsorted(times, fresh)
    runs = [run - before[cut] for cut, run in zip([0, *cuts], np.split(balance, cuts), strict=True)]
    return times, np.concatenate([run - np.minimum.accumulate(np.minimum(run, 0)) for run in runs])


def _highest(times: Floats, levels: Ints, edges: Floats) -> Floats:
    highest = np.append(0, levels)[np.searchsorted(times, edges[:-1], "right")].astype(float)
    np.maximum.at(highest, np.searchsorted(edges[1:-1], times, "right"), levels)
    return highest


def _when(log: Logbook, time: float) -> str:
    if not log.zone:
        return wording.clock(time)
    face = log.face(time)
    if len(log.days) > 1:
        return f"{wording.day(face)}, {face:%H:%M}"
    return f"{face:%H:%M:%S}" if log.end - log.start < 600 else f"{face:%H:%M}"
