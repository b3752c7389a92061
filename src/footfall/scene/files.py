"""Scene files: footfall's own, and LabelMe's."""

import base64
import json
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from footfall.errors import FootfallError, check_format_version
from footfall.scene.definitions import Definition, check_definitions
from footfall.scene.ground import fit_ground
from footfall.scene.zones import STAFF_AFTER_MINUTES, Point, Scene, Zone, ZoneKind

FORMAT_VERSION = 1
MAX_BYTES = 64 << 20  # LabelMe embeds the picture
MAX_ZONES, MAX_POINTS = 200, 1000
CIRCLE_POINTS = 48
_FIX = "Correct it; docs/scenes.md describes the format"

_Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]
_Point = tuple[_Coordinate, _Coordinate]
_Points = Annotated[list[_Point], Field(max_length=MAX_POINTS)]


class _OwnZone(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: ZoneKind
    name: str | None = None
    polygon: _Points | None = None
    line: _Points | None = None
    inside: _Point | None = None


class _GroundPoint(BaseModel):
    model_config = ConfigDict(extra="forbid")
    pixel: _Point
    metres: _Point


class _Settings(BaseModel):
    """What either kind of file may hold beside its zones. LabelMe keeps keys that it does not know."""

    activities: Annotated[tuple[Definition, ...], Field(max_length=MAX_ZONES)] = ()
    ground: Annotated[list[_GroundPoint], Field(max_length=MAX_POINTS)] = []
    staff_after_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = STAFF_AFTER_MINUTES
    by_motion_alone: bool = False


class _OwnFile(_Settings):
    model_config = ConfigDict(extra="forbid")
    format_version: Literal[1]
    size: tuple[PositiveInt, PositiveInt] | None = None
    zones: Annotated[list[_OwnZone], Field(max_length=MAX_ZONES)] = []


class _LabelMeShape(BaseModel):
    label: str
    points: _Points
    shape_type: str | None = None


class _LabelMeFile(_Settings):
    shapes: Annotated[list[_LabelMeShape], Field(max_length=MAX_ZONES)]
    imageWidth: PositiveInt | None = None
    imageHeight: PositiveInt | None = None
    imagePath: str | None = None
    imageData: str | None = None


def read_scene(path: Path) -> Scene:
    """Read and check a scene file of either format."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FootfallError(path, f"a scene file may hold at most {MAX_BYTES >> 20} MB", "Check the path")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise FootfallError(path, f"the scene file cannot be opened ({error.strerror})", "Check the path") from None
    except json.JSONDecodeError as error:
        cause = f"the scene file is not valid JSON (line {error.lineno}, column {error.colno}: {error.msg})"
        raise FootfallError(path, cause, _FIX) from None
    except ValueError, RecursionError:
        raise FootfallError(path, "the scene file is not JSON text", "Give a LabelMe or footfall .json file") from None
    return parse_scene(data, path)


def parse_scene(data: Any, path: Path) -> Scene:
    """Check the parsed JSON of a scene file and return its scene. `path` names it in messages."""
    if not isinstance(data, dict) or not {"shapes", "zones", "format_version"} & data.keys():
        raise FootfallError(path, 'the scene has neither "shapes" (LabelMe) nor "zones" (footfall)', _FIX)
    if isinstance(version := data.get("format_version"), int):
        check_format_version(path, version, FORMAT_VERSION)
    try:
        if "shapes" in data:
            return _from_labelme(_LabelMeFile.model_validate(data), path)
        return _from_own(_OwnFile.model_validate(data), path)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        cause = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        raise FootfallError(path, f"{where}: {cause}", _FIX) from None


def scene_as_json(scene: Scene) -> dict[str, Any]:
    """Return a scene in footfall's own format, which `parse_scene` reads."""
    zones = [
        {"name": zone.name, "kind": zone.kind, "line" if zone.line else "polygon": [list(at) for at in zone.points]}
        | ({"inside": list(zone.inside)} if zone.inside else {})
        for zone in scene.zones
    ]
    return {
        "format_version": FORMAT_VERSION,
        "size": scene.size and list(scene.size),
        "zones": zones,
        "activities": [one.model_dump(mode="json", by_alias=True, exclude_defaults=True) for one in scene.activities],
        "ground": [{"pixel": list(pixel), "metres": list(metres)} for pixel, metres in scene.ground],
        "staff_after_minutes": scene.staff_after_minutes,
        **({"by_motion_alone": True} if scene.by_motion_alone else {}),
    }


def _from_own(file: _OwnFile, path: Path) -> Scene:
    zones = []
    for number, zone in enumerate(file.zones):
        if (zone.polygon is None) == (zone.line is None):
            raise FootfallError(path, f'zones[{number}] needs either "polygon" or "line"', "Give it just one of them")
        points = tuple(zone.polygon or zone.line or ())
        zones.append(Zone(zone.name or zone.kind, zone.kind, points, zone.line is not None, zone.inside))
    return _scene(zones, file.size, file, path)


def _from_labelme(file: _LabelMeFile, path: Path) -> Scene:
    zones = []
    for shape in file.shapes:
        label, form = shape.label.strip(), shape.shape_type or "polygon"
        kind = cast(ZoneKind, label.lower() if label.lower() in get_args(ZoneKind) else "plain")
        line = form in ("line", "linestrip")
        if (kind == "line" and not line) or (kind == "queue" and (line or form in ("point", "points"))):
            kind = "plain"  # the label means something else here
        name = label if kind in ("plain", "queue") else kind
        if kind == "plain" and (line or form in ("point", "points")):
            continue  # a mark for some other purpose
        if form in ("point", "points", "mask"):
            raise FootfallError(path, f'"{label}" is drawn as a {form}', "Draw it as a polygon")
        zones.append(Zone(name, kind, _outline(form, shape.points), line))
    size = (file.imageWidth, file.imageHeight) if file.imageWidth and file.imageHeight else None
    return replace(_scene(zones, size, file, path), picture=_picture(file, path))


def _scene(zones: list[Zone], size: tuple[int, int] | None, settings: _Settings, path: Path) -> Scene:
    named, ground = _checked_zones(zones, path), tuple((point.pixel, point.metres) for point in settings.ground)
    check_definitions(settings.activities, {word for zone in named for word in (zone.name, zone.kind)}, path)
    if ground:
        fit_ground(ground, path)
    return Scene(
        named, size, settings.activities, ground, settings.staff_after_minutes, settings.by_motion_alone, str(path)
    )


def _outline(form: str, points: list[Point]) -> tuple[Point, ...]:
    """Return the corners of a LabelMe shape, which gives a rectangle or a circle as two points."""
    if len(points) != 2 or form not in ("rectangle", "circle"):
        return tuple(points)
    (x0, y0), (x1, y1) = points
    if form == "rectangle":
        return (x0, y0), (x1, y0), (x1, y1), (x0, y1)
    radius, angles = math.dist(*points), [math.tau * i / CIRCLE_POINTS for i in range(CIRCLE_POINTS)]
    return tuple((x0 + radius * math.cos(angle), y0 + radius * math.sin(angle)) for angle in angles)


def _picture(file: _LabelMeFile, path: Path) -> bytes | None:
    """Return the picture that is in the file or beside it. A scene must not pull in pictures from elsewhere."""
    try:
        if file.imageData:
            return base64.b64decode(file.imageData)
        beside = path.parent / PureWindowsPath(file.imagePath or "").name
        is_picture = beside.suffix.lower() in (".png", ".jpg", ".jpeg") and beside.stat().st_size <= MAX_BYTES
        return beside.read_bytes() if is_picture else None
    except OSError, ValueError:
        return None


def _checked_zones(zones: list[Zone], path: Path) -> tuple[Zone, ...]:
    """Raise for a zone whose shape cannot work, and number the zones that share a name."""
    named, uses, taken = [], Counter[str](), {zone.name for zone in zones}
    for zone in zones:
        if zone.line and zone.kind not in ("entrance", "line"):
            cause = f'"{zone.name}" is a line, which only an entrance or a counting line may be'
            raise FootfallError(path, cause, 'Draw it as a polygon, or make its kind "line"')
        if zone.kind == "line" and not zone.line:
            raise FootfallError(path, f'"{zone.name}" is a counting line', 'Give it a "line" in place of its "polygon"')
        if zone.line and len(set(zone.points)) < 2:
            raise FootfallError(path, f'the line "{zone.name}" has no length', "Give it two different points")
        if not zone.line and _collinear(zone.points):
            raise FootfallError(path, f'"{zone.name}" encloses no area', "Give it three or more corners, not in a row")
        if zone.kind == "line" and zone.inside and _collinear((zone.points[0], zone.points[-1], zone.inside)):
            cause = f'the "inside" of "{zone.name}" is in a row with its ends'
            raise FootfallError(path, cause, "Move it to the side that people go in to")
        uses[zone.name] += 1
        while uses[zone.name] > 1 and f"{zone.name} {uses[zone.name]}" in taken:
            uses[zone.name] += 1
        name = zone.name if uses[zone.name] == 1 else f"{zone.name} {uses[zone.name]}"
        named.append(replace(zone, name=name))
    return tuple(named)


def _collinear(points: tuple[Point, ...]) -> bool:
    spokes = [complex(*point) - complex(*points[0]) for point in points if point != points[0]]
    return all(abs((spoke / spokes[0]).imag) < 1e-9 for spoke in spokes)
