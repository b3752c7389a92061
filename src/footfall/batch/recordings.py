"""Read sources, with the consecutive files of one camera as one recording."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np

from footfall.batch.alignment import Alignment, PictureProbe, align_tracks
from footfall.batch.overlaps import (
    SEAM_SLACK_S,
    Overlap,
    merged,
    overlaps_by_clock,
    overlaps_by_number,
    overlaps_by_people,
)
from footfall.batch.probes import Probe, Seam, SeamProbe, VideoMetadata
from footfall.batch.repeats import without_repeats
from footfall.batch.sequences import EXACT_S, Evidence, File, Run, find_runs
from footfall.batch.sources import Source, find_sources
from footfall.batch.tasks import InTurn, Runner
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.names import listed
from footfall.formats.read import TrackFile
from footfall.formats.table import TrackerLog
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Model
from footfall.tracking.imported import repair_tracks
from footfall.types import DAY_S, Footage, Part, Progress, Tracks, offsets_of
from footfall.video.names import shared_length
from footfall.video.stamps import camera_of, day_of, folder_of

CONTINUED_S = 0.5  # between the timestamps of two files that were cut from one stream
SLACK_S = 12.0  # by which an extract's name may be out, as tools cut at the key frame before


def gather(
    sources: Sequence[Source],
    hints: Hints,
    start: datetime | None,
    method: VideoOptions,
    models: Sequence[Model],
    run: Runner,
    scene: str | None = None,
) -> tuple[list[CameraTracks], list[FootfallError]]:
    """The readings, in the order of the sources, and what was wrong with those that could not be read.

    `scene` names the zones, if there are any, that all the videos must fit.
    """
    parts = {
        n: Part(one.name, 0.0, one.digest, hints.fps, one.path) for n, one in enumerate(sources) if not one.content
    }
    probed = dict(zip(parts, run([Probe(part) for part in parts.values()]), strict=True))
    failures = [one for one in probed.values() if isinstance(one, FootfallError)]
    facts = {place: one for place, one in probed.items() if isinstance(one, VideoMetadata)}
    if scene and len(facts) > 1:
        from footfall.batch.viewpoints import check_one_view

        check_one_view(scene, [(parts[place], one.picture) for place, one in facts.items()])
    files = [_as_file(source, facts.get(place), hints) for place, source in enumerate(sources)]
    inputs = _Inputs(sources, files, parts, facts, run)
    runs = find_runs(files, hints.zone, lambda seams: _evidence(seams, parts, facts, run), bool(start))
    runs = [one for one in runs if sources[one.places[0]].content or inputs.filmed(one)]
    runs = merged(runs, inputs.confirmed(runs, overlaps_by_clock(runs, files), SLACK_S), files)
    runs = merged(runs, inputs.confirmed(runs, overlaps_by_number(runs, files), SEAM_SLACK_S), files)
    if start and len(runs) > 1:
        first, second = (sources[one.places[0]].name for one in runs[:2])
        cause = f"it is the start of one recording, and {first} and {second} are not one"
        raise FootfallError("--start", cause, "Put each file's time in its name, as in door_20270102_093000.mp4")
    if start:
        runs = [replace(one, clock=start, by="", doubt="") for one in runs]
    elif hints.timezone:
        runs = [replace(one, clock=one.clock and one.clock.astimezone(hints.timezone)) for one in runs]
    runs, filmed = inputs.read_videos(runs, method, models)
    readings, kinds = [], []
    for one, folder in zip(runs, _own_folders([sources[one.places[0]] for one in runs]), strict=True):
        own = [sources[place] for place in one.places]
        reading = filmed[(*one.places,)] if inputs.filmed(one) else _read_tracks(own, one.starts, method.blur)
        if isinstance(reading, FootfallError):
            failures.append(reading)
        else:
            readings.append(_labelled(reading, sources, one, folder))
            kinds.append(None if isinstance(own[0].content, CameraTracks) else inputs.filmed(one))
    readings = without_repeats(readings, kinds)
    if readings:
        readings[0] = replace(readings[0], notes=[*readings[0].notes, *_clock_notes(runs, inputs, hints)])
    return readings, failures


@dataclass(frozen=True)
class _Inputs:
    """All that is known of the sources, by their places among them."""

    sources: Sequence[Source]
    files: Sequence[File]
    parts: dict[int, Part]  # of the videos
    facts: dict[int, VideoMetadata]
    run: Runner

    def filmed(self, run: Run) -> bool:
        return run.places[0] in self.facts

    def read_videos(
        self, runs: list[Run], method: VideoOptions, models: Sequence[Model]
    ) -> tuple[list[Run], dict[tuple[int, ...], CameraTracks | FootfallError]]:
        """The runs once those that prove to overlap are one, and the reading of each, by its places."""
        read: dict[tuple[int, ...], CameraTracks | FootfallError] = {}
        while unread := [one for one in runs if self.filmed(one) and (*one.places,) not in read]:
            from footfall.batch.videos import Recording, read_recordings  # track files do without the imports

            recordings = [
                Recording(self.parts[one.places[0]].name, self._parts(one), tuple(self.facts[n] for n in one.places))
                for one in unread
            ]
            found = read_recordings(recordings, method, models, self.run)
            read |= zip([(*one.places,) for one in unread], found, strict=True)
            videos = {n: own for n, one in enumerate(runs) if isinstance(own := read.get((*one.places,)), CameraTracks)}
            runs = merged(runs, self.confirmed(runs, overlaps_by_people(runs, self.files, videos), EXACT_S), self.files)
        return runs, read

    def confirmed(self, runs: Sequence[Run], overlaps: Iterable[Overlap], slack: float) -> list[Overlap]:
        """Those that the pictures or the tracks bear out, with their true offsets."""
        possible = [one for one in overlaps if self._comparable(runs[one.first], runs[one.second])]
        probes = {
            one: PictureProbe(self._parts(runs[one.first]), self._parts(runs[one.second]), one.offset, slack, one.span)
            for one in possible
            if self.filmed(runs[one.first])
        }
        seen = dict(zip(probes, self.run(list(probes.values())), strict=True))
        confirmed = []
        for one in possible:
            first, second = runs[one.first], runs[one.second]
            found = seen.get(one) or align_tracks(
                self._tracks(first), self._tracks(second), one.offset, slack, one.span
            )
            if isinstance(found, Alignment) and (
                found.verdict == "same" or (found.verdict == "still" and self._named_alike(first, second))
            ):
                confirmed.append(one._replace(offset=found.offset))
        return confirmed

    def _comparable(self, one: Run, other: Run) -> bool:
        if not (self.filmed(one) and self.filmed(other)):
            return self.files[one.places[0]].shape == self.files[other.places[0]].shape
        from footfall.video.views import differ, view_signature

        layouts = (view_signature(self.facts[run.places[0]].picture) for run in (one, other))
        return self._named_alike(one, other) or not differ(*layouts)

    def _named_alike(self, one: Run, other: Run) -> bool:
        """Whether their clocks are to be believed: both are dated by their names or rows, and as one camera's."""
        first, second = (self.files[run.places[0]] for run in (one, other))
        camera = first.path and camera_of(first.path)
        dated = first.of_tracks or one.by == other.by == "name"
        return bool(dated and camera and second.path and camera == camera_of(second.path))

    def _parts(self, run: Run) -> tuple[Part, ...]:
        return tuple(replace(self.parts[n], start=start) for n, start in zip(run.places, run.starts, strict=True))

    def _tracks(self, run: Run) -> Tracks:
        files = [file for place in run.places if isinstance(file := self.sources[place].content, TrackFile)]
        return files[0].tracks if len(files) == 1 else _end_to_end([file.tracks for file in files], run.starts)


