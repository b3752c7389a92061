"""Tell which people and activities of one analysis are those of the one before. Linking may have moved them all."""

import math
from collections.abc import Sequence

import numpy as np

from footfall.boxes import longer_sides
from footfall.pipeline.matching import EarlierRow, Row, match_rows
from footfall.storage.database_rows import ActivityRow
from footfall.tracking.assignment import assign_greedily
from footfall.tracking.tracklets import BOX, FEET, TIME
from footfall.types import Floats

NEAR = 0.7  # heights between two readings of one person's feet
SLACK_S = 2.0  # between two readings of one activity
PROBES = 12


def match_people(earlier: Sequence[Floats], named: Sequence[bool], later: Sequence[Floats]) -> dict[int, int]:
    """For each later track that has one, its earlier self. Where two have become one, a `named` one goes on."""
    unchanged = {_fingerprint(rows): place for place, rows in enumerate(earlier)}
    same = {new: unchanged.pop(mark) for new, rows in enumerate(later) if (mark := _fingerprint(rows)) in unchanged}
    left, options = set(range(len(earlier))) - set(same.values()), []
    for new in set(range(len(later))) - same.keys():
        for old in left:
            start, end = (
                max(earlier[old][0, TIME], later[new][0, TIME]),
                min(earlier[old][-1, TIME], later[new][-1, TIME]),
            )
            if end > start:
                apart = _apart(earlier[old], later[new], np.linspace(start, end, PROBES))
                if likeness := float(np.maximum(1 - apart / NEAR, 0).mean()):
                    options.append(
                        (-likeness * (end - start) * (100 if named[old] and likeness > 0.8 else 1), new, old)
                    )
    return same | assign_greedily(options)


def match_activities(
    earlier: Sequence[tuple[ActivityRow, Floats]], later: Sequence[tuple[ActivityRow, Floats]]
) -> dict[int, int]:
    """Return the earlier row that each later one continues. Each comes with its person's observations.

    An activity keeps its id when it turns out to be of someone else, who was at that place at that time.
    """
    was = {
        old: EarlierRow({row.track: 0}, row.activity, row.start, row.end, row.time)
        for old, (row, _) in enumerate(earlier)
    }
    rows = {new: Row(row.track, row.activity, row.start, row.end, row.time) for new, (row, _) in enumerate(later)}
    own = match_rows(was, rows, SLACK_S, math.inf)
    rows = {new: row for new, row in rows.items() if new not in own}
    others, moved = {row.person: later[new][1] for new, row in rows.items()}, {}
    for old in was.keys() - own.values():
        time, near = was[old].time, {}
        for key, track in others.items():
            present = track[0, TIME] - SLACK_S < time < track[-1, TIME] + SLACK_S
            if present and (apart := float(_apart(earlier[old][1], track, np.array([time]))[0])) < 2 * NEAR:
                near[key] = apart
        moved[old] = was[old]._replace(people=near)
    return own | match_rows(moved, rows, SLACK_S, math.inf)


def _fingerprint(rows: Floats) -> bytes:
    return rows[[0, len(rows) // 2, -1]].tobytes()


def _apart(first: Floats, second: Floats, times: Floats) -> Floats:
    """Return how far apart two tracks' feet are at each time, in the first's heights."""
    x, y = (
        np.interp(times, first[:, TIME], ours) - np.interp(times, second[:, TIME], theirs)
        for ours, theirs in zip(first[:, FEET].T, second[:, FEET].T, strict=True)
    )
    boxes = first[np.searchsorted(first[:-1, TIME], times), BOX]
    return np.hypot(x, y) / np.maximum(longer_sides(boxes), 1)
