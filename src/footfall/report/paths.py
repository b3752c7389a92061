"""People's paths over the scene, coloured by activity, with the points where the regime switches."""

import base64
from dataclasses import dataclass

import cv2
import numpy as np
import polars as pl

from footfall.scene.zones import Kind, Scene
from footfall.types import Floats, Footage

CANVAS = 1000  # the drawing's longer side
MOST_POINTS = 80  # of one line
MOST_SWITCHES = 40  # of one person
LINE_STEP_S = 0.3


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    backdrop: str | None  # base64 JPEG
    zones: list[tuple[str, Kind, bool, str, list[float]]]  # name, kind, whether a line, points, label's place
    lines: list[tuple[str, str, str]]  # activity, title, points
    switches: list[tuple[list[float], str]]


def draw_paths(
    footage: Footage, scene: Scene, tracks: pl.DataFrame, activities: pl.DataFrame, segments: pl.DataFrame
) -> Drawing:
    scene = scene.fitted_to(footage.size)
    origin, extent = _frame(scene, tracks)
    scale = CANVAS / extent.max()

    def placed(points: Floats) -> Floats:
        return ((points - origin) * scale).round(1)

    paths = {key[0]: rows.select("time", "x", "y").to_numpy().T for key, rows in tracks.group_by("person_id")}

    def between(person: int, start: float, end: float) -> Floats:
        time, x, y = paths[person]
        moments = np.linspace(start, end, min(int((end - start) / LINE_STEP_S) + 2, MOST_POINTS))
        return placed(np.column_stack([np.interp(moments, time, x), np.interp(moments, time, y)]))

    lines = [
        ("path", f"Person {person}", _text(between(person, *paths[person][0, [0, -1]]))) for person in sorted(paths)
    ]
    for person, name, start, end in activities.select("person_id", "activity", "start", "end").rows():
        lines.append((name, f"Person {person}: {name}", _text(between(person, start, end))))
    changes = segments.with_columns(before=pl.col("regime").shift().over("person_id")).drop_nulls("before")
    switches = [
        (between(person, start, start)[0].tolist(), f"Person {person}: {before} to {regime} at {start:.1f} s")
        for person, start, before, regime in changes.group_by("person_id", maintain_order=True)
        .head(MOST_SWITCHES)
        .select("person_id", "start", "before", "regime")
        .rows()
    ]
    zones = [
        (zone.name, zone.kind, zone.line, _text(points), points.min(axis=0).clip(0).tolist())
        for zone in scene.zones
        for points in [placed(np.array(zone.points))]
    ]
    width, height = (extent * scale).round(1).tolist()
    on_picture = scene.size is not None and not origin.any()
    return Drawing(
        width, height, _backdrop(footage.view or scene.picture) if on_picture else None, zones, lines, switches
    )


def _frame(scene: Scene, tracks: pl.DataFrame) -> tuple[Floats, Floats]:
    """The corner and size of what is drawn: the picture if the paths are on it, or else the paths and zones."""
    points = tracks.select("x", "y").to_numpy()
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
