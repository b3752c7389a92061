"""Labels for tracks, and time spans that someone has labelled."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.boris import pair_events
from footfall.formats.frames import from_memory
from footfall.formats.hints import Hints
from footfall.formats.names import LABELS, SPANS, Vocabulary, listed
from footfall.formats.numbers import clean_ids, first_spelling, numbers_of, unescaped
from footfall.formats.raw import RawTable, TableFile, rows_left_out
from footfall.formats.read import name_of, read_table
from footfall.formats.table import tracks_from_table
from footfall.formats.times import times_of
from footfall.types import Tracks

NAMED_PERSON = r"(?i)^(?:person|track)[ _]?(\d+)$"

_SOURCES = ("source", "media", "observation")  # the roles that may name a span's source
_CAVIAR_ACTIVITIES = {
    "shop enter": "entering", "shop reenter": "entering", "shop exit": "exiting", "windowshop": "browsing",
    "walking": "passing", "immobile": "other",
}  # fmt: skip


def read_labels(given: Any, hints: Hints) -> tuple[dict[str, str], str]:
    """Return the label of each track id, and what to call the labels in a message.

    `given` is a path, a data frame or a mapping. Where labels are for spans of time or for frames, a track gets the
    one that it has for longest.
    """
    if isinstance(given, Mapping):
        given = pl.DataFrame({"track_id": map(str, given), "label": map(str, given.values())})
    raw = label_table(given, LABELS, hints).with_roles(LABELS, hints.named_columns)
    ids = clean_ids(raw["track_id"])
    if raw.roles["track_id"].key == "subject":
        ids = ids.str.replace(NAMED_PERSON, "$1")
    table = pl.DataFrame({"track": ids, "label": clean_labels(raw["label"])})
    if ("start" in raw and "end" in raw) or ("time" in raw and "status" in raw):
        table = table.hstack(spans_in(raw, hints)).with_columns(weight=pl.col("end") - pl.col("start"))
    elif "time" in raw or "frame" in raw:
        table = table.with_columns(weight=1)
    elif len(twice := table.drop_nulls().unique(maintain_order=True).filter(pl.col("track").is_duplicated())):
        track, labels = twice["track"][0], twice.filter(track=twice["track"][0])["label"]
        raise FootfallError(raw.subject, f"track {track} is both {labels[0]} and {labels[1]}", "Keep one of them")
    table = table.drop_nulls(["track", "label"])
    if "weight" in table:
        table = table.group_by("track", "label", maintain_order=True).agg(pl.sum("weight"))
        table = table.sort("weight", descending=True, maintain_order=True).unique("track", keep="first")
    return dict(table["track", "label"].rows()), str(raw.subject)


def has_labels(given: Any, hints: Hints) -> bool:
    """Return whether tracks come with their own labels. The class of object does not count as one."""
    try:
        raw = label_table(given, LABELS, hints).with_roles(LABELS, hints.named_columns)
    except FootfallError:
        return False
    return raw.roles["label"].key not in ("class", "category") or "label" in hints.columns


def label_table(given: Any, vocabulary: Vocabulary, hints: Hints) -> RawTable:
    """Read a file or a data frame of labels. Columns that `hints` gives by position are the tracks', and not these."""
    if not isinstance(given, str | os.PathLike):
        return from_memory(given, "the labels")
    path = Path(given)
    return read_table(TableFile(path, name_of(path), vocabulary, replace(hints, columns=hints.named_columns)))


def clean_labels(column: pl.Series) -> pl.Series:
    """Return labels as text, in which those that differ only in case or in their spaces take their first spelling."""
    text = column.cast(pl.String).str.normalize("NFC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    return first_spelling(unescaped(text).replace("", None))


def spans_in(raw: RawTable, hints: Hints) -> pl.DataFrame:
    """Return the `start` and the `end` of each row in seconds, which for clock times are Unix time."""

    def seconds(role: str) -> pl.Series:
        times, clock = times_of(raw[role], raw.roles[role].unit, raw, hints)
        return times + clock.timestamp() if clock else times

    if "start" in raw and "end" in raw:
        return pl.DataFrame({"start": seconds("start"), "end": seconds("end")})
    return pair_events(raw, seconds("time"))


@dataclass(frozen=True)
class LabelledSpans:
    """A person's record of who did what and when."""

    spans: pl.DataFrame  # start, end, label, and perhaps empty: person_id, track_id, source, actor, media, observation
    subject: str  # what a message calls it
    tracks: Tracks | None = None  # of the spans' track_id, where the labels come with their own
    notes: tuple[str, ...] = ()  # for the user

    def of_sources(self, names: list[str]) -> LabelledSpans:
        """Give each span the one of `names` that is its source. The file need not say where there is just one."""
        rows = self.spans[_SOURCES].unique(maintain_order=True).rows()
        found = {row: next(filter(None, (source_called(said, names) for said in row)), None) for row in rows}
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
        spans = self.spans.with_columns(source=pl.Series(sources)).drop_nulls("source")
        notes = rows_left_out(self.subject, len(sources) - len(spans), "of other sources")
        return replace(self, spans=spans, notes=(*self.notes, *notes))

    def of_people(self, people: pl.DataFrame) -> LabelledSpans:
        """Give each span the `person_id` of whoever is nearest to its own track, or 0 if nobody is near.

        `people` has the columns person_id, time, x and y.
        """
        assert self.tracks
        paths = [(person, *own["time", "x", "y"].to_numpy().T) for (person,), own in people.group_by("person_id")]
        nearest = {name: _nearest(self.tracks, track, paths) for track, name in enumerate(self.tracks.ids)}
        person = pl.col("track_id").replace_strict(nearest, default=0, return_dtype=pl.Int64)
        return replace(self, spans=self.spans.with_columns(person_id=person))

    def as_activities(self) -> LabelledSpans:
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
    sound = pl.col("end") >= pl.col("start")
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


def source_called(said: str | None, names: list[str]) -> str | None:
    """Return the one of `names` that a user means, who may add its folder or leave out its suffix."""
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
