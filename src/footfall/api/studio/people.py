"""Point at a person, and find them again in another analysis."""

from collections.abc import Sequence

import numpy as np

from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.storage.corrections import PersonLocator
from footfall.types import Floats, Tracks

REACH_OF_BOX, REACH_OF_SCENE = 0.4, 0.02
ROUNDING_S = 0.001

Person = tuple[str, int]  # the source and the person_id


def recording_of(recordings: Sequence[CameraTracks], person: Person) -> CameraTracks:
    source, number = person
    for recording in recordings:
        if recording.footage.name == source and 1 <= number <= len(recording.people):
            return recording
    raise FootfallError(source, f"it has no person {number}", "Choose one on the picture")


def places_at(people: Tracks, track: int, times: Floats) -> Floats:
    rows = people.rows(track)
    return np.column_stack([np.interp(times, people.time[rows], axis) for axis in people.points[rows].T])


def locator_of(recordings: Sequence[CameraTracks], person: Person, time: float) -> PersonLocator:
    recording, track = recording_of(recordings, person), person[1] - 1
    people, boxes = recording.people, recording.people.boxes
    if boxes is None:
        reach = REACH_OF_SCENE * np.ptp(people.points, axis=0).max()
    else:
        reach = REACH_OF_BOX * np.median((boxes[people.rows(track), 2:] - boxes[people.rows(track), :2]).max(axis=1))
    ((x, y),) = places_at(people, track, np.array([time]))
    return PersonLocator(
        source=person[0], digest=recording.footage.digest, track_ids=people.ids[track], time=time, x=x, y=y, reach=reach
    )


def find_again(recordings: Sequence[CameraTracks], who: PersonLocator) -> Person | None:
    """Whoever is nearest to that place at that time, in the same recording under any name."""
    same = [one for one in recordings if who.digest and one.footage.digest == who.digest]
    named = [one for one in recordings if one.footage.name == who.source]
    for recording in [one for one in same if one.footage.name == who.source] or same or named:
        people = recording.people
        present = np.flatnonzero((people.starts <= who.time + ROUNDING_S) & (people.ends >= who.time - ROUNDING_S))
        offs = [
            (np.hypot(*(places_at(people, track, np.array([who.time]))[0] - (who.x, who.y))), track)
            for track in present.tolist()
        ]
        # Another file of the same name may be another day's, with a stranger on the spot.
        near = [
            (off, people.ids[track] != who.track_ids, track)
            for off, track in offs
            if off <= who.reach and (same or people.ids[track] == who.track_ids)
        ]
        if near:
            return recording.footage.name, min(near)[2] + 1
    return None
