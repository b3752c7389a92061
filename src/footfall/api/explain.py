"""`explain`."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from footfall.activity.explanation import pattern_costs, with_reasons
from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import stored_people
from footfall.pipeline.decode import prepare
from footfall.pipeline.stored import open_result
from footfall.result import Result


@dataclass(frozen=True)
class Explanation:
    activities: pl.DataFrame
    """With the `reason` for each, in words."""
    segments: pl.DataFrame
    costs: pl.DataFrame
    """For each built-in activity, in nats: the `cost` of the cheapest chain of patterns that has it, the `cost_without`
    it, and the `margin` by which having it wins (or, below 0, loses)."""


def explain(result: Result | PathName, person_id: int, source: str | None = None) -> Explanation:
    """Why a person got their activities. `source` is needed where the result has several."""
    result = result if isinstance(result, Result) else open_result(Path(result))
    chosen = [footage for footage in result.footage if source in (None, footage.name)]
    if len(chosen) != 1:
        names = ", ".join(footage.name for footage in result.footage[:10])
        raise FootfallError("source", "it must name one of the result's sources", f"Give one of {names}")
    (footage,) = chosen
    people = stored_people(result.tracks.filter(source=footage.name))
    if not 1 <= person_id <= len(people):
        raise FootfallError(footage.name, f"there is no person {person_id}", f"Give a number from 1 to {len(people)}")
    _, person_ids, fitter = prepare(footage, people, result.scene)
    rows = pattern_costs(fitter, person_ids.tolist().index(person_id)) if person_id in person_ids else []
    costs = pl.DataFrame(rows, {"activity": pl.String, "cost": pl.Float64, "cost_without": pl.Float64}, orient="row")
    activities, segments = (
        table.filter(source=footage.name, person_id=person_id) for table in (result.activities, result.segments)
    )
    costs = costs.with_columns(margin=pl.col("cost_without") - pl.col("cost")).sort("cost")
    return Explanation(with_reasons(activities, segments, result.scene), segments, costs)
