"""Merge the people whom the user says are one, and split those who are two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.pipeline.camera_tracks import CameraTracks, whole_span
from footfall.pipeline.locators import ROUNDING_S, find_track
from footfall.storage.corrections import Correction
from footfall.types import Activity, Floats, Ints, Tracks, offsets_of

MIN_PART_ROWS = 2  # observations on each side of a split
SEEN_STEPS = 2.5  # of a track's usual step: a longer one is a hole, which another track may fill


class Regrouping(NamedTuple):
    """A recording's people after merges and splits. The second person of a split comes last."""

    recording: CameraTracks
    unchanged: Mapping[int, int]  # the new place of each person who was left alone, by their old one
    changed: frozenset[int]  # the places of the others
    applied: Mapping[str, int]  # the person that each edit made, by its id


def regroup(recording: CameraTracks, edits: Sequence[Correction]) -> Regrouping:
    """Apply merges and splits in order. One whose people cannot be found is passed over."""
    found = recording.people
    if not edits:
        return Regrouping(recording, {}, frozenset(), {})
    parts: list[Ints] = [np.arange(*ends) for ends in pairwise(found.offsets)]  # each person's rows
    now, marks = recording, dict[str, int]()
    for edit in edits:
        if (track := find_track(now, edit.who)) is None:
            continue
        if edit.other:
            if (other := find_track(now, edit.other)) is None or other == track:
                continue
            track, other = sorted((track, other))
            parts[track] = _merged(found.time, parts[track], parts.pop(other))
            marks = {key: track if place == other else place - (place > other) for key, place in marks.items()}
        else:
            cut = int(np.searchsorted(found.time[parts[track]], edit.who.time - ROUNDING_S))
            if not MIN_PART_ROWS <= cut <= len(parts[track]) - MIN_PART_ROWS:
                continue
            parts.append(parts[track][cut:])
            parts[track] = parts[track][:cut]
            marks[f"{edit.id} second"] = len(parts) - 1
        marks[edit.id] = track
        now = CameraTracks(recording.footage, _people_of(found, parts))
    if not marks:
        return Regrouping(recording, {}, frozenset(), {})
    changed, firsts = frozenset(marks.values()), [int(found.owner[rows[0]]) for rows in parts]
    unchanged = {old: new for new, old in enumerate(firsts) if new not in changed}
    bouts = [replace(one, track=unchanged[one.track]) for one in recording.actions if one.track in unchanged]
    bouts += [bout for track in sorted(changed) for bout in _bouts_in(recording, parts[track], track)]
    thumbnails = [recording.thumbnails[old] for old in firsts] if recording.thumbnails else ()
    now = replace(now, actions=bouts, thumbnails=thumbnails)
    return Regrouping(now, unchanged, changed, {edit.id: marks[edit.id] for edit in edits if edit.id in marks})


def _merged(time: Floats, one: Ints, other: Ints) -> Ints:
    """Return two people's rows as one person's. While both are seen, the rows of the one seen more are kept."""
    kept, spare = (one, other) if len(one) >= len(other) else (other, one)
    steps = np.diff(time[kept])
    seen = np.concatenate([[False], steps <= SEEN_STEPS * np.median(steps) if len(steps) else [], [False]])
    doubled = seen[np.searchsorted(time[kept], time[spare])].astype(bool) | np.isin(time[spare], time[kept])
    rows = np.concatenate([kept, spare[~doubled]])
    return rows[np.argsort(time[rows])]


def _people_of(found: Tracks, parts: Sequence[Ints]) -> Tracks:
    def ids(rows: Ints) -> str:
        owners = dict.fromkeys(found.owner[rows].tolist())
        return " ".join(found.ids[track] for track in owners)

    rows, offsets = np.concatenate(parts), offsets_of([len(part) for part in parts])
    boxes = None if found.boxes is None else found.boxes[rows]
    return Tracks(list(map(ids, parts)), offsets, found.time[rows], found.points[rows], boxes)


def _bouts_in(recording: CameraTracks, rows: Ints, track: int) -> list[Activity]:
    """Return the bouts of action of the person who now has these rows, cut to the time that they are theirs."""
    people, bouts = recording.people, []
    for owner in np.unique(people.owner[rows]).tolist():
        first, last = people.time[rows[people.owner[rows] == owner]][[0, -1]].tolist()
        own = ((one, max(one.start, first), min(one.end, last)) for one in recording.actions if one.track == owner)
        bouts += [whole_span(track, one.name, start, end, one.confidence) for one, start, end in own if end > start]
    return bouts
