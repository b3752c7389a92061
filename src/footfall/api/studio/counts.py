"""The result for any zones, from people who have been read once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from footfall.activity.fitter import PatternFitter
from footfall.measures.clocks import with_clock
from footfall.measures.counts import count_in_bins
from footfall.measures.groups import find_companions
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.decode import (
    activity_names,
    assemble,
    find_all,
    interpret,
    person_facts,
    prepare,
    scene_notes,
    with_sides,
)
from footfall.pipeline.models import TrackModel
from footfall.pipeline.tables import actions_table, activities_table
from footfall.result import Result, Totals
from footfall.scene.files import scene_as_json
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene, Zone
from footfall.types import Ints, Tracks


class Counter:
    """It never changes: training makes a new one."""

    def __init__(
        self,
        readings: Sequence[CameraTracks],
        models: Sequence[TrackModel],
        action_names: tuple[str, ...],
        bin_s: float,
    ) -> None:
        self.readings, self.models, self.action_names, self.bin_s = readings, models, action_names, bin_s
        self.whole, self.counted = lru_cache(1)(self._interpret), lru_cache(2)(self._count)
        self.visitors, self._prepared = lru_cache(256)(self._count_visitors), lru_cache(1)(self._prepare)

    def _interpret(self, scene: Scene) -> Result:
        return interpret(self.readings, scene, self.models, self.action_names, self.bin_s)

    def _count(self, scene: Scene) -> Result:
        """As `whole`, in about half the time, with no segments, tracks or thumbnails."""
        names = activity_names(scene, self.models, self.action_names)
        scene, notes = with_sides(scene, self.readings)
        prepared = self._prepared(replace(scene, zones=tuple(scene.of_kind("ignore"))))
        tables, nothing = [], pl.DataFrame()
        for reading, (people, person_ids, motion, companions) in zip(self.readings, prepared, strict=True):
            footage, fitted = reading.footage, scene.fitted_to(reading.footage.size)
            fitter = PatternFitter(motion.samples, motion.pace, replace(fitted, size=motion.scene.size))
            found = find_all(people, person_ids, fitter, self.models, reading.actions)
            facts = person_facts(people, person_ids, fitter, found, companions)
            activities = with_clock(activities_table(footage.name, found, facts), footage, "start", "end", "time")
            counts = count_in_bins(activities, names, footage, self.bin_s)
            tables.append((activities, nothing, counts, nothing, actions_table(footage.name, reading.actions), nothing))
        notes += scene_notes(scene, bool(self.models))
        return assemble(self.readings, tables, scene, names, self.action_names, notes)

    def _prepare(self, scene: Scene) -> list[tuple[Tracks, Ints, PatternFitter, Ints]]:
        """Motion and companions, which only the ignored zones can change."""
        sources = (prepare(reading.footage, reading.people, scene) for reading in self.readings)
        return [(people, ids, one, find_companions(one.samples, one.pace, len(people))) for people, ids, one in sources]

    def _count_visitors(self, zone: Zone, size: tuple[int, int] | None) -> int:
        sources = (in_units_of(size, reading) for reading in self.readings if len(reading.people))
        return sum(
            int((np.maximum.reduceat(depths([zone], one.points, one.offsets, size)[0], one.offsets[:-1]) > 0).sum())
            for one in sources
        )


def in_units_of(size: tuple[int, int] | None, reading: CameraTracks) -> Tracks:
    """A source's people on a picture of this size."""
    people, own = reading.people, reading.footage.size
    if not size or not own or size == own:
        return people
    scale = np.divide(size, own)
    boxes = None if people.boxes is None else people.boxes * np.tile(scale, 2)
    return replace(people, points=people.points * scale, boxes=boxes)


def totals_as_json(totals: Totals) -> dict[str, Any]:
    # As pairs, since JavaScript reorders keys that look like numbers.
    return vars(totals) | {"counts": list(totals.counts.items()), "capture_rate": totals.capture_rate}


def counts_as_json(counter: Counter, result: Result, source: str | None) -> dict[str, Any]:
    rows = result.activities.filter(~pl.col("staff"))
    in_zones = (rows.filter(source=source) if source else rows).group_by("zone", "activity").len().sort("activity")
    in_zones = in_zones.filter(~pl.col("activity").is_in(["passing", "other"]))  # these only happen to be midway there
    # A path takes the colour of the rarest thing that its person did, so that the common does not hide it.
    rarest = rows.sort(pl.col("activity") == "other", pl.len().over("activity"), "activity")
    rarest = rarest.unique(["source", "person_id"], keep="first")
    zones = [
        as_json
        | {"counts": in_zones.filter(zone=zone.name).drop("zone").rows()}
        | {"visitors": None if zone.line or source else counter.visitors(zone, result.scene.size)}
        for zone, as_json in zip(result.scene.zones, scene_as_json(result.scene)["zones"], strict=True)
    ]
    return {
        "totals": totals_as_json(result.totals(source)),
        "zones": zones,
        "people": rarest["source", "person_id", "activity"].rows(),
        "notes": result.notes,
    }
