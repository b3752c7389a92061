"""Which piece goes on as which: by time, motion and place."""

import numpy as np

from footfall.compiled import kernel
from footfall.pace import learn_pace
from footfall.samples import TRACK_BREAK_S, resample
from footfall.types import Floats, Ints, Tracks

# Distances are in seconds' walk, and speeds in walking speeds.
END_S = 1.0  # how much of a piece's end shows where it was going
MAX_OVERLAP_S = 0.3  # a tracker may start the new id just before it drops the old one
STANDING_DRIFT, WALKING_DRIFT = 0.002, 0.04  # the variance that velocity gains in a second
PLACE_DOUBT, BOX_DOUBT, SPEED_DOUBT = 0.05, 0.15, 0.08  # boxes slip as people are hidden
TAIL = 5.0  # degrees of freedom: people do turn and stop while unseen
GAP_COST = 0.6  # nats for a second unseen
NEWCOMER_COST = 4.5  # a link that costs more is less likely than one person leaving as another arrives
SLACK = 0.3  # beyond where someone could have walked to; the tail alone would let them leap
TIME, X, Y, VX, VY, PLACE_VARIANCE, SPEED_VARIANCE, UNIT = range(8)


def find_successors(tracks: Tracks) -> Ints:
    """For each track, the track that continues it, or -1."""
    successor = np.full(len(tracks), -1)
    if len(tracks) < 2:
        return successor
    samples = resample(tracks)
    pace = learn_pace(samples)
    unit = samples.height * max(pace.x, pace.y)
    first, last = (np.searchsorted(samples.track, np.arange(len(tracks)), side) for side in ("left", "right"))
    # A short piece cannot show its own jitter.
    jitter = np.maximum(samples.jitter[first], np.median(samples.jitter[samples.track_segment]))
    time, points = np.ascontiguousarray(tracks.time), np.ascontiguousarray(tracks.points)
    doubt = PLACE_DOUBT if tracks.boxes is None else BOX_DOUBT
    bounds = tracks.offsets[:-1], tracks.offsets[1:]
    heads = end_states(time, points, *bounds, jitter, unit[samples.offsets[first]], doubt, False)
    tails = end_states(time, points, *bounds, jitter, unit[samples.offsets[last] - 1], doubt, True)

    order = np.argsort(heads[:, TIME], kind="stable")
    starts = heads[order, TIME]
    lows = np.searchsorted(starts, tails[:, TIME] - MAX_OVERLAP_S)
    highs = np.searchsorted(starts, tails[:, TIME] + TRACK_BREAK_S, "right")
    links = np.array(_candidates(heads, tails, order, lows, highs)).reshape(-1, 3)
    continued = np.zeros(len(tracks), bool)
    for earlier, later in links[np.argsort(links[:, 2], kind="stable"), :2].astype(int).tolist():
        if successor[earlier] < 0 and not continued[later]:
            successor[earlier], continued[later] = later, True
    return successor


@kernel
def end_states(
    time: Floats, points: Floats, firsts: Ints, stops: Ints, jitter: Floats, unit: Floats, doubt: float, tail: bool
) -> Floats:
    """Where each run of rows is and how it moves at its head or tail, by a straight line through its last moments."""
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
        state[PLACE_VARIANCE] = noise * (1 / count + mean_t**2 / spread) + doubt**2
        state[SPEED_VARIANCE] = noise / spread + SPEED_DOUBT**2 + doubt**2 / (1 + count / 5)
    return states


@kernel
def link_cost(tail: Floats, head: Floats) -> float:
    """Nats to explain a head by a tail, when velocity wanders at random in between."""
    gap, unit = head[TIME] - tail[TIME], (head[UNIT] + tail[UNIT]) / 2
    unseen = abs(gap)
    speed = max(np.hypot(tail[VX], tail[VY]), np.hypot(head[VX], head[VY])) / unit
    drift = (STANDING_DRIFT + WALKING_DRIFT * min(speed, 1.5) ** 2) * unseen
    speed_variance = tail[SPEED_VARIANCE] + head[SPEED_VARIANCE]
    # Someone who stands at both ends of the gap stayed put, whatever their jitter suggests.
    walking = min(speed / 0.4, 1.0) ** 2
    miss_x = head[X] - tail[X] - walking * gap * (tail[VX] + head[VX]) / 2
    miss_y = head[Y] - tail[Y] - walking * gap * (tail[VY] + head[VY]) / 2
    place_variance = tail[PLACE_VARIANCE] + head[PLACE_VARIANCE] + gap**2 * (walking * speed_variance / 4 + drift / 12)
    speed_variance += drift
    turn = (head[VX] - tail[VX]) ** 2 + (head[VY] - tail[VY]) ** 2
    cost = GAP_COST * unseen * (0.5 + walking / 2) + (np.log(head[UNIT] / tail[UNIT]) / 0.25) ** 2 / 2
    for miss, variance in ((miss_x**2 + miss_y**2, place_variance), (turn, speed_variance)):
        cost += np.log(2 * np.pi * variance) + (TAIL / 2 + 1) * np.log1p(miss / (unit**2 * variance * TAIL))
    return float(cost)


@kernel
def _candidates(heads: Floats, tails: Floats, order: Ints, lows: Ints, highs: Ints) -> list[float]:
    """Earlier track, later track and cost of each link that is worth making, one after another."""
    found = [0.0][:0]
    for earlier in range(len(tails)):
        tail = tails[earlier]
        for later in order[lows[earlier] : highs[earlier]]:
            head = heads[later]
            fastest = max(np.hypot(tail[VX], tail[VY]), np.hypot(head[VX], head[VY]), 0.3 * tail[UNIT])
            slack = SLACK + 3 * np.sqrt(tail[PLACE_VARIANCE] + head[PLACE_VARIANCE])
            reach = slack * tail[UNIT] + 1.5 * fastest * abs(head[TIME] - tail[TIME])
            if abs(head[X] - tail[X]) > reach or abs(head[Y] - tail[Y]) > reach:
                continue
            if head[TIME] <= heads[earlier, TIME] or tails[later, TIME] <= tail[TIME]:
                continue
            cost = link_cost(tail, head)
            if cost < NEWCOMER_COST:
                found.append(float(earlier))
                found.append(float(later))
                found.append(cost)
    return found
