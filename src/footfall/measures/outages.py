"""Finds when a tracker was down. Its file has rows only while someone is in view, so a silence may be just quiet."""

import math
from dataclasses import replace

import numpy as np

from footfall.measures.bins import DAY, WEEK
from footfall.measures.clocks import local_seconds
from footfall.measures.parameters import MEASURES
from footfall.types import Bools, Floats, Footage, Span, merge_spans

MINUTES = np.arange(0, WEEK + 1, 60.0)  # the edges of a week's minutes


class OpenTime:
    """A time axis that stands still while the place is usually empty, learnt from the local times of its arrivals.

    It is usually empty at the times of day, or of the week, that fall in a long gap on most of the recorded days.
    """

    def __init__(self, arrivals: Floats) -> None:
        gaps, lengths = np.column_stack([arrivals[:-1], arrivals[1:]]), np.diff(arrivals)
        is_open = np.ones(len(MINUTES) - 1, bool)
        for period in (DAY, WEEK):
            empty = _times_covered(gaps[lengths > MEASURES.long_gap * np.median(lengths)], period)
            is_open &= (empty < 2) | (2 * empty <= _times_covered(arrivals[None, [0, -1]], period))
        # The open seconds of the week up to each of MINUTES. A few people in months show no usual hours.
        self._open_s = np.append(0, np.cumsum(60.0 * is_open)) if is_open.any() else MINUTES

    def at(self, time: Floats) -> Floats:
        """Return the open seconds that have gone by at each local time."""
        weeks, within = np.divmod(time, WEEK)
        return weeks * self._open_s[-1] + np.interp(within, MINUTES, self._open_s)

    def seconds_until(self, time: float, open_s: float) -> float:
        """Return the seconds from `time` until `open_s` of open time has gone by. Both are negative for the past."""
        weeks, within = divmod(float(self.at(np.array(time))) + open_s, self._open_s[-1])
        return weeks * WEEK + float(np.interp(within, self._open_s, MINUTES)) - time


def _times_covered(spans: Floats, period: float) -> Floats:
    """Return, for each minute of the week, how often the (n, 2) spans cover that moment of the period."""
    (first, start), (last, end) = np.divmod(spans[:, 0], period), np.divmod(spans[:, 1], period)
    begun, ended = (np.searchsorted(np.sort(edges), (MINUTES[:-1] + 30) % period) for edges in (start, end))
    return (last - first).sum() + begun - ended


