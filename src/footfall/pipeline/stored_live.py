"""A live run's database as a Result. Its activities are those that were published, under the same ids."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from footfall.errors import FootfallError
from footfall.measures.tables import with_measures
from footfall.pipeline.camera_tracks import CameraTracks, people_in_rows, whole_span
from footfall.pipeline.run import Pipeline
from footfall.project import Camera, Project
from footfall.result import Result
from footfall.scene.files import parse_scene
from footfall.storage.database_reader import StoredCamera, read_database
from footfall.storage.database_rows import DATABASE
from footfall.tracking.tracklets import TIME
from footfall.types import Activity


def live_result(folder: Path, only: str | None) -> Result:
    """Return the result so far of all the cameras of a live run, or of the `only` one."""
    stored, sites, bin_s = read_database(folder, only)
    cameras = []
    for one in stored:
        camera = Camera(one.footage.name, [one.footage.name], site=one.footage.site)
        cameras.append(replace(camera, scene=parse_scene(one.setup.scene, folder / DATABASE)) if one.setup else camera)
    setups = [one.setup for one in stored if one.setup]
    actions = tuple(dict.fromkeys(name for setup in setups for name in setup.actions))
    pipeline = Pipeline((), actions, bin_s, tuple(name for setup in setups for name in setup.activities))
    counted = pipeline.count(Project(cameras, sites), [_camera_tracks(one) for one in stored])
    try:
        return with_measures(counted)
    except FootfallError as error:
        if not any(site.sales for site in sites):
            raise
        # A sales file that has moved, or has none of these days yet, must not keep the counts from opening.
        project = replace(counted.project, sites=[replace(site, sales=None) for site in sites])
        return with_measures(replace(counted, project=project, notes=(*counted.notes, f"No sales are used. {error}")))


def _camera_tracks(camera: StoredCamera) -> CameraTracks:
    """A Result's people count from 1 with no holes, so the person_id of the messages goes in `track_ids`."""
    people = [list(parts) for _, parts in groupby(camera.tracks, key=lambda track: track.person_id)]
    place = {parts[0].person_id: track for track, parts in enumerate(people)}
    joined = (np.concatenate([part.observations for part in parts]) for parts in people)
    # Where the parts of a long stay meet, both may have been carried on for a moment.
    observations = [rows[np.unique(rows[:, TIME], return_index=True)[1]] for rows in joined]
    published = [
        Activity(track, row.activity, row.start, row.end, row.time, row.zone or "", row.confidence, row.origin, row.id)
        for row in camera.activities
        if (track := place.get(row.person_id)) is not None
    ]
    name = camera.footage.name
    return CameraTracks(
        replace(camera.footage, camera=name),
        people_in_rows(list(map(str, place)), observations),
        camera.setup.notes if camera.setup else [f"{name} has never given a picture, so its counts are empty."],
        [whole_span(place[part.person_id], *bout) for part in camera.tracks for bout in part.actions],
        [parts[0].thumbnail for parts in people],
        published=published,
    )
