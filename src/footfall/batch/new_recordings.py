"""Read those of a camera's files that its history does not hold yet, and count once what they share with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import NamedTuple

from footfall.batch.alignment import EXACT_S
from footfall.batch.cameras import CameraInput, read_cameras
from footfall.batch.file_listing import FileListing
from footfall.batch.overlaps import repeated_until, without_repeats
from footfall.batch.runner import Batch
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.pipeline.camera_tracks import CameraTracks, recordings_of
from footfall.pipeline.models import Model
from footfall.pipeline.uptime import Uptime
from footfall.project import Camera
from footfall.result import FOUND_TABLES
from footfall.storage.history import History, StoredRecording


@dataclass(frozen=True)
class CameraFiles:
    """A camera of a project, whose `sources` are paths, and how its files are read."""

    camera: Camera
    hints: Hints
    video: VideoOptions
    uptime: Uptime | None
    models: Sequence[Model]
    digest: str  # of those settings. Files that were read with others are read again, if they are still there.
    prefix: str  # of the names of its sources
    needs_clock: bool


class Additions(NamedTuple):
    """What a camera's files change in a history."""

    recordings: list[CameraTracks]
    replaced: list[StoredRecording]
    errors: list[FootfallError]


def read_new(files: CameraFiles, history: History, batch: Batch) -> Additions:
    """Return the recordings that are new or have changed. The camera's state in `history` notes their files."""
    camera, hints, state = files.camera, files.hints, history.states[files.camera.name]
    listing = FileListing(camera.sources, files.prefix, state)
    stored = [one for one in history.recordings if one.footage.camera == camera.name]
    latest = {one.files[0]: one for one in sorted(stored, key=lambda one: one.footage.unix_span)}
    outdated = [one for one in latest.values() if one.read_with != files.digest and all(map(listing.has, one.files))]
    again = {name for one in outdated for name in one.files}
    sources, errors = listing.new_sources(replace(hints, size=hints.size or camera.scene.size), again)
    if not sources:
        return Additions([], [], errors)
    given = CameraInput(camera, sources, files.video, listing.known_paths())
    _, read, unread = read_cameras([given], hints, None, files.uptime, files.models, batch)

    needs_clock = (
        files.needs_clock or any(one.footage.clock for one in read) or any(one.footage.clock for one in stored)
    )
    others, new = {digest for name, (_, _, digest) in state.files.items() if name not in again}, []
    for recording in read:
        footage = recording.footage
        if footage.clock or footage.digest not in others:  # an undated copy is only remembered
            if needs_clock and not footage.clock:
                fix = "Put its start in its name, as in door_20270102_093000"
                unread.append(FootfallError(footage.name, "its clock time is not known", fix))
                continue
            new.append(recording)
        listing.remember(recording.files)
    names = {name for one in new for name in one.files}
    replaced = [one for one in outdated if names.issuperset(one.files)]
    gone = {one.footage.name for one in replaced}
    new, also = _merged(new, [one for one in stored if one.footage.name not in gone], history)
    gone |= {one.footage.name for one in also}
    taken = {one.name for one in history.footage} - gone
    return Additions([_named_apart(one, taken) for one in new], replaced + also, errors + unread)


def stored_tracks(history: History, stored: Sequence[StoredRecording], as_decided: bool = False) -> list[CameraTracks]:
    """Return the people of stored recordings, in the same order, as `recordings_of` gives them."""
    result = history.result(stored, ("corrections", *FOUND_TABLES, *FOUND_TABLES.values()))
    opened = {one.footage.name: one for one in recordings_of(result, as_decided)}
    return [replace(opened[one.footage.name], notes=one.notes, files=one.files) for one in stored]


def _merged(
    new: list[CameraTracks], stored: list[StoredRecording], history: History
) -> tuple[list[CameraTracks], list[StoredRecording]]:
    """Return the recordings to store, which repeat no footage, and the stored ones whose place they take."""
    if not (near := [old for old in stored if any(_may_repeat(old, one) for one in new)]):
        return new, []
    kept, replaced = [], []
    for entry, old in zip(near, stored_tracks(history, near), strict=True):
        if any(_may_repeat(entry, one) and _is_newer_version(one, old) for one in new):
            replaced.append(entry)
        else:
            kept.append((entry, old))
    merged = without_repeats([*(old for _, old in kept), *new], ["stored"] * len(kept) + ["new"] * len(new))
    replaced += [entry for (entry, old), now in zip(kept, merged, strict=False) if now is not old]
    return [one for one in merged if one and all(one is not old for _, old in kept)], replaced


def _may_repeat(old: StoredRecording, new: CameraTracks) -> bool:
    same_file = old.files[0] == new.files[0]
    if not (old.footage.clock and new.footage.clock):
        return same_file
    (start, end), (new_start, new_end) = old.footage.unix_span, new.footage.unix_span
    # A file that was empty lasted no time.
    return min(end, new_end) - max(start, new_start) > (-EXACT_S if same_file else EXACT_S)


def _is_newer_version(new: CameraTracks, old: CameraTracks) -> bool:
    """Return whether `new` is the same file, grown or corrected. One that has let go of some rows adds to `old`."""
    if new.files[0] != old.files[0]:
        return False
    (start, end), (new_start, new_end) = old.footage.unix_span, new.footage.unix_span
    covers = new_start <= start + EXACT_S and new_end >= end - EXACT_S
    return covers or not old.footage.clock or repeated_until(old, new) is None


def _named_apart(recording: CameraTracks, taken: set[str]) -> CameraTracks:
    """Return the recording under a name that is not taken, and take it. A recorder may use one name every day."""
    footage = recording.footage
    dated = f"{footage.name} {footage.clock_at(footage.start).date()}" if footage.clock else footage.name
    names = chain([footage.name, dated], (f"{dated} ({number})" for number in count(2)))
    taken.add(name := next(name for name in names if name not in taken))
    return replace(recording, footage=replace(footage, name=name))
