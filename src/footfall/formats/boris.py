"""BORIS's tables: aggregated events, with a start and a stop; and events one a row, which it can also import."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.raw import RawTable
from footfall.types import Footage

_FIX = "Fix unpaired events in BORIS"


def pair_events(raw: RawTable, times: pl.Series) -> pl.DataFrame:
    """Return each row's `start` and `end`. A START ends at its STOP and a POINT at once, and a STOP gets nulls."""
    events = raw.table[[raw[role].name for role in ("observation", "track_id", "actor", "label") if role in raw]]
    statuses = raw["status"].cast(pl.String).str.strip_chars().str.to_uppercase()
    spans, begun = [[time, time] for time in times], dict[tuple[object, ...], int]()
    for row, (status, event) in enumerate(zip(statuses, events.cast(pl.String).iter_rows(), strict=True)):
        if status == "START" and event not in begun:
            begun[event] = row
        elif status == "STOP" and event in begun:
            spans[begun.pop(event)][1], spans[row] = times[row], [None, None]
        elif status and status != "POINT":
            raw.refuse_cells(statuses, np.arange(len(times)) == row, "does not pair with another event", _FIX)
    if begun:
        cause = f"the event that starts on {raw.where(min(begun.values()))} never stops"
        raise FootfallError(raw.subject, cause, _FIX)
    return pl.DataFrame(spans, {"start": pl.Float64, "end": pl.Float64}, orient="row")


def aggregated_events(activities: pl.DataFrame, actions: pl.DataFrame, footage: Sequence[Footage]) -> pl.DataFrame:
    """Return a result's activities and actions as aggregated events: sources are observations, and people subjects."""
    start, end = pl.col("start"), pl.col("end")
    events = pl.concat(
        table.select("source", "person_id", start, end, "confidence", name=kind, kind=pl.lit(kind))
        for kind, table in (("activity", activities), ("action", actions))
    )
    dates = {one.name: one.clock and f"{one.clock:%Y-%m-%d %H:%M:%S}" for one in footage}
    lengths = {one.name: round(one.end, 3) for one in footage}
    columns = {
        "Observation id": pl.col("source"),
        "Observation date": pl.col("source").replace_strict(dates, return_dtype=pl.String),
        "Media duration (s)": pl.col("source").replace_strict(lengths, return_dtype=pl.Float64),
        "Subject": pl.format("person {}", "person_id"),
        "Behavior": pl.col("name"),
        "Behavioral category": pl.col("kind"),
        "Behavior type": pl.when(end > start).then(pl.lit("STATE")).otherwise(pl.lit("POINT")),
        "Start (s)": start,
        "Stop (s)": end,
        "Duration (s)": pl.when(end > start).then((end - start).round(3)),
        "Media file name": pl.col("source"),
        "Comment start": pl.format("confidence {}", "confidence"),
        "Comment stop": pl.lit(None, pl.String),
    }
    return events.sort("source", "start", "person_id", "name").select(**columns)


def importable_events(aggregated: pl.DataFrame) -> pl.DataFrame:
    """Return one observation's events as BORIS imports them: a row where each starts, and another where it stops."""
    event = {"subject": pl.col("Subject"), "code": pl.col("Behavior"), "modifier": pl.lit(None, pl.String)}
    rows = pl.concat(
        aggregated.with_row_index().select("index", time=f"{edge} (s)", **event, comment=f"Comment {edge.lower()}")
        for edge in ("Start", "Stop")
    )
    # Each row switches its state, so a bout must stop before the next one starts at the same time.
    return rows.sort("time", "index", maintain_order=True).drop("index")
