"""Find whether two recordings show the same moments, and by how many seconds their times differ."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import polars as pl

from footfall.batch.files import MIN_CHANGE, SEAM_PIXELS, changed_pixels
from footfall.types import Floats, Image, Part, Progress, Span, Tracks

EXACT_S = 1.5  # names give whole seconds, so clock times this close are the same
WINDOW_S = 20.0  # of pictures that are compared at a time
SAMPLE_RATE, SEARCH_RATE = 2.0, 30.0  # frames a second that are looked for, and that are looked among
MIN_SAMPLES = 3  # with motion in them
MATCH = 0.35  # of the change from one sample to the next: a frame that differs by less is the same frame
CHECKED_S, MAX_UNLIKE = 40.0, 0.1  # after a match, and the share of its samples that damage may spoil
SIZE = (128, 96)
GRID = 32  # cells along each side of the picture
MIN_ENTRIES, MAX_ENTRIES = 5, 500  # into grid cells, that a comparison of tracks rests on
LAG_S = 0.3  # between two trackers' times for one step
AGREEMENT = 0.6  # the share of entries that must match


class _Sample(NamedTuple):
    """A small grey frame that is looked for in the other video."""

    time: float
    picture: Image
    motion: int  # the pixels that change by the next sample


@dataclass(frozen=True)
class Alignment:
    """How two recordings compare."""

    match: Literal["same", "different", "still"]  # "still" where nothing moves, so that nothing shows which
    offset: float  # the second recording's time 0, in the first one's seconds


@dataclass(frozen=True)
class PictureProbe:
    """The task of finding the second video's frames among the first's, within `slack` seconds of `offset`."""

    name: str
    first: tuple[Part, ...]
    second: tuple[Part, ...]
    offset: float
    slack: float
    span: Span  # of the second, that the first should also show
    outcome: ClassVar[type] = Alignment
    cost = 0.0

    def __call__(self, progress: Progress | None) -> Alignment:
        found = _align(self.first, self.second, self.offset, self.slack, self.span)
        if found.match == "same":
            return found
        # The first may move where the second does not, or have too few frames to hold the second's.
        span = (self.span[0] + self.offset, self.span[1] + self.offset)
        reverse = _align(self.second, self.first, -self.offset, self.slack, span)
        return found if reverse.match == "still" else Alignment(reverse.match, -reverse.offset)


def _align(first: Sequence[Part], second: Sequence[Part], offset: float, slack: float, span: Span) -> Alignment:
    """Compare the first window of `span` in which something moves."""
    for start in np.arange(*span, WINDOW_S).tolist():
        end = min(start + WINDOW_S, span[1])
        moving = [sample for sample in _samples(second, start, end) if sample.motion > MIN_CHANGE]
        if len(moving) < MIN_SAMPLES:
            continue
        times, frames = _stacked(first, start + offset - slack, end + offset + slack)
        lags = []
        for time, picture, motion in moving if len(times) else ():
            if (changes := changed_pixels(picture, frames)).min() <= MATCH * motion:
                lags.append(times[changes.argmin()] - time)
        lag, votes = modal_lag(np.array(lags))
        if votes >= MIN_SAMPLES and _keep_matching(first, second, lag, start):
            return Alignment("same", lag)
        return Alignment("different", offset)
    return Alignment("still", offset)


def _keep_matching(first: Sequence[Part], second: Sequence[Part], offset: float, start: float) -> bool:
    """Return whether they go on alike. A screen or an escalator repeats itself, so it can match for a moment."""
    times, frames = _stacked(first, start + offset - LAG_S, start + offset + CHECKED_S)
    changes, motions = [], []
    for time, picture, motion in _samples(second, max(start, -offset), start + CHECKED_S):
        if (near := np.abs(times - time - offset) <= LAG_S).any() and time + offset <= times[-1]:
            changes.append(changed_pixels(picture, frames[near]).min())
            motions.append(motion)
    allowed = min(changes, default=0) + MIN_CHANGE + MATCH * np.array(motions)
    return bool(len(changes) and np.mean(np.array(changes) > allowed) <= MAX_UNLIKE)


def _samples(parts: Sequence[Part], start: float, end: float) -> list[_Sample]:
    return [
        _Sample(time, picture, changed_pixels(picture, following))
        for (time, picture), (_, following) in pairwise(_pictures(parts, start, end, SAMPLE_RATE))
    ]


def _stacked(parts: Sequence[Part], start: float, end: float) -> tuple[Floats, Image]:
    frames = list(_pictures(parts, start, end, SEARCH_RATE))
    return np.array([time for time, _ in frames]), np.array([picture for _, picture in frames])


def _pictures(parts: Sequence[Part], start: float, end: float, rate: float) -> Iterator[tuple[float, Image]]:
    import cv2

    from footfall.video.reader import Video

    with closing(Video(parts, rate, SEAM_PIXELS).frames(max(start, 0.0), end)) as frames:
        for frame in frames:  # blurred, so that a copy at another size compares equal
            yield frame.time, cv2.blur(cv2.resize(frame.luma, SIZE, interpolation=cv2.INTER_AREA), (2, 2))


def modal_lag(lags: Floats) -> tuple[float, int]:
    """Return the lag, in seconds, that most others are close to, and how many are."""
    if not len(lags):
        return 0.0, 0
    lags = np.sort(lags)
    stops = np.searchsorted(lags, lags + LAG_S, "right")
    first = int(np.argmax(stops - np.arange(len(lags))))
    return round(float(np.median(lags[first : stops[first]])), 3), int(stops[first] - first)


def cell_entries(tracks: Tracks, corner: Floats, size: Floats) -> pl.DataFrame:
    """Return the `time` at which each track first steps into each `cell` of a grid, in order of time.

    The grid has its top left at `corner` and the width and height of `size`, both in the tracks' units.
    """
    column, row = np.floor((tracks.points - corner) / np.maximum(size, 1e-9) * GRID).astype(np.int64).T
    table = pl.DataFrame({"track": tracks.owner, "cell": row * 4 * GRID + column, "time": tracks.time})
    steps = table.unique(["track", "cell"], keep="first", maintain_order=True)
    return steps.filter(pl.col("track") == pl.col("track").shift()).sort("time", "cell").select("cell", "time")


def align_tracks(first: Tracks, second: Tracks, offset: float, slack: float, span: Span) -> Alignment:
    """Compare two sets of tracks over `span` of the second, within `slack` seconds of `offset`.

    Each must have the other's people, since one camera may see some of the people that another does.
    """
    time, (start, end) = pl.col("time"), span
    first = first.where((first.time >= start + offset - slack) & (first.time <= end + offset + slack))
    second = second.where((second.time >= start) & (second.time <= end))
    if not len(first) and not len(second):
        return Alignment("still", offset)
    points = np.concatenate([first.points, second.points])
    ours, theirs = (cell_entries(one, points.min(axis=0), np.ptp(points, axis=0)) for one in (first, second))
    if len(theirs) > MAX_ENTRIES:
        theirs, end = theirs.head(MAX_ENTRIES), theirs["time"][MAX_ENTRIES - 1]
        ours = ours.filter(time <= end + offset + slack)
    lags = ours.join(theirs, "cell").select(time - pl.col("time_right")).to_series().to_numpy()
    lag, votes = modal_lag(lags[np.abs(lags - offset) <= slack])
    lag = lag if votes >= MIN_ENTRIES and abs(lag - offset) > LAG_S else offset
    expected = max(len(theirs), len(ours.filter(time.is_between(start + lag, end + lag))))
    if expected < MIN_ENTRIES:
        return Alignment("still", offset)
    return Alignment("same", lag) if votes >= AGREEMENT * expected else Alignment("different", offset)
