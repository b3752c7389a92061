"""What the user has said about the place."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from footfall.scene.definitions import Definition

Kind = Literal["entrance", "window", "ignore", "staff", "plain"]
Point = tuple[float, float]
STAFF_AFTER_MINUTES = 30.0


@dataclass(frozen=True)
class Zone:
    name: str
    kind: Kind
    points: tuple[Point, ...]
    line: bool = False  # an entrance may be a line instead of an area
    inside: Point | None = None  # a point on the shop's side of a line

    def scaled(self, by_x: float, by_y: float) -> Zone:
        inside = self.inside and (self.inside[0] * by_x, self.inside[1] * by_y)
        return replace(self, points=tuple((x * by_x, y * by_y) for x, y in self.points), inside=inside)


@dataclass(frozen=True)
class Scene:
    zones: tuple[Zone, ...] = ()
    size: tuple[int, int] | None = None  # of the picture that the zones were drawn on
    activities: tuple[Definition, ...] = ()
    ground: tuple[tuple[Point, Point], ...] = ()  # places in the picture, and in metres
    staff_after_minutes: float = STAFF_AFTER_MINUTES
    name: str = field(default="the scene", compare=False)
    picture: bytes | None = field(default=None, repr=False, compare=False)

    def of_kind(self, kind: Kind) -> list[Zone]:
        return [zone for zone in self.zones if zone.kind == kind]

    def called(self, name: str) -> list[Zone]:
        """The zones of a kind, or else the zone of that name."""
        return [zone for zone in self.zones if zone.kind == name] or [zone for zone in self.zones if zone.name == name]

    def fitted_to(self, size: tuple[int, int] | None) -> Scene:
        """The same zones on a picture of another size."""
        if size is None or self.size is None:
            return replace(self, size=size or self.size)
        by_x, by_y = size[0] / self.size[0], size[1] / self.size[1]
        ground = tuple(((x * by_x, y * by_y), metres) for (x, y), metres in self.ground)
        return replace(self, zones=tuple(zone.scaled(by_x, by_y) for zone in self.zones), size=size, ground=ground)
