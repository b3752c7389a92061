"""Maps of a camera's paths, heat and flows, with axes and a scale: in metres, or else on its picture."""

import math
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
import polars as pl
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from footfall.measures.observations import FRAMING_POINTS, WHO, Observations
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import by_source
from footfall.reports.figures.style import BLUE, GREY, WIDTH, Drawn, add_legend, colours_of, new_figure, plain
from footfall.scene.extent import drawing_extent
from footfall.scene.ground import ground_of, to_metres
from footfall.scene.zones import Zone
from footfall.types import Floats, Image
from footfall.video.stills import empty_scene

MAX_PEOPLE, MAX_ARROWS = 200, 10
LINE_STEP_S, MAX_POINTS = 0.2, 300  # of one path
PICTURE_SIDE = 1280
CELLS, BLUR = 200, 2.0  # along a heat map's longer side, and the deviation of its smoothing in those
SAMPLES, MAX_FILLED = 400_000, 12  # sparse tracks are filled in up to about so many points
HALO = [patheffects.withStroke(linewidth=2.5, foreground="white")]
LABEL: dict[str, Any] = {
    "fontsize": 8,
    "bbox": {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0},
}


@dataclass(frozen=True)
class Plan:
    """The plane that a camera's maps are drawn on."""

    unit: str
    ground: Floats | None  # the homography to metres
    low: Floats  # the least x and y
    high: Floats
    zones: tuple[Zone, ...]  # in the tracks' units
    picture: Image | None  # RGB

    @classmethod
    def of(cls, measures: CameraMeasures) -> Self:
        footage, scene, points = measures.timeline.longest, measures.observations.scene, measures.observations.points
        points, ground = points[:: len(points) // FRAMING_POINTS + 1], ground_of(scene, footage.metres_per_unit)
        if ground is not None and len(places := _finite(to_metres(ground, points))):
            # A few feet near the horizon would stretch the map without end.
            low, high = np.quantile(places, (0.002, 0.998), axis=0)
            reach = (high - low).max()
            corners = _finite(
                to_metres(ground, np.reshape([at for zone in scene.zones for at in zone.points], (-1, 2)))
            )
            places = np.vstack([low, high, corners.clip(low - reach, high + reach)])
            margin = 0.06 * np.ptp(places, axis=0).max() or 1.0
            return cls("m", ground, places.min(axis=0) - margin, places.max(axis=0) + margin, scene.zones, None)
        low, size, on_picture = drawing_extent(scene, points)
        if (picture := empty_scene(measures.result, footage) if on_picture else None) is not None:
            shrink = min(PICTURE_SIDE / max(picture.shape), 1)
            picture = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)[..., ::-1]
        unit = "px" if on_picture or measures.result.tracks["left"].count() else "units"
        return cls(unit, None, low, low + size, scene.zones, picture)

    def placed(self, points: Floats) -> Floats:
        """Return (n, 2) points of the tracks on the plan. Those beyond the horizon are NaN."""
        return points if self.ground is None else to_metres(self.ground, points)

    def draw(self, title: str) -> tuple[Figure, Axes]:
        """Return a figure with the picture, the zones, the axes and a scale bar."""
        (left, top), (right, bottom) = self.low, self.high
        figure, (axes,) = new_figure(
            title, height=1.3 + (WIDTH - 1.2) * min(max((bottom - top) / (right - left), 0.2), 1)
        )
        figure.set_layout_engine("compressed")
        if self.picture is not None:
            axes.imshow(self.picture, extent=(left, right, bottom, top), alpha=0.55)
        for zone in self.zones:
            outline = self.placed(np.array(zone.points if zone.line else (*zone.points, zone.points[0]), float))
            dashes = "-" if zone.line else "--"
            axes.plot(*outline.T, dashes, color="black", linewidth=0.9, path_effects=HALO, zorder=3)
            if len(shown := _finite(outline).clip(self.low, self.high)):
                self.label(axes, shown[np.argmin(shown @ (1, -1 if self.unit == "m" else 1))], zone.name)
        upwards = (top, bottom) if self.unit == "m" else (bottom, top)
        axes.set(xlim=(left, right), ylim=upwards, xlabel=f"x ({self.unit})", ylabel=f"y ({self.unit})", aspect="equal")
        axes.spines[:].set_visible(True)
        power = 10.0 ** math.floor(math.log10((right - left) / 4))
        length = max(step * power for step in (1, 2, 5) if step * power <= (right - left) / 3.99)
        scale = AnchoredSizeBar(
            axes.transData, length, f"{length:g} {self.unit}", "lower right", pad=0.4, borderpad=0.4
        )
        scale.patch.set(alpha=0.8, linewidth=0)
        axes.add_artist(scale)
        return figure, axes

    def label(self, axes: Axes, place: Floats, name: str) -> None:
        """Write a name just above a place, running away from the plan's right edge if it is near that."""
        side = "left" if place[0] < 0.82 * self.high[0] + 0.18 * self.low[0] else "right"
        text = axes.annotate(plain(name), (place[0], place[1]), (0, 4), textcoords="offset points", **LABEL)
        text.set(ha=side, va="bottom", zorder=5, in_layout=False)


