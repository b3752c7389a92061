"""Identify a person by where they were, so that they can be found again in another analysis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.storage.corrections import PersonLocator
from footfall.types import Floats, Tracks

REACH_OF_BOX, REACH_OF_SCENE = 0.4, 0.02  # how far another analysis may move someone, as a share of either
ROUNDING_S = 0.001


class PersonKey(NamedTuple):
    """One person in a result."""

    source: str
    person_id: int

    @property
    def track(self) -> int:
        """Their index in the recording's Tracks."""
        return self.person_id - 1


def recording_of(recordings: Sequence[CameraTracks], person: PersonKey) -> CameraTracks:
    """Return the recording that a person is in, and refuse one who does not exist."""
    for recording in recordings:
        if recording.footage.name == person.source and 1 <= person.person_id <= len(recording.people):
            return recording
    raise FootfallError(person.source, f"it has no person {person.person_id}", "Choose one on the picture")


def positions_at(people: Tracks, track: int, times: Floats) -> Floats:
    """Return the (n, 2) points of one track, interpolated at n times."""
    rows = people.rows(track)
    return np.column_stack([np.interp(times, people.time[rows], axis) for axis in people.points[rows].T])


def locator_of(recordings: Sequence[CameraTracks], person: PersonKey, time: float) -> PersonLocator:
    """Return where a person is at `time` seconds, in the form in which corrections and examples store it."""
    recording = recording_of(recordings, person)
    people, digest = recording.people, recording.footage.digest
    if people.boxes is None:
        reach = REACH_OF_SCENE * np.ptp(people.points, axis=0).max()
    else:
        top_left, bottom_right = np.hsplit(people.boxes[people.rows(person.track)], 2)
        reach = REACH_OF_BOX * np.median((bottom_right - top_left).max(axis=1))
    ((x, y),), ids = positions_at(people, person.track, np.array([time])), people.ids[person.track]
    return PersonLocator(source=person.source, digest=digest, track_ids=ids, time=time, x=x, y=y, reach=float(reach))


def find_person(recordings: Sequence[CameraTracks], who: PersonLocator) -> PersonKey | None:
    """Return whoever is nearest to that place at that time, in the same recording under any name."""
    same = [one for one in recordings if who.digest and one.footage.digest == who.digest]
    named = [one for one in recordings if one.footage.name == who.source]
    for recording in [one for one in same if one.footage.name == who.source] or same or named:
        people = recording.people
        present = np.flatnonzero((people.starts <= who.time + ROUNDING_S) & (people.ends >= who.time - ROUNDING_S))
        near = []
        for track in present.tolist():
            distance = np.hypot(*(positions_at(people, track, np.array([who.time]))[0] - (who.x, who.y)))
            other_ids = people.ids[track] != who.track_ids
            # Another file of the same name may be another day's, with a stranger on the spot.
            if distance <= who.reach and (same or not other_ids):
                near.append((distance, other_ids, PersonKey(recording.footage.name, track + 1)))
        if near:
            return min(near)[-1]
    return None
