"""Count once the time that an earlier result shares with another source, as they cannot be merged like files."""

from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from footfall.batch.alignment import EXACT_S, align_tracks
from footfall.batch.files import Recording
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.video.stamps import name_two_cameras


def without_repeats(read: dict[Recording, CameraTracks]) -> list[CameraTracks]:
    """Return the tracks of each recording, less the time for which an earlier one has the same people."""
    kept = dict(read)
    clocked = {one: tracks.footage for one, tracks in read.items() if tracks.footage.clock}
    starts = {one: footage.clock_at(footage.start).timestamp() for one, footage in clocked.items()}
    ends = {one: footage.clock_at(footage.end).timestamp() for one, footage in clocked.items()}
    running: list[Recording] = []
    for later in sorted(clocked, key=lambda one: (round(starts[one]), -ends[one])):
        running = [earlier for earlier in running if ends[earlier] > starts[later] + EXACT_S]
        for earlier in running:
            merged_as_files = earlier.first.kind == later.first.kind != "result"
            if merged_as_files or earlier not in kept or later not in kept:
                continue
            if (cut := _repeated_until(kept[earlier], kept[later])) is None:
                continue
            note = f"{kept[later].footage.name}: the time that {kept[earlier].footage.name} also holds counts once."
            kept[earlier] = replace(kept[earlier], notes=[*kept[earlier].notes, note])
            if kept[later].footage.end - cut <= EXACT_S:
                del kept[later]
            else:
                kept[later] = _from(kept[later], cut)
        running.append(later)
    return list(kept.values())


def _repeated_until(first: CameraTracks, second: CameraTracks) -> float | None:
    """Return the time in `second` up to which it repeats `first`, or None if it does not."""
    ours, theirs = first.footage, second.footage
    if name_two_cameras(Path(ours.name), Path(theirs.name)):
        return None
    offset = theirs.clock_at(0).timestamp() - ours.clock_at(0).timestamp()
    cut = min(ours.end - offset, theirs.end)
    found = align_tracks(first.people, second.people, offset, EXACT_S, (theirs.start, cut))
    return cut if found.match == "same" else None


def _from(tracks: CameraTracks, cut: float) -> CameraTracks:
    """Return what comes after `cut` seconds. Whoever is in view at that moment has already been counted."""
    footage, new = tracks.footage, tracks.people.starts >= cut
    new_index = (np.cumsum(new) - 1).tolist()
    missing = tuple((max(start, cut), end) for start, end in footage.missing if end > cut)
    unreliable = tuple(one._replace(start=max(one.start, cut)) for one in footage.unreliable if one.end > cut)
    return replace(
        tracks,
        footage=replace(footage, start=cut, missing=missing, unreliable=unreliable),
        people=tracks.people.only(new),
        actions=[replace(action, track=new_index[action.track]) for action in tracks.actions if new[action.track]],
        thumbnails=list(compress(tracks.thumbnails, new)),
    )
