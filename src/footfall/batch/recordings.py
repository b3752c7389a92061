"""Turn sources into tracks: join their files into recordings, count shared footage once, and read each recording."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from footfall.batch.files import Recording, describe_sources
from footfall.batch.overlaps import merge_by_name, merge_by_people, without_repeats
from footfall.batch.runner import Batch
from footfall.batch.sequences import join_files
from footfall.batch.sources import Source, find_sources
from footfall.batch.track_files import read_track_files
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.names import listed
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Model
from footfall.types import Progress
from footfall.video.names import shared_length
from footfall.video.stamps import folder_of


def read_sources(
    sources: Sequence[Source],
    hints: Hints,
    start: datetime | None,
    options: VideoOptions,
    action_models: Sequence[Model],
    batch: Batch,
    scene: str | None = None,
    earlier: Sequence[Path] = (),
) -> tuple[list[CameraTracks], list[FootfallError]]:
    """Return the tracks of each recording, in the order of the sources, and the errors of those that were not read.

    `start` is the clock time that the user gave. `scene` names a scene, if there is one that all the videos must fit.
    The names of the camera's `earlier` files may show how to read a date in these.
    """
    files, errors = describe_sources(sources, hints, batch)
    if scene and sum(file.kind == "video" for file in files) > 1:
        from footfall.batch.viewpoints import check_one_view

        check_one_view(scene, files)
    recordings = merge_by_name(join_files(files, hints.zone, batch, bool(start), earlier), batch)
    if start and len(recordings) > 1:
        first, second = (one.first.source.name for one in recordings[:2])
        cause = f"it is the start of one recording, and {first} and {second} are not one"
        raise FootfallError("--start", cause, "Put each file's time in its name, as in door_20270102_093000.mp4")
    if start:
        recordings = [replace(one, clock=start, dated_by=None, clock_warning="") for one in recordings]
    elif hints.timezone:
        recordings = [replace(one, clock=one.clock and one.clock.astimezone(hints.timezone)) for one in recordings]
    outcomes, read = _read_all(recordings, options, action_models, batch), {}
    for (recording, outcome), folder in zip(outcomes.items(), _own_folders(list(outcomes)), strict=True):
        if isinstance(outcome, FootfallError):
            errors.append(outcome)
        else:
            read[recording] = _with_provenance(outcome, recording, folder)
    kinds = [None if one.first.kind == "result" else one.first.kind for one in read]
    if tracks := [one for one in without_repeats(list(read.values()), kinds) if one]:
        tracks[0] = replace(tracks[0], notes=[*tracks[0].notes, *_clock_notes(list(outcomes), hints)])
    return tracks, errors


def read_recording(given: object, hints: Hints, progress: Progress | None) -> CameraTracks:
    """Return the tracks of a source, whose files must all belong to one recording."""
    sources, unusable = find_sources([given], hints)
    tracks, unread = read_sources(sources, hints, None, VideoOptions(), (), Batch(None, progress, in_turn=True))
    if unusable or unread:
        raise (unusable or unread)[0]
    if len(tracks) > 1:
        raise FootfallError(given, "it holds several sources", "Name one track file or video")
    return tracks[0]


def _read_all(
    recordings: list[Recording], options: VideoOptions, action_models: Sequence[Model], batch: Batch
) -> dict[Recording, CameraTracks | FootfallError]:
    """Read each recording. Videos whose people show that they overlap are merged, and tracked again as one."""
    tracked: dict[tuple[str, ...], CameraTracks | FootfallError] = {}
    while new := [one for one in recordings if one.videos and _names(one) not in tracked]:
        from footfall.batch.videos import track_videos  # slow to import, and track files do without it

        tracked |= {_names(one): own for one, own in track_videos(new, options, action_models, batch).items()}
        videos = {one: own for one in recordings if isinstance(own := tracked.get(_names(one)), CameraTracks)}
        recordings = merge_by_people(recordings, videos, batch)
    return {one: tracked[_names(one)] if one.videos else read_track_files(one, options.blur) for one in recordings}


def _names(recording: Recording) -> tuple[str, ...]:
    return tuple(file.source.name for file in recording.files)


def _own_folders(recordings: Sequence[Recording]) -> list[str]:
    """Return each one's folder, less what all have in common: a result may be shared, so it holds no whole path."""
    folders = [folder_of(path).split("/") if (path := one.first.source.path) else [] for one in recordings]
    shared = shared_length([folder for folder in folders if folder])
    return ["/".join(folder[shared:]).encode(errors="replace").decode() for folder in folders]


def _with_provenance(tracks: CameraTracks, recording: Recording, folder: str) -> CameraTracks:
    """Give the tracks their recording's name, digest, clock and folder, and notes on the files that it came from."""
    sources, copies = [file.source for file in recording.files], [file.source for file in recording.copies]
    name, digest, footage = sources[0].name, sources[0].digest, tracks.footage
    notes = [*tracks.notes, *(note for source in (*sources, *copies) for note in source.notes)]
    if (count := len(sources)) > 1:
        digest = hashlib.sha256(" ".join(source.digest for source in sources).encode()).hexdigest()[:16]
        notes.append(f"{name}: the {count} files up to {sources[-1].name} follow each other, and are one recording.")
    if copies:
        notes.append(f"{name} also holds the footage of {listed([one.name for one in copies], 5)}, which counts once.")
    if warning := recording.clock_warning:
        notes.append(f"{name}: {warning}. To settle it, write the time in its name as 20270102T093005+0100.")
    clock, folder = recording.clock or footage.clock, folder or footage.folder
    footage = replace(footage, name=name, digest=digest, clock=clock, folder=folder)
    return replace(tracks, footage=footage, notes=notes, files=[source.name for source in (*sources, *copies)])


def _clock_notes(recordings: Sequence[Recording], hints: Hints) -> Iterator[str]:
    if not hints.timezone and (clock := next((one.clock for one in recordings if one.dated_by), None)):
        yield f"Clock times come from the files, and are in {clock.tzinfo}. --timezone sets another zone."
    if video := next((one for one in recordings if one.dated_by == "contents" and one.videos), None):
        yield (
            f"By its header, {video.first.source.name} begins at {video.clock:%Y-%m-%d %H:%M:%S}. "
            "If that is wrong, add --start, or put the time in the file's name."
        )
