"""Identify a person by where they were, so that they can be found again in another analysis."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from footfall.pipeline.camera_tracks import CameraTracks
from footfall.storage.corrections import Correction, PersonLocator
from footfall.types import Floats, Footage, Tracks

REACH_OF_BOX, REACH_OF_SCENE = 0.4, 0.02  # how far another analysis may move someone, as a share of either
ROUNDING_S = 0.001


def positions_at(people: Tracks, track: int, times: Floats) -> Floats:
    """Return the (n, 2) points of one track, interpolated at n times."""
    rows = people.rows(track)
    return np.column_stack([np.interp(times, people.time[rows], axis) for axis in people.points[rows].T])


def locator_of(recording: CameraTracks, track: int | None, time: float) -> PersonLocator:
    """Return where a person is at `time` seconds. With no track, it locates only that time in the recording."""
    footage, people, place = recording.footage, recording.people, {"track_ids": "", "x": 0, "y": 0, "reach": 0}
    if track is not None:
        if people.boxes is None:
            reach = REACH_OF_SCENE * np.ptp(people.points, axis=0).max()
        else:
            top_left, bottom_right = np.hsplit(people.boxes[people.rows(track)], 2)
            reach = REACH_OF_BOX * np.median((bottom_right - top_left).max(axis=1))
        ((x, y),) = positions_at(people, track, np.array([time]))
        place = {"track_ids": people.ids[track], "x": x, "y": y, "reach": float(reach)}
    source = {"source": footage.name, "digest": footage.digest, "camera": footage.camera}
    return PersonLocator.model_validate(source | place | {"time": time, "clock": _unix_clock(footage)})


def find_track(recording: CameraTracks, who: PersonLocator) -> int | None:
    """Return whoever is nearest to that place at that time, given a locator that `SourceIndex` has placed here."""
    people, near = recording.people, []
    present = np.flatnonzero((people.starts <= who.time + ROUNDING_S) & (people.ends >= who.time - ROUNDING_S))
    for track in present.tolist():
        distance = np.hypot(*(positions_at(people, track, np.array([who.time]))[0] - (who.x, who.y)))
        other_ids = not _own_ids(people.ids[track]) & _own_ids(who.track_ids)
        # Another file of the same name may be another day's, with a stranger on the spot.
        if distance <= who.reach and (is_same_footage(recording.footage, who) or not other_ids):
            near.append((distance, other_ids, track))
    return min(near)[-1] if near else None


def is_same_footage(footage: Footage, who: PersonLocator) -> bool:
    """Return whether a placed locator is known to be of this footage, and not only of a file of its name."""
    return bool(who.digest) and who.digest == footage.digest


class SourceIndex:
    """Finds the source that a locator is of, which may since have been renamed, or joined to other files."""

    def __init__(self, footage: Iterable[Footage]) -> None:
        self._by_name: dict[str, Footage] = {}
        self._by_digest = defaultdict[str, list[tuple[Footage, float]]](list)
        self._by_camera = defaultdict[str | None, list[Footage]](list)
        self.add(footage)

    def add(self, footage: Iterable[Footage]) -> None:
        for one in footage:
            self._by_name[one.name] = one
            for digest, start in _starts_by_digest(one).items():
                self._by_digest[digest].append((one, start))
            self._by_camera[one.camera].append(one)

    def remove(self, names: Iterable[str]) -> None:
        for one in map(self._by_name.pop, names):
            for digest, start in _starts_by_digest(one).items():
                self._by_digest[digest].remove((one, start))
            self._by_camera[one.camera].remove(one)

    def place(self, who: PersonLocator) -> PersonLocator | None:
        """Return the locator under its source's present name and in its seconds, or None if the source is not here."""
        holders, named = self._by_digest.get(who.digest, []), self._by_name.get(who.source)
        holders = [pair for pair in holders if pair[0] is named] or holders
        if not holders and who.clock is not None:
            candidates = [*([named] if named else []), *self._by_camera.get(who.camera, ())]
            shifts = ((one, who.clock - clock) for one in candidates if (clock := _unix_clock(one)) is not None)
            holders = [(one, shift) for one, shift in shifts if one.start <= who.time + shift <= one.end]
        if not holders:
            return who if named else None
        footage, shift = holders[0]
        return who.model_copy(update={"source": footage.name, "digest": footage.digest, "time": who.time + shift})

    def by_source(self, corrections: Iterable[Correction]) -> dict[str, list[Correction]]:
        """Return the corrections of each source that has any, by its name and in its seconds. The oldest come first."""
        found = defaultdict(list)
        for one in corrections:
            if who := self.place(one.who):
                shift, other = who.time - one.who.time, one.other and (self.place(one.other) or one.other)
                moved = {"who": who, "other": other, "start": one.start + shift, "end": one.end + shift}
                found[who.source].append(one.model_copy(update=moved))
        return {source: sorted(own, key=lambda one: one.made.timestamp()) for source, own in found.items()}


def corrections_by_source(corrections: Iterable[Correction], footage: Sequence[Footage]) -> dict[str, list[Correction]]:
    """Return the corrections of some footage, as `SourceIndex.by_source` does."""
    return SourceIndex(footage).by_source(corrections)


def _starts_by_digest(footage: Footage) -> dict[str, float]:
    """Return the second at which a recording, and each of its files, begins."""
    starts = {part.digest: part.start for part in footage.parts} | {footage.digest: 0.0}
    return {digest: start for digest, start in starts.items() if digest}


def _unix_clock(footage: Footage) -> float | None:
    return footage.clock.timestamp() if footage.clock else None


def _own_ids(track_ids: str) -> set[str]:
    """Return the tracker's ids, without the numbers that they take when their file is joined to others."""
    return {re.sub(r"^\d+:", "", one) for one in track_ids.split()}