def _clock_notes(runs: Sequence[Run], inputs: _Inputs, hints: Hints) -> Iterator[str]:
    if not hints.timezone and (told := next((one.clock for one in runs if one.by), None)):
        yield f"Clock times come from the files, and are in {told.tzinfo}. --timezone sets another zone."
    if headed := next((one for one in runs if one.by == "contents" and inputs.filmed(one)), None):
        yield (
            f"By its header, {inputs.sources[headed.places[0]].name} begins at {headed.clock:%Y-%m-%d %H:%M:%S}. "
            "If that is wrong, add --start, or put the time in the file's name."
        )


def read_recording(given: object, hints: Hints, progress: Progress | None) -> CameraTracks:
    """Of what must be one recording."""
    sources, failures = find_sources([given], hints)
    readings, unread = gather(sources, hints, None, VideoOptions(), (), InTurn(progress))
    if failures or unread:
        raise (failures or unread)[0]
    if len(readings) > 1:
        raise FootfallError(given, "it holds several sources", "Name one track file or video")
    return readings[0]


def _as_file(source: Source, facts: VideoMetadata | None, hints: Hints) -> File:
    if facts:
        return File(source.path, facts.seconds, facts.size, facts.created)
    if not isinstance(file := source.content, TrackFile):
        return File(None, 0.0, None)
    (first, end), shape = _span(file), (file.tracks.boxes is None, file.size)
    if file.clock or 0 <= first < DAY_S / 4:
        return File(source.path, end, shape, file.clock, True)
    # Times that are far from 0 do not count from the time in the file's name. They may be times of its day.
    if source.path and first > 0 and end < 1.25 * DAY_S and (day := day_of(source.path)) and not day.ambiguous:
        noon = day.time.replace(hour=12, tzinfo=hints.zone())
        return File(source.path, end, shape, noon.astimezone(UTC) - timedelta(hours=12), True)
    return File(None, end, shape, None, True)


