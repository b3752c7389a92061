"""People's paths over the scene, coloured by activity, with the points where the regime switches."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
import polars as pl

from footfall.measures.observations import WHO, Observations
from footfall.scene.extent import frame_round
from footfall.scene.zones import Kind, Scene
from footfall.types import Floats, Footage, Image

CANVAS = 1000  # the drawing's longer side
MAX_POINTS = 80  # of one line
MAX_SWITCHES = 40  # of one person
LINE_STEP_S = 0.3


@dataclass
class Drawing:
    """What goes on a picture of the scene, in the canvas's units."""

    origin: Floats
    scale: float
    width: float
    height: float
    backdrop: str | None  # base64 JPEG
    zones: list[tuple[Kind, bool, str]] = field(default_factory=list)  # kind, whether a line, points
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # ink, title, points
    switches: list[tuple[list[float], str]] = field(default_factory=list)
    labels: list[tuple[list[float], str]] = field(default_factory=list)

    def placed(self, points: Floats) -> Floats:
        return ((points - self.origin) * self.scale).round(1)

    def add_line(self, points: Floats, ink: str, title: str) -> None:
        self.lines.append((ink, title, _text(self.placed(points))))

    def add_label(self, point: Floats, text: str) -> None:
        corner = (self.width - 10 * len(text) - 6, self.height - 25)
        self.labels.append(
            ((np.minimum(self.placed(point).clip(0), corner) + np.array([6, 19])).round(1).tolist(), text)
        )


def draw_scene(footage: Footage, scene: Scene, points: Floats, picture: Image | None) -> Drawing:
    """The picture and the zones, with room for these points."""
    scene = scene.fitted_to(footage.size)
    origin, extent, on_picture = frame_round(scene, points)
    scale = CANVAS / extent.max()
    width, height = (extent * scale).round(1).tolist()
    drawing = Drawing(origin, scale, width, height, _backdrop(picture) if on_picture and picture is not None else None)
    for zone in scene.zones:
        drawing.zones.append((zone.kind, zone.line, _text(drawing.placed(np.array(zone.points)))))
        drawing.add_label(np.min(zone.points, axis=0), zone.name)
    return drawing


def add_people(
    drawing: Drawing,
    observations: Observations,
    shifts: Mapping[str, float],
    shown: pl.DataFrame,
    activities: pl.DataFrame,
    inks: Mapping[str, str],
) -> None:
    # The commonest first, so that they do not hide the rare.
    common_first = activities.sort(pl.len().over("activity"), descending=True, maintain_order=True)
    lines = [
        (who, observations.first[who], observations.last[who], "path", f"Person {person}")
        for who, _, person in shown.rows()
    ]
    lines += [
        (who, start + shifts[source], end + shifts[source], inks[name], f"Person {person}: {name}")
        for who, source, person, name, start, end in common_first["who", *WHO, "activity", "start", "end"].rows()
    ]
    moments = [np.linspace(a, b, min(int((b - a) / LINE_STEP_S) + 2, MAX_POINTS)) for _, a, b, *_ in lines]
    if not lines:
        return
    sizes = [len(own) for own in moments]
    places = observations.places(np.repeat([line[0] for line in lines], sizes), np.concatenate(moments))
    for (*_, ink, title), points in zip(lines, np.split(places, np.cumsum(sizes)[:-1]), strict=True):
        drawing.add_line(points, ink, title)
    changes = observations.segments.join(shown, "who", "semi").with_columns(before=pl.col("regime").shift().over("who"))
    changes = changes.drop_nulls("before").group_by("who", maintain_order=True).head(MAX_SWITCHES)
    places = drawing.placed(observations.places(changes["who"].to_numpy(), changes["from"].to_numpy()))
    rows = changes["person_id", "start", "before", "regime"].rows()
    for place, (person, start, before, regime) in zip(places.tolist(), rows, strict=True):
        drawing.switches.append((place, f"Person {person}: {before} to {regime} at {start:.1f} s"))


def _backdrop(image: Image) -> str:
    """Always encoded afresh: smaller, and without the metadata of a user's photograph."""
    if (shrink := CANVAS / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data).decode()


def _text(points: Floats) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points.tolist())
