"""Find which files follow each other, by their clock times or their numbers, and when each recording began."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from footfall.batch.alignment import EXACT_S
from footfall.batch.files import Recording, Seam, SeamProbe, SourceFile, VideoMetadata
from footfall.batch.runner import Batch
from footfall.types import DAY_S
from footfall.video.names import counter_of
from footfall.video.stamps import Stamp, camera_of, stamp_of

MAX_BREAK_S, MAX_OVERLAP_S = 10.0, 5.0  # a recorder's pause between files, and what it writes twice
CONTINUED_S = 0.5  # between the timestamps of two files that were cut from one stream


class _Start(NamedTuple):
    """A time at which a file may begin."""

    unix: float
    file: SourceFile


_UNIX = attrgetter("unix")


def join_files(
    files: Sequence[SourceFile],
    zone: Callable[[], ZoneInfo],
    batch: Batch,
    presumed: bool,
    earlier: Sequence[Path] = (),
) -> list[Recording]:
    """Return the recordings that the files make up, in the order of the files.

    `zone` returns the time zone of times that name none. If the files are `presumed` to be one recording, numbered
    videos are joined unless their pictures show a break. `earlier` files are not joined, but their names are heeded.
    """
    stamps = {file: stamp for file in files if file.path and (stamp := stamp_of(file.path))}
    named = _times_in_names(stamps, earlier)
    cameras: dict[Hashable, dict[SourceFile, datetime]] = defaultdict(dict)
    recordings = []
    for file in files:
        if file in named:
            cameras[stamps[file].camera, file.shape][file] = named[file]
        elif file.created:
            counter = file.path and counter_of(file.path)
            camera = (file.path and camera_of(file.path)) or (counter[0] if counter else file.index)
            cameras[camera, file.shape][file] = file.created
        else:
            warning = "its name may have the day or the month first, so it has no clock time"
            recordings.append(Recording([file], clock_warning=warning if file in stamps else ""))
    recordings += [one for times in cameras.values() for one in _join_by_clock(times, named, zone())]
    return sorted(_join_by_number(recordings, batch, presumed), key=lambda one: min(file.index for file in one.files))


def _times_in_names(stamps: dict[SourceFile, Stamp], earlier: Sequence[Path]) -> dict[SourceFile, datetime]:
    """Return the start times that names give. A track file's own clock times count for more than its name.

    Where a name can be read in two ways, its camera's other names or its file's own date may show which is meant.
    """
    fitting = {file: _conventions(stamp, file.created) for file, stamp in stamps.items()}
    common: dict[str, set[str]] = {}  # the conventions that fit all of a camera's names
    for file, stamp in stamps.items():
        common.setdefault(stamp.camera, set(fitting[file])).intersection_update(fitting[file])
    if any(len(conventions) > 1 for conventions in common.values()):
        for stamp in filter(None, map(stamp_of, earlier)):
            common.get(stamp.camera, set()).intersection_update(stamp.candidates)
    times = {}
    for file, stamp in stamps.items():
        conventions = [one for one in fitting[file] if one in common[stamp.camera]] or fitting[file]
        if (len(conventions) == 1 or not stamp.ambiguous) and not (file.created and file.kind == "tracks"):
            times[file] = stamp.candidates[conventions[0]]
    return times


def _conventions(stamp: Stamp, created: datetime | None) -> list[str]:
    """Return the ways to read a name that put it near the file's own date, or else all of them."""
    near = [
        convention
        for convention, time in stamp.candidates.items()
        if created and abs(time.timestamp() - created.timestamp()) < 2 * DAY_S
    ]
    return near or list(stamp.candidates)


def _join_by_clock(
    times: dict[SourceFile, datetime], named: Container[SourceFile], zone: ZoneInfo
) -> Iterator[Recording]:
    """Join the files of one camera, given each one's start time. Those in `named` have it from their names."""
    candidates = {
        file: sorted({time.replace(tzinfo=time.tzinfo or zone, fold=fold).timestamp() for fold in (0, 1)})
        for file, time in times.items()
    }
    starts, guessed = _choose_starts(candidates)
    used: set[SourceFile] = set()
    for first in starts:
        if first.file in used:
            continue
        chain, time = _chain(first, starts, used), times[first.file]
        used.update(chain)
        clock = datetime.fromtimestamp(first.unix, zone)
        if time.tzinfo not in (None, UTC) and time.utcoffset() != clock.utcoffset():
            clock = clock.astimezone(time.tzinfo)  # the file knows the place better than this computer does
        guess = f"the clocks changed then, and it is taken to begin at {clock.isoformat()}"
        warning = guess if first.file in guessed else ""
        files = [replace(file, start=start) for file, start in chain.items()]
        yield Recording(files, clock, "name" if first.file in named else "contents", warning)


