"""`export`."""

import filecmp
import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from footfall.api.arguments import Day, PathName, SourceOptions, as_days, as_hints, as_result
from footfall.errors import FootfallError
from footfall.formats.boris import aggregated_events, importable_events
from footfall.formats.hints import Hints
from footfall.formats.names import BOX, listed
from footfall.formats.read import TrackFile, holds_tracks, read_tracks
from footfall.formats.table import tracks_as_table, usual_interval, whole_ids
from footfall.formats.whole_frames import on_frames
from footfall.formats.write import FORMAT_OF_SUFFIX, IN_FRAMES, check_track_suffix, write_frames, write_tables
from footfall.measures.tables import with_measures
from footfall.measures.tidy import tidy_table, with_real_dates
from footfall.pipeline.stored_period import Days
from footfall.result import LATER_COLUMNS, SOURCE_TABLES, Result
from footfall.storage.atomic import new_file
from footfall.storage.folder import FIRST_TABLES, TRACKS
from footfall.storage.runs import as_csv_table
from footfall.types import Footage

FORMATS = (*dict.fromkeys(FORMAT_OF_SUFFIX.values()), "boris")
RESULT_TABLES = (*FIRST_TABLES, "tracks", *LATER_COLUMNS, "tidy")


def export(
    source: Any,
    out: PathName,
    *,
    format: str | None = None,
    table: str | None = None,
    only: str | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    overwrite: bool = False,
    **options: Unpack[SourceOptions],
) -> Path:
    """Write a result or tracks for another tool.

    Args:
        source: A Result or its folder, or any tracks that `analyze` takes.
        out: The file. Its suffix gives the format: .txt (MOT), .xml or .zip (CVAT), .csv, .tsv, .parquet or .xlsx.
        format: One of those formats, whatever the suffix; or "boris" for a result's activities and actions,
            which BORIS imports from .xlsx.
        table: Which table of a result. "tidy" has every figure over time in one long table. By default other formats
            get the tracks, and a workbook gets them all, but for the tracks and segments of a project's history.
        only: The name of one source of a result that has several.
        first_day: The first day to write, such as "2027-01-04".
        last_day: The last, which is included.
        overwrite: Let `out` replace a different file.
        options: See `SourceOptions`. `fps` is also the frame rate that MOT and CVAT count in.

    Example:
        >>> footfall.export(footfall.demo("demo").result, "counts.xlsx", table="counts").name
        'counts.xlsx'
    """
    path, hints = Path(out), as_hints(**options)
    asked = format and format.lower()
    if asked not in (None, *FORMATS):
        raise FootfallError("format", f'there is no format called "{format}"', f"Use one of {', '.join(FORMATS)}")
    form = asked if asked and asked != "boris" else check_track_suffix(path)
    if asked == "boris" and form in IN_FRAMES:
        raise FootfallError(path, "BORIS's events are a table", "End the name in .csv, .tsv or .xlsx")
    if table not in (None, *RESULT_TABLES):
        raise FootfallError("table", f'there is no table called "{table}"', f"Use one of {', '.join(RESULT_TABLES)}")
    if table not in (None, "tracks") and (form in IN_FRAMES or asked == "boris"):
        raise FootfallError(path, f"this format cannot hold the {table}", "Write .csv, .parquet or .xlsx")
    if isinstance(source, str | os.PathLike) and path.resolve() == Path(source).resolve():
        raise FootfallError(path, "it would replace what it is made from", "Choose another name")
    days = as_days(first_day, last_day)
    given = _opened(source, hints, only, days, asked == "boris" or table not in (None, "tracks") or any(days))
    is_history = isinstance(source, str | os.PathLike) and (Path(source) / TRACKS).is_dir()
    sheets = [name for name in RESULT_TABLES if not (is_history and name in ("tracks", "segments"))]
    with new_file(path) as file:
        if form in IN_FRAMES:
            _write_in_frames(file, form, _tracks_of(given) if isinstance(given, Result) else given, hints.fps)
        else:
            tables = _tables(given, "boris" if asked == "boris" else table, sheets if form == "xlsx" else [])
            in_text = form in ("csv", "tsv")
            write_tables(file, form, {name: as_csv_table(one) if in_text else one for name, one in tables.items()})
        if not overwrite and path.exists() and not filecmp.cmp(file, path, shallow=False):
            raise FootfallError(
                path, "it already exists, and holds something else", "Choose another name, or add --overwrite"
            )
    return path


