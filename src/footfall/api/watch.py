"""`watch`."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any, TypedDict, Unpack

from footfall.action.model import ActionModel
from footfall.api.arguments import Models, PathName, as_hints, as_models, flattened
from footfall.detection.networks.function import DetectorFunction
from footfall.errors import FootfallError
from footfall.live.addresses import CameraAddress, camera_address
from footfall.live.config import CameraConfig, Config, configure
from footfall.live.monitor import parse_listen
from footfall.live.plan import Note, Plan
from footfall.live.publisher import Callback, Sink
from footfall.live.service import LiveCamera, serve
from footfall.live.tls import load_trust
from footfall.pipeline.detector_factory import DetectorFactory, as_detector, choose_detector
from footfall.pipeline.run import Pipeline
from footfall.project import Camera, SceneLike, as_scene
from footfall.storage.database import writing_database


class WatchOptions(TypedDict, total=False):
    """The settings that a config file may also have. `watch` and `analyze` describe them."""

    out: PathName | None
    scene: SceneLike | None
    model: Models | None
    detector: PathName | DetectorFunction | None
    every_frame: bool | None
    timezone: str | None
    staff_after_minutes: float | None
    bin_minutes: float | None
    blur: bool | None
    certificate: PathName | None
    verify_certificate: bool | None
    mqtt: str | None
    mqtt_prefix: str | None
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
        certificate: A PEM file with the cameras' own certificates, or their authority's, in place of the usual ones.
        verify_certificate: False accepts any certificate, and so sends the password to whoever answers.
        mqtt: A broker's address, as mqtt://user:password@host:1883.
        mqtt_prefix: What its topics begin with. By default, "footfall".
        webhook: Addresses to post each message to.
        listen: The port, or host and port, for /health and /metrics. By default, 127.0.0.1:9747.
        keep_days: Delete whatever is older. By default, nothing is deleted.
        on_message: Called with each message, in order, on another thread. An error in it ends the watch.
        on_note: Called with news of cameras and receivers. By default, that goes to the "footfall" logger.
        stop: Set it to end the watch.

    Raises:
        FootfallError: A setting is bad, or the database cannot be written. A camera that is down is no error.
    """
    given = {key: value for key, value in options.items() if value not in ([], ())}
    given["detector"] = as_detector(options.get("detector"))
    settings = configure(None if config is None else Path(config), flattened(cameras), given)
    if not settings.cameras:
        raise FootfallError("watch", "no camera was given", "Name one, as in rtsp://host/stream, or add --config")
    if settings.out is None:
        raise FootfallError("watch", "there is no folder to write to", "Add --out")
    addresses = [_address(one, one.name or f"camera {n}") for n, one in enumerate(settings.cameras, 1)]
    names = [one.name or address.name for one, address in zip(settings.cameras, addresses, strict=True)]
    _check_distinct(names, addresses)
    if settings.listen is not None:
        parse_listen(settings.listen)
    note = on_note or logging.getLogger("footfall").warning
    sinks, detector_for = _sinks(settings, on_message, note), cache(choose_detector)  # cameras share a network
    plans = [_plan(one, detector_for(one.detector, one.every_frame)) for one in settings.cameras]
    with writing_database(settings.out) as database:
        database.set_bins(settings.bin_minutes * 60)
        taken = [name for name in names if name]
        watched = [
            LiveCamera(name or database.alias(address.identity, taken), address, plan)
            for name, address, plan in zip(names, addresses, plans, strict=True)
        ]
        note(f"Watching {', '.join(camera.name for camera in watched)}.")
        serve(watched, sinks, database, settings.listen, settings.keep_days, note, stop)


def _address(camera: CameraConfig, subject: str) -> CameraAddress:
    trust = load_trust(camera.certificate) if camera.verify_certificate else None
    return replace(camera_address(camera.url, subject), trust=trust)


def _check_distinct(names: Sequence[str | None], addresses: Sequence[CameraAddress]) -> None:
    first: dict[str, int] = {}
    for number, (name, address) in enumerate(zip(names, addresses, strict=True), 1):
        if (earlier := first.setdefault(name.casefold() if name else address.identity, number)) != number:
            cause = f"it has the same {'name' if name else 'address'} as camera {earlier}"
            raise FootfallError(f"camera {number}", cause, "Leave one out, or name them apart, as in door=ADDRESS")


def _plan(settings: CameraConfig, factory: DetectorFactory) -> Plan:
    scene, models = as_scene(settings.scene), as_models(settings.model)
    scene = replace(scene, staff_after_minutes=settings.staff_after_minutes or scene.staff_after_minutes)
    pipeline = Pipeline.with_models(models)
    pipeline.check(scene)  # a mistake in a definition shows at once
    of_actions = tuple(one.recogniser for one in models if isinstance(one.recogniser, ActionModel))
    camera, zone = Camera(settings.name or "", scene=scene), as_hints(timezone=settings.timezone).zone()
    return Plan(camera, pipeline, factory, zone, of_actions, settings.blur)


def _sinks(settings: Config, on_message: Callable[[dict[str, Any]], object] | None, note: Note) -> list[Sink]:
    sinks: list[Sink] = [Callback(on_message)] if on_message else []
    if settings.mqtt:
        from footfall.live.mqtt import Broker

        sinks.append(Broker(settings.mqtt, settings.mqtt_prefix, note))
    if settings.webhook:
        from footfall.live.webhooks import Webhook

        sinks += [Webhook(url, f"webhook {n}") for n, url in enumerate(dict.fromkeys(settings.webhook), 1)]
    return sinks
