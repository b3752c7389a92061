"""The measures of each camera, as tables of a Result."""

import weakref
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from footfall.measures.clocks import with_source_columns
from footfall.measures.dwell import dwell_rows
from footfall.measures.flows import flow_rows
from footfall.measures.hours import Hours, parse_hours
from footfall.measures.observations import Observations, gather_observations
from footfall.measures.occupancy import occupancy_table
from footfall.measures.sites import site_tables
from footfall.measures.timeline import Timeline, build_timeline
from footfall.project import Project
from footfall.result import MEASURE_COLUMNS, SITE_COLUMNS, SOURCE_TABLES, Result


@dataclass(frozen=True)
class CameraMeasures:
    """The measures of one camera. Its observations and tables are worked out when they are first asked for."""

    result: Result  # with only this camera's footage, and its rows of SOURCE_TABLES
    timeline: Timeline

    @cached_property
    def observations(self) -> Observations:
        return gather_observations(self.result, self.timeline)

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """This camera's rows of `funnel`, `dwell`, `occupancy` and `flows`, by those names."""
        timeline, observations = self.timeline, self.observations
        funnel = {name: getattr(timeline.funnel, name, None) for name in MEASURE_COLUMNS["funnel"]}
        rows = {
            "funnel": [funnel if timeline.seconds_seen else dict.fromkeys(funnel)],
            "dwell": dwell_rows(observations, timeline.seconds_seen),
            "flows": flow_rows(observations),
        }
        tables = {name: pl.DataFrame(own, MEASURE_COLUMNS[name]) for name, own in rows.items()}
        tables["occupancy"] = occupancy_table(observations, timeline)
        first = timeline.footage[0] if timeline.zone else replace(timeline.footage[0], clock=None)
        rounded = {name: table.with_columns(pl.col(pl.Float64).round(4)) for name, table in tables.items()}
        return {name: with_source_columns(table, first, MEASURE_COLUMNS[name]) for name, table in rounded.items()}


# By the id of a result that `with_measures` returned, for as long as it lives, so that its report repeats no work.
_measured: dict[int, list[CameraMeasures]] = {}


def with_measures(result: Result) -> Result:
    """Return the result with its cameras' and its sites' measures worked out from its other tables."""
    cameras = measure_cameras(result)
    tables = {name: pl.concat(camera.tables[name] for camera in cameras) for name in MEASURE_COLUMNS}
    measured = replace(result, **tables, **_site_tables(result, cameras))  # type: ignore[arg-type]
    _measured[id(measured)] = cameras
    weakref.finalize(measured, _measured.pop, id(measured))
    return measured


def _site_tables(result: Result, cameras: Sequence[CameraMeasures]) -> dict[str, pl.DataFrame]:
    """Return the tables of the sites that have doors. A result's only door with no site is a site of its own."""
    doors = defaultdict(list)
    for measures in cameras:
        own = measures.result
        if own.scene.of_kind("entrance"):
            doors[own.cameras[0].site].append(
                build_timeline(own, own.footage) if measures.timeline.hours else measures.timeline
            )
    if len(doors.get(None, ())) > 1:
        del doors[None]
    hours = {camera.site: measures.timeline.hours for camera, measures in zip(result.cameras, cameras, strict=True)}
    sites = [
        site_tables(result.project.site(site), timelines, hours[site], result.bin_s)
        for site, timelines in doors.items()
    ]
    return {
        name: pl.concat([schema.to_frame(), *(own[name] for own in sites)]) for name, schema in SITE_COLUMNS.items()
    }


def measure_cameras(result: Result, hours: Hours | None = None) -> list[CameraMeasures]:
    """Return the measures of each camera within the opening `hours`, or else within those of its site."""
    if not hours and id(result) in _measured:
        return _measured[id(result)]
    slices = {name: _slices_by_camera(getattr(result, name)) for name in SOURCE_TABLES}
    by_name, cameras = {footage.name: footage for footage in result.footage}, []
    for camera in result.cameras:
        tables = {name: pl.concat(own[camera.name]) for name, own in slices.items()}
        footage = tuple(by_name[source] for source in camera.sources)
        part = replace(result, footage=footage, project=Project([camera]), **tables)  # type: ignore[arg-type]
        of_site = result.project.hours_of(camera)
        timeline = build_timeline(part, footage, hours or (parse_hours(of_site) if of_site else None))
        cameras.append(CameraMeasures(part, timeline))
    return cameras


def _slices_by_camera(table: pl.DataFrame) -> dict[str, list[pl.DataFrame]]:
    """Return each camera's runs of rows, in one pass and with nothing copied."""
    slices, start = defaultdict[str, list[pl.DataFrame]](lambda: [table.clear()]), 0
    for length, camera in table["camera"].rle().struct.unnest().rows():
        slices[camera].append(table.slice(start, length))
        start += length
    return slices
