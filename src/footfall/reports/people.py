"""A card for each person, as data that the page's script draws a few at a time."""

import base64
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from footfall.activity.explanation import with_reasons
from footfall.measures.observations import WHO, Observations
from footfall.measures.timeline import Timeline
from footfall.reports.paths import Drawing
from footfall.result import Result

MAX_PEOPLE = 30_000
MAX_POINTS = 400_000  # of all the paths
MAX_SEGMENTS = 150_000
THUMBNAIL_BYTES = 4_500_000
STEP_S, SEGMENT_POINTS = 0.4, 24
MAX_ACTIONS = 12  # of one person


def cards_of(
    result: Result, observations: Observations, timeline: Timeline, drawing: Drawing, share: float
) -> dict[str, Any]:
    """Columns, in order of person. `share` is this camera's part of the page's room."""
    step = int(max(len(observations.people) / MAX_PEOPLE, len(observations.segments) / MAX_SEGMENTS) / share) + 1
    people = observations.people.gather_every(step).with_row_index("card")
    segments = observations.segments.join(people["who", "card"], "who", maintain_order="left")
    owner, begins, lengths = (
        column.to_numpy() for column in (segments["who"], segments["from"], segments["to"] - segments["from"])
    )
    spacing = max(STEP_S, lengths.sum() / (MAX_POINTS * share))
    points = np.clip(lengths / spacing, 1, SEGMENT_POINTS).astype(np.int64) + 1
    points[(segments["regime"] == "stopped").to_numpy()] = 2
    piece = np.repeat(np.arange(len(points)), points)
    along = (np.arange(len(piece)) - (np.cumsum(points) - points)[piece]) / (points - 1)[piece]
    path = (
        drawing.placed(observations.places(owner[piece], begins[piece] + along * lengths[piece]))
        .round()
        .astype(np.int64)
    )

    rows = with_reasons(result.activities.join(people, WHO).sort("card", "start"), observations.scene)
    reasons = rows["reason"].unique(maintain_order=True).to_list()
    actions = result.actions.join(people, WHO).sort("card", "start").group_by("card", maintain_order=True)
    pictured = result.thumbnails.join(people, WHO).sort("card")
    kept = pictured.gather_every(int(float(pictured["jpeg"].bin.size().sum()) / (THUMBNAIL_BYTES * share)) + 1)
    sources = {one.name: number for number, one in enumerate(timeline.footage)}
    return {
        "sources": list(sources),
        "source": people["source"].replace_strict(sources, return_dtype=pl.Int64).to_list(),
        "person": people["person_id"].to_list(),
        "origin": _origins(people, observations, timeline) if timeline.zone else None,
        "thumbnails": {card: base64.b64encode(jpeg).decode() for card, jpeg in kept["card", "jpeg"].iter_rows()},
        "thumbnails_left_out": len(pictured) - len(kept),
        "segments": _columns(segments.with_columns(points=points), "card", "regime", "start", "end", "points"),
        "path": path.ravel().tolist(),
        "reasons": reasons,
        "activities": _columns(
            rows.with_columns(pl.col("reason").cast(pl.Enum(reasons)).to_physical()),
            *("card", "activity", "start", "end", "time", "confidence", "reason"),
        ),
        "actions": _columns(actions.head(MAX_ACTIONS), "card", "action", "start", "end"),
    }


def _origins(people: pl.DataFrame, observations: Observations, timeline: Timeline) -> list[int]:
    """What takes each person's times to the face of the shop's clock, read as UTC, wherever the reader is."""
    leads = (
        timeline.local_time(time).utcoffset() or timedelta()
        for time in observations.first[people["who"].to_numpy()].tolist()
    )
    return [
        round(timeline.shifts[one] + lead.total_seconds()) for one, lead in zip(people["source"], leads, strict=True)
    ]


def _columns(table: pl.DataFrame, *names: str) -> dict[str, Sequence[Any]]:
    return table.select(names).with_columns(pl.col(pl.Float64).round(2)).to_dict(as_series=False)  # type: ignore[return-value]
