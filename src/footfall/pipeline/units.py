"""Bring another tracker's tracks and the zones to one scale, or say why that cannot be done."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.scene.geometry import depths
from footfall.scene.ground import fit_ground, to_metres
from footfall.scene.zones import Scene
from footfall.steps import step_lengths
from footfall.types import Bools, Floats, Ints, Tracks

WALK_STEPS = 10  # a track that gets this many usual steps from its start is a walk, and not jitter
MIN_WALKS = 10  # to show where people can go
TINY = 0.1  # of the other's extent
MARGIN, MAX_OFF = 0.1, 0.15  # of the picture, and of the rows that may lie beyond it
SHRUNK, SHRUNK_OF_ZONES = 0.7, 0.85  # of the picture's sides, or with no picture, of the zones' reach
MAX_SMALLER = 0.85  # of its sides, where both have shrunk alike
EDGE, MIN_CUT_OFF = 0.04, 0.25  # of the tracks' extent, and of the walks that end there


class Mismatch(NamedTuple):
    cause: str
    certain: bool  # or else walls might explain it


def find_mismatch(scene: Scene, tracks: Tracks) -> Mismatch | None:
    """Return the evidence, if any, that tracks of an unknown picture are at another scale than a scene's zones."""
    if not len(tracks):
        return None
    corners = np.vstack([zone.points for zone in scene.zones])
    zones, paths = (np.array([points.min(axis=0), points.max(axis=0)]) for points in (corners, tracks.points))
    ends = _ends_of_walks(tracks)
    many = ends.shape[1] >= MIN_WALKS
    drawn = f"on a picture of {scene.size[0]}x{scene.size[1]}" if scene.size else f"over {_range(zones)}"
    cause = f"its tracks cover {_range(paths)}, but the zones were drawn {drawn}"

    in_pixels = tracks.boxes is not None and np.median(tracks.boxes[:, 2:] - tracks.boxes[:, :2]) > 3
    in_corner = ends.size and not in_pixels and np.abs(paths).max() < TINY * np.abs(zones).max()
    on_a_spot = many and np.ptp(paths, axis=0).max() < TINY * np.ptp(zones, axis=0).max()
    zones_in_corner = np.abs(zones).max() < TINY / 2 * np.abs(paths).max() and not _visited(scene, tracks)
    if in_corner or on_a_spot or zones_in_corner or _off_the_picture(scene, zones, tracks):
        return Mismatch(cause, True)
    limit = SHRUNK * np.array(scene.size) if scene.size else zones[1] * (SHRUNK_OF_ZONES, 1)
    in_proportion = _fills_a_smaller_picture(scene, paths)
    if not many or ((paths[1] > limit).any() and not in_proportion):
        return None
    at_edge, at_door = _where_walks_end(scene, tracks, ends, paths)
    if at_edge.any(axis=0).mean() < MIN_CUT_OFF:
        return None
    # A door explains why walks end at it, but not a zone that lies where nobody ever goes.
    explained = (at_edge & ~at_door).any(axis=0).mean() < MIN_CUT_OFF
    marks = [np.mean(zone.points, axis=0) for zone in scene.of_kind("window")] if explained else corners
    return Mismatch(
        cause, (in_proportion and not explained) or bool((np.reshape(marks, (-1, 2)) > (1 + EDGE) * paths[1]).any())
    )


def _range(box: Floats) -> str:
    (left, top), (right, bottom) = (
        [f"{side:.0f}" if abs(side) >= 100 else f"{side:.3g}" for side in corner] for corner in box.tolist()
    )
    return f"x {left} to {right} and y {top} to {bottom}"


def _visited(scene: Scene, tracks: Tracks) -> bool:
    return bool((depths(scene.zones, tracks.points, tracks.offsets, None)[0] > 0).any())


