"""Find the footage, and the door or the line, that the rows of a manual count are of."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.labels import source_called
from footfall.formats.names import listed
from footfall.measures.in_and_out import DIRECTIONS, door_crossings, door_names, has_entrance, is_line, usual_door
from footfall.project import Camera
from footfall.result import Result
from footfall.types import Footage

_KINDS = ("site", "camera", "source", "line")


@dataclass(frozen=True)
class CountedPlace:
    """Where a manual count was made: at one camera, or at all the doors of a site."""

    sources: tuple[str, ...]
    doors: tuple[tuple[str, str | None], ...]  # each camera, with its line or entrance, or None for all its entrances
    shift: float  # where the file that was named begins in its recording, in seconds
    footage: tuple[Footage, ...] = field(compare=False)

    @property
    def columns(self) -> dict[str, str | None]:
        """Its `site`, `camera` and `line` in a table."""
        camera, door = self.doors[0] if len(self.doors) == 1 else (None, None)
        return {"site": self.footage[0].site, "camera": camera, "line": door}

    def is_line(self, result: Result) -> bool:
        return all(is_line(result.project.camera(camera), door) for camera, door in self.doors)

    def found(self, result: Result, activity: str) -> pl.DataFrame:
        """Return the `source`, `time`, `staff` and length in `seconds` of each activity or action of that name here."""
        if activity in result.activity_names:
            rows = result.activities.filter(activity=activity)
        else:
            rows = result.actions.filter(action=activity)
            rows = rows.with_columns(time=pl.mean_horizontal("start", "end"), staff=False)
        rows = rows.with_columns(seconds=pl.col("end") - pl.col("start"))
        if activity in DIRECTIONS:
            parts = (door_crossings(result, result.project.camera(camera), door) for camera, door in self.doors)
            rows = pl.concat(parts).filter(direction=DIRECTIONS[activity]).with_columns(seconds=0.0)
        return rows.filter(pl.col("source").is_in(self.sources)).select("source", "time", "staff", "seconds")


def names_in(result: Result, role: str) -> list[str]:
    """Return the names that a manual count's `site`, `camera`, `source` or `line` column may hold."""
    if role == "line":
        return list(dict.fromkeys(name for camera in result.cameras for name in door_names(camera)))
    names = (getattr(one, "name" if role == "source" else role) for one in result.footage)
    return list(dict.fromkeys(filter(None, names)))


def find_place(result: Result, said: Mapping[str, str], crossing: bool, subject: object) -> CountedPlace | str:
    """Return the place that a row's `site`, `camera`, `source` and `line` name, or else the cause of there being none.

    People call a door by its camera's name and so on, so each may be of another kind. With `crossing`, the row counts
    people in or out.
    """
    footage, door, shift = list(result.footage), None, 0.0
    for role, name in said.items():
        for kind in sorted(_KINDS, key=lambda kind: kind != role):
            if kind == "source":
                files = {part.name: (one, part.start) for one in footage for part in one.parts}
                files |= {one.name: (one, 0.0) for one in footage}
                if file := source_called(name, list(files)):
                    footage, shift = [files[file][0]], files[file][1]
                    break
            elif known := next((one for one in names_in(result, kind) if _key(one) == _key(name)), None):
                door = known if kind == "line" else door
                if own := [one for one in footage if known in _names_of(result, one, kind)]:
                    footage = own
                    break
        else:
            return f'the result has no {role} called "{listed([name])}"'
    cameras = [camera for camera in result.cameras if any(one.camera == camera.name for one in footage)]
    if door is None and len(cameras) > 1:
        cameras = list(filter(has_entrance, cameras)) or list(filter(door_names, cameras)) or cameras
    _check_one_place(cameras, subject)
    fix = "Say which in a line column"
    doors = [(one.name, door or (usual_door(one, subject, fix) if crossing else None)) for one in cameras]
    footage = [one for one in footage if one.camera in dict(doors)]
    return CountedPlace(tuple(one.name for one in footage), tuple(doors), shift, tuple(footage))


def _key(name: str) -> str:
    return re.sub(r"[\W_]|\b(line|door)\b(?=.)|(?<=.)\b(line|door)$", "", name.lower())


def _names_of(result: Result, footage: Footage, kind: str) -> list[str | None]:
    return [*door_names(result.project.camera(footage.camera))] if kind == "line" else [getattr(footage, kind)]


def _check_one_place(cameras: list[Camera], subject: object) -> None:
    """The doors of one site add up. Any other cameras may see the same people, or another shop's."""
    is_site = len({camera.site for camera in cameras}) == 1 and cameras[0].site and all(map(has_entrance, cameras))
    if len(cameras) > 1 and not is_site:
        names = listed([camera.name for camera in cameras], 5)
        raise FootfallError(
            subject, "it does not say which camera it is of", f"Add a camera column with one of {names}"
        )