def _own_folders(sources: Sequence[Source]) -> list[str]:
    """Each source's folder, less what all have in common: a result may be shared, so it holds no whole path."""
    folders = [folder_of(one.path).split("/") if one.path else [] for one in sources]
    shared = shared_length([folder for folder in folders if folder])
    return ["/".join(folder[shared:]).encode(errors="replace").decode() for folder in folders]


def _evidence(
    seams: list[tuple[int, int]], parts: dict[int, Part], facts: dict[int, VideoMetadata], run: Runner
) -> list[Evidence]:
    filmed = [(a, b) for a, b in seams if a in facts]
    seen = dict(zip(filmed, run([SeamProbe(parts[a], facts[a].seconds, parts[b]) for a, b in filmed]), strict=True))

    def weigh(earlier: int, later: int) -> Evidence:
        if not isinstance(seam := seen.get((earlier, later)), Seam) or not seam.unbroken:
            return "against"
        due, origin = (facts[earlier].origin or 0) + facts[earlier].seconds, facts[later].origin or 0
        return "for" if seam.crossed or abs(origin - due) < CONTINUED_S else "none"

    return [weigh(*seam) for seam in seams]


def _read_tracks(sources: list[Source], starts: list[float], blur: bool) -> CameraTracks:
    if isinstance(stored := sources[0].content, CameraTracks):
        if not blur or not any(stored.thumbnails):
            return stored
        from footfall.video.thumbnails import blurred

        return replace(stored, thumbnails=[blurred(thumbnail) for thumbnail in stored.thumbnails])
    files = [source.content for source in sources if isinstance(source.content, TrackFile)]
    footage = Footage(
        sources[0].name, _span(files[0])[0], starts[-1] + _span(files[-1])[1], files[0].size, rate=files[0].fps
    )
    footage = replace(footage, metres_per_unit=files[0].metres_per_unit)
    tracks = files[0].tracks if len(files) == 1 else _end_to_end([file.tracks for file in files], starts)
    return CameraTracks(
        footage, repair_tracks(tracks), [note for file in files for note in file.notes], log=_log(files, starts)
    )


def _log(files: list[TrackFile], starts: list[float]) -> TrackerLog | None:
    if len(logs := [file.log for file in files if file.log]) < len(files):
        return None
    shifted = ([seconds + start for seconds in log] for log, start in zip(logs, starts, strict=True))
    return TrackerLog(*(np.unique(np.concatenate(kind)) for kind in zip(*shifted, strict=True)))


def _span(file: TrackFile) -> tuple[float, float]:
    if file.span:
        return file.span
    return (float(file.tracks.time.min()), float(file.tracks.time.max())) if len(file.tracks) else (0.0, 0.0)


def _end_to_end(parts: list[Tracks], starts: list[float]) -> Tracks:
    """Each file may have used the same ids, so an id takes the file's number before it."""
    parts = [*map(_until_repeated, parts, parts[1:], np.diff(starts).tolist()), parts[-1]]
    boxes = [part.boxes for part in parts if part.boxes is not None]
    return Tracks(
        [f"{number}:{track}" for number, part in enumerate(parts, 1) for track in part.ids],
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.time + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.points for part in parts]),
        np.concatenate(boxes) if boxes else None,
    )


def _until_repeated(tracks: Tracks, following: Tracks, start: float) -> Tracks:
    """Without the rows that the next file, which begins at `start`, has too. A log may also just run over into it."""
    if not len(tracks) or not len(following) or (end := float(tracks.time.max())) < start:
        return tracks
    if align_tracks(tracks, following, start, EXACT_S, (0.0, end - start)).verdict == "different":
        return tracks
    return tracks.where(tracks.time < start + following.time.min() - 1e-3)


def _labelled(reading: CameraTracks, sources: Sequence[Source], run: Run, folder: str) -> CameraTracks:
    own, copies = ([sources[place] for place in places] for places in (run.places, run.copies))
    name, digest = own[0].name, own[0].digest
    notes = [*reading.notes, *(note for source in (*own, *copies) for note in source.notes)]
    if len(own) > 1:
        digest = hashlib.sha256(" ".join(source.digest for source in own).encode()).hexdigest()[:16]
        notes.append(f"{name}: the {len(own)} files up to {own[-1].name} follow each other, and are one recording.")
    if copies:
        notes.append(f"{name} also holds the footage of {listed([one.name for one in copies], 5)}, which counts once.")
    if run.doubt:
        notes.append(f"{name}: {run.doubt}. To settle it, write the time in its name as 20270102T093005+0100.")
    earlier = reading.footage
    footage = replace(
        earlier, name=name, digest=digest, clock=run.clock or earlier.clock, folder=folder or earlier.folder
    )
    return replace(reading, footage=footage, notes=notes)
