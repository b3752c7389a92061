"""From the tracker's pieces to people: join, steady, and drop what never behaved like a person."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from footfall.linking.people import link
from footfall.tracking.companions import follow_companions
from footfall.tracking.tracker import COLUMNS, Piece
from footfall.types import Floats, Tracks, offsets_of

LEAST_SECONDS = 0.8
LEAST_TRAVEL = 0.4  # heights: displays, reflections and things put down do not get about


def people_from(pieces: Sequence[Piece]) -> Tracks:
    """Tracks numbered from 1, in order of appearance."""
    rows = np.concatenate([np.empty((0, COLUMNS)), *(_steadied(piece.rows) for piece in pieces)])
    offsets = offsets_of([len(piece.rows) for piece in pieces])
    looks = np.array([piece.look for piece in pieces])
    people = link(Tracks([""] * len(pieces), offsets, rows[:, 0], rows[:, 5:7], rows[:, 1:5], looks))
    if len(people):
        people = follow_companions(people.where(_lifelike(people)[people.owner]))
    return replace(people, ids=[str(number + 1) for number in range(len(people))])


def _steadied(rows: Floats) -> Floats:
    """A running median of five takes out a box that slipped for a frame or two, and leaves steady motion as it is."""
    if len(rows) < 5:
        return rows
    steady = rows.copy()
    steady[2:-2, 1:] = np.median(np.lib.stride_tricks.sliding_window_view(rows[:, 1:], 5, axis=0), axis=-1)
    return steady


def _lifelike(people: Tracks) -> Floats:
    assert people.boxes is not None
    first = people.offsets[:-1]
    centres = (people.boxes[:, :2] + people.boxes[:, 2:]) / 2
    travel = np.hypot(*(np.maximum.reduceat(centres, first) - np.minimum.reduceat(centres, first)).T)
    height = np.add.reduceat((people.boxes[:, 2:] - people.boxes[:, :2]).max(axis=1), first) / np.diff(people.offsets)
    return (people.ends - people.starts >= LEAST_SECONDS) & (travel >= LEAST_TRAVEL * height)
