"""`analyze` and `load`."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from footfall import __version__
from footfall.action.model import ActionModel
from footfall.api.arguments import PathName, as_hints, as_model, as_scene, check_positive, flattened
from footfall.api.uptime import parse_uptime, with_uptime
from footfall.batch.checkpoints import claim
from footfall.batch.pools import cluster
from footfall.batch.recordings import gather
from footfall.batch.runner import Batch
from footfall.batch.sources import Source, find_sources
from footfall.detection.networks.function import DetectorFunction, FunctionNetwork
from footfall.errors import FootfallError, IncompleteError, is_address, redact
from footfall.formats.hints import Hints
from footfall.pipeline.camera_tracks import CameraTracks, VideoOptions
from footfall.pipeline.cameras import notes_on_cameras
from footfall.pipeline.decode import activity_names, interpret
from footfall.pipeline.models import Model
from footfall.pipeline.replay import remember
from footfall.pipeline.silences import with_silences_judged
from footfall.pipeline.stored import open_result
from footfall.pipeline.units import at_scale_of
from footfall.reports.notebook import render_cell
from footfall.reports.pages import render_report
from footfall.result import Result
from footfall.scene.files import scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.folder import REPORT, RESULT, writing_result
from footfall.storage.runs import Destination
from footfall.types import Progress


def analyze(
    *sources: Any,
    out: PathName | None = None,
    scene: PathName | Scene | dict[str, Any] | None = None,
    model: PathName | Model | Sequence[PathName | Model] | None = None,
    fps: float | None = None,
    start: str | datetime | None = None,
    timezone: str | None = None,
    ran: str | Sequence[str] | None = None,
    columns: str | Mapping[str, str] | None = None,
    classes: str | Sequence[str | int] | None = None,
    size: str | tuple[int, int] | None = None,
    detector: PathName | DetectorFunction | None = None,
    every_frame: bool = False,
    bin_minutes: float = 15,
    staff_after_minutes: float | None = None,
    skip_idle: bool = False,
    video: bool = False,
    clips: bool = False,
    blur: bool = True,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Find who entered, exited, passed and browsed.

    Args:
        sources: Videos, folders of videos or of frames, track files, earlier results, data frames, arrays or a
            `Collector`. A list of these will do.
        out: A folder to write the result and its report to. A run that is stopped goes on from where it was.
        scene: A scene file, or what one holds. Without zones, activities come from motion alone.
        model: One or more results of `train`, or their folders.
        fps: The true frame rate, where a file has none or a wrong one.
        start: The clock time at which the recording begins, where its name and its header have none or a wrong one.
        timezone: The place's zone, such as "Europe/Lisbon". By default, this computer's.
        ran: When the tracker of a track file was running, as hours ("Mon-Sat 9-18"), as periods
            ("2027-01-02 09:00/2027-01-02 12:30") or in seconds ("0/3600"). By default it is judged from the traffic.
        columns: A track file's own names for its columns, by footfall's.
        classes: A track file's classes to keep, in place of people.
        size: The size of the picture that tracks are pixels or shares of. By default, the scene's.
        detector: In place of footfall's own network: an ONNX file, a Hugging Face model, or a function from an RGB
            picture to boxes (n, 4) of left, top, right and bottom in its pixels, and scores (n,) from 0 to 1.
        every_frame: Run the network on the whole of every frame, and not only where it is needed.
        bin_minutes: The length of the bins in `counts`.
        staff_after_minutes: Whoever stays longer is staff, unless they come and go like a customer. It overrides the
            scene's setting.
        skip_idle: Has no effect: empty stretches are analysed like any other.
        video: Write each source to `out` as an annotated video.
        clips: Write a short annotated clip of each activity to `out`.
        blur: Make people unrecognisable in thumbnails and video.
        scheduler: The address of a Dask scheduler whose workers see the sources at the same paths.
        overwrite: Let `out` replace the result of a different run.
        progress: Called with a video's name, the seconds done and its length.

    Raises:
        FootfallError: The input is bad. The message names the file, the cause and the fix.
        IncompleteError: Some of several sources are bad. Its `result` has the others, and has been written to `out`.
    """
    check_positive("bin_minutes", bin_minutes)
    check_positive("staff_after_minutes", staff_after_minutes)
    if (video or clips) and out is None:
        raise FootfallError("video", "there is nowhere to write it", "Give `out`")
    zones, models = as_scene(scene), [as_model(one) for one in flattened([model])]
    zones = replace(zones, staff_after_minutes=staff_after_minutes or zones.staff_after_minutes)
    hints = as_hints(fps, columns, classes, size, timezone)
    begins, uptime = _as_start(start, hints), parse_uptime(flattened([ran]))
    of_actions = [one for one in models if isinstance(one.recogniser, ActionModel)]
    of_tracks = [one.recogniser for one in models if not isinstance(one.recogniser, ActionModel)]
    method = VideoOptions(*_named(detector), every_frame, blur)
    found, failures = find_sources(flattened(sources), replace(hints, size=hints.size or zones.size))
    if not found:
        raise failures[0]
    actions = _action_names(found, of_actions)
    activity_names(zones, of_tracks, actions)  # a mistake in a definition shows before the video is read
    said = {
        "start": begins and begins.isoformat(),
        "timezone": timezone,
        "ran": flattened([ran]),
        "size": hints.size,
        "unblurred": not blur,
    }
    request = {
        "inputs": [_as_input(source) for source in found],
        "scene": scene_as_json(zones),
        "models": [one.digest for one in models],
        "settings": {"fps": fps, "bin_minutes": bin_minutes, "detector": method.identity, "every_frame": every_frame}
        | {key: value for key, value in said.items() if value},
        "version": __version__,
    }
    extras = ("videos",) * video + ("clips",) * clips
    with ExitStack() as held:
        checkpoints = None if out is None else held.enter_context(claim(Path(out), RESULT))
        destination = None if out is None else Destination(Path(out), RESULT, request, overwrite, extras)
        if scheduler:  # a worker has another current folder
            found = [replace(source, path=source.path and source.path.absolute()) for source in found]
        workers = held.enter_context(cluster(scheduler)) if scheduler else None
        batch = Batch(checkpoints, progress, workers, in_turn=bool(detector))
        readings, unread = gather(found, hints, begins, method, of_actions, batch, zones.name if zones.zones else None)
        readings, misfits = _at_scale(readings, zones, hints)
        failures += [*unread, *misfits]
        if not readings:
            raise failures[0]
        readings = with_uptime(readings, uptime) if ran else list(map(with_silences_judged, readings))
        result = interpret(readings, zones, of_tracks, actions, bin_minutes * 60)
        result = replace(result, notes=(*map(_without_path, failures), *notes_on_cameras(result), *result.notes))
        if destination and checkpoints:
            with writing_result(destination, result, _left_out(result, found, failures)) as stage:
                (stage / REPORT).write_text(render_report(result), encoding="utf-8")
                if extras:
                    from footfall.reports.annotation.folder import write_videos

                    write_videos(stage, result, whole=video, clips=clips, blur=blur, progress=progress)
            remember(part for footage in result.footage for part in footage.parts if part.path)
            if not failures:
                checkpoints.clear()
    result = replace(result, as_html=render_cell)
    if failures:
        raise IncompleteError(failures, result)
    return result