def _off_the_picture(scene: Scene, zones: Floats, tracks: Tracks) -> bool:
    """Return whether many rows lie off the scene's picture."""
    # Zones that are themselves off the picture are in some other unit, which may be that of the tracks.
    if not scene.size or (zones[1] > 1.5 * np.array(scene.size)).any():
        return False
    boxes = np.tile(tracks.points, 2) if tracks.boxes is None else tracks.boxes
    off = (boxes[:, :2] / scene.size > 1 + MARGIN) | (boxes[:, 2:] / scene.size < -MARGIN)
    return bool(off.any(axis=1).mean() > MAX_OFF)


def _fills_a_smaller_picture(scene: Scene, paths: Floats) -> bool:
    """Return whether the paths reach from the picture's left edge to the same share of its width and of its height."""
    if not scene.size:
        return False
    (left, _), reach = paths / scene.size
    return bool(abs(left) < EDGE and np.ptp(reach) < EDGE / 2 and reach.max() < MAX_SMALLER)


def _ends_of_walks(tracks: Tracks) -> Ints:
    """Return the first and the last row of each track that goes somewhere, as (2, walks)."""
    steps, ends = step_lengths(tracks), np.array([tracks.offsets[:-1], tracks.offsets[1:] - 1])
    usual = np.median(steps[steps > 0]) if steps.any() else np.inf
    return ends[:, np.hypot(*(tracks.points[ends[1]] - tracks.points[ends[0]]).T) > WALK_STEPS * usual]


def _where_walks_end(scene: Scene, tracks: Tracks, ends: Ints, paths: Floats) -> tuple[Bools, Bools]:
    """Return whether each end of a walk leaves by the right or the bottom edge, and whether it is at an entrance."""
    extent, points = np.ptp(paths, axis=0), tracks.points[ends]
    outward = points - tracks.points[ends + (ends[::-1] - ends) // 5]  # over that fifth of the walk
    crossing = (points > paths[1] - EDGE * extent) & (outward > np.abs(outward[..., ::-1]))
    depth, _ = depths(scene.of_kind("entrance"), points.reshape(-1, 2), np.arange(ends.size + 1), None)
    return crossing.any(axis=2), depth.reshape(2, -1) > -EDGE * extent.max()


def at_scale_of(scene: Scene, recording: CameraTracks, size: tuple[int, int] | None) -> CameraTracks:
    """Return the recording with the `size` given for its picture, or else check its units against the zones."""
    footage = recording.footage
    if footage.size or size:
        return replace(recording, footage=replace(footage, size=footage.size or size))
    if not scene.zones or (mismatch := find_mismatch(scene, recording.people)) is None:
        return recording
    if scene.ground and footage.metres_per_unit:
        return _on_the_picture(scene, recording, footage.metres_per_unit)
    fix = "If they are pixels or shares of a picture, give its size, as in --size 960x540"
    if not scene.size:
        fix += ', and give the scene its "size"'
    if not mismatch.certain:
        return replace(recording, notes=[*recording.notes, f"{footage.name}: {mismatch.cause}. {fix}."])
    metres = (
        "name their columns x_m and y_m" if scene.ground else 'draw the zones in metres, or give the scene a "ground"'
    )
    raise FootfallError(footage.name, mismatch.cause, f"{fix}. If they are metres, {metres}")


def _on_the_picture(scene: Scene, recording: CameraTracks, metres_per_unit: float) -> CameraTracks:
    to_picture = np.linalg.inv(fit_ground(scene.ground, scene.name))
    points = to_metres(to_picture, recording.people.points * metres_per_unit)
    people = replace(recording.people, points=points, boxes=None)
    if not np.isfinite(points).all() or ((mismatch := find_mismatch(scene, people)) and mismatch.certain):
        cause = f'its metres do not lie on the floor that the "ground" of {scene.name} describes'
        raise FootfallError(recording.footage.name, cause, 'Measure "ground" from the same origin, along the same axes')
    return replace(recording, footage=replace(recording.footage, size=scene.size, metres_per_unit=None), people=people)
