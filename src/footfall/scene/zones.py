"""`Scene` and `Zone`: what the user has said about the place."""

from dataclasses import dataclass, field, replace
from typing import Literal

from footfall.scene.definitions import Definition

ZoneKind = Literal["entrance", "window", "ignore", "staff", "line", "queue", "plain"]
"""The kinds of zone. A new one goes here: both scene formats then accept it, and `Scene.of_kind` finds its zones."""
Point = tuple[float, float]
STAFF_AFTER_MINUTES = 30.0


@dataclass(frozen=True)
class Zone:
    """A named polygon or line, with (x, y) points in the units of the scene."""

    name: str
    kind: ZoneKind
    points: tuple[Point, ...]
    line: bool = False  # a "line" always is one, and an entrance may be
    inside: Point | None = None  # a point on the side of a line that people go in to

    def scaled(self, by_x: float, by_y: float) -> Zone:
        """Return the zone with its x and y multiplied by these factors."""
        inside = self.inside and (self.inside[0] * by_x, self.inside[1] * by_y)
        return replace(self, points=tuple((x * by_x, y * by_y) for x, y in self.points), inside=inside)


@dataclass(frozen=True)
class Scene:
    """One camera's zones, the user's own activities, and the points that tie the picture to the ground."""

    zones: tuple[Zone, ...] = ()
    size: tuple[int, int] | None = None  # of the picture that the zones were drawn on
    activities: tuple[Definition, ...] = ()
    ground: tuple[tuple[Point, Point], ...] = ()  # pairs of a place in the picture and the same in metres
    staff_after_minutes: float = STAFF_AFTER_MINUTES
    by_motion_alone: bool = False  # with no entrance or window, read a shop front from motion, as the first paper does
    name: str = field(default="the scene", compare=False)  # what a message calls it
    picture: bytes | None = field(default=None, repr=False, compare=False)  # LabelMe's, as an image file

    @property
    def is_shop_front(self) -> bool:
        """Whether people are read as entering, exiting, passing and browsing."""
        return self.by_motion_alone or any(zone.kind in ("entrance", "window") for zone in self.zones)

    def with_settings(self, staff_after_minutes: float | None, preset: str | None) -> Scene:
        """Return the scene under the options of a run that override it."""
        by_motion_alone = self.by_motion_alone or (preset == "paper" and not self.is_shop_front)
        return replace(
            self, staff_after_minutes=staff_after_minutes or self.staff_after_minutes, by_motion_alone=by_motion_alone
        )

    def of_kind(self, kind: ZoneKind) -> list[Zone]:
        return [zone for zone in self.zones if zone.kind == kind]

    def called(self, name: str) -> list[Zone]:
        """Return the zones whose kind is `name`, or else the zone of that name."""
        return [zone for zone in self.zones if zone.kind == name] or [zone for zone in self.zones if zone.name == name]

    def fitted_to(self, size: tuple[int, int] | None) -> Scene:
        """Return the scene scaled to a picture of another width and height, if both sizes are known."""
        if size is None or self.size is None:
            return replace(self, size=size or self.size)
        by_x, by_y = size[0] / self.size[0], size[1] / self.size[1]
        ground = tuple(((x * by_x, y * by_y), metres) for (x, y), metres in self.ground)
        return replace(self, zones=tuple(zone.scaled(by_x, by_y) for zone in self.zones), size=size, ground=ground)
