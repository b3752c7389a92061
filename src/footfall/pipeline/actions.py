"""What each tracked person's body does: a second pass over the video, now that it is known who is where."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import ClassVar

import numpy as np

from footfall.action.model import ActionModel
from footfall.action.spotter import ActionSpan, Spotter
from footfall.threads import in_threads, serial_algebra
from footfall.types import Activity, Floats, Frame, Part, Progress, Span, Tracks, merge_spans
from footfall.video.reader import Video

CHUNK = 30  # frames that are shared out among the threads at a time
UNSEEN_S = 1.0  # across a longer hole in a track, there is no box to look in
WORTH_SEEKING_S = 12.0  # with nobody in view

Shots = list[tuple[Frame, Floats | None]]


@dataclass(frozen=True)
class ActionOutcome:
    actions: list[Activity]


@dataclass(frozen=True)
class ActionTask:
    """The task of naming the actions of some people, whose ids are their numbers in the whole recording."""

    name: str
    parts: tuple[Part, ...]
    digest: str  # of the people and the models
    people: Tracks = field(repr=False)
    models: tuple[ActionModel, ...] = field(repr=False)
    cost: float = field(repr=False)
    outcome: ClassVar[type] = ActionOutcome

    def __call__(self, progress: Progress | None) -> ActionOutcome:
        found = []
        for rate in dict.fromkeys(model.options.motion.rate for model in self.models):
            models = [model for model in self.models if model.options.motion.rate == rate]
            found += spot_actions(self._told(shots_of(self.parts, rate, self.people), progress), models)
        numbers = self.people.ids
        return ActionOutcome([as_activity(int(numbers[track]) - 1, span) for track, span in found])

    def _told(self, chunks: Iterator[dict[int, Shots]], progress: Progress | None) -> Iterator[dict[int, Shots]]:
        for shots in chunks:
            yield shots
            if progress and (times := [own[-1][0].time for own in shots.values() if own]):
                progress(self.name, max(times), float(self.people.ends.max()))


def as_activity(track: int, span: ActionSpan) -> Activity:
    return Activity(track, span.action, span.start, span.end, (span.start + span.end) / 2, "", span.confidence)


def shots_of(parts: Sequence[Part], rate: float, people: Tracks) -> Iterator[dict[int, Shots]]:
    """A few frames at a time, for each person who is in them: the frames, with that person's box in their pixels."""
    for start, end in _peopled(people):
        video = Video(parts, rate)
        with closing(video.frames(start, end + 1e-3)) as frames:
            while chunk := list(islice(frames, CHUNK)):
                yield shots_in(chunk, video.size, people)


def shots_in(frames: Sequence[Frame], source_size: tuple[int, int], people: Tracks) -> dict[int, Shots]:
    assert people.boxes is not None
    starts, ends = people.starts, people.ends
    scale, shots = np.tile(np.divide(frames[0].luma.shape[::-1], source_size), 2), {}
    for track in np.flatnonzero((starts <= frames[-1].time) & (ends >= frames[0].time)).tolist():
        time, boxes = people.time[people.rows(track)], people.boxes[people.rows(track)]
        present = [frame for frame in frames if starts[track] <= frame.time <= ends[track]]
        shots[track] = [(frame, _box_at(time, boxes, frame.time, scale)) for frame in present]
    return shots


def spot_actions(chunks: Iterator[dict[int, Shots]], models: Sequence[ActionModel]) -> list[tuple[int, ActionSpan]]:
    spotters: dict[int, list[Spotter]] = {}

    def follow(shots: dict[int, Shots], track: int) -> list[tuple[int, ActionSpan]]:
        pushed = (one.push(frame.time, frame.luma, box) for one in spotters[track] for frame, box in shots[track])
        return [(track, span) for ended in pushed for span in ended]

    def finish(tracks: set[int]) -> list[tuple[int, ActionSpan]]:
        return [(track, span) for track in sorted(tracks) for one in spotters.pop(track) for span in one.flush()]

    spans = []
    with serial_algebra():
        for shots in chunks:
            spans += finish(spotters.keys() - shots.keys())
            spotters |= {track: [Spotter(model) for model in models] for track in shots.keys() - spotters.keys()}
            spans += [span for found in in_threads(partial(follow, shots), list(shots)) for span in found]
        return spans + finish(set(spotters))


def _peopled(people: Tracks) -> list[Span]:
    return merge_spans(zip(people.starts.tolist(), people.ends.tolist(), strict=True), WORTH_SEEKING_S)


def _box_at(time: Floats, boxes: Floats, moment: float, scale: Floats) -> Floats | None:
    after = min(max(int(np.searchsorted(time, moment)), 1), len(time) - 1)
    gap = time[after] - time[after - 1]
    share = (moment - time[after - 1]) / gap if gap else 0.0
    return (boxes[after - 1] + share * (boxes[after] - boxes[after - 1])) * scale if gap <= UNSEEN_S else None
