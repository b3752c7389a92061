"""Check and convert the arguments that several verbs take."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from footfall.engine.models import Model, load_model
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.scene.files import parse_scene, read_scene, scene_as_json
from footfall.scene.zones import Scene

PathName = str | os.PathLike[str]


def check_positive(name: str, value: float | None) -> None:
    if value is not None and not (0 < value < math.inf):
        raise FootfallError(name, f"{value:g} is not a positive number", "Give a value above 0")


def as_hints(
    fps: float | None = None,
    columns: str | Mapping[str, str] | None = None,
    classes: str | Sequence[str | int] | None = None,
    size: str | tuple[int, int] | None = None,
    timezone: str | None = None,
) -> Hints:
    """Each may be given as on the command line: "x=foot_x,y=foot_y", "person,cart", "1920x1080"."""
    check_positive("fps", fps)
    return Hints(fps, timezone=as_timezone(timezone))


def as_timezone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise FootfallError("timezone", f'there is no zone called "{name}"', "Give one such as Europe/Lisbon") from None


def flattened(given: Sequence[Any]) -> list[Any]:
    return [one for item in given for one in (item if isinstance(item, list | tuple) else [item]) if one is not None]


def as_scene(scene: PathName | Scene | dict[str, Any] | None) -> Scene:
    if isinstance(scene, Scene):
        return parse_scene(scene_as_json(scene), Path(scene.name))  # the same checks as a file gets
    if isinstance(scene, dict):
        return parse_scene(scene, Path("the scene"))
    return Scene() if scene is None else read_scene(Path(scene))


def as_model(model: PathName | Model) -> Model:
    return model if isinstance(model, Model) else load_model(Path(model))
