"""From the tracker's pieces to people: smooth them, link them, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from footfall.boxes import body_lengths, centres
from footfall.compiled import kernel
from footfall.tracking.join import chains_of, join
from footfall.tracking.occlusions import link_occlusions
from footfall.tracking.stays import link_stays
from footfall.tracking.tracklets import BOX, COLUMNS, FEET, MOTION, SCORE, TIME, Tracklet
from footfall.types import MIN_MOTION, Floats, Tracks, offsets_of

WOBBLE_S, SLIP_S = 0.3, 1.0
MIN_SECONDS, MIN_STAY_S = 0.6, 1.5  # the second is for someone who goes nowhere
# The score that the better quarter of someone's sightings must reach: the more life they show, the less.
RESTING_SCORE, RESTLESS_SCORE, WALKING_SCORE = 0.78, 0.6, 0.38
WALK, MIN_TRAVEL = 1.2, 0.5  # body lengths; whoever goes less far than the second must be seen to stir
MIN_STIRRED = 0.15  # of the sightings in which that could be told


class People(NamedTuple):
    tracks: Tracks  # in order of appearance, with ids from 1
    tracklets: list[list[Tracklet]]  # of each person, earliest first


def link_tracklets(tracklets: Sequence[Tracklet], keep_doubtful: bool = False) -> People:
    """Link smoothed tracklets into people. `keep_doubtful` keeps what has not yet shown itself to be a person."""
    rows = np.concatenate([np.empty((0, COLUMNS)), *(tracklet.rows for tracklet in tracklets)])
    offsets, appearance = (
        offsets_of([len(tracklet.rows) for tracklet in tracklets]),
        np.array([tracklet.appearance for tracklet in tracklets]),
    )
    tracks = Tracks([""] * len(tracklets), offsets, rows[:, TIME], rows[:, FEET], rows[:, BOX], appearance)
    if not tracklets:
        return People(tracks, [])
    successor = link_stays(tracks, link_occlusions(tracks))
    people, own = join(tracks, successor), [[tracklets[n] for n in chain] for chain in chains_of(tracks, successor)]
    if not keep_doubtful:
        shortest_stay = min(MIN_STAY_S, float(np.ptp(tracks.time)) / 2)  # a clip may be shorter still
        kept = [_is_person(np.concatenate([one.rows for one in theirs]), shortest_stay) for theirs in own]
        people, own = people.only(np.array(kept)), list(compress(own, kept))
    return People(numbered(people), own)


def _is_person(rows: Floats, shortest_stay: float) -> bool:
    """The network saw them clearly, and they walked or stirred, which a mannequin or a poster does not."""
    scores, motion = (rows[~np.isnan(rows[:, column]), column] for column in (SCORE, MOTION))
    if np.ptp(rows[:, TIME]) < MIN_SECONDS or len(scores) < 3:
        return False
    size = np.median(body_lengths(rows[:, BOX]))
    travel = min(np.hypot(*np.ptp(points, axis=0)) for points in (rows[:, FEET], centres(rows[:, BOX]))) / size
    stirred = np.count_nonzero(motion > MIN_MOTION) / (len(motion) + 2)  # a few sightings prove little
    if travel < MIN_TRAVEL and (stirred <= MIN_STIRRED or np.ptp(rows[:, TIME]) < shortest_stay):
        return False
    walked = np.interp(travel, [0, WALK], [RESTING_SCORE, WALKING_SCORE])
    fidgeted = np.interp(stirred, [MIN_STIRRED, 1], [RESTING_SCORE, RESTLESS_SCORE])
    return bool(np.quantile(scores, 0.75) >= min(walked, fidgeted))


def numbered(people: Tracks) -> Tracks:
    return replace(people, ids=[str(number + 1) for number in range(len(people))])


def smooth_tracklet(tracklet: Tracklet) -> Tracklet:
    """A running median takes out a box that slipped for a while, and leaves steady motion as it is.

    Boxes slip most along the body, when the legs match the floor, and their width changes with every stride. Those
    get the longer window.
    """
    rows = tracklet.rows
    along = int(np.median(rows[:, 4] - rows[:, 2]) >= np.median(rows[:, 3] - rows[:, 1]))
    time, steady = rows[:, 0].copy(), rows.copy()
    for column in (1 + along, 3 + along, 5 + along):
        steady[:, column] = running_median(time, rows[:, column].copy(), SLIP_S)
    low, high, foot = 2 - along, 4 - along, 6 - along
    middle = running_median(time, (rows[:, low] + rows[:, high]) / 2, WOBBLE_S)
    half = running_median(time, (rows[:, high] - rows[:, low]) / 2, SLIP_S)
    steady[:, low], steady[:, high] = middle - half, middle + half
    steady[:, foot] = running_median(time, rows[:, foot].copy(), WOBBLE_S)
    # What the median leaves is small, and a short mean takes it out.
    steady[1:-1, 1:7] = (steady[:-2, 1:7] + steady[1:-1, 1:7] + steady[2:, 1:7]) / 3
    return replace(tracklet, rows=steady)


@kernel
def running_median(time: Floats, values: Floats, reach: float) -> Floats:
    """The median of as many rows on each side as lie within `reach` seconds, and of the end's three at the ends."""
    medians, ordered = np.empty(len(values)), np.empty(len(values))
    for i in range(len(values)):
        centre, side = min(max(i, 1), len(values) - 2), 1
        while side < centre < len(values) - 1 - side and time[centre + side + 1] - time[centre - side - 1] <= 2 * reach:
            side += 1
        for count in range(2 * side + 1):
            value, place = values[centre - side + count], count
            while place and ordered[place - 1] > value:
                ordered[place] = ordered[place - 1]
                place -= 1
            ordered[place] = value
        medians[i] = ordered[side]
    return medians
