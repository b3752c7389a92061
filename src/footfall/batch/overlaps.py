"""Merge recordings that overlap, so that footage which several files hold counts once.

Clock times, numbers or people's paths suggest an overlap. The pictures or the tracks must then confirm it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.batch.alignment import (
    EXACT_S,
    MIN_ENTRIES,
    Alignment,
    PictureProbe,
    align_tracks,
    cell_entries,
    modal_lag,
)
from footfall.batch.files import Recording, SourceFile
from footfall.batch.runner import Batch
from footfall.batch.track_files import joined_tracks
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import DAY_S, Span
from footfall.video.names import counter_of
from footfall.video.stamps import camera_of, day_of, name_two_cameras, stamp_of

MIN_NEW_S = 0.5  # a file that adds less footage than this adds none
CLOCK_SLACK_S = 12.0  # by which an extract's name may be out, as tools cut at the key frame before
SEAM_SLACK_S = 15.0  # either side of where a numbered video is expected to begin
OPENING_ENTRIES = 60  # into grid cells, by a video's first few people, that are looked for in the others
MIN_SHARE = 0.4  # of those, for the pictures to be worth comparing
MAX_GUESSES = 3  # for each video


class Overlap(NamedTuple):
    """Two recordings that may show the same moments."""

    first: Recording
    second: Recording
    offset: float  # the second's time 0, in the first's seconds
    span: Span  # what to compare, in the second's seconds


def merge_by_name(recordings: Sequence[Recording], batch: Batch) -> list[Recording]:
    """Merge the recordings that overlap where their clock times or their numbers suggest it."""
    recordings = _merge(recordings, _overlaps_by_clock(recordings), CLOCK_SLACK_S, batch)
    return _merge(recordings, _overlaps_by_number(recordings), SEAM_SLACK_S, batch)


def merge_by_people(
    recordings: Sequence[Recording], videos: dict[Recording, CameraTracks], batch: Batch
) -> list[Recording]:
    """Merge the tracked `videos` among the recordings that overlap. It finds an extract whose name has no true time."""
    return _merge(recordings, _overlaps_by_people(videos), EXACT_S, batch)


def _overlaps_by_clock(recordings: Sequence[Recording]) -> Iterator[Overlap]:
    """Yield the pairs that claim some of the same time."""
    starts = {one: one.clock.timestamp() for one in recordings if one.clock}
    running: list[Recording] = []
    for second in sorted(starts, key=starts.__getitem__):
        running = [first for first in running if starts[first] + first.seconds > starts[second] + MIN_NEW_S]
        for first in running:
            if not _filmed_together(first, second):
                shared = min(starts[first] + first.seconds - starts[second], second.seconds)
                yield Overlap(first, second, starts[second] - starts[first], (0.0, shared))
        running.append(second)


def _overlaps_by_number(recordings: Sequence[Recording]) -> Iterator[Overlap]:
    """Yield the numbered videos that may begin with the end of the one before."""

    def counter(file: SourceFile) -> tuple[str, int] | None:
        return counter_of(file.path) if file.path and file.video and not stamp_of(file.path) else None

    ending = {key: one for one in recordings if (key := counter(one.files[-1]))}
    for second in recordings:
        if (key := counter(second.first)) and (first := ending.get((key[0], key[1] - 1))):
            yield Overlap(first, second, first.seconds - SEAM_SLACK_S, (0.0, min(second.seconds, SEAM_SLACK_S / 2)))


def _overlaps_by_people(videos: dict[Recording, CameraTracks]) -> Iterator[Overlap]:
    """Yield the pairs in which the second's first people walk just as some in the first do."""
    if len(recordings := list(videos)) < 2:
        return
    entries = [cell_entries(one.people, np.zeros(2), np.array(one.footage.size)) for one in videos.values()]
    everyone = pl.concat(table.with_columns(video=pl.lit(index)) for index, table in enumerate(entries))
    earliest, latest = np.array([_named_span(one) for one in recordings]).T
    for index, second in enumerate(recordings):
        others = [
            n for n in np.flatnonzero((earliest < latest[index]) & (latest > earliest[index])).tolist() if n != index
        ]
        if not others or len(opening := entries[index].head(OPENING_ENTRIES)) < MIN_ENTRIES:
            continue
        pairs = everyone.filter(pl.col("video").is_in(others)).join(opening, "cell")
        guesses, times = {}, opening["time"].to_numpy()
        for other, lags in pairs.group_by("video").agg(pl.col("time") - pl.col("time_right")).rows():
            first, (lag, votes) = recordings[other], modal_lag(np.array(lags))
            shown = times[(times + lag >= 0) & (times + lag <= first.seconds)]
            if votes >= max(MIN_ENTRIES, MIN_SHARE * len(shown)) and len(shown):
                span = float(max(shown[0] - 1, -lag, 0.0)), float(min(shown[-1] + 1, first.seconds - lag))
                guesses[votes, other] = Overlap(first, second, lag, span)
        best = [guesses[key] for key in sorted(guesses, reverse=True)[:MAX_GUESSES]]
        yield from (guess for guess in best if not _filmed_together(guess.first, second))


def _named_span(recording: Recording) -> Span:
    """Return the Unix times within which its name puts it. Recordings named for different times are never merged."""
    if recording.clock and recording.dated_by == "name":
        return recording.clock.timestamp(), recording.clock.timestamp() + recording.seconds
    if recording.first.path and (day := day_of(recording.first.path)):
        return day.time.timestamp(), day.time.timestamp() + DAY_S
    return -np.inf, np.inf


