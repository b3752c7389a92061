"""The result folder."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.result import (
    ACTION_COLUMNS,
    ACTIVITY_COLUMNS,
    SEGMENT_COLUMNS,
    THUMBNAIL_COLUMNS,
    Result,
    clocked,
    count_columns,
)
from footfall.scene.files import parse_scene, scene_as_json
from footfall.storage.footage import footage_as_json, parse_footage
from footfall.storage.runs import Destination, FolderLayout, read_table, spreadsheet_safe

REPORT, TRACKS, THUMBNAILS, VIEWS = "report.html", "tracks.parquet", "thumbnails.parquet", "views"
TABLES = ("activities", "segments", "counts", "actions", "time_budget")


def _unlisted_files(folder: Path, run: Mapping[str, Any]) -> list[str]:
    """Version 0.2.0 named each view by its source's number, each video by its source and each clip by its activity."""

    def letters(name: str) -> str:
        return re.sub(r"\W", "", name)

    names = []
    with suppress(OSError, KeyError, TypeError, pl.exceptions.PolarsError):
        for number, source in enumerate(run["sources"], 1):
            names += [f"{VIEWS}/{number}.jpg", f"videos/{Path(source['name']).with_suffix('')}_annotated.mp4"]
        rows = read_table(folder / "activities.csv", ACTIVITY_COLUMNS)["activity", "id"]
        names += [f"clips/{activity}_{key}.mp4" for activity, key in rows.iter_rows()]
    made = (f"{name}/{file.name}" for name in (VIEWS, *run.get("extras", ())) for file in (folder / name).glob("*"))
    known = set(map(letters, names))
    return [name for name in made if letters(name) in known]


_ENTRIES = (REPORT, TRACKS, THUMBNAILS, VIEWS, *(f"{name}.csv" for name in TABLES))
RESULT = FolderLayout("result", "run.json", 2, _ENTRIES, _unlisted_files)


def is_result(folder: Path) -> bool:
    return (folder / RESULT.manifest).is_file() and (folder / TRACKS).is_file()


@contextmanager
def writing_result(destination: Destination, result: Result, more: Mapping[str, Any]) -> Iterator[Path]:
    """Yields the folder before it takes its place, for the report and whatever else. `more` goes in the manifest."""
    manifest = {
        "scene": scene_as_json(result.scene),
        "sources": [footage_as_json(footage) for footage in result.footage],
        "activities": result.activity_names,
        "actions": result.action_names,
        "notes": result.notes,
        **more,
    }
    with destination.writing(manifest) as stage:
        try:
            for name in TABLES:
                spreadsheet_safe(getattr(result, name)).write_csv(stage / f"{name}.csv")
            result.tracks.write_parquet(stage / TRACKS)
            if len(result.thumbnails):
                result.thumbnails.write_parquet(stage / THUMBNAILS)
        except pl.exceptions.ComputeError as error:  # how polars tells of a full disk
            raise OSError(str(error).splitlines()[0]) from None
        for number, footage in enumerate(result.footage, 1):
            if footage.view:
                (stage / VIEWS).mkdir(exist_ok=True)
                (stage / VIEWS / f"{number}.jpg").write_bytes(footage.view)
        yield stage


def read_result(folder: Path) -> Result:
    run = RESULT.read_manifest(folder)
    try:
        tracks = pl.read_parquet(folder / TRACKS, glob=False)
        if run["format_version"] == 1:
            tracks = tracks.with_columns(clock_time=pl.lit(None, pl.Datetime("ms", "UTC")))
            run["sources"] = [_source_from_version_1(source, run) for source in run["sources"]]
        views = (folder / VIEWS / f"{number + 1}.jpg" for number in range(len(run["sources"])))
        pictures = [view.read_bytes() if view.is_file() else None for view in views]
        has_thumbnails = (folder / THUMBNAILS).is_file()
        return Result(
            activities=read_table(folder / "activities.csv", clocked(ACTIVITY_COLUMNS)),
            segments=read_table(folder / "segments.csv", clocked(SEGMENT_COLUMNS)),
            counts=read_table(folder / "counts.csv", clocked(count_columns(run["activities"]))),
            actions=read_table(folder / "actions.csv", clocked(ACTION_COLUMNS)),
            tracks=tracks,
            footage=tuple(map(parse_footage, run["sources"], pictures)),
            scene=parse_scene(run["scene"], folder / RESULT.manifest),
            activity_names=tuple(run["activities"]),
            action_names=tuple(run["actions"]),
            notes=tuple(run["notes"]),
            thumbnails=pl.read_parquet(folder / THUMBNAILS, glob=False)
            if has_thumbnails
            else THUMBNAIL_COLUMNS.to_frame(),
        )
    except (OSError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        cause = f"the result is damaged or has been edited ({str(error).splitlines()[0]})"
        raise FootfallError(folder, cause, "Analyse its sources again") from None


def _source_from_version_1(source: dict[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """It had no clock, and each video was one file."""
    part = {"name": source["name"], "start": 0.0, "digest": source["digest"], "fps": run["request"]["settings"]["fps"]}
    return source | {"clock": None, "timezone": None, "rate": part["fps"], "parts": [part] if source["size"] else []}
