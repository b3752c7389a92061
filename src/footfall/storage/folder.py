"""The result folder."""

from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.result import ACTION_COLUMNS, ACTIVITY_COLUMNS, SEGMENT_COLUMNS, Result, count_columns
from footfall.scene.files import parse_scene, scene_as_json
from footfall.storage.runs import Destination, Layout, read_table, spreadsheet_safe
from footfall.types import Doubt, Footage

REPORT, TRACKS, VIEWS = "report.html", "tracks.parquet", "views"
TABLES = ("activities", "segments", "counts", "actions", "time_budget")
RESULT = Layout("result", "run.json", 1, (REPORT, TRACKS, VIEWS, *(f"{name}.csv" for name in TABLES)))


def is_result(folder: Path) -> bool:
    return (folder / RESULT.manifest).is_file() and (folder / TRACKS).is_file()


def write_result(destination: Destination, result: Result, report: str) -> None:
    facts = ("name", "digest", "start", "end", "size", "missing", "doubts")
    manifest = {
        "scene": scene_as_json(result.scene),
        "sources": [{key: getattr(footage, key) for key in facts} for footage in result.footage],
        "activities": result.activity_names,
        "actions": result.action_names,
        "notes": result.notes,
    }
    with destination.writing(manifest) as stage:
        for name in TABLES:
            spreadsheet_safe(getattr(result, name)).write_csv(stage / f"{name}.csv")
        result.tracks.write_parquet(stage / TRACKS)
        (stage / REPORT).write_text(report, encoding="utf-8")
        for number, footage in enumerate(result.footage, 1):
            if footage.view:
                (stage / VIEWS).mkdir(exist_ok=True)
                (stage / VIEWS / f"{number}.jpg").write_bytes(footage.view)


def read_result(folder: Path) -> Result:
    run = RESULT.read_manifest(folder)
    try:
        return Result(
            activities=read_table(folder / "activities.csv", ACTIVITY_COLUMNS),
            segments=read_table(folder / "segments.csv", SEGMENT_COLUMNS),
            counts=read_table(folder / "counts.csv", count_columns(run["activities"])),
            actions=read_table(folder / "actions.csv", ACTION_COLUMNS),
            tracks=pl.read_parquet(folder / TRACKS, glob=False),
            footage=tuple(_footage(one, folder / VIEWS / f"{n}.jpg") for n, one in enumerate(run["sources"], 1)),
            scene=parse_scene(run["scene"], folder / RESULT.manifest),
            activity_names=tuple(run["activities"]),
            action_names=tuple(run["actions"]),
            notes=tuple(run["notes"]),
        )
    except (OSError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        cause = f"the result is damaged or has been edited ({str(error).splitlines()[0]})"
        raise FootfallError(folder, cause, "Analyse its sources again") from None


def _footage(source: dict[str, Any], view: Path) -> Footage:
    size, missing = source["size"] and tuple(source["size"]), tuple(map(tuple, source["missing"]))
    picture = view.read_bytes() if view.is_file() else None
    doubts = tuple(Doubt(*doubt) for doubt in source["doubts"])
    return Footage(source["name"], source["start"], source["end"], size, missing, doubts, source["digest"], picture)
