"""A project's sites and cameras."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from footfall.errors import FootfallError
from footfall.scene.files import parse_scene, read_scene, scene_as_json
from footfall.scene.zones import Scene, Zone

CAMERA_NAME = r"\w[\w .\-]{0,62}"  # safe as a folder's name and in an MQTT topic
SceneLike = str | os.PathLike[str] | Scene | dict[str, Any]


@dataclass(frozen=True)
class Calibration:
    """What footfall has learnt about one camera, from its longest recording. A result stores it."""

    view: bytes | None = field(default=None, repr=False)
    """The empty scene as JPEG or, for tracks, the scene's picture. People in it are blurred."""
    size: tuple[int, int] | None = None
    """The picture's width and height in pixels."""
    person_height: float | None = None
    """The median height of people's boxes, in pixels."""
    walking_speed: tuple[float, float] | None = None
    """Along x and y: in person heights a second where boxes show whole bodies, else in the tracks' units a second."""
    lines: tuple[Zone, ...] = ()
    """The lines whose `inside` was inferred. They keep that side for as long as they are not moved."""


@dataclass(frozen=True)
class Camera:
    """One fixed view of a place.

    Args:
        name: It goes in the `camera` column of every table.
        sources: One source or a list of them, as `analyze` takes. In a `Result`, these are the sources' names.
        scene: Its zones, as a scene file or what one holds.
        detector: Another detector than footfall's own, as in `analyze`.
        site: The name of the shop or venue that it is at.
        calibration: What an earlier analysis learnt about it.
        inferred: Whether footfall named it and chose its sources, as no project did.
    """

    name: str
    sources: Any = field(default=(), repr=False)
    scene: Scene = field(default_factory=Scene, repr=False)
    detector: Any = None
    site: str | None = None
    calibration: Calibration = field(default_factory=Calibration, repr=False)
    inferred: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.scene, Scene):
            object.__setattr__(self, "scene", as_scene(self.scene))


@dataclass(frozen=True)
class Site:
    """A shop or a venue.

    Args:
        name: It goes in the `site` column of every table.
        hours: Its opening hours, such as "Mon-Sat 9-18". Its measures and its report cover only those.
        sales: A CSV file or workbook of its receipts or totals, which adds conversion.
        doors: Its cameras that have an entrance, each with the Unix times between which it is in service. A door with
            no footage is down. `analyze` fills this in.
    """

    name: str
    hours: str | None = None
    sales: str | os.PathLike[str] | None = None
    doors: Mapping[str, tuple[float | None, float | None]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Project:
    """Cameras that are analysed together. A camera may name a site that is not among `sites`."""

    cameras: Sequence[Camera]
    sites: Sequence[Site] = ()

    def __post_init__(self) -> None:
        for kind, members in (("camera", self.cameras), ("site", self.sites)):
            names = [member.name for member in members]
            if len(set(names)) < len(names):
                repeated = next(name for name in names if names.count(name) > 1)
                raise FootfallError("project", f'it has more than one {kind} called "{repeated}"', "Name them apart")

    def camera(self, name: str) -> Camera:
        """Return the camera of that name."""
        for camera in self.cameras:
            if camera.name == name:
                return camera
        known = ", ".join(camera.name for camera in self.cameras[:10])
        raise FootfallError("camera", f'there is none called "{name}"', f"Use one of {known}")

    def site(self, name: str | None) -> Site:
        """Return the site of that name. One that has no entry has no hours or sales."""
        return next((site for site in self.sites if site.name == name), Site(name or ""))


def as_scene(scene: SceneLike | None) -> Scene:
    """Return a checked Scene from a scene file, what one holds, or a Scene that was built in Python."""
    if isinstance(scene, Scene):
        return replace(parse_scene(scene_as_json(scene), Path(scene.name)), picture=scene.picture)
    if isinstance(scene, dict):
        return parse_scene(scene, Path("the scene"))
    return Scene() if scene is None else read_scene(Path(scene))
