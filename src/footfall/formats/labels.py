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
    subject = "the labels"
    if isinstance(given, str | os.PathLike):
        check_file(path := Path(given))
        subject, table = path.name, read_delimited(path, _FIX)[0]
    elif isinstance(given, Mapping):
        table = pl.DataFrame({"track_id": map(str, given), "label": map(str, given.values())})
    else:
        table = as_polars(given)
    columns = {column_key(name): table[name] for name in table.columns}
    if absent := [name for name in ("track_id", "label") if name not in columns]:
        raise FootfallError(subject, f"it has no {absent[0]} column", _FIX)
    labelled: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for track, written in zip(
        clean_ids(columns["track_id"]), columns["label"].cast(pl.String).str.strip_chars(), strict=True
    ):
        if track and written:
            label = spellings.setdefault(written.casefold(), written)
            if labelled.setdefault(track, label) != label:
                raise FootfallError(subject, f"track {track} is both {labelled[track]} and {label}", "Keep one of them")
    return labelled, subject
