"""Drawings on the scene: people's paths, heat maps and flows."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
import polars as pl

from footfall.measures.observations import WHO, Observations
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

CELLS = 200  # along the longer side
SAMPLES = 400_000  # sparse tracks are filled in, and dense ones thinned, to about so many points
MAX_FILLED = 12

MAX_ARROWS = 10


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
    scale = CANVAS / float(extent.max())
    width, height = (extent * scale).round(1).tolist()
    drawing = Drawing(origin, scale, width, height, _backdrop(picture) if on_picture and picture is not None else None)
    for zone in scene.zones:
        drawing.zones.append((zone.kind, zone.line, _text(drawing.placed(np.array(zone.points)))))
        drawing.add_label(np.min(zone.points, axis=0), zone.name)
    return drawing


def add_people(drawing: Drawing, measures: CameraMeasures, shown: pl.DataFrame, colours: dict[str, str]) -> None:
    """Draw the paths, activities and changes of regime of the `shown` rows of a camera's people."""
    observations = measures.observations
    activities = measures.result.activities.join(shown, WHO, maintain_order="left")
    shift = by_source(measures.timeline.shifts)
    # A whole walk has the colour of the first thing that the person did, as a stop at a window is only a dot.
    telling = activities.sort(pl.col("activity") == "other", "start").unique("who", keep="first")
    walk_colours = {who: colours[name] for who, name in telling["who", "activity"].rows()}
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
    for (who, person, name), path in zip(lines["who", "person_id", "activity"].rows(), paths, strict=True):
        if name:
            drawing.add_line(path, colours[name], f"Person {person}: {name}")
        else:
            drawing.add_line(path, f"path {walk_colours[who]}", f"Person {person}")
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


def heat_of_paths(observations: Observations, drawing: Drawing, room: float) -> str | None:
    """Return a map of the ground covered, so that a slow walker weighs no more than a fast one."""
    walking = (observations.seconds > 0) & ~observations.stopped
    rows = np.flatnonzero(walking[:-1] & walking[1:] & (np.diff(observations.who) == 0))
    samples = int(SAMPLES * room)
    if len(rows) > samples:  # at random, as a stride could fall in step with people's walks
        rows = np.sort(np.random.default_rng(0).choice(rows, samples))
    begins, steps = observations.points[rows], observations.points[rows + 1] - observations.points[rows]
    parts = int(np.clip(samples // max(len(rows), 1), 1, MAX_FILLED))
    lengths = np.hypot(*steps.T)
    grids = (_grid(drawing, begins + steps * (part + 0.5) / parts, lengths) for part in range(parts))
    return _coloured(np.sum(list(grids), axis=0), 1.8)


def heat_of_stops(observations: Observations, drawing: Drawing) -> str | None:
    """Return a map of the time spent standing."""
    stopped = observations.stopped
    return _coloured(_grid(drawing, observations.points[stopped], observations.seconds[stopped]), 3.0)


def _grid(drawing: Drawing, points: Floats, weights: Floats) -> Floats:
    width, height = (max(round(side * CELLS / CANVAS), 1) for side in (drawing.width, drawing.height))
    x, y = np.floor((points - drawing.origin) * drawing.scale * CELLS / CANVAS).T
    on = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    cells = (y[on] * width + x[on]).astype(np.int64)
    return np.bincount(cells, weights[on], width * height).reshape(height, width).astype(float)


def _coloured(grid: Floats, spread: float) -> str | None:
    """Return the smoothed grid in viridis, which reads the same to the colour-blind and in grey; or None if empty."""
    if not grid.any():
        return None
    smooth = cv2.GaussianBlur(grid, (0, 0), spread)
    level = np.sqrt(np.clip(smooth / np.quantile(smooth[smooth > 1e-3 * smooth.max()], 0.995), 0, 1))
    level = (level * 48).round() / 48  # few colours make a small file
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_VIRIDIS)
    opacity = (225 * np.clip(3.5 * level - 0.15, 0, 1)).astype(np.uint8)
    return base64.b64encode(cv2.imencode(".png", np.dstack([colours, opacity]))[1].data).decode()


class Arrow(NamedTuple):
    """The people who went from one place to another."""

    shaft: str  # an SVG path
    head: str  # an SVG polygon
    width: float
    title: str


class FlowMap(NamedTuple):
    """The arrows of a camera's commonest moves, and the names of their ends."""

    arrows: list[Arrow]
    labels: list[dict[str, object]]  # x, y, anchor and text


def draw_flows(table: pl.DataFrame, drawing: Drawing) -> FlowMap:
    """Draw the commonest of a camera's rows of `flows`."""
    moves, spots, arrows, labels = table.head(MAX_ARROWS).to_dicts(), {}, [], []
    corner = np.maximum((drawing.width - 20, drawing.height - 20), 20)
    for move in moves:
        for end in ("from", "to"):
            spots[move[end]] = complex(*drawing.placed(np.array([move[f"{end}_x"], move[f"{end}_y"]])).clip(20, corner))
        start, stop, most = spots[move["from"]], spots[move["to"]], moves[0]["people"]
        if abs(start - stop) > 1:
            width = round(3 + min(19, 4 * most) * move["people"] / most, 1)
            arrows.append(Arrow(*_arrow(start, stop, width), width, "{from} to {to}: {people:,}".format(**move)))
    for name, spot in spots.items():
        anchor = "start" if spot.real < 130 else "end" if spot.real > drawing.width - 130 else "middle"
        x = np.clip(spot.real + {"start": -30, "middle": 0, "end": 30}[anchor], 6, drawing.width - 6)
        y = np.clip(spot.imag + 8, 26, drawing.height - 10)
        labels.append({"x": round(x), "y": round(y), "anchor": anchor, "text": name})
    return FlowMap(arrows, labels)


def _arrow(start: complex, end: complex, width: float) -> tuple[str, str]:
    """Return a shaft and a head. It bows to one side, which leaves room for the way back."""
    bend = (start + end) / 2 + 0.16j * (end - start)
    leaving, arriving = ((b - a) / abs(b - a) for a, b in ((start, bend), (bend, end)))
    clear, head = min(30, abs(end - start) / 6), min(14 + 1.4 * width, abs(end - start) / 3)
    tail, tip = start + clear * leaving, end - clear * arriving
    neck, barb = tip - head * arriving, 1j * arriving * (6 + width)
    text = [f"{point.real:.0f},{point.imag:.0f}" for point in (tail, bend, neck, neck + barb, tip, neck - barb)]
    return "M{}Q{} {}".format(*text[:3]), " ".join(text[3:])
