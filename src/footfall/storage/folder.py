"""Write and read the result folder: its tables, its pictures and its run.json."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl
from pydantic import TypeAdapter

from footfall.errors import FootfallError
from footfall.project import Calibration, Camera, Project, Site
from footfall.result import (
    ACTION_COLUMNS,
    ACTIVITY_COLUMNS,
    FOUND_TABLES,
    LATER_COLUMNS,
    SEGMENT_COLUMNS,
    THUMBNAIL_COLUMNS,
    Failure,
    Result,
    count_columns,
)
from footfall.scene.files import parse_scene, scene_as_json
from footfall.storage.migrations import unlisted_files, upgraded_run, with_origins
from footfall.storage.runs import Destination, FolderLayout, as_csv_table, read_table
from footfall.types import Footage

REPORT, TRACKS, THUMBNAILS, VIEWS = "report.html", "tracks.parquet", "thumbnails.parquet", "views"
FIRST_TABLES = ("activities", "segments", "counts", "actions", "time_budget")
# The manifest lists the tables that came later, as an older folder may hold a file of the user's under such a name.
_ENTRIES = (REPORT, TRACKS, THUMBNAILS, VIEWS, *(f"{name}.csv" for name in FIRST_TABLES))
RESULT = FolderLayout("result", "run.json", 3, _ENTRIES, unlisted_files)
_PLAIN = ("name", "digest", "start", "end", "rate", "metres_per_unit", "folder", "camera", "site", "notes")
_FOOTAGE, _CALIBRATION = TypeAdapter(Footage), TypeAdapter(Calibration)


def is_result(folder: Path) -> bool:
    return RESULT.is_in(folder) and (folder / TRACKS).exists()


@contextmanager
def writing_result(destination: Destination, result: Result, more: Mapping[str, Any]) -> Iterator[Path]:
    """Write a result. The folder is yielded before it takes its place, and `more` goes in its run.json."""
    views = [footage.view for footage in result.footage]
    views += dict.fromkeys(one.calibration.view for one in result.cameras if one.calibration.view not in views)
    manifest = {
        **project_as_json(result.project, views),
        "sources": [footage_as_json(footage) for footage in result.footage],
        "activities": result.activity_names,
        "actions": result.action_names,
        "bin_s": result.bin_s,
        "notes": result.notes,
        "left_out": [failure._asdict() for failure in result.failures],
        **more,
    }
    with destination.writing(manifest) as stage:
        with writing_tables():
            for name in (*FIRST_TABLES, *LATER_COLUMNS):
                as_csv_table(getattr(result, name)).write_csv(stage / f"{name}.csv")
            result.tracks.write_parquet(stage / TRACKS)
            for name in FOUND_TABLES:
                if len(table := getattr(result, name)):
                    table.write_parquet(stage / f"{name}.parquet")
            if len(result.thumbnails):
                result.thumbnails.write_parquet(stage / THUMBNAILS)
        write_views(stage, views)
        yield stage


@contextmanager
def writing_tables() -> Iterator[None]:
    """Raise OSError for a full disk, which polars tells of in its own way."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise OSError(str(error).splitlines()[0]) from None


def write_views(folder: Path, views: Sequence[bytes | None]) -> None:
    """Write JPEGs under their numbers from 1."""
    for number, view in enumerate(views, 1):
        if view:
            (folder / VIEWS).mkdir(exist_ok=True)
            (folder / VIEWS / f"{number}.jpg").write_bytes(view)


def read_views(folder: Path, count: int) -> dict[int, bytes]:
    """Return those of the first `count` views that were written, by their numbers."""
    files = {number: folder / VIEWS / f"{number}.jpg" for number in range(1, count + 1)}
    return {number: file.read_bytes() for number, file in files.items() if file.is_file()}


