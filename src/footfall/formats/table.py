"""Conversion between `Tracks` and a table with one row for each observation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.classes import wanted_rows
from footfall.formats.hints import Hints
from footfall.formats.names import BOX, TRACKS, Column, listed
from footfall.formats.numbers import numbers_of
from footfall.formats.places import in_pixels, places_of
from footfall.formats.raw import RawTable, rows_left_out
from footfall.formats.times import Times, times_of, with_dates
from footfall.formats.track_order import BLANK, UNTRACKED, number_tracks, sort_into_tracks, whole_seconds
from footfall.samples import TRACK_BREAK_S
from footfall.types import Bools, Floats, Ints, Span, Tracks

__all__ = ["BOX", "TrackFile", "TrackerLog", "tracks_as_table", "tracks_from_table", "usual_interval", "whole_ids"]

TIMES_CHECKED = 5000
MIN_INTERVAL_S = 2e-4
MAX_CLASHES = 0.2  # the share of rows that may put one id in a second place at one time
METRES = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001}
FPS_RANGE = (1e-3, 1e5)


class TrackerLog(NamedTuple):
    """When a tracker is known to have been running, as whole seconds in order."""

    rows: Floats  # of any kind, even those that are left out
    empty: Floats  # rows with a time and nobody in them


@dataclass(frozen=True)
class TrackFile:
    """The tracks that were read from one source, and what it says about them."""

    name: str
    tracks: Tracks
    notes: list[str]
    clock: datetime | None = None  # of time 0, with its zone, where the times were clock times
    size: tuple[int, int] | None = None  # of the picture, where the file gives it
    span: Span | None = None  # the time that it says it covers, which takes in all its tracks
    fps: float | None = None  # where its times came from frame numbers
    log: TrackerLog | None = None  # where it does not say which frames it covers
    metres_per_unit: float | None = None


def tracks_from_table(raw: RawTable, hints: Hints) -> TrackFile:
    """Convert a reader's rows to people's tracks, in seconds. Each kind of row that is dropped gets a note."""
    raw = _with_track_roles(raw, hints.columns)
    fps = _frame_rate(raw, hints)
    time, clock = _times(raw, hints, fps)
    places, more_notes = places_of(raw, hints.columns)
    size, metres = raw.size, METRES.get(raw.roles["x"].unit) if "x" in raw and len(places) == 2 else None
    if not metres and (picture := raw.size or hints.size) and (scaled := in_pixels(places, picture)):
        places, size = scaled, picture
    ids, track = number_tracks(raw["track_id"])
    _check_one_source(raw, track, time)
    rows = pl.DataFrame({"time": time, **places})
    nobody = time.filter(places["x"].is_null() & pl.Series(track == BLANK)) if places["x"].has_nulls() else time.clear()
    keep, notes = wanted_rows(raw, hints.classes, track, rows)
    if keep is not None:
        track, rows = track[keep], rows.filter(keep)
    if track.min(initial=0) < 0 or any(column.has_nulls() for column in rows):
        keep = _usable(raw, track, rows, notes)
        track, rows = track[keep], rows.filter(keep)
    if any(column.has_nulls() for column in rows):  # only some rows have boxes
        rows = rows["time", "x", "y"]
    tracks = _without_repeats(*sort_into_tracks(ids, track, rows), raw.subject, notes)
    _check_times(tracks, raw.subject, raw.roles.get("time") if not fps else None)
    span, log = None, None
    if raw.frames and fps:
        first, last = raw.frames[0] / fps, raw.frames[1] / fps
        span = float(tracks.starts.min(initial=first)), float(tracks.ends.max(initial=last))
    else:
        log = TrackerLog(whole_seconds(time), whole_seconds(nobody))
        if len(tracks.time) < time.count():  # the rows that were left out also show that the tracker ran
            first, last = np.nanmin(time.to_numpy()), np.nanmax(time.to_numpy())
            span = float(first), float(tracks.ends.max(initial=last))
    return TrackFile(str(raw.subject), tracks, [*raw.notes, *notes, *more_notes], clock, size, span, fps, log, metres)


def tracks_as_table(tracks: Tracks, id_column: str = "track_id") -> pl.DataFrame:
    """Return a row for each observation: the id, time, x and y, and the box's sides if there are boxes."""
    boxes = {} if tracks.boxes is None else dict(zip(BOX, tracks.boxes.T, strict=True))
    ids = pl.Series(tracks.ids, dtype=pl.String).gather(tracks.owner)
    x, y = tracks.points.T
    return pl.DataFrame({id_column: ids, "time": tracks.time, "x": x, "y": y, **boxes})


