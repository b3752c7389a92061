"""Match the people and activities of one analysis with those of the one before, which may have linked differently."""

import math
from collections.abc import Sequence

import numpy as np

from footfall.compiled import kernel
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
            similarity, shared_s = similarity_of(earlier[old], later[new], LIVE.max_distance)
            if similarity:
                weight = 100 if numbered[old] and similarity > LIVE.sure_similarity else 1
                options.append((-similarity * shared_s * weight, new, old))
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
            if present and (distance := distance_at(earlier[old][1], track, time)) < reach:
                near[key] = distance
        moved[old] = was[old]._replace(people=near)
    return own | match_rows(moved, rows, slack_s, math.inf)


def _fingerprint(rows: Floats) -> bytes:
    return rows[[0, len(rows) // 2, -1]].tobytes()


@kernel
def similarity_of(first: Floats, second: Floats, reach: float) -> tuple[float, float]:
    """Return how close two tracks keep while both last, from 0 to 1, and for how many seconds they both do.

    They are not close at all when `reach` heights apart.
    """
    start, end = max(first[0, TIME], second[0, TIME]), min(first[-1, TIME], second[-1, TIME])
    total = 0.0
    for sample in range(SAMPLES if end > start else 0):
        total += max(1 - distance_at(first, second, start + (end - start) * sample / (SAMPLES - 1)) / reach, 0)
    return total / SAMPLES, end - start


@kernel
def distance_at(first: Floats, second: Floats, time: float) -> float:
    """Return how far apart two tracks' feet are at a time, in the first's heights."""
    left, top, right, bottom = first[np.searchsorted(first[:-1, TIME], time), BOX]
    return float(abs(_feet_at(first, time) - _feet_at(second, time)) / max(right - left, bottom - top, 1))


@kernel
def _feet_at(rows: Floats, time: float) -> complex:
    after = int(np.searchsorted(rows[:-1, TIME], time))
    earlier, later = rows[max(after - 1, 0)], rows[after]
    share = min((time - earlier[TIME]) / (later[TIME] - earlier[TIME]), 1) if later[TIME] > earlier[TIME] else 0.0
    (x, y), (next_x, next_y) = earlier[FEET], later[FEET]
    return complex(x + share * (next_x - x), y + share * (next_y - y))
