"""Spans of time that someone has labelled, from a table, BORIS or CAVIAR."""

from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import NAMED_PERSON, clean_labels, label_table, spans_in
from footfall.formats.names import SPANS, listed
from footfall.formats.numbers import clean_ids, numbers_of, unescaped
from footfall.formats.raw import RawTable
from footfall.formats.table import tracks_from_table
from footfall.types import Tracks

_SOURCES = ("source", "media", "observation")  # the roles that may name a span's source
_CAVIAR_ACTIVITIES = {
    "shop enter": "entering", "shop reenter": "entering", "shop exit": "exiting", "windowshop": "browsing",
    "walking": "passing", "immobile": "other",
}  # fmt: skip


@dataclass(frozen=True)
class LabelledSpans:
    """A person's record of who did what and when."""

    spans: pl.DataFrame  # start, end, label, and perhaps empty: person_id, track_id, source, actor, media, observation
    subject: str  # what a message calls it
    tracks: Tracks | None = None  # of the spans' track_id, where the labels come with their own

    def of_sources(self, names: list[str]) -> "LabelledSpans":
        """Give each span the one of `names` that is its source. The file need not say where there is just one."""
        rows = self.spans[_SOURCES].unique(maintain_order=True).rows()
        found = {row: next(filter(None, (_source_called(said, names) for said in row)), None) for row in rows}
        # BORIS names the video, though the tracks may have come from a file of another name.
        videos = {observation or media for _, media, observation in rows}
        if len(names) == len(videos) == 1 and not self.spans["source"].count():
            found = dict.fromkeys(rows, names[0])
        strays = [row for row, name in found.items() if name is None]
        if strays and (len(strays) == len(rows) or any(source or not any(rest) for source, *rest in strays)):
            said = next(filter(None, strays[0]), None)
            cause = f'there is no source called "{said}"' if said else "a span does not say which source it is of"
            raise FootfallError(self.subject, cause, f"Give it a source column with one of {listed(names, 5)}")
        sources = [found[row] for row in self.spans[_SOURCES].rows()]
        return replace(self, spans=self.spans.with_columns(source=pl.Series(sources)).drop_nulls("source"))

    def of_people(self, people: pl.DataFrame) -> "LabelledSpans":
        """Give each span the `person_id` of whoever is nearest to its own track, or 0 if nobody is near.

        `people` has the columns person_id, time, x and y.
        """
        assert self.tracks
        paths = [(person, *own["time", "x", "y"].to_numpy().T) for (person,), own in people.group_by("person_id")]
        nearest = {name: _nearest(self.tracks, track, paths) for track, name in enumerate(self.tracks.ids)}
        person = pl.col("track_id").replace_strict(nearest, default=0, return_dtype=pl.Int64)
        return replace(self, spans=self.spans.with_columns(person_id=person))

    def as_activities(self) -> "LabelledSpans":
        """Rename CAVIAR's labels to footfall's activities."""
        renamed = self.spans.with_columns(pl.col("label").replace(_CAVIAR_ACTIVITIES))
        return replace(self, spans=renamed) if self.tracks else self


def read_spans(given: Any, hints: Hints) -> LabelledSpans:
    """Read labelled spans from a file or a data frame. A span that ends as it starts is a point event."""
    raw, tracks = label_table(given, SPANS, hints), None
    if raw.fps:  # only CAVIAR's files have one, and they label each frame of their own tracks
        tracks = tracks_from_table(raw, Hints()).tracks
        raw, hints = RawTable(_runs(raw, hints.columns.get("label", "context")), raw.subject), Hints()
    raw, subject = raw.with_roles(SPANS, hints.named_columns), str(raw.subject)
    blank = pl.repeat(None, len(raw.table), dtype=pl.String, eager=True)
    columns = dict.fromkeys(SPANS.names, blank) | {role: raw[role] for role in raw.roles}
    texts = {role: unescaped(columns[role].cast(pl.String).str.strip_chars()).replace("", None) for role in _SOURCES}
    if "observation" in raw and "status" in raw:  # BORIS's own Source is the players and their files
        texts |= {"source": blank, "media": texts["media"] if "media" in raw else texts["source"]}
    texts["actor"] = clean_ids(columns["actor"]).replace("No_focal_subject", None)
    named = texts["actor"].str.extract(NAMED_PERSON).cast(pl.Float64)
    spans = spans_in(raw, hints).with_columns(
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
    return LabelledSpans(spans.drop("row", "status"), subject, tracks)


def _runs(raw: RawTable, label: str) -> pl.DataFrame:
    """Turn a label for each frame into a span for each run of one label."""
    assert raw.fps
    if label not in raw.table:
        raise FootfallError(raw.subject, f'it has no labels called "{label}"', "Use context, situation or movement")
    table = raw.table.select("track_id", label=label, frame=numbers_of(raw.table["frame"], raw)).drop_nulls()
    table = table.unique(["track_id", "frame"], keep="first").sort("track_id", "frame")
    run = pl.struct("track_id", "label", lag=pl.col("frame") - pl.int_range(pl.len())).rle_id()
    times = {"start": pl.min("frame") / raw.fps, "end": (pl.max("frame") + 1) / raw.fps}
    return table.group_by(run.alias("run"), maintain_order=True).agg(pl.first("track_id", "label"), **times)


def _source_called(said: str | None, names: list[str]) -> str | None:
    if said is None or said in names:
        return said
    stem = PureWindowsPath(said).stem.lower()
    alike = [name for name in names if Path(name).stem.lower() == stem]
    return alike[0] if len(alike) == 1 else None


def _nearest(tracks: Tracks, track: int, paths: list[tuple[Any, ...]]) -> int:
    """Return the person whose feet are within half the track's height of its own for longest, or 0."""
    rows, best = tracks.rows(track), (0, 0)
    time, (x, y) = tracks.time[rows], tracks.points[rows].T
    if tracks.boxes is None:
        return 0
    reach = (tracks.boxes[rows, 2:] - tracks.boxes[rows, :2]).max(axis=1).clip(1) / 2
    for person, times, xs, ys in paths:
        apart = np.hypot(np.interp(time, times, xs, np.inf, np.inf) - x, np.interp(time, times, ys) - y)
        best = max(best, ((1 - apart / reach).clip(0).sum(), -person))
    return -best[1]
