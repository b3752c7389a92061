"""Which files are one recording, and when each recording began."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from footfall.types import DAY_S
from footfall.video.names import counter_of
from footfall.video.stamps import Stamp, camera_of, stamp_of

EXACT_S = 1.5  # names give whole seconds, so files this close follow each other frame for frame
MAX_BREAK_S, MAX_OVERLAP_S = 10.0, 5.0  # a recorder's pause between files, and what it writes twice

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
    copies: tuple[int, ...] = ()  # the places of files that only repeat its footage
    doubt: str = ""  # why the time in its name could not be used, or may be wrong

    def seconds(self, files: Sequence[File]) -> float:
        return self.starts[-1] + files[self.places[-1]].seconds


class _Start(NamedTuple):
    unix: float
    place: int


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
    stamps = [stamp_of(file.path) if file.path else None for file in files]
    named = _named_times(stamps, files)
    cameras: dict[Hashable, dict[int, tuple[datetime, str]]] = defaultdict(dict)
    runs = []
    for place, (file, stamp) in enumerate(zip(files, stamps, strict=True)):
        if stamp and place in named and not (file.stated and file.of_tracks):
            cameras[stamp.camera, file.shape][place] = named[place], "name"
        elif file.stated:
            counter = file.path and counter_of(file.path)
            camera = (file.path and camera_of(file.path)) or (counter[0] if counter else place)
            cameras[camera, file.shape][place] = file.stated, "contents"
        elif stamp:
            doubt = "its name may have the day or the month first, so it has no clock time"
            runs.append(Run([place], [0.0], None, doubt=doubt))
        else:
            runs.append(Run([place], [0.0], None))
    runs += [run for timed in cameras.values() for run in _by_clock(timed, files, zone())]
    return sorted(_by_number(runs, files, examine, presumed), key=lambda run: min(run.places))


def _named_times(stamps: Sequence[Stamp | None], files: Sequence[File]) -> dict[int, datetime]:
    """Where a name has two readings, its camera's other names or its file's own date may show which is meant."""
    cameras: dict[str, dict[int, Stamp]] = defaultdict(dict)
    for place, stamp in enumerate(stamps):
        if stamp:
            cameras[stamp.camera][place] = stamp
    times = {}
    for own in cameras.values():
        fitting = [_conventions(stamp, files[place].stated) for place, stamp in own.items()]
        everywhere = set.intersection(*map(set, fitting))
        for (place, stamp), alone in zip(own.items(), fitting, strict=True):
            shared = [one for one in alone if one in everywhere] or alone
            if len(shared) == 1 or not stamp.ambiguous:
                times[place] = stamp.readings[shared[0]]
    return times


def _conventions(stamp: Stamp, stated: datetime | None) -> list[str]:
    near = [
        convention
        for convention, time in stamp.readings.items()
        if stated and abs(time.timestamp() - stated.timestamp()) < 2 * DAY_S
    ]
    return near or list(stamp.readings)


def _by_clock(timed: dict[int, tuple[datetime, str]], files: Sequence[File], zone: ZoneInfo) -> Iterator[Run]:
    readings = {
        place: sorted({time.replace(tzinfo=time.tzinfo or zone, fold=fold).timestamp() for fold in (0, 1)})
        for place, (time, _) in timed.items()
    }
    starts, guessed = _settled(readings, files)
    used: set[int] = set()
    for first in starts:
        if first.place in used:
            continue
        places, offsets = zip(*_chain(first, starts, files, used), strict=True)
        used.update(places)
        time, by = timed[first.place]
        clock = datetime.fromtimestamp(first.unix, zone)
        if time.tzinfo not in (None, UTC) and time.utcoffset() != clock.utcoffset():
            clock = clock.astimezone(time.tzinfo)  # the file knows the place better than this computer does
        doubt = f"the clocks changed then, and it is taken to begin at {clock.isoformat()}"
        yield Run(list(places), list(offsets), clock, by, doubt=doubt if first.place in guessed else "")


def _settled(readings: dict[int, list[float]], files: Sequence[File]) -> tuple[list[_Start], set[int]]:
    """One start for each file, in order, and the files for which that is a guess.

    A time in the hour that autumn repeats has two readings. It takes the one that puts it in the longest run of files.
    """
    nights = {times[0] // 3600 * 3600 for times in readings.values() if len(times) > 1}
    every = sorted(_Start(time, place) for place, times in readings.items() for time in times)
    near = [
        one
        for one in every
        if any(night - files[one.place].seconds - 60 < one.unix < night + 3 * 3600 for night in nights)
    ]
    chosen = {place: times[0] for place, times in readings.items() if len(times) == 1}
    guessed = set()
    chains = [(first, list(_chain(first, near, files, set()))) for first in near]
    for first, chain in sorted(chains, key=lambda one: -len(one[1])):
        # A run that lies wholly in the first of the two hours fits the second just as well.
        if all(place not in chosen and readings[place][0] > first.unix + offset - 1800 for place, offset in chain):
            guessed.add(first.place)
        for place, offset in chain:
            chosen.setdefault(place, min(readings[place], key=lambda time: abs(time - first.unix - offset)))
    return sorted(_Start(chosen.get(place, times[0]), place) for place, times in readings.items()), guessed


def _chain(first: _Start, starts: list[_Start], files: Sequence[File], used: set[int]) -> Iterator[tuple[int, float]]:
    """The place of this file and of each that follows on from it, with its start in seconds from the first's."""
    place, start, own = first.place, 0.0, set()
    while True:
        yield place, start
        own.add(place)
        end = start + files[place].seconds
        earliest, latest = first.unix + max(end - MAX_OVERLAP_S, (start + end) / 2), first.unix + end
        near = starts[bisect_left(starts, (earliest,)) : bisect_left(starts, (latest + MAX_BREAK_S,))]
        if not (free := [one for one in near if one.place not in used and one.place not in own]):
            return
        # A name that ends in "(1)" may be a copy, or a second camera's, and follows one that ends likewise.
        found = min(free, key=lambda one: (abs(one.unix - latest), _ending(files[one.place]) != _ending(files[place])))
        seamless = abs(found.unix - latest) <= EXACT_S and not files[place].of_tracks
        place, start = found.place, end if seamless else found.unix - first.unix


def _ending(file: File) -> str:
    return file.path.stem.partition("(")[2] if file.path else ""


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
