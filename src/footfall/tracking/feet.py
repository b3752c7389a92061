"""Put the feet back on the floor where something hides a person's legs, and their box ends at the waist."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from footfall.samples import MIN_BODY_ASPECT
from footfall.steps import continues, unrolled_time
from footfall.tracking.parameters import LinkingParameters
from footfall.types import Floats, Ints, Tracks

WINDOW_S = 0.3  # over which a box is averaged
LASTING_S = 2.0  # over which a whole box is measured
CHANGING, RECOVERED = 0.1, 0.9  # shares of the height: where a change begins, and where a box is whole again


class _HeightChange(NamedTuple):
    """An abrupt change in a box's height that only its bottom edge makes."""

    track: int
    first: int  # the last row before it
    last: int  # the first row after it
    before: float  # heights
    after: float

    @property
    def grows(self) -> bool:
        return self.after > self.before


def restore_feet(tracks: Tracks, params: LinkingParameters) -> Tracks:
    """Return the tracks with each box at its person's full height.

    Only upright boxes that stand on their points are changed.
    """
    if tracks.boxes is None or not len(tracks) or not np.allclose(tracks.points[:, 1], tracks.boxes[:, 3]):
        return tracks
    _, top, _, bottom = tracks.boxes.T
    seen = bottom - top
    whole = seen.copy()
    for track, changes in groupby(_changes(tracks, tracks.boxes, params), lambda change: change.track):
        _restore(whole, seen, list(changes), tracks.rows(track))
    if not (hidden := whole - seen).any():
        return tracks
    points, boxes = tracks.points + np.outer(hidden, [0, 1]), tracks.boxes + np.outer(hidden, [0, 0, 0, 1])
    return replace(tracks, points=points, boxes=boxes)


def _changes(tracks: Tracks, boxes: Floats, params: LinkingParameters) -> list[_HeightChange]:
    """Return the abrupt changes of height that look like legs going out of sight or coming back."""
    left, top, right, bottom = boxes.T
    time, rows = unrolled_time(tracks, 10 * WINDOW_S), np.arange(len(top))
    earliest, latest = np.searchsorted(time, time - WINDOW_S), np.searchsorted(time, time + WINDOW_S, "right") - 1
    sums = np.append(0, np.cumsum((bottom - top).clip(1e-6)))
    until = (sums[rows + 1] - sums[earliest]) / (rows + 1 - earliest)
    since = (sums[latest + 1] - sums[rows]) / (latest + 1 - rows)
    growth = (since - np.roll(until, 1)) / np.maximum(since, np.roll(until, 1)) * continues(tracks)
    trend = np.sign(growth) * (np.abs(growth) > CHANGING)
    bounds = np.flatnonzero(np.diff(trend, prepend=0, append=0))
    changing = trend[bounds[:-1]] != 0
    first, last = bounds[:-1][changing] - 1, bounds[1:][changing] - 1

    # Each edge's motion before and after says where it should have gone meanwhile.
    track = tracks.owner[first]
    before = np.maximum(np.minimum(earliest[first], first - 1), tracks.offsets[track])
    after = np.minimum(np.maximum(latest[last], last + 1), tracks.offsets[track + 1] - 1)
    seconds = time[last] - time[first]

    def jump(edge: Floats) -> Floats:
        speed = (edge[first] - edge[before] + edge[after] - edge[last]) / (time[after] - time[before] - seconds + 1e-9)
        return np.abs(edge[last] - edge[first] - speed * seconds)

    tall, short = np.maximum(until[first], since[last]), np.minimum(until[first], since[last])
    abrupt = (tall - short > params.min_height_change * tall) & (seconds <= params.max_height_change_s)
    abrupt &= (before < first) & (after > last)
    of_feet = jump(bottom) > np.maximum(params.steady_head * jump(top), (tall - short) / 2)
    head_in_view = np.minimum(top[first], top[last]) > CHANGING * short  # or else the picture's edge holds the top
    upright = tall > MIN_BODY_ASPECT * (right - left)[np.where(until[first] > since[last], first, last)]
    columns = (track, first, last, until[first], since[last])
    changes = map(
        _HeightChange, *(column[abrupt & of_feet & head_in_view & upright].tolist() for column in columns), strict=True
    )
    return [change for change in changes if _cuts_a_whole_box(change, tracks, boxes, params)]


def _cuts_a_whole_box(change: _HeightChange, tracks: Tracks, boxes: Floats, params: LinkingParameters) -> bool:
    """Whether the tall box is the person's lasting one, and the short box is a part of it and not a smaller person."""
    rows = tracks.rows(change.track)
    time = tracks.time[rows]
    first, stop = rows.start + np.searchsorted(time, tracks.time[[change.first, change.last]] + (-LASTING_S, LASTING_S))
    sides = slice(first, change.first + 1), slice(change.last, max(stop, change.last + 1))
    short, tall = sides if change.grows else sides[::-1]
    if np.ptp(tracks.time[tall]) < LASTING_S / 2:
        return False
    near = np.arange(short.start, short.stop)[:: -1 if change.grows else 1][:3]  # the legs may soon be back
    whole, part = (np.median(boxes[side, 2:] - boxes[side, :2], axis=0).clip(1e-6) for side in (tall, near))
    width, height = part / whole
    return bool(height < 1 - params.min_height_change and height / width < params.max_aspect_kept)


def _restore(whole: Floats, seen: Floats, changes: list[_HeightChange], rows: slice) -> None:
    """Write one track's full heights into `whole`."""
    # A box that grows for a while, and is otherwise short, has taken in a shadow or a neighbour.
    while len(changes) > 1 and changes[0].grows and not changes[1].grows:
        if changes[1].first - changes[0].last > (rows.stop - rows.start) / 2:
            break
        changes = changes[2:]
    for earlier, change, later in zip([None, *changes], changes, [*changes[1:], None], strict=False):
        if not change.grows:
            hidden = np.arange(change.first + 1, later.first + 1 if later else rows.stop)
            tall = change.before * max(whole[change.first] / max(seen[change.first], 1e-6), 1)
            _hold(whole, seen, hidden, change.last - change.first, tall, np.inf if later else tall / change.after)
        else:
            hidden = np.arange(change.last - 1, earlier.last - 1 if earlier else rows.start - 1, -1)
            ratio = np.inf if earlier else change.after / change.before
            _hold(whole, seen, hidden, change.last - change.first, change.after, ratio)


def _hold(whole: Floats, seen: Floats, rows: Ints, changing: int, tall: float, max_ratio: float) -> None:
    """Keep the height at `tall` over `rows`, which lead away from a change, until the box regains it by itself.

    With no second change to bound them, the person may be walking off, so `max_ratio` lets them shrink with the box.
    """
    regained = np.flatnonzero(seen[rows[changing:]] > RECOVERED * tall)
    rows = rows[: changing + regained[0]] if len(regained) else rows
    whole[rows] = np.maximum(whole[rows], np.minimum(seen[rows].clip(1e-6) * max_ratio, tall))
