"""What a report shows of one result: its sites, its cameras, and the period before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.measures.changes import Change, camera_changes, site_changes
from footfall.measures.hours import Hours
from footfall.measures.periods import Busiest
from footfall.measures.sales import read_sales
from footfall.measures.sales_conversion import Conversion, Trade, assign_sales, measure_conversion
from footfall.measures.site_sales import with_conversion
from footfall.measures.site_summary import summarise_sites
from footfall.measures.sites import measure_sites
from footfall.measures.tables import measure_cameras
from footfall.reports.sections import Section
from footfall.result import Result

FULL_CAMERAS = 4  # so many have a page's room each, and more share that


class Contents:
    """One result's sites and cameras, within the opening `hours` or else within those of each site.

    `before` is the same result cut to the period before. Its tracks are not used. `audits` has a sentence for each.
    """

    def __init__(
        self, result: Result, hours: Hours | None = None, before: Result | None = None, audits: Sequence[str] = ()
    ) -> None:
        self.result, self.sites, self.audits = result, summarise_sites(result), audits
        self.room = min(FULL_CAMERAS / len(result.cameras), 1)
        self.sections = [Section(measures, self.room) for measures in measure_cameras(result, hours)]
        self.before = Contents(before, hours) if before else None
        self.conversions: dict[str, Conversion] = {}  # of the sites whose sales were given to the report, by name

    @property
    def zones(self) -> pl.DataFrame:
        """The rows of `summarise_zones`, after the `name` of each one's camera."""
        return pl.concat(one.measures.zones.select(pl.lit(one.name).alias("name"), pl.all()) for one in self.sections)

    @property
    def busiest(self) -> dict[str, list[Busiest]]:
        """The busiest periods of each site, and of each camera that is at none of them, by name."""
        sites = {site.site for site in self.sites}
        cameras = (one for one in self.sections if one.timeline.longest.site not in sites)
        return {site.name: site.busiest for site in self.sites} | {one.name: one.busiest for one in cameras}

    @cached_property
    def changes(self) -> dict[tuple[str, str], list[Change]]:
        """The changes from the period before, by "site" or "camera" and the name that the report gives it."""
        if not self.before:
            return {}
        sites = {one.site: one for one in self.before.sites}
        cameras = {one.camera: one.measures for one in self.before.sections}
        changes = {("site", one.name): site_changes(one, sites[one.site]) for one in self.sites if one.site in sites}
        for one in self.sections:
            if one.camera in cameras:
                changes["camera", one.name] = camera_changes(one.measures, cameras[one.camera])
        return {key: own for key, own in changes.items() if own}

    @property
    def notes(self) -> list[str]:
        """What the figures rest on, for `Report.notes`."""
        notes = [*self.audits, *(conversion.method for conversion in self.conversions.values())]
        notes += [
            f"{name}: no day has both sales and enough footage."
            for name, one in self.conversions.items()
            if not one.total
        ]
        if self.conversions:
            unsold = (site.name for site in self.sites if site.name not in self.conversions and len(site.days))
            notes += [f"{name}: no shop in the sales file has this name." for name in unsold]
        return notes

    def trades(self) -> dict[tuple[str, str], Trade]:
        """Return what sales can be set against: each site over all its doors, and each door that is at no site."""
        trades = {("site", one.site.name): one.trade for one in measure_sites(self.result) if one.site.name}
        for section in self.sections:
            camera, timeline = section.result.cameras[0], section.timeline
            is_door = camera.scene.of_kind("entrance") or camera.scene.by_motion_alone or timeline.funnel.entered
            if is_door and ("site", camera.site) not in trades:
                trades["camera", camera.name] = Trade.of(timeline)
        return trades

    def shop_name(self, kind: str, key: str) -> str:
        """Return the name by which one of `trades` is looked for in a file of sales."""
        if kind == "site":
            return next(one.name for one in self.sites if one.site == key)
        return next(one.name for one in self.sections if one.camera == key)

    def set_conversion(self, kind: str, key: str, conversion: Conversion) -> None:
        """Give one of `trades` its conversion. A site's replaces any that the result has stored."""
        if kind == "site":
            number, site = next(one for one in enumerate(self.sites) if one[1].site == key)
            self.sites[number] = replace(site, stored_days=with_conversion(site.stored_days, conversion))
            self.conversions[site.name] = conversion
        for section in self.sections:
            if kind == "camera" and section.camera == key:
                section.conversion = conversion


def add_sales(results: Sequence[Contents], paths: Sequence[Path]) -> None:
    """Share files of sales out among the results' shops, and set each shop's against its visitors."""
    shops = [(contents, key, trade) for contents in results for key, trade in contents.trades().items()]
    if not shops:
        cause = "no camera has an entrance, so there are no visitors to set them against"
        raise FootfallError(paths[0], cause, "Draw the entrance with `footfall studio`, or leave out --sales")
    earlier = {contents: contents.before.trades() if contents.before else {} for contents in results}
    trades = [trade for _, _, trade in shops]
    days = {day for own in (trades, *map(dict.values, earlier.values())) for trade in own for day in trade.days}
    files = [read_sales(path, days) for path in paths]
    names = [contents.shop_name(*key) for contents, key, _ in shops]
    for (contents, key, trade), sales in zip(shops, assign_sales(files, names, trades), strict=True):
        if sales:
            contents.set_conversion(*key, measure_conversion(sales, trade))
        if sales and contents.before and key in earlier[contents]:
            contents.before.set_conversion(*key, measure_conversion(sales, earlier[contents][key]))
