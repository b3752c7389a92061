"""Tell which people and activities of one analysis are those of the one before. Hindsight may have moved them all."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from footfall.storage.database_rows import ActivityRow
from footfall.tracking.assignment import assign_greedily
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
            start, end = max(earlier[old][0, 0], later[new][0, 0]), min(earlier[old][-1, 0], later[new][-1, 0])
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
    """Each comes with its person's track, as an activity keeps its id when it turns out to be someone else's."""
    by_track = defaultdict(list)
    for old, (was, _) in enumerate(earlier):
        by_track[was.track].append((old, was))
    own = assign_greedily(
        (abs(row.time - was.time), new, old)
        for new, (row, _) in enumerate(later)
        for old, was in by_track[row.track]
        if _alike(was, row)
    )
    options = []
    for old, new in product(set(range(len(earlier))) - set(own.values()), set(range(len(later))) - own.keys()):
        (was, old_track), (row, track) = earlier[old], later[new]
        if _alike(was, row) and track[0, 0] - SLACK_S < was.time < track[-1, 0] + SLACK_S:
            apart = float(_apart(old_track, track, np.array([was.time]))[0])
            options += [(abs(row.time - was.time) + apart, new, old)] * (apart < 2 * NEAR)
    return own | assign_greedily(options)


def _alike(was: ActivityRow, row: ActivityRow) -> bool:
    return was.activity == row.activity and was.start - SLACK_S < row.end and row.start - SLACK_S < was.end


def _fingerprint(rows: Floats) -> bytes:
    return rows[[0, len(rows) // 2, -1]].tobytes()


def _apart(first: Floats, second: Floats, times: Floats) -> Floats:
    x, y = (np.interp(times, first[:, 0], first[:, n]) - np.interp(times, second[:, 0], second[:, n]) for n in (5, 6))
    boxes = first[np.searchsorted(first[:-1, 0], times), 1:5]
    return np.hypot(x, y) / np.maximum((boxes[:, 2:] - boxes[:, :2]).max(axis=1), 1)
