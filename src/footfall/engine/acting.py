"""What each tracked person's body does: a second pass over the video, now that it is known who is where."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from footfall.action.model import ActionModel
from footfall.action.options import UNKNOWN
from footfall.action.spotting import ActionSpan, Spotter
from footfall.threads import in_threads, serial_algebra
from footfall.types import Activity, Bools, Floats, Frame, Progress, Tracks
from footfall.video.reader import Video

CHUNK = 30  # frames that are shared out among the threads at a time
ACTING_SHARE = 0.3
UNSEEN_S = 1.0  # across a longer hole in a track, there is no box to look in

Shots = list[tuple[Frame, Floats | None]]


def shots_of(path: Path, fps: float | None, rate: float, people: Tracks) -> Iterator[dict[int, Shots]]:
    """A few frames at a time, for each person who is in them: the frames, with that person's box in their pixels."""
    assert people.boxes is not None
    starts, ends = people.starts, people.ends
    with Video(path, fps, rate) as video, closing(video.frames()) as frames:
        while (chunk := list(islice(frames, CHUNK))) and chunk[0].time <= ends.max(initial=-1):
            scale, shots = np.tile(np.divide(chunk[0].luma.shape[::-1], video.size), 2), {}
            for track in np.flatnonzero((starts <= chunk[-1].time) & (ends >= chunk[0].time)).tolist():
                time, boxes = people.time[people.rows(track)], people.boxes[people.rows(track)]
                present = [frame for frame in chunk if starts[track] <= frame.time <= ends[track]]
                shots[track] = [(frame, _box_at(time, boxes, frame.time, scale)) for frame in present]
            yield shots


def find_actions(
    path: Path, name: str, fps: float | None, model: ActionModel, people: Tracks, progress: Progress | None
) -> list[Activity]:
    spotters: dict[int, Spotter] = {}
    spans: list[tuple[int, ActionSpan]] = []
    ends = people.ends

    def follow(shots: dict[int, Shots], track: int) -> list[tuple[int, ActionSpan]]:
        spotter = spotters[track]
        return [(track, span) for frame, box in shots[track] for span in spotter.push(frame.time, frame.luma, box)]

    with serial_algebra():
        for shots in shots_of(path, fps, model.options.motion.rate, people):
            spans += [(track, span) for track in spotters.keys() - shots.keys() for span in spotters.pop(track).flush()]
            spotters |= {track: Spotter(model) for track in shots.keys() - spotters.keys()}
            spans += [span for found in in_threads(partial(follow, shots), list(shots)) for span in found]
            if progress and (times := [own[-1][0].time for own in shots.values() if own]):
                progress(f"{name}, actions", max(times), float(ends.max()))
        spans += [(track, span) for track, spotter in spotters.items() for span in spotter.flush()]
    return [Activity(track, s.action, s.start, s.end, (s.start + s.end) / 2, "", s.confidence) for track, s in spans]


def acting(actions: Sequence[Activity], people: int) -> Bools:
    """Who spends a fair part of the time that they are seen on actions that a model knows."""
    tracks = np.array([action.track for action in actions], int)
    seconds, known = np.array([(one.end - one.start, one.name != UNKNOWN) for one in actions]).reshape(-1, 2).T
    return np.bincount(tracks, seconds * known, people) > ACTING_SHARE * np.bincount(tracks, seconds, people)


def _box_at(time: Floats, boxes: Floats, moment: float, scale: Floats) -> Floats | None:
    after = min(max(int(np.searchsorted(time, moment)), 1), len(time) - 1)
    gap = time[after] - time[after - 1]
    share = (moment - time[after - 1]) / gap if gap else 0.0
    return (boxes[after - 1] + share * (boxes[after] - boxes[after - 1])) * scale if gap <= UNSEEN_S else None
