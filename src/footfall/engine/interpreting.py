"""From the people of each source to a Result."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from footfall.activity.decoder import find_activities
from footfall.counts.bins import count_in_bins
from footfall.engine.sources import Reading
from footfall.formats.table import BOX, tracks_as_table
from footfall.motion.pace import Pace, learn_pace
from footfall.motion.samples import Samples, resample
from footfall.regimes.model import untrained_regimes
from footfall.regimes.segmentation import segment_samples
from footfall.result import ACTIVITY_COLUMNS, SEGMENT_COLUMNS, Result
from footfall.scene.geometry import depths
from footfall.scene.sides import settle_lines
from footfall.scene.zones import Scene
from footfall.types import Footage, Ints, Tracks


def interpret(readings: Sequence[Reading], scene: Scene, bin_s: float) -> Result:
    scene, line_notes = settle_lines(scene, [_in_scene_units(reading, scene) for reading in readings])
    tables = [_tables(reading.footage, reading.people, scene, bin_s) for reading in readings]
    activities, segments, counts, tracks = (pl.concat(parts) for parts in zip(*tables, strict=True))
    notes = [*(note for reading in readings for note in reading.notes), *line_notes, *_scene_notes(scene)]
    footage = tuple(reading.footage for reading in readings)
    return Result(activities, segments, counts, tracks, footage, scene, tuple(notes))


def segments_table(samples: Samples, pace: Pace, source: str, person_ids: Ints) -> pl.DataFrame:
    regimes = untrained_regimes()
    found = segment_samples(samples, pace, regimes)
    columns = {"person_id": person_ids[found.track], "regime": pl.Series(regimes.names).gather(found.regime)}
    table = pl.DataFrame(columns | {"start": found.start.round(3), "end": found.end.round(3), "speed": found.speed})
    return table.with_columns(pl.col("speed").round_sig_figs(4), source=pl.lit(source)).select(SEGMENT_COLUMNS.names())


def _tables(footage: Footage, people: Tracks, scene: Scene, bin_s: float) -> tuple[pl.DataFrame, ...]:
    scene = _fitted(scene, footage, people)
    counted = people
    person_ids: Ints = np.arange(1, len(people) + 1)
    if ignored := scene.of_kind("ignore"):
        keep = depths(ignored, people.points, people.offsets, scene.size)[0] < 0
        counted, person_ids = people.where(keep), np.unique(people.owner[keep]) + 1
    samples = resample(counted)
    pace = learn_pace(samples)
    rows = []
    for found in find_activities(samples, pace, untrained_regimes(), scene):
        track_ids, times = counted.ids[found.track], (round(time, 3) for time in (found.start, found.end, found.time))
        identity = hashlib.sha256(f"{footage.name}\n{track_ids}\n{found.name}\n{found.time:.1f}".encode()).hexdigest()
        # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
        row = (f"a{identity[:12]}", footage.name, int(person_ids[found.track]), found.name, *times)
        rows.append((*row, found.zone or None, round(found.confidence, 3), track_ids))
    activities = pl.DataFrame(rows, ACTIVITY_COLUMNS, orient="row").sort("time", "person_id", maintain_order=True)
    segments = segments_table(samples, pace, footage.name, person_ids)
    return activities, segments, count_in_bins(activities, footage, bin_s), _tracks_table(footage, people)


def _tracks_table(footage: Footage, people: Tracks) -> pl.DataFrame:
    table = tracks_as_table(people, "track_ids").with_columns(person_id=pl.Series(people.owner + 1, dtype=pl.Int64))
    boxes = [pl.col(side) if side in table.columns else pl.lit(None, pl.Float64).alias(side) for side in BOX]
    return table.select(pl.lit(footage.name).alias("source"), "person_id", "time", "x", "y", *boxes, "track_ids")


def _fitted(scene: Scene, footage: Footage, people: Tracks) -> Scene:
    """For tracks, the scene's picture only says where the edges are, and only if the tracks lie on it."""
    if footage.size is None and scene.size is not None and len(people):
        on_picture = (np.abs(people.points / scene.size - 0.5) < 0.55).all(axis=1)
        return scene if on_picture.mean() > 0.98 else replace(scene, size=None)
    return scene.fitted_to(footage.size)


def _in_scene_units(reading: Reading, scene: Scene) -> Tracks:
    if reading.footage.size is None or scene.size is None:
        return reading.people
    return replace(reading.people, points=reading.people.points * np.divide(scene.size, reading.footage.size))


def _scene_notes(scene: Scene) -> list[str]:
    if scene.of_kind("entrance"):
        return []
    if scene.of_kind("window"):
        return ['No zone is labelled "entrance", so nobody is counted as entering or exiting.']
    return [
        'No zone is labelled "entrance" or "window", so activities come from motion alone, '
        "with the shop at the top of the picture."
    ]
