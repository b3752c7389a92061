"""The motion model behind every link: where the end of a track is going, and the cost of going on as another.

A head is the state at a track's start, and a tail that at its end. Distances are in walks: what people in the scene
usually cover in one second.
"""

import numpy as np

from footfall.compiled import kernel
from footfall.pace import learn_pace
from footfall.samples import TRACK_BREAK_S, SampledTracks
from footfall.types import Floats, Ints, Tracks

END_S = 1.0  # how much of a track's end shows where it was going
STANDING_DRIFT, WALKING_DRIFT = 0.002, 0.04  # the variance that velocity gains in a second
POINT_NOISE, BOX_NOISE, SPEED_NOISE = 0.05, 0.15, 0.08  # standard deviations; boxes slip as people are hidden
STUDENT_DF = 5.0  # degrees of freedom of Student's t, for heavy tails: people do turn and stop while unseen
GAP_COST = 0.6  # nats for a second unseen
MIN_HEIGHT = 0.4  # of the usual height: a smaller box may be all that the picture's edge leaves of someone
TIME, X, Y, VX, VY, POSITION_VARIANCE, SPEED_VARIANCE, UNIT = range(8)  # a state's columns; UNIT is a walk's length


class TrackMotion:
    """Gives the state just before or after any row of some tracks, which must have no gap over TRACK_BREAK_S."""

    def __init__(self, tracks: Tracks) -> None:
        self.tracks, self.samples = tracks, SampledTracks(tracks)
        samples, pace = self.samples, learn_pace(self.samples)
        height = np.ones(len(tracks.time))
        if tracks.boxes is not None and samples.depth_axis is not None:
            height = (tracks.boxes[:, 2:] - tracks.boxes[:, :2]).max(axis=1)
            height = height.clip(MIN_HEIGHT * np.median(height))
        self.pace = max(pace.x, pace.y)
        self.unit = height * self.pace  # the length of a walk, at each row
        # A short track cannot show its own jitter.
        self.jitter = np.maximum(samples.jitter, samples.usual_jitter)[tracks.owner]

    def around(self, rows: Ints, offsets: Ints) -> tuple[Floats, Floats]:
        """Return the tails and heads that cutting before each of `rows` would make, of tracks bounded by `offsets`."""
        firsts, stops = offsets[np.searchsorted(offsets, rows) - 1], offsets[np.searchsorted(offsets, rows, "right")]
        tails = fit_ends(self.tracks, firsts, rows, self.jitter[rows - 1], self.unit[rows - 1], tail=True)
        return tails, fit_ends(self.tracks, rows, stops, self.jitter[rows], self.unit[rows], tail=False)


def fit_ends(tracks: Tracks, firsts: Ints, stops: Ints, jitter: Floats, unit: Floats, tail: bool) -> Floats:
    """Return `end_states` for runs of the tracks' rows, with the noise that points or boxes have."""
    time, points = np.ascontiguousarray(tracks.time), np.ascontiguousarray(tracks.points)
    return end_states(
        time, points, firsts, stops, jitter, unit, POINT_NOISE if tracks.boxes is None else BOX_NOISE, tail
    )


@kernel
def end_states(
    time: Floats, points: Floats, firsts: Ints, stops: Ints, jitter: Floats, unit: Floats, slip: float, tail: bool
) -> Floats:
    """Return the state (n, 8) at the head or tail of each run of rows, from a line fitted to its last moments.

    Run i is rows `firsts[i]` up to `stops[i]`. Its `jitter` and `unit`, the length of a walk, are in the points' units.
    `slip` is the error of a position that averaging does not remove, in walks.
    """
    states = np.zeros((len(firsts), 8))
    for track in range(len(states)):
        size = stops[track] - firsts[track]
        end, step = (stops[track] - 1, -1) if tail else (firsts[track], 1)
        count = sum_t = sum_tt = sum_x = sum_y = sum_tx = sum_ty = 0.0
        for row in range(end, end + step * size, step):
            lag = time[row] - time[end]
            if abs(lag) > (END_S if count >= 2 else TRACK_BREAK_S):
                break
            count += 1
            sum_t += lag
            sum_tt += lag * lag
            sum_x += points[row, 0]
            sum_y += points[row, 1]
            sum_tx += lag * points[row, 0]
            sum_ty += lag * points[row, 1]
        noise, mean_t = (jitter[track] / unit[track]) ** 2 + 1e-6, sum_t / count
        spread = sum_tt - count * mean_t**2 + 2 * noise  # the last term keeps the speed of a blip within reason
        vx, vy = (sum_tx - mean_t * sum_x) / spread, (sum_ty - mean_t * sum_y) / spread
        state = states[track]
        state[TIME], state[UNIT], state[VX], state[VY] = time[end], unit[track], vx, vy
        state[X], state[Y] = sum_x / count - vx * mean_t, sum_y / count - vy * mean_t
        state[POSITION_VARIANCE] = noise * (1 / count + mean_t**2 / spread) + slip**2
        state[SPEED_VARIANCE] = noise / spread + SPEED_NOISE**2 + slip**2 / (1 + count / 5)
    return states


