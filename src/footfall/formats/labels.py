"""Labels for tracks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.boris import paired
from footfall.formats.frames import from_memory
from footfall.formats.hints import Hints
from footfall.formats.names import LABELS, Column, Vocabulary
from footfall.formats.numbers import clean_ids, unescaped
from footfall.formats.open_table import name_of, open_table
from footfall.formats.raw import RawTable
from footfall.formats.times import times_of

NAMED_PERSON = r"(?i)^(?:person|track)[ _]?(\d+)$"


def read_labels(given: Any, hints: Hints) -> tuple[dict[str, str], str]:
    """The label of each track id, and what to call them in a message.

    Where labels are for spans of time or for frames, a track gets the one that it has for longest.
    """
    if isinstance(given, Mapping):
        given = pl.DataFrame({"track_id": map(str, given), "label": map(str, given.values())})
    raw, found = label_table(given, LABELS, hints)
    ids, subject = clean_ids(raw.table[found["track_id"].name]), str(raw.subject)
    if found["track_id"].key == "subject":
        ids = ids.str.replace(NAMED_PERSON, "$1")
    table = pl.DataFrame({"track": ids, "label": clean_labels(raw.table[found["label"].name])})
    if {"start", "end"} <= found.keys() or {"time", "status"} <= found.keys():
        table = table.hstack(spans_in(raw, found, hints)).with_columns(weight=pl.col("end") - pl.col("start"))
    elif {"time", "frame"} & found.keys():
        table = table.with_columns(weight=1)
    elif len(twice := table.drop_nulls().unique(maintain_order=True).filter(pl.col("track").is_duplicated())):
        track, labels = twice["track"][0], twice.filter(track=twice["track"][0])["label"]
        raise FootfallError(subject, f"track {track} is both {labels[0]} and {labels[1]}", "Keep one of them")
    table = table.drop_nulls(["track", "label"])
    if "weight" in table:
        table = table.group_by("track", "label", maintain_order=True).agg(pl.sum("weight"))
        table = table.sort("weight", descending=True, maintain_order=True).unique("track", keep="first")
    return dict(table["track", "label"].rows()), subject


def has_labels(given: Any, hints: Hints) -> bool:
    """Whether tracks come with their own, which the class of object is not."""
    try:
        return (
            label_table(given, LABELS, hints)[1]["label"].key not in ("class", "category") or "label" in hints.columns
        )
    except FootfallError:
        return False


def label_table(given: Any, vocabulary: Vocabulary, hints: Hints) -> tuple[RawTable, dict[str, Column]]:
    """A file or a data frame as a table, and the column for each part."""
    named = {ours: theirs for ours, theirs in hints.columns.items() if not theirs.startswith("#")}
    if isinstance(given, str | os.PathLike):
        raw = open_table(Path(given), name_of(Path(given)), vocabulary, named)
    else:
        raw = from_memory(given, "the labels")
    return raw, vocabulary.require(raw, named)


def clean_labels(column: pl.Series) -> pl.Series:
    """Labels that differ only in case or in their spaces take their first spelling."""
    label = pl.col("label")
    text = column.cast(pl.String).str.normalize("NFC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    table = unescaped(text).replace("", None).to_frame("label")
    return table.select(label.first().over(label.str.to_lowercase())).to_series()


def spans_in(raw: RawTable, found: Mapping[str, Column], hints: Hints) -> pl.DataFrame:
    """The start and the end of each row, in seconds, which for clock times are Unix time."""

    def seconds(part: str) -> pl.Series:
        times, clock = times_of(raw.table[found[part].name], found[part].unit, raw, hints)
        return times + clock.timestamp() if clock else times

    if {"start", "end"} <= found.keys():
        return pl.DataFrame({"start": seconds("start"), "end": seconds("end")})
    return paired(raw, found, seconds("time"))
