"""The verb `watch`: check its settings, and start a live run."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from threading import Event
from typing import Any, TypedDict, Unpack

from footfall.action.model import ActionModel
from footfall.api.arguments import Models, PathName, as_hints, as_models, check_preset, flattened
from footfall.api.project_file import ProjectFile
from footfall.detection.networks.function import DetectorFunction, as_detector
from footfall.errors import FootfallError
from footfall.live.addresses import CameraAddress, camera_address
from footfall.live.board import NumberBoard
from footfall.live.monitor import parse_listen
from footfall.live.plan import CameraPlan, Note
from footfall.live.service import serve
from footfall.live.sinks import CallbackSink, Sink
from footfall.live.tls import load_trust_store
from footfall.pipeline.config import CameraConfig, ProjectConfig, configure
from footfall.pipeline.config_file import ConfigFile
from footfall.pipeline.detector_factory import DetectorFactory, choose_detector
from footfall.pipeline.run import Pipeline
from footfall.project import Camera, Project, SceneLike, Site, as_scene
from footfall.scene.zones import Scene
from footfall.storage.database import Database, writing_database
from footfall.storage.database_sites import save_sites


class WatchOptions(TypedDict, total=False):
    """The settings that a config file may also have. `watch` and `analyze` describe them."""

    out: PathName | None
    scene: SceneLike | None
    model: Models | None
    min_confidence: float | None
    detector: PathName | DetectorFunction | None
    every_frame: bool | None
    timezone: str | None
    staff_after_minutes: float | None
    bin_minutes: float | None
    blur: bool | None
    preset: str | None
    sites: Sequence[Mapping[str, Any]] | None
    alerts: Sequence[Mapping[str, Any]] | None
    certificate: PathName | None
    verify_certificate: bool | None
    mqtt: str | None
    mqtt_prefix: str | None
    discovery_prefix: str | None
    webhook: str | Sequence[str] | None
    listen: str | int | None
    keep_days: float | None


def watch(
    *cameras: PathName | int | Mapping[str, Any],
    config: PathName | None = None,
    on_message: Callable[[dict[str, Any]], object] | None = None,
    on_note: Callable[[str], None] | None = None,
    stop: Event | None = None,
    **options: Unpack[WatchOptions],
) -> None:
    """Watch live cameras, and store and publish what people do, until SIGTERM, Ctrl-C or `stop`.

    `load(out)` opens the result, meanwhile or afterwards. Arguments that are not listed are those of `analyze`.

    Args:
        cameras: An RTSP or HTTP address or a local camera's number, with "name=" before it if you like, or a dict
            with `url` and that camera's own settings. A video file stands in for a camera, and is read once.
        out: The folder of the database. A later run adds to it.
        config: A TOML file of cameras and settings. Arguments override its settings.
        sites: Dicts with the `name` and `hours` of the cameras' sites, as under [[sites]] in that file.
        alerts: Dicts of the settings that go under [[alerts]].
        certificate: A PEM file with the cameras' own certificates, or their authority's, in place of the usual ones.
        verify_certificate: False accepts any certificate, and so sends the password to whoever answers.
        mqtt: A broker's address, as mqtt://user:password@host:1883.
        mqtt_prefix: What its topics begin with. By default, "footfall".
        discovery_prefix: That of Home Assistant's discovery topics. By default, "homeassistant"; "" for none.
        webhook: Addresses to post each message to.
        listen: The port, or host and port, for the live page, /health and /metrics. By default, 127.0.0.1:9747.
        keep_days: Delete whatever is older. By default, nothing is deleted.
        on_message: Called with each message, in order, on another thread. An error in it ends the watch.
        on_note: Called with notes on cameras and sinks. By default, they go to the "footfall" logger.
        stop: Set it to end the watch.

    Raises:
        FootfallError: A setting is bad, or the database cannot be written. A camera that is down is no error.

    Example:
        >>> footfall.watch("door=rtsp://192.168.1.20/stream2", out="shop", on_message=print)  # doctest: +SKIP
        >>> footfall.load("shop").totals().counts["entering"]  # doctest: +SKIP
    """
    if unknown := options.keys() - WatchOptions.__annotations__.keys():
        raise TypeError(f"watch() got an unexpected keyword argument {min(unknown)!r}")
    given = {key: value for key, value in options.items() if value not in ([], ())}
    given["detector"] = as_detector(options.get("detector"))
    check_preset(options.get("preset"))
    settings = configure(file := ConfigFile.open(config), flattened(cameras), given)
    if not settings.cameras:
        raise FootfallError("watch", "no camera was given", "Name one, as in rtsp://host/stream, or add --config")
    if settings.out is None:
        raise FootfallError("watch", "there is no folder to write to", "Add --out")
    plans, skipped = _plans(file, settings)
    if settings.listen is not None:
        parse_listen(settings.listen)
    note = on_note or logging.getLogger("footfall").warning
    for text in filter(None, (one.note for one in ProjectFile(file, settings).scenes())) if file.path else ():
        note(text)
    sinks = _sinks(settings, on_message, note)
    with writing_database(settings.out) as database:
        database.set_bins(settings.bin_minutes * 60)
        taken = [camera.name for camera in (*(plan.camera for plan in plans), *skipped)]
        plans = [_with_name(plan, taken, database) for plan in plans]
        sites = [Site(site.name, site.hours, site.sales) for site in settings.sites]
        project = Project([*(plan.camera for plan in plans), *skipped], sites)
        board = NumberBoard(plans, project, settings.alerts, file)
        save_sites(database, project, time.time())
        for camera in skipped:
            lost = (
                f" The figures of {camera.site} are missing without this door."
                if camera.site and camera.scene.of_kind("entrance")
                else ""
            )
            note(f"{camera.name} has recordings and no url, so it is not watched.{lost}")
        note(f"Watching {', '.join(plan.camera.name for plan in plans)}.")
        serve(plans, board, sinks, database, settings, note, stop or Event())


def _plans(file: ConfigFile, settings: ProjectConfig) -> tuple[list[CameraPlan], list[Camera]]:
    """Return the plans of the cameras that have a url, and the cameras that have only recordings."""
    for place, one in enumerate(settings.cameras):
        if one.url is None and not one.recordings:
            raise file.mistake(("cameras", place), "it has no url", 'Add a line such as url = "rtsp://host/stream"')
    if all(one.url is None for one in settings.cameras):
        fix = "Give a camera its url, or read their recordings with footfall analyze --config"
        raise FootfallError(file.path or "watch", "no camera has a url, so there is nothing to watch", fix)
    detector_for = cache(choose_detector)  # cameras share a network
    plans, skipped, identities = [], [], []
    for place, one in enumerate(settings.cameras):
        subject = one.name or f"camera {place + 1}"
        scene = ProjectFile(file, settings).scene(place).scene if file.path else as_scene(one.scene)
        if one.url is None:
            skipped.append(Camera(subject, scene=scene, site=one.site))
            identities.append((subject, ""))
        else:
            address = _address(one, subject)
            plans.append(plan_camera(one, scene, address, detector_for(one.detector, one.every_frame)))
            identities.append((plans[-1].camera.name, address.identity))
    _check_distinct(identities)
    return plans, skipped


def _address(camera: CameraConfig, subject: str) -> CameraAddress:
    trust = load_trust_store(camera.certificate) if camera.verify_certificate else None
    return replace(camera_address(camera.url or "", subject), trust=trust)


def _with_name(plan: CameraPlan, taken: Sequence[str], database: Database) -> CameraPlan:
    name = plan.camera.name or database.alias(plan.address.identity, taken)
    return replace(plan, camera=replace(plan.camera, name=name))


def _check_distinct(cameras: Sequence[tuple[str, str]]) -> None:
    """Refuse two cameras with one name, or with no name and one address."""
    first: dict[str, int] = {}
    for number, (name, address) in enumerate(cameras, 1):
        if (earlier := first.setdefault(name.casefold() or address, number)) != number:
            cause = f"it has the same {'name' if name else 'address'} as camera {earlier}"
            raise FootfallError(f"camera {number}", cause, "Leave one out, or name them apart, as in door=ADDRESS")


def plan_camera(settings: CameraConfig, scene: Scene, address: CameraAddress, factory: DetectorFactory) -> CameraPlan:
    """Return the checked plan of one camera, with its models loaded."""
    scene = scene.with_settings(settings.staff_after_minutes, settings.preset)
    models = as_models(settings.model, settings.min_confidence)
    pipeline = Pipeline.with_models(models)
    pipeline.check(scene)  # a mistake in a definition shows at once
    of_actions = tuple(one.recogniser for one in models if isinstance(one.recogniser, ActionModel))
    camera = Camera(settings.name or address.name or "", scene=scene, site=settings.site)
    zone = as_hints(timezone=settings.timezone).zone()
    return CameraPlan(camera, address, pipeline, factory, zone, of_actions, settings.blur)


def _sinks(settings: ProjectConfig, on_message: Callable[[dict[str, Any]], object] | None, note: Note) -> list[Sink]:
    """Return the sinks that the settings ask for. Each is imported only then, as it loads a library."""
    sinks: list[Sink] = [CallbackSink(on_message)] if on_message else []
    if settings.mqtt:
        from footfall.live.mqtt_sink import MqttSink

        sinks.append(MqttSink(settings.mqtt, settings.mqtt_prefix, note, settings.discovery_prefix))
    if settings.webhook:
        from footfall.live.webhook_sink import WebhookSink

        sinks += [WebhookSink(url, f"webhook {n}") for n, url in enumerate(dict.fromkeys(settings.webhook), 1)]
    return sinks
