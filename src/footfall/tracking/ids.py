"""Mend another tracker's ids: cut a track whose id passes to someone else, and undo the swap of two.

Trackers hand out ids again, count from 1 after a restart, and let an id leap to something else.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from footfall.samples import BRIDGED_S, TRACK_BREAK_S, Samples, gather
from footfall.steps import intervals, outliers, step_lengths, unrolled_time
from footfall.tracking.join import join
from footfall.tracking.motion_model import TIME, UNIT, VX, VY, TrackMotion, X, Y, link_costs
from footfall.tracking.parameters import LinkingParameters
from footfall.types import Bools, Floats, Ints, Tracks

# Distances are in walks, as in LinkingParameters.
JITTERS = 5.0  # times a track's own jitter: a step may be this much longer before it is a leap
OUT_OF_VIEW, ONWARD_S = 0.15, 1.5  # how far beyond where anyone is ever seen, after walking on for this long
DOORWAY = 0.5  # the spread of the places at which people come and go by one way
WALKING = 0.3  # walks a second, towards the edge of the view
TURNED_BACK = -0.2  # the dot product of a velocity with another, or with a distance

LAG = 2  # samples to each side, over which a turn is measured
MIN_SIDE_S = 0.6  # of each track on each side, to show its motion
MOMENTS = np.linspace(-0.6, 0.6, 25)  # seconds from the turns, at which the swap is tried


def split_ids(tracks: Tracks, params: LinkingParameters) -> Tracks:
    """Return the tracks cut so that each is of one person, under the ids that they had, without stray rows."""
    seconds = intervals(tracks)
    if not seconds.any():
        return tracks
    waits = seconds / np.median(seconds[seconds > 0])
    jumps, long_gaps = outliers(step_lengths(tracks)), seconds > TRACK_BREAK_S
    suspects = np.flatnonzero(jumps | long_gaps | (waits > params.min_gap))
    if not len(suspects):
        return tracks
    # Leaps would spoil the measure of walking speed, and cutting too often does not.
    motion = TrackMotion(tracks.cut_before(np.flatnonzero(jumps | long_gaps)))
    leapt = jumps[suspects] & _too_far(tracks, motion, suspects - 1, suspects, params)
    stray = _strays(tracks, motion, suspects[leapt], params)
    tails, heads = motion.around(suspects, np.union1d(tracks.offsets, suspects[leapt | long_gaps[suspects]]))
    costs = np.where(leapt | long_gaps[suspects], np.inf, link_costs(tails, heads)) - params.max_link_cost

    # No tracker follows people out of view, so it says nothing that whoever comes in has the id of someone who left.
    left_view = _left_and_came_into_view(tails, heads, tracks.points)
    moved = np.where(leapt | left_view, np.inf, _moved_while_lost(tails, heads, params.max_stand_s))
    kept = ~stray[suspects] & ~stray[suspects - 1]
    trust = np.select([left_view, seconds[suspects] > params.trusted_gap_s], [0.0, params.id_trust], np.inf)
    certain = kept & (moved > params.same_place) & (costs >= trust)
    odds = _odds_of_same_person(waits, suspects[certain])[suspects]
    likely = kept & (moved > params.box_slip) & ~long_gaps[suspects] & (odds < params.rare_reuse) & (costs > odds)
    # Ids change hands where people come into view or leave it.
    bounds, cell = np.union1d(tracks.offsets, suspects[certain]), DOORWAY * float(np.median(motion.unit))
    arrives = _near_any(tracks.points[suspects], tracks.points[bounds[:-1]], cell)
    likely &= arrives | _near_any(tracks.points[suspects - 1], tracks.points[bounds[1:] - 1], cell)
    return tracks.cut_before(suspects[certain | likely]).where(~stray)


def _too_far(tracks: Tracks, motion: TrackMotion, earlier: Ints, later: Ints, params: LinkingParameters) -> Bools:
    """Return, for each pair of rows, whether nobody could get from the earlier to the later."""
    moved = tracks.points[later] - tracks.points[earlier]
    if tracks.boxes is not None:  # one side of a box also moves when part of the person is hidden
        moved = np.abs(tracks.boxes[later] - tracks.boxes[earlier]).reshape(-1, 2, 2).min(axis=1)
    walked = params.box_slip + params.max_speed * (tracks.time[later] - tracks.time[earlier])
    reach = walked * np.maximum(motion.unit[earlier], motion.unit[later]) + JITTERS * motion.jitter[earlier]
    return np.hypot(*moved.T) > reach


def _strays(tracks: Tracks, motion: TrackMotion, leaps: Ints, params: LinkingParameters) -> Bools:
    """Mark the rows between a leap away and a leap straight back."""
    away, back = leaps[:-1], leaps[1:]
    brief = tracks.time[back] - tracks.time[away - 1] <= params.max_stray_s
    returned = brief & (tracks.owner[away] == tracks.owner[back]) & ~_too_far(tracks, motion, away - 1, back, params)
    stray = np.zeros(len(tracks.time), bool)
    for first, stop in zip(away[returned].tolist(), back[returned].tolist(), strict=True):
        stray[first:stop] = not stray[first - 1]  # what lies between two strays is the person
    return stray


def _left_and_came_into_view(tails: Floats, heads: Floats, points: Floats) -> Bools:
    """Return, for each gap, whether the tail was walking out of view and the head walking into it."""
    low, high = points.min(axis=0), points.max(axis=0)
    onward = np.minimum((heads[:, [TIME]] - tails[:, [TIME]]) / 2, ONWARD_S)

    def out_of_view(states: Floats, lag: Floats) -> Bools:
        velocity = states[:, [VX, VY]]
        place, unit = states[:, [X, Y]] + lag * velocity, states[:, [UNIT]]
        beyond = np.maximum(low - place, place - high) > OUT_OF_VIEW * unit
        return (beyond & (np.abs(velocity) > WALKING * unit)).any(axis=1)

    return out_of_view(tails, onward) & out_of_view(heads, -onward)


def _moved_while_lost(tails: Floats, heads: Floats, max_stand_s: float) -> Floats:
    """Return how many walks away each head is from its tail, or infinity if nobody stood there meanwhile.

    Trackers often lose someone who stands, and find them again when they walk on.
    """
    hidden, unit = heads[:, TIME] - tails[:, TIME], tails[:, [UNIT]]
    moved = (heads[:, [X, Y]] - tails[:, [X, Y]]) / unit
    before, after = tails[:, [VX, VY]] / unit, heads[:, [VX, VY]] / unit
    # Someone who is found behind where they were going, or going the other way, is the next to come along.
    onward = np.minimum((before * after).sum(axis=1), ((before + after) * moved).sum(axis=1)) > TURNED_BACK
    return np.where(onward & (hidden > BRIDGED_S) & (hidden <= max_stand_s), np.hypot(*moved.T), np.inf)


def _near_any(points: Floats, others: Floats, cell: float) -> Bools:
    """Whether each point is in or beside a cell of a grid that holds one of the others."""
    own, taken = (np.floor(part / cell) @ (1, 1j) for part in (points, others))
    return np.isin(own, np.unique(taken)[:, None] + [x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])


def _odds_of_same_person(waits: Floats, changes: Ints) -> Floats:
    """Return, for each row, the log odds that an id means the same person after a wait of so many usual intervals.

    They come from how many of this tracker's waits of about that length are among the certain `changes` of person.
    """
    octave = np.log2(waits.clip(1)).round().astype(np.int64)
    total = np.bincount(octave)
    changed = np.bincount(octave[changes], minlength=len(total))
    with np.errstate(divide="ignore"):
        return (np.log(total - changed + 1) - np.log(changed)).clip(0)[octave]


def undo_swaps(tracks: Tracks, params: LinkingParameters) -> tuple[Tracks, list[list[str]]]:
    """Return the mended tracks, and for each the ids that it had, earliest first."""
    long_gaps = np.flatnonzero(intervals(tracks) > TRACK_BREAK_S)
    swaps = list(_swaps(tracks.cut_before(long_gaps), params)) if len(tracks) > 1 else []
    if not swaps:
        return tracks, [[own] for own in tracks.ids]
    first, second = np.array(swaps).T
    earlier, later = np.concatenate([first, second, long_gaps]), np.concatenate([second, first, long_gaps])
    cut = tracks.cut_before(earlier)
    mended, chains = join(cut, dict(zip(cut.owner[earlier - 1].tolist(), cut.owner[later].tolist(), strict=True)))
    return mended, [[cut.ids[track] for track in chain] for chain in chains]


def _swaps(tracks: Tracks, params: LinkingParameters) -> Iterator[tuple[int, int]]:
    """Yield, for each swap, the row of each track at which it has become the other person."""
    motion = TrackMotion(tracks)
    turns = _turns(motion, params.min_turn)
    pairs = _meetings(turns, motion.pace, params)
    track = turns.track[pairs]
    moments = turns.time[pairs].mean(axis=1)[:, None] + MOMENTS
    start, end = tracks.starts[track].max(axis=1, keepdims=True), tracks.ends[track].min(axis=1, keepdims=True)
    within = (start + MIN_SIDE_S <= moments) & (moments <= end - MIN_SIDE_S)
    meeting, moment = np.nonzero(within)[0], moments[within]
    unrolled = unrolled_time(tracks, 1.0)
    shift = unrolled[tracks.offsets[:-1]] - tracks.starts
    # The nudge keeps rounding from putting rows of one frame on different sides of the moment.
    first, second = (np.searchsorted(unrolled, moment + 1e-4 + shift[own]) for own in track[meeting].T)
    (tail_1, head_1), (tail_2, head_2) = (motion.around(rows, tracks.offsets) for rows in (first, second))
    crossed = np.array([link_costs(tail_1, head_2), link_costs(tail_2, head_1)])
    gain = link_costs(tail_1, head_1) + link_costs(tail_2, head_2) - crossed.sum(axis=0)
    gain[_leap_if_swapped(tracks, np.array([first, second])) > params.max_swap_leap * motion.unit[first]] = 0
    likely = np.flatnonzero((gain > params.min_swap_gain) & (crossed < params.max_link_cost).all(axis=0))
    used = set[tuple[int, int]]()  # (track, second) of the swaps so far, and (-1, row) of their cuts
    for best in likely[np.argsort(-gain[likely], kind="stable")].tolist():
        second_of, both = int(moment[best] // 1), track[meeting[best]].tolist()
        rows = int(first[best]), int(second[best])
        if used.isdisjoint([*((own, second_of) for own in both), *((-1, row) for row in rows)]):
            used.update((own, second_of + lag) for own in both for lag in (-2, -1, 0, 1, 2))
            used.update((-1, row) for row in rows)
            yield rows


def _leap_if_swapped(tracks: Tracks, cuts: Ints) -> Floats:
    """Return how much further each of two tracks would move across its cut if they were swapped. `cuts` is (2, n) rows.

    In a queue, one person stops just as the next moves off. That looks like a swap, but neither track leaps.
    """
    track = tracks.owner[cuts]
    # A row to spare on each side, as the cut is only tried at some moments.
    before = tracks.points[np.maximum(cuts - 2, tracks.offsets[track])]
    after = tracks.points[np.minimum(cuts + 1, tracks.offsets[track + 1] - 1)]
    return (np.linalg.norm(after[::-1] - before, axis=2) - np.linalg.norm(after - before, axis=2)).mean(axis=0)


class _Turns(NamedTuple):
    """Samples at which a track turns, starts or stops, as parallel arrays."""

    time: Floats
    points: Floats
    height: Floats
    track: Ints


def _turns(motion: TrackMotion, min_turn: float) -> _Turns:
    """Return the samples at which a track turns, starts or stops most abruptly, in order of time."""

    def find(samples: Samples) -> _Turns:
        velocity, segment = samples.velocity / (samples.height * motion.pace)[:, None], samples.track_segment
        change = np.zeros(len(velocity))
        same_track = segment[2 * LAG :] == segment[: -2 * LAG]
        change[LAG:-LAG] = np.hypot(*(velocity[2 * LAG :] - velocity[: -2 * LAG]).T) * same_track
        peaks = np.flatnonzero((change > min_turn) & (change >= np.roll(change, 1)) & (change > np.roll(change, -1)))
        return _Turns(samples.time[peaks], samples.points[peaks], samples.height[peaks], samples.track[segment[peaks]])

    turns = _Turns(*gather(motion.samples, find))
    order = np.argsort(turns.time, kind="stable")
    return _Turns._make(column[order] for column in turns)


def _meetings(turns: _Turns, pace: float, params: LinkingParameters) -> Ints:
    """Return the pairs (n, 2) of places in `turns` that two tracks make at about the same time and place."""
    time, points, height, track = turns
    reach = params.swap_distance * height * pace
    found, first, lag = [np.empty((0, 2), np.int64)], np.arange(len(time)), 0
    stops = np.searchsorted(time, time + params.swap_interval_s)
    while len(first := first[first + (lag := lag + 1) < stops[first]]):
        second = first + lag
        near = (np.hypot(*(points[first] - points[second]).T) < reach[first]) & (track[first] != track[second])
        found.append(np.column_stack([first, second])[near])
    return np.concatenate(found)
