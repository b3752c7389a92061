"""Time spans that someone has labelled."""

import os
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.file_kinds import kind_of
from footfall.formats.hints import Hints
from footfall.formats.labels import NAMED_PERSON, clean_labels, label_table, spans_in
from footfall.formats.names import SPANS, listed
from footfall.formats.numbers import clean_ids, numbers_of, unescaped
from footfall.formats.open_table import check_file, name_of, open_table
from footfall.formats.raw import RawTable
from footfall.formats.table import tracks_from_table
from footfall.types import Tracks

_TEXTS = ("source", "media", "observation")
_CAVIAR_ACTIVITIES = {
    "shop enter": "entering", "shop reenter": "entering", "shop exit": "exiting", "windowshop": "browsing",
    "walking": "passing", "immobile": "other",
}  # fmt: skip


@dataclass(frozen=True)
class Coding:
    spans: pl.DataFrame  # start, end, label, and perhaps empty: person_id, track_id, source, actor, media, observation
    subject: str
    tracks: Tracks | None = None  # of the spans' track_id, where the labels come with their own

    def of_sources(self, names: list[str]) -> "Coding":
        """Each span with the name of its source, which may be left out where there is just one."""
        rows = self.spans["source", "media", "observation"].unique(maintain_order=True).rows()
        found = {row: next(filter(None, (_source_called(said, names) for said in row)), None) for row in rows}
        # BORIS names the video, though the tracks may have come from a file of another name.
        if len(names) == len({row[2] or row[1] for row in rows}) == 1 and not any(_is_stated(row) for row in rows):
            found = dict.fromkeys(rows, names[0])
        strays = [row for row, name in found.items() if name is None]
        if strays and (len(strays) == len(rows) or any(_is_stated(row) or not any(row) for row in strays)):
            said = next(filter(None, strays[0]), None)
            cause = f'there is no source called "{said}"' if said else "a span does not say which source it is of"
            raise FootfallError(self.subject, cause, f"Give it a source column with one of {listed(names, 5)}")
        sources = [found[row] for row in self.spans["source", "media", "observation"].rows()]
        return replace(self, spans=self.spans.with_columns(source=pl.Series(sources)).drop_nulls("source"))

    def of_people(self, people: pl.DataFrame) -> "Coding":
        """Each of its own tracks as the person who is nearest to it, or as person 0 if nobody is near.

        `people` has the columns person_id, time, x and y.
        """
        assert self.tracks
        paths = [(person, *own["time", "x", "y"].to_numpy().T) for (person,), own in people.group_by("person_id")]
        nearest = {name: _nearest(self.tracks, track, paths) for track, name in enumerate(self.tracks.ids)}
        person = pl.col("track_id").replace_strict(nearest, default=0, return_dtype=pl.Int64)
        return replace(self, spans=self.spans.with_columns(person_id=person))

    def as_activities(self) -> "Coding":
        """With footfall's names for CAVIAR's."""
        renamed = self.spans.with_columns(pl.col("label").replace(_CAVIAR_ACTIVITIES))
        return replace(self, spans=renamed) if self.tracks else self


def read_spans(given: Any, hints: Hints) -> Coding:
    """A span that ends as it starts is a point event."""
    tracks = None
    if isinstance(given, str | os.PathLike):
        check_file(path := Path(given))
        if kind_of(path) == "xml":
            raw = open_table(path, name_of(path), SPANS, {})
            tracks = tracks_from_table(raw, Hints()).tracks if raw.fps else None
            given = _runs(raw, hints.columns.get("label", "context")) if tracks else given
    raw, found = label_table(given, SPANS, hints if tracks is None else Hints())
    subject = name_of(path) if tracks else str(raw.subject)
    blank = pl.repeat(None, len(raw.table), dtype=pl.String, eager=True)
    columns = {part: raw.table[found[part].name] if part in found else blank for part in SPANS.parts}
    texts = {part: unescaped(columns[part].cast(pl.String).str.strip_chars()).replace("", None) for part in _TEXTS}
    if "observation" in found and "status" in found:  # BORIS's own Source is the players and their files
        texts |= {"source": blank, "media": texts["media"] if "media" in found else texts["source"]}
    texts["actor"] = clean_ids(columns["actor"]).replace("No_focal_subject", None)
    named = texts["actor"].str.extract(NAMED_PERSON).cast(pl.Float64)
    spans = spans_in(raw, found, hints).with_columns(
        **texts,
        label=clean_labels(columns["label"]),
        track_id=clean_ids(columns["track_id"]),
        person_id=numbers_of(columns["person_id"], raw).fill_null(named).cast(pl.Int64, strict=False),
        status=columns["status"].cast(pl.String).str.strip_chars().str.to_uppercase().fill_null(""),
    )
    spans = spans.with_row_index("row").drop_nulls("label").filter(pl.col("status") != "STOP")
    is_point = pl.col("status") == "POINT"
    spans = spans.with_columns(end=pl.when(is_point).then("start").otherwise("end"))
    sound = (pl.col("end") > pl.col("start")) | (is_point & pl.col("start").is_not_null())
    if len(wrong := spans.filter(~sound.fill_null(False))):
        raise FootfallError(subject, f"{raw.where(wrong['row'][0])} does not have a start and a later end", SPANS.fix)
    if spans.is_empty():
        raise FootfallError(subject, "it labels no time", SPANS.fix)
    return Coding(spans.drop("row", "status"), subject, tracks)


def _runs(raw: RawTable, label: str) -> pl.DataFrame:
    """From a label for each frame, as CAVIAR gives them."""
    assert raw.fps
    if label not in raw.table:
        raise FootfallError(raw.subject, f'it has no labels called "{label}"', "Use context, situation or movement")
    table = raw.table.select("track_id", label=label, frame=numbers_of(raw.table["frame"], raw)).drop_nulls()
    table = table.unique(["track_id", "frame"], keep="first").sort("track_id", "frame")
    run = pl.struct("track_id", "label", lag=pl.col("frame") - pl.int_range(pl.len())).rle_id()
    times = {"start": pl.min("frame") / raw.fps, "end": (pl.max("frame") + 1) / raw.fps}
    return table.group_by(run.alias("run"), maintain_order=True).agg(pl.first("track_id", "label"), **times)


def _is_stated(row: tuple[str | None, ...]) -> bool:
    return row[0] is not None


def _source_called(said: str | None, names: list[str]) -> str | None:
    if said is None or said in names:
        return said
    stem = PureWindowsPath(said).stem.lower()
    alike = [name for name in names if Path(name).stem.lower() == stem]
    return alike[0] if len(alike) == 1 else None


def _nearest(tracks: Tracks, track: int, paths: list[tuple[Any, ...]]) -> int:
    """Whoever's feet are within half the track's height of its own for longest."""
    rows, best = tracks.rows(track), (0, 0)
    time, (x, y) = tracks.time[rows], tracks.points[rows].T
    if tracks.boxes is None:
        return 0
    reach = (tracks.boxes[rows, 2:] - tracks.boxes[rows, :2]).max(axis=1).clip(1) / 2
    for person, times, xs, ys in paths:
        apart = np.hypot(np.interp(time, times, xs, np.inf, np.inf) - x, np.interp(time, times, ys) - y)
        best = max(best, ((1 - apart / reach).clip(0).sum(), -person))
    return -best[1]
