"""Track the people in videos, a stretch at a time, and name their body actions where there is a model of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

import numpy as np

from footfall.action.model import ActionModel
from footfall.batch.files import Recording
from footfall.batch.runner import Batch
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.pipeline.actions import ActionTask
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.detector_factory import DetectorFactory, choose_detector
from footfall.pipeline.models import Model
from footfall.pipeline.track_video import TrackedStretch, stitch, track_stretch
from footfall.types import Part, Progress, Span, Tracks
from footfall.video.reader import Video

STRETCH_S = 300.0  # the same on every machine, as the cuts can change a result
MAX_UNINDEXED = 8  # stretches in a file that has to be read from its start to reach each of them
COST, COST_OF_PIXEL = 0.02, 8e-8  # seconds of one core, for a second of video


@dataclass(frozen=True)
class TrackingTask:
    """The task of tracking the people in one stretch of a recording."""

    name: str
    parts: tuple[Part, ...]
    span: Span
    options: VideoOptions
    cost: float = field(repr=False)
    outcome: ClassVar[type] = TrackedStretch

    def __call__(self, progress: Progress | None) -> TrackedStretch:
        factory = _detector_for(self.options)
        video = Video(self.parts, factory.rate, factory.pixels)
        return track_stretch(video, self.name, self.span, factory, self.options.blur, progress)


@lru_cache(maxsize=1)  # so that each process loads a network once
def _detector_for(options: VideoOptions) -> DetectorFactory:
    return choose_detector(options.detector, options.every_frame)


def track_videos(
    recordings: Sequence[Recording], options: VideoOptions, action_models: Sequence[Model], batch: Batch
) -> dict[Recording, CameraTracks | FootfallError]:
    """Return the people of each recording with their body actions, or the error that stopped it being read."""
    stretches = batch.run_groups({one: list(_tracking_tasks(one, options)) for one in recordings})
    tracked = {one: own if isinstance(own, FootfallError) else _stitched(one, own) for one, own in stretches.items()}
    read = {one: own for one, own in tracked.items() if action_models and isinstance(own, CameraTracks)}
    tasks = {one: list(_action_tasks(one, own.people, action_models)) for one, own in read.items()}
    for one, found in batch.run_groups(tasks).items():
        if isinstance(found, FootfallError):
            tracked[one] = found
        else:
            tracked[one] = replace(read[one], actions=[action for own in found for action in own.actions])
    return tracked


def action_task(name: str, parts: tuple[Part, ...], people: Tracks, models: Sequence[Model], cost: float) -> ActionTask:
    """Return the task of naming the body actions of some people, whose ids must be their numbers in the recording."""
    recognisers = tuple(model.recogniser for model in models if isinstance(model.recogniser, ActionModel))
    digest = people.digest(*(model.digest for model in models))
    return ActionTask(f"{name}, actions", parts, digest, people, recognisers, cost)


def _stretch_starts(recording: Recording) -> list[float]:
    unindexed = max((video.seconds for video in recording.videos if not video.seekable), default=0)
    count = max(round(recording.seconds / max(STRETCH_S, unindexed / MAX_UNINDEXED)), 1)
    return [float(round(recording.seconds * number / count)) for number in range(count)]


def _parts_near(recording: Recording, start: float, end: float) -> tuple[Part, ...]:
    """Return the only files that a task for these seconds may read, so that it is small to send."""
    first, stop = np.searchsorted([file.start for file in recording.files], [start - 60, end + 60])
    return recording.parts[max(first - 1, 0) : stop]


def _cost(recording: Recording, seconds: float) -> float:
    return seconds * (COST + COST_OF_PIXEL * math.prod(recording.videos[0].size))


def _tracking_tasks(recording: Recording, options: VideoOptions) -> Iterator[TrackingTask]:
    for start, end in pairwise([*_stretch_starts(recording), math.inf]):
        parts, cost = _parts_near(recording, start, end), _cost(recording, min(end, recording.seconds) - start)
        yield TrackingTask(recording.first.source.name, parts, (start, end), options, cost)


def _action_tasks(recording: Recording, people: Tracks, models: Sequence[Model]) -> Iterator[ActionTask]:
    """Yield a task for each stretch, with the whole track of everyone who first appears in it."""
    cuts = np.searchsorted(people.starts, _stretch_starts(recording)).tolist()
    for first, stop in pairwise([*cuts, len(people)]):
        if len(own := people.between(first, stop)):
            parts = _parts_near(recording, own.starts[0], float(own.ends.max()))
            cost = _cost(recording, (own.ends - own.starts).sum())
            yield action_task(recording.first.source.name, parts, own, models, cost)


def _stitched(recording: Recording, stretches: list[TrackedStretch]) -> CameraTracks:
    name = recording.first.source.name
    footage, people, thumbnails = stitch(name, _stretch_starts(recording), stretches)
    notes = [
        f"{name}: the file holds no times, so {rate:g} frames/s was taken. Add --fps if that is wrong."
        for rate in {video.rate for video in recording.videos if video.rate_assumed}
    ]
    footage = replace(footage, parts=recording.parts, rate=recording.videos[0].rate)
    return CameraTracks(footage, people, notes, thumbnails=thumbnails)
