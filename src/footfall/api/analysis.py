"""`analyze` and `load`."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall import __version__
from footfall.action.model import ActionModel
from footfall.api.arguments import PathName, as_model, as_scene, check_positive, flattened
from footfall.engine.interpreting import activity_names, interpret
from footfall.engine.models import Model
from footfall.engine.sources import find_sources
from footfall.engine.videos import VideoReader
from footfall.errors import FootfallError
from footfall.reporting.pages import render_report
from footfall.result import Result
from footfall.scene.files import scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.folder import RESULT, read_result, write_result
from footfall.storage.runs import Destination
from footfall.types import Progress


def analyze(
    *sources: Any,
    out: PathName | None = None,
    scene: PathName | Scene | dict[str, Any] | None = None,
    model: PathName | Model | Sequence[PathName | Model] | None = None,
    fps: float | None = None,
    detector: PathName | None = None,
    every_frame: bool = False,
    bin_minutes: float = 15,
    staff_after_minutes: float | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Find who entered, exited, passed and browsed.

    Args:
        sources: Videos, folders of videos, track files, earlier result folders or pandas or polars frames with the
            columns track_id, time, x and y. A list of these will do.
        out: A folder to write the result and its report to.
        scene: A scene file, or what one holds. Without zones, activities come from motion alone.
        model: One or more results of `train`, or their folders.
        fps: The true frame rate, where a file has none or a wrong one.
        detector: An ONNX file or a Hugging Face model, in place of the detector that needs no weights.
        every_frame: Run that network on every frame, and not only where it is needed.
        bin_minutes: The length of the bins in `counts`.
        staff_after_minutes: Whoever stays longer is staff. It overrides the scene's setting.
        overwrite: Let `out` replace the result of a different run.
        progress: Called with a video's name, the seconds done and its length.

    Raises:
        FootfallError: The input is bad. The message names the file, the cause and the fix.
    """
    check_positive("fps", fps)
    check_positive("bin_minutes", bin_minutes)
    check_positive("staff_after_minutes", staff_after_minutes)
    zones, models = as_scene(scene), [as_model(one) for one in flattened([model])]
    zones = replace(zones, staff_after_minutes=staff_after_minutes or zones.staff_after_minutes)
    of_actions = [one.recogniser for one in models if isinstance(one.recogniser, ActionModel)]
    of_tracks = [one.recogniser for one in models if not isinstance(one.recogniser, ActionModel)]
    detector = None if detector is None else os.fspath(detector)
    found = find_sources(flattened(sources), VideoReader(fps, detector, every_frame, of_actions))
    if of_actions and (blind := [source.name for source in found if not source.is_video]):
        raise FootfallError(
            blind[0], "a model of body actions needs the video itself", "Name the video, or leave the model out"
        )
    taught = [*(one.labels for one in of_actions), *(source.action_names for source in found)]
    actions = tuple(dict.fromkeys(name for names in taught for name in names))
    activity_names(zones, of_tracks, actions)  # a mistake in a definition shows before the video is read
    request = {
        "inputs": [{"name": source.name, "digest": source.digest} for source in found],
        "scene": scene_as_json(zones),
        "models": [one.digest for one in models],
        "settings": {
            "fps": fps,
            "bin_minutes": bin_minutes,
            "detector": detector and _identity(detector),
            "every_frame": every_frame,
        },
        "version": __version__,
    }
    destination = None if out is None else Destination(Path(out), RESULT, request, overwrite)
    result = interpret([source.read(progress) for source in found], zones, of_tracks, actions, bin_minutes * 60)
    if destination:
        write_result(destination, result, render_report(result))
    return result


def _identity(detector: str) -> str:
    """Enough to tell one detector from another, and no path: a result may be shared."""
    if not (path := Path(detector)).is_file():
        return path.name if path.exists() else detector
    with path.open("rb") as file:
        return f"{path.name} {hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def load(folder: PathName) -> Result:
    """Open a result folder."""
    return read_result(Path(folder))
