"""Learn what is particular to a camera, and fit its scene to each of its recordings."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.decode import DecodedTracks
from footfall.project import Camera
from footfall.scene.sides import choose_line_sides
from footfall.scene.zones import Scene
from footfall.types import Tracks
from footfall.video.stills import photograph

MIN_ON_PICTURE = 0.98  # of a track file's points, for the edges of the scene's picture to mean anything


def with_known_sides(camera: Camera) -> Camera:
    """Return the camera with the insides that its calibration has for lines that have not been moved."""
    known = {line.points: line.inside for line in camera.calibration.lines}
    zones = tuple(replace(zone, inside=zone.inside or known.get(zone.points)) for zone in camera.scene.zones)
    return replace(camera, scene=replace(camera.scene, zones=zones))


def with_line_sides(camera: Camera, recordings: Sequence[CameraTracks]) -> tuple[Camera, list[str]]:
    """Return the camera with an inside to each of its lines, and a note on each side that had to be inferred now."""
    given = camera.scene
    scene, notes = choose_line_sides(
        with_known_sides(camera).scene, [in_units_of(given.size, one) for one in recordings]
    )
    lines = tuple(zone for zone in scene.zones if zone not in given.zones or zone in camera.calibration.lines)
    return replace(camera, scene=scene, calibration=replace(camera.calibration, lines=lines)), notes


def with_calibration(camera: Camera, decoded: Sequence[DecodedTracks]) -> Camera:
    """Return the camera with the view, the size of people and the walking speed of its longest recording."""
    longest = max(decoded, key=lambda one: one.recording.footage.seconds_seen)
    footage, boxes, pace = longest.recording.footage, longest.movement.people.boxes, longest.movement.pace
    view = footage.view or camera.calibration.view
    if not footage.view and (picture := photograph(camera.scene.picture)) is not None:
        view = cv2.imencode(".jpg", picture)[1].tobytes()
    calibration = replace(camera.calibration, view=view, size=longest.scene.size)
    if len(longest.movement.people):
        height = None if boxes is None else round(float(np.median(np.ptp(boxes[:, 1::2], axis=1))), 1)
        calibration = replace(calibration, person_height=height, walking_speed=(round(pace.x, 4), round(pace.y, 4)))
    return replace(camera, calibration=calibration)


def fit_scene(scene: Scene, recording: CameraTracks) -> Scene:
    """Return the scene in a recording's own units. It has no `size` if the tracks do not lie on its picture."""
    people, size = recording.people, recording.footage.size
    if size is None and scene.size is not None and len(people):
        on_picture = (np.abs(people.points / scene.size - 0.5) < 0.55).all(axis=1)
        return scene if on_picture.mean() > MIN_ON_PICTURE else replace(scene, size=None)
    return scene.fitted_to(size)


def in_units_of(size: tuple[int, int] | None, recording: CameraTracks) -> Tracks:
    """Return a recording's people as they would be on a picture of this width and height."""
    people, own = recording.people, recording.footage.size
    if not size or not own or size == own:
        return people
    scale = np.divide(size, own)
    boxes = None if people.boxes is None else people.boxes * np.tile(scale, 2)
    return replace(people, points=people.points * scale, boxes=boxes)
