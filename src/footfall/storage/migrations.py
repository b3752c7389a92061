"""Bring what an earlier release stored up to the present format."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from footfall.result import ACTIVITY_COLUMNS, Result
from footfall.storage.runs import read_table
from footfall.types import ACTIVITIES, CROSSINGS


def upgraded_run(run: dict[str, Any]) -> dict[str, Any]:
    """Return a run.json of format 1 or 2 as one of format 3, with one nameless camera that has the scene."""
    sources = []
    for source in run["sources"]:
        if run["format_version"] == 1:  # it had no clock, and each video was one file
            fps = run["request"]["settings"]["fps"]
            part = {"name": source["name"], "start": 0.0, "digest": source["digest"], "fps": fps}
            source |= {"clock": None, "timezone": None, "rate": fps, "parts": [part] if source["size"] else []}
        was_live = source["clock"] and source["size"] and not source["parts"] and not Path(source["name"]).suffix
        source["notes"] = [note for note in run["notes"] if note.startswith(source["name"])]
        sources.append(source | {"camera": source["name"] if was_live else "", "site": None})
    failures = (re.fullmatch(r"(.*?) is left out: (.*)\.", note, re.DOTALL) for note in run["notes"])
    left_out = [{"source": found[1], "cause": found[2]} for found in failures if found]
    zoned = any(zone["kind"] in ("entrance", "window") for zone in run["scene"]["zones"])
    bin_s = 60 * run["request"].get("settings", {}).get("bin_minutes", 15)
    camera = {"name": "", "scene": run["scene"] | {"by_motion_alone": not zoned}, "calibration": {}}
    return run | {"sources": sources, "left_out": left_out, "cameras": [camera], "sites": [], "bin_s": bin_s}


def with_origins(result: Result) -> Result:
    """Fill in the origins of activities that were stored without one."""
    if not result.activities["origin"].has_nulls():
        return result
    defined = [definition.name for camera in result.cameras for definition in camera.scene.activities]
    who, name, seconds = ("source", "person_id"), pl.col("activity"), pl.col("end") - pl.col("start")
    stood = (seconds * (pl.col("regime") == "stopped")).sum()
    stays = result.segments.group_by(who).agg(stay=seconds.sum(), stood=stood)
    # Under a built-in name, a model's row shows by covering a whole stay, with no zone or moment within it.
    whole = (seconds > pl.col("stay") - 0.01) & pl.col("zone").is_null()
    no_moment = (2 * pl.col("time") - pl.col("start") - pl.col("end")).abs() < 0.005
    unlike = name.is_in(CROSSINGS) | ((name == "browsing") & (pl.col("stood") < pl.col("stay") / 2))
    learnt = ~name.is_in(ACTIVITIES) | (whole & no_moment & unlike)
    origin = pl.when(name.is_in(defined)).then(pl.lit("scene")).when(learnt).then(pl.lit("model"))
    rows = result.activities.join(stays, who, "left", maintain_order="left")
    rows = rows.with_columns(pl.col("origin").fill_null(origin.otherwise(pl.lit("built-in"))))
    return replace(result, activities=rows[ACTIVITY_COLUMNS.names()])


def unlisted_files(folder: Path, run: Mapping[str, Any]) -> list[str]:
    """Return the views, videos and clips that release 0.2.0 wrote in a result folder, as it did not list them."""

    def letters(name: str) -> str:
        return re.sub(r"\W", "", name)

    names = []
    with suppress(OSError, KeyError, TypeError, pl.exceptions.PolarsError):
        for number, source in enumerate(run["sources"], 1):
            names += [f"views/{number}.jpg", f"videos/{Path(source['name']).with_suffix('')}_annotated.mp4"]
        rows = read_table(folder / "activities.csv", ACTIVITY_COLUMNS)["activity", "id"]
        names += [f"clips/{activity}_{key}.mp4" for activity, key in rows.iter_rows()]
    made = (f"{name}/{file.name}" for name in ("views", *run.get("extras", ())) for file in (folder / name).glob("*"))
    known = set(map(letters, names))
    return [name for name in made if letters(name) in known]
