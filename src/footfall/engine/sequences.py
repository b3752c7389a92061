"""Which files are one recording, and when each recording began."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from footfall.video.names import counter_of, stamp_of

EXACT_S = 1.5  # names give whole seconds, so files this close follow each other frame for frame
LONGEST_BREAK_S, LONGEST_OVERLAP_S = 10.0, 5.0  # a recorder's pause between files, and what it writes twice

Evidence = Literal["for", "against", "none"]


@dataclass(frozen=True)
class File:
    path: Path | None
    seconds: float
    shape: Hashable  # only files of one shape are joined
    stated: datetime | None = None  # by its contents
    of_tracks: bool = False  # whose own times count for more than their name, and which may end before their file does


@dataclass(frozen=True)
class Run:
    """Files that follow each other."""

    places: list[int]  # among the files
    starts: list[float]  # in the recording's seconds
    clock: datetime | None
    by: str = ""  # what gave the clock


def find_runs(
    files: Sequence[File],
    zone: Callable[[], ZoneInfo],
    examine: Callable[[list[tuple[int, int]]], list[Evidence]],
    presumed: bool,
) -> list[Run]:
    """Files are joined by their clock times, or else by their numbers.

    Numbers alone prove nothing, so `examine` is asked about each seam. A series is one recording if some seam shows
    it, or if that is `presumed`, and it is cut where a seam shows otherwise.
    """
    cameras: dict[Hashable, list[tuple[int, datetime, str]]] = defaultdict(list)
    runs = []
    for place, file in enumerate(files):
        stamp, counter = (stamp_of(file.path), counter_of(file.path)) if file.path else (None, None)
        if stamp and not (file.stated and file.of_tracks):
            cameras[stamp.camera, file.shape].append((place, stamp.time, "name"))
        elif file.stated:
            camera = stamp.camera if stamp else counter[0] if counter else place
            cameras[camera, file.shape].append((place, file.stated, "contents"))
        else:
            runs.append(Run([place], [0.0], None))
    runs += [run for timed in cameras.values() for run in _by_clock(timed, files, zone())]
    return sorted(_by_number(runs, files, examine, presumed), key=lambda run: min(run.places))


def _by_clock(timed: list[tuple[int, datetime, str]], files: Sequence[File], zone: ZoneInfo) -> Iterator[Run]:
    # A time in the hour that autumn repeats has two readings, and takes the one that follows on from another file.
    readings = sorted(
        {
            (time.replace(tzinfo=time.tzinfo or zone, fold=fold).timestamp(), place, by)
            for place, time, by in timed
            for fold in (0, 1)
        }
    )
    zones = {place: zone if time.tzinfo in (None, UTC) else time.tzinfo for place, time, _ in timed}
    used: set[int] = set()
    for origin, first, by in readings:
        if first in used:
            continue
        run = Run([first], [0.0], datetime.fromtimestamp(origin, zones[first]), by)
        used.add(first)
        while True:
            end = run.starts[-1] + files[run.places[-1]].seconds
            earliest = origin + max(end - LONGEST_OVERLAP_S, (run.starts[-1] + end) / 2)
            near = readings[
                bisect_left(readings, (earliest,)) : bisect_left(readings, (origin + end + LONGEST_BREAK_S,))
            ]
            if (found := next((one for one in near if one[1] not in used), None)) is None:
                break
            used.add(found[1])
            run.places.append(found[1])
            seamless = abs(found[0] - origin - end) <= EXACT_S and not files[first].of_tracks
            run.starts.append(end if seamless else found[0] - origin)
        yield run


def _by_number(
    runs: list[Run], files: Sequence[File], examine: Callable[[list[tuple[int, int]]], list[Evidence]], presumed: bool
) -> Iterator[Run]:
    numbered = {}
    for run in runs:
        file = files[run.places[0]]
        counter = counter_of(file.path) if file.path and len(run.places) == 1 and run.by != "name" else None
        if counter and (key := (counter[0], repr(file.shape), counter[1])) not in numbered:
            numbered[key] = run
        else:
            yield run
    order = sorted(numbered)
    seams = {
        (a, b): (numbered[a].places[0], numbered[b].places[0]) for a, b in pairwise(order) if b == (*a[:2], a[2] + 1)
    }
    # Tools that cut a video give every piece the same creation time. Times that differ have been heard already.
    seams = {(a, b): pair for (a, b), pair in seams.items() if _same_or_unknown(numbered[a].clock, numbered[b].clock)}
    evidence = dict(zip((later for _, later in seams), examine(list(seams.values())), strict=True))
    series: list[list[tuple[str, str, int]]] = []
    for key in order:
        series.append([*series.pop(), key] if evidence.get(key, "against") != "against" else [key])
    for keys in series:
        if not presumed and not any(evidence[key] == "for" for key in keys[1:]):
            yield from (numbered[key] for key in keys)
            continue
        places, starts = [numbered[key].places[0] for key in keys], [0.0]
        for place in places[:-1]:
            starts.append(starts[-1] + files[place].seconds)
        yield replace(numbered[keys[0]], places=places, starts=starts)


def _same_or_unknown(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) < timedelta(seconds=1)
