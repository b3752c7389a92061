"""Read sources, with the consecutive files of one camera as one recording."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from footfall.engine.models import Model
from footfall.engine.probing import Facts, Probe, Seam, SeamProbe
from footfall.engine.readings import Method, Reading
from footfall.engine.sequences import Evidence, File, Run, find_runs
from footfall.engine.sources import Source, find_sources
from footfall.engine.tasks import InTurn, Runner
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.reading import TrackFile
from footfall.linking.imported import people_of
from footfall.types import DAY_S, Footage, Part, Progress, Tracks, offsets_of

CONTINUED_S = 0.5  # between the timestamps of two files that were cut from one stream


def gather(
    sources: Sequence[Source],
    hints: Hints,
    start: datetime | None,
    method: Method,
    models: Sequence[Model],
    run: Runner,
) -> tuple[list[Reading], list[FootfallError]]:
    """The readings, in the order of the sources, and what was wrong with those that could not be read."""
    parts = {
        n: Part(one.name, 0.0, one.digest, hints.fps, one.path) for n, one in enumerate(sources) if not one.content
    }
    probed = dict(zip(parts, run([Probe(part) for part in parts.values()]), strict=True))
    failures = [one for one in probed.values() if isinstance(one, FootfallError)]
    facts = {place: one for place, one in probed.items() if isinstance(one, Facts)}
    usable = [n for n, one in enumerate(sources) if one.content or n in facts]
    files = [_as_file(sources[place], facts.get(place)) for place in usable]

    def examine(seams: list[tuple[int, int]]) -> list[Evidence]:
        return _evidence([(usable[a], usable[b]) for a, b in seams], parts, facts, run)

    runs = [
        replace(one, places=[usable[n] for n in one.places])
        for one in find_runs(files, hints.zone, examine, bool(start))
    ]
    if start and len(runs) > 1:
        first, second = (sources[one.places[0]].name for one in runs[:2])
        cause = f"it is the start of one recording, and {first} and {second} are not one"
        raise FootfallError("--start", cause, "Put each file's time in its name, as in door_20270102_093000.mp4")
    runs = [replace(one, clock=start, by="") if start else one for one in runs]
    filmed = iter(_read_videos([one for one in runs if one.places[0] in facts], parts, facts, method, models, run))
    readings = []
    for one in runs:
        own = [sources[place] for place in one.places]
        reading = next(filmed) if one.places[0] in facts else _read_tracks(own, one.starts, method.blur)
        if isinstance(reading, FootfallError):
            failures.append(reading)
        else:
            readings.append(_labelled(reading, own, one))
    if readings and not hints.timezone and (told := next((one.clock for one in runs if one.by), None)):
        note = f"Clock times come from the files, and are in {told.tzinfo}. --timezone sets another zone."
        readings[0] = replace(readings[0], notes=[*readings[0].notes, note])
    return readings, failures


def read_one(given: object, hints: Hints, progress: Progress | None) -> Reading:
    """Of what must be one recording."""
    sources, failures = find_sources([given], hints)
    readings, unread = gather(sources, hints, None, Method(), (), InTurn(progress))
    if failures or unread:
        raise (failures or unread)[0]
    if len(readings) > 1:
        raise FootfallError(given, "it holds several sources", "Name one track file or video")
    return readings[0]


def _as_file(source: Source, facts: Facts | None) -> File:
    if facts:
        return File(source.path, facts.seconds, facts.size, facts.created)
    if isinstance(file := source.content, TrackFile):
        first, end = _span(file)
        # Times that are far from 0 do not count from the time in the file's name.
        return File(
            source.path if file.clock or 0 <= first < DAY_S / 4 else None,
            end,
            (file.tracks.boxes is None, file.size),
            file.clock,
            True,
        )
    return File(None, 0.0, None)


def _evidence(
    seams: list[tuple[int, int]], parts: dict[int, Part], facts: dict[int, Facts], run: Runner
) -> list[Evidence]:
    filmed = [(a, b) for a, b in seams if a in facts]
    seen = dict(zip(filmed, run([SeamProbe(parts[a], facts[a].seconds, parts[b]) for a, b in filmed]), strict=True))

    def weigh(earlier: int, later: int) -> Evidence:
        if not isinstance(seam := seen.get((earlier, later)), Seam) or not seam.unbroken:
            return "against"
        due, origin = (facts[earlier].origin or 0) + facts[earlier].seconds, facts[later].origin or 0
        return "for" if seam.crossed or abs(origin - due) < CONTINUED_S else "none"

    return [weigh(*seam) for seam in seams]


def _read_videos(
    runs: list[Run],
    parts: dict[int, Part],
    facts: dict[int, Facts],
    method: Method,
    models: Sequence[Model],
    run: Runner,
) -> list[Reading | FootfallError]:
    if not runs:
        return []  # and track files do without the imports
    from footfall.engine.videos import Recording, read_recordings

    recordings = [
        Recording(
            parts[one.places[0]].name,
            tuple(replace(parts[place], start=start) for place, start in zip(one.places, one.starts, strict=True)),
            tuple(facts[place] for place in one.places),
        )
        for one in runs
    ]
    return read_recordings(recordings, method, models, run)


def _read_tracks(sources: list[Source], starts: list[float], blur: bool) -> Reading:
    if isinstance(stored := sources[0].content, Reading):
        if not blur or not any(stored.thumbnails):
            return stored
        from footfall.video.portraits import blurred

        return replace(stored, thumbnails=[blurred(thumbnail) for thumbnail in stored.thumbnails])
    files = [source.content for source in sources if isinstance(source.content, TrackFile)]
    footage = Footage(
        sources[0].name, _span(files[0])[0], starts[-1] + _span(files[-1])[1], files[0].size, rate=files[0].fps
    )
    tracks = files[0].tracks if len(files) == 1 else _end_to_end([file.tracks for file in files], starts)
    return Reading(footage, people_of(tracks), [note for file in files for note in file.notes])


def _span(file: TrackFile) -> tuple[float, float]:
    if file.span:
        return file.span
    return (float(file.tracks.time.min()), float(file.tracks.time.max())) if len(file.tracks) else (0.0, 0.0)


def _end_to_end(parts: list[Tracks], starts: list[float]) -> Tracks:
    """Each file may have used the same ids, so an id takes the file's number before it."""
    boxes = [part.boxes for part in parts if part.boxes is not None]
    return Tracks(
        [f"{number}:{track}" for number, part in enumerate(parts, 1) for track in part.ids],
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.time + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.points for part in parts]),
        np.concatenate(boxes) if boxes else None,
    )


def _labelled(reading: Reading, sources: list[Source], run: Run) -> Reading:
    name, digest, notes = sources[0].name, sources[0].digest, list(reading.notes)
    if len(sources) > 1:
        digest = hashlib.sha256(" ".join(source.digest for source in sources).encode()).hexdigest()[:16]
        notes.append(
            f"{name}: the {len(sources)} files up to {sources[-1].name} follow each other, and are one recording."
        )
    footage = replace(reading.footage, name=name, digest=digest, clock=run.clock or reading.footage.clock)
    return replace(reading, footage=footage, notes=notes)
