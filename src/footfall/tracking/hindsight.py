"""From the tracker's pieces to people: join, steady, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from footfall.compiled import kernel
from footfall.linking.people import link
from footfall.tracking.companions import follow_companions
from footfall.tracking.tracker import COLUMNS, Piece
from footfall.types import Bools, Floats, Tracks, offsets_of

WOBBLE_S, SLIP_S = 0.3, 1.0
CARRIED_S = 2.0  # how long someone is taken to stay hidden behind a companion, when they are not seen again
LEAST_SECONDS = 0.8
LEAST_TRAVEL = 0.4  # heights: displays, reflections and things put down do not get about


def people_from(pieces: Sequence[Piece], merging: bool, keep_rooted: bool = False) -> Tracks:
    """From steadied pieces. In order of appearance; an id lists the places of that person's pieces.

    `merging` is for a detector that sees two who overlap as one. `keep_rooted` keeps what never leaves one spot, for a
    caller who can tell a person from a thing.
    """
    rows = np.concatenate([np.empty((0, COLUMNS)), *(piece.rows for piece in pieces)])
    offsets = offsets_of([len(piece.rows) for piece in pieces])
    looks = np.array([piece.look for piece in pieces])
    people = link(
        Tracks([str(place) for place in range(len(pieces))], offsets, rows[:, 0], rows[:, 5:7], rows[:, 1:5], looks)
    )
    if len(people):
        lifelike = (people.ends - people.starts >= LEAST_SECONDS) & (keep_rooted | travels(people))
        people = follow_companions(people.only(lifelike), CARRIED_S if merging else 0.0)
    return people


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


def travels(people: Tracks) -> Bools:
    assert people.boxes is not None
    first = people.offsets[:-1]
    centres = (people.boxes[:, :2] + people.boxes[:, 2:]) / 2
    travel = np.hypot(*(np.maximum.reduceat(centres, first) - np.minimum.reduceat(centres, first)).T)
    height = np.add.reduceat((people.boxes[:, 2:] - people.boxes[:, :2]).max(axis=1), first) / np.diff(people.offsets)
    return travel >= LEAST_TRAVEL * height
