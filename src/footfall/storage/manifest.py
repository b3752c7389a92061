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
from footfall.types import Footage, Part, UnreliableInterval

_PLAIN = ("name", "digest", "start", "end", "rate", "metres_per_unit", "folder", "camera", "site")


def footage_as_json(footage: Footage) -> dict[str, Any]:
    clock = footage.clock
    return {
        **{key: getattr(footage, key) for key in (*_PLAIN, "size", "missing", "quiet")},
        "doubts": footage.unreliable,
        "clock": clock and clock.isoformat(),
        "timezone": getattr(clock and clock.tzinfo, "key", None),
        "parts": [{key: getattr(part, key) for key in ("name", "start", "digest", "fps")} for part in footage.parts],
    }


def parse_footage(source: Mapping[str, Any], view: bytes | None) -> Footage:
    clock = datetime.fromisoformat(source["clock"]) if source["clock"] else None
    return Footage(
        **{key: source[key] for key in _PLAIN if key in source},
        size=source["size"] and tuple(source["size"]),
        missing=tuple(map(tuple, source["missing"])),
        quiet=tuple(map(tuple, source.get("quiet", ()))),
        unreliable=tuple(UnreliableInterval(*interval) for interval in source["doubts"]),
        view=view,
        clock=clock.astimezone(ZoneInfo(source["timezone"])) if clock and source["timezone"] else clock,
        parts=tuple(Part(**part) for part in source["parts"]),
    )


def camera_as_json(camera: Camera, views: Sequence[bytes | None]) -> dict[str, Any]:
    """Its view is given as a number from 1 among `views`."""
    view = views.index(camera.calibration.view) + 1 if camera.calibration.view else None
    plain = {key: getattr(camera, key) for key in ("name", "site", "sources", "detector", "inferred")}
    return plain | {"scene": scene_as_json(camera.scene), "calibration": asdict(camera.calibration) | {"view": view}}


def parse_camera(camera: Mapping[str, Any], views: Mapping[int, bytes], path: Path) -> Camera:
    learnt = camera["calibration"] | {"view": views.get(camera["calibration"].get("view"))}
    parsed = {"scene": parse_scene(camera["scene"], path), "calibration": _CALIBRATION.validate_python(learnt)}
    return Camera(**{**camera, **parsed})


_CALIBRATION = TypeAdapter(Calibration)
