"""Undo the swap of two ids where their people meet: each track turns abruptly, and goes on as the other was going."""

from collections.abc import Iterator

import numpy as np

from footfall.samples import TRACK_BREAK_S
from footfall.steps import intervals, unrolled_time
from footfall.tracking.join import join
from footfall.tracking.motion_model import TrackMotion, link_costs
from footfall.tracking.parameters import LinkingParameters
from footfall.types import Ints, Tracks

LAG = 2  # samples to each side, over which a turn is measured
MIN_SIDE_S = 0.6  # of each track on each side, to show its motion
MOMENTS = np.linspace(-0.6, 0.6, 25)  # seconds from the turns, at which the swap is tried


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
    samples, turns = motion.samples, _turns(motion, params.min_turn)
    pairs = _meetings(motion, turns, params)
    track = samples.track_segment[turns[pairs]]
    moments = samples.time[turns[pairs]].mean(axis=1)[:, None] + MOMENTS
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
    likely = np.flatnonzero((gain > params.min_swap_gain) & (crossed < params.max_link_cost).all(axis=0))
    used = set[tuple[int, int]]()  # (track, second) of the swaps so far, and (-1, row) of their cuts
    for best in likely[np.argsort(-gain[likely], kind="stable")].tolist():
        second_of, both = int(moment[best] // 1), track[meeting[best]].tolist()
        rows = int(first[best]), int(second[best])
        if used.isdisjoint([*((own, second_of) for own in both), *((-1, row) for row in rows)]):
            used.update((own, second_of + lag) for own in both for lag in (-2, -1, 0, 1, 2))
            used.update((-1, row) for row in rows)
            yield rows


def _turns(motion: TrackMotion, min_turn: float) -> Ints:
    """Return the samples at which a track turns, starts or stops most abruptly, in order of time."""
    samples = motion.samples
    velocity = samples.velocity / (samples.height * motion.pace)[:, None]
    change = np.zeros(len(velocity))
    same_track = samples.track_segment[2 * LAG :] == samples.track_segment[: -2 * LAG]
    change[LAG:-LAG] = np.hypot(*(velocity[2 * LAG :] - velocity[: -2 * LAG]).T) * same_track
    peaks = np.flatnonzero((change > min_turn) & (change >= np.roll(change, 1)) & (change > np.roll(change, -1)))
    return peaks[np.argsort(samples.time[peaks], kind="stable")]


def _meetings(motion: TrackMotion, turns: Ints, params: LinkingParameters) -> Ints:
    """Return the pairs (n, 2) of places in `turns` that two tracks make at about the same time and place."""
    samples = motion.samples
    time, points, track = samples.time[turns], samples.points[turns], samples.track_segment[turns]
    reach = params.swap_distance * samples.height[turns] * motion.pace
    found, first, lag = [np.empty((0, 2), np.int64)], np.arange(len(turns)), 0
    stops = np.searchsorted(time, time + params.swap_interval_s)
    while len(first := first[first + (lag := lag + 1) < stops[first]]):
        second = first + lag
        near = (np.hypot(*(points[first] - points[second]).T) < reach[first]) & (track[first] != track[second])
        found.append(np.column_stack([first, second])[near])
    return np.concatenate(found)
