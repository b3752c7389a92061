"""The result folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.result import ACTIVITY_COLUMNS, COUNT_COLUMNS, SEGMENT_COLUMNS, Result
from footfall.scene.files import parse_scene, scene_as_json
from footfall.storage.atomic import check_writable, new_folder
from footfall.types import Footage

FORMAT_VERSION = 1
RUN, REPORT, TRACKS, VIEWS = "run.json", "report.html", "tracks.parquet", "views"
TABLES = {"activities": ACTIVITY_COLUMNS, "segments": SEGMENT_COLUMNS, "counts": COUNT_COLUMNS}
OWN_ENTRIES = {RUN, REPORT, TRACKS, VIEWS, *(f"{name}.csv" for name in TABLES)}
_FORMULA = r"^('*[=+\-@\t\r])"  # a spreadsheet would run such a cell, so it is written behind an apostrophe


def is_result(folder: Path) -> bool:
    return (folder / RUN).is_file() and (folder / TRACKS).is_file()


def check_destination(folder: Path, request: Mapping[str, Any], overwrite: bool) -> None:
    """Refuse a folder where writing would destroy anything but the output of this same request."""
    place = folder.resolve()
    if place.exists() and not place.is_dir():
        raise FootfallError(folder, "this is a file, and results go into a folder", "Choose another name")
    if place == Path.cwd() or place in Path.cwd().parents or place.is_mount():
        cause = "the result folder is replaced in one step, which cannot be done to a mount point or the current folder"
        raise FootfallError(folder, cause, f"Use a folder inside it, such as {folder / 'result'}")
    check_writable(place)
    at_risk = sorted(name for name in OWN_ENTRIES if (place / name).exists())
    if overwrite or not at_risk:
        return
    if not is_result(place):
        raise FootfallError(folder, f"it already holds {at_risk[0]}", "Choose another folder, or add --overwrite")
    earlier = _read_run(place).get("request", {})
    if changed := [key for key in request if earlier.get(key) != json.loads(json.dumps(request[key]))]:
        cause = f"it holds the result of a different run (not the same {' or '.join(changed)})"
        raise FootfallError(folder, cause, "Choose another folder, or add --overwrite to replace that result")


def write_result(folder: Path, result: Result, request: Mapping[str, Any], report: str) -> None:
    with new_folder(folder, OWN_ENTRIES) as stage:
        for name in TABLES:
            table: pl.DataFrame = getattr(result, name)
            table.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1")).write_csv(stage / f"{name}.csv")
        result.tracks.write_parquet(stage / TRACKS)
        (stage / REPORT).write_text(report, encoding="utf-8")
        for number, footage in enumerate(result.footage, 1):
            if footage.view:
                (stage / VIEWS).mkdir(exist_ok=True)
                (stage / VIEWS / f"{number}.jpg").write_bytes(footage.view)
        run = {
            "format_version": FORMAT_VERSION,
            "request": request,
            "scene": scene_as_json(result.scene),
            "sources": [
                {key: getattr(footage, key) for key in ("name", "digest", "start", "end", "size", "missing")}
                for footage in result.footage
            ],
            "notes": result.notes,
        }
        (stage / RUN).write_text(json.dumps(run, indent=1), encoding="utf-8")


def read_result(folder: Path) -> Result:
    if not is_result(folder):
        raise FootfallError(folder, f"this is not a result folder: it lacks {RUN} or {TRACKS}", "Check the path")
    run = _read_run(folder)
    try:
        tables = {name: _read_table(folder / f"{name}.csv", columns) for name, columns in TABLES.items()}
        return Result(
            **tables,
            tracks=pl.read_parquet(folder / TRACKS, glob=False),
            footage=tuple(_footage(one, folder / VIEWS / f"{n}.jpg") for n, one in enumerate(run["sources"], 1)),
            scene=parse_scene(run["scene"], folder / RUN),
            notes=tuple(run["notes"]),
        )
    except (OSError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        cause = f"the result is damaged or has been edited ({str(error).splitlines()[0]})"
        raise FootfallError(folder, cause, "Analyse its sources again") from None


def _read_table(path: Path, columns: pl.Schema) -> pl.DataFrame:
    table = pl.read_csv(path, schema_overrides=dict(columns), glob=False).select(columns.names())
    return table.with_columns(pl.col(pl.String).str.replace("^'" + _FORMULA[1:], "$1"))


def _footage(source: dict[str, Any], view: Path) -> Footage:
    size, missing = source["size"] and tuple(source["size"]), tuple(map(tuple, source["missing"]))
    picture = view.read_bytes() if view.is_file() else None
    return Footage(source["name"], source["start"], source["end"], size, missing, source["digest"], picture)


def _read_run(folder: Path) -> dict[str, Any]:
    try:
        run: dict[str, Any] = json.loads((folder / RUN).read_bytes())
        later = run["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError):
        raise FootfallError(folder / RUN, "it is damaged", "Analyse the sources again into another folder") from None
    if later:
        raise FootfallError(
            folder, f"it has format version {run['format_version']}, from a later footfall", "Upgrade footfall"
        )
    return run
