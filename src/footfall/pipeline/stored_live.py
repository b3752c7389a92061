"""A live run's database as a Result. Its activities are those that were published, under the same ids."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.decode import assemble, person_facts, prepare, tabulate
from footfall.result import ACTIVITY_COLUMNS, Result
from footfall.scene.files import parse_scene
from footfall.scene.zones import Scene
from footfall.storage.database_reader import StoredCamera, read_database
from footfall.storage.database_rows import CAMERAS, DATABASE, TRACK_COLUMNS, Bout
from footfall.types import ACTIVITIES, Activity, Floats, Tracks, offsets_of

_DECIDED = ("id", "source", "activity", "start", "end", "time", "zone", "confidence")


def live_result(folder: Path, only: str | None) -> Result:
    cameras, bin_s = read_database(folder, only)
    setups = [camera.setup for camera in cameras if camera.setup]
    names = tuple(dict.fromkeys([*ACTIVITIES, *(name for setup in setups for name in setup.activities)]))
    action_names = tuple(dict.fromkeys(name for setup in setups for name in setup.actions))
    scenes = [parse_scene(setup.scene, folder / DATABASE) for setup in setups] or [Scene()]
    readings, tables = [_reading(camera) for camera in cameras], []
    for camera, reading in zip(cameras, readings, strict=True):
        scene = parse_scene(camera.setup.scene, folder / DATABASE) if camera.setup else Scene()
        people, person_ids, fitter = prepare(reading.footage, reading.people, scene)
        facts = person_facts(people, person_ids, fitter, _published(camera, people))
        tables.append(tabulate(reading, fitter, facts, _activities(camera, reading.people, facts), names, bin_s))
    notes = list(dict.fromkeys(note for setup in setups for note in setup.notes))
    notes += [
        f"{one.footage.name} has never given a picture, so its counts are empty." for one in cameras if not one.setup
    ]
    if not (shared := len(set(scenes)) == 1):
        notes.append(
            "Each camera is counted with its own zones, which are not drawn here. "
            f"To see them, open one camera's folder, such as {CAMERAS}/{cameras[0].footage.name}."
        )
    return assemble(readings, tables, scenes[0] if shared else Scene(), names, action_names, notes)


def as_tracks(ids: Sequence[str], observations: Sequence[Floats]) -> Tracks:
    """From each person's rows of time, box and feet."""
    rows = np.concatenate([np.empty((0, TRACK_COLUMNS)), *observations])
    time, boxes, feet = (np.array(part, order="C") for part in (rows[:, 0], rows[:, 1:5], rows[:, 5:]))
    return Tracks(ids, offsets_of([len(own) for own in observations]), time, feet, boxes)


def as_actions(track: int, bouts: Sequence[Bout]) -> list[Activity]:
    return [Activity(track, name, start, end, (start + end) / 2, "", sure) for name, start, end, sure in bouts]


def _reading(camera: StoredCamera) -> CameraTracks:
    people = [list(parts) for _, parts in groupby(camera.tracks, key=lambda track: track.person_id)]
    joined = (np.concatenate([part.observations for part in parts]) for parts in people)
    # Where the parts of a long stay meet, both may have been carried on for a moment.
    observations = [rows[np.unique(rows[:, 0], return_index=True)[1]] for rows in joined]
    return CameraTracks(
        camera.footage,
        as_tracks([str(parts[0].person_id) for parts in people], observations),
        actions=[one for n, parts in enumerate(people) for part in parts for one in as_actions(n, part.actions)],
        thumbnails=[parts[0].thumbnail for parts in people],
    )


def _published(camera: StoredCamera, people: Tracks) -> list[Activity]:
    place = {number: track for track, number in enumerate(people.ids)}
    return [
        Activity(place[number], row.activity, row.start, row.end, row.time, row.zone or "", row.confidence)
        for row in camera.activities
        if (number := str(row.person_id)) in place
    ]


def _activities(camera: StoredCamera, people: Tracks, facts: pl.DataFrame) -> pl.DataFrame:
    """A Result's people count from 1 with no holes, so the person_id of the messages goes in `track_ids`."""
    place = {number: person_id for person_id, number in enumerate(people.ids, 1)}
    rows = [
        (*(getattr(row, column) for column in _DECIDED), place[number], number)
        for row in camera.activities
        if (number := str(row.person_id)) in place
    ]
    columns = {name: ACTIVITY_COLUMNS[name] for name in (*_DECIDED, "person_id", "track_ids")}
    table = pl.DataFrame(rows, columns, orient="row").join(facts.drop("track_ids"), "person_id", "left")
    table = table.with_columns(pl.col("group_id").fill_null(pl.col("person_id")), pl.col("staff").fill_null(False))
    return table.sort("time", "person_id", "id")[ACTIVITY_COLUMNS.names()]
