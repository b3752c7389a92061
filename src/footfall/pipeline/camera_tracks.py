"""The people of one recording, before any zone is looked at: what every kind of source is turned into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from footfall.formats.names import BOX
from footfall.formats.table import TrackerLog
from footfall.result import FOUND_TABLES, Result
from footfall.tracking import tracklets
from footfall.types import Activity, Floats, Footage, Tracks, offsets_of


@dataclass(frozen=True, eq=False)
class CameraTracks:
    """One recording of one camera. A person's `person_id` is their place in `people`, plus 1."""

    footage: Footage
    people: Tracks
    notes: Sequence[str] = ()
    actions: Sequence[Activity] = ()
    thumbnails: Sequence[bytes] = ()  # a JPEG for each person, or none
    log: TrackerLog | None = None  # of a track file whose outages have yet to be found
    published: Sequence[Activity] | None = None  # of a live run, which are used in place of decoding
    files: Sequence[str] = ()  # the names of the sources that it has just been read from


def recordings_of(result: Result, as_decided: bool = False) -> list[CameraTracks]:
    """Return the people of each source of a result as they were found, before any correction.

    They are to be decoded again, unless `as_decided` gives them the activities that were found.
    """
    tables = {name: getattr(result, name) for name in (*FOUND_TABLES, *FOUND_TABLES.values())}
    parts = {name: table.partition_by("source", as_dict=True) for name, table in tables.items() if len(table)}
    corrected, regrouped = set(result.corrections["source"]), parts.get("found_tracks", {})

    def found(name: str, source: str) -> pl.DataFrame:
        changed = source in corrected if name in ("activities", "actions") else (source,) in regrouped
        return parts.get(f"found_{name}" if changed else name, {}).get((source,), tables[name].clear())

    recordings = []
    for footage in result.footage:
        recording = _from_tables(footage, *(found(name, footage.name) for name in ("tracks", "actions", "thumbnails")))
        columns = ("person_id", "activity", "start", "end", "time", "zone", "confidence", "origin", "id")
        rows = found("activities", footage.name)[columns].iter_rows()
        published = [Activity(person - 1, *row) for person, *row in rows] if as_decided else None
        recordings.append(replace(recording, published=published))
    return recordings


def _from_tables(
    footage: Footage, tracks: pl.DataFrame, actions: pl.DataFrame, thumbnails: pl.DataFrame
) -> CameraTracks:
    place = {person: track for track, person in enumerate(tracks["person_id"].unique(maintain_order=True))}
    rows = actions["person_id", "action", "start", "end", "confidence"].rows()
    bouts = [whole_span(place[person], *bout) for person, *bout in rows]
    pictures = dict(thumbnails["person_id", "jpeg"].iter_rows())
    return CameraTracks(
        footage, _people_in_table(tracks), footage.notes, bouts, [pictures.get(person, b"") for person in place]
    )


def _people_in_table(table: pl.DataFrame) -> Tracks:
    """Return the people in one source's rows of a Result's `tracks`."""
    people = table.group_by("person_id", maintain_order=True).agg(pl.col("track_ids").first(), pl.len())
    time, points, boxes = (
        np.array(table[columns].to_numpy(), order="C") for columns in ("time", ["x", "y"], list(BOX))
    )
    offsets = offsets_of(people["len"].to_numpy())
    return Tracks(people["track_ids"].to_list(), offsets, time, points, None if np.isnan(boxes).any() else boxes)


def corrected_people(result: Result, source: str) -> CameraTracks:
    """Return the people of one source as the result's tables number them, after any merges and splits."""
    footage = next(one for one in result.footage if one.name == source)
    return CameraTracks(footage, _people_in_table(result.tracks.filter(source=source)))


def people_in_rows(ids: Sequence[str], observations: Sequence[Floats]) -> Tracks:
    """Return people from the (n, 7) rows of each: time, box and feet, in the order that a tracklet has them."""
    rows = np.concatenate([np.empty((0, tracklets.FEET.stop)), *observations])
    time, feet, boxes = (np.array(rows[:, part], order="C") for part in (tracklets.TIME, tracklets.FEET, tracklets.BOX))
    return Tracks(ids, offsets_of([len(own) for own in observations]), time, feet, boxes)


def whole_span(track: int, name: str, start: float, end: float, confidence: float) -> Activity:
    """Return what a model says of a span of time, in which it knows of no zone or special moment."""
    return Activity(track, name, start, end, (start + end) / 2, "", confidence, "model")
