"""From the people of each source to a Result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from footfall.activity.decoder import find_activities
from footfall.activity.defined import find_defined_activities
from footfall.activity.fitter import PatternFitter
from footfall.activity.missed_crossings import with_missed_crossings
from footfall.activity.regimes import untrained_regimes
from footfall.activity.segmentation import segment_samples
from footfall.measures.clocks import with_clock
from footfall.measures.counts import count_in_bins
from footfall.measures.groups import find_companions, find_groups
from footfall.measures.staff import find_staff
from footfall.pace import learn_pace
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import TrackModel, with_learnt
from footfall.pipeline.tables import actions_table, activities_table, segments_table, thumbnails_table, tracks_table
from footfall.result import Result
from footfall.samples import resample
from footfall.scene.definitions import check_name, check_references
from footfall.scene.geometry import depths
from footfall.scene.ground import fit_ground
from footfall.scene.sides import choose_line_sides
from footfall.scene.zones import Scene
from footfall.types import ACTIVITIES, Activity, Footage, Ints, Tracks

ADVICE = {
    "unexplained motion": "much moved that was not recognised as people. If it was not traffic, a door or a screen, "
    "check the annotated video.",
    "low frame rate": "the frames are too far apart to follow people. Record at 5 frames/s or more.",
    "crowd": "people filled much of the picture. Analyse the video again with this version.",  # in older results
    "moving camera": "the camera was moving. Fix it firmly, and turn off any pan, zoom or tracking.",
    "darkness": "the picture was too dark. Add light, or turn on the camera's night mode.",
}


def activity_names(scene: Scene, models: Sequence[TrackModel], actions: Sequence[str]) -> tuple[str, ...]:
    """Everything that can be found, once the scene's definitions are seen to refer only to what there is."""
    learnt = [label for model in models for label in model.labels]
    for label in learnt:
        check_name(label, "the model", "its label")
    check_references(scene.activities, learnt, actions, scene.name)
    return tuple(dict.fromkeys([*ACTIVITIES, *learnt, *(definition.name for definition in scene.activities)]))


def interpret(
    readings: Sequence[CameraTracks],
    scene: Scene,
    models: Sequence[TrackModel],
    action_names: tuple[str, ...],
    bin_s: float,
) -> Result:
    names = activity_names(scene, models, action_names)
    scene, line_notes = with_sides(scene, readings)
    tables = []
    for reading in readings:
        people, person_ids, fitter = prepare(reading.footage, reading.people, scene)
        found = find_all(people, person_ids, fitter, models, reading.actions)
        facts = person_facts(people, person_ids, fitter, found)
        activities = activities_table(reading.footage.name, found, facts)
        tables.append(tabulate(reading, fitter, facts, activities, names, bin_s))
    return assemble(readings, tables, scene, names, action_names, [*line_notes, *scene_notes(scene, bool(models))])


def with_sides(scene: Scene, readings: Sequence[CameraTracks]) -> tuple[Scene, list[str]]:
    """The scene with an inside to each of its lines, and a note on each choice."""
    return choose_line_sides(scene, [_in_scene_units(reading, scene) for reading in readings])


def prepare(footage: Footage, people: Tracks, scene: Scene) -> tuple[Tracks, Ints, PatternFitter]:
    """What lies outside the ignored zones, the person_id of each of its tracks, and its motion."""
    scene = _fitted(scene, footage, people)
    person_ids: Ints = np.arange(1, len(people) + 1)
    if ignored := scene.of_kind("ignore"):
        keep = depths(ignored, people.points, people.offsets, scene.size)[0] < 0
        people, person_ids = people.where(keep), np.unique(people.owner[keep]) + 1
    samples = resample(people)
    return people, person_ids, PatternFitter(samples, learn_pace(samples), scene)


def find_all(
    people: Tracks, person_ids: Ints, fitter: PatternFitter, models: Sequence[TrackModel], actions: Sequence[Activity]
) -> list[Activity]:
    """The built-in, learnt and defined activities of what `prepare` gave. `actions` are of the people that it took."""
    found = with_learnt(
        with_missed_crossings(find_activities(fitter), people, fitter.scene), models, people, fitter.scene
    )
    place = {person - 1: track for track, person in enumerate(person_ids.tolist())}
    actions = [replace(action, track=place[action.track]) for action in actions if action.track in place]
    return found + find_defined_activities(fitter, found, actions)


