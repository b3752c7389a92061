"""The command `watch`."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import footfall
from footfall.cli.options import CAMERA, takes

_DELIVERY = ("mqtt", "mqtt_prefix", "webhook", "listen")


@takes("config", *CAMERA, "timezone", *_DELIVERY, "keep_days", "certificate", "verify_certificate")
def watch(
    cameras: Annotated[
        list[str] | None,
        Argument(metavar="URL...", help="RTSP or HTTP addresses, or local cameras' numbers. NAME=URL names one."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The database's folder, which is added to.")] = None,
    **options: Any,
) -> None:
    """Watch live cameras, and print what people do as JSON Lines."""
    footfall.watch(*cameras or (), out=out, on_message=_print_message, on_note=_print_note, **options)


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
