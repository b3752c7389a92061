"""Body actions of people who are already tracked: the motion in a labelled span, and applying a model to everyone."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import DEFAULT, UNKNOWN
from footfall.batch.checkpoints import Checkpoints
from footfall.batch.videos import action_task
from footfall.errors import FootfallError
from footfall.pipeline.actions import describe_people
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Model
from footfall.storage.cache import cache_folder
from footfall.tracking.postprocess import numbered
from footfall.types import Footage, Progress, Span, Tracks

LEAD_S = 1.0  # round a span, for the box to steady


def describe_span(video: Footage, people: Tracks, track: int, span: Span) -> Motion:
    """Return the motion features of one track over a span of seconds, read from the video."""
    near = (people.owner == track) & (people.time >= span[0] - LEAD_S) & (people.time <= span[1] + LEAD_S)
    parts = [part for own in describe_people(video.parts, people.where(near), DEFAULT.motion) for part in own]
    if not parts or not len(motion := concatenate_motions(parts).between(*span)):
        subject = f"{video.name}, person {track + 1}, {span[0]:g} to {span[1]:g} s"
        raise FootfallError(subject, "they are not seen in this span", "Remove that example")
    return motion


def with_actions(
    recording: CameraTracks, video: Footage | None, models: Sequence[Model], progress: Progress | None
) -> CameraTracks:
    """Add the actions that the models find, in place of any with the same names. The pass over the video is cached."""
    if not models or not video or not len(recording.people):
        return recording
    task = action_task(video.name, video.parts, numbered(recording.people), models, 0.0)
    cache = Checkpoints(folder := cache_folder("actions"), folder)
    if (found := cache.load(task)) is None:
        found = task(progress)
        with suppress(FootfallError):
            cache.save(task, found)
    replaced = {UNKNOWN, *(label for model in models for label in model.labels)}
    return replace(recording, actions=[*without_actions(recording, replaced).actions, *found.actions])


def without_actions(recording: CameraTracks, names: Collection[str]) -> CameraTracks:
    return replace(recording, actions=[one for one in recording.actions if one.name not in names])
