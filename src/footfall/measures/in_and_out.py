"""What footfall counted going in and out, at entrances or across a line: the rows that a person's count checks."""

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.project import Camera
from footfall.result import Result

DIRECTIONS = {"entering": "in", "exiting": "out"}


def has_entrance(camera: Camera) -> bool:
    """Return whether people can be found entering and exiting in this camera."""
    return camera.scene.by_motion_alone or bool(camera.scene.of_kind("entrance"))


def door_names(camera: Camera) -> list[str]:
    """Return the names of a camera's entrances and counting lines."""
    return list(dict.fromkeys(zone.name for zone in camera.scene.zones if zone.kind in ("entrance", "line")))


def is_line(camera: Camera, door: str | None) -> bool:
    """Return whether `door` is the name of one of the camera's counting lines."""
    return any(zone.name == door for zone in camera.scene.of_kind("line"))


def usual_door(camera: Camera, subject: object, fix: str) -> str | None:
    """Return where "in" and "out" are counted if nobody says: None for all the entrances, or else the only line.

    `fix` tells the user how to choose among several lines.
    """
    if has_entrance(camera):
        return None
    if not (lines := door_names(camera)):
        cause = f"{camera.name} has no entrance or counting line, so nobody was counted in or out"
        raise FootfallError(subject, cause, "Draw one in the studio, or analyse it again with --scene")
    if len(lines) > 1:
        raise FootfallError(subject, f"{camera.name} has several counting lines ({listed(lines)})", fix)
    return lines[0]


def door_crossings(result: Result, camera: Camera, door: str | None) -> pl.DataFrame:
    """Return the `source`, `time`, `direction` and `staff` of each crossing of a door, or with None of any entrance.

    A counting line has no rows for staff.
    """
    if is_line(camera, door):
        rows = result.crossings.filter(line=door).with_columns(staff=False)
    else:
        rows = result.activities.with_columns(direction=pl.col("activity").replace_strict(DIRECTIONS, default=None))
        if door is not None and len({zone.name for zone in camera.scene.of_kind("entrance")}) > 1:
            rows = rows.filter(zone=door)
    rows = rows.filter(pl.col("source").is_in(list(camera.sources)), pl.col("direction").is_not_null())
    return rows.select("source", "time", "direction", "staff").sort("time")
