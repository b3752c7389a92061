"""Read recordings: their people, and their actions where there is a model of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from footfall.action.model import ActionModel
from footfall.batch.probes import VideoMetadata
from footfall.batch.tasks import Runner, run_grouped
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.pipeline.actions import ActionTask
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.detector_factory import DetectorFactory, choose_detector
from footfall.pipeline.models import Model
from footfall.pipeline.track_video import TrackedStretch, stitch, track_stretch
from footfall.types import Part, Progress, Span
from footfall.video.reader import Video

STRETCH_S = 300.0  # the same on every machine, as the cuts can change a result
MAX_UNINDEXED = 8  # stretches in a file that has to be read from its start to reach each of them
COST, COST_OF_PIXEL = 0.02, 8e-8  # seconds for a second of video


@dataclass(frozen=True)
class Recording:
    name: str
    parts: tuple[Part, ...]
    facts: tuple[VideoMetadata, ...]

    @property
    def seconds(self) -> float:
        return self.parts[-1].start + self.facts[-1].seconds

    def cost_of(self, seconds: float) -> float:
        return seconds * (COST + COST_OF_PIXEL * math.prod(self.facts[0].size))

    def stretches(self) -> list[Span]:
        unindexed = max((one.seconds for one in self.facts if not one.seekable), default=0)
        count = max(round(self.seconds / max(STRETCH_S, unindexed / MAX_UNINDEXED)), 1)
        cuts = [float(round(self.seconds * number / count)) for number in range(count)]
        return list(zip(cuts, [*cuts[1:], math.inf], strict=True))

    def parts_near(self, start: float, end: float) -> tuple[Part, ...]:
        """A task takes along only those that it may read."""
        starts = [part.start for part in self.parts]
        first, stop = np.searchsorted(starts, [start - 60, end + 60])
        return self.parts[max(first - 1, 0) : stop]


@dataclass(frozen=True)
class TrackingTask:
    name: str
    parts: tuple[Part, ...]
    span: Span
    method: VideoOptions
    cost: float = field(repr=False)
    outcome: ClassVar[type] = TrackedStretch

    def __call__(self, progress: Progress | None) -> TrackedStretch:
        factory = detector_for(self.method)
        video = Video(self.parts, factory.rate, factory.pixels)
        return track_stretch(video, self.name, self.span, factory, self.method.blur, progress)


@lru_cache(maxsize=1)
def detector_for(method: VideoOptions) -> DetectorFactory:
    """A network is loaded once in each process."""
    return choose_detector(method.detector, method.every_frame)


def read_recordings(
    recordings: Sequence[Recording], method: VideoOptions, models: Sequence[Model], run: Runner
) -> list[CameraTracks | FootfallError]:
    tasks = [
        [
            TrackingTask(one.name, one.parts_near(a, b), (a, b), method, one.cost_of(min(b, one.seconds) - a))
            for a, b in one.stretches()
        ]
        for one in recordings
    ]
    readings = [
        found if isinstance(found, FootfallError) else _reading(recording, found)
        for recording, found in zip(recordings, run_grouped(run, tasks), strict=True)
    ]
    if not models:
        return readings
    action_tasks = [_action_tasks(*pair, models) for pair in zip(recordings, readings, strict=True)]
    for place, found in enumerate(run_grouped(run, action_tasks)):
        if isinstance(reading := readings[place], CameraTracks):
            readings[place] = found if isinstance(found, FootfallError) else _with_actions(reading, found)
    return readings


def _reading(recording: Recording, stretches: list[TrackedStretch]) -> CameraTracks:
    starts = [start for start, _ in recording.stretches()]
    footage, people, thumbnails = stitch(recording.name, starts, stretches)
    notes = [
        f"{recording.name}: the file holds no times, so {rate:g} frames/s was taken. Add --fps if that is wrong."
        for rate in {one.rate for one in recording.facts if one.rate_assumed}
    ]
    return CameraTracks(
        replace(footage, parts=recording.parts, rate=recording.facts[0].rate), people, notes, thumbnails=thumbnails
    )


def _action_tasks(
    recording: Recording, reading: CameraTracks | FootfallError, models: Sequence[Model]
) -> list[ActionTask]:
    """Each person goes whole to the stretch in which they appear."""
    if isinstance(reading, FootfallError):
        return []
    recognisers = tuple(model.recogniser for model in models if isinstance(model.recogniser, ActionModel))
    tasks, people = [], reading.people
    cuts = np.searchsorted(people.starts, [start for start, _ in recording.stretches()]).tolist()
    for first, stop in pairwise([*cuts, len(people)]):
        if len(theirs := people.between(first, stop)):
            parts = recording.parts_near(theirs.starts[0], theirs.ends.max())
            cost = recording.cost_of((theirs.ends - theirs.starts).sum())
            digest = theirs.digest(*(model.digest for model in models))
            tasks.append(ActionTask(f"{recording.name}, actions", parts, digest, theirs, recognisers, cost))
    return tasks


def _with_actions(reading: CameraTracks, found: list[Any]) -> CameraTracks:
    return replace(reading, actions=[action for one in found for action in one.actions])
