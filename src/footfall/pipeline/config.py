"""The project file, and the arguments of `watch` that override it."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, ValidationError

from footfall.detection.networks.function import FunctionNetwork
from footfall.errors import FootfallError, check_format_version
from footfall.project import CAMERA_NAME

FORMAT_VERSION = 1
_FIX = "Correct it; docs/live.md describes the settings"


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _as_url(given: Any) -> str:
    if isinstance(given, bool) or not isinstance(given, str | os.PathLike | Integral):
        raise ValueError("it must be an address, a path or a local camera's number")
    return str(given)


_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class _CameraSettings(BaseModel):
    """The settings that each camera may have of its own. A scene or a model is a path, or in Python the object."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
    scene: Any = None
    model: Annotated[tuple[Any, ...], BeforeValidator(_listed)] = ()
    detector: str | InstanceOf[FunctionNetwork] | None = None
    every_frame: bool = False
    timezone: str | None = None
    staff_after_minutes: _Positive | None = None
    blur: bool = True
    certificate: Path | None = None
    verify_certificate: bool = True


class CameraConfig(_CameraSettings):
    """One camera's settings, with those that it inherits."""

    url: Annotated[str | None, BeforeValidator(_as_url)] = Field(None, repr=False)
    recordings: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    name: str | None = None
    site: str | None = None


class SiteConfig(BaseModel):
    """One shop or venue."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    name: str
    hours: str | None = None
    sales: Path | None = None


class ProjectConfig(_CameraSettings):
    """The settings of a whole run, as docs/live.md describes them."""

    format_version: int = FORMAT_VERSION
    cameras: tuple[CameraConfig, ...] = ()
    sites: tuple[SiteConfig, ...] = ()
    out: Path | None = None
    mqtt: str | None = Field(None, repr=False)
    mqtt_prefix: str = "footfall"
    webhook: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field((), repr=False)
    listen: Annotated[str, BeforeValidator(str)] | None = None
    keep_days: _Positive | None = None
    bin_minutes: _Positive = 15


def configure(file: Path | None, cameras: Sequence[str | Mapping[str, Any]], given: Mapping[str, Any]) -> ProjectConfig:
    """Return the checked settings. Each camera inherits those that it does not set.

    `given` overrides the file's settings, and `cameras` adds to its cameras.
    """
    settings = (_read(file) if file else {}) | {key: value for key, value in given.items() if value is not None}
    inherited = {key: settings[key] for key in _CameraSettings.model_fields if key in settings}
    listed = [*_listed(settings.get("cameras", [])), *cameras]
    settings["cameras"] = [inherited | _as_table(camera) for camera in listed]
    try:
        config = ProjectConfig.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        problem = first["msg"].lower().removeprefix("value error, ")
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else problem
        raise FootfallError(file or "watch", f"{where.replace('cameras ', 'camera ')}: {cause}", _FIX) from None
    check_format_version(file, config.format_version, FORMAT_VERSION)
    for number, camera in enumerate(config.cameras, 1):
        if camera.name is not None and not re.fullmatch(CAMERA_NAME, camera.name):
            fix = "Use up to 63 letters, digits, spaces, dots and dashes, beginning with a letter or digit"
            raise FootfallError(f"camera {number}", "its name cannot be used as a folder or a topic", fix)
    return config


def _as_table(camera: Any) -> dict[str, Any]:
    """Return the settings of a camera that is given as a mapping, as URL or as NAME=URL."""
    if isinstance(camera, Mapping):
        return dict(camera)
    text = str(camera) if isinstance(camera, str | os.PathLike) else ""
    named = re.fullmatch(rf"({CAMERA_NAME})=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text) and (named[1] != "video" or "://" in text):  # noqa: PTH110, as it never raises
        return {"name": named[1], "url": named[2]}
    return {"url": camera}


def _read(file: Path) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = _expanded(tomllib.loads(file.read_text("utf-8-sig")), file)
    except OSError as error:
        raise FootfallError(file, f"it cannot be opened ({error.strerror})", "Check the path") from None
    except ValueError as error:
        place = re.search(r"\(at .*\)$", str(error))  # the rest may quote a password
        raise FootfallError(file, f"it is not valid TOML {place[0] if place else ''}".strip(), _FIX) from None
    for table in (settings, *_listed(settings.get("cameras", []))):
        if isinstance(table, dict):
            _resolve_paths(table, file)
    return settings


def _resolve_paths(table: dict[str, Any], file: Path) -> None:
    """Make a table's paths count from the file's own folder."""
    for key in table.keys() & {"out", "scene", "model", "certificate"}:
        names = _listed(table[key]) if key == "model" else [table[key]]
        if not all(isinstance(name, str) for name in names):
            raise FootfallError(file, f"{key}: it must be a path in quotes", _FIX)
        paths = [file.parent / name for name in names]
        table[key] = paths if key == "model" else paths[0]
    for key in table.keys() & {"detector", "url"}:
        name = table[key]
        if isinstance(name, str) and not name.isdecimal() and os.path.exists(file.parent / name):  # noqa: PTH110
            table[key] = str(file.parent / name)


def _expanded(value: Any, file: Path) -> Any:
    """Replace each ${NAME} with that environment variable, so that the file need hold no password."""

    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise FootfallError(file, f"the variable {found[1]} is not set", "Set it in the environment")
        return os.environ[found[1]]

    if isinstance(value, dict):
        return {key: _expanded(one, file) for key, one in value.items()}
    if isinstance(value, list):
        return [_expanded(one, file) for one in value]
    return re.sub(r"\$\{(\w+)\}", variable, value) if isinstance(value, str) else value
