"""`watch`."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import footfall
from footfall.cli.options import Detector, EveryFrame, Timezone


def watch(
    cameras: Annotated[
        list[str] | None,
        typer.Argument(metavar="URL...", help="RTSP or HTTP addresses, or local cameras' numbers. NAME=URL names one."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The database's folder, which is added to.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Cameras and settings, as TOML.")] = None,
    scene: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Zones, for each camera with none of its own.")
    ] = None,
    model: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="A trained model. May be repeated.")] = None,
    detector: Detector = None,
    every_frame: EveryFrame = False,
    timezone: Timezone = None,
    mqtt: Annotated[str | None, typer.Option(metavar="URL", help="A broker, as mqtt://user:password@host.")] = None,
    mqtt_prefix: Annotated[str | None, typer.Option(metavar="TOPIC", help="By default, footfall.")] = None,
    webhook: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Post messages here. May be repeated.")
    ] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="[HOST:]PORT", help="For /health and /metrics. By default, 127.0.0.1:9747.")
    ] = None,
    keep_days: Annotated[
        float | None, typer.Option(metavar="N", help="Retention: delete what is older. By default, keep all.")
    ] = None,
    bin_minutes: Annotated[float | None, typer.Option(metavar="N", help="The length of a bin. By default, 15.")] = None,
    staff_after_minutes: Annotated[float | None, typer.Option(metavar="N", help="Longer stays are staff.")] = None,
    blur: Annotated[bool | None, typer.Option(help="Make people unrecognisable in thumbnails, as by default.")] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The cameras' own certificates, or their authority's, as PEM.")
    ] = None,
    verify_certificate: Annotated[
        bool | None, typer.Option(help="Check the certificate of an https, rtsps or rtmps camera, as by default.")
    ] = None,
) -> None:
    """Watch live cameras, and print what people do as JSON Lines."""
    footfall.watch(
        *cameras or (),
        out=out,
        config=config,
        scene=scene,
        model=model,
        detector=detector,
        every_frame=every_frame or None,
        timezone=timezone,
        staff_after_minutes=staff_after_minutes,
        bin_minutes=bin_minutes,
        blur=blur,
        certificate=certificate,
        verify_certificate=verify_certificate,
        mqtt=mqtt,
        mqtt_prefix=mqtt_prefix,
        webhook=webhook,
        listen=listen,
        keep_days=keep_days,
        on_message=_print_message,
        on_note=_print_note,
    )


def _print_message(message: dict[str, Any]) -> None:
    # Unbuffered: a kill leaves no half of a line, and a reader who has stalled cannot hold up the exit.
    line = f"{json.dumps(message)}\n".encode()
    try:
        while line:
            line = line[os.write(sys.stdout.fileno(), line) :]
    except OSError as error:
        fix = "Check what it goes to, and start again. The messages are kept"
        raise footfall.FootfallError("standard output", f"it cannot be written ({error.strerror})", fix) from None


def _print_note(note: str) -> None:
    with suppress(OSError):
        sys.stderr.write(f"{note}\n")


VERBS = (watch,)
