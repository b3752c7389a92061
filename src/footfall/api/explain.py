"""`explain`."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from footfall.activity.explanation import pattern_costs, with_reasons
from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import corrected_people
from footfall.pipeline.run import Pipeline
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
    """Tell why a person got their activities.

    Args:
        result: A result, or its folder.
        person_id: The person's number in the result's tables.
        source: The name of their source, where the result has several.

    Example:
        >>> footfall.explain(footfall.demo("demo").result, 3).activities["reason"][0]
        'Stood in “window” for about two seconds or more.'
    """
    result = result if isinstance(result, Result) else open_result(Path(result))
    chosen = [footage for footage in result.footage if source in (None, footage.name)]
    if len(chosen) != 1:
        names = ", ".join(footage.name for footage in result.footage[:10])
        raise FootfallError("source", "it must name one of the result's sources", f"Give one of {names}")
    (footage,) = chosen
    recording = corrected_people(result, footage.name)
    if not 1 <= person_id <= (people := len(recording.people)):
        raise FootfallError(footage.name, f"there is no person {person_id}", f"Give a number from 1 to {people}")
    decoded = Pipeline().decode(result.project.camera(footage.camera), recording)
    places = decoded.movement.places.tolist()
    rows = pattern_costs(decoded.fitter, places.index(person_id - 1)) if person_id - 1 in places else []
    costs = pl.DataFrame(rows, {"activity": pl.String, "cost": pl.Float64, "cost_without": pl.Float64}, orient="row")
    activities, segments = (
        table.filter(source=footage.name, person_id=person_id) for table in (result.activities, result.segments)
    )
    costs = costs.with_columns(margin=pl.col("cost_without") - pl.col("cost")).sort("cost")
    return Explanation(with_reasons(activities, decoded.scene), segments, costs)
