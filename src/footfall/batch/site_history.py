"""Bring the sites' tables of a history up to date, for only the days that have changed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from footfall.measures.doors import business_days
from footfall.measures.hours import hours_of
from footfall.measures.site_sales import SalesReader, reading_once
from footfall.measures.tables import with_site_tables
from footfall.project import Site
from footfall.result import SITE_COLUMNS
from footfall.storage.history import History, StoredRecording
from footfall.storage.history_writer import HistoryWriter
from footfall.storage.runs import digest_of_settings, file_stamp
from footfall.types import Footage

Day = date | None  # None with no clock


def update_sites(writer: HistoryWriter, touched: Sequence[Footage]) -> None:
    """Write `site_counts` and `site_days`, with the days of the `touched` footage and of changed sales made again."""
    history, read = writer.history, reading_once()
    stored = {name: history.site_table(name) for name in SITE_COLUMNS}
    states, history.index["sites"] = history.index.get("sites", {}), {}
    parts = {name: [table.clear()] for name, table in stored.items()}
    for name, recordings in _recordings_at_doors(history).items():
        site, hours = history.project.site(name), hours_of(history.project, name)
        days = [business_days(one.footage, hours) for one in recordings]
        earlier, every = states.get(site.name, {}), {day for own in days for day in own}
        state = history.index["sites"][site.name] = {
            "settings": digest_of_settings(site.hours, site.doors, history.bin_s)
        }
        changed = {day for footage in touched if footage.site == name for day in business_days(footage, hours)}
        changed |= _days_of_new_sales(site, every, earlier, state, read)
        if earlier.get("settings") != state["settings"] or (None in every and changed):
            changed |= every
        is_own = pl.col("site").eq_missing(name)
        is_changed = pl.col("date").is_in([day and day.isoformat() for day in changed], nulls_equal=True)
        tables = {table: rows.filter(is_own, ~is_changed) for table, rows in stored.items()}
        if needed := [one for one, own in zip(recordings, days, strict=True) if changed.intersection(own)]:
            result = replace(history.result(needed, ("activities",)), site_days=stored["site_days"].filter(is_own))
            result = with_site_tables(result, read)
            for table, kept in tables.items():
                tables[table] = pl.concat([kept, getattr(result, table).filter(is_changed)]).sort(
                    "date", maintain_order=True
                )
        for table, rows in tables.items():
            parts[table].append(rows)
    for table, own in parts.items():
        writer.write_table(table, pl.concat(own), kept=True)


def is_current(history: History, sites: Sequence[Site]) -> bool:
    """Return whether the history's tables are of these sites' present hours and sales."""
    return all(
        history.project.site(site.name).hours == site.hours
        and history.index["sites"].get(site.name, {}).get("sales_file")
        == (file_stamp(Path(site.sales)) if site.sales else None)
        for site in sites
    )


def _recordings_at_doors(history: History) -> dict[str | None, list[StoredRecording]]:
    """Return the recordings of each site's doors. Doors that have no site are not summed."""
    doors = {camera.name: camera.site for camera in history.project.cameras if camera.scene.of_kind("entrance")}
    sites = list(doors.values())
    by_site = {site: list[StoredRecording]() for site in sites if site or sites.count(None) == 1}
    for one in history.recordings:
        if one.footage.camera in doors and doors[one.footage.camera] in by_site:
            by_site[doors[one.footage.camera]].append(one)
    return by_site


def _days_of_new_sales(
    site: Site, days: set[Day], earlier: dict[str, Any], state: dict[str, Any], read: SalesReader
) -> set[Day]:
    """Return the days whose sales may differ from those of the `earlier` state, and note the present ones."""
    if not site.sales:
        return set()
    state["sales_file"], state["sales"] = file_stamp(Path(site.sales)), earlier.get("sales", {})
    if state["sales_file"] == earlier.get("sales_file"):
        return set()
    digests = read(Path(site.sales), {day for day in days if day}).digests_by_day()
    state["sales"] = {day.isoformat(): digest for day, digest in digests.items()}
    new = [day for day, digest in digests.items() if digest != earlier.get("sales", {}).get(day.isoformat())]
    # A sale after midnight, or stated in another time zone, may count on the day beside its own.
    return {day + timedelta(step) for day in new for step in (-1, 0, 1)}
