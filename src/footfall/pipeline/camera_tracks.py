"""How a source is read, and what that gives before any zone is looked at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from footfall.detection.networks.function import FunctionNetwork
from footfall.formats.table import BOX, TrackerLog
from footfall.result import Result
from footfall.types import Activity, Footage, Tracks, offsets_of


@dataclass(frozen=True)
class VideoOptions:
    """How video is read."""

    detector: str | FunctionNetwork | None = None
    identity: str | None = None  # of the detector's file
    every_frame: bool = False
    blur: bool = True


@dataclass(frozen=True)
class CameraTracks:
    footage: Footage
    people: Tracks
    notes: Sequence[str] = ()
    actions: Sequence[Activity] = ()
    thumbnails: Sequence[bytes] = ()  # one for each person, or none
    log: TrackerLog | None = None  # of a tracker whose silences have yet to be judged


def readings_of(result: Result) -> list[CameraTracks]:
    """A result's sources, to be interpreted afresh."""
    tables = (result.tracks, result.actions, result.thumbnails)
    by_source = [table.partition_by("source", as_dict=True) for table in tables]
    return [
        _stored(
            footage,
            *(parts.get((footage.name,), table.clear()) for parts, table in zip(by_source, tables, strict=True)),
        )
        for footage in result.footage
    ]


def _stored(footage: Footage, tracks: pl.DataFrame, actions: pl.DataFrame, thumbnails: pl.DataFrame) -> CameraTracks:
    place = {person: track for track, person in enumerate(tracks["person_id"].unique(maintain_order=True))}
    bouts = [
        Activity(place[person], name, start, end, (start + end) / 2, "", sure)
        for person, name, start, end, sure in actions["person_id", "action", "start", "end", "confidence"].rows()
    ]
    pictures = dict(thumbnails["person_id", "jpeg"].iter_rows())
    return CameraTracks(footage, stored_people(tracks), (), bouts, [pictures.get(person, b"") for person in place])


def stored_people(table: pl.DataFrame) -> Tracks:
    """From one source's rows of a Result's tracks."""
    people = table.group_by("person_id", maintain_order=True).agg(pl.col("track_ids").first(), pl.len())
    time, points, boxes = (
        np.array(table[columns].to_numpy(), order="C") for columns in ("time", ["x", "y"], list(BOX))
    )
    offsets = offsets_of(people["len"].to_numpy())
    return Tracks(people["track_ids"].to_list(), offsets, time, points, None if np.isnan(boxes).any() else boxes)
