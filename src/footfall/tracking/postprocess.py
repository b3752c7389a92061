"""Track post-processing: smooth the tracklets, link them into people, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from footfall.boxes import body_lengths, centres
from footfall.compiled import kernel
from footfall.tracking.doubles import doubles
from footfall.tracking.join import join
from footfall.tracking.links import link_occlusions, link_stays
from footfall.tracking.parameters import TRACKING, TrackingParameters
from footfall.tracking.tracklets import BOX, FEET, MOTION, SCORE, TIME, Tracklet, pack
from footfall.types import MIN_MOTION, Bools, Floats, Ints, Tracks, offsets_of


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
        rows, offsets, _ = pack([one for own in members for one in own])
        kept = _are_people(rows, offsets[offsets_of(list(map(len, members)))], min_stay_s, params)
        people, members = people.only(kept), list(compress(members, kept))
        assert people.boxes is not None
        single = ~doubles(people.time, people.boxes, people.offsets, params.max_duplicate_share)
        people, members = people.only(single), list(compress(members, single))
    return numbered(people), members


def _are_people(rows: Floats, offsets: Ints, min_stay_s: float, params: TrackingParameters) -> Bools:
    """Whether each run of rows is of something detected clearly that walked or moved, as a mannequin does not."""
    firsts, places = offsets[:-1], np.column_stack([rows[:, TIME], rows[:, FEET], centres(rows[:, BOX])])
    seconds, *sides = (np.maximum.reduceat(places, firsts) - np.minimum.reduceat(places, firsts)).T
    size = quantiles_of_runs(body_lengths(rows[:, BOX]), offsets, 0.5)
    travel = np.minimum(np.hypot(*sides[:2]), np.hypot(*sides[2:])) / size
    marks = ~np.isnan(rows[:, SCORE]), ~np.isnan(rows[:, MOTION]), rows[:, MOTION] > MIN_MOTION
    detections, measured, moved = (np.add.reduceat(mark, firsts, dtype=int) for mark in marks)
    motion_share = moved / (measured + 2)  # a few detections prove little
    alive = (travel >= params.min_travel) | ((motion_share > params.min_motion_share) & (seconds >= min_stay_s))
    # The more life something shows, the lower the score that it needs.
    by_travel = np.interp(travel, [0, params.full_travel], [params.still_score, params.walking_score])
    by_motion = np.interp(motion_share, [params.min_motion_share, 1], [params.still_score, params.moving_score])
    clear = quantiles_of_runs(rows[:, SCORE], offsets, 0.75) >= np.minimum(by_travel, by_motion)
    return (seconds >= params.min_duration_s) & (detections >= 3) & alive & clear


def quantiles_of_runs(values: Floats, offsets: Ints, share: float) -> Floats:
    """Return a quantile of each run of values, none of which is empty. NaNs are left out, unless there is no other."""
    firsts = offsets[:-1]
    ordered = values[np.lexsort((values, np.repeat(firsts, np.diff(offsets))))]  # NaNs go last
    places = share * (np.add.reduceat(~np.isnan(values), firsts, dtype=int) - 1).clip(0)
    below, above = (ordered[firsts + rounded(places).astype(int)] for rounded in (np.floor, np.ceil))
    return below + places % 1 * (above - below)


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
    middle = _median_to_the_ends(time, (near[across] + far[across]) / 2, params.short_median_s)
    half = running_median(time, (far[across] - near[across]) / 2, params.long_median_s)
    near[across], far[across] = middle - half, middle + half
    # The feet get no end rule. They decide crossings, and a first or last detection is often of only part of someone.
    feet[across] = running_median(time, feet[across].copy(), params.short_median_s)
    # What the median leaves is small, and a short mean takes it out.
    coordinates[1:-1] = (coordinates[:-2] + coordinates[1:-1] + coordinates[2:]) / 3
    return replace(tracklet, rows=rows)


def _median_to_the_ends(time: Floats, values: Floats, reach: float) -> Floats:
    """Return the running median with Tukey's end rule, or a walker would seem to stop short, and be hard to link."""
    medians = running_median(time, values, reach)
    for end, inner, next_in in ((0, 1, 2), (-1, -2, -3)) if len(values) > 3 else ():
        medians[end] = sorted([values[end], medians[inner], 3 * medians[inner] - 2 * medians[next_in]])[1]
    return medians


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
