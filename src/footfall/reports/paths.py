"""People's paths over the scene, coloured by activity, with the points where the regime switches."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
import polars as pl

from footfall.measures.observations import WHO
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import by_source
from footfall.scene.extent import drawing_extent
from footfall.scene.zones import Scene, ZoneKind
from footfall.types import ACTIVITIES, Floats, Footage, Image

CANVAS = 1000  # the drawing's longer side
MAX_POINTS = 80  # of one line
MAX_SWITCHES = 40  # of one person
LINE_STEP_S = 0.3
PALETTE_SIZE = 12  # the .own classes of the page's style


def palette_colour(number: int) -> str:
    """Return the CSS class of a colour for something that has none of its own."""
    return f"own{number % PALETTE_SIZE}"


def activity_colours(names: Sequence[str]) -> dict[str, str]:
    """Return the CSS class of each of a result's activities."""
    return {name: name if name in ACTIVITIES else palette_colour(n - len(ACTIVITIES)) for n, name in enumerate(names)}


@dataclass
class Drawing:
    """What goes on a picture of the scene, in the canvas's units."""

    origin: Floats
    scale: float
    width: float
    height: float
    backdrop: str | None  # base64 JPEG
    zones: list[tuple[ZoneKind, bool, str]] = field(default_factory=list)  # kind, whether a line, points
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # CSS class, title, points
    switches: list[tuple[list[float], str]] = field(default_factory=list)
    labels: list[tuple[list[float], str]] = field(default_factory=list)

    def placed(self, points: Floats) -> Floats:
        """Return points of the source in the canvas's units."""
        return ((points - self.origin) * self.scale).round(1)

    def add_line(self, points: Floats, colour: str, title: str) -> None:
        self.lines.append((colour, title, _text(self.placed(points))))

    def add_label(self, point: Floats, text: str) -> None:
        corner = (self.width - 10 * len(text) - 6, self.height - 25)
        place = np.minimum(self.placed(point).clip(0), corner) + np.array([6, 19])
        self.labels.append((place.round(1).tolist(), text))


def draw_scene(footage: Footage, scene: Scene, points: Floats, picture: Image | None) -> Drawing:
    """Return a drawing of the picture and the zones, with room for the (n, 2) points."""
    scene = scene.fitted_to(footage.size)
    origin, extent, on_picture = drawing_extent(scene, points)
    scale = CANVAS / extent.max()
    width, height = (extent * scale).round(1).tolist()
    drawing = Drawing(origin, scale, width, height, _backdrop(picture) if on_picture and picture is not None else None)
    for zone in scene.zones:
        drawing.zones.append((zone.kind, zone.line, _text(drawing.placed(np.array(zone.points)))))
        drawing.add_label(np.min(zone.points, axis=0), zone.name)
    return drawing


def add_people(drawing: Drawing, measures: CameraMeasures, shown: pl.DataFrame) -> None:
    """Draw the paths, activities and changes of regime of the `shown` rows of a camera's people."""
    observations, colours = measures.observations, activity_colours(measures.result.activity_names)
    activities = measures.result.activities.join(shown, WHO, maintain_order="left")
    shift = by_source(measures.timeline.shifts)
    # The commonest go first, so that they do not hide the rare.
    activities = activities.sort(pl.len().over("activity"), descending=True, maintain_order=True)
    activities = activities.select("who", "person_id", "activity", pl.col("start", "end") + shift)
    whole = shown.with_columns(start=observations.first[shown["who"]], end=observations.last[shown["who"]])
    if (lines := pl.concat([whole, activities], how="diagonal")).is_empty():
        return
    spans = lines["start", "end"].rows()
    moments = [np.linspace(start, end, min(int((end - start) / LINE_STEP_S) + 2, MAX_POINTS)) for start, end in spans]
    sizes = [len(own) for own in moments]
    places = observations.places(np.repeat(lines["who"].to_numpy(), sizes), np.concatenate(moments))
    paths = np.split(places, np.cumsum(sizes)[:-1])
    for (person, name), path in zip(lines["person_id", "activity"].rows(), paths, strict=True):
        drawing.add_line(path, colours.get(name, "path"), f"Person {person}: {name}" if name else f"Person {person}")
    changes = observations.segments.join(shown, "who", "semi").with_columns(before=pl.col("regime").shift().over("who"))
    changes = changes.drop_nulls("before").group_by("who", maintain_order=True).head(MAX_SWITCHES)
    places = drawing.placed(observations.places(changes["who"].to_numpy(), changes["from"].to_numpy()))
    rows = changes["person_id", "start", "before", "regime"].rows()
    for place, (person, start, before, regime) in zip(places.tolist(), rows, strict=True):
        drawing.switches.append((place, f"Person {person}: {before} to {regime} at {start:.1f} s"))


def _backdrop(image: Image) -> str:
    """Return a base64 JPEG. It is encoded afresh: smaller, and without the metadata of a user's photograph."""
    if (shrink := CANVAS / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data).decode()


def _text(points: Floats) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points.tolist())
