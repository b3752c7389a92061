"""A stored result, opened with its videos and its models so that it can be counted again with any zones."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from footfall.action.options import UNKNOWN
from footfall.api.studio.actions import with_actions, without_actions
from footfall.api.studio.store import cameras_by_scene
from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks, recordings_of
from footfall.pipeline.models import Model, action_models
from footfall.pipeline.replay import locate_video
from footfall.pipeline.run import Pipeline
from footfall.pipeline.stored_corrections import decided_recordings, found_names
from footfall.result import Result
from footfall.types import ACTIVITIES, Footage, Progress

STEPS_KEPT = 10  # for each recording: what the pipeline's steps last returned


class Analysis:
    """All that takes time to open, and that neither zones nor corrections change.

    `trained` are the studio's own models by their kind, and `taught` the labels of all that it has ever trained.
    A model that is in `by_camera` counts only for those cameras.
    `near` are the places in which to look for the videos.
    """

    def __init__(
        self,
        stored: Result,
        request: Mapping[str, Any],
        given: Sequence[Model],
        by_camera: Mapping[str, Sequence[Model]],
        trained: Mapping[str, Model],
        taught: Mapping[str, Mapping[str, Sequence[str]]],
        near: Sequence[Path],
        progress: Progress | None,
    ) -> None:
        self.stored, self.request, self.trained, self.cameras = stored, request, trained, cameras_by_scene(stored)
        self.videos = {one.name: video for one in stored.footage if (video := locate_video(one, near))}
        named = {model.digest: model for own in by_camera.values() for model in own}
        shared = {model.digest: model for model in (*given, *trained.values()) if model.digest not in named}
        self.models = list((named | shared).values())
        present, applied = {model.digest for model in self.models}, set(request.get("models", ()))
        retired = {digest for own in taught.values() for digest in own} - present
        self.model_digests = sorted(present | (applied - retired) if not self.models else present)
        self.models_applied = present <= applied and not applied & retired

        labels = {label for model in action_models(self.models) for label in model.labels}
        gone = {label for own in taught.get("actions", {}).values() for label in own} - labels
        action_names = [name for name in stored.action_names if name not in gone]
        gone |= set() if action_names else {UNKNOWN}
        self.new_action_models = new = [model for model in action_models(self.models) if model.digest not in applied]
        self.recordings = {
            one.footage.name: with_actions(without_actions(one, gone), self.videos.get(one.footage.name), new, progress)
            for one in recordings_of(stored)
        }
        remembering = lru_cache(STEPS_KEPT * len(self.recordings))(_call)
        apart = {name: Pipeline.with_models([*own, *shared.values()]).models for name, own in by_camera.items()}
        pipeline = Pipeline.with_models(self.models, action_names, stored.bin_s)
        self.pipeline = replace(pipeline, call=remembering, camera_models=apart)

        # A live run's published rows, or those of a model that is not open, cannot be made again. They are used for
        # as long as their camera's zones stay as they were.
        self.unavailable = self._unavailable_names(taught.get("tracks", {}))
        self.decided: dict[str, CameraTracks] = {}
        if not self.pipeline.models and (self.unavailable or not request):
            for one in decided_recordings(stored):
                self.decided[one.footage.name] = replace(one, actions=self.recordings[one.footage.name].actions)
        self.deciding_pipeline = replace(self.pipeline, published_names=self.unavailable)

        people = [
            (name, one.footage.digest, one.footage.clock, len(one.people)) for name, one in self.recordings.items()
        ]
        self.token = hashlib.sha256(repr((people, list(self.cameras))).encode()).hexdigest()[:16]
        """It changes when the folder is analysed again with other footage, which a page that is open must learn."""

    def video_of(self, source: str) -> Footage:
        """Return a source's footage with the paths of its files, and refuse one whose video is gone."""
        if source not in self.videos:
            raise FootfallError(source, "its video cannot be found", "Put it beside the result, and start again")
        return self.videos[source]

    def _unavailable_names(self, taught: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        """Return the stored activities of models that the studio neither has nor has trained."""
        known = {label for own in (*taught.values(), *(model.labels for model in self.models)) for label in own}
        known |= {one.name for camera in self.stored.cameras for one in camera.scene.activities}
        rows = pl.concat([self.stored.activities, self.stored.found_activities])
        learnt = set(rows.filter(origin="model")["activity"].unique())
        names = (name for name in found_names(self.stored) if name not in ACTIVITIES or name in learnt)
        return tuple(name for name in names if name not in known)


def _call(step: Callable[..., Any], *arguments: Any) -> Any:
    return step(*arguments)
