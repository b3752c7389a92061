"""Read a recording that needs no tracking: track files, which are put end to end, or part of an earlier result."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from footfall.batch.alignment import EXACT_S, align_tracks
from footfall.batch.files import Recording, time_span
from footfall.formats.read import TrackFile
from footfall.formats.table import TrackerLog
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.tracking.imported import repair_tracks
from footfall.types import Footage, Tracks, offsets_of


def read_track_files(recording: Recording, blur: bool) -> CameraTracks:
    """Return the people of a recording that is not video. With `blur`, an earlier result's thumbnails are blurred."""
    if isinstance(stored := recording.first.source.content, CameraTracks):
        if not blur or not any(stored.thumbnails):
            return stored
        from footfall.video.thumbnails import blurred

        return replace(stored, thumbnails=[blurred(thumbnail) for thumbnail in stored.thumbnails])
    files = _contents(recording)
    (_, first), (last_start, last) = files[0], files[-1]
    span = time_span(first)[0], last_start + time_span(last)[1]
    footage = Footage(first.name, *span, first.size, rate=first.fps, metres_per_unit=first.metres_per_unit)
    notes = [note for _, file in files for note in file.notes]
    return CameraTracks(footage, repair_tracks(joined_tracks(recording)), notes, log=_joined_log(files))


def joined_tracks(recording: Recording) -> Tracks:
    """Return the tracks of all a recording's files, in its seconds. Ids take their file's number, as "2:17"."""
    if len(files := _contents(recording)) == 1:
        return files[0][1].tracks
    parts = [_without_repeated_rows(a.tracks, b.tracks, later - start) for (start, a), (later, b) in pairwise(files)]
    parts.append(files[-1][1].tracks)
    ids = [f"{number}:{track}" for number, part in enumerate(parts, 1) for track in part.ids]
    shifted = [replace(part, time=part.time + start) for part, (start, _) in zip(parts, files, strict=True)]
    return concatenate_tracks(shifted, ids)


def concatenate_tracks(parts: Sequence[Tracks], ids: Sequence[str]) -> Tracks:
    """Return the tracks of all the parts, under new ids. They have boxes only if every part does."""
    boxes = [part.boxes for part in parts if part.boxes is not None]
    return Tracks(
        ids,
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.time for part in parts]),
        np.concatenate([part.points for part in parts]),
        np.concatenate(boxes) if len(boxes) == len(parts) else None,
    )


def _contents(recording: Recording) -> list[tuple[float, TrackFile]]:
    """Return each track file, after its start in the recording's seconds."""
    return [(file.start, file.source.content) for file in recording.files if isinstance(file.source.content, TrackFile)]


def _joined_log(files: list[tuple[float, TrackFile]]) -> TrackerLog | None:
    logs = [[seconds + start for seconds in file.log] for start, file in files if file.log]
    if len(logs) < len(files):
        return None
    return TrackerLog(*(np.unique(np.concatenate(field)) for field in zip(*logs, strict=True)))


def _without_repeated_rows(tracks: Tracks, following: Tracks, start: float) -> Tracks:
    """Drop the rows that the next file, which begins at `start`, has too. Rows that only run over into it stay."""
    if not len(tracks) or not len(following) or (end := float(tracks.time.max())) < start:
        return tracks
    if align_tracks(tracks, following, start, EXACT_S, (0.0, end - start)).match == "different":
        return tracks
    return tracks.where(tracks.time < start + following.time.min() - 1e-3)
