"""From the tracker's pieces to people: smooth them, link them, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from footfall.boxes import body_lengths, centres
from footfall.compiled import kernel
from footfall.linking.people import join
from footfall.tracking.occlusions import link_occlusions
from footfall.tracking.pieces import BOX, COLUMNS, FEET, SCORE, STIRRING, TIME, Piece
from footfall.tracking.stays import link_stays
from footfall.types import STIRS, Floats, Tracks, offsets_of

WOBBLE_S, SLIP_S = 0.3, 1.0
MIN_SECONDS, MIN_STAY_S = 0.6, 1.5  # the second is for someone who goes nowhere
# The score that the better quarter of someone's sightings must reach: the more life they show, the less.
RESTING_SCORE, RESTLESS_SCORE, WALKING_SCORE = 0.78, 0.6, 0.38
WALK, MIN_TRAVEL = 1.2, 0.5  # body lengths; whoever goes less far than the second must be seen to stir
MIN_STIRRED = 0.15  # of the sightings in which that could be told


def people_from(pieces: Sequence[Piece], keep_doubtful: bool = False) -> Tracks:
    """From steadied pieces. In order of appearance; an id lists the places of that person's pieces.

    `keep_doubtful` keeps what has not yet shown itself to be a person.
    """
    rows = np.concatenate([np.empty((0, COLUMNS)), *(piece.rows for piece in pieces)])
    offsets, looks = offsets_of([len(piece.rows) for piece in pieces]), np.array([piece.look for piece in pieces])
    places = [str(place) for place in range(len(pieces))]
    tracks = Tracks(places, offsets, rows[:, TIME], rows[:, FEET], rows[:, BOX], looks)
    if not pieces:
        return tracks
    people = join(tracks, link_stays(tracks, link_occlusions(tracks)))
    if keep_doubtful:
        return people
    own = (np.concatenate([pieces[int(place)].rows for place in places.split()]) for places in people.ids)
    shortest_stay = min(MIN_STAY_S, float(np.ptp(tracks.time)) / 2)  # a clip may be shorter still
    return people.only(np.array([_is_person(theirs, shortest_stay) for theirs in own]))


def _is_person(rows: Floats, shortest_stay: float) -> bool:
    """The network saw them clearly, and they walked or stirred, which a mannequin or a poster does not."""
    scores, stirring = (rows[~np.isnan(rows[:, column]), column] for column in (SCORE, STIRRING))
    if np.ptp(rows[:, TIME]) < MIN_SECONDS or len(scores) < 3:
        return False
    size = np.median(body_lengths(rows[:, BOX]))
    travel = min(np.hypot(*np.ptp(points, axis=0)) for points in (rows[:, FEET], centres(rows[:, BOX]))) / size
    stirred = np.count_nonzero(stirring > STIRS) / (len(stirring) + 2)  # a few sightings prove little
    if travel < MIN_TRAVEL and (stirred <= MIN_STIRRED or np.ptp(rows[:, TIME]) < shortest_stay):
        return False
    walked = np.interp(travel, [0, WALK], [RESTING_SCORE, WALKING_SCORE])
    fidgeted = np.interp(stirred, [MIN_STIRRED, 1], [RESTING_SCORE, RESTLESS_SCORE])
    return bool(np.quantile(scores, 0.75) >= min(walked, fidgeted))


def thumbnails_of(people: Tracks, pieces: Sequence[Piece]) -> list[bytes]:
    """From the longest piece of each of `people_from`."""
    own = ([pieces[int(place)] for place in places.split()] for places in people.ids)
    return [max(theirs, key=lambda piece: len(piece.rows)).thumbnail for theirs in own]


def numbered(people: Tracks) -> Tracks:
    return replace(people, ids=[str(number + 1) for number in range(len(people))])


def steadied(piece: Piece) -> Piece:
    """A running median takes out a box that slipped for a while, and leaves steady motion as it is.

    Boxes slip most along the body, when the legs match the floor, and their width changes with every stride. Those
    get the longer window.
    """
    rows = piece.rows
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
    return replace(piece, rows=steady)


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