def _at_scale(
    readings: Sequence[CameraTracks], scene: Scene, hints: Hints
) -> tuple[list[CameraTracks], list[FootfallError]]:
    fitting, failures = [], []
    for reading in readings:
        try:
            fitting.append(at_scale_of(scene, reading, hints.size))
        except FootfallError as error:
            failures.append(error)
    return fitting, failures


def _left_out(result: Result, sources: Sequence[Source], failures: Sequence[FootfallError]) -> dict[str, Any]:
    digests = {part.digest for footage in result.footage for part in footage.parts}
    read = [_as_input(source) for source in sources if source.content or source.digest in digests]
    return {"failures": [_without_path(error) for error in failures], "read": read} if failures else {}


def _action_names(sources: Sequence[Source], models: Sequence[Model]) -> tuple[str, ...]:
    if models and (blind := [source.name for source in sources if source.content]):
        fix = "Name the video, or leave the model out"
        raise FootfallError(blind[0], "a model of body actions needs the video itself", fix)
    taught = [*(model.labels for model in models), *(source.action_names for source in sources)]
    return tuple(dict.fromkeys(name for names in taught for name in names))


def _as_start(start: str | datetime | None, hints: Hints) -> datetime | None:
    try:
        moment = datetime.fromisoformat(start.strip()) if isinstance(start, str) else start
    except ValueError:
        raise FootfallError("start", f'"{start}" is not a date and time', 'Write it as "2027-01-02 09:30"') from None
    if moment is None or moment.tzinfo:
        return moment.astimezone(hints.timezone) if moment and hints.timezone else moment
    first, second = (moment.replace(tzinfo=hints.zone(), fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        cause = f"in {hints.zone()} the clocks changed then, so {moment} came twice or never"
        raise FootfallError("start", cause, f"Add the offset, as in {first.isoformat()}")
    return first


def _as_input(source: Source) -> dict[str, str]:
    return {"name": source.name, "digest": source.digest}


def _without_path(error: FootfallError) -> str:
    """A result may be shared."""
    subject = str(error.args[0])
    return f"{subject if is_address(subject) else Path(subject).name} is left out: {error.args[1]}."


def _named(detector: PathName | DetectorFunction | None) -> tuple[str | FunctionNetwork | None, str | None]:
    """The detector as a worker can find it, from another current folder, and its identity."""
    if callable(detector):
        return (network := FunctionNetwork(detector)), network.name
    if not detector:
        return None, None
    name = os.fspath(detector)
    return str(Path(name).absolute()) if Path(name).exists() else name, _identity(name)


def _identity(detector: str) -> str:
    """Enough to tell one detector from another, and no path: a result may be shared."""
    if not (path := Path(detector)).is_file():
        return path.name if path.exists() else redact(detector)
    with path.open("rb") as file:
        return f"{path.name} {hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def load(folder: PathName) -> Result:
    """Open a result folder, or the folder that `watch` writes to."""
    return replace(open_result(Path(folder)), as_html=render_cell)
