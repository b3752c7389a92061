"""The measures of each camera and each site, as tables of a Result."""

import weakref
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from footfall.measures.clocks import with_source_columns
from footfall.measures.doors import with_doors
from footfall.measures.dwell import dwell_rows
from footfall.measures.flows import flow_rows
from footfall.measures.hours import Hours, hours_of, parse_hours
from footfall.measures.observations import Observations, gather_observations
from footfall.measures.occupancy import occupancy_table
from footfall.measures.sales import read_sales
from footfall.measures.site_sales import SalesReader, site_conversions, with_conversion, with_stored_sales
from footfall.measures.sites import measure_sites
from footfall.measures.timeline import Timeline, build_timeline
from footfall.measures.zone_summary import summarise_zones
from footfall.project import Project
from footfall.result import MEASURE_COLUMNS, SOURCE_TABLES, Result


@dataclass(frozen=True)
class CameraMeasures:
    """The measures of one camera. Its observations and tables are worked out when they are first asked for."""

    result: Result  # with only this camera's footage, and its rows of SOURCE_TABLES
    timeline: Timeline

    @cached_property
    def observations(self) -> Observations:
        return gather_observations(self.result, self.timeline)

    @cached_property
    def zones(self) -> pl.DataFrame:
        """A row for each line and zone, from `summarise_zones`."""
        return summarise_zones(self.result, self.timeline)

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


# By the id of a measured result, for as long as it lives, so that its report repeats no work.
_measured: dict[int, list[CameraMeasures]] = {}


def with_measures(result: Result) -> Result:
    """Return the result with its cameras' and its sites' measures worked out from its other tables."""
    return with_camera_measures(with_site_tables(result))


def with_camera_measures(result: Result) -> Result:
    """Return the result with its `funnel`, `dwell`, `occupancy` and `flows` worked out afresh."""
    cameras = measure_cameras(result)
    tables = {name: pl.concat(camera.tables[name] for camera in cameras) for name in MEASURE_COLUMNS}
    measured = replace(result, **tables)  # type: ignore[arg-type]
    _measured[id(measured)] = cameras
    weakref.finalize(measured, _measured.pop, id(measured))
    return measured


def with_site_tables(result: Result, read: SalesReader = read_sales) -> Result:
    """Return the result with `site_counts` and `site_days` worked out from its activities, footage and sales files.

    It needs no tracks. A day that has no sales in a file keeps those that `result.site_days` has for it.
    """
    sites = measure_sites(result)
    sold = site_conversions(sites, result.project, result.site_days, read)
    days = (with_conversion(site.tables["site_days"], own) for site, own in zip(sites, sold, strict=True))
    return replace(
        result,
        site_days=with_stored_sales(pl.concat([result.site_days.clear(), *days]), result.site_days),
        site_counts=pl.concat([result.site_counts.clear(), *(site.tables["site_counts"] for site in sites)]),
    )


def with_hours(result: Result, hours: str) -> Result:
    """Return the result with these opening hours at each site. Stored sales of other hours are left out."""
    project, week = with_doors(result.project), parse_hours(hours).week
    sites = [site for site in project.sites if not site.hours or parse_hours(site.hours).week != week]
    if not (changed := {site.name: site for site in sites}):
        return result
    for name, site in changed.items():
        changed[name] = replace(
            site, hours=hours, sales=site.sales if site.sales and Path(site.sales).exists() else None
        )
    project = replace(project, sites=[changed.get(site.name, site) for site in project.sites])
    kept = result.site_days.remove(pl.col("site").is_in(list(changed)))
    return with_site_tables(replace(result, project=project, site_days=kept))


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
        timeline = build_timeline(part, footage, hours or hours_of(result.project, camera.site))
        cameras.append(CameraMeasures(part, timeline))
    return cameras


def _slices_by_camera(table: pl.DataFrame) -> dict[str, list[pl.DataFrame]]:
    """Return each camera's runs of rows, in one pass and with nothing copied."""
    slices, start = defaultdict[str, list[pl.DataFrame]](lambda: [table.clear()]), 0
    for length, camera in table["camera"].rle().struct.unnest().rows():
        slices[camera].append(table.slice(start, length))
        start += length
    return slices
