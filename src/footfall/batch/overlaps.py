"""Footage that several files hold counts once: runs that overlap become one, and a file inside others is dropped."""

from collections.abc import Iterator, Sequence
from datetime import UTC, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.batch.alignment import MIN_ENTRIES, cell_entries, commonest_lag
from footfall.batch.sequences import EXACT_S, File, Run
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import DAY_S, Span
from footfall.video.names import counter_of
from footfall.video.stamps import day_of, name_two_cameras, stamp_of

SPARE_S = 0.5  # a file that adds less footage than this adds none
SEAM_SLACK_S = 15.0
OPENING_ENTRIES = 60  # into cells, by a video's first few people, that are looked for in the others
MIN_SHARE = 0.4  # of those, for the pictures to be worth comparing
MAX_GUESSES = 3  # for each video


class Overlap(NamedTuple):
    first: int  # among the runs
    second: int
    offset: float  # the second's time 0, in the first's seconds
    span: Span  # what to compare, in the second's seconds


def overlaps_by_clock(runs: Sequence[Run], files: Sequence[File]) -> Iterator[Overlap]:
    """The pairs of runs that claim some of the same time."""
    running: list[tuple[float, int]] = []
    for start, second in sorted((run.clock.timestamp(), place) for place, run in enumerate(runs) if run.clock):
        running = [(since, first) for since, first in running if since + runs[first].seconds(files) > start + SPARE_S]
        for since, first in running:
            if not _filmed_together(runs[first], runs[second], files):
                shared = min(since + runs[first].seconds(files) - start, runs[second].seconds(files))
                yield Overlap(first, second, start - since, (0.0, shared))
        running.append((start, second))


def overlaps_by_number(runs: Sequence[Run], files: Sequence[File]) -> Iterator[Overlap]:
    """Where a numbered video may begin with the end of the one before it, to within SEAM_SLACK_S."""

    def counter(place: int) -> tuple[str, int] | None:
        file = files[place]
        return counter_of(file.path) if file.path and not file.of_tracks and not stamp_of(file.path) else None

    ending = {key: place for place, run in enumerate(runs) if (key := counter(run.places[-1]))}
    for second, run in enumerate(runs):
        if (key := counter(run.places[0])) and (first := ending.get((key[0], key[1] - 1))) is not None:
            offset = runs[first].seconds(files) - SEAM_SLACK_S
            yield Overlap(first, second, offset, (0.0, min(run.seconds(files), SEAM_SLACK_S / 2)))


def overlaps_by_people(
    runs: Sequence[Run], files: Sequence[File], videos: dict[int, CameraTracks]
) -> Iterator[Overlap]:
    """Where a video's first people walk just as some in another do. It finds an extract whose name has no true time."""
    entries = {
        place: cell_entries(one.people, np.zeros(2), np.array(one.footage.size)) for place, one in videos.items()
    }
    if len(entries) < 2:
        return
    everyone = pl.concat(table.with_columns(run=pl.lit(place)) for place, table in entries.items())
    places = np.array(list(entries))
    earliest, latest = np.array([_named_span(runs[place], files) for place in entries]).T
    for (second, table), start, end in zip(entries.items(), earliest, latest, strict=True):
        others = places[(earliest < end) & (latest > start) & (places != second)].tolist()
        if not others or len(opening := table.head(OPENING_ENTRIES)) < MIN_ENTRIES:
            continue
        pairs = everyone.filter(pl.col("run").is_in(others)).join(opening, "cell")
        guesses, times = [], opening["time"].to_numpy()
        for first, lags in pairs.group_by("run").agg(pl.col("time") - pl.col("time_right")).rows():
            lag, votes = commonest_lag(np.array(lags))
            shown = times[(times + lag >= 0) & (times + lag <= runs[first].seconds(files))]
            if votes >= max(MIN_ENTRIES, MIN_SHARE * len(shown)) and len(shown):
                span = (max(shown[0] - 1, -lag, 0.0), min(shown[-1] + 1, runs[first].seconds(files) - lag))
                guesses.append((votes, Overlap(first, second, lag, (float(span[0]), float(span[1])))))
        for _, guess in sorted(guesses, reverse=True)[:MAX_GUESSES]:
            if not _filmed_together(runs[guess.first], runs[second], files):
                yield guess


def _named_span(run: Run, files: Sequence[File]) -> Span:
    """The times within which a run's name puts it. Runs that are named for different times are never one."""
    if run.clock and run.by == "name":
        return run.clock.timestamp(), run.clock.timestamp() + run.seconds(files)
    if (path := files[run.places[0]].path) and (day := day_of(path)):
        return day.time.timestamp(), day.time.timestamp() + DAY_S
    return -np.inf, np.inf


def _filmed_together(one: Run, other: Run, files: Sequence[File]) -> bool:
    """Whether they are named as two cameras of one recorder, which it started at once."""
    first, second = (files[run.places[0]].path for run in (one, other))
    if not (first and second and name_two_cameras(first, second)):
        return False
    ours, theirs = (stamp_of(path) or day_of(path) for path in (first, second))
    assert ours and theirs
    return abs(ours.time.timestamp() - theirs.time.timestamp()) <= EXACT_S


def merged(runs: Sequence[Run], overlaps: Sequence[Overlap], files: Sequence[File]) -> list[Run]:
    """The runs, with those that overlap as one."""
    groups = {place: {place: 0.0} for place in range(len(runs))}  # for each run, the starts of all that it is with
    for first, second, offset, _ in overlaps:
        if (ours := groups[first]) is not (theirs := groups[second]):
            shift = ours[first] + offset - theirs[second]
            for place, start in theirs.items():
                ours[place], groups[place] = start + shift, ours
    return [
        _laid_out([(runs[member], start) for member, start in group.items()], files) if len(group) > 1 else runs[place]
        for place, group in groups.items()
        if place == min(group)
    ]


def _laid_out(members: list[tuple[Run, float]], files: Sequence[File]) -> Run:
    def fullness(place: int) -> tuple[int, int]:
        path = files[place].path  # a download that broke off still declares its whole length
        return round(files[place].seconds), path.stat().st_size if path else 0

    kept: list[tuple[float, int]] = []
    copies = [place for run, _ in members for place in run.copies]
    for start, place in sorted(
        (shift + start, place) for run, shift in members for start, place in zip(run.starts, run.places, strict=True)
    ):
        if kept and start - kept[-1][0] <= SPARE_S and fullness(place) > fullness(kept[-1][1]):
            copies.append(kept.pop()[1])
        if kept and start + files[place].seconds <= kept[-1][0] + files[kept[-1][1]].seconds + SPARE_S:
            copies.append(place)
        else:
            kept.append((start, place))
    origin = kept[0][0]
    dated, shift = max(members, key=lambda one: (one[0].by == "name", bool(one[0].clock), one[0].seconds(files)))
    if clock := dated.clock:
        clock = (clock.astimezone(UTC) + timedelta(seconds=round(origin - shift, 3))).astimezone(clock.tzinfo)
    starts = [round(start - origin, 6) for start, _ in kept]
    return Run([place for _, place in kept], starts, clock, dated.by, tuple(copies), dated.doubt)