@contextmanager
def reading_result(folder: Path, fix: str = "Analyse its sources again") -> Iterator[None]:
    """Turn whatever a damaged result raises into one message."""
    try:
        yield
    except (OSError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        cause = f"the result is damaged or has been edited ({str(error).splitlines()[0]})"
        raise FootfallError(folder, cause, fix) from None


def read_result(folder: Path, run: dict[str, Any]) -> Result:
    """Return what a result folder holds, given its run.json.

    One of format 1 or 2 has a single camera with no name, and no measures.
    """
    with reading_result(folder):
        columns = {"activities": ACTIVITY_COLUMNS, "segments": SEGMENT_COLUMNS, "actions": ACTION_COLUMNS}
        columns["counts"] = count_columns(run["activities"])
        if run["format_version"] < RESULT.version:
            run = upgraded_run(run)
        else:
            columns |= LATER_COLUMNS
        tables = {name: read_table(folder / f"{name}.csv", schema) for name, schema in columns.items()}
        tracks = pl.read_parquet(folder / TRACKS, glob=False)
        if run["format_version"] == 1:
            tracks = tracks.with_columns(clock_time=pl.lit(None, pl.Datetime("ms", "UTC")))
        found = (name for name in FOUND_TABLES if f"{name}.parquet" in run.get("files", ()))
        tables |= {name: pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in found}
        pictured = (folder / THUMBNAILS).is_file()
        views = read_views(folder, len(run["sources"]) + len(run["cameras"]))
        result = Result(
            **tables,  # type: ignore[arg-type]
            tracks=tracks,
            thumbnails=pl.read_parquet(folder / THUMBNAILS, glob=False) if pictured else THUMBNAIL_COLUMNS.to_frame(),
            footage=tuple(parse_footage(one, views.get(number)) for number, one in enumerate(run["sources"], 1)),
            project=parse_project(run, views, folder),
            activity_names=tuple(run["activities"]),
            action_names=tuple(run["actions"]),
            notes=tuple(run["notes"]),
            bin_s=run["bin_s"],
            failures=tuple(Failure(**failure) for failure in run["left_out"]),
        )
        return with_origins(result)


def project_as_json(project: Project, views: Sequence[bytes | None]) -> dict[str, Any]:
    """Return run.json's `scene`, `sites` and `cameras`. `views` has the cameras' own among its JPEGs."""
    return {
        "scene": scene_as_json(project.cameras[0].scene),
        "sites": [asdict(site) | {"sales": None} for site in project.sites],  # no path: site_days has the sales
        "cameras": [_camera_as_json(camera, views) for camera in project.cameras],
    }


def parse_project(run: Mapping[str, Any], views: Mapping[int, bytes], folder: Path) -> Project:
    """Return the project that `project_as_json` described."""
    cameras = tuple(_parse_camera(camera, views, folder / RESULT.manifest) for camera in run["cameras"])
    return Project(cameras, tuple(Site(**site) for site in run["sites"]))


def footage_as_json(footage: Footage) -> dict[str, Any]:
    """Return an item of run.json's `sources`. Its unreliable intervals are stored as `doubts`."""
    clock = footage.clock
    return {
        **{key: getattr(footage, key) for key in (*_PLAIN, "size", "missing", "quiet")},
        "doubts": footage.unreliable,
        "clock": clock and clock.isoformat(),
        "timezone": getattr(clock and clock.tzinfo, "key", None),
        "parts": [{key: getattr(part, key) for key in ("name", "start", "digest", "fps")} for part in footage.parts],
    }


def parse_footage(source: Mapping[str, Any], view: bytes | None) -> Footage:
    """Return the footage that `footage_as_json` described, with its view as JPEG."""
    clock = datetime.fromisoformat(source["clock"]) if source["clock"] else None
    if clock and source["timezone"]:
        clock = clock.astimezone(ZoneInfo(source["timezone"]))
    return _FOOTAGE.validate_python({**source, "unreliable": source["doubts"], "view": view, "clock": clock})


def _camera_as_json(camera: Camera, views: Sequence[bytes | None]) -> dict[str, Any]:
    """Return an item of run.json's `cameras`. Its view is given as a number from 1 among `views`."""
    view = views.index(camera.calibration.view) + 1 if camera.calibration.view else None
    plain = {key: getattr(camera, key) for key in ("name", "site", "sources", "detector", "inferred")}
    return plain | {"scene": scene_as_json(camera.scene), "calibration": asdict(camera.calibration) | {"view": view}}


def _parse_camera(camera: Mapping[str, Any], views: Mapping[int, bytes], path: Path) -> Camera:
    """Return the camera that `_camera_as_json` described. `views` are by number, and errors name `path`."""
    learnt = camera["calibration"] | {"view": views.get(camera["calibration"].get("view"))}
    parsed = {"scene": parse_scene(camera["scene"], path), "calibration": _CALIBRATION.validate_python(learnt)}
    return Camera(**{**camera, **parsed})
