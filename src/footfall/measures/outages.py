"""When a tracker was running. Its file has rows only while someone is in view, so a silence may be either."""

import math
from dataclasses import replace

import numpy as np

from footfall.measures.clocks import face_seconds
from footfall.measures.routine import learn_routine
from footfall.types import DAY_S, Bools, Floats, Footage, Span, merge_spans

MIN_OUTAGE_S = 120.0
MIN_LATE_S = 1800.0  # a shop may open this late, or shut this early, without its night being an outage
TOGETHER_S = 10.0  # people who come this close in time are one arrival
CELLS, MIN_OCCUPIED = 24, 8  # a silence is cut into cells, and compared with cells of that length round it
FALSE_ALARMS = 0.001  # a day, where people come at random
RHYTHM_S, RHYTHM_SHARE = 3600.0, 0.3  # trains and lessons leave gaps up to this long, over this much of the time
NEAREST = 20  # arrivals that show the traffic beside a silence
MIN_ARRIVALS, MIN_SPAN_S = 4, 600.0  # with less, nothing is known of the traffic
MIN_SKIPPED = 10  # of the empty frames that a log lists


def with_outages(footage: Footage, starts: Floats, row_seconds: Floats, empty_seconds: Floats) -> Footage:
    """The footage with implausible silences as `missing`, and the plausible ones beside it as `quiet`.

    Args:
        starts: When each person was first seen.
        row_seconds: In order, the whole seconds that have a row of any kind.
        empty_seconds: Likewise for the rows that say that nobody was in view.
    """
    silences = np.column_stack([row_seconds[:-1] + 1, row_seconds[1:]])
    silences = silences[np.diff(silences)[:, 0] >= MIN_OUTAGE_S]
    if len(empty_seconds) >= max(len(starts), MIN_SKIPPED) and np.ptp(empty_seconds) > np.ptp(row_seconds) / 2:
        skipped = np.diff(silences)[:, 0] > MIN_SKIPPED * np.median(np.diff(empty_seconds))
        return replace(footage, missing=tuple(map(tuple, silences[skipped].tolist())))
    starts = np.sort(starts)
    arrivals = face_seconds(starts[np.diff(starts // TOGETHER_S, prepend=-np.inf) > 0], footage)
    if len(arrivals) < MIN_ARRIVALS or footage.end - footage.start < MIN_SPAN_S:
        return footage
    routine = learn_routine(arrivals)
    came, silent = (
        routine.open_time(arrivals),
        routine.open_time(face_seconds(silences.ravel(), footage)).reshape(-1, 2),
    )
    open_s, whole_s = np.diff(silent)[:, 0], np.diff(silences)[:, 0]
    suspects = open_s >= np.where(whole_s - open_s > MIN_LATE_S, MIN_LATE_S, MIN_OUTAGE_S)
    limit = math.log(len(came) / max((footage.end - footage.start) / DAY_S, 1) / FALSE_ALARMS)
    down = _implausible(silent, suspects, came, limit)
    missing: tuple[Span, ...] = tuple(map(tuple, silences[down].tolist()))

    def quiet_from(edge: float, direction: int) -> Span:
        """As long as the traffic on the other side of an edge of what was seen makes plausible."""
        face = float(face_seconds(np.array([edge]), footage)[0])
        place = int(np.searchsorted(arrivals, face + direction))
        nearest = slice(place, place + NEAREST) if direction < 0 else slice(max(place - NEAREST, 0), place)
        waits = np.diff(came[nearest])[~after_outage[nearest][1:]]
        plausible = -math.log(FALSE_ALARMS) * float(waits.mean()) if len(waits) else 0.0
        seconds = min(max(direction * routine.reach(face, direction * plausible), 0), DAY_S)
        return (edge - seconds, edge) if direction < 0 else (edge, edge + seconds)

    after_outage = np.isin(np.arange(len(came)), np.searchsorted(came, silent[down].mean(axis=1)))
    quiet = [quiet_from(edge, -1) for edge in (footage.start, *(end for _, end in missing))]
    quiet += [quiet_from(edge, 1) for edge in (footage.end, *(start for start, _ in missing))]
    return replace(footage, missing=missing, quiet=tuple(merge_spans(quiet)))


def _implausible(silences: Floats, suspects: Bools, arrivals: Floats, limit: float) -> Bools:
    """Which of the suspects cost more than `limit` nats to explain by the traffic round them."""
    found = np.zeros(len(silences), bool)
    longest_first = np.argsort(-np.diff(silences)[:, 0], kind="stable")
    for number in longest_first[suspects[longest_first]].tolist():
        start, end = silences[number].tolist()
        if _surprise(start, end, arrivals) <= limit or _dwindled(start, end, arrivals):
            continue
        if not _is_rhythm(start, end, silences):
            found[number] = True
            # It is cut out of the time axis, or it would make a shorter one beside it look like quiet trade.
            arrivals, silences = (times - (times - start).clip(0, end - start) for times in (arrivals, silences))
    return found


def _surprise(start: float, end: float, arrivals: Floats) -> float:
    """Nats for so many empty cells in a row, by Laplace's rule from the cells before and after.

    Cells are counted and not people, so that a coach party or a train's load weighs no more than one walker.
    """
    length = end - start
    before, after = (min(max(room, 0), 2 * length) for room in (start - arrivals[0], arrivals[-1] - end))
    cell = max(min(length, before + after) / CELLS, TOGETHER_S)
    sides = (start - cell * np.arange(before // cell + 1)[::-1], end + cell * np.arange(after // cell + 1))
    occupied = np.concatenate([np.diff(np.searchsorted(arrivals, edges)) > 0 for edges in sides])
    if (busy := int(occupied.sum())) < MIN_OCCUPIED:
        return 0.0
    empty, run = len(occupied) - busy, length / cell
    return (math.lgamma(empty + 1) - math.lgamma(empty + 1 + run)) + (
        math.lgamma(len(occupied) + 2 + run) - math.lgamma(len(occupied) + 2)
    )


def _dwindled(start: float, end: float, arrivals: Floats) -> bool:
    """Whether the traffic had all but stopped anyway on one side, as it does at night."""
    third = (end - start) / 3
    sides = [(a, b) for a, b in ((start - third, start), (end, end + third)) if arrivals[0] <= a and b <= arrivals[-1]]
    return any(np.diff(np.searchsorted(arrivals, side))[0] < 2 for side in sides)


def _is_rhythm(start: float, end: float, silences: Floats) -> bool:
    """Whether silences of about this length keep recurring."""
    length = end - start
    first, stop = np.searchsorted(silences[:, 0], (start - 10 * length, end + 10 * length))
    alike = silences[first:stop][np.diff(silences[first:stop])[:, 0] > length / 2]
    return bool(length < RHYTHM_S and len(alike) > 3 and np.diff(alike).sum() > RHYTHM_SHARE * np.ptp(alike))
