"""Track post-processing: smooth the tracklets, link them into people, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from footfall.boxes import body_lengths, centres
from footfall.compiled import kernel
from footfall.tracking.join import join
from footfall.tracking.links import link_occlusions, link_stays
from footfall.tracking.parameters import TRACKING, TrackingParameters
from footfall.tracking.tracklets import BOX, FEET, MOTION, SCORE, TIME, Tracklet, pack
from footfall.types import MIN_MOTION, Floats, Tracks


def link_tracklets(
    tracklets: Sequence[Tracklet], keep_unconfirmed: bool = False, params: TrackingParameters = TRACKING
) -> tuple[Tracks, list[list[Tracklet]]]:
    """Link smoothed tracklets into people. `keep_unconfirmed` keeps what has not yet shown itself to be a person.

    Return their tracks, in order of appearance with ids from 1, and each person's tracklets, earliest first.
    """
    rows, offsets, appearance = pack(tracklets)
    tracks = Tracks([""] * len(tracklets), offsets, rows[:, TIME], rows[:, FEET], rows[:, BOX], appearance)
    if not tracklets:
        return tracks, []
    successors = link_occlusions(tracks, params)
    link_stays(tracks, successors, params)
    people, chains = join(tracks, successors)
    members = [[tracklets[place] for place in chain] for chain in chains]
    if not keep_unconfirmed:
        min_stay_s = min(params.min_stay_s, float(np.ptp(tracks.time)) / 2)  # a clip may be shorter still
        kept = [_is_person(np.concatenate([one.rows for one in own]), min_stay_s, params) for own in members]
        people, members = people.only(np.array(kept)), list(compress(members, kept))
    return numbered(people), members


def _is_person(rows: Floats, min_stay_s: float, params: TrackingParameters) -> bool:
    """Whether the rows are of something detected clearly that walked or moved, as a mannequin or poster does not."""
    scores, motion = (rows[~np.isnan(rows[:, column]), column] for column in (SCORE, MOTION))
    if np.ptp(rows[:, TIME]) < params.min_duration_s or len(scores) < 3:
        return False
    size = np.median(body_lengths(rows[:, BOX]))
    travel = min(np.hypot(*np.ptp(points, axis=0)) for points in (rows[:, FEET], centres(rows[:, BOX]))) / size
    motion_share = np.count_nonzero(motion > MIN_MOTION) / (len(motion) + 2)  # a few detections prove little
    if travel < params.min_travel and (motion_share <= params.min_motion_share or np.ptp(rows[:, TIME]) < min_stay_s):
        return False
    # The more life something shows, the lower the score that it needs.
    by_travel = np.interp(travel, [0, params.full_travel], [params.still_score, params.walking_score])
    by_motion = np.interp(motion_share, [params.min_motion_share, 1], [params.still_score, params.moving_score])
    return bool(np.quantile(scores, 0.75) >= min(by_travel, by_motion))


def numbered(people: Tracks) -> Tracks:
    """Return the tracks with ids that count from 1."""
    return replace(people, ids=[str(number + 1) for number in range(len(people))])


def smooth_tracklet(tracklet: Tracklet, params: TrackingParameters = TRACKING) -> Tracklet:
    """Return a tracklet smoothed by running medians, which remove a box that slipped and leave steady motion alone.

    Boxes slip most along the body, when the legs match the floor, and their width changes with every stride. Those
    get the longer window.
    """
    time, rows = tracklet.time.copy(), tracklet.rows.copy()
    coordinates = rows[:, BOX.start : FEET.stop]
    near, far, feet = coordinates.T.reshape(3, 2, -1)  # views, each of x and y
    width, height = np.median(far - near, axis=1)
    along, across = (1, 0) if height >= width else (0, 1)
    for point in (near, far, feet):
        point[along] = running_median(time, point[along].copy(), params.long_median_s)
    middle = running_median(time, (near[across] + far[across]) / 2, params.short_median_s)
    half = running_median(time, (far[across] - near[across]) / 2, params.long_median_s)
    near[across], far[across] = middle - half, middle + half
    feet[across] = running_median(time, feet[across].copy(), params.short_median_s)
    # What the median leaves is small, and a short mean takes it out.
    coordinates[1:-1] = (coordinates[:-2] + coordinates[1:-1] + coordinates[2:]) / 3
    return replace(tracklet, rows=rows)


@kernel
def running_median(time: Floats, values: Floats, reach: float) -> Floats:
    """Return the median round each value, over `reach` seconds to each side and at least three values."""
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
