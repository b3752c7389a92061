"""Open what an earlier run has left, whether a batch or a live one, and whichever version wrote it."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.measures.tables import with_camera_measures, with_measures
from footfall.pipeline.correction_notes import correction_notes
from footfall.pipeline.notes import footage_notes
from footfall.result import FOUND_TABLES, SITE_COLUMNS, SOURCE_TABLES, ZONE_COLUMNS, Result
from footfall.storage.database_reader import locate_database
from footfall.storage.folder import RESULT, is_result, read_result
from footfall.storage.history import History, StoredRecording, parse_history
from footfall.storage.migrations import with_origins

Amend = Callable[[Result], Result]


def holds_result(folder: Path) -> bool:
    return is_result(folder) or locate_database(folder) is not None


def check_not_live(out: Path) -> None:
    """Refuse to write a result where a live run's database would hide it."""
    if locate_database(out):
        raise FootfallError(out, "it holds what `watch` has counted", "Give the result a folder of its own with --out")


def note_if_a_source(out: Path, sources: Sequence[object]) -> None:
    """Warn where a folder of recordings is about to become a result, as its recordings are then no longer read."""
    named = (Path(source).resolve() for source in sources if isinstance(source, str | os.PathLike))
    if out.is_dir() and out.resolve() in named and not holds_result(out):
        logging.getLogger("footfall").warning(
            f"{out} is both the source and --out. From now on it is read as a result, and new recordings in it are "
            "not found. To add some, name the files, or give the result a folder of its own."
        )


def open_result(folder: Path) -> Result:
    """Return the result in a folder that `analyze` or `watch` wrote."""
    return whole_result(open_folder(folder))


def open_folder(folder: Path) -> Result | History:
    """Return the result in a folder or, of a project's, the history, none of whose tables is read yet."""
    if found := locate_database(folder):
        from footfall.pipeline.stored_live import live_result  # slow to import

        return with_origins(live_result(*found))
    if history := parse_history(folder, run := RESULT.read_manifest(folder)):
        return history
    result = read_result(folder, run)
    return result if result.cameras[0].name else _with_cameras(result)


def whole_result(source: Result | History, amend: Sequence[Amend] = ()) -> Result:
    """Return all of a result or a history, changed by each of `amend`. A history's cameras are then measured."""
    if isinstance(source, Result):
        return amended(source, amend)
    return with_camera_measures(amended(from_history(source, source.recordings), amend))


def amended(result: Result, changes: Sequence[Amend]) -> Result:
    for change in changes:
        result = change(result)
    return result


def from_history(history: History, recordings: Sequence[StoredRecording], tracks: bool = True) -> Result:
    """Return the result of some of a history's recordings, with its sites' whole tables and no camera's measures."""
    tables = [
        name for name in SOURCE_TABLES if tracks or name not in ("tracks", "segments", "thumbnails", *FOUND_TABLES)
    ]
    result = history.result(recordings, tables)
    notes = (
        *correction_notes(result),
        *result.notes,
        *(note for footage in result.footage for note in footage_notes(footage)),
    )
    return replace(result, notes=notes, **{name: history.site_table(name) for name in SITE_COLUMNS})  # type: ignore[arg-type]


def _with_cameras(result: Result) -> Result:
    """Formats 1 and 2 had one scene, and no cameras or measures."""
    from footfall.pipeline.camera_tracks import recordings_of
    from footfall.pipeline.cameras import infer_cameras
    from footfall.pipeline.run import Pipeline
    from footfall.pipeline.zone_tables import zone_tables

    cameras, footage = infer_cameras(result.cameras[0], result.footage)
    camera = pl.col("source").replace_strict({one.name: one.camera for one in footage}, return_dtype=pl.String)
    site = pl.lit(None, pl.String)
    tables = {name: getattr(result, name).with_columns(camera=camera, site=site) for name in SOURCE_TABLES}
    result = replace(result, footage=tuple(footage), project=replace(result.project, cameras=cameras), **tables)
    if result.scene.zones:
        parts = [zone_tables(Pipeline().decode(cameras[0], one), result.bin_s) for one in recordings_of(result, True)]
        result = replace(result, **{name: pl.concat(own[name] for own in parts) for name in ZONE_COLUMNS})  # type: ignore[arg-type]
    return with_measures(result)