def map_figures(measures: CameraMeasures) -> Drawn:
    """Yield a camera's paths, its heat maps of walking and of standing, and its flows."""
    observations = measures.observations
    if not len(observations.people):
        return
    plan = Plan.of(measures)
    yield ("paths",), _paths(plan, measures)
    walked, stopped, unit = _distance_walked(plan, observations), observations.stopped, plan.unit
    stood = _per_area(plan, plan.placed(observations.points[stopped]), observations.seconds[stopped])
    for name, grid, label in (("walked", walked, f"Distance walked ({unit}/"), ("stood", stood, "Time stood (s/")):
        if np.any(grid):
            yield (f"where people {name}",), _heat(plan, f"Where people {name}", grid, f"{label}{unit}²)")
    if len(flows := measures.tables["flows"]):
        yield ("flows",), _flows(plan, flows.head(MAX_ARROWS))


def _finite(points: Floats) -> Floats:
    return points[np.isfinite(points).all(axis=1)]


def _paths(plan: Plan, measures: CameraMeasures) -> Figure:
    observations = measures.observations
    shown = observations.people.gather_every(math.ceil(len(observations.people) / MAX_PEOPLE))
    some = f"{len(shown)} of " if len(shown) < len(observations.people) else ""
    figure, axes = plan.draw(f"Paths of {some}{len(observations.people):,} people" if len(shown) > 1 else "Path")

    def draw(spans: pl.DataFrame, **style: Any) -> None:
        sizes = ((spans["end"] - spans["start"]) / LINE_STEP_S + 2).clip(None, MAX_POINTS).cast(int).to_numpy()
        times = np.concatenate(list(map(np.linspace, spans["start"], spans["end"], sizes, strict=True)))
        places = plan.placed(observations.places(np.repeat(spans["who"].to_numpy(), sizes), times))
        axes.add_collection(LineCollection(np.split(places, sizes.cumsum()[:-1]), **style), autolim=False)

    who = shown["who"].to_numpy()
    draw(shown.with_columns(start=observations.first[who], end=observations.last[who]), color=GREY, linewidth=0.4)
    rows = measures.result.activities.join(shown, WHO)
    rows = rows.with_columns(pl.col("start", "end") + by_source(measures.timeline.shifts))
    colours, width = colours_of(measures.result.activity_names), 1.4 if len(shown) <= 30 else 0.7
    if set(rows["activity"]) == {"other"}:
        draw(rows, color=BLUE, linewidth=width, alpha=0.7)
        return figure
    # The commonest go first, so that they do not hide the rare.
    for name in sorted(set(rows["activity"]), key=lambda name: (-len(rows.filter(activity=name)), name)):
        draw(rows.filter(activity=name), color=colours[name], linewidth=width, label=plain(name))
    add_legend(figure)
    return figure


