"""A card for each person, as data that the page's script draws a few at a time."""

import base64
from typing import Any

import numpy as np
import polars as pl

from footfall.activity.explanation import with_reasons
from footfall.measures.clocks import utc_offsets
from footfall.measures.observations import WHO
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import by_source
from footfall.reports.maps import Drawing

MAX_PEOPLE = 30_000
MAX_POINTS = 400_000  # of all the paths
MAX_SEGMENTS = 150_000
THUMBNAIL_BYTES = 4_500_000
STEP_S, SEGMENT_POINTS = 0.4, 24
MAX_ACTIONS = 12  # of one person


def person_cards(measures: CameraMeasures, drawing: Drawing, people_on_page: int, room: float) -> dict[str, Any] | None:
    """Return a camera's cards as columns, or None if it saw nobody. Cameras share the page's `room` by their people."""
    result, observations, timeline = measures.result, measures.observations, measures.timeline
    if observations.people.is_empty():
        return None
    share = room * len(observations.people) / people_on_page
    step = int(max(len(observations.people) / MAX_PEOPLE, len(observations.segments) / MAX_SEGMENTS) / share) + 1
    people = observations.people.gather_every(step).with_row_index("card")
    segments = observations.segments.join(people["who", "card"], "who", maintain_order="left")
    owner, begins, ends = (segments[name].to_numpy() for name in ("who", "from", "to"))
    lengths = ends - begins
    spacing = max(STEP_S, lengths.sum() / (MAX_POINTS * share))
    points = np.clip(lengths / spacing, 1, SEGMENT_POINTS).astype(np.int64) + 1
    points[(segments["regime"] == "stopped").to_numpy()] = 2
    segment = np.repeat(np.arange(len(points)), points)
    along = (np.arange(len(segment)) - (np.cumsum(points) - points)[segment]) / (points - 1)[segment]
    path = drawing.placed(observations.places(owner[segment], begins[segment] + along * lengths[segment]))

    rows = with_reasons(result.activities.join(people, WHO).sort("card", "start"), observations.scene)
    reasons = rows["reason"].unique(maintain_order=True).to_list()
    rows = rows.with_columns(pl.col("reason").cast(pl.Enum(reasons)).to_physical())
    actions = result.actions.join(people, WHO).sort("card", "start").group_by("card", maintain_order=True)
    pictured = result.thumbnails.join(people, WHO).sort("card")
    kept = pictured.gather_every(int(float(pictured["jpeg"].bin.size().sum()) / (THUMBNAIL_BYTES * share)) + 1)
    sources = {one.name: number for number, one in enumerate(timeline.footage)}
    # Added to a person's times, this gives the shop's local time when read as UTC, wherever the reader is.
    offsets = utc_offsets(observations.first[people["who"]], timeline.zone)
    origins = people.select(by_source(timeline.shifts)).to_series() + offsets
    return {
        "is_shop_front": timeline.is_shop_front,
        "sources": list(sources),
        "source": people["source"].replace_strict(sources, return_dtype=pl.Int64).to_list(),
        "person": people["person_id"].to_list(),
        "origin": origins.round().cast(pl.Int64).to_list() if timeline.zone else None,
        "thumbnails": {card: base64.b64encode(jpeg).decode() for card, jpeg in kept["card", "jpeg"].iter_rows()},
        "thumbnails_left_out": len(pictured) - len(kept),
        "segments": _columns(segments.with_columns(points=points), "card", "regime", "start", "end", "points"),
        "path": path.round().astype(np.int64).ravel().tolist(),
        "reasons": reasons,
        "activities": _columns(rows, "card", "activity", "start", "end", "time", "confidence", "reason"),
        "actions": _columns(actions.head(MAX_ACTIONS), "card", "action", "start", "end"),
    }


def _columns(table: pl.DataFrame, *names: str) -> dict[str, list[Any]]:
    return table.select(names).with_columns(pl.col(pl.Float64).round(2)).to_dict(as_series=False)