def with_outages(footage: Footage, starts: Floats, row_seconds: Floats, empty_seconds: Floats) -> Footage:
    """Return the footage with implausible silences as `missing`, and the plausible ones beside it as `quiet`.

    Args:
        starts: When each person was first seen.
        row_seconds: In order, the whole seconds that have a row of any kind.
        empty_seconds: Likewise for the rows that say that nobody was in view.
    """
    silences = np.column_stack([row_seconds[:-1] + 1, row_seconds[1:]])
    silences = silences[np.diff(silences)[:, 0] >= MEASURES.min_outage_s]
    frames = MEASURES.min_skipped_frames
    if len(empty_seconds) >= max(len(starts), frames) and np.ptp(empty_seconds) > np.ptp(row_seconds) / 2:
        skipped = np.diff(silences)[:, 0] > frames * np.median(np.diff(empty_seconds))
        return replace(footage, missing=tuple(map(tuple, silences[skipped].tolist())))
    starts = np.sort(starts)
    arrivals = local_seconds(starts[np.diff(starts // MEASURES.same_arrival_s, prepend=-np.inf) > 0], footage)
    if len(arrivals) < MEASURES.min_arrivals or footage.end - footage.start < MEASURES.min_recording_s:
        return footage
    open_time = OpenTime(arrivals)
    came, silent = open_time.at(arrivals), open_time.at(local_seconds(silences.ravel(), footage)).reshape(-1, 2)
    open_s, whole_s = np.diff(silent)[:, 0], np.diff(silences)[:, 0]
    suspects = open_s >= np.where(whole_s - open_s > MEASURES.max_late_s, MEASURES.max_late_s, MEASURES.min_outage_s)
    limit = math.log(len(came) / max((footage.end - footage.start) / DAY, 1) / MEASURES.false_alarms_per_day)
    down = _implausible(silent, suspects, came, limit)
    missing: tuple[Span, ...] = tuple(map(tuple, silences[down].tolist()))

    def quiet_from(edge: float, direction: int) -> Span:
        """Return the span before (-1) or after (1) an edge of what was seen that may only have had no people."""
        local = float(local_seconds(np.array([edge]), footage)[0])
        place, count = int(np.searchsorted(arrivals, local + direction)), MEASURES.nearest_arrivals
        nearest = slice(place, place + count) if direction < 0 else slice(max(place - count, 0), place)
        waits = np.diff(came[nearest])[~after_outage[nearest][1:]]
        plausible = -math.log(MEASURES.false_alarms_per_day) * float(waits.mean()) if len(waits) else 0.0
        seconds = min(max(direction * open_time.seconds_until(local, direction * plausible), 0), DAY)
        return (edge - seconds, edge) if direction < 0 else (edge, edge + seconds)

    after_outage = np.isin(np.arange(len(came)), np.searchsorted(came, silent[down].mean(axis=1)))
    quiet = [quiet_from(edge, -1) for edge in (footage.start, *(end for _, end in missing))]
    quiet += [quiet_from(edge, 1) for edge in (footage.end, *(start for start, _ in missing))]
    return replace(footage, missing=missing, quiet=tuple(merge_spans(quiet)))


def _implausible(silences: Floats, suspects: Bools, arrivals: Floats, limit: float) -> Bools:
    """Return which of the suspects cost more than `limit` nats to explain by the traffic round them."""
    found = np.zeros(len(silences), bool)
    longest_first = np.argsort(-np.diff(silences)[:, 0], kind="stable")
    for number in longest_first[suspects[longest_first]].tolist():
        start, end = silences[number].tolist()
        surprising = _surprise(start, end, arrivals) > limit
        if surprising and not _dwindled(start, end, arrivals) and not _is_rhythm(start, end, silences):
            found[number] = True
            # It is cut out of the time axis, or it would make a shorter one beside it look like quiet trade.
            arrivals, silences = (times - (times - start).clip(0, end - start) for times in (arrivals, silences))
    return found


def _surprise(start: float, end: float, arrivals: Floats) -> float:
    """Return the nats of so many empty cells in a row, by Laplace's rule from the cells before and after.

    Cells are counted and not people, so that a coach party or a train's load weighs no more than one walker.
    """
    length = end - start
    before, after = (min(max(room, 0), 2 * length) for room in (start - arrivals[0], arrivals[-1] - end))
    cell = max(min(length, before + after) / MEASURES.silence_cells, MEASURES.same_arrival_s)
    sides = (start - cell * np.arange(before // cell + 1)[::-1], end + cell * np.arange(after // cell + 1))
    occupied = np.concatenate([np.diff(np.searchsorted(arrivals, edges)) > 0 for edges in sides])
    if (busy := int(occupied.sum())) < MEASURES.min_occupied_cells:
        return 0.0
    empty, run = len(occupied) - busy, length / cell
    of_all = math.lgamma(len(occupied) + 2 + run) - math.lgamma(len(occupied) + 2)
    return math.lgamma(empty + 1) - math.lgamma(empty + 1 + run) + of_all


def _dwindled(start: float, end: float, arrivals: Floats) -> bool:
    """Return whether the traffic had all but stopped anyway on one side, as it does at night."""
    third = (end - start) / 3
    sides = [(a, b) for a, b in ((start - third, start), (end, end + third)) if arrivals[0] <= a and b <= arrivals[-1]]
    return any(np.diff(np.searchsorted(arrivals, side))[0] < 2 for side in sides)


def _is_rhythm(start: float, end: float, silences: Floats) -> bool:
    """Return whether silences of about this length keep recurring."""
    length = end - start
    first, stop = np.searchsorted(silences[:, 0], (start - 10 * length, end + 10 * length))
    alike = silences[first:stop][np.diff(silences[first:stop])[:, 0] > length / 2]
    recurring = len(alike) > 3 and np.diff(alike).sum() > MEASURES.min_rhythm_share * np.ptp(alike)
    return bool(length < MEASURES.max_rhythm_s and recurring)