def _per_area(plan: Plan, points: Floats, amounts: Floats) -> Floats:
    """Return the amounts at (n, 2) points as a smooth amount per unit of area, in rows of cells over the plan."""
    size = plan.high - plan.low
    cells, known = np.maximum(CELLS * size / size.max(), 1).round().astype(int), np.isfinite(points).all(axis=1)
    grid, _ = np.histogramdd(points[known], cells, list(zip(plan.low, plan.high, strict=True)), weights=amounts[known])
    return cv2.GaussianBlur(np.ascontiguousarray(grid.T, float), (0, 0), BLUR) / np.prod(size / cells)


def _distance_walked(plan: Plan, observations: Observations) -> Floats:
    points, walking = plan.placed(observations.points), (observations.seconds > 0) & ~observations.stopped
    rows = np.flatnonzero(walking[:-1] & walking[1:] & (np.diff(observations.who) == 0))
    steps, parts = points[rows + 1] - points[rows], int(np.clip(SAMPLES // max(len(rows), 1), 1, MAX_FILLED))
    shares = (np.arange(parts) + 0.5) / parts
    # From each step's speed over a second, as the steps themselves are partly jitter.
    who, time = observations.who[rows], observations.time[rows]
    before, after = np.maximum(time - 0.5, observations.first[who]), np.minimum(time + 0.5, observations.last[who])
    moved = plan.placed(observations.places(who, after)) - plan.placed(observations.places(who, before))
    lengths = np.nan_to_num(np.hypot(*moved.T) / (after - before)) * (observations.time[rows + 1] - time)
    return np.sum([_per_area(plan, points[rows] + share * steps, lengths / parts) for share in shares], axis=0)


def _heat(plan: Plan, title: str, grid: Floats, label: str) -> Figure:
    figure, axes = plan.draw(title)
    (left, top), (right, bottom), limits = plan.low, plan.high, axes.get_ylim()
    shown, extent = np.ma.masked_less(grid, 0.002 * grid.max()), (left, right, bottom, top)
    image = axes.imshow(shown, extent=extent, norm=PowerNorm(0.5, 0, float(grid.max())), alpha=0.85, zorder=2)
    axes.set_ylim(limits)
    figure.colorbar(image, label=label)
    return figure


def _flows(plan: Plan, moves: pl.DataFrame) -> Figure:
    figure, axes = plan.draw("The commonest moves, in people")
    starts, ends = (
        plan.placed(moves[f"{end}_x", f"{end}_y"].to_numpy()).clip(plan.low, plan.high) for end in ("from", "to")
    )
    sides, bend = dict[str, Floats](), 0.12
    for (source, target, people), start, end in zip(moves["from", "to", "people"].rows(), starts, ends, strict=True):
        if not np.abs(end - start).max() > 0:
            continue
        sides |= {source: start, target: end}
        width = 0.8 + 3.2 * people / moves["people"][0]
        style = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "mutation_scale": 8 + 2 * width}
        axes.add_patch(
            FancyArrowPatch(start, end, color=BLUE, linewidth=width, shrinkA=5, shrinkB=5, zorder=4, **style)
        )
        (dx, dy), turn = end - start, -1 if axes.yaxis_inverted() else 1
        middle = (start + end) / 2 + turn * bend / 2 * np.array([dy, -dx])
        axes.text(middle[0], middle[1], f"{people:,}", ha="center", va="center", zorder=6, **LABEL)
    for name, place in sides.items():
        axes.plot(*place, "o", color="black", markersize=3)
        # "Top" and the rest are sides of the picture, which a plan in metres may show any way up.
        if plan.unit != "m" and all(name != zone.name for zone in plan.zones):
            plan.label(axes, place, name)
    return figure
