"""Read the sources of a project's cameras, and give each recording its camera."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from footfall.batch.recordings import read_sources
from footfall.batch.runner import Batch
from footfall.batch.sources import Source, find_sources
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.names import listed
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.cameras import infer_cameras
from footfall.pipeline.models import Model, action_models
from footfall.pipeline.units import at_scale_of
from footfall.pipeline.uptime import Uptime, with_inferred_outages, with_uptime
from footfall.project import Camera


@dataclass(frozen=True)
class CameraInput:
    """A camera with its sources found. One with no name stands for however many cameras they prove to be of."""

    camera: Camera
    sources: list[Source]
    video: VideoOptions
    earlier: Sequence[Path] = ()  # its files that a history already holds


def find_inputs(
    cameras: Sequence[Camera], hints: Hints, every_frame: bool, blur: bool, absolute: bool
) -> tuple[list[CameraInput], list[FootfallError]]:
    """Return each camera's sources, named apart from all others, and what was wrong with any that cannot be used.

    `absolute` paths are for workers, which have another current folder.
    """
    inputs, errors = [], []
    for camera in cameras:
        if camera.name and not camera.sources:
            raise FootfallError(camera.name, "the camera has no sources", "Name its video, its folder or its tracks")
        sources, unusable = find_sources(camera.sources, replace(hints, size=hints.size or camera.scene.size))
        if absolute:
            sources = [replace(source, path=source.path and source.path.absolute()) for source in sources]
        inputs.append(CameraInput(camera, sources, VideoOptions.of(camera.detector, every_frame, blur)))
        errors += unusable
    uses = Counter(source.name for one in inputs for source in one.sources)
    for one in inputs:
        for index, source in enumerate(one.sources):
            if uses[source.name] > 1:
                one.sources[index] = replace(source, name=f"{one.camera.name}/{source.name}")
    return inputs, errors


def read_cameras(
    inputs: Sequence[CameraInput],
    hints: Hints,
    start: datetime | None,
    uptime: Uptime | None,
    models: Sequence[Model],
    run: Batch,
) -> tuple[list[Camera], list[CameraTracks], list[FootfallError]]:
    """Return the cameras as a Result holds them, their recordings, and what was wrong with any that were not read."""
    cameras, recordings, errors, of_actions = [], [], [], action_models(models)
    if of_actions and (blind := [source.name for one in inputs for source in one.sources if source.content]):
        fix = "Name the video, or leave the model out"
        raise FootfallError(blind[0], "a model of body actions needs the video itself", fix)
    for given in (one for one in inputs if one.sources):
        scene, fitting = given.camera.scene, []
        # Whoever names a camera has said that its files show one place.
        one_view = scene.name if scene.zones and not given.camera.name else None
        read, unread = read_sources(given.sources, hints, start, given.video, of_actions, run, one_view, given.earlier)
        errors += unread
        for recording in read:
            recording = replace(recording, footage=replace(recording.footage, notes=tuple(recording.notes)))
            try:
                fitting.append(at_scale_of(scene, recording, hints.size))
            except FootfallError as error:
                errors.append(error)
        if fitting:
            fitting = with_uptime(fitting, uptime) if uptime else list(map(with_inferred_outages, fitting))
            own, assigned = _assign(replace(given.camera, detector=given.video.identity), fitting)
            cameras += own
            recordings += assigned
    return cameras, recordings, errors


def _assign(camera: Camera, recordings: Sequence[CameraTracks]) -> tuple[list[Camera], list[CameraTracks]]:
    """Give the recordings to `camera` or, if it has no name, to the cameras that they prove to be of."""
    footage = [one.footage for one in recordings]
    if camera.name:
        footage = [replace(one, camera=camera.name, site=camera.site) for one in footage]
        in_order = sorted(footage, key=lambda one: one.clock_at(one.start).timestamp() if one.clock else math.inf)
        cameras = [replace(camera, sources=[one.name for one in in_order])]
    else:
        cameras, footage = infer_cameras(camera, footage)
    assigned = [replace(one, footage=own) for one, own in zip(recordings, footage, strict=True)]
    if len(cameras) > 1 and camera.scene.zones:
        note = (
            f"These are {len(cameras)} cameras ({listed([one.name for one in cameras], 5)}), which are counted apart "
            "but with the same zones. Unless they show the same view, analyse each with a scene of its own."
        )
        assigned[0] = replace(assigned[0], notes=[note, *assigned[0].notes])
    return cameras, assigned
