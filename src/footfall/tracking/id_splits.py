"""Cut a track where its id passes from one person to another.

Trackers hand out ids again, count from 1 after a restart, and let an id leap to something else.
"""

import numpy as np

from footfall.samples import BRIDGED_S, TRACK_BREAK_S
from footfall.steps import intervals, outliers, step_lengths
from footfall.tracking.links import NEWCOMER_COST, TIME, UNIT, VX, VY, X, Y
from footfall.tracking.states import States, link_costs
from footfall.types import Bools, Floats, Ints, Tracks

# Distances are in seconds' walk, speeds in walking speeds, and costs in nats.
HOLE = 1.5  # times the usual interval between rows
SLIP, MAX_SPEED = 0.6, 2.5  # nobody gets further than a slip of the box and a run
JITTERS = 5.0  # and this much of the track's own jitter
MAX_STRAY_S = 1.0  # an id that leaps away and is back this soon was never anyone else's
ID_TRUST = 11.0  # how much dearer a link may be for having one id at both ends, where ids are not reused
BLINK_S = 0.5  # across a shorter hole, such an id is trusted short of a leap
RARE = 6.0  # log odds: changes of person that are rarer than this are mishaps, and no sign that ids are reused
OUT_OF_VIEW, ONWARD_S = 0.15, 1.5  # how far beyond where anyone is ever seen, after walking on for this long
DOORWAY = 0.5  # the spread of the places at which people come and go by one way
WALKING = 0.3
SAME_PLACE, MAX_HIDDEN_S = 1.5, 600.0
TURNED_BACK = -0.2  # the dot product of a velocity with another, or with a distance


def split_ids(tracks: Tracks) -> Tracks:
    """Tracks that are each of one person, under the ids that they had. Stray points are dropped."""
    seconds = intervals(tracks)
    if not seconds.any():
        return tracks
    waits = seconds / np.median(seconds[seconds > 0])
    jumps, long_holes = outliers(step_lengths(tracks)), seconds > TRACK_BREAK_S
    suspects = np.flatnonzero(jumps | long_holes | (waits > HOLE))
    if not len(suspects):
        return tracks
    # Leaps would spoil the measure of walking speed, and cutting too often does not.
    states = States(tracks.cut_before(np.flatnonzero(jumps | long_holes)))
    leapt = jumps[suspects] & _too_far(tracks, states, suspects - 1, suspects)
    stray = _strays(tracks, states, suspects[leapt])
    tails, heads = states.around(suspects, np.union1d(tracks.offsets, suspects[leapt | long_holes[suspects]]))
    costs = np.where(leapt | long_holes[suspects], np.inf, link_costs(tails, heads)) - NEWCOMER_COST

    # No tracker follows people out of view, so it says nothing that whoever comes in has the id of someone who left.
    left_view = _left_and_came_into_view(tails, heads, tracks.points)
    moved = np.where(leapt | left_view, np.inf, _moved_while_lost(tails, heads))
    sound = ~stray[suspects] & ~stray[suspects - 1]
    trust = np.select([left_view, seconds[suspects] > BLINK_S], [0.0, ID_TRUST], np.inf)
    plain = sound & (moved > SAME_PLACE) & (costs >= trust)
    odds = _odds_of_same_person(waits, suspects[plain])[suspects]
    likely = sound & (moved > SLIP) & ~long_holes[suspects] & (odds < RARE) & (costs > odds)
    # Ids change hands where people come into view or leave it.
    bounds, cell = np.union1d(tracks.offsets, suspects[plain]), DOORWAY * float(np.median(states.unit))
    arrives = _near_any(tracks.points[suspects], tracks.points[bounds[:-1]], cell)
    likely &= arrives | _near_any(tracks.points[suspects - 1], tracks.points[bounds[1:] - 1], cell)
    return tracks.cut_before(suspects[plain | likely]).where(~stray)


def _too_far(tracks: Tracks, states: States, earlier: Ints, later: Ints) -> Bools:
    """Whether nobody could get from each of some rows to its partner."""
    moved = tracks.points[later] - tracks.points[earlier]
    if tracks.boxes is not None:  # one side of a box also moves when part of the person is hidden
        moved = np.abs(tracks.boxes[later] - tracks.boxes[earlier]).reshape(-1, 2, 2).min(axis=1)
    walked = SLIP + MAX_SPEED * (tracks.time[later] - tracks.time[earlier])
    reach = walked * np.maximum(states.unit[earlier], states.unit[later]) + JITTERS * states.jitter[earlier]
    return np.hypot(*moved.T) > reach


def _strays(tracks: Tracks, states: States, leaps: Ints) -> Bools:
    """The rows between a leap away and a leap straight back."""
    away, back = leaps[:-1], leaps[1:]
    brief = (tracks.owner[away] == tracks.owner[back]) & (tracks.time[back] - tracks.time[away - 1] <= MAX_STRAY_S)
    returned = brief & ~_too_far(tracks, states, away - 1, back)
    stray = np.zeros(len(tracks.time), bool)
    for first, stop in zip(away[returned].tolist(), back[returned].tolist(), strict=True):
        stray[first:stop] = not stray[first - 1]  # what lies between two strays is the person
    return stray


def _left_and_came_into_view(tails: Floats, heads: Floats, points: Floats) -> Bools:
    low, high = points.min(axis=0), points.max(axis=0)
    onward = np.minimum((heads[:, [TIME]] - tails[:, [TIME]]) / 2, ONWARD_S)

    def out_of_view(states: Floats, lag: Floats) -> Bools:
        velocity = states[:, [VX, VY]]
        place, unit = states[:, [X, Y]] + lag * velocity, states[:, [UNIT]]
        beyond = np.maximum(low - place, place - high) > OUT_OF_VIEW * unit
        return (beyond & (np.abs(velocity) > WALKING * unit)).any(axis=1)

    return out_of_view(tails, onward) & out_of_view(heads, -onward)


def _moved_while_lost(tails: Floats, heads: Floats) -> Floats:
    """How far away someone is found who may have stood meanwhile, as trackers lose those who stand; else infinity."""
    hidden, unit = heads[:, TIME] - tails[:, TIME], tails[:, [UNIT]]
    moved = (heads[:, [X, Y]] - tails[:, [X, Y]]) / unit
    before, after = tails[:, [VX, VY]] / unit, heads[:, [VX, VY]] / unit
    # Someone who is found behind where they were going, or going the other way, is the next to come along.
    onward = np.minimum((before * after).sum(axis=1), ((before + after) * moved).sum(axis=1)) > TURNED_BACK
    return np.where(onward & (hidden > BRIDGED_S) & (hidden <= MAX_HIDDEN_S), np.hypot(*moved.T), np.inf)


def _near_any(points: Floats, others: Floats, cell: float) -> Bools:
    """Whether each point is in or beside a cell of a grid that holds one of the others."""
    own, taken = (np.floor(part / cell) @ (1, 1j) for part in (points, others))
    return np.isin(own, np.unique(taken)[:, None] + [x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])


def _odds_of_same_person(waits: Floats, changes: Ints) -> Floats:
    """For each row, the log odds that an id still means the same person after a wait of so many usual intervals.

    They come from how many of this tracker's waits of about that length are among the plain `changes` of person.
    """
    octave = np.log2(waits.clip(1)).round().astype(np.int64)
    total = np.bincount(octave)
    changed = np.bincount(octave[changes], minlength=len(total))
    with np.errstate(divide="ignore"):
        return (np.log(total - changed + 1) - np.log(changed)).clip(0)[octave]
