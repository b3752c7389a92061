"""Time spans that someone has labelled."""

from typing import Any

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.labels import clean_labels, label_table
from footfall.formats.table import column_key, numbers_of

_FIX = "Give it the columns start and end, in seconds, and label"
_ALIASES = {"stop": "end", "subject": "actor"} | dict.fromkeys(("action", "activity", "behavior", "behaviour"), "label")


def read_spans(given: Any) -> tuple[pl.DataFrame, str]:
    """A table of start, end, label, source, person_id and actor, the last three perhaps empty; and its name."""
    table, subject, first_line = label_table(given, "start", _FIX)
    columns = {_ALIASES.get(column_key(name), column_key(name)): table[name] for name in table.columns}
    if absent := [name for name in ("start", "end", "label") if name not in columns]:
        raise FootfallError(subject, f"it has no {absent[0]} column", _FIX)
    blank = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    numbers = {
        name: numbers_of(columns.get(name, blank), subject, first_line) for name in ("start", "end", "person_id")
    }
    text = {
        name: columns.get(name, blank).cast(pl.String).str.strip_chars().replace("", None)
        for name in ("source", "actor")
    }
    spans = pl.DataFrame(numbers | text | {"label": clean_labels(columns["label"])}, nan_to_null=True)
    spans = spans.with_row_index("line", first_line or 0).drop_nulls("label").cast({"person_id": pl.Int64})
    if len(wrong := spans.filter(~(pl.col("end") > pl.col("start")).fill_null(False))):
        raise FootfallError(
            subject, f"{'line' if first_line else 'row'} {wrong['line'][0]} does not end after it starts", _FIX
        )
    if spans.is_empty():
        raise FootfallError(subject, "it labels no time", _FIX)
    return spans.drop("line"), subject


def with_sources(spans: pl.DataFrame, names: list[str], subject: str) -> pl.DataFrame:
    """Each span with the name of its source, which may be left out where there is just one."""
    spans = spans.with_columns(pl.col("source").fill_null(names[0])) if len(names) == 1 else spans
    if strays := [name for name in spans["source"].unique(maintain_order=True) if name not in names]:
        cause = f'there is no source called "{strays[0]}"' if strays[0] else "a span does not say which source it is of"
        raise FootfallError(subject, cause, f"Give it a source column with one of {', '.join(names[:5])}")
    return spans
