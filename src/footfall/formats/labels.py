"""Labels for tracks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.delimited import read_delimited
from footfall.formats.reading import as_polars, check_file
from footfall.formats.table import clean_ids, column_key

_FIX = "Give it the columns track_id and label"


def read_labels(given: Any) -> tuple[dict[str, str], str]:
    """The label of each track id, from a CSV file, a data frame or a mapping; and what to call them in a message."""
    if isinstance(given, Mapping):
        given = pl.DataFrame({"track_id": map(str, given), "label": map(str, given.values())})
    table, subject, _ = label_table(given, "track_id", _FIX)
    columns = {column_key(name): table[name] for name in table.columns}
    if absent := [name for name in ("track_id", "label") if name not in columns]:
        raise FootfallError(subject, f"it has no {absent[0]} column", _FIX)
    labelled: dict[str, str] = {}
    for track, label in zip(clean_ids(columns["track_id"]), clean_labels(columns["label"]), strict=True):
        if track and label and labelled.setdefault(track, label) != label:
            raise FootfallError(subject, f"track {track} is both {labelled[track]} and {label}", "Keep one of them")
    return labelled, subject


def label_table(given: Any, key: str, fix: str) -> tuple[pl.DataFrame, str, int | None]:
    """A file or a data frame as a table, its name, and the line of its first row."""
    if not isinstance(given, str | os.PathLike):
        return as_polars(given), "the labels", None
    check_file(path := Path(given))
    table, first_line = read_delimited(path, key, fix)
    return table, path.name, first_line


def clean_labels(column: pl.Series) -> pl.Series:
    """Labels that differ only in case take their first spelling."""
    label = pl.col("label")
    table = column.cast(pl.String).str.strip_chars().replace("", None).to_frame("label")
    return table.select(label.first().over(label.str.to_lowercase())).to_series()
