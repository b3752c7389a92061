"""Match the people and activities of one analysis with those of the one before, which may have linked differently."""

import math
from collections.abc import Sequence

import numpy as np

from footfall.boxes import longer_sides
from footfall.live.parameters import LIVE
from footfall.pipeline.row_matches import EarlierRow, Row, match_rows
from footfall.storage.database_rows import BOX, FEET, TIME, ActivityRow
from footfall.tracking.assignment import assign_greedily
from footfall.types import Floats

SAMPLES = 12  # times at which two tracks are compared


def match_people(earlier: Sequence[Floats], numbered: Sequence[bool], later: Sequence[Floats]) -> dict[int, int]:
    """Return the index of the earlier track that each later one continues, where there is one.

    Each track is its observations, as in TrackRow. Where two have become one, the one that is `numbered`, which means
    that it has a person_id, goes on.
    """
    unchanged = {_fingerprint(rows): place for place, rows in enumerate(earlier)}
    same = {new: unchanged.pop(mark) for new, rows in enumerate(later) if (mark := _fingerprint(rows)) in unchanged}
    left, options = set(range(len(earlier))) - set(same.values()), []
    for new in set(range(len(later))) - same.keys():
        for old in left:
            start = max(earlier[old][0, TIME], later[new][0, TIME])
            end = min(earlier[old][-1, TIME], later[new][-1, TIME])
            if end > start:
                distances = _distances(earlier[old], later[new], np.linspace(start, end, SAMPLES))
                if similarity := float(np.maximum(1 - distances / LIVE.max_distance, 0).mean()):
                    weight = 100 if numbered[old] and similarity > LIVE.sure_similarity else 1
                    options.append((-similarity * (end - start) * weight, new, old))
    return same | assign_greedily(options)


def match_activities(
    earlier: Sequence[tuple[ActivityRow, Floats]], later: Sequence[tuple[ActivityRow, Floats]]
) -> dict[int, int]:
    """Return the earlier row that each later one continues. Each comes with its person's observations.

    An activity keeps its id when it turns out to be of someone else, who was at that place at that time.
    """
    slack_s, reach = LIVE.match_slack_s, 2 * LIVE.max_distance
    was = [EarlierRow({row.track: 0}, row.activity, row.start, row.end, row.time) for row, _ in earlier]
    rows = {new: Row(row.track, row.activity, row.start, row.end, row.time) for new, (row, _) in enumerate(later)}
    own = match_rows(dict(enumerate(was)), rows, slack_s, math.inf)
    rows = {new: row for new, row in rows.items() if new not in own}
    others, moved = {row.person: later[new][1] for new, row in rows.items()}, {}
    for old in set(range(len(was))) - set(own.values()):
        time, near = was[old].time, {}
        for key, track in others.items():
            present = track[0, TIME] - slack_s < time < track[-1, TIME] + slack_s
            if present and (distance := float(_distances(earlier[old][1], track, np.array([time]))[0])) < reach:
                near[key] = distance
        moved[old] = was[old]._replace(people=near)
    return own | match_rows(moved, rows, slack_s, math.inf)


def _fingerprint(rows: Floats) -> bytes:
    return rows[[0, len(rows) // 2, -1]].tobytes()


def _distances(first: Floats, second: Floats, times: Floats) -> Floats:
    """Return how far apart two tracks' feet are at each time, in the first's heights."""
    x, y = (
        np.interp(times, first[:, TIME], ours) - np.interp(times, second[:, TIME], theirs)
        for ours, theirs in zip(first[:, FEET].T, second[:, FEET].T, strict=True)
    )
    boxes = first[np.searchsorted(first[:-1, TIME], times), BOX]
    return np.hypot(x, y) / np.maximum(longer_sides(boxes), 1)
