"""The choice of which side of a line is its inside, where the scene does not say."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from footfall.errors import FootfallError
from footfall.scene.geometry import depths, side_of
from footfall.scene.zones import Scene, Zone
from footfall.types import Floats, Tracks

CLEAR_MAJORITY = 0.2  # of the evidence, beyond a draw


def choose_line_sides(scene: Scene, tracks: Sequence[Tracks]) -> tuple[Scene, list[str]]:
    """Return the scene with `inside` set on every line, and a note on each choice. `tracks` are in its units."""
    zones, notes = list(scene.zones), []
    for number, zone in enumerate(zones):
        if zone.line and zone.inside is None:
            side, reason = _inside(zone, scene, tracks) if zone.kind == "entrance" else (1, 'it has no "inside"')
            (x0, y0), (x1, y1) = zone.points[0], zone.points[-1]
            dx, dy = side * (y0 - y1) / 4, side * (x1 - x0) / 4
            zones[number] = replace(zone, inside=((x0 + x1) / 2 + dx, (y0 + y1) / 2 + dy))
            across, down = "right of" if dx > 0 else "left of", "below" if dy > 0 else "above"
            where = across if abs(dx) > abs(dy) else down
            subject = "The shop" if zone.kind == "entrance" else "In"
            notes.append(f'{subject} is taken to lie {where} the line "{zone.name}", as {reason}.')
    return replace(scene, zones=tuple(zones)), notes


def _inside(line: Zone, scene: Scene, tracks: Sequence[Tracks]) -> tuple[int, str]:
    """Return 1 if the shop is on the line's right as it was drawn, or else -1; and the reason."""
    windows = np.array([point for zone in scene.of_kind("window") for point in zone.points]).reshape(-1, 2)
    walked = np.concatenate([side_of(line, one.points) for one in tracks])
    picture = np.mgrid[0.05:1:0.1, 0.05:1:0.1].reshape(2, -1).T * scene.size if scene.size else np.empty((0, 2))
    for distances, reason in (
        (side_of(line, windows), "the window zone is on the other side"),
        (_spread_along(line, tracks), "people walk along the other side"),
        (side_of(line, picture), "most of the picture is on the other side"),
        (walked, "people come from further away on the other side"),
    ):
        if abs(distances.sum()) > CLEAR_MAJORITY * np.abs(distances).sum():
            return (-1 if distances.sum() > 0 else 1), reason
    if any((depths([line], one.points, one.offsets, None)[0] > 0).any() for one in tracks):
        cause = f'nothing shows which side of the line "{line.name}" is the shop'
        raise FootfallError(scene.name, cause, "Draw the entrance as a polygon over the inside, or add a window zone")
    return 1, "nobody crosses it and the side makes no difference"


def _spread_along(line: Zone, tracks: Sequence[Tracks]) -> Floats:
    """Return how far each track runs past the line's ends, in line lengths: positive on its right, negative left."""
    start, end = np.array(line.points[0]), np.array(line.points[-1])
    spreads = [np.empty(0)]
    for one in (one for one in tracks if len(one)):
        along = (one.points - start) @ (end - start) / max((end - start) @ (end - start), 1e-12)
        beyond = np.maximum(np.abs(along - 0.5) - 0.5, 0)
        right = side_of(line, one.points) > 0
        spreads += [
            sign * np.maximum.reduceat(beyond * side, one.offsets[:-1]) for sign, side in ((1, right), (-1, ~right))
        ]
    return np.concatenate(spreads)
