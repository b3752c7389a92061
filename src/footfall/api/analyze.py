"""`analyze` and `load`: make a result folder, and open one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack

from footfall import __version__
from footfall.api.analyze_project import analyze_project
from footfall.api.arguments import (
    Day,
    Models,
    PathName,
    SourceOptions,
    as_days,
    as_hints,
    as_models,
    as_start,
    check_positive,
    check_preset,
    flattened,
)
from footfall.api.project_file import ProjectFile
from footfall.batch.cameras import CameraInput, find_inputs, read_cameras
from footfall.batch.checkpoints import claim
from footfall.batch.runner import Batch, cluster
from footfall.batch.sources import Source
from footfall.detection.networks.function import DetectorFunction, as_detector
from footfall.errors import FootfallError, IncompleteError
from footfall.measures.doors import with_doors
from footfall.measures.hours import parse_hours
from footfall.pipeline.locators import corrections_by_source
from footfall.pipeline.replay import remember_paths
from footfall.pipeline.run import Pipeline, parameters_as_json
from footfall.pipeline.stored import check_not_live, holds_result, note_if_a_source
from footfall.pipeline.stored_audits import audit_sentences
from footfall.pipeline.stored_period import load_period
from footfall.pipeline.uptime import parse_uptime
from footfall.project import Camera, Project, SceneLike, as_scene
from footfall.reports.pages import render_cell, render_report
from footfall.result import Failure, Result
from footfall.scene.files import scene_as_json
from footfall.storage.audits import audits_digest
from footfall.storage.corrections import Correction, corrections_in, keep_corrections
from footfall.storage.folder import REPORT, RESULT, writing_result
from footfall.storage.runs import Destination
from footfall.types import Progress


def analyze(
    *sources: Any,
    out: PathName | None = None,
    config: PathName | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    scene: SceneLike | None = None,
    model: Models | None = None,
    min_confidence: float = 0.0,
    start: str | datetime | None = None,
    ran: str | Sequence[str] | None = None,
    preset: str | None = None,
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
    **options: Unpack[SourceOptions],
) -> Result:
    """Find who entered, exited, passed and browsed.

    Args:
        sources: Videos, folders of videos or of frames, track files, earlier results, data frames, arrays or a
            `Collector`. A list of these will do. Or one `Project`, whose cameras have their own sources.
        out: A folder to write the result and its report to. A run that is stopped goes on from where it was.
            The studio's corrections are applied: those in this folder, and those in any result among the sources.
        config: A project file, in place of sources. Its new recordings are added to the history in `out`, and the
            result is that of the report's period. Other arguments override the file's top settings.
        first_day: With `config`, the first day of the report's period, such as "2027-01-04".
        last_day: Its last day, which is included.
        scene: A scene file, or what one holds. In a project, it is for the cameras that have none, and so is
            `detector`.
        model: One or more results of `train`, or their folders.
        min_confidence: From 0 to 1. A model names nothing of which it is less sure, nor what is unlike its examples.
        start: The clock time at which the recording begins, where its name and its header have none or a wrong one.
        ran: When the tracker of a track file was running, as hours ("Mon-Sat 9-18"), as periods
            ("2027-01-02 09:00/2027-01-02 12:30") or in seconds ("0/3600"). By default it is judged from the traffic.
        preset: "paper" reads a shop front from motion alone, as the first paper does, where a scene has no entrance or
            window. The shop must then be at the top of the picture.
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
        options: `fps`, `columns`, `classes`, `size` and `timezone`; see `SourceOptions`.

    Raises:
        FootfallError: The input is bad. The message names the file, the cause and the fix.
        IncompleteError: Some of several sources are bad. Its `result` has the others, and has been written to `out`.

    Example:
        >>> demo = footfall.demo("demo")
        >>> footfall.analyze(demo.video, scene="demo/demo-scene.json").totals().counts["entering"]
        4
    """
    check_positive("bin_minutes", bin_minutes)
    check_positive("staff_after_minutes", staff_after_minutes)
    extras = tuple(name for name, wanted in (("videos", video), ("clips", clips)) if wanted)
    if extras and out is None:
        raise FootfallError("video", "there is nowhere to write it", "Give `out`")
    check_preset(preset)
    days = as_days(first_day, last_day)
    if config is not None:
        if sources or start or extras:
            cause = "it names its own recordings, so it goes with no sources, --start, --video or --clips"
            raise FootfallError(config, cause, "For those, analyse the recording without --config")
        given = {"out": out, "scene": scene, "model": model, "ran": ran, "preset": preset, **options}
        given |= {"detector": as_detector(detector), "staff_after_minutes": staff_after_minutes}
        plain = {"every_frame": (every_frame, False), "bin_minutes": (bin_minutes, 15), "blur": (blur, True)}
        given["min_confidence"] = min_confidence or None
        given |= {name: value for name, (value, default) in plain.items() if value != default}
        return _whole(*analyze_project(ProjectFile.open(config, given), days, scheduler, overwrite, progress))
    if any(days):
        raise FootfallError(
            "analyze", "a period is for a project's history", "Give --from and --to to `footfall report`"
        )
    if out is not None:
        check_not_live(Path(out))
    project = _as_project(sources, scene, detector, staff_after_minutes, preset)
    if out is not None:
        note_if_a_source(Path(out), [source for camera in project.cameras for source in camera.sources])
    models, hints = as_models(model, min_confidence), as_hints(**options)
    begins, uptime = as_start(start, hints), parse_uptime(flattened([ran])) if ran else None
    inputs, errors = find_inputs(project.cameras, hints, every_frame, blur, absolute=bool(scheduler))
    if not (found := [source for one in inputs for source in one.sources]):
        raise errors[0]
    pipeline = Pipeline.with_models(models, (name for one in found for name in one.action_names), bin_minutes * 60)
    for camera in project.cameras:
        pipeline.check(camera.scene)  # a mistake in a definition shows before the video is read
    _corrections_for(project, out)  # and so does a damaged file of corrections

    said = {"start": begins and begins.isoformat(), "timezone": options.get("timezone"), "ran": flattened([ran])}
    more = {"size": hints.size, "unblurred": not blur, "min_confidence": min_confidence}
    unusual = {key: value for key, value in {**said, **more}.items() if value}
    settings = {"fps": hints.fps, "bin_minutes": bin_minutes, "every_frame": every_frame, **unusual}
    request = _request(project, inputs, settings) | {"models": [one.digest for one in models]}
    with ExitStack() as held:
        checkpoints = None if out is None else held.enter_context(claim(Path(out), RESULT))
        destination = None if out is None else Destination(Path(out), RESULT, request, overwrite, extras)
        workers = held.enter_context(cluster(scheduler)) if scheduler else None
        batch = Batch(checkpoints, progress, workers, in_turn=any(one.video.detector for one in inputs))
        cameras, recordings, unread = read_cameras(inputs, hints, begins, uptime, models, batch)
        errors += unread
        if not recordings:
            raise errors[0]
        corrections = _corrections_for(project, out)  # again, as more may have been made while the video was read
        by_source = corrections_by_source(corrections, [one.footage for one in recordings])
        failures = list(map(Failure.of, errors))
        result = pipeline.run(replace(project, cameras=cameras), recordings, failures, corrections=by_source)
        if destination and checkpoints:
            write_result(destination, result, _what_was_read(result, found), blur, progress)
            applied = set(result.corrections["id"])
            keep_corrections(destination.folder, [one for one in corrections if one.id in applied])
            remember_paths(part for footage in result.footage for part in footage.parts if part.path)
            if not errors:
                checkpoints.clear()
    return _whole(result, errors)


def _whole(result: Result, errors: Sequence[FootfallError]) -> Result:
    """Return the result, unless some of its sources failed."""
    result = replace(result, as_html=render_cell)
    if errors:
        raise IncompleteError(errors, result)
    return result


def load(folder: PathName, first_day: Day | None = None, last_day: Day | None = None) -> Result:
    """Open a result folder, or the folder that `watch` writes to.

    The tables are as they were written. If corrections have been made since, the first of its notes says so.

    Args:
        folder: The folder.
        first_day: The first day to open, such as "2027-01-04". Of a project's history, no other days are read.
        last_day: The last, which is included.

    Example:
        >>> _ = footfall.demo("demo")
        >>> [camera.name for camera in footfall.load("demo/result").cameras]
        ['demo-shop-front.mp4']
    """
    result = load_period(Path(folder), as_days(first_day, last_day), corrected=False)
    return replace(result, as_html=render_cell)


def _as_project(
    sources: Sequence[Any],
    scene: SceneLike | None,
    detector: Any,
    staff_after_minutes: float | None,
    preset: str | None,
) -> Project:
    """Return a checked project. Plain sources are a project of one camera, which has no name yet."""
    if not any(isinstance(one, Project) for one in sources):
        project = Project([Camera("", flattened(sources))])
    elif len(sources) == 1 and sources[0].cameras and all(camera.name for camera in sources[0].cameras):
        project = sources[0]
    else:
        raise FootfallError("project", "it must be the only source, and have named cameras", "Put each source in one")
    for site in project.sites:
        if site.hours:
            parse_hours(site.hours)
    cameras, shared = [], as_scene(scene)
    for camera in project.cameras:
        own = shared if camera.scene == as_scene(None) else as_scene(camera.scene)
        own = own.with_settings(staff_after_minutes, preset)
        listed = flattened([camera.sources]) if camera.name else camera.sources
        cameras.append(replace(camera, sources=listed, scene=own, detector=camera.detector or detector))
    return with_doors(replace(project, cameras=cameras))


def _request(project: Project, inputs: Sequence[CameraInput], settings: dict[str, Any]) -> dict[str, Any]:
    """Return all that decides a result, by which a rerun is told from a different run."""
    first = inputs[0]
    request = {
        "inputs": [_as_input(source) for one in inputs for source in one.sources],
        "scene": scene_as_json(first.camera.scene),
        "settings": settings | {"detector": first.video.identity},
        "version": __version__,
    }
    if first.camera.name:
        request["cameras"] = [
            {"name": one.camera.name, "site": one.camera.site, "hours": project.site(one.camera.site).hours}
            | {"scene": scene_as_json(one.camera.scene), "detector": one.video.identity}
            for one in inputs
        ]
    return request


def _corrections_for(project: Project, out: PathName | None) -> list[Correction]:
    """Return the corrections in the earlier results among the sources, and then those in `out`."""
    paths = (Path(one) for camera in project.cameras for one in camera.sources if isinstance(one, str | os.PathLike))
    folders = [*(path for path in paths if holds_result(path)), *([Path(out)] if out else [])]
    return list({one.id: one for folder in folders for one in corrections_in(folder).read()}.values())


def _what_was_read(result: Result, sources: Sequence[Source]) -> dict[str, Any]:
    """Return what lets a run with failures be finished later, without `overwrite`."""
    digests = {part.digest for footage in result.footage for part in footage.parts}
    read = [_as_input(source) for source in sources if source.content or source.digest in digests]
    return {"failures": list(map(str, result.failures)), "read": read} if result.failures else {}


def _as_input(source: Source) -> dict[str, str]:
    return {"name": source.name, "digest": source.digest}


def write_result(
    destination: Destination,
    result: Result,
    more: Mapping[str, Any],
    blur: bool = True,
    progress: Progress | None = None,
    audited: Path | None = None,
) -> None:
    """Write a result with its report, and the video that the destination's `extras` name. `more` goes in run.json.

    The report tells of the audits in the folder `audited`, which by default is the destination.
    """
    audited = audited or destination.folder
    with writing_result(
        destination, result, {"parameters": parameters_as_json(), "audits": audits_digest(audited), **more}
    ) as stage:
        (stage / REPORT).write_text(render_report(result, audits=audit_sentences(audited, result)), encoding="utf-8")
        if destination.extras:
            from footfall.reports.annotation.folder import write_videos

            whole, clips = (name in destination.extras for name in ("videos", "clips"))
            write_videos(stage, result, whole=whole, clips=clips, blur=blur, progress=progress)
