"""Undo the swap of two ids where their people meet: each track turns abruptly, and goes on as the other was going."""

from collections.abc import Iterator

import numpy as np

from footfall.samples import TRACK_BREAK_S
from footfall.steps import intervals, unrolled_time
from footfall.tracking.join import join
from footfall.tracking.links import NEWCOMER_COST
from footfall.tracking.states import States, link_costs
from footfall.types import Ints, Tracks

# Distances are in seconds' walk, speeds in walking speeds, and costs in nats.
LAG = 2  # samples to each side, over which a turn is measured
MIN_TURN = 0.4  # the change in velocity
NEAR, NEAR_S = 1.2, 1.0  # two turns that may be one swap
MIN_SIDE_S = 0.6  # of each track on each side, to show its motion
MIN_GAIN = 8.0  # people do meet and turn back, but they slow down first
MOMENTS = np.linspace(-0.6, 0.6, 25)  # round the turns, at which the swap is tried


def undo_swaps(tracks: Tracks) -> Tracks:
    """A mended track's id lists the ids that it had, separated by spaces."""
    if len(tracks) < 2:
        return tracks
    long_holes = np.flatnonzero(intervals(tracks) > TRACK_BREAK_S)
    spells = tracks.cut_before(long_holes)
    swaps = list(_swaps(spells, States(spells)))
    if not swaps:
        return tracks
    first, second = np.array(swaps).T
    earlier, later = np.concatenate([first, second, long_holes]), np.concatenate([second, first, long_holes])
    tracklets = tracks.cut_before(earlier)
    successor = np.full(len(tracklets), -1)
    successor[tracklets.owner[earlier - 1]] = tracklets.owner[later]
    return join(tracklets, successor)


def _swaps(tracks: Tracks, states: States) -> Iterator[tuple[int, int]]:
    """For each swap, the row of each track at which it has become the other person."""
    samples, turns = states.samples, _turns(states)
    pairs = _meetings(states, turns)
    track = samples.track_segment[turns[pairs]]
    moments = samples.time[turns[pairs]].mean(axis=1)[:, None] + MOMENTS
    within = (tracks.starts[track].max(axis=1)[:, None] + MIN_SIDE_S <= moments) & (
        moments <= tracks.ends[track].min(axis=1)[:, None] - MIN_SIDE_S
    )
    meeting, moment = np.nonzero(within)[0], moments[within]
    unrolled = unrolled_time(tracks, 1.0)
    shift = unrolled[tracks.offsets[:-1]] - tracks.starts
    # The nudge keeps rounding from putting rows of one frame on different sides of the moment.
    first, second = (np.searchsorted(unrolled, moment + 1e-4 + shift[own]) for own in track[meeting].T)
    (tail_1, head_1), (tail_2, head_2) = (states.around(rows, tracks.offsets) for rows in (first, second))
    crossed = np.array([link_costs(tail_1, head_2), link_costs(tail_2, head_1)])
    gain = link_costs(tail_1, head_1) + link_costs(tail_2, head_2) - crossed.sum(axis=0)
    likely = np.flatnonzero((gain > MIN_GAIN) & (crossed < NEWCOMER_COST).all(axis=0))
    used = set[tuple[int, int]]()  # tracks, and the seconds in which they have been swapped
    for best in likely[np.argsort(-gain[likely], kind="stable")].tolist():
        second_of, both = int(moment[best] // 1), track[meeting[best]].tolist()
        rows = int(first[best]), int(second[best])
        if used.isdisjoint([*((own, second_of) for own in both), *((-1, row) for row in rows)]):
            used.update((own, second_of + lag) for own in both for lag in (-2, -1, 0, 1, 2))
            used.update((-1, row) for row in rows)
            yield rows


def _turns(states: States) -> Ints:
    """The samples at which a track turns, starts or stops most abruptly, in order of time."""
    samples = states.samples
    velocity = samples.velocity / (samples.height * max(states.pace.x, states.pace.y))[:, None]
    change = np.zeros(len(velocity))
    same_track = samples.track_segment[2 * LAG :] == samples.track_segment[: -2 * LAG]
    change[LAG:-LAG] = np.hypot(*(velocity[2 * LAG :] - velocity[: -2 * LAG]).T) * same_track
    peaks = np.flatnonzero((change > MIN_TURN) & (change >= np.roll(change, 1)) & (change > np.roll(change, -1)))
    return peaks[np.argsort(samples.time[peaks], kind="stable")]


def _meetings(states: States, turns: Ints) -> Ints:
    """(n, 2): the places in `turns` of those that two tracks make at about the same time and place."""
    samples = states.samples
    time, points, track = samples.time[turns], samples.points[turns], samples.track_segment[turns]
    reach = NEAR * samples.height[turns] * max(states.pace.x, states.pace.y)
    found, first, lag = [np.empty((0, 2), np.int64)], np.arange(len(turns)), 0
    stops = np.searchsorted(time, time + NEAR_S)
    while len(first := first[first + (lag := lag + 1) < stops[first]]):
        second = first + lag
        near = (np.hypot(*(points[first] - points[second]).T) < reach[first]) & (track[first] != track[second])
        found.append(np.column_stack([first, second])[near])
    return np.concatenate(found)
