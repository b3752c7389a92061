"""Sources and cameras as a result's run.json holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from footfall.project import Calibration, Camera
from footfall.scene.files import parse_scene, scene_as_json
from footfall.types import Footage

_PLAIN = ("name", "digest", "start", "end", "rate", "metres_per_unit", "folder", "camera", "site")
_FOOTAGE, _CALIBRATION = TypeAdapter(Footage), TypeAdapter(Calibration)


def footage_as_json(footage: Footage) -> dict[str, Any]:
    """Return an item of run.json's `sources`. Its unreliable intervals are stored as `doubts`."""
    clock = footage.clock
    return {
        **{key: getattr(footage, key) for key in (*_PLAIN, "size", "missing", "quiet")},
        "doubts": footage.unreliable,
        "clock": clock and clock.isoformat(),
        "timezone": getattr(clock and clock.tzinfo, "key", None),
        "parts": [{key: getattr(part, key) for key in ("name", "start", "digest", "fps")} for part in footage.parts],
    }


def parse_footage(source: Mapping[str, Any], view: bytes | None) -> Footage:
    """Return the footage that `footage_as_json` described, with its view as JPEG."""
    clock = datetime.fromisoformat(source["clock"]) if source["clock"] else None
    if clock and source["timezone"]:
        clock = clock.astimezone(ZoneInfo(source["timezone"]))
    return _FOOTAGE.validate_python({**source, "unreliable": source["doubts"], "view": view, "clock": clock})


def camera_as_json(camera: Camera, views: Sequence[bytes | None]) -> dict[str, Any]:
    """Return an item of run.json's `cameras`. Its view is given as a number from 1 among `views`."""
    view = views.index(camera.calibration.view) + 1 if camera.calibration.view else None
    plain = {key: getattr(camera, key) for key in ("name", "site", "sources", "detector", "inferred")}
    return plain | {"scene": scene_as_json(camera.scene), "calibration": asdict(camera.calibration) | {"view": view}}


def parse_camera(camera: Mapping[str, Any], views: Mapping[int, bytes], path: Path) -> Camera:
    """Return the camera that `camera_as_json` described. `views` are by number, and errors name `path`."""
    learnt = camera["calibration"] | {"view": views.get(camera["calibration"].get("view"))}
    parsed = {"scene": parse_scene(camera["scene"], path), "calibration": _CALIBRATION.validate_python(learnt)}
    return Camera(**{**camera, **parsed})
