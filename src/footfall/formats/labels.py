"""Labels for tracks, and what they share with labelled spans of time."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.boris import pair_events
from footfall.formats.frames import from_memory
from footfall.formats.hints import Hints
from footfall.formats.names import LABELS, Vocabulary
from footfall.formats.numbers import clean_ids, first_spelling, unescaped
from footfall.formats.raw import RawTable, TableFile
from footfall.formats.read import name_of, read_table
from footfall.formats.times import times_of

NAMED_PERSON = r"(?i)^(?:person|track)[ _]?(\d+)$"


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