def _opened(source: Any, hints: Hints, only: str | None, days: Days, needs_result: bool) -> Result | TrackFile:
    if (result := as_result(source, days)) is None:
        is_path = isinstance(source, str | os.PathLike)
        if needs_result or only or (is_path and Path(source).exists() and not holds_tracks(Path(source))):
            cause = "it is not a result" if needs_result or only else "it is not a result or a track file"
            raise FootfallError(source if is_path else "tracks", cause, "Run `footfall analyze` on it, and export that")
        return read_tracks(source, hints)
    if only is None:
        return result
    if not (footage := tuple(one for one in result.footage if one.name == only)):
        names = ", ".join(one.name for one in result.footage[:5])
        raise FootfallError("only", f'the result has no source called "{only}"', f"Use one of {names}")
    tables = {name: getattr(result, name).filter(source=only) for name in SOURCE_TABLES}
    camera = replace(result.project.camera(footage[0].camera), sources=[only])
    return with_measures(replace(result, footage=footage, project=replace(result.project, cameras=[camera]), **tables))


def _tables(given: Result | TrackFile, name: str | None, sheets: list[str]) -> dict[str, pl.DataFrame]:
    if isinstance(given, TrackFile):
        table = tracks_as_table(given.tracks)
        table = table.with_columns(whole_ids(table["track_id"]))
        if given.clock:
            microseconds = ((pl.col("time") + given.clock.timestamp()) * 1e6).round().cast(pl.Int64)
            zone = getattr(given.clock.tzinfo, "key", None) or "UTC"
            table = table.with_columns(
                clock_time=microseconds.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(zone)
            )
        return {"tracks": table}
    if name == "boris":
        events = aggregated_events(given.activities, given.actions, given.footage)
        if not sheets:
            return {"Aggregated events": events}
        _only_source(given)  # BORIS adds the first sheet to the one observation that is open
        return {"Events": importable_events(events), "Aggregated events": events}
    names = [name] if name else sheets or ["tracks"]
    tables = {one: tidy_table(given) if one == "tidy" else getattr(given, one) for one in names}
    return {one: with_real_dates(table) for one, table in tables.items()} if sheets else tables


def _only_source(result: Result) -> Footage:
    footage, *others = result.footage
    if others:
        fix = f"Choose one with --only: {listed([one.name for one in result.footage], 5)}"
        raise FootfallError("the result", "it has several sources, and this format holds one", fix)
    return footage


def _tracks_of(result: Result) -> TrackFile:
    """Return a track for each person, under their person_id."""
    footage = _only_source(result)
    read = read_tracks(result.tracks["person_id", "time", "x", "y", *BOX], Hints())
    return TrackFile(footage.name, read.tracks, [], None, footage.size, (footage.start, footage.end), footage.rate)


def _write_in_frames(path: Path, form: str, file: TrackFile, fps: float | None) -> None:
    if not (fps := fps or file.fps):
        cause = f"{form.upper()} counts in frames, and its times are seconds"
        raise FootfallError(file.name, cause, "Give the video's frame rate with --fps")
    tracks = file.tracks
    if len(tracks) and not 0 <= round(tracks.time.min() * fps) <= tracks.time.max() * fps + 1 < 1e9:
        cause = "its times are not seconds from the start of a video"
        raise FootfallError(file.name, cause, "Write .csv, .parquet or .xlsx")
    # Frames that were only not sampled are filled in. A longer hole stays one.
    longest_gap = math.ceil(1.5 * (usual_interval(tracks) or 0) * fps - 0.75)
    frames = on_frames(tracks, tracks.time * fps, longest_gap, file.name)
    length = max(round(file.span[1] * fps) if file.span else 0, int(np.max(frames["frame"].to_numpy(), initial=-1)) + 1)
    write_frames(path, form, frames, file.name, length, file.size)
