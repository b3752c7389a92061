"""The measures of each camera, as tables of a Result."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from footfall.measures.clocks import labelled
from footfall.measures.dwell import dwell_rows
from footfall.measures.flows import flow_rows
from footfall.measures.hours import Hours, parse_hours
from footfall.measures.observations import Observations, gather_observations
from footfall.measures.occupancy import occupancy_table
from footfall.measures.timeline import Timeline, build_timeline
from footfall.project import Camera
from footfall.result import MEASURE_COLUMNS, Result


@dataclass(frozen=True)
class CameraResult:
    """One camera's part of a result, within the opening `hours`, or else within those of its site."""

    name: str  # what to call it beside others
    result: Result
    camera: Camera
    hours: Hours | None = None

    @cached_property
    def timeline(self) -> Timeline:
        of_site = self.result.project.hours_of(self.camera)
        hours = self.hours or (parse_hours(of_site) if of_site else None)
        return build_timeline(self.result, self.result.footage_of(self.camera.name), hours)

    @cached_property
    def observations(self) -> Observations:
        return gather_observations(self.result, self.camera.scene, self.timeline)

    def rows(self, table: str) -> pl.DataFrame:
        """Return this camera's rows of one of the result's tables."""
        return getattr(self.result, table).filter(camera=self.camera.name)


def with_measures(result: Result, hours: Hours | None = None) -> Result:
    """Return the result with its funnel, dwell, occupancy and flows worked out from its other tables."""
    cameras = [_measure(CameraResult(camera.name, result, camera, hours)) for camera in result.cameras]
    tables = {name: pl.concat(own[name] for own in cameras) for name in MEASURE_COLUMNS}
    return replace(result, **tables)  # type: ignore[arg-type]


def _measure(camera: CameraResult) -> dict[str, pl.DataFrame]:
    timeline, observations = camera.timeline, camera.observations
    funnel = {name: getattr(timeline.funnel, name, None) for name in MEASURE_COLUMNS["funnel"]}
    rows = {
        "funnel": [funnel if timeline.seconds_seen else dict.fromkeys(funnel)],
        "dwell": dwell_rows(observations, timeline.seconds_seen),
        "flows": flow_rows(observations),
    }
    tables = {name: pl.DataFrame(own, MEASURE_COLUMNS[name]) for name, own in rows.items()}
    tables["occupancy"] = occupancy_table(observations, timeline)
    first = timeline.footage[0] if timeline.zone else replace(timeline.footage[0], clock=None)
    rounded = pl.col(pl.Float64).round(4)
    return {name: labelled(table.with_columns(rounded), first, MEASURE_COLUMNS[name]) for name, table in tables.items()}
