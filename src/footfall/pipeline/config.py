"""The project file, and the arguments of `watch` that override it."""

import os
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, ValidationError

from footfall.detection.networks.function import FunctionNetwork
from footfall.errors import FootfallError, check_format_version
from footfall.measures.hours import parse_hours
from footfall.pipeline.alert_config import AlertConfig
from footfall.pipeline.config_file import ConfigFile
from footfall.project import CAMERA_NAME

FORMAT_VERSION = 1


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
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0.0
    detector: str | InstanceOf[FunctionNetwork] | None = None
    every_frame: bool = False
    timezone: str | None = None
    staff_after_minutes: _Positive | None = None
    blur: bool = True
    fps: _Positive | None = None
    columns: str | dict[str, str] | list[str] | None = None
    classes: str | int | list[str | int] | None = None
    size: str | tuple[int, int] | None = None
    ran: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    preset: Literal["paper"] | None = None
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
    name: Annotated[str, Field(min_length=1)]
    hours: str | None = None
    sales: Path | None = None


class ProjectConfig(_CameraSettings):
    """The settings of a whole run, as docs/projects.md describes them."""

    format_version: int = FORMAT_VERSION
    cameras: tuple[CameraConfig, ...] = ()
    sites: tuple[SiteConfig, ...] = ()
    alerts: tuple[AlertConfig, ...] = ()
    out: Path | None = None
    mqtt: str | None = Field(None, repr=False)
    mqtt_prefix: str = "footfall"
    discovery_prefix: str = "homeassistant"
    webhook: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field((), repr=False)
    listen: Annotated[str, BeforeValidator(str)] | None = None
    keep_days: _Positive | None = None
    bin_minutes: _Positive = 15


def configure(
    file: ConfigFile, cameras: Sequence[str | Mapping[str, Any]], given: Mapping[str, Any], live: bool = True
) -> ProjectConfig:
    """Return the checked settings. Each camera inherits those that it does not set.

    `given` overrides the file's settings, and `cameras` adds to its cameras. Unless they are for a `live` run, the
    addresses are left out, so that their passwords need not be at hand.
    """
    settings = file.settings(unused=() if live else ("url", "mqtt", "webhook"))
    settings |= {key: value for key, value in given.items() if value is not None}
    inherited = {key: settings[key] for key in _CameraSettings.model_fields if key in settings}
    for key in ("cameras", "sites", "alerts"):
        if isinstance(settings.get(key), dict):
            raise file.mistake((key,), "it is a list of tables", f"Begin each with [[{key}]], in double brackets")
    listed = [*_listed(settings.get("cameras", [])), *cameras]
    settings["cameras"] = [inherited | _as_table(camera) for camera in listed]
    try:
        config = ProjectConfig.model_validate(settings)
    except ValidationError as error:
        raise _first_mistake(file, error) from None
    check_format_version(file.path, config.format_version, FORMAT_VERSION)
    for number, camera in enumerate(config.cameras):
        if camera.name is not None and not re.fullmatch(CAMERA_NAME, camera.name):
            fix = "Use up to 63 letters, digits, spaces, dots and dashes, beginning with a letter or digit"
            raise file.mistake(("cameras", number), "its name cannot be used as a folder or a topic", fix)
    _check_sites(file, config)
    return config


def _first_mistake(file: ConfigFile, error: ValidationError) -> FootfallError:
    # A misspelt key also makes the right one missing.
    first = min(error.errors(), key=lambda one: one["type"] == "missing")
    place = first["loc"]
    if first["type"] == "missing":
        return file.mistake(place, "it is missing", f'Add a line such as {place[-1]} = "..."')
    if first["type"] != "extra_forbidden":
        return file.mistake(place, first["msg"].lower().removeprefix("value error, "))
    homes: dict[str, type[BaseModel]] = {
        "at the top of the file": ProjectConfig,
        "under [[cameras]]": CameraConfig,
        "under [[sites]]": SiteConfig,
        "under [[alerts]]": AlertConfig,
    }
    here = homes.get(f"under [[{place[0]}]]", ProjectConfig)
    fixes = [f"Move it {where}" for where, form in homes.items() if place[-1] in form.model_fields and form is not here]
    fixes += [f"Write {key}" for key in get_close_matches(str(place[-1]), here.model_fields, 1)]
    return file.mistake(place, "there is no such setting here", *fixes[:1])


def _check_sites(file: ConfigFile, config: ProjectConfig) -> None:
    """Refuse what would split one site in two, or leave it without its hours."""
    named = list(dict.fromkeys(camera.site for camera in config.cameras if camera.site))
    for number, site in enumerate(config.sites):
        if site.name in [one.name for one in config.sites[:number]]:
            raise file.mistake(("sites", number, "name"), f'another site is called "{site.name}"', "Name them apart")
        if site.name not in named:
            alike = get_close_matches(site.name, named, 1)
            fix = f'Spell it as its cameras do, "{alike[0]}"' if alike else f'Give its cameras site = "{site.name}"'
            raise file.mistake(("sites", number, "name"), f'no camera is at "{site.name}"', fix)
        with file.checking("sites", number, "hours"):
            if site.hours is not None:
                parse_hours(site.hours)
    spellings = {name.casefold().strip(): name for name in [*reversed(named), *(site.name for site in config.sites)]}
    for number, camera in enumerate(config.cameras):
        if camera.site and (usual := spellings[camera.site.casefold().strip()]) != camera.site:
            raise file.mistake(("cameras", number, "site"), f'"{camera.site}" is also spelt "{usual}"', "Use one name")


def _as_table(camera: Any) -> dict[str, Any]:
    """Return the settings of a camera that is given as a mapping, as URL or as NAME=URL."""
    if isinstance(camera, Mapping):
        return dict(camera)
    text = str(camera) if isinstance(camera, str | os.PathLike) else ""
    named = re.fullmatch(rf"({CAMERA_NAME})=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text) and (named[1] != "video" or "://" in text):  # noqa: PTH110, as it never raises
        return {"name": named[1], "url": named[2]}
    return {"url": camera}