@kernel
def link_cost(tail: Floats, head: Floats) -> float:
    """Return the cost in nats of explaining a head by a tail, when velocity wanders at random in between."""
    gap, unit = head[TIME] - tail[TIME], (head[UNIT] + tail[UNIT]) / 2
    unseen = abs(gap)
    speed = max(np.hypot(tail[VX], tail[VY]), np.hypot(head[VX], head[VY])) / unit
    drift = (STANDING_DRIFT + WALKING_DRIFT * min(speed, 1.5) ** 2) * unseen
    speed_variance = tail[SPEED_VARIANCE] + head[SPEED_VARIANCE]
    # Someone who stands at both ends of the gap stayed put, whatever their jitter suggests.
    walking = min(speed / 0.4, 1.0) ** 2
    miss_x = head[X] - tail[X] - walking * gap * (tail[VX] + head[VX]) / 2
    miss_y = head[Y] - tail[Y] - walking * gap * (tail[VY] + head[VY]) / 2
    miss_variance = (
        tail[POSITION_VARIANCE] + head[POSITION_VARIANCE] + gap**2 * (walking * speed_variance / 4 + drift / 12)
    )
    speed_variance += drift
    turn = (head[VX] - tail[VX]) ** 2 + (head[VY] - tail[VY]) ** 2
    cost = GAP_COST * unseen * (0.5 + walking / 2) + (np.log(head[UNIT] / tail[UNIT]) / 0.25) ** 2 / 2
    for miss, variance in ((miss_x**2 + miss_y**2, miss_variance), (turn, speed_variance)):
        cost += np.log(2 * np.pi * variance) + (STUDENT_DF / 2 + 1) * np.log1p(miss / (unit**2 * variance * STUDENT_DF))
    return float(cost)


@kernel
def link_costs(tails: Floats, heads: Floats) -> Floats:
    """Return the `link_cost` of each tail and the head in the same row."""
    costs = np.empty(len(tails))
    for row in range(len(tails)):
        costs[row] = link_cost(tails[row], heads[row])
    return costs


@kernel
def candidate_links(
    heads: Floats, tails: Floats, max_overlap_s: float, slack: float, max_cost: float
) -> list[tuple[float, int, int]]:
    """Return the cost, earlier track and later track of each link that is within reach and under `max_cost`."""
    order = np.argsort(heads[:, TIME], kind="mergesort")
    starts, found = heads[:, TIME][order], []
    for earlier, tail in enumerate(tails):
        first = np.searchsorted(starts, tail[TIME] - max_overlap_s)
        for later in order[first : np.searchsorted(starts, tail[TIME] + TRACK_BREAK_S, "right")]:
            head = heads[later]
            # The cost alone would let someone leap, as its distribution has heavy tails.
            fastest = max(np.hypot(tail[VX], tail[VY]), np.hypot(head[VX], head[VY]), 0.3 * tail[UNIT])
            margin = slack + 3 * np.sqrt(tail[POSITION_VARIANCE] + head[POSITION_VARIANCE])
            reach = margin * tail[UNIT] + 1.5 * fastest * abs(head[TIME] - tail[TIME])
            if abs(head[X] - tail[X]) > reach or abs(head[Y] - tail[Y]) > reach:
                continue
            if head[TIME] <= heads[earlier, TIME] or tails[later, TIME] <= tail[TIME]:
                continue
            cost = link_cost(tail, head)
            if cost < max_cost:
                found.append((cost, earlier, later))
    return found
