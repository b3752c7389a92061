"""Check and convert the arguments that several verbs take."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from footfall.engine.models import Model, load_model
from footfall.errors import FootfallError
from footfall.scene.files import parse_scene, read_scene, scene_as_json
from footfall.scene.zones import Scene

PathName = str | os.PathLike[str]


def check_positive(name: str, value: float | None) -> None:
    if value is not None and not (0 < value < math.inf):
        raise FootfallError(name, f"{value:g} is not a positive number", "Give a value above 0")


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