def _choose_starts(candidates: dict[SourceFile, list[float]]) -> tuple[list[_Start], set[SourceFile]]:
    """Return one of each file's possible Unix times, in order, and the files for which that is a guess.

    A time in the hour that autumn repeats has two. It takes the one that puts it in the longest chain of files.
    """
    nights = {times[0] // 3600 * 3600 for times in candidates.values() if len(times) > 1}
    every = sorted((_Start(time, file) for file, times in candidates.items() for time in times), key=_UNIX)
    near = [
        one for one in every if any(night - one.file.seconds - 60 < one.unix < night + 3 * 3600 for night in nights)
    ]
    chosen = {file: times[0] for file, times in candidates.items() if len(times) == 1}
    guessed = set()
    chains = {first: _chain(first, near, set()) for first in near}
    for first in sorted(chains, key=lambda one: -len(chains[one])):
        chain = chains[first].items()
        # A chain that lies wholly in the first of the two hours fits the second just as well.
        if all(file not in chosen and candidates[file][0] > first.unix + offset - 1800 for file, offset in chain):
            guessed.add(first.file)
        for file, offset in chain:
            chosen.setdefault(file, min(candidates[file], key=lambda time: abs(time - first.unix - offset)))
    return sorted((_Start(chosen.get(file, times[0]), file) for file, times in candidates.items()), key=_UNIX), guessed


def _chain(first: _Start, starts: list[_Start], used: set[SourceFile]) -> dict[SourceFile, float]:
    """Return a file and the unused ones that follow on from it, each with its start in seconds from the first's."""
    file, chain = first.file, {first.file: 0.0}
    while True:
        end = chain[file] + file.seconds
        earliest, due = first.unix + max(end - MAX_OVERLAP_S, (chain[file] + end) / 2), first.unix + end
        near = starts[bisect_left(starts, earliest, key=_UNIX) : bisect_left(starts, due + MAX_BREAK_S, key=_UNIX)]
        if not (free := [one for one in near if one.file not in used and one.file not in chain]):
            return chain
        # A name that ends in "(1)" may be a copy, or a second camera's, and follows one that ends likewise.
        found = min(free, key=lambda one: (abs(one.unix - due), _copy_mark(one.file) != _copy_mark(file)))
        # A track file's rows may end before the file does, so its length says nothing of the next one's start.
        seamless = abs(found.unix - due) <= EXACT_S and file.kind != "tracks"
        file = found.file
        chain[file] = end if seamless else found.unix - first.unix


def _copy_mark(file: SourceFile) -> str:
    return file.path.stem.partition("(")[2] if file.path else ""


def _join_by_number(recordings: list[Recording], batch: Batch, presumed: bool) -> Iterator[Recording]:
    """Join single videos whose names count up.

    Numbers alone prove nothing, so each seam is looked at. A series is cut where the picture breaks, and is one
    recording if at some seam someone is moving or the timestamps run on.
    """
    numbered: dict[tuple[str, tuple[int, int], int], Recording] = {}
    for one in recordings:
        counter = one.first.path and len(one.videos) == 1 and one.dated_by != "name" and counter_of(one.first.path)
        if counter and (key := (counter[0], one.videos[0].size, counter[1])) not in numbered:
            numbered[key] = one
        else:
            yield one
    probes = {}
    for (prefix, size, number), later in numbered.items():
        # Tools that cut a video give every part the same creation time. Times that differ were judged by the clock.
        if (earlier := numbered.get((prefix, size, number - 1))) and _same_or_unknown(earlier.clock, later.clock):
            probes[later] = SeamProbe(later.first.source.name, earlier.first.part, earlier.seconds, later.first.part)
    seams = dict(zip(probes, batch(list(probes.values())), strict=True))
    all_series: list[list[Recording]] = []
    for _, one in sorted(numbered.items()):
        if not (isinstance(seam := seams.get(one), Seam) and seam.unbroken):
            all_series.append([])
        all_series[-1].append(one)
    for series in all_series:
        if presumed or any(seams[b].crossed or _runs_on(a.videos[0], b.videos[0]) for a, b in pairwise(series)):
            starts = accumulate((one.seconds for one in series[:-1]), initial=0.0)
            files = [replace(one.first, start=start) for one, start in zip(series, starts, strict=True)]
            yield replace(series[0], files=files)
        else:
            yield from series


def _runs_on(earlier: VideoMetadata, later: VideoMetadata) -> bool:
    return abs((later.origin or 0) - ((earlier.origin or 0) + earlier.seconds)) < CONTINUED_S


def _same_or_unknown(one: datetime | None, other: datetime | None) -> bool:
    return one is None or other is None or abs(one - other) < timedelta(seconds=1)