def person_facts(
    people: Tracks, person_ids: Ints, fitter: PatternFitter, found: Sequence[Activity], companions: Ints | None = None
) -> pl.DataFrame:
    """The columns of `activities` that go with a person, for each track that `prepare` gave.

    `companions` may be kept from one call to the next, as only the ignored zones change them.
    """
    staff = find_staff(fitter.samples, fitter.scene, len(people), found)
    if companions is None:
        companions = find_companions(fitter.samples, fitter.pace, len(people))
    groups = person_ids[find_groups(companions, staff)]
    facts = pl.DataFrame({"person_id": person_ids, "group_id": groups, "staff": staff})
    return facts.with_columns(track_ids=pl.Series(people.ids, dtype=pl.String))


def tabulate(
    reading: CameraTracks,
    fitter: PatternFitter,
    facts: pl.DataFrame,
    activities: pl.DataFrame,
    names: Sequence[str],
    bin_s: float,
) -> tuple[pl.DataFrame, ...]:
    """One source's share of each table, for `assemble`."""
    footage, source, samples, scene = reading.footage, reading.footage.name, fitter.samples, fitter.scene
    ground = fit_ground(scene.ground, scene.name) if scene.ground else None
    if ground is None and footage.metres_per_unit:
        ground = np.diag([footage.metres_per_unit, footage.metres_per_unit, 1.0])
    regimes = untrained_regimes()
    segments = segments_table(
        source, segment_samples(samples, fitter.pace, regimes), regimes, facts["person_id"], samples, ground
    )
    return (
        with_clock(activities, footage, "start", "end", "time"),
        with_clock(segments, footage, "start", "end"),
        count_in_bins(activities, names, footage, bin_s),
        tracks_table(footage, reading.people, ground),
        with_clock(actions_table(source, reading.actions), footage, "start", "end"),
        thumbnails_table(source, reading.thumbnails),
    )


def assemble(
    readings: Sequence[CameraTracks],
    tables: Sequence[tuple[pl.DataFrame, ...]],
    scene: Scene,
    names: tuple[str, ...],
    action_names: tuple[str, ...],
    notes: Sequence[str],
) -> Result:
    activities, segments, counts, tracks, actions, thumbnails = (
        pl.concat(parts) for parts in zip(*tables, strict=True)
    )
    notes = (*(note for one in readings for note in (*one.notes, *_footage_notes(one.footage))), *notes)
    footage = tuple(reading.footage for reading in readings)
    return Result(activities, segments, counts, tracks, actions, footage, scene, names, action_names, notes, thumbnails)


def _fitted(scene: Scene, footage: Footage, people: Tracks) -> Scene:
    """For tracks, the scene's picture only says where the edges are, and only if the tracks lie on it."""
    if footage.size is None and scene.size is not None and len(people):
        on_picture = (np.abs(people.points / scene.size - 0.5) < 0.55).all(axis=1)
        return scene if on_picture.mean() > 0.98 else replace(scene, size=None)
    return scene.fitted_to(footage.size)


def _in_scene_units(reading: CameraTracks, scene: Scene) -> Tracks:
    if reading.footage.size is None or scene.size is None:
        return reading.people
    return replace(reading.people, points=reading.people.points * np.divide(scene.size, reading.footage.size))


def _footage_notes(footage: Footage) -> list[str]:
    lost = footage.seconds_missing
    notes = []
    if lost:
        fault = "could not be read" if footage.parts or footage.view else "were not tracked"
        notes.append(f"{footage.name}: {lost:.1f} s {fault}, and count as missing.")
    for cause, advice in ADVICE.items():
        if seconds := sum(doubt.end - doubt.start for doubt in footage.unreliable if doubt.cause == cause):
            notes.append(f"{footage.name}: the counts for {seconds:.0f} s are unreliable, because {advice}")
    return notes


def scene_notes(scene: Scene, taught: bool) -> list[str]:
    if taught or scene.of_kind("entrance"):
        return []
    if scene.of_kind("window"):
        return ['No zone is labelled "entrance", so nobody is counted as entering or exiting.']
    return [
        'No zone is labelled "entrance" or "window", so activities come from motion alone, '
        "with the shop at the top of the picture."
    ]
