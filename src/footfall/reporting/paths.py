"""People's paths over the scene, coloured by activity, with the points where the regime switches."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
import polars as pl

from footfall.scene.zones import Kind, Scene
from footfall.types import Floats, Footage

CANVAS = 1000  # the drawing's longer side
MOST_POINTS = 80  # of one line
MOST_SWITCHES = 40  # of one person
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


def draw_scene(footage: Footage, scene: Scene, points: Floats) -> Drawing:
    """The picture and the zones, with room for these points."""
    scene = scene.fitted_to(footage.size)
    origin, extent = _frame(scene, points)
    scale = CANVAS / extent.max()
    backdrop = _backdrop(footage.view or scene.picture) if scene.size and not origin.any() else None
    width, height = (extent * scale).round(1).tolist()
    drawing = Drawing(origin, scale, width, height, backdrop)
    for zone in scene.zones:
        drawing.zones.append((zone.kind, zone.line, _text(drawing.placed(np.array(zone.points)))))
        drawing.add_label(np.min(zone.points, axis=0), zone.name)
    return drawing


def add_people(
    drawing: Drawing, tracks: pl.DataFrame, activities: pl.DataFrame, segments: pl.DataFrame, inks: Mapping[str, str]
) -> None:
    paths = {key[0]: rows.select("time", "x", "y").to_numpy().T for key, rows in tracks.group_by("person_id")}

    def between(person: int, start: float, end: float) -> Floats:
        time, x, y = paths[person]
        moments = np.linspace(start, end, min(int((end - start) / LINE_STEP_S) + 2, MOST_POINTS))
        return np.column_stack([np.interp(moments, time, x), np.interp(moments, time, y)])

    for person in sorted(paths):
        drawing.add_line(between(person, *paths[person][0, [0, -1]]), "path", f"Person {person}")
    # The commonest first, so that they do not hide the rare.
    common_first = activities.sort(pl.len().over("activity"), descending=True, maintain_order=True)
    for person, name, start, end in common_first.select("person_id", "activity", "start", "end").rows():
        drawing.add_line(between(person, start, end), inks[name], f"Person {person}: {name}")
    changes = segments.with_columns(before=pl.col("regime").shift().over("person_id")).drop_nulls("before")
    changes = changes.group_by("person_id", maintain_order=True).head(MOST_SWITCHES)
    for person, start, before, regime in changes.select("person_id", "start", "before", "regime").rows():
        place = drawing.placed(between(person, start, start)[0]).tolist()
        drawing.switches.append((place, f"Person {person}: {before} to {regime} at {start:.1f} s"))


def _frame(scene: Scene, points: Floats) -> tuple[Floats, Floats]:
    """The corner and size of what is drawn: the picture if the paths are on it, or else the paths and zones."""
    if scene.size and (not len(points) or (np.abs(points / scene.size - 0.5) < 0.6).all(axis=1).mean() > 0.9):
        return np.zeros(2), np.array(scene.size, float)
    points = np.vstack([points, *(zone.points for zone in scene.zones)])
    if not len(points):
        return np.zeros(2), np.array([16.0, 4.0])
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    margin = 0.06 * extent.max() or 1.0
    return low - margin, extent + 2 * margin


def _backdrop(picture: bytes | None) -> str | None:
    """Always encoded afresh: smaller, and without the metadata of a user's photograph."""
    try:
        image = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR) if picture else None
    except cv2.error:
        return None
    if image is None:
        return None
    if (shrink := CANVAS / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data).decode()


def _text(points: Floats) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points.tolist())
