"""Bring another tracker's tracks and the zones to one scale, or say why that cannot be done."""

from dataclasses import replace

import numpy as np

from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.scale_check import find_mismatch
from footfall.scene.ground import fit_ground, to_metres
from footfall.scene.zones import Scene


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