def whole_ids(ids: pl.Series) -> pl.Series:
    """Return text ids as integers, if that changes none of them."""
    numbers = ids.cast(pl.Int64, strict=False)
    return numbers if numbers.cast(pl.String).equals(ids) else ids


def usual_interval(tracks: Tracks) -> float | None:
    """Return the median seconds between a track's rows, from a sample; or None if no track has two."""
    rows = np.arange(1, len(tracks.time), len(tracks.time) // TIMES_CHECKED + 1)
    rows = rows[tracks.offsets[np.searchsorted(tracks.offsets, rows)] != rows]
    return float(np.median(tracks.time[rows] - tracks.time[rows - 1])) if len(rows) else None


def _with_track_roles(raw: RawTable, given: Mapping[str, str]) -> RawTable:
    """Match the columns to roles, apart from empty columns that can be done without."""
    names = raw.table.columns
    found = TRACKS.match(names, given)
    for ours, theirs in given.items():
        if theirs and (role := "time" if ours.startswith("time_") else ours) in TRACKS.names and role not in found:
            raise FootfallError(raw.subject, f'it has no column "{theirs}", only {listed(names)}', "Correct --columns")
    if "track_id" in found and found["track_id"].key == "trackerid" and not {"time", "frame", "date"} & found.keys():
        fix = 'Add the frame where it is written, as in sink.append(detections, {"frame": number}), and give --fps'
        raise FootfallError(raw.subject, "it has no frame or time column, which supervision does not write", fix)
    roles = dict(raw.with_roles(TRACKS, given).roles)
    for role, column in list(roles.items()):
        if raw.table[column.name].null_count() == len(raw.table) > 0 and not TRACKS.missing(roles.keys() - {role}):
            del roles[role]
    return replace(raw, roles=roles)


def _frame_rate(raw: RawTable, hints: Hints) -> float | None:
    """Return the rate that turns frames into seconds, or None where the table's own times are to be used."""
    if "frame" not in raw or ("time" in raw and not hints.fps):
        return None
    fps = hints.fps or raw.fps
    if not fps and "fps" in raw and len(rates := numbers_of(raw["fps"], raw).drop_nulls().unique()):
        fps = rates[0] if len(rates) == 1 else None  # one that varies is how fast the tracker ran
    if not fps:
        raise FootfallError(raw.subject, "it has frame numbers but no times", "Give the frame rate with --fps")
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise FootfallError(raw.subject, f"{fps:g} frames a second cannot be right", "Give the true rate with --fps")
    return fps


def _times(raw: RawTable, hints: Hints, fps: float | None) -> Times:
    def stated(role: str, rows: int | None = None) -> Times:
        column = raw[role][:rows]
        if role == "time" and "date" in raw:
            column = with_dates(column, raw["date"][:rows])
        return times_of(column, raw.roles[role].unit, raw, hints)

    if fps:
        frames = raw["frame"]
        if frames.dtype == pl.String:  # a frame may go by the name of its picture
            frames = frames.str.replace(r"(?i)^.*?(\d+)\.(jpe?g|png|bmp|tiff?|webp)$", "$1")
        time, clock = (numbers_of(frames, raw) - raw.first_frame) / fps, None
    else:
        time, clock = stated("time" if "time" in raw else "date")
        just_t = "time" in raw and raw.roles["time"].is_like(Column("t", "t", "")) and "time" not in hints.columns
        if just_t and hints.fps and not clock and (time % 1 == 0).all():
            fix = "Say which with --columns frame=t or --columns time=t"
            raise FootfallError(raw.subject, "its t column may count frames or seconds", fix)
    # Beside frames or plain seconds, a column of clock times only says when they began.
    for role in ("clock", "time") if fps else ("clock",):
        if clock is None and role in raw:
            with suppress(FootfallError, OverflowError):
                seconds, start = stated(role, 100)
                if start and len(lags := (seconds - time[:100]).drop_nulls()):
                    clock = (start.astimezone(UTC) + timedelta(seconds=lags[0])).astimezone(start.tzinfo)
    return time, clock


def _check_one_source(raw: RawTable, track: Ints, time: pl.Series) -> None:
    """Raise if the table mixes cameras or videos that each count ids and time from their own start."""
    if "source" not in raw or (source := raw["source"].cast(pl.String)).n_unique() < 2:
        return
    if raw.roles["source"].key == "source" and not source.str.contains(".", literal=True).any():
        return  # no file names, but such words as "detected" and "predicted"
    table = pl.DataFrame({"source": source, "track": track, "time": time}).filter(pl.col("track") >= 0).drop_nulls()
    spans = table.group_by("source").agg(first=pl.min("time"), last=pl.max("time")).sort("first", "source")
    overlap = (spans["first"][1:] < spans["last"][:-1]).any()
    if overlap and table.select("source", "track").unique()["track"].is_duplicated().any():
        cause = f"it holds the tracks of several sources ({listed(spans['source'].to_list(), 3)}), which share ids"
        raise FootfallError(raw.subject, cause, "Give each its own file; or if they are one, add --columns source=")


def _usable(raw: RawTable, track: Ints, rows: pl.DataFrame, notes: list[str]) -> Bools:
    """Mark the rows that have an id, a time and a place, and add notes on the others."""
    no_time, no_x, no_y = (rows[name].is_null().to_numpy() for name in ("time", "x", "y"))
    empty, incomplete = no_x & no_y & (track == BLANK), no_time | no_x | no_y | (track == BLANK)
    dropped = incomplete | (track == UNTRACKED)
    if dropped.all() and not empty.all():
        fix = "These are detections: run a tracker on them" if (track < 0).all() else TRACKS.fix
        raise FootfallError(raw.subject, "no row has both a track's id and all its values", fix)
    notes += rows_left_out(raw.subject, int((incomplete & ~empty).sum()), "with an empty value")
    notes += rows_left_out(raw.subject, int((dropped & ~incomplete).sum()), "with id -1 (untracked)")
    return ~dropped


def _without_repeats(tracks: Tracks, repeats: Ints, subject: object, notes: list[str]) -> Tracks:
    """Drop the rows `repeats`, which repeat a time in their track, or spread them out if there are many."""
    if not len(repeats):
        return tracks
    if len(repeats) > len(tracks) and (tracks.starts == tracks.ends).all():
        raise FootfallError(subject, "all the points of each track have the same time", TRACKS.fix)
    fresh = np.ones(len(tracks.time), bool)
    fresh[repeats] = False
    clashes = np.count_nonzero((tracks.points[repeats] != tracks.points[repeats - 1]).any(axis=1))
    if clashes > MAX_CLASHES * len(fresh) and clashes > 10:
        return _spread(tracks, fresh, subject, notes)
    notes.append(f"{subject}: {len(repeats):,} rows that repeat a track's time were left out.")
    return tracks.where(fresh)


def _spread(tracks: Tracks, fresh: Bools, subject: object, notes: list[str]) -> Tracks:
    """Spread the rows of a log that is stamped in whole seconds evenly over each second."""
    firsts = np.flatnonzero(fresh)
    sizes = np.diff(firsts, append=len(fresh))
    if (tracks.time % 1).any() or (usual := np.median(sizes)) < 3:
        cause = "many of its rows put one id in two places at one time"
        raise FootfallError(subject, cause, "Give each recording its own file, and each frame its own time")
    slots = np.maximum(sizes, usual)
    late = np.where(np.isin(firsts, tracks.offsets), slots - sizes, 0)  # a track's first rows end their second
    notes.append(f"{subject}: its times are whole seconds, so the rows of each second were spread evenly over it.")
    shares = (np.arange(len(fresh)) - np.repeat(firsts - late, sizes)) / np.repeat(slots, sizes)
    return replace(tracks, time=tracks.time + shares)


def _check_times(tracks: Tracks, subject: object, column: Column | None) -> None:
    usual = usual_interval(tracks)
    if usual is not None and not (MIN_INTERVAL_S if column else 0) <= usual <= TRACK_BREAK_S:
        cause = f"a track's points are usually {usual:g} s apart"
        if column is None:
            raise FootfallError(subject, f"{cause}, which is too far to follow", "Check the frame rate")
        fix = f'For milliseconds add --columns "time_ms={column.name}", and for frames "frame={column.name}" and --fps'
        raise FootfallError(subject, f"{cause}, so its times do not look like seconds", fix)
