"""People who walk together, one hidden behind the other.

A track that ends beside another, going the same way, has not vanished; nor has one that begins there just appeared.
The hidden stretch is filled in from the companion's path.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from footfall.linking.people import join
from footfall.types import Floats, Ints, Tracks, offsets_of

BESIDE = 0.45  # heights between two people's feet
TOGETHER_S = 1.0  # how long the two must have been seen going the same way
LEAST_SPEED = 0.12  # heights a second
LEAST_SEEN_S = 1.5  # less may be one person's bag or reflection
REJOINED_S = 30.0  # the longest that someone may be hidden and then seen again


@dataclass(frozen=True)
class _Meeting:
    track: int
    host: int
    time: float


def follow_companions(people: Tracks, carried_s: float) -> Tracks:
    """People are in order of appearance. One seen on only one side of a hidden stretch is carried for `carried_s`."""
    if len(people) < 2:
        return people
    assert people.boxes is not None
    table = np.column_stack([people.time, people.boxes, people.points])
    paths = [table[people.rows(track)] for track in range(len(people))]
    starts, ends = people.starts, people.ends
    latest = np.maximum.accumulate(ends)

    def present(time: float) -> Ints:
        first, stop = np.searchsorted(latest, time + 0.5), np.searchsorted(starts, time - 0.5)
        return first + np.flatnonzero(ends[first:stop] > time + 0.5)

    merges, splits = (
        [meeting for track in range(len(paths)) if (meeting := _meeting(paths, present, track, direction))]
        for direction in (1, -1)
    )
    successor, extended = np.full(len(paths), -1), list(paths)
    waiting: dict[int, list[_Meeting]] = {}
    for split in sorted(splits, key=lambda meeting: meeting.time):
        waiting.setdefault(split.host, []).append(split)
    for merge in sorted(merges, key=lambda meeting: meeting.time):
        later = waiting.get(merge.host, [])
        again = next((split for split in later if 0 < split.time - merge.time < REJOINED_S), None)
        if again:
            later.remove(again)
            successor[merge.track] = again.track
        until = again.time if again else merge.time + carried_s
        carried = _carried(paths[merge.host], paths[merge.track][-1], merge.time, until)
        extended[merge.track] = np.vstack([extended[merge.track], carried])
    for split in (split for later in waiting.values() for split in later):
        carried = _carried(paths[split.host], paths[split.track][0], split.time - carried_s, split.time)
        extended[split.track] = np.vstack([carried, extended[split.track]])

    table, offsets = np.concatenate(extended), offsets_of([len(path) for path in extended])
    return join(replace(people, offsets=offsets, time=table[:, 0], boxes=table[:, 1:5], points=table[:, 5:]), successor)


def _meeting(paths: list[Floats], present: Callable[[float], Ints], track: int, direction: int) -> _Meeting | None:
    """The companion at a track's end (direction 1) or beginning (-1)."""
    path = paths[track]
    if path[-1, 0] - path[0, 0] < LEAST_SEEN_S:
        return None
    edge = path[-1 if direction > 0 else 0]
    time, height = edge[0], (edge[3:5] - edge[1:3]).max()
    times = np.array([time - direction * TOGETHER_S, time])
    own = _at(path, times)[:, 5:]
    stride = own[1] - own[0]
    if np.hypot(*stride) < LEAST_SPEED * height * TOGETHER_S:
        return None
    for host in present(time):
        other = _at(paths[host], times)[:, 5:]
        same_way = np.hypot(*(other[1] - other[0] - stride)) < 0.5 * np.hypot(*stride) + LEAST_SPEED * height
        if same_way and (other[1] - other[0]) @ stride > 0 and np.hypot(*(other[1] - own[1])) < BESIDE * height:
            return _Meeting(track, int(host), time)
    return None


def _at(path: Floats, times: Floats) -> Floats:
    return np.column_stack([np.interp(times, path[:, 0], column) for column in path.T])


def _carried(host: Floats, edge: Floats, start: float, end: float) -> Floats:
    """The host's path between two times, moved to meet `edge`, and closing up with the host away from it."""
    rows = host[(host[:, 0] > start) & (host[:, 0] < end)]
    return rows + (edge - _at(host, edge[:1])) * np.exp(-np.abs(rows[:, :1] - edge[0]))
