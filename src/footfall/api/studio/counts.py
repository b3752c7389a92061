"""Count again for any zones, from tracks that were read once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from footfall.pipeline.calibrate import in_units_of
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.decode import measure_movement
from footfall.pipeline.run import Pipeline
from footfall.result import Result, Totals
from footfall.scene.files import scene_as_json
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene, Zone


class Recounter:
    """Runs the pipeline with other zones, and remembers what they do not change. Training makes a new one."""

    def __init__(self, stored: Result, recordings: Sequence[CameraTracks], pipeline: Pipeline) -> None:
        self._stored, self._recordings = stored, recordings
        self.pipeline = replace(pipeline, movement_of=lru_cache(len(recordings))(measure_movement))
        self.result, self.visitors = lru_cache(3)(self._run), lru_cache(256)(self._count_visitors)

    def _run(self, scene: Scene, whole: bool) -> Result:
        self.pipeline.check(scene)
        stored, edited = self._stored, edited_cameras(self._stored)
        cameras = [replace(one, scene=scene) if one.name in edited else one for one in stored.cameras]
        return self.pipeline.run(replace(stored.project, cameras=cameras), self._recordings, stored.failures, whole)

    def _count_visitors(self, zone: Zone, size: tuple[int, int] | None) -> int:
        sources = (in_units_of(size, recording) for recording in self._recordings if len(recording.people))
        return sum(
            int((np.maximum.reduceat(depths([zone], one.points, one.offsets, size)[0], one.offsets[:-1]) > 0).sum())
            for one in sources
        )


def edited_cameras(result: Result) -> list[str]:
    """Return the cameras whose zones the page shows: the first, and any that were given the same."""
    outlines = [[zone.points for zone in camera.scene.zones] for camera in result.cameras]
    return [camera.name for camera, own in zip(result.cameras, outlines, strict=True) if own == outlines[0]]


def totals_as_json(totals: Totals) -> dict[str, Any]:
    # As pairs, since JavaScript reorders keys that look like numbers.
    return vars(totals) | {"counts": list(totals.counts.items()), "capture_rate": totals.capture_rate}


def counts_as_json(recounter: Recounter, result: Result, source: str | None) -> dict[str, Any]:
    """Return the totals, each zone's counts and each path's activity, for one source or for all."""
    rows = result.activities.filter(~pl.col("staff"))
    in_zones = (rows.filter(source=source) if source else rows).group_by("zone", "activity").len().sort("activity")
    in_zones = in_zones.filter(~pl.col("activity").is_in(["passing", "other"]))  # these only happen to be midway there
    # A path takes the colour of the rarest thing that its person did, so that the common does not hide it.
    rarest = rows.sort(pl.col("activity") == "other", pl.len().over("activity"), "activity")
    rarest = rarest.unique(["source", "person_id"], keep="first")
    zones = [
        as_json
        | {"counts": in_zones.filter(zone=zone.name).drop("zone").rows()}
        | {"visitors": None if zone.line or source else recounter.visitors(zone, result.scene.size)}
        for zone, as_json in zip(result.scene.zones, scene_as_json(result.scene)["zones"], strict=True)
    ]
    return {
        "totals": totals_as_json(result.totals(source)),
        "zones": zones,
        "people": rarest["source", "person_id", "activity"].rows(),
        "notes": result.notes,
    }
