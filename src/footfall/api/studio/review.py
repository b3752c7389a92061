"""The Review view: the rows to check, what has been said of them, and the error rate."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from footfall.api.studio.counts import action_names, named_actions, totals_as_json
from footfall.api.studio.state import StudioState
from footfall.reports.annotation.folder import clip_span
from footfall.result import Result
from footfall.statistics import wilson
from footfall.storage.corrections import STAFF, Correction
from footfall.types import CROSSINGS, Span

PAGE = 100  # rows
MIN_SAMPLE = 5  # random rows, for their error rate to be shown
ROUND_CROSSING_S = 2.0  # of the clip, either side of a crossing
ORDERS = {"confidence": ["confidence", "id"], "time": ["source", "time", "id"], "random": ["id"]}


class Review:
    """The activities and actions of some sources, with those that were removed.

    In `rows`, `activity` is what was found and `label` what the user says, in the `correction` of that id.
    """

    def __init__(self, state: StudioState, sources: Sequence[str]) -> None:
        self._state, self.result = state, state.result(sources)
        self.rows = _rows_of(self.result)

    def as_json(self, order: str, source: str | None, activity: str | None, first: int | None) -> dict[str, Any]:
        """Return the error rates and one page of rows: from `first`, or else with the first unchecked row."""
        own = self.rows.filter(source=source) if source else self.rows
        own = own.filter((pl.col("activity") == activity) | (pl.col("label") == activity)) if activity else own
        listed = own.sort(ORDERS[order])
        first = _checked_from_top(listed) if first is None else first
        first = min(first, max(len(listed) - 1, 0)) // PAGE * PAGE
        found = own.filter(pl.col("verdict").ne_missing("added"))
        # An id is a digest, so their order is a random one, and a checked run from its top is a fair sample.
        sample = (shuffled := found.sort("id")).head(_checked_from_top(shuffled))
        edits = self.result.corrections.filter("applied", pl.col("verdict").is_in(["added", "merged", "split", STAFF]))
        return {
            "rows": [row | {"span": self._span(row)} for row in listed.slice(first, PAGE).to_dicts()],
            "first": first,
            "page": PAGE,
            "total": len(listed),
            "found": len(found),
            "checked": _error_rate(found.drop_nulls("verdict")),
            "sample": _error_rate(sample) if len(sample) >= MIN_SAMPLE else None,
            "corrected": totals_as_json(self.result.totals(source)),
            "labels": {"activities": self.result.activity_names, "actions": action_names(self.result)},
            "edits": (edits.filter(source=source) if source else edits).to_dicts(),
            "unmatched": [one.model_dump(mode="json") for one in self._unmatched()],
        }

    def _unmatched(self) -> list[Correction]:
        """Return the corrections that fit nothing in these sources, and those whose source is not in the result."""
        unused = set(self.result.corrections.filter(~pl.col("applied"))["id"])
        placed = {one.id for own in self._state.corrections_by_source.values() for one in own}
        return [one for one in self._state.corrections if one.id in unused or one.id not in placed]

    def _span(self, row: dict[str, Any]) -> Span:
        start, end, time = row["start"], row["end"], row["time"]
        if row["verdict"] == "added":
            start, end = time - ROUND_CROSSING_S, time + ROUND_CROSSING_S
        elif row["activity"] in CROSSINGS:  # the walk up to the door can be long, and is not what is checked
            start, end = max(start, time - ROUND_CROSSING_S), min(end, time + ROUND_CROSSING_S)
        return clip_span(self._state.analysis.recordings[row["source"]].footage, start, end, time)


def _rows_of(result: Result) -> pl.DataFrame:
    judged = result.corrections.drop_nulls("row_id").rename({"id": "correction", "row_id": "id"})
    actions = named_actions(result).rename({"action": "activity"})
    actions = actions.with_columns(time=(pl.col("start") + pl.col("end")) / 2, clock_time="clock_start")
    parts = [
        result.activities.with_columns(table=pl.lit("activities")),
        actions.with_columns(table=pl.lit("actions")),
        judged.filter(verdict="removed").drop("correction", "label", "applied", "made"),
    ]
    rows = pl.concat(parts, how="diagonal").join(judged["id", "correction", "label"], "id", "left")
    return rows.with_columns(
        pl.col("verdict").replace(STAFF, "relabelled"), activity=pl.coalesce("found_as", "activity")
    )


def _checked_from_top(rows: pl.DataFrame) -> int:
    unchecked = rows["verdict"].is_null().arg_true()
    return int(unchecked[0]) if len(unchecked) else len(rows)


def _error_rate(checked: pl.DataFrame) -> dict[str, Any] | None:
    if checked.is_empty():
        return None
    wrong = len(checked.filter(pl.col("verdict") != "confirmed"))
    rate = wrong / len(checked)
    return {"rows": len(checked), "wrong": wrong, "rate": rate, "interval": wilson(rate, len(checked))}