def _filmed_together(one: Recording, other: Recording) -> bool:
    """Return whether they are named as two cameras of one recorder, which it started at once."""
    first, second = one.first.path, other.first.path
    if not (first and second and name_two_cameras(first, second)):
        return False
    ours, theirs = (stamp_of(path) or day_of(path) for path in (first, second))
    assert ours and theirs
    return abs(ours.time.timestamp() - theirs.time.timestamp()) <= EXACT_S


def _named_alike(one: Recording, other: Recording) -> bool:
    """Return whether their clocks are to be believed: both are dated by their names or rows, and as one camera's."""
    camera = one.first.path and camera_of(one.first.path)
    dated = one.first.kind == "tracks" or one.dated_by == other.dated_by == "name"
    return bool(dated and camera and other.first.path and camera == camera_of(other.first.path))


def _comparable(one: Recording, other: Recording) -> bool:
    if not (one.videos and other.videos):
        return one.first.shape == other.first.shape
    from footfall.video.views import differ, view_signature

    return _named_alike(one, other) or not differ(*(view_signature(each.videos[0].picture) for each in (one, other)))


def _merge(recordings: Sequence[Recording], overlaps: Iterable[Overlap], slack: float, batch: Batch) -> list[Recording]:
    """Merge the pairs whose pictures or tracks match, within `slack` seconds of the suggested offset."""
    possible = [one for one in overlaps if _comparable(one.first, one.second)]
    probes = [
        PictureProbe(second.first.source.name, first.parts, second.parts, offset, slack, span)
        for first, second, offset, span in possible
        if first.videos
    ]
    probed = iter(batch(probes))
    groups = {one: {one: 0.0} for one in recordings}  # for each recording, the starts of all that it is merged with
    for first, second, offset, span in possible:
        if first.videos:
            found = next(probed)
        else:
            found = align_tracks(joined_tracks(first), joined_tracks(second), offset, slack, span)
        if not isinstance(found, Alignment) or (ours := groups[first]) is (theirs := groups[second]):
            continue
        if found.match == "same" or (found.match == "still" and _named_alike(first, second)):
            shift = ours[first] + found.offset - theirs[second]
            for member, start in theirs.items():
                ours[member], groups[member] = start + shift, ours
    distinct = {id(group): group for group in groups.values()}
    return [_as_one(group) if len(group) > 1 else next(iter(group)) for group in distinct.values()]


def _as_one(starts: dict[Recording, float]) -> Recording:
    """Put the files of recordings that begin at these seconds on one timeline. Those that add nothing are copies."""
    files = [replace(file, start=start + file.start) for one, start in starts.items() for file in one.files]
    kept: list[SourceFile] = []
    copies = [file for one in starts for file in one.copies]
    for file in sorted(files, key=lambda file: (file.start, file.index)):
        if kept and file.start - kept[-1].start <= MIN_NEW_S and _fullness(file) > _fullness(kept[-1]):
            copies.append(kept.pop())
        if kept and file.start + file.seconds <= kept[-1].start + kept[-1].seconds + MIN_NEW_S:
            copies.append(file)
        else:
            kept.append(file)
    origin, dated = kept[0].start, max(starts, key=lambda one: (one.dated_by == "name", bool(one.clock), one.seconds))
    if clock := dated.clock:
        clock = (clock.astimezone(UTC) + timedelta(seconds=round(origin - starts[dated], 3))).astimezone(clock.tzinfo)
    kept = [replace(file, start=round(file.start - origin, 6)) for file in kept]
    return replace(dated, files=kept, clock=clock, copies=copies)


def _fullness(file: SourceFile) -> tuple[int, int]:
    """Return its seconds and its bytes, as a download that broke off still declares its whole length."""
    return round(file.seconds), file.path.stat().st_size if file.path else 0


def without_repeats(recordings: Sequence[CameraTracks], kinds: Sequence[str | None]) -> list[CameraTracks | None]:
    """Return each recording less the time for which an earlier one has the same people, or None if that is all of it.

    Two of one kind are not compared, as they have been already.
    """
    kept = dict(enumerate(recordings))
    spans = {number: one.footage.unix_span for number, one in kept.items() if one.footage.clock}
    running: list[int] = []
    for later in sorted(spans, key=lambda one: (round(spans[one][0]), -spans[one][1])):
        running = [earlier for earlier in running if spans[earlier][1] > spans[later][0] + EXACT_S]
        for earlier in running:
            if (kinds[earlier] and kinds[earlier] == kinds[later]) or earlier not in kept or later not in kept:
                continue
            if (cut := repeated_until(kept[earlier], kept[later])) is None:
                continue
            note = f"{kept[later].footage.name}: the time that {kept[earlier].footage.name} also holds counts once."
            kept[earlier] = replace(kept[earlier], notes=[*kept[earlier].notes, note])
            if kept[later].footage.end - cut <= EXACT_S:
                kept[earlier] = replace(kept[earlier], files=[*kept[earlier].files, *kept.pop(later).files])
            else:
                kept[later] = _from(kept[later], cut)
        running.append(later)
    return [kept.get(number) for number in range(len(recordings))]


def repeated_until(first: CameraTracks, second: CameraTracks) -> float | None:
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
