"""Name what each person's body does, in a second pass over the frames, once it is known who is where."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import ClassVar

import numpy as np

from footfall.action.features import FeatureExtractor, describe
from footfall.action.model import ActionModel
from footfall.action.motion import Motion
from footfall.action.options import ActionOptions, MotionOptions
from footfall.action.spotter import ActionSpan, Spotter
from footfall.pipeline.camera_tracks import whole_span
from footfall.pipeline.clip_actor import locate_actor
from footfall.threads import in_threads, serial_algebra
from footfall.types import Activity, Floats, Frame, Image, Part, Progress, Tracks, merge_spans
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
        for rate, models in by_rate(self.models).items():
            spotter = PeopleSpotter(models)
            with serial_algebra():
                for size, frames in frames_with(self.parts, rate, self.people):
                    spotter.push(frames, size, self.people)
                    spotter.finish_before(frames[-1].time, self.people)
                    if progress:
                        progress(self.name, frames[-1].time, float(self.people.ends.max()))
                spotter.finish_before(math.inf, self.people)
            found += [replace(one, track=int(self.people.ids[one.track]) - 1) for one in spotter.actions(self.people)]
        return ActionOutcome(found)


class PeopleSpotter:
    """Names the actions of several people, with models that share a frame rate. Each person must keep their id."""

    def __init__(self, models: Sequence[ActionModel]) -> None:
        self._models = models
        self._spotters: dict[str, list[Spotter]] = defaultdict(lambda: [Spotter(model) for model in models])
        self._ended: dict[str, list[ActionSpan]] = defaultdict(list)

    def push(self, frames: Sequence[Frame], size: tuple[int, int], people: Tracks) -> None:
        """Take the next frames of a source of that width and height."""

        def follow(track: int) -> None:
            spotters, ended = self._spotters[people.ids[track]], self._ended[people.ids[track]]
            for spotter in spotters:
                for frame, box in shots[track]:
                    ended += spotter.push(frame.time, frame.luma, box)

        shots = shots_in(frames, size, people)
        in_threads(follow, list(shots))

    def finish_before(self, time: float, people: Tracks) -> None:
        """End the actions of those who left before `time`, and forget whoever is no longer among the people."""
        ends = dict(zip(people.ids, people.ends.tolist(), strict=True))
        for key in [key for key in self._spotters if ends.get(key, -math.inf) < time]:
            self._ended[key] += [span for spotter in self._spotters.pop(key) for span in spotter.flush()]
        for key in self._ended.keys() - ends.keys():
            del self._ended[key]

    def actions(self, people: Tracks) -> list[Activity]:
        """Return everyone's actions, with those under way as they would end now."""
        found, shared = [], {id(part): part for model in self._models for part in (model.of_windows, model.contrast)}
        for track, key in enumerate(people.ids):
            spotters = deepcopy(self._spotters.get(key, []), dict(shared))
            spans = [*self._ended.get(key, ()), *(span for spotter in spotters for span in spotter.flush())]
            found += [whole_span(track, one.action, one.start, one.end, one.confidence) for one in spans]
        return found


def by_rate(models: Sequence[ActionModel]) -> dict[float, list[ActionModel]]:
    """Group models by the frames a second that they take."""
    groups = defaultdict(list)
    for model in models:
        groups[model.options.motion.rate].append(model)
    return groups


def frames_with(parts: Sequence[Part], rate: float, people: Tracks) -> Iterator[tuple[tuple[int, int], list[Frame]]]:
    """Yield the source's size and a few frames at a time, leaving out long stretches without these people."""
    for start, end in merge_spans(zip(people.starts.tolist(), people.ends.tolist(), strict=True), WORTH_SEEKING_S):
        video = Video(parts, rate)
        with closing(video.frames(start, end + 1e-3)) as frames:
            while chunk := list(islice(frames, CHUNK)):
                yield video.size, chunk


def describe_clip(frames: Iterable[Image], times: Iterable[float], options: ActionOptions, name: object) -> Motion:
    """Return the motion features of the one actor in a clip's greyscale frames. `name` is what an error calls it."""
    if options.motion.locator == "background":
        return describe(frames, times, options, name)
    return describe(frames, times, options, name, locate_actor)


def describe_people(parts: Sequence[Part], people: Tracks, options: MotionOptions) -> list[list[Motion]]:
    """Return the motion features of each person in a video, in as many parts as they came in."""
    extractors, found = [FeatureExtractor(options) for _ in people.ids], [list[Motion]() for _ in people.ids]
    for size, frames in frames_with(parts, options.rate, people):
        for track, shots in shots_in(frames, size, people).items():
            for frame, box in shots:
                found[track] += extractors[track].push(frame.time, frame.luma, box)
    return [own + extractor.flush() for own, extractor in zip(found, extractors, strict=True)]


def shots_in(frames: Sequence[Frame], source_size: tuple[int, int], people: Tracks) -> dict[int, Shots]:
    """Return, for each person who is in any of the frames, those frames with a sighting, or None if they are lost.

    A sighting is their box and the y of their feet, in the frame's pixels.
    """
    assert people.boxes is not None
    starts, ends = people.starts, people.ends
    scale, shots = np.divide(frames[0].luma.shape[::-1], source_size)[[0, 1, 0, 1, 1]], {}
    for track in np.flatnonzero((starts <= frames[-1].time) & (ends >= frames[0].time)).tolist():
        rows = people.rows(track)
        time, boxes = people.time[rows], np.column_stack([people.boxes[rows], people.points[rows, 1]])
        present = [frame for frame in frames if starts[track] <= frame.time <= ends[track]]
        shots[track] = [(frame, _box_at(time, boxes, frame.time, scale)) for frame in present]
    return shots


def _box_at(time: Floats, boxes: Floats, moment: float, scale: Floats) -> Floats | None:
    after = min(max(int(np.searchsorted(time, moment)), 1), len(time) - 1)
    gap = time[after] - time[after - 1]
    share = (moment - time[after - 1]) / gap if gap else 0.0
    return (boxes[after - 1] + share * (boxes[after] - boxes[after - 1])) * scale if gap <= UNSEEN_S else None
