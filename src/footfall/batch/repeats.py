"""An earlier result may hold the same time as another source, which cannot be joined to it as files are."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from footfall.batch.alignment import align_tracks
from footfall.batch.sequences import EXACT_S
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import Span
from footfall.video.stamps import name_two_cameras


def without_repeats(recordings: Sequence[CameraTracks], kinds: Sequence[object]) -> list[CameraTracks]:
    """Each reading from where those before it end. Two of one kind, other than None, have been compared as files."""
    kept: list[CameraTracks | None] = list(recordings)
    spans = {place: _clock_span(one) for place, one in enumerate(recordings) if one.footage.clock}
    running: list[int] = []
    for later in sorted(spans, key=lambda place: (round(spans[place][0]), -spans[place][1])):
        running = [earlier for earlier in running if spans[earlier][1] > spans[later][0] + EXACT_S]
        for earlier in running:
            first, second = kept[earlier], kept[later]
            if first and second and (kinds[later] is None or kinds[earlier] != kinds[later]):
                kept[earlier], kept[later] = _parted(first, second)
        running.append(later)
    return [one for one in kept if one]


def _clock_span(recording: CameraTracks) -> Span:
    footage = recording.footage
    return footage.clock_at(footage.start).timestamp(), footage.clock_at(footage.end).timestamp()


def _parted(first: CameraTracks, second: CameraTracks) -> tuple[CameraTracks, CameraTracks | None]:
    ours, theirs = first.footage, second.footage
    offset = theirs.clock_at(0).timestamp() - ours.clock_at(0).timestamp()
    cut = min(ours.end - offset, theirs.end)
    if name_two_cameras(Path(ours.name), Path(theirs.name)):
        return first, second
    if align_tracks(first.people, second.people, offset, EXACT_S, (theirs.start, cut)).verdict != "same":
        return first, second
    first = replace(first, notes=[*first.notes, f"{theirs.name}: the time that {ours.name} also holds counts once."])
    if theirs.end - cut <= EXACT_S:
        return first, None
    new = second.people.starts >= cut  # whoever is in view at the cut has been counted
    place = (np.cumsum(new) - 1).tolist()
    missing = tuple((max(start, cut), end) for start, end in theirs.missing if end > cut)
    unreliable = tuple(doubt._replace(start=max(doubt.start, cut)) for doubt in theirs.unreliable if doubt.end > cut)
    return first, replace(
        second,
        footage=replace(theirs, start=cut, missing=missing, unreliable=unreliable),
        people=second.people.only(new),
        actions=[replace(action, track=place[action.track]) for action in second.actions if new[action.track]],
        thumbnails=[thumbnail for thumbnail, keep in zip(second.thumbnails, new, strict=False) if keep],
    )
